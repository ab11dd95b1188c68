//! The rules by which debuggers, profilers and thread cancellation find each function's caller.

use super::Machine;
use super::dwarf::{Fields, address_in};
use crate::code::{FunctionCode, Mark, Unwind};
use crate::syntax::WriteText;
use gimli::write::{CallFrameInstruction, CommonInformationEntry, EhFrame, FrameDescriptionEntry, FrameTable};
use gimli::{Encoding, Format, Register};

/// The `.eh_frame` section.
pub fn table(machine: &Machine, functions: &[&FunctionCode]) -> Fields {
    let encoding = Encoding { format: Format::Dwarf32, version: 1, address_size: 8 };
    let mut common = CommonInformationEntry::new(encoding, 1, -8, Register(machine.return_address));
    common.fde_address_encoding = gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4;
    machine.entry_rules.iter().for_each(|rule| common.add_instruction(rule.clone()));
    let mut table = FrameTable::default();
    let common = table.add_cie(common);
    let register = |reg| Register((machine.dwarf_register)(reg));
    for code in functions {
        let mut entry = FrameDescriptionEntry::new(address_in(code.global, 0), code.pool_start);
        for &(offset, mark) in &code.marks {
            let Mark::Unwind(unwind) = mark else { continue };
            let rule = match unwind {
                Unwind::FrameAddress(reg, offset) => CallFrameInstruction::Cfa(register(reg), offset),
                Unwind::FrameOffset(offset) => CallFrameInstruction::CfaOffset(offset),
                Unwind::Saved(reg, offset) => CallFrameInstruction::Offset(register(reg), offset),
                Unwind::Restored(reg) => CallFrameInstruction::Restore(register(reg)),
                Unwind::Remember => CallFrameInstruction::RememberState,
                Unwind::Recall => CallFrameInstruction::RestoreState,
            };
            entry.add_instruction(offset, rule);
        }
        table.add_fde(common, entry);
    }
    let mut section = EhFrame(Fields::default());
    table.write_eh_frame(&mut section).expect("registers are saved at multiples of 8");
    section.0
}

/// The same rule, for the assembler.
pub fn directive(text: &mut Vec<u8>, machine: &Machine, unwind: Unwind) {
    let number = machine.dwarf_register;
    match unwind {
        Unwind::FrameAddress(reg, offset) => text.line(format_args!("\t.cfi_def_cfa {}, {offset}", number(reg))),
        Unwind::FrameOffset(offset) => text.line(format_args!("\t.cfi_def_cfa_offset {offset}")),
        Unwind::Saved(reg, offset) => text.line(format_args!("\t.cfi_offset {}, {offset}", number(reg))),
        Unwind::Restored(reg) => text.line(format_args!("\t.cfi_restore {}", number(reg))),
        Unwind::Remember => text.line("\t.cfi_remember_state"),
        Unwind::Recall => text.line("\t.cfi_restore_state"),
    }
}
