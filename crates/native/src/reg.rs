//! Registers, physical or virtual, numbered alike on every target.

use limpide_ir::Type;
use std::num::NonZeroU32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegClass {
    Int,
    /// Floats and vectors.
    Float,
}

impl RegClass {
    #[inline]
    pub fn of(ty: Type) -> RegClass {
        if ty.is_int() {
            RegClass::Int
        } else {
            RegClass::Float
        }
    }
}

/// A set of registers that can stand in for one another. Copies stay within a bank, and values of
/// different banks never compete for a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegBank {
    General,
    /// Floats and vectors.
    Vector,
    /// Integers with a bit for each lane of a vector, on a processor that has registers for them.
    Mask,
}

impl RegBank {
    pub const ALL: [RegBank; 3] = [RegBank::General, RegBank::Vector, RegBank::Mask];

    /// Where values of a type are, unless selection knows them to be masks.
    #[inline]
    pub fn of(ty: Type) -> RegBank {
        match RegClass::of(ty) {
            RegClass::Int => RegBank::General,
            RegClass::Float => RegBank::Vector,
        }
    }
}

/// Indices 0 to 31 are the processor's integer registers, 32 to 63 its float registers, and the
/// rest are virtual. Mask registers count among the first, so that a set of registers fits a word.
///
/// It holds the index plus one, so that an `Option<Reg>` takes no more room.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg(NonZeroU32);

impl Reg {
    /// How many indices are set aside for physical registers.
    pub const PHYSICAL: usize = 64;

    #[inline]
    pub const fn from_index(index: usize) -> Reg {
        Reg(NonZeroU32::MIN.saturating_add(index as u32))
    }

    #[inline]
    pub const fn int(number: u8) -> Reg {
        Reg::from_index(number as usize)
    }

    #[inline]
    pub const fn float(number: u8) -> Reg {
        Reg::from_index(32 + number as usize)
    }

    #[inline]
    pub const fn index(self) -> usize {
        (self.0.get() - 1) as usize
    }

    #[inline]
    pub const fn is_virtual(self) -> bool {
        self.index() >= Reg::PHYSICAL
    }

    /// A physical register's number within its class, as instructions encode it.
    #[inline]
    pub const fn number(self) -> u8 {
        debug_assert!(!self.is_virtual());
        self.index() as u8 & 31
    }

    /// The class of a physical register.
    #[inline]
    pub const fn class(self) -> RegClass {
        debug_assert!(!self.is_virtual());
        if self.index() < 32 {
            RegClass::Int
        } else {
            RegClass::Float
        }
    }
}

impl std::fmt::Debug for Reg {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.index() {
            index @ 0..32 => write!(out, "r{index}"),
            index @ 32..Reg::PHYSICAL => write!(out, "f{}", index - 32),
            index => write!(out, "v{}", index - Reg::PHYSICAL),
        }
    }
}

/// A set of physical registers, with a bit for each index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RegSet(pub u64);

impl RegSet {
    pub const EMPTY: RegSet = RegSet(0);
    pub const ALL: RegSet = RegSet(u64::MAX);

    pub const fn of(regs: &[Reg]) -> RegSet {
        let mut bits = 0;
        let mut index = 0;
        while index < regs.len() {
            bits |= 1 << regs[index].index();
            index += 1;
        }
        RegSet(bits)
    }

    #[inline]
    pub const fn of_class(class: RegClass) -> RegSet {
        match class {
            RegClass::Int => RegSet(0xffff_ffff),
            RegClass::Float => RegSet(0xffff_ffff << 32),
        }
    }

    #[inline]
    pub const fn contains(self, reg: Reg) -> bool {
        (self.0 >> reg.index()) & 1 != 0
    }

    #[inline]
    pub fn insert(&mut self, reg: Reg) {
        self.0 |= 1 << reg.index();
    }

    #[inline]
    pub fn remove(&mut self, reg: Reg) {
        self.0 &= !(1 << reg.index());
    }

    #[inline]
    pub const fn union(self, other: RegSet) -> RegSet {
        RegSet(self.0 | other.0)
    }

    #[inline]
    pub const fn intersection(self, other: RegSet) -> RegSet {
        RegSet(self.0 & other.0)
    }

    #[inline]
    pub const fn without(self, other: RegSet) -> RegSet {
        RegSet(self.0 & !other.0)
    }

    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// The member with the lowest index.
    #[inline]
    pub fn first(self) -> Option<Reg> {
        (self.0 != 0).then(|| Reg::from_index(self.0.trailing_zeros() as usize))
    }

    /// The members, by rising index.
    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = Reg> {
        std::iter::from_fn(move || {
            let reg = self.first()?;
            // Clears the lowest bit that is set.
            self.0 &= self.0 - 1;
            Some(reg)
        })
    }
}
