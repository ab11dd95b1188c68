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
    /// Stands for the contents of memory. It shares its bit with some values.
    pub const MEMORY: ValueFilter = ValueFilter(1 << 63);

    #[inline]
    pub fn of(value: ValueId) -> ValueFilter {
        ValueFilter(1 << (value.raw() % u64::BITS))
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
        let index = Reg::PHYSICAL as u32 + slot;
        assert!(index >> Holding::HOLDER_BITS == 0, "too many spill slots");
        Holder(index)
    }

    #[inline]
    pub fn register(self) -> Option<Reg> {
        (self.0 < Reg::PHYSICAL as u32).then(|| Reg::from_index(self.0 as usize))
    }

    pub fn spill(self) -> Option<u32> {
        self.0.checked_sub(Reg::PHYSICAL as u32)
    }
}

/// Says that a place holds the lowest bytes of a value. From the top down, the word has 32 bits for the value, 24 for
/// the holder and 8 for the number of bytes, so holdings are ordered by value and then by holder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Holding(u64);

impl Holding {
    const HOLDER_BITS: u32 = 24;

    #[inline]
    pub fn new(value: ValueId, holder: Holder, bytes: u8) -> Holding {
        Holding(u64::from(value.raw()) << 32 | u64::from(holder.0) << 8 | u64::from(bytes))
    }

    #[inline]
    pub fn value(self) -> ValueId {
        ValueId::from_raw((self.0 >> 32) as u32)
    }

    #[inline]
    pub fn holder(self) -> Holder {
        Holder(self.0 as u32 >> 8)
    }

    #[inline]
    pub fn bytes(self) -> u8 {
        self.0 as u8
    }

