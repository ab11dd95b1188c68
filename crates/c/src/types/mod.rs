//! C's types, as small ids into one table.
//!
//! Qualifiers live in the id's low bits, so adding or dropping one costs nothing. A typedef is an entry of its own
//! that repeats the kind of what it names: [`Types::kind`] never has a chain to follow, and diagnostics and debug
//! information still see the name. Two ids may therefore differ for one type: ask [`Types::compatible`], or match
//! on the kind, instead of comparing ids.

mod compatible;
mod microsoft_layout;
mod print;
mod query;
mod record;
mod storage_order;

pub use limpide_abi::{DataModel, FloatFormat, HalfTypes};
pub(crate) use record::is_whole_integer;
pub use record::{BitField, Enum, EnumId, Field, FieldId, Member, Record, RecordId, RecordRules};

use crate::tree::{List, LocalId};
use index_vec::IndexVec;
use limpide_source::Symbol;
use rustc_hash::FxHashMap;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Qualifiers: u8 {
        const CONST = 1;
        const VOLATILE = 2;
        const RESTRICT = 4;
        const ATOMIC = 8;
    }
}

const QUALIFIER_BITS: u32 = 4;
const QUALIFIER_MASK: u32 = (1 << QUALIFIER_BITS) - 1;

/// A possibly qualified type. An array carries the `const`, `volatile` and `restrict` of its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(u32);

impl Type {
    /// The type of whatever has been reported as wrong. It never reaches lowering.
    pub const ERROR: Type = Type::at(0);
    pub const VOID: Type = Type::at(1);
    pub const NULLPTR: Type = Type::at(2);
    pub const BOOL: Type = Type::int(IntKind::Bool);
    pub const CHAR: Type = Type::int(IntKind::Char);
    pub const INT: Type = Type::int(IntKind::Int);
    pub const UNSIGNED: Type = Type::int(IntKind::UInt);
    pub const LONG: Type = Type::int(IntKind::Long);
    pub const ULONG: Type = Type::int(IntKind::ULong);
    pub const FLOAT: Type = Type::float(FloatKind::Float);
    pub const DOUBLE: Type = Type::float(FloatKind::Double);
    pub const LONG_DOUBLE: Type = Type::float(FloatKind::LongDouble);
    /// `size_t`: `long` is as wide as a pointer on every target.
    pub const SIZE: Type = Type::ULONG;
    pub const PTRDIFF: Type = Type::LONG;

    const FIRST_INT: usize = 3;

    const fn at(index: usize) -> Type {
        Type((index as u32) << QUALIFIER_BITS)
    }

    pub const fn int(kind: IntKind) -> Type {
        Type::at(Type::FIRST_INT + kind as usize)
    }

    pub const fn float(kind: FloatKind) -> Type {
        Type::at(Type::FIRST_INT + IntKind::ALL.len() + kind as usize)
    }

    /// Whether it is one of [`Type::int`], with any qualifiers.
    #[inline]
    pub fn is_plain_integer(self) -> bool {
        (Type::FIRST_INT..Type::FIRST_INT + IntKind::ALL.len()).contains(&self.index())
    }

    /// A dense number for the unqualified type, for side tables.
    pub fn index(self) -> usize {
        (self.0 >> QUALIFIER_BITS) as usize
    }

    pub fn qualifiers(self) -> Qualifiers {
        Qualifiers::from_bits_retain((self.0 & QUALIFIER_MASK) as u8)
    }

    pub fn unqualified(self) -> Type {
        Type(self.0 & !QUALIFIER_MASK)
    }

    pub fn with(self, qualifiers: Qualifiers) -> Type {
        Type(self.0 | u32::from(qualifiers.bits()))
    }

    pub fn without(self, qualifiers: Qualifiers) -> Type {
        Type(self.0 & !u32::from(qualifiers.bits()))
    }

    pub fn is_const(self) -> bool {
        self.qualifiers().contains(Qualifiers::CONST)
    }

