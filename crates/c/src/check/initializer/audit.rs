//! Warnings about initializers: braces and members that are left out, and values that replace others.
//!
//! ```text
//!     struct { int a[2]; int b; }     { 1, 2, 3 }     { {1, 2} }      { .b = 1, .b = 2 }
//!                                     braces          members         override
//! ```
//!
//! `{0}` and `{}` zero any object, and designators leave members out on purpose, so these are never incomplete.

use super::{Filler, InitializedPart, OpenAggregate};
use crate::check::Checker;
use crate::check::report::warning;
use crate::constant;
use crate::tree::ExprId;
use crate::types::{FieldId, TypeKind};
use limpide_source::{Loc, Warning};
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Default)]
pub(super) struct InitializerAudit {
    /// The runs of bits that have been given values, by their first bit. They are disjoint.
    written: BTreeMap<u128, WrittenRun>,
    /// The first value that needs braces, since the innermost braces opened.
    pub elision: Option<Loc>,
}

#[derive(Clone, Copy)]
struct WrittenRun {
    end: u128,
    kind: WrittenKind,
}

#[derive(Clone, Copy, PartialEq)]
enum WrittenKind {
    Value,
    /// Replacing it may also drop its side effects.
    Effect,
    /// An aggregate as a whole, whose parts may be refined in silence.
    Aggregate,
}

/// What has been read inside one pair of braces.
#[derive(Clone, Copy)]
pub(crate) struct BraceLevel {
    /// How many aggregates were open outside.
    pub outside: usize,
    /// There has been a designator here, or one led here.
    pub is_designated: bool,
    /// There has been nothing, or one `0`.
    pub is_zero: bool,
    outer_elision: Option<Loc>,
}

impl Filler {
    pub fn begin_level(&mut self, is_designated: bool) -> BraceLevel {
        BraceLevel {
            outside: self.depth(),
            is_designated,
            is_zero: true,
            outer_elision: self.audit.elision.take(),
        }
    }
}

