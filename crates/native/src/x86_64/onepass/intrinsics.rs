//! The rare operations, and the registers that each instruction needs for itself.

use super::Translator;
use super::arithmetic::is_plain;
use super::values::Value;
use crate::asm;
use crate::convention::Convention;
use crate::onepass::Survey;
use crate::options::Options;
use crate::reg::{Reg, RegClass, RegSet};
use crate::x86_64::inline_asm::DIALECT;
use crate::x86_64::inst::{Inst as X86, PlainOp, ShiftOp, TlsModel};
use crate::x86_64::operand::{Mem, Size};
use crate::x86_64::regs::{CALLER_SAVED, RAX, RBP, RCX, RDX, RSP, SYSTEM_V, XMM_REGS};
use crate::x86_64::sequences::{self, Emit, MAX_INLINE_BYTES};
use limpide_ir::{Conversion, Inst, Intrinsic, IntrinsicCall, Module, Operand, Type, UnaryOp};

pub struct Hazards<'a> {
    pub module: &'a Module,
    pub options: &'a Options,
    pub reserved: RegSet,
}

impl Survey for Hazards<'_> {
    const CONVENTION: &'static Convention = &SYSTEM_V;

    #[inline]
    fn destroys(&self, inst: &Inst) -> RegSet {
        const ONLY_RCX: RegSet = RegSet::of(&[RCX]);
        const BOTH: RegSet = RegSet::of(&[RCX, RDX]);
        match *inst {
            Inst::Binary { op, .. } if is_plain(op) || op.is_float() => RegSet::EMPTY,
            Inst::Binary { op, .. } if ShiftOp::of(op).is_none() => RegSet::of(&[RDX]),
            Inst::Binary {
                right: Operand::Int(_),
                ..
            } => RegSet::EMPTY,
            Inst::Call(_) => CALLER_SAVED,
            Inst::CopyMemory { size, .. } | Inst::FillMemory { size, .. }
                if size > MAX_INLINE_BYTES =>
            {
                CALLER_SAVED
            }
            Inst::Binary { .. }
            | Inst::Unary {
                op: UnaryOp::CountOnes,
                ..
            }
            | Inst::Convert {
                op: Conversion::UnsignedToFloat | Conversion::FloatToUnsigned,
                ..
            }
            | Inst::CopyMemory {
                to: Operand::Var(_) | Operand::Global(..) | Operand::Int(_) | Operand::Undefined,
                ..
            }
            | Inst::Switch(_) => ONLY_RCX,
            Inst::Intrinsic(ref call) => match (call.op, &call.args[..]) {
                (Intrinsic::ThreadLocal, &[Operand::Global(global, _)])
                    if sequences::tls_model(self.module, self.options, global)
                        == TlsModel::GeneralDynamic =>
                {
                    CALLER_SAVED
                }
                (Intrinsic::Vector(_), _) => BOTH.union(XMM_REGS),
                _ => BOTH,
            },
            // A faulty statement is reported when it is translated.
            Inst::Asm(ref asm) => match asm::plan(asm, self.module, &DIALECT, self.reserved) {
                Ok(plan) if !plan.touched.is_empty() => plan.touched.union(CALLER_SAVED),
                _ => RegSet::EMPTY,
            },
            _ => RegSet::EMPTY,
        }
    }
}

