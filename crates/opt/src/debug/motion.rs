//! Keeping the records true when a pass changes *when* code runs: earlier, later, for several places, or less often.

use super::{blur, bypass, settle};
use crate::duplicate::successors;
use crate::edit::after_phis;
use limpide_ir::debug::{Home, LostStore, Position, Record, ScopeRef};
use limpide_ir::{Block, Function, Inst, InstId, Operand};
use rustc_hash::FxHashSet;

/// How many instructions are searched for the store that overwrites a dead one.
const MAX_SEARCH: usize = 1024;

/// Moves a computation out of its statement, to just before `next`.
///
/// A debugger takes the frames and the scope from the address. So the instruction joins the scope of its new place, or
/// `step` would enter an inlined call that has not begun. It keeps its line only if that is a line of the same frame.
#[inline]
pub fn move_away(func: &mut Function, id: InstId, next: InstId) {
    func.move_before(id, next);
    if func.debug.is_none() {
        return;
    }
    let own = func.position(id);
    let mut position = func.position(next);
    let instance_of = |position: Position| position.scope.map(|scope| scope.instance);
    // From inside a call, its line would be taken for a statement that is under way.
    let is_call = matches!(func[id], Inst::Call(_));
    if !is_call && instance_of(own) == instance_of(position) {
        position.at = own.at;
    }
    func.set_position(id, position);
}

/// Says that the first of some blocks with the same code now runs in the place of them all.
pub fn share_code(func: &mut Function, blocks: &[Block]) {
    if func.debug.is_none() {
        return;
    }
    let (&survivor, others) = blocks.split_first().expect("one block stays");
    blur(func, &[survivor]);
    bypass(func, others, after_phis(func, survivor));
    // Code that has several lines is given none of them, but that of the function's name.
    let unknown = Position {
        at: func.at,
        scope: Some(ScopeRef::BODY),
    };
    for &other in others {
        let pairs: Vec<_> = func.insts(survivor).zip(func.insts(other)).collect();
        for (own, twin) in pairs {
            if func.position(own) != func.position(twin) {
                func.set_position(own, unknown);
            }
        }
    }
}

/// Says that loops, each with its header first, stop after one iteration, since nothing needs the others.
pub fn cut_short(func: &mut Function, loops: &[&[Block]]) {
    if func.debug.is_none() || loops.is_empty() {
        return;
    }
    // A binding after a loop may depend on the loop through an instruction that is gone.
    settle(func);
    let mut code = Vec::new();
    for &blocks in loops {
        blur(func, blocks);
        bypass(func, blocks, after_phis(func, blocks[0]));
        code.extend(blocks.iter().flat_map(|&block| func.insts(block)));
    }
    forget_results(func, &code);
    settle(func);
}

/// Says that some assignments no longer give their variables the values that the source does.
pub fn forget_results(func: &mut Function, assignments: &[InstId]) {
    if func.debug.is_none() {
        return;
    }
    let mut forgotten = FxHashSet::default();
    for &id in assignments {
        func[id].for_each_result(|&var| _ = forgotten.insert(var));
    }
    for &var in &forgotten {
        func.forget_value(var);
    }
    let is_forgotten =
        |home: &Home| matches!(home.place.operand(), Operand::Var(var) if forgotten.contains(&var));
    let records = func.debug.as_mut().expect("the function has records");
    records.homes.retain(|home| !is_forgotten(home));
}

/// Drops the records between a call that no longer returns here and the end of its block.
pub fn drop_after(func: &mut Function, call: InstId) {
    let mut next = func.next(call);
    while let Some(id) = next {
        func.edit_records(id, |_| false);
        next = func.next(id);
    }
}

/// Says that `stores`, which are about to go, are made up for just before `place`, further on in their block.
///
/// Until then memory is out of date. A local that lies there is marked as unknown. But a pointer may lead to a global,
/// or into the frame of a caller, which no record can speak for. Then the debugger must not stop at all.
pub fn delay_stores(func: &mut Function, stores: &[InstId], place: InstId) {
    if func.debug.is_none() {
        return;
    }
    let mut shared = Vec::new();
    for &store in stores.iter().filter(|&&store| store != place) {
        let lost = LostStore::of(&func[store]).expect("it is a store");
        if matches!(lost.base, Operand::Slot(..)) {
            func.add_record_before(store, Record::LostStore(lost));
        } else {
            shared.push(store);
        }
    }
    let mut id = place;
    while !shared.is_empty() {
        drop_statements(func, id);
        id = func.previous(id).expect("the stores come first");
        shared.retain(|&store| store != id);
    }
}

/// The same for a dead store to memory that is not the function's own. It is made up for on each path by the next store
/// to its address, and at the latest before a call or a return.
pub fn skip_until_overwritten(func: &mut Function, store: InstId) {
    if func.debug.is_none() {
        return;
    }
    let lost = LostStore::of(&func[store]).expect("it is a store");
    let overwrites = |other: LostStore| {
        other.base == lost.base
            && other.bytes.start <= lost.bytes.start
            && other.bytes.end >= lost.bytes.end
    };
    let mut entered: Vec<Block> = Vec::new();
    let mut pending: Vec<InstId> = func.next(store).into_iter().collect();
    for _ in 0..MAX_SEARCH {
        let Some(id) = pending.pop() else { break };
        drop_statements(func, id);
        if matches!(func[id], Inst::Call(_)) || LostStore::of(&func[id]).is_some_and(overwrites) {
            continue;
        }
        if let Some(next) = func.next(id) {
            pending.push(next);
            continue;
        }
        for block in successors(func, func.block_of(id).expect("it is in a block")) {
            if !entered.contains(&block) {
                entered.push(block);
                pending.push(after_phis(func, block));
            }
        }
    }
}

fn drop_statements(func: &mut Function, id: InstId) {
    func.edit_records(id, |record| !matches!(record, Record::Statement(_)));
}
