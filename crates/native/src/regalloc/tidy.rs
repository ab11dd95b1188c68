//! Drops transfers to a place that holds the value already, and reloads from a register that still has it.
//!
//! Placing knows one register for each web, but a copy leaves the value in its source as well. This follows values
//! through each block by number. Linear.

use super::{Allocation, Palette, Place, Step};
use crate::machine::{Body, Kind, Role};
use crate::reg::{Reg, RegClass, RegSet};
use limpide_ir::Type;
use limpide_source::Span;

#[derive(Clone, Copy, Default)]
struct Content {
    /// Those from before the current block mean nothing.
    number: u32,
    /// How much of the value is there.
    bytes: u32,
}

#[derive(Default)]
pub(super) struct Tidier {
    /// Of the registers, and then of the slots.
    contents: Vec<Content>,
    block_start: u32,
    latest: u32,
}

fn index_of(place: Place) -> Option<usize> {
    match place {
        Place::Reg(reg) => Some(reg.index()),
        Place::Slot(slot) => Some(Reg::PHYSICAL + slot as usize),
        Place::Constant(_) => None,
    }
}

impl Tidier {
    pub fn run(&mut self, body: &Body, palette: Palette, allocation: &mut Allocation) {
        self.contents.clear();
        self.contents
            .resize(Reg::PHYSICAL + allocation.slots.len(), Content::default());
        self.latest = 0;
        let Allocation {
            steps,
            blocks,
            places,
            ..
        } = allocation;
        for span in blocks {
            self.block_start = self.latest;
            let mut end = span.start as usize;
            for index in span.range() {
                let step = match steps[index] {
                    Step::Transfer { to, from, ty } => self.transfer(to, from, ty, palette.all),
                    Step::Inst(inst) => {
                        self.forget_results(body, inst, places, palette);
                        Some(Step::Inst(inst))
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

    fn forget_results(&mut self, body: &Body, inst: u32, places: &[Place], palette: Palette) {
        let inst = body.insts[inst as usize];
        if inst.kind == Kind::Call {
            palette
                .all
                .without(palette.callee_saved)
                .iter()
                .for_each(|reg| self.contents[reg.index()].number = 0);
        } else if inst.kind != Kind::Plain {
            return;
        }
        for at in inst
            .operands
            .range()
            .filter(|&at| body.operands[at].role != Role::Use)
        {
            if let Some(index) = index_of(places[at]) {
                self.contents[index].number = 0;
            }
        }
    }

    fn transfer(
        &mut self,
        to: Place,
        mut from: Place,
        ty: Type,
        registers: RegSet,
    ) -> Option<Step> {
        let target = index_of(to).expect("a constant is no destination");
        let Some(source) = index_of(from) else {
            self.contents[target].number = 0;
            return Some(Step::Transfer { to, from, ty });
        };
        if self.contents[source].number <= self.block_start {
            self.latest += 1;
            let bytes = if let Place::Reg(_) = from {
                u32::MAX
            } else {
                ty.bytes()
            };
            self.contents[source] = Content {
                number: self.latest,
                bytes,
            };
        }
        let Content { number, bytes } = self.contents[source];
        let has_it = |content: Content| content.number == number && content.bytes >= ty.bytes();
        if has_it(self.contents[target]) && bytes >= ty.bytes() {
            return None;
        }
        if let Place::Slot(_) = from {
            let mut class = registers
                .intersection(RegSet::of_class(RegClass::of(ty)))
                .iter();
            from = class
                .find(|reg| has_it(self.contents[reg.index()]))
                .map_or(from, Place::Reg);
        }
        self.contents[target] = Content {
            number,
            bytes: bytes.min(ty.bytes()),
        };
        Some(Step::Transfer { to, from, ty })
    }
}
