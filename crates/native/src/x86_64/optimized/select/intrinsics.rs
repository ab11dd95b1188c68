//! The rare operations, most of which are fixed sequences.

use super::Selector;
use crate::machine::frame::ARGUMENTS_SLOT;
use crate::machine::patterns::IntrinsicPatterns;
use crate::reg::{Reg, RegSet};
use crate::x86_64::inst::{Inst, PlainOp};
use crate::x86_64::operand::{Mem, Size};
use crate::x86_64::optimized::op::{Op, slot_memory};
use crate::x86_64::regs::{RAX, RSP};
use crate::x86_64::sequences::{self, Emit};
use crate::x86_64::shadow::{self, CheckOp};
use limpide_ir::x86::Operation;
use limpide_ir::{Abi, AccessCheck, GlobalId, Intrinsic, Operand, Type};

impl IntrinsicPatterns for Selector<'_> {
    fn thread_local(&mut self, dst: Reg, global: GlobalId, offset: i32) {
        let model = sequences::tls_model(self.build.module, self.build.options, global);
        let address = if model.is_call() {
            self.note_callee(Abi::Standard);
            RAX
        } else {
            dst
        };
        self.emit(Inst::ThreadAddress {
            model,
            dst: address,
            global,
        });
        if offset != 0 {
            self.emit(Inst::Lea {
                size: Size::S64,
                dst,
                src: Mem::at(address, offset),
            });
        } else if address != dst {
            self.build.copy(dst, address);
        }
    }

    fn fill_mask(&mut self, mask: Reg, var: limpide_ir::Var) {
        self.move_to_own_mask(mask, var);
    }

    fn intrinsic(&mut self, dst: Reg, op: Intrinsic, args: &[Operand]) {
        match op {
            Intrinsic::Alloca { align } => {
                self.measure_calls();
                let needs = self.build.needs;
                let size = self.reg(args[0], Type::I64);
                let align = align.max(needs.outgoing_align);
                sequences::alloca(self, dst, size, align, needs.outgoing_bytes as i32);
            }
            Intrinsic::StackSave => {
                self.mov(Size::S64, dst, RSP);
            }
            Intrinsic::StackRestore => {
                let mark = self.reg(args[0], Type::I64);
                self.mov(Size::S64, RSP, mark);
            }
            Intrinsic::VaStart => self.start_variadic_arguments(args[0]),
            // The saved frame pointer and the return address lie just below the arguments.
            Intrinsic::FrameAddress => {
                self.emit(Inst::Lea {
                    size: Size::S64,
                    dst,
                    src: slot_memory(ARGUMENTS_SLOT).plus(-16),
                });
            }
            Intrinsic::ReturnAddress => {
                self.mov(Size::S64, dst, slot_memory(ARGUMENTS_SLOT).plus(-8))
            }

            Intrinsic::Prefetch { locality, .. } => {
                let mem = self.pointee(args[0]);
                self.emit(Inst::Prefetch { locality, mem });
            }
            Intrinsic::Check(check) => {
                let mem = self.address(AccessCheck::address(args));
                let source = self.build.current;
                self.build.needs.borrows_red_zone = true;
                self.build.emit(Op::Define(RegSet::of(&[shadow::SCRATCH])));
                self.build.emit(Op::Check(CheckOp { check, mem, source }));
            }
            Intrinsic::Nop => self.emit(Inst::Plain(PlainOp::Nop)),
            Intrinsic::Trap => self.emit(Inst::Plain(PlainOp::Trap)),
            Intrinsic::AtomicLoad(ty, _) => {
                let mem = self.pointee(args[0]);
                self.emit(sequences::load(ty, dst, mem.into()));
            }
            Intrinsic::AtomicStore(ty, order) => {
                let mem = self.pointee(args[0]);
                let value = self.reg(args[1], ty.widened());
                sequences::atomic_store(self, ty, order, mem, value);
            }
            Intrinsic::AtomicUpdate(op, ty, _) => {
                let mem = self.pointee(args[0]);
                let value = self.reg(args[1], ty.widened());
                sequences::atomic_update(self, op, ty, dst, mem, value);
            }
            Intrinsic::AtomicCompareExchange(ty, _) => {
                let mem = self.pointee(args[0]);
                let expected = self.reg(args[1], ty.widened());
                let new = self.reg(args[2], ty.widened());
                sequences::compare_exchange(self, ty, dst, mem, expected, new);
            }
            Intrinsic::Fence(order) => sequences::fence(self, order),
            Intrinsic::Machine(op) => self.machine_operation(dst, Operation::of(op), args),
            Intrinsic::X87(op) => _ = sequences::x87(self, op, args, |_, _| dst),
            Intrinsic::Vector(op, width) => self.vector(op, width, dst, args),
            Intrinsic::VectorMemory(access, width) => self.vector_access(access, width, dst, args),
            Intrinsic::MultiplyAdd(ty) => self.multiply_add(dst, ty, args),
            _ => unreachable!("{op:?} is selected alike for every processor"),
        }
    }
}

impl sequences::Operands for Selector<'_> {
    fn memory_behind(&mut self, pointer: Operand) -> Mem {
        self.pointee(pointer)
    }

    fn register_with(&mut self, operand: Operand, ty: Type) -> Reg {
        self.reg(operand, ty)
    }
}
