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

use crate::scopes::{self, entered_by};
use crate::{Context, debug, edit};
use index_vec::IndexVec;
use limpide_analysis::{Aliases, callee_attributes};
use limpide_ir::{
    Attributes, Block, CallFlags, Function, Inst, InstId, Intrinsic, Module, Operand, PassMode,
    Scope, Var,
};
use rustc_hash::FxHashSet;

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
    let mut before_terminator = func.insts_backwards(block).skip(1);
    let id = before_terminator.find(|&id| entered_by(&func[id]).is_none())?;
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
    debug::drop_after(func, id);
    // Markers of scopes may follow, which mean nothing just before a return.
    while let Some(next) = func.next(id) {
        func.remove(next);
    }
    func.insert_after(id, Inst::Return(values));
}

/// Whether, from the terminator of `block` on, the function only returns these values, or none.
pub fn is_returned(func: &Function, block: Block, results: &[Var]) -> bool {
    let results = results.iter().map(|&var| Operand::Var(var));
    match func[func.terminator(block)] {
        Inst::Return(ref values) => values.is_empty() || values.iter().copied().eq(results),
        Inst::Jump(exit) => {
            let mut code = func.insts(exit).map(|id| &func[id]);
            let first_action = code.find(|inst| !inst.is_phi() && entered_by(inst).is_none());
            let Some(Inst::Return(values)) = first_action else {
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

/// Keeps only the last calls whose callee can need nothing in the function's frame.
pub fn keep_if_frame_is_free<T>(
    func: &Function,
    cx: &mut Context,
    sites: &mut Vec<T>,
    call_of: impl Fn(&T) -> InstId,
) {
    if sites.is_empty() {
        return;
    }
    let free_calls = if is_tied_to_frame(func) {
        FxHashSet::default()
    } else if has_escaped_slot(func, cx) {
        calls_with_no_slot_alive(func, cx)
    } else {
        return;
    };
    for site in std::mem::take(sites) {
        let call = call_of(&site);
        if free_calls.contains(&call) {
            sites.push(site);
        } else {
            cx.missed(func.loc(call), || {
                "no tail call: the callee may need something in this frame".into()
            });
        }
    }
}

/// Once its scope has ended, a slot may not be used, wherever its address has gone.
fn calls_with_no_slot_alive(func: &Function, cx: &mut Context) -> FxHashSet<InstId> {
    let mut has_slot_alive: IndexVec<Scope, bool> = scopes::with_slots_in_use(func);
    let mut calls = FxHashSet::default();
    if has_slot_alive[Scope::OUTERMOST] {
        return calls;
    }
    for (scope, parent) in func.scopes.inner() {
        has_slot_alive[scope] |= has_slot_alive[parent];
    }
    scopes::for_each_inst(func, &cx.cfg(func), |id, scope| {
        if matches!(func[id], Inst::Call(_)) && scope.is_some_and(|scope| !has_slot_alive[scope]) {
            calls.insert(id);
        }
    });
    calls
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
