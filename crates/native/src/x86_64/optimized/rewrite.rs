//! The x86-64 instructions for what the allocator has decided: memory operands, copies, spills and constants.

use super::op::{Op, slot_memory};
use super::{X86_64, peephole, upper_halves};
use crate::code::Label;
use crate::machine::cpu::Rewriting;
use crate::machine::frame::ARGUMENTS_SLOT;
use crate::machine::rewrite::{AllocatedCode, AllocatedOp, CodeRewriter, Transfer};
use crate::machine::{Constant, MachineBody, VectorConstant};
use crate::reg::{Reg, RegClass};
use crate::x86_64::inline_asm::AsmValue;
use crate::x86_64::inst::Inst;
use crate::x86_64::operand::{Base, Mem, RegMem, Size};
use crate::x86_64::regs::{RSP, is_mask};
use crate::x86_64::row::RowInst;
use crate::x86_64::sequences::{self, Emit, MaskOpcodes};
use limpide_ir::{Features, Operand, Settings, Type};

impl Rewriting for X86_64<'_> {
    #[inline]
    fn add_operation(code: &mut CodeRewriter<Self>, mut op: Op, spilled: Option<u32>) {
        if let Some(slot) = spilled {
            op.fold(slot_memory(slot));
        }
        match op {
            Op::CheckCanary => code.note_call(),
            // Clearing the destination breaks a false dependence on whatever last wrote it.
            Op::Real(Inst::Row(inst)) if waits_for_destination(&inst, code.settings()) => {
                code.emit(sequences::zero_vector(inst.reg, code.settings().features));
            }
            _ => {}
        }
        code.push(op);
    }

    fn fold_constant(op: &mut Op, label: Label) {
        op.fold(Mem::new(Base::Label(label), 0));
    }

    fn add_transfer(code: &mut CodeRewriter<Self>, transfer: Transfer, ty: Type) {
        if let Some(inst) = mask_transfer(transfer, ty, code.settings().features) {
            return code.emit(inst);
        }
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
        if let Op::Asm(asm) = op {
            let is_stack_pointer = |(value, _): &(AsmValue, _)| *value == AsmValue::Reg(RSP);
            uses_stack |= asm.values.iter().any(is_stack_pointer);
        }
        uses_stack
    }

    fn peephole(ops: &mut Vec<AllocatedOp<Op>>, start: usize) {
        peephole::run(ops, start);
    }

    fn review(&self, body: &MachineBody, code: &mut AllocatedCode<Op>) {
        let settings = &self.func.settings;
        if settings.features.has_avx() && settings.clears_upper_halves {
            upper_halves::place_clearings(self.func, body, code);
        }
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
        Constant::Vector(constant) => rematerialize_vector(code, dst, constant, ty),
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
            0 => rematerialize_vector(code, dst, VectorConstant::Zeros, ty),
            bits => {
                let bytes = u128::from(bits).to_le_bytes();
                let src = code.constant(&bytes[..ty.bytes() as usize]);
                code.emit(sequences::load(ty, dst, src.into()));
            }
        },
    }
}

/// Whether an instruction that writes one lane takes the others from its destination, though nothing needs them.
#[inline]
fn waits_for_destination(inst: &RowInst, settings: &Settings) -> bool {
    if !inst.instruction.ignores_upper_lanes {
        return false;
    }
    match inst.rm {
        // With AVX, they come from the source.
        RegMem::Reg(src) if src.class() == RegClass::Float => {
            src != inst.reg && !settings.features.has_avx()
        }
        _ => true,
    }
}

/// A copy, a spill or a reload of a mask register.
fn mask_transfer(transfer: Transfer, ty: Type, features: Features) -> Option<Inst> {
    let (opcodes, to, from): (_, RegMem, RegMem) = match transfer {
        Transfer::Copy { dst, src } if is_mask(dst) => (MaskOpcodes::LOAD, dst.into(), src.into()),
        Transfer::Spill { slot, src } if is_mask(src) => {
            (MaskOpcodes::STORE, slot_memory(slot).into(), src.into())
        }
        Transfer::Reload { dst, slot } if is_mask(dst) => {
            (MaskOpcodes::LOAD, dst.into(), slot_memory(slot).into())
        }
        _ => return None,
    };
    let instruction = sequences::mask_move(opcodes, ty, features);
    Some(Inst::Row(RowInst::two(instruction, to, from)))
}

fn rematerialize_vector(
    code: &mut CodeRewriter<X86_64>,
    dst: Reg,
    constant: VectorConstant,
    ty: Type,
) {
    let features = code.settings().features;
    let width = sequences::register_width(ty);
    let src = match constant {
        VectorConstant::Zeros => return code.emit(sequences::zero_vector(dst, features)),
        VectorConstant::Ones => match sequences::ones_in_vector(dst, width, features) {
            Some(inst) => return code.emit(inst),
            None => code.constant(&vec![u8::MAX; width.bytes()]),
        },
        VectorConstant::Pooled(label) => Mem::new(Base::Label(label), 0),
    };
    code.emit(sequences::load(ty, dst, src.into()));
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
