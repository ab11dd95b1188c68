//! What is known at one place in the code: which values the registers and spill slots hold, and what each variable is.
//!
//! The two halves change independently. Instructions change the *holdings*, and records change the *bindings*. A value
//! stays where it is until that place is overwritten, whether or not the code still needs it. Forgetting is always
//! safe, so both lists are bounded, and each operation takes constant time.

use super::recipes::{PieceId, RecipeId};
use crate::reg::{Reg, RegSet};
use index_vec::define_index_type;

define_index_type! {
    /// The contents of a register of the selected code, which has the same index. Or, after those, a parameter that
    /// nothing reads, or whatever a piece of a variable is now.
    pub struct ValueId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

impl From<Reg> for ValueId {
    fn from(reg: Reg) -> ValueId {
        ValueId::new(reg.index())
    }
}

/// A set of values that may claim too many: a Bloom filter of one word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ValueFilter(u64);

impl ValueFilter {
    pub const ALL: ValueFilter = ValueFilter(u64::MAX);
    /// Stands for the contents of memory.
    pub const MEMORY: ValueFilter = ValueFilter(1 << 63);

    #[inline]
    pub fn of(value: ValueId) -> ValueFilter {
        ValueFilter(1 << (value.raw() % 63))
    }

    #[inline]
    pub fn add(&mut self, other: ValueFilter) {
        self.0 |= other.0;
    }

    #[inline]
    pub fn meets(self, other: ValueFilter) -> bool {
        self.0 & other.0 != 0
    }
}

/// A physical register, which has the same index, or after those a spill slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Holder(u32);

impl Holder {
    pub fn of_register(reg: Reg) -> Holder {
        Holder(reg.index() as u32)
    }

    pub fn of_spill(slot: u32) -> Holder {
        Holder(Reg::PHYSICAL as u32 + slot)
    }

    #[inline]
    pub fn register(self) -> Option<Reg> {
        Some(Reg::from_index(self.0 as usize)).filter(|reg| !reg.is_virtual())
    }

    pub fn spill(self) -> Option<u32> {
        self.0.checked_sub(Reg::PHYSICAL as u32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Holding {
    pub value: ValueId,
    pub holder: Holder,
    /// How many of the value's lowest bytes are there.
    pub bytes: u8,
}

impl Holding {
    #[inline]
    fn key(&self) -> u64 {
        u64::from(self.value.raw()) << 32 | u64::from(self.holder.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BoundPiece {
    pub piece: PieceId,
    pub recipe: RecipeId,
}

#[derive(Debug, Default)]
pub struct Knowledge {
    /// By value, and then by holder.
    holdings: Vec<Holding>,
    /// By piece.
    pub bindings: Vec<BoundPiece>,
    /// Has every register that holds a value, and maybe more.
    occupied: RegSet,
    /// The most entries that each list may have.
    limit: usize,
    /// The values that have come or gone somewhere, since this was last cleared.
    pub changed: ValueFilter,
}

impl Knowledge {
    pub fn nothing(limit: usize) -> Knowledge {
        Knowledge {
            limit,
            ..Knowledge::default()
        }
    }

    pub fn copy_from(&mut self, other: &Knowledge) {
        self.holdings.clone_from(&other.holdings);
        self.bindings.clone_from(&other.bindings);
        self.occupied = other.occupied;
        self.limit = other.limit;
    }

    pub fn copy(&self) -> Knowledge {
        let mut copy = Knowledge::default();
        copy.copy_from(self);
        copy
    }

    /// Becomes a copy of `other`, and notes the values for which that is a change.
    pub fn change_to(&mut self, other: &Knowledge) {
        let mut old = &self.holdings[..];
        let mut new = &other.holdings[..];
        while let ([first_old, later_old @ ..], [first_new, later_new @ ..]) = (old, new) {
            if first_old == first_new {
                old = later_old;
                new = later_new;
            } else if first_old.key() <= first_new.key() {
                self.changed.add(ValueFilter::of(first_old.value));
                old = later_old;
            } else {
                self.changed.add(ValueFilter::of(first_new.value));
                new = later_new;
            }
        }
        for holding in old.iter().chain(new) {
            self.changed.add(ValueFilter::of(holding.value));
        }
        self.copy_from(other);
    }

    pub fn is_same_as(&self, other: &Knowledge) -> bool {
        self.holdings == other.holdings && self.bindings == other.bindings
    }

    // Holdings.

    #[inline]
    fn range_of(&self, value: ValueId) -> std::ops::Range<usize> {
        let start = self.holdings.partition_point(|it| it.value < value);
        let rest = self.holdings[start..].iter();
        start..start + rest.take_while(|it| it.value == value).count()
    }

    #[inline]
    pub fn holdings_of(&self, value: ValueId) -> &[Holding] {
        &self.holdings[self.range_of(value)]
    }

    pub fn hold(&mut self, holding: Holding) {
        make_room(&mut self.holdings, self.limit, |dropped| {
            self.changed.add(ValueFilter::of(dropped.value))
        });
        match self
            .holdings
            .binary_search_by_key(&holding.key(), Holding::key)
        {
            Ok(index) => self.holdings[index] = holding,
            Err(index) => self.holdings.insert(index, holding),
        }
        if let Some(reg) = holding.holder.register() {
            self.occupied.insert(reg);
        }
        self.changed.add(ValueFilter::of(holding.value));
    }

    /// The name is about to stand for something else.
    pub fn forget(&mut self, value: ValueId) {
        let range = self.range_of(value);
        if !range.is_empty() {
            self.holdings.drain(range);
            self.changed.add(ValueFilter::of(value));
        }
    }

    pub fn drop_holdings(&mut self, is_lost: impl Fn(&Holding) -> bool) {
        self.holdings.retain(|holding| {
            let is_lost = is_lost(holding);
            if is_lost {
                self.changed.add(ValueFilter::of(holding.value));
            }
            !is_lost
        });
    }

    #[inline]
    pub fn overwrite(&mut self, holder: Holder) {
        if let Some(reg) = holder.register() {
            if !self.occupied.contains(reg) {
                return;
            }
            self.occupied.remove(reg);
        }
        self.drop_holdings(|holding| holding.holder == holder);
    }

    pub fn overwrite_registers(&mut self, registers: RegSet) {
        self.occupied = self.occupied.without(registers);
        self.drop_holdings(|it| {
            it.holder
                .register()
                .is_some_and(|reg| registers.contains(reg))
        });
    }

    /// A move of so many bytes.
    pub fn transfer(&mut self, to: Holder, from: Holder, bytes: u8) {
        let mut moved = Holdings::new();
        for holding in self.holdings.iter().filter(|it| it.holder == from) {
            moved.push(Holding {
                holder: to,
                bytes: holding.bytes.min(bytes),
                ..*holding
            });
        }
        self.overwrite(to);
        for &holding in &moved {
            self.hold(holding);
        }
    }

    /// Adds to `out` the holdings that `new` has if it is a copy of so many bytes of `old`.
    pub fn holdings_of_copy(&self, new: ValueId, old: ValueId, bytes: u8, out: &mut Holdings) {
        for holding in self.holdings_of(old) {
            out.push(Holding {
                value: new,
                bytes: holding.bytes.min(bytes),
                ..*holding
            });
        }
    }

    /// Keeps only the holdings that `other` has too, and adds `merged`. Tells whether that is a change.
    pub fn meet_holdings(
        &mut self,
        other: &Knowledge,
        first_merged: ValueId,
        merged: &[Holding],
    ) -> bool {
        let split = self.holdings.partition_point(|it| it.value < first_merged);
        let mut common = Holdings::new();
        intersect(&self.holdings[..split], &other.holdings, &mut common);
        if common[..] == self.holdings[..split] && *merged == self.holdings[split..] {
            return false;
        }
        self.holdings.clear();
        self.holdings.extend_from_slice(&common);
        self.holdings.extend_from_slice(merged);
        true
    }

    // Bindings.

    /// Without a recipe, the piece becomes unknown. Gives the recipe that it had.
    pub fn bind(&mut self, piece: PieceId, recipe: Option<RecipeId>) -> Option<RecipeId> {
        make_room(&mut self.bindings, self.limit, |_| {});
        match (
            self.bindings.binary_search_by_key(&piece, |it| it.piece),
            recipe,
        ) {
            (Ok(index), Some(recipe)) => {
                Some(std::mem::replace(&mut self.bindings[index].recipe, recipe))
            }
            (Ok(index), None) => Some(self.bindings.remove(index).recipe),
            (Err(index), Some(recipe)) => {
                self.bindings.insert(index, BoundPiece { piece, recipe });
                None
            }
            (Err(_), None) => None,
        }
    }
}

pub type Holdings = smallvec::SmallVec<[Holding; 32]>;

/// Drops an entry from the middle of a full list, so that the function's first and latest variables stay.
#[inline]
fn make_room<T>(list: &mut Vec<T>, limit: usize, dropped: impl FnOnce(T)) {
    if list.len() >= limit {
        dropped(list.remove(list.len() / 2));
    }
}

/// Adds to `out` what both sorted lists have, with the fewer bytes.
fn intersect(one: &[Holding], mut other: &[Holding], out: &mut Holdings) {
    for holding in one {
        while let [first, later @ ..] = other
            && first.key() < holding.key()
        {
            other = later;
        }
        if let Some(same) = other.first().filter(|it| it.key() == holding.key()) {
            out.push(Holding {
                bytes: holding.bytes.min(same.bytes),
                ..*holding
            });
        }
    }
}
