//! Operations on [`Type::V128`], whose sixteen bytes each operation divides into lanes of a type that it names.
//!
//! They are pure intrinsics, so scalar passes treat them as any other computation. A back end implements exactly
//! those that [`VectorOp::cost`] lists for its target, and whoever wants another splits the work into scalars.

mod evaluate;
mod spelling;
mod support;

use crate::{BinaryOp, Cond, Type};

pub type VectorBytes = [u8; 16];

/// The source of a shuffle that gives a zero.
pub const ZERO_BYTE: u8 = 32;

/// Each is documented as `(arguments)`. All but `Extract` and `SignMask` give a vector. Lane 0 has the lowest address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VectorOp {
    /// `()`
    Constant(VectorBytes),
    /// `(a, b)`: each byte of the result is the byte of that number among the 32 of `a` and then `b`, or
    /// [`ZERO_BYTE`].
    Shuffle(VectorBytes),
    /// `(scalar)` in every lane.
    Splat(Type),
    /// `(a)`: one lane as a scalar, zero-extended if it is narrow.
    Extract(Type, u8),
    /// `(a, scalar)`: `a` with one lane replaced.
    Insert(Type, u8),
    /// `(a, b)`: all ones in the lanes where the condition holds, and zero in the others.
    Compare(Cond, Type),
    /// The type is that of the arguments' lanes, and tells integer from float operations.
    Lanes(LaneOp, Type),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum LaneOp {
    // (a)
    Neg,
    Not,
    Abs,
    Sqrt,
    /// The lower half of the lanes, each twice as wide. Floats too.
    WidenLow,
    WidenHigh,
    UWidenLow,
    UWidenHigh,
    /// Signed integers to floats of the same size.
    ToFloat,
    /// The lower two `I32` lanes to `F64`.
    ToDouble,
    /// Floats to `I32`, towards zero. Two doubles fill the lower lanes, and the rest are zero. Out of range, the
    /// result is the target's.
    ToInt,
    /// Like `ToInt`, to the nearest.
    RoundToInt,
    /// The `I32` whose bits are the top bits of the lanes.
    SignMask,

    // (a, I32 count), where a count of the lane's width or more shifts every bit out.
    Shl,
    UShr,
    SShr,

    // (a, b)
    Add,
    Sub,
    Mul,
    Div,
    And,
    Or,
    Xor,
    /// `!a & b`
    AndNot,
    /// `a < b ? a : b`, which for floats tells what happens to a NaN and to zeros of either sign.
    Min,
    Max,
    UMin,
    UMax,
    AddSaturated,
    SubSaturated,
    UAddSaturated,
    USubSaturated,
    /// Unsigned, rounding up.
    Average,
    MulHigh,
    UMulHigh,
    /// The lanes of `a` and then `b`, each cut or rounded to half its size.
    Narrow,
    /// Like `Narrow`, with signed lanes clamped to the signed range.
    NarrowSaturated,
    /// Like `Narrow`, with signed lanes clamped to the unsigned range.
    UNarrowSaturated,
    /// The signed products, with neighbours added into lanes twice as wide.
    DotPairs,
    /// The unsigned products of the even lanes, twice as wide.
    MulEven,
    /// The distances between unsigned bytes, added by eights into `I64` lanes.
    SumDifferences,

    /// `(mask, a, b)`: the bits of `a` where the mask has ones, and else those of `b`.
    Select,
}

impl VectorOp {
    pub fn arity(self) -> usize {
        match self {
            VectorOp::Constant(_) => 0,
            VectorOp::Splat(_) | VectorOp::Extract(..) => 1,
            VectorOp::Lanes(op, _) if op.is_unary() => 1,
            VectorOp::Lanes(LaneOp::Select, _) => 3,
            _ => 2,
        }
    }

    pub fn arg_type(self, index: usize) -> Type {
        match (self, index) {
            (VectorOp::Splat(lane), _) | (VectorOp::Insert(lane, _), 1) => lane.widened(),
            (VectorOp::Lanes(LaneOp::Shl | LaneOp::UShr | LaneOp::SShr, _), 1) => Type::I32,
            _ => Type::V128,
        }
    }

