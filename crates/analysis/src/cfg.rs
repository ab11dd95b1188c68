//! The control-flow graph (CFG): each block's successors and predecessors, and a depth-first order.
//!
//! ```text
//!     A              postorder            D C B A
//!    ↙ ↘             reverse postorder    A B C D
//!   B   C
//!    ↘ ↙             In reverse postorder a block comes after all its predecessors,
//!     D              except those that reach it by closing a cycle.
//! ```
//!
//! Linear in the edges.

use crate::refill;
use index_vec::IndexVec;
use limpide_ir::{Block, Function, Inst};
use std::ops::Range;

const UNREACHED: u32 = u32::MAX;
/// The ranks during the search, of a block whose edges it is still following, and of one that it has left.
const OPEN: u32 = u32::MAX - 1;
const CLOSED: u32 = 0;

#[derive(Clone, Copy, Debug)]
struct BlockEdges {
    /// The block's edges have the numbers `first_edge..edge_end`.
    first_edge: u32,
    edge_end: u32,
    /// Its predecessors are `sources[first_source..source_end]`. Until they are placed, `source_end` counts them.
    first_source: u32,
    source_end: u32,
    /// Its position in the reverse postorder.
    rank: u32,
    closes_cycle: bool,
}

const NO_EDGES: BlockEdges = BlockEdges {
    first_edge: 0,
    edge_end: 0,
    first_source: 0,
    source_end: 0,
    rank: UNREACHED,
    closes_cycle: false,
};

/// A block whose edges the search is still following.
#[derive(Clone, Copy, Debug)]
struct OpenBlock {
    block: Block,
    /// The edges that are left.
    first_edge: u32,
    edge_end: u32,
}

/// Several edges between the same two blocks count as one.
#[derive(Clone, Debug, Default)]
pub struct Cfg {
    nodes: IndexVec<Block, BlockEdges>,
    /// The target of each edge, grouped by source, and the source of each, grouped by target.
    targets: Vec<Block>,
    sources: Vec<Block>,
    reverse_postorder: Vec<Block>,
    has_cycle: bool,
    stack: Vec<OpenBlock>,
}

impl Cfg {
    pub fn new(func: &Function) -> Cfg {
        let mut cfg = Cfg::default();
        cfg.compute(func);
        cfg
    }

    /// The graph with every edge turned round, whose dominators are the *post-dominators*. Its entry is a new block,
    /// numbered [`Cfg::block_bound`], that leads to each of `exits`.
    pub fn reversed(&self, exits: &[Block]) -> Cfg {
        let exit = Block::new(self.block_bound());
        let blocks: Vec<Block> = self.nodes.indices().chain([exit]).collect();
        let mut reversed = Cfg::default();
        for &block in &blocks {
            let targets = if block == exit {
                exits
            } else {
                self.predecessors(block)
            };
            let first_edge = reversed.targets.len() as u32;
            reversed.targets.extend(targets);
            reversed.nodes.push(BlockEdges {
                first_edge,
                edge_end: reversed.targets.len() as u32,
                ..NO_EDGES
            });
        }
        reversed.find_predecessors(&blocks);
        reversed.search(exit);
        reversed
    }

    pub fn compute(&mut self, func: &Function) {
        refill(&mut self.nodes, func.blocks.len(), NO_EDGES);
        self.targets.clear();
        // For each block, the last one found to have an edge to it. Only a switch or its like needs this.
        let mut last_sources = IndexVec::new();
        for &block in &func.layout {
            let first_edge = self.targets.len() as u32;
            match func[func.terminator(block)] {
                Inst::Jump(target) => self.targets.push(target),
                Inst::Branch {
                    then, otherwise, ..
                } if then != otherwise => self.targets.extend([then, otherwise]),
                Inst::Return(_) => {}
                ref end => self.add_distinct_edges(block, end, &mut last_sources),
            }
            let node = &mut self.nodes[block];
            node.first_edge = first_edge;
            node.edge_end = self.targets.len() as u32;
        }
        self.find_predecessors(&func.layout);
        self.search(func.entry());
    }

    fn add_distinct_edges(
        &mut self,
        block: Block,
        end: &Inst,
        last_sources: &mut IndexVec<Block, Option<Block>>,
    ) {
        end.for_each_successor(|&target| {
            last_sources.resize(self.nodes.len(), None);
            let last_source = last_sources[target].replace(block);
            if last_source != Some(block) {
                self.targets.push(target);
            }
        });
    }

