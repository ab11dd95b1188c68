//! Pointer, array and function types, as declarators derive them.

use super::{Attributes, Checker, Embedded};
use crate::constant::{self, ConstantValue};
use crate::preprocess::Standard;
use crate::tree::*;
use crate::types::{
    ArrayLength, FloatFormat, FloatKind, IntKind, Member, Qualifiers, RecordRules, Signature,
};
use crate::types::{Type, TypeKind};
use limpide_abi::{VaList, VaListMember};
use limpide_source::{Loc, Warning};

/// See [`crate::types::Types::derivations`].
const MAX_DERIVATIONS: u32 = 1 << 16;

/// One step from a type to another.
#[derive(Clone, Copy)]
pub(crate) enum DeclaratorStep {
    Pointer(Qualifiers),
    /// The qualifiers, and `static`, are written in the brackets; only a parameter may have them.
    Array {
        length: ArrayLength,
        qualifiers: Qualifiers,
        is_static: bool,
    },
    /// Its result is filled in later.
    Function(Signature),
    /// The index of some attributes in [`Checker::embedded`].
    Attributes(usize),
}

impl DeclaratorStep {
    /// Whether none of these steps makes a pointer, an array or a function.
    #[inline]
    pub fn are_attributes(steps: &[DeclaratorStep]) -> bool {
        steps
            .iter()
            .all(|step| matches!(step, DeclaratorStep::Attributes(_)))
    }
}

