//! The sink for bytes: lays out the fragments of an [`ObjectFile`], and resolves its fixups.
//!
//! A fixup whose value is known once the fragments have their offsets is filled in here. Any other becomes a
//! relocation, for the linker.

use super::fragment::{Anchor, Fixup, FixupKind, FragmentId, ObjectFile, Payload, SectionFragment};
use super::sections::SectionId;
use super::symbols::{SymbolBinding, SymbolKind, SymbolMap, SymbolOrigin};
use super::{CompiledUnit, ObjectTarget, PRODUCER};
use crate::code::{CodeSymbol, Mark};
use crate::parts::PartKind;
use index_vec::IndexVec;
use limpide_ir::GlobalId;
use rustc_hash::FxHashMap;

/// Some bytes of a section.
#[derive(Clone, Copy)]
pub struct Extent {
    pub section: SectionId,
    pub offset: u64,
    pub size: u64,
}

impl Extent {
    /// The place so many bytes from its start.
    fn at(self, offset: u64) -> Extent {
        Extent {
            section: self.section,
            offset: self.offset + offset,
            size: 0,
        }
    }
}

#[derive(Clone, Copy)]
pub enum LinkTarget {
    Symbol(CodeSymbol),
    Section(SectionId),
    /// An index into [`Image::constants`].
    Constant(usize),
}

pub struct SectionRelocation {
    pub offset: u64,
    pub kind: u32,
    pub target: LinkTarget,
    pub addend: i64,
}

#[derive(Default)]
pub struct SectionImage {
    pub bytes: Vec<u8>,
    /// More than the bytes, in a section of zeros.
    pub size: u64,
    pub align: u32,
    pub relocations: Vec<SectionRelocation>,
}

/// What a label of a function's pool stands for.
#[derive(Clone, Copy)]
enum PoolEntry {
    /// A jump table, or a part of the function itself.
    Fixed(Extent),
    /// An index into [`Image::constants`].
    Constant(usize),
}

#[derive(Clone, Copy)]
struct ColdExtent {
    /// In the body of its function.
    start: u32,
    extent: Extent,
}

pub struct Image<'a> {
    file: &'a ObjectFile<'a>,
    machine: &'a ObjectTarget,
    pub sections: IndexVec<SectionId, SectionImage>,
    pub symbols: SymbolMap<Option<Extent>>,
    /// Each needs a symbol, since the linker moves them one by one. It could not tell which is meant by an offset in
    /// their section, which on x86-64 is less by the rest of the instruction.
    pub constants: Vec<Extent>,
    /// The name and the place of each.
    pub cold_symbols: Vec<(String, Extent)>,
    cold_parts: FxHashMap<GlobalId, ColdExtent>,
    fragments: IndexVec<FragmentId, Extent>,
    pools: FxHashMap<CodeSymbol, PoolEntry>,
}

