//! Hands finished operations, labels and jumps to the x86-64 assembler.

use super::X86_64;
use super::frame::StackFrame;
use super::op::{Condition, Op};
use super::upper_halves::UpperHalves;
use crate::code::{CodeSymbol, FunctionCode, Label, Mark, Runtime};
use crate::debug::trace::Behaviour;
use crate::machine::cpu::{Emission, FrameState, Framing};
use crate::machine::{AsmOp, Pin};
use crate::reg::RegSet;
use crate::x86_64::inline_asm::AsmValue;
use crate::x86_64::inst::{AluOp, Inst, PlainOp};
use crate::x86_64::operand::{Callee, Cc};
use crate::x86_64::sequences;
use limpide_ir::{self as ir, InstId};

impl Emission for X86_64<'_> {
    const MAX_DUPLICATED_OPS: usize = 14;
    const HAS_FAR_BRANCHES: bool = true;
    const ALIGNS_JUMP_TARGETS: bool = true;

    fn begin(&mut self, used: RegSet) {
        self.out.set_used_registers(self.func, used);
        self.out.emit(Inst::Position(self.func.at));
    }

    fn end(&mut self, frame: &StackFrame) {
        self.out.write_landing_pads();
        self.write_slow_paths(frame);
    }

    fn finish(self) -> Result<FunctionCode, &'static str> {
        Ok(self.out.finish())
    }

    fn mark_point(&mut self) {
        self.out.buffer.mark(Mark::Point);
    }

    fn behaviour(op: &Op) -> Behaviour {
        match op {
            Op::CheckCanary => Behaviour::Check,
            Op::Real(Inst::ThreadAddress { .. }) | Op::Check(_) => Behaviour::Sequence,
            _ => Behaviour::Plain,
        }
    }

    fn locate(&mut self, source: InstId) {
        self.out.emit(Inst::Position(self.func.loc(source)));
        self.out.buffer.mark(Mark::Inst(source));
    }

    fn align(&mut self, log2: u8, max_skip: u8) {
        self.out.emit(Inst::Align { log2, max_skip });
    }

    fn label(&mut self, label: Label) {
        self.out.emit(Inst::Label(label));
    }

    fn pin(&mut self, pin: Pin) {
        match pin {
            Pin::Label(label) => self.label(label),
            Pin::Global(global) => self.out.emit(Inst::GlobalLabel(global)),
        }
    }

    #[inline]
    fn operation(&mut self, op: &Op, frame: &StackFrame, state: FrameState) -> Result<(), String> {
        if let Op::Call { upper_halves, .. }
        | Op::Return { upper_halves, .. }
        | Op::TailCall { upper_halves, .. } = *op
            && upper_halves == UpperHalves::Cleared
        {
            self.out.emit(sequences::zero_upper_halves());
        }
        match *op {
            Op::Real(inst) => self.out.emit(inst),
            Op::SetCleared { cc, dst } => self.out.emit(Inst::Set { cc, dst }),
            Op::MoveIf { cc, ty, dst, src } => {
                let copy = sequences::load(ty, dst, src.into());
                self.emit_unless(cc.negated(), copy);
            }
            Op::CheckCanary => {
                let failure = Callee::Direct(CodeSymbol::Runtime(Runtime::StackCheckFailed));
                self.emit_unless(Cc::E, Inst::Call(failure));
            }
            Op::Check(op) => self.out.check_access(op, state),
            Op::Call { callee, catch, .. } => self.out.call_catching(callee, catch),
            Op::Asm(ref asm) => self.inline_asm(asm)?,
            Op::TableJump(address) => self.out.jump_through_table(address),
            Op::ComputedGoto(address) => self.out.emit(Inst::JumpTo(Callee::Indirect(address))),
            Op::Return { .. } => frame.leave(&mut self.out, state, Inst::Plain(PlainOp::Ret)),
            Op::TailCall { callee, .. } => frame.leave(&mut self.out, state, Inst::JumpTo(callee)),
            Op::Branch(_) | Op::Define(_) | Op::Undefined(_) => {}
        }
        Ok(())
    }

    fn negated(condition: Condition) -> Condition {
        condition.negated()
    }

    fn branch(&mut self, condition: Condition, then: Label, otherwise: Label) {
        let mut jump_if = |cc, target| self.out.emit(Inst::Branch { cc, target });
        // After comparing floats, the parity flag says that one was a NaN. The zero flag is then set too.
        match condition {
            Condition::Flags(cc) => jump_if(cc, then),
            Condition::FloatEqual => {
                jump_if(Cc::P, otherwise);
                jump_if(Cc::E, then);
            }
            Condition::FloatUnequal => {
                jump_if(Cc::P, then);
                jump_if(Cc::Ne, then);
            }
        }
    }

    fn names_both_targets(condition: Condition) -> bool {
        condition == Condition::FloatEqual
    }

    fn jump(&mut self, target: Label) {
        self.out.emit(Inst::Jump(target));
    }

    fn trap(&mut self) {
        self.out.emit(Inst::Plain(PlainOp::Trap));
    }

    /// `ret` and `pop` take a byte or two each, and a jump up to five.
    fn is_short_return(&self, length: usize, frame: &StackFrame, state: FrameState) -> bool {
        length <= 2 && (state == FrameState::Absent || frame.saves().count() <= 1)
    }

    fn repeats_comparison(earlier: &Op, later: &Op) -> bool {
        let (Op::Real(earlier), Op::Real(later)) = (earlier, later) else {
            return false;
        };
        let only_compares = matches!(
            later,
            Inst::Test { .. }
                | Inst::Alu { op: AluOp::Cmp, .. }
                | Inst::AluMem { op: AluOp::Cmp, .. }
        );
        only_compares && earlier == later
    }
}

impl X86_64<'_> {
    /// The unwinder has been told that the frame is present.
    fn write_slow_paths(&mut self, frame: &StackFrame) {
        let mut paths = std::mem::take(&mut self.out.slow_paths);
        paths.sort_by_key(|path| path.state == FrameState::Absent);
        let mut state = FrameState::Present;
        for path in paths {
            if path.state != state {
                state = path.state;
                self.tell_unwinder(frame, state);
            }
            self.locate(path.op.source);
            self.out.write_slow_path(&path, frame.aligning(state));
        }
    }

    /// Emits an instruction, and a branch round it.
    fn emit_unless(&mut self, cc: Cc, inst: Inst) {
        let target = self.out.new_label();
        self.out.emit(Inst::Branch { cc, target });
        self.out.emit(inst);
        self.label(target);
    }

    fn inline_asm(&mut self, op: &AsmOp<AsmValue>) -> Result<(), String> {
        let ir::Inst::Asm(asm) = &self.func[op.source] else {
            unreachable!("the operation was selected for an asm")
        };
        let values: Vec<_> = op.values.iter().map(|&(value, _)| value).collect();
        self.out.asm(asm, &values, &op.labels)
    }
}