    /// Sorts the edges by their targets, with a counting sort.
    fn find_predecessors(&mut self, blocks: &[Block]) {
        let nodes = self.nodes.as_mut_slice();
        let targets = self.targets.as_slice();
        for &target in targets {
            nodes[target].source_end += 1;
        }
        let mut total = 0;
        for node in nodes.iter_mut() {
            let count = node.source_end;
            node.first_source = total;
            node.source_end = total;
            total += count;
        }
        self.sources.resize(targets.len(), blocks[0]);
        let sources = self.sources.as_mut_slice();
        for &block in blocks {
            for edge in nodes[block].first_edge..nodes[block].edge_end {
                let target = &mut nodes[targets[edge as usize]];
                sources[target.source_end as usize] = block;
                target.source_end += 1;
            }
        }
    }

    /// Follows each block's last edge first, so that the reverse postorder resembles the source's order.
    fn search(&mut self, entry: Block) {
        let nodes = self.nodes.as_mut_slice();
        let targets = self.targets.as_slice();
        let mut stack = std::mem::take(&mut self.stack);
        let mut order = std::mem::take(&mut self.reverse_postorder);
        order.clear();
        self.has_cycle = false;
        let open = |block, node: &mut BlockEdges| {
            node.rank = OPEN;
            OpenBlock {
                block,
                first_edge: node.first_edge,
                edge_end: node.edge_end,
            }
        };
        let mut current = open(entry, &mut nodes[entry]);
        loop {
            if current.edge_end == current.first_edge {
                nodes[current.block].rank = CLOSED;
                order.push(current.block);
                let Some(parent) = stack.pop() else { break };
                current = parent;
                continue;
            }
            current.edge_end -= 1;
            let target = targets[current.edge_end as usize];
            let node = &mut nodes[target];
            if node.rank == UNREACHED {
                stack.push(current);
                current = open(target, node);
            } else if node.rank == OPEN {
                node.closes_cycle = true;
                self.has_cycle = true;
            }
        }
        order.reverse();
        for (rank, &block) in order.iter().enumerate() {
            nodes[block].rank = rank as u32;
        }
        self.reverse_postorder = order;
        self.stack = stack;
    }

    /// Follows the removal of the unreachable blocks from the function, without reading it again.
    pub fn drop_unreachable(&mut self) {
        let nodes = self.nodes.as_mut_slice();
        let sources = self.sources.as_mut_slice();
        for block in nodes.indices() {
            let node = nodes[block];
            let mut kept_end = node.first_source;
            for index in node.first_source..node.source_end {
                let source = sources[index as usize];
                if nodes[source].rank != UNREACHED {
                    sources[kept_end as usize] = source;
                    kept_end += 1;
                }
            }
            nodes[block].source_end = kept_end;
            if node.rank == UNREACHED {
                nodes[block].edge_end = node.first_edge;
            }
        }
    }

    /// In the order in which the terminator first names them.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        &self.targets[self.edges(block)]
    }

    /// In layout order, unreachable ones included.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        let node = &self.nodes[block];
        &self.sources[node.first_source as usize..node.source_end as usize]
    }

    /// The numbers of the edges to [`Cfg::successors`], for side tables of [`Cfg::edge_count`] entries.
    #[inline]
    pub fn edges(&self, block: Block) -> Range<usize> {
        self.nodes[block].first_edge as usize..self.nodes[block].edge_end as usize
    }

    /// Whether an edge leads back to the block from a reachable one, as to a loop's header.
    #[inline]
    pub fn closes_cycle(&self, block: Block) -> bool {
        self.nodes[block].closes_cycle
    }

    #[inline]
    pub fn has_cycle(&self) -> bool {
        self.has_cycle
    }

    #[inline]
    pub fn edge_count(&self) -> usize {
        self.targets.len()
    }

    /// The size of a side table of blocks.
    #[inline]
    pub fn block_bound(&self) -> usize {
        self.nodes.len()
    }

    /// The reachable blocks, each before its successors unless the edge closes a cycle.
    #[inline]
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.reverse_postorder
    }

    /// A block's position in the reverse postorder; `u32::MAX` if it is unreachable.
    #[inline]
    pub fn rank(&self, block: Block) -> u32 {
        self.nodes[block].rank
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.nodes[block].rank != UNREACHED
    }
}
