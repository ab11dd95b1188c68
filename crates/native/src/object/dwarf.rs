//! Has `limpide_dwarf` describe the unit to debuggers, and makes a fragment of each of its sections.

use super::fragment::{Anchor, DataPayload, Fixup, FixupKind, FragmentId, ObjectFile, Payload};
use super::sections::{Section, Sections};
use super::{CompiledUnit, Sink};
use crate::code::{CodeSymbol, FunctionCode};
use crate::parts::PartKind;
use limpide_dwarf::{
    CodeForm, DebugSection, DebugUnit, DescribedCode, Dwarf, Field, FieldValue, LinkableBytes,
};
use limpide_ir::{GlobalId, GlobalKind, Linkage};
use rustc_hash::FxHashMap;

/// The functions in which an offset is no distance from the start: those that are text, or are split.
type IrregularCode<'a> = FxHashMap<GlobalId, &'a FunctionCode>;

pub fn add_sections(unit: &CompiledUnit, file: &mut ObjectFile, sink: Sink) {
    let Dwarf {
        sections,
        paths,
        rows,
    } = limpide_dwarf::write(&DebugUnit {
        module: unit.module,
        sources: unit.sources,
        options: &unit.options.dwarf,
        source_name: &unit.options.source_name,
        flags: &unit.options.flags,
        functions: &described_functions(file, sink),
        address_of: &|global| address_of(unit, &file.sections, global),
        address_size: 8,
        has_unwind_rules: true,
    });
    // Whoever reads assembly expects `.loc` directives, but the assembler is slow to make a table of them.
    let has_line_directives = unit.options.assembly;
    if has_line_directives {
        file.source_paths = paths;
        let mut rows = rows.into_iter();
        let mut own_rows = Vec::new();
        for fragment in &mut file.fragments {
            if let Payload::Code(function) = &mut fragment.payload {
                // A cold part follows its function.
                if function.part.kind == PartKind::Hot {
                    own_rows = rows.next().expect("each function has its rows");
                }
                function.lines = own_rows.clone();
            }
        }
    }

    // The sections refer to each other, so all are made before any is filled.
    let mut fragments = Vec::new();
    for (kind, contents) in &sections {
        fragments.push(add_empty_fragment(unit, file, *kind, contents));
    }
    let is_irregular = |code: &&FunctionCode| code.is_text || code.parts.is_some();
    let irregular = unit.functions.iter().filter(is_irregular);
    let irregular: IrregularCode = irregular.map(|code| (code.global, code)).collect();
    for ((kind, mut contents), own) in sections.into_iter().zip(&fragments) {
        let is_left_to_assembler = has_line_directives && kind == DebugSection::Lines;
        if !is_left_to_assembler {
            if let DebugSection::Split(_) = kind {
                fill_known_offsets(&mut contents, &fragments);
            }
            let mut payload = DataPayload::of(contents.bytes);
            let fixup_of = |&field| fixup(field, own, &fragments, &irregular);
            payload.fixups = contents.fields.iter().map(fixup_of).collect();
            file.fragments[own.fragment].payload = Payload::Data(payload);
        }
    }
}

fn described_functions<'a>(file: &ObjectFile<'a>, sink: Sink) -> Vec<DescribedCode<'a>> {
    let mut starts = match sink {
        Sink::Bytes => starts_in_one_section(file).into_iter(),
        Sink::Text => Vec::new().into_iter(),
    };
    let mut functions = Vec::new();
    for function in file.functions() {
        let code = function.code;
        let form = match starts.next() {
            Some(start) => CodeForm::Placed(start),
            None if code.is_text => CodeForm::Text,
            None => CodeForm::Movable,
        };
        functions.push(DescribedCode {
            global: code.global,
            size: code.end(),
            gap: code.gap(),
            form,
            debug: code.debug.as_deref().expect("it was compiled with -g"),
        });
    }
    functions
}

/// How far each function will lie from the first. Empty unless all are in one section.
fn starts_in_one_section(file: &ObjectFile) -> Vec<u32> {
    let Some(first) = file.functions().next() else {
        return Vec::new();
    };
    let section = file.sections.of_function(first.code);
    let mut starts = Vec::new();
    let mut size = 0;
    for fragment in &file.fragments {
        let start = fragment.offset_after(size);
        match &fragment.payload {
            Payload::Code(_) if fragment.section != section => return Vec::new(),
            Payload::Code(function) => {
                starts.push(start);
                size = start + u64::from(function.code.end());
            }
            Payload::Data(data) if fragment.section == section => size = start + data.size,
            Payload::Data(_) | Payload::Producer => {}
        }
    }
    starts
        .iter()
        .map(|start| (start - starts[0]) as u32)
        .collect()
}

