//! Serializing typed indices, and the tables that they index. `index_vec` could do so only for every such type at once.
//!
//! A table is marked `#[serde(with = "indexed")]`.

use index_vec::{Idx, IndexVec};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Lets these types of index be serialized, as plain numbers.
#[macro_export]
macro_rules! serialize_indices {
    ($($index:ty),+) => {$(
        impl serde::Serialize for $index {
            fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                out.serialize_u32(self.raw())
            }
        }

        impl<'a> serde::Deserialize<'a> for $index {
            fn deserialize<D: serde::Deserializer<'a>>(input: D) -> Result<Self, D::Error> {
                serde::Deserialize::deserialize(input).map(Self::from_raw_unchecked)
            }
        }
    )+};
}

pub fn serialize<I: Idx, T: Serialize, S: Serializer>(
    table: &IndexVec<I, T>,
    out: S,
) -> Result<S::Ok, S::Error> {
    table.raw.serialize(out)
}

pub fn deserialize<'a, I: Idx, T: Deserialize<'a>, D: Deserializer<'a>>(
    input: D,
) -> Result<IndexVec<I, T>, D::Error> {
    Vec::deserialize(input).map(IndexVec::from_vec)
}
