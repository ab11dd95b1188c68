//! The blocks that can run, and a rough picture of their loops.
//!
//! A block's *rank* is its place among those blocks. A loop is taken to be all the ranks that a backward jump spans,
//! which is exact for structured code and errs on the safe side for the rest.

use index_vec::IndexVec;
use limpide_ir::{Block, Function, GlobalId, Inst, Operand, Test, fold};

const UNREACHED: u32 = u32::MAX;
const MAX_HOPS: usize = 4;

#[derive(Clone, Copy)]
pub struct Ranked {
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
pub struct Flow {
    pub ranked: Vec<Ranked>,
    /// The labels whose address is taken, each with its rank, in that order.
    pub labels: Vec<(u32, GlobalId)>,
    destinations: IndexVec<Block, Block>,
    ranks: IndexVec<Block, u32>,
    edges: Vec<(Block, Block)>,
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

impl Flow {
    /// With `skip_jumps`, a block that only jumps elsewhere is passed over. The landing blocks of a computed `goto`
    /// always are, since they stand for no line of the source.
    pub fn compute(&mut self, func: &Function, skip_jumps: bool) {
        self.destinations.clear();
        if skip_jumps {
            self.destinations.extend(
                func.blocks
                    .indices()
                    .map(|block| after_jumps(func, block, MAX_HOPS)),
            );
        } else {
            self.destinations.extend(func.blocks.indices());
            for &block in &func.layout {
                if let Inst::IndirectJump(jump) = &func[func.terminator(block)] {
                    for &(_, to) in &jump.targets {
                        self.destinations[to] = after_jumps(func, to, 1);
                    }
                }
            }
        }
        let computed_goto = self.find_edges(func);

        self.ranked.clear();
        for &block in &func.layout {
            if self.ranks[block] != UNREACHED {
                let rank = self.ranked.len() as u32;
                self.ranks[block] = rank;
                let first_source = rank;
                let last_source = 0;
                self.ranked.push(Ranked {
                    block,
                    first_source,
                    last_source,
                    loop_depth: 0,
                    region_start: rank,
                    region_end: rank,
                });
            }
        }
        for &(from, to) in &self.edges {
            let from = self.ranks[from];
            let to = &mut self.ranked[self.ranks[to] as usize];
            to.first_source = to.first_source.min(from);
            to.last_source = to.last_source.max(from);
        }
        self.find_loops(computed_goto.map(|block| self.ranks[block]));

        self.labels.clear();
        if let Some(Inst::IndirectJump(jump)) =
            computed_goto.map(|block| &func[func.terminator(block)])
        {
            self.labels.extend(
                jump.targets
                    .iter()
                    .map(|&(label, block)| (self.ranks[self.destinations[block]], label)),
            );
            self.labels.sort_unstable();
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
        let mut from = func.entry();
        let mut visited = 0;
        let mut computed_goto = None;
        loop {
            if std::mem::replace(&mut self.ranks[from], 0) == UNREACHED {
                let mut add = |&to: &Block| self.edges.push((from, self.destinations[to]));
                let terminator = &func[func.terminator(from)];
                match terminator {
                    Inst::Branch {
                        test,
                        then,
                        otherwise,
                        ..
                    } if let Some(holds) = Flow::decided(test) => {
                        add(if holds { then } else { otherwise });
                    }
                    _ => terminator.for_each_successor(add),
                }
                if let Inst::IndirectJump(_) = terminator {
                    computed_goto = Some(from);
                }
            }
            let Some(edge) = self.edges.get(visited) else {
                return computed_goto;
            };
            from = edge.1;
            visited = visited + 1;
        }
    }

    /// All the backward jumps of the `computed_goto` count as one loop.
    fn find_loops(&mut self, computed_goto: Option<u32>) {
        self.loops_ending.clear();
        self.loops_ending.resize(self.ranked.len(), 0);
        let mut depth = 0;
        let mut start = 0;
        let mut end = 0;
        for (rank, block) in (0..).zip(&mut self.ranked) {
            if rank > end {
                start = rank;
                end = rank;
            }
            let is_repeat = computed_goto == Some(block.last_source)
                && self.loops_ending[block.last_source as usize] > 0;
            if rank > 0 && block.last_source >= rank && !is_repeat {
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
