//! `long double`: each operation loads its operands on the x87 stack, and leaves that stack empty.

use super::{Emit, float_condition, load, store};
use crate::reg::{Reg, RegClass};
use crate::x86_64::inst::{AluOp, Inst, PlainOp, X87MemOp};
use crate::x86_64::operand::{Mem, Size};
use limpide_ir::{BinaryOp, Cond, Type, UnaryOp};

fn access(out: &mut impl Emit, op: X87MemOp, mem: Mem) {
    out.emit(Inst::X87Mem { op, mem });
}

pub fn x87_binary(out: &mut impl Emit, op: BinaryOp, to: Mem, left: Mem, right: Mem) {
    access(out, X87MemOp::LoadF80, left);
    access(out, X87MemOp::LoadF80, right);
    out.emit(Inst::Plain(match op {
        BinaryOp::FAdd => PlainOp::Fadd,
        BinaryOp::FSub => PlainOp::Fsub,
        BinaryOp::FMul => PlainOp::Fmul,
        _ => PlainOp::Fdiv,
    }));
    access(out, X87MemOp::StoreF80, to);
}

pub fn x87_unary(out: &mut impl Emit, op: UnaryOp, to: Mem, from: Mem) {
    access(out, X87MemOp::LoadF80, from);
    out.emit(Inst::Plain(match op {
        UnaryOp::FNeg => PlainOp::Fchs,
        UnaryOp::FAbs => PlainOp::Fabs,
        _ => PlainOp::Fsqrt,
    }));
    access(out, X87MemOp::StoreF80, to);
}

pub fn x87_compare(out: &mut impl Emit, cond: Cond, dst: Reg, left: Mem, right: Mem) {
    if matches!(cond, Cond::FLt | Cond::FLe) {
        return x87_compare(out, cond.swapped(), dst, right, left);
    }
    access(out, X87MemOp::LoadF80, right);
    access(out, X87MemOp::LoadF80, left);
    out.emit(Inst::Plain(PlainOp::Fucomip));
    out.emit(Inst::Plain(PlainOp::Fpop));
    float_condition(out, cond, dst);
}

pub fn x87_from(out: &mut impl Emit, ty: Type, to: Mem, value: Reg) {
    let scratch = out.scratch();
    out.emit(store(ty, scratch, value));
    let op = match ty {
        Type::F32 => X87MemOp::LoadF32,
        Type::F64 => X87MemOp::LoadF64,
        _ => X87MemOp::LoadI64,
    };
    access(out, op, scratch);
    access(out, X87MemOp::StoreF80, to);
}

pub fn x87_to(out: &mut impl Emit, ty: Type, dst: Reg, from: Mem) {
    let scratch = out.scratch();
    access(out, X87MemOp::LoadF80, from);
    if ty.is_float() {
        access(out, if ty == Type::F32 { X87MemOp::StoreF32 } else { X87MemOp::StoreF64 }, scratch);
    } else {
        const ROUND_TOWARDS_ZERO: i32 = 0xc00;
        let (saved, truncating, control) = (scratch.plus(8), scratch.plus(10), out.temp(RegClass::Int));
        access(out, X87MemOp::StoreControl, saved);
        out.emit(load(Type::I16, control, saved.into()));
        out.alu(AluOp::Or, Size::S32, control, ROUND_TOWARDS_ZERO);
        out.emit(store(Type::I16, truncating, control));
        access(out, X87MemOp::LoadControl, truncating);
        access(out, X87MemOp::StoreI64, scratch);
        access(out, X87MemOp::LoadControl, saved);
    }
    out.emit(load(ty, dst, scratch.into()));
}

/// Loads what a function returns on the x87 stack. The real part of a complex number goes on top.
pub fn x87_push_results(out: &mut impl Emit, from: Mem, count: u8) {
    (0..i32::from(count)).rev().for_each(|part| access(out, X87MemOp::LoadF80, from.plus(16 * part)));
}

/// Stores what a call returned on the x87 stack.
pub fn x87_pop_results(out: &mut impl Emit, to: Mem, count: u8) {
    (0..i32::from(count)).for_each(|part| access(out, X87MemOp::StoreF80, to.plus(16 * part)));
}
