//! The rules by which debuggers, profilers, exceptions and thread cancellation find each function's caller.
//!
//! This is DWARF's call frame information: a common entry (CIE) with the rules at any function's first instruction, and
//! for each function an entry (FDE) that says how they change from there on.

mod writer;

use super::fragment::{Anchor, CodePayload, ObjectFile};
use super::sections::Section;
use super::{CompiledUnit, ObjectTarget};
use crate::code::{FunctionCode, Mark, Unwind};
use crate::syntax::WriteText;
use gimli::write::{
    CallFrameInstruction, CommonInformationEntry, DebugFrame, EhFrame, FrameDescriptionEntry,
    FrameTable,
};
use gimli::{DwEhPe, Encoding, Format, Register};
use object::elf;
use writer::{Addresses, SectionWriter};

/// How `.eh_frame` holds an address: as a 32-bit distance to it.
pub const RELATIVE: DwEhPe = DwEhPe(gimli::DW_EH_PE_pcrel.0 | gimli::DW_EH_PE_sdata4.0);
/// As such a distance to a pointer to it, which the loader can fill in.
pub const INDIRECT: DwEhPe = DwEhPe(gimli::DW_EH_PE_indirect.0 | RELATIVE.0);

/// Whether the running program may need the function's rules.
fn is_unwound(code: &FunctionCode) -> bool {
    code.settings.unwind_tables || code.settings.exceptions || code.has_landing_pads
}

pub fn is_described(unit: &CompiledUnit, code: &FunctionCode) -> bool {
    unit.options.debug || is_unwound(code)
}

/// Whether the unit's rules go in `.eh_frame`, which is loaded with the program. If only a debugger needs them, they
/// go in `.debug_frame`.
pub fn is_loaded(unit: &CompiledUnit) -> bool {
    unit.functions.iter().any(is_unwound)
}

pub fn add_table(unit: &CompiledUnit, file: &mut ObjectFile) {
    let mut addresses = Addresses::default();
    let table = frame_table(unit, file, &mut addresses);
    if table.fde_count() == 0 {
        return;
    }
    const WELL_FORMED: &str = "registers are saved at multiples of 8";
    let (section, written) = if is_loaded(unit) {
        let mut out = EhFrame(SectionWriter::default());
        table.write_eh_frame(&mut out).expect(WELL_FORMED);
        (Section::new(".eh_frame", elf::SHF_ALLOC), out.0)
    } else {
        let mut out = DebugFrame(SectionWriter::default());
        table.write_debug_frame(&mut out).expect(WELL_FORMED);
        (Section::new(".debug_frame", 0), out.0)
    };
    let section = file.sections.add(section);
    file.add_data(section, 8, written.into_payload(&addresses, section));
}

/// The rules that hold at the entry of every function.
fn common_entry(unit: &CompiledUnit) -> CommonInformationEntry {
    const CODE_FACTOR: u8 = 1;
    const DATA_FACTOR: i8 = -8;
    let encoding = Encoding {
        format: Format::Dwarf32,
        version: 1,
        address_size: 8,
    };
    let return_address = Register(unit.machine.return_address);
    let mut common =
        CommonInformationEntry::new(encoding, CODE_FACTOR, DATA_FACTOR, return_address);
    if is_loaded(unit) {
        common.fde_address_encoding = RELATIVE;
    }
    for rule in unit.machine.entry_rules {
        common.add_instruction(rule.clone());
    }
    common
}

fn frame_table(unit: &CompiledUnit, file: &ObjectFile, addresses: &mut Addresses) -> FrameTable {
    let mut table = FrameTable::default();
    let plain = table.add_cie(common_entry(unit));
    let mut with_pads = None;
    for function in file.code_parts() {
        let CodePayload { code, part, .. } = *function;
        if !is_described(unit, code) {
            continue;
        }
        let start = addresses.of(Anchor::Code(code.global, part.start));
        let mut entry = FrameDescriptionEntry::new(start, part.size());
        for &(offset, mark) in &code.marks {
            if let Mark::Unwind(unwind) = mark
                && part.holds(offset)
            {
                entry.add_instruction(offset - part.start, instruction(unit.machine, unwind));
            }
        }
        let Some(handlers) = function.handlers else {
            table.add_fde(plain, entry);
            continue;
        };
        entry.lsda = Some(addresses.of(Anchor::Fragment(handlers.call_sites)));
        // All functions share one personality routine.
        let common = *with_pads.get_or_insert_with(|| {
            let pointer = addresses.of(Anchor::Fragment(handlers.personality_pointer));
            let mut common = common_entry(unit);
            common.personality = Some((INDIRECT, pointer));
            common.lsda_encoding = Some(RELATIVE);
            table.add_cie(common)
        });
        table.add_fde(common, entry);
    }
    table
}

fn instruction(machine: &ObjectTarget, unwind: Unwind) -> CallFrameInstruction {
    let register = |reg| Register((machine.dwarf_register)(reg));
    match unwind {
        Unwind::FrameAddress(reg, offset) => CallFrameInstruction::Cfa(register(reg), offset),
        Unwind::FrameOffset(offset) => CallFrameInstruction::CfaOffset(offset),
        Unwind::Saved(reg, offset) => CallFrameInstruction::Offset(register(reg), offset),
        Unwind::Restored(reg) => CallFrameInstruction::Restore(register(reg)),
        Unwind::Remember => CallFrameInstruction::RememberState,
        Unwind::Recall => CallFrameInstruction::RestoreState,
        Unwind::ToggleSigned => CallFrameInstruction::NegateRaState,
    }
}

/// The same rule, for the assembler.
pub fn directive(text: &mut Vec<u8>, machine: &ObjectTarget, unwind: Unwind) {
    let number = machine.dwarf_register;
    match unwind {
        Unwind::FrameAddress(reg, offset) => {
            text.line(format_args!("\t.cfi_def_cfa {}, {offset}", number(reg)))
        }
        Unwind::FrameOffset(offset) => text.line(format_args!("\t.cfi_def_cfa_offset {offset}")),
        Unwind::Saved(reg, offset) => {
            text.line(format_args!("\t.cfi_offset {}, {offset}", number(reg)))
        }
        Unwind::Restored(reg) => text.line(format_args!("\t.cfi_restore {}", number(reg))),
        Unwind::Remember => text.line("\t.cfi_remember_state"),
        Unwind::Recall => text.line("\t.cfi_restore_state"),
        Unwind::ToggleSigned => text.line("\t.cfi_negate_ra_state"),
    }
}
