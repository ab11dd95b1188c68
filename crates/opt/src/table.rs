//! Every pass, with its name, the form of code that it needs, and a line for `-fpasses=help`.

use crate::Form::{Either, Plain, Ssa};
use crate::loops::{
    self, addresses, hoist, interchange, rotate, unroll, unroll_partly, unswitch, widen,
};
use crate::textbook::{constants, copies, dead_code, lazy, subexpressions};
use crate::{
    Pass, carry_loads, clean_cfg, dce, dead_stores, drop_checks, edit, if_convert, increments,
    infer, inline, intrinsics, layout, merge_bytes, merge_tails, merge_tests, parameters, prune,
    queries, read_only, sccp, simplify, sink, slp, split_slots, ssa, switch_tables, tail_calls,
    tail_recursion, thread, vectorize, vectors,
};

/// Defines each constant, and lists them all in [`PASSES`].
macro_rules! passes {
    ($($name:ident = $pass:expr;)*) => {
        $(pub(crate) const $name: Pass = $pass;)*

        /// Every pass that `-fpasses=` can name. They may run in any order.
        pub const PASSES: &[Pass] = &[$($name),*];
    };
}

passes! {
    SSA = Pass::new("ssa", Either, ssa::enter,
        "Give each assignment its own variable");
    LEAVE_SSA = Pass::new("leave-ssa", Either, ssa::leave,
        "Replace phis by copies");
    CLEAN_CFG = Pass::new("clean-cfg", Either, clean_cfg::run,
        "Remove unreachable and empty blocks, and merge chains of blocks");
    SPLIT_SLOTS = Pass::new("split-slots", Ssa, split_slots::run,
        "Turn locals in memory, and their members, into variables");
    SIMPLIFY = Pass::new("simplify", Ssa, simplify::run,
        "Fold constants, apply algebraic rules, and use what branches imply");
    GVN = Pass::new("gvn", Ssa, simplify::run_with_numbering,
        "Simplify, reuse equal values, and forward stores to loads");
    SCCP = Pass::new("sccp", Ssa, sccp::run,
        "Propagate constants through loops and the branches that they decide");
    DCE = Pass::new("dce", Ssa, dce::run,
        "Remove copies, and code whose results nothing needs");
    FLOAT_PAIRS = Pass::new("float-pairs", Ssa, crate::float_pairs::run,
        "Take floats out of the 64-bit values that carry them in pairs");
    CONTRACT = Pass::new("contract", Ssa, crate::contract::run,
        "Fuse a floating-point product with a sum, where that is allowed");
    EXTREMES = Pass::new("extremes", Ssa, crate::extremes::run,
        "Give a branch back to the search for an extreme and its place");
    DEAD_STORES = Pass::new("dead-stores", Ssa, dead_stores::run,
        "Remove stores that nothing reads");
    CARRY_LOADS = Pass::new("carry-loads", Ssa, carry_loads::run,
        "Keep loaded values in registers across joins and round loops");
    REASSOCIATE = Pass::new("reassociate", Ssa, crate::reassociate::run,
        "Reorder the terms of sums, products and bitwise chains");
    THREAD = Pass::new("thread", Ssa, thread::run,
        "Skip a branch on the paths that already decide it");
    IF_CONVERT = Pass::new("if-convert", Ssa, if_convert::run,
        "Replace short branches by selects");
    MERGE_TESTS = Pass::new("merge-tests", Ssa, merge_tests::run,
        "Turn tests of one value into a test of a range, or a switch");
    MERGE_BYTES = Pass::new("merge-bytes", Ssa, merge_bytes::run,
        "Find wide loads, wide stores and byte swaps");
    MERGE_TAILS = Pass::new("merge-tails", Ssa, merge_tails::run,
        "Keep one of several blocks that do the same");
    SINK = Pass::new("sink", Ssa, sink::run,
        "Move computations down to the paths that need them");
    PREHEADERS = Pass::new("preheaders", Ssa, loops::add_preheaders,
        "Give each loop one way in; counts as a change if there is a loop");
    ROTATE = Pass::new("rotate", Ssa, rotate::run,
        "Move the test of a loop to its end");
    HOIST = Pass::new("hoist", Ssa, hoist::run,
        "Move invariant computations out of loops");
    WIDEN = Pass::new("widen", Ssa, widen::run,
        "Count loops in the width of an address");
    REDUCE = Pass::new("reduce", Ssa, addresses::run,
        "Simplify the addresses that move with a loop's counter");
    UNROLL = Pass::new("unroll", Ssa, unroll::run,
        "Write out loops of a few iterations, and remove empty ones");
    UNROLL_PARTLY = Pass::new("unroll-partly", Ssa, unroll_partly::run,
        "Repeat the body of a small loop, to test and jump less often");
    UNSWITCH = Pass::new("unswitch", Ssa, unswitch::run,
        "Copy a loop for each outcome of a test that it does not change");
    INTERCHANGE = Pass::new("interchange", Ssa, interchange::run,
        "Exchange two nested loops, so that the inner one walks along rows");
    TAIL_RECURSION = Pass::new("tail-recursion", Ssa, tail_recursion::run,
        "Turn a last call of a function to itself into a loop");
    TAIL_CALLS = Pass::new("tail-calls", Ssa, tail_calls::run,
        "Let a function's last call reuse its frame");
    LOWER = Pass::new("lower", Ssa, simplify::run_with_lowering,
        "Like gvn, and replace division by constants");
    INCREMENTS = Pass::new("increments", Ssa, increments::run,
        "Let counters and moving pointers be updated in place");
    LAYOUT = Pass::new("layout", Either, layout::run,
        "Order blocks so that likely paths fall through and cold ones go last");
    DROP_BOUNDS = Pass::new("drop-bounds", Ssa, queries::drop_bounds,
        "Forget the sizes of members that no __builtin_object_size needs");
    RESOLVE = Pass::new("resolve", Either, queries::run,
        "Answer __builtin_constant_p and __builtin_object_size");
    INTRINSICS = Pass::new("intrinsics", Ssa, intrinsics::run,
        "Expand the intrinsics whose immediates have become constants");
    DROP_NOPS = Pass::new("drop-nops", Either, crate::drop_nops::run,
        "Remove the nop of each statement that has other code to stop at");
    RENUMBER = Pass::new("renumber", Either, edit::renumber,
        "Number variables and blocks afresh, to keep tables small");
    LANES = Pass::new("lanes", Ssa, vectors::lanes::run,
        "Turn the vectors in locals into variables, and accesses to their lanes into operations");
    FOLD_VECTORS = Pass::new("fold-vectors", Ssa, vectors::fold::run,
        "Fold vector operations on constants and on known lanes, and combine shuffles");
    LEGALIZE = Pass::new("legalize", Either, vectors::legalize::run,
        "Split or rewrite the vector operations that the function's features lack");
    VECTORIZE = Pass::new("vectorize", Ssa, vectorize::run,
        "Run several iterations of a counted loop at once, in vectors");
    SLP = Pass::new("slp", Ssa, slp::run,
        "Compute neighbouring values of one block at once, in vectors");
    LOCAL_CONST = Pass::new("local-const", Plain, constants::local,
        "Propagate and fold constants within each block");
    LOCAL_COPY = Pass::new("local-copy", Plain, copies::local,
        "Propagate copies within each block");
    LOCAL_CSE = Pass::new("local-cse", Plain, subexpressions::local,
        "Reuse expressions within each block");
    LOCAL_DCE = Pass::new("local-dce", Plain, dead_code::local,
        "Remove assignments that are dead within their block");
    GLOBAL_CONST = Pass::new("global-const", Plain, constants::global,
        "Propagate and fold constants, by reaching definitions");
    GLOBAL_CSE = Pass::new("global-cse", Plain, subexpressions::global,
        "Reuse expressions, by available expressions");
    GLOBAL_DCE = Pass::new("global-dce", Plain, dead_code::global,
        "Remove dead assignments, by liveness");
    LCM = Pass::new("lcm", Plain, lazy::run,
        "Remove partial redundancies, by lazy code motion");
    INLINE = Pass::callees_first("inline", Either, inline::run,
        "Replace calls by the callee's code, by cost and frequency");
    INLINE_RECURSION = Pass::new("inline-recursion", Ssa, inline::run_on_recursion,
        "Inline a small recursive function into itself");
    INLINE_REQUIRED = Pass::callees_first("inline-required", Either, inline::run_required,
        "Inline the bodies that have no symbol");
    INFER = Pass::callees_first("infer", Either, infer::run,
        "Find the functions that are pure or never return");
    PEEL_CASES = Pass::new("peel-cases", Ssa, crate::profile::peel_cases::run,
        "Test first for the case that a switch mostly took in training");
    PROMOTE_CALLS = Pass::module("promote-calls", crate::profile::promote_calls::run,
        "Call directly the function that an indirect call mostly reached in training");
    PARAMETERS = Pass::module("parameters", parameters::run,
        "Drop the parameters that are unused or always the same constant");
    SPECIALIZE = Pass::module("specialize", crate::specialize::run,
        "Copy a static function for the calls that pass it a constant");
    MEMBERS = Pass::module("members", crate::members::run,
        "Pass the members that a static function reads, instead of their struct");
    READ_ONLY = Pass::module("read-only", read_only::run,
        "Find the variables that are never written, or never pointed to");
    SWITCH_TABLES = Pass::module("switch-tables", switch_tables::run,
        "Replace a switch that picks constants by a table");
    PRUNE = Pass::module("prune", prune::run,
        "Remove the functions and data that nothing refers to");
    DROP_INLINE_BODIES = Pass::module("drop-inline-bodies", prune::drop_inline_bodies,
        "Remove the bodies that were only there to be inlined");
    CHECK_ACCESSES = Pass::new("check-accesses", Either, crate::sanitize::checks::run,
        "With -fsanitize=address, put a check before each access to memory");
    PRUNE_CHECKS = Pass::new("prune-checks", Either, crate::sanitize::needless::run,
        "Remove the checks of accesses that cannot fail");
    RED_ZONES = Pass::module("red-zones", crate::sanitize::red_zones::run,
        "With -fsanitize=address, poison the memory around locals and globals");
    DROP_CHECKS = Pass::module("drop-checks", drop_checks::run,
        "Call memcpy and its like without a check where the room is unknown");
}
