//! Which section each definition goes in.

use super::error_about;
use crate::code::FunctionCode;
use crate::options::NativeOptions;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{
    Attributes, CodeModel, Data, Definition, Global, GlobalId, GlobalKind, Linkage, Linking, Module,
};
use limpide_source::Diagnostic;
use object::elf;
use rustc_hash::FxHashMap;

index_vec::define_index_type! {
    pub struct SectionId = u32;
}

/// An empty section, whose flags tell the linker whether the stack must be executable.
pub const STACK_NOTE: &str = ".note.GNU-stack";

const HOT_CODE: &str = ".text.hot";
const COLD_CODE: &str = ".text.unlikely";

/// Marks a section of the medium code model's large data.
pub const SHF_X86_64_LARGE: u32 = 0x1000_0000;
/// Stands for the section of such a variable that is common.
pub const SHN_X86_64_LCOMMON: u16 = 0xff02;

/// Code reaches its data through signed 32-bit distances.
const MAX_INITIALIZED_BYTES: u64 = 1 << 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    Code,
    ReadOnly,
    /// Constant, once the loader has filled in its addresses.
    Relocated,
    Data,
    Zeros,
    ThreadData,
    ThreadZeros,
}

impl Contents {
    pub fn of(global: &Global, data: &Data, linking: Linking) -> Contents {
        if global.kind == GlobalKind::ThreadLocal {
            if is_all_zeros(data) {
                Contents::ThreadZeros
            } else {
                Contents::ThreadData
            }
        } else if global.has(Attributes::READ_ONLY) {
            let needs_loader = !data.refs.is_empty() && linking != Linking::FixedExecutable;
            if needs_loader {
                Contents::Relocated
            } else {
                Contents::ReadOnly
            }
        } else if is_all_zeros(data) {
            Contents::Zeros
        } else {
            Contents::Data
        }
    }

    pub(super) fn section_name(self) -> &'static str {
        match self {
            Contents::Code => ".text",
            Contents::ReadOnly => ".rodata",
            Contents::Relocated => ".data.rel.ro",
            Contents::Data => ".data",
            Contents::Zeros => ".bss",
            Contents::ThreadData => ".tdata",
            Contents::ThreadZeros => ".tbss",
        }
    }

    /// The linker puts these after all others, where they push nothing out of reach.
    fn large_section_name(self) -> Option<&'static str> {
        match self {
            Contents::ReadOnly => Some(".lrodata"),
            Contents::Relocated | Contents::Data => Some(".ldata"),
            Contents::Zeros => Some(".lbss"),
            Contents::Code | Contents::ThreadData | Contents::ThreadZeros => None,
        }
    }

    pub(super) fn flags(self) -> u32 {
        match self {
            Contents::Code => elf::SHF_ALLOC | elf::SHF_EXECINSTR,
            Contents::ReadOnly => elf::SHF_ALLOC,
            Contents::Relocated | Contents::Data | Contents::Zeros => {
                elf::SHF_ALLOC | elf::SHF_WRITE
            }
            Contents::ThreadData | Contents::ThreadZeros => {
                elf::SHF_ALLOC | elf::SHF_WRITE | elf::SHF_TLS
            }
        }
    }
}

/// The linker gathers each kind, so that hot code shares its pages and cache lines with no other.
fn usual_code_section(function: &Global, code: &FunctionCode) -> &'static str {
    let may_move = code.settings.reorder_functions;
    if may_move && function.has(Attributes::OFTEN_RUN) {
        HOT_CODE
    } else if may_move && function.has(Attributes::NEVER_RUN) {
        COLD_CODE
    } else {
        Contents::Code.section_name()
    }
}

pub fn is_large_data(module: &Module, size: u64) -> bool {
    let settings = &module.settings;
    settings.code_model == CodeModel::Medium && size > settings.large_data_threshold.into()
}

fn is_all_zeros(data: &Data) -> bool {
    data.refs.is_empty() && data.bytes.iter().all(|&byte| byte == 0)
}

pub struct Section {
    pub name: String,
    /// The ELF section type.
    pub kind: u32,
    /// The ELF flags.
    pub flags: u32,
    /// The size of the entries of a mergeable section, or of the characters of its strings.
    pub entry_size: u32,
}

impl Section {
    pub fn new(name: impl Into<String>, flags: u32) -> Section {
        let name = name.into();
        Section {
            kind: section_type(&name, flags),
            name,
            flags,
            entry_size: 0,
        }
    }

    /// The linker keeps one copy of each of its strings.
    pub fn of_strings(name: &str) -> Section {
        Section {
            entry_size: 1,
            ..Section::new(name, elf::SHF_MERGE | elf::SHF_STRINGS)
        }
    }

    pub fn takes_no_room(&self) -> bool {
        self.kind == elf::SHT_NOBITS
    }

    pub fn is_code(&self) -> bool {
        self.flags & elf::SHF_EXECINSTR != 0
    }

    /// A variable may be put in a section of such a name, but that one is loaded.
    pub fn is_for_debuggers(&self) -> bool {
        self.flags & elf::SHF_ALLOC == 0 && self.name.starts_with(".debug_")
    }

    pub fn is_mergeable(&self) -> bool {
        self.flags & elf::SHF_MERGE != 0
    }
}

