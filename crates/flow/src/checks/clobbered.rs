//! `-Wclobbered`: a variable that is changed between `setjmp` and `longjmp`, and read after the jump.
//!
//! ```text
//! if (setjmp(back)) return step;      C leaves the value of step open here...
//! step = 2; work();                   ...if work jumps back
//! ```

use super::report::fault;
use crate::domain::{AbstractState, AbstractValue};
use crate::walk::{Analyser, SyntacticEffects};
use limpide_c::constant;
use limpide_c::tree::*;
use limpide_source::{Loc, Warning};

impl Analyser<'_> {
    /// If a condition tests the result of `setjmp`: its truth after a `longjmp`.
    fn truth_after_jump(&self, condition: ExprId) -> Option<bool> {
        let is_zero = |expr| constant::integer(self.unit, expr) == Some(0);
        let kind = self.unit[self.program.without_conversions(condition)].kind;
        match kind {
            ExprKind::Unary(UnaryOp::Not, operand) => Some(!self.truth_after_jump(operand)?),
            ExprKind::Binary(BinaryOp::Eq, left, right) if is_zero(right) => {
                Some(!self.truth_after_jump(left)?)
            }
            ExprKind::Binary(BinaryOp::Ne, left, right) if is_zero(right) => {
                self.truth_after_jump(left)
            }
            _ => {
                let function = &self.unit[self.program.called(kind)?];
                let is_setjmp = self.program.names.bytes(function.name).ends_with(b"setjmp");
                (is_setjmp && function.flags.contains(GlobalFlags::RETURNS_TWICE)).then_some(true)
            }
        }
    }

    /// Marks the variables that are open after a jump back to the condition of an `if`, which has just been tested.
    pub fn note_second_return(
        &mut self,
        condition: ExprId,
        arms: [Option<StmtId>; 2],
        when_false: &mut AbstractState,
    ) {
        let Some(truth) = self.truth_after_jump(condition) else {
            return;
        };
        if !self.diagnostics.is_enabled(Warning::Clobbered)
            || !self.spend(self.function.exprs.len())
        {
            return;
        }
        let effects_of =
            |arm: Option<StmtId>| arm.map(|arm| SyntacticEffects::of_statement(self.program, arm));
        let handler = effects_of(arms[usize::from(!truth)]).unwrap_or_default();
        let attempt = effects_of(arms[usize::from(truth)]);

        // Expressions are numbered in the order of the source. The search goes backwards, so it meets the calls first.
        let end = match &attempt {
            Some(attempt) => attempt.last_call.map_or(0, |call| call.index() + 1),
            None => self.function.exprs.range().end,
        };
        let mut is_call_ahead = false;
        for index in (condition.index() + 1..end).rev() {
            let Expr { kind, at, .. } = self.unit.exprs.raw[index];
            if matches!(kind, ExprKind::Call(..)) {
                is_call_ahead |= self
                    .program
                    .called(kind)
                    .is_none_or(|id| self.callees.summary(id).library.is_none());
            }
            if let ExprKind::Assign(target, _)
            | ExprKind::CompoundAssign(_, target, _)
            | ExprKind::Step(_, target) = kind
                && let ExprKind::Local(local) = self.unit[target].kind
                && is_call_ahead
                && self.program.is_variable(local)
                && handler.change_of(local).is_none()
            {
                let state = if truth {
                    &mut self.state
                } else {
                    &mut *when_false
                };
                state.set(local, AbstractValue::Clobbered(at));
            }
        }
    }

    pub(super) fn report_clobbered(&mut self, local: LocalId, assigned: Loc, at: Loc) {
        if let Some(name) = self.unit[local].name
            && self.blame(self.unit[local].at)
        {
            let message = format!(
                "'{}' may have lost its value after a 'longjmp'",
                self.program.names.text(name)
            );
            let diagnostic = fault(Warning::Clobbered, at, message)
                .note(assigned, "it is changed here, after the 'setjmp'")
                .help("declare it 'volatile'");
            self.report(diagnostic);
        }
    }
}
