//! gcc's options about code that cannot change what a program does, how it is laid out or how well it is protected.
//!
//! In these lists, `*` ends a prefix, and `[no-]` may be there or not.

use super::Settings;
use super::flags::split_negation;
use crate::Target;

/// After `-f` or `-fno-`. Each is about the speed of the code alone, or about a transformation that limpide never
/// makes, or is a permission, which need not be used. The members of these families that are settings are not advice.
const EITHER_WAY: &str = "\
    aggressive-loop-optimizations align-commons align-labels* allow-store-data-races auto-inc-dec \
    bit-tests branch-count-reg caller-saves code-hoisting combine-stack-adjustments compare-elim \
    cprop-registers cse-* cx-fortran-rules dce defer-pop delayed-branch delete-dead-exceptions devirtualize* \
    early-inlining expensive-optimizations finite-loops float-store forward-propagate function-cse gcse* graphite* \
    guess-branch-probability hoist-adjacent-loads if-conversion* indirect-inlining inline-arg-packing \
    inline-atomics inline-hint-functions inline-limit* inline-matmul-limit=* inline-max-stacksize=* \
    inline-stringops* ipa-* ira-* \
    isolate-erroneous-paths-* ivopts lifetime-dse limit-function-alignment live-range-shrinkage loop-* lra-remat \
    modulo-sched* move-loop-invariants move-loop-stores optimize-strlen partial-inlining peel-loops peephole* \
    predictive-commoning prefetch-loop-arrays printf-return-value ree rename-registers reorder-* rerun-* reschedule-* \
    sched-* sched2-* schedule-* section-anchors sel-sched-* selective-scheduling* semantic-interposition \
    shrink-wrap-separate simd-cost-model* split-ivs-in-unroller split-loops split-paths split-wide-types* ssa-* \
    stdarg-opt strength-reduce strict-enums thread-jumps threadsafe-statics tracer tree-* unroll-* \
    unsafe-loop-optimizations unswitch-loops var-tracking* variable-expansion-in-unroller \
    version-loops-for-strides web whole-program wrapv-pointer";

/// After `-f`: what limpide does anyway, and permissions whose denial it could not honour.
const ONE_WAY: &str = "\
    allocation-dce excess-precision=16 excess-precision=fast excess-precision=standard \
    fp-contract=fast-honor-pragmas fp-int-builtin-inexact no-harden-compares \
    no-harden-conditional-branches no-non-call-exceptions no-pack-struct no-short-wchar \
    no-single-precision-constant no-stack-check stack-check=no toplevel-reorder unit-at-a-time";

impl Settings {
    /// Whether a flag that [`Settings::apply_flag`] does not take can be accepted without effect.
    pub fn is_advice(flag: &str, target: Target) -> bool {
        if let Some(option) = flag.strip_prefix("-m") {
            let known = target.description();
            return Settings::is_listed(option, known.advice)
                || Settings::is_listed(option, known.tuning);
        }
        let Some(option) = flag.strip_prefix("-f") else {
            return false;
        };
        let (name, _) = split_negation(option);
        Settings::is_listed(name, EITHER_WAY) || Settings::is_listed(option, ONE_WAY)
    }

    /// Whether `option` is among the words of `list`.
    pub fn is_listed(option: &str, list: &str) -> bool {
        let (name, _) = split_negation(option);
        let mut entries = list.split(' ');
        entries.any(|entry| match entry.strip_prefix("[no-]") {
            Some(entry) => fits(name, entry),
            None => fits(option, entry),
        })
    }
}

fn fits(option: &str, entry: &str) -> bool {
    match entry.strip_suffix('*') {
        Some(prefix) => option.starts_with(prefix),
        None => option == entry,
    }
}
