//! x86-64, under Linux.

mod catalog;
mod host;
pub mod instructions;
mod intrinsics;
pub mod recipes;
pub(crate) mod registers;
mod systems;
mod versions;

use super::{Abilities, LINUX, TargetDescription};
use crate::settings::catalog::Support;
use crate::settings::flags::{ASM_SYNTAXES, CODE_MODELS, THUNKS, TLS_DIALECTS, value_of};
use crate::settings::macros::SettingMacros;
use crate::settings::text::word_for;
use crate::{Features, Settings, Target, Type, VectorWidth};
use catalog::{ASKED_FEATURES, FEATURES, PROCESSORS};

pub(super) static DESCRIPTION: TargetDescription = TargetDescription {
    triple: "x86_64-linux-gnu",
    architectures: &["x86_64", "amd64"],
    systems: LINUX,
    pointer: Type::I64,
    is_native: true,
    has_one_pass_translation: true,
    assembly_comment: "#",
    declares_signatures: false,
    unwinds: true,
    wants_unwind_tables: false,
    has_float_exceptions: true,
    adds_faster_than_it_fuses: true,
    shadow_offset: Some(0x7fff_8000),
    profiler: Some(super::Profiler {
        name: "mcount",
        takes_return_address: false,
    }),
    registers: Some(&registers::REGISTERS),
    abilities: Abilities {
        stack_protector: true,
        probe_stack: true,
        track_branches: true,
        shadow_stack: true,
        sign_return: false,
        thunks: true,
        patchable_entry: true,
        general_registers_only: true,
        saves_all_registers: true,
        naked_functions: true,
        intel_syntax: true,
        microsoft_abi: true,
    },
    pairing_feature: Some("avx"),
    widest_vector: |features| Some(features.widest_vector()),
    preferred_vector,
    vector_cost: recipes::operation_cost,
    vector_access_cost: recipes::access_cost,
    machine_operations: Some(&instructions::MACHINE_OPERATIONS),
    features: FEATURES,
    processors: PROCESSORS,
    dispatch: Some(&versions::DISPATCH),
    detect_features: host::detect_features,
    apply_option,
    apply_attribute_option: |_, _| None,
    intrinsics: Some(&intrinsics::INTRINSICS),
    promises_intrinsics,
    check_settings: |_| Ok(()),
    advice: ADVICE,
    tuning: TUNING,
    define_macros,
};

const ADVICE: &str = "\
    64 [no-]fxsr fpmath=sse 128bit-long-double long-double-80 abi=sysv \
    no-avx* no-cld no-recip recip ieee-fp no-ieee-fp fancy-math-387 \
    no-fancy-math-387 align-stringops no-align-stringops inline-all-stringops no-inline-all-stringops \
    inline-stringops-dynamically no-inline-stringops-dynamically accumulate-outgoing-args \
    no-accumulate-outgoing-args \
    relax-cmpxchg-loop no-relax-cmpxchg-loop tune=* omit-leaf-frame-pointer no-omit-leaf-frame-pointer";

/// By rows: speed alone; permissions; what gcc ignores in 64-bit code or has dropped; and what holds anyway.
const TUNING: &str = "\
    avx256-split-unaligned-load avx256-split-unaligned-store [no-]8bit-idiv align-data=* align-jumps=* align-loops=* \
    branch-cost=* [no-]call-ms2sysv-xlogues no-default dispatch-scheduler dump-tune-features [no-]force-drap \
    memcpy-strategy=* memset-strategy=* move-max=* store-max=* no-prefer-avx128 [no-]push-args [no-]sse2avx \
    stringop-strategy=* [no-]stv tune-ctrl=* \
    recip=* veclibabi=* fpmath=both fpmath=sse+387 fpmath=sse,387 fpmath=387+sse fpmath=387,sse \
    [no-]align-double regparm=* [no-]rtd sseregparm [no-]vect8-ret-in-mem [no-]mitigate-rop [no-]mpx [no-]pcommit \
    address-mode=long direct-extern-access glibc tls-direct-seg-refs instrument-return=none \
    no-android no-cet-switch no-force-indirect-call no-iamcu \
    no-manual-endbr no-needed no-record-return no-stack-arg-probe";

