//! Debugging information, in DWARF 4, which every debugger and profiler in use reads, or on request in DWARF 5.
//! The line table is always of version 4, which a unit of either version may have.
//!
//! The information is a tree of entries, which the `gimli` crate encodes:
//!
//! ```text
//!     compile_unit "main.c"
//!         base_type "int"
//!         subprogram "f", from .text+0 to .text+40
//!             formal_parameter "n", of type int, at rbp-4
//! ```

mod entries;
mod lines;
mod types;
mod writer;

pub use lines::{LineRow, LineTable};
pub use writer::{Addresses, SectionWriter};

use super::fragment::{Anchor, DataPayload, ObjectFile};
use super::sections::Section;
use super::{CompiledUnit, PRODUCER, Sink};
use crate::code::FunctionCode;
use crate::options::NativeOptions;
use entries::EntryWriter;
use gimli::write::{Address, AttributeValue, DwarfUnit, Range, RangeList};
use gimli::{DwAt, Encoding, Format};
use std::convert::Infallible;

const ENCODING: Encoding = Encoding {
    format: Format::Dwarf32,
    version: 4,
    address_size: 8,
};

/// Describes the functions and variables that the file holds.
pub fn add_sections(unit: &CompiledUnit, file: &mut ObjectFile, mut lines: LineTable, sink: Sink) {
    let options = unit.options;
    let version = if options.dwarf5 { 5 } else { 4 };
    let mut dwarf = DwarfUnit::new(Encoding {
        version,
        ..ENCODING
    });
    let mut addresses = Addresses::default();
    if sink == Sink::Bytes {
        for function in file.functions() {
            lines.add_sequence(function, &mut addresses);
        }
    }
    let functions: Vec<&FunctionCode> = file.functions().map(|function| function.code).collect();
    let entries = EntryWriter::new(unit, &file.sections, &mut dwarf, &mut lines, &mut addresses);
    entries.add_all(&functions);
    dwarf.unit.line_program = lines.take_program(options);
    describe_source(&mut dwarf, options);
    describe_ranges(&mut dwarf, &functions, &mut addresses);
    file.source_paths = lines.paths;
    add_fragments(file, encode(&mut dwarf), &addresses, sink);
}

fn set_in_root(dwarf: &mut DwarfUnit, attribute: DwAt, value: AttributeValue) {
    let root = dwarf.unit.root();
    dwarf.unit.get_mut(root).set(attribute, value);
}

fn set_text_in_root(dwarf: &mut DwarfUnit, attribute: DwAt, text: String) {
    let text = dwarf.strings.add(text);
    set_in_root(dwarf, attribute, AttributeValue::StringRef(text));
}

fn describe_source(dwarf: &mut DwarfUnit, options: &NativeOptions) {
    let mut producer = PRODUCER.to_owned();
    if options.flags_in_debug_info {
        producer += &options.flags;
    }
    set_text_in_root(dwarf, gimli::DW_AT_producer, producer);
    set_in_root(
        dwarf,
        gimli::DW_AT_language,
        AttributeValue::Language(gimli::DW_LANG_C11),
    );
    set_text_in_root(
        dwarf,
        gimli::DW_AT_name,
        options.recorded_path(&options.source_name),
    );
    set_text_in_root(
        dwarf,
        gimli::DW_AT_comp_dir,
        options.recorded_path(&options.directory),
    );
}

/// Says which addresses belong to the unit.
fn describe_ranges(dwarf: &mut DwarfUnit, functions: &[&FunctionCode], addresses: &mut Addresses) {
    let mut ranges = Vec::new();
    for code in functions.iter().filter(|code| code.end() > 0) {
        ranges.push(Range::StartEnd {
            begin: addresses.of(Anchor::Code(code.global, 0)),
            end: addresses.of(Anchor::Code(code.global, code.end())),
        });
    }
    if ranges.is_empty() {
        return;
    }
    let list = dwarf.unit.ranges.add(RangeList(ranges));
    set_in_root(
        dwarf,
        gimli::DW_AT_low_pc,
        AttributeValue::Address(Address::Constant(0)),
    );
    set_in_root(
        dwarf,
        gimli::DW_AT_ranges,
        AttributeValue::RangeListRef(list),
    );
}

/// The sections that are not empty.
fn encode(dwarf: &mut DwarfUnit) -> Vec<(gimli::SectionId, SectionWriter)> {
    let mut all = gimli::write::Sections::new(SectionWriter::default());
    dwarf.write(&mut all).expect("the entries are well formed");
    let mut written = Vec::new();
    let Ok(()) = all.for_each_mut(|name, section| {
        if !section.is_empty() {
            written.push((name, std::mem::take(section)));
        }
        Ok::<_, Infallible>(())
    });
    written
}

fn add_fragments(
    file: &mut ObjectFile,
    written: Vec<(gimli::SectionId, SectionWriter)>,
    addresses: &Addresses,
    sink: Sink,
) {
    // The sections refer to each other, so all are made before any is filled.
    let mut sections = Vec::new();
    for &(name, _) in &written {
        let section = match name {
            gimli::SectionId::DebugStr => Section::of_strings(name.name()),
            _ => Section::new(name.name(), 0),
        };
        sections.push((name, file.sections.add(section)));
    }
    let find_section = |wanted| {
        let found = sections.iter().find(|&&(name, _)| name == wanted);
        let &(_, section) = found.expect("nothing refers to an empty section");
        section
    };
    for (name, contents) in written {
        let is_left_to_assembler = sink == Sink::Text && name == gimli::SectionId::DebugLine;
        let payload = if is_left_to_assembler {
            DataPayload::default()
        } else {
            contents.into_payload(addresses, find_section)
        };
        file.add_data(find_section(name), 1, payload);
    }
}
