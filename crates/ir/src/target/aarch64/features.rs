//! The extensions of the architecture, and the versions and processors that have them.
//!
//! An extension is asked for after a plus sign: `-march=armv8.2-a+dotprod+nolse`, `-mcpu=cortex-a72+crypto`, or
//! `target("+crc")`.

use crate::settings::catalog::{Feature, Processor, Support::Announced, feature, processor};
use crate::settings::macros::SettingMacros;
use crate::{Features, Settings, Target};

pub(super) static FEATURES: &[Feature] = &[
    feature("lse", Announced("__ARM_FEATURE_ATOMICS")),
    feature("crc", Announced("__ARM_FEATURE_CRC32")),
    // No two targets' features may share a name. This one is asked for as `+aes`.
    feature("arm-aes", Announced("__ARM_FEATURE_AES")),
    feature("sha2", Announced("__ARM_FEATURE_SHA2")),
    feature("sha3", Announced("__ARM_FEATURE_SHA3 __ARM_FEATURE_SHA512")).needs("sha2"),
    feature("sm4", Announced("__ARM_FEATURE_SM3 __ARM_FEATURE_SM4")),
    feature("rdma", Announced("__ARM_FEATURE_QRDMX")),
    feature("dotprod", Announced("__ARM_FEATURE_DOTPROD")),
    feature("i8mm", Announced("__ARM_FEATURE_MATMUL_INT8")),
    feature("fcma", Announced("__ARM_FEATURE_COMPLEX")),
    feature("jscvt", Announced("__ARM_FEATURE_JCVT")),
    feature("frintts", Announced("__ARM_FEATURE_FRINT")),
];

/// The versions of the architecture, which `-march=` names, and then the processors, which `-mcpu=` does.
#[rustfmt::skip]
pub(super) static PROCESSORS: &[Processor] = &[
    processor("armv8-a", "", "", ""),
    processor("armv8.1-a armv8.2-a", "", "lse crc rdma", ""),
    processor("armv8.3-a", "armv8.2-a", "fcma jscvt", ""),
    processor("armv8.4-a", "armv8.3-a", "dotprod", ""),
    processor("armv8.5-a", "armv8.4-a", "frintts", ""),
    processor("armv8.6-a armv8.7-a armv8.8-a armv8.9-a", "armv8.5-a", "i8mm", ""),
    processor("armv9-a", "armv8.5-a", "", ""),
    processor("armv9.1-a armv9.2-a armv9.3-a armv9.4-a armv9.5-a", "armv8.6-a", "", ""),

    processor("xgene1 generic", "armv8-a", "", ""),
    processor("cortex-a34 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73 cortex-a57.cortex-a53 \
        cortex-a72.cortex-a53 cortex-a73.cortex-a35 cortex-a73.cortex-a53", "armv8-a", "crc", ""),
    processor("thunderx thunderxt81 thunderxt83 thunderxt88 octeontx emag exynos-m1", "armv8-a", "crc arm-aes sha2", ""),
    processor("falkor", "thunderx", "rdma", ""),
    processor("thunderx2t99 octeontx2 tsv110", "armv8.1-a", "arm-aes sha2", ""),
    processor("a64fx", "armv8.2-a", "", ""),
    processor("cortex-a55 cortex-a65 cortex-a65ae cortex-a75 cortex-a76 cortex-a76ae cortex-a77 cortex-a78 cortex-a78ae \
        cortex-a78c cortex-x1 cortex-a75.cortex-a55 cortex-a76.cortex-a55 neoverse-e1 neoverse-n1", "armv8.2-a", "dotprod", ""),
    processor("thunderx3t110", "armv8.3-a", "arm-aes sha3 sm4", ""),
    processor("neoverse-v1 neoverse-512tvb", "armv8.4-a", "i8mm", ""),
    processor("ampere1", "armv8.6-a", "", ""),
    processor("cortex-a510 cortex-a520 cortex-a710 cortex-a715 cortex-a720 cortex-x2 cortex-x3 cortex-x4 neoverse-n2 \
        neoverse-v2", "armv9-a", "i8mm", ""),
];

/// The extensions whose intrinsics need types that limpide lacks, or are absent. Assembly may always use them.
const WITHOUT_INTRINSICS: &str = "bf16 f32mm f64mm fp16 fp16fml ls64 memtag rng sve sve2 sve2-aes sve2-bitperm sve2-sha3 sve2-sm4 tme";
/// Those that serve only assembly.
const ASSEMBLY_EXTENSIONS: &str = "flagm mops pauth predres profile rcpc sb ssbs";

fn is_among(name: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == name)
}

