//! Debugging information, in DWARF 4, which every debugger and profiler in use reads, or on request in DWARF 5.
//! The line table is always of version 4, which a unit of either version may have.
//!
//! An address is a global and an offset in its code. The object file and the listing each spell that in their way.

mod entries;
mod lines;
mod types;

pub use lines::{Files, Row};

use super::{PRODUCER, SectionId, Unit};
use entries::Entries;
use gimli::write::{
    Address, AttributeValue, DwarfUnit, EndianVec, Range, RangeList, RelocateWriter, Relocation,
};
use gimli::{Encoding, Format, LittleEndian};
use index_vec::IndexVec;
use limpide_ir::GlobalId;
use object::elf;

const ENCODING: Encoding = Encoding {
    format: Format::Dwarf32,
    version: 4,
    address_size: 8,
};

/// The bytes of a section, and the fields among them that hold addresses.
#[derive(Clone)]
pub struct Fields {
    pub bytes: EndianVec<LittleEndian>,
    pub relocations: Vec<Relocation>,
}

impl Default for Fields {
    fn default() -> Fields {
        Fields {
            bytes: EndianVec::new(LittleEndian),
            relocations: Vec::new(),
        }
    }
}

impl RelocateWriter for Fields {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

#[derive(Default)]
pub struct Description {
    pub sections: Vec<(gimli::SectionId, Fields)>,
    pub files: Files,
}

pub fn address_in(global: GlobalId, offset: u32) -> Address {
    Address::Symbol {
        symbol: global.index(),
        addend: offset.into(),
    }
}

/// The ELF flags of a section.
pub fn flags(section: gimli::SectionId) -> u32 {
    match section {
        gimli::SectionId::EhFrame => elf::SHF_ALLOC,
        gimli::SectionId::DebugStr => elf::SHF_MERGE | elf::SHF_STRINGS,
        _ => 0,
    }
}

/// Describes the globals that were `placed` in a section. Without `with_rows`, the line table is left empty.
pub fn describe(
    unit: &Unit,
    placed: &IndexVec<GlobalId, Option<SectionId>>,
    with_rows: bool,
) -> Description {
    let options = unit.options;
    let functions: Vec<_> = unit
        .functions
        .iter()
        .filter(|code| placed[code.global].is_some())
        .collect();
    let mut dwarf = DwarfUnit::new(Encoding {
        version: if options.dwarf5 { 5 } else { 4 },
        ..ENCODING
    });
    let mut files = Files::new(options);
    for code in &functions {
        let rows = files.rows(unit, code);
        if with_rows {
            files.add_sequence(code, &rows);
        }
    }
    Entries::new(unit, &mut dwarf, &mut files, placed).add_all(&functions);
    dwarf.unit.line_program = files.take_program(options);

    let (name, directory) = (
        options.recorded_path(&options.source_name),
        options.recorded_path(&options.directory),
    );
    let flags = if options.flags_in_debug_info {
        options.flags.as_str()
    } else {
        ""
    };
    let mut text = |text: &str| AttributeValue::StringRef(dwarf.strings.add(text));
    let mut attributes = vec![
        (gimli::DW_AT_producer, text(&format!("{PRODUCER}{flags}"))),
        (
            gimli::DW_AT_language,
            AttributeValue::Language(gimli::DW_LANG_C11),
        ),
        (gimli::DW_AT_name, text(&name)),
        (gimli::DW_AT_comp_dir, text(&directory)),
    ];
    let ranges: Vec<_> = (functions.iter().filter(|code| code.pool_start > 0))
        .map(|code| Range::StartEnd {
            begin: address_in(code.global, 0),
            end: address_in(code.global, code.pool_start),
        })
        .collect();
    if !ranges.is_empty() {
        attributes.push((
            gimli::DW_AT_low_pc,
            AttributeValue::Address(Address::Constant(0)),
        ));
        attributes.push((
            gimli::DW_AT_ranges,
            AttributeValue::RangeListRef(dwarf.unit.ranges.add(RangeList(ranges))),
        ));
    }
    let root = dwarf.unit.root();
    attributes
        .into_iter()
        .for_each(|(name, value)| dwarf.unit.get_mut(root).set(name, value));

    let (mut written, mut sections) = (gimli::write::Sections::new(Fields::default()), Vec::new());
    dwarf
        .write(&mut written)
        .expect("the entries are well formed");
    let Ok(()) = written.for_each_mut(|name, fields| {
        if !fields.bytes.slice().is_empty() {
            sections.push((name, std::mem::take(fields)));
        }
        Ok::<_, std::convert::Infallible>(())
    });
    Description { sections, files }
}
