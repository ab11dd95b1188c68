//! Calls that are the last thing a function does.
//!
//! If nothing in the frame can be needed by the callee, a call to the function itself becomes a loop, and any other is
//! marked so that the back end may jump. Needs SSA; linear.

use crate::{Context, duplicate, edit};
use limpide_analysis::{Aliases, callee_attributes};
use limpide_ir::{Attributes, Block, Call, CallFlags, Function, Inst, InstId, Intrinsic, Operand, Pass};

/// Searching the phis of a more crowded exit for each predecessor would be quadratic.
const MAX_PREDECESSORS: usize = 256;

pub fn mark(func: &mut Function, cx: &mut Context) -> bool {
    let calls = find(func, cx, |_| true);
    for &id in &calls {
        let (end, Inst::Call(call)) = (func.next(id).expect("a terminator follows"), &mut func[id]) else { continue };
        call.flags |= CallFlags::TAIL;
        let results = call.results.clone();
        func[end] = Inst::Return(results.into_iter().take(func.results.len()).map(Operand::Var).collect());
        cx.done(func.loc(id), || "made a tail call".into());
    }
    if !calls.is_empty() {
        cx.flow_changed();
        edit::remove_unreachable(func, cx);
    }
    !calls.is_empty()
}

pub fn remove_recursion(func: &mut Function, cx: &mut Context) -> bool {
    let is_recursive = |call: &Call| {
        let types = func.params.iter().map(|param| func.type_of(param.var));
        call.direct_callee() == Some(func.global) && call.args.iter().map(|arg| arg.ty).eq(types)
    };
    let calls = if cx.module.is_replaceable(func.global) { Vec::new() } else { find(func, cx, is_recursive) };
    if calls.is_empty() {
        return false;
    }
    let (start, entry) = (func.entry(), func.new_block());
    func.append(entry, Inst::Jump(start), func.at);
    func.layout.insert(0, entry);
    // The promise of `restrict` holds for each call alone.
    func.params.iter_mut().for_each(|param| param.restrict = false);
    for id in calls {
        let Inst::Call(call) = std::mem::replace(&mut func[id], Inst::Jump(start)) else { continue };
        func.remove(func.next(id).expect("a terminator follows"));
        let save =
            |arg: &limpide_ir::Arg| edit::compute_before(func, id, arg.ty, |dst| Inst::Copy { dst, value: arg.value });
        let values: Vec<Operand> = call.args.iter().map(save).collect();
        for (index, value) in values.into_iter().enumerate() {
            func.insert_before(id, Inst::Copy { dst: func.params[index].var, value });
        }
        cx.done(func.loc(id), || "turned a recursive call into a loop".into());
    }
    duplicate::repair(func, cx);
    true
}

fn find(func: &Function, cx: &mut Context, wanted: impl Fn(&Call) -> bool) -> Vec<InstId> {
    let cfg = cx.cfg(func);
    let in_tail_position = |&block: &Block| {
        let id = func.previous(func.terminator(block))?;
        let Inst::Call(call) = &func[id] else { return None };
        let exit = match func[func.terminator(block)] {
            Inst::Jump(exit) if cfg.predecessors(exit).len() <= MAX_PREDECESSORS => exit,
            _ => block,
        };
        let is_ordinary = call.args.iter().all(|arg| arg.pass == Pass::Scalar)
            && !callee_attributes(call, cx.module).intersects(Attributes::NO_RETURN | Attributes::RETURNS_TWICE);
        (wanted(call) && is_ordinary && returns_results(func, call, block, exit)).then_some(id)
    };
    let mut calls: Vec<InstId> = func.layout.iter().filter_map(in_tail_position).collect();
    if !calls.is_empty() && needs_frame(func, cx) {
        for id in calls.drain(..) {
            cx.missed(func.loc(id), || "no tail call: the callee may need something in this frame".into());
        }
    }
    calls
}

/// Whether `exit`, which is the call's block or follows it, does nothing but return what the call gave.
fn returns_results(func: &Function, call: &Call, block: Block, exit: Block) -> bool {
    let end = if exit == block { func.terminator(block) } else { edit::after_phis(func, exit) };
    let Inst::Return(values) = &func[end] else { return false };
    let arriving = |value: Operand| if exit == block { value } else { edit::value_on_edge(func, block, exit, value) };
    values.is_empty() || values.iter().map(|&value| arriving(value)).eq(call.results.iter().map(|&var| var.into()))
}

fn needs_frame(func: &Function, cx: &mut Context) -> bool {
    let is_tied_to_frame = |id| {
        use Intrinsic::*;
        matches!(&func[id], Inst::Intrinsic(call) if matches!(call.op, Alloca { .. } | VaStart | FrameAddress | ReturnAddress))
    };
    func.calls_setjmp
        || func.variadic
        || func.params.iter().any(|param| param.pass != Pass::Scalar)
        || func.all_insts().any(is_tied_to_frame)
        || !func.slots.is_empty() && Aliases::new(func, cx.module, &cx.cfg(func)).has_escaped_slot()
}
