//! Scalar floating-point operations and conversions.

use super::Emit;
use crate::reg::{Reg, RegClass};
use crate::x86_64::inst::{AluOp, Inst, ShiftOp};
use crate::x86_64::operand::{Cc, RegMem, Size};
use crate::x86_64::sse::SseOp::{self, *};
use limpide_ir::{BinaryOp, Cond, Conversion, Type, UnaryOp};

#[inline]
fn by_width(ty: Type, narrow: SseOp, wide: SseOp) -> SseOp {
    if ty.bytes() == 8 { wide } else { narrow }
}

#[inline]
pub fn float_operation(op: BinaryOp, ty: Type) -> SseOp {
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
pub fn float_comparison(ty: Type) -> SseOp {
    by_width(ty, Ucomiss, Ucomisd)
}

/// Turns the flags of a float comparison into 1 or 0. `FLt` and `FLe` must have been swapped.
pub fn float_condition(out: &mut impl Emit, cond: Cond, dst: Reg) {
    debug_assert!(!matches!(cond, Cond::FLt | Cond::FLe));
    let widened = |dst: Reg| Inst::Extend { signed: false, from: Size::S8, to: Size::S32, dst, src: dst.into() };
    out.emit(Inst::Set { cc: Cc::of(cond), dst });
    out.emit(widened(dst));
    if matches!(cond, Cond::FEq | Cond::FNe) {
        let (cc, op) = if cond == Cond::FEq { (Cc::Np, AluOp::And) } else { (Cc::P, AluOp::Or) };
        let parity = out.temp(RegClass::Int);
        out.emit(Inst::Set { cc, dst: parity });
        out.emit(widened(parity));
        out.alu(op, Size::S32, dst, parity);
    }
}

/// Applies a float operator to `reg` in place.
pub fn float_unary(out: &mut impl Emit, op: UnaryOp, ty: Type, reg: Reg) {
    let sign = 1u128 << (ty.bits() - 1);
    let (op, mask) = match op {
        UnaryOp::FNeg => (Xorps, sign),
        UnaryOp::FAbs => (Andps, sign - 1),
        _ => return out.sse(by_width(ty, Sqrtss, Sqrtsd), reg, reg),
    };
    let mask = out.constant(&mask.to_le_bytes());
    out.sse(op, reg, mask);
}

/// Any conversion to or from a float. The source may be in memory only if the conversion is a signed one or
/// `FloatToFloat`, and `dst` may then be the source too.
pub fn convert_float(out: &mut impl Emit, op: Conversion, from: Type, to: Type, dst: Reg, src: RegMem) {
    match (op, src) {
        (Conversion::FloatToFloat, _) if from == to => out.emit(super::load(to, dst, src)),
        (Conversion::FloatToFloat, _) => {
            // Converting in place avoids waiting for the old contents of `dst`.
            out.emit(super::load(from, dst, src));
            out.sse(by_width(from, Cvtss2sd, Cvtsd2ss), dst, dst);
        }
        (Conversion::Bitcast, _) if to.is_int() => out.sse(by_width(to, MovdToInt, MovqToInt), dst, src),
        (Conversion::Bitcast, _) => out.sse(by_width(to, MovdFromInt, MovqFromInt), dst, src),
        (Conversion::SignedToFloat, _) => from_signed(out, from, to, dst, src),
        (Conversion::FloatToSigned, _) => out.sse(truncation(from, to), dst, src),
        (Conversion::UnsignedToFloat, RegMem::Reg(src)) if from == Type::I64 => from_unsigned_long(out, to, dst, src),
        (Conversion::UnsignedToFloat, _) if from == Type::I32 => {
            let wide = out.temp(RegClass::Int);
            out.emit(Inst::Extend { signed: false, from: Size::S32, to: Size::S64, dst: wide, src });
            from_signed(out, Type::I64, to, dst, wide.into());
        }
        (Conversion::FloatToUnsigned, _) if to == Type::I64 => to_unsigned_long(out, from, dst, src),
        (Conversion::FloatToUnsigned, _) => {
            out.sse(truncation(from, Type::I64), dst, src);
            out.emit(Inst::Extend { signed: false, from: Size::S32, to: Size::S64, dst, src: dst.into() });
        }
        _ => unreachable!("{op:?} from {from:?} in {src:?}"),
    }
}

fn truncation(from: Type, to: Type) -> SseOp {
    by_width(from, by_width(to, Cvttss2sil, Cvttss2siq), by_width(to, Cvttsd2sil, Cvttsd2siq))
}

fn from_signed(out: &mut impl Emit, from: Type, to: Type, dst: Reg, src: RegMem) {
    out.sse(by_width(to, by_width(from, Cvtsi2ssl, Cvtsi2ssq), by_width(from, Cvtsi2sdl, Cvtsi2sdq)), dst, src);
}

/// A value with its top bit set is halved, keeping its lowest bit so that it rounds the same, and doubled afterwards.
fn from_unsigned_long(out: &mut impl Emit, to: Type, dst: Reg, src: Reg) {
    let (half, bits, again) = (out.temp(RegClass::Int), out.temp(RegClass::Int), out.temp(RegClass::Float));
    out.mov(Size::S64, half, src);
    out.shift(ShiftOp::Shr, Size::S64, half, 1);
    out.mov(Size::S64, bits, src);
    out.alu(AluOp::And, Size::S64, bits, 1);
    out.alu(AluOp::Or, Size::S64, half, bits);
    out.emit(Inst::Test { size: Size::S64, left: src.into(), right: src.into() });
    out.emit(Inst::Cmov { cc: Cc::Ns, size: Size::S64, dst: half, src: src.into() });
    from_signed(out, Type::I64, to, dst, half.into());
    out.mov(Size::S64, bits, src);
    out.shift(ShiftOp::Sar, Size::S64, bits, 63);
    out.sse(MovqFromInt, again, bits);
    out.sse(Andps, again, dst);
    out.sse(float_operation(BinaryOp::FAdd, to), dst, again);
}

/// From 2^63 on, the signed conversion gives just the top bit; the others come from converting the excess.
fn to_unsigned_long(out: &mut impl Emit, from: Type, dst: Reg, src: RegMem) {
    let (excess, low, is_large) = (out.temp(RegClass::Float), out.temp(RegClass::Int), out.temp(RegClass::Int));
    let limit = (1u64 << 63) as f64;
    let limit = if from == Type::F64 {
        out.constant(&limit.to_le_bytes())
    } else {
        out.constant(&(limit as f32).to_le_bytes())
    };
    out.emit(super::load(from, excess, src));
    out.sse(float_operation(BinaryOp::FSub, from), excess, limit);
    out.sse(truncation(from, Type::I64), low, excess);
    out.sse(truncation(from, Type::I64), dst, src);
    out.mov(Size::S64, is_large, dst);
    out.shift(ShiftOp::Sar, Size::S64, is_large, 63);
    out.alu(AluOp::And, Size::S64, low, is_large);
    out.alu(AluOp::Or, Size::S64, dst, low);
}
