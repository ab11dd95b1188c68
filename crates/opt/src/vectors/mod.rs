//! Passes for code that has vectors. They cost next to nothing in a function without any.

pub mod fold;
pub mod lanes;
pub mod legalize;
mod writer;

pub(crate) use writer::VectorWriter;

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

/// An instruction that is a vector operation.
#[derive(Clone, Copy)]
pub(crate) struct VectorInst {
    pub dst: Var,
    pub op: VectorOp,
    pub width: VectorWidth,
    /// Those that the operation does not take are `Undefined`.
    pub args: [Operand; 3],
}

impl VectorInst {
    #[inline]
    pub fn of(inst: &Inst) -> Option<VectorInst> {
        let Inst::Intrinsic(call) = inst else {
            return None;
        };
        let Intrinsic::Vector(op, width) = call.op else {
            return None;
        };
        let arg = |index| call.args.get(index).copied().unwrap_or(Operand::Undefined);
        Some(VectorInst {
            dst: call.dst?,
            op,
            width,
            args: std::array::from_fn(arg),
        })
    }

    pub fn args(&self) -> &[Operand] {
        &self.args[..self.op.arity()]
    }
}