    /// The value and the holder.
    #[inline]
    fn key(self) -> u64 {
        self.0 >> 8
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
    /// Has every value that is held, and maybe more.
    held: ValueFilter,
    /// No bound piece leaves its scope before this position.
    pub earliest_scope_end: u32,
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
        self.held = other.held;
        self.earliest_scope_end = other.earliest_scope_end;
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
                self.changed.add(ValueFilter::of(first_old.value()));
                old = later_old;
            } else {
                self.changed.add(ValueFilter::of(first_new.value()));
                new = later_new;
            }
        }
        for holding in old.iter().chain(new) {
            self.changed.add(ValueFilter::of(holding.value()));
        }
        self.copy_from(other);
    }

    // Holdings.

    #[inline]
    fn range_of(&self, value: ValueId) -> std::ops::Range<usize> {
        let lowest = Holding::new(value, Holder(0), 0);
        let start = self.holdings.partition_point(|&it| it < lowest);
        let rest = self.holdings[start..].iter();
        start..start + rest.take_while(|it| it.value() == value).count()
    }

    #[inline]
    pub fn holdings_of(&self, value: ValueId) -> &[Holding] {
        if !self.held.meets(ValueFilter::of(value)) {
            return &[];
        }
        &self.holdings[self.range_of(value)]
    }

    pub fn hold(&mut self, holding: Holding) {
        make_room(&mut self.holdings, self.limit, |dropped| {
            self.changed.add(ValueFilter::of(dropped.value()))
        });
        // One step of an insertion sort. The lists are short, so that is quicker than a search.
        let mut index = self.holdings.len();
        self.holdings.push(holding);
        let holdings = self.holdings.as_mut_slice();
        while index > 0 && holdings[index - 1].key() > holding.key() {
            holdings[index] = holdings[index - 1];
            index -= 1;
        }
        holdings[index] = holding;
        if index > 0 && holdings[index - 1].key() == holding.key() {
            self.holdings.remove(index - 1);
        }
        if let Some(reg) = holding.holder().register() {
            self.occupied.insert(reg);
        }
        self.held.add(ValueFilter::of(holding.value()));
        self.changed.add(ValueFilter::of(holding.value()));
    }

    /// The name is about to stand for something else.
    #[inline]
    pub fn forget(&mut self, value: ValueId) {
        if !self.held.meets(ValueFilter::of(value)) {
            return;
        }
        let range = self.range_of(value);
        if !range.is_empty() {
            self.holdings.drain(range);
            self.changed.add(ValueFilter::of(value));
        }
    }

    pub fn drop_holdings(&mut self, is_lost: impl Fn(Holding) -> bool) {
        let Some(first) = self.holdings.iter().position(|&it| is_lost(it)) else {
            return;
        };
        let holdings = self.holdings.as_mut_slice();
        let mut kept = first;
        for index in first..holdings.len() {
            let holding = holdings[index];
            if is_lost(holding) {
                self.changed.add(ValueFilter::of(holding.value()));
            } else {
                holdings[kept] = holding;
                kept += 1;
            }
        }
        self.holdings.truncate(kept);
    }

    /// Whether a place is sure to hold no value.
    #[inline]
    fn is_vacant(&self, holder: Holder) -> bool {
        holder
            .register()
            .is_some_and(|reg| !self.occupied.contains(reg))
    }

    #[inline]
    pub fn overwrite(&mut self, holder: Holder) {
        if self.is_vacant(holder) {
            return;
        }
        if let Some(reg) = holder.register() {
            self.occupied.remove(reg);
        }
        self.drop_holdings(|holding| holding.holder() == holder);
    }

    pub fn overwrite_registers(&mut self, registers: RegSet) {
        if self.occupied.intersection(registers).is_empty() {
            return;
        }
        self.occupied = self.occupied.without(registers);
        self.drop_holdings(|it| {
            it.holder()
                .register()
                .is_some_and(|reg| registers.contains(reg))
        });
    }

    /// A move of so many bytes.
    pub fn transfer(&mut self, to: Holder, from: Holder, bytes: u8) {
        if self.is_vacant(from) {
            self.overwrite(to);
            return;
        }
        let mut moved = Holdings::new();
        for holding in self.holdings.iter().filter(|it| it.holder() == from) {
            moved.push(Holding::new(
                holding.value(),
                to,
                holding.bytes().min(bytes),
            ));
        }
        self.overwrite(to);
        for &holding in &moved {
            self.hold(holding);
        }
    }

    /// Adds to `out` the holdings that `new` has if it is a copy of so many bytes of `old`.
    pub fn holdings_of_copy(&self, new: ValueId, old: ValueId, bytes: u8, out: &mut Holdings) {
        for holding in self.holdings_of(old) {
            out.push(Holding::new(
                new,
                holding.holder(),
                holding.bytes().min(bytes),
            ));
        }
    }

    /// Keeps only the holdings that `other` has too, and adds `merged`. Tells whether that is a change.
    pub fn meet_holdings(
        &mut self,
        other: &Knowledge,
        first_merged: ValueId,
        merged: &[Holding],
    ) -> bool {
        let mut is_changed = false;
        let mut others = &other.holdings[..];
        let mut held = ValueFilter::default();
        let mut kept = 0;
        let mut index = 0;
        let holdings = self.holdings.as_mut_slice();
        while let Some(&holding) = holdings.get(index)
            && holding.value() < first_merged
        {
            index += 1;
            while let [first, later @ ..] = others
                && first.key() < holding.key()
            {
                others = later;
            }
            match others {
                [same, later @ ..] if same.key() == holding.key() => {
                    // The lesser has the fewer bytes.
                    is_changed |= *same < holding;
                    holdings[kept] = holding.min(*same);
                    kept += 1;
                    held.add(ValueFilter::of(holding.value()));
                    others = later;
                }
                _ => is_changed = true,
            }
        }
        is_changed |= *merged != holdings[index..];
        self.holdings.truncate(kept);
        self.holdings.extend_from_slice(merged);
        for holding in merged {
            held.add(ValueFilter::of(holding.value()));
        }
        self.held = held;
        is_changed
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
