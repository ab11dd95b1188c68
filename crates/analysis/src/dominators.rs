//! The dominator tree, by the semi-NCA algorithm (Georgiadis, 2005).
//!
//! Iterating to a fixed point is shorter, but quadratic on a long chain of `else if`. Numbering the tree in
//! preorder makes "does a dominate b" a test of one interval.

use crate::{Cfg, Groups, refill};
use index_vec::{IndexVec, index_vec};
use limpide_ir::Block;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Node {
    parent: Block,
    /// An ancestor, spaced so that any other is reached in a logarithmic number of steps (Myers, 1983).
    skip: Block,
    /// The subtree is `preorder[position..position + size]`. An unreachable block's is empty.
    position: u32,
    size: u32,
    depth: u32,
    /// The position in the depth-first search of the CFG.
    number: u32,
}

/// A block during the computation. Every field is a depth-first number.
#[derive(Clone, Copy, Debug)]
struct Vertex {
    ancestor: u32,
    /// The least semidominator on the path to `ancestor`.
    least: u32,
    semidominator: u32,
    dominator: u32,
}

/// An unreachable block dominates nothing, and nothing dominates it.
#[derive(Clone, Debug, Default)]
pub struct Dominators {
    nodes: IndexVec<Block, Node>,
    preorder: Vec<Block>,
    vertices: Vec<Vertex>,
    path: Vec<u32>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Dominators {
        let mut dominators = Dominators::default();
        dominators.compute(cfg);
        dominators
    }

    pub fn compute(&mut self, cfg: &Cfg) {
        let entry = cfg.preorder[0].0;
        refill(
            &mut self.nodes,
            cfg.block_bound(),
            Node {
                parent: entry,
                skip: entry,
                position: NONE,
                size: 0,
                depth: 0,
                number: NONE,
            },
        );
        self.vertices.clear();
        for (number, &(block, parent)) in (0..).zip(&cfg.preorder) {
            (self.nodes[block].number, self.nodes[block].size) = (number, 1);
            self.vertices.push(Vertex {
                ancestor: parent,
                least: number,
                semidominator: number,
                dominator: parent,
            });
        }
        for number in (1..self.vertices.len()).rev() {
            let mut least = self.vertices[number].dominator;
            for &source in cfg.predecessors(cfg.preorder[number].0) {
                if cfg.is_reachable(source) {
                    least = least.min(self.evaluate(self.nodes[source].number, number as u32));
                }
            }
            (
                self.vertices[number].semidominator,
                self.vertices[number].least,
            ) = (least, least);
        }
        for number in 1..self.vertices.len() {
            let Vertex {
                semidominator,
                mut dominator,
                ..
            } = self.vertices[number];
            while dominator > semidominator {
                dominator = self.vertices[dominator as usize].dominator;
            }
            self.vertices[number].dominator = dominator;
            self.nodes[cfg.preorder[number].0].parent = cfg.preorder[dominator as usize].0;
        }
        self.number_tree(cfg.reverse_postorder());
    }

    /// The least semidominator among `start` and its ancestors numbered above `current`. Compresses the path.
    fn evaluate(&mut self, start: u32, current: u32) -> u32 {
        if start <= current {
            return start;
        }
        let mut top = start;
        while self.vertices[top as usize].ancestor > current {
            self.path.push(top);
            top = self.vertices[top as usize].ancestor;
        }
        let Vertex {
            ancestor,
            mut least,
            ..
        } = self.vertices[top as usize];
        while let Some(below) = self.path.pop() {
            let vertex = &mut self.vertices[below as usize];
            least = least.min(vertex.least);
            (vertex.ancestor, vertex.least) = (ancestor, least);
        }
        least
    }

    /// Places each child at the end of what its parent has placed so far, so siblings stay in reverse postorder.
    fn number_tree(&mut self, order: &[Block]) {
        let nodes = &mut self.nodes;
        for &block in order[1..].iter().rev() {
            let Node { parent, size, .. } = nodes[block];
            nodes[parent].size += size;
        }
        self.preorder.clear();
        self.preorder.resize(order.len(), order[0]);
        nodes[order[0]].position = 0;
        nodes[order[0]].size = 1;
        for &block in &order[1..] {
            let Node { parent, size, .. } = nodes[block];
            let (position, depth) = (
                nodes[parent].position + nodes[parent].size,
                nodes[parent].depth + 1,
            );
            nodes[parent].size += size;
            let (near, far) = (nodes[parent].skip, nodes[nodes[parent].skip].skip);
            let is_even =
                nodes[parent].depth - nodes[near].depth == nodes[near].depth - nodes[far].depth;
            // The size grows back as this block's own children are placed.
            nodes[block] = Node {
                position,
                depth,
                size: 1,
                skip: if is_even { far } else { parent },
                ..nodes[block]
            };
            self.preorder[position as usize] = block;
        }
    }

    /// The immediate dominator. The entry and unreachable blocks have none.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        (self.nodes[block].depth != 0).then_some(self.nodes[block].parent)
    }

    /// Whether every path from the entry to `lower` goes through `upper`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, upper: Block, lower: Block) -> bool {
        self.nodes[lower]
            .position
            .wrapping_sub(self.nodes[upper].position)
            < self.nodes[upper].size
    }

    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.nodes[block].depth
    }

    /// The reachable blocks, each followed by those it dominates. Like a reverse postorder, it puts a block after
    /// its predecessors unless the edge closes a cycle.
    #[inline]
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// A reachable block and all that it dominates, in preorder.
    #[inline]
    pub fn subtree(&self, block: Block) -> &[Block] {
        &self.preorder[self.nodes[block].position as usize..][..self.nodes[block].size as usize]
    }

    /// The highest of a block and its dominators that passes a test, which all those below it must pass too.
    #[inline]
    pub fn highest(&self, mut block: Block, passes: impl Fn(Block) -> bool) -> Block {
        while let Some(parent) = self.parent(block).filter(|&parent| passes(parent)) {
            block = Some(self.nodes[block].skip)
                .filter(|&skip| passes(skip))
                .unwrap_or(parent);
        }
        block
    }

    /// The deepest block that dominates two reachable blocks.
    #[inline]
    pub fn common(&self, one: Block, other: Block) -> Block {
        let is_apart = |block| !self.dominates(block, other);
        if is_apart(one) {
            self.nodes[self.highest(one, is_apart)].parent
        } else {
            one
        }
    }

    /// For each block, the joins where its dominance ends (Cooper, Harvey and Kennedy, 2001).
    pub fn frontiers(&self, cfg: &Cfg) -> Groups<Block, Block> {
        let mut pairs = Vec::new();
        let mut last_join: IndexVec<Block, Option<Block>> = index_vec![None; cfg.block_bound()];
        for &join in cfg.reverse_postorder() {
            for &source in cfg
                .predecessors(join)
                .iter()
                .filter(|&&source| cfg.is_reachable(source))
            {
                let mut runner = source;
                while runner != self.nodes[join].parent
                    && last_join[runner].replace(join) != Some(join)
                {
                    pairs.push((runner, join));
                    runner = self.nodes[runner].parent;
                }
            }
        }
        let mut frontiers = Groups::default();
        frontiers.fill(cfg.block_bound(), pairs.iter().copied());
        frontiers
    }
}
