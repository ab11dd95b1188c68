//! Numbers the symbols of an ELF file, and says each in ELF's terms.

use crate::code::CodeSymbol;
use crate::object::CompiledUnit;
use crate::object::fragment::ObjectFile;
use crate::object::image::{Extent, Image, LinkTarget};
use crate::object::sections::{SHN_X86_64_LCOMMON, SectionId, is_large_data};
use crate::object::symbols::{SymbolBinding, SymbolInfo, SymbolKind, SymbolMap, SymbolOrigin};
use limpide_ir::{Module, Visibility};
use object::elf;
use object::write::elf::Sym;

/// Symbol 0 is null, and symbol 1 names the source file.
const FIRST_SECTION_SYMBOL: u32 = 2;

/// A symbol, before the writer has numbered its name and its section.
pub struct ElfSymbol<'a> {
    pub name: &'a [u8],
    pub section: Option<SectionId>,
    pub sym: Sym,
}

impl<'a> ElfSymbol<'a> {
    fn new(name: &'a [u8], binding: u8, kind: u8) -> ElfSymbol<'a> {
        let sym = Sym {
            name: None,
            section: None,
            st_info: binding << 4 | kind,
            st_other: 0,
            st_shndx: 0,
            st_value: 0,
            st_size: 0,
        };
        ElfSymbol {
            name,
            section: None,
            sym,
        }
    }

    fn local(name: &'a [u8], kind: u8, section: SectionId) -> ElfSymbol<'a> {
        ElfSymbol {
            section: Some(section),
            ..ElfSymbol::new(name, elf::STB_LOCAL, kind)
        }
    }

    fn of(module: &'a Module, info: &SymbolInfo, extent: Option<Extent>) -> ElfSymbol<'a> {
        let name: &[u8] = match info.symbol {
            CodeSymbol::Global(id) => match module.globals[id].name {
                Some(name) => module.names.bytes(name),
                None => b"",
            },
            CodeSymbol::Runtime(runtime) => runtime.name_in(module).as_bytes(),
            CodeSymbol::Label(..) => unreachable!("labels are not among the file's symbols"),
        };
        let binding = match info.binding {
            SymbolBinding::Local => elf::STB_LOCAL,
            SymbolBinding::Global => elf::STB_GLOBAL,
            SymbolBinding::Weak => elf::STB_WEAK,
        };
        let kind = match info.kind {
            SymbolKind::Unknown => elf::STT_NOTYPE,
            SymbolKind::Function => elf::STT_FUNC,
            SymbolKind::IndirectFunction => elf::STT_GNU_IFUNC,
            SymbolKind::Object => elf::STT_OBJECT,
            SymbolKind::ThreadLocal => elf::STT_TLS,
        };
        let mut entry = ElfSymbol::new(name, binding, kind);
        entry.sym.st_other = match info.visibility {
            Visibility::Default => elf::STV_DEFAULT,
            Visibility::Protected => elf::STV_PROTECTED,
            Visibility::Hidden => elf::STV_HIDDEN,
        };
        if let Some(extent) = extent {
            entry.section = Some(extent.section);
            entry.sym.st_value = extent.offset;
            entry.sym.st_size = extent.size;
        } else if let SymbolOrigin::Common { size, align } = info.origin {
            entry.sym.st_shndx = if is_large_data(module, size) {
                SHN_X86_64_LCOMMON
            } else {
                elf::SHN_COMMON
            };
            entry.sym.st_value = align.into();
            entry.sym.st_size = size;
        }
        entry
    }

    pub fn is_local(&self) -> bool {
        self.sym.st_info >> 4 == elf::STB_LOCAL
    }
}

/// The file's name comes first, then the sections, the local symbols and the others.
pub struct ElfSymbolTable<'a> {
    pub entries: Vec<ElfSymbol<'a>>,
    numbers: SymbolMap<u32>,
    first_constant: u32,
}

impl<'a> ElfSymbolTable<'a> {
    pub fn new(unit: &CompiledUnit<'a>, file: &ObjectFile, image: &'a Image) -> ElfSymbolTable<'a> {
        let mut table = ElfSymbolTable {
            entries: Vec::new(),
            numbers: SymbolMap::new(unit.module, 0),
            first_constant: 0,
        };
        let source_name = unit.options.source_file_name().as_bytes();
        let mut source = ElfSymbol::new(source_name, elf::STB_LOCAL, elf::STT_FILE);
        source.sym.st_shndx = elf::SHN_ABS;
        table.entries.push(source);
        for section in file.sections.list.indices() {
            table
                .entries
                .push(ElfSymbol::local(b"", elf::STT_SECTION, section));
        }
        if unit.machine.has_mapping_symbols {
            table.add_mapping_symbols(file);
        }
        table.add_constants(image);
        for (name, extent) in &image.cold_symbols {
            let mut entry = ElfSymbol::local(name.as_bytes(), elf::STT_FUNC, extent.section);
            entry.sym.st_value = extent.offset;
            entry.sym.st_size = extent.size;
            table.entries.push(entry);
        }

        let wanted = wanted_symbols(unit.module, file, image);
        let (locals, others): (Vec<_>, Vec<_>) =
            wanted.partition(|info| info.binding == SymbolBinding::Local);
        for info in locals.into_iter().chain(others) {
            table.add(unit.module, info, image.symbols.get(info.symbol));
        }
        table
    }

    /// Disassemblers go by these, and so does a linker that works round a processor's errata.
    fn add_mapping_symbols(&mut self, file: &ObjectFile) {
        for (id, section) in file.sections.list.iter_enumerated() {
            if section.is_code() {
                self.entries
                    .push(ElfSymbol::local(b"$x", elf::STT_NOTYPE, id));
            }
        }
    }

    /// Local symbols may share a name, and the linker drops those that start with `.L`.
    fn add_constants(&mut self, image: &Image) {
        self.first_constant = self.next_number();
        for constant in &image.constants {
            let mut entry = ElfSymbol::local(b".Lconstant", elf::STT_NOTYPE, constant.section);
            entry.sym.st_value = constant.offset;
            self.entries.push(entry);
        }
    }

    fn add(&mut self, module: &'a Module, info: &SymbolInfo, extent: Option<Extent>) {
        let entry = ElfSymbol::of(module, info, extent);
        // The unit may also declare or define a routine of the runtime.
        if let CodeSymbol::Runtime(_) = info.symbol {
            let is_same = |other: &ElfSymbol| other.name == entry.name && !other.is_local();
            if let Some(index) = self.entries.iter().position(is_same) {
                return self.numbers.set(info.symbol, index as u32 + 1);
            }
        }
        self.numbers.set(info.symbol, self.next_number());
        self.entries.push(entry);
    }

    fn next_number(&self) -> u32 {
        self.entries.len() as u32 + 1
    }

    pub fn number(&self, target: LinkTarget) -> u32 {
        match target {
            LinkTarget::Symbol(symbol) => self.numbers.get(symbol),
            LinkTarget::Section(section) => FIRST_SECTION_SYMBOL + section.raw(),
            LinkTarget::Constant(index) => self.first_constant + index as u32,
        }
    }
}

/// Those with a name, and those without one that a relocation needs.
fn wanted_symbols<'f>(
    module: &Module,
    file: &'f ObjectFile,
    image: &Image,
) -> impl Iterator<Item = &'f SymbolInfo> {
    let mut is_needed = SymbolMap::new(module, false);
    for section in &image.sections {
        for relocation in &section.relocations {
            if let LinkTarget::Symbol(symbol) = relocation.target {
                is_needed.set(symbol, true);
            }
        }
    }
    file.symbols.iter().filter(move |info| {
        (info.is_named && info.origin != SymbolOrigin::Dropped) || is_needed.get(info.symbol)
    })
}
