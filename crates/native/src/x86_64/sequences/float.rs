//! Scalar floating-point operations and conversions.

use super::Emit;
use crate::reg::{Reg, RegClass};
use crate::x86_64::inst::{AluOp, Inst, ShiftOp};
use crate::x86_64::operand::{Cc, RegMem, Size};
use limpide_ir::x86::Instruction;
use limpide_ir::x86::Opcode::{self, *};
use limpide_ir::x86_recipes::multiply_add_opcode;
use limpide_ir::{BinaryOp, Cond, Conversion, Features, Type, UnaryOp};

/// The instruction for a type of 4 bytes, or the one for 8.
#[inline]
fn by_width(ty: Type, narrow: Opcode, wide: Opcode) -> Opcode {
    if ty.bytes() == 8 { wide } else { narrow }
}

#[inline]
pub fn float_operation(op: BinaryOp, ty: Type) -> Opcode {
    match op {
        BinaryOp::FAdd => by_width(ty, Addss, Addsd),
        BinaryOp::FSub => by_width(ty, Subss, Subsd),
        BinaryOp::FMul => by_width(ty, Mulss, Mulsd),
        BinaryOp::FDiv => by_width(ty, Divss, Divsd),
        _ => unreachable!("{op:?} is for integers"),
    }
}

/// Sets the flags for [`Cc::of`].
#[inline]
pub fn float_comparison(cond: Cond, ty: Type) -> Opcode {
    if cond.signals() {
        by_width(ty, Comiss, Comisd)
    } else {
        by_width(ty, Ucomiss, Ucomisd)
    }
}

/// A NaN sets the flags as "less" does, so that such a condition must be tested with its operands
/// exchanged.
#[inline]
pub fn must_swap(cond: Cond) -> bool {
    matches!(cond.plain(), Cond::FLt | Cond::FLe)
}

/// Turns the flags of a float comparison into 1 or 0. The condition is none that [`must_swap`].
pub fn float_condition(out: &mut impl Emit, cond: Cond, dst: Reg) {
    debug_assert!(!must_swap(cond));
    let widened = |dst: Reg| Inst::Extend {
        signed: false,
        from: Size::S8,
        to: Size::S32,
        dst,
        src: dst.into(),
    };
    out.emit(Inst::Set {
        cc: Cc::of(cond),
        dst,
    });
    out.emit(widened(dst));
    // A NaN sets the zero flag as equality does. Only the parity flag tells them apart.
    if matches!(cond, Cond::FEq | Cond::FNe) {
        let (cc, op) = if cond == Cond::FEq {
            (Cc::Np, AluOp::And)
        } else {
            (Cc::P, AluOp::Or)
        };
        let parity = out.temp(RegClass::Int);
        out.emit(Inst::Set { cc, dst: parity });
        out.emit(widened(parity));
        out.alu(op, Size::S32, dst, parity);
    }
}

/// `dst = op(src)`. The two may be the same.
pub fn float_unary(out: &mut impl Emit, op: UnaryOp, ty: Type, dst: Reg, src: Reg) {
    let sign = 1u128 << (ty.bits() - 1);
    let (op, mask) = match op {
        UnaryOp::FNeg => (Xorps, sign),
        UnaryOp::FAbs => (Andps, sign - 1),
        UnaryOp::FSqrt => return out.sse(by_width(ty, Sqrtss, Sqrtsd), dst, src),
        _ => unreachable!("{op:?} is for integers"),
    };
    let mask = out.constant(&mask.to_le_bytes());
    super::compute(out, op, dst, &[src.into(), mask.into()]);
}

/// The instruction for `a * b + c`, given which of the three are negated first. The error is a message for the user.
pub fn multiply_add(
    ty: Type,
    is_negated: [bool; 3],
    features: Features,
) -> Result<Instruction, String> {
    let instruction = Instruction::from(multiply_add_opcode(ty, ty, is_negated));
    if !instruction.is_available(features) {
        return Err("a fused multiply-add needs `-mfma`".into());
    }
    Ok(instruction)
}

