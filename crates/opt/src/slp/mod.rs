//! Straight-line vectorization, of *superword-level parallelism* (SLP), after Larsen and Amarasinghe (2000).
//!
//! ```text
//! a = load p            b = load p + 4              v = load p          (both, as one vector)
//! c = a * k             d = b * k             →     w = v * {k, k}
//! store q, c            store q + 4, d              store q, w
//! ```
//!
//! A *pack* is a few scalars that one vector would hold. The pass starts from a *seed*, and follows operands upwards
//! for as long as the scalars of a pack are computed alike. Where they are not, they are inserted one by one.
//!
//! | Step | Does |
//! |---|---|
//! | [`region`] | Cuts a block into stretches within which instructions may move |
//! | [`seeds`] | Finds neighbouring stores, long sums, and the accumulators of a loop |
//! | [`packs`] | Builds a [`graph`] of vector instructions for a seed, with [`loads`], [`operators`], [`shifts`], [`gather`] and [`pairing`] |
//! | [`plan`] | Finds the scalars that the graph would make dead, compares costs, and makes the change |
//!
//! Each vector instruction goes where the last of its scalars was, so its operands are ready. No lane computes what
//! the source did not, so floating-point results and exceptions stay the same.
//! Needs SSA; keeps the CFG; each function has a budget that is linear in its size.

mod gather;
mod graph;
mod loads;
mod operators;
mod packs;
mod pairing;
mod plan;
mod region;
mod seeds;
mod shifts;

use crate::Context;
use index_vec::IndexVec;
use limpide_analysis::{Aliases, Cfg, Definitions, Loops};
use limpide_ir::{Block, Function, Module, Var, VectorWidth};
use region::Region;
use std::cell::{Cell, OnceCell};
use std::sync::Arc;

/// The steps that a function may take, for each of its instructions.
const BUDGET_PER_INSTRUCTION: usize = 100;

/// Why a seed stays scalar.
type Refusal = &'static str;

/// What is known of the function. It is kept up to date as seeds are vectorized.
struct FunctionFacts<'a> {
    module: &'a Module,
    widest: VectorWidth,
    cfg: Arc<Cfg>,
    loops: Arc<Loops>,
    definitions: Definitions,
    use_counts: IndexVec<Var, u32>,
    /// Computed when an access first has to pass another.
    aliases: OnceCell<Aliases<'a>>,
    budget: Cell<usize>,
}

impl<'a> FunctionFacts<'a> {
    fn aliases(&self, func: &Function) -> &Aliases<'a> {
        self.aliases
            .get_or_init(|| Aliases::new(func, self.module, &self.cfg))
    }

    /// Tells whether the budget allows that many more steps.
    fn spend(&self, steps: usize) -> bool {
        self.budget.set(self.budget.get().saturating_sub(steps));
        self.budget.get() > 0
    }
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    // Under `FENV_ACCESS`, the scalars would have to stay for their exceptions.
    if !cx.settings.vectorize_blocks || cx.settings.float.environment {
        return false;
    }
    let Some(widest) = cx.module.target.preferred_vector(&cx.settings) else {
        return false;
    };
    let may_have_seeds = |&block: &Block| seeds::may_have_seeds(func, block);
    let blocks: Vec<Block> = func.layout.iter().copied().filter(may_have_seeds).collect();
    if blocks.is_empty() {
        return false;
    }

    let (definitions, use_counts) = Definitions::with_use_counts(func);
    let mut facts = FunctionFacts {
        module: cx.module,
        widest,
        cfg: cx.cfg(func),
        loops: cx.loops(func),
        definitions,
        use_counts,
        aliases: OnceCell::new(),
        budget: Cell::new(BUDGET_PER_INSTRUCTION * func.inst_bound()),
    };
    let mut region = Region::new(func);
    let mut changed = false;
    for block in blocks {
        let mut next = func.first(block);
        while let Some(first) = next {
            next = region.start_at(first, func, cx);
            let mut search = seeds::SeedSearch {
                func,
                cx,
                facts: &mut facts,
                region: &mut region,
            };
            changed |= search.run();
        }
    }
    changed
}
