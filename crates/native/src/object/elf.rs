//! Writes an [`Image`] as a relocatable ELF file, with the symbols that it defines and those that it refers to.

use super::image::{Image, Target};
use super::{SectionId, Unit};
use crate::code::{Runtime, Symbol};
use limpide_ir::{Definition, Global, GlobalId, GlobalKind, Linkage, Visibility};
use object::write::elf::{FileHeader, Rel, SectionHeader, Sym, Writer};
use object::{Endianness, elf};

/// A symbol, before the writer has numbered its name and its section.
struct Entry<'a> {
    name: &'a [u8],
    section: Option<SectionId>,
    sym: Sym,
}

impl<'a> Entry<'a> {
    fn new(name: &'a [u8], binding: u8, kind: u8) -> Entry<'a> {
        let st_info = binding << 4 | kind;
        let sym = Sym { name: None, section: None, st_info, st_other: 0, st_shndx: 0, st_value: 0, st_size: 0 };
        Entry { name, section: None, sym }
    }

    fn is_local(&self) -> bool {
        self.sym.st_info >> 4 == elf::STB_LOCAL
    }
}

/// The file's name comes first, then the sections, the local symbols and the others.
struct SymbolTable<'a> {
    entries: Vec<Entry<'a>>,
    /// By global, and then by runtime function: the symbol's number.
    numbers: Vec<u32>,
}

const FIRST_SECTION_SYMBOL: u32 = 2;