    pub fn result_type(self) -> Type {
        match self {
            VectorOp::Extract(lane, _) => lane.widened(),
            VectorOp::Lanes(LaneOp::SignMask, _) => Type::I32,
            _ => Type::V128,
        }
    }

    /// Whether the operation means anything for its lanes.
    pub fn is_valid(self) -> bool {
        use {LaneOp::*, Type::*};
        match self {
            VectorOp::Constant(_) => true,
            VectorOp::Shuffle(sources) => sources.iter().all(|&source| source <= ZERO_BYTE),
            VectorOp::Splat(lane) => lane != V128,
            VectorOp::Extract(lane, index) | VectorOp::Insert(lane, index) => {
                lane != V128 && usize::from(index) < lane.lanes()
            }
            VectorOp::Compare(cond, lane) => {
                lane != V128 && cond.is_float() == lane.is_float() && cond.plain() == cond
            }
            VectorOp::Lanes(op, lane) => match op {
                Neg | Not | Abs | SignMask | Add | Sub | Mul | And | Or | Xor | AndNot | Min
                | Max | Select => lane != V128,
                Sqrt | Div | ToInt | RoundToInt => lane.is_float(),
                Shl | UShr | SShr | UMin | UMax => lane.is_int(),
                WidenLow | WidenHigh => lane <= I32 || lane == F32,
                UWidenLow | UWidenHigh => lane <= I32,
                ToFloat => matches!(lane, I32 | I64),
                Narrow => matches!(lane, I16 | I32 | I64 | F64),
                NarrowSaturated | UNarrowSaturated => matches!(lane, I16 | I32),
                AddSaturated | SubSaturated | UAddSaturated | USubSaturated | Average => {
                    lane <= I16
                }
                MulHigh | UMulHigh | DotPairs => lane == I16,
                ToDouble | MulEven => lane == I32,
                SumDifferences => lane == I8,
            },
        }
    }

    /// The constant whose lanes have the low bits of these values.
    pub fn constant(lane: Type, value: impl FnMut(usize) -> u64) -> VectorOp {
        VectorOp::Constant(evaluate::from_lanes(lane, value))
    }

    /// The shuffle that takes whole lanes, numbered through `a` and then `b`.
    pub fn shuffle(lane: Type, source: impl Fn(usize) -> usize) -> VectorOp {
        let size = lane.bytes() as usize;
        VectorOp::Shuffle(std::array::from_fn(|byte| {
            (source(byte / size) * size + byte % size) as u8
        }))
    }
}

/// The lanes that a shuffle takes, if it keeps those of this type whole.
pub fn shuffled_lanes(sources: &VectorBytes, lane: Type) -> Option<Vec<u8>> {
    let size = lane.bytes() as u8;
    let whole = |bytes: &[u8]| {
        (0..size)
            .all(|at| bytes[usize::from(at)] == bytes[0] / size * size + at)
            .then_some(bytes[0] / size)
    };
    sources.chunks(size.into()).map(whole).collect()
}

impl Type {
    /// How many lanes of this type a vector has.
    pub fn lanes(self) -> usize {
        16 / self.bytes() as usize
    }
}

impl LaneOp {
    fn is_unary(self) -> bool {
        use LaneOp::*;
        let converts = matches!(
            self,
            WidenLow | WidenHigh | UWidenLow | UWidenHigh | ToFloat | ToDouble | ToInt | RoundToInt
        );
        converts || matches!(self, Neg | Not | Abs | Sqrt | SignMask)
    }

    /// The operation that applies a scalar operator to two vectors, lane by lane.
    pub fn of(op: BinaryOp) -> Option<LaneOp> {
        Some(match op {
            BinaryOp::Add | BinaryOp::FAdd => LaneOp::Add,
            BinaryOp::Sub | BinaryOp::FSub => LaneOp::Sub,
            BinaryOp::Mul | BinaryOp::FMul => LaneOp::Mul,
            BinaryOp::FDiv => LaneOp::Div,
            BinaryOp::And => LaneOp::And,
            BinaryOp::Or => LaneOp::Or,
            BinaryOp::Xor => LaneOp::Xor,
            _ => return None,
        })
    }
}
