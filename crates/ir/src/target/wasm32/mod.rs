//! WebAssembly with 32-bit addresses, under WASI.

mod instructions;
mod selection;

pub use instructions::{INSTRUCTIONS, SimdInstruction, SimdRole};
pub use selection::{SimdCode, SimdStep};

use super::{Abilities, TargetDescription};
use crate::settings::catalog::{Support, feature};
use crate::settings::macros::SettingMacros;
use crate::vendor::{Catalog, FeatureSpelling, Representation};
use crate::{Features, Settings, Target, Type, VectorWidth};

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
    adds_faster_than_it_fuses: false,
    shadow_offset: None,
    profiler: None,
    registers: None,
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
        naked_functions: false,
        intel_syntax: false,
        microsoft_abi: false,
    },
    pairing_feature: None,
    widest_vector,
    preferred_vector: |settings| widest_vector(settings.features),
    vector_cost: |op, _, _| selection::cost(op),
    vector_access_cost: |_, _, _| None,
    machine_operations: Some(&instructions::MACHINE_OPERATIONS),
    features: &[feature("simd128", Support::Announced("__wasm_simd128__"))],
    processors: &[],
    dispatch: None,
    detect_features: Vec::new,
    apply_option,
    apply_attribute_option,
    intrinsics: Some(&INTRINSICS),
    promises_intrinsics: |_| false,
    check_settings: |_| Ok(()),
    advice: "tune=* omit-leaf-frame-pointer no-omit-leaf-frame-pointer",
    tuning: "",
    define_macros,
};

static INTRINSICS: Catalog = Catalog {
    tables: &[include_str!("intrinsics.txt")],
    representation: |name| (name == "v128_t").then_some(Representation::Vector { bytes: 16 }),
    finish: Some,
    spell_features: |_| FeatureSpelling {
        flags: "-msimd128".into(),
        attribute: "simd128".into(),
    },
    rounding_setters: &[],
};

impl Features {
    pub fn has_simd128(self) -> bool {
        self.has_all(const { Features::bit(Target::Wasm32, "simd128") })
    }
}

fn widest_vector(features: Features) -> Option<VectorWidth> {
    features.has_simd128().then_some(VectorWidth::V128)
}

fn apply_option(settings: &mut Settings, option: &str) -> Option<()> {
    settings
        .features
        .apply(option, Target::Wasm32)
        .then_some(())
}

/// The proposals that only allow more instructions.
const PERMISSIONS: &str =
    "bulk-memory sign-ext nontrapping-fptoint mutable-globals multivalue reference-types";

fn apply_attribute_option(settings: &mut Settings, option: &str) -> Option<()> {
    match option {
        "relaxed-simd" => apply_option(settings, "simd128"),
        _ => Settings::is_listed(option, PERMISSIONS).then_some(()),
    }
}

fn define_macros(settings: &Settings, macros: &mut SettingMacros) {
    macros.define("__BIGGEST_ALIGNMENT__", "16");
    for feature in settings.features.members() {
        macros.announce(feature);
    }
}
