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

use crate::{Groups, refill};
use index_vec::IndexVec;
use limpide_ir::{Block, Function};
use std::ops::Range;

const UNREACHED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct BlockEdges {
    /// The block's edges have the numbers `first_edge..edge_end`.
    first_edge: u32,
    edge_end: u32,
    /// Its position in the reverse postorder.
    rank: u32,
    /// The last block found to have an edge to this one, which tells a repeated edge.
    last_source: u32,
}

const NO_EDGES: BlockEdges = BlockEdges {
    first_edge: 0,
    edge_end: 0,
    rank: UNREACHED,
    last_source: u32::MAX,
};

/// A block as the depth-first search first met it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Discovery {
    pub block: Block,
    /// The position in the preorder of the block that the search came from.
    pub parent: u32,
}

/// A block whose edges the search is still following.
#[derive(Clone, Copy, Debug)]
struct OpenBlock {
    /// Its position in the preorder.
    position: u32,
    /// The end of the edges that are left.
    edge_end: u32,
}

/// Several edges between the same two blocks count as one.
#[derive(Clone, Debug, Default)]
pub struct Cfg {
    nodes: IndexVec<Block, BlockEdges>,
    /// The two ends of each edge.
    sources: Vec<Block>,
    targets: Vec<Block>,
    predecessors: Groups<Block, Block>,
    reverse_postorder: Vec<Block>,
    pub(crate) preorder: Vec<Discovery>,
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
        let mut reversed = Cfg::default();
        for block in self.nodes.indices().chain([exit]) {
            let targets = if block == exit {
                exits
            } else {
                self.predecessors(block)
            };
            let first_edge = reversed.targets.len() as u32;
            reversed.targets.extend(targets);
            reversed.sources.resize(reversed.targets.len(), block);
            reversed.nodes.push(BlockEdges {
                first_edge,
                edge_end: reversed.targets.len() as u32,
                ..NO_EDGES
            });
        }
        reversed.finish(exit);
        reversed
    }

    pub fn compute(&mut self, func: &Function) {
        refill(&mut self.nodes, func.blocks.len(), NO_EDGES);
        self.sources.clear();
        self.targets.clear();
        for &block in &func.layout {
            self.nodes[block].first_edge = self.targets.len() as u32;
            func[func.terminator(block)].for_each_successor(|&target| {
                let is_repeated = self.nodes[target].last_source == block.raw();
                if !is_repeated {
                    self.nodes[target].last_source = block.raw();
                    self.sources.push(block);
                    self.targets.push(target);
                }
            });
            self.nodes[block].edge_end = self.targets.len() as u32;
        }
        self.finish(func.entry());
    }

    /// Derives the predecessors and the orders from the edges.
    fn finish(&mut self, entry: Block) {
        let reversed_edges = self
            .targets
            .iter()
            .copied()
            .zip(self.sources.iter().copied());
        self.predecessors.fill(self.nodes.len(), reversed_edges);
        self.search(entry);
    }

    /// Follows each block's last edge first, so that the reverse postorder resembles the source's order.
    fn search(&mut self, entry: Block) {
        self.reverse_postorder.clear();
        self.preorder.clear();
        self.discover(entry, 0);
        while let Some(open) = self.stack.last_mut() {
            let position = open.position;
            let block = self.preorder[position as usize].block;
            if open.edge_end == self.nodes[block].first_edge {
                self.reverse_postorder.push(block);
                self.stack.pop();
                continue;
            }
            open.edge_end -= 1;
            let target = self.targets[open.edge_end as usize];
            if !self.is_reachable(target) {
                self.discover(target, position);
            }
        }
        self.reverse_postorder.reverse();
        for (rank, &block) in self.reverse_postorder.iter().enumerate() {
            self.nodes[block].rank = rank as u32;
        }
    }

    #[inline]
    fn discover(&mut self, block: Block, parent: u32) {
        // Any rank marks it as reached. The true one is known only at the end.
        self.nodes[block].rank = 0;
        self.stack.push(OpenBlock {
            position: self.preorder.len() as u32,
            edge_end: self.nodes[block].edge_end,
        });
        self.preorder.push(Discovery { block, parent });
    }

    /// Follows the removal of the unreachable blocks from the function, without reading it again.
    pub fn drop_unreachable(&mut self) {
        for node in &mut self.nodes {
            if node.rank == UNREACHED {
                node.edge_end = node.first_edge;
            }
        }
        let reversed_edges = self
            .targets
            .iter()
            .copied()
            .zip(self.sources.iter().copied());
        let remaining = reversed_edges.filter(|&(_, source)| self.nodes[source].rank != UNREACHED);
        self.predecessors.fill(self.nodes.len(), remaining);
    }

    /// In the order in which the terminator first names them.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        &self.targets[self.edges(block)]
    }

    /// In layout order, unreachable ones included.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block]
    }

    /// The numbers of the edges to [`Cfg::successors`], for side tables of [`Cfg::edge_count`] entries.
    #[inline]
    pub fn edges(&self, block: Block) -> Range<usize> {
        self.nodes[block].first_edge as usize..self.nodes[block].edge_end as usize
    }

    /// Whether an edge leads back to the block from a reachable one, as to a loop's header.
    #[inline]
    pub fn closes_cycle(&self, block: Block) -> bool {
        self.predecessors(block)
            .iter()
            .any(|&source| self.is_reachable(source) && self.rank(source) >= self.rank(block))
    }

    pub fn has_cycle(&self) -> bool {
        self.reverse_postorder
            .iter()
            .any(|&block| self.closes_cycle(block))
    }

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
