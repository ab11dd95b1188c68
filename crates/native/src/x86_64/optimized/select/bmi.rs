//! The three-operand bit instructions of x86-64-v3.

use super::Selector;
use crate::reg::Reg;
use crate::x86_64::inst::{AluOp, BmiOp, Inst};
use crate::x86_64::operand::Size;
use crate::x86_64::sequences::Emit;
use limpide_ir::{self as ir, BinaryOp, Operand, Type, UnaryOp};

impl Selector<'_, '_> {
    /// Tells whether one of them does the operation.
    pub(super) fn use_bmi(
        &mut self,
        op: BinaryOp,
        dst: Reg,
        ty: Type,
        left: Operand,
        right: Operand,
    ) -> bool {
        let op = match op {
            BinaryOp::And => {
                return self.mask(dst, ty, left, right) || self.mask(dst, ty, right, left);
            }
            _ if right.as_var().is_none() => return false,
            BinaryOp::Shl => BmiOp::Shl,
            BinaryOp::UShr => BmiOp::Shr,
            BinaryOp::SShr => BmiOp::Sar,
            _ => return false,
        };
        let count = self.reg(self.shift_count(right, ty), ty);
        self.bmi(op, dst, ty, left, count);
        true
    }

    fn mask(&mut self, dst: Reg, ty: Type, value: Operand, mask: Operand) -> bool {
        let (bit, count) = match self.build.sole_definition(mask) {
            Some(&ir::Inst::Unary {
                op: UnaryOp::Not,
                value: cleared,
                ..
            }) if value.as_var().is_some() => {
                let cleared = self.reg(cleared, ty);
                self.bmi(BmiOp::AndNot, dst, ty, value, cleared);
                return true;
            }
            Some(&ir::Inst::Binary {
                op: BinaryOp::Add,
                left,
                right: Operand::Int(-1),
                ..
            }) => match self.build.sole_definition(left) {
                Some(&ir::Inst::Binary {
                    op: BinaryOp::Shl,
                    left,
                    right,
                    ..
                }) => (left, right),
                _ => return false,
            },
            _ => return false,
        };
        if bit != Operand::Int(1) {
            return false;
        }
        let mut reg = self.reg(count, ty);
        // A shift takes its count modulo the width, and `bzhi` does not.
        if self.bits(count, ty) > ty.bits().ilog2() {
            reg = self.build.temp(ty);
            self.put(reg, count, ty);
            self.alu(AluOp::And, Size::S32, reg, ty.bits() as i32 - 1);
        }
        self.bmi(BmiOp::KeepLow, dst, ty, value, reg);
        true
    }

    fn bmi(&mut self, op: BmiOp, dst: Reg, ty: Type, value: Operand, other: Reg) {
        let src = self.reg_mem(value, ty);
        self.emit(Inst::Bmi {
            op,
            size: Size::of(ty),
            dst,
            src,
            other,
        });
    }
}
