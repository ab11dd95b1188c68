//! The machines that code can be generated for.
//!
//! Each has one `TargetDescription`, in the module that bears its name. The rest of the compiler never
//! tests which target it has, but asks a question that the description answers. What only C and the
//! interpreter need, such as sizes and calling conventions, is described in the `abi` crate.

pub mod aarch64;
mod registers;
pub(crate) mod versions;
pub mod wasm32;
pub(crate) mod x86_64;

use crate::machine::MachineTable;
use crate::settings::catalog::{Feature, Processor};
use crate::settings::macros::SettingMacros;
use crate::{Features, Settings, Type, VectorAccess, VectorOp, VectorWidth};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Target {
    X86_64,
    AArch64,
    Wasm32,
}

/// All that the IR and the settings know of a target. The methods of [`Target`] explain the fields
/// that have their names.
pub(crate) struct TargetDescription {
    triple: &'static str,
    /// How the first part of a triple may be spelled.
    architectures: &'static [&'static str],
    /// How the rest of a triple may end.
    systems: &'static [&'static str],
    pointer: Type,
    is_native: bool,
    has_one_pass_translation: bool,
    assembly_comment: &'static str,
    declares_signatures: bool,
    unwinds: bool,
    /// Whether only denying both `-funwind-tables` and `-fasynchronous-unwind-tables` drops the tables.
    pub wants_unwind_tables: bool,
    pub has_float_exceptions: bool,
    adds_faster_than_it_fuses: bool,
    shadow_offset: Option<u64>,
    pub abilities: Abilities,
    profiler: Option<Profiler>,
    registers: Option<&'static registers::NamedRegisters>,

    /// The feature that `!upper_half` and `!joined_results` imply, if the text may have those marks.
    pub pairing_feature: Option<&'static str>,
    pub widest_vector: fn(Features) -> Option<VectorWidth>,
    pub preferred_vector: fn(&Settings) -> Option<VectorWidth>,
    /// About how many instructions an operation takes, if the back end implements it. It is asked only about valid
    /// operations on vectors that are no wider than the widest.
    pub vector_cost: fn(VectorOp, VectorWidth, Features) -> Option<u32>,
    pub vector_access_cost: fn(VectorAccess, VectorWidth, Features) -> Option<u32>,

    pub machine_operations: Option<&'static MachineTable>,

    pub intrinsics: Option<&'static crate::vendor::Catalog>,

    pub features: &'static [Feature],
    /// The first is the baseline.
    pub processors: &'static [Processor],
    /// What `target_clones` can choose among.
    dispatch: Option<&'static versions::Dispatch>,
    /// The features of the machine that the compiler runs on, if that is this target.
    pub detect_features: fn() -> Vec<&'static str>,
    /// Follows what comes after `-m`. Gives `None` if that is no setting of this target.
    pub apply_option: fn(&mut Settings, &str) -> Option<()>,
    /// The same for an option of the `target` attribute that no flag spells.
    pub apply_attribute_option: fn(&mut Settings, &str) -> Option<()>,
    /// Refuses settings that do not go together on this target alone.
    pub check_settings: fn(&Settings) -> Result<(), String>,
    promises_intrinsics: fn(&str) -> bool,
    /// The `-m` options that are accepted without effect, where `*` ends a prefix. A build that
    /// tries one is asking which processor it has, so no target takes another's.
    pub advice: &'static str,
    /// More of those, which builds seldom pass.
    pub tuning: &'static str,
    /// Defines those of its macros that depend on the settings.
    pub define_macros: fn(&Settings, &mut SettingMacros),
}

/// The settings that not every back end can follow. [`Settings::check`] refuses the others.
pub(crate) struct Abilities {
    pub stack_protector: bool,
    pub probe_stack: bool,
    pub track_branches: bool,
    pub shadow_stack: bool,
    pub sign_return: bool,
    pub thunks: bool,
    pub patchable_entry: bool,
    pub general_registers_only: bool,
    pub saves_all_registers: bool,
    pub naked_functions: bool,
    pub intel_syntax: bool,
    pub microsoft_abi: bool,
}

/// The function of the C library that `-pg` has each function call first.
#[derive(Clone, Copy)]
pub struct Profiler {
    pub name: &'static str,
    /// Otherwise it finds that by the frame pointer.
    pub takes_return_address: bool,
}

const LINUX: &[&str] = &["linux", "linux-gnu", "linux-musl"];

impl Target {
    pub const ALL: [Target; 3] = [Target::X86_64, Target::AArch64, Target::Wasm32];
    pub const HOST: Target = if cfg!(target_arch = "aarch64") {
        Target::AArch64
    } else {
        Target::X86_64
    };

