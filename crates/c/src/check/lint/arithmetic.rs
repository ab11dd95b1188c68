//! Arithmetic whose constant operands make it overflow or be undefined, and `float` that is computed as `double`.

use super::WrittenOperation;
use super::range::ValueInterval;
use crate::check::Checker;
use crate::constant;
use crate::preprocess::Standard;
use crate::tree::*;
use crate::types::{FloatKind, Type, TypeKind};
use limpide_ir::SignedOverflow;
use limpide_source::{Loc, Warning};

impl Checker<'_> {
    /// A node for `+`, `-`, `*`, `/` or `%` that has just been built.
    #[inline]
    pub(in crate::check) fn lint_overflow(&mut self, operation: ExprId) {
        use {BinaryOp::*, ExprKind::*};
        if !self.warns(Warning::Overflow) {
            return;
        }
        let (op, left, right) = match self.unit[operation].kind {
            Binary(op @ (Add | Sub | Mul | Div | Rem), left, right) => {
                (op, self.unit[left].kind, right)
            }
            Unary(UnaryOp::Negate, operand) => (Sub, Int(0), operand),
            _ => return,
        };
        let may_be_constant = |kind| {
            matches!(
                kind,
                Int(_) | Enumerator(_) | Binary(..) | Unary(..) | Cast(_) | Convert(_)
            )
        };
        if may_be_constant(left) && may_be_constant(self.unit[right].kind) && self.unevaluated == 0
        {
            self.warn_of_overflow(operation, op, right);
        }
    }

    #[inline(never)]
    fn warn_of_overflow(&mut self, operation: ExprId, op: BinaryOp, right: ExprId) {
        let Expr { kind, ty, at } = self.unit[operation];
        let Some(integer) = self
            .types()
            .integer(ty)
            .filter(|integer| integer.signed && integer.bits <= 64)
        else {
            return;
        };
        let Some(right) = self.known_integer(right) else {
            return;
        };
        let left = match kind {
            ExprKind::Binary(_, left, _) => self.known_integer(left),
            _ => Some(0),
        };
        let exact = left.and_then(|left| match op {
            BinaryOp::Add => left.checked_add(right),
            BinaryOp::Sub => left.checked_sub(right),
            BinaryOp::Mul => left.checked_mul(right),
            // A remainder is undefined when its quotient is.
            _ => left.checked_div(right),
        });
        if let Some(exact) = exact
            && integer.wrap(exact) != exact
        {
            let message = format!("the result {exact} overflows {}", self.show(ty));
            // Outside functions only constants are allowed, and what overflows is none.
            let is_required = self.body.global.is_none() && self.is_pedantic();
            let kind = if is_required {
                Warning::Pedantic
            } else {
                Warning::Overflow
            };
            self.warn_with_help(
                kind,
                at,
                message,
                "give an operand a wider or an unsigned type",
            );
        }
    }

    pub(super) fn warn_of_zero_divisor(&mut self, division: WrittenOperation) {
        if self.types().is_integer(self.ty(division.right))
            && constant::integer(&self.unit, division.right) == Some(0)
        {
            self.warn(Warning::DivByZero, division.at, "division by zero");
        }
    }

    /// `shifted` is the promoted type of the left operand.
    pub(super) fn warn_of_shift(&mut self, shift: WrittenOperation, shifted: Type) {
        let width = match self.types().width(shifted) {
            Some(width) => width.bits.into(),
            None => self.types().size_of(shifted) * 8,
        };
        let count = constant::integer(&self.unit, shift.right);
        match count {
            Some(..0) => self.warn(
                Warning::ShiftCountNegative,
                shift.at,
                "the shift count is negative",
            ),
            Some(count) if count >= width.into() => {
                let ty = self.show(shifted);
                let message =
                    format!("the shift count {count} is not less than the {width} bits of {ty}");
                self.warn(Warning::ShiftCountOverflow, shift.at, message);
            }
            _ if shift.op == BinaryOp::Shl => self.warn_of_shifted_constant(shift, shifted, count),
            _ => {}
        }
    }

    fn warn_of_shifted_constant(
        &mut self,
        shift: WrittenOperation,
        shifted: Type,
        count: Option<i128>,
    ) {
        let Some(integer) = self
            .types()
            .integer(shifted)
            .filter(|integer| integer.signed && integer.bits <= 64)
        else {
            return;
        };
        let Some(value) = self.known_integer(shift.left) else {
            return;
        };
        if self.unit.settings.signed_overflow == SignedOverflow::Wraps {
            return;
        }
        if value < 0 && self.since(Standard::C99) && self.warns(Warning::ShiftNegativeValue) {
            self.warn_with_help(
                Warning::ShiftNegativeValue,
                shift.at,
                "a left shift of a negative value is undefined",
                "shift an unsigned value, such as '~0u'",
            );
        }
        let Some(count) = count else {
            return;
        };
        let mut allowed = ValueInterval::of(integer);
        // Programs commonly shift a 1 into the sign bit.
        if self.warning_value(Warning::ShiftOverflow) < 2 {
            allowed.high = (1 << integer.bits) - 1;
        }
        let is_checked =
            self.since(Standard::C99) || self.warning_value(Warning::ShiftOverflow) >= 2;
        if is_checked && !allowed.has(value << count) {
            let message = format!("{value} << {count} does not fit in {}", self.show(shifted));
            self.warn_with_help(
                Warning::ShiftOverflow,
                shift.at,
                message,
                "give the left operand a wider type",
            );
        }
    }

    /// Values that are converted to `to` without a cast or an assignment.
    pub(super) fn warn_of_double_promotion(
        &mut self,
        values: impl IntoIterator<Item = ExprId>,
        to: Type,
        at: Loc,
    ) {
        let types = self.types();
        let has_kind =
            |ty: Type, kind| types.kind(types.element(ty).unwrap_or(ty)) == TypeKind::Float(kind);
        if self.warns(Warning::DoublePromotion)
            && has_kind(to, FloatKind::Double)
            && values
                .into_iter()
                .any(|value| has_kind(self.ty(value), FloatKind::Float))
        {
            self.warn_with_help(
                Warning::DoublePromotion,
                at,
                "a 'float' is implicitly converted to 'double'",
                "end the constants with 'f', or add a cast",
            );
        }
    }
}
