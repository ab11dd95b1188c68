//! What each vector operation computes, for the interpreter and as the reference for the back ends.

use super::{LaneOp, VectorBytes, VectorOp, VectorWidth, ZERO_BYTE};
use crate::{BinaryOp, Cond, Conversion, Operand, Test, Type, UnaryOp, fold};

/// A vector, seen as lanes of one type.
#[derive(Clone, Copy)]
struct Lanes<'a> {
    bytes: &'a VectorBytes,
    ty: Type,
}

impl Lanes<'_> {
    fn unsigned(self, index: usize) -> u64 {
        self.bytes.lane(self.ty, index)
    }

    fn signed(self, index: usize) -> i64 {
        self.ty.signed(self.unsigned(index) as i64)
    }

    fn operand(self, index: usize) -> Operand {
        Operand::from_bits(self.ty, self.unsigned(index))
    }

    fn float(self, index: usize) -> f64 {
        fold::float_value(self.operand(index)).expect("the lanes are floats")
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

fn all_ones_if(holds: bool) -> u64 {
    if holds { u64::MAX } else { 0 }
}

/// Three arguments, of which an operation with fewer ignores the last.
type Arguments<'a> = [Lanes<'a>; 3];

impl VectorOp {
    /// The result of a valid operation. Scalars are as [`VectorBytes::scalar`] makes them.
    ///
    /// Floats round to the nearest. One that is out of an integer's range converts as on x86-64: to the least signed
    /// integer, or to the greatest unsigned one.
    pub fn evaluate(self, width: VectorWidth, args: &[VectorBytes]) -> VectorBytes {
        use VectorOp::*;
        let in_lanes = |ty| -> Arguments {
            std::array::from_fn(|index| self::Lanes {
                bytes: &args[index.min(args.len() - 1)],
                ty,
            })
        };
        let size = width.bytes();
        match self {
            Constant(bytes) => bytes,
            Shuffle(sources) => VectorBytes::from_fn(width, |at| match sources[at] {
                ZERO_BYTE => 0,
                source => args[usize::from(source) / size][usize::from(source) % size],
            }),
            Splat(lane) => VectorBytes::from_lanes(width, lane, |_| args[0].lane(lane, 0)),
            FromScalar(lane) => u128::from(args[0].lane(lane, 0)).into(),
            Extract(lane, index) => VectorBytes::scalar(args[0].lane(lane, index.into())),
            Insert(lane, index) => {
                let mut result = args[0];
                result.set_lane(lane, index.into(), args[1].lane(lane, 0));
                result
            }
            Part(narrow, index) => {
                let start = usize::from(index) * narrow.bytes();
                VectorBytes::new(&args[0][start..start + narrow.bytes()])
            }
            Join => VectorBytes::from_fn(width, |at| args[at / (size / 2)][at % (size / 2)]),
            ZeroPad(_) => VectorBytes::from_fn(width, |at| args[0].get(at).copied().unwrap_or(0)),
            Convert(op, from, to) => {
                let [a, ..] = in_lanes(from);
                converted(width, from, to, |at| convert(op, from, to, a.operand(at)))
            }
            Compare(cond, lane) => {
                let [a, b, _] = in_lanes(lane);
                VectorBytes::from_lanes(width, lane, |at| all_ones_if(holds(cond, a, b, at)))
            }
            Lanes(op, lane) => across_lanes(op, width, in_lanes(lane)),
        }
    }
}

/// The result of a conversion whose lanes have these values.
fn converted(
    width: VectorWidth,
    from: Type,
    to: Type,
    value: impl Fn(usize) -> u64,
) -> VectorBytes {
    let count = width.lanes(from).min(width.lanes(to));
    let result = VectorWidth::holding(count * to.bytes() as usize);
    VectorBytes::from_lanes(result, to, |at| if at < count { value(at) } else { 0 })
}