    #[inline]
    pub(crate) const fn description(self) -> &'static TargetDescription {
        match self {
            Target::X86_64 => &x86_64::DESCRIPTION,
            Target::AArch64 => &aarch64::DESCRIPTION,
            Target::Wasm32 => &wasm32::DESCRIPTION,
        }
    }

    /// Whether a function has an instruction for `a * b + c`, on vectors of this width or else on scalars.
    pub fn has_multiply_add(
        self,
        lane: Type,
        width: Option<VectorWidth>,
        settings: &Settings,
    ) -> bool {
        let fused = VectorOp::Lanes(crate::LaneOp::MultiplyAdd, lane);
        let width = width.unwrap_or(VectorWidth::V128);
        !settings.general_registers_only && fused.cost(width, self, settings.features).is_some()
    }

    /// A target without one has none of the tools that instrumented code is for.
    pub fn profiler(self) -> Option<Profiler> {
        self.description().profiler
    }

    /// Whether the result of a floating-point sum is ready sooner than that of a fused multiply-add.
    pub fn adds_faster_than_it_fuses(self) -> bool {
        self.description().adds_faster_than_it_fuses
    }

    /// Takes the spellings of other toolchains too, such as `x86_64-unknown-linux-musl` and `wasm32-wasip1`.
    pub fn parse(triple: &str) -> Option<Target> {
        let (architecture, system) = triple.split_once('-').unwrap_or((triple, ""));
        Target::ALL.into_iter().find(|target| {
            let known = target.description();
            let is_its_system =
                system.is_empty() || known.systems.iter().any(|end| system.ends_with(end));
            known.architectures.contains(&architecture) && is_its_system
        })
    }

    pub fn triple(self) -> &'static str {
        self.description().triple
    }

    /// The integer type that holds an address.
    #[inline]
    pub fn pointer(self) -> Type {
        self.description().pointer
    }

    /// Whether the code is for a processor, and not for an engine that translates it again.
    #[inline]
    pub fn is_native(self) -> bool {
        self.description().is_native
    }

    /// Whether unoptimized code with these settings is translated in one pass, without SSA form. That needs all the
    /// registers, and the usual stack.
    pub fn has_one_pass_translation(self, settings: &Settings) -> bool {
        let machine = &settings.machine;
        self.description().has_one_pass_translation
            && machine.fixed_registers == 0
            && machine.outgoing_align <= crate::MachineRules::USUAL_STACK_ALIGN
    }

    /// What starts a comment in assembly text.
    pub fn assembly_comment(self) -> &'static str {
        self.description().assembly_comment
    }

    /// Whether an object file states the type of each function that it refers to.
    #[inline]
    pub fn declares_signatures(self) -> bool {
        self.description().declares_signatures
    }

    /// Whether the loader can ask a resolver which function a symbol stands for.
    pub fn has_indirect_functions(self) -> bool {
        self.is_native()
    }

    /// Whether a symbol can have versions, among which the loader chooses.
    pub fn has_symbol_versions(self) -> bool {
        self.is_native()
    }

    /// Whether functions and calls can follow [`crate::Abi::Microsoft`].
    #[inline]
    pub fn has_microsoft_abi(self) -> bool {
        self.description().abilities.microsoft_abi
    }

    /// Whether a feature of one function decides how all of its unit pass vectors. An engine takes a module or
    /// refuses it as a whole.
    pub fn shares_features_in_a_unit(self) -> bool {
        !self.is_native()
    }

    /// Whether exceptions and cancellations can unwind the stack.
    #[inline]
    pub fn unwinds(self) -> bool {
        self.description().unwinds
    }

    /// Where the address sanitizer's library keeps the shadow of address zero, if the target has the sanitizers' libraries.
    pub fn shadow_offset(self) -> Option<u64> {
        self.description().shadow_offset
    }

    /// Whether a build that tries this flag is asking for intrinsics that limpide lacks.
    pub fn promises_intrinsics(self, flag: &str) -> bool {
        (self.description().promises_intrinsics)(flag)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_triple_names_its_target() {
        for target in Target::ALL {
            assert_eq!(Target::parse(target.triple()), Some(target));
        }
        assert_eq!(Target::parse("arm64"), Some(Target::AArch64));
        assert_eq!(
            Target::parse("x86_64-unknown-linux-musl"),
            Some(Target::X86_64)
        );
        assert_eq!(Target::parse("x86_64-apple-darwin"), None);
    }

    /// Three-address code lists features without saying whose they are.
    #[test]
    fn no_two_features_share_a_name() {
        let mut names = std::collections::HashSet::new();
        for target in Target::ALL {
            for feature in target.description().features {
                assert!(names.insert(feature.name), "{}", feature.name);
            }
        }
    }

    #[test]
    fn a_processor_belongs_to_one_target() {
        for owner in Target::ALL {
            for processor in owner.description().processors {
                let name = processor.names.split(' ').next().unwrap();
                for target in Target::ALL {
                    assert_eq!(
                        Features::of_processor(name, target).is_some(),
                        target == owner
                    );
                }
            }
        }
    }
}
