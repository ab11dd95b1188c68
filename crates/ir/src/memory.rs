//! Where a load or store goes, and what is known about it.

use crate::{Operand, Type};
use serde::{Deserialize, Serialize};

/// The location `base + offset`. It need not be aligned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Address {
    pub base: Operand,
    pub offset: i32,
}

impl Address {
    /// Moves the offset of a global or slot out of the base, so that equal locations compare equal. Replacing
    /// `base` in place may put one back: it still counts.
    #[inline]
    pub fn normalized(self) -> Address {
        let (base, inner) = match self.base {
            Operand::Global(global, inner) => (Operand::Global(global, 0), inner),
            Operand::Slot(slot, inner) => (Operand::Slot(slot, 0), inner),
            _ => return self,
        };
        self.offset
            .checked_add(inner)
            .map_or(self, |offset| Address { base, offset })
    }

    /// The location `bytes` further on, if the offset fits.
    #[inline]
    pub fn displaced(self, bytes: i64) -> Option<Address> {
        Some(Address {
            offset: i32::try_from(bytes.checked_add(self.offset.into())?).ok()?,
            ..self
        })
    }
}

impl From<Operand> for Address {
    #[inline]
    fn from(base: Operand) -> Address {
        Address { base, offset: 0 }.normalized()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Access {
    /// The type in memory. An integer load may be narrower than its result, and a store than its value.
    pub ty: Type,
    /// Whether a narrow load extends the sign. False for stores and full-width loads.
    pub signed: bool,
    /// Never removed, merged, split, or reordered with another volatile access.
    pub volatile: bool,
    /// The source expects the address to be a multiple of the size. This promises nothing, and only shortens the address
    /// sanitizer's check.
    pub aligned: bool,
    pub alias: AliasTag,
}

impl Access {
    /// An ordinary access that may alias anything.
    pub const fn plain(ty: Type) -> Access {
        Access {
            ty,
            signed: false,
            volatile: false,
            aligned: false,
            alias: AliasTag::ANY,
        }
    }
}

/// The source type of an access, as far as the language's aliasing rule tells types apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AliasClass {
    /// Characters, members of unions, and everything under `-fno-strict-aliasing`.
    Any,
    Short,
    Int,
    /// `long` and `long long`, which programs mix freely.
    Long,
    Float,
    Double,
    Pointer,
}

/// What the source language promises about which accesses can overlap. It decides only between accesses whose
/// addresses do not: two that visibly overlap always alias.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AliasTag {
    pub class: AliasClass,
    /// Numbers the struct whose member is accessed; 0 if there is none, or it lies in a union.
    pub record: u16,
    /// Numbers the member. Bit-fields that may share an access share a number.
    pub member: u16,
}

impl AliasTag {
    pub const ANY: AliasTag = AliasTag {
        class: AliasClass::Any,
        record: 0,
        member: 0,
    };

    #[inline]
    pub fn may_alias(self, other: AliasTag) -> bool {
        let other_member =
            self.record != 0 && self.record == other.record && self.member != other.member;
        let other_class = self.class != other.class
            && self.class != AliasClass::Any
            && other.class != AliasClass::Any;
        !other_member && !other_class
    }
}
