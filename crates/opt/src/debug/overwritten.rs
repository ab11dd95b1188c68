//! Lost stores that a later store of the same block makes up for, as when neighbouring stores were merged.
//!
//! ```text
//! // lost a store to &a
//! // lost a store to &a + 4        →       store.i64 &a, t1
//! store.i64 &a, t1
//! ```
//!
//! A debugger looks at variables only where a statement begins, or during a call. If neither comes in between, the note
//! can go, and the local keeps its home. One walk backwards through each block, which remembers a few ranges.

use limpide_ir::debug::{LostStore, Record};
use limpide_ir::{Block, Function, Inst, InstId, Operand, Var};
use rustc_hash::FxHashSet;

/// How many separate ranges are remembered.
const MAX_RANGES: usize = 16;

/// A store through a variable, after which the memory that it points to is up to date again.
pub(super) struct Recovery {
    pub store: InstId,
    pub base: Var,
}

/// Drops the notes of lost stores that cannot be seen. Gives recoveries for the variables through which every lost store
/// is made up for within its block.
pub(super) fn drop_unseen(func: &mut Function, blocks: &[Block]) -> Vec<Recovery> {
    let mut recoveries = Vec::new();
    let mut never_recovering = FxHashSet::default();
    for &block in blocks {
        // What is written between here and the end of the block, and between here and the next stop.
        let mut later = Written::default();
        let mut unseen = Written::default();
        let mut next = func.last(block);
        while let Some(id) = next {
            next = func.previous(id);
            if let Some(store) = LostStore::of(&func[id]) {
                let store = from_start_of_slot(store);
                later.add(&store, id);
                unseen.add(&store, id);
            } else if matches!(func[id], Inst::Call(_)) {
                unseen.0.clear();
            }
            let is_statement = |record: &&Record| matches!(record, Record::Statement(_));
            let mut stops_ahead = func.records_before(id).filter(is_statement).count();
            let has_stop = stops_ahead > 0;
            func.edit_records(id, |record| {
                let Record::LostStore(lost) = record else {
                    stops_ahead -= usize::from(matches!(record, Record::Statement(_)));
                    return true;
                };
                if stops_ahead == 0 && unseen.covers(lost) {
                    return false;
                }
                if let Operand::Var(base) = lost.base {
                    match later.last_store(lost.base).filter(|_| later.covers(lost)) {
                        Some(store) => recoveries.push(Recovery { store, base }),
                        None => _ = never_recovering.insert(base),
                    }
                }
                true
            });
            if has_stop {
                unseen.0.clear();
            }
        }
    }
    recoveries.retain(|recovery| !never_recovering.contains(&recovery.base));
    recoveries.dedup_by_key(|recovery| recovery.store);
    recoveries
}

/// The same bytes, counted as the notes of lost stores count them.
pub(super) fn from_start_of_slot(store: LostStore) -> LostStore {
    let Operand::Slot(slot, offset) = store.base else {
        return store;
    };
    let offset = i64::from(offset);
    LostStore {
        base: Operand::Slot(slot, 0),
        bytes: store.bytes.start + offset..store.bytes.end + offset,
    }
}

struct WrittenRange {
    range: LostStore,
    /// The last of the stores that write it.
    store: InstId,
}

/// Ranges of memory, with those that the block writes last at the front.
#[derive(Default)]
struct Written(Vec<WrittenRange>);

impl Written {
    fn add(&mut self, new: &LostStore, store: InstId) {
        for WrittenRange { range, .. } in &mut self.0 {
            let touches = new.bytes.start <= range.bytes.end && range.bytes.start <= new.bytes.end;
            if range.base == new.base && touches {
                range.bytes.start = range.bytes.start.min(new.bytes.start);
                range.bytes.end = range.bytes.end.max(new.bytes.end);
                return;
            }
        }
        if self.0.len() < MAX_RANGES {
            let range = new.clone();
            self.0.push(WrittenRange { range, store });
        }
    }

    fn covers(&self, lost: &LostStore) -> bool {
        self.0.iter().any(|WrittenRange { range, .. }| {
            range.base == lost.base
                && range.bytes.start <= lost.bytes.start
                && lost.bytes.end <= range.bytes.end
        })
    }

    fn last_store(&self, base: Operand) -> Option<InstId> {
        let written = self.0.iter().find(|written| written.range.base == base)?;
        Some(written.store)
    }
}
