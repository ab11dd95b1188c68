//! Implicit conversions and casts.

use super::Checker;
use crate::constant::{self, ConstantValue};
use crate::tree::*;
use crate::types::{BitField, IntKind, Integer, IntegerWidth, Type, TypeKind};
use limpide_source::{Loc, Warning};

impl Checker<'_> {
    /// Prepares an operand for being read: an array or function becomes its address.
    #[inline(always)]
    pub fn value(&mut self, expr: ExprId) -> ExprId {
        match self.types().kind(self.ty(expr)) {
            TypeKind::Array(..)
            | TypeKind::Function(_)
            | TypeKind::Record(_)
            | TypeKind::Enum(_) => self.decay(expr),
            _ => expr,
        }
    }

    #[inline(never)]
    fn decay(&mut self, expr: ExprId) -> ExprId {
        let Expr { ty, at, .. } = self.unit[expr];
        let pointee = match self.types().kind(ty) {
            TypeKind::Array(element, _) => element.with(ty.qualifiers()),
            TypeKind::Function(_) => ty,
            _ if self.types().is_complete(ty) => return expr,
            _ => {
                return self.reject(
                    at,
                    format!(
                        "a value of incomplete type {} cannot be used",
                        self.show(ty)
                    ),
                );
            }
        };
        if self.types().is_error(pointee) {
            return self.wrong(at);
        }
        if let ExprKind::Local(local) = self.unit[expr].kind
            && self.unit[local].flags.contains(LocalFlags::REGISTER)
        {
            self.extension(at, "the address of a 'register' array");
        }
        self.expose(expr);
        let pointer = self.unit.types.pointer_to(pointee);
        self.node(ExprKind::Decay(expr), pointer, at)
    }

    /// The whole of which an lvalue is a member, lane or part.
    pub(super) fn whole(&self, mut expr: ExprId) -> ExprId {
        use ExprKind::*;
        while let Member(whole, _) | Lane(whole, _) | Real(whole) | Imaginary(whole) =
            self.unit[expr].kind
        {
            expr = whole;
        }
        expr
    }

    /// Records that the address of an lvalue is taken.
    pub fn expose(&mut self, lvalue: ExprId) {
        if let ExprKind::Local(local) | ExprKind::CompoundLiteral(local, _) =
            self.unit[self.whole(lvalue)].kind
        {
            self.unit.locals[local].flags |= LocalFlags::ADDRESS_TAKEN;
        }
    }

    pub fn is_lvalue(&self, expr: ExprId) -> bool {
        use ExprKind::*;
        matches!(
            self.unit[self.whole(expr)].kind,
            String(_) | Local(_) | Global(_) | Deref(_) | Index(..) | CompoundLiteral(..)
        )
    }

    /// Converts a value to a type that it is known to be convertible to.
    #[inline(always)]
    pub fn convert(&mut self, value: ExprId, to: Type) -> ExprId {
        if self.ty(value).index() == to.index() {
            value
        } else {
            self.change_type(value, to.unqualified())
        }
    }

    fn change_type(&mut self, value: ExprId, to: Type) -> ExprId {
        use TypeKind::{Int, Pointer};
        let Expr { kind, ty: from, at } = self.unit[value];
        let types = self.types();
        match (kind, types.kind(from), types.kind(to)) {
            (_, Int(from), Int(to)) if from == to => return value,
            // Half of all conversions are of literals, which need no node for it. These keep even their bits.
            (ExprKind::Int(0), Int(_), Pointer(_)) => {}
            (ExprKind::Int(0..=127), Int(_), Int(to))
                if (IntKind::Char..IntKind::Int128).contains(&to) => {}
            (ExprKind::Int(_), ..) => return self.change_any_type(value, to),
            (_, Pointer(from), Pointer(to)) if from == to => return value,
            (_, Int(_), Int(_)) | (_, Pointer(_), Pointer(_)) => {
                return self.node(ExprKind::Convert(value), to, at);
            }
            _ => return self.change_any_type(value, to),
        }
        self.unit.exprs[value].ty = to;
        value
    }

    /// As [`Self::change_type`], without its shortcuts.
    #[inline(never)]
    fn change_any_type(&mut self, value: ExprId, to: Type) -> ExprId {
        let Expr { kind, ty: from, at } = self.unit[value];
        let types = self.types();
        match (kind, types.kind(from), types.kind(to)) {
            (_, TypeKind::Error, _) => return value,
            (ExprKind::Int(literal), TypeKind::Int(_), _) if !types.is_bool(to) => {
                let null = (literal == 0 && types.is_pointer(to)).then_some(0);
                if let Some(converted) = types
                    .integer(to)
                    .map(|to| to.wrap(types.wrap(literal, from)))
                    .or(null)
                {
                    self.unit.exprs[value] = Expr {
                        kind: self.int_kind(converted, to),
                        ty: to,
                        at,
                    };
                    return value;
                }
            }
            (_, TypeKind::Vector(..), TypeKind::Vector(..)) => {
                return self.node(ExprKind::Cast(value), to, at);
            }
            (_, from, to) if from == to => return value,
            (ExprKind::Convert(precise), ..) if self.has_excess_precision(from) => {
                return self.convert(precise, to);
            }
            _ => {}
        }
        self.node(ExprKind::Convert(value), to, at)
    }

    /// The same value as something that cannot be assigned to.
    pub(super) fn rvalue(&mut self, value: ExprId, at: Loc) -> ExprId {
        let ty = self.ty(value).unqualified();
        if self.is_lvalue(value) {
            self.node(ExprKind::Cast(value), ty, at)
        } else {
            value
        }
    }

    /// The bit-field that an lvalue is.
    #[inline]
    pub fn bit_field(&self, expr: ExprId) -> Option<BitField> {
        match self.unit[expr].kind {
            ExprKind::Member(_, field) => self.unit[field].bits,
            _ => None,
        }
    }

    /// The type of a value after the integer promotions.
    #[inline(always)]
    pub(super) fn promoted_type(&mut self, mut value: ExprId) -> Type {
        use ExprKind::*;
        let ty = self.ty(value);
        // A value that comes straight from a bit-field is promoted by its width.
        while let Assign(source, _)
        | CompoundAssign(_, source, _)
        | Step(_, source)
        | Comma(_, source) = self.unit[value].kind
        {
            value = source;
        }
        match self.bit_field(value) {
            Some(BitField { width, .. }) => self.promoted_bit_field(ty, width),
            None => self.types().promote(ty),
        }
    }

    #[inline(never)]
    fn promoted_bit_field(&mut self, ty: Type, width: u16) -> Type {
        let Some(declared) = self.types().int_kind(ty).and(self.types().width(ty)) else {
            return ty.unqualified();
        };
        match width {
            32 if !declared.signed => Type::UNSIGNED,
            ..=32 => Type::INT,
            _ if width == declared.bits => self.types().promote(ty),
            // GCC computes in the width of the field.
            _ => self.unit.types.bit_int(IntegerWidth {
                bits: width,
                ..declared
            }),
        }
    }

    pub fn promote(&mut self, value: ExprId) -> ExprId {
        let promoted = self.promoted_type(value);
        self.convert(value, promoted)
    }

    /// The default argument promotions.
    pub(super) fn promote_argument(&mut self, argument: ExprId) -> ExprId {
        let value = self.value(argument);
        let promoted = self.promoted_type(value);
        let types = self.types();
        let ty = match types.kind(promoted) {
            TypeKind::Void => {
                return self.reject(self.at(value), "a 'void' value cannot be an argument");
            }
            TypeKind::BitInt(Integer {
                bits: bits @ 33..,
                signed,
            }) if bits <= 64 || self.has_field_width(value) => types
                .integer_of_size(types.size_of(promoted), signed)
                .unwrap_or(promoted),
            _ => types.promote_argument(promoted),
        };
        self.convert(value, ty)
    }

    /// Whether an expression has its width from a bit-field of an ordinary type, and not from a `_BitInt`.
    fn has_field_width(&self, expr: ExprId) -> bool {
        use ExprKind::*;
        let mut pending = vec![expr];
        while let Some(expr) = pending.pop() {
            match self.unit[expr].kind {
                Member(..)
                    if self.types().int_kind(self.ty(expr)).is_some()
                        && self.bit_field(expr).is_some_and(|field| field.width > 64) =>
                {
                    return true;
                }
                Convert(inner) | Unary(_, inner) | Comma(_, inner) | Step(_, inner) => {
                    pending.push(inner)
                }
                Assign(inner, _) | CompoundAssign(_, inner, _) => pending.push(inner),
                Binary(_, left, right) | Conditional(_, left, right) => {
                    pending.extend([left, right])
                }
                _ => {}
            }
        }
        false
    }

    /// An operand that is compared with zero.
    #[inline(always)]
    pub fn scalar(&mut self, expr: ExprId, rule: &str) -> ExprId {
        let value = self.value(expr);
        if self.types().is_scalar(self.ty(value)) {
            self.unrounded(value)
        } else {
            self.reject_operand(value, self.at(value), rule)
        }
    }

    pub(super) fn is_null_pointer_constant(&self, value: ExprId) -> bool {
        let types = self.types();
        let is_zero = |expr: ExprId| {
            types.is_integer(self.ty(expr)) && constant::integer(&self.unit, expr) == Some(0)
        };
        match (self.unit[value].kind, types.kind(self.ty(value))) {
            (_, TypeKind::NullPtr) => true,
            (ExprKind::Cast(operand), TypeKind::Pointer(pointee)) => {
                types.is_void(pointee) && pointee.qualifiers().is_empty() && is_zero(operand)
            }
            _ => is_zero(value),
        }
    }

    /// The value of what must be an integer constant expression. `what` names it in the error.
    pub fn integer_constant_value(&mut self, expr: ExprId, what: &str) -> Option<i128> {
        let at = self.at(expr);
        if !self.types().is_integer(self.ty(expr)) {
            self.reject_operand(expr, at, &format!("{what} must be an integer"));
            return None;
        }
        if let Some(value) = constant::integer(&self.unit, expr) {
            return Some(value);
        }
        let fault = match constant::required(&self.unit, expr) {
            Some(ConstantValue::Int(value)) => {
                self.extension(at, "'const' objects in an integer constant expression");
                return Some(value);
            }
            Some(ConstantValue::Huge(id)) if self.unit.huge_values.small(id).is_none() => {
                "is too large"
            }
            _ => "must be a constant",
        };
        self.error(at, format!("{what} {fault}"));
        None
    }

    /// Whether what must be an integer constant expression, of any width, differs from zero.
    pub fn integer_constant_truth(&mut self, mut expr: ExprId, what: &str) -> Option<bool> {
        if self.types().is_huge(self.ty(expr)) {
            expr = self.convert(expr, Type::BOOL);
        }
        Some(self.integer_constant_value(expr, what)? != 0)
    }

    pub fn cast(&mut self, to: Type, operand: ExprId, at: Loc) -> ExprId {
        use TypeKind::*;
        let mut value = self.value(operand);
        let to = to.unqualified();
        let types = self.types();
        let from = self.ty(value);
        let mut mixes_pointers = false;
        let allowed = match (types.kind(from), types.kind(to)) {
            (Error, _) | (_, Error) => return self.wrong(at),
            (_, Void) => true,
            (Record(from), Record(to)) if from == to => {
                self.extension(at, "a cast to a structure or union");
                return if self.is_lvalue(value) {
                    self.copy_of(value, at)
                } else {
                    value
                };
            }
            (_, Record(record)) if types.records[record].is_union => {
                return self.cast_to_union(value, to, at);
            }
            (Vector(..), _) | (_, Vector(..)) => {
                let has_plain_bits = |ty| types.is_vector(ty) || types.is_integer(ty);
                has_plain_bits(from)
                    && has_plain_bits(to)
                    && types.size_of(from) == types.size_of(to)
            }
            (_, NullPtr) => self.is_null_pointer_constant(value),
            (NullPtr, _) => types.is_pointer(to) || types.is_bool(to),
            (Pointer(from), Pointer(to)) => {
                mixes_pointers = types.is_function(from) != types.is_function(to);
                true
            }
            (Pointer(_), _) => types.is_integer(to),
            (_, Pointer(_)) => types.is_integer(from),
            _ => {
                value = self.unrounded(value);
                types.is_arithmetic(from) && types.is_arithmetic(to) && types.is_complete(to)
            }
        };
        if !allowed {
            return self.reject(
                at,
                format!("cannot cast {} to {}", self.show(from), self.show(to)),
            );
        }
        if types.is_pointer(from) != types.is_pointer(to)
            && types.size_of(from) != types.size_of(to)
        {
            self.warn_of_pointer_size(value, to, at);
        }
        if mixes_pointers {
            self.note_mixed_pointers(value, at);
        }
        self.node(ExprKind::Cast(value), to, at)
    }

    /// `value` is converted from a pointer to an object to one to a function, or the other way.
    pub(super) fn note_mixed_pointers(&mut self, value: ExprId, at: Loc) {
        if self.is_pedantic() && !self.is_null_pointer_constant(value) {
            self.extension(
                at,
                "conversions between pointers to functions and to objects",
            );
        }
    }

    fn warn_of_pointer_size(&mut self, value: ExprId, to: Type, at: Loc) {
        let types = self.types();
        let warning = if types.is_pointer(to) {
            Warning::IntToPointerCast
        } else {
            Warning::PointerToIntCast
        };
        let is_constant_address =
            types.is_pointer(to) && constant::integer(&self.unit, value).is_some();
        // As in GCC, only a plain integer is taken for a mistake.
        let is_exempt = |ty| types.is_void(ty) || types.is_bool(ty) || types.is_enum(ty);
        if !is_exempt(to) && !is_exempt(self.ty(value)) && !is_constant_address {
            let from = self.show(self.ty(value));
            let to = self.show(to);
            self.warn(
                warning,
                at,
                format!("cast from {from} to {to}, which has a different size"),
            );
        }
    }

    /// A record's value as something that is not an lvalue.
    fn copy_of(&mut self, record: ExprId, at: Loc) -> ExprId {
        let nothing = self.int(0, Type::INT, at);
        self.node(
            ExprKind::Comma(nothing, record),
            self.ty(record).unqualified(),
            at,
        )
    }

    fn cast_to_union(&mut self, value: ExprId, to: Type, at: Loc) -> ExprId {
        let types = self.types();
        let from = self.ty(value);
        let fields = types
            .record(to)
            .map_or(&[][..], |record| types.fields_of(record));
        if !fields
            .iter()
            .any(|field| field.bits.is_none() && types.compatible_unqualified(field.ty, from))
        {
            return self.reject(
                at,
                format!(
                    "{} has no member of type {} to cast",
                    self.show(to),
                    self.show(from)
                ),
            );
        }
        self.extension(at, "a cast to a union");
        let union = self.union_holding(value, to, at);
        self.copy_of(union, at)
    }

    pub(super) fn union_holding(&mut self, member: ExprId, ty: Type, at: Loc) -> ExprId {
        if self.types().is_vla(ty) {
            return self.reject(at, "a cast to a union of variable size is not supported");
        }
        let value = match self.types().reversed_number(self.ty(member)) {
            Some(bits) if self.types().is_big_endian(ty) => InitialValue::Bits(member, bits),
            _ => InitialValue::Expr(member),
        };
        let step = Initializer { offset: 0, value };
        let steps = List::append(&mut self.unit.initializers, [step]);
        let local = self.temporary(ty.unqualified(), at);
        self.node(
            ExprKind::CompoundLiteral(local, steps),
            ty.unqualified(),
            at,
        )
    }
}
