//! The attributes that make a type from another, and what those inside a declarator belong to.
//!
//! GCC's rule: an attribute after a `*`, or at the start of a nested declarator, applies to the type as it stands
//! there. One that only a declaration can have is passed on to the declared name, unless a `*` comes next.

use super::names::plain;
use super::{AttributeMarks, Attributes, Details, Syntax};
use crate::check::{Checker, DeclaratorStep};
use crate::tree::{GlobalFlags, RareAttributes};
use crate::types::{FloatKind, Type, TypeKind};
use limpide_abi::ReferenceCompiler;
use limpide_source::{Loc, Symbol, Warning};

/// The flags that are part of a function's type.
const OF_FUNCTION_TYPES: GlobalFlags = GlobalFlags::MUST_USE_RESULT
    .union(GlobalFlags::RETURNS_NONNULL)
    .union(GlobalFlags::REALIGNS_STACK)
    .union(GlobalFlags::SAVES_ALL_REGISTERS)
    .union(GlobalFlags::UNTRACKED);

/// Attributes that stand inside a declarator, or after the specifiers.
pub(crate) struct Embedded {
    pub attributes: Attributes,
    pub syntax: Syntax,
    pub at: Loc,
}

impl Attributes {
    /// Removes those that are part of a function's type, and returns them.
    pub(in crate::check) fn take_function_type_part(&mut self) -> Attributes {
        let mut part = Attributes {
            flags: self.flags & OF_FUNCTION_TYPES,
            ..Attributes::default()
        };
        self.flags -= OF_FUNCTION_TYPES;
        if let Some(details) = &mut self.details {
            part.details().rare = RareAttributes {
                allocation_size: details.rare.allocation_size.take(),
                format: details.rare.format.take(),
                format_arguments: std::mem::take(&mut details.rare.format_arguments),
                nonnull: std::mem::take(&mut details.rare.nonnull),
                sentinel: details.rare.sentinel.take(),
                accesses: std::mem::take(&mut details.rare.accesses),
                ..RareAttributes::NONE
            };
        }
        part
    }

    /// Removes those that make a type from another.
    fn remove_type_part(&mut self) {
        self.align = 0;
        self.marks -=
            AttributeMarks::MAY_ALIAS | AttributeMarks::PACKED | AttributeMarks::TRANSPARENT;
        if let Some(details) = &mut self.details {
            details.mode = None;
            details.vector_size = None;
            details.type_align = None;
        }
    }

    fn are_idle(&self) -> bool {
        let has_no_details = |details: &Details| *details == Details::default();
        let flags = self.flags - GlobalFlags::MAYBE_UNUSED;
        flags.is_empty()
            && self.marks.is_empty()
            && self.details.as_deref().is_none_or(has_no_details)
    }
}