impl Checker<'_> {
    /// Reports a fault in something made of `ty`, unless that is wrong already.
    #[cold]
    pub fn wrong_type(&mut self, ty: Type, at: Loc, message: impl Into<String>) -> Type {
        if !self.types().is_error(ty) {
            self.error(at, message);
        }
        Type::ERROR
    }

    /// Applies the steps in order. For a parameter, a last step to an array yields a pointer instead.
    #[inline]
    pub fn derive(
        &mut self,
        base: Type,
        steps: &[DeclaratorStep],
        attributes: &mut Attributes,
        is_parameter: bool,
        at: Loc,
    ) -> Type {
        let mut ty = self.reshape_base(base, attributes);
        for (index, &step) in steps.iter().enumerate() {
            ty = match step {
                DeclaratorStep::Pointer(_) if ty == Type::ERROR => ty,
                DeclaratorStep::Pointer(qualifiers)
                    if qualifiers.contains(Qualifiers::RESTRICT)
                        && self.types().is_function(ty) =>
                {
                    self.wrong_type(ty, at, "a pointer to a function cannot be 'restrict'")
                }
                DeclaratorStep::Pointer(qualifiers) => {
                    self.unit.types.pointer_to(ty).with(qualifiers)
                }
                DeclaratorStep::Function(signature) => self.function_returning(ty, signature, at),
                DeclaratorStep::Array {
                    length,
                    qualifiers,
                    is_static,
                } => {
                    let array = self.array_of(ty, length, at);
                    if is_parameter
                        && DeclaratorStep::are_attributes(&steps[index + 1..])
                        && array != Type::ERROR
                    {
                        if is_static {
                            self.seen.parameters.latest_static = at;
                        }
                        self.unit.types.pointer_to(ty).with(qualifiers)
                    } else {
                        if is_static || !qualifiers.is_empty() {
                            self.error(at, "'static' and qualifiers may only be in the first brackets of a parameter");
                        }
                        array
                    }
                }
                DeclaratorStep::Attributes(place) => {
                    let embedded = &mut self.embedded[place];
                    let embedded = Embedded {
                        attributes: std::mem::take(&mut embedded.attributes),
                        ..*embedded
                    };
                    self.apply_embedded(ty, embedded, &steps[index + 1..], attributes)
                }
            };
        }
        ty = self.reshape_whole(ty, attributes);
        ty = self.apply_abi(ty, attributes);
        if self.types().derivations(ty) > MAX_DERIVATIONS {
            self.fatal(
                at,
                format!("the type has more than the limit of {MAX_DERIVATIONS} pointers, arrays and functions"),
            );
            return Type::ERROR;
        }
        if self.types().depth(ty) > crate::MAX_NESTING {
            self.too_deep(at);
            return Type::ERROR;
        }
        ty
    }

    /// Whether [`Self::derive`] could find no fault with a pointer to `ty`, however that is qualified.
    #[inline]
    pub fn is_plain_pointee(&self, ty: Type) -> bool {
        matches!(
            self.types().kind(ty),
            TypeKind::Void | TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Record(_)
        )
    }

    fn function_returning(&mut self, mut result: Type, signature: Signature, at: Loc) -> Type {
        if self.types().is_array(result) || self.types().is_function(result) {
            let what = if self.types().is_array(result) {
                "an array"
            } else {
                "a function"
            };
            result = self.wrong_type(
                result,
                at,
                format!("a function cannot return {what}, only a pointer to one"),
            );
        }
        if !result.qualifiers().is_empty() && self.warns(Warning::IgnoredQualifiers) {
            let message = format!(
                "the qualifiers of the result type {} have no effect",
                self.show(result)
            );
            self.warn(Warning::IgnoredQualifiers, at, message);
        }
        let result = self.as_passed(result, at);
        self.unit.types.add(TypeKind::Function(Signature {
            result,
            ..signature
        }))
    }

    /// The type of a parameter or a result, as part of a function's type.
    #[inline]
    pub(super) fn as_passed(&mut self, ty: Type, at: Loc) -> Type {
        if ty.is_atomic()
            && self.types().model.has_clang_atomics
            && self.types().record(ty).is_some()
        {
            return self.wrong_type(
                ty,
                at,
                "passing an '_Atomic' structure by value is not supported on this target",
            );
        }
        ty.unqualified()
    }

    pub(super) fn array_of(&mut self, element: Type, length: ArrayLength, at: Loc) -> Type {
        let types = self.types();
        let size = types.size_of(element);
        let most = types.max_object_size();
        let fault = match length {
            _ if types.is_error(element) => return Type::ERROR,
            _ if types.is_function(element) => {
                "an array cannot hold functions, only pointers to them".to_owned()
            }
            _ if !types.is_complete(element) => {
                format!(
                    "an array cannot have the incomplete element type {}",
                    self.show(element)
                )
            }
            _ if size & u64::from(types.align_of(element) - 1) != 0 => {
                "the alignment of an array's elements is greater than their size".to_owned()
            }
            ArrayLength::Fixed(length)
                if size.checked_mul(length).is_none_or(|size| size > most) =>
            {
                format!("the array is larger than the limit of {most} bytes")
            }
            _ => {
                if types.has_flexible_member(element) {
                    self.extension(at, "an array of structures with a flexible array member");
                }
                return self.unit.types.array_of(element, length);
            }
        };
        self.wrong_type(element, at, fault)
    }

    /// The length that the expression in an array declarator gives.
    pub fn array_length(&mut self, bound: ExprId) -> ArrayLength {
        const AFTER_ERROR: ArrayLength = ArrayLength::Fixed(1);
        let at = self.at(bound);
        let ty = self.ty(bound);
        if !self.types().is_integer(ty) {
            self.reject_operand(bound, at, "the length of an array must be an integer");
            return AFTER_ERROR;
        }
        let mut length = constant::integer(&self.unit, bound);
        if length.is_none() && self.at_file_scope() {
            let Some(ConstantValue::Int(folded)) = constant::required(&self.unit, bound) else {
                self.error(
                    at,
                    "the length of an array must be a constant outside a function",
                );
                return AFTER_ERROR;
            };
            self.tolerate(
                at,
                "the length of this array is not an integer constant expression",
            );
            length = Some(folded);
        }
        match length {
            None => return self.variable_length(bound),
            Some(0) => self.extension(at, "arrays of length zero"),
            Some(length @ ..0) if self.types().is_signed(ty) => {
                self.error(
                    at,
                    format!("the length of the array is negative ({length})"),
                );
                return AFTER_ERROR;
            }
            Some(_) => {}
        }
        ArrayLength::Fixed(
            length
                .and_then(|length| length.try_into().ok())
                .unwrap_or(u64::MAX),
        )
    }

    fn variable_length(&mut self, bound: ExprId) -> ArrayLength {
        let at = self.at(bound);
        self.feature(Standard::C99, at, "variable-length arrays");
        if self.warns(Warning::Vla) {
            self.warn(Warning::Vla, at, "the array has a variable length");
        }
        let length = self.convert(bound, Type::SIZE);
        let local = self.keep_size(length);
        self.unit.locals[local].flags |= LocalFlags::ARRAY_LENGTH;
        ArrayLength::Variable(local)
    }

    /// `expr`, preceded by the bounds that have been pending since there were `first` of them.
    #[inline]
    pub fn after_bounds(&mut self, first: usize, expr: ExprId) -> ExprId {
        if self.pending_bounds.len() <= first {
            expr
        } else {
            self.sequence_bounds(first, expr)
        }
    }

    fn sequence_bounds(&mut self, first: usize, expr: ExprId) -> ExprId {
        let bounds = self.pending_bounds.split_off(first);
        let at = self.at(expr);
        let Some(bounds) = bounds
            .into_iter()
            .reduce(|before, bound| self.comma(before, bound, at))
        else {
            return expr;
        };
        if matches!(self.unit[expr].kind, ExprKind::CompoundLiteral(..)) {
            let address = self.address_of(expr, at);
            let address = self.comma(bounds, address, at);
            return self.deref(address, at);
        }
        self.comma(bounds, expr, at)
    }

    /// Makes statements of the bounds that have been pending since there were `first` of them.
    #[inline]
    pub fn emit_bounds(&mut self, first: usize) {
        if self.pending_bounds.len() > first {
            for bound in self.pending_bounds.split_off(first) {
                if self.body.global.is_some() {
                    self.emit(StmtKind::Expr(bound), self.at(bound));
                }
            }
        }
    }

    /// `typeof(expr)`, which evaluates an operand of variably modified type.
    pub fn type_of(&mut self, expr: ExprId) -> Type {
        if self.bit_field(expr).is_some() {
            self.error(self.at(expr), "'typeof' cannot be applied to a bit-field");
        }
        if self.types().is_variably_modified(self.ty(expr))
            && !matches!(self.unit[expr].kind, ExprKind::Local(_))
        {
            let value = self.value(expr);
            self.pending_bounds.push(value);
        }
        self.ty(expr)
    }

    /// Adds the qualifiers written among a declaration's specifiers.
    pub fn qualify(&mut self, ty: Type, qualifiers: Qualifiers, at: Loc) -> Type {
        let types = self.types();
        let mut element = ty;
        while let TypeKind::Array(inner, _) = types.kind(element) {
            element = inner;
        }
        if qualifiers.contains(Qualifiers::RESTRICT) && types.pointee(element).is_none() {
            self.wrong_type(
                ty,
                at,
                format!(
                    "'restrict' only applies to pointers, not to {}",
                    self.show(ty)
                ),
            )
        } else if qualifiers.contains(Qualifiers::ATOMIC)
            && (types.is_array(ty) || types.is_function(ty))
        {
            self.wrong_type(ty, at, "an array or function type cannot be '_Atomic'")
        } else if qualifiers.contains(Qualifiers::ATOMIC) && types.is_vla(ty) {
            self.wrong_type(
                ty,
                at,
                "an '_Atomic' type of variable size is not supported",
            )
        } else if qualifiers.contains(Qualifiers::ATOMIC) && !self.check_atomic_size(ty, at) {
            Type::ERROR
        } else if self.types().is_function(ty) {
            self.extension(at, "a qualified function type");
            ty
        } else if self.types().is_error(ty) {
            ty
        } else {
            ty.with(qualifiers)
        }
    }

    /// Declares the type names that are built in.
    pub(super) fn predeclare_types(&mut self) {
        self.va_list = self.make_va_list();
        let x87 = (self.types().model.long_double == FloatFormat::X87)
            .then_some(("__float80", Type::LONG_DOUBLE));
        let types = [
            ("__builtin_va_list", self.va_list),
            ("__int128_t", Type::int(IntKind::Int128)),
            ("__uint128_t", Type::int(IntKind::UInt128)),
            ("__float128", Type::float(FloatKind::Float128)),
        ];
        let fp16 = (self.types().model.half_types == crate::types::HalfTypes::Float16AndFp16)
            .then_some(("__fp16", Type::float(FloatKind::Fp16)));
        for (name, ty) in types.into_iter().chain(x87).chain(fp16) {
            let name = self.pp.names.intern(name);
            self.bind(name, Entity::Typedef(ty), Loc::NONE);
        }
        if self.options.target.has_microsoft_abi() {
            self.predeclare_va_lists_of_abis();
        }
    }

    fn make_va_list(&mut self) -> Type {
        let pointer = self.unit.types.pointer_to(Type::VOID);
        let VaList::Record {
            tag,
            members,
            is_array,
        } = self.types().model.va_list
        else {
            return pointer;
        };
        let member = |&(name, kind): &(&str, VaListMember)| {
            let ty = match kind {
                VaListMember::Int => Type::INT,
                VaListMember::Unsigned => Type::UNSIGNED,
                VaListMember::Pointer => pointer,
            };
            Member {
                name: Some(self.pp.names.intern(name)),
                ty,
                at: Loc::NONE,
                width: None,
                align: 0,
                packed: false,
                keeps_length: false,
            }
        };
        let members: Vec<Member> = members.iter().map(member).collect();
        let (record, ty) =
            self.unit
                .types
                .new_record(Some(self.pp.names.intern(tag)), false, Loc::NONE);
        self.unit
            .types
            .complete_record(record, &members, RecordRules::default());
        if is_array {
            self.unit.types.array_of(ty, ArrayLength::Fixed(1))
        } else {
            ty
        }
    }
}
