//! An object that is reached through a pointer to another type: `-Wstrict-aliasing`.
//!
//! At level 3 the cast must be dereferenced on the spot, as in `*(int *)&real`. At levels 1 and 2 it is enough.

use super::shape::NodeBudget;
use crate::check::Checker;
use crate::tree::*;
use crate::types::{Type, TypeKind};
use limpide_ir::Level;
use limpide_source::Warning;

impl Checker<'_> {
    /// The operand of `*` or `->`.
    #[inline]
    pub(in crate::check) fn lint_dereference(&mut self, pointer: ExprId) {
        if self.lints_values()
            && matches!(self.unit[pointer].kind, ExprKind::Cast(_))
            && self.warning_value(Warning::StrictAliasing) >= 3
        {
            self.warn_of_punning(pointer);
        }
    }

    #[inline]
    pub(in crate::check) fn lint_element(&mut self, pointer: ExprId, subscript: ExprId) {
        if self.lints() && matches!(self.unit[subscript].kind, ExprKind::Int(0)) {
            self.lint_dereference(pointer);
        }
    }

    pub(super) fn warn_of_punning_cast(&mut self, cast: ExprId) {
        if matches!(self.warning_value(Warning::StrictAliasing), 1 | 2) && self.unevaluated == 0 {
            self.warn_of_punning(cast);
        }
    }

    fn warn_of_punning(&mut self, cast: ExprId) {
        use ExprKind::*;
        let settings = match self.body.global {
            Some(function) => self.unit.settings_of(function),
            None => &self.unit.settings,
        };
        if !settings.strict_aliasing || !matches!(settings.level, Level::O2 | Level::O3 | Level::Os)
        {
            return;
        }
        let (AddressOf(object) | Decay(object)) = self.unit[self.uncast_pointer(cast)].kind else {
            return;
        };
        let has_declared_type = match self.unit[object].kind {
            Local(_) | Global(_) => true,
            // Programs pun through unions on purpose.
            Member(record, _) => self
                .types()
                .record(self.ty(record))
                .is_some_and(|record| !record.is_union),
            Index(base, _) => matches!(self.unit[base].kind, Decay(_)),
            _ => false,
        };
        let Some(accessed) = self.types().pointee(self.ty(cast)) else {
            return;
        };
        let declared = self.ty(object);
        let mut budget = NodeBudget::new();
        if has_declared_type
            && !self.may_hold(declared, accessed, &mut budget)
            && !self.may_hold(accessed, declared, &mut budget)
        {
            let message = format!(
                "an object of type {} is accessed as {}, which the optimizer assumes not to happen",
                self.show(declared.unqualified()),
                self.show(accessed.unqualified())
            );
            self.warn_with_help(
                Warning::StrictAliasing,
                self.at(cast),
                message,
                "copy the bytes with 'memcpy', or use a union",
            );
        }
    }

    /// Whether an object of type `whole` has a part that may be accessed as `part`.
    fn may_hold(&self, whole: Type, part: Type, budget: &mut NodeBudget) -> bool {
        let types = self.types();
        if budget.spend().is_none() || types.may_alias(whole) {
            return true;
        }
        match (types.kind(whole), types.kind(part)) {
            (_, TypeKind::Array(element, _)) => self.may_hold(whole, element, budget),
            _ if types.compatible_unqualified(whole, part) => true,
            (
                TypeKind::Array(element, _)
                | TypeKind::Vector(element, _)
                | TypeKind::Complex(element),
                _,
            ) => self.may_hold(element, part, budget),
            _ if !types.is_complete(whole) => true,
            (TypeKind::Record(record), _) => {
                let fields = types.fields_of(&types.records[record]);
                fields
                    .iter()
                    .any(|field| self.may_hold(field.ty, part, budget))
            }
            (TypeKind::Pointer(a), TypeKind::Pointer(b)) => self.point_alike(a, b),
            _ if types.is_integer(whole) => {
                types.size_of(whole) == 1 || types.differ_only_in_sign(whole, part)
            }
            _ => false,
        }
    }

    /// Whether pointers to `a` and to `b` may alias each other.
    fn point_alike(&self, a: Type, b: Type) -> bool {
        let types = self.types();
        match types.pointee(a).zip(types.pointee(b)) {
            Some((a, b)) => self.point_alike(a, b),
            None => {
                types.is_void(a)
                    || types.is_void(b)
                    || types.compatible_unqualified(a, b)
                    || types.differ_only_in_sign(a, b)
            }
        }
    }
}
