//! Drops moves to a location that has the value already, and turns a reload into a move if some
//! register still has the value.
//!
//! Placement knows one register for each web, but a move leaves the value in its source as well.
//! Local value numbering finds those copies, in linear time.
//!
//! ```text
//! slot = rax            slot = rax
//! rdi = slot      →     rdi = rax
//! rax = slot
//! ```

use super::{AllocatedStep, Allocation, HALF_SAVED_BYTES, Location, RegisterFile};
use crate::machine::{InstKind, MachineBody, OperandRole};
use crate::reg::{Reg, RegSet};
use limpide_ir::Type;
use limpide_source::Span;

const UNKNOWN: u32 = 0;

/// What a register or a slot holds.
#[derive(Clone, Copy, Default)]
struct NumberedValue {
    /// Its value number. Those from before the current block, and `UNKNOWN`, mean nothing.
    number: u32,
    /// How much of the value is there.
    bytes: u32,
}

#[derive(Default)]
pub(super) struct RedundantMoves {
    /// Of the registers, and then of the slots.
    contents: Vec<NumberedValue>,
    /// The last value number given out before this block.
    block_start: u32,
    /// The last value number given out.
    latest: u32,
    /// Has every register with a value number from this block.
    numbered: RegSet,
}

fn index_of(place: Location) -> Option<usize> {
    match place {
        Location::Reg(reg) => Some(reg.index()),
        Location::Slot(slot) => Some(Reg::PHYSICAL + slot as usize),
        Location::Constant(_) => None,
    }
}

impl RedundantMoves {
    pub fn remove(
        &mut self,
        body: &MachineBody,
        registers: RegisterFile,
        allocation: &mut Allocation,
    ) {
        self.contents.clear();
        self.contents.resize(
            Reg::PHYSICAL + allocation.slots.len(),
            NumberedValue::default(),
        );
        self.latest = 0;
        let Allocation {
            steps,
            blocks,
            places,
            ..
        } = allocation;
        for span in blocks {
            self.block_start = self.latest;
            self.numbered = RegSet::EMPTY;
            let mut end = span.start as usize;
            for index in span.range() {
                let step = match steps[index] {
                    AllocatedStep::Transfer { to, from, ty } => {
                        self.transfer(to, from, ty, registers)
                    }
                    AllocatedStep::Inst(inst) => {
                        if self.latest > self.block_start {
                            self.forget_results(body, inst, places, registers);
                        }
                        Some(AllocatedStep::Inst(inst))
                    }
                };
                if let Some(step) = step {
                    steps[end] = step;
                    end += 1;
                }
            }
            *span = Span::new(span.start as usize, end);
        }
    }

    fn forget_results(
        &mut self,
        body: &MachineBody,
        inst: u32,
        places: &[Location],
        registers: RegisterFile,
    ) {
        let inst = body.insts[inst as usize];
        match inst.kind {
            InstKind::Call => {
                for reg in self.numbered.intersection(registers.caller_saved()).iter() {
                    self.contents[reg.index()].number = UNKNOWN;
                    self.numbered.remove(reg);
                }
                for reg in registers.half_saved.iter() {
                    let content = &mut self.contents[reg.index()];
                    content.bytes = content.bytes.min(HALF_SAVED_BYTES);
                }
            }
            InstKind::Plain => {}
            // The transfers beside them do their work.
            InstKind::Copy | InstKind::Constant => return,
        }
        for at in inst.operands.range() {
            if body.operands[at].role != OperandRole::Use
                && let Some(index) = index_of(places[at])
            {
                self.contents[index].number = UNKNOWN;
            }
        }
    }

    /// Notes what a transfer does. Gives the step to make in its place, if any is needed.
    fn transfer(
        &mut self,
        to: Location,
        mut from: Location,
        ty: Type,
        registers: RegisterFile,
    ) -> Option<AllocatedStep> {
        let target = index_of(to).expect("a constant is no destination");
        let Some(source) = index_of(from) else {
            self.contents[target].number = UNKNOWN;
            return Some(AllocatedStep::Transfer { to, from, ty });
        };
        for place in [to, from] {
            if let Location::Reg(reg) = place {
                self.numbered.insert(reg);
            }
        }
        if self.contents[source].number <= self.block_start {
            self.latest += 1;
            let bytes = if let Location::Reg(_) = from {
                u32::MAX
            } else {
                ty.bytes()
            };
            self.contents[source] = NumberedValue {
                number: self.latest,
                bytes,
            };
        }
        let NumberedValue { number, bytes } = self.contents[source];
        let has_it =
            |content: NumberedValue| content.number == number && content.bytes >= ty.bytes();
        if has_it(self.contents[target]) && bytes >= ty.bytes() {
            return None;
        }
        if let (Location::Reg(dst), Location::Slot(_)) = (to, from) {
            let bank = registers
                .of_bank(registers.bank_of(dst))
                .intersection(self.numbered);
            if let Some(reg) = bank.iter().find(|reg| has_it(self.contents[reg.index()])) {
                from = Location::Reg(reg);
            }
        }
        self.contents[target] = NumberedValue {
            number,
            bytes: bytes.min(ty.bytes()),
        };
        Some(AllocatedStep::Transfer { to, from, ty })
    }
}
