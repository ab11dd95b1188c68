//! Encodes the tree of entries, in one pass and in the order of its text.
//!
//! An entry is a tag and some attributes. Its *abbreviation* lists the tag, the attributes and their forms, and is
//! shared by all entries of that shape, so the entry itself holds only the abbreviation's number and the values:
//!
//! ```text
//!     start(DW_TAG_pointer_type)              .debug_abbrev   7: pointer_type, no children,
//!     number(DW_AT_byte_size, 8)                                 byte_size as udata, type as ref4
//!     reference(DW_AT_type, int)              .debug_info     07 08 2a 00 00 00
//!     end()
//! ```
//!
//! An entry that is started before another has ended is its child. Attributes that the options do not allow are left
//! out, and each form is the best that the version has.

use crate::DwarfOptions;
use crate::section::{DebugSection, FieldValue, LinkableBytes, PendingLength};
use crate::split::INDEX_BYTES;
use crate::strings::{StringTable, is_worth_sharing};
use gimli::{DwAt, DwForm, DwTag, DwUt};
use index_vec::IndexVec;
use rustc_hash::FxHashMap;

index_vec::define_index_type! {
    /// Stands for an entry, which need not have been written yet.
    pub struct EntryLabel = u32;
}

impl EntryLabel {
    /// How an expression names the entry. [`EntryTree::finish`] turns the label's number into the entry's offset.
    pub fn field(self) -> FieldValue {
        FieldValue::SectionOffset(DebugSection::Entries, self.raw())
    }
}

/// No entry lies at this offset, since the unit's header does.
const UNPLACED: u32 = 0;

/// Where the header of version 5 says what kind of unit it starts.
const UNIT_KIND_OFFSET: usize = 6;

/// A field that will hold the offset of an entry.
struct EntryReference {
    offset: u32,
    target: EntryLabel,
}

pub struct EntryTree<'a> {
    options: &'a DwarfOptions,
    address_size: u8,
    /// That of a string in the table.
    string_form: DwForm,
    entries: LinkableBytes,
    length: PendingLength,
    pub strings: StringTable<'a>,
    abbreviations: LinkableBytes,
    /// The number of each shape.
    codes: FxHashMap<Box<[u16]>, u32>,
    /// Where the entry starts that may still get attributes.
    open_entry: Option<u32>,
    /// Its tag, and then each attribute and its form.
    shape: Vec<u16>,
    labels: IndexVec<EntryLabel, u32>,
    references: Vec<EntryReference>,
}

pub struct EncodedTree {
    pub entries: LinkableBytes,
    pub abbreviations: LinkableBytes,
    pub strings: LinkableBytes,
}

