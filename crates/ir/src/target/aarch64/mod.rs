//! AArch64, under Linux.

mod features;
mod generic;
mod instructions;
mod intrinsics;
mod permutations;
mod registers;

pub use generic::Equivalent;
pub use instructions::{
    A64Instruction, A64Opcode, A64Row, Arrangement, Extent, Fields, FirstOperand, LastOperand,
    OperandList, OperandView,
};
pub use permutations::{FixedPermutation, ShuffledByte, fixed_permutation};

use super::{Abilities, LINUX, TargetDescription};
use crate::settings::flags::{
    CODE_MODELS, GUARD_REGISTERS, SIGN_RETURNS, TLS_DIALECTS, guard_offset, value_of,
};
use crate::settings::macros::SettingMacros;
use crate::settings::text::word_for;
use crate::{GuardKind, GuardRegister, Settings, SignReturn, Type, VectorWidth};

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
    adds_faster_than_it_fuses: false,
    shadow_offset: Some(1 << 36),
    profiler: Some(super::Profiler {
        name: "_mcount",
        takes_return_address: true,
    }),
    registers: Some(&registers::REGISTERS),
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
        naked_functions: false,
        intel_syntax: false,
        microsoft_abi: false,
    },
    pairing_feature: None,
    widest_vector: |_| Some(VectorWidth::V128),
    preferred_vector: |_| Some(VectorWidth::V128),
    vector_cost: generic::vector_cost,
    vector_access_cost: |_, _, _| None,
    machine_operations: Some(&instructions::MACHINE_TABLE),
    features: features::FEATURES,
    processors: features::PROCESSORS,
    dispatch: None,
    detect_features: features::detect_features,
    apply_option,
    apply_attribute_option: features::apply_attribute_option,
    intrinsics: Some(&intrinsics::CATALOG),
    promises_intrinsics: features::promises_intrinsics,
    check_settings,
    advice: ADVICE,
    tuning: TUNING,
    define_macros,
};

const ADVICE: &str = "\
    little-endian abi=lp64 no-strict-align outline-atomics no-outline-atomics \
    no-fix-cortex-a53-835769 fix-cortex-a53-843419 no-fix-cortex-a53-843419 tune=* omit-leaf-frame-pointer";

/// By rows: speed alone; permissions; and what holds anyway.
const TUNING: &str = "\
    override=* [no-]pc-relative-literal-loads [no-]verbose-cost-dump \
    [no-]low-precision-div [no-]low-precision-recip-sqrt [no-]low-precision-sqrt sve-vector-bits=* tls-size=12 \
    glibc no-track-speculation tls-size=24";

fn apply_option(settings: &mut Settings, option: &str) -> Option<()> {
    match option.split_once('=') {
        Some(("arch", value)) => features::apply_architecture(settings, value)?,
        Some(("cpu", value)) => features::apply_processor(settings, value)?,
        Some(("branch-protection", kinds)) => apply_branch_protection(settings, kinds)?,
        Some(("tls-dialect", dialect @ ("trad" | "desc"))) => {
            settings.tls_dialect = value_of(TLS_DIALECTS, dialect)?
        }
        Some(("cmodel", model @ ("tiny" | "small" | "large"))) => {
            settings.code_model = value_of(CODE_MODELS, model)?
        }
        Some(("stack-protector-guard", "global")) => settings.stack_guard.kind = GuardKind::Global,
        Some(("stack-protector-guard", "sysreg")) => {
            settings.stack_guard.kind = GuardKind::PerThread
        }
        Some(("stack-protector-guard-reg", name)) if name.contains("_el") => {
            settings.stack_guard.register = value_of(GUARD_REGISTERS, name)?
        }
        Some(("stack-protector-guard-offset", bytes)) => {
            settings.stack_guard.offset = Some(guard_offset(bytes)?)
        }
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

/// No register and no offset is the usual one here.
fn check_settings(settings: &Settings) -> Result<(), String> {
    let guard = &settings.stack_guard;
    let is_per_thread = guard.kind == GuardKind::PerThread;
    let has_register = !matches!(
        guard.register,
        GuardRegister::Usual | GuardRegister::Fs | GuardRegister::Gs
    );
    if has_register != is_per_thread || guard.offset.is_some() != is_per_thread {
        let flags = "'-mstack-protector-guard=sysreg', '-mstack-protector-guard-reg=' and '-mstack-protector-guard-offset='";
        return Err(format!("{flags} must be given together"));
    }
    Ok(())
}

fn apply_branch_protection(settings: &mut Settings, kinds: &str) -> Option<()> {
    let protections = &mut settings.protections;
    protections.track_branches = false;
    protections.sign_return = SignReturn::Never;
    protections.signs_with_b_key = false;
    let kinds = match kinds {
        "none" => return Some(()),
        "standard" => "pac-ret+bti",
        _ => kinds,
    };
    for kind in kinds.split('+') {
        match kind {
            "bti" => protections.track_branches = true,
            "pac-ret" => protections.sign_return = SignReturn::WhenSaved,
            "b-key" if protections.sign_return != SignReturn::Never => {
                protections.signs_with_b_key = true
            }
            "leaf" if protections.sign_return != SignReturn::Never => {
                protections.sign_return = SignReturn::Always
            }
            _ => return None,
        }
    }
    Some(())
}

fn define_macros(settings: &Settings, macros: &mut SettingMacros) {
    features::define_macros(settings, macros);
    macros.define("__BIGGEST_ALIGNMENT__", "16");
    let model = word_for(CODE_MODELS, settings.code_model).to_uppercase();
    macros.define(format!("__AARCH64_CMODEL_{model}__"), "1");
    macros.define_if(
        settings.protections.track_branches,
        "__ARM_FEATURE_BTI_DEFAULT",
    );
    // Bits 0 and 1 say that key A or key B signs, and bit 2 that leaves do too.
    let protections = &settings.protections;
    let bits = match protections.sign_return {
        SignReturn::Never => return,
        SignReturn::WhenSaved if protections.signs_with_b_key => "2",
        SignReturn::WhenSaved => "1",
        SignReturn::Always if protections.signs_with_b_key => "6",
        SignReturn::Always => "5",
    };
    macros.define("__ARM_FEATURE_PAC_DEFAULT", bits);
}
