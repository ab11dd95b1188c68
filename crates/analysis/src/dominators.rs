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
//! A block's immediate dominator is the nearest common ancestor, in the tree, of its predecessors. In reverse postorder
//! those are in the tree before it, except where an edge closes a cycle. If each such edge leads to a dominator of its
//! source, the graph is *reducible*, and those edges change nothing. So for nearly every function, one round of the
//! iteration of Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm" (2001), is enough. More rounds could
//! be quadratic, so the other graphs go to [`semi_nca`].
//!
//! Numbering the tree in preorder makes "does a dominate b" a test of one interval.

use crate::{Cfg, Groups, refill, semi_nca};
use index_vec::{IndexSlice, IndexVec, index_vec};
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
    /// The position in the reverse postorder, once the block is in the tree.
    rank: u32,
}

type DominatorNodes = IndexSlice<Block, [DominatorNode]>;

/// An unreachable block dominates nothing, and nothing dominates it.
#[derive(Clone, Debug, Default)]
pub struct Dominators {
    nodes: IndexVec<Block, DominatorNode>,
    preorder: Vec<Block>,
    is_reducible: bool,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Dominators {
        let mut dominators = Dominators::default();
        dominators.compute(cfg);
        dominators
    }

    pub fn compute(&mut self, cfg: &Cfg) {
        self.build_tree(cfg, |nodes, block| {
            nearest_common_ancestor(nodes, cfg.predecessors(block))
        });
        self.is_reducible = !cfg.has_cycle() || self.heads_dominate_cycles(cfg);
        if !self.is_reducible {
            let parents = semi_nca::immediate_dominators(cfg);
            self.build_tree(cfg, |_, block| parents[block]);
        }
    }

    /// Hangs each block below its immediate dominator, in reverse postorder.
    fn build_tree(&mut self, cfg: &Cfg, parent_of: impl Fn(&DominatorNodes, Block) -> Block) {
        let order = cfg.reverse_postorder();
        let entry = order[0];
        let unreachable = DominatorNode {
            parent: entry,
            skip: entry,
            position: NONE,
            size: 0,
            depth: 0,
            rank: NONE,
        };
        refill(&mut self.nodes, cfg.block_bound(), unreachable);
        let nodes = self.nodes.as_mut_slice();
        nodes[entry].rank = 0;
        for (rank, &block) in (1..).zip(&order[1..]) {
            let parent = parent_of(nodes, block);
            nodes[block] = DominatorNode {
                parent,
                skip: skip_below(nodes, parent),
                position: NONE,
                size: 1,
                depth: nodes[parent].depth + 1,
                rank,
            };
        }
        self.number_tree(order);
    }

    /// Whether every edge that closes a cycle leads to a dominator of its source.
    fn heads_dominate_cycles(&self, cfg: &Cfg) -> bool {
        let mut heads = cfg.reverse_postorder().iter();
        heads.all(|&head| {
            let is_harmless = |&source: &Block| {
                cfg.rank(source) < cfg.rank(head)
                    || !cfg.is_reachable(source)
                    || self.dominates(head, source)
            };
            !cfg.closes_cycle(head) || cfg.predecessors(head).iter().all(is_harmless)
        })
    }

    /// Lays the tree out in preorder, with siblings in the reverse postorder that is given.
    fn number_tree(&mut self, order: &[Block]) {
        let nodes = self.nodes.as_mut_slice();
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
        let preorder = self.preorder.as_mut_slice();
        nodes[entry].position = 0;
        nodes[entry].size = 1;
        for &block in &order[1..] {
            let DominatorNode { parent, size, .. } = nodes[block];
            let position = nodes[parent].position + nodes[parent].size;
            nodes[parent].size += size;
            nodes[block].position = position;
            nodes[block].size = 1;
            preorder[position as usize] = block;
        }
    }

    /// Whether every cycle has one way in, and so is a natural loop.
    #[inline]
    pub fn is_reducible(&self) -> bool {
        self.is_reducible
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

/// Of those among some blocks that are in the tree already.
#[inline]
fn nearest_common_ancestor(nodes: &DominatorNodes, blocks: &[Block]) -> Block {
    if let &[only] = blocks {
        return only;
    }
    let placed = blocks.iter().copied().filter(|&it| nodes[it].rank != NONE);
    let ancestor = placed.reduce(|mut one, mut other| {
        // The later of two blocks is no ancestor of the other, so it climbs.
        while one != other {
            if nodes[one].rank < nodes[other].rank {
                std::mem::swap(&mut one, &mut other);
            }
            let DominatorNode { parent, skip, .. } = nodes[one];
            let overshoots = nodes[skip].rank < nodes[other].rank;
            one = if overshoots { parent } else { skip };
        }
        one
    });
    ancestor.expect("a reachable block has an earlier predecessor")
}

/// The skip pointer for a child of `parent`. Two skips of equal length merge into one longer skip.
#[inline]
fn skip_below(nodes: &DominatorNodes, parent: Block) -> Block {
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
