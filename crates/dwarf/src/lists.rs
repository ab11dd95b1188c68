//! Lists of ranges of code: those that a scope covers, and those in which a variable has some location.
//!
//! Each range is a pair of offsets from a base address. If the unit's code is one piece, the base is its start, and
//! the lists need no relocations. Otherwise each list first sets the base to the start of its function, or of that
//! function's cold part. In a `.dwo` file, a range is the index of its start and a length, since gdb 13 misreads a base
//! there.

use crate::section::{FieldValue, LinkableBytes};
use crate::split::INDEX_BYTES;
use crate::variables::start_of;
use crate::{CodeForm, DebugUnit, DescribedCode};
use limpide_ir::debug::code::CodePoint;

/// The code of such an item, in lists of either kind and in GNU's older ones.
const INDEX_AND_LENGTH: u8 = gimli::DW_LLE_startx_length.0;

/// The codes that start an item in version 5.
pub struct ItemCodes {
    end_of_list: u8,
    base_address: u8,
    offset_pair: u8,
    start_end: u8,
    /// Before version 5, whether the lists of a split unit leave the object.
    can_be_split: bool,
}

pub const OF_RANGES: ItemCodes = ItemCodes {
    end_of_list: gimli::DW_RLE_end_of_list.0,
    base_address: gimli::DW_RLE_base_address.0,
    offset_pair: gimli::DW_RLE_offset_pair.0,
    start_end: gimli::DW_RLE_start_end.0,
    can_be_split: false,
};

pub const OF_LOCATIONS: ItemCodes = ItemCodes {
    end_of_list: gimli::DW_LLE_end_of_list.0,
    base_address: gimli::DW_LLE_base_address.0,
    offset_pair: gimli::DW_LLE_offset_pair.0,
    start_end: gimli::DW_LLE_start_end.0,
    can_be_split: true,
};

pub struct ListSection {
    out: LinkableBytes,
    /// Absent before version 5, where every item is two numbers as wide as addresses.
    codes: Option<ItemCodes>,
    address_size: u8,
    /// The section goes to a `.dwo` file, so it names addresses by their indices.
    is_split: bool,
    /// The offset in its function that the current list has taken as its base, if any yet.
    base: Option<u32>,
}

/// The distance of a point from the start of a function that is not text.
fn bytes_before(point: CodePoint) -> u32 {
    point.offset + u32::from(point.is_inside)
}

/// Whether any address may lie between two points.
pub fn has_addresses(code: &DescribedCode, start: CodePoint, end: CodePoint) -> bool {
    match code.form {
        CodeForm::Text => start < end,
        CodeForm::Placed(_) | CodeForm::Movable => bytes_before(start) < bytes_before(end),
    }
}

impl ListSection {
    pub fn new(unit: &DebugUnit, codes: ItemCodes) -> ListSection {
        ListSection {
            out: LinkableBytes::default(),
            is_split: unit.options.is_split() && (unit.options.version >= 5 || codes.can_be_split),
            codes: (unit.options.version >= 5).then_some(codes),
            address_size: unit.address_size,
            base: None,
        }
    }

    /// Starts a list, of whole functions or of ranges in one, and gives its offset.
    pub fn start(&mut self) -> u32 {
        self.base = None;
        if self.codes.is_some() && self.out.bytes.is_empty() {
            self.out.fixed(0, 4); // the length
            self.out.fixed(5, 2); // the version
            self.out.byte(self.address_size);
            self.out.byte(0); // addresses have no segments
            self.out.fixed(0, 4); // there is no index of the lists
        }
        self.out.offset()
    }

    fn set_base(&mut self, code: &DescribedCode, base: u32) {
        if self.base.replace(base) == Some(base) {
            return;
        }
        match (&self.codes, code.form) {
            (_, CodeForm::Placed(_)) | (None, CodeForm::Text) => return,
            (Some(codes), _) => self.out.byte(codes.base_address),
            (None, CodeForm::Movable) => self.out.fixed(u64::MAX, self.address_size),
        }
        self.address(code, start_of(base));
    }

