//! Dead store elimination (DSE).
//!
//! ```text
//! store p, 1
//! x = load p + 4     →     x = load p + 4
//! store p, 2               store p, 2
//! ```
//!
//! A store is dead if nothing ever reads its slot, or if every path from it overwrites the same bytes, or ends the
//! slot's life, before anything may read them. Needs SSA; keeps the CFG; asks memory SSA one question for each store.

use crate::{Context, debug};
use fixedbitset::FixedBitSet;
use limpide_analysis::{Footprint, MemorySsa};
use limpide_ir::{Function, Inst};

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if !cx.settings.remove_dead_stores || !has_store(func) {
        return false;
    }
    let cfg = cx.cfg(func);
    let dominators = cx.dominators(func);
    let mut memory = MemorySsa::new(func, cx.module, &cfg, &dominators);
    let read_slots = slots_read_directly(func, &memory);
    let mut dead = Vec::new();
    // Those that write outside the function's frame.
    let mut dead_elsewhere = Vec::new();
    for &block in &func.layout {
        for access in memory.accesses(block) {
            let Some(&location) = memory.plain_write(func, access) else {
                continue;
            };
            let is_never_read = match location.slot() {
                Some(slot) => !location.is_shared && !read_slots.contains(slot.index()),
                None => false,
            };
            if is_never_read || !memory.may_be_read(func, access, &location) {
                dead.push(memory.inst(access));
                if location.slot().is_none() {
                    dead_elsewhere.push(memory.inst(access));
                }
            }
        }
    }
    for store in dead_elsewhere {
        debug::skip_until_overwritten(func, store);
    }
    for &store in &dead {
        cx.done(func.loc(store), || {
            "removed a store: nothing reads it".into()
        });
        func.remove(store);
    }
    !dead.is_empty()
}

fn has_store(func: &Function) -> bool {
    func.all_insts().any(|id| {
        matches!(
            func[id],
            Inst::Store { .. } | Inst::CopyMemory { .. } | Inst::FillMemory { .. }
        )
    })
}

/// The slots that a load or a copy is known to read. Any other can be read only if its address has escaped.
fn slots_read_directly(func: &Function, memory: &MemorySsa) -> FixedBitSet {
    let mut read_slots = FixedBitSet::with_capacity(func.slots.len());
    if func.slots.is_empty() {
        return read_slots;
    }
    for &block in &func.layout {
        for access in memory.accesses(block) {
            let inst = &func[memory.inst(access)];
            if let Footprint::At(location) = memory.aliases.read_by(inst)
                && let Some(slot) = location.slot()
            {
                read_slots.insert(slot.index());
            }
        }
    }
    read_slots
}
