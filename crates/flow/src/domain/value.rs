//! Abstract values.

use super::{Interval, ObjectId, PathId, PathWitness, Precision};
use limpide_c::tree::LocalId;
use limpide_c::types::FieldId;
use limpide_source::Loc;

#[derive(Clone, Copy, PartialEq, Eq)]
// With a tag of its own, rather than one hidden in a field's unused values, a `match` on it is quicker.
#[repr(u8)]
pub enum AbstractValue {
    Unknown,
    Int(Interval),
    Pointer(Pointer),
    /// A null pointer constant, which was given here.
    Null(Loc),
    /// This variable has never been given a value.
    Unset(LocalId),
    /// A `longjmp` has come back to `setjmp`, and the variable is assigned here in between.
    Clobbered(Loc),
    /// On some path it is dangerous to use; on the others it is unknown.
    Maybe(Hazard, PathWitness),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hazard {
    Unset(LocalId),
    Null(Loc),
    /// It points into this object on the stack.
    Stack(ObjectId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nullness {
    Unknown,
    NotNull,
    /// This test has found it null.
    Null(Loc),
}

/// An array in a structure, which string functions must not leave.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MemberArray {
    pub field: FieldId,
    /// How far into it the pointer is.
    pub offset: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Pointer {
    pub object: ObjectId,
    /// The least and the greatest offset, in bytes. They saturate.
    pub low: i64,
    pub high: i64,
    /// As [`Precision::Swept`].
    pub swept: Option<PathId>,
    pub member: Option<MemberArray>,
    pub nullness: Nullness,
}

impl Pointer {
    pub const ANY: Pointer = Pointer::to(ObjectId::ANY, Nullness::Unknown);

    pub const fn to(object: ObjectId, nullness: Nullness) -> Pointer {
        Pointer {
            object,
            low: 0,
            high: 0,
            swept: None,
            member: None,
            nullness,
        }
    }

    pub fn offset(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    /// The pointer `count` elements of `size` bytes further on.
    pub fn advance(self, count: Interval, size: u64) -> Pointer {
        let bytes = |count: i128| {
            let count = count.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
            count.saturating_mul(size as i64)
        };
        let swept = match count.precision {
            _ if count.constant().is_some() => self.swept,
            Precision::Swept(path) if self.offset().is_some() => Some(path),
            _ => None,
        };
        let member = self.member.and_then(|member| {
            let offset = i64::from(member.offset).saturating_add(bytes(count.constant()?));
            Some(MemberArray {
                offset: offset.try_into().ok()?,
                ..member
            })
        });
        Pointer {
            low: self.low.saturating_add(bytes(count.low)),
            high: self.high.saturating_add(bytes(count.high)),
            swept,
            member,
            ..self
        }
    }

    /// The pointer to the member at `offset` of the record that this one points to.
    pub fn to_member(self, offset: u64) -> Pointer {
        let bytes = i64::try_from(offset).unwrap_or(i64::MAX);
        Pointer {
            low: self.low.saturating_add(bytes),
            high: self.high.saturating_add(bytes),
            member: None,
            ..self
        }
    }

    /// What covers two pointers into one object.
    pub fn hull(self, other: Pointer) -> Pointer {
        Pointer {
            object: self.object,
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            swept: None,
            member: self.member.filter(|_| self.member == other.member),
            nullness: if self.nullness == other.nullness {
                self.nullness
            } else {
                Nullness::Unknown
            },
        }
    }
}

impl AbstractValue {
    pub fn constant(value: i128) -> AbstractValue {
        AbstractValue::Int(Interval::exactly(value))
    }

    /// `==`, with the common kinds inline.
    #[inline(always)]
    pub fn equals(&self, other: &AbstractValue) -> bool {
        match (self, other) {
            (AbstractValue::Int(a), AbstractValue::Int(b)) => a == b,
            (AbstractValue::Pointer(a), AbstractValue::Pointer(b)) => a == b,
            _ => self == other,
        }
    }

    pub fn range(&self) -> Option<Interval> {
        match *self {
            AbstractValue::Int(range) => Some(range),
            _ => None,
        }
    }

    pub fn integer(&self) -> Option<i128> {
        self.range()?.constant()
    }

    pub fn pointer(&self) -> Pointer {
        match *self {
            AbstractValue::Pointer(pointer) => pointer,
            _ => Pointer::ANY,
        }
    }

    /// Where it became null, or was found to be, if it surely is.
    pub fn null_since(&self) -> Option<Loc> {
        match *self {
            AbstractValue::Null(at)
            | AbstractValue::Pointer(Pointer {
                nullness: Nullness::Null(at),
                ..
            }) => Some(at),
            _ => None,
        }
    }
}
