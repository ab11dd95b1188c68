//! The three-operand bit instructions of x86-64-v3.
//!
//! ```text
//! x << n                shlx        the count may be in any register
//! x & ~y                andn
//! x & ((1 << n) - 1)    bzhi
//! ```

use super::Selector;
use crate::reg::Reg;
use crate::x86_64::inst::{AluOp, BmiOp, Inst};
use crate::x86_64::operand::Size;
use crate::x86_64::sequences::Emit;
use limpide_ir::{BinaryOp, Operand, Type, UnaryOp};

impl Selector<'_> {
    /// Selects one of them if the processor has them and one fits, and tells whether it did.
    pub(super) fn try_bmi(
        &mut self,
        op: BinaryOp,
        dst: Reg,
        ty: Type,
        left: Operand,
        right: Operand,
    ) -> bool {
        if !self.build.func.settings.features.has_bmi() {
            return false;
        }
        let op = match op {
            BinaryOp::And => {
                return self.try_mask(dst, ty, left, right) || self.try_mask(dst, ty, right, left);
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

    fn try_mask(&mut self, dst: Reg, ty: Type, value: Operand, mask: Operand) -> bool {
        if let Some(cleared) = self.build.sole_unary(mask, UnaryOp::Not)
            && value.as_var().is_some()
        {
            let cleared = self.reg(cleared, ty);
            self.bmi(BmiOp::AndNot, dst, ty, value, cleared);
            return true;
        }
        let Some([power, Operand::Int(-1)]) = self.build.sole_binary(mask, BinaryOp::Add) else {
            return false;
        };
        let Some([Operand::Int(1), count]) = self.build.sole_binary(power, BinaryOp::Shl) else {
            return false;
        };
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
