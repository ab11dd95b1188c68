//! Warnings about attributes that do not fit together: of an alias and its target, and of a member and its record.

use crate::check::report::warning;
use crate::check::{AttributeMarks, Attributes, Checker};
use crate::tree::*;
use crate::types::{Integer, RecordId, Type, TypeKind};
use limpide_source::{Loc, Warning};

/// The attributes from which a caller learns something.
const PROMISES: [(GlobalFlags, &str); 7] = [
    (GlobalFlags::COLD, "'cold'"),
    (GlobalFlags::CONST, "'const'"),
    (GlobalFlags::MALLOC, "'malloc'"),
    (GlobalFlags::NO_RETURN, "'noreturn'"),
    (GlobalFlags::NO_THROW, "'nothrow'"),
    (GlobalFlags::PURE, "'pure'"),
    (GlobalFlags::RETURNS_TWICE, "'returns_twice'"),
];

impl Checker<'_> {
    pub fn check_alias(&mut self, alias: GlobalId, target: GlobalId, at: Loc) {
        let name = self.quote(self.unit[target].name);
        let defined = self.unit[target].at;
        let report = |checker: &mut Self, kind, message: String| {
            checker.report(warning(kind, at, message).note(defined, "the target is defined here"));
        };
        let target_type = self.unit[target].ty;
        if !self.types().is_function(target_type) {
            return;
        }
        if !self.are_interchangeable(self.unit[alias].ty, target_type, |a, b| a == b) {
            let message = format!(
                "the type of this alias does not agree with that of {name}, {}",
                self.show(target_type)
            );
            return report(self, Warning::AttributeAlias, message);
        }
        let extra = self.promises_beyond(alias, target);
        let missing = self.promises_beyond(target, alias);
        if !extra.is_empty() && self.warning_value(Warning::AttributeAlias) > 1 {
            report(
                self,
                Warning::AttributeAlias,
                format!("this alias promises {extra}, and its target {name} does not"),
            );
        } else if !missing.is_empty() {
            report(
                self,
                Warning::MissingAttributes,
                format!("this alias lacks the {missing} of its target {name}"),
            );
        }
    }

    /// Whether two function types differ at most in what their pointers point to, and in integers that `agree`.
    pub(super) fn are_interchangeable(
        &self,
        left: Type,
        right: Type,
        agree: fn(Integer, Integer) -> bool,
    ) -> bool {
        let types = self.types();
        let (Some(left), Some(right)) = (types.signature(left), types.signature(right)) else {
            return false;
        };
        let alike = |a: Type, b: Type| {
            let same_integer = types
                .integer(a)
                .zip(types.integer(b))
                .is_some_and(|(a, b)| agree(a, b));
            types.compatible_unqualified(a, b)
                || same_integer
                || types.is_pointer(a) && types.is_pointer(b)
        };
        let mut pairs = types.parameters(left).iter().zip(types.parameters(right));
        let same_parameters =
            left.parameters.len() == right.parameters.len() && pairs.all(|(&a, &b)| alike(a, b));
        alike(left.result, right.result)
            && (same_parameters || !left.prototyped || !right.prototyped)
    }

    /// The names of the attributes that `function` has and `other` lacks.
    fn promises_beyond(&self, function: GlobalId, other: GlobalId) -> String {
        let function = &self.unit[function];
        let other = &self.unit[other];
        let mut flags = function.flags - other.flags;
        if other.flags.contains(GlobalFlags::CONST) {
            flags -= GlobalFlags::PURE;
        }
        let mut names: Vec<&str> = PROMISES
            .iter()
            .filter(|(flag, _)| flags.contains(*flag))
            .map(|(_, name)| *name)
            .collect();
        if function.rare().allocation_size.is_some() && other.rare().allocation_size.is_none() {
            names.push("'alloc_size'");
        }
        if function.rare().format.is_some() && other.rare().format.is_none() {
            names.push("'format'");
        }
        names.join(" and ")
    }

    /// Notes what the attributes of a typedef or a record mean for warnings. A typedef inherits them from `base`.
    #[inline]
    pub fn note_type_attributes(&mut self, ty: Type, base: Type, attributes: &Attributes) {
        self.note_maybe_unused_type(ty, base, attributes);
        let own = attributes
            .details
            .as_ref()
            .and_then(|details| details.wanted_alignment);
        if let Some(align) = own.or_else(|| self.wanted_alignment(base)) {
            self.seen.wanted_alignments.insert(ty.unqualified(), align);
        }
        if attributes.flags.contains(GlobalFlags::NO_RETURN)
            || self.seen.no_return_types.contains(&base.unqualified())
        {
            self.seen.no_return_types.insert(ty.unqualified());
        }
        if attributes.marks.contains(AttributeMarks::DESIGNATED_INIT)
            && let Some(record) = self.types().record(ty)
        {
            self.seen.designated_records.insert(record.at);
        }
    }

    #[inline]
    pub fn note_no_return_pointer(&mut self, attributes: &Attributes, declared: Loc) {
        if attributes.flags.contains(GlobalFlags::NO_RETURN) {
            self.seen.no_return_pointers.insert(declared);
        }
    }

    #[inline]
    fn wanted_alignment(&self, ty: Type) -> Option<u32> {
        self.seen.wanted_alignments.get(&ty.unqualified()).copied()
    }

    /// Checks that packing has left aligned the members whose types ask for it.
    pub fn warn_of_misaligned_members(&mut self, id: RecordId) {
        let is_wanted =
            self.warns(Warning::PackedNotAligned) || !self.seen.wanted_alignments.is_empty();
        if !is_wanted || self.pp.in_system_header() {
            return;
        }
        let record_align = self.types().records[id].align;
        for field in self.types().records[id].field_ids() {
            let field = self.unit[field];
            let (kind, wanted) =
                match (self.wanted_alignment(field.ty), self.types().kind(field.ty)) {
                    (Some(wanted), _) => (Warning::IfNotAligned, wanted),
                    (None, TypeKind::Record(inner))
                        if self.types().records[inner].rules.align > 0 =>
                    {
                        (Warning::PackedNotAligned, self.types().align_of(field.ty))
                    }
                    _ => continue,
                };
            if record_align < wanted || !field.offset.is_multiple_of(wanted.into()) {
                let message = format!(
                    "{} asks to be aligned to {wanted} bytes, and this member is not",
                    self.show(field.ty)
                );
                self.warn(kind, field.at, message);
            }
        }
    }
}
