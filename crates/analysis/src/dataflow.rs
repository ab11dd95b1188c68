//! The worklist solver that all bit-set dataflow problems share.
//!
//! A block's transfer function is `generated ∪ (x − killed)`. The worklist is a queue that starts with every block,
//! in reverse postorder for a forward problem and in postorder for a backward one. Unreachable blocks come last.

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
        observe: impl FnMut(Step),
    ) -> Solution {
        self.iterate(func, cfg, usize::MAX, observe)
            .expect("there is no limit")
    }

    /// Gives up after the work of this many passes over the graph. Loops that nest deeply may need one for each level.
    pub fn solve_within(&self, func: &Function, cfg: &Cfg, passes: usize) -> Option<Solution> {
        self.iterate(
            func,
            cfg,
            passes * (cfg.edge_count() + func.layout.len()),
            |_| {},
        )
    }

    /// The `budget` counts the blocks that are evaluated and the edges that they meet.
    fn iterate(
        &self,
        func: &Function,
        cfg: &Cfg,
        mut budget: usize,
        mut observe: impl FnMut(Step),
    ) -> Option<Solution> {
        let forward = self.direction == Direction::Forward;
        let boundary = self.words_of(self.boundary.iter().copied());
        let initial = self.words_of(
            0..if self.meet == Meet::Intersection {
                self.width
            } else {
                0
            },
        );
        let mut met = BitMatrix::new(func.blocks.len(), self.width);
        let mut passed = met.clone();
        let mut worklist = self.first_worklist(func, cfg);
        let mut queued = FixedBitSet::with_capacity(func.blocks.len());
        for &block in &worklist {
            queued.insert(block.index());
            passed.words_mut(block).copy_from_slice(&initial);
        }
        while let Some(block) = worklist.pop_front() {
            queued.remove(block.index());
            let (before, after) = (cfg.predecessors(block), cfg.successors(block));
            let (sources, dependents) = if forward {
                (before, after)
            } else {
                (after, before)
            };
            budget = budget.checked_sub(1 + sources.len())?;
            let is_boundary = if forward {
                block == func.entry()
            } else {
                sources.is_empty()
            };
            let input = met.words_mut(block);
            input.copy_from_slice(if is_boundary { &boundary } else { &initial });
            sources
                .iter()
                .for_each(|&source| self.meet_into(input, passed.row(source)));
            let changed = self.transfer(block, input, passed.words_mut(block));
            if changed {
                worklist.extend(dependents.iter().filter(|next| !queued.put(next.index())));
            }
            let (ins, outs) = if forward {
                (&met, &passed)
            } else {
                (&passed, &met)
            };
            observe(Step {
                block,
                ins: ins.row(block),
                outs: outs.row(block),
                changed,
                worklist: &worklist,
            });
        }
        Some(if forward {
            Solution {
                ins: met,
                outs: passed,
            }
        } else {
            Solution {
                ins: passed,
                outs: met,
            }
        })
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
        facts.for_each(|fact| words[fact / 64] |= 1 << (fact % 64));
        words
    }

    fn meet_into(&self, words: &mut [u64], other: BitRow) {
        let pairs = words.iter_mut().zip(other.words());
        match self.meet {
            Meet::Union => pairs.for_each(|(word, other)| *word |= other),
            Meet::Intersection => pairs.for_each(|(word, other)| *word &= other),
        }
    }

    /// Tells whether `output` changed.
    fn transfer(&self, block: Block, input: &[u64], output: &mut [u64]) -> bool {
        let effects = self
            .generated
            .row(block)
            .words()
            .iter()
            .zip(self.killed.row(block).words());
        let mut difference = 0;
        for ((output, input), (generated, killed)) in output.iter_mut().zip(input).zip(effects) {
            let new = generated | input & !killed;
            difference |= std::mem::replace(output, new) ^ new;
        }
        difference != 0
    }
}
