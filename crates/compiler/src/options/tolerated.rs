//! gcc's flags that limpide has no use for.
//!
//! A flag is accepted only if the program means the same, and is as well protected, without it. Every other one is
//! refused: builds try a flag to learn whether it works, and trust the answer. In these lists, `*` ends a prefix.

use super::idle::{self, IdleKind};
use super::{CompilerOptions, other_languages, refused, table};
use crate::failure::{Failure, Result};
use limpide_ir::{Settings, Target};

/// What limpide does anyway.
const ALREADY_SO: &str = "\
    -pipe -no-canonical-prefixes -no-integrated-cpp -pass-exit-codes -Q -Qy -quiet -symbolic -iplugindir=* -fno-rtti \
    -fno-profile-* -freg-struct-return -fsso-struct=native \
    -fsso-struct=little-endian -foffload=disable -static-libstdc++ -static-libgfortran -static-libgo \
    -static-libphobos -static-libtsan -static-libhwasan -static-libmpx* -dA -dp -dP -gcoff*";

/// After `-f` or `-fno-`: requests about gcc's own messages and files, and permissions, which need not be used.
/// Advice about the code of a function is known to [`Settings::is_advice`].
const ADVICE: &str = "\
    analyzer-* canonical-system-headers checking* compare-debug* diagnostics-* dwarf2-cfi-asm \
    eliminate-unused-debug-symbols emit-struct-debug-* extended-identifiers fat-lto-objects large-source-files lto-* \
    merge-all-constants merge-constants message-length=* pch-deps pch-preprocess permitted-flt-eval-methods=* \
    profile-reorder-functions random-seed* report-bug show-column sync-libcalls tabstop=* track-macro-expansion* \
    use-linker-plugin visibility-inlines-hidden";

/// Choices among ways to say the same to a debugger.
const DEBUGGING: &str = "\
    -gno-* -gdwarf32 -gas-loc-support -gas-locview-support -gdescribe-dies -ginline-points \
    -ginternal-reset-location-views -gstatement-frontiers -gvariable-location-views* -gpubnames -ggnu-pubnames \
    -fdebug-types-section -fno-debug-types-section -fmerge-debug-strings -fno-merge-debug-strings";

/// After `-f` or `-fno-`: what does nothing in gcc either, at least for C.
const OBSOLETE: &str = "\
    abi-version=* argument-alias argument-noalias* branch-target-load-optimize* btr-bb-exclusive builtin-printf \
    check-data-deps check-new check-pointer-bounds chkp-* cilkplus eliminate-dwarf2-dups emit-class-debug-always \
    force-addr gnat-encodings=* gnu-unique keep-gc-roots-live lifetime-dse=* mudflap* optimize-register-move regmove see \
    trampolines vtable-verify=* vtv-* zee";

/// Accepts or refuses a flag that is not in the table.
pub fn check(options: &mut CompilerOptions, flag: &str) -> Result {
    let target = options.target();
    if is_harmless(flag, target) {
        if idle::is_dropped_protection(flag) {
            options.note_idle(flag, IdleKind::DroppedProtection);
        }
        return Ok(());
    }
    if other_languages::has(flag) {
        options.note_idle(flag, IdleKind::ForOtherLanguage);
        return Ok(());
    }
    if applies_to_some_target(flag) {
        return Err(Failure::new(format_args!(
            "'{flag}' does not apply to {}",
            target.triple()
        )));
    }
    if let Some(reason) = refused::reason(flag) {
        return Err(Failure::new(format_args!("'{flag}' is not supported")).help(reason));
    }
    if flag == "-time" || flag.strip_prefix("-f").is_some_and(idle::is_report) {
        options.note_idle(flag, IdleKind::Report);
        return Ok(());
    }
    Err(explain_unknown(flag, target))
}

/// Whether a flag that is not in the table has a meaning, or a reason for its refusal.
pub fn is_known(flag: &str) -> bool {
    applies_to_some_target(flag)
        || Target::ALL.iter().any(|&target| is_harmless(flag, target))
        || other_languages::has(flag)
        || refused::reason(flag).is_some()
}

fn applies_to_some_target(flag: &str) -> bool {
    let applies_to =
        |target| Settings::default().apply_flag(flag, target) || Settings::is_advice(flag, target);
    Target::ALL.into_iter().any(applies_to)
}

fn is_harmless(flag: &str, target: Target) -> bool {
    let denied = flag.strip_prefix("-fno-");
    let feature = denied.or_else(|| flag.strip_prefix("-f"));
    Settings::is_advice(flag, target)
        || lists(ALREADY_SO, flag)
        || lists(DEBUGGING, flag)
        || feature.is_some_and(|name| lists(ADVICE, name) || lists(OBSOLETE, name))
        || denied.is_some_and(idle::is_report)
        || refused::denies_the_lacking(flag)
}

fn explain_unknown(flag: &str, target: Target) -> Failure {
    if flag.starts_with("-W") {
        return Failure::new(format_args!("unknown warning '{flag}'"));
    }
    let name = flag.split_inclusive('=').next().unwrap_or(flag);
    if let Some(known) = table::flags().find(|known| known.name == name) {
        let failure = Failure::new(format_args!(
            "unsupported value in '{flag}' for {}",
            target.triple()
        ));
        return failure.help(format_args!("{}: {}", known.usage(), known.help));
    }
    let failure = Failure::new(format_args!("unrecognized command-line option '{flag}'"));
    let distances =
        table::flags().map(|known| (strsim::damerau_levenshtein(name, known.name), known.name));
    let (distance, nearest) = distances.min().expect("the table has flags");
    if distance <= name.len() / 4 {
        failure.help(format_args!("did you mean '{nearest}'?"))
    } else {
        failure.help("`limpide --help` lists the options")
    }
}

pub(super) fn lists(list: &str, flag: &str) -> bool {
    Settings::is_listed(flag, list)
}
