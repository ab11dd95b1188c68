//! WebAssembly with 32-bit addresses, under WASI.

use super::{Abilities, TargetDescription};
use crate::settings::macros::SettingMacros;
use crate::{Settings, Type};

pub(super) static DESCRIPTION: TargetDescription = TargetDescription {
    triple: "wasm32-wasi",
    architectures: &["wasm32"],
    systems: &["wasi", "wasip1"],
    pointer: Type::I32,
    is_native: false,
    has_one_pass_translation: false,
    assembly_comment: "//",
    declares_signatures: true,
    unwinds: false,
    wants_unwind_tables: false,
    has_float_exceptions: false,
    abilities: Abilities {
        stack_protector: false,
        probe_stack: false,
        track_branches: false,
        shadow_stack: false,
        sign_return: false,
        thunks: false,
        patchable_entry: false,
        general_registers_only: false,
        saves_all_registers: false,
    },
    has_vectors: false,
    joins_vector_registers: false,
    widest_vector: |_| None,
    preferred_vector: |_| None,
    vector_cost: |_, _, _| None,
    vector_access_cost: |_, _, _| None,
    machine_operations: None,
    features: &[],
    processors: &[],
    dispatch: None,
    detect_features: Vec::new,
    apply_option: |_, _| None,
    apply_attribute_option,
    intrinsics: None,
    promises_intrinsics: |_| false,
    advice: "tune=* omit-leaf-frame-pointer no-omit-leaf-frame-pointer",
    define_macros,
};

/// The proposals that only allow more instructions.
const PERMISSIONS: &str = "\
    simd128 relaxed-simd bulk-memory sign-ext nontrapping-fptoint mutable-globals multivalue reference-types";

fn apply_attribute_option(_: &mut Settings, option: &str) -> Option<()> {
    Settings::is_listed(option, PERMISSIONS).then_some(())
}

fn define_macros(_: &Settings, macros: &mut SettingMacros) {
    macros.define("__BIGGEST_ALIGNMENT__", "16");
}
