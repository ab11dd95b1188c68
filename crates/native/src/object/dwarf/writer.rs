//! Takes what gimli writes, and gives it back as the payload of a fragment.

use crate::object::fragment::{Anchor, DataPayload, Fixup, FixupKind};
use crate::object::sections::SectionId;
use gimli::LittleEndian;
use gimli::write::{Address, EndianVec, RelocateWriter, Relocation, RelocationTarget};

/// What an address stands for.
#[derive(Clone, Copy)]
enum Referent {
    Place(Anchor),
    ThreadLocal(Anchor),
}

/// Gimli knows an address as the number of a symbol. Here, that is an index into this list.
#[derive(Default)]
pub struct Addresses {
    referents: Vec<Referent>,
}

impl Addresses {
    pub fn of(&mut self, anchor: Anchor) -> Address {
        self.add(Referent::Place(anchor))
    }

    /// The offset of a variable in its thread-local block.
    pub fn of_thread_local(&mut self, variable: Anchor) -> Address {
        self.add(Referent::ThreadLocal(variable))
    }

    fn add(&mut self, referent: Referent) -> Address {
        self.referents.push(referent);
        Address::Symbol {
            symbol: self.referents.len() - 1,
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
    pub fn is_empty(&self) -> bool {
        self.bytes.slice().is_empty()
    }

    /// `find_section` gives the object's section for one of gimli's.
    pub fn into_payload(
        self,
        addresses: &Addresses,
        find_section: impl Fn(gimli::SectionId) -> SectionId,
    ) -> DataPayload<'static> {
        let mut payload = DataPayload::of(self.bytes.into_vec());
        for field in self.relocations {
            let referent = match field.target {
                RelocationTarget::Symbol(index) => addresses.referents[index],
                RelocationTarget::Section(name) => {
                    Referent::Place(Anchor::Section(find_section(name)))
                }
            };
            let (kind, target) = match referent {
                Referent::ThreadLocal(variable) => (FixupKind::ThreadOffset, variable),
                // The only pointer encodings in use are relative ones.
                Referent::Place(anchor) if field.eh_pe.is_some() => (FixupKind::FromField, anchor),
                Referent::Place(anchor) => (FixupKind::Address, anchor),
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
