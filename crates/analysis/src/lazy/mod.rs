//! The analyses of lazy code motion (LCM): where to compute each expression, so that no path computes it more often than
//! it must, and its value is held no longer than it must be.
//!
//! ```text
//!     if p goto L1                      if p goto L1
//!     a = b + c                         t = b + c; a = t
//!     goto L2               →           goto L2
//! L1: c = 2                         L1: c = 2; t = b + c
//! L2: d = b + c                     L2: d = t
//! ```
//!
//! Four problems for [`crate::dataflow`] first move each computation up as far as it can go, and then down again as far
//! as that costs nothing:
//!
//! 1. *Anticipated*: every path from here computes it before an operand changes. So to compute it here is no waste.
//! 2. *Available*: every path to here has anticipated it since. It is *earliest* where it is anticipated but not that.
//! 3. *Postponable*: no path from an earliest place to here has used it. It is *latest* where it cannot wait longer.
//! 4. *Used*: some path from here reads the value before it is computed again. If none does, it needs no temporary.
//!
//! The algorithm is that of Knoop, Rüthing and Steffen, "Lazy Code Motion" (1992), in the form of Aho, Lam, Sethi and
//! Ullman, "Compilers" (2006), section 9.5. One thing is added. Their expressions have no effects, but a load or a
//! division may trap, and floating-point arithmetic may raise an exception. Such an expression is not anticipated above
//! a call or a loop that may never end, or whatever else it may not cross. It does stay available below.

mod graph;

pub use graph::{ExposedUse, MotionGraph, NodeOrigin};

use crate::dataflow::{Direction, Meet, Problem, Solution, Step};
use crate::{BitMatrix, Groups, effects_of, may_cross};
use limpide_ir::{Block, Effects, Module, Var};

/// The four problems, in the order in which they are solved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MotionProblem {
    Anticipated,
    Available,
    Postponable,
    Used,
}

pub struct SolvedProblem {
    pub problem: Problem,
    pub solution: Solution,
}

/// Each set is one of expressions, for each block of a [`MotionGraph`].
pub struct LazyCodeMotion {
    pub anticipated: SolvedProblem,
    pub available: SolvedProblem,
    pub earliest: BitMatrix,
    pub postponable: SolvedProblem,
    pub latest: BitMatrix,
    pub used: SolvedProblem,
    /// The block starts by computing these into their temporaries.
    pub inserted: BitMatrix,
    /// The block's own computation of these reads the temporary instead.
    pub replaced: BitMatrix,
}

/// What each block does by itself.
struct LocalSets {
    /// It computes the expression before it blocks it.
    uses: BitMatrix,
    /// It may change the value.
    kills: BitMatrix,
    /// It kills the expression, or the expression may not move up through it.
    blocks: BitMatrix,
}

impl LazyCodeMotion {
    /// About how many tables of blocks by expressions it needs.
    pub const TABLE_COUNT: usize = 24;

    pub fn new(
        graph: &MotionGraph,
        module: &Module,
        mut observe: impl FnMut(MotionProblem, Step),
    ) -> LazyCodeMotion {
        let LocalSets {
            uses,
            kills,
            blocks,
        } = LocalSets::new(graph, module);
        let mut solve = |which: MotionProblem, generated: BitMatrix, killed: BitMatrix| {
            let problem = Problem {
                direction: which.direction(),
                meet: which.meet(),
                width: graph.expressions.first.len(),
                generated,
                killed,
                boundary: Vec::new(),
            };
            let solution =
                problem.solve_in_steps(&graph.func, &graph.cfg, |step| observe(which, step));
            SolvedProblem { problem, solution }
        };
        let minus = |one: &BitMatrix, other: &BitMatrix| combine(graph, one, other, |a, b| a & !b);
        let union = |one: &BitMatrix, other: &BitMatrix| combine(graph, one, other, |a, b| a | b);
        let both = |one: &BitMatrix, other: &BitMatrix| combine(graph, one, other, |a, b| a & b);

        // in = use ∪ (out − kill)
        let anticipated = solve(MotionProblem::Anticipated, uses.clone(), blocks);

        // out = (anticipated.in ∪ in) − kill
        let generated = minus(&anticipated.solution.ins, &kills);
        let available = solve(MotionProblem::Available, generated, kills);
        let earliest = minus(&anticipated.solution.ins, &available.solution.ins);

        // out = (earliest ∪ in) − use
        let generated = minus(&earliest, &uses);
        let postponable = solve(MotionProblem::Postponable, generated, uses.clone());
        let possible = union(&earliest, &postponable.solution.ins);
        let can_wait = minus(&in_all_successors(graph, &possible), &uses);
        let latest = minus(&possible, &can_wait);

        // in = (use ∪ out) − latest
        let used = solve(MotionProblem::Used, minus(&uses, &latest), latest.clone());
        let inserted = both(&latest, &used.solution.outs);
        // A computation that is latest, and whose value nothing else uses, stays as it is.
        let replaced = minus(&uses, &minus(&latest, &inserted));

        LazyCodeMotion {
            anticipated,
            available,
            earliest,
            postponable,
            latest,
            used,
            inserted,
            replaced,
        }
    }
}

