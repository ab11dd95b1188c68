//! The checks of what the source says cannot happen: by an attribute, a builtin, or the length of an array.

use super::Report;
use super::site::SiteField;
use crate::lower::Lowering;
use crate::lower::value::Rvalue;
use crate::tree::{BinaryOp, Builtin, ExprId, ExprKind, GlobalFlags, GlobalId, LocalFlags};
use crate::types::Type;
use limpide_ir::{Operand, Sanitizers};
use limpide_source::Loc;

pub(super) const UNREACHABLE: &str = "builtin_unreachable";

impl Lowering<'_> {
    #[cold]
    pub(in crate::lower) fn report_unreachable(&mut self) {
        let sanitizing = self.code.func.settings.sanitizing;
        if let Some(action) = sanitizing.action(Sanitizers::UNREACHABLE) {
            let report = Report {
                handler: UNREACHABLE,
                site: &[SiteField::Position(self.code.at)],
                values: &[],
            };
            self.report_fault(action, report);
        }
    }

    /// Zero has no first or last bit that is set.
    #[cold]
    pub(in crate::lower) fn check_bit_count(&mut self, builtin: Builtin, value: Rvalue, ty: Type) {
        let kind = match builtin {
            Builtin::TrailingZeros => 0,
            Builtin::LeadingZeros => 1,
            _ => return,
        };
        let is_zero = self.compare_with(BinaryOp::Eq, ty, value, 0);
        let report = Report {
            handler: "invalid_builtin",
            site: &[SiteField::Position(self.code.at), SiteField::Byte(kind)],
            values: &[],
        };
        self.check(Sanitizers::BUILTIN, &[is_zero], report);
    }

    /// Whether `target` is where the length of a variable-length array is kept, and that must be checked.
    #[inline]
    pub(in crate::lower) fn is_checked_length(&self, target: ExprId) -> bool {
        self.sanitizes(Sanitizers::VLA_BOUND)
            && matches!(self.unit[target].kind, ExprKind::Local(local)
                if self.unit[local].flags.contains(LocalFlags::ARRAY_LENGTH))
    }

    #[cold]
    pub(in crate::lower) fn checked_length(&mut self, expr: ExprId) -> Rvalue {
        let length = self.as_written(expr);
        self.code.at = self.unit[expr].at;
        // A narrow length has been converted, and a negative one has become huge.
        let ty = match self.unit[expr].kind {
            ExprKind::Convert(_) if length.ty == Type::SIZE => Type::PTRDIFF,
            _ => length.ty,
        };
        let is_empty = self.compare_with(BinaryOp::Le, ty, length.value, 0);
        let report = Report {
            handler: "vla_bound_not_positive",
            site: &[SiteField::Position(self.code.at), SiteField::Type(ty)],
            values: &[(length.value, ty)],
        };
        self.check(Sanitizers::VLA_BOUND, &[is_empty], report);
        self.convert(length.value, length.ty, Type::SIZE)
    }

    pub(in crate::lower) fn checks_arguments_of(&self, callee: GlobalId) -> bool {
        self.sanitizes(Sanitizers::NONNULL_ATTRIBUTE) && self.unit[callee].rare().nonnull != 0
    }

    #[cold]
    pub(in crate::lower) fn check_arguments(
        &mut self,
        callee: GlobalId,
        arguments: &[(Rvalue, Type)],
    ) {
        let callee = &self.unit[callee];
        for (index, &(value, ty)) in arguments.iter().enumerate() {
            if !self.types.is_pointer(ty) || !callee.rare().is_nonnull(index) {
                continue;
            }
            let is_null = self.compare_with(BinaryOp::Eq, ty, value, 0);
            let report = Report {
                handler: "nonnull_arg",
                site: &[
                    SiteField::Position(self.code.at),
                    SiteField::Position(callee.at),
                    SiteField::Int(index as u32 + 1),
                ],
                values: &[],
            };
            self.check(Sanitizers::NONNULL_ATTRIBUTE, &[is_null], report);
        }
    }

    pub(in crate::lower) fn checks_result_of(&self, function: GlobalId) -> bool {
        self.sanitizes(Sanitizers::RETURNS_NONNULL_ATTRIBUTE)
            && self.unit[function]
                .flags
                .contains(GlobalFlags::RETURNS_NONNULL)
    }

    /// Checks the value of the `return` statement at `at`.
    #[cold]
    pub(in crate::lower) fn check_result(&mut self, value: Operand, at: Loc) {
        self.code.at = at;
        let is_null = self.compare_with(BinaryOp::Eq, Type::SIZE, Rvalue::Scalar(value), 0);
        let statement = self.describe_site(&[SiteField::Position(at)]);
        let report = Report {
            handler: "nonnull_return_v1",
            site: &[SiteField::Position(self.code.func.at)],
            values: &[(Rvalue::Scalar(statement), Type::SIZE)],
        };
        self.check(Sanitizers::RETURNS_NONNULL_ATTRIBUTE, &[is_null], report);
    }
}
