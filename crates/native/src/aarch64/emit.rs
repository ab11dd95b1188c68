//! Hands finished operations, labels and jumps to the AArch64 assembler.

use super::AArch64;
use super::assembler::CodeItem;
use super::forms::Form;
use super::frame::StackFrame;
use super::inst::{Condition, Inst};
use super::op::Op;
use super::protect::FunctionExit;
use super::regs::LR;
use crate::code::{CodeSymbol, FunctionCode, Label, Mark};
use crate::debug::trace::Behaviour;
use crate::machine::cpu::{Emission, FrameState};
use crate::machine::{Constant, Pin, VectorConstant};
use crate::reg::{Reg, RegSet};
use crate::settings::is_for_size;
use limpide_ir::{self as ir, InstId, Operand, Type};

impl Emission for AArch64<'_> {
    /// Loads and arithmetic are separate here, so a dispatch takes a little more than on x86-64.
    const MAX_DUPLICATED_OPS: usize = 16;
    const HAS_FAR_BRANCHES: bool = false;
    /// No instruction straddles two fetches here, and the padding would be a twentieth of a kernel.
    const ALIGNS_JUMP_TARGETS: bool = false;

    fn begin(&mut self, used: RegSet) {
        self.out.set_used_registers(self.func, used);
        self.out.push(CodeItem::Position(self.func.at));
        self.out.enter(self.func);
    }

    fn end(&mut self, _: &StackFrame) {
        self.out.write_landing_pads();
        for path in std::mem::take(&mut self.out.slow_paths) {
            self.locate(path.op.source);
            self.out.write_slow_path(&path);
        }
    }

    fn finish(self) -> Result<FunctionCode, &'static str> {
        self.out
            .finish()
            .ok_or("this function needs more than 128 MiB of code")
    }

    fn mark_point(&mut self) {
        self.out.push(CodeItem::Mark(Mark::Point));
    }

    fn behaviour(op: &Op) -> Behaviour {
        match op {
            Op::Real(Inst::Adr { .. })
            | Op::Constant { .. }
            | Op::ThreadAddress { .. }
            | Op::Atomic(_)
            | Op::Check(_)
            | Op::Alloca { .. } => Behaviour::Sequence,
            _ => Behaviour::Plain,
        }
    }

    fn locate(&mut self, source: InstId) {
        if self.func[source].is_phi() {
            return;
        }
        self.out.push(CodeItem::Position(self.func.loc(source)));
        self.out.push(CodeItem::Mark(Mark::Inst(source)));
    }

    fn align(&mut self, log2: u8, max_skip: u8) {
        self.out.push(CodeItem::Align { log2, max_skip });
    }

    fn label(&mut self, label: Label) {
        self.out.push(CodeItem::Label(label));
    }

    fn pin(&mut self, pin: Pin) {
        match pin {
            Pin::Label(label) => self.label(label),
            Pin::Global(global) => self.out.push(CodeItem::Mark(Mark::Global(global))),
        }
    }

    fn start_pinned_block(&mut self) {
        self.out.branch_target();
    }

    #[inline]
    fn operation(&mut self, op: &Op, frame: &StackFrame, state: FrameState) -> Result<(), String> {
        let out = &mut self.out;
        match *op {
            Op::Real(inst) => out.emit(inst),
            Op::Constant { dst, constant, ty } => self.rematerialize(frame, dst, constant, ty),
            Op::Call {
                callee,
                has_landing_pad: true,
                ..
            } => out.call_catching(callee),
            Op::Call { callee, .. } => out.call(callee),
            Op::StripSignature(address) => {
                out.emit(Inst::copy(Type::I64, LR, address));
                out.emit(Inst::plain(Form::Xpaclri, &[]));
                out.emit(Inst::copy(Type::I64, address, LR));
            }
            Op::ThreadAddress { model, dst, global } => out.thread_address(model, dst, global),
            Op::Atomic(ref atomic) => out.atomic(atomic),
            Op::Check(op) => out.check_access(op),
            Op::Alloca { dst, size, align } => frame.alloca(out, dst, size, align),
            Op::Asm(ref op) => {
                let ir::Inst::Asm(asm) = &self.func[op.source] else {
                    unreachable!("the operation was selected for an asm")
                };
                out.asm(asm, op)?;
            }
            Op::TableJump(address) | Op::ComputedGoto(address) => {
                out.emit(Inst::plain(Form::Br, &[address]))
            }
            Op::Return { .. } => frame.leave(out, state, FunctionExit::Return),
            Op::TailCall { callee, .. } => frame.leave(out, state, FunctionExit::TailCall(callee)),
            Op::Branch(_) | Op::Define(_) | Op::Undefined(_) => {}
        }
        Ok(())
    }

    fn negated(condition: Condition) -> Condition {
        condition.negated()
    }

    fn branch(&mut self, condition: Condition, target: Label, _: Label) {
        self.out.emit(Inst::Branch { condition, target });
    }

    fn jump(&mut self, target: Label) {
        self.out.emit(Inst::Jump(target));
    }

    fn trap(&mut self) {
        self.out.emit(Inst::plain(Form::Brk, &[]));
    }

    /// Every instruction is as long as the jump.
    fn is_short_return(&self, length: usize, frame: &StackFrame, state: FrameState) -> bool {
        let epilogue = match state {
            FrameState::Absent => 0,
            FrameState::Present => frame.epilogue_length(),
        };
        length + epilogue <= 2 && !is_for_size(&self.func.settings)
    }
}

impl AArch64<'_> {
    fn rematerialize(&mut self, frame: &StackFrame, dst: Reg, constant: Constant, ty: Type) {
        let out = &mut self.out;
        match constant {
            Constant::Table(label) => out.emit(Inst::Adr { dst, label }),
            Constant::Argument(_) => unreachable!("it has been rewritten as a load"),
            Constant::Vector(VectorConstant::Zeros) => out.move_float(ty, dst, 0),
            Constant::Vector(VectorConstant::Ones) => out.move_float(ty, dst, u64::MAX),
            Constant::Vector(VectorConstant::Pooled(label)) => {
                out.emit(Inst::Literal { ty, dst, label })
            }
            Constant::Operand(Operand::Global(global, offset)) => {
                out.address_of(dst, CodeSymbol::Global(global), offset)
            }
            Constant::Operand(Operand::Slot(slot, offset)) => {
                let (base, start) = frame.place(slot);
                out.add_immediate(dst, base, i64::from(start) + i64::from(offset));
            }
            Constant::Operand(number) => {
                let bits = number.bits().expect("any other constant is a number");
                if ty.is_int() {
                    out.move_immediate(ty, dst, bits as i64);
                } else {
                    out.move_float(ty, dst, bits);
                }
            }
        }
    }
}
