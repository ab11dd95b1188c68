//! What the plan needs to know of an object, and of a link's output.

use limpide_compiler::failure::{Failure, Result};
use limpide_ir::Linking;
use object::read::elf::{Dyn, FileHeader, SectionHeader, Sym};
use object::{LittleEndian as LE, ReadCache, ReadRef, StringTable, elf};
use rustc_hash::FxHashSet;
use std::fs::File;
use std::path::Path;

/// The families of sections in which no program can tell the order of the objects.
const UNORDERED_SECTIONS: [&str; 9] = [
    "text",
    "rodata",
    "data",
    "bss",
    "tdata",
    "tbss",
    "eh_frame",
    "gcc_except_table",
    "note",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SymbolRole {
    StrongDefinition,
    /// Weak or common.
    YieldingDefinition,
    StrongReference,
    WeakReference,
}

pub struct SharedSymbol {
    pub name: Vec<u8>,
    pub role: SymbolRole,
}

impl SharedSymbol {
    pub fn is_definition(&self) -> bool {
        use SymbolRole::*;
        matches!(self.role, StrongDefinition | YieldingDefinition)
    }
}

/// How an object bears on the others in a link.
pub struct ObjectInterface {
    pub symbols: Vec<SharedSymbol>,
    /// Such as the list of constructors, or a table that the objects build together.
    pub ordered_sections: Vec<Vec<u8>>,
}

impl ObjectInterface {
    pub fn read(object: &[u8]) -> object::Result<ObjectInterface> {
        let sections = elf::FileHeader64::<LE>::parse(object)?.sections(LE, object)?;
        let mut ordered_sections = Vec::new();
        for section in sections.iter() {
            let name = sections.section_name(LE, section)?;
            let is_loaded = section.sh_flags(LE) & u64::from(elf::SHF_ALLOC) != 0;
            if is_loaded && is_ordered(name) {
                ordered_sections.push(name.to_vec());
            }
        }
        let table = sections.symbols(LE, object, elf::SHT_SYMTAB)?;
        let mut symbols = Vec::new();
        for symbol in table.iter().filter(|symbol| !symbol.is_local()) {
            let role = match (symbol.is_undefined(LE), symbol.is_weak()) {
                (true, true) => SymbolRole::WeakReference,
                (true, false) => SymbolRole::StrongReference,
                (false, false) if !symbol.is_common(LE) => SymbolRole::StrongDefinition,
                (false, _) => SymbolRole::YieldingDefinition,
            };
            // `f@@VERSION` answers to `f`.
            let versioned = table.symbol_name(LE, symbol)?;
            let name = versioned.split(|&byte| byte == b'@').next();
            let name = name.unwrap_or_default().to_vec();
            symbols.push(SharedSymbol { name, role });
        }
        Ok(ObjectInterface {
            symbols,
            ordered_sections,
        })
    }
}

fn is_ordered(section: &[u8]) -> bool {
    let Some(rest) = section.strip_prefix(b".") else {
        return true;
    };
    let family = rest.split(|&byte| byte == b'.').next();
    !UNORDERED_SECTIONS
        .iter()
        .any(|it| Some(it.as_bytes()) == family)
}

/// An executable or a shared library.
pub struct LinkedFile {
    pub kind: Linking,
    /// The dynamic symbols that it defines.
    pub exports: FxHashSet<Vec<u8>>,
}

impl LinkedFile {
    pub fn read(path: &Path) -> Result<LinkedFile> {
        let file = File::open(path).map_err(|error| Failure::io("read", path, &error))?;
        LinkedFile::parse(&ReadCache::new(file))
            .ok_or_else(|| Failure::new("the output is no ELF executable or library"))
    }

    fn parse<'a>(data: impl ReadRef<'a>) -> Option<LinkedFile> {
        let header = elf::FileHeader64::<LE>::parse(data).ok()?;
        let sections = header.sections(LE, data).ok()?;
        let dynamic = sections.dynamic(LE, data).ok()?;
        let is_pie = dynamic.iter().flat_map(|it| it.0).any(|entry| {
            entry.tag32(LE) == Some(elf::DT_FLAGS_1)
                && entry.d_val(LE) & u64::from(elf::DF_1_PIE) != 0
        });
        let kind = match header.e_type(LE) {
            elf::ET_EXEC => Linking::FixedExecutable,
            elf::ET_DYN if is_pie => Linking::PositionIndependentExecutable,
            elf::ET_DYN => Linking::SharedLibrary,
            _ => return None,
        };
        let is_export = |symbol: &elf::Sym64<LE>| !symbol.is_undefined(LE);
        let exports = FxHashSet::from_iter(dynamic_symbols(data, is_export)?);
        Some(LinkedFile { kind, exports })
    }
}

/// All that a shared library defines or uses.
pub fn dynamic_names(path: &Path) -> Result<Vec<Vec<u8>>> {
    let file = File::open(path).map_err(|error| Failure::io("read", path, &error))?;
    dynamic_symbols(&ReadCache::new(file), |_| true)
        .ok_or_else(|| Failure::new(format_args!("'{}' is damaged", path.display())))
}

fn dynamic_symbols<'a>(
    data: impl ReadRef<'a>,
    is_wanted: impl Fn(&elf::Sym64<LE>) -> bool,
) -> Option<Vec<Vec<u8>>> {
    let header = elf::FileHeader64::<LE>::parse(data).ok()?;
    let sections = header.sections(LE, data).ok()?;
    let table = sections.symbols(LE, data, elf::SHT_DYNSYM).ok()?;
    let mut names = Vec::new();
    if table.is_empty() {
        return Some(names);
    }
    // All the names in one read, instead of one for each.
    let text = sections
        .section(table.string_section())
        .ok()?
        .data(LE, data)
        .ok()?;
    let strings = StringTable::new(text, 0, text.len() as u64);
    for symbol in table.iter().filter(|it| !it.is_local() && is_wanted(it)) {
        names.push(symbol.name(LE, strings).ok()?.to_vec());
    }
    Some(names)
}