const fn bit(name: &str) -> u128 {
    Features::bit(Target::X86_64, name)
}

/// What is asked of x86-64's features. Code for another target has none of them.
impl Features {
    pub fn has_popcnt(self) -> bool {
        self.has_all(const { bit("popcnt") })
    }

    pub fn has_lzcnt(self) -> bool {
        self.has_all(const { bit("lzcnt") })
    }

    /// Both sets of bit manipulation instructions.
    pub fn has_bmi(self) -> bool {
        self.has_all(const { bit("bmi") | bit("bmi2") })
    }

    /// `cmpxchg16b`
    pub fn has_pair_exchange(self) -> bool {
        self.has_all(const { bit("cx16") })
    }

    pub fn has_avx(self) -> bool {
        self.has_all(const { bit("avx") })
    }

    pub fn has_avx512(self) -> bool {
        self.has_all(const { bit("avx512f") })
    }

    /// AVX-512's instructions on vectors of 16 and 32 bytes.
    pub fn has_avx512_lengths(self) -> bool {
        self.has_all(const { bit("avx512vl") })
    }

    /// Masks of more than sixteen bits.
    pub fn has_long_masks(self) -> bool {
        self.has_all(const { bit("avx512bw") })
    }

    fn widest_vector(self) -> VectorWidth {
        if self.has_avx512() {
            VectorWidth::V512
        } else if self.has_avx() {
            VectorWidth::V256
        } else {
            VectorWidth::V128
        }
    }

    /// The size of the widest vector register.
    pub fn vector_bytes(self) -> u32 {
        self.widest_vector().bytes() as u32
    }

    /// The bit that answers `__builtin_cpu_supports(name)`. Libgcc keeps the first 32 in the last word of
    /// `__cpu_model`, and the others in the words of `__cpu_features2`.
    pub fn cpu_supports_bit(name: &str) -> Option<u32> {
        let index = FEATURES[..ASKED_FEATURES]
            .iter()
            .position(|feature| feature.asked_as == name)?;
        Some(index as u32)
    }
}

/// Whether the instructions of the feature `name` work on vector registers.
fn needs_vector_registers(name: &str) -> bool {
    let mut implied = Features::default();
    implied.apply(name, Target::X86_64);
    let roots = const {
        [
            bit("sse3"),
            bit("aes"),
            bit("pclmul"),
            bit("sha"),
            bit("gfni"),
            bit("vaes"),
            bit("vpclmulqdq"),
            bit("kl"),
        ]
    };
    roots.into_iter().any(|root| implied.has_all(root))
}

