//! What each vector operation computes, for the interpreter and as the reference for the back ends.

use super::{LaneOp, VectorBytes, VectorOp};
use crate::{BinaryOp, Cond, Conversion, Operand, Test, Type, UnaryOp, fold};

pub(super) fn from_lanes(lane: Type, mut value: impl FnMut(usize) -> u64) -> VectorBytes {
    let mut bytes = [0; 16];
    for (index, place) in bytes.chunks_mut(lane.bytes() as usize).enumerate() {
        place.copy_from_slice(&value(index).to_le_bytes()[..place.len()]);
    }
    bytes
}

fn build(lane: Type, value: impl FnMut(usize) -> u64) -> u128 {
    u128::from_le_bytes(from_lanes(lane, value))
}

/// A vector, seen as lanes of one type.
#[derive(Clone, Copy)]
struct Lanes {
    bits: u128,
    ty: Type,
}

fn lanes(bits: u128, ty: Type) -> Lanes {
    Lanes { bits, ty }
}

impl Lanes {
    fn unsigned(self, index: usize) -> u64 {
        self.ty
            .unsigned((self.bits >> (index as u32 * self.ty.bits())) as i64)
    }

    fn signed(self, index: usize) -> i64 {
        self.ty.signed(self.unsigned(index) as i64)
    }

    fn operand(self, index: usize) -> Operand {
        Operand::from_bits(self.ty, self.unsigned(index))
    }
}

fn bits(folded: Option<Operand>) -> u64 {
    folded
        .and_then(Operand::bits)
        .expect("the operation is defined for every lane")
}

fn resized(lane: Type, bytes: u32) -> Type {
    match bytes {
        4 if lane.is_float() => Type::F32,
        8 if lane.is_float() => Type::F64,
        _ => Type::int_of_size(bytes.into()).expect("the operation is valid"),
    }
}

impl VectorOp {
    /// The bits of the result, from those of the arguments. A float that is out of an integer's range converts to
    /// the least integer, as on x86-64. The operation must be valid.
    pub fn evaluate(self, args: &[u128]) -> u128 {
        let arg = |index: usize| args.get(index).copied().unwrap_or(0);
        match self {
            VectorOp::Constant(bytes) => u128::from_le_bytes(bytes),
            VectorOp::Shuffle(sources) => {
                let bytes = [arg(0), arg(1), 0].map(u128::to_le_bytes);
                u128::from_le_bytes(sources.map(|source| bytes.as_flattened()[usize::from(source)]))
            }
            VectorOp::Splat(lane) => build(lane, |_| arg(0) as u64),
            VectorOp::Extract(lane, index) => lanes(arg(0), lane).unsigned(index.into()).into(),
            VectorOp::Insert(lane, index) => build(lane, |at| {
                if at == usize::from(index) {
                    arg(1) as u64
                } else {
                    lanes(arg(0), lane).unsigned(at)
                }
            }),
            VectorOp::Compare(cond, lane) => build(lane, |at| {
                if holds(cond, lanes(arg(0), lane), lanes(arg(1), lane), at) {
                    u64::MAX
                } else {
                    0
                }
            }),
            VectorOp::Lanes(LaneOp::Select, _) => arg(0) & arg(1) | !arg(0) & arg(2),
            VectorOp::Lanes(op, lane) => across_lanes(op, lanes(arg(0), lane), lanes(arg(1), lane)),
        }
    }
}

fn holds(cond: Cond, a: Lanes, b: Lanes, at: usize) -> bool {
    fold::test(Test {
        cond,
        ty: a.ty,
        left: a.operand(at),
        right: b.operand(at),
    }) == Some(true)
}