impl Translator<'_, '_> {
    pub(super) fn intrinsic(&mut self, call: &IntrinsicCall) -> Result<(), String> {
        use Intrinsic::*;
        let result = match (call.op, &call.args[..]) {
            (Alloca { align }, &[size]) => {
                let (size, dst) = (self.borrowed_reg(Type::I64, size), self.temp(RegClass::Int));
                sequences::alloca(self, dst, size, align, 0);
                Some(Value::Reg(dst))
            }
            (StackSave, _) => Some(Value::Reg(RSP)),
            (FrameAddress, _) => Some(Value::Reg(RBP)),
            (ReturnAddress, _) => Some(Value::Mem(Mem::at(RBP, 8))),
            (ThreadLocal, &[Operand::Global(global, offset)]) => {
                let model = sequences::tls_model(self.module, self.options, global);
                self.emit(X86::ThreadAddress {
                    model,
                    dst: RAX,
                    global,
                });
                Some(if offset == 0 {
                    Value::Reg(RAX)
                } else {
                    Value::Address(Mem::at(RAX, offset))
                })
            }
            (AtomicLoad(..) | AtomicUpdate(..) | AtomicCompareExchange(..), _) => {
                Some(Value::Reg(self.atomic_read(call)))
            }
            (X87(op), args) => sequences::x87(self, op, args, Self::temp).map(Value::Reg),
            (EnterScope(_), _) => None,
            (Member | Object, &[address, _]) => Some(self.value(address)),
            (IsConstant(_), &[value]) => Some(Value::Int(value.bits().is_some().into())),
            (ObjectSize { kind, .. }, _) => Some(Value::Int(if kind < 2 { -1 } else { 0 })),
            (Vector(op), args) => Some(Value::Reg(self.vector(op, args)?)),
            _ => {
                self.effect(call);
                None
            }
        };
        self.frame.is_needed |= matches!(
            call.op,
            Alloca { .. } | StackSave | StackRestore | FrameAddress | ReturnAddress | ThreadLocal
        );
        if let Some((dst, value)) = call.dst.zip(result) {
            self.assign(dst, value);
        }
        Ok(())
    }

    fn effect(&mut self, call: &IntrinsicCall) {
        match (call.op, &call.args[..]) {
            (Intrinsic::StackRestore, &[mark]) => {
                let mark = self.borrowed_reg(Type::I64, mark);
                self.mov(Size::S64, RSP, mark);
            }
            (Intrinsic::VaStart, &[list]) => {
                let list = self.pointee(list);
                self.start_variadic(list);
            }
            (Intrinsic::Prefetch { locality, .. }, &[address]) => {
                let mem = self.pointee(address);
                self.emit(X86::Prefetch { locality, mem });
            }
            (Intrinsic::AtomicStore(ty, order), &[address, value]) => {
                let (mem, value) = (self.pointee(address), self.borrowed_reg(ty, value));
                sequences::atomic_store(self, ty, order, mem, value);
            }
            (Intrinsic::Fence(order), _) => sequences::fence(self, order),
            (Intrinsic::Trap, _) => self.emit(X86::Plain(PlainOp::Trap)),
            _ => unreachable!("malformed {call:?}"),
        }
    }

    fn atomic_read(&mut self, call: &IntrinsicCall) -> Reg {
        let mem = self.pointee(call.args[0]);
        match (call.op, &call.args[1..]) {
            (Intrinsic::AtomicLoad(ty, _), _) => self.emit(sequences::load(ty, RAX, mem.into())),
            (Intrinsic::AtomicUpdate(op, ty, _), &[value]) => {
                let value = self.value(value);
                let value = self.in_reg(ty, value, RCX);
                sequences::atomic_update(self, op, ty, RAX, mem, value);
            }
            (Intrinsic::AtomicCompareExchange(ty, _), &[expected, new]) => {
                let (expected, new) = (self.value(expected), self.value(new));
                let (expected, new) = (self.in_reg(ty, expected, RDX), self.in_reg(ty, new, RCX));
                sequences::compare_exchange(self, ty, RAX, mem, expected, new);
            }
            _ => unreachable!("malformed {call:?}"),
        }
        RAX
    }
}

impl sequences::Operands for Translator<'_, '_> {
    fn memory_behind(&mut self, pointer: Operand) -> Mem {
        self.pointee(pointer)
    }

    fn register_with(&mut self, operand: Operand, ty: Type) -> Reg {
        self.borrowed_reg(ty, operand)
    }
}
