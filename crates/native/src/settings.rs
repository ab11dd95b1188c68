//! What a function's [`Settings`] mean for its machine code, on every processor.

use crate::code::CodeSymbol;
use crate::reg::{RegClass, RegSet};
use limpide_ir::{Attributes, CodeModel, Global, Level, Module, Settings, Thunk, ZeroRegisters};

#[inline]
pub fn is_for_size(settings: &Settings) -> bool {
    settings.level == Level::Os
}

/// At `-Og` each statement keeps its own instructions, once, so that a debugger can stop there.
#[inline]
pub fn keeps_statements_apart(settings: &Settings) -> bool {
    settings.level == Level::Og
}

/// Those that are never allocated and never saved.
#[inline]
pub fn fixed_registers(settings: &Settings) -> RegSet {
    RegSet(settings.machine.fixed_registers)
}

/// While a loop probes the stack, only a frame pointer lets an unwinder find the caller.
#[inline]
pub fn keeps_frame_pointer(settings: &Settings) -> bool {
    settings.keep_frame_pointer || settings.protections.probe_stack
}

/// A larger `alloca` is cut down to this when the stack is probed. No stack has that much, so the probes still meet the
/// guard; and as a signed number, the new stack pointer is sure to be less than the old one.
pub const MAX_PROBED_BYTES: i64 = 1 << 62;

pub const NAKED_WITH_FRAME: &str =
    "this function needs a stack frame, which a 'naked' one does not have";

/// A table would need an indirect jump, which is what thunks are there to avoid. And its entries have only 32 bits.
pub fn allows_jump_tables(settings: &Settings) -> bool {
    settings.jump_tables
        && settings.protections.indirect_branch == Thunk::Keep
        && settings.code_model != CodeModel::Large
}

/// A callee that returns in the function's stead would neither zero nor restore its registers.
pub fn allows_tail_calls(settings: &Settings) -> bool {
    settings.sibling_calls
        && !settings.saves_all_registers
        && settings.protections.zero_registers == ZeroRegisters::Skip
}

/// Whether a function starts with the four bytes that let an indirect call reach it.
pub fn has_entry_mark(function: &Global, settings: &Settings) -> bool {
    settings.protections.track_branches && !function.has(Attributes::UNTRACKED)
}

/// Whether a call takes its target from the global offset table, instead of leaving the linker to add a stub.
#[inline]
pub fn calls_through_got(module: &Module, settings: &Settings, callee: CodeSymbol) -> bool {
    match callee {
        CodeSymbol::Global(id) => {
            (!settings.plt || module.globals[id].has(Attributes::NO_PLT)) && !module.is_near(id)
        }
        CodeSymbol::Runtime(_) => !settings.plt,
        CodeSymbol::Label(..) => false,
    }
}

pub fn is_indirect_function(module: &Module, symbol: CodeSymbol) -> bool {
    let CodeSymbol::Global(id) = symbol else {
        return false;
    };
    matches!(
        module.globals[id].definition,
        limpide_ir::Definition::Indirect(_)
    )
}

/// Whether `longjmp` may come back to just after a call of this.
pub fn returns_twice(module: &Module, callee: CodeSymbol) -> bool {
    matches!(callee, CodeSymbol::Global(id) if module.globals[id].has(Attributes::RETURNS_TWICE))
}

/// Which of the `free` registers a function zeroes as it returns, if it has `used` these.
pub fn registers_to_zero(
    settings: &Settings,
    free: RegSet,
    arguments: RegSet,
    used: RegSet,
) -> RegSet {
    use ZeroRegisters::*;
    let general = RegSet::of_class(RegClass::Int);
    let chosen = match settings.protections.zero_registers {
        _ if settings.saves_all_registers => RegSet::EMPTY,
        Skip => RegSet::EMPTY,
        UsedGeneralArguments => used.intersection(general).intersection(arguments),
        UsedGeneral => used.intersection(general),
        UsedArguments => used.intersection(arguments),
        Used => used,
        AllGeneralArguments => general.intersection(arguments),
        AllGeneral => general,
        AllArguments => arguments,
        All => free,
    };
    let zeroable = if settings.general_registers_only {
        free.intersection(general)
    } else {
        free
    };
    chosen
        .intersection(zeroable)
        .without(fixed_registers(settings))
}
