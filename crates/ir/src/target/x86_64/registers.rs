//! The names of x86-64's registers. The general ones are numbered as instructions encode them.

use crate::target::registers::NamedRegisters;
use crate::{Protections, Sanitizers, Settings};

/// By size, from one byte to eight, and then by number.
#[rustfmt::skip]
pub const REGISTER_NAMES: [[&str; 16]; 4] = [
    ["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil", "r8b", "r9b", "r10b", "r11b", "r12b", "r13b", "r14b", "r15b"],
    ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di", "r8w", "r9w", "r10w", "r11w", "r12w", "r13w", "r14w", "r15w"],
    ["eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi", "r8d", "r9d", "r10d", "r11d", "r12d", "r13d", "r14d", "r15d"],
    ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"],
];
const HIGH_BYTES: [&str; 4] = ["ah", "ch", "dh", "bh"];
/// The registers that GCC also knows by a bare number, which is not that of their encoding.
const NUMBERED: [&str; 8] = ["ax", "dx", "cx", "bx", "si", "di", "bp", "sp"];
const FIRST_MASK: u8 = 16;
const FIRST_VECTOR: u8 = 32;

pub(super) static REGISTERS: NamedRegisters = NamedRegisters {
    number_of,
    stack_pointer: 4,
    general: 0xffef,
    vector: 0xffff << FIRST_VECTOR,
    indispensable,
};

fn number_of(name: &str) -> Option<u8> {
    let name = name.trim_start_matches('%');
    let number_after = |prefix| name.strip_prefix(prefix)?.parse::<u8>().ok();
    if let Some(number) = ["xmm", "ymm", "zmm"].into_iter().find_map(number_after) {
        return (number < 32).then(|| FIRST_VECTOR + number);
    }
    if let Some(number) = number_after("k") {
        return (number < 8).then(|| FIRST_MASK + number);
    }
    if let Ok(number) = name.parse::<usize>() {
        return number_of(NUMBERED.get(number)?);
    }
    let number_in = |names: &[&str]| names.iter().position(|&known| known == name);
    let number = REGISTER_NAMES
        .iter()
        .find_map(|names| number_in(names))
        .or_else(|| number_in(&HIGH_BYTES))?;
    Some(number as u8)
}

fn indispensable(settings: &Settings) -> Option<&'static str> {
    let is_fixed = |number: u8| settings.machine.fixed_registers >> number & 1 == 1;
    let protections = Protections {
        local_fill: Protections::default().local_fill,
        ..settings.protections
    };
    // The protections borrow `r11`, and an exception arrives in `r10`.
    let is_protected =
        protections != Protections::default() || settings.sanitizing.has(Sanitizers::ADDRESS);
    if is_fixed(11) && is_protected {
        Some("r11")
    } else if is_fixed(10) && settings.exceptions {
        Some("r10")
    } else {
        None
    }
}
