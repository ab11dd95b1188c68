//! Rules that make code faster but harder to reason about, so they come last.
//!
//! Division by a constant becomes a multiplication by its scaled reciprocal, after Granlund and
//! Montgomery, "Division by invariant integers using multiplication" (1994):
//!
//! ```text
//! q = x udiv 10     →     q = (x * 3435973837) >> 35        in 64 bits; 3435973837 is 2³⁵ / 10, rounded up
//! ```

use super::ComputedBy::{Conv, Op};
use super::Rewrite::{self, *};
use super::{Fired, Rewriter};
use limpide_ir::BinaryOp::{self, *};
use limpide_ir::Conversion::{SignExtend, Truncate, ZeroExtend};
use limpide_ir::Operand::{self, Int};
use limpide_ir::{Inst, InstId, Type, UnaryOp};

/// `multiplier / 2^shift` is just above the reciprocal of a divisor.
pub struct Reciprocal {
    pub multiplier: u128,
    pub shift: u32,
}

/// The reciprocal with the least shift from `least_shift` on, for which `(x * multiplier) >> shift`
/// is `x / divisor` whenever `x` has at most `bits` bits.
pub fn reciprocal(divisor: u64, bits: u32, least_shift: u32) -> Reciprocal {
    let divisor = u128::from(divisor);
    let rounded_up = |shift: u32| (1u128 << shift).div_ceil(divisor);
    // Multiplied by `x`, the error of rounding must stay too small to change the quotient.
    let is_precise = |&shift: &u32| {
        let error = rounded_up(shift) * divisor - (1 << shift);
        error <= 1 << (shift - bits)
    };
    let shift = (least_shift.max(bits)..128)
        .find(is_precise)
        .expect("a shift of the dividend's and the divisor's bits is enough");
    Reciprocal {
        multiplier: rounded_up(shift),
        shift,
    }
}

