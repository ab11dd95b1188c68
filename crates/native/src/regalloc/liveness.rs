//! Finds the virtual registers that are live at the start and at the end of each block.
//!
//! It takes one register at a time, and walks back from each use until it meets a definition. This
//! is the *path exploration* of Brandner and others, "Computing Liveness Sets for SSA-Form
//! Programs" (2011). It needs no bit sets and no fixed point.
//!
//! ```text
//! B0: x = ...        x is live out of B0, where the walk stops
//! B1: ...            x is live into B1 and out of it
//! B2: ... = x        x is live into B2, where the walk starts
//! ```
//!
//! The cost is the size of the answer, and that is bounded. A register that would make a block's
//! list too long *lives in memory*: it is in no list, counts as live everywhere, and is in a slot
//! of its own between blocks.

use crate::machine::{BlockId, MachineBody, OperandRole, RegOperand};
use crate::reg::Reg;
use index_vec::IndexVec;
use limpide_analysis::{Groups, refill};
use std::cmp::Reverse;

/// Far more than any processor has registers for.
const MAX_LIVE_IN: u32 = 192;
const NO_BLOCK: BlockId = BlockId::from_raw_unchecked(u32::MAX);

/// What one block does with one register.
#[derive(Clone, Copy)]
enum RegisterMention {
    /// Reads it before any definition.
    UpwardExposedUse(BlockId),
    /// Has an outgoing edge whose moves read it.
    UseOnEdge(BlockId),
    Definition(BlockId),
}

#[derive(Clone, Copy)]
struct RegMarks {
    /// The latest blocks found to use it and to define it.
    used_in: BlockId,
    defined_in: BlockId,
    /// The block whose incoming edges define it, if it was a phi.
    phi_in: BlockId,
    /// It is live into or out of some block.
    is_global: bool,
    lives_in_memory: bool,
    /// How often the blocks and edges that use it run.
    use_frequency: f32,
}

/// Each mark names the latest register of which it holds, so none need be cleared for the next.
#[derive(Clone, Copy, Default)]
struct BlockMarks {
    live_in: Option<Reg>,
    live_out: Option<Reg>,
    defines: Option<Reg>,
    live_in_count: u32,
}

/// A block has no room for another live register.
struct TooManyLive;

#[derive(Default)]
pub(super) struct VirtualLiveness {
    /// Includes what the incoming edges define. In the order of the registers, or the most used
    /// first if there are many.
    pub live_in: Groups<BlockId, Reg>,
    /// Includes what the outgoing edges read.
    pub live_out: Groups<BlockId, Reg>,
    regs: IndexVec<Reg, RegMarks>,
    found_occurrences: Vec<(Reg, RegisterMention)>,
    occurrences: Groups<Reg, RegisterMention>,
    globals: Vec<Reg>,
    walk: BackwardWalk,
}

/// The walks from the uses of one register after another.
#[derive(Default)]
struct BackwardWalk {
    blocks: IndexVec<BlockId, BlockMarks>,
    /// Blocks that the current register has been found to be live into.
    pending: Vec<BlockId>,
    found_in: Vec<(BlockId, Reg)>,
    found_out: Vec<(BlockId, Reg)>,
}

impl VirtualLiveness {
    pub fn compute(&mut self, body: &MachineBody) {
        self.collect_occurrences(body);
        if self.globals.len() > MAX_LIVE_IN as usize {
            // The most used go first, so that it is others that find a block full. Floats that are
            // not negative are ordered like their bits.
            self.globals
                .sort_by_key(|&reg| Reverse(self.regs[reg].use_frequency.to_bits()));
        }
        let walk = &mut self.walk;
        refill(&mut walk.blocks, body.blocks.len(), BlockMarks::default());
        walk.found_in.clear();
        walk.found_out.clear();
        for &reg in &self.globals {
            let in_count = walk.found_in.len();
            let out_count = walk.found_out.len();
            let outcome = walk.explore(body, reg, &self.occurrences[reg], self.regs[reg].phi_in);
            if let Err(TooManyLive) = outcome {
                self.regs[reg].lives_in_memory = true;
                walk.found_in.truncate(in_count);
                walk.found_out.truncate(out_count);
            }
        }
        self.live_in
            .fill(body.blocks.len(), walk.found_in.iter().copied());
        self.live_out
            .fill(body.blocks.len(), walk.found_out.iter().copied());
    }

