//! GCC's warnings about C that limpide does not give. Builds name them, so they are accepted.

/// About portability, or about what GCC's optimizer did, and never reported. Asking for one as an error says so.
const LACKING: &[&str] = &[
    "alloca-larger-than",
    "c++-compat",
    "c11-c2x-compat",
    "c90-c99-compat",
    "c99-c11-compat",
    "disabled-optimization",
    "inline",
    "missing-format-attribute",
    "missing-include-dirs",
    "missing-noreturn",
    "packed",
    "packed-bitfield-compat",
    "padded",
    "stack-protector",
    "suggest-attribute",
    "traditional",
    "traditional-conversion",
    "trivial-auto-var-init",
    "unsuffixed-float-constants",
    "vector-operation-performance",
    "vla-larger-than",
];

/// These are about what limpide never does, or GCC itself ignores them in C.
const MOOT: &[&str] = &[
    "NSObject-attribute",
    "abi",
    "cannot-profile",
    "chkp",
    "coverage-invalid-line-number",
    "deprecated",
    "format-diag",
    "hsa",
    "ignored-attributes",
    "import",
    "invalid-pch",
    "lto-type-mismatch",
    "mudflap",
    "narrowing",
    "odr",
    "openacc-parallelism",
    "openmp-simd",
    "psabi",
    "scalar-storage-order",
    "strict-overflow",
    "suggest-final-methods",
    "suggest-final-types",
    "sync-nand",
    "tsan",
    "unreachable-code",
    "unsafe-loop-optimizations",
];

pub(super) fn is_accepted(name: &str) -> bool {
    // Those of the analyzer only act with `-fanalyzer`, which admits that it does nothing.
    LACKING.contains(&name) || MOOT.contains(&name) || name.starts_with("analyzer-")
}

/// The check of this name, if limpide lacks it.
pub(super) fn missing_check(name: &str) -> Option<&'static str> {
    LACKING.iter().copied().find(|&check| check == name)
}

/// What to say of a missing check. It has none of the words by which CMake concludes that a flag is unknown.
pub(crate) fn admission(check: &str) -> String {
    format!("limpide lacks the check '-W{check}', so code that breaks its rule will pass")
}
