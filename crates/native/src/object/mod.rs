//! Puts the code of a unit's functions and its data together, as an ELF object or as assembly text.
//!
//! ```text
//!                                            ┌─ image ─ elf ─ an object file
//!     CompiledUnit ─ describe ─ ObjectFile ──┤
//!                                            └─ listing ───── text for `as`
//! ```
//!
//! `describe` decides all that goes into the file, as the sections, fragments, symbols and fixups of `fragment` and
//! `symbols`. The two sinks only write that down. All that depends on the processor is in an [`ObjectTarget`].

mod describe;
mod dwarf;
mod elf;
mod exceptions;
mod fragment;
mod image;
mod listing;
mod patching;
mod pools;
mod sections;
mod symbols;
mod unwind;

pub use sections::Contents;

use crate::NativeOutput;
use crate::code::{FunctionCode, Runtime};
use crate::options::NativeOptions;
use crate::reg::Reg;
use gimli::write::CallFrameInstruction;
use limpide_dwarf::PRODUCER;
use limpide_ir::{GlobalId, Module, Settings};
use limpide_source::{Diagnostic, Sources, Stage};

/// What an object file must know of a processor.
pub struct ObjectTarget {
    pub elf_machine: u16,
    /// The relocation for an address.
    pub absolute64: u32,
    /// For a 32-bit address or offset.
    pub absolute32: u32,
    /// For a 32-bit distance from the field itself.
    pub relative32: u32,
    /// For the offset of a variable in its thread-local block, if linkers take that in debugging information.
    pub thread_offset64: Option<u32>,
    /// The name of each relocation that code may have.
    pub relocation_name: fn(u32) -> &'static str,
    /// Fills in the field at the start of `code`, if its relocation is just the distance to the symbol.
    pub resolve: fn(kind: u32, code: &mut [u8], distance: i64) -> bool,
    /// The byte between functions.
    pub code_padding: u8,
    /// The shortest instruction that does nothing.
    pub nop: &'static [u8],
    /// The GNU property that lists the processor's checks.
    pub property: u32,
    /// The checks that code with some settings can run under.
    pub property_bits: fn(&Settings) -> u32,
    /// The code of a routine that an object brings along itself, under some settings.
    pub helper: fn(Runtime, &Settings) -> Option<&'static [u8]>,
    /// Whether the symbol `$x` must say where instructions start.
    pub has_mapping_symbols: bool,
    /// Whether code of the large model finds its constants anywhere. If not, they go in its own section.
    pub reaches_far_constants: bool,
    /// What starts a comment in assembly.
    pub comment: &'static str,
    pub dwarf_register: fn(Reg) -> u16,
    pub return_address: u16,
    /// How to find the caller at a function's first instruction.
    pub entry_rules: &'static [CallFrameInstruction],
}

pub(crate) struct CompiledUnit<'a> {
    pub module: &'a Module,
    pub functions: &'a [FunctionCode],
    pub sources: &'a Sources,
    pub options: &'a NativeOptions,
    pub machine: &'static ObjectTarget,
}

/// How an object file is written down.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sink {
    Bytes,
    /// The lengths of instructions are then left to the system's assembler. So is the table for unwinding, which it
    /// builds from directives in the code.
    Text,
}

impl CompiledUnit<'_> {
    pub fn write(&self) -> Result<NativeOutput, Diagnostic> {
        let has_text =
            !self.module.assembly.is_empty() || self.functions.iter().any(|code| code.is_text);
        if self.options.assembly || has_text {
            let file = describe::describe(self, Sink::Text)?;
            return Ok(NativeOutput::Assembly(listing::write(self, &file)));
        }
        let file = describe::describe(self, Sink::Bytes)?;
        let image = image::Image::lay_out(self, &file);
        Ok(NativeOutput::Object(elf::write(self, &file, &image)))
    }
}

fn error_about(module: &Module, global: GlobalId, complaint: &str) -> Diagnostic {
    Diagnostic::error(
        Stage::Semantic,
        module.globals[global].at,
        format!("`{}` {complaint}", module.name_of(global)),
    )
}
