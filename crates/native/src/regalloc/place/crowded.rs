//! Local allocation, for a long block in which too many floats or vectors are live.
//!
//! Colouring must give up a web for its whole life. In the rounds of a cipher, all webs are about
//! equally busy, so those that lose are stored and reloaded around nearly every use, while others
//! sit in registers for dozens of instructions without being read.
//!
//! Within one block the future is known. So in a *crowded* block, one that defines a web without a
//! colour, colours are only preferences. Any web takes any free register, and if there is none, the
//! value whose next use is furthest away gives up its own (Belady, 1966). That value is counted as
//! further away if it needs no store, or no load since its next use can read memory.
//!
//! ```text
//! with two registers
//! a = ...       r1 = ...
//! b = ...       r2 = ...
//! t = b << 1    slot = r1; r1 = r2 << 1      `a` is needed last, though `t` has no colour
//! b = b + t     r2 = r2 + r1
//! b = b + a     r2 = r2 + slot
//! ```
//!
//! The edges out of the block bring the values back to their colours, which is why it must be long.
//! General registers keep to their colours: instructions can update a slot in place for them, which
//! measured shorter. One backward scan finds the next uses.

use super::PlacementWalk;
use crate::machine::{InstKind, OperandRole};
use crate::reg::{Reg, RegBank, RegSet};
use crate::regalloc::webs::WebOperand;

/// The fewest instructions of a crowded block.
const MIN_LENGTH: usize = 64;
/// How many times further away a value counts if its slot is up to date.
const CLEAN_WEIGHT: u64 = 2;
/// The same, if its next use can take it from memory.
const MEMORY_OPERAND_WEIGHT: u64 = 2;

/// Where a value is next read.
#[derive(Clone, Copy, Default)]
pub(super) struct NextUse {
    /// An index of the function's instructions.
    inst: u32,
    may_be_memory: bool,
}

impl PlacementWalk<'_> {
    /// Finds out whether the current block is crowded, and if so, when each value is next used.
    pub(super) fn survey_crowding(&mut self) {
        self.is_block_crowded = false;
        let block = &self.body.blocks[self.block];
        let insts = &self.body.insts[block.insts.range()];
        if insts.len() < MIN_LENGTH || block.is_frameless {
            return;
        }
        let mut is_crowded = false;
        for inst in insts {
            // Around a call, the colours know better which registers are safe.
            if inst.kind == InstKind::Call {
                return;
            }
            for operand in &self.webs.operands[inst.operands.range()] {
                let web = &self.webs.all[operand.reg];
                let is_defined = operand.role != OperandRole::Use && !web.is_constant;
                is_crowded |= web.bank == RegBank::Vector
                    && is_defined
                    && operand.reg.is_virtual()
                    && self.colour(operand.reg).is_none();
            }
        }
        if is_crowded {
            self.is_block_crowded = true;
            self.find_next_uses();
        }
    }

    fn find_next_uses(&mut self) {
        let span = self.body.blocks[self.block].insts;
        let insts = &self.body.insts[span.range()];
        // What outlives the block is needed soon if the block names it, as a loop's next iteration
        // would, and late if not.
        let after_block = |distance| NextUse {
            inst: span.end + distance,
            may_be_memory: false,
        };
        for reg in self.occupied.iter() {
            let web = self.holder(reg);
            self.placer.states[web].next_use = after_block(insts.len() as u32);
        }
        for inst in insts {
            for operand in &self.webs.operands[inst.operands.range()] {
                self.placer.states[operand.reg].next_use = after_block(0);
            }
        }

        let next_uses = &mut self.placer.next_uses;
        next_uses.resize(self.webs.operands.len(), NextUse::default());
        for index in span.range().rev() {
            let inst = &self.body.insts[index];
            let operands = &self.webs.operands[inst.operands.range()];
            for (operand, at) in operands.iter().zip(inst.operands.range()) {
                next_uses[at] = self.placer.states[operand.reg].next_use;
            }
            let is_coalesced = inst.kind == InstKind::Copy && operands[0].reg == operands[1].reg;
            for operand in operands {
                if operand.role != OperandRole::Def && !is_coalesced {
                    self.placer.states[operand.reg].next_use = NextUse {
                        inst: index as u32,
                        may_be_memory: operand.role == OperandRole::Use && operand.memory_bytes > 0,
                    };
                }
            }
        }
    }

    /// Moves the next uses of an instruction's operands on beyond it.
    pub(super) fn pass_uses(&mut self, index: usize) {
        for at in self.body.insts[index].operands.range() {
            let web = self.webs.operands[at].reg;
            self.placer.states[web].next_use = self.placer.next_uses[at];
        }
    }

    /// Whether the current block is crowded for this web.
    #[inline]
    pub(super) fn is_crowded(&self, web: Reg) -> bool {
        self.is_block_crowded && self.webs.all[web].bank == RegBank::Vector
    }

    /// An empty register for `web` that is not among `locked`, unless none is usable.
    pub(super) fn make_room_in_crowd(&mut self, web: Reg, locked: RegSet) -> Option<Reg> {
        let allowed = self.webs.all[web].class_registers().without(locked);
        let candidates = self.usable.intersection(allowed);
        let free = candidates.without(self.occupied);
        if let Some(colour) = self.colour(web)
            && free.contains(colour)
        {
            return Some(colour);
        }
        if !free.is_empty() {
            return self.needed_last(free).first();
        }
        let reg = candidates.iter().max_by_key(|&reg| self.remoteness(reg))?;
        self.evict(reg, RegSet::EMPTY);
        Some(reg)
    }

    /// How little the value in a register would be missed.
    fn remoteness(&self, reg: Reg) -> u64 {
        let next_use = self.placer.states[self.holder(reg)].next_use;
        let mut remoteness = (next_use.inst as usize + 1).saturating_sub(self.next_inst) as u64;
        if !self.dirty.contains(reg) {
            remoteness *= CLEAN_WEIGHT;
        }
        if next_use.may_be_memory {
            remoteness *= MEMORY_OPERAND_WEIGHT;
        }
        remoteness
    }

    /// Whether an operand that is in memory, and could stay there, should.
    pub(super) fn stays_in_memory_in_crowd(&self, operand: WebOperand) -> bool {
        let will_need_register = !self.placer.states[operand.reg].next_use.may_be_memory;
        let is_worth_loading = will_need_register && !self.free_registers(operand.reg).is_empty();
        operand.role == OperandRole::Use && !is_worth_loading
    }
}
