//! Takes what gimli writes, and gives it back as the payload of a fragment.

use crate::object::fragment::{Anchor, DataPayload, Fixup, FixupKind};
use crate::object::sections::SectionId;
use gimli::LittleEndian;
use gimli::write::{Address, EndianVec, RelocateWriter, Relocation, RelocationTarget};

/// Gimli knows an address as the number of a symbol. Here, that is an index into this list.
#[derive(Default)]
pub struct Addresses {
    anchors: Vec<Anchor>,
}

impl Addresses {
    pub fn of(&mut self, anchor: Anchor) -> Address {
        self.anchors.push(anchor);
        Address::Symbol {
            symbol: self.anchors.len() - 1,
            addend: 0,
        }
    }
}

/// The bytes of a section, and the fields among them that hold addresses.
#[derive(Clone)]
pub struct SectionWriter {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<Relocation>,
}

impl Default for SectionWriter {
    fn default() -> SectionWriter {
        SectionWriter {
            bytes: EndianVec::new(LittleEndian),
            relocations: Vec::new(),
        }
    }
}

impl RelocateWriter for SectionWriter {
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

impl SectionWriter {
    /// The table refers to no section but its `own`.
    pub fn into_payload(self, addresses: &Addresses, own: SectionId) -> DataPayload<'static> {
        let mut payload = DataPayload::of(self.bytes.into_vec());
        for field in self.relocations {
            let target = match field.target {
                RelocationTarget::Symbol(index) => addresses.anchors[index],
                RelocationTarget::Section(_) => Anchor::Section(own),
            };
            // The only pointer encodings in use are relative ones.
            let kind = match field.eh_pe {
                Some(_) => FixupKind::FromField,
                None => FixupKind::Address,
            };
            payload.fixups.push(Fixup {
                offset: field.offset as u64,
                size: field.size,
                kind,
                target,
                addend: field.addend,
            });
        }
        payload.fixups.sort_by_key(|fixup| fixup.offset);
        payload
    }
}
