//! The passes that each level runs, and the reasons for their order.
//!
//! Any order gives correct code. The order decides how much each pass finds, and what it costs.

use crate::pass_list::PassListEntry::{self, IfChanged, Run};
use crate::pass_list::flatten;
use crate::table::*;
use crate::{Level, Pass};
use limpide_ir::vendor::Runner;
use limpide_ir::{Linkage, Module};
use std::sync::LazyLock;

/// Keeps locals in registers. `simplify` first turns addresses into constant offsets from a slot,
/// and `lanes` removes the accesses that would cut a vector into pieces.
const PROMOTE_LOCALS: &[PassListEntry] = &[Run(SIMPLIFY), Run(LANES), Run(SPLIT_SLOTS)];

/// Cleans up the halves and the lanes that `legalize` leaves, and moves its constants out of loops.
#[rustfmt::skip]
const AFTER_LEGALIZING: &[PassListEntry] = &[
    Run(SIMPLIFY),
    Run(SPLIT_SLOTS),
    Run(FOLD_VECTORS),
    Run(GVN),
    Run(DCE),
    IfChanged(PREHEADERS, &[Run(HOIST)]),
];

#[rustfmt::skip]
const O2: &[PassListEntry] = &[
    // First, so that every function can fold its loads from variables that nothing writes.
    Run(READ_ONLY),
    // Before the order of callees and callers is settled, so that the new calls can be inlined.
    Run(PROMOTE_CALLS),
    // For the same reason: a copy's calls through a pointer become direct.
    Run(SPECIALIZE),

    // The first group takes callees before their callers, and leaves each function small and clean.

    // Fewer blocks make SSA construction cheaper.
    Run(CLEAN_CFG),
    Run(SSA),
    // With locals in registers, the inliner sees which arguments are constants.
    Run(SIMPLIFY),
    Run(LANES),
    Run(SPLIT_SLOTS),
    IfChanged(INLINE, &[
        // A call through an argument may now be direct, and worth inlining too.
        Run(SIMPLIFY),
        IfChanged(INLINE, &[Run(SIMPLIFY)]),
        // A local whose address went only to the callee no longer escapes.
        Run(LANES),
        Run(SPLIT_SLOTS),
    ]),
    // Inlining has brought in every question about a size. The other bounds only hide addresses.
    IfChanged(DROP_BOUNDS, PROMOTE_LOCALS),
    // Without a loop, `sccp` finds nothing that `simplify` has not.
    IfChanged(PREHEADERS, &[Run(SCCP)]),
    Run(FOLD_VECTORS),
    // Folded branches leave chains of blocks, and `gvn` follows memory best within one block.
    Run(CLEAN_CFG),
    Run(GVN),
    // Inlining and `gvn` have made constant what they can.
    IfChanged(INTRINSICS, &[Run(SIMPLIFY), Run(FOLD_VECTORS)]),
    // Forwarding a stored address to its load may have freed another local.
    IfChanged(SPLIT_SLOTS, &[Run(GVN)]),
    // Inlining has joined the calls that pack a struct of floats to those that unpack it.
    IfChanged(FLOAT_PAIRS, &[Run(DCE), Run(SIMPLIFY)]),
    // The loads that `gvn` removed were what kept these stores alive.
    Run(DEAD_STORES),
    // The next passes look for blocks that hold little but a test.
    Run(DCE),
    // Before `thread`, which would copy the tests apart.
    IfChanged(MERGE_TESTS, &[Run(CLEAN_CFG)]),
    IfChanged(THREAD, &[Run(SIMPLIFY)]),
    // A loop beats an inlined copy, so only the recursive calls that remain are inlined.
    Run(TAIL_RECURSION),
    IfChanged(INLINE_RECURSION, &[Run(GVN)]),
    // Here, so that a function that assembles a word from bytes looks small to its callers.
    IfChanged(MERGE_BYTES, &[Run(SIMPLIFY)]),
    // Callers measure and copy what is left, and rely on what `infer` finds in it.
    Run(DCE),
    Run(CLEAN_CFG),
    Run(RENUMBER),
    Run(INFER),

    // Functions that were inlined everywhere go first, since their calls would mislead `parameters`.
    Run(PRUNE),
    Run(PARAMETERS),
    // After inlining, which may have decided the switch.
    Run(SWITCH_TABLES),

    // The second group shapes each function for the machine.

    // Nothing more will be inlined, so an open question about a size or a constant stays open.
    IfChanged(RESOLVE, &[Run(SIMPLIFY)]),
    // `parameters` may have supplied an immediate.
    Run(INTRINSICS),
    IfChanged(PREHEADERS, &[
        // The other loop passes want the test at the end. Its copy before the loop often folds.
        Run(ROTATE),
        Run(GVN),
        Run(CLEAN_CFG),
        IfChanged(UNROLL, &[
            Run(SIMPLIFY),
            // The loop around may now be a short one too.
            IfChanged(UNROLL, &[Run(SIMPLIFY)]),
            // Indices have become constant, so a small array can live in registers.
            Run(LANES),
            Run(SPLIT_SLOTS),
            Run(GVN),
            Run(DEAD_STORES),
        ]),
        Run(DCE),
        IfChanged(THREAD, &[Run(CLEAN_CFG)]),
        // Late, when no dead code competes for registers.
        Run(HOIST),
        // `hoist` has brought out what the test compares. In each copy, more code is then sure to run.
        IfChanged(UNSWITCH, &[
            Run(SIMPLIFY),
            Run(DCE),
            Run(CLEAN_CFG),
            // The test may have stood before the one that ends the loop.
            IfChanged(ROTATE, &[Run(SIMPLIFY), Run(CLEAN_CFG)]),
            Run(HOIST),
        ]),
    ]),
    // Unrolling may have made counts and indices constant.
    IfChanged(FOLD_VECTORS, &[Run(GVN), Run(DCE)]),
    // Not before inlining, which lets a helper use the features of its caller.
    IfChanged(LEGALIZE, AFTER_LEGALIZING),
    // After `hoist`, which has taken the loads that never change.
    Run(CARRY_LOADS),
    // After `thread`, which needs the branches, and before `vectorize`, which needs them gone.
    Run(IF_CONVERT),
    IfChanged(PREHEADERS, &[
        // An index as wide as an address makes addresses linear in the counter.
        IfChanged(WIDEN, &[Run(SIMPLIFY)]),
        Run(DCE),
        // Its new inner loop is one for the vectorizer.
        IfChanged(INTERCHANGE, &[Run(GVN), Run(DCE), Run(CLEAN_CFG), Run(HOIST)]),
        IfChanged(VECTORIZE, &[
            Run(SIMPLIFY),
            Run(DCE),
            Run(CLEAN_CFG),
            // A vector loop may be short, or be no loop at all, which makes the one around it an innermost.
            IfChanged(UNROLL, &[
                Run(SIMPLIFY),
                Run(CLEAN_CFG),
                Run(SPLIT_SLOTS),
                Run(GVN),
                Run(DEAD_STORES),
            ]),
            // What the vector loop needs first may be the same for each iteration of the loop around it.
            Run(HOIST),
        ]),
        // For the loops that stay scalar.
        IfChanged(UNROLL_PARTLY, &[Run(SIMPLIFY)]),
        // After `vectorize`, so that the vector loop's addresses are reduced too.
        IfChanged(REDUCE, &[Run(HOIST)]),
        // The vectorizer has had its chance with the selects.
        Run(EXTREMES),
    ]),
    // After `vectorize`, which would refuse a loop that has vectors, and can do more with it.
    IfChanged(SLP, &[Run(FOLD_VECTORS), Run(GVN), Run(DCE), IfChanged(PREHEADERS, &[Run(HOIST)])]),
    // Late, because the passes before need the marks against overflow, and the vectorizers the source's order.
    IfChanged(REASSOCIATE, &[IfChanged(PREHEADERS, &[Run(HOIST)])]),
    // Late, because a division says more to the other passes than the multiplication it becomes.
    Run(LOWER),
    Run(DCE),
    // After the vectorizers, which know only plain arithmetic, and `dce`, since it counts uses.
    Run(CONTRACT),
    // These two undo what `thread` and `hoist` want, so they come after them.
    Run(MERGE_TAILS),
    Run(SINK),
    // A call is seen to be last only once the empty blocks after it are gone.
    Run(CLEAN_CFG),
    Run(TAIL_CALLS),
    // Late, since other passes know more of a switch than of a test and a switch.
    Run(PEEL_CASES),
    // After the last `simplify`, which would undo it.
    Run(INCREMENTS),
    // No edge changes any more. The back end then gets dense tables, in the order of the layout.
    Run(LAYOUT),
    Run(RENUMBER),

    // The second group may have removed the last reference to something.
    Run(PRUNE),
    // After `resolve`, which has said which sizes stay unknown.
    Run(DROP_CHECKS),
];

