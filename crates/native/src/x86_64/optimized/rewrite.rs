//! The x86-64 instructions for what the allocator has decided: memory operands, copies, spills and constants.

use super::op::{Op, slot_memory};
use super::{X86_64, peephole};
use crate::code::Label;
use crate::machine::cpu::Rewriting;
use crate::machine::frame::ARGUMENTS_SLOT;
use crate::machine::rewrite::{AllocatedOp, CodeRewriter, Transfer};
use crate::machine::{Constant, VectorConstant};
use crate::reg::{Reg, RegClass};
use crate::x86_64::inst::Inst;
use crate::x86_64::operand::{Base, Mem, RegMem, Size};
use crate::x86_64::regs::RSP;
use crate::x86_64::sequences::{self, Emit};
use crate::x86_64::sse::SseOp;
use limpide_ir::{Operand, Settings, Type};

impl Rewriting for X86_64<'_> {
    #[inline]
    fn add_operation(code: &mut CodeRewriter<Self>, mut op: Op, spilled: Option<u32>) {
        if let Some(slot) = spilled {
            op.fold(slot_memory(slot));
        }
        match op {
            Op::CheckCanary => code.note_call(),
            // Clearing the destination breaks a false dependence on whatever last wrote it.
            Op::Real(Inst::Sse { op, dst, src, .. })
                if keeps_other_lanes(op) && src != RegMem::Reg(dst) =>
            {
                code.sse(SseOp::Xorps, dst, dst);
            }
            _ => {}
        }
        code.push(op);
    }

    fn fold_constant(op: &mut Op, label: Label) {
        op.fold(Mem::new(Base::Label(label), 0));
    }

    fn add_transfer(code: &mut CodeRewriter<Self>, transfer: Transfer, ty: Type) {
        let inst = match transfer {
            Transfer::Copy { dst, src } => sequences::load(ty, dst, src.into()),
            Transfer::Spill { slot, src } => sequences::store(ty, slot_memory(slot), src),
            Transfer::Reload { dst, slot } => sequences::load(ty, dst, slot_memory(slot).into()),
            Transfer::Rematerialize { dst, constant } => {
                return rematerialize(code, dst, constant, ty);
            }
            Transfer::StoreInteger { slot, value } => Inst::Store {
                size: Size::of(ty),
                dst: slot_memory(slot),
                src: (value as i32).into(),
            },
        };
        code.emit(inst);
    }

    #[inline]
    fn uses_stack(op: &mut Op) -> bool {
        let mut uses_stack = false;
        op.visit_memory(|mem| uses_stack |= matches!(mem.base, Base::Slot(_) | Base::Reg(RSP)));
        uses_stack
    }

    fn peephole(ops: &mut Vec<AllocatedOp<Op>>, start: usize) {
        peephole::run(ops, start);
    }
}

/// Leaves the flags alone, so even zero is made by `mov`. The peephole pass changes that where it can.
fn rematerialize(code: &mut CodeRewriter<X86_64>, dst: Reg, constant: Constant, ty: Type) {
    match constant {
        Constant::Table(label) => {
            let src = Mem::new(Base::Label(label), 0);
            code.emit(Inst::Lea {
                size: Size::S64,
                dst,
                src,
            });
        }
        Constant::Vector(VectorConstant::Zeros) => code.sse(SseOp::Xorps, dst, dst),
        Constant::Vector(VectorConstant::Ones) => code.sse(SseOp::Pcmpeqd, dst, dst),
        Constant::Vector(VectorConstant::Pooled(label)) => {
            let src = Mem::new(Base::Label(label), 0);
            code.emit(sequences::load(ty, dst, src.into()));
        }
        Constant::Argument(offset) => {
            let src = slot_memory(ARGUMENTS_SLOT).plus(offset as i32);
            code.emit(sequences::load(ty, dst, src.into()));
        }
        Constant::Operand(Operand::Global(global, offset)) => {
            sequences::global_address(code, code.module, dst, global, offset);
        }
        Constant::Operand(Operand::Slot(slot, offset)) => {
            sequences::object_address(code, dst, slot_memory(slot.raw()), offset);
        }
        Constant::Operand(Operand::Int(value)) if ty.is_int() => {
            code.emit(Inst::MovImm { dst, value })
        }
        Constant::Operand(number) => match number.bits().expect("any other constant is a number") {
            0 => code.sse(SseOp::Xorps, dst, dst),
            bits => {
                let bytes = u128::from(bits).to_le_bytes();
                let src = code.constant(&bytes[..ty.bytes() as usize]);
                code.emit(sequences::load(ty, dst, src.into()));
            }
        },
    }
}

/// Whether the instruction writes only the first lane of its destination, though it needs nothing from the others.
fn keeps_other_lanes(op: SseOp) -> bool {
    use SseOp::*;
    matches!(
        op,
        Cvtsi2ssl | Cvtsi2ssq | Cvtsi2sdl | Cvtsi2sdq | Cvtss2sd | Cvtsd2ss | Sqrtss | Sqrtsd
    )
}

impl Emit for CodeRewriter<'_, X86_64<'_>> {
    #[inline]
    fn emit(&mut self, inst: Inst) {
        self.push(Op::Real(inst));
    }

    fn constant(&mut self, bytes: &[u8]) -> Mem {
        Mem::new(Base::Label(self.buffer.constant(bytes)), 0)
    }

    fn temp(&mut self, _: RegClass) -> Reg {
        unreachable!("constants are made without a second register")
    }

    fn settings(&self) -> &Settings {
        &self.func.settings
    }

    fn scratch(&mut self) -> Mem {
        unreachable!("constants are made without memory")
    }
}
