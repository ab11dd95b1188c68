//! Code that the source runs, but the program no longer does, or not in the same way.
//!
//! ```text
//!     // x = 1                         // x = 1
//!     if c goto L              →       // x = unknown
//!     // x = 2
//! L:  return y                         return y
//! ```
//!
//! If the bindings of such blocks simply vanished, the earlier ones would seem to hold on.

use index_vec::{IndexVec, index_vec};
use limpide_analysis::Cfg;
use limpide_ir::debug::{LostStore, Piece, Record, Value};
use limpide_ir::{Block, Function, InstId};

/// What some blocks do to the source's variables.
#[derive(Default)]
struct Changes {
    pieces: Vec<Piece>,
    stores: Vec<LostStore>,
}

impl Changes {
    fn of(func: &Function, blocks: &[Block]) -> Changes {
        let mut changes = Changes::default();
        for id in blocks.iter().flat_map(|&block| func.insts(block)) {
            for record in func.records_before(id) {
                match record {
                    Record::Bind(binding) => changes.pieces.push(binding.piece),
                    Record::LostStore(store) => changes.stores.push(store.clone()),
                    Record::Statement(_) | Record::Label(..) => {}
                }
            }
        }
        changes.pieces.sort_unstable();
        changes.pieces.dedup();
        changes
    }

    fn note_ahead_of(&self, func: &mut Function, id: InstId) {
        for &piece in &self.pieces {
            func.add_record_ahead(id, Record::bind(piece, Value::Unknown));
        }
        for store in &self.stores {
            func.add_record_ahead(id, Record::LostStore(store.clone()));
        }
    }
}

/// Other code stands in for `blocks`, so what they bind is unknown from ahead of the records of `before`.
pub(crate) fn bypass(func: &mut Function, blocks: &[Block], before: InstId) {
    if func.debug.is_some() {
        Changes::of(func, blocks).note_ahead_of(func, before);
    }
}

/// The blocks stay, but do not run as the source does. So they lose their statements, and their bindings are unknown.
pub(crate) fn blur(func: &mut Function, blocks: &[Block]) {
    if func.debug.is_none() {
        return;
    }
    for &block in blocks {
        let mut next = func.first(block);
        while let Some(id) = next {
            next = func.next(id);
            func.edit_records(id, |record| {
                if let Record::Bind(binding) = record {
                    binding.value = Value::Unknown;
                }
                !matches!(record, Record::Statement(_) | Record::Label(..))
            });
        }
    }
}

/// Takes each connected region of unreachable blocks for bypassed, on the way to the blocks that it still leads to.
pub(crate) fn bypass_unreachable(func: &mut Function, cfg: &Cfg) {
    if func.debug.is_none() || cfg.reverse_postorder().len() == func.layout.len() {
        return;
    }
    let mut is_found: IndexVec<Block, bool> = index_vec![false; func.blocks.len()];
    let mut region = Vec::new();
    let mut exits = Vec::new();
    for index in 0..func.layout.len() {
        let start = func.layout[index];
        if cfg.is_reachable(start) || is_found[start] {
            continue;
        }
        is_found[start] = true;
        region.clear();
        region.push(start);
        exits.clear();
        let mut next = 0;
        while let Some(&block) = region.get(next) {
            next += 1;
            for &neighbour in cfg.successors(block).iter().chain(cfg.predecessors(block)) {
                if cfg.is_reachable(neighbour) {
                    exits.push(neighbour);
                } else if !is_found[neighbour] {
                    is_found[neighbour] = true;
                    region.push(neighbour);
                }
            }
        }
        exits.sort_unstable();
        exits.dedup();
        let changes = Changes::of(func, &region);
        for &exit in &exits {
            let first = func.first(exit).expect("a block is not empty");
            changes.note_ahead_of(func, first);
        }
    }
}