impl Checker<'_> {
    /// Whether a value makes `{0}` of the braces around it, if that matters to any warning.
    #[inline]
    pub fn is_universal_zero(&self, value: ExprId) -> bool {
        if !self.warns(Warning::MissingBraces) && !self.warns(Warning::MissingFieldInitializers) {
            return false;
        }
        let is_plain_zero =
            self.types().is_integer(self.ty(value)) || self.types().is_pointer(self.ty(value));
        is_plain_zero && constant::truth(&self.unit, value) == Some(false)
    }

    /// Checks the braces that are closed at `at`.
    #[inline]
    pub fn end_level(&mut self, filler: &mut Filler, level: BraceLevel, at: Loc) {
        let elision = filler.audit.elision.filter(|_| !level.is_zero);
        filler.audit.elision = level.outer_elision.or(elision);
        if !level.is_zero && !level.is_designated && self.warns(Warning::MissingFieldInitializers) {
            let open = filler.aggregates.get(level.outside..).unwrap_or_default();
            if let Some(field) = open
                .iter()
                .rev()
                .find_map(|aggregate| self.first_unfilled(aggregate))
            {
                self.report_unfilled(field, at);
            }
        }
    }

    fn first_unfilled(&self, aggregate: &OpenAggregate) -> Option<FieldId> {
        let types = self.types();
        types
            .record(aggregate.whole.ty)
            .filter(|record| !record.is_union)?;
        let mut rest = (aggregate.next..aggregate.end).map(|index| FieldId::new(index as usize));
        rest.find(|&id| {
            let field = &self.unit[id];
            let is_padding = field.name.is_none() && field.bits.is_some();
            !is_padding && types.size_of(field.ty) > 0
        })
    }

    fn report_unfilled(&mut self, id: FieldId, at: Loc) {
        let field = self.unit[id];
        let name = field.name.map_or("an anonymous member".to_owned(), |name| {
            format!("the member {}", self.quote(name))
        });
        let diagnostic = warning(
            Warning::MissingFieldInitializers,
            at,
            format!("the initializer has no value for {name}"),
        );
        self.report(
            diagnostic
                .note(field.at, "it is declared here")
                .help("add the value, or name the members with designators"),
        );
    }

    /// Checks the whole initializer, which starts at `at`.
    #[inline]
    pub(super) fn warn_of_elision(&mut self, filler: &Filler, at: Loc) {
        if let Some(value) = filler.audit.elision
            && self.warns(Warning::MissingBraces)
        {
            let diagnostic = warning(
                Warning::MissingBraces,
                at,
                "the initializer lacks the braces of an inner array or structure",
            );
            self.report(diagnostic.note(value, "they would open before this value"));
        }
    }

    /// Checks a value or braces without a designator, in the braces of `whole`.
    #[inline]
    pub fn warn_of_positional_value(&mut self, whole: InitializedPart, at: Loc) {
        if !self.seen.designated_records.is_empty()
            && let Some(record) = self.types().record(whole.ty)
            && self.seen.designated_records.contains(&record.at)
        {
            let message = format!(
                "{} asks for a designator before each value",
                self.show(whole.ty.unqualified())
            );
            self.warn(Warning::DesignatedInit, at, message);
        }
    }

    /// Checks braces inside other braces.
    #[inline]
    pub fn audit_braces(&mut self, filler: &mut Filler, part: InitializedPart, at: Loc) {
        if self.types().is_scalar(part.ty) && !self.has_hard_errors {
            self.warn(
                Warning::BracedScalarInit,
                at,
                "these braces are around a scalar",
            );
        }
        if part.offset < filler.high_water {
            self.overwrite(filler, self.bits_of(part), WrittenKind::Aggregate, at);
        }
    }

    /// Checks a value that is stored in `part`.
    #[inline]
    pub(super) fn audit_value(
        &mut self,
        filler: &mut Filler,
        part: InitializedPart,
        value: ExprId,
    ) {
        let has_effect = filler.data.is_none() && self.does_something(value);
        if !has_effect && !self.warns(Warning::OverrideInit) && filler.audit.written.is_empty() {
            return;
        }
        let kind = match self.types().kind(part.ty) {
            TypeKind::Record(_) => WrittenKind::Aggregate,
            _ if has_effect => WrittenKind::Effect,
            _ => WrittenKind::Value,
        };
        self.write(filler, self.bits_of(part), kind, self.at(value));
    }

    /// Checks the bytes that a string or a range fills with `element`s.
    pub(super) fn audit_run(
        &mut self,
        filler: &mut Filler,
        bytes: Range<u64>,
        element: crate::types::Type,
        at: Loc,
    ) {
        if self.warns(Warning::OverrideInit) {
            let kind = if self.types().is_scalar(element) {
                WrittenKind::Value
            } else {
                WrittenKind::Aggregate
            };
            self.write(
                filler,
                u128::from(bytes.start) * 8..u128::from(bytes.end) * 8,
                kind,
                at,
            );
        }
    }

    fn bits_of(&self, part: InitializedPart) -> Range<u128> {
        let start = u128::from(part.offset) * 8;
        match part.bits {
            Some(bits) => {
                start + u128::from(bits.shift)
                    ..start + u128::from(bits.shift) + u128::from(bits.width)
            }
            None => start..start + u128::from(self.types().size_of(part.ty)) * 8,
        }
    }

    fn write(&mut self, filler: &mut Filler, bits: Range<u128>, kind: WrittenKind, at: Loc) {
        if bits.is_empty() {
            return;
        }
        let run = WrittenRun {
            end: bits.end,
            kind,
        };
        // Most values come in order, and then one run grows.
        match filler.audit.written.last_entry() {
            Some(mut last) if last.get().end == bits.start && last.get().kind == kind => {
                return *last.get_mut() = run;
            }
            Some(last) if last.get().end > bits.start => {
                self.overwrite(filler, bits.clone(), kind, at)
            }
            _ => {}
        }
        filler.audit.written.insert(bits.start, run);
    }

    /// Takes `bits` out of the runs, and warns if they held something that a value of this `kind` replaces.
    fn overwrite(&mut self, filler: &mut Filler, bits: Range<u128>, kind: WrittenKind, at: Loc) {
        let written = &mut filler.audit.written;
        let mut found = None;
        while let Some((&start, &run)) = written.range(..bits.end).next_back()
            && run.end > bits.start
            && !bits.is_empty()
        {
            written.remove(&start);
            if start < bits.start {
                written.insert(
                    start,
                    WrittenRun {
                        end: bits.start,
                        ..run
                    },
                );
            }
            if run.end > bits.end {
                written.insert(bits.end, run);
            }
            if run.kind == WrittenKind::Effect {
                found = Some(Warning::OverrideInitSideEffects);
            } else if run.kind == WrittenKind::Value || kind == WrittenKind::Aggregate {
                found = found.or(Some(Warning::OverrideInit));
            }
        }
        match found {
            Some(Warning::OverrideInit) => self.warn(
                Warning::OverrideInit,
                at,
                "this value replaces an earlier one",
            ),
            Some(kind) => self.warn(
                kind,
                at,
                "this value replaces an earlier one that has side effects",
            ),
            None => {}
        }
    }
}