/// The operations whose result is divided differently from their arguments.
fn across_lanes(op: LaneOp, a: Lanes, b: Lanes) -> u128 {
    use LaneOp::*;
    let lane = a.ty;
    let count = a.ty.lanes();
    let convert = |op, to, from: Lanes, at| bits(fold::convert(op, lane, to, from.operand(at)));
    match op {
        WidenLow | WidenHigh | UWidenLow | UWidenHigh => {
            let wide = resized(lane, lane.bytes() * 2);
            let first = if matches!(op, WidenHigh | UWidenHigh) {
                count / 2
            } else {
                0
            };
            let conversion = match op {
                UWidenLow | UWidenHigh => Conversion::ZeroExtend,
                _ if lane.is_float() => Conversion::FloatToFloat,
                _ => Conversion::SignExtend,
            };
            build(wide, |at| convert(conversion, wide, a, first + at))
        }
        Narrow | NarrowSaturated | UNarrowSaturated => {
            let narrow = resized(lane, lane.bytes() / 2);
            let half_range = 1 << (narrow.bits() - 1);
            build(narrow, |at| {
                match (op, if at < count { a } else { b }, at % count) {
                    (Narrow, from, at) if lane.is_float() => {
                        convert(Conversion::FloatToFloat, narrow, from, at)
                    }
                    (Narrow, from, at) => from.unsigned(at),
                    (NarrowSaturated, from, at) => {
                        from.signed(at).clamp(-half_range, half_range - 1) as u64
                    }
                    (_, from, at) => from.signed(at).clamp(0, 2 * half_range - 1) as u64,
                }
            })
        }
        ToFloat | ToDouble => {
            let to = if op == ToFloat && lane == Type::I32 {
                Type::F32
            } else {
                Type::F64
            };
            build(to, |at| convert(Conversion::SignedToFloat, to, a, at))
        }
        ToInt | RoundToInt => build(Type::I32, |at| {
            let value = if at < count {
                fold::float_value(a.operand(at)).expect("the lanes are floats")
            } else {
                0.0
            };
            let rounded = if op == ToInt {
                value
            } else {
                value.round_ties_even()
            };
            let rounded = fold::float(Type::F64, rounded);
            let whole = fold::convert(Conversion::FloatToSigned, Type::F64, Type::I32, rounded);
            whole.and_then(Operand::bits).unwrap_or(i32::MIN as u64)
        }),
        SignMask => (0..count)
            .map(|at| u128::from(a.signed(at) < 0) << at)
            .sum(),
        DotPairs => build(Type::I32, |pair| {
            (2 * pair..2 * pair + 2)
                .map(|at| a.signed(at) * b.signed(at))
                .sum::<i64>() as u64
        }),
        MulEven => build(Type::I64, |pair| {
            a.unsigned(2 * pair) * b.unsigned(2 * pair)
        }),
        SumDifferences => build(Type::I64, |half| {
            (8 * half..8 * half + 8)
                .map(|at| a.unsigned(at).abs_diff(b.unsigned(at)))
                .sum()
        }),
        _ => build(lane, |at| in_lane(op, a, b, at)),
    }
}

fn in_lane(op: LaneOp, a: Lanes, b: Lanes, at: usize) -> u64 {
    use LaneOp::*;
    let lane = a.ty;
    let left = a.unsigned(at);
    let right = b.unsigned(at);
    let count = b.bits as u32;
    let unary = |int, float| {
        bits(fold::unary(
            if lane.is_float() { float } else { int },
            lane,
            a.operand(at),
        ))
    };
    let binary = |int, float| {
        bits(fold::binary(
            if lane.is_float() { float } else { int },
            lane,
            a.operand(at),
            b.operand(at),
        ))
    };
    let choose = |int, float| {
        if holds(if lane.is_float() { float } else { int }, a, b, at) {
            left
        } else {
            right
        }
    };
    let greatest = lane.unsigned(-1);
    let clamped = |value: i64| value.clamp(!(greatest / 2) as i64, (greatest / 2) as i64) as u64;
    match op {
        Neg => unary(UnaryOp::Neg, UnaryOp::FNeg),
        Not => !left,
        Abs if a.signed(at) >= 0 => left,
        Abs => unary(UnaryOp::Neg, UnaryOp::FAbs),
        Sqrt => unary(UnaryOp::FSqrt, UnaryOp::FSqrt),
        Shl => left.checked_shl(count).unwrap_or(0),
        UShr => left.checked_shr(count).unwrap_or(0),
        SShr => (a.signed(at) >> count.min(63)) as u64,
        Add => binary(BinaryOp::Add, BinaryOp::FAdd),
        Sub => binary(BinaryOp::Sub, BinaryOp::FSub),
        Mul => binary(BinaryOp::Mul, BinaryOp::FMul),
        Div => binary(BinaryOp::FDiv, BinaryOp::FDiv),
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
        AndNot => !left & right,
        Min => choose(Cond::SLt, Cond::FLt),
        Max => choose(Cond::SGt, Cond::FGt),
        UMin => left.min(right),
        UMax => left.max(right),
        AddSaturated => clamped(a.signed(at) + b.signed(at)),
        SubSaturated => clamped(a.signed(at) - b.signed(at)),
        UAddSaturated => (left + right).min(greatest),
        USubSaturated => left.saturating_sub(right),
        Average => (left + right).div_ceil(2),
        MulHigh => ((a.signed(at) * b.signed(at)) >> lane.bits()) as u64,
        UMulHigh => (left * right) >> lane.bits(),
        _ => unreachable!("{op:?} does not work lane by lane"),
    }
}
