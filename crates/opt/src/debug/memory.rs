//! Locals in memory that is not always up to date.
//!
//! ```text
//! home of x: slot &x                   // x = *&x
//! // lost store to &x          →       // x = unknown
//! g()                                  g()
//! store &x, 2                          store &x, 2
//!                                      // x = *&x
//! ```
//!
//! A home holds throughout its scope. So a local that has lost a store gives up its home for bindings, and so does a
//! parameter that is in a register until its first store. Linear, but for a binary search at each store.

use super::homes::{SlotHome, SlotHomes};
use super::overwritten::{self, Recovery, from_start_of_slot};
use super::rewrite_records;
use limpide_ir::debug::{Home, HomePlace, LostStore, Piece, Record, Value, VariableRef};
use limpide_ir::{Block, Function, InstId, Operand, Var};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::Range;

/// A piece that lies some bytes after the address in a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Pointee {
    piece: Piece,
    offset: i32,
}

struct LocalsInMemory {
    homes: SlotHomes,
    /// For each home, a range of its slot outside which it is always up to date.
    stale: Vec<Option<Range<i64>>>,
    /// The indices of each variable's homes.
    homes_of: FxHashMap<VariableRef, SmallVec<[usize; 1]>>,
    pointees: FxHashMap<Var, SmallVec<[Pointee; 1]>>,
}

/// Removes the notes of lost stores. The records must be settled.
pub(super) fn bind_stale_memory(func: &mut Function) {
    let records = func.debug.as_mut().expect("the function has records");
    let mut locals = LocalsInMemory::new(&records.homes);
    records
        .homes
        .retain(|home| !matches!(home.place, HomePlace::Slot(..)));

    let mut after_lost_stores = Vec::new();
    for id in func.all_insts() {
        for record in func.records_before(id) {
            match record {
                Record::Bind(binding) => locals.note_binding(binding.piece, &binding.value),
                Record::LostStore(_) => after_lost_stores.push(id),
                Record::Statement(_) | Record::Label(..) => {}
            }
        }
    }
    after_lost_stores.dedup();
    let mut blocks: Vec<Block> = after_lost_stores
        .iter()
        .filter_map(|&id| func.block_of(id))
        .collect();
    blocks.dedup();
    let recoveries = overwritten::drop_unseen(func, &blocks);
    for id in after_lost_stores {
        rewrite_records(func, id, |record, out| match record {
            Record::LostStore(store) => locals.unbind(store, out),
            _ => out.push(record.clone()),
        });
    }
    for Recovery { store, base } in recoveries {
        for pointee in locals.pointees.get(&base).into_iter().flatten() {
            let memory = Value::Memory(base.into(), pointee.offset);
            func.add_record_after(store, Record::bind(pointee.piece, memory));
        }
    }
    if locals.stale.iter().any(Option::is_some) {
        for id in func.all_insts().collect::<Vec<InstId>>() {
            locals.rebind_after(func, id);
        }
    }
    locals.finish(func);
}

impl LocalsInMemory {
    fn new(homes: &[Home]) -> LocalsInMemory {
        let mut homes = SlotHomes::new(homes);
        let mut homes_of = Self::by_variable(&homes);
        // Copies of an inlined call may keep one parameter in different slots. Then neither is its home.
        let has_rival = |home: &SlotHome| {
            let mut others = homes_of[&home.piece.variable].iter().map(|&it| homes.0[it]);
            others.any(|other| other != *home && home.piece.overlaps(other.piece))
        };
        if homes.0.iter().any(has_rival) {
            let unrivalled = homes.0.iter().filter(|home| !has_rival(home));
            homes = SlotHomes(unrivalled.copied().collect());
            homes_of = Self::by_variable(&homes);
        }
        LocalsInMemory {
            stale: vec![None; homes.0.len()],
            homes,
            homes_of,
            pointees: FxHashMap::default(),
        }
    }

    fn by_variable(homes: &SlotHomes) -> FxHashMap<VariableRef, SmallVec<[usize; 1]>> {
        let mut indices: FxHashMap<_, SmallVec<_>> = FxHashMap::default();
        for (index, home) in homes.0.iter().enumerate() {
            indices.entry(home.piece.variable).or_default().push(index);
        }
        indices
    }

    fn note_binding(&mut self, piece: Piece, value: &Value) {
        if let Value::Memory(Operand::Var(var), offset) = *value {
            let pointees = self.pointees.entry(var).or_default();
            let pointee = Pointee { piece, offset };
            if !pointees.contains(&pointee) {
                pointees.push(pointee);
            }
        }
        for &index in self.homes_of.get(&piece.variable).into_iter().flatten() {
            let home = self.homes.0[index];
            if home.piece.overlaps(piece) {
                let distance = i64::from(piece.offset) - i64::from(home.piece.offset);
                let start = i64::from(home.offset) + distance;
                widen(&mut self.stale[index], start..start + i64::from(piece.size));
            }
        }
    }

    /// Adds a binding for each piece that a lost store would have written.
    fn unbind(&mut self, store: &LostStore, out: &mut Vec<Record>) {
        let unknown = |part| Record::bind(part, Value::Unknown);
        match store.base {
            Operand::Slot(slot, _) => {
                for index in self.homes.overlapping(slot, &store.bytes) {
                    widen(&mut self.stale[index], store.bytes.clone());
                    out.extend(self.homes.0[index].part(&store.bytes).map(unknown));
                }
            }
            Operand::Var(var) => {
                for pointee in self.pointees.get(&var).into_iter().flatten() {
                    let offset = i64::from(pointee.offset);
                    let bytes = store.bytes.start - offset..store.bytes.end - offset;
                    out.extend(pointee.piece.part(bytes).map(unknown));
                }
            }
            _ => unreachable!("settling drops a store that can reach no local"),
        }
    }

    /// If an instruction stores to bytes that may be stale, binds them to their memory again.
    fn rebind_after(&self, func: &mut Function, id: InstId) {
        let Some(store) = LostStore::of(&func[id]).map(from_start_of_slot) else {
            return;
        };
        let Operand::Slot(slot, _) = store.base else {
            return;
        };
        let written = store.bytes;
        for index in self.homes.overlapping(slot, &written) {
            let home = self.homes.0[index];
            if let Some(stale) = &self.stale[index]
                && home.piece.size > 0
                && let Some(part) =
                    home.part(&(written.start.max(stale.start)..written.end.min(stale.end)))
            {
                func.add_record_after(id, Record::bind(part, home.memory_of(part)));
            }
        }
    }

    /// Gives back the homes that always hold. The others hold from the function's entry on.
    fn finish(self, func: &mut Function) {
        // A pass may have put code ahead of the records that say which parameters are still in registers.
        let has_records = |&id: &InstId| func.records_before(id).next().is_some();
        let first = func.insts(func.entry()).find(has_records);
        let first = first.unwrap_or(func.terminator(func.entry()));
        for (home, stale) in self.homes.0.into_iter().zip(self.stale) {
            let piece = home.piece;
            if stale.is_some() {
                func.add_record_ahead(first, Record::bind(piece, home.memory_of(piece)));
            } else {
                let place = HomePlace::Slot(home.slot, home.offset);
                let records = func.debug.as_mut().expect("the function has records");
                records.homes.push(Home { piece, place });
            }
        }
    }
}

/// Makes a range include another.
fn widen(hull: &mut Option<Range<i64>>, bytes: Range<i64>) {
    let old = hull.take().unwrap_or(bytes.clone());
    *hull = Some(old.start.min(bytes.start)..old.end.max(bytes.end));
}
