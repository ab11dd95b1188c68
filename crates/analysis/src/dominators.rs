//! The dominator tree. A block *dominates* another if every path from the entry to that one goes
//! through it.
//!
//! ```text
//!     A                   A
//!    ↙ ↘                ╱ │ ╲         D can be reached without B, and without C,
//!   B   C       →      B  C  D        so its immediate dominator is A.
//!    ↘ ↙                     │
//!     D → E                  E
//! ```
//!
//! This is the semi-NCA algorithm (Georgiadis, 2005), a simpler relative of Lengauer and Tarjan's.
//! It numbers the blocks in the order in which a depth-first search meets them, and then:
//!
//! 1. It finds each block's *semidominator*: the lowest-numbered block with a path to it that passes
//!    only through blocks numbered higher than it.
//! 2. The immediate dominator is then the nearest common ancestor (NCA), in the tree built so far, of
//!    the semidominator and the block's parent in the search.
//!
//! Iterating to a fixed point is shorter, but quadratic on a long chain of `else if`. Numbering the
//! tree in preorder makes "does a dominate b" a test of one interval.

use crate::{Cfg, Groups, refill};
use index_vec::{IndexVec, index_vec};
use limpide_ir::Block;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct DominatorNode {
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
struct SearchVertex {
    /// At first its parent in the search. Path compression moves it up.
    ancestor: u32,
    /// The least semidominator on the path to `ancestor`.
    least: u32,
    semidominator: u32,
    dominator: u32,
}

/// An unreachable block dominates nothing, and nothing dominates it.
#[derive(Clone, Debug, Default)]
pub struct Dominators {
    nodes: IndexVec<Block, DominatorNode>,
    preorder: Vec<Block>,
    vertices: Vec<SearchVertex>,
    path: Vec<u32>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Dominators {
        let mut dominators = Dominators::default();
        dominators.compute(cfg);
        dominators
    }

    pub fn compute(&mut self, cfg: &Cfg) {
        self.start(cfg);
        self.find_semidominators(cfg);
        self.find_immediate_dominators(cfg);
        self.number_tree(cfg.reverse_postorder());
    }

    fn start(&mut self, cfg: &Cfg) {
        let entry = cfg.preorder[0].block;
        let unreachable = DominatorNode {
            parent: entry,
            skip: entry,
            position: NONE,
            size: 0,
            depth: 0,
            number: NONE,
        };
        refill(&mut self.nodes, cfg.block_bound(), unreachable);
        self.vertices.clear();
        for (number, found) in (0..).zip(&cfg.preorder) {
            self.nodes[found.block].number = number;
            self.nodes[found.block].size = 1;
            self.vertices.push(SearchVertex {
                ancestor: found.parent,
                least: number,
                semidominator: number,
                dominator: found.parent,
            });
        }
    }

    /// Goes from the highest number down, since a semidominator is found from those of higher blocks.
    fn find_semidominators(&mut self, cfg: &Cfg) {
        for number in (1..self.vertices.len()).rev() {
            let found = cfg.preorder[number];
            let mut least = found.parent;
            for &source in cfg.predecessors(found.block) {
                if cfg.is_reachable(source) {
                    let candidate = self.evaluate(self.nodes[source].number, number as u32);
                    least = least.min(candidate);
                }
            }
            self.vertices[number].semidominator = least;
            self.vertices[number].least = least;
        }
    }

    /// Climbs from each block's parent in the search until it is at or above the semidominator.
    fn find_immediate_dominators(&mut self, cfg: &Cfg) {
        for number in 1..self.vertices.len() {
            let found = cfg.preorder[number];
            let semidominator = self.vertices[number].semidominator;
            let mut dominator = found.parent;
            while dominator > semidominator {
                dominator = self.vertices[dominator as usize].dominator;
            }
            self.vertices[number].dominator = dominator;
            self.nodes[found.block].parent = cfg.preorder[dominator as usize].block;
        }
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
        let SearchVertex {
            ancestor,
            mut least,
            ..
        } = self.vertices[top as usize];
        while let Some(below) = self.path.pop() {
            let vertex = &mut self.vertices[below as usize];
            least = least.min(vertex.least);
            vertex.ancestor = ancestor;
            vertex.least = least;
        }
        least
    }

    /// Lays the tree out in preorder, with siblings in the reverse postorder that is given.
    fn number_tree(&mut self, order: &[Block]) {
        let nodes = &mut self.nodes;
        let entry = order[0];
        // A dominator comes before what it dominates, so going backwards sums up the subtrees.
        for &block in order[1..].iter().rev() {
            let DominatorNode { parent, size, .. } = nodes[block];
            nodes[parent].size += size;
        }

        // Each child goes after what its parent has placed so far, which the parent's size now
        // counts. So a size starts again from one, and grows back as the children are placed.
        self.preorder.clear();
        self.preorder.resize(order.len(), entry);
        nodes[entry].position = 0;
        nodes[entry].size = 1;
        for &block in &order[1..] {
            let DominatorNode { parent, size, .. } = nodes[block];
            let position = nodes[parent].position + nodes[parent].size;
            nodes[parent].size += size;
            let skip = skip_below(nodes, parent);
            nodes[block].depth = nodes[parent].depth + 1;
            nodes[block].position = position;
            nodes[block].size = 1;
            nodes[block].skip = skip;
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
        let upper = &self.nodes[upper];
        // For a block before the subtree, the distance wraps to a large number.
        let distance = self.nodes[lower].position.wrapping_sub(upper.position);
        distance < upper.size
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
        let node = &self.nodes[block];
        &self.preorder[node.position as usize..][..node.size as usize]
    }

    /// Climbs the tree from a block for as long as the dominators pass a test. If a block passes, so
    /// must all between it and the start. Logarithmic in the depth.
    #[inline]
    pub fn highest(&self, mut block: Block, passes: impl Fn(Block) -> bool) -> Block {
        while let Some(parent) = self.parent(block)
            && passes(parent)
        {
            let skip = self.nodes[block].skip;
            block = if passes(skip) { skip } else { parent };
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

    /// The dominance frontier of each block: the joins that it leads to but does not strictly
    /// dominate (Cooper, Harvey and Kennedy, 2001).
    pub fn frontiers(&self, cfg: &Cfg) -> Groups<Block, Block> {
        let mut pairs = Vec::new();
        // The join that each block's frontier gained last, so that it gains none twice.
        let mut last_join: IndexVec<Block, Option<Block>> = index_vec![None; cfg.block_bound()];
        for &join in cfg.reverse_postorder() {
            for &source in cfg.predecessors(join) {
                if !cfg.is_reachable(source) {
                    continue;
                }
                let mut runner = source;
                while runner != self.nodes[join].parent && last_join[runner] != Some(join) {
                    last_join[runner] = Some(join);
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

/// The skip pointer for a child of `parent`. Two skips of equal length merge into one longer skip.
#[inline]
fn skip_below(nodes: &IndexVec<Block, DominatorNode>, parent: Block) -> Block {
    let near = nodes[parent].skip;
    let far = nodes[near].skip;
    let first_length = nodes[parent].depth - nodes[near].depth;
    let second_length = nodes[near].depth - nodes[far].depth;
    if first_length == second_length {
        far
    } else {
        parent
    }
}
