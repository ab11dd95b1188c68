//! The section that carries a stored unit in an otherwise ordinary ELF object.
//!
//! ```text
//! | the object as it was | section names | section headers | magic, version, stored unit, checksum |
//! ```
//!
//! The checksum covers the whole file. So if a tool has changed the object in any way, the stored unit no longer counts,
//! and the linker gets the machine code.

use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian as LE, U32, U64, elf, pod};

pub const SECTION_NAME: &[u8] = b".limpide.ir";

/// The magic bytes, and the version that `build.rs` derives.
const PREFIX: &[u8] = concat!("limpide IR ", env!("FORMAT_VERSION")).as_bytes();
const CHECKSUM_BYTES: usize = 4;

type Header = elf::FileHeader64<LE>;

/// The object with the section added. There is none if the ELF header has no room to count another section.
pub fn attach(object: &[u8], unit: &[u8]) -> Option<Vec<u8>> {
    let mut header = *Header::parse(object).ok()?;
    let mut sections = header.section_headers(LE, object).ok()?.to_vec();
    let count = u16::try_from(sections.len() + 1).ok()?;
    if count >= elf::SHN_LORESERVE {
        return None;
    }
    let mut file = object.to_vec();

    let names = sections.get_mut(usize::from(header.e_shstrndx.get(LE)))?;
    let old_names = names.data(LE, object).ok()?;
    let new_names = [old_names, SECTION_NAME, &[0]].concat();
    names.sh_offset.set(LE, file.len() as u64);
    names.sh_size.set(LE, new_names.len() as u64);
    file.extend(new_names);

    file.resize(file.len().next_multiple_of(8), 0);
    header.e_shoff.set(LE, file.len() as u64);
    header.e_shnum.set(LE, count);
    let offset = file.len() + usize::from(count) * size_of::<elf::SectionHeader64<LE>>();
    sections.push(elf::SectionHeader64 {
        sh_name: U32::new(LE, old_names.len() as u32),
        sh_type: U32::new(LE, elf::SHT_PROGBITS),
        // The linker leaves it out of the program.
        sh_flags: U64::new(LE, elf::SHF_EXCLUDE.into()),
        sh_addr: U64::new(LE, 0),
        sh_offset: U64::new(LE, offset as u64),
        sh_size: U64::new(LE, (PREFIX.len() + unit.len() + CHECKSUM_BYTES) as u64),
        sh_link: U32::new(LE, 0),
        sh_info: U32::new(LE, 0),
        sh_addralign: U64::new(LE, 1),
        sh_entsize: U64::new(LE, 0),
    });
    file[..size_of::<Header>()].copy_from_slice(pod::bytes_of(&header));
    file.extend_from_slice(pod::bytes_of_slice(&sections));
    file.extend_from_slice(PREFIX);
    file.extend_from_slice(unit);
    file.extend(crc32fast::hash(&file).to_le_bytes());
    Some(file)
}

/// The stored unit of an object, if this version of limpide wrote it and nothing has changed since.
pub fn attached(object: &[u8]) -> Option<&[u8]> {
    let sections = Header::parse(object).ok()?.sections(LE, object).ok()?;
    let (_, section) = sections.section_by_name(LE, SECTION_NAME)?;
    let contents = section.data(LE, object).ok()?.strip_prefix(PREFIX)?;
    let (unit, checksum) = contents.split_last_chunk::<CHECKSUM_BYTES>()?;
    let covered = &object[..object.len() - CHECKSUM_BYTES];
    (crc32fast::hash(covered).to_le_bytes() == *checksum).then_some(unit)
}
