//! The operands that an instruction can work out by itself: zero, small numbers, shifts and extensions.

use super::Selector;
use crate::aarch64::immediate;
use crate::aarch64::inst::{AluOp, Extend, Inst, Shift, Source};
use crate::aarch64::regs::ZR;
use crate::reg::Reg;
use limpide_ir::{self as ir, BinaryOp, Conversion, Operand, Type};

/// The operand, the kind and the count of a shift by a constant.
pub(super) fn as_shift(inst: &ir::Inst) -> Option<(Operand, Shift, u8)> {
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
    let (shift, count) = match op {
        BinaryOp::Shl => (Shift::Lsl, amount),
        BinaryOp::UShr => (Shift::Lsr, amount),
        BinaryOp::SShr => (Shift::Asr, amount),
        BinaryOp::RotateRight => (Shift::Ror, amount),
        BinaryOp::RotateLeft => (Shift::Ror, amount.wrapping_neg()),
        BinaryOp::Mul if amount.count_ones() == 1 => (Shift::Lsl, amount.trailing_zeros().into()),
        _ => return None,
    };
    Some((left, shift, (count as u32 % ty.bits()) as u8))
}

impl<'a> Selector<'a> {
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
    pub(super) fn sole_shift(&self, operand: Operand) -> Option<(Operand, Shift, u8)> {
        as_shift(self.build.sole_definition(operand)?)
    }

    /// What an instruction extends, unless that is free or part of a load.
    pub(super) fn as_extension(&self, inst: &ir::Inst) -> Option<(Operand, Extend)> {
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
        let has_code =
            self.build.survey.widths.owner(dst) == dst && self.build.sinkable_load(value).is_none();
        (has_code && matches!(op, Conversion::SignExtend | Conversion::ZeroExtend)).then_some((
            value,
            Extend {
                from,
                signed: op == Conversion::SignExtend,
            },
        ))
    }

    #[inline]
    pub(super) fn sole_extension(&self, operand: Operand) -> Option<(Operand, Extend)> {
        self.as_extension(self.build.sole_definition(operand)?)
    }

    /// Whether an operand is better off as the second of an addition or a comparison.
    pub(super) fn prefers_second_place(&self, operand: Operand) -> bool {
        operand.as_int().is_some()
            || self
                .sole_shift(operand)
                .is_some_and(|(_, shift, _)| shift != Shift::Ror)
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
        let (op, right) = match right {
            Operand::Int(value) if fits(value) => (op, Source::Imm(value as u64)),
            Operand::Int(value) if fits(value.wrapping_neg()) => {
                let opposite = match op {
                    AluOp::Add => AluOp::Sub,
                    AluOp::Sub => AluOp::Add,
                    _ => AluOp::Adds,
                };
                (opposite, Source::Imm(value.unsigned_abs()))
            }
            _ => (op, self.term(right, ty)),
        };
        self.emit(Inst::alu(op, ty, dst, left, right));
    }

    fn term(&mut self, operand: Operand, ty: Type) -> Source {
        let shifted = self
            .sole_shift(operand)
            .filter(|&(_, shift, _)| shift != Shift::Ror);
        let (value, shift, count) = shifted.unwrap_or((operand, Shift::Lsl, 0));
        match self
            .sole_extension(value)
            .filter(|_| shift == Shift::Lsl && count <= 4)
        {
            Some((narrow, extend)) => Source::Extended(self.reg(narrow, Type::I64), extend, count),
            None => Source::Shifted(self.reg(value, ty), shift, count),
        }
    }

    /// The second operand of a bitwise operation that does not invert it.
    pub(super) fn mask(&mut self, operand: Operand, ty: Type) -> Source {
        match operand {
            Operand::Int(mask) if immediate::logical(mask as u64, ty).is_some() => {
                Source::Imm(ty.unsigned(mask))
            }
            _ => self.shifted(operand, ty),
        }
    }

    /// Any shift or rotation will do.
    pub(super) fn shifted(&mut self, operand: Operand, ty: Type) -> Source {
        let (value, shift, count) = self.sole_shift(operand).unwrap_or((operand, Shift::Lsl, 0));
        Source::Shifted(self.reg(value, ty), shift, count)
    }
}
