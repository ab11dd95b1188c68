//! gcc's flags that limpide has no use for.
//!
//! A flag is accepted only if the program means the same, and is as well protected, without it. Every other one is
//! refused: builds try a flag to learn whether it works, and trust the answer. In these lists, `*` ends a prefix.

use super::table;
use crate::failure::{Failure, Result};
use limpide_ir::{Settings, Target};

/// What limpide does anyway.
const ALREADY_SO: &str = "\
    -pipe -no-canonical-prefixes -fno-rtti -fno-openmp -fno-sanitize* -fno-profile-* \
    -fno-split-stack -fsigned-bitfields -fdollars-in-identifiers \
    -fextended-identifiers -fasm -finput-charset=UTF-8 -finput-charset=utf-8 -fexec-charset=UTF-8 \
    -fexec-charset=utf-8 -fzero-initialized-in-bss -fpch-preprocess -fpch-deps -fno-directives-only";

/// After `-f` or `-fno-`: requests about gcc's own messages and files, and permissions, which need not be used.
/// Advice about the code of a function is known to [`Settings::is_advice`].
const ADVICE: &str = "\
    diagnostics-* dwarf2-cfi-asm eliminate-unused-debug-symbols fat-lto-objects lto-* merge-all-constants \
    merge-constants message-length=* profile-reorder-functions random-seed=* show-column tabstop=* track-macro-expansion* \
    use-linker-plugin visibility-inlines-hidden";

/// Choices among ways to say the same to a debugger.
const DEBUGGING: &str = "\
    -gno-* -gdwarf32 -gas-loc-support -gas-locview-support -gdescribe-dies -ginline-points \
    -ginternal-reset-location-views -gstatement-frontiers -gvariable-location-views* -gpubnames -ggnu-pubnames \
    -fdebug-types-section -fno-debug-types-section -fmerge-debug-strings -fno-merge-debug-strings";

/// What limpide cannot do, and what to say about it.
const REFUSED: &[(&str, &str)] = &[
    (
        "-fsanitize*",
        "the sanitizers are address, leak, undefined and its parts; only the last can trap",
    ),
    ("-fopenmp* -fopenacc", "limpide has no OpenMP or OpenACC"),
    (
        "-fprofile-*",
        "`limpide --help` lists the flags for coverage and profiles",
    ),
    ("-m16 -m32 -mx32", "the only 32-bit target is wasm32-wasi"),
    (
        "-fstack-check*",
        "-fstack-clash-protection keeps the stack from jumping its guard",
    ),
    (
        "-fshort-wchar -fpack-struct* -mms-bitfields",
        "limpide keeps to the target's layout of types",
    ),
    (
        "-fno-toplevel-reorder -fno-unit-at-a-time",
        "the attributes 'used' and 'section' keep and place a definition",
    ),
    ("-fsignaling-nans", "limpide takes no NaN to be signalling"),
    (
        "-save-temps*",
        "-E, -S and `limpide show` print the intermediate forms",
    ),
    (
        "-gsplit-dwarf -gdwarf64 -gstabs* -gctf* -gbtf -gvms* -gxcoff* -gcodeview -gtoggle",
        "-g writes 32-bit DWARF, into the object itself",
    ),
    ("-CC", "-C keeps the comments outside macros"),
];

/// Accepts or refuses a flag that is not in the table.
pub fn check(flag: &str, target: Target) -> Result {
    let feature = flag
        .strip_prefix("-fno-")
        .or_else(|| flag.strip_prefix("-f"));
    let is_listed =
        lists(ALREADY_SO, flag) || lists(DEBUGGING, flag) || Settings::is_advice(flag, target);
    if is_listed || feature.is_some_and(|feature| lists(ADVICE, feature)) {
        return Ok(());
    }
    let applies_to =
        |other| Settings::default().apply_flag(flag, other) || Settings::is_advice(flag, other);
    if Target::ALL.into_iter().any(applies_to) {
        return Err(Failure::new(format_args!(
            "'{flag}' does not apply to {}",
            target.triple()
        )));
    }
    if let Some((_, reason)) = REFUSED.iter().find(|(flags, _)| lists(flags, flag)) {
        return Err(Failure::new(format_args!("'{flag}' is not supported")).help(reason));
    }
    let name = flag.split_inclusive('=').next().unwrap_or(flag);
    if let Some(known) = table::flags().find(|known| known.name == name) {
        let failure = Failure::new(format_args!(
            "unsupported value in '{flag}' for {}",
            target.triple()
        ));
        return Err(failure.help(format_args!("{}: {}", known.usage(), known.help)));
    }
    let failure = Failure::new(format_args!("unrecognized command-line option '{flag}'"));
    let distances =
        table::flags().map(|known| (strsim::damerau_levenshtein(name, known.name), known.name));
    let (distance, nearest) = distances.min().expect("the table has flags");
    if distance <= name.len() / 4 {
        Err(failure.help(format_args!("did you mean '{nearest}'?")))
    } else {
        Err(failure.help("`limpide --help` lists the options"))
    }
}

fn lists(list: &str, flag: &str) -> bool {
    Settings::is_listed(flag, list)
}
