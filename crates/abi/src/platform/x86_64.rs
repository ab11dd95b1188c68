//! x86-64 under Linux, by the System V psABI.

use super::builtins::{AssemblyBuiltin, AssemblyOperand, OwnBuiltins};
use super::{
    ExtraAlignment, FenvNumbers, HalfInstructions, LINUX, OwnAssembly, OwnAttributes, PairExchange,
    Platform,
};
use crate::VaListMember::{Pointer, Unsigned};
use crate::{DataModel, FloatFormat, HalfTypes, VaList, sysv};

pub(super) static PLATFORM: Platform = Platform {
    model: DataModel {
        pointer_size: 8,
        char_is_signed: true,
        wchar: crate::WideChar::Int,
        long_double: FloatFormat::X87,
        half_types: HalfTypes::Float16,
        unnamed_bit_fields_align: false,
        has_gcc_bit_fields: true,
        has_strict_volatile_bit_fields: false,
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
    convention: sysv::CONVENTION,
    system: &LINUX,
    macros: "__x86_64__ 1;__x86_64 1;__amd64__ 1;__amd64 1;\
        __SIZEOF_FLOAT80__ 16;__SIZEOF_FLOAT128__ 16;__HAVE_SPECULATION_SAFE_VALUE 1",
    attributes: OwnAttributes {
        implemented: &[
            "function_return",
            "indirect_branch",
            "indirect_return",
            "ms_abi",
            "ms_struct",
            "naked",
            "no_caller_saved_registers",
            "nocf_check",
            "sysv_abi",
        ],
        ignored: &[
            // The conventions of 32-bit code, which mean nothing to 64-bit code.
            "callee_pop_aggregate_return",
            "fastcall",
            "regparm",
            "sseregparm",
            "stdcall",
            "thiscall",
            // These only act with `-mmanual-endbr` and `-mfentry`.
            "cf_check",
            "fentry_name",
            "fentry_section",
        ],
        refused: &["ms_hook_prologue", "nodirect_extern_access"],
    },
    builtins: BUILTINS,
    narrow_mode: Some(&super::i386::MODE),
    header_prefixes: &[],
    fenv: Some(FenvNumbers {
        exceptions: [1, 4, 8, 16, 32],
        directions: [0, 0x400, 0x800, 0xc00],
    }),
    array_alignment: ExtraAlignment { bytes: 16 },
    local_alignment: ExtraAlignment { bytes: 16 },
    atomic_updates_are_barriers: true,
    pair_exchange: Some(&PairExchange {
        code: OwnAssembly {
            template: "lock cmpxchg16b {(%6)|[%6]}",
            constraints: &["=a", "=d", "0", "1", "b", "c", "r"],
            clobbers: &["cc", "memory"],
        },
        is_available: limpide_ir::Features::has_pair_exchange,
    }),
    half_instructions: Some(HalfInstructions {
        extend: "vcvtph2ps",
        truncate: "vcvtps2ph",
        current_rounding: 4,
    }),
    memory_constraints: b"moV<>",
    one_register_constraints: &[
        (b'a', "rax"),
        (b'b', "rbx"),
        (b'c', "rcx"),
        (b'd', "rdx"),
        (b'S', "rsi"),
        (b'D', "rdi"),
    ],
    trampoline: Some(crate::Trampoline {
        code: &[
            // `endbr64`, `mov 21(%rip), %r10`, `jmp *7(%rip)` and padding, cut into words.
            u64::from_le_bytes([0xf3, 0x0f, 0x1e, 0xfa, 0x4c, 0x8b, 0x15, 21]),
            u64::from_le_bytes([0, 0, 0, 0xff, 0x25, 7, 0, 0]),
            0,
        ],
        needs_cache_flush: false,
    }),
    has_x87_stack: true,
    variable_weight: 1,
};

const BUILTINS: OwnBuiltins = OwnBuiltins {
    implemented: &[
        "cpu_init",
        "cpu_is",
        "cpu_supports",
        "dwarf_cfa",
        "ia32_vec_ext_v16qi",
        "ia32_vec_ext_v8hi",
        "ia32_vec_ext_v4si",
        "ia32_vec_ext_v2di",
        "ia32_vec_ext_v4sf",
        "ia32_vec_ext_v2df",
        "ia32_vec_ext_v2si",
        "ia32_vec_ext_v4hi",
        "ms_va_copy",
        "ms_va_end",
        "ms_va_start",
        "sysv_va_copy",
        "sysv_va_end",
        "sysv_va_start",
    ],
    assembly: &[
        AssemblyBuiltin {
            name: "speculation_safe_value",
            operand: AssemblyOperand::Nothing,
            code: OwnAssembly {
                template: "lfence",
                constraints: &[],
                clobbers: &["memory"],
            },
        },
        AssemblyBuiltin {
            name: "thread_pointer",
            operand: AssemblyOperand::PointerResult,
            code: OwnAssembly {
                template: "mov {%%fs:0, %0|%0, qword ptr fs:0}",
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
                clobbers: &["rbx", "r12", "r13", "r14", "r15", "memory"],
            },
        },
    ],
    intrinsics: include_str!("x86_64_builtins.txt"),
};
