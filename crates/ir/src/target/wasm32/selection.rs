//! The code for each generic operation on vectors. The back end emits it, and its length is the operation's cost.

use super::instructions::{SimdInstruction, SimdRole};
use crate::text::Spelled;
use crate::{Cond, Conversion, LaneOp, Type, VectorOp, VectorWidth};

pub enum SimdCode {
    /// The operation has an immediate, or is a rotation. The back end writes it by hand.
    Special,
    Single(&'static SimdInstruction),
    /// Stack code, which [`SimdStep::read`] reads word by word.
    Sequence(&'static str),
}

pub enum SimdStep {
    /// `a`, `b`, `c`: pushes an argument.
    Get(usize),
    /// `=c`: pops a value, for which `c` stands from now on.
    Set(usize),
    /// `8`
    Number(i32),
    /// `zero`
    Zero,
    /// `even.i16`, `odd.i16`: those lanes of two vectors.
    Shuffle(VectorOp),
    Instruction(&'static SimdInstruction),
}

impl SimdStep {
    pub fn read(word: &str) -> SimdStep {
        let alternate = |lane, first| {
            let lane = Type::from_spelling(lane).expect("a sequence names a type");
            SimdStep::Shuffle(VectorOp::shuffle(VectorWidth::V128, lane, |at| {
                2 * at + first
            }))
        };
        match (word, word.split_once('.')) {
            ("a", _) => SimdStep::Get(0),
            ("b", _) => SimdStep::Get(1),
            ("c", _) => SimdStep::Get(2),
            ("=c", _) => SimdStep::Set(2),
            ("zero", _) => SimdStep::Zero,
            (_, None) => SimdStep::Number(word.parse().expect("a sequence has a number")),
            (_, Some(("even", lane))) => alternate(lane, 0),
            (_, Some(("odd", lane))) => alternate(lane, 1),
            _ => SimdStep::Instruction(
                SimdInstruction::named(word).expect("a sequence names an instruction"),
            ),
        }
    }
}

impl SimdCode {
    /// For a valid operation on 128 bits.
    pub fn of(op: VectorOp) -> Option<SimdCode> {
        use {LaneOp::*, VectorOp::*};
        let op = match op {
            Constant(_)
            | Shuffle(_)
            | FromScalar(_)
            | Extract(..)
            | Insert(..)
            | Lanes(RotateLeft, _) => {
                return Some(SimdCode::Special);
            }
            Lanes(op, _) if op.is_bitwise() => Lanes(op, Type::I8),
            Lanes(op @ (SignMask | Blend), lane) => Lanes(op, lane.as_int()),
            // There is only one direction of rounding.
            Lanes(Rint, lane) => Lanes(RoundEven, lane),
            _ => op,
        };
        match SimdInstruction::computing(op) {
            Some(instruction) => Some(SimdCode::Single(instruction)),
            None => sequence(op).map(SimdCode::Sequence),
        }
    }
}

/// About how many instructions of a processor an engine makes of it.
pub(super) fn cost(op: VectorOp) -> Option<u32> {
    Some(match SimdCode::of(op)? {
        SimdCode::Special => match op {
            VectorOp::Constant(_) | VectorOp::FromScalar(_) => 1,
            VectorOp::Lanes(_, Type::I8) => 7,
            VectorOp::Lanes(..) => 3,
            _ => 2,
        },
        SimdCode::Single(instruction) => cost_of_instruction(instruction),
        SimdCode::Sequence(words) => {
            let cost_of_word = |word| match SimdStep::read(word) {
                SimdStep::Instruction(instruction) => cost_of_instruction(instruction),
                SimdStep::Shuffle(_) => 2,
                _ => 0,
            };
            words.split_whitespace().map(cost_of_word).sum()
        }
    })
}

/// One, but for those that common processors lack.
fn cost_of_instruction(instruction: &SimdInstruction) -> u32 {
    use {LaneOp::*, SimdRole::*, Type::*, VectorOp::*};
    match instruction.role {
        Same(Lanes(Mul, I64) | Lanes(PopCount, _) | Convert(Conversion::UnsignedToFloat, ..)) => 6,
        Saturating(_) | Modulo(Lanes(SShr, I64)) => 5,
        Modulo(Lanes(_, I8)) | Same(Lanes(Abs, I64)) | FirstLast(Lanes(Select, _)) => 3,
        Same(Splat(_)) => 2,
        _ => 1,
    }
}

#[rustfmt::skip]
fn sequence(op: VectorOp) -> Option<&'static str> {
    use {Cond::*, Conversion::*, LaneOp::*, Type::*, VectorOp::*};
    Some(match op {
        Lanes(Narrow, I16) => "a b even.i8",
        Lanes(Narrow, I32) => "a b even.i16",
        Lanes(Narrow, I64) => "a b even.i32",
        Lanes(Narrow, F64) => "a f32x4.demote_f64x2_zero b f32x4.demote_f64x2_zero even.i64",
        Lanes(WidenHigh, F32) => "a a odd.i64 f64x2.promote_low_f32x4",
        Convert(Truncate, I16, I8) => "a zero even.i8",
        Convert(Truncate, I32, I16) => "a zero even.i16",
        Convert(Truncate, I64, I32) => "a zero even.i32",
        Convert(SignExtend, I8, I32) => "a i16x8.extend_low_i8x16_s i32x4.extend_low_i16x8_s",
        Convert(SignExtend, I16, I64) => "a i32x4.extend_low_i16x8_s i64x2.extend_low_i32x4_s",
        Convert(ZeroExtend, I8, I32) => "a i16x8.extend_low_i8x16_u i32x4.extend_low_i16x8_u",
        Convert(ZeroExtend, I16, I64) => "a i32x4.extend_low_i16x8_u i64x2.extend_low_i32x4_u",
        Lanes(RoundToInt, F32) => "a f32x4.nearest i32x4.trunc_sat_f32x4_s",
        Lanes(RoundToInt, F64) => "a f64x2.nearest i32x4.trunc_sat_f64x2_s_zero",

        Lanes(Mul, I8) => "a b i16x8.extmul_low_i8x16_u a b i16x8.extmul_high_i8x16_u even.i8",
        Lanes(MulHigh, I8) => "a b i16x8.extmul_low_i8x16_s a b i16x8.extmul_high_i8x16_s odd.i8",
        Lanes(UMulHigh, I8) => "a b i16x8.extmul_low_i8x16_u a b i16x8.extmul_high_i8x16_u odd.i8",
        Lanes(MulHigh, I16) => "a b i32x4.extmul_low_i16x8_s a b i32x4.extmul_high_i16x8_s odd.i16",
        Lanes(UMulHigh, I16) => "a b i32x4.extmul_low_i16x8_u a b i32x4.extmul_high_i16x8_u odd.i16",
        Lanes(MulHigh, I32) => "a b i64x2.extmul_low_i32x4_s a b i64x2.extmul_high_i32x4_s odd.i32",
        Lanes(UMulHigh, I32) => "a b i64x2.extmul_low_i32x4_u a b i64x2.extmul_high_i32x4_u odd.i32",
        Lanes(MulEven, I32) => "a a even.i32 b b even.i32 i64x2.extmul_low_i32x4_u",
        Lanes(SMulEven, I32) => "a a even.i32 b b even.i32 i64x2.extmul_low_i32x4_s",
        // The even bytes and the odd ones are each extended in place.
        Lanes(DotQuads, I8) => "b 8 i16x8.shl 8 i16x8.shr_s c 8 i16x8.shl 8 i16x8.shr_s i32x4.dot_i16x8_s \
            b 8 i16x8.shr_s c 8 i16x8.shr_s i32x4.dot_i16x8_s i32x4.add a i32x4.add",
        Lanes(UDotQuads, I8) => "b 8 i16x8.shl 8 i16x8.shr_u c 8 i16x8.shl 8 i16x8.shr_u i32x4.dot_i16x8_s \
            b 8 i16x8.shr_u c 8 i16x8.shr_u i32x4.dot_i16x8_s i32x4.add a i32x4.add",
        Lanes(MixedDotQuads, I8) => "b 8 i16x8.shl 8 i16x8.shr_u c 8 i16x8.shl 8 i16x8.shr_s i32x4.dot_i16x8_s \
            b 8 i16x8.shr_u c 8 i16x8.shr_s i32x4.dot_i16x8_s i32x4.add a i32x4.add",

        Lanes(AbsDifference, I8) => "a b i8x16.max_s a b i8x16.min_s i8x16.sub",
        Lanes(UAbsDifference, I8) => "a b i8x16.max_u a b i8x16.min_u i8x16.sub",
        Lanes(AbsDifference, I16) => "a b i16x8.max_s a b i16x8.min_s i16x8.sub",
        Lanes(UAbsDifference, I16) => "a b i16x8.max_u a b i16x8.min_u i16x8.sub",
        Lanes(AbsDifference, I32) => "a b i32x4.max_s a b i32x4.min_s i32x4.sub",
        Lanes(UAbsDifference, I32) => "a b i32x4.max_u a b i32x4.min_u i32x4.sub",
        Lanes(SumDifferences, I8) => "a b i8x16.max_u a b i8x16.min_u i8x16.sub i16x8.extadd_pairwise_i8x16_u \
            i32x4.extadd_pairwise_i16x8_u =c c c 32 i64x2.shl i32x4.add 32 i64x2.shr_u",
        Lanes(PopCount, I16) => "a i8x16.popcnt i16x8.extadd_pairwise_i8x16_u",
        Lanes(PopCount, I32) => "a i8x16.popcnt i16x8.extadd_pairwise_i8x16_u i32x4.extadd_pairwise_i16x8_u",
        Lanes(Permute, I8) => "a b 15 i8x16.splat v128.and i8x16.swizzle",

        Lanes(Min, I64) => "a b a b i64x2.lt_s v128.bitselect",
        Lanes(Max, I64) => "a b a b i64x2.gt_s v128.bitselect",
        Lanes(Blend, I8) => "b c a zero i8x16.lt_s v128.bitselect",
        Lanes(Blend, I16) => "b c a zero i16x8.lt_s v128.bitselect",
        Lanes(Blend, I32) => "b c a zero i32x4.lt_s v128.bitselect",
        Lanes(Blend, I64) => "b c a zero i64x2.lt_s v128.bitselect",
        Compare(FUnordered, F32) => "a a f32x4.ne b b f32x4.ne v128.or",
        Compare(FUnordered, F64) => "a a f64x2.ne b b f64x2.ne v128.or",
        // Where the top bits differ, the signed order is the opposite of the unsigned one.
        Compare(ULt, I64) => "a b i64x2.lt_s a b v128.xor zero i64x2.lt_s v128.xor",
        Compare(ULe, I64) => "a b i64x2.le_s a b v128.xor zero i64x2.lt_s v128.xor",
        Compare(UGt, I64) => "a b i64x2.gt_s a b v128.xor zero i64x2.lt_s v128.xor",
        Compare(UGe, I64) => "a b i64x2.ge_s a b v128.xor zero i64x2.lt_s v128.xor",
        _ => return None,
    })
}
