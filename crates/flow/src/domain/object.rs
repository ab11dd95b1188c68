//! Abstract objects: a variable in memory, one evaluation of an allocation, or whatever some pointer points to.

use super::{PathId, StringLength};
use limpide_c::tree::{Bytes, GlobalId, LocalId};
use limpide_source::Loc;

index_vec::define_index_type! { pub struct ObjectId = u32; DISABLE_MAX_INDEX_CHECK = true; }

impl ObjectId {
    /// Stands for any object. Nothing is ever known of it.
    pub const ANY: ObjectId = ObjectId::from_raw_unchecked(0);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ObjectSource {
    /// What a pointer of unknown value points into. Offsets count from that pointer.
    Unknown,
    /// Likewise, for a parameter as the caller gave it.
    Argument,
    Local(LocalId),
    Global(GlobalId),
    String(Bytes),
    Alloca,
    /// The result of this function.
    Heap(GlobalId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KnownSize {
    Unknown,
    Bytes(u64),
    AtMost(u64),
    Length(StringLength),
}

#[derive(Clone, Copy)]
pub struct AbstractObject {
    pub origin: ObjectSource,
    /// Its declaration or allocation.
    pub at: Loc,
    pub size: KnownSize,
    /// The analysis knows every pointer to it, so no call and no store through another pointer changes it.
    pub is_private: bool,
    /// The program has dealt with the length of its string, and so may know a better bound than the size.
    pub is_measured: bool,
    pub is_written_since_strlen: bool,
    /// How many calls had been walked when it was made.
    pub calls_before: u32,
    pub made_on: PathId,
}

impl AbstractObject {
    pub fn new(origin: ObjectSource, at: Loc, size: KnownSize) -> AbstractObject {
        AbstractObject {
            origin,
            at,
            size,
            is_private: matches!(
                origin,
                ObjectSource::Local(_) | ObjectSource::Alloca | ObjectSource::Heap(_)
            ),
            is_measured: false,
            is_written_since_strlen: false,
            calls_before: 0,
            made_on: PathId::ENTRY,
        }
    }

    /// Whether the analysis knows which object it is, and so where it starts.
    pub fn is_identified(&self) -> bool {
        !matches!(self.origin, ObjectSource::Unknown | ObjectSource::Argument)
    }

    pub fn is_on_stack(&self) -> bool {
        matches!(self.origin, ObjectSource::Local(_) | ObjectSource::Alloca)
    }

    pub fn most_bytes(&self) -> Option<u64> {
        match self.size {
            KnownSize::Bytes(bytes) | KnownSize::AtMost(bytes) => Some(bytes),
            KnownSize::Unknown | KnownSize::Length(_) => None,
        }
    }

    /// The object is cut into at most 64 equal parts. This is the set of those that the bytes from `start` up to
    /// `end` touch.
    pub fn parts(&self, start: i64, end: i64) -> u64 {
        let KnownSize::Bytes(size @ 1..) = self.size else {
            return u64::MAX;
        };
        let start = start.max(0) as u64;
        let end = size.min(end.max(0) as u64);
        if start >= end {
            return 0;
        }
        let part = size.div_ceil(64).next_power_of_two();
        let first = start / part;
        let last = (end - 1) / part;
        (u64::MAX << first) & (u64::MAX >> (63 - last))
    }

    pub fn all_parts(&self) -> u64 {
        self.parts(0, i64::MAX)
    }
}