impl<'a> SymbolTable<'a> {
    fn new(unit: &Unit<'a>, image: &Image) -> SymbolTable<'a> {
        let globals = &unit.module.globals;
        let mut table = SymbolTable { entries: Vec::new(), numbers: vec![0; globals.len() + Runtime::ALL.len()] };
        let mut is_used = vec![false; table.numbers.len()];
        for relocation in image.sections.iter().flat_map(|section| &section.relocations) {
            if let Target::Symbol(symbol) = relocation.target {
                is_used[table.key(symbol)] = true;
            }
        }
        table.entries.push(Entry::new(unit.options.source_file_name().as_bytes(), elf::STB_LOCAL, elf::STT_FILE));
        table.entries[0].sym.st_shndx = elf::SHN_ABS;
        for section in image.sections.indices() {
            table.entries.push(Entry { section: Some(section), ..Entry::new(b"", elf::STB_LOCAL, elf::STT_SECTION) });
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
            let (key, name) = (table.key(Symbol::Runtime(runtime)), runtime.name().as_bytes());
            if is_used[key] {
                match table.entries.iter().position(|entry| entry.name == name && !entry.is_local()) {
                    Some(index) => table.numbers[key] = index as u32 + 1,
                    None => table.add(key, Entry::new(name, elf::STB_GLOBAL, elf::STT_NOTYPE)),
                }
            }
        }
        table
    }

    /// Disassemblers go by these, and so does a linker that works round a processor's errata.
    fn add_mapping_symbols(&mut self, unit: &Unit, image: &Image) {
        let mut in_code = None;
        for (code, place) in unit.functions.iter().filter_map(|code| Some((code, image.places[code.global]?))) {
            let mut mark = |name, offset| {
                let mut entry = Entry::new(name, elf::STB_LOCAL, elf::STT_NOTYPE);
                (entry.section, entry.sym.st_value) = (Some(place.section), offset);
                self.entries.push(entry);
            };
            if in_code.replace(place.section) != Some(place.section) {
                mark(b"$x", place.offset);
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

    fn number(&self, target: Target) -> u32 {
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
    let mut entry = Entry::new(global.name.map_or(b"", |name| unit.module.names.bytes(name)), binding, kind);
    entry.sym.st_other = match global.visibility {
        Visibility::Protected if binding != elf::STB_LOCAL => elf::STV_PROTECTED,
        Visibility::Hidden if binding != elf::STB_LOCAL => elf::STV_HIDDEN,
        _ => elf::STV_DEFAULT,
    };
    if let Some(place) = place {
        (entry.section, entry.sym.st_value, entry.sym.st_size) = (Some(place.section), place.offset, place.size);
    } else if let Some(size) = common_size(global) {
        (entry.sym.st_shndx, entry.sym.st_value, entry.sym.st_size) = (elf::SHN_COMMON, global.align.into(), size);
    }
    entry
}

/// Sections need no more alignment than this within the file.
const FILE_ALIGN: usize = 8;

pub fn write(unit: &Unit, image: &Image) -> Vec<u8> {
    let mut symbols = SymbolTable::new(unit, image);
    let relocation_names: Vec<String> =
        image.sections.iter().map(|filled| format!(".rela{}", filled.section.name)).collect();
    let mut file = Vec::new();
    let mut writer = Writer::new(Endianness::Little, true, &mut file);

    // The writer wants to hear of everything first, and then to be given it in the same order.
    writer.reserve_file_header();
    let mut headers = Vec::new();
    for (filled, relocation_name) in image.sections.iter().zip(&relocation_names) {
        let index = writer.reserve_section_index();
        let is_merged = filled.section.flags & elf::SHF_MERGE != 0;
        let header = SectionHeader {
            name: Some(writer.add_section_name(filled.section.name.as_bytes())),
            sh_type: filled.section.kind,
            sh_flags: filled.section.flags.into(),
            sh_addr: 0,
            sh_offset: writer.reserve(filled.bytes.len(), FILE_ALIGN) as u64,
            sh_size: filled.size,
            sh_link: 0,
            sh_info: 0,
            sh_addralign: filled.align.into(),
            sh_entsize: is_merged.into(),
        };
        let relocations = (!filled.relocations.is_empty()).then(|| {
            writer.reserve_section_index();
            let name = writer.add_section_name(relocation_name.as_bytes());
            (name, writer.reserve_relocations(filled.relocations.len(), true))
        });
        headers.push((index, header, relocations));
    }
    writer.reserve_null_symbol_index();
    for Entry { name, section, sym } in &mut symbols.entries {
        sym.section = section.map(|section| headers[section.index()].0);
        sym.name = (!name.is_empty()).then(|| writer.add_string(name));
        writer.reserve_symbol_index(sym.section);
    }
    let symtab = writer.reserve_symtab_section_index();
    writer.reserve_symtab();
    if writer.symtab_shndx_needed() {
        writer.reserve_symtab_shndx_section_index();
    }
    writer.reserve_symtab_shndx();
    writer.reserve_strtab_section_index();
    writer.reserve_strtab();
    writer.reserve_shstrtab_section_index();
    writer.reserve_shstrtab();
    writer.reserve_section_headers();

    let e_machine = unit.machine.elf_machine;
    let header = FileHeader {
        os_abi: elf::ELFOSABI_NONE,
        abi_version: 0,
        e_type: elf::ET_REL,
        e_machine,
        e_entry: 0,
        e_flags: 0,
    };
    writer.write_file_header(&header).expect("a vector takes any bytes");
    for filled in &image.sections {
        writer.write_align(FILE_ALIGN);
        writer.write(&filled.bytes);
        if !filled.relocations.is_empty() {
            writer.write_align_relocation();
        }
        for field in &filled.relocations {
            let r_sym = symbols.number(field.target);
            writer.write_relocation(
                true,
                &Rel { r_offset: field.offset, r_sym, r_type: field.kind, r_addend: field.addend },
            );
        }
    }
    writer.write_null_symbol();
    symbols.entries.iter().for_each(|entry| writer.write_symbol(&entry.sym));
    writer.write_symtab_shndx();
    writer.write_strtab();
    writer.write_shstrtab();
    writer.write_null_section_header();
    for (filled, (index, header, relocations)) in image.sections.iter().zip(headers) {
        writer.write_section_header(&header);
        if let Some((name, offset)) = relocations {
            writer.write_relocation_section_header(name, index, symtab, offset, filled.relocations.len(), true);
        }
    }
    writer.write_symtab_section_header(symbols.entries.partition_point(Entry::is_local) as u32 + 1);
    writer.write_symtab_shndx_section_header();
    writer.write_strtab_section_header();
    writer.write_shstrtab_section_header();
    file
}
