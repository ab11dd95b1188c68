//! The preprocessor's warnings about whole files, about macros that nothing uses, and about extensions.

use super::macros::{MacroBody, MacroId};
use super::{InputKind, Preprocessor, Standard};
use limpide_source::{Loc, Symbol, Warning};

impl Preprocessor {
    /// Whether the file being read is a system header whose warnings are not shown.
    #[inline]
    pub fn in_system_header(&self) -> bool {
        self.file.is_system && !self.diagnostics.includes_system_headers()
    }

    /// The macro call in the source that the latest token came from, through its definition or its arguments.
    #[inline]
    pub fn current_call(&self) -> Option<Loc> {
        (!self.expander.pending.is_empty()).then_some(self.expander.origin)
    }

    /// Checks the text of the file that ends. By now, the pragmas in it are known.
    pub(super) fn audit_file(&mut self) {
        if self.in_system_header() || self.is_stopped || self.input == InputKind::Assembly {
            return;
        }
        let trigraphs = match self.file.header {
            Some(header) => &self.headers[header].trigraphs[..],
            None if self.includers.is_empty() => &self.main_trigraphs,
            None => &[],
        };
        for diagnostic in self.lexer.audit(&self.diagnostics, trigraphs) {
            self.report(diagnostic);
        }
    }

    /// Whether `name` is a macro. Asking counts as a use of it.
    #[inline]
    pub(super) fn test_macro(&mut self, name: Symbol) -> bool {
        let Some(id) = self.macros.find(name) else {
            return false;
        };
        self.macros[id].is_used = true;
        true
    }

    /// Checks a macro whose definition ends.
    #[inline]
    pub(super) fn warn_if_unused(&mut self, name: Symbol, id: MacroId) {
        if !self.diagnostics.is_enabled(Warning::UnusedMacros) {
            return;
        }
        let at = self.macros[id].at;
        let is_written = matches!(self.macros[id].body, MacroBody::Read(_));
        if is_written && !self.macros[id].is_used && self.sources.is_in_main_file(at) {
            self.macros[id].is_used = true;
            self.warn(
                Warning::UnusedMacros,
                at,
                format!("the macro '{}' is not used", self.names.text(name)),
            );
        }
    }

    pub(super) fn warn_of_unused_macros(&mut self) {
        if self.diagnostics.is_enabled(Warning::UnusedMacros) && !self.is_stopped {
            let mut macros = self.macros.bound();
            macros.sort_by_key(|&(_, id)| id.0);
            for (name, id) in macros {
                self.warn_if_unused(name, id);
            }
        }
    }

    /// Notes the use of something that came with `standard`, or with `None` that no standard has.
    #[inline]
    pub(super) fn extension(&mut self, standard: Option<Standard>, at: Loc, what: &str) {
        self.extension_named(Warning::Pedantic, standard, at, what);
    }

    #[inline]
    pub(super) fn extension_named(
        &mut self,
        warning: Warning,
        standard: Option<Standard>,
        at: Loc,
        what: &str,
    ) {
        if !self.diagnostics.is_enabled(Warning::Pedantic) || self.input != InputKind::C {
            return;
        }
        match standard {
            None => self.warn(warning, at, format!("ISO C does not allow {what}")),
            Some(standard) if self.dialect.standard < standard => self.warn(
                warning,
                at,
                format!("ISO C does not allow {what} before {standard:?}"),
            ),
            Some(_) => {}
        }
    }
}
