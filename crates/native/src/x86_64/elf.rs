//! What an object file must know of x86-64.

use crate::object::ObjectTarget;
use crate::reg::{Reg, RegClass};
use gimli::Register;
use gimli::write::CallFrameInstruction;
use object::elf;

const STACK_POINTER: u16 = 7;
const RETURN_ADDRESS: u16 = 16;
const FIRST_EVEX_REGISTER: u16 = 67;

pub static MACHINE: ObjectTarget = ObjectTarget {
    elf_machine: elf::EM_X86_64,
    absolute64: elf::R_X86_64_64,
    absolute32: elf::R_X86_64_32,
    relative32: elf::R_X86_64_PC32,
    thread_offset64: Some(elf::R_X86_64_DTPOFF64),
    relocation_name,
    resolve,
    code_padding: 0xcc,
    nop: &[0x90],
    property: elf::GNU_PROPERTY_X86_FEATURE_1_AND,
    property_bits: super::protect::property_bits,
    helper: super::transfer::shared_thunk,
    has_mapping_symbols: false,
    reaches_far_constants: false,
    comment: "#",
    dwarf_register,
    return_address: RETURN_ADDRESS,
    entry_rules: &[
        CallFrameInstruction::Cfa(Register(STACK_POINTER), 8),
        CallFrameInstruction::Offset(Register(RETURN_ADDRESS), -8),
    ],
};

fn relocation_name(kind: u32) -> &'static str {
    match kind {
        elf::R_X86_64_PC32 => "R_X86_64_PC32",
        elf::R_X86_64_32S => "R_X86_64_32S",
        elf::R_X86_64_PLT32 => "R_X86_64_PLT32",
        elf::R_X86_64_GOTPCREL => "R_X86_64_GOTPCREL",
        elf::R_X86_64_REX_GOTPCRELX => "R_X86_64_REX_GOTPCRELX",
        elf::R_X86_64_GOTPCRELX => "R_X86_64_GOTPCRELX",
        elf::R_X86_64_64 => "R_X86_64_64",
        elf::R_X86_64_GOTOFF64 => "R_X86_64_GOTOFF64",
        elf::R_X86_64_GOT64 => "R_X86_64_GOT64",
        elf::R_X86_64_PLTOFF64 => "R_X86_64_PLTOFF64",
        elf::R_X86_64_GOTPC64 => "R_X86_64_GOTPC64",
        elf::R_X86_64_TLSGD => "R_X86_64_TLSGD",
        elf::R_X86_64_GOTPC32_TLSDESC => "R_X86_64_GOTPC32_TLSDESC",
        elf::R_X86_64_TLSDESC_CALL => "R_X86_64_TLSDESC_CALL",
        elf::R_X86_64_GOTTPOFF => "R_X86_64_GOTTPOFF",
        elf::R_X86_64_TPOFF32 => "R_X86_64_TPOFF32",
        _ => unreachable!("the encoder makes no relocation of type {kind}"),
    }
}

fn resolve(kind: u32, code: &mut [u8], distance: i64) -> bool {
    if !matches!(kind, elf::R_X86_64_PC32 | elf::R_X86_64_PLT32) {
        return false;
    }
    let Ok(distance) = i32::try_from(distance) else {
        return false;
    };
    code[..4].copy_from_slice(&distance.to_le_bytes());
    true
}

pub fn dwarf_register(reg: Reg) -> u16 {
    let number = u16::from(reg.number());
    match reg.class() {
        RegClass::Float if number >= 16 => FIRST_EVEX_REGISTER + number - 16,
        RegClass::Float => RETURN_ADDRESS + 1 + number,
        RegClass::Int if number >= 8 => number,
        // DWARF orders the first eight as `rax`, `rdx`, `rcx`, `rbx`, `rsi`, `rdi`, `rbp`, `rsp`.
        RegClass::Int => [0, 2, 1, 3, STACK_POINTER, 6, 4, 5][reg.index()],
    }
}
