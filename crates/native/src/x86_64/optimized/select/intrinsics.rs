//! The rare operations, most of which are fixed sequences.

use super::Selector;
use super::calls::slot;
use crate::reg::Reg;
use crate::x86_64::inst::{Inst, PlainOp, TlsModel};
use crate::x86_64::operand::{Mem, Size};
use crate::x86_64::optimized::op::ARGUMENTS_SLOT;
use crate::x86_64::regs::{RAX, RSP};
use crate::x86_64::sequences::{self, Emit, REGISTER_SAVE_BYTES};
use limpide_ir::{Intrinsic, IntrinsicCall, Operand, Target, Type, VectorOp};
use smallvec::SmallVec;

impl Selector<'_, '_> {
    pub(super) fn intrinsic(&mut self, call: &IntrinsicCall) {
        let dst = match call.dst {
            Some(var) => self.build.var(var),
            None => self.build.temp(Type::I64),
        };
        let args = &call.args[..];
        match call.op {
            Intrinsic::Alloca { align } => {
                self.needs.is_dynamic = true;
                let ((outgoing, stack_align), size) =
                    (self.measure_calls(), self.reg(args[0], Type::I64));
                sequences::alloca(self, dst, size, align.max(stack_align), outgoing as i32);
            }
            Intrinsic::StackSave => {
                self.needs.is_dynamic = true;
                self.mov(Size::S64, dst, RSP);
            }
            Intrinsic::StackRestore => {
                self.needs.is_dynamic = true;
                let mark = self.reg(args[0], Type::I64);
                self.mov(Size::S64, RSP, mark);
            }
            Intrinsic::VaStart => {
                let size = REGISTER_SAVE_BYTES.into();
                let area = *self
                    .register_save_slot
                    .get_or_insert_with(|| self.build.new_slot(size, 16));
                let (list, named) = (self.pointee(args[0]), self.parameters);
                sequences::va_start(self, list, slot(area), slot(ARGUMENTS_SLOT), &named);
            }
            Intrinsic::FrameAddress => {
                self.needs.shows_frame_pointer = true;
                self.emit(Inst::Lea {
                    size: Size::S64,
                    dst,
                    src: slot(ARGUMENTS_SLOT).plus(-16),
                });
            }
            Intrinsic::ReturnAddress => self.mov(Size::S64, dst, slot(ARGUMENTS_SLOT).plus(-8)),
            Intrinsic::ThreadLocal => self.thread_local(dst, args[0]),
            Intrinsic::Prefetch { locality, .. } => {
                let mem = self.pointee(args[0]);
                self.emit(Inst::Prefetch { locality, mem });
            }
            Intrinsic::Trap => self.emit(Inst::Plain(PlainOp::Trap)),
            Intrinsic::AtomicLoad(ty, _) => {
                let mem = self.pointee(args[0]);
                self.emit(sequences::load(ty, dst, mem.into()));
            }
            Intrinsic::AtomicStore(ty, order) => {
                let (mem, value) = (self.pointee(args[0]), self.reg(args[1], ty.widened()));
                sequences::atomic_store(self, ty, order, mem, value);
            }
            Intrinsic::AtomicUpdate(op, ty, _) => {
                let (mem, value) = (self.pointee(args[0]), self.reg(args[1], ty.widened()));
                sequences::atomic_update(self, op, ty, dst, mem, value);
            }
            Intrinsic::AtomicCompareExchange(ty, _) => {
                let mem = self.pointee(args[0]);
                let [expected, new] = [args[1], args[2]].map(|value| self.reg(value, ty.widened()));
                sequences::compare_exchange(self, ty, dst, mem, expected, new);
            }
            Intrinsic::Fence(order) => sequences::fence(self, order),
            Intrinsic::X87(op) => _ = sequences::x87(self, op, args, |_, _| dst),
            Intrinsic::Vector(op) => self.vector(op, dst, args),
            Intrinsic::EnterScope(_) => {}
            Intrinsic::Member | Intrinsic::Object => self.put(dst, args[0], Type::I64),
            Intrinsic::IsConstant(_) => self.put(
                dst,
                Operand::Int(args[0].bits().is_some().into()),
                Type::I32,
            ),
            Intrinsic::ObjectSize { kind, .. } => {
                self.put(dst, Operand::Int(if kind < 2 { -1 } else { 0 }), Type::I64)
            }
        }
    }

    fn vector(&mut self, op: VectorOp, dst: Reg, args: &[Operand]) {
        if let Err(message) = op.require(Target::X86_64) {
            return self.fail(message);
        }
        let count = sequences::constant_count(op, args);
        let args = args[..args.len() - usize::from(count.is_some())]
            .iter()
            .enumerate();
        let regs: SmallVec<[Reg; 3]> = args
            .map(|(index, &arg)| self.reg(arg, op.arg_type(index)))
            .collect();
        let result = sequences::vector(self, op, &regs, count);
        self.build.copy(dst, result);
    }

    fn thread_local(&mut self, dst: Reg, variable: Operand) {
        let Operand::Global(global, offset) = variable else {
            unreachable!("a thread-local variable is a global")
        };
        let model = sequences::tls_model(self.build.module, self.options, global);
        let address = if model == TlsModel::GeneralDynamic {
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
}

impl sequences::Operands for Selector<'_, '_> {
    fn memory_behind(&mut self, pointer: Operand) -> Mem {
        self.pointee(pointer)
    }

    fn register_with(&mut self, operand: Operand, ty: Type) -> Reg {
        self.reg(operand, ty)
    }
}