impl<'a> EntryTree<'a> {
    /// Writes the header of the unit.
    pub fn new(options: &'a DwarfOptions, address_size: u8) -> EntryTree<'a> {
        let mut entries = LinkableBytes::default();
        let length = entries.start_length();
        entries.fixed(options.version.into(), 2);
        if options.version >= 5 {
            entries.byte(gimli::DW_UT_compile.0);
            entries.byte(address_size);
            entries.section_offset(DebugSection::Abbreviations, 0);
        } else {
            entries.section_offset(DebugSection::Abbreviations, 0);
            entries.byte(address_size);
        }
        let string_form = if options.is_split() {
            options.standard_or_gnu(gimli::DW_FORM_strx, gimli::DW_FORM_GNU_str_index)
        } else {
            gimli::DW_FORM_strp
        };
        EntryTree {
            options,
            address_size,
            string_form,
            entries,
            length,
            strings: StringTable::default(),
            abbreviations: LinkableBytes::default(),
            codes: FxHashMap::default(),
            open_entry: None,
            shape: Vec::new(),
            labels: IndexVec::new(),
            references: Vec::new(),
        }
    }

    /// Makes `count` consecutive labels, and gives the first.
    pub fn new_labels(&mut self, count: usize) -> EntryLabel {
        let first = self.labels.next_idx();
        self.labels.resize(first.index() + count, UNPLACED);
        first
    }

    pub fn new_label(&mut self) -> EntryLabel {
        self.labels.push(UNPLACED)
    }

    pub fn start(&mut self, tag: DwTag) {
        if let Some(parent) = self.open_entry {
            self.abbreviate(parent, gimli::DW_CHILDREN_yes);
        }
        self.open_entry = Some(self.entries.offset());
        // Room for the number of the abbreviation.
        self.entries.byte(0);
        self.shape.clear();
        self.shape.push(tag.0);
    }

    /// Starts the root of a split unit or of its skeleton, with room for the number that the two share.
    pub fn start_paired_unit(&mut self, kind: DwUt) {
        if self.options.version < 5 {
            self.start(gimli::DW_TAG_compile_unit);
            self.shape
                .extend([gimli::DW_AT_GNU_dwo_id.0, gimli::DW_FORM_data8.0]);
            return self.entries.fixed(0, 8);
        }
        self.entries.bytes[UNIT_KIND_OFFSET] = kind.0;
        self.entries.fixed(0, 8);
        self.start(match kind {
            gimli::DW_UT_skeleton => gimli::DW_TAG_skeleton_unit,
            _ => gimli::DW_TAG_compile_unit,
        });
    }

    /// Makes the label stand for the entry that was just started.
    pub fn place(&mut self, label: EntryLabel) {
        self.labels[label] = self.open_entry.expect("an entry was just started");
    }

    pub fn end(&mut self) {
        match self.open_entry.take() {
            Some(entry) => self.abbreviate(entry, gimli::DW_CHILDREN_no),
            None => self.entries.byte(0),
        }
    }

    /// Puts the number of its shape before the last entry.
    fn abbreviate(&mut self, entry: u32, children: gimli::DwChildren) {
        self.shape.push(children.0.into());
        let code = match self.codes.get(self.shape.as_slice()) {
            Some(&code) => code,
            None => self.add_abbreviation(),
        };
        if code < 0x80 {
            self.entries.bytes[entry as usize] = code as u8;
        } else {
            self.insert_long_code(entry, code);
        }
    }

    fn add_abbreviation(&mut self) -> u32 {
        let [tag, ref attributes @ .., children] = self.shape[..] else {
            unreachable!("a shape has a tag, and says whether there are children")
        };
        let code = self.codes.len() as u32 + 1;
        self.abbreviations.unsigned(code.into());
        for &number in [tag, children].iter().chain(attributes).chain(&[0, 0]) {
            self.abbreviations.unsigned(number.into());
        }
        self.codes.insert(self.shape.as_slice().into(), code);
        code
    }

    /// Moves the values of the last entry, to make more room than one byte.
    fn insert_long_code(&mut self, entry: u32, code: u32) {
        let mut encoded = LinkableBytes::default();
        encoded.unsigned(code.into());
        let growth = encoded.offset() - 1;
        let room = entry as usize..=entry as usize;
        self.entries.bytes.splice(room, encoded.bytes);
        let fields = self.entries.fields.iter_mut().rev();
        for field in fields.take_while(|field| field.offset > entry) {
            field.offset += growth;
        }
        let references = self.references.iter_mut().rev();
        for reference in references.take_while(|reference| reference.offset > entry) {
            reference.offset += growth;
        }
    }

    /// Adds an attribute to the shape, and tells whether its value is to follow.
    #[inline]
    fn admit(&mut self, attribute: DwAt, form: DwForm) -> bool {
        debug_assert!(self.open_entry.is_some(), "attributes precede children");
        let is_allowed = self.options.allows_attribute(attribute);
        if is_allowed {
            self.shape.extend_from_slice(&[attribute.0, form.0]);
        }
        is_allowed
    }

    pub fn flag(&mut self, attribute: DwAt) {
        if self.options.version >= 4 {
            self.admit(attribute, gimli::DW_FORM_flag_present);
        } else if self.admit(attribute, gimli::DW_FORM_flag) {
            self.entries.byte(1);
        }
    }

    pub fn number(&mut self, attribute: DwAt, value: u64) {
        if self.admit(attribute, gimli::DW_FORM_udata) {
            self.entries.unsigned(value);
        }
    }

    pub fn signed_number(&mut self, attribute: DwAt, value: i64) {
        if self.admit(attribute, gimli::DW_FORM_sdata) {
            self.entries.signed(value);
        }
    }

    pub fn text(&mut self, attribute: DwAt, text: &'a [u8]) {
        if !is_worth_sharing(text) {
            if self.admit(attribute, gimli::DW_FORM_string) {
                self.entries.string(text);
            }
        } else if self.admit(attribute, self.string_form) {
            let offset = self.strings.add(text);
            self.entries.section_offset(DebugSection::Strings, offset);
        }
    }

    pub fn reference(&mut self, attribute: DwAt, target: EntryLabel) {
        if self.admit(attribute, gimli::DW_FORM_ref4) {
            let offset = self.entries.offset();
            self.references.push(EntryReference { offset, target });
            self.entries.fixed(0, 4);
        }
    }

    pub fn address(&mut self, attribute: DwAt, address: FieldValue) {
        let options = self.options;
        if options.is_split() {
            let form = options.standard_or_gnu(gimli::DW_FORM_addrx, gimli::DW_FORM_GNU_addr_index);
            if self.admit(attribute, form) {
                self.entries.field(INDEX_BYTES, address);
            }
        } else if self.admit(attribute, gimli::DW_FORM_addr) {
            self.entries.field(self.address_size, address);
        }
    }

    pub fn null_address(&mut self, attribute: DwAt) {
        if self.admit(attribute, gimli::DW_FORM_addr) {
            self.entries.fixed(0, self.address_size);
        }
    }

    /// A number that the assembler works out.
    pub fn distance(&mut self, attribute: DwAt, distance: FieldValue) {
        if self.admit(attribute, gimli::DW_FORM_data4) {
            self.entries.field(4, distance);
        }
    }

    pub fn section_offset(&mut self, attribute: DwAt, section: DebugSection, offset: u32) {
        let form = match self.options.version {
            4.. => gimli::DW_FORM_sec_offset,
            _ => gimli::DW_FORM_data4,
        };
        if self.admit(attribute, form) {
            self.entries.section_offset(section, offset);
        }
    }

    pub fn block(&mut self, attribute: DwAt, bytes: &[u8]) {
        if self.admit(attribute, gimli::DW_FORM_block) {
            self.entries.unsigned(bytes.len() as u64);
            self.entries.bytes.extend_from_slice(bytes);
        }
    }

    pub fn expression(&mut self, attribute: DwAt, expression: &LinkableBytes) {
        let form = match self.options.version {
            4.. => gimli::DW_FORM_exprloc,
            _ => gimli::DW_FORM_block,
        };
        if self.admit(attribute, form) {
            self.entries.unsigned(expression.offset().into());
            self.entries.append(expression);
        }
    }

    /// Fills in the references to entries, also those in the expressions of `location_lists`.
    pub fn finish(mut self, location_lists: &mut LinkableBytes) -> EncodedTree {
        let offset_of = |label| {
            let offset = self.labels[label];
            assert_ne!(offset, UNPLACED, "an entry refers to one that is absent");
            offset
        };
        for reference in &self.references {
            self.entries
                .overwrite(reference.offset, offset_of(reference.target));
        }
        for field in self
            .entries
            .fields
            .iter_mut()
            .chain(&mut location_lists.fields)
        {
            if let FieldValue::SectionOffset(DebugSection::Entries, number) = &mut field.value {
                *number = offset_of(EntryLabel::from_raw(*number));
            }
        }
        self.entries.finish_length(self.length);
        self.abbreviations.byte(0);
        EncodedTree {
            entries: self.entries,
            abbreviations: self.abbreviations,
            strings: self.strings.contents,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_code_moves_the_fields_of_its_entry() {
        let options = DwarfOptions::default();
        let mut tree = EntryTree::new(&options, 8);
        for tag in 1..0x80 {
            tree.start(DwTag(tag));
            tree.end();
        }
        let label = tree.new_label();
        let start = tree.entries.offset();
        tree.start(DwTag(0x80));
        tree.place(label);
        tree.reference(gimli::DW_AT_type, label);
        tree.text(gimli::DW_AT_name, b"shared");
        tree.end();

        let entries = tree.finish(&mut LinkableBytes::default()).entries;
        let expected = [[0x80, 1].as_slice(), &start.to_le_bytes(), &[0; 4]].concat();
        assert_eq!(entries.bytes[start as usize..], expected);
        assert_eq!(entries.fields.last().unwrap().offset, start + 6);
    }
}
