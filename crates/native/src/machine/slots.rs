//! Lays out the part of a frame that holds slots.
//!
//! ```text
//! canary, and below it the arrays that it guards       higher addresses
//! large slots
//! small slots
//! spills
//! arguments of calls                                   <- stack pointer
//! ```
//!
//! What is used most lies nearest to the register that addresses it, and so gets the short offsets. If that register
//! is above the slots, the three middle groups come in the opposite order.

use super::FrameSlot;
use super::frame::FrameNeeds;
use crate::canary;
use limpide_analysis::{Growth, SlotLayout};
use limpide_ir::{Function, Slot};

/// Offsets are 32-bit, and must leave room for saved registers and for offsets within arguments.
const MAX_FRAME_BYTES: u64 = i32::MAX as u64 - (1 << 20);
const TOO_LARGE: &str = "this function's local variables need more than 2 GiB of stack";
const MAX_SMALL_BYTES: u64 = 64;

/// What a frame must have room for.
#[derive(Clone, Copy)]
pub struct SlotDemand<'a> {
    pub func: &'a Function,
    pub needs: FrameNeeds,
    /// The function's own slots, and then those that selection added.
    pub slots: &'a [FrameSlot],
    pub spills: &'a [FrameSlot],

    pub is_addressed_from_above: bool,
}

/// Where each slot lies, counted from the lowest address of this part of the frame.
#[derive(Default)]
pub struct SlotOffsets {
    /// Of the function's slots, and then of the spill slots.
    pub of_slot: Vec<u32>,
    pub size: u32,
    pub align: u32,
    layout: SlotLayout,
    /// The function's own slots that take room, by rising size.
    own: Vec<Slot>,
    /// Where what has been placed so far ends.
    end: u64,
}

impl SlotOffsets {
    /// Fails if the frame would be too large.
    pub fn compute(&mut self, demand: &SlotDemand) -> Result<(), &'static str> {
        let SlotDemand {
            func,
            needs,
            slots,
            spills,
            ..
        } = *demand;
        self.of_slot.clear();
        self.of_slot.resize(slots.len() + spills.len(), 0);
        self.align = 1;
        self.end = needs.outgoing_bytes.into();
        self.layout.reset(func);
        self.own.clear();
        self.own.extend(
            func.slots
                .indices()
                .filter(|slot| !slots[slot.index()].is_absent()),
        );
        self.own.sort_by_key(|&slot| func.slots[slot].size);

        let is_ordinary = |slot| needs.canary.is_none() || !canary::is_guarded(func, slot);
        let is_small = |slot: Slot| is_ordinary(slot) && func.slots[slot].size <= MAX_SMALL_BYTES;
        let is_large = |slot: Slot| is_ordinary(slot) && func.slots[slot].size > MAX_SMALL_BYTES;
        // Spills, and the slots that selection added, belong to no scope.
        let added =
            (func.slots.len()..slots.len()).filter(|&index| needs.canary != Some(index as u32));
        let unscoped = (slots.len()..self.of_slot.len()).chain(added);
        if demand.is_addressed_from_above && needs.canary.is_none() {
            self.add_own(func, is_large);
            self.add_own(func, is_small);
            self.add_unscoped(demand, unscoped.rev());
        } else {
            self.add_unscoped(demand, unscoped);
            self.add_own(func, is_small);
            self.add_own(func, is_large);
        }
        if let Some(canary) = needs.canary {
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

    fn add_unscoped(&mut self, demand: &SlotDemand, indices: impl Iterator<Item = usize>) {
        for index in indices {
            let slot = match index.checked_sub(demand.slots.len()) {
                Some(spill) => demand.spills[spill],
                None => demand.slots[index],
            };
            let offset = self.aligned_end(slot.align);
            self.of_slot[index] = offset as u32;
            self.end = offset + slot.size;
            self.align = self.align.max(slot.align);
        }
    }

    /// Places those of the function's own slots that belong to a group.
    fn add_own(&mut self, func: &Function, belongs: impl Fn(Slot) -> bool) {
        let group = self.own.iter().copied().filter(|&slot| belongs(slot));
        self.end = self.layout.place(func, group.clone(), self.end, Growth::Up);
        for slot in group {
            self.of_slot[slot.index()] = self.layout.distances[slot] as u32;
        }
    }

    /// Places the canary and the arrays. They are laid out downwards from a top that is only known afterwards.
    fn add_guarded(&mut self, func: &Function, canary: u32) {
        let area = canary::place_guarded(&mut self.layout, func, self.own.iter().copied(), 0);
        self.end = self.end.saturating_add(area.end);
        self.align = self.align.max(self.layout.align).max(8);
        let top = self.aligned_end(self.align);
        for &slot in &self.own {
            if canary::is_guarded(func, slot) {
                self.of_slot[slot.index()] = top.saturating_sub(self.layout.distances[slot]) as u32;
            }
        }
        let canary_offset = top.saturating_sub(area.canary);
        self.of_slot[canary as usize] = canary_offset as u32;
        self.end = top.max(canary_offset + 8);
    }
}
