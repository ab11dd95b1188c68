//! Comparisons of numbers whose outcome is fixed, or is changed by a conversion.

use super::WrittenOperation;
use super::range::ValueInterval;
use crate::check::Checker;
use crate::tree::*;
use crate::types::{Integer, Type};
use limpide_source::{Loc, Sources, Warning};

impl Checker<'_> {
    pub(super) fn warn_of_compared_numbers(&mut self, comparison: WrittenOperation, common: Type) {
        let Some(integer) = self.types().integer(common) else {
            if comparison.is_equality() {
                self.warn_of_float_equality(common, comparison.at);
            }
            return;
        };
        let [written, mirrored] = comparison.both_ways();
        if self.warn_of_fixed_outcome(written, integer)
            || self.warn_of_fixed_outcome(mirrored, integer)
        {
            return;
        }
        if self.warns(Warning::SignCompare) {
            for way in [written, mirrored] {
                self.warn_of_mixed_signs(way, integer);
                self.warn_of_promoted_complement(way);
            }
        }
    }

    pub(super) fn warn_of_float_equality(&mut self, ty: Type, at: Loc) {
        let types = self.types();
        if self.warns(Warning::FloatEqual) && types.is_float(types.element(ty).unwrap_or(ty)) {
            self.warn_with_help(
                Warning::FloatEqual,
                at,
                "floating values are tested for equality, which rounding may spoil",
                "test whether their difference is small",
            );
        }
    }

    /// A constant on the right that the type of the left operand never reaches. Returns whether that is so.
    fn warn_of_fixed_outcome(&mut self, comparison: WrittenOperation, common: Integer) -> bool {
        let WrittenOperation {
            op,
            left,
            right,
            at,
        } = comparison;
        if !self.warns(Warning::BoolCompare) && !self.warns(Warning::TypeLimits) {
            return false;
        }
        if let ExprKind::Builtin(Builtin::Folded, _) = self.unit[self.untruncated(right)].kind {
            return false;
        }
        // The largest constants of `unsigned __int128` look negative here.
        let Some(constant) = self
            .known_integer(right)
            .filter(|&constant| common.bits <= 64 || constant == 0)
        else {
            return false;
        };
        let narrow = self.unwidened(left);
        let is_boolean = self.is_boolean(left) || self.is_logical(narrow);
        let values = if is_boolean {
            Some(ValueInterval::BOOLEAN)
        } else {
            self.values_of_type(left, common)
        };
        let Some(values) = values else {
            return false;
        };
        let mut constant = common.wrap(constant);
        if values.low < 0 && !common.signed {
            // The negative values become the largest, which keeps equality but not order.
            if !comparison.is_equality() {
                return false;
            }
            constant = Integer {
                signed: true,
                ..common
            }
            .wrap(constant);
        }
        let Some(outcome) = values.compare(op, constant) else {
            return false;
        };
        let is_full_width = values == ValueInterval::of(common);
        if is_full_width && (common.signed || constant != 0) || self.known_integer(left).is_some() {
            return false;
        }
        let (kind, reason) = if is_boolean {
            (Warning::BoolCompare, "a truth value is 0 or 1".to_owned())
        } else if constant == 0 {
            (
                Warning::TypeLimits,
                "an unsigned value is never negative".to_owned(),
            )
        } else {
            (
                Warning::TypeLimits,
                format!(
                    "the type of the other operand only goes from {} to {}",
                    values.low, values.high
                ),
            )
        };
        self.warn(
            kind,
            at,
            format!("this comparison with {constant} is always {outcome}: {reason}"),
        );
        self.warns(kind)
    }

    /// The values of the type that an operand has before it is widened, unless its range is not the program's choice.
    fn values_of_type(&self, operand: ExprId, common: Integer) -> Option<ValueInterval> {
        let types = self.types();
        let narrow = self.unwidened(operand);
        let is_enum = |expr| types.is_enum(self.ty(expr));
        let is_cast_enum =
            matches!(self.unit[narrow].kind, ExprKind::Cast(inner) if is_enum(inner));
        let is_unsigned_field =
            self.bit_field(narrow).is_some() && !types.is_signed(self.ty(narrow));
        if is_enum(operand) || is_enum(narrow) || is_cast_enum || is_unsigned_field {
            return None;
        }
        let integer = self
            .integer_of(narrow)
            .filter(|_| !types.is_bool(self.ty(narrow)))?;
        let written = types.integer(self.ty(operand))?;
        let changes_sign =
            integer.signed && (!written.signed || !common.signed && integer.bits == common.bits);
        (!changes_sign).then(|| ValueInterval::of(integer))
    }

    /// A left operand that may be negative, and becomes unsigned.
    fn warn_of_mixed_signs(&mut self, comparison: WrittenOperation, common: Integer) {
        let WrittenOperation {
            left, right, at, ..
        } = comparison;
        if common.signed || !self.may_be_negative(left) {
            return;
        }
        // Equality with a constant that both types hold does not depend on the conversion.
        let shared = ValueInterval::of(Integer {
            signed: true,
            ..common
        });
        let is_constant = crate::constant::required(&self.unit, right).is_some()
            || matches!(self.unit[right].kind, ExprKind::Call(..));
        let is_shared = |values: ValueInterval| values.lies_in(shared);
        if comparison.is_equality()
            && is_constant
            && self.value_interval(right).is_none_or(is_shared)
        {
            return;
        }
        let [signed, unsigned] =
            [left, right].map(|operand| self.show(self.ty(operand).unqualified()));
        self.warn_with_help(
            Warning::SignCompare,
            at,
            format!("comparison of integers of different signedness: {signed} and {unsigned}"),
            "a negative value becomes a large one here; give both operands one type",
        );
    }

    /// `~a == b` with narrow unsigned operands: `a` is promoted first, so the high bits of `~a` are set.
    fn warn_of_promoted_complement(&mut self, comparison: WrittenOperation) {
        let types = self.types();
        let ExprKind::Unary(UnaryOp::Complement, operand) = self.unit[comparison.left].kind else {
            return;
        };
        let width = types.size_of(self.ty(operand));
        let is_narrow = |expr: ExprId| {
            let ty = self.ty(self.unwidened(expr));
            types.is_integer(ty) && !types.is_signed(ty) && types.size_of(ty) < width
        };
        let is_small = |value: i128| (0..1 << 16).contains(&value);
        if is_narrow(operand)
            && self.known_integer(operand).is_none()
            && (is_narrow(comparison.right)
                || self.known_integer(comparison.right).is_some_and(is_small))
        {
            self.warn_with_help(
                Warning::SignCompare,
                comparison.at,
                "the operand of '~' is promoted first, so the result has high bits that the other side lacks",
                "cast the result of '~' to the narrow type",
            );
        }
    }

    pub(super) fn warn_of_arm_signs(&mut self, arms: [ExprId; 2], common: Type, at: Loc) {
        let types = self.types();
        if !self.warns(Warning::SignCompare) || !types.is_integer(common) || types.is_signed(common)
        {
            return;
        }
        if let Some(arm) = arms.into_iter().find(|&arm| self.may_be_negative(arm)) {
            let from = self.show(self.ty(arm).unqualified());
            let message = format!(
                "an arm of '?:' changes its signedness from {from} to {}, because of the other",
                self.show(common)
            );
            self.warn(Warning::SignCompare, at, message);
        }
    }

    pub(super) fn warn_of_tautology(&mut self, comparison: WrittenOperation) {
        if !self.warns(Warning::TautologicalCompare) || self.is_in_macro(comparison.at) {
            return;
        }
        self.warn_of_self_comparison(comparison);
        if comparison.is_equality() {
            for way in comparison.both_ways() {
                self.warn_of_masked_comparison(way);
            }
        }
    }

    fn warn_of_self_comparison(&mut self, comparison: WrittenOperation) {
        use ExprKind::*;
        let WrittenOperation {
            op,
            left,
            right,
            at,
        } = comparison;
        let types = self.types();
        // A NaN differs from itself.
        let is_exact = types.is_integer(self.ty(left)) || types.is_pointer(self.ty(left));
        if !is_exact || !self.same_expression(left, right) {
            return;
        }
        // Two names for one thing may differ in another configuration.
        let may_be_configured = |node: Expr| match node.kind {
            Index(base, index) if matches!(self.unit[base].kind, Decay(_)) => {
                self.known_integer(index).is_some()
            }
            _ => Sources::is_from_macro(node.at),
        };
        if matches!(self.unit[left].kind, Cast(_) | Decay(_))
            || self.known_integer(left).is_some()
            || self.may_contain(left, may_be_configured)
            || self.may_contain(right, may_be_configured)
        {
            return;
        }
        let outcome = matches!(op, BinaryOp::Eq | BinaryOp::Le | BinaryOp::Ge);
        let message = format!("this compares a value with itself, which is always {outcome}");
        self.warn(Warning::TautologicalCompare, at, message);
    }

    /// `(x & 4) == 3` and `(x | 4) == 3`.
    fn warn_of_masked_comparison(&mut self, comparison: WrittenOperation) {
        let Expr { kind, ty, at } = self.unit[comparison.left];
        let ExprKind::Binary(op @ (BinaryOp::BitAnd | BinaryOp::BitOr), first, second) = kind
        else {
            return;
        };
        let Some(wanted) = self.known_integer(comparison.right) else {
            return;
        };
        let mask = match (self.known_integer(first), self.known_integer(second)) {
            (Some(mask), None) | (None, Some(mask)) => mask,
            _ => return,
        };
        let (stray, fault, other) = match op {
            BinaryOp::BitAnd => (wanted & !mask, "clears", "has"),
            _ => (mask & !wanted, "sets", "lacks"),
        };
        let Some(integer) = self.types().integer(ty) else {
            return;
        };
        if integer.wrap(stray) != 0 && !Sources::is_from_macro(at) {
            let outcome = comparison.op == BinaryOp::Ne;
            let message = format!(
                "this comparison is always {outcome}: '{} {mask}' {fault} a bit that {wanted} {other}",
                op.spelling()
            );
            self.warn(Warning::TautologicalCompare, comparison.at, message);
        }
    }
}
