//! Writes an [`Image`] as a relocatable ELF file.
//!
//! The writer wants to hear of everything first, and then to be given it in the same order.

use super::Unit;
use super::image::Image;
use super::symbols::{Entry, SymbolTable};
use object::write::elf::{FileHeader, Rel, SectionHeader, Writer};
use object::{Endianness, elf};

/// Sections need no more alignment than this within the file.
const FILE_ALIGN: usize = 8;

pub fn write(unit: &Unit, image: &Image) -> Vec<u8> {
    let mut symbols = SymbolTable::new(unit, image);
    let relocation_names: Vec<String> = image
        .sections
        .iter()
        .map(|filled| format!(".rela{}", filled.section.name))
        .collect();
    let mut file = Vec::new();
    let mut writer = Writer::new(Endianness::Little, true, &mut file);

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
            (
                name,
                writer.reserve_relocations(filled.relocations.len(), true),
            )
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
    // GNU ld heeds the flag only in a file that says it uses GNU's extensions.
    let retains = image
        .sections
        .iter()
        .any(|filled| filled.section.flags & elf::SHF_GNU_RETAIN != 0);
    let header = FileHeader {
        os_abi: if retains {
            elf::ELFOSABI_GNU
        } else {
            elf::ELFOSABI_NONE
        },
        abi_version: 0,
        e_type: elf::ET_REL,
        e_machine,
        e_entry: 0,
        e_flags: 0,
    };
    writer
        .write_file_header(&header)
        .expect("a vector takes any bytes");
    write_contents(&mut writer, image, &symbols);
    writer.write_null_symbol();
    symbols
        .entries
        .iter()
        .for_each(|entry| writer.write_symbol(&entry.sym));
    writer.write_symtab_shndx();
    writer.write_strtab();
    writer.write_shstrtab();
    writer.write_null_section_header();
    for (filled, (index, header, relocations)) in image.sections.iter().zip(headers) {
        writer.write_section_header(&header);
        if let Some((name, offset)) = relocations {
            writer.write_relocation_section_header(
                name,
                index,
                symtab,
                offset,
                filled.relocations.len(),
                true,
            );
        }
    }
    writer.write_symtab_section_header(symbols.entries.partition_point(Entry::is_local) as u32 + 1);
    writer.write_symtab_shndx_section_header();
    writer.write_strtab_section_header();
    writer.write_shstrtab_section_header();
    file
}

/// The bytes of each section, followed by its relocations.
fn write_contents(writer: &mut Writer, image: &Image, symbols: &SymbolTable) {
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
                &Rel {
                    r_offset: field.offset,
                    r_sym,
                    r_type: field.kind,
                    r_addend: field.addend,
                },
            );
        }
    }
}