impl Checker<'_> {
    /// Applies the attributes that stand where the type is `ty`, with the steps `later` still to come. Those that
    /// belong to the declared name are added to `declared`.
    pub fn apply_embedded(
        &mut self,
        ty: Type,
        embedded: Embedded,
        later: &[DeclaratorStep],
        declared: &mut Attributes,
    ) -> Type {
        let Embedded {
            mut attributes,
            syntax,
            at,
        } = embedded;
        let ty = self.reshape(ty, &attributes);
        let mut ty = self.adorn(ty, &attributes);
        if attributes.marks.contains(AttributeMarks::PACKED) {
            self.warn(
                Warning::Attributes,
                at,
                format!("'packed' is ignored on the type {}", self.show(ty)),
            );
        }
        attributes.remove_type_part();
        declared.flags |= attributes.flags & GlobalFlags::MAYBE_UNUSED;

        let next = later
            .iter()
            .find(|step| !matches!(step, DeclaratorStep::Attributes(_)));
        if let Some((abi, at)) = attributes.take_abi() {
            // In `int *ATTRIBUTE f(void)`, it is meant for the function that comes next.
            if !self.can_have_abi(ty) && matches!(next, Some(DeclaratorStep::Function(_))) {
                self.add_abi(declared, abi, at);
            } else {
                ty = self.with_abi(ty, abi, at);
            }
        }
        let is_passed_on =
            syntax == Syntax::Gnu && !matches!(next, Some(DeclaratorStep::Pointer(_)));
        let is_function = self.types().signature(ty).is_some();
        let of_function = attributes.take_function_type_part();
        let is_another_function = is_function
            && later
                .iter()
                .any(|step| matches!(step, DeclaratorStep::Function(_)));
        if is_another_function {
            self.refuse_untracked_pointer(&of_function, at);
        } else if is_function || is_passed_on {
            declared.merge(of_function);
        }

        // A promise about the function that a pointer leads to is only not used.
        let describes_function = is_function && syntax == Syntax::Gnu;
        if is_passed_on {
            declared.merge(attributes);
        } else if !attributes.are_idle() && !describes_function {
            let message = format!(
                "an attribute of declarations is ignored on the type {}",
                self.show(ty)
            );
            self.warn(Warning::Attributes, at, message);
        }
        ty
    }

    /// A call through such a pointer would need the prefix `notrack`.
    #[inline]
    pub(in crate::check) fn refuse_untracked_pointer(&mut self, attributes: &Attributes, at: Loc) {
        if attributes.flags.contains(GlobalFlags::UNTRACKED)
            && self.unit.settings.protections.track_branches
        {
            self.error(at, "with -fcf-protection, 'nocf_check' is supported on functions but not on types or pointers");
        }
    }

    /// Applies a declaration's `vector_size` and `may_alias` to the type that its specifiers name.
    #[inline]
    pub(in crate::check) fn reshape_base(&mut self, mut ty: Type, attributes: &Attributes) -> Type {
        if let Some(details) = &attributes.details
            && let Some((size, at)) = details.vector_size
        {
            ty = self.with_mode_of(ty, attributes);
            ty = self.vector_of_size(ty, size, at).with(ty.qualifiers());
        }
        // In `(int __attribute__((may_alias)) *)` programs mean the `int`, and to allow too much is never wrong.
        if attributes.marks.contains(AttributeMarks::MAY_ALIAS) {
            self.unit.types.aliasing(ty)
        } else {
            ty
        }
    }

    /// Applies a declaration's `mode` and `may_alias` to its whole type.
    #[inline]
    pub fn reshape_whole(&mut self, mut ty: Type, attributes: &Attributes) -> Type {
        if attributes
            .details
            .as_ref()
            .is_some_and(|details| details.vector_size.is_none())
        {
            ty = self.with_mode_of(ty, attributes);
        }
        if attributes.marks.contains(AttributeMarks::MAY_ALIAS) {
            self.unit.types.aliasing(ty)
        } else {
            ty
        }
    }

    pub(in crate::check) fn reshape(&mut self, ty: Type, attributes: &Attributes) -> Type {
        let ty = self.reshape_base(ty, attributes);
        self.reshape_whole(ty, attributes)
    }

    fn with_mode_of(&mut self, ty: Type, attributes: &Attributes) -> Type {
        match attributes.details.as_ref().and_then(|details| details.mode) {
            Some((mode, at)) => self.with_mode(ty, mode, at).with(ty.qualifiers()),
            None => ty,
        }
    }

    fn with_mode(&mut self, ty: Type, mode: Symbol, at: Loc) -> Type {
        let name = plain(self.pp.names.bytes(mode));
        let digits = name
            .iter()
            .skip(1)
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        let lanes = (name.starts_with(b"V") && digits > 0)
            .then(|| String::from_utf8_lossy(&name[1..=digits]).parse());
        let name = if lanes.is_some() {
            &name[digits + 1..]
        } else {
            name
        };
        let types = self.types();
        let integer = |size: u8| match types.is_pointer(ty) {
            true => Some(ty).filter(|_| size == types.model.pointer_size && lanes.is_none()),
            false => types
                .integer_of_size(size.into(), types.is_signed(ty))
                .filter(|_| types.is_integer(ty)),
        };
        let real =
            |kind| (!types.is_integer(ty) && types.is_arithmetic(ty)).then_some(Type::float(kind));
        let scalar = match name {
            b"QI" | b"byte" => integer(1),
            b"HI" => integer(2),
            b"SI" => integer(4),
            b"DI" => integer(8),
            b"TI" => integer(16),
            b"word" | b"pointer" | b"unwind_word" => integer(types.model.pointer_size),
            b"HF" | b"HC" if types.model.half_types != crate::types::HalfTypes::None => {
                real(FloatKind::Float16)
            }
            b"SF" | b"SC" => real(FloatKind::Float),
            b"DF" | b"DC" => real(FloatKind::Double),
            b"XF" | b"XC" => real(FloatKind::LongDouble),
            b"TF" | b"TC" => real(FloatKind::Float128),
            _ => None,
        };
        match (scalar, lanes) {
            (Some(part), None) if name.ends_with(b"C") => self.unit.types.complex_of(part),
            (Some(scalar), None) => scalar,
            (Some(lane), Some(Ok::<u16, _>(lanes))) => {
                self.vector_of_size(lane, types.size_of(lane) * u64::from(lanes), at)
            }
            _ => self.wrong_type(
                ty,
                at,
                format!(
                    "the mode {} is not supported for {}",
                    self.quote(mode),
                    self.show(ty)
                ),
            ),
        }
    }

    fn vector_of_size(&mut self, element: Type, size: u64, at: Loc) -> Type {
        const MAX_LANES: u64 = 1 << 16;
        if !self.types().is_real(element)
            || self.types().is_bool(element)
            || self.types().is_huge(element)
        {
            return self.wrong_type(
                element,
                at,
                format!(
                    "a vector cannot have elements of type {}",
                    self.show(element)
                ),
            );
        }
        let lanes = size / self.types().size_of(element);
        if !size.is_power_of_two() || !(1..=MAX_LANES).contains(&lanes) {
            let message = format!(
                "a vector's size must be that of its element times a power of two up to {MAX_LANES}"
            );
            return self.wrong_type(element, at, message);
        }
        self.unit.types.vector_of(element, lanes as u32)
    }

    /// The alignment that attributes give a type, or 0. GCC takes the last that it is asked for, and Clang the largest.
    #[inline]
    pub(in crate::check) fn type_alignment(&self, attributes: &Attributes) -> u32 {
        match attributes
            .details
            .as_ref()
            .and_then(|details| details.type_align)
        {
            Some(align) if self.platform().system.reference == ReferenceCompiler::Gcc => align,
            _ => attributes.align,
        }
    }

    /// Applies what a typedef or a type name takes over from its attributes.
    #[inline]
    pub fn adorn(&mut self, mut ty: Type, attributes: &Attributes) -> Type {
        let align = self.type_alignment(attributes);
        if align > 0 {
            ty = self.unit.types.aligned(ty, align);
        }
        if attributes.marks.contains(AttributeMarks::TRANSPARENT)
            && let TypeKind::Record(record) = self.types().kind(ty)
        {
            self.unit.types.records[record].transparent = self.types().records[record].is_union;
        }
        ty
    }
}
