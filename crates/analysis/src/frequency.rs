//! How often each block and edge runs, estimated from branch probabilities as in Wu and Larus (1994).
//!
//! Each loop is first run once on its own, innermost first, to learn how much of its flow comes round again;
//! the last run covers the function. The cost is the number of edges times the depth of loops, which is capped.

use crate::probability::{Guesser, is_cold};
use crate::{Cfg, Loops, refill};
use index_vec::IndexVec;
use limpide_ir::{Block, Function, Module};

/// No loop is assumed to go round more often than this.
const MAX_TRIPS: f32 = 50.0;
/// Loops nested deeper are assumed to run once.
const MAX_DEPTH: u32 = 12;
/// Keeps the end of a long chain of tests from underflowing to zero.
const MIN_FREQUENCY: f32 = 1e-9;

#[derive(Clone, Debug, Default)]
pub struct Frequencies {
    blocks: IndexVec<Block, f32>,
    /// For a header, how often it runs each time its loop is entered; 1 for any other block.
    trips: IndexVec<Block, f32>,
    cold: IndexVec<Block, bool>,
    probabilities: Vec<f32>,
}

impl Frequencies {
    pub fn compute(&mut self, func: &Function, module: &Module, cfg: &Cfg, loops: &Loops) {
        self.find_cold_blocks(func, module, cfg);
        self.probabilities.clear();
        self.probabilities.resize(cfg.edge_count(), 0.0);
        let guesser = Guesser {
            func,
            module,
            cfg,
            loops,
            cold: &self.cold,
        };
        for &block in cfg.reverse_postorder() {
            guesser.share(block, &mut self.probabilities[cfg.edges(block)]);
        }
        refill(&mut self.blocks, cfg.block_bound(), 0.0);
        refill(&mut self.trips, cfg.block_bound(), 1.0);
        for id in loops
            .all()
            .filter(|&id| loops.depth(loops.header(id)) <= MAX_DEPTH)
        {
            let again = self.propagate(loops.blocks(id), cfg);
            self.trips[loops.header(id)] = 1.0 / (1.0 - again).max(1.0 / MAX_TRIPS);
        }
        self.propagate(cfg.reverse_postorder(), cfg);
    }

    /// Coldness spreads backwards to blocks that lead nowhere else, unless they are on a cycle: a program may well
    /// do its work in a loop and then call `exit`.
    fn find_cold_blocks(&mut self, func: &Function, module: &Module, cfg: &Cfg) {
        refill(&mut self.cold, cfg.block_bound(), false);
        for &block in cfg.reverse_postorder().iter().rev() {
            let successors = cfg.successors(block);
            let doomed = !successors.is_empty() && successors.iter().all(|&next| self.cold[next]);
            self.cold[block] = doomed || is_cold(func, module, block);
        }
    }

    /// Sends one unit of flow from the first block of a region, and tells how much returns to it.
    fn propagate(&mut self, region: &[Block], cfg: &Cfg) -> f32 {
        region.iter().for_each(|&block| self.blocks[block] = 0.0);
        self.blocks[region[0]] = 1.0;
        let mut again = 0.0;
        for &block in region {
            let frequency = (self.blocks[block] * self.trips[block]).max(MIN_FREQUENCY);
            self.blocks[block] = frequency;
            for (&next, probability) in cfg
                .successors(block)
                .iter()
                .zip(&self.probabilities[cfg.edges(block)])
            {
                if next == region[0] {
                    again += frequency * probability;
                } else if cfg.rank(next) > cfg.rank(block) {
                    self.blocks[next] += frequency * probability;
                }
            }
        }
        again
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
