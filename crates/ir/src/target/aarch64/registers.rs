//! The names of AArch64's registers.

use crate::Settings;
use crate::target::registers::NamedRegisters;

const STACK_POINTER: u8 = 31;
const FIRST_VECTOR: u8 = 32;

pub(super) static REGISTERS: NamedRegisters = NamedRegisters {
    number_of,
    stack_pointer: STACK_POINTER,
    // `x0` to `x15`, and `x18` to `x28`.
    general: 0x1ffc_ffff,
    vector: 0xffff_ffff << FIRST_VECTOR,
    indispensable,
};

fn number_of(name: &str) -> Option<u8> {
    let number = || name.get(1..)?.parse::<u8>().ok();
    match name {
        "sp" | "wsp" => Some(STACK_POINTER),
        "ip0" => Some(16),
        "ip1" => Some(17),
        "fp" => Some(29),
        "lr" => Some(30),
        _ if name.starts_with(['x', 'w', 'r']) => number().filter(|&number| number < 31),
        _ if name.starts_with(['v', 'q', 'd', 's', 'h', 'b']) => {
            Some(FIRST_VECTOR + number().filter(|&number| number < 32)?)
        }
        _ => None,
    }
}

fn indispensable(settings: &Settings) -> Option<&'static str> {
    let is_fixed = |number: u8| settings.machine.fixed_registers >> number & 1 == 1;
    // An exception arrives in `x9`. The others serve sequences of instructions, frames and calls.
    if is_fixed(9) && settings.exceptions {
        return Some("x9");
    }
    let always = [(16, "x16"), (17, "x17"), (29, "x29"), (30, "x30")];
    let (_, name) = always.into_iter().find(|&(number, _)| is_fixed(number))?;
    Some(name)
}
