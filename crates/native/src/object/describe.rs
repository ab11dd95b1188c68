//! Decides what goes into a unit's object file.

use super::fragment::{
    Anchor, CodePayload, DataPayload, Fixup, FixupKind, FragmentId, ObjectFile, Payload,
};
use super::sections::{Contents, STACK_NOTE, Section, SectionId, Sections};
use super::symbols::ObjectSymbols;
use super::{CompiledUnit, PRODUCER, Sink, dwarf, exceptions, patching, pools, unwind};
use crate::code::{CodeSymbol, FunctionCode, Runtime};
use crate::parts::CodePart;
use index_vec::IndexVec;
use limpide_ir::{DataRef, DataRefKind, Definition, Initializer};
use limpide_source::Diagnostic;
use object::elf;

pub fn describe<'a>(unit: &CompiledUnit<'a>, sink: Sink) -> Result<ObjectFile<'a>, Diagnostic> {
    let mut file = ObjectFile {
        sections: Sections::assign(unit.module, unit.functions, unit.options)?,
        fragments: IndexVec::with_capacity(unit.module.globals.len()),
        symbols: ObjectSymbols::default(),
        source_paths: Vec::new(),
    };
    let functions: Vec<&FunctionCode> = unit
        .functions
        .iter()
        .filter(|code| file.sections.of_global[code.global].is_some())
        .collect();

    for &code in &functions {
        add_function(unit, &mut file, code);
    }
    add_variables(unit, &mut file);
    add_initializers(&mut file, ".init_array", &unit.module.constructors);
    add_initializers(&mut file, ".fini_array", &unit.module.destructors);
    pools::add_jump_tables(unit, &mut file, &functions);
    pools::add_constants(unit, &mut file, &functions);
    add_helpers(unit, &mut file);
    patching::add_table(unit, &mut file, &functions);
    patching::add_profiler_table(&mut file, &functions);
    exceptions::add_tables(&mut file);
    if sink == Sink::Bytes {
        unwind::add_table(unit, &mut file);
    }
    if unit.options.debug {
        dwarf::add_sections(unit, &mut file, sink);
    }
    add_property_note(unit, &mut file);
    add_remarks(unit, &mut file);
    file.symbols = ObjectSymbols::collect(unit.module, &file)?;
    Ok(file)
}

fn add_function<'a>(unit: &CompiledUnit, file: &mut ObjectFile<'a>, code: &'a FunctionCode) {
    let section = file.sections.of_function(code);
    if let Some(prefix) = patching::prefix(unit, code) {
        file.add_data(section, code.align, DataPayload::of(prefix));
    }
    let fragment = add_part(file, section, code.align, code, code.hot_part());
    file.label(fragment, CodeSymbol::Global(code.global));
    if let Some(part) = code.cold_part() {
        let section = file.sections.for_cold_part(unit.module, code, unit.options);
        let instruction_align = unit.machine.nop.len() as u32;
        add_part(file, section, instruction_align, code, part);
    }
}

fn add_part<'a>(
    file: &mut ObjectFile<'a>,
    section: SectionId,
    align: u32,
    code: &'a FunctionCode,
    part: CodePart,
) -> FragmentId {
    let payload = CodePayload {
        code,
        part,
        lines: Vec::new(),
        handlers: None,
    };
    let fragment = file.add(section, align, Payload::Code(payload));
    if let Some(label) = part.label {
        file.label(fragment, CodeSymbol::Label(code.global, label));
    }
    fragment
}

fn add_variables<'a>(unit: &CompiledUnit<'a>, file: &mut ObjectFile<'a>) {
    for (id, global) in unit.module.globals.iter_enumerated() {
        if let Definition::Data(data) = &global.definition
            && let Some(section) = file.sections.of_global[id]
        {
            let payload = DataPayload {
                bytes: data.bytes[..].into(),
                size: data.size,
                fixups: data.refs.iter().map(fixup_of).collect(),
            };
            let fragment = file.add_data(section, global.align, payload);
            file.label(fragment, CodeSymbol::Global(id));
        }
    }
}

