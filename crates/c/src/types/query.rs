//! Questions about a type: its class, size and parts.

use super::*;

impl Types {
    /// The size in bytes. It is 1 for `void` and functions, as in GNU C, and 0 if incomplete or variable.
    #[inline]
    pub fn size_of(&self, ty: Type) -> u64 {
        let entry = &self.entries[ty.index()];
        match entry.kind {
            TypeKind::Record(record) => self.records[record].size,
            TypeKind::Enum(id) => self.entries[Type::int(self.enums[id].underlying).index()].size,
            _ => entry.size,
        }
    }

    pub fn align_of(&self, ty: Type) -> u32 {
        let entry = &self.entries[ty.index()];
        let align = match entry.kind {
            TypeKind::Record(record) if entry.align == 0 || entry.is_aligned_early => {
                self.records[record].align.max(entry.align)
            }
            TypeKind::Enum(_) if entry.align == 0 => self.size_of(ty) as u32,
            _ => entry.align,
        };
        if ty.is_atomic()
            && let size = self.size_of(ty)
            && size.is_power_of_two()
            && size <= self.model.max_atomic_align.into()
        {
            return align.max(size as u32);
        }
        align
    }

    /// The alignment that an attribute on a typedef has given a type in place of its own, or 0.
    pub fn requested_align(&self, ty: Type) -> u32 {
        let entry = &self.entries[ty.index()];
        let (_, natural) = self.measure(entry.kind);
        if entry.align == natural {
            0
        } else {
            entry.align
        }
    }

    #[inline]
    pub fn standard_integer(&self, kind: IntKind) -> Integer {
        use IntKind::*;
        let bits = match kind {
            Bool => 1,
            Char | SChar | UChar => 8,
            Short | UShort => 16,
            Int | UInt => 32,
            Long | ULong => self.model.pointer_size * 8,
            LongLong | ULongLong => 64,
            Int128 | UInt128 => 128,
        };
        let signed = matches!(kind, SChar | Short | Int | Long | LongLong | Int128);
        Integer {
            bits,
            signed: signed || (kind == Char && self.model.char_is_signed),
        }
    }

    /// The width and sign of an integer type, which includes `_Bool`, `_BitInt` and enumerations, unless it is huge.
    #[inline]
    pub fn integer(&self, ty: Type) -> Option<Integer> {
        let entry = &self.entries[ty.index()];
        match entry.kind {
            TypeKind::Enum(id) => {
                self.entries[Type::int(self.enums[id].underlying).index()].integer
            }
            _ => entry.integer,
        }
    }

    /// The width and sign of a `_BitInt` of more than 128 bits.
    #[inline]
    pub fn huge(&self, ty: Type) -> Option<IntegerWidth> {
        match self.kind(ty) {
            TypeKind::HugeInt(width) => Some(width),
            _ => None,
        }
    }

    #[inline]
    pub fn is_huge(&self, ty: Type) -> bool {
        self.huge(ty).is_some()
    }

    /// The width and sign of any integer type.
    #[inline]
    pub fn width(&self, ty: Type) -> Option<IntegerWidth> {
        match self.integer(ty) {
            Some(Integer { bits, signed }) => Some(IntegerWidth {
                bits: bits.into(),
                signed,
            }),
            None => self.huge(ty),
        }
    }

    /// The standard integer type that `ty` is, or that underlies it if it is an enumeration.
    #[inline]
    pub fn int_kind(&self, ty: Type) -> Option<IntKind> {
        match self.kind(ty) {
            TypeKind::Int(kind) => Some(kind),
            TypeKind::Enum(id) => Some(self.enums[id].underlying),
            _ => None,
        }
    }

    /// The lowest-ranked standard type of `size` bytes, plain `char` and `_Bool` aside.
    pub fn integer_of_size(&self, size: u64, signed: bool) -> Option<Type> {
        let wanted = |kind: &&IntKind| {
            self.size_of(Type::int(**kind)) == size
                && self.standard_integer(**kind).signed == signed
        };
        IntKind::ALL[IntKind::SChar as usize..]
            .iter()
            .find(wanted)
            .map(|&kind| Type::int(kind))
    }

    pub fn format_of(&self, kind: FloatKind) -> FloatFormat {
        match kind {
            FloatKind::Float16 | FloatKind::Fp16 => FloatFormat::Half,
            FloatKind::Float | FloatKind::Float32 => FloatFormat::Single,
            FloatKind::Double | FloatKind::Float64 | FloatKind::Float32x => FloatFormat::Double,
            FloatKind::LongDouble | FloatKind::Float64x => self.model.long_double,
            FloatKind::Float128 => FloatFormat::Quad,
        }
    }

    /// The format of a real floating type.
    pub fn float_format(&self, ty: Type) -> Option<FloatFormat> {
        match self.kind(ty) {
            TypeKind::Float(kind) => Some(self.format_of(kind)),
            _ => None,
        }
    }

    #[inline]
    pub fn pointee(&self, ty: Type) -> Option<Type> {
        match self.kind(ty) {
            TypeKind::Pointer(pointee) => Some(pointee),
            _ => None,
        }
    }

