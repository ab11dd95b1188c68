//! Arithmetic on scalar floats.

use super::Selector;
use crate::reg::Reg;
use crate::x86_64::sequences::{self, Emit};
use limpide_ir::x86::{Instruction, Opcode};
use limpide_ir::x86_recipes::{Origins, rounding_mode};
use limpide_ir::{Operand, Type, UnaryOp, VectorOp};

impl Selector<'_> {
    /// With AVX, the destination need not start as the left operand.
    pub(super) fn float_binary(
        &mut self,
        opcode: Opcode,
        dst: Reg,
        ty: Type,
        left: Operand,
        right: Operand,
    ) {
        let right = self.reg_mem(right, ty);
        if self.settings().features.has_avx() || left.as_var().is_some() {
            let left = self.reg(left, ty);
            sequences::compute(self, opcode, dst, &[left.into(), right]);
        } else {
            self.put(dst, left, ty);
            self.sse(opcode, dst, right);
        }
    }

    /// Negations of the arguments choose among four instructions.
    pub(super) fn multiply_add(&mut self, dst: Reg, ty: Type, args: &[Operand]) {
        let negated = [0, 1, 2].map(|index| self.build.sole_unary(args[index], UnaryOp::FNeg));
        let plain = [0, 1, 2].map(|index| negated[index].unwrap_or(args[index]));
        match sequences::multiply_add(ty, negated.map(|it| it.is_some()), self.settings().features)
        {
            Ok(instruction) => self.select_operation(dst, instruction.into(), &plain),
            Err(message) => self.build.fail(message),
        }
    }

    /// The IR rounds only vectors, so `floor(x)` is the first lane of a rounded vector that was made of `x`.
    pub(super) fn try_scalar_rounding(&mut self, dst: Reg, ty: Type, vector: Operand) -> bool {
        let absorbed = |operand| self.origin(operand).filter(|origin| origin.may_be_absorbed);
        if let Some(rounding) = absorbed(vector)
            && let VectorOp::Lanes(op, lane) = *rounding.op
            && let Some(mode) = rounding_mode(op).filter(|_| lane == ty)
            && let Some(made) = absorbed(rounding.args[0])
            && *made.op == VectorOp::FromScalar(ty)
        {
            let opcode = if ty == Type::F32 {
                Opcode::Roundss
            } else {
                Opcode::Roundsd
            };
            let instruction = Instruction::from(opcode).imm(mode);
            if instruction.is_available(self.settings().features) {
                let src = self.reg_mem(made.args[0], ty);
                self.sse(instruction, dst, src);
                return true;
            }
        }
        false
    }
}
