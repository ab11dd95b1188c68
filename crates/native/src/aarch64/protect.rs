//! Entries, calls and returns, with what protects them: marks for branch target identification (BTI), zeroed
//! registers, and landing pads for exceptions. Return addresses are signed by the [frame](super::frame).

use super::assembler::{Assembler, CodeItem};
use super::elf::Link;
use super::forms::Form;
use super::inst::Inst;
use super::op::Callee;
use super::regs::{AAPCS64, IP0, IP1, x};
use crate::code::Mark;
use crate::reg::{RegClass, RegSet};
use crate::settings::{calls_through_got, has_entry_mark, registers_to_zero, returns_twice};
use limpide_ir::{Function, Settings, SignReturn, Type};
use object::elf;

/// How a function is left, once its frame is gone.
#[derive(Clone, Copy)]
pub enum FunctionExit {
    Return,
    TailCall(Callee),
}

impl Assembler<'_> {
    /// What comes before the prologue.
    pub fn enter(&mut self, func: &Function) {
        if has_entry_mark(&self.module.globals[func.global], &func.settings) {
            self.emit(Inst::plain(Form::BtiCall, &[]));
        }
        let patchable = func.settings.patchable_entry;
        for _ in patchable.before..patchable.count {
            self.emit(Inst::plain(Form::Nop, &[]));
        }
    }

    /// Marks a place that an indirect jump may reach.
    pub fn branch_target(&mut self) {
        if self.buffer.settings.protections.track_branches {
            self.emit(Inst::plain(Form::BtiJump, &[]));
        }
    }

    pub fn call(&mut self, callee: Callee) {
        self.transfer(callee, Link::Call, Form::Blr);
        self.mark_second_return(callee);
    }

    /// `longjmp` comes back to just after a call of `setjmp` by an indirect jump.
    fn mark_second_return(&mut self, callee: Callee) {
        if let Callee::Direct(symbol) = callee
            && returns_twice(self.module, symbol)
        {
            self.branch_target();
        }
    }

    /// A call that sets the convention's register for an exception, whichever way the callee is left.
    pub fn call_catching(&mut self, callee: Callee) {
        self.transfer(callee, Link::Call, Form::Blr);
        self.push(CodeItem::Mark(Mark::GuardedReturn));
        self.mark_second_return(callee);
        let resume = self.buffer.new_label();
        self.move_immediate(Type::I64, AAPCS64.exception, 0);
        self.push(CodeItem::Label(resume));
        self.landing_pads.push(resume);
        self.buffer.has_landing_pads = true;
    }

    /// Writes the pads of the calls so far. The unwinder must have been told that the frame exists here.
    pub fn write_landing_pads(&mut self) {
        for resume in std::mem::take(&mut self.landing_pads) {
            self.push(CodeItem::Mark(Mark::LandingPad));
            self.branch_target();
            self.emit(Inst::copy(Type::I64, AAPCS64.exception, x(0)));
            self.emit(Inst::Jump(resume));
        }
    }

    /// A call or a jump, by the first of the two instructions if the linker can reach the callee.
    #[inline]
    fn transfer(&mut self, callee: Callee, direct: Link, indirect: Form) {
        match callee {
            Callee::Direct(symbol)
                if calls_through_got(self.module, &self.buffer.settings, symbol) =>
            {
                self.address_of(IP0, symbol, 0);
                self.emit(Inst::plain(indirect, &[IP0]));
            }
            Callee::Direct(symbol) => self.emit(Inst::Linked {
                link: direct,
                dst: None,
                src: None,
                symbol,
                addend: 0,
            }),
            Callee::Indirect(target) => self.emit(Inst::plain(indirect, &[target])),
        }
    }

    /// Works out which registers each return must zero.
    pub fn set_used_registers(&mut self, func: &Function, used: RegSet) {
        // Any sequence may borrow these two.
        let borrowed = RegSet::of(&[IP0, IP1]);
        let free = AAPCS64.free_on_return(func).union(borrowed);
        self.zeroed = registers_to_zero(
            &func.settings,
            free,
            AAPCS64.argument_registers(),
            used.union(borrowed),
        );
    }

    pub fn exit(&mut self, exit: FunctionExit) {
        match exit {
            // The mark at a function's entry lets in a jump only through this register.
            FunctionExit::TailCall(Callee::Indirect(target))
                if self.buffer.settings.protections.track_branches =>
            {
                self.emit(Inst::copy(Type::I64, IP0, target));
                self.emit(Inst::plain(Form::Br, &[IP0]));
            }
            FunctionExit::TailCall(callee) => self.transfer(callee, Link::Jump, Form::Br),
            FunctionExit::Return => {
                for reg in self.zeroed.iter() {
                    match reg.class() {
                        RegClass::Int => self.move_immediate(Type::I64, reg, 0),
                        RegClass::Float => self.move_float(Type::V128, reg, 0),
                    }
                }
                self.emit(Inst::plain(Form::Ret, &[]));
            }
        }
    }
}

/// Which of the processor's checks code with these settings takes part in.
pub fn property_bits(settings: &Settings) -> u32 {
    let mut bits = 0;
    if settings.protections.track_branches {
        bits |= elf::GNU_PROPERTY_AARCH64_FEATURE_1_BTI;
    }
    if settings.protections.sign_return != SignReturn::Never {
        bits |= elf::GNU_PROPERTY_AARCH64_FEATURE_1_PAC;
    }
    bits
}
