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
//! Most of what is live at the end of one block is live at the start of the next by number. So for
//! the sweeps that go through all blocks in order, it also lists just the differences.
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

/// The mentions of one register are chained, from the latest to the first.
#[derive(Clone, Copy)]
struct ChainedMention {
    mention: RegisterMention,
    previous: u32,
}

#[derive(Clone, Copy)]
struct RegMarks {
    /// The latest blocks found to use it and to define it.
    used_in: BlockId,
    defined_in: BlockId,
    /// The block whose incoming edges define it, if it was a phi.
    phi_in: BlockId,
    /// An index into [`VirtualLiveness::mentions`], or one past them all. The definition in
    /// `defined_in` is not among them, so a register that never leaves its block has none.
    latest_mention: u32,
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
    /// Includes what the incoming edges define. In the order of their first uses, or the most
    /// used first if there are many.
    pub live_in: Groups<BlockId, Reg>,
    /// Live into a block, but not out of the block with the number before.
    pub starting: Groups<BlockId, Reg>,
    /// Live out of a block, which includes what its edges read, but not into the block with the
    /// number after.
    pub ending: Groups<BlockId, Reg>,
    pub has_any_in_memory: bool,
    regs: IndexVec<Reg, RegMarks>,
    mentions: Vec<ChainedMention>,
    globals: Vec<Reg>,
    walk: BackwardWalk,
}

/// The walks from the uses of one register after another.
#[derive(Default)]
struct BackwardWalk {
    /// Has an entry more, for the block after the last.
    blocks: IndexVec<BlockId, BlockMarks>,
    /// The blocks that the current register is live into, and those that it is live out of.
    live_into: Vec<BlockId>,
    live_out_of: Vec<BlockId>,
    found_in: Vec<(BlockId, Reg)>,
    found_starting: Vec<(BlockId, Reg)>,
    found_ending: Vec<(BlockId, Reg)>,
}

impl VirtualLiveness {
    pub fn compute(&mut self, body: &MachineBody) {
        self.collect_mentions(body);
        if self.globals.len() > MAX_LIVE_IN as usize {
            // The most used go first, so that it is others that find a block full. Floats that are
            // not negative are ordered like their bits.
            self.globals
                .sort_by_key(|&reg| Reverse(self.regs[reg].use_frequency.to_bits()));
        }
        let walk = &mut self.walk;
        let block_count = body.blocks.len();
        refill(&mut walk.blocks, block_count + 1, BlockMarks::default());
        walk.found_in.clear();
        walk.found_starting.clear();
        walk.found_ending.clear();
        self.has_any_in_memory = false;
        for &reg in &self.globals {
            let marks = &mut self.regs[reg];
            walk.start_from_uses(reg, marks, &self.mentions);
            match walk.explore(body, reg, marks.phi_in) {
                Ok(()) => walk.record(reg, marks.phi_in),
                Err(TooManyLive) => {
                    marks.lives_in_memory = true;
                    self.has_any_in_memory = true;
                }
            }
        }
        self.live_in
            .fill(block_count, walk.found_in.iter().copied());
        self.starting
            .fill(block_count, walk.found_starting.iter().copied());
        self.ending
            .fill(block_count, walk.found_ending.iter().copied());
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
    fn collect_mentions(&mut self, body: &MachineBody) {
        let unseen = RegMarks {
            used_in: NO_BLOCK,
            defined_in: NO_BLOCK,
            phi_in: NO_BLOCK,
            latest_mention: u32::MAX,
            is_global: false,
            lives_in_memory: false,
            use_frequency: 0.0,
        };
        refill(&mut self.regs, body.regs.len(), unseen);
        self.mentions.clear();
        self.globals.clear();
        for (block, data) in body.blocks.iter_enumerated() {
            for inst in &body.insts[data.insts.range()] {
                let operands = &body.operands[inst.operands.range()];
                self.note_operands(operands, block, data.frequency);
            }
            self.note_outgoing_moves(body, block);
        }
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
                self.note_use(reg, RegisterMention::UpwardExposedUse(block), frequency);
            }
        }
        for &RegOperand { reg, role, .. } in operands {
            if reg.is_virtual() && role == OperandRole::Def {
                let earlier = std::mem::replace(&mut self.regs[reg].defined_in, block);
                if earlier != NO_BLOCK && earlier != block {
                    self.mention(reg, RegisterMention::Definition(earlier));
                }
            }
        }
    }

    fn note_outgoing_moves(&mut self, body: &MachineBody, block: BlockId) {
        for edge in &body.edges.raw[body.blocks[block].edges.range()] {
            for copy in &body.moves[edge.moves.range()] {
                self.regs[copy.dst].phi_in = edge.to;
                // A constant is made on the edge, so it need not be live.
                if body.regs[copy.src].constant.is_none() {
                    self.note_use(copy.src, RegisterMention::UseOnEdge(block), edge.frequency);
                }
            }
        }
    }

    /// Notes a use that makes a register global.
    #[inline]
    fn note_use(&mut self, reg: Reg, mention: RegisterMention, frequency: f32) {
        let marks = &mut self.regs[reg];
        marks.use_frequency += frequency;
        if !marks.is_global {
            marks.is_global = true;
            self.globals.push(reg);
        }
        self.mention(reg, mention);
    }

    #[inline]
    fn mention(&mut self, reg: Reg, mention: RegisterMention) {
        let index = self.mentions.len() as u32;
        let previous = std::mem::replace(&mut self.regs[reg].latest_mention, index);
        self.mentions.push(ChainedMention { mention, previous });
    }
}

