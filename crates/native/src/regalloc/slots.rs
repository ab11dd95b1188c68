//! Gives stack slots to the webs that are ever in memory.
//!
//! Webs of one size share a slot if their live intervals do not overlap. This is linear scan
//! (Poletto and Sarkar, 1999) with as many slots as it needs: take the intervals by their starts,
//! and give each the slot that has been free longest, or else a new one.
//!
//! ```text
//! a  |-----|              slot 0
//! b     |--------|        slot 1
//! c          |------|     slot 0 again
//! ```

use super::webs::Webs;
use super::{AllocatedStep, Allocation, Location};
use crate::machine::{FrameSlot, MachineBody};
use crate::reg::Reg;
use index_vec::IndexVec;
use limpide_analysis::refill;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const NOT_A_USER: u32 = u32::MAX;

/// A web that needs a slot.
#[derive(Clone, Copy)]
struct SlotUser {
    web: Reg,
    accesses: u32,
}

#[derive(Clone, Copy)]
struct SharedSlot {
    size: u32,
    accesses: u32,
    /// Its index before the slots are sorted.
    number: u32,
}

/// When a slot can be used again. These are ordered by `point`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Expiry {
    point: u32,
    slot: u32,
}

#[derive(Default)]
pub(super) struct SlotSharer {
    users: Vec<SlotUser>,
    /// Each web's index in `users`, or `NOT_A_USER`.
    user_index: IndexVec<Reg, u32>,
    /// Each web's [`SharedSlot::number`].
    slot_of: IndexVec<Reg, u32>,
    slots: Vec<SharedSlot>,
    /// For slots of 4, 8, 16, 32 and 64 bytes, the earliest first.
    expiries: [BinaryHeap<Reverse<Expiry>>; 5],
    /// For each number, the slot's index once they are sorted.
    ranks: Vec<u32>,
}

/// Visits the index of every slot that the allocation names.
fn for_each_slot(allocation: &mut Allocation, mut visit: impl FnMut(&mut u32)) {
    let mut visit_location = |location: &mut Location| {
        if let Location::Slot(index) = location {
            visit(index);
        }
    };
    for step in &mut allocation.steps {
        if let AllocatedStep::Transfer { to, from, .. } = step {
            visit_location(to);
            visit_location(from);
        }
    }
    for location in &mut allocation.places {
        visit_location(location);
    }
}

impl SlotSharer {
    /// Until now a slot has had the index of its web. One with the index of a physical register is
    /// a temporary of some parallel move.
    pub fn share(&mut self, body: &MachineBody, webs: &Webs, allocation: &mut Allocation) {
        allocation.slots.clear();
        self.find_users(webs, allocation);
        if self.users.is_empty() {
            return;
        }
        self.scan_intervals(body, webs);

        // The most used come first, where their offsets are shortest to encode.
        self.slots.sort_by_key(|slot| Reverse(slot.accesses));
        self.ranks.resize(self.slots.len(), 0);
        for (rank, slot) in self.slots.iter().enumerate() {
            self.ranks[slot.number as usize] = rank as u32;
            allocation.slots.push(FrameSlot {
                size: slot.size.into(),
                align: slot.size,
            });
        }
        for_each_slot(allocation, |index| {
            let web = Reg::from_index(*index as usize);
            *index = self.ranks[self.slot_of[web] as usize];
        });
    }

    fn find_users(&mut self, webs: &Webs, allocation: &mut Allocation) {
        refill(&mut self.user_index, webs.all.len(), NOT_A_USER);
        self.users.clear();
        for_each_slot(allocation, |&mut index| {
            let web = Reg::from_index(index as usize);
            if self.user_index[web] == NOT_A_USER {
                self.user_index[web] = self.users.len() as u32;
                self.users.push(SlotUser { web, accesses: 0 });
            }
            self.users[self.user_index[web] as usize].accesses += 1;
        });
    }

    fn scan_intervals(&mut self, body: &MachineBody, webs: &Webs) {
        self.users
            .sort_by_key(|user| webs.all[user.web].interval.start);
        refill(&mut self.slot_of, webs.all.len(), 0);
        self.slots.clear();
        for expiries in &mut self.expiries {
            expiries.clear();
        }
        for user in &self.users {
            let web = &webs.all[user.web];
            let size = web.ty.bytes();
            let may_share = user.web.is_virtual() && !web.lives_in_memory && !body.calls_setjmp;
            let expiries = &mut self.expiries[(size / 4).ilog2() as usize];
            let slot = match expiries.peek() {
                Some(&Reverse(earliest)) if may_share && earliest.point <= web.interval.start => {
                    expiries.pop();
                    earliest.slot
                }
                _ => {
                    let number = self.slots.len() as u32;
                    self.slots.push(SharedSlot {
                        size,
                        accesses: 0,
                        number,
                    });
                    number
                }
            };
            self.slots[slot as usize].accesses += user.accesses;
            self.slot_of[user.web] = slot;
            if may_share {
                let point = web.interval.end;
                expiries.push(Reverse(Expiry { point, slot }));
            }
        }
    }
}
