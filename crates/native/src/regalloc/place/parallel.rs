//! Orders transfers that must seem to happen all at once. A place is overwritten only when nothing is left to read
//! it; what then remains are cycles, each broken by setting one value aside. Linear in the transfers.

use super::Walk;
use crate::reg::{Reg, RegSet};
use crate::regalloc::Place;

const NONE: u32 = u32::MAX;

/// `dst` and `src` are the webs, which give the widths.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub to: Place,
    pub dst: Reg,
    pub from: Place,
    pub src: Reg,
}

#[derive(Clone, Copy)]
struct Cell {
    readers: u32,
    writer: u32,
}

#[derive(Default)]
pub(super) struct Scratch {
    transfers: Vec<Transfer>,
    /// For each register, and then for the slot of each web. All are idle between edges.
    cells: Vec<Cell>,
    ready: Vec<u32>,
}

impl Scratch {
    #[inline]
    pub fn add(&mut self, transfer: Transfer) {
        if transfer.to != transfer.from {
            self.transfers.push(transfer);
        }
    }

    fn cell(&mut self, place: Place) -> &mut Cell {
        let index = match place {
            Place::Reg(reg) => reg.index(),
            Place::Slot(web) => Reg::PHYSICAL + web as usize,
            Place::Constant(web) => Reg::PHYSICAL + web.index(),
        };
        if self.cells.len() <= index {
            self.cells.resize(
                index + 1,
                Cell {
                    readers: 0,
                    writer: NONE,
                },
            );
        }
        &mut self.cells[index]
    }
}

impl Walk<'_> {
    /// Makes the transfers that have been added. `filled` are the registers that hold something afterwards.
    pub(super) fn transfer_all_at_once(&mut self, filled: RegSet) {
        let count = self.placer.parallel.transfers.len() as u32;
        let scratch = &mut self.placer.parallel;
        for index in 0..count {
            let Transfer { to, from, .. } = scratch.transfers[index as usize];
            scratch.cell(from).readers += 1;
            scratch.cell(to).writer = index;
        }
        for index in 0..count {
            if scratch.cell(scratch.transfers[index as usize].to).readers == 0 {
                scratch.ready.push(index);
            }
        }
        self.make_ready_transfers(filled);
        for index in 0..count {
            let transfer = self.placer.parallel.transfers[index as usize];
            if self.placer.parallel.cell(transfer.to).writer == index {
                self.break_cycle(index, filled);
                self.make_ready_transfers(filled);
            }
        }
        self.placer.parallel.transfers.clear();
    }

    fn make_ready_transfers(&mut self, filled: RegSet) {
        while let Some(index) = self.placer.parallel.ready.pop() {
            let transfer = self.placer.parallel.transfers[index as usize];
            self.make(transfer, filled);
            self.placer.parallel.cell(transfer.to).writer = NONE;
            self.finish_reading(transfer.from);
        }
    }

    fn finish_reading(&mut self, place: Place) {
        let cell = self.placer.parallel.cell(place);
        cell.readers -= 1;
        let Cell { readers, writer } = *cell;
        if readers == 0 && writer != NONE {
            self.placer.parallel.ready.push(writer);
        }
    }

    /// Sets the source of one transfer aside, in a spare register or else in a slot that belongs to no web.
    fn break_cycle(&mut self, index: u32, filled: RegSet) {
        let Transfer { from, src, .. } = self.placer.parallel.transfers[index as usize];
        let aside = self.spare_register(src, filled).map_or(
            Place::Slot(self.volunteer(src, 1).index() as u32),
            Place::Reg,
        );
        let owner = if let Place::Slot(_) = aside {
            self.volunteer(src, 1)
        } else {
            src
        };
        self.make(
            Transfer {
                to: aside,
                dst: owner,
                from,
                src,
            },
            filled,
        );
        let transfer = &mut self.placer.parallel.transfers[index as usize];
        (transfer.from, transfer.src) = (aside, owner);
        self.placer.parallel.cell(aside).readers += 1;
        self.finish_reading(from);
    }

    fn make(&mut self, Transfer { to, dst, from, src }: Transfer, filled: RegSet) {
        if matches!(to, Place::Reg(_)) || self.is_storable(from) {
            return self.transfer((to, dst), (from, src));
        }
        let spare = self.spare_register(src, filled);
        let carrier = spare.unwrap_or_else(|| self.volunteer(src, 0));
        let (through, keep) = (
            (Place::Reg(carrier), carrier),
            (Place::Slot(carrier.index() as u32), carrier),
        );
        if spare.is_none() {
            self.transfer(keep, through);
        }
        self.transfer(through, (from, src));
        self.transfer((to, dst), through);
        if spare.is_none() {
            self.transfer(through, keep);
        }
    }

    /// A register of the web's class that holds nothing of use at this moment.
    fn spare_register(&mut self, web: Reg, filled: RegSet) -> Option<Reg> {
        let candidates = self
            .palette
            .all
            .without(self.palette.callee_saved)
            .intersection(self.webs.all[web].class());
        candidates.iter().find(|&reg| {
            let cell = *self.placer.parallel.cell(Place::Reg(reg));
            cell.readers == 0 && cell.writer == NONE && !filled.contains(reg)
        })
    }

    /// A physical register of the web's class, to be saved and used, or to lend its slot.
    fn volunteer(&self, web: Reg, rank: usize) -> Reg {
        let candidates = self
            .palette
            .all
            .without(self.palette.callee_saved)
            .intersection(self.webs.all[web].class());
        candidates
            .iter()
            .nth(rank)
            .expect("each class has two caller-saved registers")
    }
}
