//! What takes several instructions over physical registers: numbers and atomic updates.
//!
//! They may change `IP0` and `IP1`. Only the atomic ones change the flags.

use super::assembler::{Assembler, CodeItem};
use super::forms::Form;
use super::immediate;
use super::inst::{AluOp, AluOperand, Cc, Condition, Extend, Inst, MoveOp};
use super::op::{Atomic, AtomicKind};
use super::regs::{IP0, IP1, ZR};
use super::vector_number::VectorNumber;
use crate::reg::Reg;
use limpide_ir::{MemoryOrder, Type};

impl Assembler<'_> {
    /// Makes a number sixteen bits at a time. The first instruction fills the other bits with zeros or ones, whichever
    /// leaves fewer parts to set.
    pub fn move_immediate(&mut self, ty: Type, dst: Reg, value: i64) {
        let value = ty.unsigned(value);
        let ty = if value >> 32 == 0 { Type::I32 } else { ty };
        let part_at = |shift: u8| (value >> shift) as u16;
        let shifts_unlike = |filler: u16| {
            (0..ty.bits() as u8)
                .step_by(16)
                .filter(move |&shift| part_at(shift) != filler)
        };
        let fills_with_ones = shifts_unlike(0xffff).count() < shifts_unlike(0).count();
        let filler = if fills_with_ones { 0xffff } else { 0 };
        if shifts_unlike(filler).count() > 1 && immediate::logical(value, ty).is_some() {
            return self.emit(Inst::alu(AluOp::Orr, ty, dst, ZR, AluOperand::Imm(value)));
        }

        let mut shifts = shifts_unlike(filler);
        let shift = shifts.next().unwrap_or(0);
        let op = if fills_with_ones {
            MoveOp::Movn
        } else {
            MoveOp::Movz
        };
        let value = part_at(shift) ^ filler;
        self.emit(Inst::MoveWide {
            op,
            ty,
            dst,
            value,
            shift,
        });
        for shift in shifts {
            self.emit(Inst::MoveWide {
                op: MoveOp::Movk,
                ty,
                dst,
                value: part_at(shift),
                shift,
            });
        }
    }

    /// A vector gets the bits in both of its halves.
    pub fn move_float(&mut self, ty: Type, dst: Reg, bits: u64) {
        let half = if ty == Type::F32 {
            bits << 32 | bits
        } else {
            bits
        };
        if ty.is_float()
            && let Some(code) = immediate::float(bits, ty)
        {
            self.emit(Inst::form(Form::FmovNumber, ty, dst, &[], code));
        } else if let Some(number) = VectorNumber::of(half) {
            self.emit(Inst::VectorNumber { dst, number });
        } else {
            let bytes = [half.to_le_bytes(); 2];
            let label = self
                .buffer
                .constant(&bytes.as_flattened()[..ty.bytes() as usize]);
            self.emit(Inst::Literal { ty, dst, label });
        }
    }

    /// Either register may be the stack pointer, but `src` may not be `IP0`.
    pub fn add_immediate(&mut self, dst: Reg, mut src: Reg, value: i64) {
        let op = if value < 0 { AluOp::Sub } else { AluOp::Add };
        let add = |src, amount: AluOperand| Inst::alu(op, Type::I64, dst, src, amount);
        let amount = value.unsigned_abs();
        if amount >> 24 != 0 {
            self.move_immediate(Type::I64, IP0, amount as i64);
            return self.emit(add(src, AluOperand::Extended(IP0, Extend::NONE, 0)));
        }
        // An instruction holds twelve bits, which it may shift by twelve.
        let high = amount & !0xfff;
        let low = amount & 0xfff;
        if high != 0 {
            self.emit(add(src, AluOperand::Imm(high)));
            src = dst;
        }
        if low != 0 || src != dst {
            self.emit(add(src, AluOperand::Imm(low)));
        }
    }

    /// Loads and stores exclusively, until no other processor has come in between.
    pub fn atomic(&mut self, atomic: &Atomic) {
        let Atomic {
            kind,
            ty,
            order,
            old,
            address,
            value,
        } = *atomic;
        let again = self.buffer.new_label();
        let done = self.buffer.new_label();
        let wide = ty.widened();
        let acquires = !matches!(order, MemoryOrder::Relaxed | MemoryOrder::Release);
        let releases = !matches!(order, MemoryOrder::Relaxed | MemoryOrder::Acquire);
        let load = if acquires { Form::Ldaxr } else { Form::Ldxr };
        let store = if releases { Form::Stlxr } else { Form::Stxr };

        self.push(CodeItem::Label(again));
        self.emit(Inst::form(load, ty, old, &[address], 0));
        let new = match kind {
            AtomicKind::Exchange => value,
            AtomicKind::Add => {
                self.emit(Inst::alu(AluOp::Add, wide, IP1, old, value));
                IP1
            }
            AtomicKind::CompareExchange { expected } => {
                // A narrow load extends with zeros, so the comparison does too.
                let extend = Extend {
                    from: ty,
                    signed: false,
                };
                let expected = if ty == wide {
                    expected.into()
                } else {
                    AluOperand::Extended(expected, extend, 0)
                };
                self.emit(Inst::alu(AluOp::Subs, wide, ZR, old, expected));
                self.emit(Inst::Branch {
                    condition: Condition::Flags(Cc::Ne),
                    target: done,
                });
                value
            }
        };
        // The store leaves zero in `IP0` if it succeeds.
        self.emit(Inst::form(store, ty, new, &[address, IP0], 0));
        self.emit(Inst::Branch {
            condition: Condition::Zero {
                ty: Type::I32,
                reg: IP0,
                is_zero: false,
            },
            target: again,
        });
        self.push(CodeItem::Label(done));
    }
}
