//! The symbol table of an ELF file: what the unit defines, and what it refers to.

use super::image::{Image, Target};
use super::{SectionId, Unit, patching};
use crate::code::{Runtime, Symbol};
use limpide_ir::{Definition, Global, GlobalId, GlobalKind, Linkage, Visibility};
use object::elf;
use object::write::elf::Sym;

/// A symbol, before the writer has numbered its name and its section.
pub struct Entry<'a> {
    pub name: &'a [u8],
    pub section: Option<SectionId>,
    pub sym: Sym,
}

impl<'a> Entry<'a> {
    fn new(name: &'a [u8], binding: u8, kind: u8) -> Entry<'a> {
        let st_info = binding << 4 | kind;
        let sym = Sym {
            name: None,
            section: None,
            st_info,
            st_other: 0,
            st_shndx: 0,
            st_value: 0,
            st_size: 0,
        };
        Entry {
            name,
            section: None,
            sym,
        }
    }

    pub fn is_local(&self) -> bool {
        self.sym.st_info >> 4 == elf::STB_LOCAL
    }
}

/// The file's name comes first, then the sections, the local symbols and the others.
pub struct SymbolTable<'a> {
    pub entries: Vec<Entry<'a>>,
    /// By global, and then by runtime function: the symbol's number.
    numbers: Vec<u32>,
}

const FIRST_SECTION_SYMBOL: u32 = 2;

impl<'a> SymbolTable<'a> {
    pub fn new(unit: &Unit<'a>, image: &Image) -> SymbolTable<'a> {
        let globals = &unit.module.globals;
        let mut table = SymbolTable {
            entries: Vec::new(),
            numbers: vec![0; globals.len() + Runtime::ALL.len()],
        };
        let mut is_used = vec![false; table.numbers.len()];
        for relocation in image
            .sections
            .iter()
            .flat_map(|section| &section.relocations)
        {
            if let Target::Symbol(symbol) = relocation.target {
                is_used[table.key(symbol)] = true;
            }
        }
        table.entries.push(Entry::new(
            unit.options.source_file_name().as_bytes(),
            elf::STB_LOCAL,
            elf::STT_FILE,
        ));
        table.entries[0].sym.st_shndx = elf::SHN_ABS;
        for section in image.sections.indices() {
            table.entries.push(Entry {
                section: Some(section),
                ..Entry::new(b"", elf::STB_LOCAL, elf::STT_SECTION)
            });
        }
        if unit.machine.has_mapping_symbols {
            table.add_mapping_symbols(unit, image);
        }
        for is_local in [true, false] {
            for (id, global) in globals.iter_enumerated() {
                let is_placed = image.places[id].is_some();
                let is_defined = is_placed || common_size(global).is_some();
                let is_wanted = is_used[id.index()] || is_defined && global.name.is_some();
                if is_wanted && is_local == (is_placed && global.linkage == Linkage::Internal) {
                    table.add(id.index(), entry_of(unit, image, id));
                }
            }
        }
        for runtime in Runtime::ALL {
            let (key, name) = (
                table.key(Symbol::Runtime(runtime)),
                runtime.name().as_bytes(),
            );
            if is_used[key] {
                match table
                    .entries
                    .iter()
                    .position(|entry| entry.name == name && !entry.is_local())
                {
                    Some(index) => table.numbers[key] = index as u32 + 1,
                    None => table.add(key, runtime_entry(image, runtime)),
                }
            }
        }
        table
    }

    /// Disassemblers go by these, and so does a linker that works round a processor's errata.
    fn add_mapping_symbols(&mut self, unit: &Unit, image: &Image) {
        let mut in_code = None;
        for (code, place) in unit
            .functions
            .iter()
            .filter_map(|code| Some((code, image.places[code.global]?)))
        {
            let mut mark = |name, offset| {
                let mut entry = Entry::new(name, elf::STB_LOCAL, elf::STT_NOTYPE);
                (entry.section, entry.sym.st_value) = (Some(place.section), offset);
                self.entries.push(entry);
            };
            if in_code.replace(place.section) != Some(place.section) {
                mark(
                    b"$x",
                    place.offset - patching::prefix(unit, code).len() as u64,
                );
            }
            if code.body.len() as u64 > place.size {
                mark(b"$d", place.offset + place.size);
                in_code = None;
            }
        }
    }

    fn add(&mut self, key: usize, entry: Entry<'a>) {
        self.entries.push(entry);
        self.numbers[key] = self.entries.len() as u32;
    }

    fn key(&self, symbol: Symbol) -> usize {
        match symbol {
            Symbol::Global(global) => global.index(),
            Symbol::Runtime(runtime) => self.numbers.len() - Runtime::ALL.len() + runtime as usize,
        }
    }

    pub fn number(&self, target: Target) -> u32 {
        match target {
            Target::Symbol(symbol) => self.numbers[self.key(symbol)],
            Target::Section(section) => FIRST_SECTION_SYMBOL + section.raw(),
        }
    }
}

pub fn common_size(global: &Global) -> Option<u64> {
    match &global.definition {
        Definition::Data(data) if global.linkage == Linkage::Common => Some(data.size),
        _ => None,
    }
}

fn runtime_entry(image: &Image, runtime: Runtime) -> Entry<'static> {
    let name = runtime.name().as_bytes();
    let Some(&(_, section)) = image.helpers.iter().find(|helper| helper.0 == runtime) else {
        return Entry::new(name, elf::STB_GLOBAL, elf::STT_NOTYPE);
    };
    let mut entry = Entry::new(name, elf::STB_WEAK, elf::STT_FUNC);
    entry.section = Some(section);
    entry.sym.st_other = elf::STV_HIDDEN;
    entry.sym.st_size = image.sections[section].size;
    entry
}

fn entry_of<'a>(unit: &Unit<'a>, image: &Image, id: GlobalId) -> Entry<'a> {
    let (global, place) = (&unit.module.globals[id], image.places[id]);
    let binding = match global.linkage {
        Linkage::Internal if place.is_some() => elf::STB_LOCAL,
        Linkage::Weak => elf::STB_WEAK,
        _ => elf::STB_GLOBAL,
    };
    let kind = match global.kind {
        GlobalKind::ThreadLocal => elf::STT_TLS,
        GlobalKind::Function if place.is_some() => elf::STT_FUNC,
        GlobalKind::Data if global.is_defined() => elf::STT_OBJECT,
        _ => elf::STT_NOTYPE,
    };
    let mut entry = Entry::new(
        global
            .name
            .map_or(b"", |name| unit.module.names.bytes(name)),
        binding,
        kind,
    );
    entry.sym.st_other = match global.visibility {
        Visibility::Protected if binding != elf::STB_LOCAL => elf::STV_PROTECTED,
        Visibility::Hidden if binding != elf::STB_LOCAL => elf::STV_HIDDEN,
        _ => elf::STV_DEFAULT,
    };
    if let Some(place) = place {
        (entry.section, entry.sym.st_value, entry.sym.st_size) =
            (Some(place.section), place.offset, place.size);
    } else if let Some(size) = common_size(global) {
        (entry.sym.st_shndx, entry.sym.st_value, entry.sym.st_size) =
            (elf::SHN_COMMON, global.align.into(), size);
    }
    entry
}