impl Rewriter<'_> {
    /// A field of a word that is then scaled, as an interpreter's operand is, needs only one shift:
    /// `(x >> 7 & 255) << 4` is `x >> 3 & 4080`.
    fn scale_field(&mut self, wide: Operand, scale: i64) -> Fired {
        let ty = Type::I32;
        if let Conv(ZeroExtend, Type::I32, field) = self.computed_by(wide)
            && let Op(And, shifted, Int(mask @ 0..)) = self.computed_by(field)
            && let Op(UShr, word, Int(position @ ..32)) = self.computed_by(shifted)
            && self.has_type(word, ty)
            && position >= scale
            && mask << scale <= i32::MAX.into()
            && [wide, field, shifted]
                .iter()
                .all(|&it| self.is_single_use(it))
        {
            let shifted = self.emit(UShr, ty, word, Int(position - scale));
            let scaled = self.emit(And, ty, shifted, Int(mask << scale));
            return Some(("scale-field-in-place", Convert(ZeroExtend, ty, scaled)));
        }
        None
    }

    /// From 32 bits to 64.
    fn lower_sign_extension(&mut self, value: Operand) -> Fired {
        Some(match self.computed_by(value) {
            // An address can scale its index, once the shift comes last.
            Op(Shl, x, count @ Int(1..=3)) if self.is_exact(value) && self.is_single_use(value) => {
                let wide = self.emit_convert(SignExtend, Type::I32, Type::I64, x);
                ("extend-before-scaling", Binary(Shl, wide, count))
            }
            _ if self.range(value, Type::I32).is_nonnegative() => {
                ("no-sign-to-extend", Convert(ZeroExtend, Type::I32, value))
            }
            _ => return None,
        })
    }

    pub fn lower(&mut self, id: InstId, prefers_size: bool) -> Fired {
        // An engine for WebAssembly does this itself, with instructions that the format lacks.
        let expands = !prefers_size && self.module.target.is_native();
        match self.func[id] {
            Inst::Convert {
                op: SignExtend,
                from: Type::I32,
                value,
                ..
            } if self.has_type(value, Type::I32) => self.lower_sign_extension(value),
            // An address scales by less for nothing.
            Inst::Binary {
                op: Shl,
                ty: Type::I64,
                left,
                right: Int(count @ 4..32),
                ..
            } => self.scale_field(left, count),
            Inst::Binary {
                op,
                ty,
                left,
                right: Int(divisor),
                ..
            } if op.is_division() && expands => self.division_by_constant(op, ty, left, divisor),
            _ => None,
        }
    }

    fn division_by_constant(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Operand,
        divisor: i64,
    ) -> Fired {
        let magnitude = match op {
            SDiv | SRem => divisor.unsigned_abs(),
            _ => ty.unsigned(divisor),
        };
        let has_top_bit = magnitude >> (ty.bits() - 1) != 0;
        if magnitude < 2 || has_top_bit {
            return None;
        }
        Some(match op {
            SRem | URem => {
                let division = if op == SRem { SDiv } else { UDiv };
                let quotient = self.emit(division, ty, left, Int(divisor));
                let multiple = self.emit(Mul, ty, quotient, Int(divisor));
                ("remainder-from-quotient", Binary(Sub, left, multiple))
            }
            SDiv if divisor < 0 => {
                let quotient = self.emit(SDiv, ty, left, Int(-divisor));
                ("negative-divisor", Unary(UnaryOp::Neg, quotient))
            }
            SDiv if magnitude.is_power_of_two() => (
                "sdiv-to-shift",
                self.signed_shift(ty, left, magnitude.ilog2()),
            ),
            SDiv => (
                "sdiv-to-multiply",
                self.signed_quotient(ty, left, magnitude),
            ),
            _ => (
                "udiv-to-multiply",
                self.unsigned_quotient(ty, left, magnitude),
            ),
        })
    }

    /// A shift rounds down, so a negative dividend is first raised by the divisor less one.
    fn signed_shift(&mut self, ty: Type, value: Operand, count: u32) -> Rewrite {
        let sign = if count == 1 {
            value
        } else {
            self.emit(SShr, ty, value, Int((ty.bits() - 1).into()))
        };
        let bias = self.emit(UShr, ty, sign, Int((ty.bits() - count).into()));
        Binary(SShr, self.emit(Add, ty, value, bias), Int(count.into()))
    }

    fn signed_quotient(&mut self, ty: Type, value: Operand, divisor: u64) -> Rewrite {
        let width = ty.bits();
        let Reciprocal { multiplier, shift } = reciprocal(divisor, width - 1, width);
        let rounded_down = if ty == Type::I32 {
            let wide = self.emit_convert(SignExtend, ty, Type::I64, value);
            let product = self.emit(Mul, Type::I64, wide, Int(multiplier as i64));
            let shifted = self.emit(SShr, Type::I64, product, Int(shift.into()));
            self.emit_convert(Truncate, Type::I64, ty, shifted)
        } else {
            let high = self.emit(
                SMulHigh,
                ty,
                value,
                Operand::from_bits(ty, multiplier as u64),
            );
            // A multiplier with its top bit set was read as negative, which took the dividend off once.
            let high = if multiplier >> (width - 1) != 0 {
                self.emit(Add, ty, high, value)
            } else {
                high
            };
            self.emit(SShr, ty, high, Int((shift - width).into()))
        };
        // C rounds towards zero, so a negative dividend needs one more. Its sign is -1.
        let sign = self.emit(SShr, ty, value, Int((width - 1).into()));
        Binary(Sub, rounded_down, sign)
    }

    fn unsigned_quotient(&mut self, ty: Type, value: Operand, divisor: u64) -> Rewrite {
        let width = ty.bits();
        let greatest = self.range(value, ty).unsigned_max(ty);
        let bits = u64::BITS - greatest.leading_zeros();
        let Reciprocal { multiplier, shift } = reciprocal(divisor, bits, width);
        if multiplier >> width == 0 {
            return Use(self.high_product(ty, value, multiplier as u64, shift - width));
        }
        // The multiplier has one bit too many. That bit would add the dividend to the high product,
        // and the sum could overflow. So half of it is computed, as `(value - high) / 2 + high`.
        let high = self.high_product(ty, value, ty.unsigned(multiplier as i64), 0);
        let difference = self.emit(Sub, ty, value, high);
        let half = self.emit(UShr, ty, difference, Int(1));
        let half_sum = self.emit(Add, ty, half, high);
        Binary(UShr, half_sum, Int((shift - width - 1).into()))
    }

    /// The upper half of an unsigned product, shifted right.
    fn high_product(&mut self, ty: Type, value: Operand, multiplier: u64, shift: u32) -> Operand {
        if ty != Type::I32 {
            let high = self.emit(UMulHigh, ty, value, Operand::from_bits(ty, multiplier));
            return self.emit(UShr, ty, high, Int(shift.into()));
        }
        let wide = self.emit_convert(ZeroExtend, ty, Type::I64, value);
        let product = self.emit(Mul, Type::I64, wide, Int(multiplier as i64));
        let shifted = self.emit(UShr, Type::I64, product, Int((32 + shift).into()));
        self.emit_convert(Truncate, Type::I64, ty, shifted)
    }
}
