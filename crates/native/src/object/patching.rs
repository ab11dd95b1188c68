//! Room at the entry of a function for a tool to overwrite, and the table by which the tool finds it.
//!
//! The function's own code has the no-ops that follow its address. Those before it are added here.

use super::CompiledUnit;
use super::fragment::{Anchor, DataPayload, FixupKind, ObjectFile};
use super::sections::{Contents, Section};
use crate::code::{FunctionCode, Mark};
use crate::settings::has_entry_mark;
use object::elf;

/// The length of `endbr64`, and of `bti c`.
const ENTRY_MARK_BYTES: i64 = 4;

fn bytes_before(unit: &CompiledUnit, code: &FunctionCode) -> usize {
    usize::from(code.settings.patchable_entry.before) * unit.machine.nop.len()
}

/// What goes before the function. It may be longer than was asked, so that the function stays aligned.
pub fn prefix(unit: &CompiledUnit, code: &FunctionCode) -> Option<Vec<u8>> {
    let length = bytes_before(unit, code).next_multiple_of(code.align as usize);
    let nop = unit.machine.nop;
    (length > 0).then(|| nop.repeat(length / nop.len()))
}

/// Where the room starts, from the function's address.
fn room_offset(unit: &CompiledUnit, code: &FunctionCode) -> i64 {
    match bytes_before(unit, code) {
        0 if has_entry_mark(&unit.module.globals[code.global], &code.settings) => ENTRY_MARK_BYTES,
        bytes => -(bytes as i64),
    }
}

/// Lists the calls of the profiler, for `-mrecord-mcount`.
pub fn add_profiler_table(file: &mut ObjectFile, functions: &[&FunctionCode]) {
    let mut table = DataPayload::default();
    for code in functions
        .iter()
        .filter(|code| code.settings.machine.profiler.is_recorded)
    {
        for &(offset, mark) in &code.marks {
            if mark == Mark::ProfilerCall {
                table.push_field(8, FixupKind::Address, Anchor::Code(code.global, offset), 0);
            }
        }
    }
    if table.size > 0 {
        let section = file
            .sections
            .add(Section::new("__mcount_loc", elf::SHF_ALLOC));
        file.add_data(section, 1, table);
    }
}

pub fn add_table(unit: &CompiledUnit, file: &mut ObjectFile, functions: &[&FunctionCode]) {
    let mut table = DataPayload::default();
    for code in functions {
        if code.settings.patchable_entry.count > 0 {
            let start = Anchor::Code(code.global, 0);
            table.push_field(8, FixupKind::Address, start, room_offset(unit, code));
        }
    }
    if table.size > 0 {
        let section = Section::new("__patchable_function_entries", Contents::Data.flags());
        let section = file.sections.add(section);
        file.add_data(section, 8, table);
    }
}
