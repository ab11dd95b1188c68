//! `-Wnull-dereference`, and `-Wnonnull` for a null pointer that is not written as one.

use super::report::fault;
use crate::domain::*;
use crate::walk::{Analyser, EvaluatedCall};
use limpide_c::tree::{ExprKind, GlobalId};
use limpide_c::types::Type;
use limpide_source::{Diagnostic, Loc, Warning};

/// Adds where a pointer that surely is null became so. A test that found it null is on the path anyway.
pub(super) fn note_null(diagnostic: Diagnostic, value: &AbstractValue) -> Diagnostic {
    match *value {
        AbstractValue::Null(at) => diagnostic.note(at, "it becomes null here"),
        _ => diagnostic,
    }
}

impl Analyser<'_> {
    #[inline]
    pub fn check_dereference(&mut self, address: &AbstractValue, accessed: Type, at: Loc) {
        // A volatile access through null is a way to crash on purpose.
        if !self.program.follows_null || accessed.is_volatile() {
            return;
        }
        if address.null_since().is_some() {
            self.report(note_null(
                fault(
                    Warning::NullDereference,
                    at,
                    "a null pointer is dereferenced",
                ),
                address,
            ));
        } else if let AbstractValue::Maybe(Hazard::Null(since), witness) = *address
            && self.believes(Some(witness))
            && self.blame(since)
        {
            let diagnostic = fault(
                Warning::NullDereference,
                at,
                "a null pointer may be dereferenced",
            )
            .note(since, "it becomes null here")
            .help("test the pointer first");
            self.report_on(diagnostic, Some(witness));
        }
    }

    fn forbids_null(&mut self, function: GlobalId, index: usize) -> bool {
        let is_standard = self.callees.summary(function).library.is_some();
        let global = &self.unit[function];
        global.rare().is_nonnull(index)
            || is_standard
                && limpide_c::library_forbids_null(self.program.names.bytes(global.name), index)
    }

    pub fn check_null_arguments(&mut self, site: &EvaluatedCall) {
        for (index, value) in site.values.iter().enumerate() {
            if value.null_since().is_none() || !self.forbids_null(site.function, index) {
                continue;
            }
            // The checker has reported a null that is written out.
            let argument = self.unit[self.program.without_conversions(site.arguments[index])].kind;
            if !matches!(argument, ExprKind::Int(_) | ExprKind::Conditional(..)) {
                let function = self.function_name(site.function);
                let message = format!(
                    "argument {} of {function} is null, which the function does not allow",
                    index + 1
                );
                self.report(note_null(fault(Warning::Nonnull, site.at, message), value));
            }
        }
    }
}
