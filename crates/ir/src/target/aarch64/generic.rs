//! The generic vector operations in Advanced SIMD: which are one instruction, and what the others cost.

use super::instructions::{A64Instruction, A64Opcode, Arrangement};
use super::permutations::{ShuffledByte, fixed_permutation};
use crate::{Cond, Conversion, Features, LaneOp, Type, VectorOp, VectorWidth};

/// An instruction that is the whole of a generic operation.
pub struct Equivalent {
    pub instruction: A64Instruction,
    /// Which of the operation's arguments it reads, in its own order. If this is empty, all as they are.
    pub order: &'static [usize],
}

const SWAPPED: &[usize] = &[1, 0];

impl Equivalent {
    pub fn of(op: VectorOp, features: Features) -> Option<Equivalent> {
        let (opcode, arrangement, order) = match op {
            VectorOp::Lanes(op, lane) => {
                let order = match op {
                    LaneOp::AndNot => SWAPPED,
                    LaneOp::MultiplyAdd => &[2, 0, 1],
                    _ => &[],
                };
                (lane_opcode(op, lane)?, lane_arrangement(op, lane), order)
            }
            VectorOp::Compare(cond, lane) => match comparison(cond) {
                Some(opcode) => (opcode, Arrangement::whole(lane), &[][..]),
                None => (
                    comparison(cond.swapped())?,
                    Arrangement::whole(lane),
                    SWAPPED,
                ),
            },
            VectorOp::Convert(op, from, to) => {
                let arrangement = if from.bytes() == to.bytes() {
                    Arrangement::whole(from)
                } else {
                    Arrangement::half(from.min(to))
                };
                (conversion(op, from, to)?, arrangement, &[][..])
            }
            _ => return None,
        };
        let exists = opcode.takes(arrangement) && opcode.missing_feature(features).is_none();
        exists.then(|| Equivalent {
            instruction: opcode.on(arrangement),
            order,
        })
    }
}

fn lane_opcode(op: LaneOp, lane: Type) -> Option<A64Opcode> {
    use {A64Opcode::*, LaneOp as L};
    let by_kind = |int, float| if lane.is_float() { float } else { int };
    Some(match op {
        L::Neg => by_kind(Neg, Fneg),
        L::Abs => by_kind(Abs, Fabs),
        L::Add => by_kind(Add, Fadd),
        L::Sub => by_kind(Sub, Fsub),
        L::Mul => by_kind(Mul, Fmul),
        L::WidenHigh => by_kind(Sxtl, Fcvtl),
        L::UWidenHigh => Uxtl,
        L::Sqrt => Fsqrt,
        L::Div => Fdiv,
        L::MultiplyAdd => Fmla,
        L::Floor => Frintm,
        L::Ceil => Frintp,
        L::Trunc => Frintz,
        L::RoundEven => Frintn,
        L::RoundAway => Frinta,
        L::Rint => Frintx,
        L::Not => Mvn,
        L::And => And,
        L::AndNot => Bic,
        L::Or => Orr,
        L::Xor => Eor,
        L::Select => Bsl,
        L::PopCount => Cnt,
        L::LeadingZeros => Clz,
        // The processor's own minimum of floats treats NaN and zeros differently.
        L::Min if lane.is_int() => Smin,
        L::Max if lane.is_int() => Smax,
        L::UMin => Umin,
        L::UMax => Umax,
        L::AbsDifference => Sabd,
        L::UAbsDifference => Uabd,
        L::AddSaturated => Sqadd,
        L::SubSaturated => Sqsub,
        L::UAddSaturated => Uqadd,
        L::USubSaturated => Uqsub,
        L::Average => Urhadd,
        // The even lanes are the lower halves.
        L::Narrow if lane.is_int() => Uzp1,
        L::DotQuads => Sdot,
        L::UDotQuads => Udot,
        L::MixedDotQuads => Usdot,
        _ => return None,
    })
}

