//! Tail recursion elimination: a function's last call to itself becomes a jump back to its start.
//!
//! ```text
//!                                       total = 1
//!     if n <= 1 goto L2             L1: if n <= 1 goto L2
//!     t = factorial(n - 1)    →         total = total * n
//!     return n * t                      n = n - 1; goto L1
//! L2: return 1                      L2: return total * 1
//! ```
//!
//! The call need not be quite last. If its result is only added to other integers, or multiplied by
//! them, the order of those operations does not matter, so an *accumulator* takes them on the way in.
//! The pass assigns the parameters as plain code would, and then repairs SSA form. Needs SSA; linear.

use crate::scopes::entered_by;
use crate::tail_calls::{is_returned, keep_if_frame_is_free};
use crate::{Context, debug, duplicate, edit};
use limpide_ir::{BinaryOp, Block, Call, Function, Inst, InstId, Operand, PassMode, Var};
use smallvec::{SmallVec, smallvec};

struct RecursiveCall {
    call: InstId,
    /// What is done to its result before that is returned.
    pending: SmallVec<[PendingOperation; 2]>,
}

struct PendingOperation {
    op: BinaryOp,
    /// The operand that does not depend on the call.
    operand: Operand,
}

#[derive(Clone, Copy)]
struct RunningTotal {
    var: Var,
    op: BinaryOp,
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if !cx.settings.sibling_calls || cx.module.is_replaceable(func.global) {
        return false;
    }
    let blocks = func.layout.iter();
    let mut sites: Vec<RecursiveCall> = blocks
        .filter_map(|&block| recursive_call_in(func, block))
        .collect();
    // One accumulator serves one operator.
    let first_pending = sites.iter().find_map(|site| site.pending.first());
    let operator = first_pending.map(|pending| pending.op);
    sites.retain(|site| {
        site.pending
            .iter()
            .all(|pending| Some(pending.op) == operator)
    });
    keep_if_frame_is_free(func, cx, &mut sites, |site| site.call);
    if sites.is_empty() {
        return false;
    }

    // No edge may lead to the entry, so a new one goes before the loop.
    let header = func.entry();
    let entry = func.new_block();
    func.append(entry, Inst::Jump(header), func.at);
    func.layout.insert(0, entry);
    // The promise of `restrict` holds for each call alone.
    for param in &mut func.params {
        param.restrict = false;
    }
    let mut total = None;
    if let Some(op) = operator {
        let var = func.new_temp(func.results[0]);
        total = Some(RunningTotal { var, op });
    }
    for site in sites {
        cx.done(func.loc(site.call), || {
            "turned a recursive call into a loop".into()
        });
        jump_back(func, &site, header, total);
    }
    if let Some(total) = total {
        start_and_finish(func, total);
    }
    duplicate::repair(func, cx);
    true
}

/// The call of the function to itself in a block, if only sums or products follow it.
fn recursive_call_in(func: &Function, block: Block) -> Option<RecursiveCall> {
    let may_be_pending = |id: InstId| {
        matches!(
            func[id],
            Inst::Binary {
                op: BinaryOp::Add | BinaryOp::Mul,
                ..
            }
        )
    };
    let mut before_terminator = func.insts_backwards(block).skip(1);
    let call_id =
        before_terminator.find(|&id| !may_be_pending(id) && entered_by(&func[id]).is_none())?;
    let Inst::Call(call) = &func[call_id] else {
        return None;
    };
    if !is_plain_call_to_itself(func, call) {
        return None;
    }

    let mut results = call.results.clone();
    let mut pending = SmallVec::new();
    let mut depend_on_call: SmallVec<[Operand; 4]> =
        results.iter().map(|&var| var.into()).collect();
    for id in std::iter::successors(func.next(call_id), |&id| func.next(id)) {
        let Inst::Binary {
            dst,
            op,
            left,
            right,
            ..
        } = func[id]
        else {
            continue;
        };
        if results.len() != 1 || func.results.len() != 1 {
            return None;
        }
        let so_far = Operand::Var(results[0]);
        let operand = if left == so_far {
            right
        } else if right == so_far {
            left
        } else {
            return None;
        };
        if depend_on_call.contains(&operand) {
            return None;
        }
        pending.push(PendingOperation { op, operand });
        depend_on_call.push(dst.into());
        results[0] = dst;
    }
    is_returned(func, block, &results).then_some(RecursiveCall {
        call: call_id,
        pending,
    })
}

fn is_plain_call_to_itself(func: &Function, call: &Call) -> bool {
    let mut pairs = call.args.iter().zip(&func.params);
    call.direct_callee() == Some(func.global)
        && call.exception.is_none()
        && call.args.len() == func.params.len()
        && pairs
            .all(|(arg, param)| arg.pass == PassMode::Scalar && arg.ty == func.type_of(param.var))
}

/// Replaces the call and what follows it by assignments to the parameters, and a jump.
fn jump_back(
    func: &mut Function,
    site: &RecursiveCall,
    header: Block,
    total: Option<RunningTotal>,
) {
    let jump = site.call;
    debug::drop_after(func, jump);
    let Inst::Call(call) = std::mem::replace(&mut func[jump], Inst::Jump(header)) else {
        unreachable!("the site is a call");
    };
    while let Some(next) = func.next(jump) {
        func.remove(next);
    }
    if let Some(RunningTotal { var, op }) = total {
        for pending in &site.pending {
            let update = Inst::binary(var, op, func.type_of(var), var.into(), pending.operand);
            func.insert_before(jump, update);
        }
    }
    // An argument may read a parameter that an earlier one replaces, so all are saved first.
    let mut saved = Vec::new();
    for arg in &call.args {
        let value = arg.value;
        saved.push(edit::compute_before(func, jump, arg.ty, |dst| Inst::Copy {
            dst,
            value,
        }));
    }
    for (index, value) in saved.into_iter().enumerate() {
        let dst = func.params[index].var;
        func.insert_before(jump, Inst::Copy { dst, value });
    }
}

/// Starts the accumulator at its operator's identity, and combines it with each value returned.
fn start_and_finish(func: &mut Function, total: RunningTotal) {
    let identity = if total.op == BinaryOp::Mul { 1 } else { 0 };
    let start = Inst::Copy {
        dst: total.var,
        value: Operand::Int(identity),
    };
    func.prepend(func.entry(), start, func.at);
    let ty = func.type_of(total.var);
    for block in func.layout.clone() {
        let end = func.terminator(block);
        if let Inst::Return(values) = &func[end] {
            let value = values[0];
            let combined = edit::compute_before(func, end, ty, |dst| {
                Inst::binary(dst, total.op, ty, total.var.into(), value)
            });
            func[end] = Inst::Return(smallvec![combined]);
        }
    }
}
