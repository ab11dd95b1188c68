//! The table of passes, and the list that each level runs.

use crate::Form::{Either, Plain, Ssa};
use crate::loops::{self, addresses, hoist, rotate, unroll, widen};
use crate::textbook::{constants, copies, dead_code, subexpressions};
use crate::{
    Pass, carry_loads, clean_cfg, dce, dead_stores, edit, if_convert, increments, infer, inline,
    layout, merge_bytes, merge_tails, merge_tests, parameters, prune, queries, read_only, sccp,
    simplify, sink, split_slots, ssa, switch_tables, tail_calls, tail_recursion, thread, vectorize,
    vectors,
};
use limpide_ir::{Level, Linkage, Module};
use std::sync::LazyLock;

pub(crate) const ENTER_SSA: Pass = Pass::new(
    "ssa",
    Either,
    ssa::enter,
    "Give each assignment its own variable",
);
pub(crate) const LEAVE_SSA: Pass =
    Pass::new("leave-ssa", Either, ssa::leave, "Replace phis by copies");

/// Every pass that `-fpasses=` can name. They may run in any order.
#[rustfmt::skip]
pub const PASSES: &[Pass] = &[
    ENTER_SSA,
    LEAVE_SSA,
    Pass::new("clean-cfg", Either, clean_cfg::run, "Remove unreachable and empty blocks, and merge chains of blocks"),
    Pass::new("split-slots", Ssa, split_slots::run, "Turn locals in memory, and their members, into variables"),
    Pass::new("simplify", Ssa, simplify::run, "Fold constants, apply algebraic rules, and use what branches imply"),
    Pass::new("gvn", Ssa, simplify::run_with_numbering, "Simplify, reuse equal values, and forward stores to loads"),
    Pass::new("sccp", Ssa, sccp::run, "Propagate constants through loops and the branches that they decide"),
    Pass::new("dce", Ssa, dce::run, "Remove copies, and code whose results nothing needs"),
    Pass::new("dead-stores", Ssa, dead_stores::run, "Remove stores that nothing reads"),
    Pass::new("carry-loads", Ssa, carry_loads::run, "Keep loaded values in registers across joins and round loops"),
    Pass::new("thread", Ssa, thread::run, "Skip a branch on the paths that already decide it"),
    Pass::new("if-convert", Ssa, if_convert::run, "Replace short branches by selects"),
    Pass::new("merge-tests", Ssa, merge_tests::run, "Turn tests of one value into a test of a range, or a switch"),
    Pass::new("merge-bytes", Ssa, merge_bytes::run, "Find wide loads, wide stores and byte swaps"),
    Pass::new("merge-tails", Ssa, merge_tails::run, "Keep one of several blocks that do the same"),
    Pass::new("sink", Ssa, sink::run, "Move computations down to the paths that need them"),
    Pass::new("preheaders", Ssa, loops::add_preheaders, "Give each loop one way in; counts as a change if there is a loop"),
    Pass::new("rotate", Ssa, rotate::run, "Move the test of a loop to its end"),
    Pass::new("hoist", Ssa, hoist::run, "Move invariant computations out of loops"),
    Pass::new("widen", Ssa, widen::run, "Count loops in the width of an address"),
    Pass::new("reduce", Ssa, addresses::run, "Simplify the addresses that move with a loop's counter"),
    Pass::new("unroll", Ssa, unroll::run, "Write out loops of a few turns, and remove empty ones"),
    Pass::new("tail-recursion", Ssa, tail_recursion::run, "Turn a last call of a function to itself into a loop"),
    Pass::new("tail-calls", Ssa, tail_calls::run, "Let a function's last call reuse its frame"),
    Pass::new("lower", Ssa, simplify::run_with_lowering, "Like gvn, and replace division by constants"),
    Pass::new("increments", Ssa, increments::run, "Let counters and moving pointers be updated in place"),
    Pass::new("layout", Either, layout::run, "Order blocks so that likely paths fall through and cold ones go last"),
    Pass::new("drop-bounds", Ssa, queries::drop_bounds, "Forget the sizes of members that no __builtin_object_size needs"),
    Pass::new("resolve", Either, queries::run, "Answer __builtin_constant_p and __builtin_object_size"),
    Pass::new("renumber", Either, edit::renumber, "Number variables and blocks afresh, to keep tables small"),
    Pass::new("lanes", Ssa, vectors::lanes::run, "Turn accesses to the lanes of local vectors into vector operations"),
    Pass::new("fold-vectors", Ssa, vectors::fold::run, "Fold vector operations on constants and on known lanes"),
    Pass::new("vectorize", Ssa, vectorize::run, "Run several iterations of a counted loop at once, in vectors"),
    Pass::new("local-const", Plain, constants::local, "Propagate and fold constants within each block"),
    Pass::new("local-copy", Plain, copies::local, "Propagate copies within each block"),
    Pass::new("local-cse", Plain, subexpressions::local, "Reuse expressions within each block"),
    Pass::new("local-dce", Plain, dead_code::local, "Remove assignments that are dead within their block"),
    Pass::new("global-const", Plain, constants::global, "Propagate and fold constants, by reaching definitions"),
    Pass::new("global-cse", Plain, subexpressions::global, "Reuse expressions, by available expressions"),
    Pass::new("global-dce", Plain, dead_code::global, "Remove dead assignments, by liveness"),
    Pass::callees_first("inline", Either, inline::run, "Replace calls by the callee's code, by cost and frequency"),
    Pass::new("inline-recursion", Ssa, inline::run_on_recursion, "Inline a small recursive function into itself"),
    Pass::callees_first("inline-required", Either, inline::run_required, "Inline the bodies that have no symbol"),
    Pass::callees_first("infer", Either, infer::run, "Find the functions that are pure or never return"),
    Pass::module("parameters", parameters::run, "Drop the parameters that are unused or always the same constant"),
    Pass::module("read-only", read_only::run, "Find the variables that are never written, or never pointed to"),
    Pass::module("switch-tables", switch_tables::run, "Replace a switch that picks constants by a table"),
    Pass::module("prune", prune::run, "Remove the functions and data that nothing refers to"),
    Pass::module("drop-inline-bodies", prune::run_final, "Remove the bodies that were only there to be inlined"),
];

