//! The checks of overflow, division, shifts and conversions.

use super::Report;
use super::site::SiteField;
use crate::lower::Lowering;
use crate::lower::convert::{I64_TYPE, I128_TYPE, U64_TYPE};
use crate::lower::value::{Rvalue, ValueClass};
use crate::tree::{BinaryOp, ExprId, ExprKind};
use crate::types::{Type, TypeKind};
use limpide_ir::BinaryOp::{And, Or};
use limpide_ir::{Hint, Operand, Sanitizers, SignedOverflow, Test};

/// The value of an operand, before it is converted to the type of its operation.
#[derive(Clone, Copy)]
pub(in crate::lower) struct WrittenOperand {
    pub value: Rvalue,
    pub ty: Type,
}

impl Lowering<'_> {
    /// Evaluates an expression, but for its implicit conversion. That could hide a count or a length that is too large.
    pub(in crate::lower) fn as_written(&mut self, mut expr: ExprId) -> WrittenOperand {
        if let ExprKind::Convert(operand) = self.unit[expr].kind
            && self.types.is_integer(self.type_of(operand))
            && self.repr(self.type_of(operand)).bits >= 32
            && !self.types.is_huge(self.type_of(operand))
        {
            expr = operand;
        }
        WrittenOperand {
            value: self.value(expr),
            ty: self.type_of(expr).unqualified(),
        }
    }

    /// `left op right` as the source has it, where `op` is no comparison and `ty` is not complex.
    #[cold]
    pub(in crate::lower) fn sanitized_binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Rvalue,
        written: WrittenOperand,
    ) -> Rvalue {
        let ty = ty.unqualified();
        let right = self.convert(written.value, written.ty, ty);
        let is_integer = self.types.is_integer(ty);
        match op {
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul => {
                if self.checks_overflow(ty) {
                    return self.with_overflow_check(op, ty, left, right);
                }
                if let TypeKind::Vector(lane, count) = self.types.kind(ty)
                    && self.checks_overflow(lane)
                {
                    self.check_lanes(op, lane, count, [left, right]);
                }
            }
            BinaryOp::Div | BinaryOp::Rem if self.types.is_real(ty) => {
                self.check_division(ty, left, right)
            }
            BinaryOp::Shl | BinaryOp::Shr if self.types.is_huge(ty) => {
                self.check_huge_shift(ty, left, right)
            }
            BinaryOp::Shl | BinaryOp::Shr if is_integer => self.check_shift(op, ty, left, written),
            _ => {}
        }
        self.binary(op, ty, left, right)
    }

    fn checks_overflow(&self, ty: Type) -> bool {
        self.sanitizes(Sanitizers::SIGNED_INTEGER_OVERFLOW)
            && self.repr(ty).signed
            && self.code.func.settings.signed_overflow != SignedOverflow::Wraps
    }

    /// The result wraps, since the program may go on after the report.
    fn with_overflow_check(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Rvalue,
        right: Rvalue,
    ) -> Rvalue {
        let (result, overflows) = self.with_plain_overflow_test(op, ty, left, right);
        let handler = match op {
            BinaryOp::Add => "add_overflow",
            BinaryOp::Sub => "sub_overflow",
            _ => "mul_overflow",
        };
        let report = Report {
            handler,
            site: &[SiteField::Position(self.code.at), SiteField::Type(ty)],
            values: &[(left, ty), (right, ty)],
        };
        self.check(Sanitizers::SIGNED_INTEGER_OVERFLOW, &[overflows], report);
        result
    }

    /// Where it can, this tests a range, which the passes may know the answer to.
    fn with_plain_overflow_test(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Rvalue,
        right: Rvalue,
    ) -> (Rvalue, Test) {
        let repr = self.repr(ty);
        let (least, greatest) = self.limits(ty);
        if let Rvalue::Scalar(Operand::Int(constant)) = right
            && op != BinaryOp::Mul
        {
            let sign = if op == BinaryOp::Add { 1 } else { -1 };
            let step = sign * i128::from(constant);
            let (beyond, limit) = if step >= 0 {
                (BinaryOp::Gt, greatest - step)
            } else {
                (BinaryOp::Lt, least - step)
            };
            let overflows = self.compare_with(beyond, ty, left, limit);
            return (self.stepped(op, ty, [left, right], overflows), overflows);
        }
        if repr.bits > 32 {
            return self.with_overflow_test(op, (left, ty), (right, ty), ty);
        }
        let [left, right] = [left, right].map(|value| self.convert(value, ty, I64_TYPE));
        let exact = self.binary(op, U64_TYPE, left, right);
        let lowest = self.integer(least, U64_TYPE);
        let above_least = self.binary(BinaryOp::Sub, U64_TYPE, exact, lowest);
        let overflows = self.compare_with(BinaryOp::Gt, U64_TYPE, above_least, greatest - least);
        (self.convert(exact, I64_TYPE, ty), overflows)
    }

    /// A sum that is said not to overflow on the path where it does not. If that is the only path, as for most
    /// counters, the passes then know the counter's range, and can remove the checks of its uses.
    fn stepped(
        &mut self,
        op: BinaryOp,
        ty: Type,
        [left, right]: [Rvalue; 2],
        overflows: Test,
    ) -> Rvalue {
        let wrapped = self.binary(op, self.unsigned_like(ty), left, right);
        let wrapped = self.wrapped(wrapped, self.repr(ty));
        if !self.is_optimized() {
            return wrapped;
        }
        let register = self.repr(ty).register;
        let result = self.code.func.new_temp(register);
        self.code.copy(result, wrapped.scalar());
        let fits = self.code.new_block();
        let done = self.code.new_block();
        self.code.branch(overflows, done, fits, Hint::Unlikely);
        if self.code.resume(fits) {
            let exact = self.binary(op, ty, left, right);
            self.code.copy(result, exact.scalar());
        }
        self.code.resume(done);
        Rvalue::Scalar(result.into())
    }

    fn check_lanes(&mut self, op: BinaryOp, lane: Type, count: u32, vectors: [Rvalue; 2]) {
        self.repeat(count.into(), |this, index| {
            let [left, right] = vectors.map(|vector| {
                let address = this.indexed(vector.address(), index, lane);
                this.load_at(address, lane)
            });
            this.with_overflow_check(op, lane, left, right);
        });
    }

    #[cold]
    pub(in crate::lower) fn check_negation(&mut self, ty: Type, value: Rvalue) {
        if !self.checks_overflow(ty) {
            return;
        }
        let overflows = self.is_least(ty, value);
        let report = Report {
            handler: "negate_overflow",
            site: &[SiteField::Position(self.code.at), SiteField::Type(ty)],
            values: &[(value, ty)],
        };
        self.check(Sanitizers::SIGNED_INTEGER_OVERFLOW, &[overflows], report);
    }

    fn check_division(&mut self, ty: Type, left: Rvalue, right: Rvalue) {
        let site = &[SiteField::Position(self.code.at), SiteField::Type(ty)];
        let values = &[(left, ty), (right, ty)];
        let report = || Report {
            handler: "divrem_overflow",
            site,
            values,
        };
        let by_zero = if self.types.is_float(ty) {
            Sanitizers::FLOAT_DIVIDE_BY_ZERO
        } else {
            Sanitizers::INTEGER_DIVIDE_BY_ZERO
        };
        if self.sanitizes(by_zero) {
            let is_zero = self.compare_with(BinaryOp::Eq, ty, right, 0);
            self.check(by_zero, &[is_zero], report());
        }
        // The quotient does not wrap under `-fwrapv` either.
        if self.sanitizes(Sanitizers::SIGNED_INTEGER_OVERFLOW) && self.repr(ty).signed {
            let is_minus_one = self.compare_with(BinaryOp::Eq, ty, right, -1);
            let is_least = self.is_least(ty, left);
            let overflows = self.code.joined(And, is_minus_one, is_least);
            self.check(Sanitizers::SIGNED_INTEGER_OVERFLOW, &[overflows], report());
        }
    }

    fn check_shift(&mut self, op: BinaryOp, ty: Type, left: Rvalue, count: WrittenOperand) {
        let site = &[
            SiteField::Position(self.code.at),
            SiteField::Type(ty),
            SiteField::Type(count.ty),
        ];
        let values = &[(left, ty), (count.value, count.ty)];
        let report = || Report {
            handler: "shift_out_of_bounds",
            site,
            values,
        };
        let repr = self.repr(ty);
        let top = i128::from(repr.bits) - 1;
        let unsigned = self.unsigned_like(count.ty);
        let too_far = self.compare_with(BinaryOp::Gt, unsigned, count.value, top);
        self.check(Sanitizers::SHIFT_EXPONENT, &[too_far], report());

        // Since C99, no bit may reach the sign.
        let has_rule = self.options.limits_left_shifts
            && self.code.func.settings.signed_overflow != SignedOverflow::Wraps;
        if op == BinaryOp::Shl && repr.signed && has_rule && self.sanitizes(Sanitizers::SHIFT_BASE)
        {
            let bits = self.unsigned_like(ty);
            let distance = self.convert(count.value, count.ty, bits);
            let top = self.integer(top, bits);
            let room = self.binary(BinaryOp::Sub, bits, top, distance);
            let lost = self.binary(BinaryOp::Shr, bits, left, room);
            let loses_bits = self.nonzero(lost, bits);
            let is_near = self.negated(too_far);
            let overflows = self.code.joined(And, is_near, loses_bits);
            self.check(Sanitizers::SHIFT_BASE, &[overflows], report());
        }
    }

    /// Libubsan knows no integer wider than `__int128`, so the report is about the low bits.
    fn check_huge_shift(&mut self, ty: Type, left: Rvalue, count: Rvalue) {
        let width = self.types.huge(ty).expect("the type is huge").bits;
        let is_negative = self.compare_with(BinaryOp::Lt, ty, count, 0);
        let too_far = self.compare_with(BinaryOp::Ge, ty, count, width.into());
        let report = Report {
            handler: "shift_out_of_bounds",
            site: &[
                SiteField::Position(self.code.at),
                SiteField::Type(I128_TYPE),
                SiteField::Type(I128_TYPE),
            ],
            values: &[left, count].map(|value| (self.convert(value, ty, I128_TYPE), I128_TYPE)),
        };
        self.check(Sanitizers::SHIFT_EXPONENT, &[is_negative, too_far], report);
    }

    /// Checks that a float, once it has lost its fraction, fits the integer type `to`.
    #[cold]
    pub(in crate::lower) fn check_conversion(&mut self, value: Rvalue, from: Type, to: Type) {
        let is_integer = matches!(self.repr(to).class, ValueClass::Int | ValueClass::Wide);
        if !self.sanitizes(Sanitizers::FLOAT_CAST_OVERFLOW)
            || !self.types.is_float(from)
            || !is_integer
        {
            return;
        }
        let from = from.unqualified();
        // Both ends are powers of two or zero, which every format holds exactly; their neighbours it may not.
        let repr = self.repr(to);
        let end = 2f64.powi(i32::from(repr.bits) - i32::from(repr.signed));
        let start = if repr.signed { -end } else { 0.0 };
        let [start, end] = [start, end].map(|number| {
            let number = self.float(number.to_bits().into(), Type::DOUBLE);
            self.convert(number, Type::DOUBLE, from)
        });
        let distance = self.binary(BinaryOp::Sub, from, value, start);
        let is_above = self.compare_with(BinaryOp::Gt, from, distance, -1);
        let is_below = self.compare(BinaryOp::Lt, from, value, end);
        let [too_low, too_high] = [is_above, is_below].map(|test| self.negated(test));
        let is_outside = self.code.joined(Or, too_low, too_high);
        let report = Report {
            handler: "float_cast_overflow",
            site: &[
                SiteField::Position(self.code.at),
                SiteField::Type(from),
                SiteField::Type(to.unqualified()),
            ],
            values: &[(value, from)],
        };
        self.check(Sanitizers::FLOAT_CAST_OVERFLOW, &[is_outside], report);
    }

    pub(super) fn compare_with(
        &mut self,
        op: BinaryOp,
        ty: Type,
        value: Rvalue,
        number: i128,
    ) -> Test {
        let number = self.integer(number, ty);
        self.compare(op, ty, value, number)
    }

    /// A test that holds for the one value of a signed type that cannot be negated.
    fn is_least(&mut self, ty: Type, value: Rvalue) -> Test {
        if self.types.is_huge(ty) {
            let zero = self.integer(0, ty);
            let (_, overflows) =
                self.with_overflow_test(BinaryOp::Sub, (zero, ty), (value, ty), ty);
            return overflows;
        }
        let (least, _) = self.limits(ty);
        self.compare_with(BinaryOp::Eq, ty, value, least)
    }

    /// The least and the greatest value of a signed type.
    fn limits(&self, ty: Type) -> (i128, i128) {
        let greatest = i128::MAX >> (128 - u32::from(self.repr(ty).bits));
        (!greatest, greatest)
    }

    /// The unsigned type that fills the registers of an integer type.
    fn unsigned_like(&self, ty: Type) -> Type {
        let size = self.types.size_of(ty).max(4);
        let unsigned = self.types.integer_of_size(size, false);
        unsigned.expect("each size of integer has an unsigned type")
    }
}
