//! Lays out the part of a frame that holds slots.
//!
//! The arguments of calls lie at the bottom. The spills come nearest to the register that addresses them, and then the
//! function's own slots by rising size, so that what is used most gets the short offsets. A canary goes above all.

use super::FrameSlot;

/// Offsets are 32-bit, and must leave room for saved registers and for offsets within arguments.
pub const MAX_FRAME_BYTES: u64 = i32::MAX as u64 - (1 << 20);
const TOO_LARGE: &str = "this function's local variables need more than 2 GiB of stack";

#[derive(Default)]
pub struct Locals {
    /// Of the function's slots, and then of the spill slots.
    pub offsets: Vec<u32>,
    pub size: u32,
    pub align: u32,
    order: Vec<usize>,
}

impl Locals {
    /// `from_top` says that slots are addressed from above. Fails if the frame would be too large.
    pub fn compute(
        &mut self,
        outgoing: u32,
        slots: &[FrameSlot],
        spills: &[FrameSlot],
        canary: Option<u32>,
        from_top: bool,
    ) -> Result<(), &'static str> {
        self.order.clear();
        self.order.extend((slots.len()..slots.len() + spills.len()).chain(0..slots.len()));
        self.order[spills.len()..].sort_by_key(|&index| (canary == Some(index as u32), slots[index].size));
        if from_top && canary.is_none() {
            self.order.reverse();
        }
        self.offsets.clear();
        self.offsets.resize(self.order.len(), 0);
        self.align = 1;
        let mut end = u64::from(outgoing);
        for &index in &self.order {
            let slot = slots.get(index).unwrap_or_else(|| &spills[index - slots.len()]);
            let offset = end.next_multiple_of(slot.align.max(1).into());
            end = offset.checked_add(slot.size).filter(|&end| end <= MAX_FRAME_BYTES).ok_or(TOO_LARGE)?;
            self.offsets[index] = offset as u32;
            self.align = self.align.max(slot.align);
        }
        self.size = (end <= MAX_FRAME_BYTES).then_some(end as u32).ok_or(TOO_LARGE)?;
        Ok(())
    }
}
