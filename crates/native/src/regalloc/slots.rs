//! Gives the webs that were in memory their stack slots. Webs of one size share a slot if their lives do not overlap
//! in the order of the blocks.

use super::webs::Webs;
use super::{Allocation, Place, Step};
use crate::machine::{Body, FrameSlot};
use crate::reg::Reg;
use index_vec::IndexVec;
use limpide_analysis::refill;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const NO_SLOT: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct SlotSharer {
    slot_of: IndexVec<Reg, u32>,
    owners: Vec<(Reg, u32)>,
    /// Slots with the point from which they are free, for webs of 4, 8 and 16 bytes.
    busy: [BinaryHeap<Reverse<(u32, u32)>>; 3],
    /// Each slot's size, its accesses, and its number before they are sorted.
    slots: Vec<(u32, u32, u32)>,
    ranks: Vec<u32>,
}

/// Visits the index of every slot that the allocation names.
fn for_each_slot(allocation: &mut Allocation, mut visit: impl FnMut(&mut u32)) {
    let transfers = allocation.steps.iter_mut().filter_map(|step| match step {
        Step::Transfer { to, from, .. } => Some([to, from]),
        Step::Inst(_) => None,
    });
    for place in transfers.flatten().chain(&mut allocation.places) {
        if let Place::Slot(index) = place {
            visit(index);
        }
    }
}

impl SlotSharer {
    /// Until now a slot has had the index of its web. That of a physical register is room for a moment's use.
    pub fn share(&mut self, body: &Body, webs: &Webs, allocation: &mut Allocation) {
        let SlotSharer {
            slot_of,
            owners,
            busy,
            slots,
            ranks,
        } = self;
        refill(slot_of, webs.all.len(), NO_SLOT);
        owners.clear();
        allocation.slots.clear();
        for_each_slot(allocation, |&mut index| {
            let web = Reg::from_index(index as usize);
            if slot_of[web] == NO_SLOT {
                slot_of[web] = owners.len() as u32;
                owners.push((web, 0));
            }
            owners[slot_of[web] as usize].1 += 1;
        });
        if owners.is_empty() {
            return;
        }
        owners.sort_by_key(|&(web, _)| webs.all[web].hull.start);
        busy.iter_mut().for_each(BinaryHeap::clear);
        slots.clear();
        for &(reg, accesses) in owners.iter() {
            let web = &webs.all[reg];
            let is_shared = reg.is_virtual() && !web.is_resident && !body.calls_setjmp;
            let busy = &mut busy[web.ty.bytes().ilog2() as usize - 2];
            let slot = match busy.peek() {
                Some(&Reverse((free_from, slot))) if is_shared && free_from <= web.hull.start => {
                    busy.pop();
                    slot
                }
                _ => {
                    slots.push((web.ty.bytes(), 0, slots.len() as u32));
                    slots.len() as u32 - 1
                }
            };
            slots[slot as usize].1 += accesses;
            slot_of[reg] = slot;
            if is_shared {
                busy.push(Reverse((web.hull.end, slot)));
            }
        }
        slots.sort_by_key(|&(_, accesses, _)| Reverse(accesses));
        ranks.resize(slots.len(), 0);
        for (rank, &(size, _, number)) in slots.iter().enumerate() {
            ranks[number as usize] = rank as u32;
            allocation.slots.push(FrameSlot {
                size: size.into(),
                align: size,
            });
        }
        for_each_slot(allocation, |index| {
            *index = ranks[slot_of[Reg::from_index(*index as usize)] as usize]
        });
    }
}
