//! Lays out the part of a frame that holds slots.
//!
//! The arguments of calls lie at the bottom. The spills come nearest to the register that addresses them, then the
//! small slots and then the large ones, so that what is used most gets the short offsets. A canary goes above all, with
//! the arrays that it guards.

use super::FrameSlot;
use crate::canary;
use limpide_analysis::{Growth, SlotLayout};
use limpide_ir::{Function, Slot};

/// Offsets are 32-bit, and must leave room for saved registers and for offsets within arguments.
pub const MAX_FRAME_BYTES: u64 = i32::MAX as u64 - (1 << 20);
const TOO_LARGE: &str = "this function's local variables need more than 2 GiB of stack";
const MAX_SMALL_BYTES: u64 = 64;

/// What a frame must have room for.
pub struct Demand<'a> {
    pub func: &'a Function,
    pub outgoing_bytes: u32,
    /// The function's own slots, and then those that selection added.
    pub slots: &'a [FrameSlot],
    pub spills: &'a [FrameSlot],
    pub canary: Option<u32>,
    pub is_addressed_from_above: bool,
}

#[derive(Default)]
pub struct Locals {
    /// Of the function's slots, and then of the spill slots.
    pub offsets: Vec<u32>,
    pub size: u32,
    pub align: u32,
    layout: SlotLayout,
    /// The function's own slots that take room, by rising size.
    own: Vec<Slot>,
    end: u64,
}

impl Locals {
    /// Fails if the frame would be too large.
    pub fn compute(&mut self, demand: &Demand) -> Result<(), &'static str> {
        let Demand {
            func,
            slots,
            spills,
            ..
        } = *demand;
        self.offsets.clear();
        self.offsets.resize(slots.len() + spills.len(), 0);
        self.align = 1;
        self.end = demand.outgoing_bytes.into();
        self.layout.reset(func);
        self.own.clear();
        self.own.extend(
            func.slots
                .indices()
                .filter(|slot| !slots[slot.index()].is_absent()),
        );
        self.own.sort_by_key(|&slot| func.slots[slot].size);

        let is_ordinary = |slot| demand.canary.is_none() || !canary::is_guarded(func, slot);
        let is_small = |slot: Slot| is_ordinary(slot) && func.slots[slot].size <= MAX_SMALL_BYTES;
        let is_large = |slot: Slot| is_ordinary(slot) && func.slots[slot].size > MAX_SMALL_BYTES;
        let added =
            (func.slots.len()..slots.len()).filter(|&index| demand.canary != Some(index as u32));
        let unscoped = (slots.len()..self.offsets.len()).chain(added);
        if demand.is_addressed_from_above && demand.canary.is_none() {
            self.add_own(func, is_large);
            self.add_own(func, is_small);
            self.add_unscoped(demand, unscoped.rev());
        } else {
            self.add_unscoped(demand, unscoped);
            self.add_own(func, is_small);
            self.add_own(func, is_large);
        }
        if let Some(canary) = demand.canary {
            self.add_guarded(func, canary);
        }
        self.align = self.align.max(self.layout.align);
        if self.end > MAX_FRAME_BYTES {
            return Err(TOO_LARGE);
        }
        self.size = self.end as u32;
        Ok(())
    }

    /// Where the next thing of this alignment can go. Past the limit, only the fact that it is passed counts.
    fn aligned_end(&self, align: u32) -> u64 {
        self.end
            .min(MAX_FRAME_BYTES + 1)
            .next_multiple_of(align.max(1).into())
    }

    fn add_unscoped(&mut self, demand: &Demand, indices: impl Iterator<Item = usize>) {
        for index in indices {
            let slot = demand
                .slots
                .get(index)
                .unwrap_or_else(|| &demand.spills[index - demand.slots.len()]);
            let offset = self.aligned_end(slot.align);
            self.offsets[index] = offset as u32;
            self.end = offset + slot.size;
            self.align = self.align.max(slot.align);
        }
    }

    fn add_own(&mut self, func: &Function, belongs: impl Fn(Slot) -> bool) {
        let group = self.own.iter().copied().filter(|&slot| belongs(slot));
        self.end = self.layout.place(func, group.clone(), self.end, Growth::Up);
        for slot in group {
            self.offsets[slot.index()] = self.layout.distances[slot] as u32;
        }
    }

    fn add_guarded(&mut self, func: &Function, canary: u32) {
        let area = canary::place_guarded(&mut self.layout, func, self.own.iter().copied(), 0);
        self.end = self.end.saturating_add(area.end);
        self.align = self.align.max(self.layout.align).max(8);
        let top = self.aligned_end(self.align);
        for &slot in self
            .own
            .iter()
            .filter(|&&slot| canary::is_guarded(func, slot))
        {
            self.offsets[slot.index()] = top.saturating_sub(self.layout.distances[slot]) as u32;
        }
        let canary_offset = top.saturating_sub(area.canary);
        self.offsets[canary as usize] = canary_offset as u32;
        self.end = top.max(canary_offset + 8);
    }
}
