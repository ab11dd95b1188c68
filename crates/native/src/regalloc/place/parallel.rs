//! Turns a *parallel move*, whose parts all read before any writes, into a sequence of moves.
//!
//! A move is ready when no other has yet to read its destination. When none is ready, those that
//! remain form cycles, and each is broken by setting one value aside.
//!
//! ```text
//! at once            in sequence
//! rax = rcx          rdx = rax       ready, as nothing reads rdx
//! rcx = rax          rsi = rcx       breaks the cycle
//! rdx = rax          rcx = rax
//!                    rax = rsi
//! ```
//!
//! Rideau, Serpette and Leroy describe the problem in "Tilting at Windmills with Coq" (2008). The
//! time is linear in the moves.

use super::{PlacementWalk, WebAt};
use crate::reg::{Reg, RegSet};
use crate::regalloc::Location;

#[derive(Clone, Copy)]
struct PendingMove {
    dst: WebAt,
    src: WebAt,
}

/// What the moves that are still pending do with one location.
#[derive(Clone, Copy, Default)]
struct PendingAccess {
    readers: u32,
    /// An index into [`ParallelMove::moves`].
    writer: Option<u32>,
}

#[derive(Default)]
pub(super) struct ParallelMove {
    moves: Vec<PendingMove>,
    /// For each register, and then for the slot of each web. Between edges all are empty.
    accesses: Vec<PendingAccess>,
    ready: Vec<u32>,
}

impl ParallelMove {
    #[inline]
    pub fn add(&mut self, dst: WebAt, src: WebAt) {
        if dst.location != src.location {
            self.moves.push(PendingMove { dst, src });
        }
    }

    fn access(&mut self, location: Location) -> &mut PendingAccess {
        let index = match location {
            Location::Reg(reg) => reg.index(),
            Location::Slot(web) => Reg::PHYSICAL + web as usize,
            Location::Constant(web) => Reg::PHYSICAL + web.index(),
        };
        if self.accesses.len() <= index {
            self.accesses.resize(index + 1, PendingAccess::default());
        }
        &mut self.accesses[index]
    }

    /// Counts the readers of each location, and finds the moves that are ready from the start.
    fn prepare(&mut self) {
        for index in 0..self.moves.len() {
            let PendingMove { dst, src } = self.moves[index];
            self.access(src.location).readers += 1;
            self.access(dst.location).writer = Some(index as u32);
        }
        for index in 0..self.moves.len() {
            if self.access(self.moves[index].dst.location).readers == 0 {
                self.ready.push(index as u32);
            }
        }
    }

    fn is_pending(&mut self, index: usize) -> bool {
        self.access(self.moves[index].dst.location).writer == Some(index as u32)
    }

    /// A move has read its source. If it was the last to, that location can now be written.
    fn finish_reading(&mut self, location: Location) {
        let access = self.access(location);
        access.readers -= 1;
        if access.readers == 0
            && let Some(writer) = access.writer
        {
            self.ready.push(writer);
        }
    }
}

/// The slot that goes by a physical register's index. It belongs to no web.
fn temporary_slot(reg: Reg) -> WebAt {
    let location = Location::Slot(reg.index() as u32);
    WebAt { web: reg, location }
}

impl PlacementWalk<'_> {
    /// Emits the moves that have been added. `live` are the registers that hold something
    /// afterwards.
    pub(super) fn emit_parallel_move(&mut self, live: RegSet) {
        self.placer.parallel.prepare();
        self.emit_ready_moves(live);
        for index in 0..self.placer.parallel.moves.len() {
            if self.placer.parallel.is_pending(index) {
                self.break_cycle(index, live);
                self.emit_ready_moves(live);
            }
        }
        self.placer.parallel.moves.clear();
    }

    fn emit_ready_moves(&mut self, live: RegSet) {
        while let Some(index) = self.placer.parallel.ready.pop() {
            let PendingMove { dst, src } = self.placer.parallel.moves[index as usize];
            self.emit_any_move(dst, src, live);
            self.placer.parallel.access(dst.location).writer = None;
            self.placer.parallel.finish_reading(src.location);
        }
    }

    /// Sets the source of one move aside, in a spare register or else in a temporary slot.
    fn break_cycle(&mut self, index: usize, live: RegSet) {
        let src = self.placer.parallel.moves[index].src;
        let aside = match self.spare_register(src.web, live) {
            Some(reg) => WebAt::register(src.web, reg),
            // The first register's slot is left for `emit_any_move`.
            None => {
                let second = self.scratch_candidates(src.web).iter().nth(1);
                temporary_slot(second.expect("each class has two caller-saved registers"))
            }
        };
        self.emit_any_move(aside, src, live);
        let parallel = &mut self.placer.parallel;
        parallel.moves[index].src = aside;
        parallel.access(aside.location).readers += 1;
        parallel.finish_reading(src.location);
    }

    /// Emits a move, through a register if no one instruction can make it.
    fn emit_any_move(&mut self, dst: WebAt, src: WebAt, live: RegSet) {
        if matches!(dst.location, Location::Reg(_)) || self.is_storable(src.location) {
            self.emit_move(dst, src);
        } else if let Some(spare) = self.spare_register(src.web, live) {
            let scratch = WebAt::register(spare, spare);
            self.emit_move(scratch, src);
            self.emit_move(dst, scratch);
        } else {
            // Every register is in use, so one is saved and restored.
            let first = self.scratch_candidates(src.web).first();
            let reg = first.expect("each class has a caller-saved register");
            let scratch = WebAt::register(reg, reg);
            self.emit_move(temporary_slot(reg), scratch);
            self.emit_move(scratch, src);
            self.emit_move(dst, scratch);
            self.emit_move(scratch, temporary_slot(reg));
        }
    }

    /// A register of the web's class that holds nothing of use at this moment.
    fn spare_register(&mut self, web: Reg, live: RegSet) -> Option<Reg> {
        let candidates = self.scratch_candidates(web).without(live);
        candidates.iter().find(|&reg| {
            let access = self.placer.parallel.access(Location::Reg(reg));
            access.readers == 0 && access.writer.is_none()
        })
    }

    fn scratch_candidates(&self, web: Reg) -> RegSet {
        let class = self.webs.all[web].class_registers();
        self.registers.caller_saved().intersection(class)
    }
}
