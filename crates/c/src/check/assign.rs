//! Assignment, and the conversion "as if by assignment" that initializers, arguments and `return` share.

use super::Checker;
use super::lint::WrittenOperation;
use super::report::{error, warning};
use crate::preprocess::Standard;
use crate::tree::*;
use crate::types::{BitField, Qualifiers, Type, TypeKind};
use limpide_source::{Diagnostic, Loc, Warning};

/// Why a value is converted.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Assignment,
    Initialization,
    Return,
    /// The position, from 0, and the function if the call names it.
    Argument(usize, Option<GlobalId>),
}

/// How well a value suits a type.
enum Fit {
    Exact,
    Doubtful(Warning, &'static str),
    Impossible,
}

impl Checker<'_> {
    #[inline(always)]
    pub fn convert_for(&mut self, purpose: Purpose, expr: ExprId, to: Type) -> ExprId {
        let value = self.value(expr);
        self.lint_pointer_conversion(value, to);
        if self.ty(value).index() == to.index() {
            value
        } else {
            self.convert_checked(purpose, value, to)
        }
    }

    /// As [`Self::convert_for`], for an object that may be a bit-field.
    #[inline(always)]
    pub(super) fn convert_for_object(
        &mut self,
        purpose: Purpose,
        expr: ExprId,
        to: Type,
        field: Option<BitField>,
    ) -> ExprId {
        if field.is_none()
            || !self.types().is_arithmetic(self.ty(expr))
            || !self.types().is_integer(to)
        {
            return self.convert_for(purpose, expr, to);
        }
        let value = self.value(expr);
        self.lint_conversion(value, to, field);
        self.convert(value, to)
    }

    #[inline(never)]
    fn convert_checked(&mut self, purpose: Purpose, value: ExprId, to: Type) -> ExprId {
        match self.fit(value, to) {
            Fit::Exact => self.lint_conversion(value, to, None),
            Fit::Doubtful(Warning::IncompatiblePointerTypes, _)
                if self.options.plan9_extensions
                    && let Some(member) = self.pointer_to_anonymous(value, to) =>
            {
                return self.convert_checked(purpose, member, to);
            }
            Fit::Doubtful(kind, _) if !self.warns(kind) => {}
            Fit::Doubtful(kind, fault) => {
                let message = format!("{} {fault}", self.describe(purpose, value, to));
                let doubt = warning(kind, self.at(value), message);
                self.report(self.explain(doubt, purpose, value, to));
            }
            Fit::Impossible => return self.convert_specially(purpose, value, to),
        }
        if self.types().is_error(to) {
            self.wrong(self.at(value))
        } else {
            self.convert(value, to)
        }
    }

    #[inline(always)]
    fn fit(&self, value: ExprId, to: Type) -> Fit {
        use TypeKind::*;
        let types = self.types();
        let from = self.ty(value);
        match (types.kind(from), types.kind(to)) {
            (Int(_), Int(_)) | (Error, _) | (_, Error) => Fit::Exact,
            (Pointer(from), Pointer(to)) => self.pointer_fit(value, from, to),
            (Record(from), Record(to)) if from == to => Fit::Exact,
            (Vector(from, from_lanes), Vector(to, to_lanes))
                if from_lanes == to_lanes
                    && types.size_of(from) == types.size_of(to)
                    && types.is_float(from) == types.is_float(to) =>
            {
                Fit::Exact
            }
            (Vector(from_lane, _), Vector(to_lane, _))
                if self.options.lax_vector_conversions
                    && types.size_of(from) == types.size_of(to)
                    && !types.is_float(from_lane)
                    && !types.is_float(to_lane) =>
            {
                Fit::Exact
            }
            (_, Pointer(_) | NullPtr) if self.is_null_pointer_constant(value) => Fit::Exact,
            (Pointer(_) | NullPtr, _) if types.is_bool(to) => Fit::Exact,
            (Pointer(_), _) if types.is_integer(to) => Fit::Doubtful(
                Warning::IntConversion,
                "makes an integer from a pointer without a cast",
            ),
            (_, Pointer(_)) if types.is_integer(from) => Fit::Doubtful(
                Warning::IntConversion,
                "makes a pointer from an integer without a cast",
            ),
            _ if types.is_arithmetic(from) && types.is_arithmetic(to) => Fit::Exact,
            _ => Fit::Impossible,
        }
    }

