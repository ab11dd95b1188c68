//! The control-flow graph: edges both ways, and a depth-first order. Linear in the edges.

use crate::{Groups, refill};
use index_vec::IndexVec;
use limpide_ir::{Block, Function};
use std::ops::Range;

const UNREACHED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Node {
    first_edge: u32,
    edge_end: u32,
    rank: u32,
    /// The last block found to have an edge to this one, which tells a repeated edge.
    last_source: u32,
}

/// Several edges between the same two blocks count as one.
#[derive(Clone, Debug, Default)]
pub struct Cfg {
    nodes: IndexVec<Block, Node>,
    sources: Vec<Block>,
    targets: Vec<Block>,
    predecessors: Groups<Block, Block>,
    reverse_postorder: Vec<Block>,
    /// Blocks as the search first met them, each with its parent's position in this list.
    pub(crate) preorder: Vec<(Block, u32)>,
    /// Positions in `preorder`, each with the end of the edges it has yet to follow.
    stack: Vec<(u32, u32)>,
}

impl Cfg {
    pub fn new(func: &Function) -> Cfg {
        let mut cfg = Cfg::default();
        cfg.compute(func);
        cfg
    }

    pub fn compute(&mut self, func: &Function) {
        let Cfg {
            nodes,
            sources,
            targets,
            ..
        } = self;
        refill(
            nodes,
            func.blocks.len(),
            Node {
                first_edge: 0,
                edge_end: 0,
                rank: UNREACHED,
                last_source: u32::MAX,
            },
        );
        sources.clear();
        targets.clear();
        for &block in &func.layout {
            nodes[block].first_edge = targets.len() as u32;
            func[func.terminator(block)].for_each_successor(|&target| {
                if std::mem::replace(&mut nodes[target].last_source, block.raw()) != block.raw() {
                    sources.push(block);
                    targets.push(target);
                }
            });
            nodes[block].edge_end = targets.len() as u32;
        }
        self.predecessors.fill(
            func.blocks.len(),
            targets.iter().copied().zip(sources.iter().copied()),
        );
        self.search(func.entry());
    }

    /// Follows each block's last edge first, so that the reverse postorder resembles the source's order.
    fn search(&mut self, entry: Block) {
        let Cfg {
            nodes,
            targets,
            reverse_postorder,
            preorder,
            stack,
            ..
        } = self;
        reverse_postorder.clear();
        preorder.clear();
        preorder.push((entry, 0));
        nodes[entry].rank = 0;
        stack.push((0, nodes[entry].edge_end));
        while let Some((position, edge)) = stack.last_mut() {
            let block = preorder[*position as usize].0;
            if *edge == nodes[block].first_edge {
                reverse_postorder.push(block);
                stack.pop();
                continue;
            }
            *edge -= 1;
            let target = targets[*edge as usize];
            if nodes[target].rank == UNREACHED {
                nodes[target].rank = 0;
                preorder.push((target, *position));
                stack.push((preorder.len() as u32 - 1, nodes[target].edge_end));
            }
        }
        reverse_postorder.reverse();
        for (rank, &block) in reverse_postorder.iter().enumerate() {
            nodes[block].rank = rank as u32;
        }
    }

    /// Follows the removal of the unreachable blocks from the function, without reading it again.
    pub fn drop_unreachable(&mut self) {
        let Cfg {
            nodes,
            sources,
            targets,
            predecessors,
            ..
        } = self;
        nodes
            .iter_mut()
            .filter(|node| node.rank == UNREACHED)
            .for_each(|node| node.edge_end = node.first_edge);
        let edges = targets.iter().copied().zip(sources.iter().copied());
        predecessors.fill(
            nodes.len(),
            edges.filter(|&(_, source)| nodes[source].rank != UNREACHED),
        );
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
