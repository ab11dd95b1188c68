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

use crate::probability::{BranchPredictor, is_cold};
use crate::{Cfg, Loops, refill};
use index_vec::IndexVec;
use limpide_ir::{Block, Function, Module};

/// No loop is assumed to have more iterations than this.
const MAX_TRIP_COUNT: f32 = 50.0;
/// Loops nested deeper are assumed to run once.
const MAX_DEPTH: u32 = 12;
/// Keeps the end of a long chain of tests from underflowing to zero.
const MIN_FREQUENCY: f32 = 1e-9;

#[derive(Clone, Debug, Default)]
pub struct Frequencies {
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
        for &block in cfg.reverse_postorder() {
            predictor.predict(block, &mut self.probabilities[cfg.edges(block)]);
        }
        refill(&mut self.blocks, cfg.block_bound(), 0.0);
        refill(&mut self.trip_counts, cfg.block_bound(), 1.0);
        for id in loops.all() {
            let header = loops.header(id);
            if loops.depth(header) <= MAX_DEPTH {
                let returning = self.propagate(loops.blocks(id), cfg);
                let leaving = (1.0 - returning).max(1.0 / MAX_TRIP_COUNT);
                self.trip_counts[header] = 1.0 / leaving;
            }
        }
        self.propagate(cfg.reverse_postorder(), cfg);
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
            let frequency = (self.blocks[block] * self.trip_counts[block]).max(MIN_FREQUENCY);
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

    /// Whether every path from the block meets a cold or `noreturn` call, or a trap.
    #[inline]
    pub fn is_cold(&self, block: Block) -> bool {
        self.cold[block]
    }
}
