//! The vectors that one instruction can make from a byte. The manual calls them *modified immediates*.
//!
//! ```text
//! movi v0.4s, #128, lsl #24       0x80000000 in each lane
//! mvni v0.8h, #15                 0xfff0
//! fmov v0.4s, #0.5
//! ```

use super::immediate;
use limpide_ir::Type;
use limpide_ir::arm::Arrangement;
use std::fmt::{self, Formatter};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VectorNumber {
    expansion: ByteExpansion,
    /// Whether the lanes are then inverted.
    is_inverted: bool,
    byte: u8,
}

/// How the byte becomes a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ByteExpansion {
    /// Shifted left in a lane of this type.
    Shifted(Type, u8),
    /// Shifted left in a lane of four bytes, with ones below it.
    OverOnes(u8),
    /// Each bit fills a byte.
    Mask,
    Float(Type),
}

impl ByteExpansion {
    const ALL: [ByteExpansion; 12] = {
        use {ByteExpansion::*, Type::*};
        [
            Shifted(I8, 0),
            Shifted(I16, 0),
            Shifted(I16, 8),
            Shifted(I32, 0),
            Shifted(I32, 8),
            Shifted(I32, 16),
            Shifted(I32, 24),
            OverOnes(8),
            OverOnes(16),
            Mask,
            Float(F32),
            Float(F64),
        ]
    };

    fn lane(self) -> Type {
        match self {
            ByteExpansion::Shifted(lane, _) | ByteExpansion::Float(lane) => lane,
            ByteExpansion::OverOnes(_) => Type::I32,
            ByteExpansion::Mask => Type::I64,
        }
    }

    fn can_invert(self) -> bool {
        matches!(self.lane(), Type::I16 | Type::I32)
    }

    /// The byte that becomes this lane, if any does.
    fn byte_for(self, lane: u64) -> Option<u8> {
        match self {
            ByteExpansion::Shifted(_, shift) | ByteExpansion::OverOnes(shift) => {
                let byte = (lane >> shift) as u8;
                let below = if matches!(self, ByteExpansion::OverOnes(_)) {
                    (1 << shift) - 1
                } else {
                    0
                };
                (u64::from(byte) << shift | below == lane).then_some(byte)
            }
            ByteExpansion::Mask => {
                let mut byte = 0;
                for (bit, part) in lane.to_le_bytes().into_iter().enumerate() {
                    byte |= (part & 1) << bit;
                }
                (mask_of(byte) == lane).then_some(byte)
            }
            ByteExpansion::Float(ty) => immediate::float(lane, ty),
        }
    }
}

fn mask_of(byte: u8) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|bit| (byte >> bit & 1) * 0xff))
}

impl VectorNumber {
    pub fn bytes(byte: u8) -> VectorNumber {
        VectorNumber {
            expansion: ByteExpansion::Shifted(Type::I8, 0),
            is_inverted: false,
            byte,
        }
    }

    /// For the vector that has these bits in both halves.
    pub fn of(half: u64) -> Option<VectorNumber> {
        for expansion in ByteExpansion::ALL {
            let lane_bits = expansion.lane().bits();
            if half.rotate_left(lane_bits) != half {
                continue;
            }
            for is_inverted in [false, expansion.can_invert()] {
                let bits = if is_inverted { !half } else { half };
                if let Some(byte) = expansion.byte_for(bits >> (64 - lane_bits)) {
                    return Some(VectorNumber {
                        expansion,
                        is_inverted,
                        byte,
                    });
                }
            }
        }
        None
    }

    /// All but the field of the register.
    pub fn bits(self) -> u32 {
        use {ByteExpansion::*, Type::*};
        // The manual calls these two fields cmode and op.
        let mode = match self.expansion {
            Shifted(I32, shift) => shift / 4,
            Shifted(I16, shift) => 8 + shift / 4,
            OverOnes(shift) => 11 + shift / 8,
            Shifted(..) | Mask => 14,
            Float(_) => 15,
        };
        let variant = self.is_inverted || self.expansion.lane().bytes() == 8;
        let byte = u32::from(self.byte);
        0x4f00_0400
            | u32::from(variant) << 29
            | u32::from(mode) << 12
            | (byte >> 5) << 16
            | (byte & 31) << 5
    }

    pub fn write(self, out: &mut Formatter, register: &str) -> fmt::Result {
        let byte = self.byte;
        let verb = if self.is_inverted { "mvni" } else { "movi" };
        let dst = format!("{register}.{}", Arrangement::whole(self.expansion.lane()));
        match self.expansion {
            ByteExpansion::Shifted(_, 0) => write!(out, "{verb} {dst}, #{byte}"),
            ByteExpansion::Shifted(_, shift) => write!(out, "{verb} {dst}, #{byte}, lsl #{shift}"),
            ByteExpansion::OverOnes(shift) => write!(out, "{verb} {dst}, #{byte}, msl #{shift}"),
            ByteExpansion::Mask => write!(out, "movi {dst}, #{:#x}", mask_of(byte)),
            ByteExpansion::Float(_) => {
                write!(out, "fmov {dst}, #{:?}", immediate::float_value(byte))
            }
        }
    }
}
