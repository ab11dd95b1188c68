//! Instruction selection for AArch64. Each pattern looks at the definitions of an IR instruction's operands and
//! absorbs those that one machine instruction can cover.
//!
//! Fetching an operand never changes the flags, so it may come between a comparison and its use. A result of type
//! `I32` is always made by an instruction that clears the upper half of its register.

mod arithmetic;
mod calls;
mod compare;
mod hooks;
mod intrinsics;
mod memory;
mod operands;
mod shuffle;
mod vector;

use super::forms::Form;
use super::frame::Needs;
use super::inline_asm::DIALECT;
use super::inst::Inst;
use super::op::Op;
use super::regs::AAPCS64;
use crate::buffer::Buffer;
use crate::convention::ArgAssigner;
use crate::machine::{self, Builder, switch};
use crate::options::Options;
use crate::reg::Reg;
use limpide_ir::{self as ir, Operand, Slot, Type};
use limpide_source::{Diagnostic, Stage};

pub struct Selector<'a> {
    build: Builder<'a, Op>,
    options: &'a Options,
    buffer: &'a mut Buffer,
    switches: &'a mut switch::Scratch,
    needs: Needs,
    /// What the named parameters take up.
    parameters: ArgAssigner,
    /// Where a variadic function keeps its argument registers.
    register_save_slot: Option<Slot>,
    error: Option<Diagnostic>,
}

pub fn select<'a>(
    mut build: Builder<'a, Op>,
    options: &'a Options,
    buffer: &'a mut Buffer,
    switches: &'a mut switch::Scratch,
) -> Result<Needs, Diagnostic> {
    let mut parameters = AAPCS64.assigner();
    for param in &build.func.params {
        parameters.assign(build.func.type_of(param.var), param.pass);
    }

    if build.func.settings.general_registers_only {
        parameters.exhaust_float_registers();
    }
    let needs = Needs {
        canary: build.new_canary(),
        ..Needs::default()
    };
    let mut selector = Selector {
        build,
        options,
        buffer,
        switches,
        needs,
        parameters,
        register_save_slot: None,
        error: None,
    };
    machine::select(&mut selector);
    selector.error.map_or(Ok(selector.needs), Err)
}

impl<'a> machine::Selector<'a> for Selector<'a> {
    type Operation = Op;

    fn builder(&mut self) -> &mut Builder<'a, Op> {
        &mut self.build
    }

    fn enter(&mut self) {
        self.receive_parameters();
    }

    fn leave(&mut self, results: &[Operand]) {
        self.return_results(results);
    }

    fn compare_for_exceptions(&mut self, test: ir::Test) {
        self.compare(test);
    }

    fn instruction(&mut self, inst: &'a ir::Inst) {
        match *inst {
            ir::Inst::Unary { dst, op, ty, value } => self.unary(dst, op, ty, value),
            ir::Inst::Binary {
                dst,
                op,
                ty,
                left,
                right,
                ..
            } => self.binary(dst, op, ty, left, right),
            ir::Inst::Convert {
                dst,
                op,
                from,
                to,
                value,
            } => self.convert(dst, op, from, to, value),
            ir::Inst::Compare { dst, test } => self.materialize_test(dst, test),
            ir::Inst::Select(ref select) => self.choose(select),
            ir::Inst::Load {
                dst,
                address,
                access,
            } => {
                let (to, dst) = (self.build.func.type_of(dst), self.build.var(dst));
                self.load(dst, to, address, access);
            }
            ir::Inst::Store {
                address,
                value,
                access,
            } => self.store(address, value, access),
            ir::Inst::CopyMemory { to, from, size, .. } => self.copy_memory(to, from, size),
            ir::Inst::FillMemory { to, byte, size, .. } => self.fill_memory(to, byte, size),
            ir::Inst::Call(ref call) => self.call(call),
            ir::Inst::Intrinsic(ref call) => self.intrinsic(call),
            ir::Inst::Asm(ref asm) => match machine::select_asm(self, asm, &DIALECT) {
                Ok(changed) => self.needs.asm_registers = self.needs.asm_registers.union(changed),
                Err(message) => self.fail(message),
            },
            ir::Inst::Branch { test, .. } => {
                let condition = self.branch_condition(test);
                self.build.emit(Op::Branch(condition));
            }
            ir::Inst::Switch(ref cases) => {
                let mut scratch = std::mem::take(self.switches);
                switch::select(self, cases, &mut scratch);
                *self.switches = scratch;
            }
            ir::Inst::IndirectJump(ref jump) => {
                let address = self.reg(jump.address, Type::I64);
                self.build.emit(Op::Dispatch {
                    address,
                    is_computed_goto: true,
                });
            }
            _ => unreachable!("the builder takes care of {inst:?}"),
        }
    }
}

impl Selector<'_> {
    /// Reports the first error of the function. Selection goes on, but its result is dropped.
    fn fail(&mut self, message: impl Into<String>) {
        self.error = Some(Diagnostic::error(
            Stage::Semantic,
            self.build.func.loc(self.build.current),
            message,
        ));
    }

    #[inline]
    fn emit(&mut self, inst: Inst) {
        self.build.emit(Op::Real(inst));
    }

    /// Emits a form that takes no number.
    #[inline]
    fn form(&mut self, form: Form, ty: Type, dst: Reg, sources: &[Reg]) {
        self.emit(Inst::form(form, ty, dst, sources, 0));
    }

    #[inline]
    fn reg(&mut self, operand: Operand, ty: Type) -> Reg {
        self.build.operand(operand, ty)
    }
}