fn convert(op: Conversion, from: Type, to: Type, value: Operand) -> u64 {
    match (fold::convert(op, from, to, value), op) {
        (None, Conversion::FloatToSigned) => 1 << (to.bits() - 1),
        (None, Conversion::FloatToUnsigned) => u64::MAX,
        (folded, _) => bits(folded),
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

/// The operations of which a lane of the result may depend on lanes with other numbers.
fn across_lanes(op: LaneOp, width: VectorWidth, args: Arguments) -> VectorBytes {
    use LaneOp::*;
    let [a, b, c] = args;
    let lane = a.ty;
    let count = width.lanes(lane);
    let build = |ty, value: &dyn Fn(usize) -> u64| VectorBytes::from_lanes(width, ty, value);
    // Each lane of the result adds the terms of the lanes that it covers.
    let sums = |ty: Type, term: &dyn Fn(usize) -> i64| {
        let group = (ty.bytes() / lane.bytes()) as usize;
        let sum = |at| (at * group..(at + 1) * group).map(term).sum::<i64>();
        build(ty, &|at| sum(at) as u64)
    };
    match op {
        WidenHigh | UWidenHigh => {
            let wide = resized(lane, lane.bytes() * 2);
            let conversion = match op {
                UWidenHigh => Conversion::ZeroExtend,
                _ if lane.is_float() => Conversion::FloatToFloat,
                _ => Conversion::SignExtend,
            };
            build(wide, &|at| {
                convert(conversion, lane, wide, a.operand(count / 2 + at))
            })
        }
        Narrow | NarrowSaturated | UNarrowSaturated => {
            let narrow = resized(lane, lane.bytes() / 2);
            build(narrow, &|at| {
                narrowed(op, narrow, args[at / count], at % count)
            })
        }
        RoundToInt => converted(width, lane, Type::I32, |at| {
            let whole = fold::float(Type::F64, a.float(at).round_ties_even());
            convert(Conversion::FloatToSigned, Type::F64, Type::I32, whole)
        }),
        SignMask => {
            let signs = (0..count).map(|at| u64::from(a.signed(at) < 0) << at);
            VectorBytes::scalar(signs.sum())
        }
        FromBits => build(lane, &|at| {
            all_ones_if(a.bytes.lane(Type::I64, 0) >> at & 1 == 1)
        }),
        Permute => build(lane, &|at| a.unsigned(b.unsigned(at) as usize % count)),
        MulEven => build(Type::I64, &|at| a.unsigned(2 * at) * b.unsigned(2 * at)),
        SMulEven => build(Type::I64, &|at| {
            (a.signed(2 * at) * b.signed(2 * at)) as u64
        }),
        DotPairs => sums(Type::I32, &|at| a.signed(at) * b.signed(at)),
        SumDifferences => sums(Type::I64, &|at| {
            a.unsigned(at).abs_diff(b.unsigned(at)) as i64
        }),
        DotQuads | UDotQuads | MixedDotQuads => {
            let products = sums(Type::I32, &|at| match op {
                DotQuads => b.signed(at) * c.signed(at),
                UDotQuads => (b.unsigned(at) * c.unsigned(at)) as i64,
                _ => b.unsigned(at) as i64 * c.signed(at),
            });
            VectorOp::Lanes(Add, Type::I32).evaluate(width, &[*a.bytes, products])
        }
        _ if lane.is_float() => build(lane, &|at| in_float_lane(op, args, at)),
        _ => build(lane, &|at| in_integer_lane(op, args, at)),
    }
}

fn narrowed(op: LaneOp, narrow: Type, from: Lanes, at: usize) -> u64 {
    let half_range = 1 << (narrow.bits() - 1);
    match op {
        LaneOp::NarrowSaturated => from.signed(at).clamp(-half_range, half_range - 1) as u64,
        LaneOp::UNarrowSaturated => from.signed(at).clamp(0, 2 * half_range - 1) as u64,
        _ if narrow.is_int() => from.unsigned(at),
        _ => convert(Conversion::FloatToFloat, from.ty, narrow, from.operand(at)),
    }
}

fn in_float_lane(op: LaneOp, args: Arguments, at: usize) -> u64 {
    use LaneOp::*;
    let [a, b, c] = args;
    let lane = a.ty;
    let unary = |op| bits(fold::unary(op, lane, a.operand(at)));
    let binary = |op| bits(fold::binary(op, lane, a.operand(at), b.operand(at)));
    let choose = |cond| if holds(cond, a, b, at) { a } else { b }.unsigned(at);
    let rounded = |round: fn(f64) -> f64| bits(Some(fold::float(lane, round(a.float(at)))));
    match op {
        Neg => unary(UnaryOp::FNeg),
        Abs => unary(UnaryOp::FAbs),
        Sqrt => unary(UnaryOp::FSqrt),
        Floor => rounded(f64::floor),
        Ceil => rounded(f64::ceil),
        Trunc => rounded(f64::trunc),
        RoundEven | Rint => rounded(f64::round_ties_even),
        RoundAway => rounded(f64::round),
        SubAdd if at.is_multiple_of(2) => binary(BinaryOp::FSub),
        Add | SubAdd => binary(BinaryOp::FAdd),
        Sub => binary(BinaryOp::FSub),
        Mul => binary(BinaryOp::FMul),
        Div => binary(BinaryOp::FDiv),
        Min => choose(Cond::FLt),
        Max => choose(Cond::FGt),
        MultiplyAdd => bits(fold::multiply_add([a, b, c].map(|arg| arg.operand(at)))),
        // The rest only move bits.
        _ => in_integer_lane(op, args, at),
    }
}

fn in_integer_lane(op: LaneOp, args: Arguments, at: usize) -> u64 {
    use LaneOp::*;
    let [a, b, c] = args;
    let lane = a.ty;
    let size = u64::from(lane.bits());
    let left = a.unsigned(at);
    let right = b.unsigned(at);
    let count = if op.takes_count() {
        b.bytes.lane(Type::I32, 0)
    } else {
        right
    };
    let greatest = lane.unsigned(-1);
    let greatest_signed = i128::from(greatest / 2);
    let clamped = |value: i128| value.clamp(!greatest_signed, greatest_signed) as u64;
    match op {
        Neg => left.wrapping_neg(),
        Not => !left,
        Abs => a.signed(at).unsigned_abs(),
        PopCount => left.count_ones().into(),
        LeadingZeros => u64::from(left.leading_zeros()) - (64 - size),
        Shl | ShlByLane | UShr | UShrByLane if count >= size => 0,
        Shl | ShlByLane => left << count,
        UShr | UShrByLane => left >> count,
        SShr | SShrByLane => (a.signed(at) >> count.min(63)) as u64,
        RotateLeft | RotateLeftByLane => {
            let count = count % size;
            left << count | left >> ((size - count) % size)
        }
        Add => left.wrapping_add(right),
        Sub => left.wrapping_sub(right),
        Mul => left.wrapping_mul(right),
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
        AndNot => !left & right,
        Min => a.signed(at).min(b.signed(at)) as u64,
        Max => a.signed(at).max(b.signed(at)) as u64,
        UMin => left.min(right),
        UMax => left.max(right),
        AbsDifference => a.signed(at).abs_diff(b.signed(at)),
        UAbsDifference => left.abs_diff(right),
        AddSaturated => clamped(i128::from(a.signed(at)) + i128::from(b.signed(at))),
        SubSaturated => clamped(i128::from(a.signed(at)) - i128::from(b.signed(at))),
        UAddSaturated => left.saturating_add(right).min(greatest),
        USubSaturated => left.saturating_sub(right),
        Average => (left + right).div_ceil(2),
        MulHigh => ((a.signed(at) * b.signed(at)) >> size) as u64,
        UMulHigh => (left * right) >> size,
        Select => left & right | !left & c.unsigned(at),
        Blend if a.signed(at) < 0 => right,
        Blend => c.unsigned(at),
        _ => unreachable!("{op:?} does not work lane by lane"),
    }
}
