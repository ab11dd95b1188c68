//! Passes for code that the programmer wrote with vectors. They cost next to nothing in a function without any.

pub mod fold;
pub mod lanes;

use limpide_ir::{Function, Inst, Intrinsic, IntrinsicCall, Operand, Type, Var, VectorOp};

fn has_vectors(func: &Function) -> bool {
    func.vars.iter().any(|var| var.ty == Type::V128)
}

/// The instruction `dst = op(args)`.
pub(crate) fn operation(dst: Var, op: VectorOp, args: &[Operand]) -> Inst {
    Inst::Intrinsic(Box::new(IntrinsicCall {
        op: Intrinsic::Vector(op),
        args: args.into(),
        dst: Some(dst),
    }))
}
