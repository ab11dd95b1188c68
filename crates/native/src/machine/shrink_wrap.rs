//! Shrink-wrapping: moves the prologue off the paths that need no frame (after Chow, "Minimizing Register Usage
//! Penalty at Procedure Calls", 1988).
//!
//! ```text
//!      prologue                          if p == 0 goto out
//!      if p == 0 goto out                prologue
//!      call work(p)             →        call work(p)
//! out: epilogue                          epilogue
//!      return                            return
//!                                   out: return
//! ```
//!
//! A block has the frame if it needs it, or can be reached from one that has it. The prologue goes on each edge from a
//! block without the frame to one with it, and the frame is only taken down by a return. Linear.
//!
//! This runs after allocation. Selection has prepared for it: it guessed the blocks that need no frame (see
//! [`super::survey`]), and gave them returns of their own.

use super::cpu::FrameState;
use super::layout::CodePiece;
use super::{BlockId, EdgeId, MachineBody};
use crate::settings::{is_for_size, keeps_frame_pointer};
use index_vec::IndexVec;
use limpide_analysis::refill;
use limpide_ir::{Function, SignReturn};

/// Whether to put the prologue off, if there would then be this many copies of it, which run in this share of the calls.
pub fn is_worth_delaying(copies: usize, frequency: f32) -> bool {
    match copies {
        0 | 1 => frequency < 0.99,
        2 | 3 => frequency < 0.9,
        _ => false,
    }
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
pub struct ShrinkWrapping {
    /// Whether the frame exists while each block runs. If it does for the entry, the prologue comes first of all.
    has_frame: IndexVec<BlockId, bool>,
    worklist: Vec<BlockId>,
}

impl ShrinkWrapping {
    /// Gives the frame to the whole function.
    pub fn reset(&mut self, body: &MachineBody) {
        refill(&mut self.has_frame, body.blocks.len(), true);
    }

    /// Takes the frame from the blocks that can do without, if that pays.
    pub fn delay_prologue(&mut self, body: &MachineBody, needs_frame: impl Fn(CodePiece) -> bool) {
        if needs_frame(CodePiece::Block(MachineBody::ENTRY)) {
            return;
        }
        self.spread_forwards(body, needs_frame);
        self.spread_backwards(body);

        let mut copies = 0;
        let mut frequency = 0.0;
        for (id, edge) in body.edges.iter_enumerated() {
            if self.has_prologue(body, id) {
                copies += 1;
                frequency += edge.frequency;
            }
        }
        if !is_worth_delaying(copies, frequency) {
            self.reset(body);
        }
    }

    /// Gives the frame to what needs it, and to all that can follow.
    fn spread_forwards(&mut self, body: &MachineBody, needs_frame: impl Fn(CodePiece) -> bool) {
        refill(&mut self.has_frame, body.blocks.len(), false);
        for block in body.blocks.indices() {
            if needs_frame(CodePiece::Block(block)) {
                self.worklist.push(block);
            }
        }
        for (id, edge) in body.edges.iter_enumerated() {
            if needs_frame(CodePiece::Edge(id)) {
                self.worklist.push(edge.to);
            }
        }
        while let Some(block) = self.worklist.pop() {
            if !self.has_frame[block] {
                self.has_frame[block] = true;
                self.worklist
                    .extend(body.outgoing(block).map(|edge| body.edges[edge].to));
            }
        }
    }

    /// Where every successor has the frame, one prologue can serve them all.
    fn spread_backwards(&mut self, body: &MachineBody) {
        for block in body.blocks.indices().rev() {
            let mut edges = body.outgoing(block);
            if edges.len() > 0 && edges.all(|edge| self.has_frame[body.edges[edge].to]) {
                self.has_frame[block] = true;
            }
        }
    }

    /// Whether the frame exists when a piece is reached.
    #[inline]
    pub fn state_before(&self, body: &MachineBody, piece: CodePiece) -> FrameState {
        if self.has_frame[piece.block(body)] {
            FrameState::Present
        } else {
            FrameState::Absent
        }
    }

    /// On an edge, the prologue comes before the transfers.
    #[inline]
    pub fn starts_with_prologue(&self, body: &MachineBody, piece: CodePiece) -> bool {
        match piece {
            CodePiece::Block(_) => false,
            CodePiece::Edge(edge) => self.has_prologue(body, edge),
        }
    }

    #[inline]
    fn has_prologue(&self, body: &MachineBody, edge: EdgeId) -> bool {
        let edge = &body.edges[edge];
        !self.has_frame[edge.from] && self.has_frame[edge.to]
    }
}
