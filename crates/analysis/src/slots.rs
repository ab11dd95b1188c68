//! Gives slots their places in a frame, so that those of disjoint scopes share room.
//!
//! ```text
//! { int a; { char b[8]; } { char c[4]; { int d; } } }     a b b
//!                                                           c d
//! ```
//!
//! The slots of a scope start where those of the scope around it end. Sorts the slots, and is linear in the scopes.

use crate::refill;
use index_vec::IndexVec;
use limpide_ir::{Function, Scope, Slot};

/// On which side of its origin a layout lies. The origin must be as aligned as any slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Growth {
    Up,
    Down,
}

#[derive(Default)]
pub struct SlotLayout {
    /// How far the address of each slot is from the origin. It is zero until the slot is placed.
    pub distances: IndexVec<Slot, u64>,
    /// The most that any slot placed so far asks for.
    pub align: u32,
    order: Vec<Slot>,
    ends: IndexVec<Scope, u64>,
}

impl SlotLayout {
    pub fn reset(&mut self, func: &Function) {
        refill(&mut self.distances, func.slots.len(), 0);
        self.align = 1;
    }

    /// Places a group of slots from the distance `start` on, and gives the distance at which they all have ended.
    /// That stops at `u64::MAX` instead of wrapping. Within a scope, the slots keep their order.
    pub fn place(
        &mut self,
        func: &Function,
        slots: impl Iterator<Item = Slot>,
        start: u64,
        growth: Growth,
    ) -> u64 {
        self.order.clear();
        self.order.extend(slots);
        self.order.sort_by_key(|&slot| func.slots[slot].scope);
        self.ends.clear();
        let mut furthest = start;
        for &slot in &self.order {
            let data = &func.slots[slot];
            // A scope is numbered after its parent, whose slots therefore have their places.
            while self.ends.len() <= data.scope.index() {
                let parent = func.scopes.parent(self.ends.next_idx());
                self.ends
                    .push(parent.map_or(start, |parent| self.ends[parent]));
            }
            let aligned = |distance: u64| {
                distance
                    .checked_next_multiple_of(data.align.max(1).into())
                    .unwrap_or(u64::MAX)
            };
            let end = &mut self.ends[data.scope];
            match growth {
                Growth::Up => {
                    self.distances[slot] = aligned(*end);
                    *end = self.distances[slot].saturating_add(data.size);
                }
                Growth::Down => {
                    *end = aligned(end.saturating_add(data.size));
                    self.distances[slot] = *end;
                }
            }
            furthest = furthest.max(*end);
            self.align = self.align.max(data.align);
        }
        furthest
    }
}
