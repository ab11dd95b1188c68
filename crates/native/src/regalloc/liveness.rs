//! Which virtual registers are live at the ends of each block, found by walking back from each use to its definitions.
//!
//! The cost is the size of the answer, and that is bounded: a register that would crowd a block too much becomes
//! *resident*. It is in no list, counts as live everywhere, and stays in a slot of its own between blocks.

use crate::machine::{BlockId, Body, Role};
use crate::reg::Reg;
use index_vec::IndexVec;
use limpide_analysis::{Groups, refill};

/// Far more than any processor has registers for.
const MAX_LIVE_IN: u32 = 192;
const NOWHERE: BlockId = BlockId::from_raw_unchecked(u32::MAX);

/// What one block does with one register.
#[derive(Clone, Copy)]
enum Mention {
    /// Reads it before any assignment.
    Reads(BlockId),
    /// Has an edge whose moves read it.
    Passes(BlockId),
    Assigns(BlockId),
}

#[derive(Clone, Copy)]
struct RegMarks {
    read_in: BlockId,
    assigned_in: BlockId,
    /// The block whose incoming edges assign it.
    merged_in: BlockId,
    is_global: bool,
    is_resident: bool,
    heat: f32,
}

/// The register being traced, where it is known to be live or assigned.
#[derive(Clone, Copy, Default)]
struct BlockMarks {
    live_in: Option<Reg>,
    live_out: Option<Reg>,
    assigns: Option<Reg>,
    live_in_count: u32,
}

#[derive(Default)]
pub(super) struct Liveness {
    /// Includes what the incoming edges assign. In the order of the registers, or of their heat if there are many.
    pub live_in: Groups<BlockId, Reg>,
    /// Includes what the outgoing edges read.
    pub live_out: Groups<BlockId, Reg>,
    regs: IndexVec<Reg, RegMarks>,
    blocks: IndexVec<BlockId, BlockMarks>,
    mentions: Vec<(Reg, Mention)>,
    by_reg: Groups<Reg, Mention>,
    globals: Vec<Reg>,
    pending: Vec<BlockId>,
    found_in: Vec<(BlockId, Reg)>,
    found_out: Vec<(BlockId, Reg)>,
}

impl Liveness {
    pub fn compute(&mut self, body: &Body) {
        self.collect_mentions(body);
        refill(&mut self.blocks, body.blocks.len(), BlockMarks::default());
        self.found_in.clear();
        self.found_out.clear();
        if self.globals.len() > MAX_LIVE_IN as usize {
            // Non-negative floats are ordered like their bits.
            self.globals
                .sort_by_key(|&reg| std::cmp::Reverse(self.regs[reg].heat.to_bits()));
        }
        for index in 0..self.globals.len() {
            let (reg, before) = (
                self.globals[index],
                (self.found_in.len(), self.found_out.len()),
            );
            if !self.trace(body, reg) {
                self.regs[reg].is_resident = true;
                self.found_in.truncate(before.0);
                self.found_out.truncate(before.1);
            }
        }
        self.live_in
            .fill(body.blocks.len(), self.found_in.iter().copied());
        self.live_out
            .fill(body.blocks.len(), self.found_out.iter().copied());
    }

    #[inline]
    pub fn is_resident(&self, reg: Reg) -> bool {
        self.regs[reg].is_resident
    }

    pub fn may_be_live_in(&self, block: BlockId, reg: Reg) -> bool {
        self.regs[reg].is_global && (self.is_resident(reg) || self.live_in[block].contains(&reg))
    }

    fn collect_mentions(&mut self, body: &Body) {
        let Liveness {
            regs,
            mentions,
            globals,
            ..
        } = self;
        let unseen = RegMarks {
            read_in: NOWHERE,
            assigned_in: NOWHERE,
            merged_in: NOWHERE,
            is_global: false,
            is_resident: false,
            heat: 0.0,
        };
        refill(regs, body.regs.len(), unseen);
        mentions.clear();
        for (block, data) in body.blocks.iter_enumerated() {
            for inst in &body.insts[data.insts.range()] {
                let operands = &body.operands[inst.operands.range()];
                for operand in operands
                    .iter()
                    .filter(|operand| operand.reg.is_virtual() && operand.role != Role::Def)
                {
                    let marks = &mut regs[operand.reg];
                    if marks.assigned_in != block
                        && std::mem::replace(&mut marks.read_in, block) != block
                    {
                        marks.is_global = true;
                        marks.heat += data.frequency;
                        mentions.push((operand.reg, Mention::Reads(block)));
                    }
                }
                for operand in operands
                    .iter()
                    .filter(|operand| operand.reg.is_virtual() && operand.role == Role::Def)
                {
                    if std::mem::replace(&mut regs[operand.reg].assigned_in, block) != block {
                        mentions.push((operand.reg, Mention::Assigns(block)));
                    }
                }
            }
            for edge in body.outgoing(block) {
                for step in body.moves_on(edge) {
                    regs[step.dst].merged_in = body.edges[edge].to;
                    if body.regs[step.src].constant.is_none() {
                        regs[step.src].is_global = true;
                        regs[step.src].heat += body.edges[edge].frequency;
                        mentions.push((step.src, Mention::Passes(block)));
                    }
                }
            }
        }
        mentions.retain(|&(reg, _)| regs[reg].is_global);
        self.by_reg.fill(regs.len(), mentions.iter().copied());
        globals.clear();
        globals.extend(regs.indices().filter(|&reg| regs[reg].is_global));
    }

    /// Records where `reg` is live. Gives up at a block that is full; those passed on the way stay charged for it.
    fn trace(&mut self, body: &Body, reg: Reg) -> bool {
        let Liveness {
            blocks,
            pending,
            found_in,
            found_out,
            ..
        } = self;
        let mentions = &self.by_reg[reg];
        let mut leave = |block: BlockId,
                         blocks: &mut IndexVec<BlockId, BlockMarks>,
                         pending: &mut Vec<BlockId>| {
            if blocks[block].live_out.replace(reg) != Some(reg) {
                found_out.push((block, reg));
                if blocks[block].assigns != Some(reg) {
                    pending.push(block);
                }
            }
        };
        pending.clear();
        for &mention in mentions {
            match mention {
                Mention::Assigns(block) => blocks[block].assigns = Some(reg),
                Mention::Reads(block) => pending.push(block),
                Mention::Passes(block) => leave(block, blocks, pending),
            }
        }
        while let Some(block) = pending.pop() {
            let marks = &mut blocks[block];
            if marks.live_in.replace(reg) == Some(reg) {
                continue;
            }
            if marks.live_in_count == MAX_LIVE_IN {
                return false;
            }
            marks.live_in_count += 1;
            found_in.push((block, reg));
            if block != self.regs[reg].merged_in {
                body.incoming[block]
                    .iter()
                    .for_each(|&edge| leave(body.edges[edge].from, blocks, pending));
            }
        }
        true
    }
}
