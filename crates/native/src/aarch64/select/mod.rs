//! The [patterns](crate::machine::patterns) of AArch64. Each looks at the definitions of an IR instruction's operands,
//! and absorbs those that one machine instruction can cover.

mod arithmetic;
mod asm;
mod calls;
mod compare;
mod convert;
mod intrinsics;
mod memory;
mod multiply;
mod operands;
mod shift;
mod switch;
mod vector;

use super::forms::Form;
use super::inst::Inst;
use super::op::Op;
use crate::machine::MachineBuilder;
use crate::machine::patterns::{Patterns, Selecting};
use crate::reg::Reg;
use limpide_ir::{Operand, Slot, Type};

pub struct Selector<'a> {
    build: MachineBuilder<'a, Op>,
    /// Where a variadic function keeps its argument registers.
    register_save_slot: Option<Slot>,
    lists: vector::RegisterLists,
}

impl<'a> Patterns<'a> for Selector<'a> {}

impl<'a> Selecting<'a> for Selector<'a> {
    type Op = Op;

    #[inline]
    fn builder(&mut self) -> &mut MachineBuilder<'a, Op> {
        &mut self.build
    }
}

impl<'a> Selector<'a> {
    pub fn new(mut build: MachineBuilder<'a, Op>) -> Self {
        // Unoptimized code keeps a frame pointer for the debugger.
        build.needs.shows_frame_pointer = !build.options.optimize;
        Selector {
            build,
            register_save_slot: None,
            lists: Default::default(),
        }
    }

    /// Emits a form into a new register, and gives that.
    fn computed(&mut self, form: Form, ty: Type, sources: &[Reg]) -> Reg {
        let dst = self.build.temp(ty);
        self.form(form, ty, dst, sources);
        dst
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
