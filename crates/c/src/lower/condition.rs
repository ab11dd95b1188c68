//! Conditions: expressions that choose a path, or give 0 or 1.
//!
//! A condition becomes "jumping code" (Aho, Lam, Sethi and Ullman, "Compilers", section 6.6): it is given the block for
//! true and the block for false, and computes no value. `!` swaps the two, and `&&` and `||` put a block in between:
//!
//! ```text
//!     if (a < b || !c) X; else Y;         if a < b goto X
//!                                         if c != 0 goto Y
//!                                         goto X
//! ```

use super::Lowering;
use super::arithmetic::float_cond;
use super::value::{Rvalue, ValueClass};
use crate::constant;
use crate::tree::{BinaryOp, Builtin, ExprId, ExprKind, LogicalOp, UnaryOp};
use crate::types::Type;
use limpide_ir::Type::I32;
use limpide_ir::{Block, Cond, Hint, Operand, Test};

/// An arm of `?:`, with the block in which it starts.
#[derive(Clone, Copy)]
pub(super) struct Arm {
    pub expr: ExprId,
    pub block: Block,
}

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
            ExprKind::And(..) => self.branch_chain(expr, then, otherwise, hint, LogicalOp::And),
            ExprKind::Or(..) => self.branch_chain(expr, then, otherwise, hint, LogicalOp::Or),
            ExprKind::Conditional(condition, first, second) => {
                for arm in self.branch_to_arms(condition, first, second) {
                    if self.code.resume(arm.block) {
                        self.branch(arm.expr, then, otherwise, hint);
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

    /// Lowers the condition of `condition ? then : otherwise`, and leaves the arms to the caller.
    pub(super) fn branch_to_arms(
        &mut self,
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    ) -> [Arm; 2] {
        let then = Arm {
            expr: then,
            block: self.code.new_block(),
        };
        let otherwise = Arm {
            expr: otherwise,
            block: self.code.new_block(),
        };
        self.branch(condition, then.block, otherwise.block, Hint::None);
        [then, otherwise]
    }

    /// Also evaluates the left operands of commas.
    #[inline(always)]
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
                negated = !negated;
                hint = hint.negated();
            }
        }
    }

    fn keeps_truth(&self, operand: ExprId, conversion: ExprId) -> bool {
        let from = self.repr(self.type_of(operand));
        let to = self.repr(self.type_of(conversion));
        to.class == ValueClass::Bool || (from.is_int() && to.is_int() && from.bits <= to.bits)
    }

    /// A run of `&&`, or of `||`. It may be very long, so its operands wait on a stack and not in recursive calls.
    fn branch_chain(
        &mut self,
        chain: ExprId,
        then: Block,
        otherwise: Block,
        hint: Hint,
        op: LogicalOp,
    ) {
        let outer = self.waiting.len();
        let mut operand = chain;
        while let (ExprKind::And(left, right), LogicalOp::And)
        | (ExprKind::Or(left, right), LogicalOp::Or) = (self.unit[operand].kind, op)
        {
            self.waiting.push(right);
            operand = left;
        }
        while let Some(right) = self.next_waiting(outer) {
            let rest = self.code.new_block();
            match op {
                LogicalOp::And => self.branch(operand, rest, otherwise, hint),
                LogicalOp::Or => self.branch(operand, then, rest, hint),
            }
            if !self.code.resume(rest) {
                return self.waiting.truncate(outer);
            }
            operand = right;
        }
        self.branch(operand, then, otherwise, hint);
    }

    /// The value of `left && right`, or of `left || right`.
    pub(super) fn short_circuit(&mut self, left: ExprId, right: ExprId, op: LogicalOp) -> Operand {
        let rest = self.code.new_block();
        let decided = self.code.new_block();
        match op {
            LogicalOp::And => self.branch(left, rest, decided, Hint::None),
            LogicalOp::Or => self.branch(left, decided, rest, Hint::None),
        }
        let early = Operand::Int(op.deciding_truth().into());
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
        if let Some(opposite) = test.negated() {
            return opposite;
        }
        // Because of NaNs, `a >= b` is not the opposite of `a < b` for floats.
        let holds = self.code.compare(test);
        Test {
            cond: Cond::Eq,
            ..Test::nonzero(I32, holds)
        }
    }

    /// Evaluates `expr` up to a test that holds if it is not zero.
    #[inline(always)]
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
            let left = self.value(left);
            let right = self.value(right);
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
    pub(super) fn nonzero(&mut self, value: Rvalue, ty: Type) -> Test {
        let repr = self.repr(ty);
        if repr.is_int() {
            return Test::nonzero(repr.register, value.scalar());
        }
        let zero = self.integer(0, ty);
        self.compare(BinaryOp::Ne, ty, value, zero)
    }
}
