//! What differs between the targets' data layouts. On all of them a scalar is aligned to its size, `int` has 32 bits,
//! `long` is as wide as a pointer, and bit-fields fill System V storage units from the least significant bit.

use limpide_ir::Target;

/// How a floating type is represented, by increasing precision. The last two take 16 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FloatFormat {
    Single,
    Double,
    X87,
    Quad,
}

impl FloatFormat {
    pub fn bytes(self) -> u32 {
        match self {
            FloatFormat::Single => 4,
            FloatFormat::Double => 8,
            FloatFormat::X87 | FloatFormat::Quad => 16,
        }
    }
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
    /// `wchar_t` is `int`, or else `unsigned int`.
    pub wchar_is_signed: bool,
    pub long_double: FloatFormat,
    /// Whether an unnamed bit-field raises the alignment of its record.
    pub unnamed_bit_fields_align: bool,
    /// Whether a bit-field whose type is not aligned to its size lies where GCC puts it, and not where Clang does.
    pub has_gcc_bit_fields: bool,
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
        let size = |&(_, member): &(&str, VaListMember)| {
            if member == VaListMember::Pointer {
                pointer
            } else {
                4
            }
        };
        match self.va_list {
            VaList::Pointer => pointer,
            VaList::Record { members, .. } => members.iter().map(size).sum(),
        }
    }

    pub fn of(target: Target) -> DataModel {
        use VaListMember::*;
        match target {
            Target::X86_64 => DataModel {
                pointer_size: 8,
                char_is_signed: true,
                wchar_is_signed: true,
                long_double: FloatFormat::X87,
                unnamed_bit_fields_align: false,
                has_gcc_bit_fields: true,
                wide_bit_int_align: 8,
                max_vector_align: 1 << 28,
                max_atomic_align: 16,
                has_clang_atomics: false,
                va_list: VaList::Record {
                    tag: "__va_list_tag",
                    members: &[
                        ("gp_offset", Unsigned),
                        ("fp_offset", Unsigned),
                        ("overflow_arg_area", Pointer),
                        ("reg_save_area", Pointer),
                    ],
                    is_array: true,
                },
            },
            Target::AArch64 => DataModel {
                pointer_size: 8,
                char_is_signed: false,
                wchar_is_signed: false,
                long_double: FloatFormat::Quad,
                unnamed_bit_fields_align: true,
                has_gcc_bit_fields: true,
                wide_bit_int_align: 16,
                max_vector_align: 16,
                max_atomic_align: 16,
                has_clang_atomics: false,
                va_list: VaList::Record {
                    tag: "__va_list",
                    members: &[
                        ("__stack", Pointer),
                        ("__gr_top", Pointer),
                        ("__vr_top", Pointer),
                        ("__gr_offs", Int),
                        ("__vr_offs", Int),
                    ],
                    is_array: false,
                },
            },
            Target::Wasm32 => DataModel {
                pointer_size: 4,
                char_is_signed: true,
                wchar_is_signed: true,
                long_double: FloatFormat::Quad,
                unnamed_bit_fields_align: false,
                has_gcc_bit_fields: false,
                wide_bit_int_align: 8,
                max_vector_align: 1 << 28,
                max_atomic_align: 8,
                has_clang_atomics: true,
                va_list: VaList::Pointer,
            },
        }
    }
}
