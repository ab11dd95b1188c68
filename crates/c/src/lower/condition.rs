//! Conditions: expressions that choose a path, or give 0 or 1.

use super::Lowering;
use super::arithmetic::float_cond;
use super::value::{Class, Value};
use crate::constant;
use crate::tree::{BinaryOp, Builtin, ExprId, ExprKind, UnaryOp};
use crate::types::Type;
use limpide_ir::Type::I32;
use limpide_ir::{Block, Cond, Hint, Operand, Test};

/// A condition without the operators that only pass its truth on.
struct Stripped {
    expr: ExprId,
    negated: bool,
    /// What is expected of `expr`.
    hint: Hint,
}

impl Lowering<'_> {
    /// Ends the block with code that goes to `then` if `expr` is not zero.
    pub(super) fn branch(&mut self, expr: ExprId, then: Block, otherwise: Block, hint: Hint) {
        let Stripped {
            expr,
            negated,
            hint,
        } = self.stripped(expr, hint);
        let (then, otherwise) = if negated {
            (otherwise, then)
        } else {
            (then, otherwise)
        };
        match self.unit[expr].kind {
            ExprKind::And(..) => self.branch_chain(expr, then, otherwise, hint, false),
            ExprKind::Or(..) => self.branch_chain(expr, then, otherwise, hint, true),
            ExprKind::Conditional(condition, first, second) => {
                let arms = [
                    (first, self.code.new_block()),
                    (second, self.code.new_block()),
                ];
                self.branch(condition, arms[0].1, arms[1].1, Hint::None);
                for (arm, block) in arms {
                    if self.code.resume(block) {
                        self.branch(arm, then, otherwise, hint);
                    }
                }
            }
            _ if !self.code.is_reachable() => {}
            _ => {
                let test = self.test(expr);
                self.code.branch(test, then, otherwise, hint);
            }
        }
    }

    /// Also evaluates the left operands of commas.
    #[inline]
    fn stripped(&mut self, mut expr: ExprId, mut hint: Hint) -> Stripped {
        let unit = self.unit;
        let mut negated = false;
        loop {
            let (inner, negates) = match unit[expr].kind {
                ExprKind::Unary(UnaryOp::Not, operand) => (operand, true),
                ExprKind::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne), left, right)
                    if matches!(unit[right].kind, ExprKind::Int(0)) =>
                {
                    (left, op == BinaryOp::Eq)
                }
                ExprKind::Convert(operand) | ExprKind::Cast(operand)
                    if self.keeps_truth(operand, expr) =>
                {
                    (operand, false)
                }
                ExprKind::Builtin(Builtin::Expect, arguments)
                    if let Some(expected) = constant::truth(unit, unit[arguments][1]) =>
                {
                    hint = if expected {
                        Hint::Likely
                    } else {
                        Hint::Unlikely
                    };
                    (unit[arguments][0], false)
                }
                ExprKind::Comma(left, right) => {
                    self.effect(left);
                    (right, false)
                }
                _ => {
                    return Stripped {
                        expr,
                        negated,
                        hint,
                    };
                }
            };
            expr = inner;
            if negates {
                (negated, hint) = (!negated, hint.negated());
            }
        }
    }

    fn keeps_truth(&self, operand: ExprId, conversion: ExprId) -> bool {
        let (from, to) = (
            self.repr(self.type_of(operand)),
            self.repr(self.type_of(conversion)),
        );
        to.class == Class::Bool || (from.is_int() && to.is_int() && from.bits <= to.bits)
    }

    /// A run of `&&`, or of `||` if `is_or`.
    fn branch_chain(
        &mut self,
        chain: ExprId,
        then: Block,
        otherwise: Block,
        hint: Hint,
        is_or: bool,
    ) {
        let outer = self.waiting.len();
        let mut operand = chain;
        while let (ExprKind::And(left, right), false) | (ExprKind::Or(left, right), true) =
            (self.unit[operand].kind, is_or)
        {
            self.waiting.push(right);
            operand = left;
        }
        while let Some(right) = self.next_waiting(outer) {
            let rest = self.code.new_block();
            let (then, otherwise) = if is_or {
                (then, rest)
            } else {
                (rest, otherwise)
            };
            self.branch(operand, then, otherwise, hint);
            if !self.code.resume(rest) {
                return self.waiting.truncate(outer);
            }
            operand = right;
        }
        self.branch(operand, then, otherwise, hint);
    }

    /// The value of `left && right`, or of `left || right` if `is_or`.
    pub(super) fn short_circuit(&mut self, left: ExprId, right: ExprId, is_or: bool) -> Operand {
        let (rest, decided) = (self.code.new_block(), self.code.new_block());
        let (then, otherwise) = if is_or {
            (decided, rest)
        } else {
            (rest, decided)
        };
        self.branch(left, then, otherwise, Hint::None);
        let early = Operand::Int(is_or.into());
        if !self.code.resume(rest) {
            self.code.resume(decided);
            return early;
        }
        let late = self.truth(right);
        if !self.code.is_entered(decided) {
            return late;
        }
        let done = self.code.new_block();
        let result = self.code.merge_variable(I32, late);
        self.code.jump(done);
        self.code.resume(decided);
        self.code.copy(result, early);
        self.code.start(done);
        result.into()
    }

    /// 1 if `expr` is not zero, else 0.
    pub(super) fn truth(&mut self, expr: ExprId) -> Operand {
        let Stripped { expr, negated, .. } = self.stripped(expr, Hint::None);
        if !negated && matches!(self.unit[expr].kind, ExprKind::And(..) | ExprKind::Or(..)) {
            return self.scalar(expr);
        }
        let test = self.test(expr);
        let test = if negated { self.negated(test) } else { test };
        self.code.compare(test)
    }

    pub(super) fn negated(&mut self, test: Test) -> Test {
        test.negated().unwrap_or_else(|| Test {
            cond: Cond::Eq,
            ..Test::nonzero(I32, self.code.compare(test))
        })
    }

    /// Evaluates `expr` up to a test that holds if it is not zero.
    #[inline]
    fn test(&mut self, expr: ExprId) -> Test {
        let node = &self.unit[expr];
        if !self.options.fold_constants
            && self.may_evaluate_early()
            && let Some(holds) = constant::truth(self.unit, expr)
        {
            return Test::nonzero(I32, Operand::Int(holds.into()));
        }
        if let ExprKind::Binary(op, left, right) = node.kind
            && op.is_comparison()
        {
            let ty = self.type_of(left);
            let (left, right) = (self.value(left), self.value(right));
            self.code.at = node.at;
            return self.compare(op, ty, left, right);
        }
        if let ExprKind::Builtin(Builtin::QuietCompare(op), arguments) = node.kind
            && let [left, right] = self.unit[arguments]
        {
            let ty = self.type_of(left);
            let left = self.value(left);
            let right = self.value(right);
            self.code.at = node.at;
            return self.float_compare(float_cond(op).quiet(), ty, left, right);
        }
        let value = self.value(expr);
        self.code.at = node.at;
        self.nonzero(value, node.ty)
    }

    /// Whether an expression has the same value and effect while the program runs as in a static initializer.
    pub(super) fn may_evaluate_early(&self) -> bool {
        let settings = &self.code.func.settings;
        settings.null_is_no_object && !settings.float.minds_rounding()
    }

    #[inline]
    pub(super) fn nonzero(&mut self, value: Value, ty: Type) -> Test {
        let repr = self.repr(ty);
        if repr.is_int() {
            return Test::nonzero(repr.register, value.scalar());
        }
        let zero = self.integer(0, ty);
        self.compare(BinaryOp::Ne, ty, value, zero)
    }
}