fn apply_option(settings: &mut Settings, option: &str) -> Option<()> {
    // Older spellings. `sse4` stands for both of its parts.
    let option = match option {
        "sse4" => "sse4.2",
        "no-sse4" => "no-sse4.1",
        "sse5" => "avx",
        "no-sse5" => "no-avx",
        "prefer-avx128" => "prefer-vector-width=128",
        "intel-syntax" => "asm=intel",
        "no-intel-syntax" => "asm=att",
        _ => option,
    };
    match option.split_once('=') {
        Some(("arch", name)) => settings.features = Features::of_processor(name, Target::X86_64)?,
        Some(("indirect-branch", kind)) => {
            settings.protections.indirect_branch = value_of(THUNKS, kind)?
        }
        Some(("function-return", kind)) => {
            settings.protections.function_return = value_of(THUNKS, kind)?
        }
        Some(("cmodel", model @ ("small" | "kernel" | "medium" | "large"))) => {
            settings.code_model = value_of(CODE_MODELS, model)?
        }
        Some(("asm", syntax)) => settings.asm_syntax = value_of(ASM_SYNTAXES, syntax)?,
        Some(("tls-dialect", dialect @ ("default" | "gnu" | "gnu2"))) => {
            settings.tls_dialect = value_of(TLS_DIALECTS, dialect)?
        }
        Some(("large-data-threshold", bytes)) => {
            settings.large_data_threshold = bytes.parse().ok()?
        }
        Some(("prefer-vector-width", "none")) => settings.preferred_width = Some(VectorWidth::V512),
        Some(("prefer-vector-width", "default")) => settings.preferred_width = None,
        Some(("prefer-vector-width", bits)) => {
            let bits: u64 = bits.parse().ok().filter(|bits| bits % 8 == 0)?;
            settings.preferred_width = Some(VectorWidth::of_bytes(bits / 8)?);
        }
        // Here it only tunes. A build that names another target's processor must learn that it is wrong.
        Some(("cpu", "generic" | "intel")) => {}
        Some(("cpu", name)) => _ = Features::of_processor(name, Target::X86_64)?,
        None if option == "fused-madd" => settings.contraction = crate::Contraction::Fast,
        None if option == "no-fused-madd" => settings.contraction = crate::Contraction::Off,
        None if option == "ms-bitfields" => settings.microsoft_bit_fields = true,
        None if option == "no-ms-bitfields" => settings.microsoft_bit_fields = false,
        None if option == "vzeroupper" => settings.clears_upper_halves = true,
        None if option == "no-vzeroupper" => settings.clears_upper_halves = false,
        // Floats are computed in SSE2's registers or not at all.
        None if matches!(option, "general-regs-only" | "no-sse" | "no-sse2") => {
            settings.general_registers_only = true
        }
        None if matches!(option, "sse" | "sse2") => settings.general_registers_only = false,
        None if settings.features.apply(option, Target::X86_64) => {
            settings.general_registers_only &= !needs_vector_registers(option);
        }
        _ => return systems::apply_option(settings, option),
    }
    Some(())
}

fn promises_intrinsics(flag: &str) -> bool {
    let Some(name) = flag.strip_prefix("-m") else {
        return false;
    };
    FEATURES
        .iter()
        .any(|feature| feature.name == name && feature.support == Support::NoIntrinsics)
}

fn define_macros(settings: &Settings, macros: &mut SettingMacros) {
    let uses_vector_registers = !settings.general_registers_only;
    for feature in settings.features.members() {
        if uses_vector_registers || !needs_vector_registers(feature.name) {
            macros.announce(feature);
        }
    }
    let processor = settings.features.processor(Target::X86_64);
    for word in processor.macros.split_whitespace() {
        macros.define(format!("__{word}"), "1");
        macros.define(format!("__{word}__"), "1");
    }
    for name in ["__SSE__", "__SSE2__", "__SSE_MATH__", "__SSE2_MATH__"] {
        macros.define_if(uses_vector_registers, name);
    }
    macros.define_if(uses_vector_registers && settings.machine.mmx, "__MMX__");
    macros.define_if(
        !uses_vector_registers || !settings.machine.x87,
        "_SOFT_FLOAT",
    );
    let biggest_alignment = match settings.features.vector_bytes() {
        64 if uses_vector_registers => "64",
        32 if uses_vector_registers => "32",
        _ => "16",
    };
    macros.define("__BIGGEST_ALIGNMENT__", biggest_alignment);
    let model = word_for(CODE_MODELS, settings.code_model);
    macros.define(format!("__code_model_{model}__"), "1");
    let protections = &settings.protections;
    match (protections.track_branches, protections.shadow_stack) {
        (false, false) => {}
        (true, false) => macros.define("__CET__", "1"),
        (false, true) => macros.define("__CET__", "2"),
        (true, true) => macros.define("__CET__", "3"),
    }
}

/// Many processors slow their clock for vectors of 64 bytes, or do them in two halves, so those must be asked for.
fn preferred_vector(settings: &Settings) -> Option<VectorWidth> {
    let preferred = settings.preferred_width.unwrap_or(VectorWidth::V256);
    Some(preferred.min(settings.features.widest_vector()))
}