fn fixup_of(field: &DataRef) -> Fixup {
    let anchor = |global| Anchor::Symbol(CodeSymbol::Global(global));
    let (size, kind) = match field.kind {
        DataRefKind::Pointer => (8, FixupKind::Address),
        DataRefKind::LabelDistance { from, bytes } => (bytes, FixupKind::From(anchor(from))),
    };
    Fixup {
        offset: field.offset,
        size,
        kind,
        target: anchor(field.target),
        addend: field.addend,
    }
}

/// The linker sorts constructors and destructors by the priority in the name of their section.
fn add_initializers(file: &mut ObjectFile, table: &str, initializers: &[Initializer]) {
    for &Initializer { function, priority } in initializers {
        let name = match priority {
            Some(priority) => format!("{table}.{priority:05}"),
            None => table.into(),
        };
        let section = file.sections.named(&name, Contents::Data.flags());
        let target = Anchor::Symbol(CodeSymbol::Global(function));
        file.add_data(section, 8, DataPayload::pointer_to(target, 0));
    }
}

/// The routines that the object defines for its own use, each in its own section.
fn add_helpers(unit: &CompiledUnit, file: &mut ObjectFile) {
    for runtime in Runtime::ALL {
        if let Some(bytes) = helper_code(unit, runtime) {
            let name = format!(".text.{}", runtime.name());
            let section = file
                .sections
                .add(Section::new(name, Contents::Code.flags()));
            let fragment = file.add_data(section, 16, DataPayload::of(bytes));
            file.label(fragment, CodeSymbol::Runtime(runtime));
        }
    }
}

/// The code of a routine, if some function calls it and expects the object to define it.
fn helper_code(unit: &CompiledUnit, runtime: Runtime) -> Option<&'static [u8]> {
    let symbol = CodeSymbol::Runtime(runtime);
    for code in unit.functions {
        if let Some(bytes) = (unit.machine.helper)(runtime, &code.settings)
            && code.relocations.iter().any(|field| field.symbol == symbol)
        {
            return Some(bytes);
        }
    }
    None
}

/// Tells the linker which of the processor's checks every function can run under.
fn add_property_note(unit: &CompiledUnit, file: &mut ObjectFile) {
    let bits_of = unit.machine.property_bits;
    let mut bits = bits_of(&unit.module.settings);
    for code in unit.functions {
        bits &= bits_of(&code.settings);
    }
    if bits == 0 {
        return;
    }
    let words = [
        4,  // the length of the owner's name
        16, // the length of what follows that name
        elf::NT_GNU_PROPERTY_TYPE_0,
        u32::from_le_bytes(*b"GNU\0"),
        unit.machine.property,
        4, // the length of the property's value
        bits,
        0, // padding
    ];
    let section = file
        .sections
        .add(Section::new(".note.gnu.property", elf::SHF_ALLOC));
    let bytes = words.map(u32::to_le_bytes).concat();
    file.add_data(section, 8, DataPayload::of(bytes));
}

/// Says how the object was made, and that it needs no executable stack.
fn add_remarks(unit: &CompiledUnit, file: &mut ObjectFile) {
    if !unit.options.omits_ident {
        let section = file.sections.add(Section::of_strings(".comment"));
        file.add(section, 1, Payload::Producer);
    }
    if unit.options.flags_in_section {
        let section = file.sections.add(Section::of_strings(".GCC.command.line"));
        let text = format!("{PRODUCER}{}\0", unit.options.flags);
        file.add_data(section, 1, DataPayload::of(text.into_bytes()));
    }
    let has_trampoline = unit.functions.iter().any(|code| code.has_trampoline);
    let stack_flags = if has_trampoline {
        elf::SHF_EXECINSTR
    } else {
        0
    };
    let section = file.sections.add(Section::new(STACK_NOTE, stack_flags));
    file.add_data(section, 1, DataPayload::default());
}
