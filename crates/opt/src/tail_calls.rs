//! Tail calls, or sibling calls: calls that are the last thing a function does.
//!
//! ```text
//!     t1 = g(x)                     t1 = g(x) !tail
//!     goto L1                 →     return t1
//! L1: t2 = phi(t1, ...)
//!     return t2
//! ```
//!
//! If the callee can need nothing in the frame, the call is marked and gets a return of its own. The
//! back end may then free the frame and jump. Needs SSA; linear.

use crate::{Context, edit};
use limpide_analysis::{Aliases, callee_attributes};
use limpide_ir::{
    Attributes, Block, CallFlags, Function, Inst, InstId, Intrinsic, Module, Operand, PassMode, Var,
};

/// Searching the phis of a more crowded exit for each predecessor would be quadratic.
const MAX_PREDECESSORS: usize = 256;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if !cx.settings.sibling_calls {
        return false;
    }
    let blocks = func.layout.iter();
    let mut calls: Vec<InstId> = blocks
        .filter_map(|&block| last_call(func, cx.module, block))
        .collect();
    keep_if_frame_is_free(func, cx, &mut calls, |&id| id);
    if calls.is_empty() {
        return false;
    }
    for id in calls {
        make_tail_call(func, id);
        cx.done(func.loc(id), || "made a tail call".into());
    }
    cx.flow_changed();
    edit::remove_unreachable(func, cx);
    true
}

/// The call at the end of a block, if the function only returns its results.
fn last_call(func: &Function, module: &Module, block: Block) -> Option<InstId> {
    let id = func.previous(func.terminator(block))?;
    let Inst::Call(call) = &func[id] else {
        return None;
    };
    let returns_oddly = Attributes::NO_RETURN | Attributes::RETURNS_TWICE;
    let is_ordinary = call.exception.is_none()
        && call.args.iter().all(|arg| arg.pass == PassMode::Scalar)
        && !callee_attributes(call, module).intersects(returns_oddly);
    (is_ordinary && is_returned(func, block, &call.results)).then_some(id)
}

fn make_tail_call(func: &mut Function, id: InstId) {
    let result_count = func.results.len();
    let Inst::Call(call) = &mut func[id] else {
        unreachable!("only calls were collected");
    };
    call.flags |= CallFlags::TAIL;
    let results = call.results.iter().take(result_count);
    let values = results.map(|&var| Operand::Var(var)).collect();
    let end = func.next(id).expect("a terminator follows");
    func[end] = Inst::Return(values);
}

/// Whether, from the terminator of `block` on, the function only returns these values, or none.
pub fn is_returned(func: &Function, block: Block, results: &[Var]) -> bool {
    let results = results.iter().map(|&var| Operand::Var(var));
    match func[func.terminator(block)] {
        Inst::Return(ref values) => values.is_empty() || values.iter().copied().eq(results),
        Inst::Jump(exit) => {
            let Inst::Return(values) = &func[edit::after_phis(func, exit)] else {
                return false;
            };
            if let Some(phi) = func.phis(exit).next()
                && edit::phi_inputs(func, phi).len() > MAX_PREDECESSORS
            {
                return false;
            }
            let arriving = values
                .iter()
                .map(|&value| edit::value_on_edge(func, block, exit, value));
            values.is_empty() || arriving.eq(results)
        }
        _ => false,
    }
}

/// Empties a list of last calls if a callee may need something in the function's frame.
pub fn keep_if_frame_is_free<T>(
    func: &Function,
    cx: &mut Context,
    sites: &mut Vec<T>,
    call_of: impl Fn(&T) -> InstId,
) {
    if sites.is_empty() {
        return;
    }
    if is_tied_to_frame(func) || has_escaped_slot(func, cx) {
        for site in sites.drain(..) {
            cx.missed(func.loc(call_of(&site)), || {
                "no tail call: the callee may need something in this frame".into()
            });
        }
    }
}

/// Whether the frame holds more than slots, or the function hands out its position.
fn is_tied_to_frame(func: &Function) -> bool {
    use Intrinsic::{Alloca, FrameAddress, ReturnAddress, VaStart};
    let uses_frame = |id: InstId| match &func[id] {
        Inst::Intrinsic(call) => matches!(
            call.op,
            Alloca { .. } | VaStart | FrameAddress | ReturnAddress
        ),
        _ => false,
    };
    func.calls_setjmp
        || func.variadic
        || func
            .params
            .iter()
            .any(|param| param.pass != PassMode::Scalar)
        || func.all_insts().any(uses_frame)
}

fn has_escaped_slot(func: &Function, cx: &mut Context) -> bool {
    !func.slots.is_empty() && Aliases::new(func, cx.module, &cx.cfg(func)).has_escaped_slot()
}
