//! The vector operations that need no more than the type of their lanes to say what they do.

use crate::{BinaryOp, Type};
use serde::{Deserialize, Serialize};

/// Lanes are in their natural order over the whole width of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum LaneOp {
    // (a)
    Neg,
    Not,
    Abs,
    Sqrt,
    /// The upper half of the lanes of a `V128`, each twice as wide. Floats too. A conversion widens the lower half.
    WidenHigh,
    UWidenHigh,
    /// As the conversion of floats to `I32`, but in the current direction of rounding.
    RoundToInt,
    /// This and the next four round a float to a whole number, and never raise the inexact exception.
    Floor,
    Ceil,
    Trunc,
    RoundEven,
    RoundAway,
    /// Rounds in the current direction, and raises the inexact exception if that changes the number.
    Rint,
    PopCount,
    /// Zero has as many as it has bits.
    LeadingZeros,
    /// The integer whose bits are the top bits of the lanes: an `I32`, or an `I64` if there are 64 of them.
    SignMask,
    /// From such an integer, all ones in each lane whose bit is set.
    FromBits,

    // (a, I32 count), where a count of the lane's width or more shifts every bit out, and rotations go round.
    Shl,
    UShr,
    SShr,
    RotateLeft,

    // (a, b)
    /// This and the next three take each lane's count, unsigned, from `b`.
    ShlByLane,
    UShrByLane,
    SShrByLane,
    RotateLeftByLane,
    Add,
    Sub,
    Mul,
    Div,
    And,
    Or,
    Xor,
    /// `!a & b`
    AndNot,
    /// Subtracts in the even lanes, and adds in the odd ones.
    SubAdd,
    /// `a < b ? a : b`, which for floats tells what happens to a NaN and to zeros of either sign.
    Min,
    Max,
    UMin,
    UMax,
    /// The greater minus the less.
    AbsDifference,
    UAbsDifference,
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
    SMulEven,
    /// The distances between unsigned bytes, added by eights into `I64` lanes.
    SumDifferences,
    /// Each lane of `b` is the number of a lane of `a`, modulo how many there are.
    Permute,

    // (a, b, c)
    /// `(mask, a, b)`: the bits of `a` where the mask has ones, and else those of `b`.
    Select,
    /// Like `Select`, but the top bit of a lane of the mask decides for the whole lane.
    Blend,
    /// `a * b + c`, rounded once.
    MultiplyAdd,
    /// `(sums, a, b)`: adds the products of four neighbouring signed bytes to each `I32` lane of `sums`.
    DotQuads,
    UDotQuads,
    /// The bytes of `a` are unsigned, and those of `b` signed.
    MixedDotQuads,
}

impl LaneOp {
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

    /// The inverse of [`LaneOp::of`].
    pub fn on_scalars(self, lane: Type) -> Option<BinaryOp> {
        BinaryOp::ALL
            .into_iter()
            .find(|&op| LaneOp::of(op) == Some(self) && op.is_float() == lane.is_float())
    }

    /// Whether the second argument is one `I32` count for all lanes.
    pub fn takes_count(self) -> bool {
        use LaneOp::*;
        matches!(self, Shl | UShr | SShr | RotateLeft)
    }

    /// Whether it rounds floats to whole numbers that are floats.
    pub fn is_rounding(self) -> bool {
        use LaneOp::*;
        matches!(self, Floor | Ceil | Trunc | RoundEven | RoundAway | Rint)
    }

    /// Whether it works on bits, so that the type of the lanes makes no difference.
    pub fn is_bitwise(self) -> bool {
        use LaneOp::*;
        matches!(self, Not | And | Or | Xor | AndNot | Select)
    }

    pub(super) fn arity(self) -> usize {
        use LaneOp::*;
        match self {
            Neg | Not | Abs | Sqrt | WidenHigh | UWidenHigh | RoundToInt | PopCount
            | LeadingZeros | SignMask | FromBits => 1,
            _ if self.is_rounding() => 1,
            Select | Blend | MultiplyAdd | DotQuads | UDotQuads | MixedDotQuads => 3,
            _ => 2,
        }
    }

    /// Whether the operation means anything for lanes of a scalar type.
    pub(super) fn applies_to(self, lane: Type) -> bool {
        use {LaneOp::*, Type::*};
        match self {
            Neg | Not | Abs | SignMask | FromBits | Add | Sub | Mul | And | Or | Xor | AndNot
            | Min | Max | Permute | Select | Blend => true,
            Sqrt | Div | RoundToInt | Floor | Ceil | Trunc | RoundEven | RoundAway | Rint
            | SubAdd | MultiplyAdd => lane.is_float(),
            PopCount | LeadingZeros | Shl | UShr | SShr | RotateLeft | ShlByLane | UShrByLane
            | SShrByLane | RotateLeftByLane | UMin | UMax | AbsDifference | UAbsDifference
            | AddSaturated | SubSaturated | UAddSaturated | USubSaturated => lane.is_int(),
            WidenHigh => matches!(lane, I8 | I16 | I32 | F32),
            UWidenHigh | Average | MulHigh | UMulHigh => matches!(lane, I8 | I16 | I32),
            Narrow => matches!(lane, I16 | I32 | I64 | F64),
            NarrowSaturated | UNarrowSaturated => matches!(lane, I16 | I32 | I64),
            DotPairs => lane == I16,
            MulEven | SMulEven => lane == I32,
            SumDifferences | DotQuads | UDotQuads | MixedDotQuads => lane == I8,
        }
    }
}