fn address_of(unit: &CompiledUnit, sections: &Sections, id: GlobalId) -> Option<FieldValue> {
    let global = &unit.module.globals[id];
    if sections.of_global[id].is_none() && global.linkage != Linkage::Common {
        return None;
    }
    match global.kind {
        GlobalKind::ThreadLocal => {
            let can_be_linked = unit.machine.thread_offset64.is_some();
            can_be_linked.then_some(FieldValue::ThreadOffset(id))
        }
        _ => Some(FieldValue::Global(id)),
    }
}

/// The fragment that is all of a section.
struct DebugFragment {
    kind: DebugSection,
    fragment: FragmentId,
    start: Anchor,
    size: u32,
    /// The assembler will insert bytes, so its places need labels.
    will_grow: bool,
}

fn add_empty_fragment(
    unit: &CompiledUnit,
    file: &mut ObjectFile,
    kind: DebugSection,
    contents: &LinkableBytes,
) -> DebugFragment {
    let name = kind.name(&unit.options.dwarf);
    let section = file.sections.add(match kind {
        DebugSection::Strings => Section::of_strings(name),
        DebugSection::Split(_) => Section::new(name, object::elf::SHF_EXCLUDE),
        _ => Section::new(name, 0),
    });
    DebugFragment {
        kind,
        fragment: file.add_data(section, 1, DataPayload::default()),
        start: Anchor::Section(section),
        size: contents.bytes.len() as u32,
        will_grow: contents.will_grow(),
    }
}

fn fragment_of(kind: DebugSection, all: &[DebugFragment]) -> &DebugFragment {
    let found = all.iter().find(|other| other.kind == kind);
    found.expect("nothing refers to an empty section")
}

/// No linker moves the sections of a `.dwo` file, so an offset in one is final unless the assembler inserts bytes.
fn fill_known_offsets(contents: &mut LinkableBytes, all: &[DebugFragment]) {
    contents.fields.retain(|field| match field.value {
        FieldValue::SectionOffset(kind, offset) if !fragment_of(kind, all).will_grow => {
            contents.bytes[field.offset as usize..][..4].copy_from_slice(&offset.to_le_bytes());
            false
        }
        _ => true,
    });
}

fn fixup(
    field: Field,
    own: &DebugFragment,
    all: &[DebugFragment],
    irregular: &IrregularCode,
) -> Fixup {
    let holding = |kind, target, addend| Fixup {
        offset: field.offset.into(),
        size: field.size,
        kind,
        target,
        addend,
    };
    let symbol = |global| Anchor::Symbol(CodeSymbol::Global(global));
    match field.value {
        FieldValue::Code(function, point) => {
            // Encoded code needs no label but that of its start.
            let labelled = match irregular.get(&function) {
                Some(code) if code.is_text => point.offset,
                Some(code) => code.part_at(point.offset).start,
                None => 0,
            };
            let addend = i64::from(point.offset - labelled) + i64::from(point.is_inside);
            holding(FixupKind::Address, Anchor::Code(function, labelled), addend)
        }
        FieldValue::Global(global) => holding(FixupKind::Address, symbol(global), 0),
        FieldValue::ThreadOffset(global) => holding(FixupKind::ThreadOffset, symbol(global), 0),
        FieldValue::SectionOffset(kind, offset) => {
            let other = fragment_of(kind, all);
            if let DebugSection::Split(_) = kind {
                let from_start = FixupKind::From(Anchor::Data(other.fragment, 0));
                holding(from_start, Anchor::Data(other.fragment, offset), 0)
            } else if other.will_grow {
                holding(FixupKind::Address, Anchor::Data(other.fragment, offset), 0)
            } else {
                holding(FixupKind::Address, other.start, offset.into())
            }
        }
        FieldValue::Distance { function, from, to } => {
            let kind = FixupKind::From(Anchor::Code(function, from.offset));
            let addend = i64::from(to.is_inside) - i64::from(from.is_inside);
            holding(kind, Anchor::Code(function, to.offset), addend)
        }
        FieldValue::LengthOfRest => {
            let rest = Anchor::Data(own.fragment, field.offset + u32::from(field.size));
            let end = Anchor::Data(own.fragment, own.size);
            holding(FixupKind::From(rest), end, 0)
        }
    }
}
