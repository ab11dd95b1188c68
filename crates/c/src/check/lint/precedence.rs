//! Operators that probably do not group as their author thinks: `-Wparentheses` and `-Wlogical-not-parentheses`.

use super::WrittenOperation;
use crate::check::Checker;
use crate::check::report::warning;
use crate::tree::*;
use limpide_source::{Loc, Warning};

impl Checker<'_> {
    #[inline]
    pub fn note_parentheses(&mut self, expr: ExprId) {
        if !self.lints() {
            return;
        }
        // The nodes of a static initializer are dropped after use, so their ids come again.
        let noted = &mut self.lints.parenthesized;
        while noted.last().is_some_and(|&last| last >= expr) {
            noted.pop();
        }
        noted.push(expr);
    }

    pub(super) fn is_parenthesized(&self, expr: ExprId) -> bool {
        self.lints.parenthesized.binary_search(&expr).is_ok()
    }

    pub(super) fn warn_of_precedence(&mut self, operation: WrittenOperation) {
        use BinaryOp::*;
        let op = operation.op;
        for operand in [operation.left, operation.right] {
            let ExprKind::Binary(inner, ..) = self.unit[operand].kind else {
                continue;
            };
            let is_unclear = match op {
                Shl | Shr => matches!(inner, Add | Sub),
                BitAnd => matches!(inner, Add | Sub) || inner.is_comparison(),
                BitXor => matches!(inner, Add | Sub | BitAnd) || inner.is_comparison(),
                BitOr => matches!(inner, Add | Sub | BitAnd | BitXor) || inner.is_comparison(),
                _ => op.is_comparison() && inner.is_comparison(),
            };
            if is_unclear {
                self.suggest_parentheses(operand, inner.spelling(), op.spelling());
            }
        }
        if let ExprKind::Unary(UnaryOp::Not, negated) = self.unit[operation.left].kind {
            self.warn_of_negated_operand(operation, negated);
        }
    }

    pub(super) fn warn_of_and_within_or(&mut self, operands: [ExprId; 2]) {
        for operand in operands {
            if matches!(self.unit[operand].kind, ExprKind::And(..)) {
                self.suggest_parentheses(operand, "&&", "||");
            }
        }
    }

    fn suggest_parentheses(&mut self, operand: ExprId, inner: &str, outer: &str) {
        if self.warns(Warning::Parentheses) && !self.is_parenthesized(operand) {
            self.warn_with_help(
                Warning::Parentheses,
                self.at(operand),
                format!("this '{inner}' is applied before the '{outer}' next to it"),
                "add parentheses to say which is meant",
            );
        }
    }

    /// `!a == b` and `!a & b`, unless they combine truth values.
    fn warn_of_negated_operand(&mut self, operation: WrittenOperation, negated: ExprId) {
        let WrittenOperation {
            op, left, right, ..
        } = operation;
        if self.is_parenthesized(left) || self.combines_truths(right) {
            return;
        }
        let constant = self.known_integer(right);
        let is_double = matches!(self.unit[negated].kind, ExprKind::Unary(UnaryOp::Not, _));
        let kind = if op.is_comparison() {
            let is_same_either_way = operation.is_equality() && constant == Some(0);
            if is_double || is_same_either_way || self.types().is_bool(self.ty(negated)) {
                return;
            }
            Warning::LogicalNotParentheses
        } else if matches!(op, BinaryOp::BitAnd | BinaryOp::BitOr)
            && !matches!(constant, Some(0 | 1))
        {
            Warning::Parentheses
        } else {
            return;
        };
        self.warn_with_help(
            kind,
            self.at(left),
            format!(
                "this '!' applies only to the left operand of the '{}'",
                op.spelling()
            ),
            "put parentheses around what it should negate",
        );
    }

    /// Whether an expression is a truth value, or is made of such by `&`, `|` and `^`.
    fn combines_truths(&self, expr: ExprId) -> bool {
        use BinaryOp::*;
        let expr = self.unwidened(expr);
        match self.unit[expr].kind {
            ExprKind::Binary(BitAnd | BitOr | BitXor, _, right) => self.is_boolean(right),
            _ => self.is_boolean(expr),
        }
    }

    pub(super) fn warn_of_assignment_as_condition(&mut self, assignment: ExprId) {
        if !self.is_parenthesized(assignment) {
            let at = self.at(assignment);
            let diagnostic = warning(
                Warning::Parentheses,
                at,
                "an assignment is used as a condition",
            );
            let advice = "to compare, write '=='; to assign, add parentheses";
            self.report(diagnostic.fix(advice, at, at.plus(1), "=="));
        }
    }

    /// `condition ?: other`
    pub(in crate::check) fn lint_omitted_arm(&mut self, condition: ExprId, at: Loc) {
        if self.lints() && self.is_boolean(condition) {
            self.warn_with_help(
                Warning::Parentheses,
                at,
                "the omitted operand of this '?:' is always 1, the value of the condition",
                "write the middle operand",
            );
        }
    }
}
