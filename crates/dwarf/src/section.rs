//! The bytes of a section, and the fields among them that only the object's writer or the linker can fill in.

use crate::variables::start_of;
use crate::{DwarfOptions, SplitSection};
use limpide_ir::GlobalId;
use limpide_ir::debug::code::CodePoint;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DebugSection {
    Entries,
    Abbreviations,
    /// The linker may keep one copy of each.
    Strings,
    Lines,
    LocationLists,
    RangeLists,
    /// An index from addresses to units.
    AddressRanges,
    Macros,
    /// Those that a split unit names by index.
    Addresses,
    /// An offset in one of these counts from the start of the unit's own part, and needs no relocation.
    Split(SplitSection),
}

impl DebugSection {
    pub fn name(self, options: &DwarfOptions) -> &'static str {
        match self {
            DebugSection::Entries => ".debug_info",
            DebugSection::Abbreviations => ".debug_abbrev",
            DebugSection::Strings => ".debug_str",
            DebugSection::Lines => ".debug_line",
            DebugSection::LocationLists => options.standard_or_gnu(".debug_loclists", ".debug_loc"),
            DebugSection::RangeLists => options.standard_or_gnu(".debug_rnglists", ".debug_ranges"),
            DebugSection::AddressRanges => ".debug_aranges",
            DebugSection::Macros if options.allows(5) => ".debug_macro",
            DebugSection::Macros => ".debug_macinfo",
            DebugSection::Addresses => ".debug_addr",
            DebugSection::Split(section) => section.name(options),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub offset: u32,
    /// In bytes. If it is 0, the field is an unsigned LEB128 that the assembler must insert.
    pub size: u8,
    pub value: FieldValue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FieldValue {
    /// The address of a point in a function of the unit.
    Code(GlobalId, CodePoint),
    /// The address of a global.
    Global(GlobalId),
    /// The offset of a variable in its thread-local block.
    ThreadOffset(GlobalId),
    /// Where an offset in the unit's part of a section ends up in the whole.
    SectionOffset(DebugSection, u32),
    /// The bytes of code between two points in the text of a function.
    Distance {
        function: GlobalId,
        from: CodePoint,
        to: CodePoint,
    },
    /// The bytes that follow the field, in a section into which the assembler inserts some.
    LengthOfRest,
}

impl FieldValue {
    pub(crate) fn code(function: GlobalId, offset: u32) -> FieldValue {
        FieldValue::Code(function, start_of(offset))
    }

    pub(crate) fn distance(function: GlobalId, from: u32, to: u32) -> FieldValue {
        let from = start_of(from);
        let to = start_of(to);
        FieldValue::Distance { function, from, to }
    }
}

/// Little-endian. A field's bytes are zeros.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LinkableBytes {
    pub bytes: Vec<u8>,
    /// Sorted by offset.
    pub fields: Vec<Field>,
}

/// Where a length of four bytes will be written, once what it counts has been.
#[must_use]
pub(crate) struct PendingLength(u32);

const MORE_FOLLOWS: u8 = 0x80;

impl LinkableBytes {
    /// Whether the assembler will insert bytes.
    pub fn will_grow(&self) -> bool {
        self.fields.iter().any(|field| field.size == 0)
    }

    #[inline]
    pub(crate) fn offset(&self) -> u32 {
        self.bytes.len() as u32
    }

    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.fields.clear();
    }

    pub(crate) fn truncate(&mut self, offset: u32) {
        self.bytes.truncate(offset as usize);
        self.fields.retain(|field| field.offset < offset);
    }

    #[inline]
    pub(crate) fn byte(&mut self, value: u8) {
        self.bytes.push(value);
    }

    /// The lowest `size` bytes of a number.
    #[inline]
    pub(crate) fn fixed(&mut self, value: u64, size: u8) {
        self.bytes
            .extend_from_slice(&value.to_le_bytes()[..size.into()]);
    }

    /// LEB128: seven bits to a byte, the lowest first.
    #[inline]
    pub(crate) fn unsigned(&mut self, mut value: u64) {
        while value >= MORE_FOLLOWS.into() {
            self.byte(value as u8 | MORE_FOLLOWS);
            value >>= 7;
        }
        self.byte(value as u8);
    }

    #[inline]
    pub(crate) fn signed(&mut self, mut value: i64) {
        while !(-64..64).contains(&value) {
            self.byte(value as u8 | MORE_FOLLOWS);
            value >>= 7;
        }
        self.byte(value as u8 & !MORE_FOLLOWS);
    }

    pub(crate) fn string(&mut self, text: &[u8]) {
        self.bytes.extend_from_slice(text);
        self.byte(0);
    }

    #[inline]
    pub(crate) fn field(&mut self, size: u8, value: FieldValue) {
        self.fields.push(Field {
            offset: self.offset(),
            size,
            value,
        });
        self.fixed(0, size);
    }

    #[inline]
    pub(crate) fn section_offset(&mut self, section: DebugSection, offset: u32) {
        self.field(4, FieldValue::SectionOffset(section, offset));
    }

    #[inline]
    pub(crate) fn append(&mut self, other: &LinkableBytes) {
        let start = self.offset();
        for &field in &other.fields {
            self.fields.push(Field {
                offset: start + field.offset,
                ..field
            });
        }
        self.bytes.extend_from_slice(&other.bytes);
    }

    pub(crate) fn overwrite(&mut self, offset: u32, value: u32) {
        self.bytes[offset as usize..][..4].copy_from_slice(&value.to_le_bytes());
    }

    pub(crate) fn start_length(&mut self) -> PendingLength {
        let pending = PendingLength(self.offset());
        self.fixed(0, 4);
        pending
    }

    pub(crate) fn finish_length(&mut self, PendingLength(offset): PendingLength) {
        self.overwrite(offset, self.offset() - offset - 4);
    }

    /// Fills in the length with which a section starts, or leaves that to the assembler.
    pub(crate) fn finish_section(&mut self) {
        if self.will_grow() {
            let length = Field {
                offset: 0,
                size: 4,
                value: FieldValue::LengthOfRest,
            };
            self.fields.insert(0, length);
        } else {
            self.finish_length(PendingLength(0));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_encoded_as_gimli_does() {
        for shift in 0..64 {
            for near in [-1, 0, 1] {
                let value = (1i64 << shift).wrapping_add(near);
                let mut ours = LinkableBytes::default();
                let mut theirs = Vec::new();
                ours.unsigned(value as u64);
                gimli::leb128::write::unsigned(&mut theirs, value as u64).unwrap();
                for value in [value, value.wrapping_neg()] {
                    ours.signed(value);
                    gimli::leb128::write::signed(&mut theirs, value).unwrap();
                }
                assert_eq!(ours.bytes, theirs, "{value}");
            }
        }
    }
}
