//! AArch64, under Linux.

use super::{Abilities, LINUX, TargetDescription};
use crate::settings::catalog::{Feature, Processor, Support, feature, processor};
use crate::settings::flags::{SIGN_RETURNS, value_of};
use crate::settings::macros::SettingMacros;
use crate::{
    Cond, Conversion, Features, LaneOp, Settings, SignReturn, Target, Type, VectorOp, VectorWidth,
};

pub(super) static DESCRIPTION: TargetDescription = TargetDescription {
    triple: "aarch64-linux-gnu",
    architectures: &["aarch64", "arm64"],
    systems: LINUX,
    pointer: Type::I64,
    is_native: true,
    has_one_pass_translation: false,
    assembly_comment: "//",
    declares_signatures: false,
    unwinds: true,
    wants_unwind_tables: true,
    has_float_exceptions: true,
    abilities: Abilities {
        stack_protector: true,
        probe_stack: true,
        track_branches: true,
        shadow_stack: false,
        sign_return: true,
        thunks: false,
        patchable_entry: true,
        general_registers_only: true,
        saves_all_registers: false,
    },
    has_vectors: true,
    joins_vector_registers: false,
    widest_vector: |_| Some(VectorWidth::V128),
    preferred_vector: |_| Some(VectorWidth::V128),
    vector_cost,
    vector_access_cost: |_, _, _| None,
    machine_operations: None,
    features: FEATURES,
    processors: PROCESSORS,
    detect_features,
    apply_option,
    apply_attribute_option,
    promises_intrinsics,
    advice: ADVICE,
    define_macros,
};

const ADVICE: &str = "\
    little-endian abi=lp64 cmodel=small no-strict-align outline-atomics no-outline-atomics \
    no-fix-cortex-a53-835769 fix-cortex-a53-843419 no-fix-cortex-a53-843419 tune=* omit-leaf-frame-pointer";

static FEATURES: &[Feature] = &[
    feature("lse", Support::Announced("__ARM_FEATURE_ATOMICS")),
    feature("crc", Support::Announced("__ARM_FEATURE_CRC32")),
];

#[rustfmt::skip]
static PROCESSORS: &[Processor] = &[
    processor("armv8-a", "", "", ""),
    processor("armv8.1-a armv8.2-a armv8.3-a armv8.4-a armv8.5-a armv8.6-a armv8.7-a armv8.8-a armv8.9-a", "", "lse crc", ""),
    processor("armv9-a armv9.1-a armv9.2-a armv9.3-a armv9.4-a armv9.5-a", "", "lse crc", ""),
];

/// The extensions that serve only intrinsics, which limpide lacks, and assembly, which may always use them.
const ASSEMBLY_EXTENSIONS: &str = "\
    aes bf16 crypto dotprod f32mm f64mm flagm fp16 fp16fml i8mm ls64 memtag mops pauth predres profile rcpc rdma \
    rng sb sha2 sha3 sm4 ssbs sve sve2 sve2-aes sve2-bitperm sve2-sha3 sve2-sm4 tme";

#[cfg(target_arch = "aarch64")]
fn detect_features() -> Vec<&'static str> {
    use std::arch::is_aarch64_feature_detected as has;
    let mut present = Vec::new();
    if has!("lse") {
        present.push("lse");
    }
    if has!("crc") {
        present.push("crc");
    }
    present
}

#[cfg(not(target_arch = "aarch64"))]
fn detect_features() -> Vec<&'static str> {
    Vec::new()
}

fn apply_option(settings: &mut Settings, option: &str) -> Option<()> {
    match option.split_once('=') {
        Some(("arch", value)) => {
            let (name, extensions) = value.split_at(value.find('+').unwrap_or(value.len()));
            settings.features = Features::of_processor(name, Target::AArch64)?;
            apply_extensions(settings, extensions)?;
        }
        Some(("branch-protection", kinds)) => apply_branch_protection(settings, kinds)?,
        Some(("sign-return-address", scope)) => {
            settings.protections.sign_return = value_of(SIGN_RETURNS, scope)?
        }
        None if option == "general-regs-only" => settings.general_registers_only = true,
        // There gcc keeps a frame pointer by default, so this flag alone asks for one in every function.
        None if option == "no-omit-leaf-frame-pointer" => settings.keep_frame_pointer = true,
        _ => return None,
    }
    Some(())
}

/// A list such as `+crc+nolse`.
fn apply_extensions(settings: &mut Settings, list: &str) -> Option<()> {
    for extension in list.split('+').skip(1) {
        let name = extension.strip_prefix("no").unwrap_or(extension);
        match extension {
            "nofp" | "nosimd" => settings.general_registers_only = true,
            "fp" | "simd" => {}
            "nothing" => settings.features = Features::default(),
            "lse" | "crc" => _ = settings.features.apply(name, Target::AArch64),
            "nolse" | "nocrc" => {
                _ = settings
                    .features
                    .apply(&format!("no-{name}"), Target::AArch64)
            }
            _ if ASSEMBLY_EXTENSIONS.split(' ').any(|known| known == name) => {}
            _ => return None,
        }
    }
    Some(())
}

