//! Puts the constants and jump tables of functions in read-only data.

use super::CompiledUnit;
use super::fragment::{Anchor, DataPayload, FixupKind, FragmentId, ObjectFile};
use super::sections::{Contents, SectionId};
use crate::code::{CodeSymbol, FunctionCode};
use crate::pool::PoolConstant;
use limpide_ir::CodeModel;
use rustc_hash::FxHashMap;

/// Functions share equal constants. The sections are mergeable, so the linker shares them between units too.
pub fn add_constants<'a>(
    unit: &CompiledUnit,
    file: &mut ObjectFile<'a>,
    functions: &[&'a FunctionCode],
) {
    if unit.module.settings.code_model == CodeModel::Large && !unit.machine.reaches_far_constants {
        return add_constants_beside_code(file, functions);
    }
    let mut fragments: FxHashMap<PoolConstant, FragmentId> = FxHashMap::default();
    let mut section_by_size: FxHashMap<u32, SectionId> = FxHashMap::default();
    for code in functions {
        for (label, constant) in &code.pool.constants {
            let fragment = *fragments.entry(*constant).or_insert_with(|| {
                let size = constant.bytes().len() as u32;
                let section = *section_by_size
                    .entry(size)
                    .or_insert_with(|| file.sections.add_for_constants(size));
                file.add_data(section, size, DataPayload::of(constant.bytes()))
            });
            file.label(fragment, CodeSymbol::Label(code.global, *label));
        }
    }
}

fn add_constants_beside_code<'a>(file: &mut ObjectFile<'a>, functions: &[&'a FunctionCode]) {
    for code in functions {
        let section = file.sections.of_function(code);
        for (label, constant) in &code.pool.constants {
            let bytes = constant.bytes();
            let fragment = file.add_data(section, bytes.len() as u32, DataPayload::of(bytes));
            file.label(fragment, CodeSymbol::Label(code.global, *label));
        }
    }
}

pub fn add_jump_tables(unit: &CompiledUnit, file: &mut ObjectFile, functions: &[&FunctionCode]) {
    for code in functions {
        for table in &code.pool.tables {
            let mut entries = DataPayload::default();
            for target in &table.targets {
                // Text still has its labels, which read better.
                let anchor = if code.is_text {
                    Anchor::Symbol(CodeSymbol::Label(code.global, target.label))
                } else {
                    Anchor::Code(code.global, target.offset)
                };
                entries.push_field(4, FixupKind::FromFragment, anchor, 0);
            }
            let section = table_section(unit, file, code);
            let fragment = file.add_data(section, 4, entries);
            file.label(fragment, CodeSymbol::Label(code.global, table.label));
        }
    }
}

/// A table refers to its function. So a function outside `.text` gets a section for its tables, or else
/// `--gc-sections` would keep it for as long as it keeps any of `.rodata`.
fn table_section(unit: &CompiledUnit, file: &mut ObjectFile, code: &FunctionCode) -> SectionId {
    let shared = Contents::ReadOnly.section_name();
    let flags = Contents::ReadOnly.flags();
    let home = &file.sections.list[file.sections.of_function(code)];
    if home.name == Contents::Code.section_name() {
        return file.sections.named(shared, flags);
    }
    let own = format!("{shared}.{}", unit.module.name_of(code.global));
    file.sections.named(&own, flags)
}
