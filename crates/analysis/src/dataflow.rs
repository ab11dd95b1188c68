//! The iterative worklist solver that all bit-set dataflow problems share (Kildall, 1973).
//!
//! For a forward problem it solves these equations. A backward problem swaps `in` with `out`, and
//! predecessors with successors.
//!
//! ```text
//! in[b]  = the meet of out[p], over the predecessors p of b
//! out[b] = generated[b] ∪ (in[b] − killed[b])
//! ```
//!
//! The worklist is a queue that starts with every block: in reverse postorder for a forward problem,
//! and in postorder for a backward one. Unreachable blocks come last. When a block's result changes,
//! the blocks that depend on it join the queue again.

use crate::{BitMatrix, BitRow, Cfg};
use fixedbitset::FixedBitSet;
use limpide_ir::{Block, Function};
use std::collections::VecDeque;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meet {
    /// A fact holds if it does on some path: the least fixed point.
    Union,
    /// A fact holds if it does on every path: the greatest fixed point.
    Intersection,
}

/// Facts are the numbers below `width`.
#[derive(Clone, Debug)]
pub struct Problem {
    pub direction: Direction,
    pub meet: Meet,
    pub width: usize,
    pub generated: BitMatrix,
    pub killed: BitMatrix,
    /// What holds on entering the function, or for a backward problem on leaving it.
    pub boundary: Vec<usize>,
}

/// What holds at the top (`ins`) and the bottom (`outs`) of each block, whatever the direction.
#[derive(Clone, Debug, Default)]
pub struct Solution {
    pub ins: BitMatrix,
    pub outs: BitMatrix,
}

impl Solution {
    /// The sets that the transfer functions read, and those that they write.
    fn inputs_and_outputs(&mut self, direction: Direction) -> (&mut BitMatrix, &mut BitMatrix) {
        match direction {
            Direction::Forward => (&mut self.ins, &mut self.outs),
            Direction::Backward => (&mut self.outs, &mut self.ins),
        }
    }
}

/// The blocks next to one block, as facts flow.
struct FlowNeighbours<'a> {
    sources: &'a [Block],
    dependents: &'a [Block],
    /// Whether facts enter the function here.
    is_boundary: bool,
}

/// One block taken off the worklist and evaluated.
pub struct Step<'a> {
    pub block: Block,
    pub ins: BitRow<'a>,
    pub outs: BitRow<'a>,
    /// Whether the set that the block passes on has changed.
    pub changed: bool,
    /// What remains to be done.
    pub worklist: &'a VecDeque<Block>,
}

impl Problem {
    /// A problem in which nothing is generated or killed yet.
    pub fn new(func: &Function, direction: Direction, meet: Meet, width: usize) -> Problem {
        let empty = || BitMatrix::new(func.blocks.len(), width);
        Problem {
            direction,
            meet,
            width,
            generated: empty(),
            killed: empty(),
            boundary: Vec::new(),
        }
    }

    pub fn solve(&self, func: &Function, cfg: &Cfg) -> Solution {
        self.solve_in_steps(func, cfg, |_| {})
    }

    pub fn solve_in_steps(
        &self,
        func: &Function,
        cfg: &Cfg,
        mut observe: impl FnMut(Step),
    ) -> Solution {
        let boundary = self.words_of(self.boundary.iter().copied());
        // The top of the lattice: meeting it with a set gives that set.
        let top = match self.meet {
            Meet::Union => self.words_of(std::iter::empty()),
            Meet::Intersection => self.words_of(0..self.width),
        };
        let mut solution = Solution {
            ins: BitMatrix::new(func.blocks.len(), self.width),
            outs: BitMatrix::new(func.blocks.len(), self.width),
        };
        let mut worklist = self.first_worklist(func, cfg);
        let mut queued = FixedBitSet::with_capacity(func.blocks.len());
        for &block in &worklist {
            queued.insert(block.index());
            let (_, outputs) = solution.inputs_and_outputs(self.direction);
            outputs.words_mut(block).copy_from_slice(&top);
        }

        while let Some(block) = worklist.pop_front() {
            queued.remove(block.index());
            let neighbours = self.neighbours(func, cfg, block);

            let (inputs, outputs) = solution.inputs_and_outputs(self.direction);
            let input = inputs.words_mut(block);
            input.copy_from_slice(if neighbours.is_boundary {
                &boundary
            } else {
                &top
            });
            for &source in neighbours.sources {
                self.meet_into(input, outputs.row(source));
            }
            let changed = self.transfer(block, input, outputs.words_mut(block));
            if changed {
                for &dependent in neighbours.dependents {
                    if !queued.contains(dependent.index()) {
                        queued.insert(dependent.index());
                        worklist.push_back(dependent);
                    }
                }
            }
            observe(Step {
                block,
                ins: solution.ins.row(block),
                outs: solution.outs.row(block),
                changed,
                worklist: &worklist,
            });
        }
        solution
    }

    fn neighbours<'a>(&self, func: &Function, cfg: &'a Cfg, block: Block) -> FlowNeighbours<'a> {
        match self.direction {
            Direction::Forward => FlowNeighbours {
                sources: cfg.predecessors(block),
                dependents: cfg.successors(block),
                is_boundary: block == func.entry(),
            },
            Direction::Backward => FlowNeighbours {
                sources: cfg.successors(block),
                dependents: cfg.predecessors(block),
                is_boundary: cfg.successors(block).is_empty(),
            },
        }
    }

    fn first_worklist(&self, func: &Function, cfg: &Cfg) -> VecDeque<Block> {
        let mut order = cfg.reverse_postorder().to_vec();
        if self.direction == Direction::Backward {
            order.reverse();
        }
        order.extend(
            func.layout
                .iter()
                .filter(|&&block| !cfg.is_reachable(block)),
        );
        order.into()
    }

    fn words_of(&self, facts: impl Iterator<Item = usize>) -> Vec<u64> {
        let mut words = vec![0; self.width.div_ceil(64)];
        for fact in facts {
            words[fact / 64] |= 1 << (fact % 64);
        }
        words
    }

    fn meet_into(&self, words: &mut [u64], other: BitRow) {
        for (word, other) in words.iter_mut().zip(other.words()) {
            match self.meet {
                Meet::Union => *word |= other,
                Meet::Intersection => *word &= other,
            }
        }
    }

    /// Applies a block's transfer function, 64 facts at a time. Tells whether `output` changed.
    fn transfer(&self, block: Block, input: &[u64], output: &mut [u64]) -> bool {
        let generated = self.generated.row(block).words();
        let killed = self.killed.row(block).words();
        let mut changed = false;
        for index in 0..output.len() {
            let new = generated[index] | (input[index] & !killed[index]);
            changed |= new != output[index];
            output[index] = new;
        }
        changed
    }
}