const O1: &str = "
    clean-cfg, ssa, simplify, lanes, split-slots, inline(simplify, lanes, split-slots),
    drop-bounds(simplify, lanes, split-slots), fold-vectors, clean-cfg, gvn, dce, clean-cfg, renumber, infer,
    prune,
    resolve, preheaders(rotate, hoist), lower, dce, clean-cfg, if-convert(dce), increments, layout, renumber";

/// The first stage leaves each function small and clean for its callers to inline. The second shapes it for the machine.
const O2: &str = "
    read-only,
    clean-cfg, ssa, simplify, lanes, split-slots, inline(simplify, inline(simplify), lanes, split-slots),
    drop-bounds(simplify, lanes, split-slots),
    preheaders(sccp), fold-vectors, clean-cfg, gvn, split-slots(gvn), dead-stores, dce, merge-tests(clean-cfg),
    thread(simplify), tail-recursion, inline-recursion(gvn), merge-bytes(simplify), dce, clean-cfg, renumber, infer,
    prune, parameters, switch-tables,
    resolve(simplify),
    preheaders(rotate, gvn, clean-cfg, unroll(simplify, lanes, split-slots, gvn, dead-stores), dce, thread(clean-cfg), hoist),
    carry-loads, if-convert,
    preheaders(widen(simplify), dce, vectorize(simplify), reduce(hoist)),
    lower, dce, merge-tails, sink, clean-cfg, tail-calls, increments, layout, renumber,
    prune";

/// The list that a level runs.
pub fn passes_of(level: Level) -> Vec<Pass> {
    listed(match level {
        Level::O0 => "",
        Level::O1 => O1,
        Level::O2 | Level::O3 | Level::Os => O2,
    })
}

pub(crate) fn runs_at_o1(pass: &Pass) -> bool {
    static LIST: LazyLock<Vec<Pass>> = LazyLock::new(|| listed(O1));
    LIST.iter().any(|listed| listed.name == pass.name)
}

/// What follows any list, since a back end cannot do without it.
pub(crate) fn required_passes(module: &Module) -> Vec<Pass> {
    let has_inline_only = module
        .functions
        .iter()
        .any(|func| module.globals[func.global].linkage == Linkage::InlineOnly);
    listed(if has_inline_only {
        "inline-required,resolve,drop-inline-bodies"
    } else {
        "resolve"
    })
}

fn listed(names: &str) -> Vec<Pass> {
    parse_passes(names).expect("the lists name only passes of the table")
}

/// A piece of a list that is not a name in [`PASSES`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownPass(pub String);

/// Reads a list of names with commas between them, which may be empty. In `a(b,c)`, `b` and `c` run on a function only
/// if `a` has changed it.
pub fn parse_passes(list: &str) -> Result<Vec<Pass>, UnknownPass> {
    let (mut passes, mut leaders) = (Vec::<Pass>::new(), Vec::new());
    for piece in list.split_inclusive([',', '(', ')']) {
        let unknown = |text: &str| UnknownPass(text.trim().into());
        let name = piece.trim_end_matches([',', '(', ')']).trim();
        if !name.is_empty() {
            passes.push(
                *PASSES
                    .iter()
                    .find(|pass| pass.name == name)
                    .ok_or_else(|| unknown(name))?,
            );
        }
        if piece.ends_with('(') {
            leaders.push(passes.len().checked_sub(1).ok_or_else(|| unknown(piece))?);
        } else if piece.ends_with(')') {
            let leader = leaders.pop().ok_or_else(|| unknown(piece))?;
            passes[leader].followers = passes.len() - leader - 1;
        }
    }
    leaders.pop().map_or(Ok(passes.clone()), |leader| {
        Err(UnknownPass(format!("{}(", passes[leader].name)))
    })
}
