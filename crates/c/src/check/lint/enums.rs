//! Values of one enumeration where another is expected: `-Wenum-compare` and `-Wenum-conversion`.

use super::WrittenOperation;
use crate::check::Checker;
use crate::tree::*;
use crate::types::{EnumId, Type, TypeKind};
use limpide_source::Warning;

impl Checker<'_> {
    pub(super) fn warn_of_mixed_enums(&mut self, comparison: WrittenOperation) {
        let may_be_enum = |operand: ExprId| {
            self.types().is_enum(self.ty(operand))
                || matches!(self.unit[operand].kind, ExprKind::Enumerator(_))
        };
        if self.warns(Warning::EnumCompare)
            && may_be_enum(comparison.left)
            && may_be_enum(comparison.right)
            && let Some(left) = self.enumeration_of(comparison.left)
            && let Some(right) = self.enumeration_of(comparison.right)
            && left != right
        {
            let message = format!(
                "{} is compared with {}",
                self.show_enum(left),
                self.show_enum(right)
            );
            self.warn_with_help(
                Warning::EnumCompare,
                comparison.at,
                message,
                "if that is meant, cast one of them",
            );
        }
    }

    pub(super) fn warn_of_enum_conversion(&mut self, value: ExprId, to: Type) {
        if let TypeKind::Enum(target) = self.types().kind(to)
            && self.warns(Warning::EnumConversion)
            && let Some(source) = self.enumeration_of(value)
            && source != target
        {
            let message = format!(
                "{} is converted to {}",
                self.show_enum(source),
                self.show_enum(target)
            );
            self.warn_with_help(
                Warning::EnumConversion,
                self.at(value),
                message,
                "if that is meant, add a cast",
            );
        }
    }

    /// C gives a constant of an enumeration the type `int`, so its own has to be found.
    fn enumeration_of(&self, value: ExprId) -> Option<EnumId> {
        let value = self.unconverted(value);
        let enums = &self.types().enums;
        match (self.unit[value].kind, self.types().kind(self.ty(value))) {
            (_, TypeKind::Enum(id)) => Some(id),
            (ExprKind::Enumerator(constant), _) => {
                let id = self.unit[constant].enumeration;
                enums[id].complete.then_some(id)
            }
            (ExprKind::Conditional(_, then, otherwise), _) => {
                let id = self.enumeration_of(then)?;
                (self.enumeration_of(otherwise) == Some(id)).then_some(id)
            }
            _ => None,
        }
    }

    fn show_enum(&self, id: EnumId) -> String {
        let enumeration = &self.types().enums[id];
        match (enumeration.tag, enumeration.enumerators.first()) {
            (Some(tag), _) => format!("'enum {}'", self.pp.names.text(tag)),
            (None, Some(&first)) => {
                format!("the enumeration of {}", self.quote(self.unit[first].name))
            }
            (None, None) => "an enumeration".to_owned(),
        }
    }
}
