//! Passes for code that the programmer wrote with vectors. They cost next to nothing in a function without any.

pub mod fold;
pub mod lanes;

use limpide_ir::{Function, Inst, Intrinsic, IntrinsicCall, Operand, Var, VectorOp, VectorWidth};

fn has_vectors(func: &Function) -> bool {
    func.vars.iter().any(|var| var.ty.is_vector())
}

/// The instruction `dst = op(args)`.
pub(crate) fn operation(dst: Var, op: VectorOp, width: VectorWidth, args: &[Operand]) -> Inst {
    Inst::Intrinsic(Box::new(IntrinsicCall {
        op: Intrinsic::Vector(op, width),
        args: args.into(),
        dst: Some(dst),
    }))
}
