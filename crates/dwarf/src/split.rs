//! Split DWARF (section 7.3.2 of version 5, and GNU's extension before it): most of the description goes to a `.dwo`
//! file, which the linker never reads.
//!
//! That file can have no relocations. So the object keeps a table of addresses, and a *skeleton* of the unit that
//! names the file. The entries give an index where they would have given an address:
//!
//! ```text
//!     main.o    .debug_info       skeleton_unit: dwo_name "main.dwo", its addresses and its line table
//!               .debug_addr       0: f    1: counter
//!     main.dwo  .debug_info.dwo   compile_unit
//!                                     subprogram "f", from address 0
//!                                     variable "counter", at address 1
//! ```
//!
//! The entries are written as usual, but leave [`INDEX_BYTES`] for each address and string. [`sections`] then numbers
//! those, in linear time. The driver moves the sections whose names end with `.dwo` out of the finished object.

use crate::entries::EntryWriter;
use crate::lists::{self, ListSection};
use crate::section::{DebugSection, FieldValue, LinkableBytes};
use crate::{DebugUnit, Detail, DwarfOptions, line_program};
use limpide_ir::debug::DebugInfo;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// An index is a LEB128 that is padded to this length, so that its place is known before its value.
pub const INDEX_BYTES: u8 = 4;

/// Where a unit has the number that ties it to its skeleton: in the header of version 5, or else as the first attribute.
const IDENTITY_OFFSET: usize = 12;

/// The length of the header that version 5 gives the table of addresses.
const TABLE_HEADER_BYTES: u32 = 8;

/// A section of the `.dwo` file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SplitSection {
    Entries,
    Abbreviations,
    Strings,
    StringOffsets,
    /// Only the names of the files, for the macros.
    Lines,
    LocationLists,
    RangeLists,
    Macros,
}

impl SplitSection {
    pub(crate) fn name(self, options: &DwarfOptions) -> &'static str {
        match self {
            SplitSection::Entries => ".debug_info.dwo",
            SplitSection::Abbreviations => ".debug_abbrev.dwo",
            SplitSection::Strings => ".debug_str.dwo",
            SplitSection::StringOffsets => ".debug_str_offsets.dwo",
            SplitSection::Lines => ".debug_line.dwo",
            SplitSection::LocationLists => {
                options.standard_or_gnu(".debug_loclists.dwo", ".debug_loc.dwo")
            }
            SplitSection::RangeLists => ".debug_rnglists.dwo",
            SplitSection::Macros if options.allows(5) => ".debug_macro.dwo",
            SplitSection::Macros => ".debug_macinfo.dwo",
        }
    }

    /// What a section of a whole unit becomes, unless it stays in the object.
    fn of(section: DebugSection, options: &DwarfOptions) -> Option<SplitSection> {
        Some(match section {
            DebugSection::Entries => SplitSection::Entries,
            DebugSection::Abbreviations => SplitSection::Abbreviations,
            DebugSection::Strings => SplitSection::Strings,
            DebugSection::Lines => SplitSection::Lines,
            DebugSection::LocationLists => SplitSection::LocationLists,
            DebugSection::RangeLists if options.version >= 5 => SplitSection::RangeLists,
            DebugSection::Macros => SplitSection::Macros,
            DebugSection::RangeLists
            | DebugSection::AddressRanges
            | DebugSection::Addresses
            | DebugSection::Split(_) => return None,
        })
    }
}

/// The addresses, or the offsets of the strings, that the entries name by index.
struct IndexTable {
    out: LinkableBytes,
    indices: FxHashMap<FieldValue, u32>,
}

impl IndexTable {
    /// `detail` is the end of the header that version 5 has.
    fn new(options: &DwarfOptions, detail: [u8; 2]) -> IndexTable {
        let mut out = LinkableBytes::default();
        if options.version >= 5 {
            out.fixed(0, 4); // the length
            out.fixed(5, 2); // the version
            out.bytes.extend(detail);
        }
        let indices = FxHashMap::default();
        IndexTable { out, indices }
    }

    /// `write` adds the value to the table, if it is new.
    fn index_of(&mut self, value: FieldValue, write: impl FnOnce(&mut LinkableBytes)) -> u32 {
        let next = self.indices.len() as u32;
        *self.indices.entry(value).or_insert_with(|| {
            write(&mut self.out);
            next
        })
    }

    fn finish(mut self, options: &DwarfOptions) -> LinkableBytes {
        if options.version >= 5 {
            self.out.finish_section();
        }
        self.out
    }
}

struct Indexer<'a> {
    unit: &'a DebugUnit<'a>,
    addresses: IndexTable,
    strings: IndexTable,
}

