//! The tables that lead an exception to a function's landing pads: its language-specific data area (LSDA).
//!
//! The unwinder hands the table to libgcc's personality routine for C, which looks up the last byte of the call. If
//! that is not listed, the exception goes on to the caller.

use super::Section;
use crate::code::{FunctionCode, Mark};
use crate::syntax::WriteText;
use gimli::DwEhPe;
use object::elf;

/// How `.eh_frame` holds an address: as a 32-bit distance to it, or to a pointer to it, which the loader can fill in.
pub const RELATIVE: DwEhPe = DwEhPe(gimli::DW_EH_PE_pcrel.0 | gimli::DW_EH_PE_sdata4.0);
pub const INDIRECT: DwEhPe = DwEhPe(gimli::DW_EH_PE_indirect.0 | RELATIVE.0);

/// Among the numbers of globals in `.eh_frame`, these stand for the two sections below.
pub const CALL_SITES: usize = usize::MAX;
pub const PERSONALITY_POINTER: usize = usize::MAX - 1;

/// Three offsets of four bytes, and a zero which says that the pad only cleans up.
const ROW_BYTES: usize = 13;

pub fn call_site_section() -> Section {
    Section::new(".gcc_except_table".into(), elf::SHF_ALLOC)
}

pub fn personality_section() -> Section {
    Section::new(
        ".data.rel.ro.personality".into(),
        elf::SHF_ALLOC | elf::SHF_WRITE,
    )
}

/// The offset that each call returns to, and that of its pad.
fn call_sites(code: &FunctionCode) -> impl Iterator<Item = (u32, u32)> {
    let offsets = |kind: Mark| {
        code.marks
            .iter()
            .filter(move |mark| mark.1 == kind)
            .map(|mark| mark.0)
    };
    offsets(Mark::GuardedReturn).zip(offsets(Mark::LandingPad))
}

/// Pads are counted from the start of the function, and there is no table of types.
fn header(code: &FunctionCode) -> Vec<u8> {
    let mut bytes = vec![
        gimli::DW_EH_PE_omit.0,
        gimli::DW_EH_PE_omit.0,
        gimli::DW_EH_PE_udata4.0,
    ];
    let length = ROW_BYTES * call_sites(code).count();
    gimli::leb128::write::unsigned(&mut bytes, length as u64).expect("a vector takes any bytes");
    bytes
}

pub fn encode_call_sites(bytes: &mut Vec<u8>, code: &FunctionCode) {
    bytes.extend(header(code));
    for (after_call, pad) in call_sites(code) {
        bytes.extend(
            [after_call - 1, 1, pad]
                .into_iter()
                .flat_map(u32::to_le_bytes),
        );
        bytes.push(0);
    }
}

/// The same, for the assembler. `place` gives the label of an offset in the function.
pub fn list_call_sites(text: &mut Vec<u8>, code: &FunctionCode, place: impl Fn(u32) -> String) {
    text.byte_directives(&header(code));
    let start = place(0);
    for (after_call, pad) in call_sites(code) {
        text.line(format_args!(
            "\t.long {}-1-{start}, 1, {}-{start}\n\t.byte 0",
            place(after_call),
            place(pad)
        ));
    }
}
