//! How often each block and edge runs, estimated from branch probabilities as in Wu and Larus, "Static branch
//! frequency and program profile analysis" (1994).
//!
//! One unit of flow enters the function, and each branch divides what reaches it. If a share `p` of a header's flow
//! comes back to it, the loop runs `1 + p + p² + ... = 1 / (1 - p)` times:
//!
//! ```text
//! L0: ...                         frequency 1
//! L1: if c goto L1    p = 0.9     frequency 10
//! L2: return                      frequency 1
//! ```
//!
//! So each loop is first run on its own, innermost first, to learn its `p`, and the last run covers the function.
//! The cost is the number of edges times the depth of loops, which is capped.
//!
//! With a profile the probabilities are measured ones, and a frequency times the function's calls is a count.

use crate::probability::{BranchPredictor, Evidence, is_cold};
use crate::{Cfg, Loop, Loops, refill};
use index_vec::{IndexVec, index_vec};
use limpide_ir::{Block, Function, FunctionProfile, Inst, Module};

/// No loop is guessed to have more iterations than this.
const MAX_TRIP_COUNT: f32 = 50.0;
/// A loop that starts with a `switch` of so many cases is taken for an interpreter.
const MIN_DISPATCH_CASES: usize = 32;
/// For a loop that training only ever left through a call, such as one of `exit`.
const ENDLESS_TRIP_COUNT: f32 = 1000.0;
/// Keeps a deep nest of measured loops from overflowing. No guess comes to so much.
const MAX_FREQUENCY: f32 = 1e21;
/// Loops nested deeper are assumed to run once.
const MAX_DEPTH: u32 = 12;
/// Keeps the end of a long chain of tests from underflowing to zero.
const MIN_FREQUENCY: f32 = 1e-9;

/// What a profile says of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heat {
    /// The function has no profile.
    Unknown,
    NeverRun,
    /// It ran, but too seldom to matter to the program's time.
    Lukewarm,
    Hot,
}

#[derive(Clone, Debug, Default)]
pub struct Frequencies {
    profile: Option<FunctionProfile>,
    blocks: IndexVec<Block, f32>,
    /// For a header, how often it runs each time its loop is entered; 1 for any other block.
    trip_counts: IndexVec<Block, f32>,
    cold: IndexVec<Block, bool>,
    /// Indexed by [`Cfg::edges`].
    probabilities: Vec<f32>,
}

impl Frequencies {
    pub fn compute(&mut self, func: &Function, module: &Module, cfg: &Cfg, loops: &Loops) {
        self.find_cold_blocks(func, module, cfg);
        self.probabilities.clear();
        self.probabilities.resize(cfg.edge_count(), 0.0);
        let predictor = BranchPredictor {
            func,
            module,
            cfg,
            loops,
            cold: &self.cold,
        };
        self.profile = func.profile;
        let has_run = func.profile.is_some_and(|profile| profile.calls > 0);
        let mut is_measured = has_run;
        for &block in cfg.reverse_postorder() {
            let evidence = predictor.predict(block, &mut self.probabilities[cfg.edges(block)]);
            is_measured |= evidence == Evidence::Measured;
        }
        if has_run {
            self.cold.raw.fill(false);
        }
        if is_measured {
            self.find_blocks_never_run(cfg);
        }
        refill(&mut self.blocks, cfg.block_bound(), 0.0);
        refill(&mut self.trip_counts, cfg.block_bound(), 1.0);
        for id in loops.all() {
            let header = loops.header(id);
            if loops.depth(header) <= MAX_DEPTH {
                let returning = self.propagate(loops.blocks(id), cfg);
                let leaving = if is_measured && !self.cold[header] {
                    self.measured_exits(cfg, loops, id)
                } else if is_dispatch(func, header) {
                    1.0 / MAX_TRIP_COUNT
                } else {
                    (1.0 - returning).max(1.0 / MAX_TRIP_COUNT)
                };
                self.trip_counts[header] = 1.0 / leaving;
            }
        }
        self.propagate(cfg.reverse_postorder(), cfg);
        if is_measured {
            // Whoever divides by the frequency of an edge must not meet a zero.
            for probability in &mut self.probabilities {
                *probability = probability.max(MIN_FREQUENCY);
            }
        }
    }

