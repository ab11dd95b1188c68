//! Sets of processor features, as `-march=`, `-mNAME` and `-mno-NAME` change them.

use super::catalog::{ASKED_FEATURES, FEATURES, Feature, PROCESSORS, Support};
use crate::Target;

/// Instructions beyond the target's baseline that the code may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features {
    /// A bit for each row of [`FEATURES`].
    bits: u128,
    /// Those of the bits that only came along with another feature, and leave with it.
    brought: u128,
    /// A row of [`PROCESSORS`].
    processor: u8,
}

const _: () = assert!(FEATURES.len() <= u128::BITS as usize);

/// The bit of a feature that the table is known to have.
const fn bit(name: &str) -> u128 {
    let mut index = 0;
    while !FEATURES[index].name.eq_ignore_ascii_case(name) {
        index += 1;
    }
    1 << index
}

fn position(name: &str) -> Option<usize> {
    FEATURES.iter().position(|feature| feature.name == name)
}

fn processor_named(name: &str) -> Option<usize> {
    PROCESSORS
        .iter()
        .position(|processor| processor.names.split(' ').any(|known| known == name))
}

impl Features {
    pub fn has_popcnt(self) -> bool {
        self.bits & const { bit("popcnt") } != 0
    }

    pub fn has_lzcnt(self) -> bool {
        self.bits & const { bit("lzcnt") } != 0
    }

    /// Both sets of bit manipulation instructions.
    pub fn has_bmi(self) -> bool {
        const BOTH: u128 = bit("bmi") | bit("bmi2");
        self.bits & BOTH == BOTH
    }

    pub fn has_avx(self) -> bool {
        self.bits & const { bit("avx") } != 0
    }

    /// The size of the widest vector register.
    pub fn vector_bytes(self) -> u32 {
        if self.bits & const { bit("avx512f") } != 0 {
            64
        } else if self.has_avx() {
            32
        } else {
            16
        }
    }

    /// Whether code that was written for `other` can run wherever this can.
    pub fn includes(self, other: Features) -> bool {
        other.bits & !self.bits == 0
    }

    /// The bit that answers `__builtin_cpu_supports(name)`. Libgcc keeps the first 32 in the last word of
    /// `__cpu_model`, and the others in the words of `__cpu_features2`.
    pub fn cpu_supports_bit(name: &str) -> Option<u32> {
        let index = FEATURES[..ASKED_FEATURES]
            .iter()
            .position(|feature| feature.asked_as == name)?;
        Some(index as u32)
    }

    /// Whether `name` is a feature whose macro limpide leaves undefined, for want of its intrinsics.
    pub fn lacks_intrinsics(name: &str) -> bool {
        position(name).is_some_and(|index| FEATURES[index].support == Support::NoIntrinsics)
    }

    /// Whether `name` is a feature that another turns on without needing it.
    pub fn is_optional_part(name: &str) -> bool {
        FEATURES
            .iter()
            .any(|feature| feature.brings.split_whitespace().any(|part| part == name))
    }

    /// Whether the instructions of the feature `name` work on vector registers.
    pub(super) fn needs_vector_registers(name: &str) -> bool {
        const ROOTS: u128 = bit("sse3") | bit("aes") | bit("pclmul") | bit("sha");
        let mut implied = Features::default();
        implied.apply(name, Target::X86_64);
        implied.bits & ROOTS != 0
    }

    /// The features of `-march=name`.
    pub(super) fn of_processor(name: &str, target: Target) -> Option<Features> {
        if name == "native" && target == Target::HOST {
            return Some(Features::of_host());
        }
        let index = processor_named(name)?;
        let processor = &PROCESSORS[index];
        if processor.target != target {
            return None;
        }
        let mut features = Features::of_processor(processor.extends, target).unwrap_or_default();
        features.processor = index as u8;
        for option in processor.adds.split_whitespace() {
            let is_known = features.apply(option, target);
            assert!(is_known, "'{name}' has the unknown feature '{option}'");
        }
        features.brought = 0;
        Some(features)
    }

    /// Those features of this machine that decide a macro, an instruction or how vectors are passed.
    fn of_host() -> Features {
        let mut features = Features::default();
        for (name, is_present) in detected() {
            if is_present {
                features.apply(name, Target::HOST);
            }
        }
        features
    }