impl<'a> Image<'a> {
    pub fn lay_out(unit: &CompiledUnit, file: &'a ObjectFile) -> Image<'a> {
        let empty = |_| SectionImage {
            align: 1,
            ..SectionImage::default()
        };
        let mut image = Image {
            file,
            machine: unit.machine,
            sections: file.sections.list.iter().map(empty).collect(),
            symbols: SymbolMap::new(unit.module, None),
            constants: Vec::new(),
            cold_symbols: Vec::new(),
            cold_parts: FxHashMap::default(),
            fragments: IndexVec::with_capacity(file.fragments.len()),
            pools: FxHashMap::default(),
        };
        for fragment in &file.fragments {
            let extent = image.append(fragment);
            image.fragments.push(extent);
            image.place_labels(fragment, extent);
            if let Payload::Code(function) = &fragment.payload
                && let Some(name) = function.cold_name(unit.module)
            {
                let start = function.part.start;
                let cold = ColdExtent { start, extent };
                image.cold_parts.insert(function.code.global, cold);
                image.cold_symbols.push((name, extent));
            }
        }
        for info in file.symbols.iter() {
            if let SymbolOrigin::Alias(target) = info.origin {
                let extent = image.symbols.get(CodeSymbol::Global(target));
                image.symbols.set(info.symbol, extent);
            }
        }
        for (id, fragment) in file.fragments.iter_enumerated() {
            image.resolve_fields(fragment, image.fragments[id]);
        }
        image
    }

    /// Adds a fragment to the end of its section.
    fn append(&mut self, fragment: &SectionFragment) -> Extent {
        let producer;
        let (bytes, size): (&[u8], u64) = match &fragment.payload {
            Payload::Code(function) => (
                &function.code.body[function.part.range()],
                function.part.size().into(),
            ),
            Payload::Data(data) => (&data.bytes, data.size),
            Payload::Producer => {
                producer = format!("\0{PRODUCER}\0");
                (producer.as_bytes(), producer.len() as u64)
            }
        };
        let section = &self.file.sections.list[fragment.section];
        let image = &mut self.sections[fragment.section];
        let offset = fragment.offset_after(image.size);
        image.size = offset.saturating_add(size);
        image.align = image.align.max(fragment.align);
        if !section.takes_no_room() {
            let padding = if section.is_code() {
                self.machine.code_padding
            } else {
                0
            };
            image.bytes.resize(offset as usize, padding);
            image.bytes.extend_from_slice(bytes);
            image.bytes.resize(image.size as usize, 0);
        }
        Extent {
            section: fragment.section,
            offset,
            size,
        }
    }

    fn place_labels(&mut self, fragment: &SectionFragment, extent: Extent) {
        if let [CodeSymbol::Label(..), ..] = fragment.labels[..] {
            let entry = if self.file.sections.list[fragment.section].is_mergeable() {
                self.constants.push(extent);
                PoolEntry::Constant(self.constants.len() - 1)
            } else {
                PoolEntry::Fixed(extent)
            };
            for &label in &fragment.labels {
                if let CodeSymbol::Label(..) = label {
                    self.pools.insert(label, entry);
                }
            }
        }
        for &symbol in &fragment.labels {
            self.symbols.set(symbol, Some(extent));
        }
        if let Payload::Code(function) = &fragment.payload
            && function.part.kind == PartKind::Hot
        {
            for &(offset, mark) in &function.code.marks {
                if let Mark::Global(label) = mark {
                    self.symbols
                        .set(CodeSymbol::Global(label), Some(extent.at(offset.into())));
                }
            }
        }
    }

    fn resolve_fields(&mut self, fragment: &SectionFragment, start: Extent) {
        match &fragment.payload {
            Payload::Code(function) => {
                let part = function.part;
                for field in &function.code.relocations {
                    if !part.holds(field.offset) {
                        continue;
                    }
                    let place = start.at((field.offset - part.start).into());
                    self.relocate(
                        place,
                        field.kind,
                        Anchor::Symbol(field.symbol),
                        field.addend,
                    );
                }
            }
            Payload::Data(data) => {
                for fixup in &data.fixups {
                    self.resolve_fixup(start.at(fixup.offset), fixup);
                }
            }
            Payload::Producer => {}
        }
    }

    fn resolve_fixup(&mut self, field: Extent, fixup: &Fixup) {
        let machine = self.machine;
        let Fixup { target, addend, .. } = *fixup;
        match fixup.kind {
            FixupKind::Address if fixup.size == 8 => {
                self.relocate(field, machine.absolute64, target, addend)
            }
            FixupKind::Address => self.relocate(field, machine.absolute32, target, addend),
            FixupKind::ThreadOffset => {
                let kind = machine.thread_offset64.expect("it was asked for first");
                self.relocate(field, kind, target, addend);
            }
            FixupKind::FromField => self.relocate(field, machine.relative32, target, addend),
            // target - start = (target - field) + (field - start)
            FixupKind::FromFragment => self.relocate(
                field,
                machine.relative32,
                target,
                addend + fixup.offset as i64,
            ),
            FixupKind::From(origin) => {
                let offset_of = |anchor| self.place_of(anchor).map_or(0, |place| place.offset);
                let distance = offset_of(target).wrapping_sub(offset_of(origin));
                let value = distance.wrapping_add_signed(addend).to_le_bytes();
                let size = usize::from(fixup.size);
                let bytes = &mut self.sections[field.section].bytes[field.offset as usize..];
                bytes[..size].copy_from_slice(&value[..size]);
            }
        }
    }

    /// Where this unit has put an anchor, if anywhere.
    fn place_of(&self, anchor: Anchor) -> Option<Extent> {
        match anchor {
            Anchor::Symbol(label @ CodeSymbol::Label(..)) => Some(match self.pools[&label] {
                PoolEntry::Fixed(extent) => extent,
                PoolEntry::Constant(index) => self.constants[index],
            }),
            Anchor::Symbol(symbol) => self.symbols.get(symbol),
            Anchor::Code(function, offset) => {
                if let Some(cold) = self.cold_parts.get(&function)
                    && offset >= cold.start
                {
                    return Some(cold.extent.at((offset - cold.start).into()));
                }
                let start = self.symbols.get(CodeSymbol::Global(function))?;
                Some(start.at(offset.into()))
            }
            Anchor::Fragment(fragment) => Some(self.fragments[fragment]),
            Anchor::Data(fragment, offset) => Some(self.fragments[fragment].at(offset.into())),
            Anchor::Section(section) => Some(Extent {
                section,
                offset: 0,
                size: 0,
            }),
        }
    }

    /// The symbol by which the linker must find an anchor, unless its section and offset will do.
    fn symbol_for_linker(&self, anchor: Anchor) -> Option<LinkTarget> {
        let Anchor::Symbol(symbol) = anchor else {
            return None;
        };
        let Some(info) = self.file.symbols.get(symbol) else {
            return match self.pools[&symbol] {
                PoolEntry::Constant(index) => Some(LinkTarget::Constant(index)),
                PoolEntry::Fixed(_) => None,
            };
        };
        let is_private = info.binding == SymbolBinding::Local || !info.is_named;
        let has_place = self.symbols.get(symbol).is_some();
        let is_plain_address = !matches!(
            info.kind,
            SymbolKind::ThreadLocal | SymbolKind::IndirectFunction
        );
        if is_private && has_place && is_plain_address {
            return None;
        }
        Some(LinkTarget::Symbol(symbol))
    }

    /// Fills in a field by a relocation of this `kind`, or leaves that to the linker.
    fn relocate(&mut self, field: Extent, kind: u32, anchor: Anchor, mut addend: i64) {
        if let Anchor::Symbol(symbol) = anchor
            && let Some(info) = self.file.symbols.get(symbol)
            && info.origin == SymbolOrigin::Dropped
        {
            return;
        }
        let target = match self.symbol_for_linker(anchor) {
            Some(symbol) => symbol,
            None => {
                let place = self.place_of(anchor).expect("the anchor is in this unit");
                addend = addend.wrapping_add(place.offset as i64);
                if place.section == field.section {
                    let code = &mut self.sections[field.section].bytes[field.offset as usize..];
                    let distance = addend.wrapping_sub(field.offset as i64);
                    let is_filled_in = (self.machine.resolve)(kind, code, distance);
                    if is_filled_in {
                        return;
                    }
                }
                LinkTarget::Section(place.section)
            }
        };
        self.sections[field.section]
            .relocations
            .push(SectionRelocation {
                offset: field.offset,
                kind,
                target,
                addend,
            });
    }
}
