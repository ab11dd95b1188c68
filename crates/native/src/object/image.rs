//! The bytes and relocations of every section, and the place of every definition.

use super::dwarf::{self, Fields};
use super::{PRODUCER, Section, SectionId, Sections, Unit, exceptions, patching, unwind};
use crate::code::{FunctionCode, Mark, Runtime, Symbol};
use gimli::write::RelocationTarget;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{Data, DataRefKind, Definition, GlobalId, GlobalKind, Linkage};
use object::elf;

#[derive(Clone, Copy)]
pub struct Place {
    pub section: SectionId,
    pub offset: u64,
    pub size: u64,
}

#[derive(Clone, Copy)]
pub enum Target {
    Symbol(Symbol),
    Section(SectionId),
}

pub struct Relocation {
    pub offset: u64,
    pub kind: u32,
    pub target: Target,
    pub addend: i64,
}

pub struct Filled {
    pub section: Section,
    pub bytes: Vec<u8>,
    /// More than the bytes, in a section of zeros.
    pub size: u64,
    pub align: u32,
    pub relocations: Vec<Relocation>,
}

impl Filled {
    fn new(section: Section, bytes: Vec<u8>, align: u32) -> Filled {
        Filled {
            section,
            size: bytes.len() as u64,
            bytes,
            align,
            relocations: Vec::new(),
        }
    }

    /// Adds `size` bytes that start with `bytes`, and gives their offset.
    fn append(&mut self, bytes: &[u8], size: u64, align: u32, padding: u8) -> u64 {
        let offset = self
            .size
            .checked_next_multiple_of(align.max(1).into())
            .unwrap_or(u64::MAX);
        (self.size, self.align) = (offset.saturating_add(size), self.align.max(align));
        if !self.section.takes_no_room() {
            self.bytes.resize(offset as usize, padding);
            self.bytes.extend_from_slice(bytes);
            self.bytes.resize(self.size as usize, 0);
        }
        offset
    }
}

pub struct Image<'a> {
    unit: &'a Unit<'a>,
    pub sections: IndexVec<SectionId, Filled>,
    pub places: IndexVec<GlobalId, Option<Place>>,
    /// Each has a section of its own.
    pub helpers: Vec<(Runtime, SectionId)>,
    /// The call sites, and after that section the one with the pointer to the personality routine.
    exception_tables: Option<SectionId>,
}

impl<'a> Image<'a> {
    pub fn build(unit: &'a Unit<'a>, assigned: Sections) -> Image<'a> {
        let globals = &unit.module.globals;
        let sections = assigned
            .list
            .into_iter()
            .map(|section| Filled::new(section, Vec::new(), 1))
            .collect();
        let mut image = Image {
            unit,
            sections,
            places: index_vec![None; globals.len()],
            helpers: Vec::new(),
            exception_tables: None,
        };
        let functions = || {
            unit.functions
                .iter()
                .filter_map(|code| Some((code, assigned.of_global[code.global]?)))
        };
        let variables = || {
            globals
                .iter_enumerated()
                .filter_map(|(id, global)| match &global.definition {
                    Definition::Data(data) => Some((id, data, assigned.of_global[id]?)),
                    _ => None,
                })
        };

        functions().for_each(|(code, section)| image.place_function(code, section));
        for (id, data, section) in variables() {
            let offset =
                image.sections[section].append(&data.bytes, data.size, globals[id].align, 0);
            image.places[id] = Some(Place {
                section,
                offset,
                size: data.size,
            });
        }
        image.place_labels_and_aliases();

