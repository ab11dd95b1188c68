//! A choice between two copies of the same code, or by the same test twice: `-Wduplicated-branches` and `-cond`.

use super::shape::NodeBudget;
use crate::check::Checker;
use crate::check::report::warning;
use crate::tree::*;
use limpide_source::{Loc, Sources, Warning};

impl Checker<'_> {
    /// Checks the condition of an `else if` against those before it, the latest first.
    #[inline]
    pub fn lint_repeated_condition(
        &mut self,
        condition: ExprId,
        earlier: impl Iterator<Item = ExprId>,
    ) {
        const MOST_COMPARED: usize = 100;
        if !self.warns(Warning::DuplicatedCond) || self.known_integer(condition).is_some() {
            return;
        }
        // A test with effects may change what the tests before it read.
        let mut unchanged = earlier
            .take(MOST_COMPARED)
            .take_while(|&test| !self.may_have_effects(test));
        if let Some(first) = unchanged.find(|&test| self.same_expression(test, condition)) {
            let diagnostic = warning(
                Warning::DuplicatedCond,
                self.at(condition),
                "this condition was false before, so it is here too",
            );
            self.report(diagnostic.note(self.at(first), "it was tested here"));
        }
    }

    pub(super) fn warn_of_equal_arms(&mut self, [then, otherwise]: [ExprId; 2], at: Loc) {
        if self.warns(Warning::DuplicatedBranches)
            && !self.is_in_macro(at)
            && self.are_copies(then, otherwise, &mut NodeBudget::new())
        {
            self.warn(
                Warning::DuplicatedBranches,
                at,
                "both arms of this '?:' are the same",
            );
        }
    }

    /// The branches of an `if`.
    #[inline]
    pub fn lint_branches(&mut self, then: StmtId, otherwise: Option<StmtId>, at: Loc) {
        if self.warns(Warning::DuplicatedBranches)
            && let Some(otherwise) = otherwise
            && !Sources::is_from_macro(at)
            && !self.statements_of(&then).is_empty()
            && self.are_same_statements(then, otherwise, &mut NodeBudget::new())
        {
            self.warn(
                Warning::DuplicatedBranches,
                at,
                "both branches of this 'if' are the same",
            );
        }
    }

    /// Code that macros make alike may differ in another configuration.
    fn are_copies(&self, a: ExprId, b: ExprId, budget: &mut NodeBudget) -> bool {
        let has_macro = |expr| self.may_contain(expr, |node| Sources::is_from_macro(node.at));
        let is_same_macro =
            || self.pp.sources.spelling(self.at(a)) == self.pp.sources.spelling(self.at(b));
        self.same_shape(a, b, budget)
            && (!has_macro(a) && !has_macro(b) || self.operands(a).is_empty() && is_same_macro())
    }

    /// A statement as a list, so that braces around it make no difference.
    fn statements_of<'s>(&'s self, statement: &'s StmtId) -> &'s [StmtId] {
        match self.unit[*statement].kind {
            StmtKind::Block(statements, _) => &self.unit[statements],
            StmtKind::Empty => &[],
            _ => std::slice::from_ref(statement),
        }
    }

    fn are_same_statements(&self, a: StmtId, b: StmtId, budget: &mut NodeBudget) -> bool {
        let a = self.statements_of(&a);
        let b = self.statements_of(&b);
        a.len() == b.len()
            && a.iter()
                .zip(b)
                .all(|(&a, &b)| self.is_same_statement(a, b, budget))
    }

    fn is_same_statement(&self, a: StmtId, b: StmtId, budget: &mut NodeBudget) -> bool {
        use StmtKind::*;
        if budget.spend().is_none() || Sources::is_from_macro(self.unit[a].at) {
            return false;
        }
        match (self.unit[a].kind, self.unit[b].kind) {
            (Expr(a), Expr(b)) | (Return(Some(a)), Return(Some(b))) => {
                self.are_copies(a, b, budget)
            }
            (Return(None), Return(None)) | (Break, Break) | (Continue, Continue) => true,
            (Goto(a), Goto(b)) => a == b,
            (Block(..), Block(..)) => self.are_same_statements(a, b, budget),
            (If(a, a_then, a_else), If(b, b_then, b_else)) => {
                self.are_copies(a, b, budget)
                    && self.are_same_statements(a_then, b_then, budget)
                    && match a_else.zip(b_else) {
                        Some((a, b)) => self.are_same_statements(a, b, budget),
                        None => a_else == b_else,
                    }
            }
            _ => false,
        }
    }
}