fn apply_branch_protection(settings: &mut Settings, kinds: &str) -> Option<()> {
    let protections = &mut settings.protections;
    protections.track_branches = false;
    protections.sign_return = SignReturn::Never;
    let kinds = match kinds {
        "none" => return Some(()),
        "standard" => "pac-ret+bti",
        _ => kinds,
    };
    for kind in kinds.split('+') {
        match kind {
            "bti" => protections.track_branches = true,
            "pac-ret" => protections.sign_return = SignReturn::WhenSaved,
            "leaf" if protections.sign_return != SignReturn::Never => {
                protections.sign_return = SignReturn::Always
            }
            _ => return None,
        }
    }
    Some(())
}

/// A list of extensions, alone or after the name of a processor.
fn apply_attribute_option(settings: &mut Settings, option: &str) -> Option<()> {
    if let Some(processor) = option.strip_prefix("cpu=") {
        // Every processor has the baseline, so its name is a permission.
        let extensions = processor.trim_start_matches(|letter| letter != '+');
        return apply_extensions(settings, extensions);
    }
    let extensions = option.strip_prefix('+').unwrap_or(option);
    apply_extensions(settings, &format!("+{extensions}"))
}

fn promises_intrinsics(flag: &str) -> bool {
    let has_intrinsics = |extension: &str| {
        !extension.starts_with("no") && !matches!(extension, "lse" | "crc" | "fp")
    };
    flag.starts_with("-march=") && flag.split('+').skip(1).any(has_intrinsics)
}

fn define_macros(settings: &Settings, macros: &mut SettingMacros) {
    for feature in settings.features.members() {
        macros.announce(feature);
    }
    macros.define("__BIGGEST_ALIGNMENT__", "16");
    let processor = settings.features.processor(Target::AArch64);
    let is_armv9 = processor.names.starts_with("armv9");
    macros.define("__ARM_ARCH", if is_armv9 { "9" } else { "8" });
    if !settings.general_registers_only {
        macros.define("__ARM_FP", "14");
        macros.define("__ARM_FEATURE_FMA", "1");
    }
    macros.define_if(
        settings.protections.track_branches,
        "__ARM_FEATURE_BTI_DEFAULT",
    );
    // Bit 0 says that key A signs, and bit 2 that leaves do too.
    match settings.protections.sign_return {
        SignReturn::Never => {}
        SignReturn::WhenSaved => macros.define("__ARM_FEATURE_PAC_DEFAULT", "1"),
        SignReturn::Always => macros.define("__ARM_FEATURE_PAC_DEFAULT", "5"),
    }
}

/// In NEON.
fn vector_cost(operation: VectorOp, _: VectorWidth, _: Features) -> Option<u32> {
    use {Conversion::*, LaneOp::*, Type::*};
    Some(match operation {
        VectorOp::Shuffle(_) | VectorOp::Compare(Cond::Ne | Cond::FNe, _) => 2,
        VectorOp::Compare(Cond::FUnordered, _) => 4,
        VectorOp::Lanes(op, lane) => match (op, lane) {
            (Mul, I64) => return None,
            (DotPairs | MulHigh | UMulHigh, I16) => 3,
            (Min | Max | UMin | UMax, I64 | F32 | F64) | (Narrow, F64) => 2,
            (NarrowSaturated | UNarrowSaturated, I16 | I32) => 2,
            (AddSaturated | SubSaturated | UAddSaturated | USubSaturated | Average, I8 | I16) => 1,
            (Not | Sqrt | Add | Sub | Mul | Div | And | Or | Xor | AndNot, _) => 1,
            (Min | Max | UMin | UMax | Shl | UShr | SShr | Narrow | UWidenHigh, _) => 1,
            (Neg | Abs | WidenHigh | Select, _) => 1,
            _ => return None,
        },
        VectorOp::Convert(SignExtend | ZeroExtend | FloatToFloat, from, to)
            if to.bytes() == 2 * from.bytes() =>
        {
            1
        }
        VectorOp::Convert(SignedToFloat, I32, F64) => 2,
        VectorOp::Convert(SignedToFloat, I32, F32)
        | VectorOp::Convert(SignedToFloat, I64, F64)
        | VectorOp::Convert(FloatToSigned, F32, I32) => 1,
        VectorOp::Constant(_)
        | VectorOp::Splat(_)
        | VectorOp::Extract(..)
        | VectorOp::Insert(..)
        | VectorOp::Compare(..) => 1,
        _ => return None,
    })
}
