//! The table that leads an exception to a function's landing pads: its language-specific data area (LSDA).
//!
//! The unwinder hands the table to libgcc's personality routine for C, which looks up the last byte of the call. If
//! that is not listed, the exception goes on to the caller.

use super::fragment::{Anchor, DataPayload, FixupKind, FragmentId, Handlers, ObjectFile, Payload};
use super::sections::{Contents, Section};
use crate::code::{CodeSymbol, FunctionCode, Mark, Runtime};

/// Three fields of four bytes, and one of a single byte.
const ROW_BYTES: usize = 13;
/// The action of a pad that only cleans up.
const CLEAN_UP: u8 = 0;

/// Adds the tables, and gives each function with landing pads its [`Handlers`].
pub fn add_tables(file: &mut ObjectFile) {
    let mut with_pads: Vec<(FragmentId, &FunctionCode)> = Vec::new();
    for (id, fragment) in file.fragments.iter_enumerated() {
        if let Payload::Code(function) = &fragment.payload
            && function.code.has_landing_pads
        {
            with_pads.push((id, function.code));
        }
    }
    if with_pads.is_empty() {
        return;
    }
    let tables = Section::new(".gcc_except_table", Contents::ReadOnly.flags());
    let tables = file.sections.add(tables);
    let personality_pointer = add_personality_pointer(file);
    for (id, code) in with_pads {
        let call_sites = file.add_data(tables, 1, call_site_table(code));
        let Payload::Code(function) = &mut file.fragments[id].payload else {
            unreachable!("only functions were chosen")
        };
        function.handlers = Some(Handlers {
            personality_pointer,
            call_sites,
        });
    }
}

/// The unwind table is read-only, so it names the routine through a pointer that the loader can fill in.
fn add_personality_pointer(file: &mut ObjectFile) -> FragmentId {
    let section = Section::new(".data.rel.ro.personality", Contents::Relocated.flags());
    let section = file.sections.add(section);
    let routine = Anchor::Symbol(CodeSymbol::Runtime(Runtime::Personality));
    file.add_data(section, 8, DataPayload::pointer_to(routine, 0))
}

fn call_site_table(code: &FunctionCode) -> DataPayload<'static> {
    let returns = places_marked(code, Mark::GuardedReturn);
    let pads = places_marked(code, Mark::LandingPad);

    let mut header = vec![
        gimli::DW_EH_PE_omit.0,   // pads are counted from the start of the function
        gimli::DW_EH_PE_omit.0,   // there is no table of types
        gimli::DW_EH_PE_udata4.0, // the form of the fields
    ];
    gimli::leb128::write::unsigned(&mut header, (ROW_BYTES * pads.len()) as u64)
        .expect("a vector takes any bytes");

    let mut table = DataPayload::of(header);
    let from_start = FixupKind::From(Anchor::Code(code.global, 0));
    for (after_call, pad) in returns.into_iter().zip(pads) {
        // The row covers one byte, the last of the call.
        table.push_field(4, from_start, after_call, -1);
        table.push_bytes(&1u32.to_le_bytes());
        table.push_field(4, from_start, pad, 0);
        table.push_bytes(&[CLEAN_UP]);
    }
    table
}

fn places_marked(code: &FunctionCode, wanted: Mark) -> Vec<Anchor> {
    let marks = code.marks.iter().filter(|&&(_, mark)| mark == wanted);
    marks
        .map(|&(offset, _)| Anchor::Code(code.global, offset))
        .collect()
}
