//! The operands that an instruction can work out by itself: zero, small numbers, shifts and extensions.
//!
//! ```text
//! t1 = sext.i32 i;  t2 = t1 << 2;  d = a + t2       →      add d, a, i, sxtw 2
//! ```

use super::Selector;
use crate::aarch64::immediate;
use crate::aarch64::inst::{AluOp, AluOperand, Extend, Inst, Shift};
use crate::aarch64::regs::ZR;
use crate::reg::Reg;
use limpide_ir::{self as ir, BinaryOp, Conversion, Operand, Type};

/// A value that is shifted or rotated by a constant.
#[derive(Clone, Copy)]
pub(super) struct ShiftedValue {
    pub value: Operand,
    pub shift: Shift,
    pub count: u8,
}

impl ShiftedValue {
    fn unshifted(value: Operand) -> ShiftedValue {
        ShiftedValue {
            value,
            shift: Shift::Lsl,
            count: 0,
        }
    }

    pub fn goes_right(self) -> bool {
        matches!(self.shift, Shift::Lsr | Shift::Asr)
    }
}

/// A value whose low bits are extended.
#[derive(Clone, Copy)]
pub(super) struct ExtendedValue {
    pub value: Operand,
    pub extend: Extend,
}

/// Recognizes a shift or a rotation by a constant, or a multiplication that is one.
pub(super) fn as_shift(inst: &ir::Inst) -> Option<ShiftedValue> {
    let &ir::Inst::Binary {
        op,
        ty,
        left,
        right: Operand::Int(amount),
        ..
    } = inst
    else {
        return None;
    };
    let shifted = |shift, count: i64| {
        let count = (count as u32 % ty.bits()) as u8;
        Some(ShiftedValue {
            value: left,
            shift,
            count,
        })
    };
    match op {
        BinaryOp::Shl => shifted(Shift::Lsl, amount),
        BinaryOp::UShr => shifted(Shift::Lsr, amount),
        BinaryOp::SShr => shifted(Shift::Asr, amount),
        BinaryOp::RotateRight => shifted(Shift::Ror, amount),
        BinaryOp::RotateLeft => shifted(Shift::Ror, amount.wrapping_neg()),
        BinaryOp::Mul if amount.count_ones() == 1 => {
            shifted(Shift::Lsl, amount.trailing_zeros().into())
        }
        _ => None,
    }
}

impl Selector<'_> {
    /// Only for a place where register 31 is zero.
    #[inline]
    pub(super) fn reg_or_zero(&mut self, operand: Operand, ty: Type) -> Reg {
        if operand == Operand::Int(0) && ty.is_int() {
            ZR
        } else {
            self.reg(operand, ty)
        }
    }

    /// The shift that an operand is, if nothing else needs it.
    #[inline]
    pub(super) fn sole_shift(&self, operand: Operand) -> Option<ShiftedValue> {
        as_shift(self.build.sole_definition(operand)?)
    }

    /// The same, if an addition can do it: it cannot rotate.
    fn sole_shift_in_sum(&self, operand: Operand) -> Option<ShiftedValue> {
        self.sole_shift(operand)
            .filter(|shifted| shifted.shift != Shift::Ror)
    }

    /// What an instruction extends, unless that is free or part of a load.
    pub(super) fn as_extension(&self, inst: &ir::Inst) -> Option<ExtendedValue> {
        let &ir::Inst::Convert {
            dst,
            op,
            from,
            value: value @ Operand::Var(_),
            ..
        } = inst
        else {
            return None;
        };
        let signed = match op {
            Conversion::SignExtend => true,
            Conversion::ZeroExtend => false,
            _ => return None,
        };
        let is_free = self.build.survey.widths.owner(dst) != dst;
        if is_free || self.build.foldable_load(value).is_some() {
            return None;
        }
        let extend = Extend { from, signed };
        Some(ExtendedValue { value, extend })
    }

    #[inline]
    pub(super) fn sole_extension(&self, operand: Operand) -> Option<ExtendedValue> {
        self.as_extension(self.build.sole_definition(operand)?)
    }

    /// Whether an operand is better off as the second of an addition or a comparison.
    pub(super) fn prefers_second_place(&self, operand: Operand) -> bool {
        operand.as_int().is_some()
            || self.sole_shift_in_sum(operand).is_some()
            || self.sole_extension(operand).is_some()
    }

    /// Emits an addition or a subtraction. A number that fits only when negated exchanges the two.
    pub(super) fn add_or_subtract(
        &mut self,
        op: AluOp,
        ty: Type,
        dst: Reg,
        left: Reg,
        right: Operand,
    ) {
        let fits = |value: i64| immediate::arithmetic(value as u64).is_some();
        let inst = match right {
            Operand::Int(value) if fits(value) => {
                Inst::alu(op, ty, dst, left, AluOperand::Imm(value as u64))
            }
            Operand::Int(value) if fits(value.wrapping_neg()) => {
                let opposite = match op {
                    AluOp::Add => AluOp::Sub,
                    AluOp::Sub => AluOp::Add,
                    AluOp::Subs => AluOp::Adds,
                    _ => unreachable!("{op:?} is not selected this way"),
                };
                Inst::alu(
                    opposite,
                    ty,
                    dst,
                    left,
                    AluOperand::Imm(value.unsigned_abs()),
                )
            }
            _ => Inst::alu(op, ty, dst, left, self.term(right, ty)),
        };
        self.emit(inst);
    }

    /// The second operand of an addition, which may be extended and then shifted a little, or only shifted.
    fn term(&mut self, operand: Operand, ty: Type) -> AluOperand {
        let ShiftedValue {
            value,
            shift,
            count,
        } = self
            .sole_shift_in_sum(operand)
            .unwrap_or(ShiftedValue::unshifted(operand));
        if shift == Shift::Lsl
            && count <= 4
            && let Some(narrow) = self.sole_extension(value)
        {
            let reg = self.reg(narrow.value, Type::I64);
            return AluOperand::Extended(reg, narrow.extend, count);
        }
        AluOperand::Shifted(self.reg(value, ty), shift, count)
    }

    /// The second operand of a bitwise operation that does not invert it.
    pub(super) fn mask(&mut self, operand: Operand, ty: Type) -> AluOperand {
        match operand {
            Operand::Int(mask) if immediate::logical(mask as u64, ty).is_some() => {
                AluOperand::Imm(ty.unsigned(mask))
            }
            _ => self.shifted(operand, ty),
        }
    }

    /// Any shift or rotation will do.
    pub(super) fn shifted(&mut self, operand: Operand, ty: Type) -> AluOperand {
        let ShiftedValue {
            value,
            shift,
            count,
        } = self
            .sole_shift(operand)
            .unwrap_or(ShiftedValue::unshifted(operand));
        AluOperand::Shifted(self.reg(value, ty), shift, count)
    }
}
