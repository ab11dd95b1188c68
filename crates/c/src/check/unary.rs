//! Prefix operators, `sizeof` and `_Alignof`.

use super::Checker;
use super::report::warning;
use crate::tree::*;
use crate::types::{Type, TypeKind};
use limpide_source::{Loc, Warning};

impl Checker<'_> {
    pub fn unary(&mut self, op: UnaryOp, operand: ExprId, at: Loc) -> ExprId {
        if op == UnaryOp::Not {
            let value = self.test(operand, "the operand of '!' must be a scalar");
            return if self.is_wrong(value) {
                value
            } else {
                self.node(ExprKind::Unary(op, value), Type::INT, at)
            };
        }
        let value = self.value(operand);
        let types = self.types();
        let ty = self.ty(value);
        let lane = if types.is_vector(ty) {
            types.element(ty).unwrap_or(ty)
        } else {
            ty
        };
        match op {
            UnaryOp::Negate if !types.is_arithmetic(lane) => {
                self.reject_operand(value, at, "the operand of '-' must be a number")
            }
            UnaryOp::Complement if !types.is_integer(lane) && !types.is_complex(lane) => {
                self.reject_operand(value, at, "the operand of '~' must be an integer")
            }
            _ => {
                if op == UnaryOp::Complement {
                    self.lint_complement(value, at);
                }
                let promoted = self.promote(value);
                let value = self.unrounded(promoted);
                let result =
                    self.node(ExprKind::Unary(op, value), self.ty(value).unqualified(), at);
                self.lint_overflow(result);
                if value == promoted {
                    return result;
                }
                self.convert(result, self.ty(promoted))
            }
        }
    }

    pub fn plus(&mut self, operand: ExprId, at: Loc) -> ExprId {
        let value = self.value(operand);
        if !self.types().is_arithmetic(self.ty(value)) && !self.types().is_vector(self.ty(value)) {
            return self.reject_operand(value, at, "the operand of '+' must be a number");
        }
        let promoted = self.promote(value);
        self.rvalue(promoted, at)
    }

    /// `__real__` or `__imag__`.
    pub fn complex_part(&mut self, imaginary: bool, operand: ExprId, at: Loc) -> ExprId {
        let types = self.types();
        let ty = self.ty(operand);
        if !types.is_arithmetic(ty) {
            return self.reject_operand(
                operand,
                at,
                "the operand of '__real__' or '__imag__' must be a number",
            );
        }
        match (types.element(ty), imaginary) {
            (Some(part), false) => self.node(ExprKind::Real(operand), part, at),
            (Some(part), true) => self.node(ExprKind::Imaginary(operand), part, at),
            (None, false) => operand,
            (None, true) => {
                let zero = self.zero(ty.unqualified(), at);
                self.comma(operand, zero, at)
            }
        }
    }

    #[inline]
    pub fn deref(&mut self, operand: ExprId, at: Loc) -> ExprId {
        let pointer = self.value(operand);
        self.lint_dereference(pointer);
        match self.types().pointee(self.ty(pointer)) {
            Some(pointee) => {
                self.lint_void_access(pointee, at);
                self.node(ExprKind::Deref(pointer), pointee, at)
            }
            None => self.reject_operand(pointer, at, "the operand of '*' must be a pointer"),
        }
    }

    /// `&operand` as the program writes it. A pointer would read a big-endian number in the wrong order.
    pub fn written_address_of(&mut self, operand: ExprId, at: Loc) -> ExprId {
        if self.unit.reversed_number(operand).is_some() {
            return self.reject(at, "cannot take the address of a big-endian number");
        }
        self.address_of(operand, at)
    }

    pub fn address_of(&mut self, operand: ExprId, at: Loc) -> ExprId {
        if self.is_wrong(operand) {
            return operand;
        }
        if !self.is_lvalue(operand) {
            return self.reject(
                at,
                "cannot take the address of this expression, which is not an lvalue",
            );
        }
        if self.bit_field(operand).is_some() {
            return self.reject(at, "cannot take the address of a bit-field");
        }
        if let ExprKind::Local(local) | ExprKind::CompoundLiteral(local, _) =
            self.unit[self.whole(operand)].kind
            && self.unit[local].flags.contains(LocalFlags::REGISTER)
        {
            let declared = self.unit[local].at;
            self.conflict(
                at,
                "cannot take the address of a 'register' variable",
                declared,
                "it is declared here",
            );
        }
        if let ExprKind::Global(global) = self.unit[operand].kind
            && self.unit[global]
                .flags
                .contains(crate::tree::GlobalFlags::IN_REGISTER)
        {
            return self.reject(at, "cannot take the address of a 'register' variable");
        }
        if self.types().is_void(self.ty(operand))
            && matches!(self.unit[operand].kind, ExprKind::Global(_))
        {
            self.extension(at, "the address of an object of type 'void'");
        }
        self.expose(operand);
        let pointer = self.unit.types.pointer_to(self.unit[operand].ty);
        self.node(ExprKind::AddressOf(operand), pointer, at)
    }

    /// Checks the operand type of `sizeof` or `_Alignof`.
    fn is_measurable(&mut self, operator: &str, ty: Type, at: Loc) -> bool {
        match self.types().kind(ty) {
            TypeKind::Error => return false,
            TypeKind::Void | TypeKind::Function(_) if self.extensions > 0 => {}
            TypeKind::Void | TypeKind::Function(_) => {
                self.warn(
                    Warning::PointerArith,
                    at,
                    format!("ISO C does not allow '{operator}' of {}", self.show(ty)),
                );
            }
            _ if self.types().is_complete(ty) => {}
            _ => {
                self.error(
                    at,
                    format!(
                        "'{operator}' cannot be applied to the incomplete type {}",
                        self.show(ty)
                    ),
                );
                return false;
            }
        }
        true
    }

    pub fn size_of_type(&mut self, ty: Type, at: Loc) -> ExprId {
        if !self.is_measurable("sizeof", ty, at) {
            self.wrong(at)
        } else if self.types().is_vla(ty) {
            self.node(ExprKind::SizeOfVla(ty), Type::SIZE, at)
        } else {
            let size = self.int(self.types().size_of(ty).into(), Type::SIZE, at);
            self.note_measurement(size, ty, None);
            size
        }
    }

    pub fn size_of_expr(&mut self, operand: ExprId, at: Loc) -> ExprId {
        if self.bit_field(operand).is_some() {
            return self.reject(at, "'sizeof' cannot be applied to a bit-field");
        }
        if let ExprKind::Local(local) = self.unit[operand].kind
            && let Local {
                flags,
                at: declared,
                name: Some(name),
                ..
            } = self.unit[local]
            && flags.contains(LocalFlags::DECLARED_AS_ARRAY)
        {
            let message = format!(
                "'sizeof' of the array parameter {} gives the size of a pointer",
                self.quote(name)
            );
            self.report(
                warning(Warning::SizeofArrayArgument, at, message)
                    .note(declared, "it is declared here"),
            );
        }
        let size = self.size_of_type(self.ty(operand), at);
        if self.types().is_vla(self.ty(operand)) {
            self.comma(operand, size, at)
        } else {
            self.note_measurement(size, self.ty(operand), Some(operand));
            size
        }
    }

    pub fn align_of_type(&mut self, ty: Type, at: Loc) -> ExprId {
        if !self.types().is_array(ty) && !self.is_measurable("_Alignof", ty, at) {
            return self.wrong(at);
        }
        self.int(self.types().align_of(ty).into(), Type::SIZE, at)
    }

    /// Unlike that of its type, the alignment of a variable or member follows its attributes.
    pub fn align_of_expr(&mut self, operand: ExprId, at: Loc) -> ExprId {
        let declared = match self.unit[operand].kind {
            _ if self.bit_field(operand).is_some() => {
                return self.reject(at, "'_Alignof' cannot be applied to a bit-field");
            }
            ExprKind::Local(local) => self.unit[local].align,
            ExprKind::Global(global) => self.unit[global].align,
            ExprKind::Member(_, field) => self.unit[field].align,
            _ => 0,
        };
        if declared > 0 {
            self.int(declared.into(), Type::SIZE, at)
        } else {
            self.align_of_type(self.ty(operand), at)
        }
    }
}