/// What `-O3` adds between the two groups of [`O2`]. Few programs gain by it.
const O3_ONLY: &[PassListEntry] = &[
    // After inlining, which has turned the calls that pass a pointer on into loads.
    Run(MEMBERS),
    // A local whose members are passed no longer escapes.
    IfChanged(SPLIT_SLOTS, &[Run(GVN)]),
];

/// The passes of [`O2`] that gain the most for their time, in the same order.
const O1: &[PassListEntry] = &[
    Run(CLEAN_CFG),
    Run(SSA),
    Run(SIMPLIFY),
    Run(LANES),
    Run(SPLIT_SLOTS),
    IfChanged(INLINE, PROMOTE_LOCALS),
    IfChanged(DROP_BOUNDS, PROMOTE_LOCALS),
    Run(FOLD_VECTORS),
    Run(CLEAN_CFG),
    Run(GVN),
    Run(INTRINSICS),
    Run(DCE),
    Run(CLEAN_CFG),
    Run(RENUMBER),
    Run(INFER),
    // The second group starts after this pass over the module.
    Run(PRUNE),
    Run(RESOLVE),
    IfChanged(PREHEADERS, &[Run(ROTATE), Run(HOIST)]),
    IfChanged(LEGALIZE, AFTER_LEGALIZING),
    Run(LOWER),
    Run(DCE),
    Run(CLEAN_CFG),
    IfChanged(IF_CONVERT, &[Run(DCE)]),
    Run(INCREMENTS),
    Run(LAYOUT),
    Run(RENUMBER),
    // An answer of `resolve` may have removed the last call of a function that cannot be compiled.
    Run(PRUNE),
    Run(DROP_CHECKS),
];

