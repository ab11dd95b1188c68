//! Lists a fragment of data: its bytes, and an expression for each fixup.

use super::ListingWriter;
use crate::object::fragment::{Anchor, DataPayload, Fixup, FixupKind, FragmentId, SectionFragment};
use crate::syntax::{Quoted, WriteText};
use std::ops::Range;

const BYTES_PER_STRING: usize = 128;

impl ListingWriter<'_> {
    pub(super) fn data(&mut self, id: FragmentId, data: &DataPayload) {
        let anchored = self.anchored_data.range((id, 0)..=(id, u32::MAX));
        let anchored: Vec<u32> = anchored.map(|&(_, offset)| offset).collect();
        let mut anchored = anchored.into_iter().peekable();
        let fragment = &self.file.fragments[id];
        let plain_data = if self.file.sections.list[fragment.section].is_for_debuggers() {
            Self::opaque_data
        } else {
            Self::readable_data
        };
        let mut written = 0;
        // After the last fixup comes the end.
        for fixup in data.fixups.iter().map(Some).chain([None]) {
            let stop = fixup.map_or(data.size, |fixup| fixup.offset);
            while let Some(offset) = anchored.next_if(|&offset| u64::from(offset) <= stop) {
                plain_data(self, data, written..offset.into());
                self.place(Anchor::Data(id, offset));
                written = offset.into();
            }
            plain_data(self, data, written..stop);
            if let Some(fixup) = fixup {
                self.fixup(fragment, fixup);
                written = stop + u64::from(fixup.size);
            }
        }
    }

    fn fixup(&mut self, fragment: &SectionFragment, fixup: &Fixup) {
        let directive = match fixup.size {
            0 => "uleb128",
            1 => "byte",
            2 => "short",
            4 => "long",
            8 => "quad",
            size => unreachable!("no field has {size} bytes"),
        };
        let target = self.name(fixup.target);
        self.text.text(format_args!("\t.{directive} {target}"));
        if fixup.addend != 0 {
            self.text.text(format_args!("{:+}", fixup.addend));
        }
        match fixup.kind {
            FixupKind::Address => {}
            FixupKind::ThreadOffset => self.text.text("@dtpoff"),
            FixupKind::FromField => self.text.text("-."),
            FixupKind::FromFragment => self.subtract(Anchor::Symbol(fragment.labels[0])),
            FixupKind::From(origin) => self.subtract(origin),
        }
        self.text.push(b'\n');
    }

    fn subtract(&mut self, origin: Anchor) {
        let origin = self.name(origin);
        self.text.text(format_args!("-{origin}"));
    }

    /// Bytes that nobody is meant to read. The assembler takes a string in a quarter of the time of a list of numbers.
    pub(super) fn opaque_bytes(&mut self, bytes: &[u8]) {
        for row in bytes.chunks(BYTES_PER_STRING) {
            self.text.extend_from_slice(b"\t.ascii \"");
            for &byte in row {
                if byte.is_ascii_alphanumeric() || byte == b'_' {
                    self.text.push(byte);
                } else {
                    let octal = [byte >> 6, byte >> 3 & 7, byte & 7].map(|digit| b'0' + digit);
                    self.text.push(b'\\');
                    self.text.extend_from_slice(&octal);
                }
            }
            self.text.extend_from_slice(b"\"\n");
        }
    }

    fn opaque_data(&mut self, data: &DataPayload, range: Range<u64>) {
        self.opaque_bytes(&data.bytes[range.start as usize..range.end as usize]);
    }

    /// A stretch without fixups, as a string if it looks like one, and with the zeros at its end counted.
    fn readable_data(&mut self, data: &DataPayload, range: Range<u64>) {
        let clamp = |offset: u64| data.bytes.len().min(offset as usize);
        let mut bytes = &data.bytes[clamp(range.start)..clamp(range.end)];
        while let [rest @ .., 0] = bytes {
            bytes = rest;
        }
        let mut zeros = range.end - range.start - bytes.len() as u64;
        let is_readable = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
        if bytes.len() > 1 && zeros > 0 && bytes.iter().all(is_readable) {
            self.text.line(format_args!("\t.string {}", Quoted(bytes)));
            zeros -= 1;
        } else {
            self.text.byte_directives(bytes);
        }
        if zeros > 0 {
            self.text.line(format_args!("\t.zero {zeros}"));
        }
    }
}
