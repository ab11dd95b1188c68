//! The blocks that can run, and a rough picture of their loops.
//!
//! A block's *rank* is its place among those blocks. A loop is taken to be all the ranks that a
//! backward jump spans, which is exact for structured code and errs on the safe side for the rest.
//! Loops that overlap form one *region*.

use index_vec::IndexVec;
use limpide_ir::{Block, Function, GlobalId, Inst, Operand, Test, fold};

const UNREACHED: u32 = u32::MAX;
/// Stands for a rank until the blocks are numbered.
const REACHED: u32 = 0;
const MAX_HOPS: usize = 4;

/// Which of the blocks that only jump elsewhere are passed over.
#[derive(Clone, Copy)]
pub enum JumpThreading {
    Everywhere,
    /// Only the landing blocks of a computed `goto`, which stand for no line of the source. A
    /// debugger can still stop at every other.
    ComputedGotoOnly,
}

/// A label whose address is taken. These are ordered by `rank`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct RankedLabel {
    pub rank: u32,
    pub global: GlobalId,
}

#[derive(Clone, Copy)]
pub struct RankedBlock {
    pub block: Block,
    /// The lowest and highest ranks that jump here.
    pub first_source: u32,
    pub last_source: u32,
    pub loop_depth: u32,
    /// The ranks at which the loops around the block, and all that overlap them, start and end.
    pub region_start: u32,
    pub region_end: u32,
}

/// Reused from function to function.
#[derive(Default)]
pub struct RankedFlow {
    pub ranked: Vec<RankedBlock>,
    /// Sorted.
    pub labels: Vec<RankedLabel>,
    destinations: IndexVec<Block, Block>,
    ranks: IndexVec<Block, u32>,
    /// Each edge that can be taken, as its source and its target.
    edges: Vec<(Block, Block)>,
    /// For each rank, how many loops end with it.
    loops_ending: Vec<u32>,
}

/// Where control is after at most `hops` blocks that only jump.
#[inline]
fn after_jumps(func: &Function, mut block: Block, hops: usize) -> Block {
    for _ in 0..hops {
        let Some(&Inst::Jump(next)) = func.first(block).map(|id| &func[id]) else {
            break;
        };
        block = next;
    }
    block
}

impl RankedFlow {
    pub fn compute(&mut self, func: &Function, threading: JumpThreading) {
        self.find_destinations(func, threading);
        let computed_goto = self.find_edges(func);
        self.rank_blocks(func);
        self.find_loops(computed_goto.map(|block| self.ranks[block]));

        self.labels.clear();
        if let Some(block) = computed_goto {
            let Inst::IndirectJump(jump) = &func[func.terminator(block)] else {
                unreachable!("a computed goto is an indirect jump");
            };
            for &(global, target) in &jump.targets {
                let rank = self.ranks[self.destinations[target]];
                self.labels.push(RankedLabel { rank, global });
            }
            self.labels.sort_unstable();
        }
    }

    fn find_destinations(&mut self, func: &Function, threading: JumpThreading) {
        self.destinations.clear();
        let blocks = func.blocks.indices();
        match threading {
            JumpThreading::Everywhere => {
                let threaded = blocks.map(|block| after_jumps(func, block, MAX_HOPS));
                self.destinations.extend(threaded);
            }
            JumpThreading::ComputedGotoOnly => {
                self.destinations.extend(blocks);
                for &block in &func.layout {
                    if let Inst::IndirectJump(jump) = &func[func.terminator(block)] {
                        for &(_, to) in &jump.targets {
                            self.destinations[to] = after_jumps(func, to, 1);
                        }
                    }
                }
            }
        }
    }

    /// Numbers the blocks that were reached, and notes which ranks jump to each.
    fn rank_blocks(&mut self, func: &Function) {
        self.ranked.clear();
        for &block in &func.layout {
            if self.ranks[block] != UNREACHED {
                let rank = self.ranked.len() as u32;
                self.ranks[block] = rank;
                self.ranked.push(RankedBlock {
                    block,
                    first_source: rank,
                    last_source: 0,
                    loop_depth: 0,
                    region_start: rank,
                    region_end: rank,
                });
            }
        }
        for &(from, to) in &self.edges {
            let source = self.ranks[from];
            let target = &mut self.ranked[self.ranks[to] as usize];
            target.first_source = target.first_source.min(source);
            target.last_source = target.last_source.max(source);
        }
    }

    /// Where a jump to `block` should go.
    #[inline]
    pub fn destination(&self, block: Block) -> Block {
        self.destinations[block]
    }

    /// The outcome of a test of two constants.
    #[inline]
    pub fn decided(test: &Test) -> Option<bool> {
        let (Operand::Int(_), Operand::Int(_)) = (test.left, test.right) else {
            return None;
        };
        fold::test(*test)
    }

    /// Marks the blocks that can run, and gives the one that ends in a computed `goto`.
    fn find_edges(&mut self, func: &Function) -> Option<Block> {
        self.ranks.clear();
        self.ranks.resize(func.blocks.len(), UNREACHED);
        self.edges.clear();
        // A breadth-first search, whose queue is the list of edges.
        let mut from = func.entry();
        let mut visited = 0;
        let mut computed_goto = None;
        loop {
            if self.ranks[from] == UNREACHED {
                self.ranks[from] = REACHED;
                let mut add = |&to: &Block| self.edges.push((from, self.destinations[to]));
                let terminator = &func[func.terminator(from)];
                match terminator {
                    Inst::Branch {
                        test,
                        then,
                        otherwise,
                        ..
                    } if let Some(holds) = RankedFlow::decided(test) => {
                        add(if holds { then } else { otherwise });
                    }
                    _ => terminator.for_each_successor(add),
                }
                if let Inst::IndirectJump(_) = terminator {
                    computed_goto = Some(from);
                }
            }
            let Some(&(_, to)) = self.edges.get(visited) else {
                return computed_goto;
            };
            from = to;
            visited += 1;
        }
    }

    /// All the backward jumps of the `computed_goto` count as one loop.
    fn find_loops(&mut self, computed_goto: Option<u32>) {
        self.loops_ending.clear();
        self.loops_ending.resize(self.ranked.len(), 0);
        let mut depth = 0;
        // The current region, as far as it is known.
        let mut start = 0;
        let mut end = 0;
        for (rank, block) in (0..).zip(&mut self.ranked) {
            if rank > end {
                start = rank;
                end = rank;
            }
            let is_repeat = computed_goto == Some(block.last_source)
                && self.loops_ending[block.last_source as usize] > 0;
            let is_header = rank > 0 && block.last_source >= rank;
            if is_header && !is_repeat {
                depth += 1;
                self.loops_ending[block.last_source as usize] += 1;
            }
            end = end.max(block.last_source);
            block.loop_depth = depth;
            block.region_start = start;
            depth -= self.loops_ending[rank as usize];
        }
        for rank in (1..self.ranked.len()).rev() {
            if self.ranked[rank - 1].region_start == self.ranked[rank].region_start {
                self.ranked[rank - 1].region_end = self.ranked[rank].region_end;
            }
        }
    }
}
