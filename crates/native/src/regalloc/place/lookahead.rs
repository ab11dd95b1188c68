//! Looks a few instructions ahead in the block, to see which webs and registers are needed soon.

use super::PlacementWalk;
use crate::machine::{InstData, InstKind};
use crate::reg::{Reg, RegSet};

/// How many instructions are looked at.
const HORIZON: usize = 24;

/// What a web meets first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NextEvent {
    /// An instruction that names it.
    Use,
    Call,
    /// Neither, within the horizon and the block.
    Unknown,
}

impl PlacementWalk<'_> {
    fn insts_ahead(&self) -> &[InstData] {
        let block_end = self.body.blocks[self.block].insts.end as usize;
        let end = block_end.min(self.next_inst + HORIZON);
        &self.body.insts[self.next_inst..end]
    }

    pub(super) fn next_event_for(&self, web: Reg) -> NextEvent {
        for inst in self.insts_ahead() {
            let operands = &self.webs.operands[inst.operands.range()];
            if operands.iter().any(|operand| operand.reg == web) {
                return NextEvent::Use;
            }
            if inst.kind == InstKind::Call {
                return NextEvent::Call;
            }
        }
        NextEvent::Unknown
    }

    /// The registers among `choices` whose next use is furthest away. There is at least one, if
    /// there was any choice.
    pub(super) fn needed_last(&self, mut choices: RegSet) -> RegSet {
        for inst in self.insts_ahead() {
            if choices.len() <= 1 {
                break;
            }
            let mut unneeded = choices;
            if inst.kind == InstKind::Call {
                unneeded = unneeded.intersection(self.registers.callee_saved);
            }
            for operand in &self.webs.operands[inst.operands.range()] {
                if !operand.reg.is_virtual() {
                    unneeded.remove(operand.reg);
                } else if let Some(reg) = self.register_of(operand.reg).or(self.colour(operand.reg))
                {
                    unneeded.remove(reg);
                }
            }
            if unneeded.is_empty() {
                break;
            }
            choices = unneeded;
        }
        choices
    }
}
