//! Operations on vectors. A variable's type gives only the width; each operation names the type of its lanes.
//!
//! They are pure intrinsics, so scalar passes treat them as any other computation. An instruction pairs one with a
//! [`VectorWidth`], which is that of the widest vector among its arguments and result.
//!
//! A back end implements exactly those that have a [`VectorOp::cost`] with a function's features. Front ends may use
//! the others too, which the optimizer's `legalize` pass rewrites.

mod access;
mod evaluate;
mod lane_op;
mod spelling;
mod support;
mod width;

pub use access::VectorAccess;
pub use lane_op::LaneOp;
pub use width::{VectorBytes, VectorWidth};

use crate::{Cond, Conversion, Type};
use serde::{Deserialize, Serialize};

/// The source of a shuffle that gives a zero.
pub const ZERO_BYTE: u8 = 128;

/// Each is documented as `(arguments)`. All but `Extract` and `SignMask` give a vector. Lane 0 has the lowest address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum VectorOp {
    /// `()`
    Constant(VectorBytes),
    /// `(a, b)`: each byte of the result is the byte of that number among those of `a` and then `b`, or
    /// [`ZERO_BYTE`].
    Shuffle(VectorBytes),
    /// `(scalar)` in every lane.
    Splat(Type),
    /// `(scalar)` of four or eight bytes in lane 0 of a `V128`, and zero in the others. After a scalar load, it is how
    /// a short vector is loaded.
    FromScalar(Type),
    /// `(a)`: one lane as a scalar, zero-extended if it is narrow.
    Extract(Type, u8),
    /// `(a, scalar)`: `a` with one lane replaced.
    Insert(Type, u8),
    /// `(a)`: the half or quarter of this width and number.
    Part(VectorWidth, u8),
    /// `(low, high)`: the vector that has these halves.
    Join,
    /// `(a)`, which has this width, with zeros above it.
    ZeroPad(VectorWidth),
    /// `(a)`: converts from the first type to the second in as many lanes as the larger of the two allows. The side
    /// with the smaller lanes is the narrowest vector that holds them. The rest of it is ignored in an argument, and
    /// zero in a result. For a float that is out of an integer's range, the result is the target's.
    Convert(Conversion, Type, Type),
    /// `(a, b)`: all ones in the lanes where the condition holds, and zero in the others.
    Compare(Cond, Type),
    /// The type is that of the arguments' lanes, and tells integer from float operations.
    Lanes(LaneOp, Type),
}

impl VectorOp {
    pub fn arity(self) -> usize {
        use VectorOp::*;
        match self {
            Constant(_) => 0,
            Splat(_) | FromScalar(_) | Extract(..) | Part(..) | ZeroPad(_) | Convert(..) => 1,
            Shuffle(_) | Insert(..) | Join | Compare(..) => 2,
            Lanes(op, _) => op.arity(),
        }
    }

    /// The operation must be valid.
    pub fn arg_type(self, width: VectorWidth, index: usize) -> Type {
        use VectorOp::*;
        match (self, index) {
            (Splat(lane) | FromScalar(lane), _) | (Insert(lane, _), 1) => lane.widened(),
            (Join, _) => width.half().expect("the operation is valid").ty(),
            (ZeroPad(narrow), _) => narrow.ty(),
            (Convert(_, from, to), _) => side_of_conversion(width, from, to),
            (Lanes(LaneOp::FromBits, lane), _) => bit_for_each_lane(width, lane),
            (Lanes(op, _), 1) if op.takes_count() => Type::I32,
            _ => width.ty(),
        }
    }

    pub fn result_type(self, width: VectorWidth) -> Type {
        use VectorOp::*;
        match self {
            Extract(lane, _) => lane.widened(),
            Part(narrow, _) => narrow.ty(),
            Convert(_, from, to) => side_of_conversion(width, to, from),
            Lanes(LaneOp::RoundToInt, lane) => side_of_conversion(width, Type::I32, lane),
            Lanes(LaneOp::SignMask, lane) => bit_for_each_lane(width, lane),
            _ => width.ty(),
        }
    }

    /// Whether the operation means anything for its lanes, at this width.
    pub fn is_valid(self, width: VectorWidth) -> bool {
        use VectorOp::*;
        let is_narrowest = width == VectorWidth::V128;
        match self {
            Constant(bytes) => bytes.len() == width.bytes(),
            Shuffle(sources) => {
                let exists =
                    |&source| source == ZERO_BYTE || usize::from(source) < 2 * width.bytes();
                sources.len() == width.bytes() && sources.iter().all(exists)
            }
            Splat(lane) => lane.is_scalar(),
            FromScalar(lane) => is_narrowest && lane.is_scalar() && lane == lane.widened(),
            Extract(lane, index) | Insert(lane, index) => {
                lane.is_scalar() && usize::from(index) < width.lanes(lane)
            }
            Part(narrow, index) => narrow < width && usize::from(index) < width.lanes(narrow.ty()),
            Join => !is_narrowest,
            ZeroPad(narrow) => narrow < width,
            Convert(op, from, to) => converts_lanes(op, from, to),
            Compare(cond, lane) => {
                lane.is_scalar() && cond.is_float() == lane.is_float() && cond.plain() == cond
            }
            Lanes(LaneOp::WidenHigh | LaneOp::UWidenHigh, _) if !is_narrowest => false,
            Lanes(op, lane) => lane.is_scalar() && op.applies_to(lane),
        }
    }

    /// The constant whose lanes have the low bits of these values.
    pub fn constant(width: VectorWidth, lane: Type, value: impl FnMut(usize) -> u64) -> VectorOp {
        VectorOp::Constant(VectorBytes::from_lanes(width, lane, value))
    }

    /// The shuffle that takes whole lanes, numbered through `a` and then `b`.
    pub fn shuffle(width: VectorWidth, lane: Type, source: impl Fn(usize) -> usize) -> VectorOp {
        let size = lane.bytes() as usize;
        VectorOp::Shuffle(VectorBytes::from_fn(width, |byte| {
            (source(byte / size) * size + byte % size) as u8
        }))
    }
}

/// The vector that holds the lanes of type `own` in a conversion between those and lanes of type `other`.
fn side_of_conversion(width: VectorWidth, own: Type, other: Type) -> Type {
    let count = width.lanes(own).min(width.lanes(other));
    VectorWidth::holding(count * own.bytes() as usize).ty()
}

fn bit_for_each_lane(width: VectorWidth, lane: Type) -> Type {
    if width.lanes(lane) > 32 {
        Type::I64
    } else {
        Type::I32
    }
}

fn converts_lanes(op: Conversion, from: Type, to: Type) -> bool {
    use Conversion::*;
    let is_word = |ty| matches!(ty, Type::I32 | Type::I64);
    match op {
        SignExtend | ZeroExtend => to.is_int() && from < to,
        Truncate => from.is_int() && to < from,
        SignedToFloat | UnsignedToFloat => is_word(from) && to.is_float(),
        FloatToSigned | FloatToUnsigned => from.is_float() && is_word(to),
        FloatToFloat => from.is_float() && to.is_float() && from != to,
        Bitcast | AddressToInteger | IntegerToAddress => false,
    }
}

/// The lanes that a shuffle takes, if it keeps those of this type whole.
pub fn shuffled_lanes(sources: &[u8], lane: Type) -> Option<Vec<u8>> {
    let size = lane.bytes() as u8;
    let whole = |bytes: &[u8]| {
        (0..size)
            .all(|at| bytes[usize::from(at)] == bytes[0] / size * size + at)
            .then_some(bytes[0] / size)
    };
    sources.chunks(size.into()).map(whole).collect()
}
