//! The edges that remain while the walk folds branches.

use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, Dominators};
use limpide_ir::Block;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlockStatus {
    Unvisited,
    Unreachable,
    Reachable,
    /// Its branch has become a jump to this block.
    Folded(Block),
}

/// The graph as it was before the walk, and what the walk has found out about each block.
pub struct RemainingEdges<'a> {
    pub cfg: &'a Cfg,
    pub dominators: &'a Dominators,
    pub status: IndexVec<Block, BlockStatus>,
    /// Whether any edge has been cut.
    pub has_folded: bool,
}

/// From where a block can be entered for the first time, which a back edge cannot do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WaysIn {
    None,
    Only(Block),
    /// Or it is the entry.
    Several,
}

impl<'a> RemainingEdges<'a> {
    pub fn new(cfg: &'a Cfg, dominators: &'a Dominators) -> RemainingEdges<'a> {
        RemainingEdges {
            cfg,
            dominators,
            status: index_vec![BlockStatus::Unvisited; cfg.block_bound()],
            has_folded: false,
        }
    }

    /// Whether an edge of the old graph is still there, for all that is known.
    #[inline]
    pub fn has_edge(&self, source: Block, target: Block) -> bool {
        if !self.has_folded {
            return true;
        }
        match self.status[source] {
            BlockStatus::Unvisited | BlockStatus::Reachable => true,
            BlockStatus::Unreachable => false,
            BlockStatus::Folded(only) => only == target,
        }
    }

    /// The predecessors that remain.
    #[inline]
    pub fn sources(&self, block: Block) -> impl Iterator<Item = Block> + Clone {
        let predecessors = self.cfg.predecessors(block).iter().copied();
        predecessors.filter(move |&source| self.has_edge(source, block))
    }

    #[inline]
    pub fn ways_in(&self, block: Block) -> WaysIn {
        let Some(dominator) = self.dominators.parent(block) else {
            return WaysIn::Several;
        };
        if self.status[dominator] == BlockStatus::Unreachable {
            return WaysIn::None;
        }
        let closes_cycle = self.cfg.closes_cycle(block);
        let mut ways = WaysIn::None;
        for source in self.sources(block) {
            if closes_cycle && self.dominators.dominates(block, source) {
                continue;
            }
            if ways != WaysIn::None {
                return WaysIn::Several;
            }
            ways = WaysIn::Only(source);
        }
        ways
    }
}