/// Any conversion to or from a float. The source may be in memory only if the conversion is a
/// signed one or `FloatToFloat`, and `dst` may then be the source too.
pub fn convert_float(
    out: &mut impl Emit,
    op: Conversion,
    from: Type,
    to: Type,
    dst: Reg,
    src: RegMem,
) {
    match (op, src) {
        (Conversion::FloatToFloat, _) if from == to => out.emit(super::load(to, dst, src)),
        (Conversion::FloatToFloat, _) => {
            // Converting in place avoids waiting for the old contents of `dst`.
            out.emit(super::load(from, dst, src));
            out.sse(by_width(from, Cvtss2sd, Cvtsd2ss), dst, dst);
        }
        (Conversion::Bitcast, _) if to.is_int() => {
            out.sse(by_width(to, MovdToInt, MovqToInt), dst, src)
        }
        (Conversion::Bitcast, _) => out.sse(by_width(to, MovdFromInt, MovqFromInt), dst, src),
        (Conversion::SignedToFloat, _) => from_signed(out, from, to, dst, src),
        (Conversion::FloatToSigned, _) => out.sse(truncation(from, to), dst, src),
        (Conversion::UnsignedToFloat, RegMem::Reg(src)) if from == Type::I64 => {
            from_unsigned_long(out, to, dst, src)
        }
        (Conversion::UnsignedToFloat, _) if from == Type::I32 => {
            let wide = out.temp(RegClass::Int);
            out.emit(Inst::Extend {
                signed: false,
                from: Size::S32,
                to: Size::S64,
                dst: wide,
                src,
            });
            from_signed(out, Type::I64, to, dst, wide.into());
        }
        (Conversion::FloatToUnsigned, _) if to == Type::I64 => {
            to_unsigned_long(out, from, dst, src)
        }
        (Conversion::FloatToUnsigned, _) => {
            out.sse(truncation(from, Type::I64), dst, src);
            out.emit(Inst::Extend {
                signed: false,
                from: Size::S32,
                to: Size::S64,
                dst,
                src: dst.into(),
            });
        }
        _ => unreachable!("{op:?} from {from:?} in {src:?}"),
    }
}

fn truncation(from: Type, to: Type) -> Opcode {
    by_width(
        from,
        by_width(to, Cvttss2sil, Cvttss2siq),
        by_width(to, Cvttsd2sil, Cvttsd2siq),
    )
}

fn from_signed(out: &mut impl Emit, from: Type, to: Type, dst: Reg, src: RegMem) {
    let to_single = by_width(from, Cvtsi2ssl, Cvtsi2ssq);
    let to_double = by_width(from, Cvtsi2sdl, Cvtsi2sdq);
    out.sse(by_width(to, to_single, to_double), dst, src);
}

/// A value with its top bit set is halved, keeping its lowest bit so that it rounds the same, and
/// doubled afterwards.
fn from_unsigned_long(out: &mut impl Emit, to: Type, dst: Reg, src: Reg) {
    let half = out.temp(RegClass::Int);
    let bits = out.temp(RegClass::Int);
    let again = out.temp(RegClass::Float);
    out.mov(Size::S64, half, src);
    out.shift(ShiftOp::Shr, Size::S64, half, 1);
    out.mov(Size::S64, bits, src);
    out.alu(AluOp::And, Size::S64, bits, 1);
    out.alu(AluOp::Or, Size::S64, half, bits);
    out.emit_test(Size::S64, src, src);
    out.emit(Inst::Cmov {
        cc: Cc::Ns,
        size: Size::S64,
        dst: half,
        src: src.into(),
    });
    from_signed(out, Type::I64, to, dst, half.into());
    // Adds the result to itself if the top bit was set, and otherwise adds zero.

    out.mov(Size::S64, bits, src);
    out.shift(ShiftOp::Sar, Size::S64, bits, 63);
    out.sse(MovqFromInt, again, bits);
    out.sse(Andps, again, dst);
    out.sse(float_operation(BinaryOp::FAdd, to), dst, again);
}

/// From 2^63 on, only the excess is converted, and the top bit is set afterwards. Choosing before
/// the conversion keeps it from raising an exception for a value that fits.
fn to_unsigned_long(out: &mut impl Emit, from: Type, dst: Reg, src: RegMem) {
    const LIMIT: f64 = (1u64 << 63) as f64;
    const LESS_OR_EQUAL: u8 = 2;
    let reduced = out.temp(RegClass::Float);
    let top_bit = out.temp(RegClass::Int);
    let limit = u128::from(if from == Type::F64 {
        LIMIT.to_bits()
    } else {
        (LIMIT as f32).to_bits().into()
    });
    let sign_bit = 1 << (from.bits() - 1);
    let negated_limit = out.constant(&(limit | sign_bit).to_le_bytes());
    let limit = out.constant(&limit.to_le_bytes()[..from.bytes() as usize]);

    // The comparison gives a mask: all ones if the value is at least the limit.
    out.emit(super::load(from, reduced, limit.into()));
    let comparison = Instruction::from(by_width(from, Cmpss, Cmpsd));
    out.sse(comparison.imm(LESS_OR_EQUAL), reduced, src);
    out.sse(MovdToInt, top_bit, reduced);
    out.sse(Andps, reduced, negated_limit);
    out.sse(float_operation(BinaryOp::FAdd, from), reduced, src);
    out.sse(truncation(from, Type::I64), dst, reduced);
    out.shift(ShiftOp::Shl, Size::S64, top_bit, 63);
    out.alu(AluOp::Xor, Size::S64, dst, top_bit);
}
