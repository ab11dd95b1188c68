//! The versions of a function on x86-64, and the words of libgcc that tell the processors apart.

use crate::target::versions::Dispatch;
use crate::{Features, ProcessorProbe};

pub(super) static DISPATCH: Dispatch = Dispatch {
    detector: "__cpu_indicator_init",
    versions: VERSIONS,
    probe,
};

/// In GCC 12's order: a named processor comes just before the best feature that it has.
#[rustfmt::skip]
const VERSIONS: &[&str] = &[
    "arch=x86-64-v4", "arch=skylake-avx512", "arch=cannonlake", "arch=icelake-client", "arch=icelake-server",
    "arch=cascadelake", "arch=tigerlake", "arch=cooperlake", "arch=sapphirerapids", "arch=rocketlake", "arch=knl",
    "arch=knm", "avx512f",
    "arch=x86-64-v3", "arch=haswell arch=core-avx2", "arch=broadwell", "arch=skylake",
    "arch=alderlake arch=raptorlake arch=meteorlake", "arch=bdver4", "arch=znver1", "arch=znver2", "arch=znver3", "avx2",
    "bmi2", "arch=bdver2", "arch=bdver3", "fma", "arch=bdver1", "xop", "fma4", "arch=btver2", "bmi",
    "arch=ivybridge arch=core-avx-i", "arch=sandybridge arch=corei7-avx", "avx",
    "pclmul", "arch=westmere", "aes", "arch=x86-64-v2", "popcnt",
    "arch=nehalem arch=corei7", "arch=silvermont arch=slm", "arch=goldmont-plus", "arch=goldmont", "arch=tremont",
    "sse4.2", "sse4.1", "arch=amdfam10 arch=barcelona", "arch=btver1", "sse4a",
    "arch=core2", "arch=bonnell arch=atom", "ssse3", "sse3", "arch=x86-64", "sse2", "sse", "mmx",
];

/// The offsets in `__cpu_model`, which starts with the vendor.
const TYPE: i32 = 4;
const SUBTYPE: i32 = 8;
const FIRST_FEATURES: i32 = 12;

/// Which of those words tells a processor, and by what number.
#[rustfmt::skip]
const MODELS: &[(&str, i32, u32)] = &[
    ("bonnell", TYPE, 1), ("core2", TYPE, 2), ("nehalem", TYPE, 3), ("amdfam10", TYPE, 4), ("silvermont", TYPE, 6),
    ("knl", TYPE, 7), ("btver1", TYPE, 8), ("btver2", TYPE, 9), ("knm", TYPE, 11), ("goldmont", TYPE, 12),
    ("goldmont-plus", TYPE, 13), ("tremont", TYPE, 14),
    ("westmere", SUBTYPE, 2), ("sandybridge", SUBTYPE, 3), ("bdver1", SUBTYPE, 7), ("bdver2", SUBTYPE, 8),
    ("bdver3", SUBTYPE, 9), ("bdver4", SUBTYPE, 10), ("znver1", SUBTYPE, 11), ("ivybridge", SUBTYPE, 12),
    ("haswell", SUBTYPE, 13), ("broadwell", SUBTYPE, 14), ("skylake", SUBTYPE, 15), ("skylake-avx512", SUBTYPE, 16),
    ("cannonlake", SUBTYPE, 17), ("icelake-client", SUBTYPE, 18), ("icelake-server", SUBTYPE, 19),
    ("znver2", SUBTYPE, 20), ("cascadelake", SUBTYPE, 21), ("tigerlake", SUBTYPE, 22), ("cooperlake", SUBTYPE, 23),
    ("sapphirerapids", SUBTYPE, 24), ("alderlake", SUBTYPE, 25), ("znver3", SUBTYPE, 26), ("rocketlake", SUBTYPE, 27),
];

fn probe(version: &str) -> ProcessorProbe {
    let name = version.trim_start_matches("arch=");
    if let Some(&(_, offset, value)) = MODELS.iter().find(|model| model.0 == name) {
        return ProcessorProbe {
            symbol: "__cpu_model",
            offset,
            mask: u32::MAX,
            value,
        };
    }
    // The levels, such as `x86-64-v3`, have bits among the features.
    let bit = Features::cpu_supports_bit(name).expect("libgcc knows every version");
    let (symbol, offset) = match bit as i32 / 32 {
        0 => ("__cpu_model", FIRST_FEATURES),
        word => ("__cpu_features2", 4 * (word - 1)),
    };
    let mask = 1 << (bit % 32);
    ProcessorProbe {
        symbol,
        offset,
        mask,
        value: mask,
    }
}