    pub fn is_volatile(self) -> bool {
        self.qualifiers().contains(Qualifiers::VOLATILE)
    }

    pub fn is_atomic(self) -> bool {
        self.qualifiers().contains(Qualifiers::ATOMIC)
    }
}

/// The standard integer types, by increasing rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum IntKind {
    Bool,
    Char,
    SChar,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    LongLong,
    ULongLong,
    Int128,
    UInt128,
}

impl IntKind {
    pub const ALL: [IntKind; 14] = {
        use IntKind::*;
        [
            Bool, Char, SChar, UChar, Short, UShort, Int, UInt, Long, ULong, LongLong, ULongLong,
            Int128, UInt128,
        ]
    };
}

/// The real floating types. Among those of one format, the later one wins the usual arithmetic conversions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FloatKind {
    /// Arm's `__fp16`.
    Fp16,
    Float16,
    Float32x,
    Float64x,
    Float,
    Double,
    LongDouble,
    Float32,
    Float64,
    Float128,
}

impl FloatKind {
    pub const ALL: [FloatKind; 10] = {
        use FloatKind::*;
        [
            Fp16, Float16, Float32x, Float64x, Float, Double, LongDouble, Float32, Float64,
            Float128,
        ]
    };

    /// What ends the names of the library's functions on this type, such as the `f` of `sqrtf`.
    pub fn function_suffix(self) -> Option<&'static str> {
        Some(match self {
            FloatKind::Fp16 => return None,
            FloatKind::Double => "",
            FloatKind::Float => "f",
            FloatKind::LongDouble => "l",
            FloatKind::Float16 => "f16",
            FloatKind::Float32 => "f32",
            FloatKind::Float64 => "f64",
            FloatKind::Float128 => "f128",
            FloatKind::Float32x => "f32x",
            FloatKind::Float64x => "f64x",
        })
    }
}

/// The width and sign of any integer type, however wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntegerWidth {
    pub bits: u16,
    pub signed: bool,
}

/// The values of an integer type of at most 128 bits, which an `i128` can hold. `_Bool` has one bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Integer {
    pub bits: u8,
    pub signed: bool,
}

