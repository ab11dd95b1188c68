//! Dead store elimination.
//!
//! A store is dead if nothing ever reads its slot, or if every path from it overwrites the same bytes, or ends the
//! slot's life, before anything may read them. Needs SSA; keeps the CFG; the search from each store has a budget.

use crate::Context;
use fixedbitset::FixedBitSet;
use limpide_analysis::{Aliases, Cfg, Footprint, Location};
use limpide_ir::{Block, Function, Inst, InstId};
use smallvec::SmallVec;

/// How many instructions the search from one store looks at.
const BUDGET: usize = 48;

/// What an instruction writes, if that is all it does.
fn removable_write(inst: &Inst, aliases: &Aliases) -> Option<Location> {
    let is_plain = match *inst {
        Inst::Store { access, .. } => !access.volatile,
        Inst::CopyMemory { volatile, .. } | Inst::FillMemory { volatile, .. } => !volatile,
        _ => false,
    };
    if is_plain && let Footprint::At(location) = aliases.written_by(inst) {
        Some(location)
    } else {
        None
    }
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if !cx.settings.remove_dead_stores {
        return false;
    }
    let is_write = |&id: &InstId| {
        matches!(
            func[id],
            Inst::Store { .. } | Inst::CopyMemory { .. } | Inst::FillMemory { .. }
        )
    };
    let writes: Vec<InstId> = func.all_insts().filter(is_write).collect();
    if writes.is_empty() {
        return false;
    }
    let cfg = cx.cfg(func);
    let aliases = Aliases::new(func, cx.module, &cfg);
    let mut read_slots = FixedBitSet::with_capacity(func.slots.len());
    for id in func.all_insts().take_while(|_| !func.slots.is_empty()) {
        if let Footprint::At(location) = aliases.read_by(&func[id]) {
            read_slots.extend(location.slot().map(|slot| slot.index()));
        }
    }
    let mut changed = false;
    for id in writes {
        let Some(location) = removable_write(&func[id], &aliases) else {
            continue;
        };
        let is_never_read = !location.is_shared
            && location
                .slot()
                .is_some_and(|slot| !read_slots.contains(slot.index()));
        if is_never_read || is_lost(func, &cfg, &aliases, id, &location) {
            cx.done(func.loc(id), || "removed a store: nothing reads it".into());
            func.remove(id);
            changed = true;
        }
    }
    changed
}

/// Edges that close a cycle are not followed: beyond one, the same base may hold another address.
fn is_lost(
    func: &Function,
    cfg: &Cfg,
    aliases: &Aliases,
    store: InstId,
    location: &Location,
) -> bool {
    let is_local = location.slot().is_some();
    let mut pending: SmallVec<[InstId; 4]> = func.next(store).into_iter().collect();
    let mut seen: SmallVec<[Block; 8]> = SmallVec::new();
    for _ in 0..BUDGET {
        let Some(id) = pending.pop() else { return true };
        let inst = &func[id];
        let is_read = match aliases.read_by(inst) {
            // A callee that never returns leaves the memory behind a `restrict` pointer to others.
            Footprint::Shared => location.is_shared || !is_local,
            footprint => footprint.may_touch(location),
        };
        if is_read {
            return false;
        } else if inst.is_terminator() {
            let block = func.block_of(id).expect("the search stays in blocks");
            let successors = cfg.successors(block);
            let goes_back = successors
                .iter()
                .any(|&next| cfg.rank(next) <= cfg.rank(block));
            if successors.len() > 2 || goes_back || successors.is_empty() && !is_local {
                return false;
            }
            for &next in successors {
                if !seen.contains(&next) {
                    seen.push(next);
                    pending.extend(func.first(next));
                }
            }
        } else if removable_write(inst, aliases)
            .is_none_or(|later| later.position_of(location).is_none())
        {
            pending.extend(func.next(id));
        }
    }
    false
}