    /// The element of an array or vector, or the part of a complex type, with the qualifiers of the whole.
    pub fn element(&self, ty: Type) -> Option<Type> {
        match self.kind(ty) {
            TypeKind::Array(element, _)
            | TypeKind::Vector(element, _)
            | TypeKind::Complex(element) => {
                Some(element.with(ty.qualifiers() - Qualifiers::ATOMIC))
            }
            _ => None,
        }
    }

    /// The signature of a function, or of the function that a pointer points to.
    pub fn signature(&self, ty: Type) -> Option<Signature> {
        match self.kind(self.pointee(ty).unwrap_or(ty)) {
            TypeKind::Function(signature) => Some(signature),
            _ => None,
        }
    }

    pub fn record(&self, ty: Type) -> Option<&Record> {
        match self.kind(ty) {
            TypeKind::Record(record) => Some(&self.records[record]),
            _ => None,
        }
    }

    pub fn is_error(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Error)
    }

    pub fn is_void(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Void)
    }

    pub fn is_bool(&self, ty: Type) -> bool {
        self.int_kind(ty) == Some(IntKind::Bool)
    }

    pub fn is_integer(&self, ty: Type) -> bool {
        matches!(
            self.kind(ty),
            TypeKind::Int(_) | TypeKind::Enum(_) | TypeKind::BitInt(_) | TypeKind::HugeInt(_)
        )
    }

    pub fn is_enum(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Enum(_))
    }

    /// Wraps `value` into an integer type.
    #[inline]
    pub fn wrap(&self, value: i64, ty: Type) -> i128 {
        self.integer(ty)
            .map_or(value.into(), |integer| integer.wrap(value.into()))
    }

    #[inline]
    pub fn is_signed(&self, ty: Type) -> bool {
        self.width(ty).is_some_and(|width| width.signed)
    }

    pub fn is_float(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Float(_))
    }

    pub fn is_real(&self, ty: Type) -> bool {
        self.is_integer(ty) || self.is_float(ty)
    }

    pub fn is_complex(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Complex(_))
    }

    pub fn is_arithmetic(&self, ty: Type) -> bool {
        self.is_real(ty) || self.is_complex(ty)
    }

    /// Also true of `nullptr_t`.
    pub fn is_pointer(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Pointer(_) | TypeKind::NullPtr)
    }

    pub fn is_scalar(&self, ty: Type) -> bool {
        self.is_arithmetic(ty) || self.is_pointer(ty)
    }

    pub fn is_array(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Array(..))
    }

    pub fn is_function(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Function(_))
    }

    pub fn is_record(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Record(_))
    }

    pub fn is_vector(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Vector(..))
    }

    /// Whether objects of the type can exist.
    #[inline(always)]
    pub fn is_complete(&self, ty: Type) -> bool {
        match self.kind(ty) {
            TypeKind::Void | TypeKind::Function(_) | TypeKind::Array(_, ArrayLength::Unknown) => {
                false
            }
            TypeKind::Record(record) => self.records[record].complete,
            TypeKind::Enum(id) => self.enums[id].complete || self.enums[id].fixed,
            _ => true,
        }
    }

    /// Whether a variable-length array occurs in the type, perhaps behind a pointer.
    pub fn is_variably_modified(&self, ty: Type) -> bool {
        self.entries[ty.index()].variably_modified
    }

    /// Whether `[*]` occurs in the type, outside its parameter lists.
    pub fn has_unspecified_length(&self, mut ty: Type) -> bool {
        loop {
            ty = match self.kind(ty) {
                TypeKind::Array(_, ArrayLength::Unspecified) => return true,
                TypeKind::Array(inner, _) | TypeKind::Pointer(inner) => inner,
                _ => return false,
            };
        }
    }

    pub fn has_flexible_member(&self, ty: Type) -> bool {
        let last = self
            .record(ty)
            .and_then(|record| self.fields_of(record).last());
        last.is_some_and(|field| !self.is_complete(field.ty))
    }

    /// How many types a walk over `ty` may nest. A walk does not follow a pointer into a record.
    pub fn depth(&self, ty: Type) -> u32 {
        let own = u32::from(self.entries[ty.index()].depth);
        self.record(ty).map_or(own, |record| record.depth)
    }

    /// How many pointers, arrays and functions `ty` has when it is written without typedefs. Comparing or printing
    /// it takes that long, and a few typedefs can double it again and again.
    pub fn derivations(&self, ty: Type) -> u32 {
        self.entries[ty.index()].derivations
    }

    /// Whether the size is only known at run time: it is a variable-length array, or holds one.
    #[inline]
    pub fn is_vla(&self, ty: Type) -> bool {
        self.is_variably_modified(ty) && self.has_variable_size(ty)
    }

    #[cold]
    fn has_variable_size(&self, mut ty: Type) -> bool {
        while let TypeKind::Array(element, length) = self.kind(ty) {
            if matches!(length, ArrayLength::Variable(_) | ArrayLength::Unspecified) {
                return true;
            }
            ty = element;
        }
        self.record(ty)
            .is_some_and(|record| record.variable_size.is_some())
    }

    /// The size of the largest object: half the address space.
    pub fn max_object_size(&self) -> u64 {
        if self.model.pointer_size == 4 {
            i32::MAX as u64
        } else {
            i64::MAX as u64
        }
    }
}
