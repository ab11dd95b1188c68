//! The instructions of SIMD128 that take only operands from the stack, in the specification's order.
//!
//! Most compute a generic operation. The others are the target's machine operations, such as `wasm.i8x16.swizzle`.

use crate::machine::MachineTable;
use crate::{
    Cond, Conversion, Effects, LaneOp, MachineOp, MachineSignature, Target, Type, VectorOp,
};
use smallvec::smallvec;

pub struct SimdInstruction {
    /// It follows the byte `0xfd`.
    pub opcode: u8,
    pub name: &'static str,
    pub role: SimdRole,
}

#[derive(Clone, Copy)]
pub enum SimdRole {
    Same(VectorOp),
    /// It takes the operation's first argument after the others.
    FirstLast(VectorOp),
    /// A shift that takes its count modulo the width of a lane.
    Modulo(VectorOp),
    /// A conversion that clamps what is out of range, which the generic one leaves open. So it is a machine
    /// operation too.
    Saturating(VectorOp),
    /// A machine operation on one vector.
    Unary,
    Binary,
    /// A machine operation from a vector to 0 or 1.
    Truth,
}

impl SimdInstruction {
    pub fn named(name: &str) -> Option<&'static SimdInstruction> {
        INSTRUCTIONS.iter().find(|row| row.name == name)
    }

    pub fn of(op: MachineOp) -> &'static SimdInstruction {
        &INSTRUCTIONS[usize::from(op.row)]
    }

    pub(super) fn computing(op: VectorOp) -> Option<&'static SimdInstruction> {
        use SimdRole::*;
        INSTRUCTIONS.iter().find(|row| match row.role {
            Same(own) | FirstLast(own) | Modulo(own) | Saturating(own) => own == op,
            Unary | Binary | Truth => false,
        })
    }
}

pub(super) static MACHINE_OPERATIONS: MachineTable = MachineTable {
    prefix: "wasm",
    named: machine_operation,
    write_name: |op, out| out.write_str(SimdInstruction::of(op).name),
    signature,
    has_valid_immediates: |_| true,
    effects: |_, _| Effects::empty(),
    missing_feature: |_, features| (!features.has_simd128()).then_some("simd128"),
};

fn machine_operation(name: &str) -> Option<MachineOp> {
    use SimdRole::*;
    let is_it = |row: &SimdInstruction| {
        row.name == name && matches!(row.role, Saturating(_) | Unary | Binary | Truth)
    };
    Some(MachineOp {
        target: Target::Wasm32,
        row: INSTRUCTIONS.iter().position(is_it)? as u16,
        variant: 0,
        immediates: [0; 2],
    })
}

fn signature(op: MachineOp) -> MachineSignature {
    let role = SimdInstruction::of(op).role;
    let arity = if matches!(role, SimdRole::Binary) {
        2
    } else {
        1
    };
    let result = if matches!(role, SimdRole::Truth) {
        Type::I32
    } else {
        Type::V128
    };
    MachineSignature {
        args: smallvec![Type::V128; arity],
        result: Some(result),
        immediates: 0,
    }
}

const fn row(opcode: u8, name: &'static str, role: SimdRole) -> SimdInstruction {
    SimdInstruction { opcode, name, role }
}