impl BackwardWalk {
    /// Marks the blocks that define a register, and those that its uses make it live in.
    fn start_from_uses(&mut self, reg: Reg, marks: &RegMarks, mentions: &[ChainedMention]) {
        self.live_into.clear();
        self.live_out_of.clear();
        if marks.defined_in != NO_BLOCK {
            self.blocks[marks.defined_in].defines = Some(reg);
        }
        let first = mentions.get(marks.latest_mention as usize);
        let chain = std::iter::successors(first, |it| mentions.get(it.previous as usize));
        // A definition is noted only when the next is met, so it is earlier in the chain than any
        // use on an edge out of its block.
        for chained in chain {
            match chained.mention {
                RegisterMention::Definition(block) => self.blocks[block].defines = Some(reg),
                RegisterMention::UpwardExposedUse(block) => self.mark_live_in(block, reg),
                RegisterMention::UseOnEdge(block) => self.mark_live_out(block, reg),
            }
        }
    }

    /// Finds all the blocks where `reg` is live. If it gives up, the blocks that it has passed
    /// still count the register, which bounds the work of the walks that fail.
    fn explore(
        &mut self,
        body: &MachineBody,
        reg: Reg,
        phi_in: BlockId,
    ) -> Result<(), TooManyLive> {
        let mut explored = 0;
        while let Some(&block) = self.live_into.get(explored) {
            explored += 1;
            let marks = &mut self.blocks[block];
            if marks.live_in_count == MAX_LIVE_IN {
                return Err(TooManyLive);
            }
            marks.live_in_count += 1;
            if block != phi_in {
                for &edge in &body.incoming[block] {
                    self.mark_live_out(body.edges[edge].from, reg);
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn mark_live_in(&mut self, block: BlockId, reg: Reg) {
        if self.blocks[block].live_in.replace(reg) != Some(reg) {
            self.live_into.push(block);
        }
    }

    #[inline]
    fn mark_live_out(&mut self, block: BlockId, reg: Reg) {
        let marks = &mut self.blocks[block];
        if marks.live_out == Some(reg) {
            return;
        }
        marks.live_out = Some(reg);
        let is_defined = marks.defines == Some(reg);
        self.live_out_of.push(block);
        if !is_defined {
            self.mark_live_in(block, reg);
        }
    }

    /// Adds the outcome of a walk to the lists. A phi always starts at its block.
    fn record(&mut self, reg: Reg, phi_in: BlockId) {
        self.found_in
            .extend(self.live_into.iter().map(|&block| (block, reg)));
        for &block in &self.live_into {
            let is_first = block == MachineBody::ENTRY || block == phi_in;
            if is_first || self.blocks[block - 1].live_out != Some(reg) {
                self.found_starting.push((block, reg));
            }
        }
        for &block in &self.live_out_of {
            let next = block + 1;
            if next == phi_in || self.blocks[next].live_in != Some(reg) {
                self.found_ending.push((block, reg));
            }
        }
    }
}