/// A section's name tells its type.
fn section_type(name: &str, flags: u32) -> u32 {
    // The family of `.bss.counter` is `bss`.
    let family = name
        .strip_prefix('.')
        .and_then(|rest| rest.split('.').next());
    match family {
        Some("bss" | "lbss" | "tbss") => elf::SHT_NOBITS,
        Some("init_array") => elf::SHT_INIT_ARRAY,
        Some("fini_array") => elf::SHT_FINI_ARRAY,
        Some("preinit_array") => elf::SHT_PREINIT_ARRAY,
        Some("note") if flags & elf::SHF_ALLOC != 0 => elf::SHT_NOTE,
        _ => elf::SHT_PROGBITS,
    }
}

pub struct Sections {
    pub list: IndexVec<SectionId, Section>,
    /// For each function that has code, and each variable that is not common.
    pub of_global: IndexVec<GlobalId, Option<SectionId>>,
    by_name: FxHashMap<String, SectionId>,
}

impl Sections {
    /// Makes the sections of the unit's functions and variables.
    pub fn assign(
        module: &Module,
        functions: &[FunctionCode],
        options: &NativeOptions,
    ) -> Result<Sections, Diagnostic> {
        let mut sections = Sections {
            list: IndexVec::new(),
            of_global: index_vec![None; module.globals.len()],
            by_name: FxHashMap::default(),
        };
        for code in functions {
            if module.globals[code.global].is_defined() {
                let usual = usual_code_section(&module.globals[code.global], code);
                sections.place(module, code.global, Contents::Code, usual, options);
            }
        }
        sections.place_variables(module, options)?;
        Ok(sections)
    }

    fn place_variables(
        &mut self,
        module: &Module,
        options: &NativeOptions,
    ) -> Result<(), Diagnostic> {
        let mut initialized = 0u64;
        for (id, global) in module.globals.iter_enumerated() {
            let Definition::Data(data) = &global.definition else {
                continue;
            };
            if matches!(global.linkage, Linkage::Common | Linkage::InlineOnly) {
                continue;
            }
            let contents = Contents::of(global, data, module.linking);
            let usual = match contents.large_section_name() {
                Some(name) if is_large_data(module, data.size) => name,
                _ => contents.section_name(),
            };
            let section = self.place(module, id, contents, usual, options);
            if self.list[section].takes_no_room() {
                if global.section.is_some() && !is_all_zeros(data) {
                    return Err(error_about(
                        module,
                        id,
                        "is in a section that can hold only zeros",
                    ));
                }
                continue;
            }
            let padded_size = data.size.saturating_add(global.align.into());
            initialized = initialized.saturating_add(padded_size);
            if initialized > MAX_INITIALIZED_BYTES {
                let complaint = "takes the unit past the limit of 2 GiB of initialized data";
                return Err(error_about(module, id, complaint));
            }
        }
        Ok(())
    }

    fn place(
        &mut self,
        module: &Module,
        id: GlobalId,
        contents: Contents,
        usual: &str,
        options: &NativeOptions,
    ) -> SectionId {
        let global = &module.globals[id];
        let mut flags = contents.flags();
        let mut is_alone = match contents {
            Contents::Code => options.function_sections,
            _ => options.data_sections,
        };
        if usual.starts_with(".l") && global.section.is_none() {
            flags |= SHF_X86_64_LARGE;
        }
        if global.has(Attributes::RETAINED) {
            flags |= elf::SHF_GNU_RETAIN;
            is_alone = true;
        }
        let section = match global.section {
            Some(name) => self.named(&module.names.text(name), flags),
            None if is_alone => self.named(&format!("{usual}.{}", module.name_of(id)), flags),
            None => self.named(usual, flags),
        };
        self.of_global[id] = Some(section);
        section
    }

    pub fn of_function(&self, code: &FunctionCode) -> SectionId {
        self.of_global[code.global].expect("the unit defines the function")
    }

    /// A cold part refers to its function, so it shares a section only if that does.
    pub fn for_cold_part(
        &mut self,
        module: &Module,
        code: &FunctionCode,
        options: &NativeOptions,
    ) -> SectionId {
        let flags = Contents::Code.flags();
        if options.function_sections || module.globals[code.global].has(Attributes::RETAINED) {
            return self.named(
                &format!("{COLD_CODE}.{}", module.name_of(code.global)),
                flags,
            );
        }
        self.named(COLD_CODE, flags)
    }

    /// The section of this name, which allows whatever any of its members needs.
    pub fn named(&mut self, name: &str, flags: u32) -> SectionId {
        if let Some(&section) = self.by_name.get(name) {
            self.list[section].flags |= flags;
            return section;
        }
        let section = self.add(Section::new(name, flags));
        self.by_name.insert(name.into(), section);
        section
    }

    /// Adds a section for constants of this size, of which the linker keeps one copy each.
    pub fn add_for_constants(&mut self, size: u32) -> SectionId {
        let mut name = format!(".rodata.cst{size}");
        // A variable may have taken the name, and the assembler tells sections apart by name alone.
        while self.by_name.contains_key(&name) {
            name.push('_');
        }
        self.add(Section {
            entry_size: size,
            ..Section::new(name, elf::SHF_ALLOC | elf::SHF_MERGE)
        })
    }

    /// Adds a section that no definition of the user's can join.
    pub fn add(&mut self, section: Section) -> SectionId {
        self.list.push(section)
    }
}
