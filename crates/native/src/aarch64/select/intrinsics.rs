//! The rare operations: the stack, thread-local variables and atomics.

use super::Selector;
use crate::aarch64::forms::Form;
use crate::aarch64::frame::RECORD;
use crate::aarch64::inst::{AluOp, AluOperand, Inst, Mem, MemOp};
use crate::aarch64::op::{Atomic, AtomicKind, Op, TlsModel};
use crate::aarch64::regs::{SP, x};
use crate::machine::patterns::IntrinsicPatterns;
use crate::reg::Reg;
use limpide_ir::{
    AtomicOp, Attributes, GlobalId, Intrinsic, Linking, MemoryOrder, Operand, SignReturn,
    TlsDialect, Type,
};

impl IntrinsicPatterns for Selector<'_> {
    fn thread_local(&mut self, dst: Reg, global: GlobalId, offset: i32) {
        let is_loaded_first = self.build.options.initial_exec_tls
            || self.build.module.globals[global].has(Attributes::INITIAL_THREAD_DATA);
        let dialect = self.build.module.settings.tls_dialect;
        let model = match self.build.module.linking {
            Linking::SharedLibrary if is_loaded_first => TlsModel::InitialExec,
            Linking::SharedLibrary if dialect == Some(TlsDialect::Traditional) => {
                TlsModel::GeneralDynamic
            }
            Linking::SharedLibrary => TlsModel::Descriptor,
            _ if self.build.module.is_near(global) => TlsModel::LocalExec,
            _ => TlsModel::InitialExec,
        };
        let start = if matches!(model, TlsModel::Descriptor | TlsModel::GeneralDynamic) {
            x(0)
        } else {
            self.build.temp(Type::I64)
        };
        self.build.emit(Op::ThreadAddress {
            model,
            dst: start,
            global,
        });
        if offset == 0 {
            return self.build.copy(dst, start);
        }
        let offset = Operand::Int(offset.into());
        self.add_or_subtract(AluOp::Add, Type::I64, dst, start, offset);
    }

    fn intrinsic(&mut self, dst: Reg, op: Intrinsic, args: &[Operand]) {
        match op {
            Intrinsic::Alloca { align } => {
                let size = self.reg(args[0], Type::I64);
                self.build.emit(Op::Alloca { dst, size, align });
            }
            Intrinsic::StackSave => self.emit(Inst::alu(
                AluOp::Add,
                Type::I64,
                dst,
                SP,
                AluOperand::Imm(0),
            )),
            Intrinsic::StackRestore => {
                let mark = self.reg(args[0], Type::I64);
                self.emit(Inst::alu(
                    AluOp::Add,
                    Type::I64,
                    SP,
                    mark,
                    AluOperand::Imm(0),
                ));
            }
            Intrinsic::VaStart => self.start_variadic_arguments(args[0]),
            Intrinsic::FrameAddress => self.build.put(dst, Operand::Slot(RECORD, 0), Type::I64),
            Intrinsic::ReturnAddress => {
                self.build.needs.shows_frame_pointer = true;
                self.emit(Inst::load(Type::I64, dst, Mem::in_slot(RECORD, 8)));
                if self.build.func.settings.protections.sign_return != SignReturn::Never {
                    self.build.emit(Op::StripSignature(dst));
                }
            }

            Intrinsic::Prefetch { write, locality } => {
                // The cache level to fill, or with the lowest bit, data that is used once.
                let target = if locality == 0 {
                    1
                } else {
                    3u8.saturating_sub(locality) << 1
                };
                let address = self.reg(args[0], Type::I64);
                let hint = u8::from(write) << 4 | target;
                self.emit(Inst::form(Form::Prfm, Type::I64, None, &[address], hint));
            }
            Intrinsic::Check(check) => {
                let address = limpide_ir::AccessCheck::address(args);
                let op = crate::aarch64::shadow::CheckOp {
                    check,
                    base: self.reg(address.base, Type::I64),
                    offset: address.offset,
                    source: self.build.current,
                };
                self.build.emit(Op::Check(op));
            }
            Intrinsic::Nop => self.emit(Inst::plain(Form::Nop, &[])),
            Intrinsic::Trap => self.emit(Inst::plain(Form::Brk, &[])),
            Intrinsic::AtomicLoad(ty, order) => {
                self.ordered_access(MemOp::Load, ty, order, dst, args[0])
            }
            Intrinsic::AtomicStore(ty, order) => {
                let value = self.reg_or_zero(args[1], ty.widened());
                self.ordered_access(MemOp::Store, ty, order, value, args[0]);
            }
            Intrinsic::AtomicUpdate(op, ty, order) => {
                let kind = if op == AtomicOp::Add {
                    AtomicKind::Add
                } else {
                    AtomicKind::Exchange
                };
                self.atomic(dst, kind, ty, order, [args[0], args[1]]);
            }
            Intrinsic::AtomicCompareExchange(ty, order) => {
                let kind = AtomicKind::CompareExchange {
                    expected: self.reg(args[1], ty.widened()),
                };
                self.atomic(dst, kind, ty, order, [args[0], args[2]]);
            }
            // Even this keeps the accesses on its two sides from being paired.
            Intrinsic::Fence(MemoryOrder::Relaxed) => self.emit(Inst::plain(Form::Nop, &[])),
            Intrinsic::Fence(MemoryOrder::Acquire) => self.emit(Inst::plain(Form::DmbLoads, &[])),
            Intrinsic::Fence(_) => self.emit(Inst::plain(Form::Dmb, &[])),
            Intrinsic::X87(_) => self.build.fail("AArch64 has no 80-bit floats"),
            Intrinsic::Vector(op, _) => self.vector(op, dst, args),
            Intrinsic::Machine(op) => self.machine_operation(op.into(), dst, args),
            Intrinsic::MultiplyAdd(ty) => self.multiply_add(dst, ty, args),
            _ => unreachable!("{op:?} is selected alike for every processor"),
        }
    }
}

impl Selector<'_> {
    fn ordered_access(
        &mut self,
        op: MemOp,
        ty: Type,
        order: MemoryOrder,
        reg: Reg,
        address: Operand,
    ) {
        let address = self.reg(address, Type::I64);
        match (order, op) {
            (MemoryOrder::Relaxed, _) => self.emit(Inst::Memory {
                op,
                ty,
                reg,
                mem: Mem::at(address, 0),
                volatile: true,
            }),
            (_, MemOp::Store) => self.form(Form::Stlr, ty, reg, &[address]),
            _ => self.form(Form::Ldar, ty, reg, &[address]),
        }
    }

    fn atomic(
        &mut self,
        old: Reg,
        kind: AtomicKind,
        ty: Type,
        order: MemoryOrder,
        [address, value]: [Operand; 2],
    ) {
        let address = self.reg(address, Type::I64);
        let value = self.reg(value, ty.widened());
        self.build.emit(Op::Undefined(old));
        self.build.emit(Op::Atomic(Atomic {
            kind,
            ty,
            order,
            old,
            address,
            value,
        }));
    }
}
