//! WebAssembly under WASI, by Clang's conventions.

use super::{ExtraAlignment, OperatingSystem, OwnAttributes, Platform, ReferenceCompiler};
use crate::{DataModel, FloatFormat, HalfTypes, VaList, wasm};

static WASI: OperatingSystem = OperatingSystem {
    macros: "__wasi__ 1;__ILP32__ 1;_ILP32 1;__LITTLE_ENDIAN__ 1",
    unreserved_macros: &[],
    implicit_header: None,
    reference: ReferenceCompiler::Clang,
    has_position_independent_code: false,
    has_comment_section: false,
    fast_integers_are_long: false,
    wint_is_signed: true,
};

pub(super) static PLATFORM: Platform = Platform {
    model: DataModel {
        pointer_size: 4,
        char_is_signed: true,
        wchar: crate::WideChar::Int,
        long_double: FloatFormat::Quad,
        half_types: HalfTypes::None,
        unnamed_bit_fields_align: false,
        has_gcc_bit_fields: false,
        has_strict_volatile_bit_fields: false,
        wide_bit_int_align: 8,
        max_vector_align: 1 << 28,
        max_atomic_align: 8,
        has_clang_atomics: true,
        va_list: VaList::Pointer,
    },
    convention: wasm::CONVENTION,
    system: &WASI,
    macros: "__wasm__ 1;__wasm 1;__wasm32__ 1;__wasm32 1",
    attributes: OwnAttributes {
        implemented: &["optnone"],
        ignored: &[],
        refused: &[
            "address_space",
            "ext_vector_type",
            "loader_uninitialized",
            "ms_struct",
            "musttail",
            "naked",
            "overloadable",
            "swiftcall",
        ],
    },
    builtins: super::OwnBuiltins::NONE,
    narrow_mode: None,
    header_prefixes: &["wasm_"],
    fenv: None,
    array_alignment: ExtraAlignment::NONE,
    local_alignment: ExtraAlignment { bytes: 16 },
    atomic_updates_are_barriers: true,
    pair_exchange: None,
    half_instructions: None,
    memory_constraints: b"moV<>",
    one_register_constraints: &[],
    trampoline: None,
    has_x87_stack: false,
    // Variables lie on the engine's own stack, which is about an eighth as large.
    variable_weight: 12,
};