    pub fn range(&mut self, code: &DescribedCode, start: u32, end: u32) {
        self.between(code, start_of(start), start_of(end));
    }

    /// The range must lie in one part, and not be empty.
    pub fn between(&mut self, code: &DescribedCode, start: CodePoint, end: CodePoint) {
        if self.is_split {
            return self.start_and_length(code, start, end);
        }
        let part = code.start_of_part(start.offset);
        self.set_base(code, part);
        let before_part = match code.form {
            CodeForm::Placed(start) => start,
            CodeForm::Movable => 0,
            CodeForm::Text => return self.between_labels(code, start, end),
        };
        let start = u64::from(before_part + bytes_before(start) - part);
        let end = u64::from(before_part + bytes_before(end) - part);
        if let Some(codes) = &self.codes {
            self.out.byte(codes.offset_pair);
            self.out.unsigned(start);
            self.out.unsigned(end);
        } else {
            self.out.fixed(start, self.address_size);
            self.out.fixed(end, self.address_size);
        }
    }

    fn start_and_length(&mut self, code: &DescribedCode, start: CodePoint, end: CodePoint) {
        self.out.byte(INDEX_AND_LENGTH);
        self.out
            .field(INDEX_BYTES, FieldValue::Code(code.global, start));
        // Version 5 made the length a LEB128.
        let size = if self.codes.is_some() { 0 } else { 4 };
        if code.form == CodeForm::Text {
            let length = FieldValue::Distance {
                function: code.global,
                from: start,
                to: end,
            };
            return self.out.field(size, length);
        }
        let length = u64::from(bytes_before(end) - bytes_before(start));
        match size {
            0 => self.out.unsigned(length),
            _ => self.out.fixed(length, size),
        }
    }

    /// Some text makes no code, and before version 5 a pair of zeros would end the list. Addresses are never zero.
    fn between_labels(&mut self, code: &DescribedCode, start: CodePoint, end: CodePoint) {
        let Some(codes) = &self.codes else {
            return self.addresses(code, start, end);
        };
        self.out.byte(codes.offset_pair);
        for to in [start, end] {
            let distance = FieldValue::Distance {
                function: code.global,
                from: start_of(code.start_of_part(start.offset)),
                to,
            };
            self.out.field(0, distance);
        }
    }

    pub fn whole_function(&mut self, code: &DescribedCode) {
        for part in code.parts() {
            self.addresses(code, start_of(part.start), start_of(part.end));
        }
    }

    /// A range that does not depend on a base.
    fn addresses(&mut self, code: &DescribedCode, start: CodePoint, end: CodePoint) {
        if let Some(codes) = &self.codes {
            self.out.byte(codes.start_end);
        }
        self.address(code, start);
        self.address(code, end);
    }

    fn address(&mut self, code: &DescribedCode, point: CodePoint) {
        let address = FieldValue::Code(code.global, point);
        self.out.field(self.address_size, address);
    }

    /// Says where the variable is during the range that was just written.
    pub fn location(&mut self, expression: &LinkableBytes) {
        let length = expression.offset();
        if self.codes.is_some() {
            self.out.unsigned(length.into());
        } else if let Ok(length) = u16::try_from(length) {
            self.out.fixed(length.into(), 2);
        } else {
            // An empty expression says that the variable is nowhere.
            return self.out.fixed(0, 2);
        }
        self.out.append(expression);
    }

    pub fn end(&mut self) {
        if let Some(codes) = &self.codes {
            self.out.byte(codes.end_of_list);
        } else if self.is_split {
            self.out.byte(gimli::DW_LLE_end_of_list.0);
        } else {
            self.out.fixed(0, self.address_size);
            self.out.fixed(0, self.address_size);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.out.bytes.is_empty()
    }

    pub fn finish(mut self) -> LinkableBytes {
        if self.codes.is_some() && !self.out.bytes.is_empty() {
            self.out.finish_section();
        }
        self.out
    }
}