    /// Follows `NAME` or `no-NAME`, and tells whether that is a feature beyond the target's baseline.
    pub(super) fn apply(&mut self, option: &str, target: Target) -> bool {
        let option = match option {
            "sse4" => "sse4.2",
            "no-sse4" => "no-sse4.1",
            _ => option,
        };
        let denied = option.strip_prefix("no-");
        let Some(index) = position(denied.unwrap_or(option)) else {
            return false;
        };
        let feature = &FEATURES[index];
        if feature.target != target
            || matches!(feature.support, Support::Baseline | Support::OnlyAsked)
        {
            return false;
        }
        match denied {
            Some(_) => self.turn_off(feature),
            None => self.turn_on(feature),
        }
        true
    }

    fn turn_on(&mut self, feature: &Feature) {
        self.bits |= bit(feature.name);
        self.brought &= !bit(feature.name);
        for name in feature.needs.split_whitespace() {
            self.turn_on(&FEATURES[position(name).expect("the table names only its own features")]);
        }
        for name in feature.brings.split_whitespace() {
            self.brought |= bit(name) & !self.bits;
            self.bits |= bit(name);
        }
    }

    fn turn_off(&mut self, feature: &Feature) {
        self.bits &= !bit(feature.name);
        for name in feature.brings.split_whitespace() {
            self.bits &= !(bit(name) & self.brought);
        }
        self.brought &= self.bits;
        for other in FEATURES {
            if other
                .needs
                .split_whitespace()
                .any(|name| name == feature.name)
            {
                self.turn_off(other);
            }
        }
    }

    fn members(self) -> impl Iterator<Item = &'static Feature> {
        let rows = FEATURES.iter().enumerate();
        rows.filter(move |&(index, _)| self.bits >> index & 1 != 0)
            .map(|(_, feature)| feature)
    }

    /// The macros of the features, but for those that promise vector registers when the code may use none.
    pub(super) fn macros(self, general_registers_only: bool) -> impl Iterator<Item = &'static str> {
        let is_usable = move |feature: &&Feature| {
            !general_registers_only || !Features::needs_vector_registers(feature.name)
        };
        self.members()
            .filter(is_usable)
            .filter_map(|feature| match feature.support {
                Support::Announced(name) => Some(name),
                _ => None,
            })
    }

    /// The words that name the processor in macros.
    pub(super) fn processor_macros(self) -> impl Iterator<Item = &'static str> {
        PROCESSORS[usize::from(self.processor)]
            .macros
            .split_whitespace()
    }

    pub(super) fn is_armv9(self) -> bool {
        PROCESSORS[usize::from(self.processor)]
            .names
            .starts_with("armv9")
    }

    /// The names of the features with commas between them, as [`Features::from_list`] reads them.
    pub(super) fn to_list(self) -> String {
        let names: Vec<&str> = self.members().map(|feature| feature.name).collect();
        names.join(",")
    }

    /// Exactly the features named, without those that they imply.
    pub(super) fn from_list(list: &str) -> Option<Features> {
        let mut features = Features::default();
        for name in list.split_terminator(',') {
            features.bits |= 1 << position(name)?;
        }
        Some(features)
    }
}

#[cfg(target_arch = "x86_64")]
fn detected() -> Vec<(&'static str, bool)> {
    use std::arch::is_x86_feature_detected as has;
    vec![
        ("sse3", has!("sse3")),
        ("ssse3", has!("ssse3")),
        ("sse4.1", has!("sse4.1")),
        ("sse4.2", has!("sse4.2")),
        // Every processor with SSE4.1 has it.
        ("sahf", has!("sse4.1")),
        ("popcnt", has!("popcnt")),
        ("abm", has!("lzcnt")),
        ("bmi", has!("bmi1")),
        ("bmi2", has!("bmi2")),
        ("adx", has!("adx")),
        ("movbe", has!("movbe")),
        ("rdrnd", has!("rdrand")),
        ("rdseed", has!("rdseed")),
        ("xsave", has!("xsave")),
        ("aes", has!("aes")),
        ("pclmul", has!("pclmulqdq")),
        ("sha", has!("sha")),
        ("avx", has!("avx")),
        ("avx2", has!("avx2")),
        ("fma", has!("fma")),
        ("f16c", has!("f16c")),
        ("avx512f", has!("avx512f")),
    ]
}

#[cfg(target_arch = "aarch64")]
fn detected() -> Vec<(&'static str, bool)> {
    vec![("lse", std::arch::is_aarch64_feature_detected!("lse"))]
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn detected() -> Vec<(&'static str, bool)> {
    Vec::new()
}
