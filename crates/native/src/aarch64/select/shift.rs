//! Shifts. One by a constant is the move of a bit field, which can do a mask, an extension or a second shift as well.
//!
//! ```text
//! (x >> 4) & 0xff          ubfx d, x, 4, 8
//! (x << 8) >> 20           sbfx d, x, 12, 12
//! (long)i << 3             sbfiz d, i, 3, 32
//! ```

use super::Selector;
use super::operands::ShiftedValue;
use crate::aarch64::forms::Form;
use crate::aarch64::inst::{AluOp, Inst, Shift};
use crate::aarch64::regs::ZR;
use crate::reg::Reg;
use limpide_ir::{BinaryOp, Operand, Type};

/// Moves `width` bits of a value from the position `from` to `to`, one of which is 0. Below them go zeros, and above
/// them zeros or copies of their sign.
#[derive(Clone, Copy)]
pub(super) struct FieldMove {
    pub value: Operand,
    pub signed: bool,
    pub from: u8,
    pub to: u8,
    pub width: u8,
}

impl Selector<'_> {
    pub(super) fn move_field(&mut self, dst: Reg, ty: Type, field: FieldMove) {
        let src = self.reg(field.value, ty);
        self.emit(Inst::BitField {
            signed: field.signed,
            ty,
            dst,
            src,
            from: field.from,
            to: field.to,
            width: field.width,
        });
    }

    /// `operand & mask`, if the operand is a shift and the two together move a bit field.
    pub(super) fn masked_shift(&self, ty: Type, operand: Operand, mask: u64) -> Option<FieldMove> {
        let shifted = self.sole_shift(operand)?;
        let low = mask.trailing_zeros();
        let width = mask.count_ones();
        let is_run = mask != 0 && (mask >> low).trailing_ones() == width;
        if !is_run {
            return None;
        }
        let count = shifted.count;
        let field = FieldMove {
            value: shifted.value,
            signed: false,
            from: 0,
            to: 0,
            width: width as u8,
        };
        if shifted.goes_right() && low == 0 && u32::from(count) + width <= ty.bits() {
            return Some(FieldMove {
                from: count,
                ..field
            });
        }
        if shifted.shift == Shift::Lsl && low == u32::from(count) {
            return Some(FieldMove { to: count, ..field });
        }
        None
    }

    pub(super) fn shift_by_constant(&mut self, dst: Reg, ty: Type, shifted: ShiftedValue) {
        let field = match shifted.shift {
            Shift::Lsl => self.left_shift(ty, shifted),
            Shift::Lsr | Shift::Asr => self.right_shift(ty, shifted),
            Shift::Ror => {
                let src = self.reg(shifted.value, ty);
                return self.emit(Inst::form(Form::Extr, ty, dst, &[src, src], shifted.count));
            }
        };
        self.move_field(dst, ty, field);
    }

    fn left_shift(&self, ty: Type, shifted: ShiftedValue) -> FieldMove {
        let mut field = FieldMove {
            value: shifted.value,
            signed: false,
            from: 0,
            to: shifted.count,
            width: ty.bits() as u8 - shifted.count,
        };
        if let Some(narrow) = self.sole_extension(shifted.value) {
            field.value = narrow.value;
            field.signed = narrow.extend.signed;
            field.width = field.width.min(narrow.extend.from.bits() as u8);
        }
        field
    }

    fn right_shift(&self, ty: Type, shifted: ShiftedValue) -> FieldMove {
        let count = shifted.count;
        let all_bits = ty.bits() as u8;
        let field = FieldMove {
            value: shifted.value,
            signed: shifted.shift == Shift::Asr,
            from: count,
            to: 0,
            width: all_bits - count,
        };
        if let Some(narrow) = self.sole_extension(shifted.value) {
            let bits = narrow.extend.from.bits() as u8;
            // A logical shift would leave zeros above the copies of the sign.
            let keeps_extension = field.signed || !narrow.extend.signed;
            if count < bits && bits < all_bits && keeps_extension {
                return FieldMove {
                    value: narrow.value,
                    signed: narrow.extend.signed,
                    width: bits - count,
                    ..field
                };
            }
        }
        if let Some(first) = self.sole_shift(shifted.value)
            && first.shift == Shift::Lsl
            && first.count <= count
        {
            return FieldMove {
                value: first.value,
                from: count - first.count,
                ..field
            };
        }
        field
    }

    pub(super) fn shift_by_variable(
        &mut self,
        dst: Reg,
        op: BinaryOp,
        ty: Type,
        value: Operand,
        count: Operand,
    ) {
        // The processor reads only the low bits of the count, which may have been both masked and extended.
        let count_bits = ty.bits().ilog2();
        let count = self.build.low_bits(count, count_bits);
        let count = self.build.low_bits(count, count_bits);
        let src = self.reg(value, ty);
        let mut count = self.reg(count, ty);
        if op == BinaryOp::RotateLeft {
            let negated = self.build.temp(Type::I32);
            self.emit(Inst::alu(AluOp::Sub, Type::I32, negated, ZR, count));
            count = negated;
        }
        let form = match op {
            BinaryOp::Shl => Form::Lsl,
            BinaryOp::UShr => Form::Lsr,
            BinaryOp::SShr => Form::Asr,
            BinaryOp::RotateLeft | BinaryOp::RotateRight => Form::Ror,
            _ => unreachable!("{op:?} is no shift"),
        };
        self.form(form, ty, dst, &[src, count]);
    }
}
