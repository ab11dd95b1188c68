//! AArch64 under Linux, by the AAPCS64.

use super::builtins::{AssemblyBuiltin, AssemblyOperand, OwnBuiltins};
use super::{
    ExtraAlignment, FenvNumbers, HalfInstructions, LINUX, OwnAssembly, OwnAttributes, PairExchange,
    Platform,
};
use crate::VaListMember::{Int, Pointer};
use crate::{DataModel, FloatFormat, HalfTypes, VaList, aapcs64};

pub(super) static PLATFORM: Platform = Platform {
    model: DataModel {
        pointer_size: 8,
        char_is_signed: false,
        wchar: crate::WideChar::Unsigned,
        long_double: FloatFormat::Quad,
        half_types: HalfTypes::Float16AndFp16,
        unnamed_bit_fields_align: true,
        has_gcc_bit_fields: true,
        has_strict_volatile_bit_fields: true,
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
        __ARM_SIZEOF_MINIMAL_ENUM 4;__ARM_SIZEOF_WCHAR_T __SIZEOF_WCHAR_T__;\
        __ARM_FP16_FORMAT_IEEE 1;__ARM_FP16_ARGS 1;__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16 1;\
        __HAVE_SPECULATION_SAFE_VALUE 1",
    attributes: OwnAttributes {
        implemented: &[],
        // What holds anyway.
        ignored: &["sysv_abi"],
        refused: &["aarch64_vector_pcs", "arm_sve_vector_bits"],
    },
    builtins: BUILTINS,
    narrow_mode: None,
    header_prefixes: &["arm_"],
    fenv: Some(FenvNumbers {
        exceptions: [1, 2, 4, 8, 16],
        directions: [0, 0x80_0000, 0x40_0000, 0xc0_0000],
    }),
    array_alignment: ExtraAlignment::NONE,
    local_alignment: ExtraAlignment { bytes: 8 },
    atomic_updates_are_barriers: false,
    pair_exchange: Some(&PairExchange {
        code: OwnAssembly {
            // The load of a pair is only atomic if a store succeeds after it, so a mismatch stores what was seen.
            template: "1: ldxp %0, %1, [%6]\n\
            cmp %0, %2\n\
            ccmp %1, %3, 0, eq\n\
            csel x13, %4, %0, eq\n\
            csel x14, %5, %1, eq\n\
            stlxp w15, x13, x14, [%6]\n\
            cbnz w15, 1b\n\
            dmb ish",
            constraints: &["=&r", "=&r", "r", "r", "r", "r", "r"],
            clobbers: &["x13", "x14", "x15", "cc", "memory"],
        },
        is_available: |_| true,
    }),
    half_instructions: Some(HalfInstructions {
        extend: "fcvtl_half.4h",
        truncate: "fcvtn_half.4h",
        current_rounding: 0,
    }),
    memory_constraints: b"moV<>Q",
    one_register_constraints: &[],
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

const BUILTINS: OwnBuiltins = OwnBuiltins {
    assembly: &[
        AssemblyBuiltin {
            name: "speculation_safe_value",
            operand: AssemblyOperand::Nothing,
            code: OwnAssembly {
                template: "isb\ndsb sy",
                constraints: &[],
                clobbers: &["memory"],
            },
        },
        AssemblyBuiltin {
            name: "thread_pointer",
            operand: AssemblyOperand::PointerResult,
            code: OwnAssembly {
                template: "mrs %0, tpidr_el0",
                constraints: &["=r"],
                clobbers: &[],
            },
        },
        AssemblyBuiltin {
            name: "unwind_init",
            operand: AssemblyOperand::FrameAddress,
            code: OwnAssembly {
                template: "",
                constraints: &["r"],
                clobbers: &[
                    "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "memory",
                ],
            },
        },
        AssemblyBuiltin {
            name: "aarch64_get_fpcr",
            operand: AssemblyOperand::UnsignedResult,
            code: OwnAssembly {
                template: "mrs %0, fpcr",
                constraints: &["=r"],
                clobbers: &[],
            },
        },
        AssemblyBuiltin {
            name: "aarch64_set_fpcr",
            operand: AssemblyOperand::UnsignedArgument,
            code: OwnAssembly {
                template: "msr fpcr, %0",
                constraints: &["r"],
                clobbers: &["memory"],
            },
        },
        AssemblyBuiltin {
            name: "aarch64_get_fpsr",
            operand: AssemblyOperand::UnsignedResult,
            code: OwnAssembly {
                template: "mrs %0, fpsr",
                constraints: &["=r"],
                clobbers: &[],
            },
        },
        AssemblyBuiltin {
            name: "aarch64_set_fpsr",
            operand: AssemblyOperand::UnsignedArgument,
            code: OwnAssembly {
                template: "msr fpsr, %0",
                constraints: &["r"],
                clobbers: &["memory"],
            },
        },
    ],
    ..OwnBuiltins::NONE
};
