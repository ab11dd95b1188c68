//! `strncpy` and `strncat`, whose bounds are easily misunderstood: `-Wstringop-truncation`.

use super::report::{bytes, fault};
use super::strings::{BufferExtent, BufferUse};
use crate::domain::*;
use crate::walk::{Analyser, EvaluatedCall};
use limpide_source::{Diagnostic, Warning};

impl Analyser<'_> {
    /// Whether an argument is declared as characters that need no terminator.
    pub(super) fn is_nonstring(&self, site: &EvaluatedCall, index: usize) -> bool {
        let nonstrings = &self.unit.nonstrings;
        if nonstrings.is_empty() {
            return false;
        }
        let address = site.pointer(index);
        let declarations = [
            site.arguments
                .get(index)
                .and_then(|&argument| self.program.declaration_of(argument)),
            address.member.map(|member| self.unit[member.field].at),
            Some(self.objects[address.object].at),
        ];
        declarations
            .iter()
            .flatten()
            .any(|at| nonstrings.contains(at))
    }

    /// The fault of a bound that is `strlen` of the source.
    fn bounded_by_source(&self, site: &EvaluatedCall, bound: Interval) -> Option<Diagnostic> {
        let source = site.pointer(1);
        let length = bound
            .length
            .filter(|length| length.string == source.object && source.offset() == Some(0))?;
        // With the terminator the bound is right for a destination that was allocated to fit.
        if length.plus != 0
            && (length.plus != 1 || self.program.declared_array(site.arguments[0]).is_none())
        {
            return None;
        }
        let message = format!(
            "the bound of {} is the length of the source",
            self.function_name(site.function)
        );
        Some(
            fault(Warning::StringopTruncation, site.at, message)
                .help("the bound is for the room in the destination"),
        )
    }

    /// Checks a call of `strncpy`.
    pub(super) fn check_bounded_copy(&mut self, site: &EvaluatedCall) {
        let Some(bound) = site
            .value(2)
            .range()
            .filter(|_| !self.is_nonstring(site, 0))
        else {
            return;
        };
        let diagnostic = self
            .bounded_by_source(site, bound)
            .or_else(|| self.missing_terminator(site, bound));
        if let Some(finding) = diagnostic.and_then(|diagnostic| self.complete(diagnostic, None)) {
            self.findings.unterminated.push(finding);
        }
    }

    fn missing_terminator(&self, site: &EvaluatedCall, bound: Interval) -> Option<Diagnostic> {
        let count = u64::try_from(bound.constant()?)
            .ok()
            .filter(|&count| count > 0)?;
        let target = site.pointer(0);
        let source = site.pointer(1);
        let room = self.room(target, BufferExtent::Member);
        // An overflow is worse, and is reported instead.
        if room.is_some_and(|room| room < count) {
            return None;
        }
        let message = match self.string_length(source) {
            Some(length) if length >= count => format!(
                "copies {} of a string of {length} characters, and no terminator",
                bytes(bound)
            ),
            None if room == Some(count)
                && target.offset().is_some()
                && self
                    .room(source, BufferExtent::Member)
                    .is_none_or(|size| size > count) =>
            {
                format!(
                    "may leave no terminator, since its bound is all the {} of the destination",
                    bytes(bound)
                )
            }
            _ => return None,
        };
        let diagnostic = fault(
            Warning::StringopTruncation,
            site.at,
            format!("{} {message}", self.function_name(site.function)),
        );
        Some(
            self.note_buffer(diagnostic, target, BufferExtent::Member)
                .help("store a terminator afterwards, or use 'snprintf'"),
        )
    }

    /// Checks a call of `strncat`, which writes a terminator beyond its bound.
    pub(super) fn check_bounded_append(&mut self, site: &EvaluatedCall) {
        let Some(bound) = site.value(2).range() else {
            return;
        };
        if let Some(diagnostic) = self.bounded_by_source(site, bound) {
            return self.report(diagnostic);
        }
        let target = site.pointer(0);
        if self.string_length(site.pointer(1)).is_some()
            || !self.check_transfer(
                site,
                BufferUse::MayWrite,
                target,
                Some(bound),
                BufferExtent::Member,
            )
        {
            return;
        }
        if self
            .room(target, BufferExtent::Member)
            .is_some_and(|room| bound.constant() == Some(room.into()))
        {
            let message = format!(
                "the bound of {} leaves no room for the terminator",
                self.function_name(site.function)
            );
            let diagnostic = self.note_buffer(
                fault(Warning::StringopOverflow, site.at, message),
                target,
                BufferExtent::Member,
            );
            self.report(
                diagnostic.help("the bound is how much may be added: 'sizeof to - strlen(to) - 1'"),
            );
        }
    }
}
