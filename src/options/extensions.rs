//! `-msse4.1`, `-mavx2` and the like.
//!
//! The intrinsics are always there, so such a flag mostly defines the macros by which a program chooses to use them.

use limpide_c::VectorRegisters;
use limpide_ir::Features;

/// Each extension, after those that it implies.
const IMPLIED: [(&str, &[&str]); 20] = [
    ("popcnt", &[]),
    ("lzcnt", &[]),
    ("bmi", &[]),
    ("bmi2", &[]),
    ("adx", &[]),
    ("crc32", &[]),
    ("rdrnd", &[]),
    ("rdseed", &[]),
    ("xsave", &[]),
    ("aes", &[]),
    ("pclmul", &[]),
    ("sha", &[]),
    ("sse3", &[]),
    ("ssse3", &["sse3"]),
    ("sse4.1", &["ssse3"]),
    ("sse4.2", &["sse4.1", "popcnt"]),
    ("avx", &["sse4.2"]),
    ("avx2", &["avx"]),
    ("fma", &["avx"]),
    ("f16c", &["avx"]),
];

/// The extensions of x86-64 that flags name, as bits in the order of [`IMPLIED`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Extensions {
    on: u32,
    /// Turned off by name, which outranks `-march=`.
    forbidden: u32,
    forbids_avx512: bool,
}

impl Extensions {
    /// Returns whether `flag` is `-mNAME` or `-mno-NAME` for an extension.
    pub fn apply(&mut self, flag: &str) -> bool {
        self.forbids_avx512 |= flag == "-mno-avx512f";
        let (name, on) = match (flag, flag.strip_prefix("-mno-")) {
            ("-msse4", _) => ("sse4.2", true),
            (_, Some("sse4")) => ("sse4.1", false),
            (_, Some(name)) => (name, false),
            _ => (flag.strip_prefix("-m").unwrap_or_default(), true),
        };
        let Some(named) = bit(name) else { return false };
        if on {
            self.forbidden &= !named;
            self.on |= with_implied(name) & !(self.forbidden & with_implied("popcnt"));
        } else {
            self.forbidden |= named;
            // The vector extensions do not need `popcnt`, although they bring it.
            let needs = |other: &str| other == name || (name != "popcnt" && with_implied(other) & named != 0);
            self.on &= !IMPLIED.iter().filter(|row| needs(row.0)).filter_map(|row| bit(row.0)).sum::<u32>();
        }
        true
    }

    pub fn macros(self) -> impl Iterator<Item = String> {
        let names = IMPLIED.iter().map(|row| row.0).filter(move |name| self.has(name));
        names.map(|name| format!("__{}__", name.to_uppercase().replace('.', "_")))
    }

    /// Lets the back end use those of the extensions that it has patterns for.
    pub fn add_to(self, features: &mut Features) {
        let allows = |name: &str, in_processor: bool| {
            self.has(name) || in_processor && bit(name).is_some_and(|bit| self.forbidden & bit == 0)
        };
        features.popcnt = allows("popcnt", features.popcnt);
        features.lzcnt = allows("lzcnt", features.lzcnt);
        features.bmi = allows("bmi", features.bmi) && allows("bmi2", features.bmi);
    }

    /// The registers that vectors are passed in, given those of the processor that `-march=` names.
    pub fn vector_registers(self, of_processor: VectorRegisters) -> VectorRegisters {
        let forbids = |name: &str| self.forbidden & with_implied(name) & !with_implied("popcnt") != 0;
        match of_processor {
            VectorRegisters::Sse if self.has("avx") => VectorRegisters::Avx,
            _ if !self.has("avx") && forbids("avx") => VectorRegisters::Sse,
            VectorRegisters::Avx512 if self.forbids_avx512 || forbids("avx2") => VectorRegisters::Avx,
            _ => of_processor,
        }
    }

    fn has(self, name: &str) -> bool {
        bit(name).is_some_and(|bit| self.on & bit != 0)
    }
}

fn bit(name: &str) -> Option<u32> {
    IMPLIED.iter().position(|row| row.0 == name).map(|index| 1 << index)
}

fn with_implied(name: &str) -> u32 {
    let implied = IMPLIED.iter().filter(|row| row.0 == name).flat_map(|row| row.1);
    implied.fold(bit(name).unwrap_or(0), |bits, name| bits | with_implied(name))
}