#[cfg(target_arch = "aarch64")]
pub(super) fn detect_features() -> Vec<&'static str> {
    use std::arch::is_aarch64_feature_detected as has;
    let known = [
        ("lse", has!("lse")),
        ("crc", has!("crc")),
        ("arm-aes", has!("aes")),
        ("sha2", has!("sha2")),
        ("sha3", has!("sha3")),
        ("sm4", has!("sm4")),
        ("rdma", has!("rdm")),
        ("dotprod", has!("dotprod")),
        ("i8mm", has!("i8mm")),
        ("fcma", has!("fcma")),
        ("jscvt", has!("jsconv")),
        ("frintts", has!("frintts")),
    ];
    let present = known.into_iter().filter(|&(_, is_there)| is_there);
    present.map(|(name, _)| name).collect()
}

#[cfg(not(target_arch = "aarch64"))]
pub(super) fn detect_features() -> Vec<&'static str> {
    Vec::new()
}

pub(super) fn apply_architecture(settings: &mut Settings, value: &str) -> Option<()> {
    if !value.starts_with("armv") && !value.starts_with("native") {
        return None;
    }
    apply_processor(settings, value)
}

/// A name, and perhaps extensions.
pub(super) fn apply_processor(settings: &mut Settings, value: &str) -> Option<()> {
    let (name, extensions) = value.split_at(value.find('+').unwrap_or(value.len()));
    settings.features = Features::of_processor(name, Target::AArch64)?;
    apply_extensions(settings, extensions)
}

/// A list such as `+crc+nolse`.
fn apply_extensions(settings: &mut Settings, list: &str) -> Option<()> {
    for extension in list.split('+').skip(1) {
        let denied = extension.strip_prefix("no");
        let name = denied.unwrap_or(extension);
        let features = match extension {
            "nofp" | "nosimd" => {
                settings.general_registers_only = true;
                ""
            }
            "nothing" => {
                settings.features = Features::default();
                ""
            }
            "fp" | "simd" => "",
            "crypto" => "arm-aes sha2",
            "nocrypto" => "arm-aes sha2 sm4",
            "aes" | "noaes" => "arm-aes",
            _ if is_among(name, WITHOUT_INTRINSICS) || is_among(name, ASSEMBLY_EXTENSIONS) => "",
            _ if name.is_empty() => return None,
            _ => name,
        };
        let prefix = if denied.is_some() { "no-" } else { "" };
        for feature in features.split_terminator(' ') {
            if !settings
                .features
                .apply(&format!("{prefix}{feature}"), Target::AArch64)
            {
                return None;
            }
        }
    }
    Some(())
}

/// A list of extensions, alone or after the name of a processor that is not listed.
pub(super) fn apply_attribute_option(settings: &mut Settings, option: &str) -> Option<()> {
    if let Some(processor) = option.strip_prefix("cpu=") {
        // Every processor has the baseline, so its name is a permission.
        let extensions = processor.trim_start_matches(|letter| letter != '+');
        return apply_extensions(settings, extensions);
    }
    let extensions = option.strip_prefix('+').unwrap_or(option);
    apply_extensions(settings, &format!("+{extensions}"))
}

pub(super) fn promises_intrinsics(flag: &str) -> bool {
    let names_extensions = flag.starts_with("-march=") || flag.starts_with("-mcpu=");
    let mut extensions = flag.split('+').skip(1);
    names_extensions && extensions.any(|name| is_among(name, WITHOUT_INTRINSICS))
}

pub(super) fn define_macros(settings: &Settings, macros: &mut SettingMacros) {
    let features = settings.features;
    let processor = features.processor(Target::AArch64);
    let is_armv9 = processor.names.starts_with("armv9") || processor.extends == "armv9-a";
    macros.define("__ARM_ARCH", if is_armv9 { "9" } else { "8" });
    let has_vectors = !settings.general_registers_only;
    for feature in features.members() {
        if has_vectors || matches!(feature.name, "lse" | "crc") {
            macros.announce(feature);
        }
    }
    if has_vectors {
        let crypto =
            Features::bit(Target::AArch64, "arm-aes") | Features::bit(Target::AArch64, "sha2");
        macros.define_if(features.has_all(crypto), "__ARM_FEATURE_CRYPTO");
        macros.define("__ARM_NEON", "1");
        macros.define("__ARM_FEATURE_FMA", "1");
        for name in [
            "__FP_FAST_FMA",
            "__FP_FAST_FMAF",
            "__FP_FAST_FMAF32",
            "__FP_FAST_FMAF32x",
            "__FP_FAST_FMAF64",
        ] {
            macros.define(name, "1");
        }
        macros.define("__ARM_FEATURE_NUMERIC_MAXMIN", "1");
        // Single and double precision. The bit for half precision would promise `__fp16`.
        macros.define("__ARM_FP", "12");
    }
}
