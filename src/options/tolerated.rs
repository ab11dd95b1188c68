//! gcc's flags that limpide has no use for.
//!
//! A flag is accepted only if the program means the same, and is as well protected, without it. Every other one is
//! refused: builds try a flag to learn whether it works, and trust the answer. In these lists, `*` ends a prefix.

use super::table;
use crate::failure::{Failure, Result};
use limpide_ir::Target;

/// What limpide does anyway.
const ALREADY_SO: &str = "\
    -pipe -no-canonical-prefixes -Qn -fno-rtti -fno-non-call-exceptions -fno-trapv -fno-openmp -fno-short-wchar \
    -fno-ms-extensions -fno-sanitize* -fno-profile-* -fno-test-coverage -fno-stack-check -fno-split-stack \
    -fno-rounding-math -fno-signaling-nans -fno-pack-struct -fno-instrument-functions -fexcess-precision=* \
    -ffp-contract=* -fsigned-bitfields -fdollars-in-identifiers -fextended-identifiers -fasm -finput-charset=UTF-8 \
    -finput-charset=utf-8 -fexec-charset=UTF-8 -fexec-charset=utf-8 -fzero-initialized-in-bss \
    -fno-delete-null-pointer-checks -fno-allow-store-data-races -fno-lifetime-dse -fwrapv-pointer -fjump-tables \
    -fno-fat-lto-objects -fpch-preprocess -fpch-deps -fno-directives-only";

/// Requests about gcc's own passes, messages and tables, in either sense; and permissions, which need not be used.
const ADVICE: &str = "\
    align-* asynchronous-unwind-tables branch-count-reg caller-saves code-hoisting conserve-stack crossjumping cse-* \
    cx-limited-range dce defer-pop delete-null-pointer-checks devirtualize* diagnostics-* dse dwarf2-cfi-asm \
    early-inlining eliminate-unused-* expensive-optimizations fat-lto-objects finite-loops float-store \
    forward-propagate gcse* graphite* guess-branch-probability ident if-conversion* indirect-inlining inline-* \
    ipa-* ira-* isolate-erroneous-paths-* ivopts loop-* lto lto=* lto-* merge-all-constants merge-constants \
    message-length=* modulo-sched* move-loop-invariants optimize-sibling-calls optimize-strlen partial-inlining \
    peel-loops peephole* plt predictive-commoning prefetch-loop-arrays random-seed=* record-gcc-switches \
    rename-registers reorder-* rerun-* sched-* schedule-* semantic-interposition show-column shrink-wrap* \
    split-ivs-in-unroller split-loops split-paths split-wide-types store-merging strength-reduce strict-enums \
    tabstop=* thread-jumps threadsafe-statics tracer track-macro-expansion* tree-* unit-at-a-time unroll-* \
    unswitch-loops unwind-tables use-linker-plugin var-tracking* vect-cost-model* visibility-inlines-hidden web \
    whole-program";

const DEBUGGING: &str = "-gcolumn-info -gno-* -grecord-gcc-switches -gstrict-dwarf -gz -gz=*";

/// The same two kinds, for one processor. A build that tries `-msse2` is asking which processor it has.
fn machine_flags(target: Target) -> &'static str {
    match target {
        Target::X86_64 => {
            "-m64 -msse -msse2 -mmmx -mfpmath=sse -mabi=sysv -masm=att -mred-zone -mhard-float -mno-avx* -mno-sse4a \
             -mno-3dnow -mmovbe -mno-movbe -msahf -mno-sahf -mno-ms-bitfields -mprefer-vector-width=* -mcmodel=small \
             -mtune=* -momit-leaf-frame-pointer -mno-omit-leaf-frame-pointer"
        }
        Target::AArch64 => {
            "-mlittle-endian -mabi=lp64 -mbranch-protection=none -moutline-atomics -mno-outline-atomics \
             -mcmodel=small -mtune=* -momit-leaf-frame-pointer -mno-omit-leaf-frame-pointer"
        }
        Target::Wasm32 => "-mtune=* -momit-leaf-frame-pointer -mno-omit-leaf-frame-pointer",
    }
}

/// What limpide cannot do, and what to say about it.
const REFUSED: [(&str, &str); 9] = [
    ("-fsanitize*", "limpide has no sanitizers; valgrind works on its programs"),
    ("-fopenmp* -fopenacc", "limpide has no OpenMP or OpenACC"),
    (
        "-p -pg --coverage -fprofile-* -ftest-coverage -finstrument-functions",
        "limpide adds no counters; perf works on its programs",
    ),
    ("-m16 -m32 -mx32", "the only 32-bit target is wasm32-wasi"),
    ("-mavx512* -mavxvnni -mvaes -mvpclmulqdq -mgfni -msse4a -mfma4 -mxop", "limpide has intrinsics only up to AVX2"),
    (
        "-mbranch-protection=* -fstack-check* -ftrapv -ftrivial-auto-var-init=* \
         -fzero-call-used-regs=*",
        "limpide does not have this protection, and will not pretend to",
    ),
    ("-fshort-wchar -fpack-struct* -fms-extensions -mms-bitfields", "limpide keeps to the target's layout of types"),
    ("-save-temps*", "-E, -S and `limpide show` print the intermediate forms"),
    ("-CC", "-C keeps the comments outside macros"),
];

/// Accepts or refuses a flag that is not in the table.
pub fn check(flag: &str, target: Target) -> Result {
    let feature = flag.strip_prefix("-fno-").or_else(|| flag.strip_prefix("-f"));
    let is_listed = [ALREADY_SO, DEBUGGING, machine_flags(target)].iter().any(|list| lists(list, flag));
    if is_listed || feature.is_some_and(|feature| lists(ADVICE, feature)) {
        return Ok(());
    }
    if Target::ALL.into_iter().any(|other| lists(machine_flags(other), flag)) {
        return Err(Failure::new(format_args!("'{flag}' does not apply to {}", target.triple())));
    }
    if let Some((_, reason)) = REFUSED.iter().find(|(flags, _)| lists(flags, flag)) {
        return Err(Failure::new(format_args!("'{flag}' is not supported")).help(reason));
    }
    let failure = Failure::new(format_args!("unrecognized command-line option '{flag}'"));
    let name = flag.split_inclusive('=').next().unwrap_or(flag);
    let distances = table::flags().map(|known| (strsim::damerau_levenshtein(name, known.name), known.name));
    Err(match distances.min().filter(|&(distance, _)| distance <= name.len() / 4) {
        Some((_, nearest)) => failure.help(format_args!("did you mean '{nearest}'?")),
        None => failure.help("`limpide --help` lists the options"),
    })
}

/// `--param` tunes gcc's passes, but for one setting that widens the stack protector.
pub fn check_parameter(setting: &str) -> Result {
    match setting.strip_prefix("ssp-buffer-size=").map(str::parse::<u32>) {
        None | Some(Ok(8..)) => Ok(()),
        Some(_) => Err(Failure::new(format_args!("'--param {setting}' is not supported"))
            .help("-fstack-protector-strong guards arrays of every size")),
    }
}

fn lists(list: &str, flag: &str) -> bool {
    list.split(' ').any(|entry| entry.strip_suffix('*').map_or(entry == flag, |prefix| flag.starts_with(prefix)))
}
