//! Conversions between huge integers and floats. Both go through `__int128`, which has more bits than any format, and
//! scale by a power of two, which is exact.

use super::words::test;
use crate::lower::Lowering;
use crate::lower::convert::{I128_TYPE, U64_TYPE};
use crate::lower::value::Rvalue;
use crate::tree::BinaryOp;
use crate::types::Type;
use limpide_ir::BinaryOp::{Add, And, Or, Shl, Sub, UShr};
use limpide_ir::Operand::Int;
use limpide_ir::Type::I64;
use limpide_ir::{self as ir, Address, Cond};

/// More bits than any format has, and two to round by.
const LEADING_BITS: i64 = 120;

impl Lowering<'_> {
    /// Converts the leading bits. The last of them is *sticky*: it is set if any that follow is, so they round as the
    /// whole number would.
    pub(super) fn huge_to_float(&mut self, value: Rvalue, from: Type, to: Type) -> Rvalue {
        let number = self.sign_and_magnitude(value, from);
        let length = self.bit_length(number.magnitude);
        let excess = self.code.on_words(Sub, length, Int(LEADING_BITS));
        let is_long = test(Cond::SGt, excess, Int(0));
        let dropped = self.code.select(I64, is_long, excess, Int(0));
        let leading = self.window(number.magnitude, dropped, 2);

        let zeros = self.trailing_zeros(number.magnitude);
        let sticky = self.code.is_below(zeros, dropped);
        let low = self.word(leading, Int(0));
        let low = self.code.on_words(Or, low, sticky);
        self.set_word(leading, Int(0), low);

        let leading = self.signed_words(leading, number.sign);
        let leading = self.load_at(leading.address, I128_TYPE);
        let rounded = self.convert(leading, I128_TYPE, to);
        let result = self.copied(rounded, to);

        let odd_bits = self.code.on_words(And, dropped, Int(31));
        let factor = self.code.on_words(Shl, Int(1), odd_bits);
        let factor = self.convert(Rvalue::Scalar(factor), U64_TYPE, to);
        self.scale_float(result, BinaryOp::Mul, factor, to);
        let steps = self.code.on_words(UShr, dropped, Int(5));
        let factor = self.power_of_two(32, to);
        self.for_range(Int(0), steps, |this, _| {
            this.scale_float(result, BinaryOp::Mul, factor, to);
        });
        self.load_at(result, to)
    }

    /// Divides the float until it fits an `__int128`, and shifts that back. No step leaves a fraction.
    pub(super) fn float_to_huge(&mut self, value: Rvalue, from: Type, to: Type) -> Rvalue {
        const STEP: i64 = 7;
        let count = self.word_count(to);
        let rest = self.copied(value, from);
        let shift = self.code.word_variable(Int(0));
        let bound = self.power_of_two(LEADING_BITS + STEP, from);
        let divisor = self.power_of_two(STEP, from);
        self.while_loop(
            |this| {
                let value = this.load_at(rest, from);
                let size = this.float_unary(ir::UnaryOp::FAbs, from, value);
                let is_large = this.compare(BinaryOp::Ge, from, size, bound);
                // An infinity would never get smaller.
                let may_fit = test(Cond::SLt, shift.into(), Int(64 * count - STEP));
                this.code.joined(And, is_large, may_fit)
            },
            |this| {
                this.scale_float(rest, BinaryOp::Div, divisor, from);
                this.code.update(shift, Add, Int(STEP));
            },
        );
        let rest = self.load_at(rest, from);
        let leading = self.convert(rest, from, I128_TYPE);
        let leading = self.extended(leading, I128_TYPE, count);
        let whole = self.shifted_left(leading, shift.into());
        self.finished(whole, to)
    }

    fn power_of_two(&mut self, exponent: i64, ty: Type) -> Rvalue {
        let format = self.types.float_format(ty).expect("the type is floating");
        let power = crate::constant::float::compose(format, &1.into(), exponent);
        self.float(power.bits, ty)
    }

    /// `*float op= factor`
    fn scale_float(&mut self, float: Address, op: BinaryOp, factor: Rvalue, ty: Type) {
        let old = self.load_at(float, ty);
        let new = self.binary(op, ty, old, factor);
        self.store_at(float, ty, new);
    }
}