        functions().for_each(|(code, _)| image.relocate_function(code));
        variables().for_each(|(id, data, _)| image.relocate_data(id, data));
        for &(section, function) in &assigned.initializers {
            let offset = image.sections[section].append(&[], 8, 8, 0);
            image.relocate(
                section,
                offset,
                unit.machine.absolute64,
                Symbol::Global(function),
                0,
            );
        }
        for (runtime, section, bytes) in unit.helpers() {
            let section = image.sections.push(Filled::new(section, bytes.into(), 16));
            image.helpers.push((runtime, section));
        }
        image.add_patch_table(functions().map(|(code, _)| code));
        image.add_descriptions(
            &functions().map(|(code, _)| code).collect::<Vec<_>>(),
            &assigned.of_global,
        );
        image
    }

    fn place_function(&mut self, code: &FunctionCode, section: SectionId) {
        let padding = self.unit.machine.code_padding;
        if code.settings.patchable_entry.before > 0 {
            let prefix = patching::prefix(self.unit, code);
            self.sections[section].append(&prefix, prefix.len() as u64, code.align, padding);
        }
        let start =
            self.sections[section].append(&code.body, code.body.len() as u64, code.align, padding);
        self.places[code.global] = Some(Place {
            section,
            offset: start,
            size: code.pool_start.into(),
        });
        for &(offset, mark) in &code.marks {
            if let Mark::Global(label) = mark {
                self.places[label] = Some(Place {
                    section,
                    offset: start + u64::from(offset),
                    size: 0,
                });
            }
        }
    }

    fn place_labels_and_aliases(&mut self) {
        for (id, global) in self.unit.module.globals.iter_enumerated() {
            if let GlobalKind::Label { function } = global.kind {
                self.places[id] = self.places[id].or(self.places[function]);
            } else if let Definition::Alias(_) = global.definition {
                self.places[id] = self.places[self.unit.aliased(id)];
            }
        }
    }

    fn place_of(&self, global: GlobalId) -> Place {
        self.places[global].expect("the global has been placed")
    }

    fn relocate_function(&mut self, code: &FunctionCode) {
        let Place {
            section,
            offset: start,
            ..
        } = self.place_of(code.global);
        for field in &code.relocations {
            self.relocate(
                section,
                start + u64::from(field.offset),
                field.kind,
                field.symbol,
                field.addend,
            );
        }
    }

    fn relocate_data(&mut self, global: GlobalId, data: &Data) {
        let Place {
            section,
            offset: start,
            ..
        } = self.place_of(global);
        for field in &data.refs {
            let offset = start + field.offset;
            match field.kind {
                DataRefKind::Pointer => {
                    self.relocate(
                        section,
                        offset,
                        self.unit.machine.absolute64,
                        Symbol::Global(field.target),
                        field.addend,
                    );
                }
                DataRefKind::LabelDistance { from, bytes } => {
                    // Labels of a function that was dropped have no place, and nothing jumps to them.
                    let [to, from] = [field.target, from]
                        .map(|label| self.places[label].map_or(0, |place| place.offset));
                    let distance = to
                        .wrapping_sub(from)
                        .wrapping_add_signed(field.addend)
                        .to_le_bytes();
                    self.sections[section].bytes[offset as usize..][..bytes.into()]
                        .copy_from_slice(&distance[..bytes.into()]);
                }
            }
        }
    }

    /// Leaves the linker only what cannot be settled here.
    fn relocate(
        &mut self,
        section: SectionId,
        offset: u64,
        kind: u32,
        symbol: Symbol,
        addend: i64,
    ) {
        let mut relocation = Relocation {
            offset,
            kind,
            target: Target::Symbol(symbol),
            addend,
        };
        if let Symbol::Global(id) = symbol
            && let global = &self.unit.module.globals[id]
            && (global.linkage == Linkage::Internal || global.name.is_none())
            && global.kind != GlobalKind::ThreadLocal
        {
            let Some(place) = self.places[id] else {
                let is_dropped_label = matches!(global.kind, GlobalKind::Label { .. });
                return self.sections[section]
                    .relocations
                    .extend((!is_dropped_label).then_some(relocation));
            };
            (relocation.target, relocation.addend) = (
                Target::Section(place.section),
                addend.wrapping_add(place.offset as i64),
            );
            let field = &mut self.sections[section].bytes[offset as usize..];
            if place.section == section
                && (self.unit.machine.resolve)(kind, field, relocation.addend - offset as i64)
            {
                return;
            }
        }
        self.sections[section].relocations.push(relocation);
    }

    fn add_patch_table<'c>(&mut self, functions: impl Iterator<Item = &'c FunctionCode>) {
        let mut table = Filled::new(patching::table_section(), Vec::new(), 8);
        for code in functions {
            let Some(room) = patching::room_offset(self.unit, code) else {
                continue;
            };
            let place = self.place_of(code.global);
            let offset = table.append(&[], 8, 8, 0);
            let kind = self.unit.machine.absolute64;
            table.relocations.push(Relocation {
                offset,
                kind,
                target: Target::Section(place.section),
                addend: place.offset as i64 + room,
            });
        }
        if table.size > 0 {
            self.sections.push(table);
        }
    }

    fn add_exception_tables(&mut self, call_sites: Vec<u8>) {
        self.exception_tables = Some(self.sections.push(Filled::new(
            exceptions::call_site_section(),
            call_sites,
            1,
        )));
        let pointer = self.sections.push(Filled::new(
            exceptions::personality_section(),
            vec![0; 8],
            8,
        ));
        self.relocate(
            pointer,
            0,
            self.unit.machine.absolute64,
            Symbol::Runtime(Runtime::Personality),
            0,
        );
    }

    /// Adds the sections that are about the code: for unwinders, debuggers and the linker.
    fn add_descriptions(
        &mut self,
        functions: &[&FunctionCode],
        placed: &IndexVec<GlobalId, Option<SectionId>>,
    ) {
        let mut described = Vec::new();
        let mut call_sites = Vec::new();
        if let Some(table) = unwind::table(self.unit, functions, &mut call_sites) {
            described.push((unwind::section(self.unit), table));
        }
        if !call_sites.is_empty() {
            self.add_exception_tables(call_sites);
        }
        if self.unit.options.debug {
            described.extend(dwarf::describe(self.unit, placed, true).sections);
        }
        let (first, names) = (
            self.sections.next_idx(),
            described
                .iter()
                .map(|section| section.0)
                .collect::<Vec<_>>(),
        );
        for (name, fields) in described {
            self.add_description(name, fields, |name| {
                first + names.iter().take_while(|&&other| other != name).count()
            });
        }
        self.sections.extend(
            self.unit
                .property_note()
                .map(|(section, bytes)| Filled::new(section, bytes, 8)),
        );
        if !self.unit.options.omits_ident {
            let comment = Section::new(".comment".into(), elf::SHF_MERGE | elf::SHF_STRINGS);
            self.sections
                .push(Filled::new(comment, format!("\0{PRODUCER}\0").into(), 1));
        }
        self.sections.extend(
            self.unit
                .recorded_flags()
                .map(|(section, text)| Filled::new(section, text, 1)),
        );
        self.sections.push(Filled::new(
            Section::new(".note.GNU-stack".into(), 0),
            Vec::new(),
            1,
        ));
    }

    fn add_description(
        &mut self,
        name: gimli::SectionId,
        fields: Fields,
        find: impl Fn(gimli::SectionId) -> SectionId,
    ) {
        let (module, machine) = (self.unit.module, self.unit.machine);
        let align = if matches!(
            name,
            gimli::SectionId::EhFrame | gimli::SectionId::DebugFrame
        ) {
            8
        } else {
            1
        };
        let mut filled = Filled::new(
            Section::new(name.name().into(), dwarf::flags(name)),
            fields.bytes.into_vec(),
            align,
        );
        for field in fields.relocations {
            let absolute = if field.size == 8 {
                machine.absolute64
            } else {
                machine.absolute32
            };
            let kind = if field.eh_pe.is_some() {
                machine.relative32
            } else {
                absolute
            };
            let (kind, target, start) = match field.target {
                RelocationTarget::Section(name) => (kind, Target::Section(find(name)), 0),
                RelocationTarget::Symbol(exceptions::CALL_SITES)
                    if let Some(tables) = self.exception_tables =>
                {
                    (kind, Target::Section(tables), 0)
                }
                RelocationTarget::Symbol(exceptions::PERSONALITY_POINTER)
                    if let Some(tables) = self.exception_tables =>
                {
                    (kind, Target::Section(tables + 1), 0)
                }
                RelocationTarget::Symbol(index) => {
                    match (GlobalId::new(index), self.places.raw[index]) {
                        (id, _)
                            if let (GlobalKind::ThreadLocal, Some(kind)) =
                                (module.globals[id].kind, machine.thread_offset64) =>
                        {
                            (kind, Target::Symbol(Symbol::Global(id)), 0)
                        }
                        (_, Some(place)) => {
                            (kind, Target::Section(place.section), place.offset as i64)
                        }
                        (id, None) => (kind, Target::Symbol(Symbol::Global(id)), 0),
                    }
                }
            };
            filled.relocations.push(Relocation {
                offset: field.offset as u64,
                kind,
                target,
                addend: start + field.addend,
            });
        }
        self.sections.push(filled);
    }
}
