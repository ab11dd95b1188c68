//! Puts the code of a unit's functions and its data together, as an ELF object or as assembly text.
//!
//! Both forms share the choice of sections and the debugging information, so they describe the same program. All
//! that depends on the processor is in a [`Machine`].

mod dwarf;
mod elf;
mod exceptions;
mod image;
mod listing;
mod patching;
mod sections;
mod symbols;
mod unwind;

pub use sections::{Contents, Section, SectionId, Sections};

use crate::Output;
use crate::code::{FunctionCode, Runtime, Symbol};
use crate::options::Options;
use crate::reg::Reg;
use gimli::write::CallFrameInstruction;
use limpide_ir::{Definition, GlobalId, Module, Settings};
use limpide_source::{Diagnostic, Sources, Stage};

pub struct Machine {
    pub elf_machine: u16,
    /// The relocations for an address, for a 32-bit address or offset, for a 32-bit distance, and for the offset of a
    /// variable in its thread-local block, if linkers take that in debugging information.
    pub absolute64: u32,
    pub absolute32: u32,
    pub relative32: u32,
    pub thread_offset64: Option<u32>,
    /// The name of each relocation that code may have.
    pub relocation_name: fn(u32) -> &'static str,
    /// Fills in the field at the start of `code`, if its relocation is just the distance to the symbol.
    pub resolve: fn(kind: u32, code: &mut [u8], distance: i64) -> bool,
    /// The byte between functions.
    pub code_padding: u8,
    /// The shortest instruction that does nothing.
    pub nop: &'static [u8],
    /// The GNU property that lists the processor's checks, and those that code with some settings can run under.
    pub property: u32,
    pub property_bits: fn(&Settings) -> u32,
    /// The code of a routine that an object brings along itself, under some settings.
    pub helper: fn(Runtime, &Settings) -> Option<&'static [u8]>,
    /// Symbols must tell instructions from the pools between them.
    pub has_mapping_symbols: bool,
    /// What starts a comment in assembly.
    pub comment: &'static str,
    pub dwarf_register: fn(Reg) -> u16,
    pub return_address: u16,
    /// How to find the caller at a function's first instruction.
    pub entry_rules: &'static [CallFrameInstruction],
}

pub(crate) struct Unit<'a> {
    pub module: &'a Module,
    pub functions: &'a [FunctionCode],
    pub sources: &'a Sources,
    pub options: &'a Options,
    pub machine: &'static Machine,
}

const PRODUCER: &str = concat!("limpide ", env!("CARGO_PKG_VERSION"));

impl Unit<'_> {
    pub fn write(&self) -> Result<Output, Diagnostic> {
        let sections = Sections::assign(self.module, self.functions, self.options)?;
        for (id, global) in self.module.globals.iter_enumerated() {
            if matches!(global.definition, Definition::Alias(_))
                && sections.of_global[self.aliased(id)].is_none()
            {
                return Err(error_about(
                    self.module,
                    id,
                    "is an alias of something that this unit does not define",
                ));
            }
        }
        let has_text =
            !self.module.assembly.is_empty() || self.functions.iter().any(|code| code.is_text);
        if self.options.assembly || has_text {
            return Ok(Output::Assembly(listing::write(self, &sections)));
        }
        Ok(Output::Object(elf::write(
            self,
            &image::Image::build(self, sections),
        )))
    }

    /// The section that tells the linker of the object's properties, if it has any, and its bytes.
    fn property_note(&self) -> Option<(Section, Vec<u8>)> {
        let Machine {
            property,
            property_bits,
            ..
        } = *self.machine;
        let claimed = property_bits(&self.module.settings);
        let bits = self
            .functions
            .iter()
            .fold(claimed, |bits, code| bits & property_bits(&code.settings));
        if bits == 0 {
            return None;
        }
        let words = [
            4,
            16,
            object::elf::NT_GNU_PROPERTY_TYPE_0,
            u32::from_le_bytes(*b"GNU\0"),
            property,
            4,
            bits,
            0,
        ];
        Some((
            Section::new(".note.gnu.property".into(), object::elf::SHF_ALLOC),
            words.map(u32::to_le_bytes).concat(),
        ))
    }

    /// The routines that the object defines for its own use, each with its section and its code. They are weak, so the
    /// linker takes one of each.
    fn helpers(&self) -> impl Iterator<Item = (Runtime, Section, &'static [u8])> {
        Runtime::ALL.into_iter().filter_map(|runtime| {
            let calls_it = |code: &FunctionCode| {
                code.relocations
                    .iter()
                    .any(|field| field.symbol == Symbol::Runtime(runtime))
            };
            let bytes = self.functions.iter().find_map(|code| {
                (self.machine.helper)(runtime, &code.settings).filter(|_| calls_it(code))
            })?;
            let flags = object::elf::SHF_ALLOC | object::elf::SHF_EXECINSTR;
            Some((
                runtime,
                Section::new(format!(".text.{}", runtime.name()), flags),
                bytes,
            ))
        })
    }

    /// The section of `-frecord-gcc-switches`, and its contents.
    fn recorded_flags(&self) -> Option<(Section, Vec<u8>)> {
        if !self.options.flags_in_section {
            return None;
        }
        let section = Section::new(
            ".GCC.command.line".into(),
            ::object::elf::SHF_MERGE | ::object::elf::SHF_STRINGS,
        );
        Some((
            section,
            format!("{PRODUCER}{}\0", self.options.flags).into(),
        ))
    }

    /// What a chain of aliases ends in.
    fn aliased(&self, alias: GlobalId) -> GlobalId {
        let target = |&global: &GlobalId| match self.module.globals[global].definition {
            Definition::Alias(target) => Some(target),
            _ => None,
        };
        // The bound ends a cycle.
        std::iter::successors(Some(alias), target)
            .take(self.module.globals.len())
            .last()
            .unwrap_or(alias)
    }
}

fn error_about(module: &Module, global: GlobalId, complaint: &str) -> Diagnostic {
    Diagnostic::error(
        Stage::Semantic,
        module.globals[global].at,
        format!("`{}` {complaint}", module.name_of(global)),
    )
}