fn lane_arrangement(op: LaneOp, lane: Type) -> Arrangement {
    match op {
        _ if op.is_bitwise() => Arrangement::whole(Type::I8),
        LaneOp::Narrow => Arrangement::whole(lane).narrower(),
        LaneOp::DotQuads | LaneOp::UDotQuads | LaneOp::MixedDotQuads => {
            Arrangement::whole(Type::I32)
        }
        _ => Arrangement::whole(lane),
    }
}

fn comparison(cond: Cond) -> Option<A64Opcode> {
    Some(match cond {
        Cond::Eq => A64Opcode::Cmeq,
        Cond::SGt => A64Opcode::Cmgt,
        Cond::SGe => A64Opcode::Cmge,
        Cond::UGt => A64Opcode::Cmhi,
        Cond::UGe => A64Opcode::Cmhs,
        Cond::FEq => A64Opcode::Fcmeq,
        Cond::FGt => A64Opcode::Fcmgt,
        Cond::FGe => A64Opcode::Fcmge,
        _ => return None,
    })
}

fn conversion(op: Conversion, from: Type, to: Type) -> Option<A64Opcode> {
    use Conversion::*;
    let doublings = to.bytes().ilog2() as i32 - from.bytes().ilog2() as i32;
    Some(match (op, doublings) {
        (SignExtend, 1) => A64Opcode::Sxtl,
        (ZeroExtend, 1) => A64Opcode::Uxtl,
        (Truncate, -1) => A64Opcode::Xtn,
        (FloatToFloat, 1) => A64Opcode::Fcvtl,
        (FloatToFloat, -1) => A64Opcode::Fcvtn,
        (SignedToFloat, 0) => A64Opcode::Scvtf,
        (UnsignedToFloat, 0) => A64Opcode::Ucvtf,
        (FloatToSigned, 0) => A64Opcode::Fcvtzs,
        (FloatToUnsigned, 0) => A64Opcode::Fcvtzu,
        _ => return None,
    })
}

/// The instructions of an operation, apart from constants, which a loop keeps in registers.
pub(super) fn vector_cost(op: VectorOp, _: VectorWidth, features: Features) -> Option<u32> {
    use {Conversion::*, VectorOp::*};
    if Equivalent::of(op, features).is_some() {
        return Some(1);
    }
    Some(match op {
        Constant(_) | Splat(_) | FromScalar(_) | Extract(..) | Insert(..) => 1,
        Shuffle(sources) => {
            let bytes = ShuffledByte::of_shuffle(&sources);
            let takes_from = |source| bytes.iter().any(|byte| byte.source == Some(source));
            let needs_two_tables =
                takes_from(0) && takes_from(1) && fixed_permutation(&bytes).is_none();
            1 + u32::from(needs_two_tables)
        }
        Compare(Cond::FUnordered, _) => 4,
        Compare(..) => 2,
        // Going by way of a double would round twice.
        Convert(SignedToFloat | UnsignedToFloat, Type::I64, Type::F32) => return None,
        Convert(SignExtend | ZeroExtend | Truncate, from, to) => {
            from.bytes().ilog2().abs_diff(to.bytes().ilog2())
        }
        Convert(..) => 2,
        Lanes(op, lane) => return sequence_length(op, lane),
        Part(..) | Join | ZeroPad(_) => return None,
    })
}

fn sequence_length(op: LaneOp, lane: Type) -> Option<u32> {
    use {LaneOp::*, Type::*};
    Some(match (op, lane) {
        (Shl | UShr | SShr, _) => 1,
        (Min | Max | UMin | UMax | Blend | SubAdd | RotateLeft | ShlByLane, _) => 2,
        (Narrow | NarrowSaturated | UNarrowSaturated, _) => 2,
        (RoundToInt, F32) | (Permute, I8) => 2,
        (FromBits, I8) | (RoundToInt | UShrByLane | SShrByLane, _) => 3,
        (FromBits, _) => 2,
        (DotPairs | MulHigh | UMulHigh | MulEven | SMulEven, _) => 3,
        (PopCount, _) => 1 + lane.bytes().ilog2(),
        (SignMask, I8) | (DotQuads | UDotQuads, _) => 6,
        (SignMask | SumDifferences, _) => 4,
        (RotateLeftByLane | Permute, _) => 5,
        (Mul, _) => 7,
        _ => return None,
    })
}