impl Indexer<'_> {
    /// Fills in the fields that would need a relocation.
    fn resolve(&mut self, contents: &mut LinkableBytes) {
        let size = self.unit.address_size;
        for mut field in std::mem::take(&mut contents.fields) {
            let value = field.value;
            let number = match value {
                FieldValue::Code(..) | FieldValue::Global(_) | FieldValue::ThreadOffset(_) => {
                    padded(self.addresses.index_of(value, |out| out.field(size, value)))
                }
                FieldValue::SectionOffset(DebugSection::Strings, offset) => padded(
                    self.strings
                        .index_of(value, |out| out.fixed(offset.into(), 4)),
                ),
                FieldValue::SectionOffset(section, offset) => {
                    match SplitSection::of(section, self.unit.options) {
                        // The assembler may yet insert bytes in these.
                        Some(lists @ (SplitSection::LocationLists | SplitSection::RangeLists)) => {
                            field.value =
                                FieldValue::SectionOffset(DebugSection::Split(lists), offset);
                            contents.fields.push(field);
                            continue;
                        }
                        _ => offset,
                    }
                }
                FieldValue::Distance { .. } | FieldValue::LengthOfRest => {
                    contents.fields.push(field);
                    continue;
                }
            };
            contents.overwrite(field.offset, number);
        }
    }
}

/// The four bytes of a LEB128, of which all but the last say that more follows.
fn padded(index: u32) -> u32 {
    assert!(index >> 28 == 0, "a unit has fewer addresses than bytes");
    let group = |number: u32| (index >> (7 * number) & 0x7f) << (8 * number);
    group(0) | group(1) | group(2) | group(3) | 0x0080_8080
}

/// Like [`EntryWriter::finish`], for a unit whose entries go to the file of this name.
pub fn sections(
    mut writer: EntryWriter,
    file: &str,
) -> (Vec<(DebugSection, LinkableBytes)>, Vec<String>) {
    let unit = writer.unit;
    let options = unit.options;
    // Before version 5, all lists of ranges stay in the object.
    let mut range_lists = ListSection::new(unit, lists::OF_RANGES);
    if options.version < 5 {
        std::mem::swap(&mut range_lists, &mut writer.range_lists);
    }
    let info = writer.info;
    let has_macros = writer.has_macros();
    let (mut whole, paths) = writer.finish();
    if has_macros {
        whole.push((DebugSection::Lines, line_program::encode(unit, &paths, &[])));
    }

    let mut indexer = Indexer {
        unit,
        addresses: IndexTable::new(options, [unit.address_size, 0]),
        strings: IndexTable::new(options, [0, 0]),
    };
    let mut sections = Vec::new();
    for (section, mut contents) in whole {
        if let Some(section) = SplitSection::of(section, options) {
            indexer.resolve(&mut contents);
            sections.push((DebugSection::Split(section), contents));
        }
    }
    let all_bytes: Vec<_> = sections
        .iter()
        .map(|(_, contents)| &contents.bytes)
        .collect();
    let identity = FxBuildHasher.hash_one((file, all_bytes));
    sections.extend(skeleton(unit, info, file, range_lists));
    for (section, contents) in &mut sections {
        if let DebugSection::Entries | DebugSection::Split(SplitSection::Entries) = section {
            contents.bytes[IDENTITY_OFFSET..][..8].copy_from_slice(&identity.to_le_bytes());
        }
    }
    let string_offsets = DebugSection::Split(SplitSection::StringOffsets);
    sections.push((string_offsets, indexer.strings.finish(options)));
    sections.push((DebugSection::Addresses, indexer.addresses.finish(options)));
    (sections, paths)
}

/// The sections of the unit that stays in the object. `range_lists` has those lists that stay too.
fn skeleton(
    unit: &DebugUnit,
    info: &DebugInfo,
    file: &str,
    range_lists: ListSection,
) -> Vec<(DebugSection, LinkableBytes)> {
    let options = DwarfOptions {
        split_file: None,
        is_strict: false,
        detail: Detail::Lines,
        ..unit.options.clone()
    };
    let unit = DebugUnit {
        options: &options,
        ..*unit
    };
    let file = options.recorded_path(file);
    let directory = options.recorded_directory();
    let mut writer = EntryWriter::new(&unit, info);
    let has_lists = !range_lists.is_empty();
    if has_lists {
        writer.range_lists = range_lists;
    }

    let tree = &mut writer.tree;
    tree.start_paired_unit(gimli::DW_UT_skeleton);
    let name = options.standard_or_gnu(gimli::DW_AT_dwo_name, gimli::DW_AT_GNU_dwo_name);
    tree.text(name, file.as_bytes());
    tree.text(gimli::DW_AT_comp_dir, directory.as_bytes());
    tree.section_offset(gimli::DW_AT_stmt_list, DebugSection::Lines, 0);
    let base = options.standard_or_gnu(gimli::DW_AT_addr_base, gimli::DW_AT_GNU_addr_base);
    let first_address = options.standard_or_gnu(TABLE_HEADER_BYTES, 0);
    tree.section_offset(base, DebugSection::Addresses, first_address);
    if has_lists {
        tree.section_offset(gimli::DW_AT_GNU_ranges_base, DebugSection::RangeLists, 0);
    }
    writer.addresses_of_unit();
    writer.tree.end();
    writer.finish().0
}
