//! The rules by which debuggers, profilers, exceptions and thread cancellation find each function's caller.

use super::dwarf::{Fields, address_in};
use super::{Machine, Unit, exceptions};
use crate::code::{FunctionCode, Mark, Unwind};
use crate::syntax::WriteText;
use gimli::write::{
    Address, CallFrameInstruction, CommonInformationEntry, DebugFrame, EhFrame,
    FrameDescriptionEntry, FrameTable,
};
use gimli::{Encoding, Format, Register, SectionId};

/// Whether the running program may need the function's rules.
fn is_unwound(code: &FunctionCode) -> bool {
    code.settings.unwind_tables || code.settings.exceptions || code.has_landing_pads
}

pub fn is_described(unit: &Unit, code: &FunctionCode) -> bool {
    unit.options.debug || is_unwound(code)
}

/// Where the unit's rules go. If only a debugger needs them, they are not loaded with the program.
pub fn section(unit: &Unit) -> SectionId {
    if unit.functions.iter().any(is_unwound) {
        SectionId::EhFrame
    } else {
        SectionId::DebugFrame
    }
}

/// The contents of that section, unless it has none. The call sites of the functions with landing pads are added to
/// `call_sites`.
pub fn table(unit: &Unit, functions: &[&FunctionCode], call_sites: &mut Vec<u8>) -> Option<Fields> {
    let machine = unit.machine;
    let is_loaded = section(unit) == SectionId::EhFrame;
    let encoding = Encoding {
        format: Format::Dwarf32,
        version: 1,
        address_size: 8,
    };
    let mut common = CommonInformationEntry::new(encoding, 1, -8, Register(machine.return_address));
    if is_loaded {
        common.fde_address_encoding = exceptions::RELATIVE;
    }
    for rule in machine.entry_rules {
        common.add_instruction(rule.clone());
    }
    let mut table = FrameTable::default();
    let plain = table.add_cie(common.clone());
    let personality = Address::Symbol {
        symbol: exceptions::PERSONALITY_POINTER,
        addend: 0,
    };
    common.personality = Some((exceptions::INDIRECT, personality));
    common.lsda_encoding = Some(exceptions::RELATIVE);
    let with_pads = table.add_cie(common);

    for code in functions.iter().filter(|code| is_described(unit, code)) {
        let mut entry = FrameDescriptionEntry::new(address_in(code.global, 0), code.pool_start);
        for &(offset, mark) in &code.marks {
            if let Mark::Unwind(unwind) = mark {
                entry.add_instruction(offset, instruction(machine, unwind));
            }
        }
        if code.has_landing_pads {
            entry.lsda = Some(Address::Symbol {
                symbol: exceptions::CALL_SITES,
                addend: call_sites.len() as i64,
            });
            exceptions::encode_call_sites(call_sites, code);
        }
        table.add_fde(
            if code.has_landing_pads {
                with_pads
            } else {
                plain
            },
            entry,
        );
    }
    if table.fde_count() == 0 {
        return None;
    }
    let fields = if is_loaded {
        let mut section = EhFrame(Fields::default());
        table.write_eh_frame(&mut section).map(|()| section.0)
    } else {
        let mut section = DebugFrame(Fields::default());
        table.write_debug_frame(&mut section).map(|()| section.0)
    };
    Some(fields.expect("registers are saved at multiples of 8"))
}

fn instruction(machine: &Machine, unwind: Unwind) -> CallFrameInstruction {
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
pub fn directive(text: &mut Vec<u8>, machine: &Machine, unwind: Unwind) {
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
