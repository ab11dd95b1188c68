//! Numbers that are used as truth values, and truth values that are used as numbers.

use super::WrittenOperation;
use super::range::ValueInterval;
use crate::check::Checker;
use crate::tree::*;
use limpide_source::{Loc, Sources, Warning};

/// What a condition says of one expression: that it lies among `values`, or that it does not.
#[derive(Clone, Copy)]
struct MembershipTest {
    subject: ExprId,
    values: ValueInterval,
    is_inside: bool,
}

impl MembershipTest {
    fn negated(self) -> MembershipTest {
        MembershipTest {
            is_inside: !self.is_inside,
            ..self
        }
    }

    /// Whether these values start at the bottom, and the other's take over from them to the top.
    fn covers_rest(self, other: MembershipTest) -> bool {
        self.values.low == i128::MIN
            && other.values.high == i128::MAX
            && other.values.low <= self.values.high.saturating_add(1)
    }

    /// Whether no value passes both tests.
    fn excludes(self, other: MembershipTest) -> bool {
        match (self.is_inside, other.is_inside) {
            (true, true) => {
                self.values.high < other.values.low || other.values.high < self.values.low
            }
            (true, false) => self.values.lies_in(other.values),
            (false, true) => other.excludes(self),
            (false, false) => self.covers_rest(other) || other.covers_rest(self),
        }
    }
}

impl Checker<'_> {
    /// A scalar that is compared with zero.
    #[inline]
    pub(in crate::check) fn lint_truth(&mut self, value: ExprId) {
        if !self.lints() {
            return;
        }
        if let ExprKind::Assign(..) = self.unit[value].kind {
            self.warn_of_assignment_as_condition(value);
        }
        if self.unevaluated == 0 && !self.is_logical(value) {
            self.warn_of_tested_value(value);
        }
    }

    pub(super) fn warn_of_tested_value(&mut self, value: ExprId) {
        if self.types().is_pointer(self.ty(value)) {
            return self.warn_of_tested_address(value);
        }
        if self.warns(Warning::IntInBoolContext) {
            self.warn_of_tested_number(value);
        }
        self.warn_of_float_equality(self.ty(value), self.at(value));
    }

    fn warn_of_tested_number(&mut self, value: ExprId) {
        let mut value = self.unwidened(value);
        while let ExprKind::Unary(UnaryOp::Negate, operand) = self.unit[value].kind {
            value = operand;
        }
        let Expr { kind, ty, at } = self.unit[value];
        let is_large = |arm| {
            self.known_integer(arm)
                .is_some_and(|value| !ValueInterval::BOOLEAN.has(value))
        };
        let (message, help) = match kind {
            ExprKind::Binary(BinaryOp::Mul, ..) => {
                ("a product is used as a truth value", "did you mean '&&'?")
            }
            ExprKind::Binary(BinaryOp::Shl, ..) if self.types().is_signed(ty) => {
                ("a shift is used as a truth value", "did you mean '<'?")
            }
            ExprKind::Conditional(_, then, otherwise)
                if !self.is_in_macro(at) && (is_large(then) || is_large(otherwise)) =>
            {
                (
                    "a '?:' that yields a constant other than 0 and 1 is used as a truth value",
                    "'?:' binds less tightly than the operators before it: are parentheses missing?",
                )
            }
            _ => return,
        };
        if crate::constant::truth(&self.unit, value).is_none() {
            self.warn_with_help(Warning::IntInBoolContext, at, message, help);
        }
    }

    /// The operand of `~`.
    #[inline]
    pub(in crate::check) fn lint_complement(&mut self, operand: ExprId, at: Loc) {
        if self.lints_values() && self.is_boolean(operand) {
            self.warn_with_help(
                Warning::BoolOperation,
                at,
                "'~' of a truth value gives -1 or -2, which are both true",
                "to negate it, write '!'",
            );
        }
    }

    /// The operand of `++` or `--`.
    #[inline]
    pub(in crate::check) fn lint_step(&mut self, target: ExprId, at: Loc) {
        self.lint_store(target);
        if self.lints_values() && self.types().is_bool(self.ty(target)) {
            self.warn_with_help(
                Warning::BoolOperation,
                at,
                "a '_Bool' cannot count: '++' sets it, and '--' flips it",
                "assign the value that is meant",
            );
        }
    }

    /// `left && right`, or `left || right`.
    #[inline]
    pub(in crate::check) fn lint_logical(&mut self, op: LogicalOp, operands: [ExprId; 2], at: Loc) {
        if !self.lints() {
            return;
        }
        if op == LogicalOp::Or {
            self.warn_of_and_within_or(operands);
        }
        if self.warns(Warning::LogicalOp) && self.unevaluated == 0 && !self.is_in_macro(at) {
            self.warn_of_logical_operands(op, operands, at);
        }
    }

    fn warn_of_logical_operands(&mut self, op: LogicalOp, [left, right]: [ExprId; 2], at: Loc) {
        let spelling = if op == LogicalOp::And { "&&" } else { "||" };
        if self.known_integer(left).is_some() {
            return;
        }
        if let Some(constant) = self.known_integer(right) {
            let is_number = self.types().is_integer(self.ty(left)) && !self.is_logical(left);
            if is_number && !ValueInterval::BOOLEAN.has(constant) {
                let message = format!("'{spelling}' takes the constant {constant} only as true");
                let help = format!("to combine bits, write '{}'", &spelling[1..]);
                self.warn_with_help(Warning::LogicalOp, at, message, &help);
            }
            return;
        }
        if Sources::is_from_macro(self.at(left)) || Sources::is_from_macro(self.at(right)) {
            return;
        }
        let fault = if self.same_expression(left, right) {
            "are the same"
        } else if let Some(first) = self.membership_test(left)
            && let Some(second) = self.membership_test(right)
            && self.same_expression(first.subject, second.subject)
        {
            match op {
                LogicalOp::And if first.excludes(second) => "are never both true",
                LogicalOp::Or if first.negated().excludes(second.negated()) => {
                    "are never both false"
                }
                _ => return,
            }
        } else {
            return;
        };
        self.warn(
            Warning::LogicalOp,
            at,
            format!("the operands of this '{spelling}' {fault}"),
        );
    }

    fn membership_test(&self, condition: ExprId) -> Option<MembershipTest> {
        use BinaryOp::*;
        let Expr { kind, at, .. } = self.unit[condition];
        let comparison = match kind {
            ExprKind::Unary(UnaryOp::Not, operand) => {
                return Some(self.membership_test(operand)?.negated());
            }
            ExprKind::Binary(op, left, right) if op.is_comparison() => WrittenOperation {
                op,
                left,
                right,
                at,
            },
            _ => {
                return Some(MembershipTest {
                    subject: condition,
                    values: ValueInterval::only(0),
                    is_inside: false,
                });
            }
        };
        let way = comparison
            .both_ways()
            .into_iter()
            .find(|way| self.known_integer(way.right).is_some())?;
        let constant = self.known_integer(way.right)?;
        let (low, high) = match way.op {
            Lt => (i128::MIN, constant.checked_sub(1)?),
            Le => (i128::MIN, constant),
            Gt => (constant.checked_add(1)?, i128::MAX),
            Ge => (constant, i128::MAX),
            _ => (constant, constant),
        };
        Some(MembershipTest {
            subject: way.left,
            values: ValueInterval { low, high },
            is_inside: way.op != Ne,
        })
    }
}
