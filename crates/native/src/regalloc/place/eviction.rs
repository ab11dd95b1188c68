//! Finds a register for a web, and evicts another web if it must.
//!
//! A web takes its own colour from whoever has borrowed it. One that cannot have a colour borrows
//! the register whose next use is furthest away: Belady's rule (1966) for replacing pages.

use super::lookahead::NextEvent;
use super::stores::StoreTime;
use super::{Occupant, PlacementWalk, WebAt};
use crate::reg::{Reg, RegSet};

impl PlacementWalk<'_> {
    /// Brings a web that is in no register into one.
    pub(super) fn reload(&mut self, web: Reg) -> Reg {
        let reg = self.make_room_for(web, self.in_use);
        let location = self.spill_location(web);
        self.emit_move(WebAt::register(web, reg), WebAt { web, location });
        self.occupy(Occupant::clean(reg, web));
        self.in_use.insert(reg);
        reg
    }

    /// The registers that a web could take without evicting another.
    pub(super) fn free_registers(&self, web: Reg) -> RegSet {
        let taken = self.occupied.union(self.reserved).union(self.in_use);
        let class = self.webs.all[web].class_registers();
        self.usable.intersection(class).without(taken)
    }

    /// An empty register for `web` that is not among `locked`: its colour if possible.
    #[inline]
    pub(super) fn make_room_for(&mut self, web: Reg, locked: RegSet) -> Reg {
        let locked = locked.union(self.reserved);
        if self.is_crowded(web)
            && let Some(reg) = self.make_room_in_crowd(web, locked)
        {
            return reg;
        }
        if let Some(colour) = self.colour(web)
            && !locked.contains(colour)
        {
            if !self.occupied.contains(colour) {
                return colour;
            }
            // Without a frame, the web that is there has nowhere better to go.
            if !self.is_frameless() {
                self.in_use.insert(colour);
                self.evict(colour, self.usable);
                return colour;
            }
        }
        self.borrow(self.webs.all[web].class_registers().without(locked))
    }

    /// The registers among `candidates` that webs without a colour have borrowed.
    fn borrowed(&self, candidates: RegSet) -> RegSet {
        let mut borrowed = RegSet::EMPTY;
        for reg in candidates.intersection(self.occupied).iter() {
            if self.placer.states[self.holder(reg)].colour.is_none() {
                borrowed.insert(reg);
            }
        }
        borrowed
    }

    /// Whether a web can have a register without evicting one that has a colour.
    pub(super) fn can_borrow_cheaply(&self, web: Reg) -> bool {
        let class = self.webs.all[web].class_registers();
        let locked = self.in_use.union(self.reserved);
        let candidates = self.usable.intersection(class).without(locked);
        !self.free_registers(web).is_empty() || !self.borrowed(candidates).is_empty()
    }

    /// Empties the register among `allowed` that will be missed least.
    fn borrow(&mut self, allowed: RegSet) -> Reg {
        let mut candidates = self.usable.intersection(allowed);
        if candidates.is_empty() {
            // A limit on the colours must not make an instruction impossible.
            candidates = self.registers.all.intersection(allowed);
        }
        // An empty register is best, and then one that is only borrowed.
        let mut choices = candidates.without(self.occupied);
        if choices.is_empty() {
            choices = self.borrowed(candidates);
        }
        if choices.is_empty() {
            choices = candidates;
        }
        let reg = self
            .needed_last(choices)
            .iter()
            .min_by_key(|&reg| self.store_cost(reg).to_bits())
            .expect("an instruction fits the registers");
        self.evict(reg, RegSet::EMPTY);
        reg
    }

    /// What emptying a register may cost in stores.
    fn store_cost(&self, reg: Reg) -> f32 {
        if self.dirty.contains(reg) {
            self.webs.all[self.holder(reg)].write_cost
        } else {
            0.0
        }
    }

    /// Empties `reg`. Its web moves to a free register among `alternatives` if that saves a store
    /// and a reload, and otherwise goes to its slot.
    pub(super) fn evict(&mut self, reg: Reg, alternatives: RegSet) {
        let Some(web) = self.holders[reg.index()] else {
            return;
        };
        if !self.dirty.contains(reg) {
            self.release(reg);
            return;
        }
        let free = self.free_registers(web).intersection(alternatives);
        self.release(reg);
        let is_worth_moving =
            !free.is_empty() && (self.is_frameless() || self.next_event_for(web) == NextEvent::Use);
        if !is_worth_moving {
            self.propose_store(web, reg, StoreTime::Eviction);
            return;
        }
        let new_reg = match self.colour(web) {
            Some(colour) if free.contains(colour) => colour,
            _ => self.needed_last(free).first().expect("a register is free"),
        };
        self.emit_move(WebAt::register(web, new_reg), WebAt::register(web, reg));
        self.occupy(Occupant::dirty(new_reg, web));
    }
}
