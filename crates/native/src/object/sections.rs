//! Which section each definition goes in.

use super::error_about;
use crate::code::FunctionCode;
use crate::options::Options;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{
    Attributes, Data, Definition, Global, GlobalId, GlobalKind, Initializer, Linkage, Linking,
    Module,
};
use limpide_source::Diagnostic;
use object::elf;
use rustc_hash::FxHashMap;

index_vec::define_index_type! {
    pub struct SectionId = u32;
}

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
        let is_zero = || data.refs.is_empty() && data.bytes.iter().all(|&byte| byte == 0);
        match (global.kind, global.has(Attributes::READ_ONLY)) {
            (GlobalKind::ThreadLocal, _) if is_zero() => Contents::ThreadZeros,
            (GlobalKind::ThreadLocal, _) => Contents::ThreadData,
            (_, true) if data.refs.is_empty() || linking == Linking::FixedExecutable => {
                Contents::ReadOnly
            }
            (_, true) => Contents::Relocated,
            (_, false) if is_zero() => Contents::Zeros,
            (_, false) => Contents::Data,
        }
    }

    fn section_name(self) -> &'static str {
        [
            ".text",
            ".rodata",
            ".data.rel.ro",
            ".data",
            ".bss",
            ".tdata",
            ".tbss",
        ][self as usize]
    }

    fn flags(self) -> u32 {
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

pub struct Section {
    pub name: String,
    /// The ELF section type and flags.
    pub kind: u32,
    pub flags: u32,
}

impl Section {
    /// A section's name tells its type.
    pub(super) fn new(name: String, flags: u32) -> Section {
        let kinds = [
            (".bss", elf::SHT_NOBITS),
            (".tbss", elf::SHT_NOBITS),
            (".init_array", elf::SHT_INIT_ARRAY),
            (".fini_array", elf::SHT_FINI_ARRAY),
            (".preinit_array", elf::SHT_PREINIT_ARRAY),
        ];
        let is_in = |family| {
            name.strip_prefix(family)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let is_note = is_in(".note") && flags & elf::SHF_ALLOC != 0;
        let other = if is_note {
            elf::SHT_NOTE
        } else {
            elf::SHT_PROGBITS
        };
        Section {
            kind: kinds
                .iter()
                .find(|kind| is_in(kind.0))
                .map_or(other, |kind| kind.1),
            name,
            flags,
        }
    }

    pub fn takes_no_room(&self) -> bool {
        self.kind == elf::SHT_NOBITS
    }
}

pub struct Sections {
    pub list: IndexVec<SectionId, Section>,
    /// For each function that has code, and each variable that is not common.
    pub of_global: IndexVec<GlobalId, Option<SectionId>>,
    /// Constructors and destructors, each with the table that it belongs in.
    pub initializers: Vec<(SectionId, GlobalId)>,
    by_name: FxHashMap<String, SectionId>,
}

impl Sections {
    pub fn assign(
        module: &Module,
        functions: &[FunctionCode],
        options: &Options,
    ) -> Result<Sections, Diagnostic> {
        let mut sections = Sections {
            list: IndexVec::new(),
            of_global: index_vec![None; module.globals.len()],
            initializers: Vec::new(),
            by_name: FxHashMap::default(),
        };
        for code in functions
            .iter()
            .filter(|code| module.globals[code.global].is_defined())
        {
            sections.add(
                module,
                code.global,
                Contents::Code,
                options.function_sections,
            );
        }
        let mut initialized = 0u64;
        for (id, global) in module.globals.iter_enumerated() {
            let Definition::Data(data) = &global.definition else {
                continue;
            };
            if matches!(global.linkage, Linkage::Common | Linkage::InlineOnly) {
                continue;
            }
            let section = sections.add(
                module,
                id,
                Contents::of(global, data, module.linking),
                options.data_sections,
            );
            if !sections.list[section].takes_no_room() {
                initialized = initialized
                    .saturating_add(data.size)
                    .saturating_add(global.align.into());
                if initialized > MAX_INITIALIZED_BYTES {
                    return Err(error_about(
                        module,
                        id,
                        "takes the unit past the limit of 2 GiB of initialized data",
                    ));
                }
            } else if global.section.is_some()
                && (!data.refs.is_empty() || data.bytes.iter().any(|&byte| byte != 0))
            {
                return Err(error_about(
                    module,
                    id,
                    "is in a section that can hold only zeros",
                ));
            }
        }
        for (table, list) in [
            (".init_array", &module.constructors),
            (".fini_array", &module.destructors),
        ] {
            for &Initializer { function, priority } in list {
                let name =
                    priority.map_or(table.into(), |priority| format!("{table}.{priority:05}"));
                let section = sections.named(&name, Contents::Data.flags());
                sections.initializers.push((section, function));
            }
        }
        Ok(sections)
    }

    fn add(
        &mut self,
        module: &Module,
        global: GlobalId,
        contents: Contents,
        is_alone: bool,
    ) -> SectionId {
        let is_retained = module.globals[global].has(Attributes::RETAINED);
        let usual = contents.section_name();
        let flags = contents.flags() | if is_retained { elf::SHF_GNU_RETAIN } else { 0 };
        let section = match module.globals[global].section {
            Some(name) => self.named(&module.names.text(name), flags),
            None if is_alone || is_retained => {
                self.named(&format!("{usual}.{}", module.name_of(global)), flags)
            }
            None => self.named(usual, flags),
        };
        self.of_global[global] = Some(section);
        section
    }

    /// A section allows whatever any of its members needs.
    fn named(&mut self, name: &str, flags: u32) -> SectionId {
        if let Some(&section) = self.by_name.get(name) {
            self.list[section].flags |= flags;
            return section;
        }
        let section = self.list.push(Section::new(name.into(), flags));
        self.by_name.insert(name.into(), section);
        section
    }
}