    /// `from` and `to` are the types pointed to.
    #[inline(never)]
    fn pointer_fit(&self, value: ExprId, from: Type, to: Type) -> Fit {
        let types = self.types();
        let mut fit = Fit::Exact;
        if types.is_void(from) || types.is_void(to) {
            let with_function = types.is_function(from) || types.is_function(to);
            if with_function && self.is_pedantic() && !self.is_null_pointer_constant(value) {
                fit = Fit::Doubtful(
                    Warning::Pedantic,
                    "mixes a function pointer and 'void *', which ISO C forbids",
                );
            }
        } else if !types.compatible_unqualified(from, to) || from.is_atomic() != to.is_atomic() {
            if !types.differ_only_in_sign(from, to) || from.is_atomic() != to.is_atomic() {
                return Fit::Doubtful(
                    Warning::IncompatiblePointerTypes,
                    "mixes incompatible pointer types",
                );
            }
            fit = Fit::Doubtful(
                Warning::PointerSign,
                "changes the signedness of what is pointed to",
            );
        } else if types.is_array(from)
            && from.qualifiers() != to.qualifiers()
            && self.is_pedantic()
            && !self.since(Standard::C23)
        {
            fit = Fit::Doubtful(
                Warning::Pedantic,
                "changes the qualifiers of an array's elements, which ISO C forbids before C23",
            );
        }
        let kind = if types.is_array(from) {
            Warning::DiscardedArrayQualifiers
        } else {
            Warning::DiscardedQualifiers
        };
        match from.qualifiers() - to.qualifiers() - Qualifiers::ATOMIC {
            lost if lost.is_empty() || types.is_function(from) || types.is_function(to) => fit,
            Qualifiers::CONST => Fit::Doubtful(kind, "discards 'const'"),
            Qualifiers::VOLATILE => Fit::Doubtful(kind, "discards 'volatile'"),
            _ => Fit::Doubtful(kind, "discards qualifiers"),
        }
    }

    /// Passes a value as a transparent union, or else reports that it does not convert.
    #[cold]
    fn convert_specially(&mut self, purpose: Purpose, value: ExprId, to: Type) -> ExprId {
        let types = self.types();
        let at = self.at(value);
        if let Purpose::Argument(..) = purpose
            && let Some(union) = types.record(to).filter(|record| record.transparent)
            && let Some(field) = types
                .fields_of(union)
                .iter()
                .find(|field| matches!(self.fit(value, field.ty), Fit::Exact))
        {
            let member = self.convert(value, field.ty);
            return self.union_holding(member, to, at);
        }
        let message = format!(
            "incompatible types when {}",
            self.describe(purpose, value, to)
        );
        self.report(self.explain(error(at, message), purpose, value, to));
        self.wrong(at)
    }

    fn describe(&self, purpose: Purpose, value: ExprId, to: Type) -> String {
        let from = self.show(self.ty(value).unqualified());
        let to = self.show(to.unqualified());
        match purpose {
            Purpose::Assignment => format!("assigning {from} to {to}"),
            Purpose::Initialization => format!("initializing {to} with {from}"),
            Purpose::Return => format!("returning {from} from a function that returns {to}"),
            Purpose::Argument(index, _) => {
                format!("passing {from} as argument {} of type {to}", index + 1)
            }
        }
    }

    fn explain(
        &self,
        mut diagnostic: Diagnostic,
        purpose: Purpose,
        value: ExprId,
        to: Type,
    ) -> Diagnostic {
        if let Purpose::Argument(_, Some(function)) = purpose {
            diagnostic = self.note_declaration(diagnostic, function);
        }
        let types = self.types();
        let from = self.ty(value);
        let points_to = |pointer, ty| {
            types
                .pointee(pointer)
                .is_some_and(|to| types.compatible_unqualified(to, ty))
        };
        if points_to(to, from) && self.is_lvalue(value) {
            diagnostic.help("take the address with '&'")
        } else if points_to(from, to) && !matches!(self.unit[value].kind, ExprKind::Decay(_)) {
            diagnostic.help("dereference the pointer with '*'")
        } else {
            diagnostic
        }
    }

    /// Checks that `target` may be assigned. `action` is a verb such as "assign to".
    #[inline]
    pub fn is_modifiable(&mut self, target: ExprId, action: &str, at: Loc) -> bool {
        let types = self.types();
        let ty = self.ty(target);
        if matches!(types.kind(ty), TypeKind::Int(_) | TypeKind::Pointer(_))
            && !ty.is_const()
            && self.is_lvalue(target)
        {
            return true;
        }
        let is_object = types.is_complete(ty) && !types.is_array(ty) && !types.is_error(ty);
        let modifiable = is_object && self.is_lvalue(target) && !types.has_const_part(ty);
        if !modifiable && !types.is_error(ty) {
            self.report_unmodifiable(target, action, at);
        }
        modifiable
    }

