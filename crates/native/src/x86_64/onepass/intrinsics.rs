//! The rare operations: atomics, `alloca`, thread-local addresses and the like.

use super::Translator;

use super::values::OperandValue;

use crate::reg::{Reg, RegClass};

use crate::machine::cpu::FrameState;
use crate::x86_64::inst::{Inst as X86, PlainOp};
use crate::x86_64::operand::{Mem, Size};
use crate::x86_64::regs::{RAX, RBP, RCX, RDX, RSP};
use crate::x86_64::sequences::{self, Emit};
use crate::x86_64::shadow::CheckOp;
use limpide_ir::{AccessCheck, Intrinsic, IntrinsicCall, Operand, Type};

impl Translator<'_, '_> {
    #[inline(never)]
    pub(super) fn intrinsic(&mut self, call: &IntrinsicCall) -> Result<(), String> {
        use Intrinsic::*;
        let result = match (call.op, &call.args[..]) {
            (Alloca { align }, &[size]) => {
                let size = self.borrowed_reg(Type::I64, size);
                let dst = self.temp(RegClass::Int);
                sequences::alloca(self, dst, size, align, 0);
                Some(OperandValue::Reg(dst))
            }
            (StackSave, _) => Some(OperandValue::Reg(RSP)),
            (FrameAddress, _) => Some(OperandValue::Reg(RBP)),
            (ReturnAddress, _) => Some(OperandValue::Mem(Mem::at(RBP, 8))),
            (ThreadLocal, &[Operand::Global(global, offset)]) => {
                let model = sequences::tls_model(self.module, self.options, global);
                self.emit(X86::ThreadAddress {
                    model,
                    dst: RAX,
                    global,
                });
                Some(if offset == 0 {
                    OperandValue::Reg(RAX)
                } else {
                    OperandValue::Address(Mem::at(RAX, offset))
                })
            }
            (AtomicLoad(..) | AtomicUpdate(..) | AtomicCompareExchange(..), _) => {
                Some(OperandValue::Reg(self.atomic_read(call)))
            }
            (X87(op), args) => sequences::x87(self, op, args, Self::temp).map(OperandValue::Reg),
            (EnterScope(_), _) => None,
            (Member | Object, &[address, _]) => Some(self.value(address)),
            (IsConstant(_), &[value]) => Some(OperandValue::Int(value.bits().is_some().into())),
            // The size is unknown. Kinds 0 and 1 ask for an upper bound, and the others for a
            // lower.
            (ObjectSize { kind, .. }, _) => Some(OperandValue::Int(if kind < 2 { -1 } else { 0 })),
            (Vector(op, width), args) => Some(OperandValue::Reg(self.vector(op, width, args)?)),
            (Machine(op), args) => self.machine_operation(op, args)?.map(OperandValue::Reg),
            (VectorMemory(access, width), args) => {
                Some(OperandValue::Reg(self.vector_access(access, width, args)?))
            }
            (MultiplyAdd(ty), args) => Some(OperandValue::Reg(self.multiply_add(ty, args)?)),
            _ => {
                self.effect(call);
                None
            }
        };
        self.frame.is_needed |= matches!(
            call.op,
            Alloca { .. } | StackSave | StackRestore | FrameAddress | ReturnAddress | ThreadLocal
        );
        if let Some(dst) = call.dst
            && let Some(value) = result
        {
            self.assign(dst, value);
        }
        Ok(())
    }

    /// An intrinsic without a result.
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
                let mem = self.pointee(address);
                let value = self.borrowed_reg(ty, value);
                sequences::atomic_store(self, ty, order, mem, value);
            }
            (Intrinsic::Check(check), args) => {
                let address = AccessCheck::address(args);
                // The check changes the scratch register that the address may be in.
                let base = self.pointee(address.base);
                self.emit_lea(Size::S64, RAX, base);
                let mem = Mem::at(RAX, address.offset);
                let source = self.func.previous(self.next.expect("a terminator follows"));
                let source = source.expect("the check is there");
                self.frame.is_needed = true;
                self.out
                    .check_access(CheckOp { check, mem, source }, FrameState::Present);
            }
            (Intrinsic::Fence(order), _) => sequences::fence(self, order),
            (Intrinsic::Nop, _) => self.emit(X86::Plain(PlainOp::Nop)),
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
                let expected = self.value(expected);
                let new = self.value(new);
                let expected = self.in_reg(ty, expected, RDX);
                let new = self.in_reg(ty, new, RCX);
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