/// The passes of [`O1`] that take nothing from a debugger. None copies a statement, or removes a store.
///
/// The front end gives each local a slot, and starts each statement with a `nop`, which passes must leave in its place.
/// At this level `split-slots` keeps the stores: the code reads registers, while the debugger reads the slots.
const OG: &[PassListEntry] = &[
    Run(CLEAN_CFG),
    Run(SSA),
    Run(SIMPLIFY),
    Run(SPLIT_SLOTS),
    // Only functions that are declared `inline`, some of which need their arguments to be constants.
    IfChanged(INLINE, &[Run(SIMPLIFY)]),
    IfChanged(DROP_BOUNDS, &[Run(SIMPLIFY), Run(SPLIT_SLOTS)]),
    Run(GVN),
    Run(INTRINSICS),
    Run(DCE),
    Run(CLEAN_CFG),
    Run(RENUMBER),
    // The second group starts after this pass over the module.
    Run(PRUNE),
    Run(RESOLVE),
    Run(LOWER),
    Run(DCE),
    Run(CLEAN_CFG),
    Run(LAYOUT),
    Run(RENUMBER),
    Run(DROP_CHECKS),
];

/// The list that a level runs.
pub fn passes_of(level: Level) -> Vec<Pass> {
    match level {
        Level::O0 => Vec::new(),
        Level::Og => flatten(OG),
        Level::O1 => flatten(O1),
        Level::O2 | Level::Os => flatten(O2),
        Level::O3 => {
            let mut passes = flatten(O2);
            let last = passes.iter().position(|it| it.name == SWITCH_TABLES.name);
            let place = last.expect("the list has it") + 1;
            passes.splice(place..place, flatten(O3_ONLY));
            passes
        }
    }
}

/// Whether a function of this level takes part in a pass of a higher level's list.
pub(crate) fn runs_at(level: Level, pass: &Pass) -> bool {
    static OG_PASSES: LazyLock<Vec<Pass>> = LazyLock::new(|| flatten(OG));
    static O1_PASSES: LazyLock<Vec<Pass>> = LazyLock::new(|| flatten(O1));
    let is_it = |listed: &Pass| listed.name == pass.name;
    match level {
        Level::O0 => false,
        Level::Og => OG_PASSES.iter().any(is_it),
        Level::O1 => O1_PASSES.iter().any(is_it),
        Level::O2 | Level::O3 | Level::Os => true,
    }
}

/// What follows any list, since a back end cannot do without it, or since it must be last.
pub(crate) fn required_passes(module: &Module, runner: Runner) -> Vec<Pass> {
    let has_inline_only = module
        .functions
        .iter()
        .any(|func| module.globals[func.global].linkage == Linkage::InlineOnly);
    let mut passes = if has_inline_only {
        vec![INLINE_REQUIRED, RESOLVE, DROP_INLINE_BODIES, LEGALIZE]
    } else {
        vec![RESOLVE, LEGALIZE]
    };
    // The interpreter has no shadow memory, and finds these faults by itself.
    if runner == Runner::Processor && crate::sanitize::is_wanted(module) {
        passes.extend([CHECK_ACCESSES, PRUNE_CHECKS, RED_ZONES]);
    }
    if module
        .functions
        .iter()
        .any(|func| func.settings.level == Level::Og)
    {
        passes.push(DROP_NOPS);
    }
    passes
}
