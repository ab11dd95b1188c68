//! The sizes of vectors, and their contents as bytes.

use crate::Type;
use serde::{Deserialize, Serialize};
use std::ops::{Deref, DerefMut};

const MOST_BYTES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum VectorWidth {
    V128,
    V256,
    V512,
}

impl VectorWidth {
    pub const ALL: [VectorWidth; 3] = [VectorWidth::V128, VectorWidth::V256, VectorWidth::V512];

    /// The width of exactly `bytes` bytes.
    pub fn of_bytes(bytes: u64) -> Option<VectorWidth> {
        VectorWidth::ALL
            .into_iter()
            .find(|width| width.bytes() as u64 == bytes)
    }

    /// The narrowest that has room for `bytes` bytes.
    pub fn holding(bytes: usize) -> VectorWidth {
        VectorWidth::ALL
            .into_iter()
            .find(|width| width.bytes() >= bytes)
            .expect("no vector is that wide")
    }

    #[inline]
    pub fn ty(self) -> Type {
        match self {
            VectorWidth::V128 => Type::V128,
            VectorWidth::V256 => Type::V256,
            VectorWidth::V512 => Type::V512,
        }
    }

    #[inline]
    pub fn bytes(self) -> usize {
        self.ty().bytes() as usize
    }

    /// How many lanes of this type fit.
    #[inline]
    pub fn lanes(self, lane: Type) -> usize {
        self.bytes() / lane.bytes() as usize
    }

    pub fn half(self) -> Option<VectorWidth> {
        VectorWidth::of_bytes(self.bytes() as u64 / 2)
    }

    pub fn doubled(self) -> Option<VectorWidth> {
        VectorWidth::of_bytes(self.bytes() as u64 * 2)
    }
}

impl Type {
    #[inline]
    pub fn vector_width(self) -> Option<VectorWidth> {
        match self {
            Type::V128 => Some(VectorWidth::V128),
            Type::V256 => Some(VectorWidth::V256),
            Type::V512 => Some(VectorWidth::V512),
            _ => None,
        }
    }
}

/// The bytes of a vector, or of a scalar that a vector operation takes or gives. It is used as a slice.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "Vec<u8>", into = "Vec<u8>")]
pub struct VectorBytes {
    /// Zero from `length` on.
    bytes: [u8; MOST_BYTES],
    length: u8,
}

impl From<Vec<u8>> for VectorBytes {
    fn from(contents: Vec<u8>) -> VectorBytes {
        VectorBytes::new(&contents)
    }
}

impl From<VectorBytes> for Vec<u8> {
    fn from(vector: VectorBytes) -> Vec<u8> {
        vector.to_vec()
    }
}

impl VectorBytes {
    pub fn new(contents: &[u8]) -> VectorBytes {
        let mut bytes = [0; MOST_BYTES];
        bytes[..contents.len()].copy_from_slice(contents);
        let length = contents.len() as u8;
        VectorBytes { bytes, length }
    }

    pub fn scalar(bits: u64) -> VectorBytes {
        VectorBytes::new(&bits.to_le_bytes())
    }

    pub fn zero(width: VectorWidth) -> VectorBytes {
        VectorBytes::from_fn(width, |_| 0)
    }

    pub fn from_fn(width: VectorWidth, mut byte: impl FnMut(usize) -> u8) -> VectorBytes {
        VectorBytes::from_lanes(width, Type::I8, |index| byte(index).into())
    }

    /// The vector whose lanes have the low bits of these values.
    pub fn from_lanes(
        width: VectorWidth,
        lane: Type,
        mut value: impl FnMut(usize) -> u64,
    ) -> VectorBytes {
        let mut vector = VectorBytes::new(&[0; MOST_BYTES][..width.bytes()]);
        for index in 0..width.lanes(lane) {
            vector.set_lane(lane, index, value(index));
        }
        vector
    }

    /// The bits of one lane, zero-extended.
    pub fn lane(&self, lane: Type, index: usize) -> u64 {
        let size = lane.bytes() as usize;
        let mut word = [0; 8];
        word[..size].copy_from_slice(&self.bytes[index * size..][..size]);
        u64::from_le_bytes(word)
    }

    pub fn set_lane(&mut self, lane: Type, index: usize, bits: u64) {
        let size = lane.bytes() as usize;
        self[index * size..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
    }

    /// The first sixteen bytes.
    pub fn low_u128(&self) -> u128 {
        u128::from_le_bytes(std::array::from_fn(|index| self.bytes[index]))
    }
}

impl From<u128> for VectorBytes {
    fn from(bits: u128) -> VectorBytes {
        VectorBytes::new(&bits.to_le_bytes())
    }
}

impl Deref for VectorBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.length.into()]
    }
}

impl DerefMut for VectorBytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[..self.length.into()]
    }
}

impl std::fmt::Debug for VectorBytes {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self[..].fmt(out)
    }
}