impl Integer {
    /// Wraps `value` into this type. An `unsigned __int128` keeps its bit pattern.
    #[inline]
    pub fn wrap(self, value: i128) -> i128 {
        // Shifts of 128 bits take many instructions.
        if let Some(unused) = 64u8.checked_sub(self.bits) {
            let raised = (value as i64) << unused;
            return if self.signed {
                (raised >> unused).into()
            } else {
                (raised as u64 >> unused).into()
            };
        }
        let unused = 128 - u32::from(self.bits);
        if self.signed {
            value << unused >> unused
        } else {
            ((value as u128) << unused >> unused) as i128
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArrayLength {
    Fixed(u64),
    /// `[]`
    Unknown,
    /// The count is in this hidden `size_t` local. The tree assigns it wherever C evaluates the bound.
    Variable(LocalId),
    /// `[*]`, only in prototypes.
    Unspecified,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: Type,
    /// Unqualified, with arrays and functions adjusted to pointers; read with [`Types::parameters`].
    /// For an old-style definition, the promoted types that the arguments arrive in.
    pub parameters: List<Type>,
    pub variadic: bool,
    /// False for `f()` before C23 and for old-style definitions: a call then goes by its promoted arguments.
    pub prototyped: bool,
    pub abi: limpide_ir::Abi,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
// With a tag of its own, rather than one hidden in a field's unused values, a `match` on it is quicker.
#[repr(u8)]
pub enum TypeKind {
    Error,
    Void,
    /// `nullptr_t`, represented as a pointer.
    NullPtr,
    Int(IntKind),
    BitInt(Integer),
    /// A `_BitInt` of more than 128 bits.
    HugeInt(IntegerWidth),
    Enum(EnumId),
    Float(FloatKind),
    /// A pair of the given floating or (in GNU C) integer type.
    Complex(Type),
    Pointer(Type),
    /// [`Types::element`] gives the element with its qualifiers.
    Array(Type, ArrayLength),
    Function(Signature),
    Record(RecordId),
    /// An element type and the number of lanes.
    Vector(Type, u32),
}

#[derive(Clone, Copy)]
struct TypeEntry {
    kind: TypeKind,
    /// Unused for records and enumerations, which may be completed later.
    size: u64,
    /// Zero for a record or enumeration that has its own alignment.
    align: u32,
    /// `align` was given before the record was complete, so it can only raise the record's own.
    is_aligned_early: bool,
    variably_modified: bool,
    depth: u16,
    derivations: u32,
    /// Unused for enumerations, which may be completed later.
    integer: Option<Integer>,
    may_alias: bool,
    /// The pointers to this type and to its `const` version, or `ERROR` until they are needed.
    pointers: [Type; 2],
    alias: Option<(Symbol, Type)>,
}

/// All the types of a unit.
pub struct Types {
    pub model: DataModel,
    entries: Vec<TypeEntry>,
    parameters: Vec<Type>,
    interned: FxHashMap<TypeKind, Type>,
    pub records: IndexVec<RecordId, Record>,
    pub fields: IndexVec<FieldId, Field>,
    pub enums: IndexVec<EnumId, Enum>,
    /// Nearly no unit has one, and then no access needs to look for one.
    pub(crate) has_big_endian_records: bool,
}

impl Types {
    pub fn new(model: DataModel) -> Types {
        let mut types = Types {
            model,
            entries: Vec::new(),
            parameters: Vec::new(),
            interned: FxHashMap::default(),
            records: IndexVec::new(),
            fields: IndexVec::new(),
            enums: IndexVec::new(),
            has_big_endian_records: false,
        };
        let fixed = [TypeKind::Error, TypeKind::Void, TypeKind::NullPtr].into_iter();
        for kind in fixed
            .chain(IntKind::ALL.map(TypeKind::Int))
            .chain(FloatKind::ALL.map(TypeKind::Float))
        {
            types.add(kind);
        }
        types
    }

    /// Makes room for about `count` more types.
    pub(crate) fn reserve(&mut self, count: usize) {
        self.entries.reserve(count);
        self.parameters.reserve(count);
        self.fields.reserve(count / 4);
    }

    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        self.entries[ty.index()].kind
    }

    /// One more than the largest [`Type::index`].
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// Every unqualified type, by [`Type::index`].
    pub fn all(&self) -> impl Iterator<Item = Type> + use<> {
        (0..self.count()).map(Type::at)
    }

    /// If `ty` was written as a typedef name: that name and the type it stands for.
    pub fn alias(&self, ty: Type) -> Option<(Symbol, Type)> {
        self.entries[ty.index()].alias
    }

    pub fn parameters(&self, signature: Signature) -> &[Type] {
        &self.parameters[signature.parameters.range()]
    }

    #[inline]
    pub fn pointer_to(&mut self, pointee: Type) -> Type {
        let slot = usize::from(pointee.qualifiers().bits());
        match self.entries[pointee.index()].pointers.get(slot) {
            None => self.intern(TypeKind::Pointer(pointee)),
            Some(&Type::ERROR) => {
                let pointer = self.add(TypeKind::Pointer(pointee));
                self.entries[pointee.index()].pointers[slot] = pointer;
                pointer
            }
            Some(&known) => known,
        }
    }

    /// The caller has checked that the size is in range.
    pub fn array_of(&mut self, element: Type, length: ArrayLength) -> Type {
        let hoisted = element.qualifiers() - Qualifiers::ATOMIC;
        self.intern(TypeKind::Array(element.without(hoisted), length))
            .with(hoisted)
    }

    pub fn function(
        &mut self,
        result: Type,
        parameters: &[Type],
        variadic: bool,
        prototyped: bool,
    ) -> Type {
        let parameters = self.parameter_list(parameters);
        self.add(TypeKind::Function(Signature {
            result,
            parameters,
            variadic,
            prototyped,
            abi: limpide_ir::Abi::Standard,
        }))
    }

    /// A function that is like `model` but for its parameters.
    pub(crate) fn function_like(&mut self, model: Signature, parameters: &[Type]) -> Type {
        let parameters = self.parameter_list(parameters);
        self.add(TypeKind::Function(Signature {
            parameters,
            ..model
        }))
    }

    /// Microsoft's `va_list` is a plain `char *`.
    pub(crate) fn abi_of_va_list(&self, list: Type, target: limpide_ir::Target) -> limpide_ir::Abi {
        if target.has_microsoft_abi() && self.pointee(list) == Some(Type::CHAR) {
            limpide_ir::Abi::Microsoft
        } else {
            limpide_ir::Abi::Standard
        }
    }

    pub(crate) fn parameter_list(&mut self, parameters: &[Type]) -> List<Type> {
        List::append(&mut self.parameters, parameters.iter().copied())
    }

    pub fn complex_of(&mut self, part: Type) -> Type {
        self.intern(TypeKind::Complex(part.unqualified()))
    }

    pub fn vector_of(&mut self, element: Type, lanes: u32) -> Type {
        self.intern(TypeKind::Vector(element.unqualified(), lanes))
    }

    pub fn bit_int(&mut self, width: IntegerWidth) -> Type {
        if width.bits > 128 {
            return self.intern(TypeKind::HugeInt(width));
        }
        self.intern(TypeKind::BitInt(Integer {
            bits: width.bits as u8,
            signed: width.signed,
        }))
    }

    /// Each enumeration, but not the typedefs for it.
    pub(crate) fn all_enumerations(&self) -> impl Iterator<Item = Type> {
        let is_enumeration =
            |entry: &TypeEntry| matches!(entry.kind, TypeKind::Enum(_)) && entry.alias.is_none();
        let indices = 0..self.entries.len();
        indices
            .filter(move |&index| is_enumeration(&self.entries[index]))
            .map(Type::at)
    }

    /// The type that a typedef `name` for `ty` denotes.
    pub fn named(&mut self, name: Symbol, ty: Type) -> Type {
        self.variant(ty, |entry| entry.alias = Some((name, ty)))
    }

    /// `ty` with the alignment that an attribute on a typedef gives it.
    pub fn aligned(&mut self, ty: Type, align: u32) -> Type {
        let is_early = self.record(ty).is_some_and(|record| !record.complete);
        self.variant(ty, |entry| {
            entry.align = align;
            entry.is_aligned_early = is_early;
        })
    }

    /// Gives the `may_alias` attribute to a record or an enumeration, and to the typedefs that name it already.
    pub fn allow_aliasing(&mut self, ty: Type) {
        let kind = self.kind(ty);
        for entry in &mut self.entries[ty.index()..] {
            entry.may_alias |= entry.kind == kind;
        }
    }

    /// Whether an access of this type may be to an object of any other.
    #[inline]
    pub fn may_alias(&self, ty: Type) -> bool {
        self.entries[ty.index()].may_alias
    }

    /// `ty` with the `may_alias` attribute. An array is only ever accessed by its elements, so they get it too.
    pub fn aliasing(&mut self, ty: Type) -> Type {
        let kind = match self.kind(ty) {
            _ if self.may_alias(ty) || ty == Type::ERROR => return ty,
            TypeKind::Array(element, length) => TypeKind::Array(self.aliasing(element), length),
            kind => kind,
        };
        self.variant(ty, |entry| {
            entry.kind = kind;
            entry.may_alias = true;
        })
    }

    fn variant(&mut self, ty: Type, change: impl FnOnce(&mut TypeEntry)) -> Type {
        let mut entry = TypeEntry {
            pointers: [Type::ERROR; 2],
            ..self.entries[ty.index()]
        };
        change(&mut entry);
        self.entries.push(entry);
        Type::at(self.entries.len() - 1).with(ty.qualifiers())
    }

    fn intern(&mut self, kind: TypeKind) -> Type {
        if let Some(&known) = self.interned.get(&kind) {
            return known;
        }
        let ty = self.add(kind);
        self.interned.insert(kind, ty);
        ty
    }

    pub(crate) fn add(&mut self, kind: TypeKind) -> Type {
        let (size, align) = self.measure(kind);
        let integer = match kind {
            TypeKind::Int(kind) => Some(self.standard_integer(kind)),
            TypeKind::BitInt(integer) => Some(integer),
            _ => None,
        };
        let derivations = match kind {
            TypeKind::Pointer(inner) | TypeKind::Array(inner, _) => {
                self.derivations(inner).saturating_add(1)
            }
            TypeKind::Function(signature) => {
                let parts = self.parameters(signature).iter().chain([&signature.result]);
                parts.fold(1, |sum: u32, &part| {
                    sum.saturating_add(self.derivations(part))
                })
            }
            _ => 0,
        };
        let depth = match kind {
            TypeKind::Pointer(inner) => 1 + u32::from(self.entries[inner.index()].depth),
            TypeKind::Array(inner, _) => 1 + self.depth(inner),
            TypeKind::Function(signature) => {
                let parts = self.parameters(signature).iter().chain([&signature.result]);
                1 + parts
                    .map(|part| u32::from(self.entries[part.index()].depth))
                    .max()
                    .unwrap_or(0)
            }
            _ => 0,
        };
        let variably_modified = match kind {
            TypeKind::Array(_, ArrayLength::Variable(_) | ArrayLength::Unspecified) => true,
            TypeKind::Array(inner, _) | TypeKind::Pointer(inner) => {
                self.is_variably_modified(inner)
            }
            _ => false,
        };
        self.entries.push(TypeEntry {
            kind,
            size,
            align,
            is_aligned_early: false,
            variably_modified,
            may_alias: false,
            derivations,
            integer,
            depth: depth.min(u16::MAX.into()) as u16,
            pointers: [Type::ERROR; 2],
            alias: None,
        });
        Type::at(self.entries.len() - 1)
    }

    fn measure(&self, kind: TypeKind) -> (u64, u32) {
        let natural = |size: u32| (u64::from(size), size);
        match kind {
            TypeKind::Error | TypeKind::Void | TypeKind::Function(_) => natural(1),
            TypeKind::NullPtr | TypeKind::Pointer(_) => natural(self.model.pointer_size.into()),
            TypeKind::Int(kind) => natural(self.standard_integer(kind).bits.div_ceil(8).into()),
            TypeKind::BitInt(Integer { bits, .. }) => {
                let size = u32::from(bits).div_ceil(8).next_power_of_two();
                (size.into(), size.min(self.model.wide_bit_int_align))
            }
            TypeKind::HugeInt(IntegerWidth { bits, .. }) => {
                let align = self.model.wide_bit_int_align;
                (
                    u64::from(bits).div_ceil(8).next_multiple_of(align.into()),
                    align,
                )
            }
            TypeKind::Float(kind) => natural(self.format_of(kind).bytes()),
            TypeKind::Complex(part) => (2 * self.size_of(part), self.align_of(part)),
            TypeKind::Array(element, ArrayLength::Fixed(length)) => {
                (self.size_of(element) * length, self.align_of(element))
            }
            TypeKind::Array(element, _) => (0, self.align_of(element)),
            TypeKind::Vector(element, lanes) => {
                let size = self.size_of(element) * u64::from(lanes);
                (size, size.min(self.model.max_vector_align.into()) as u32)
            }
            TypeKind::Record(_) | TypeKind::Enum(_) => (0, 0),
        }
    }
}