    #[cold]
    fn report_unmodifiable(&mut self, target: ExprId, action: &str, at: Loc) {
        let types = self.types();
        let ty = self.ty(target);
        let declaration = match self.unit[target].kind {
            ExprKind::Local(local) => self.unit[local]
                .name
                .map(|name| (name, self.unit[local].at)),
            ExprKind::Global(global) => Some((self.unit[global].name, self.unit[global].at)),
            ExprKind::Member(_, field) => self.unit[field]
                .name
                .map(|name| (name, self.unit[field].at)),
            _ => None,
        };
        let cannot = |what: &str| error(at, format!("cannot {action} {what}"));
        let diagnostic = if types.is_array(ty) {
            cannot("an array").help("copy its elements one by one, or with 'memcpy'")
        } else if types.is_function(ty) {
            cannot("a function")
        } else if !self.is_lvalue(target) {
            cannot("this expression, which is not an lvalue")
        } else if !types.is_complete(ty) {
            cannot(&format!("an object of incomplete type {}", self.show(ty)))
        } else if !ty.is_const() {
            cannot(&format!(
                "an object of type {}, which has a 'const' member",
                self.show(ty)
            ))
        } else if let Some((name, declared)) = declaration {
            cannot(&format!("{}, which is 'const' here", self.quote(name)))
                .note(declared, "it is declared here")
        } else {
            cannot(&format!("a read-only object of type {}", self.show(ty)))
        };
        self.report(diagnostic);
    }

    pub fn assign(&mut self, target: ExprId, value: ExprId, at: Loc) -> ExprId {
        if !self.is_modifiable(target, "assign to", at) {
            return self.wrong(at);
        }
        let ty = self.ty(target).unqualified();
        let value = self.convert_for_object(Purpose::Assignment, value, ty, self.bit_field(target));
        self.lint_store(target);
        self.node(ExprKind::Assign(target, value), ty, at)
    }

    pub fn compound_assign(
        &mut self,
        op: BinaryOp,
        target: ExprId,
        value: ExprId,
        at: Loc,
    ) -> ExprId {
        if !self.is_modifiable(target, "assign to", at) {
            return self.wrong(at);
        }
        let value = self.value(value);
        let ty = self.ty(target).unqualified();
        let types = self.types();
        let moves_pointer =
            matches!(op, BinaryOp::Add | BinaryOp::Sub) && types.pointee(ty).is_some();
        let operand = if moves_pointer && types.is_integer(self.ty(value)) {
            self.check_stride(ty, at);
            Some(self.convert(value, Type::PTRDIFF))
        } else if types.is_vector(ty) {
            self.vector_type(op, target, value)
                .map(|_| self.spread(value, ty))
        } else {
            self.compound_operand(WrittenOperation {
                op,
                left: target,
                right: value,
                at,
            })
        };
        self.lint_store(target);
        match operand {
            Some(operand) => self.node(ExprKind::CompoundAssign(op, target, operand), ty, at),
            None => self.invalid_operands(&format!("{}=", op.spelling()), target, value, at),
        }
    }

    /// The right operand of a compound assignment of numbers, in the type of the operation.
    #[inline]
    fn compound_operand(&mut self, written: WrittenOperation) -> Option<ExprId> {
        let common = self.arithmetic_type(written.op, written.left, written.right)?;
        self.lint_arithmetic(written, common);
        let precise = self.evaluation_type(common);
        let right = self.convert(written.right, precise);
        if precise == common {
            self.lint_compound_result(WrittenOperation { right, ..written });
        }
        Some(right)
    }

    pub fn step(&mut self, op: StepOp, target: ExprId, at: Loc) -> ExprId {
        let action = if matches!(op, StepOp::PreIncrement | StepOp::PostIncrement) {
            "increment"
        } else {
            "decrement"
        };
        if !self.is_modifiable(target, action, at) {
            return self.wrong(at);
        }
        let ty = self.ty(target).unqualified();
        match self.types().kind(ty) {
            TypeKind::Pointer(_) => self.check_stride(ty, at),
            TypeKind::Complex(_) | TypeKind::Vector(..) => {
                self.extension(at, "'++' and '--' on this type")
            }
            _ if self.types().is_real(ty) => {}
            _ => {
                return self.reject(
                    at,
                    format!("cannot {action} a value of type {}", self.show(ty)),
                );
            }
        }
        self.lint_step(target, at);
        self.node(ExprKind::Step(op, target), ty, at)
    }
}
