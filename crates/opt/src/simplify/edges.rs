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
    cfg: &'a Cfg,
    pub dominators: &'a Dominators,
    pub status: IndexVec<Block, BlockStatus>,
}

impl<'a> RemainingEdges<'a> {
    pub fn new(cfg: &'a Cfg, dominators: &'a Dominators) -> RemainingEdges<'a> {
        RemainingEdges {
            cfg,
            dominators,
            status: index_vec![BlockStatus::Unvisited; cfg.block_bound()],
        }
    }

    /// Whether an edge of the old graph is still there, for all that is known.
    pub fn has_edge(&self, source: Block, target: Block) -> bool {
        match self.status[source] {
            BlockStatus::Unvisited | BlockStatus::Reachable => true,
            BlockStatus::Unreachable => false,
            BlockStatus::Folded(only) => only == target,
        }
    }

    /// The predecessors that remain.
    pub fn sources(&self, block: Block) -> impl Iterator<Item = Block> {
        let predecessors = self.cfg.predecessors(block).iter().copied();
        predecessors.filter(move |&source| self.has_edge(source, block))
    }

    /// Those from which the block can be entered for the first time, which a back edge cannot do.
    pub fn entries(&self, block: Block) -> impl Iterator<Item = Block> {
        self.sources(block)
            .filter(move |&source| !self.dominators.dominates(block, source))
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        let Some(dominator) = self.dominators.parent(block) else {
            return true;
        };
        self.status[dominator] != BlockStatus::Unreachable && self.entries(block).next().is_some()
    }

    /// Whether any edge has been cut.
    pub fn has_folded(&self) -> bool {
        let mut statuses = self.status.iter();
        statuses.any(|status| matches!(status, BlockStatus::Folded(_)))
    }
}
