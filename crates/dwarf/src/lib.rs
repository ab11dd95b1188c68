//! Debugging information in the DWARF format, of versions 2 to 5, for any kind of object file.
//!
//! The front end has described the source, and a back end each function's code. [`write`] joins the two as a line
//! table and a tree of entries:
//!
//! ```text
//!     compile_unit "main.c"
//!         subprogram "f", from .text+0 to .text+40
//!             formal_parameter "n", of type int: in rdi up to +12, then in rbx
//!             inlined_subroutine of "g", called on line 7, from +12 to +30
//!         base_type "int"
//! ```
//!
//! The result is the bytes of each section, with [fields](Field) for the addresses that are not known yet. All is
//! encoded as it is visited, in linear time. `gimli` supplies the format's numbers, but not its writer, which builds
//! the whole tree first and would add a fifth to the time of an optimizing compilation.

mod calls;
mod entries;
mod expression;
mod files;
mod functions;
mod line_program;
mod lines;
mod lists;
mod macros;
mod options;
mod parts;
mod scopes;
mod section;
mod split;
mod strings;
mod tree;
mod types;
mod variables;

pub use lines::LineRow;
pub use options::{Detail, DwarfOptions};
pub use section::{DebugSection, Field, FieldValue, LinkableBytes};
pub use split::SplitSection;

use entries::EntryWriter;
use limpide_ir::debug::DebugInfo;
use limpide_ir::debug::code::DebugCode;
use limpide_ir::{GlobalId, Module};
use limpide_source::Sources;

/// The compiler's name, as object files record it.
pub const PRODUCER: &str = concat!("limpide ", env!("CARGO_PKG_VERSION"));

/// A compiled unit, and what is to be said of it.
pub struct DebugUnit<'a> {
    pub module: &'a Module,
    pub sources: &'a Sources,
    pub options: &'a DwarfOptions,
    /// The main file, as the user named it.
    pub source_name: &'a str,
    /// The flags that decided the code, each after a space.
    pub flags: &'a str,
    pub functions: &'a [DescribedCode<'a>],
    /// The field by which a debugger finds a global, if the object defines it and has such a field.
    pub address_of: &'a dyn Fn(GlobalId) -> Option<FieldValue>,
    /// In bytes.
    pub address_size: u8,
    /// Whether the object has rules for unwinding, which give each frame an address.
    pub has_unwind_rules: bool,
}

/// A function that has code.
pub struct DescribedCode<'a> {
    pub global: GlobalId,
    /// The offset just past its last instruction.
    pub size: u32,
    /// If it is split in a hot and a cold part, the offsets between them. The parts lie in different sections.
    pub gap: Option<std::ops::Range<u32>>,
    pub form: CodeForm,
    pub debug: &'a DebugCode,
}

/// What is known of the addresses in a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeForm {
    /// All the unit's functions lie in one piece, in their order, and this one starts so many bytes after the first.
    Placed(u32),
    /// Only the linker knows where it starts.
    Movable,
    /// Its offsets count the characters of assembly text, so only the assembler knows any distance.
    Text,
}

pub struct Dwarf {
    pub sections: Vec<(DebugSection, LinkableBytes)>,
    /// What the line table was made of, for assembly text that has directives in its place: the paths, and each function's rows.
    pub paths: Vec<String>,
    pub rows: Vec<Vec<LineRow>>,
}

pub fn write(unit: &DebugUnit) -> Dwarf {
    // Without the front end's description, a function has just its name, its addresses and its lines.
    let nothing = DebugInfo::default();
    let info = unit.module.debug.as_deref().unwrap_or(&nothing);
    let mut producer = PRODUCER.to_owned();
    if unit.options.records_flags {
        producer += unit.flags;
    }
    let name = unit.options.recorded_path(unit.source_name);
    let directory = unit.options.recorded_directory();

    let mut writer = EntryWriter::new(unit, info);
    let mut rows = Vec::with_capacity(unit.functions.len());
    for code in unit.functions {
        rows.push(lines::rows(unit.options, code, &mut writer.files));
    }
    writer.compile_unit(&producer, &name, &directory);
    let (mut sections, paths) = match &unit.options.split_file {
        Some(file) => split::sections(writer, file),
        None => writer.finish(),
    };
    let line_table = line_program::encode(unit, &paths, &rows);
    sections.push((DebugSection::Lines, line_table));
    // A skeleton refers to the table of addresses even if that is empty.
    sections
        .retain(|(kind, contents)| !contents.bytes.is_empty() || *kind == DebugSection::Addresses);
    Dwarf {
        sections,
        paths,
        rows,
    }
}
