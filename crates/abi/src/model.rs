//! What differs between the targets' data layouts. On all of them a scalar is aligned to its size, `int` has 32 bits,
//! `long` is as wide as a pointer, and bit-fields fill System V storage units from the least significant bit.

use crate::Platform;
use limpide_ir::Target;

/// How a floating type is represented, by increasing precision. The last two take 16 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FloatFormat {
    Half,
    Single,
    Double,
    X87,
    Quad,
}

impl FloatFormat {
    /// The two letters that stand for it in the names of support functions.
    pub fn mode(self) -> &'static str {
        match self {
            FloatFormat::Half => "hf",
            FloatFormat::Single => "sf",
            FloatFormat::Double => "df",
            FloatFormat::X87 => "xf",
            FloatFormat::Quad => "tf",
        }
    }

    pub fn bytes(self) -> u32 {
        match self {
            FloatFormat::Half => 2,
            FloatFormat::Single => 4,
            FloatFormat::Double => 8,
            FloatFormat::X87 | FloatFormat::Quad => 16,
        }
    }
}

/// The type of `wchar_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WideChar {
    Int,
    Unsigned,
    /// `-fshort-wchar`, with which wide text is UTF-16.
    UnsignedShort,
}

/// Which floating types of 16 bits there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HalfTypes {
    None,
    Float16,
    /// Also Arm's `__fp16`, which is only for storage: it is promoted to `float`.
    Float16AndFp16,
}

/// The type of `__builtin_va_list`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VaList {
    /// `void *`
    Pointer,
    /// `struct tag { members }`, or an array of one of those.
    Record {
        tag: &'static str,
        members: &'static [(&'static str, VaListMember)],
        is_array: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VaListMember {
    Int,
    Unsigned,
    Pointer,
}

#[derive(Clone, Copy, Debug)]
pub struct DataModel {
    /// The size of a pointer and of `long`.
    pub pointer_size: u8,
    pub char_is_signed: bool,
    pub wchar: WideChar,
    pub long_double: FloatFormat,
    pub half_types: HalfTypes,
    /// Whether an unnamed bit-field raises the alignment of its record.
    pub unnamed_bit_fields_align: bool,
    /// Whether a bit-field whose type is not aligned to its size lies where GCC puts it, and not where Clang does.
    pub has_gcc_bit_fields: bool,
    /// Whether a volatile bit-field is accessed as a whole integer of its declared type, as a device may need.
    pub has_strict_volatile_bit_fields: bool,
    /// The alignment of a `_BitInt` of more than 64 bits.
    pub wide_bit_int_align: u32,
    /// A vector is aligned to its size, up to this.
    pub max_vector_align: u32,
    /// An atomic type whose size is a power of two is aligned to it, if it is at most this.
    pub max_atomic_align: u32,
    /// Whether atomic structures differ from plain ones as in Clang: a small one is padded to such a size, and none is
    /// passed as the scalar that it wraps.
    pub has_clang_atomics: bool,
    pub va_list: VaList,
}

impl DataModel {
    /// The alignment of `max_align_t`, of a bare `aligned` attribute, and of the stack.
    pub const MAX_ALIGN: u32 = 16;

    pub fn va_list_size(&self) -> u64 {
        let pointer = u64::from(self.pointer_size);
        let VaList::Record { members, .. } = self.va_list else {
            return pointer;
        };
        let mut size = 0;
        for (_, member) in members {
            size += match member {
                VaListMember::Pointer => pointer,
                VaListMember::Int | VaListMember::Unsigned => 4,
            };
        }
        size
    }

    pub fn of(target: Target) -> DataModel {
        Platform::of(target).model
    }
}
