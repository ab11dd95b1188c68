//! The table of passes, and the list that each level runs.

use crate::Form::{Either, Plain, Ssa};
use crate::textbook::{constants, copies, dead_code, subexpressions};
use crate::{Pass, clean_cfg, dce, edit, inline, prune, queries, ssa, vectorize};
use limpide_ir::{Linkage, Module};

pub(crate) const ENTER_SSA: Pass = Pass::new("ssa", Either, ssa::enter, "Give each assignment its own variable");
pub(crate) const LEAVE_SSA: Pass = Pass::new("leave-ssa", Either, ssa::leave, "Replace phis by copies");

/// Every pass that `-fpasses=` can name. They may run in any order.
#[rustfmt::skip]
pub const PASSES: &[Pass] = &[
    ENTER_SSA,
    LEAVE_SSA,
    Pass::new("clean-cfg", Either, clean_cfg::run, "Remove unreachable and empty blocks, and merge chains of blocks"),
    Pass::new("dce", Ssa, dce::run, "Remove copies, and code whose results nothing needs"),
    Pass::new("resolve", Either, queries::run, "Answer __builtin_constant_p and __builtin_object_size"),
    Pass::new("renumber", Either, edit::renumber, "Number variables and blocks afresh, to keep tables small"),
    Pass::new("vectorize", Ssa, vectorize::run, "Run several iterations of a counted loop at once, in vectors"),
    Pass::new("local-const", Plain, constants::local, "Propagate and fold constants within each block"),
    Pass::new("local-copy", Plain, copies::local, "Propagate copies within each block"),
    Pass::new("local-cse", Plain, subexpressions::local, "Reuse expressions within each block"),
    Pass::new("local-dce", Plain, dead_code::local, "Remove assignments that are dead within their block"),
    Pass::new("global-const", Plain, constants::global, "Propagate and fold constants, by reaching definitions"),
    Pass::new("global-cse", Plain, subexpressions::global, "Reuse expressions, by available expressions"),
    Pass::new("global-dce", Plain, dead_code::global, "Remove dead assignments, by liveness"),
    Pass::callees_first("inline", Either, inline::run, "Replace calls by the callee's code, by cost and frequency"),
    Pass::callees_first("inline-required", Either, inline::run_required, "Inline the bodies that have no symbol"),
    Pass::module("prune", prune::run, "Remove the functions and data that nothing refers to"),
    Pass::module("drop-inline-bodies", prune::run_final, "Remove the bodies that were only there to be inlined"),
];

const O1: &str = "clean-cfg,ssa,inline,dce,clean-cfg,renumber,prune";
const O2: &str = O1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    #[default]
    O0,
    O1,
    O2,
    O3,
    Os,
}

impl Level {
    pub fn passes(self) -> Vec<Pass> {
        listed(match self {
            Level::O0 => "",
            Level::O1 => O1,
            Level::O2 | Level::O3 | Level::Os => O2,
        })
    }
}

/// What follows any list, since a back end cannot do without it.
pub(crate) fn required_passes(module: &Module) -> Vec<Pass> {
    let has_inline_only =
        module.functions.iter().any(|func| module.globals[func.global].linkage == Linkage::InlineOnly);
    listed(if has_inline_only { "inline-required,resolve,drop-inline-bodies" } else { "resolve" })
}

fn listed(names: &str) -> Vec<Pass> {
    parse_passes(names).expect("the lists name only passes of the table")
}

/// A name that is not in [`PASSES`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownPass(pub String);

/// Reads a list of names with commas between them, which may be empty.
pub fn parse_passes(names: &str) -> Result<Vec<Pass>, UnknownPass> {
    let find =
        |name: &str| PASSES.iter().find(|pass| pass.name == name).copied().ok_or_else(|| UnknownPass(name.into()));
    names.split(',').map(str::trim).filter(|name| !name.is_empty()).map(find).collect()
}
