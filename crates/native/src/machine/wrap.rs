//! Shrink-wrapping: finds the blocks that can run before the prologue. Linear.

use super::layout::Piece;
use super::{BlockId, Body, EdgeId};
use crate::settings::{is_for_size, keeps_frame_pointer};
use index_vec::IndexVec;
use limpide_analysis::refill;
use limpide_ir::{Function, SignReturn};

/// Whether to put the prologue off, if it would then be on this many edges, each with its own copy, and run in this
/// share of the calls.
pub(super) fn is_worth_delaying(edges: usize, frequency: f32) -> bool {
    matches!((edges, frequency), (..=1, ..0.99) | (..=3, ..0.9))
}

/// Whether a function may do without its frame on the paths that need none.
pub fn may_delay_prologue(func: &Function) -> bool {
    let settings = &func.settings;
    let protects_every_path =
        settings.saves_all_registers || settings.protections.sign_return != SignReturn::Never;
    settings.shrink_wrap
        && !is_for_size(settings)
        && !keeps_frame_pointer(settings)
        && !protects_every_path
        && !func.calls_setjmp
}

#[derive(Default)]
pub struct Wrapping {
    has_frame: IndexVec<BlockId, bool>,
    pending: Vec<BlockId>,
}

impl Wrapping {
    /// `needs_frame` tells whether a piece makes a call, or uses the stack or a callee-saved register.
    pub fn compute(&mut self, body: &Body, may_delay: bool, needs_frame: impl Fn(Piece) -> bool) {
        if may_delay && !needs_frame(Piece::Block(Body::ENTRY)) {
            refill(&mut self.has_frame, body.blocks.len(), false);
            self.pending.extend(
                body.blocks
                    .indices()
                    .filter(|&block| needs_frame(Piece::Block(block))),
            );
            let edges = body.edges.iter_enumerated();
            self.pending.extend(
                edges
                    .filter(|&(id, _)| needs_frame(Piece::Edge(id)))
                    .map(|(_, edge)| edge.to),
            );
            while let Some(block) = self.pending.pop() {
                if !std::mem::replace(&mut self.has_frame[block], true) {
                    self.pending
                        .extend(body.outgoing(block).map(|edge| body.edges[edge].to));
                }
            }
            // Where every way on needs the frame, one prologue can serve them all.
            for block in body
                .blocks
                .indices()
                .rev()
                .filter(|&block| !body.blocks[block].edges.is_empty())
            {
                self.has_frame[block] |= body
                    .outgoing(block)
                    .all(|edge| self.has_frame[body.edges[edge].to]);
            }
            let ways_in = || {
                body.edges
                    .indices()
                    .filter(|&edge| self.has_prologue(body, edge))
            };
            let frequency: f32 = ways_in().map(|edge| body.edges[edge].frequency).sum();
            if is_worth_delaying(ways_in().count(), frequency) {
                return;
            }
        }
        refill(&mut self.has_frame, body.blocks.len(), true);
    }

    /// Whether the frame exists while the block runs. If it does for the entry, the prologue comes first of all.
    #[inline]
    pub fn has_frame(&self, block: BlockId) -> bool {
        self.has_frame[block]
    }

    /// Whether the frame exists when a piece is reached, and whether the piece starts with the prologue.
    #[inline]
    pub fn at_start_of(&self, body: &Body, piece: Piece) -> (bool, bool) {
        match piece {
            Piece::Block(block) => (self.has_frame(block), false),
            Piece::Edge(edge) => (
                self.has_frame(body.edges[edge].from),
                self.has_prologue(body, edge),
            ),
        }
    }

    /// Whether the prologue runs on this edge, before its transfers.
    #[inline]
    pub fn has_prologue(&self, body: &Body, edge: EdgeId) -> bool {
        !self.has_frame[body.edges[edge].from] && self.has_frame[body.edges[edge].to]
    }
}
