//! `long double`: each operation loads its operands on the x87 stack, and leaves that stack empty.

use super::{Emit, float_condition, load, must_swap, store};
use crate::reg::{Reg, RegClass};
use crate::x86_64::inst::{AluOp, Inst, PlainOp, X87MemOp};
use crate::x86_64::operand::{Mem, Size};
use limpide_ir::{BinaryOp, Cond, Operand, Type, UnaryOp, X87Op};

/// How a path of the back end fetches the IR's operands.
pub trait Operands: Emit {
    fn memory_behind(&mut self, pointer: Operand) -> Mem;
    fn register_with(&mut self, operand: Operand, ty: Type) -> Reg;
}

/// If the operation has a result, `destination` chooses its register, which is returned.
pub fn x87<O: Operands>(
    out: &mut O,
    op: X87Op,
    args: &[Operand],
    destination: impl FnOnce(&mut O, RegClass) -> Reg,
) -> Option<Reg> {
    let first = out.memory_behind(args[0]);
    match op {
        X87Op::Binary(op) => {
            let left = out.memory_behind(args[1]);
            let right = out.memory_behind(args[2]);
            x87_binary(out, op, first, left, right);
        }
        X87Op::Unary(op) => {
            let from = out.memory_behind(args[1]);
            x87_unary(out, op, first, from);
        }
        X87Op::From(ty) => {
            let value = out.register_with(args[1], ty);
            x87_from(out, ty, first, value);
        }
        X87Op::Compare(cond) => {
            let right = out.memory_behind(args[1]);
            let dst = destination(out, RegClass::Int);
            x87_compare(out, cond, dst, first, right);
            return Some(dst);
        }
        X87Op::To(ty) => {
            let dst = destination(out, RegClass::of(ty));
            x87_to(out, ty, dst, first);
            return Some(dst);
        }
    }
    None
}

fn access(out: &mut impl Emit, op: X87MemOp, mem: Mem) {
    out.emit(Inst::X87Mem { op, mem });
}

/// The processor stores ten bytes of the sixteen. The rest are cleared, or a copy would carry stale
/// bytes along.
fn pop_to(out: &mut impl Emit, to: Mem) {
    out.emit_store(Size::S64, to.plus(8), 0);
    access(out, X87MemOp::StoreF80, to);
}

fn x87_binary(out: &mut impl Emit, op: BinaryOp, to: Mem, left: Mem, right: Mem) {
    access(out, X87MemOp::LoadF80, left);
    access(out, X87MemOp::LoadF80, right);
    out.emit(Inst::Plain(match op {
        BinaryOp::FAdd => PlainOp::Fadd,
        BinaryOp::FSub => PlainOp::Fsub,
        BinaryOp::FMul => PlainOp::Fmul,
        BinaryOp::FDiv => PlainOp::Fdiv,
        _ => unreachable!("{op:?} is for integers"),
    }));
    pop_to(out, to);
}

fn x87_unary(out: &mut impl Emit, op: UnaryOp, to: Mem, from: Mem) {
    access(out, X87MemOp::LoadF80, from);
    out.emit(Inst::Plain(match op {
        UnaryOp::FNeg => PlainOp::Fchs,
        UnaryOp::FAbs => PlainOp::Fabs,
        UnaryOp::FSqrt => PlainOp::Fsqrt,
        _ => unreachable!("{op:?} is for integers"),
    }));
    pop_to(out, to);
}

fn x87_compare(out: &mut impl Emit, cond: Cond, dst: Reg, left: Mem, right: Mem) {
    if must_swap(cond) {
        return x87_compare(out, cond.swapped(), dst, right, left);
    }
    access(out, X87MemOp::LoadF80, right);
    access(out, X87MemOp::LoadF80, left);
    out.emit(Inst::Plain(if cond.signals() {
        PlainOp::Fcomip
    } else {
        PlainOp::Fucomip
    }));
    out.emit(Inst::Plain(PlainOp::Fpop));
    float_condition(out, cond, dst);
}

fn x87_from(out: &mut impl Emit, ty: Type, to: Mem, value: Reg) {
    let scratch = out.scratch();
    out.emit(store(ty, scratch, value));
    let op = match ty {
        Type::F32 => X87MemOp::LoadF32,
        Type::F64 => X87MemOp::LoadF64,
        _ => X87MemOp::LoadI64,
    };
    access(out, op, scratch);
    pop_to(out, to);
}

fn x87_to(out: &mut impl Emit, ty: Type, dst: Reg, from: Mem) {
    let scratch = out.scratch();
    access(out, X87MemOp::LoadF80, from);
    if ty == Type::F32 {
        access(out, X87MemOp::StoreF32, scratch);
    } else if ty == Type::F64 {
        access(out, X87MemOp::StoreF64, scratch);
    } else {
        // The store rounds as the control word says, so that is changed for a moment.
        const ROUND_TOWARDS_ZERO: i32 = 0xc00;
        let saved = scratch.plus(8);
        let truncating = scratch.plus(10);
        let control = out.temp(RegClass::Int);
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
    for part in (0..i32::from(count)).rev() {
        access(out, X87MemOp::LoadF80, from.plus(16 * part));
    }
}

/// Stores what a call returned on the x87 stack.
pub fn x87_pop_results(out: &mut impl Emit, to: Mem, count: u8) {
    for part in 0..i32::from(count) {
        pop_to(out, to.plus(16 * part));
    }
}
