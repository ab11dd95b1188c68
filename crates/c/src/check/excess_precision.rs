//! Arithmetic on `_Float16` is done in `float` (C17 5.2.4.2.2), and only an assignment, a cast or a call rounds it.
//!
//! The result of an operator must still have the type `_Float16`, for `sizeof` and `_Generic` to see. So it ends in an
//! implicit conversion, which is taken off again by whatever can use more bits:
//!
//! ```text
//!     _Float16 a, b, c;
//!
//!     a * b          Convert(Mul(Convert(a), Convert(b)))
//!     a * b + c      Convert(Add(Mul(Convert(a), Convert(b)), Convert(c)))
//! ```

use super::Checker;
use crate::tree::{ExprId, ExprKind};
use crate::types::{FloatKind, Type, TypeKind};

const HALF: TypeKind = TypeKind::Float(FloatKind::Float16);

impl Checker<'_> {
    #[inline]
    pub(super) fn has_excess_precision(&self, ty: Type) -> bool {
        // Every operator asks, and nearly always about a type that need not be looked up.
        !ty.is_plain_integer() && self.is_evaluated_as_float(ty)
    }

    fn is_evaluated_as_float(&self, ty: Type) -> bool {
        let is_half = match self.types().kind(ty) {
            TypeKind::Complex(part) => matches!(self.types().kind(part), HALF),
            kind => matches!(kind, HALF),
        };
        is_half && !self.options.rounds_halves
    }

    /// The type in which an operation of type `ty` is done.
    #[inline]
    pub(super) fn evaluation_type(&mut self, ty: Type) -> Type {
        if !self.has_excess_precision(ty) {
            ty
        } else if self.types().is_complex(ty) {
            self.unit.types.complex_of(Type::FLOAT)
        } else {
            Type::FLOAT
        }
    }

    /// `value` with all the bits that its last operator has computed.
    #[inline]
    pub(super) fn unrounded(&self, value: ExprId) -> ExprId {
        match self.unit[value].kind {
            ExprKind::Convert(precise) if self.has_excess_precision(self.ty(value)) => precise,
            _ => value,
        }
    }
}
