//! Rules that make code faster but harder to reason about, so they come last.
//!
//! Division by a constant becomes a multiplication by its scaled inverse (Granlund and Montgomery, 1994).

use super::Rewrite::{self, *};
use super::{Fired, Rewriter};
use limpide_ir::BinaryOp::*;
use limpide_ir::Conversion::{SignExtend, Truncate, ZeroExtend};
use limpide_ir::Operand::{self, Int};
use limpide_ir::{Inst, InstId, Type, UnaryOp};

/// The least `shift` from `least_shift` on, and the `multiplier`, for which `x * multiplier >> shift` is `x / divisor`
/// whenever `x` has at most `bits` bits.
fn inverse(divisor: u64, bits: u32, least_shift: u32) -> (u128, u32) {
    let divisor = u128::from(divisor);
    let attempt = |shift: u32| {
        let multiplier = (1u128 << shift).div_ceil(divisor);
        (multiplier * divisor - (1 << shift) <= 1 << (shift - bits)).then_some((multiplier, shift))
    };
    (least_shift.max(bits)..128)
        .find_map(attempt)
        .expect("a shift of the dividend's and the divisor's bits is enough")
}

impl Rewriter<'_> {
    pub fn lower(&mut self, id: InstId, prefers_size: bool) -> Fired {
        // An engine for WebAssembly does this itself, with instructions that the format lacks.
        let expands = !prefers_size && self.module.target.is_native();
        match self.func[id] {
            Inst::Convert {
                op: SignExtend,
                from: from @ Type::I32,
                value,
                ..
            } if self.has_type(value, from) && self.range(value, from).is_nonnegative() => {
                Some(("no-sign-to-extend", Convert(ZeroExtend, from, value)))
            }
            Inst::Binary {
                op,
                ty,
                left,
                right: Int(divisor),
                ..
            } if op.is_division() && expands => {
                let magnitude = if matches!(op, SDiv | SRem) {
                    divisor.unsigned_abs()
                } else {
                    ty.unsigned(divisor)
                };
                Some(match op {
                    _ if magnitude < 2 || magnitude >> (ty.bits() - 1) != 0 => return None,
                    SRem | URem => {
                        let quotient =
                            self.emit(if op == SRem { SDiv } else { UDiv }, ty, left, Int(divisor));
                        (
                            "remainder-from-quotient",
                            Binary(Sub, left, self.emit(Mul, ty, quotient, Int(divisor))),
                        )
                    }
                    SDiv if divisor < 0 => (
                        "negative-divisor",
                        Unary(UnaryOp::Neg, self.emit(SDiv, ty, left, Int(-divisor))),
                    ),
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
            _ => None,
        }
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
        let (multiplier, shift) = inverse(divisor, width - 1, width);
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
        Binary(
            Sub,
            rounded_down,
            self.emit(SShr, ty, value, Int((width - 1).into())),
        )
    }

    fn unsigned_quotient(&mut self, ty: Type, value: Operand, divisor: u64) -> Rewrite {
        let (width, bits) = (
            ty.bits(),
            u64::BITS - self.range(value, ty).unsigned(ty).1.leading_zeros(),
        );
        let (multiplier, shift) = inverse(divisor, bits, width);
        if multiplier >> width == 0 {
            return Use(self.high_product(ty, value, multiplier as u64, shift - width));
        }
        // The multiplier is a bit too long. That bit adds the dividend, which is halved first lest the sum overflow.
        let high = self.high_product(ty, value, ty.unsigned(multiplier as i64), 0);
        let difference = self.emit(Sub, ty, value, high);
        let half = self.emit(UShr, ty, difference, Int(1));
        Binary(
            UShr,
            self.emit(Add, ty, half, high),
            Int((shift - width - 1).into()),
        )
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