/// `pmin(x, y)` is `y < x ? y : x`, and so the generic minimum of `y` and `x`. `min` itself gives a NaN for any NaN.
#[rustfmt::skip]
pub static INSTRUCTIONS: &[SimdInstruction] = { use {Cond::*, Conversion::*, LaneOp::*, SimdRole::*, Type::*, VectorOp::*}; &[
    row(0x0e, "i8x16.swizzle", Binary),
    row(0x0f, "i8x16.splat", Same(Splat(I8))),
    row(0x10, "i16x8.splat", Same(Splat(I16))),
    row(0x11, "i32x4.splat", Same(Splat(I32))),
    row(0x12, "i64x2.splat", Same(Splat(I64))),
    row(0x13, "f32x4.splat", Same(Splat(F32))),
    row(0x14, "f64x2.splat", Same(Splat(F64))),
    row(0x23, "i8x16.eq", Same(Compare(Eq, I8))),
    row(0x24, "i8x16.ne", Same(Compare(Ne, I8))),
    row(0x25, "i8x16.lt_s", Same(Compare(SLt, I8))),
    row(0x26, "i8x16.lt_u", Same(Compare(ULt, I8))),
    row(0x27, "i8x16.gt_s", Same(Compare(SGt, I8))),
    row(0x28, "i8x16.gt_u", Same(Compare(UGt, I8))),
    row(0x29, "i8x16.le_s", Same(Compare(SLe, I8))),
    row(0x2a, "i8x16.le_u", Same(Compare(ULe, I8))),
    row(0x2b, "i8x16.ge_s", Same(Compare(SGe, I8))),
    row(0x2c, "i8x16.ge_u", Same(Compare(UGe, I8))),
    row(0x2d, "i16x8.eq", Same(Compare(Eq, I16))),
    row(0x2e, "i16x8.ne", Same(Compare(Ne, I16))),
    row(0x2f, "i16x8.lt_s", Same(Compare(SLt, I16))),
    row(0x30, "i16x8.lt_u", Same(Compare(ULt, I16))),
    row(0x31, "i16x8.gt_s", Same(Compare(SGt, I16))),
    row(0x32, "i16x8.gt_u", Same(Compare(UGt, I16))),
    row(0x33, "i16x8.le_s", Same(Compare(SLe, I16))),
    row(0x34, "i16x8.le_u", Same(Compare(ULe, I16))),
    row(0x35, "i16x8.ge_s", Same(Compare(SGe, I16))),
    row(0x36, "i16x8.ge_u", Same(Compare(UGe, I16))),
    row(0x37, "i32x4.eq", Same(Compare(Eq, I32))),
    row(0x38, "i32x4.ne", Same(Compare(Ne, I32))),
    row(0x39, "i32x4.lt_s", Same(Compare(SLt, I32))),
    row(0x3a, "i32x4.lt_u", Same(Compare(ULt, I32))),
    row(0x3b, "i32x4.gt_s", Same(Compare(SGt, I32))),
    row(0x3c, "i32x4.gt_u", Same(Compare(UGt, I32))),
    row(0x3d, "i32x4.le_s", Same(Compare(SLe, I32))),
    row(0x3e, "i32x4.le_u", Same(Compare(ULe, I32))),
    row(0x3f, "i32x4.ge_s", Same(Compare(SGe, I32))),
    row(0x40, "i32x4.ge_u", Same(Compare(UGe, I32))),
    row(0x41, "f32x4.eq", Same(Compare(FEq, F32))),
    row(0x42, "f32x4.ne", Same(Compare(FNe, F32))),
    row(0x43, "f32x4.lt", Same(Compare(FLt, F32))),
    row(0x44, "f32x4.gt", Same(Compare(FGt, F32))),
    row(0x45, "f32x4.le", Same(Compare(FLe, F32))),
    row(0x46, "f32x4.ge", Same(Compare(FGe, F32))),
    row(0x47, "f64x2.eq", Same(Compare(FEq, F64))),
    row(0x48, "f64x2.ne", Same(Compare(FNe, F64))),
    row(0x49, "f64x2.lt", Same(Compare(FLt, F64))),
    row(0x4a, "f64x2.gt", Same(Compare(FGt, F64))),
    row(0x4b, "f64x2.le", Same(Compare(FLe, F64))),
    row(0x4c, "f64x2.ge", Same(Compare(FGe, F64))),
    row(0x4d, "v128.not", Same(Lanes(Not, I8))),
    row(0x4e, "v128.and", Same(Lanes(And, I8))),
    row(0x4f, "v128.andnot", FirstLast(Lanes(AndNot, I8))),
    row(0x50, "v128.or", Same(Lanes(Or, I8))),
    row(0x51, "v128.xor", Same(Lanes(Xor, I8))),
    row(0x52, "v128.bitselect", FirstLast(Lanes(Select, I8))),
    row(0x53, "v128.any_true", Truth),
    row(0x5e, "f32x4.demote_f64x2_zero", Same(Convert(FloatToFloat, F64, F32))),
    row(0x5f, "f64x2.promote_low_f32x4", Same(Convert(FloatToFloat, F32, F64))),
    row(0x60, "i8x16.abs", Same(Lanes(Abs, I8))),
    row(0x61, "i8x16.neg", Same(Lanes(Neg, I8))),
    row(0x62, "i8x16.popcnt", Same(Lanes(PopCount, I8))),
    row(0x63, "i8x16.all_true", Truth),
    row(0x64, "i8x16.bitmask", Same(Lanes(SignMask, I8))),
    row(0x65, "i8x16.narrow_i16x8_s", Same(Lanes(NarrowSaturated, I16))),
    row(0x66, "i8x16.narrow_i16x8_u", Same(Lanes(UNarrowSaturated, I16))),
    row(0x67, "f32x4.ceil", Same(Lanes(Ceil, F32))),
    row(0x68, "f32x4.floor", Same(Lanes(Floor, F32))),
    row(0x69, "f32x4.trunc", Same(Lanes(Trunc, F32))),
    row(0x6a, "f32x4.nearest", Same(Lanes(RoundEven, F32))),
    row(0x6b, "i8x16.shl", Modulo(Lanes(Shl, I8))),
    row(0x6c, "i8x16.shr_s", Modulo(Lanes(SShr, I8))),
    row(0x6d, "i8x16.shr_u", Modulo(Lanes(UShr, I8))),
    row(0x6e, "i8x16.add", Same(Lanes(Add, I8))),
    row(0x6f, "i8x16.add_sat_s", Same(Lanes(AddSaturated, I8))),
    row(0x70, "i8x16.add_sat_u", Same(Lanes(UAddSaturated, I8))),
    row(0x71, "i8x16.sub", Same(Lanes(Sub, I8))),
    row(0x72, "i8x16.sub_sat_s", Same(Lanes(SubSaturated, I8))),
    row(0x73, "i8x16.sub_sat_u", Same(Lanes(USubSaturated, I8))),
    row(0x74, "f64x2.ceil", Same(Lanes(Ceil, F64))),
    row(0x75, "f64x2.floor", Same(Lanes(Floor, F64))),
    row(0x76, "i8x16.min_s", Same(Lanes(Min, I8))),
    row(0x77, "i8x16.min_u", Same(Lanes(UMin, I8))),
    row(0x78, "i8x16.max_s", Same(Lanes(Max, I8))),
    row(0x79, "i8x16.max_u", Same(Lanes(UMax, I8))),
    row(0x7a, "f64x2.trunc", Same(Lanes(Trunc, F64))),
    row(0x7b, "i8x16.avgr_u", Same(Lanes(Average, I8))),
    row(0x7c, "i16x8.extadd_pairwise_i8x16_s", Unary),
    row(0x7d, "i16x8.extadd_pairwise_i8x16_u", Unary),
    row(0x7e, "i32x4.extadd_pairwise_i16x8_s", Unary),
    row(0x7f, "i32x4.extadd_pairwise_i16x8_u", Unary),
    row(0x80, "i16x8.abs", Same(Lanes(Abs, I16))),
    row(0x81, "i16x8.neg", Same(Lanes(Neg, I16))),
    row(0x82, "i16x8.q15mulr_sat_s", Binary),
    row(0x83, "i16x8.all_true", Truth),
    row(0x84, "i16x8.bitmask", Same(Lanes(SignMask, I16))),
    row(0x85, "i16x8.narrow_i32x4_s", Same(Lanes(NarrowSaturated, I32))),
    row(0x86, "i16x8.narrow_i32x4_u", Same(Lanes(UNarrowSaturated, I32))),
    row(0x87, "i16x8.extend_low_i8x16_s", Same(Convert(SignExtend, I8, I16))),
    row(0x88, "i16x8.extend_high_i8x16_s", Same(Lanes(WidenHigh, I8))),
    row(0x89, "i16x8.extend_low_i8x16_u", Same(Convert(ZeroExtend, I8, I16))),
    row(0x8a, "i16x8.extend_high_i8x16_u", Same(Lanes(UWidenHigh, I8))),
    row(0x8b, "i16x8.shl", Modulo(Lanes(Shl, I16))),
    row(0x8c, "i16x8.shr_s", Modulo(Lanes(SShr, I16))),
    row(0x8d, "i16x8.shr_u", Modulo(Lanes(UShr, I16))),
    row(0x8e, "i16x8.add", Same(Lanes(Add, I16))),
    row(0x8f, "i16x8.add_sat_s", Same(Lanes(AddSaturated, I16))),
    row(0x90, "i16x8.add_sat_u", Same(Lanes(UAddSaturated, I16))),
    row(0x91, "i16x8.sub", Same(Lanes(Sub, I16))),
    row(0x92, "i16x8.sub_sat_s", Same(Lanes(SubSaturated, I16))),
    row(0x93, "i16x8.sub_sat_u", Same(Lanes(USubSaturated, I16))),
    row(0x94, "f64x2.nearest", Same(Lanes(RoundEven, F64))),
    row(0x95, "i16x8.mul", Same(Lanes(Mul, I16))),
    row(0x96, "i16x8.min_s", Same(Lanes(Min, I16))),
    row(0x97, "i16x8.min_u", Same(Lanes(UMin, I16))),
    row(0x98, "i16x8.max_s", Same(Lanes(Max, I16))),
    row(0x99, "i16x8.max_u", Same(Lanes(UMax, I16))),
    row(0x9b, "i16x8.avgr_u", Same(Lanes(Average, I16))),
    row(0x9c, "i16x8.extmul_low_i8x16_s", Binary),
    row(0x9d, "i16x8.extmul_high_i8x16_s", Binary),
    row(0x9e, "i16x8.extmul_low_i8x16_u", Binary),
    row(0x9f, "i16x8.extmul_high_i8x16_u", Binary),
    row(0xa0, "i32x4.abs", Same(Lanes(Abs, I32))),
    row(0xa1, "i32x4.neg", Same(Lanes(Neg, I32))),
    row(0xa3, "i32x4.all_true", Truth),
    row(0xa4, "i32x4.bitmask", Same(Lanes(SignMask, I32))),
    row(0xa7, "i32x4.extend_low_i16x8_s", Same(Convert(SignExtend, I16, I32))),
    row(0xa8, "i32x4.extend_high_i16x8_s", Same(Lanes(WidenHigh, I16))),
    row(0xa9, "i32x4.extend_low_i16x8_u", Same(Convert(ZeroExtend, I16, I32))),
    row(0xaa, "i32x4.extend_high_i16x8_u", Same(Lanes(UWidenHigh, I16))),
    row(0xab, "i32x4.shl", Modulo(Lanes(Shl, I32))),
    row(0xac, "i32x4.shr_s", Modulo(Lanes(SShr, I32))),
    row(0xad, "i32x4.shr_u", Modulo(Lanes(UShr, I32))),
    row(0xae, "i32x4.add", Same(Lanes(Add, I32))),
    row(0xb1, "i32x4.sub", Same(Lanes(Sub, I32))),
    row(0xb5, "i32x4.mul", Same(Lanes(Mul, I32))),
    row(0xb6, "i32x4.min_s", Same(Lanes(Min, I32))),
    row(0xb7, "i32x4.min_u", Same(Lanes(UMin, I32))),
    row(0xb8, "i32x4.max_s", Same(Lanes(Max, I32))),
    row(0xb9, "i32x4.max_u", Same(Lanes(UMax, I32))),
    row(0xba, "i32x4.dot_i16x8_s", Same(Lanes(DotPairs, I16))),
    row(0xbc, "i32x4.extmul_low_i16x8_s", Binary),
    row(0xbd, "i32x4.extmul_high_i16x8_s", Binary),
    row(0xbe, "i32x4.extmul_low_i16x8_u", Binary),
    row(0xbf, "i32x4.extmul_high_i16x8_u", Binary),
    row(0xc0, "i64x2.abs", Same(Lanes(Abs, I64))),
    row(0xc1, "i64x2.neg", Same(Lanes(Neg, I64))),
    row(0xc3, "i64x2.all_true", Truth),
    row(0xc4, "i64x2.bitmask", Same(Lanes(SignMask, I64))),
    row(0xc7, "i64x2.extend_low_i32x4_s", Same(Convert(SignExtend, I32, I64))),
    row(0xc8, "i64x2.extend_high_i32x4_s", Same(Lanes(WidenHigh, I32))),
    row(0xc9, "i64x2.extend_low_i32x4_u", Same(Convert(ZeroExtend, I32, I64))),
    row(0xca, "i64x2.extend_high_i32x4_u", Same(Lanes(UWidenHigh, I32))),
    row(0xcb, "i64x2.shl", Modulo(Lanes(Shl, I64))),
    row(0xcc, "i64x2.shr_s", Modulo(Lanes(SShr, I64))),
    row(0xcd, "i64x2.shr_u", Modulo(Lanes(UShr, I64))),
    row(0xce, "i64x2.add", Same(Lanes(Add, I64))),
    row(0xd1, "i64x2.sub", Same(Lanes(Sub, I64))),
    row(0xd5, "i64x2.mul", Same(Lanes(Mul, I64))),
    row(0xd6, "i64x2.eq", Same(Compare(Eq, I64))),
    row(0xd7, "i64x2.ne", Same(Compare(Ne, I64))),
    row(0xd8, "i64x2.lt_s", Same(Compare(SLt, I64))),
    row(0xd9, "i64x2.gt_s", Same(Compare(SGt, I64))),
    row(0xda, "i64x2.le_s", Same(Compare(SLe, I64))),
    row(0xdb, "i64x2.ge_s", Same(Compare(SGe, I64))),
    row(0xdc, "i64x2.extmul_low_i32x4_s", Binary),
    row(0xdd, "i64x2.extmul_high_i32x4_s", Binary),
    row(0xde, "i64x2.extmul_low_i32x4_u", Binary),
    row(0xdf, "i64x2.extmul_high_i32x4_u", Binary),
    row(0xe0, "f32x4.abs", Same(Lanes(Abs, F32))),
    row(0xe1, "f32x4.neg", Same(Lanes(Neg, F32))),
    row(0xe3, "f32x4.sqrt", Same(Lanes(Sqrt, F32))),
    row(0xe4, "f32x4.add", Same(Lanes(Add, F32))),
    row(0xe5, "f32x4.sub", Same(Lanes(Sub, F32))),
    row(0xe6, "f32x4.mul", Same(Lanes(Mul, F32))),
    row(0xe7, "f32x4.div", Same(Lanes(Div, F32))),
    row(0xe8, "f32x4.min", Binary),
    row(0xe9, "f32x4.max", Binary),
    row(0xea, "f32x4.pmin", FirstLast(Lanes(Min, F32))),
    row(0xeb, "f32x4.pmax", FirstLast(Lanes(Max, F32))),
    row(0xec, "f64x2.abs", Same(Lanes(Abs, F64))),
    row(0xed, "f64x2.neg", Same(Lanes(Neg, F64))),
    row(0xef, "f64x2.sqrt", Same(Lanes(Sqrt, F64))),
    row(0xf0, "f64x2.add", Same(Lanes(Add, F64))),
    row(0xf1, "f64x2.sub", Same(Lanes(Sub, F64))),
    row(0xf2, "f64x2.mul", Same(Lanes(Mul, F64))),
    row(0xf3, "f64x2.div", Same(Lanes(Div, F64))),
    row(0xf4, "f64x2.min", Binary),
    row(0xf5, "f64x2.max", Binary),
    row(0xf6, "f64x2.pmin", FirstLast(Lanes(Min, F64))),
    row(0xf7, "f64x2.pmax", FirstLast(Lanes(Max, F64))),
    row(0xf8, "i32x4.trunc_sat_f32x4_s", Saturating(Convert(FloatToSigned, F32, I32))),
    row(0xf9, "i32x4.trunc_sat_f32x4_u", Saturating(Convert(FloatToUnsigned, F32, I32))),
    row(0xfa, "f32x4.convert_i32x4_s", Same(Convert(SignedToFloat, I32, F32))),
    row(0xfb, "f32x4.convert_i32x4_u", Same(Convert(UnsignedToFloat, I32, F32))),
    row(0xfc, "i32x4.trunc_sat_f64x2_s_zero", Saturating(Convert(FloatToSigned, F64, I32))),
    row(0xfd, "i32x4.trunc_sat_f64x2_u_zero", Saturating(Convert(FloatToUnsigned, F64, I32))),
    row(0xfe, "f64x2.convert_low_i32x4_s", Same(Convert(SignedToFloat, I32, F64))),
    row(0xff, "f64x2.convert_low_i32x4_u", Same(Convert(UnsignedToFloat, I32, F64))),
]};
