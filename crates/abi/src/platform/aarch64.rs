//! AArch64 under Linux, by the AAPCS64.

use super::{ExtraAlignment, FenvNumbers, LINUX, OwnAttributes, Platform};
use crate::VaListMember::{Int, Pointer};
use crate::{DataModel, FloatFormat, VaList, aapcs64};

pub(super) static PLATFORM: Platform = Platform {
    model: DataModel {
        pointer_size: 8,
        char_is_signed: false,
        wchar: crate::WideChar::Unsigned,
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
    convention: aapcs64::CONVENTION,
    system: &LINUX,
    macros: "__aarch64__ 1;__AARCH64EL__ 1;__ARM_64BIT_STATE 1;\
        __ARM_ARCH_8A 1;__ARM_ARCH_ISA_A64 1;__ARM_ARCH_PROFILE 65;__ARM_PCS_AAPCS64 1;\
        __ARM_ALIGN_MAX_PWR 28;__ARM_ALIGN_MAX_STACK_PWR 16;__ARM_FEATURE_CLZ 1;\
        __ARM_FEATURE_IDIV 1;__ARM_FEATURE_UNALIGNED 1;\
        __ARM_SIZEOF_MINIMAL_ENUM 4;__ARM_SIZEOF_WCHAR_T __SIZEOF_WCHAR_T__",
    attributes: OwnAttributes {
        implemented: &[],
        // What holds anyway.
        ignored: &["sysv_abi"],
        refused: &["aarch64_vector_pcs", "arm_sve_vector_bits"],
    },
    builtins: &[],
    narrow_mode: None,
    header_prefixes: &["arm_"],
    fenv: Some(FenvNumbers {
        exceptions: [1, 2, 4, 8, 16],
        directions: [0, 0x80_0000, 0x40_0000, 0xc0_0000],
    }),
    array_alignment: ExtraAlignment::NONE,
    local_alignment: ExtraAlignment { bytes: 8 },
    atomic_updates_are_barriers: false,
    memory_constraints: b"moV<>Q",
    trampoline: Some(crate::Trampoline {
        code: &[
            // `bti c`, and then `ldr x17, .+12`
            0x5800_0071_d503_245f,
            // `ldr x18, .+16`, and then `br x17`
            0xd61f_0220_5800_0092,
        ],
        needs_cache_flush: true,
    }),
    has_x87_stack: false,
    variable_weight: 1,
};
