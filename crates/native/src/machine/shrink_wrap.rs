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
//! Each such edge has a copy of the prologue, which takes room. So a block that could do without the frame is given it
//! all the same, if that saves enough copies for the few more calls that then run one.
//!
//! This is worked out twice. Before allocation it is a plan, from the [survey's](super::survey) guess of the blocks that
//! need no frame, and the allocator keeps those clear of it. Afterwards it is known what each block needs.

use super::cpu::FrameState;
use super::layout::CodePiece;
use super::{BlockId, EdgeId, MachineBody};
use crate::regalloc::Allocation;
use crate::settings::{is_for_size, keeps_frame_pointer};
use index_vec::IndexVec;
use limpide_analysis::refill;
use limpide_ir::{Abi, Function, SignReturn};

/// Putting the prologue off is of no use if it would still run in this share of the calls.
pub(super) const MAX_PROLOGUE_FREQUENCY: f32 = 0.99;
/// A copy of the prologue must save running it in this share of the calls.
const COPY_COST: f32 = 0.04;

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
        // Which code needs the frame is judged by the registers that the standard convention preserves.
        && func.abi == Abi::Standard
}

/// Some copies of the prologue, and how often they run in all.
#[derive(Default)]
struct Prologues {
    copies: usize,
    frequency: f32,
}

/// Those that it takes to set up the frame just before a block.
fn prologues_before(body: &MachineBody, block: BlockId) -> Prologues {
    if block == MachineBody::ENTRY {
        return Prologues {
            copies: 1,
            frequency: 1.0,
        };
    }
    let mut prologues = Prologues::default();
    for &edge in &body.incoming[block] {
        if body.edges[edge].from < block {
            prologues.copies += 1;
            prologues.frequency += body.edges[edge].frequency;
        }
    }
    prologues
}

#[derive(Default)]
pub struct ShrinkWrapping {
    /// Whether the frame exists while each block runs. If it does for the entry, the prologue comes first of all.
    has_frame: IndexVec<BlockId, bool>,
    worklist: Vec<BlockId>,
    /// For a block without the frame, what the prologues after it cost, for each time that it is entered.
    later_cost: IndexVec<BlockId, f32>,
    /// The blocks within loops, but for the headers of the outermost.
    is_inside_loop: IndexVec<BlockId, bool>,
}

impl ShrinkWrapping {
    /// Gives the frame to the whole function.
    pub fn reset(&mut self, body: &MachineBody) {
        refill(&mut self.has_frame, body.blocks.len(), true);
    }

    /// Settles which of the blocks that may be frameless the allocator is to keep so.
    pub fn plan(&mut self, body: &mut MachineBody) {
        if body.blocks[MachineBody::ENTRY].is_frameless {
            self.revise_plan(body, |_, _| false);
        }
    }

    /// Gives the frame to the blocks where the allocator could not do without it. Tells whether there were any.
    pub fn make_room_for_spills(
        &mut self,
        body: &mut MachineBody,
        allocation: &Allocation,
    ) -> bool {
        let spills = |body: &MachineBody, block: BlockId| {
            let spills_on = |&edge: &EdgeId| allocation.stores_any(allocation.edges[edge]);
            allocation.stores_any(allocation.blocks[block])
                || body.incoming[block].iter().any(spills_on)
        };
        let has_failed = |block: BlockId| body.blocks[block].is_frameless && spills(body, block);
        if !body.blocks[MachineBody::ENTRY].is_frameless || !body.blocks.indices().any(has_failed) {
            return false;
        }
        self.revise_plan(body, spills);
        true
    }

    fn revise_plan(
        &mut self,
        body: &mut MachineBody,
        needs_frame: impl Fn(&MachineBody, BlockId) -> bool,
    ) {
        self.reset(body);
        self.delay_prologue(body, |piece| match piece {
            CodePiece::Block(block) => !body.blocks[block].is_frameless || needs_frame(body, block),
            CodePiece::Edge(_) => false,
        });
        for (block, &has_frame) in body.blocks.iter_mut().zip(&self.has_frame) {
            block.is_frameless = !has_frame;
        }
        body.prologue_frequency = self.count_prologues(body).frequency;
    }

    /// Takes the frame from the blocks that can do without, if that pays.
    pub fn delay_prologue(&mut self, body: &MachineBody, needs_frame: impl Fn(CodePiece) -> bool) {
        if needs_frame(CodePiece::Block(MachineBody::ENTRY)) {
            return;
        }
        refill(&mut self.has_frame, body.blocks.len(), false);
        for block in body.blocks.indices() {
            let is_needed_on = |&edge: &EdgeId| needs_frame(CodePiece::Edge(edge));
            if !self.has_frame[block]
                && (needs_frame(CodePiece::Block(block))
                    || body.incoming[block].iter().any(is_needed_on))
            {
                self.give_frame_from(body, block);
            }
        }
        self.share_prologues(body);

        let Prologues { copies, frequency } = self.count_prologues(body);
        let added_copies = copies.saturating_sub(1);
        if frequency + COPY_COST * added_copies as f32 >= MAX_PROLOGUE_FREQUENCY {
            self.reset(body);
        }
    }

    fn count_prologues(&self, body: &MachineBody) -> Prologues {
        if self.has_frame[MachineBody::ENTRY] {
            return Prologues {
                copies: 1,
                frequency: 1.0,
            };
        }
        let mut prologues = Prologues::default();
        for (id, edge) in body.edges.iter_enumerated() {
            if self.has_prologue(body, id) {
                prologues.copies += 1;
                prologues.frequency += edge.frequency;
            }
        }
        prologues
    }

    /// Gives the frame to a block, and to all that can follow.
    fn give_frame_from(&mut self, body: &MachineBody, first: BlockId) {
        self.worklist.push(first);
        while let Some(block) = self.worklist.pop() {
            if !self.has_frame[block] {
                self.has_frame[block] = true;
                self.worklist
                    .extend(body.outgoing(block).map(|edge| body.edges[edge].to));
            }
        }
    }

    /// Goes backwards, and puts the prologue before each block where that is cheaper than the copies after it.
    fn share_prologues(&mut self, body: &MachineBody) {
        self.find_loops(body);
        refill(&mut self.later_cost, body.blocks.len(), 0.0);
        for block in body.blocks.indices().rev() {
            if self.has_frame[block] {
                continue;
            }
            let mut cost_after = 0.0;
            for edge in body.outgoing(block).map(|edge| &body.edges[edge]) {
                cost_after += if self.has_frame[edge.to] {
                    edge.frequency + COPY_COST
                } else {
                    edge.frequency * self.later_cost[edge.to]
                };
            }
            let before = prologues_before(body, block);
            let cost_before = before.frequency + COPY_COST * before.copies as f32;
            if cost_before <= cost_after && !self.is_inside_loop[block] {
                self.give_frame_from(body, block);
            } else {
                self.later_cost[block] = cost_after / before.frequency.max(f32::MIN_POSITIVE);
            }
        }
    }

    fn find_loops(&mut self, body: &MachineBody) {
        self.is_inside_loop.clear();
        let mut end = MachineBody::ENTRY;
        for (block, data) in body.blocks.iter_enumerated() {
            self.is_inside_loop.push(block < end);
            end = end.max(data.loop_end.unwrap_or(end));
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
