//! `floor` and its like, which scalar code does in the first lane of a vector.
//!
//! ```text
//! v = from_scalar x
//! w = floor v              →      y = floor x
//! y = extract.0 w
//! ```
//!
//! The result is no valid instruction, so the vectorizer must never copy it as scalar code.

use super::Refusal;
use super::body::{FlatStatement, LoopBody};
use super::shape::HAS_VECTORS;
use crate::vectors::operation;
use limpide_ir::{Function, Inst, Intrinsic, LaneOp, Operand, VectorOp, VectorWidth};

/// The operation of a vector instruction, and its first argument.
fn as_operation(inst: &Inst) -> Option<(VectorOp, Operand)> {
    match inst {
        Inst::Intrinsic(call) if let Intrinsic::Vector(op, VectorWidth::V128) = call.op => {
            Some((op, *call.args.first()?))
        }
        _ => None,
    }
}

/// Whether an instruction may be one of the three.
pub fn may_take_part(inst: &Inst) -> bool {
    let is_at_either_end = matches!(
        as_operation(inst),
        Some((VectorOp::FromScalar(_) | VectorOp::Extract(_, 0), _))
    );
    is_at_either_end || of(inst).is_some()
}

pub fn of(inst: &Inst) -> Option<LaneOp> {
    match as_operation(inst)? {
        (VectorOp::Lanes(op, _), _) if op.is_rounding() => Some(op),
        _ => None,
    }
}

/// Makes one statement of each such three. No other vector may remain.
pub fn fuse(func: &Function, body: &mut LoopBody) -> Result<(), Refusal> {
    if body
        .statements
        .iter()
        .all(|it| as_operation(&it.inst).is_none())
    {
        return Ok(());
    }
    for number in 0..body.statements.len() {
        if matches!(
            as_operation(&body.statements[number].inst),
            Some((VectorOp::Extract(..), _))
        ) {
            body.statements[number] = fused(body, &body.statements[number]).ok_or(HAS_VECTORS)?;
        }
    }
    body.remove_dead_code();
    let is_vector = |it: &FlatStatement| {
        it.inst
            .result()
            .is_some_and(|var| func.type_of(var).is_vector())
    };
    if body.statements.iter().any(is_vector) {
        Err(HAS_VECTORS)
    } else {
        Ok(())
    }
}

fn fused(body: &LoopBody, extraction: &FlatStatement) -> Option<FlatStatement> {
    let (extract, rounded) = as_operation(&extraction.inst)?;
    let middle = body.statement_of(rounded)?;
    let (op @ VectorOp::Lanes(_, lane), vector) = as_operation(&middle.inst)? else {
        return None;
    };
    let (insert, scalar) = as_operation(body.inst_of(vector)?)?;
    let agree = insert == VectorOp::FromScalar(lane) && extract == VectorOp::Extract(lane, 0);
    agree.then(|| FlatStatement {
        inst: operation(
            extraction.inst.result().expect("it has a result"),
            op,
            VectorWidth::V128,
            &[scalar],
        ),
        ..middle.clone()
    })
}
