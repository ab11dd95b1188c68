//! Room at the entry of a function for a tool to overwrite, and the table by which the tool finds it.
//!
//! The function's own code has the instructions that follow its address. Those before it are added here.

use super::{Section, Unit};
use crate::code::FunctionCode;
use crate::settings::has_entry_mark;
use object::elf;

pub fn table_section() -> Section {
    Section::new(
        "__patchable_function_entries".into(),
        elf::SHF_ALLOC | elf::SHF_WRITE,
    )
}

fn bytes_before(unit: &Unit, code: &FunctionCode) -> usize {
    usize::from(code.settings.patchable_entry.before) * unit.machine.nop.len()
}

/// What goes before the function. It may be longer than was asked, so that the function stays aligned.
pub fn prefix(unit: &Unit, code: &FunctionCode) -> Vec<u8> {
    let length = bytes_before(unit, code).next_multiple_of(code.align as usize);
    unit.machine.nop.repeat(length / unit.machine.nop.len())
}

/// Where the room starts, from the function's address, if it has any.
pub fn room_offset(unit: &Unit, code: &FunctionCode) -> Option<i64> {
    if code.settings.patchable_entry.count == 0 {
        return None;
    }
    Some(match bytes_before(unit, code) {
        0 if has_entry_mark(&unit.module.globals[code.global], &code.settings) => 4,
        bytes => -(bytes as i64),
    })
}
