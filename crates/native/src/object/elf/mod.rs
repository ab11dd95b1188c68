//! Writes an [`Image`] as a relocatable ELF file.
//!
//! ```text
//!     file header | each section, then its relocations | symbols | names | section headers
//! ```
//!
//! The `object` crate's writer wants room reserved for everything first, and then to be given it in the same order.

mod symbol_table;

use super::CompiledUnit;
use super::fragment::ObjectFile;
use super::image::{Image, SectionImage};
use super::sections::{Section, SectionId};
use super::symbols::{SymbolInfo, SymbolKind};
use index_vec::IndexVec;
use object::write::StringId;
use object::write::elf::{FileHeader, Rel, SectionHeader, SectionIndex, Writer};
use object::{Endianness, elf};
use symbol_table::{ElfSymbol, ElfSymbolTable};

/// Sections need no more alignment than this within the file.
const FILE_ALIGN: usize = 8;
const IS_64_BIT: bool = true;
/// Relocations carry their addends.
const IS_RELA: bool = true;

/// Where in the file a section will be.
struct ReservedSection {
    index: SectionIndex,
    header: SectionHeader,
    relocations: Option<ReservedRelocations>,
}

struct ReservedRelocations {
    name: StringId,
    offset: usize,
}

pub fn write(unit: &CompiledUnit, file: &ObjectFile, image: &Image) -> Vec<u8> {
    let sections = &file.sections.list;
    let mut symbols = ElfSymbolTable::new(unit, file, image);
    let relocation_names: IndexVec<SectionId, String> = sections
        .iter()
        .map(|section| format!(".rela{}", section.name))
        .collect();
    let mut bytes = Vec::new();
    let mut writer = Writer::new(Endianness::Little, IS_64_BIT, &mut bytes);

    writer.reserve_file_header();
    let mut reserved: IndexVec<SectionId, ReservedSection> = IndexVec::new();
    for (id, section) in sections.iter_enumerated() {
        let contents = &image.sections[id];
        reserved.push(reserve_section(
            &mut writer,
            section,
            contents,
            &relocation_names[id],
        ));
    }
    writer.reserve_null_symbol_index();
    for ElfSymbol { name, section, sym } in &mut symbols.entries {
        sym.section = section.map(|section| reserved[section].index);
        if !name.is_empty() {
            sym.name = Some(writer.add_string(name));
        }
        writer.reserve_symbol_index(sym.section);
    }
    let symtab = reserve_tables(&mut writer);

    writer
        .write_file_header(&file_header(unit, file))
        .expect("a vector takes any bytes");
    for contents in &image.sections {
        write_section(&mut writer, contents, &symbols);
    }
    writer.write_null_symbol();
    for entry in &symbols.entries {
        writer.write_symbol(&entry.sym);
    }
    writer.write_symtab_shndx();
    writer.write_strtab();
    writer.write_shstrtab();

    writer.write_null_section_header();
    for (section, contents) in reserved.iter().zip(&image.sections) {
        writer.write_section_header(&section.header);
        if let Some(ReservedRelocations { name, offset }) = section.relocations {
            let count = contents.relocations.len();
            writer.write_relocation_section_header(
                name,
                section.index,
                symtab,
                offset,
                count,
                IS_RELA,
            );
        }
    }
    let locals_with_null = symbols.entries.partition_point(ElfSymbol::is_local) + 1;
    writer.write_symtab_section_header(locals_with_null as u32);
    writer.write_symtab_shndx_section_header();
    writer.write_strtab_section_header();
    writer.write_shstrtab_section_header();
    bytes
}

fn reserve_section<'a>(
    writer: &mut Writer<'a>,
    section: &'a Section,
    contents: &SectionImage,
    relocation_name: &'a str,
) -> ReservedSection {
    let index = writer.reserve_section_index();
    let header = SectionHeader {
        name: Some(writer.add_section_name(section.name.as_bytes())),
        sh_type: section.kind,
        sh_flags: section.flags.into(),
        sh_addr: 0,
        sh_offset: writer.reserve(contents.bytes.len(), FILE_ALIGN) as u64,
        sh_size: contents.size,
        sh_link: 0,
        sh_info: 0,
        sh_addralign: contents.align.into(),
        sh_entsize: section.entry_size.into(),
    };
    let mut relocations = None;
    if !contents.relocations.is_empty() {
        writer.reserve_section_index();
        relocations = Some(ReservedRelocations {
            name: writer.add_section_name(relocation_name.as_bytes()),
            offset: writer.reserve_relocations(contents.relocations.len(), IS_RELA),
        });
    }
    ReservedSection {
        index,
        header,
        relocations,
    }
}

/// Reserves the tables of symbols, names and sections, and gives the index of the first.
fn reserve_tables(writer: &mut Writer) -> SectionIndex {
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
    symtab
}

fn file_header(unit: &CompiledUnit, file: &ObjectFile) -> FileHeader {
    // GNU ld heeds these only in a file that says it uses GNU's extensions.
    let is_retained = |section: &Section| section.flags & elf::SHF_GNU_RETAIN != 0;
    let is_indirect = |info: &SymbolInfo| info.kind == SymbolKind::IndirectFunction;
    let is_gnu = file.sections.list.iter().any(is_retained) || file.symbols.iter().any(is_indirect);
    let os_abi = if is_gnu {
        elf::ELFOSABI_GNU
    } else {
        elf::ELFOSABI_NONE
    };
    FileHeader {
        os_abi,
        abi_version: 0,
        e_type: elf::ET_REL,
        e_machine: unit.machine.elf_machine,
        e_entry: 0,
        e_flags: 0,
    }
}

/// The bytes of a section, followed by its relocations.
fn write_section(writer: &mut Writer, contents: &SectionImage, symbols: &ElfSymbolTable) {
    writer.write_align(FILE_ALIGN);
    writer.write(&contents.bytes);
    if !contents.relocations.is_empty() {
        writer.write_align_relocation();
    }
    for field in &contents.relocations {
        let relocation = Rel {
            r_offset: field.offset,
            r_sym: symbols.number(field.target),
            r_type: field.kind,
            r_addend: field.addend,
        };
        writer.write_relocation(IS_RELA, &relocation);
    }
}
