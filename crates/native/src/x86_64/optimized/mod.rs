//! x86-64 as the [optimizing back end](crate::machine) sees it.

mod describe;
mod emit;
mod frame;
mod op;
mod peephole;
mod rewrite;
mod roles;
mod select;
mod upper_halves;

pub use op::Op;

use super::assembler::Assembler;
use super::inst::{Inst, PlainOp};
use super::regs::{
    CALLEE_SAVED, CALLER_SAVED, EVEX_REGS, MASK_REGS, RBP, RSP, WRITE_MASKS, convention,
};
use crate::buffer::Buffer;
use crate::convention::Conventions;
use crate::machine::cpu::{Cpu, OpClass};
use crate::machine::frame::FrameNeeds;
use crate::machine::{self, MachineBuilder, MachineFunction};
use crate::reg::{Reg, RegSet};
use limpide_ir::{Function, Module, Settings};
use limpide_source::Diagnostic;
use op::Condition;

pub struct X86_64<'a> {
    pub module: &'a Module,
    pub func: &'a Function,
    pub out: Assembler<'a>,
}

impl Cpu for X86_64<'_> {
    type Op = Op;
    type Condition = Condition;

    const CONVENTIONS: Conventions = convention;
    const STACK_POINTER: Reg = RSP;
    const FRAME_POINTER: Reg = RBP;
    const CALLEE_SAVED: RegSet = CALLEE_SAVED;
    const MASKS: RegSet = MASK_REGS;

    fn allocatable(settings: &Settings) -> RegSet {
        let mut registers = CALLER_SAVED.union(CALLEE_SAVED);
        if settings.features.has_avx512() {
            registers = registers.union(WRITE_MASKS);
        }
        // Without this extension they could not be spilled at every width.
        if settings.features.has_avx512_lengths() {
            registers = registers.union(EVEX_REGS);
        }
        registers
    }

    fn restrict_registers(&self, machine: &mut MachineFunction<Op>) {
        let features = self.func.settings.features;
        if !features.has_avx512_lengths() {
            return;
        }
        let body = &mut machine.body;
        for (op, inst) in machine.operations.iter().zip(&body.insts) {
            if op.as_ref().is_some_and(|op| !op.has_evex_form(features)) {
                for operand in &body.operands[inst.operands.range()] {
                    if operand.reg.is_virtual() {
                        let data = &mut body.regs[operand.reg];
                        data.excluded = data.excluded.union(EVEX_REGS);
                    }
                }
            }
        }
    }

    fn buffer(&mut self) -> &mut Buffer {
        self.out.buffer
    }

    fn select(build: MachineBuilder<Op>) -> Result<FrameNeeds, Diagnostic> {
        machine::select(&mut select::Selector::new(build))
    }

    #[inline]
    fn classify(op: &Op) -> OpClass<Condition> {
        match *op {
            Op::Real(Inst::Plain(PlainOp::Trap)) => OpClass::Trap,
            Op::Real(_)
            | Op::SetCleared { .. }
            | Op::MoveIf { .. }
            | Op::CheckCanary
            | Op::Check(_) => OpClass::Plain,
            Op::Define(_) | Op::Undefined(_) => OpClass::Marker,
            Op::Call { .. } => OpClass::Call,
            Op::Asm(_) => OpClass::InlineAsm,
            Op::Branch(condition) => OpClass::Branch(condition),
            Op::TableJump(_) => OpClass::TableJump,
            Op::ComputedGoto(_) => OpClass::ComputedGoto,
            Op::Return { .. } => OpClass::Return,
            Op::TailCall { .. } => OpClass::TailCall,
        }
    }

    fn dwarf_register(reg: Reg) -> u16 {
        super::elf::dwarf_register(reg)
    }

    fn describe(&self, op: &Op) -> String {
        describe::operation(op, self.module, self.func)
    }
}
