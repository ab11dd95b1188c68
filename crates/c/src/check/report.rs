//! Shorthands for reporting, and the wording of names and types in messages.

use super::Checker;
use crate::preprocess::Standard;
use crate::tree::ExprId;
use crate::types::Type;
use limpide_source::{Diagnostic, Loc, Stage, Symbol, Warning};

pub(super) fn error(at: Loc, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Stage::Semantic, at, message)
}

pub(super) fn warning(warning: Warning, at: Loc, message: impl Into<String>) -> Diagnostic {
    Diagnostic::warning(warning, Stage::Semantic, at, message)
}

impl Checker<'_> {
    #[cold]
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.has_hard_errors |= diagnostic.warning.is_none();
        self.pp.report(diagnostic);
    }

    /// Reports that a limit is exceeded, which ends the compilation.
    #[cold]
    pub fn fatal(&mut self, at: Loc, message: String) {
        self.pp
            .diagnostics
            .fatal(&self.pp.sources, error(at, message));
    }

    pub fn too_deep(&mut self, at: Loc) {
        self.fatal(
            at,
            format!("this nests deeper than the limit of {}", crate::MAX_NESTING),
        );
    }

    #[cold]
    pub fn error(&mut self, at: Loc, message: impl Into<String>) {
        self.report(error(at, message));
    }

    /// Reports a clash with something at `earlier`.
    #[cold]
    pub fn conflict(&mut self, at: Loc, message: impl Into<String>, earlier: Loc, note: &str) {
        self.report(error(at, message).note(earlier, note));
    }

    /// Reports an error in an expression, and returns what stands for it.
    #[cold]
    pub fn reject(&mut self, at: Loc, message: impl Into<String>) -> ExprId {
        self.error(at, message);
        self.wrong(at)
    }

    /// Rejects an operand for its type, unless it has been reported before. `rule` says what it should be.
    #[cold]
    pub fn reject_operand(&mut self, operand: ExprId, at: Loc, rule: &str) -> ExprId {
        if !self.is_wrong(operand) {
            self.error(
                at,
                format!("{rule}, but it has type {}", self.show(self.ty(operand))),
            );
        }
        self.wrong(at)
    }

    #[inline]
    pub fn warns(&self, warning: Warning) -> bool {
        self.pp.diagnostics.is_enabled(warning)
    }

    /// The `N` of `-Wname=N`, or 0 if the warning is off.
    #[inline]
    pub fn warning_value(&self, warning: Warning) -> u64 {
        self.pp.diagnostics.value(warning)
    }

    #[cold]
    pub fn warn(&mut self, kind: Warning, at: Loc, message: impl Into<String>) {
        self.report(warning(kind, at, message));
    }

    /// Reports a violated constraint that GCC too lets pass with a warning.
    #[cold]
    pub fn tolerate(&mut self, at: Loc, message: impl Into<String>) {
        self.warn(Warning::Constraint, at, message);
    }

    /// Notes the use of something that no C standard has.
    pub fn extension(&mut self, at: Loc, what: &str) {
        if self.is_pedantic() {
            self.warn(
                Warning::Pedantic,
                at,
                format!("ISO C does not allow {what}"),
            );
        }
    }

    /// Notes the use of something that came with `standard`.
    #[inline]
    pub fn feature(&mut self, standard: Standard, at: Loc, what: &str) {
        if !self.since(standard) && self.is_pedantic() {
            self.warn(
                Warning::Pedantic,
                at,
                format!("ISO C does not allow {what} before {standard:?}"),
            );
        }
    }

    #[inline]
    pub fn is_pedantic(&self) -> bool {
        self.extensions == 0 && self.warns(Warning::Pedantic)
    }

    /// A name in quotes.
    pub fn quote(&self, name: Symbol) -> String {
        format!("'{}'", self.pp.names.text(name))
    }

    /// A type in quotes, with what its typedef names stand for.
    pub fn show(&self, ty: Type) -> String {
        let written = self.types().display(ty, &self.pp.names);
        let expanded = self.types().display_expanded(ty, &self.pp.names);
        if written == expanded {
            format!("'{written}'")
        } else {
            format!("'{written}' (aka '{expanded}')")
        }
    }
}
