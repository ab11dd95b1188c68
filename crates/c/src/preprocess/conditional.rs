//! Conditional inclusion, and the discovery of include guards.
//!
//! A false group is skipped a line at a time without making tokens. A file is guarded when its first token opens
//! `#ifndef NAME` or `#if !defined NAME` and nothing follows the matching `#endif`.

use super::Preprocessor;
use super::directive::Directive;
use crate::token::{Token, TokenKind};
use limpide_source::{Diagnostic, Loc, Stage, Symbol};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ConditionKind {
    Expression,
    Defined,
    Undefined,
}

/// An `#if` whose `#endif` has not come.
pub struct Conditional {
    at: Loc,
    has_else: bool,
    /// The macro that guards the file, if this turns out to enclose all of it.
    guard: Option<Symbol>,
}

impl Preprocessor {
    pub(super) fn open_conditional(&mut self, hash: Token, name: Token, test: ConditionKind) {
        let (is_true, negated_macro) = self.test(test);
        let guard = negated_macro.filter(|_| hash.at == self.file.first_token);
        self.conditionals.push(Conditional {
            at: name.at,
            has_else: false,
            guard,
        });
        if !is_true {
            self.skip_groups(true);
        }
    }

    /// The value of a condition, and the macro whose absence is all that it tests, if there is one.
    fn test(&mut self, test: ConditionKind) -> (bool, Option<Symbol>) {
        if test == ConditionKind::Expression {
            return self.condition();
        }
        let directive = if test == ConditionKind::Defined {
            "ifdef"
        } else {
            "ifndef"
        };
        let Some(name) = self.macro_name(directive) else {
            return (false, None);
        };
        self.expect_end(directive);
        let is_defined = self.test_macro(name.text);
        (
            is_defined == (test == ConditionKind::Defined),
            (test == ConditionKind::Undefined).then_some(name.text),
        )
    }

    /// Obeys the `#elif` or `#else` that ends a group that was not skipped.
    pub(super) fn end_taken_group(&mut self, name: Token, branch: Directive) {
        if self.is_in_conditional(name) {
            self.start_branch(name, branch);
            self.skip_groups(false);
        }
    }

    fn is_in_conditional(&mut self, name: Token) -> bool {
        let is_inside = self.conditionals.len() > self.file.outer_conditionals;
        if !is_inside {
            self.error(
                name.at,
                format!("#{} without #if", self.names.text(name.text)),
            );
        }
        is_inside
    }

    fn start_branch(&mut self, name: Token, branch: Directive) {
        let Some(conditional) = self.conditionals.last_mut() else {
            return;
        };
        conditional.guard = None;
        if std::mem::replace(&mut conditional.has_else, branch == Directive::Else) {
            let message = format!("#{} after #else", self.names.text(name.text));
            let error = Diagnostic::error(Stage::Preprocessor, name.at, message);
            let start = conditional.at;
            self.report(error.note(start, "the conditional starts here"));
        }
        if branch == Directive::Else {
            self.expect_end("else");
        }
    }

    pub(super) fn close_conditional(&mut self, name: Token) {
        if !self.is_in_conditional(name) {
            return;
        }
        self.expect_end("endif");
        if let Some(Conditional {
            guard: Some(guard), ..
        }) = self.conditionals.pop()
            && let Some(header) = self.file.header
            && self.lexer.is_last_line()
        {
            self.headers[header].guard = Some(guard);
        }
    }

    /// Skips to the `#endif`, or, if `may_take`, to the first branch whose condition holds.
    fn skip_groups(&mut self, may_take: bool) {
        let mut depth = 0u32;
        while self.lexer.skip_to_directive(&mut self.names) {
            // The directives that matter here all start with one of two letters.
            if !matches!(self.lexer.peek(), Some(b'e' | b'i')) {
                continue;
            }
            let name = self.lexer.next(&mut self.names);
            match self.directive_named(name) {
                Some(Directive::If(_)) => depth += 1,
                Some(Directive::Endif) if depth > 0 => depth -= 1,
                Some(Directive::Endif) => return self.close_conditional(name),
                Some(branch @ (Directive::Else | Directive::Elif(_))) if depth == 0 => {
                    self.start_branch(name, branch);
                    if may_take
                        && if let Directive::Elif(test) = branch {
                            self.test(test).0
                        } else {
                            true
                        }
                    {
                        return;
                    }
                }
                _ => {}
            }
        }
    }

    /// Reports the conditionals that the current file leaves open.
    pub(super) fn close_file_conditionals(&mut self) {
        while self.conditionals.len() > self.file.outer_conditionals
            && let Some(conditional) = self.conditionals.pop()
        {
            let error = Diagnostic::error(
                Stage::Preprocessor,
                conditional.at,
                "unterminated conditional directive",
            );
            self.report(error.help("add the missing #endif"));
        }
    }

    /// Reads what follows `defined`, and returns the name that it asks about.
    pub(super) fn defined_operand(&mut self) -> Result<Symbol, (Loc, &'static str)> {
        let first = self.unexpanded();
        let is_enclosed = first.kind == TokenKind::LeftParen;
        let name = if is_enclosed {
            self.unexpanded()
        } else {
            first
        };
        if name.kind != TokenKind::Identifier {
            return Err((name.at, "'defined' must be followed by a macro name"));
        }
        if is_enclosed && self.unexpanded().kind != TokenKind::RightParen {
            return Err((first.at, "missing ')' after 'defined'"));
        }
        Ok(name.text)
    }
}
