//! Variadic arguments in Microsoft's convention.
//!
//! Each of the first four arguments has a word in the shadow space, just below those on the stack. A variadic function
//! stores its general argument registers there, and then has all its arguments in one array of words.

use super::{Emit, store};
use crate::convention::{ArgAssigner, ArgPlace};
use crate::reg::{RegClass, RegSet};
use crate::x86_64::operand::{Mem, Size};
use crate::x86_64::regs::MICROSOFT;
use limpide_ir::x86::Opcode;
use limpide_ir::{Arg, Type};

const WORD_BYTES: i32 = 8;

/// Stores the argument registers that the `named` parameters left over. The shadow space starts at `arguments`.
pub fn fill_shadow_space(out: &mut impl Emit, arguments: Mem, named: &ArgAssigner) {
    let [registers, _] = MICROSOFT.arguments;
    let [named_count, _] = named.used;
    for (position, &reg) in (0..).zip(registers).skip(named_count.into()) {
        out.emit(store(Type::I64, arguments.plus(WORD_BYTES * position), reg));
    }
}

/// Points `list` at the word after the `named` parameters.
pub fn microsoft_va_start(out: &mut impl Emit, list: Mem, arguments: Mem, named: &ArgAssigner) {
    let [in_registers, _] = named.used;
    let on_stack = named.stack_bytes - MICROSOFT.shadow_bytes;
    let first_unnamed = arguments.plus(WORD_BYTES * i32::from(in_registers) + on_stack as i32);
    let address = out.temp(RegClass::Int);
    out.emit_lea(Size::S64, address, first_unnamed);
    out.emit_store(Size::S64, list, address);
}

/// A variadic callee cannot know which arguments are floats, so each is also copied to the general register of its
/// position. Gives those registers.
pub fn duplicate_float_arguments(out: &mut impl Emit, args: &[Arg]) -> RegSet {
    let [general_registers, _] = MICROSOFT.arguments;
    let mut copies = RegSet::EMPTY;
    let mut places = MICROSOFT.assigner();
    for arg in args {
        if let ArgPlace::Reg(reg) = places.assign(arg.ty, arg.pass)
            && reg.class() == RegClass::Float
        {
            let copy = general_registers[usize::from(reg.number())];
            out.sse(Opcode::MovqToInt, copy, reg);
            copies.insert(copy);
        }
    }
    copies
}