impl MotionProblem {
    fn direction(self) -> Direction {
        match self {
            MotionProblem::Anticipated | MotionProblem::Used => Direction::Backward,
            MotionProblem::Available | MotionProblem::Postponable => Direction::Forward,
        }
    }

    fn meet(self) -> Meet {
        match self {
            MotionProblem::Used => Meet::Union,
            _ => Meet::Intersection,
        }
    }
}

/// Applies an operation on sets in each block, 64 expressions at a time.
fn combine(
    graph: &MotionGraph,
    one: &BitMatrix,
    other: &BitMatrix,
    operation: impl Fn(u64, u64) -> u64,
) -> BitMatrix {
    let mut result = one.clone();
    for &block in &graph.func.layout {
        let others = other.row(block).words();
        for (word, &other) in result.words_mut(block).iter_mut().zip(others) {
            *word = operation(*word, other);
        }
    }
    result
}

/// For each block, the intersection of its successors' sets.
fn in_all_successors(graph: &MotionGraph, sets: &BitMatrix) -> BitMatrix {
    let mut result = sets.clone();
    for &block in &graph.func.layout {
        let words = result.words_mut(block);
        words.fill(u64::MAX);
        for &next in graph.cfg.successors(block) {
            for (word, other) in words.iter_mut().zip(sets.row(next).words()) {
                *word &= other;
            }
        }
    }
    result
}

impl LocalSets {
    fn new(graph: &MotionGraph, module: &Module) -> LocalSets {
        let func = &graph.func;
        let empty = || BitMatrix::new(func.blocks.len(), graph.expressions.first.len());
        let mut sets = LocalSets {
            uses: empty(),
            kills: empty(),
            blocks: empty(),
        };
        for &exposed in &graph.uses {
            sets.uses.insert(graph.block_of(exposed), exposed.bit);
        }

        let mut reads = Vec::new();
        let mut with_effects = Vec::new();
        for (bit, &id) in graph.expressions.first.iter().enumerate() {
            func[id].for_each_use(|var| reads.push((var, bit)));
            let effects = func[id].effects(func.settings.float);
            if !effects.is_empty() {
                with_effects.push((bit, effects));
            }
        }
        let mut readers: Groups<Var, usize> = Groups::default();
        readers.fill(func.vars.len(), reads.iter().copied());

        for &block in &func.layout {
            let mut assigned = Vec::new();
            let mut block_effects = Effects::empty();
            for id in func.insts(block) {
                func[id].for_each_result(|&var| assigned.push(var));
                block_effects |= effects_of(&func[id], module, func.settings.float);
            }
            if may_repeat(graph, block) {
                block_effects |= Effects::MAY_NOT_RETURN;
            }
            assigned.sort_unstable();
            assigned.dedup();
            for &bit in assigned.iter().flat_map(|&var| &readers[var]) {
                sets.kills.insert(block, bit);
                sets.blocks.insert(block, bit);
            }
            for &(bit, effects) in &with_effects {
                if !may_cross(effects & Effects::READS, block_effects) {
                    sets.kills.insert(block, bit);
                }
                if !may_cross(effects, block_effects) {
                    sets.blocks.insert(block, bit);
                }
            }
        }
        sets
    }
}

/// Whether the block leads to the empty block on an edge that closes a cycle. A run that never ends passes such a
/// block again and again.
fn may_repeat(graph: &MotionGraph, block: Block) -> bool {
    let cfg = &graph.cfg;
    let goes_back = |&middle: &Block| {
        let mut targets = cfg.successors(middle).iter();
        targets.any(|&target| cfg.rank(target) <= cfg.rank(middle))
    };
    cfg.successors(block).iter().any(goes_back)
}
