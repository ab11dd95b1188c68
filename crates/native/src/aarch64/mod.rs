//! AArch64 as the [optimizing back end](crate::machine) sees it. Code at every level of optimization goes that way, so it
//! must be in SSA form.

mod addresses;
mod assembler;
mod describe;
pub mod elf;
mod emit;
mod encode;
#[cfg(test)]
mod encoding_tests;

mod forms;
mod frame;
mod immediate;
mod inline_asm;
mod inst;
mod op;
mod peephole;
mod print;
mod protect;
pub mod regs;
mod rewrite;
mod select;
mod sequences;
mod shadow;
mod simd;
mod vector_number;

use crate::buffer::Buffer;
use crate::code::FunctionCode;
use crate::convention::Conventions;
use crate::machine::cpu::{Cpu, OpClass};
use crate::machine::frame::FrameNeeds;
use crate::machine::{self, DriverWorkspace, MachineBuilder};
use crate::options::NativeOptions;
use crate::reg::{Reg, RegSet};
use assembler::Assembler;
use forms::Form;
use inst::{Condition, Inst};
use limpide_ir::{CodeModel, Function, Linking, Module, Settings};
use limpide_source::{Diagnostic, Stage};
use op::Op;
use regs::{AAPCS64, ALLOCATABLE, CALLEE_SAVED, FP, HALF_SAVED, LR, SP};

/// Memory that is reused from function to function.
#[derive(Default)]
pub struct AArch64Workspace {
    driver: DriverWorkspace<Op>,
    assembler: assembler::Workspace,
}

pub fn compile(
    module: &Module,
    func: &mut Function,
    options: &NativeOptions,
    space: &mut AArch64Workspace,
) -> Result<FunctionCode, Diagnostic> {
    let at = func.at;
    let error = |message| Diagnostic::error(Stage::Semantic, at, message);
    if !func.is_ssa {
        return Err(error("code for AArch64 must be in SSA form"));
    }
    if module.settings.code_model == CodeModel::Large && module.linking != Linking::FixedExecutable
    {
        return Err(error(
            "on AArch64, '-mcmodel=large' has no position-independent code; add '-fno-pie'",
        ));
    }
    let has_assembly = crate::asm::prepare(func, module, &inline_asm::DIALECT, |_| RegSet::EMPTY);
    let as_text = has_assembly || options.assembly;
    let out = Assembler::new(&mut space.assembler, module, func, options, as_text);
    let cpu = AArch64 { func, out };
    machine::compile(cpu, module, func, options, &mut space.driver)
}

struct AArch64<'a> {
    func: &'a Function,
    out: Assembler<'a>,
}

impl Cpu for AArch64<'_> {
    type Op = Op;
    type Condition = Condition;

    const CONVENTIONS: Conventions = |_| &AAPCS64;
    const STACK_POINTER: Reg = SP;
    const FRAME_POINTER: Reg = FP;
    /// The return address is in a register too, which inline assembly may change.
    const CALLEE_SAVED: RegSet = CALLEE_SAVED.union(RegSet::of(&[LR]));
    const HALF_SAVED: RegSet = HALF_SAVED;

    fn allocatable(_: &Settings) -> RegSet {
        ALLOCATABLE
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
            Op::Real(Inst::Form {
                form: Form::Brk, ..
            }) => OpClass::Trap,
            Op::Real(_)
            | Op::Constant { .. }
            | Op::StripSignature(_)
            | Op::ThreadAddress { .. }
            | Op::Atomic(_)
            | Op::Check(_)
            | Op::Alloca { .. } => OpClass::Plain,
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
        elf::dwarf_register(reg)
    }

    fn describe(&self, op: &Op) -> String {
        describe::operation(op, self.out.module, self.func)
    }
}
