//! Calls that are the last thing a function does.
//!
//! If nothing in the frame can be needed by the callee, the call is marked so that the back end may jump instead.
//! Needs SSA; linear.

use crate::{Context, edit};
use limpide_analysis::{Aliases, callee_attributes};
use limpide_ir::{
    Attributes, Block, CallFlags, Function, Inst, InstId, Intrinsic, Operand, PassMode, Var,
};

/// Searching the phis of a more crowded exit for each predecessor would be quadratic.
const MAX_PREDECESSORS: usize = 256;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if !cx.settings.sibling_calls {
        return false;
    }
    let last_call = |&block: &Block| {
        let id = func.previous(func.terminator(block))?;
        let Inst::Call(call) = &func[id] else {
            return None;
        };
        let is_ordinary = call.exception.is_none()
            && call.args.iter().all(|arg| arg.pass == PassMode::Scalar)
            && !callee_attributes(call, cx.module)
                .intersects(Attributes::NO_RETURN | Attributes::RETURNS_TWICE);
        (is_ordinary && is_returned(func, block, &call.results)).then_some(id)
    };
    let mut calls: Vec<InstId> = func.layout.iter().filter_map(last_call).collect();
    keep_if_frame_is_free(func, cx, &mut calls, |&id| id);
    for &id in &calls {
        let (end, Inst::Call(call)) = (func.next(id).expect("a terminator follows"), &mut func[id])
        else {
            continue;
        };
        call.flags |= CallFlags::TAIL;
        let results = call.results.clone();
        func[end] = Inst::Return(
            results
                .into_iter()
                .take(func.results.len())
                .map(Operand::Var)
                .collect(),
        );
        cx.done(func.loc(id), || "made a tail call".into());
    }
    if !calls.is_empty() {
        cx.flow_changed();
        edit::remove_unreachable(func, cx);
    }
    !calls.is_empty()
}

/// Whether, after the last instruction of `block`, the function does nothing but return these values or none.
pub fn is_returned(func: &Function, block: Block, results: &[Var]) -> bool {
    let exit = if let Inst::Jump(exit) = func[func.terminator(block)] {
        Some(exit)
    } else {
        None
    };
    let end = exit.map_or(func.terminator(block), |exit| edit::after_phis(func, exit));
    let Inst::Return(values) = &func[end] else {
        return false;
    };
    let is_crowded =
        |id| matches!(&func[id], Inst::Phi { inputs, .. } if inputs.len() > MAX_PREDECESSORS);
    let arriving =
        |value: Operand| exit.map_or(value, |exit| edit::value_on_edge(func, block, exit, value));
    !exit
        .and_then(|exit| func.first(exit))
        .is_some_and(is_crowded)
        && (values.is_empty()
            || values
                .iter()
                .map(|&value| arriving(value))
                .eq(results.iter().map(|&var| var.into())))
}

/// Empties a list of last calls if a callee may need something in the function's frame.
pub fn keep_if_frame_is_free<T>(
    func: &Function,
    cx: &mut Context,
    sites: &mut Vec<T>,
    call: impl Fn(&T) -> InstId,
) {
    if !sites.is_empty() && needs_frame(func, cx) {
        for site in sites.drain(..) {
            cx.missed(func.loc(call(&site)), || {
                "no tail call: the callee may need something in this frame".into()
            });
        }
    }
}

fn needs_frame(func: &Function, cx: &mut Context) -> bool {
    let is_tied_to_frame = |id| {
        use Intrinsic::*;
        matches!(&func[id], Inst::Intrinsic(call) if matches!(call.op, Alloca { .. } | VaStart | FrameAddress | ReturnAddress))
    };
    func.calls_setjmp
        || func.variadic
        || func
            .params
            .iter()
            .any(|param| param.pass != PassMode::Scalar)
        || func.all_insts().any(is_tied_to_frame)
        || !func.slots.is_empty() && Aliases::new(func, cx.module, &cx.cfg(func)).has_escaped_slot()
}