    /// Makes those blocks cold that can be reached only by edges that were never taken.
    fn find_blocks_never_run(&mut self, cfg: &Cfg) {
        let mut has_run: IndexVec<Block, bool> = index_vec![false; cfg.block_bound()];
        let mut pending = vec![cfg.reverse_postorder()[0]];
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut has_run[block], true) {
                continue;
            }
            let probabilities = self.probabilities(cfg, block);
            for (&next, &probability) in cfg.successors(block).iter().zip(probabilities) {
                if probability > 0.0 {
                    pending.push(next);
                }
            }
        }
        for (cold, has_run) in self.cold.iter_mut().zip(has_run) {
            *cold |= !has_run;
        }
    }

    /// The flow that leaves a loop which was just run on its own. For a long loop, `1 - p` would be lost in rounding.
    fn measured_exits(&self, cfg: &Cfg, loops: &Loops, id: Loop) -> f32 {
        let mut leaving = 0.0;
        for &block in loops.blocks(id).iter().filter(|&&block| !self.cold[block]) {
            for (next, frequency) in self.edges(cfg, block) {
                if !loops.contains(id, next) {
                    leaving += frequency;
                }
            }
        }
        if leaving > 0.0 {
            leaving.clamp(MIN_FREQUENCY, 1.0)
        } else {
            1.0 / ENDLESS_TRIP_COUNT
        }
    }

    /// Coldness spreads backwards to blocks that lead nowhere else, unless they are on a cycle: a program may well
    /// do its work in a loop and then call `exit`.
    fn find_cold_blocks(&mut self, func: &Function, module: &Module, cfg: &Cfg) {
        refill(&mut self.cold, cfg.block_bound(), false);
        for &block in cfg.reverse_postorder().iter().rev() {
            let successors = cfg.successors(block);
            let leads_to_cold =
                !successors.is_empty() && successors.iter().all(|&next| self.cold[next]);
            self.cold[block] = leads_to_cold || is_cold(func, module, block);
        }
    }

    /// Sends one unit of flow from the first block of a region, and tells how much returns to it.
    fn propagate(&mut self, region: &[Block], cfg: &Cfg) -> f32 {
        for &block in region {
            self.blocks[block] = 0.0;
        }
        let start = region[0];
        self.blocks[start] = 1.0;
        let mut returning = 0.0;
        for &block in region {
            let frequency =
                (self.blocks[block] * self.trip_counts[block]).clamp(MIN_FREQUENCY, MAX_FREQUENCY);
            self.blocks[block] = frequency;
            let probabilities = &self.probabilities[cfg.edges(block)];
            for (&next, probability) in cfg.successors(block).iter().zip(probabilities) {
                // The back edges of inner loops are passed over: their trip counts stand for them.
                if next == start {
                    returning += frequency * probability;
                } else if cfg.rank(next) > cfg.rank(block) {
                    self.blocks[next] += frequency * probability;
                }
            }
        }
        returning
    }

    /// How often a block runs in one call of the function; 0 if it is unreachable.
    #[inline]
    pub fn of(&self, block: Block) -> f32 {
        self.blocks[block]
    }

    /// The probability of each of [`Cfg::successors`].
    #[inline]
    pub fn probabilities(&self, cfg: &Cfg, block: Block) -> &[f32] {
        &self.probabilities[cfg.edges(block)]
    }

    /// Each successor, with how often the edge to it is taken in one call of the function.
    pub fn edges<'a>(
        &'a self,
        cfg: &'a Cfg,
        block: Block,
    ) -> impl Iterator<Item = (Block, f32)> + 'a {
        let taken = self
            .probabilities(cfg, block)
            .iter()
            .map(move |probability| probability * self.of(block));
        cfg.successors(block).iter().copied().zip(taken)
    }

    /// How often a loop's header runs each time that the loop is entered.
    pub fn trip_count(&self, header: Block) -> f32 {
        self.trip_counts[header]
    }

    /// About how often the block ran in training.
    pub fn count(&self, block: Block) -> Option<f32> {
        let calls = self.profile?.calls;
        Some(if self.cold[block] {
            0.0
        } else {
            calls as f32 * self.of(block)
        })
    }

    #[inline]
    pub fn heat(&self, block: Block) -> Heat {
        let Some(profile) = self.profile else {
            return Heat::Unknown;
        };
        if profile.calls == 0 || self.cold[block] {
            Heat::NeverRun
        } else if profile.calls as f32 * self.of(block) >= profile.hot_count as f32 {
            Heat::Hot
        } else {
            Heat::Lukewarm
        }
    }

    /// Whether the block never ran in training. Without a profile, whether every path from it meets a cold or
    /// `noreturn` call, or a trap.
    #[inline]
    pub fn is_cold(&self, block: Block) -> bool {
        self.cold[block]
    }
}

/// Whether a header is that of an interpreter's loop. Its handlers are full of ways out, but seldom take them.
fn is_dispatch(func: &Function, header: Block) -> bool {
    match &func[func.terminator(header)] {
        Inst::IndirectJump(_) => true,
        Inst::Switch(switch) => switch.cases.len() >= MIN_DISPATCH_CASES,
        _ => false,
    }
}