    #[inline]
    pub fn lives_in_memory(&self, reg: Reg) -> bool {
        self.regs[reg].lives_in_memory
    }

    pub fn may_be_live_in(&self, block: BlockId, reg: Reg) -> bool {
        self.regs[reg].is_global
            && (self.lives_in_memory(reg) || self.live_in[block].contains(&reg))
    }

    /// Finds the global registers, and the blocks that use or define each.
    fn collect_occurrences(&mut self, body: &MachineBody) {
        let unseen = RegMarks {
            used_in: NO_BLOCK,
            defined_in: NO_BLOCK,
            phi_in: NO_BLOCK,
            is_global: false,
            lives_in_memory: false,
            use_frequency: 0.0,
        };
        refill(&mut self.regs, body.regs.len(), unseen);
        self.found_occurrences.clear();
        for (block, data) in body.blocks.iter_enumerated() {
            for inst in &body.insts[data.insts.range()] {
                let operands = &body.operands[inst.operands.range()];
                self.note_operands(operands, block, data.frequency);
            }
            self.note_outgoing_moves(body, block);
        }
        let regs = &self.regs;
        self.found_occurrences
            .retain(|&(reg, _)| regs[reg].is_global);
        self.occurrences
            .fill(regs.len(), self.found_occurrences.iter().copied());
        self.globals.clear();
        self.globals
            .extend(regs.indices().filter(|&reg| regs[reg].is_global));
    }

    #[inline]
    fn note_operands(&mut self, operands: &[RegOperand], block: BlockId, frequency: f32) {
        for &RegOperand { reg, role, .. } in operands {
            if !reg.is_virtual() || role == OperandRole::Def {
                continue;
            }
            let marks = &mut self.regs[reg];
            if marks.defined_in != block && marks.used_in != block {
                marks.used_in = block;
                marks.is_global = true;
                marks.use_frequency += frequency;
                self.found_occurrences
                    .push((reg, RegisterMention::UpwardExposedUse(block)));
            }
        }
        for &RegOperand { reg, role, .. } in operands {
            if reg.is_virtual() && role == OperandRole::Def && self.regs[reg].defined_in != block {
                self.regs[reg].defined_in = block;
                self.found_occurrences
                    .push((reg, RegisterMention::Definition(block)));
            }
        }
    }

    fn note_outgoing_moves(&mut self, body: &MachineBody, block: BlockId) {
        for edge in body.outgoing(block) {
            for copy in body.moves_on(edge) {
                self.regs[copy.dst].phi_in = body.edges[edge].to;
                // A constant is made on the edge, so it need not be live.
                if body.regs[copy.src].constant.is_none() {
                    self.regs[copy.src].is_global = true;
                    self.regs[copy.src].use_frequency += body.edges[edge].frequency;
                    self.found_occurrences
                        .push((copy.src, RegisterMention::UseOnEdge(block)));
                }
            }
        }
    }
}

impl BackwardWalk {
    /// Records where `reg` is live. If it gives up, the blocks that it has passed still count the
    /// register, which bounds the work of the walks that fail.
    fn explore(
        &mut self,
        body: &MachineBody,
        reg: Reg,
        occurrences: &[RegisterMention],
        phi_in: BlockId,
    ) -> Result<(), TooManyLive> {
        self.pending.clear();
        for &occurrence in occurrences {
            match occurrence {
                RegisterMention::Definition(block) => self.blocks[block].defines = Some(reg),
                RegisterMention::UpwardExposedUse(block) => self.pending.push(block),
                RegisterMention::UseOnEdge(block) => self.mark_live_out(block, reg),
            }
        }
        while let Some(block) = self.pending.pop() {
            let marks = &mut self.blocks[block];
            if marks.live_in == Some(reg) {
                continue;
            }
            if marks.live_in_count == MAX_LIVE_IN {
                return Err(TooManyLive);
            }
            marks.live_in = Some(reg);
            marks.live_in_count += 1;
            self.found_in.push((block, reg));
            if block != phi_in {
                for &edge in &body.incoming[block] {
                    self.mark_live_out(body.edges[edge].from, reg);
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn mark_live_out(&mut self, block: BlockId, reg: Reg) {
        let marks = &mut self.blocks[block];
        if marks.live_out == Some(reg) {
            return;
        }
        marks.live_out = Some(reg);
        self.found_out.push((block, reg));
        if marks.defines != Some(reg) {
            self.pending.push(block);
        }
    }
}
