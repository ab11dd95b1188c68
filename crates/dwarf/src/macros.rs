//! The history of the unit's macros, from which a debugger knows those in force at any line.

use crate::DwarfOptions;
use crate::files::{FileTable, MAIN_FILE};
use crate::section::{DebugSection, LinkableBytes};
use crate::strings::StringTable;
use gimli::{DwAt, DwMacro};
use limpide_ir::debug::MacroEvent;
use limpide_source::Loc;

/// The header's flag that says that the offset of the line table follows.
const HAS_LINE_TABLE: u8 = 2;

/// The attribute by which a unit names its macros.
pub fn attribute(options: &DwarfOptions) -> DwAt {
    if options.allows(5) {
        options.standard_or_gnu(gimli::DW_AT_macros, gimli::DW_AT_GNU_macros)
    } else {
        gimli::DW_AT_macro_info
    }
}

struct MacroWriter<'w, 'a> {
    out: LinkableBytes,
    files: &'w mut FileTable<'a>,
    /// `.debug_macinfo` has the same items as `.debug_macro`, but no header, and cannot share its strings.
    /// Those of a split unit would be shared with nothing.
    strings: Option<&'w mut StringTable<'a>>,
}

pub fn encode<'a>(
    options: &DwarfOptions,
    events: &'a [MacroEvent],
    files: &mut FileTable<'a>,
    strings: &mut StringTable<'a>,
) -> LinkableBytes {
    let mut writer = MacroWriter {
        out: LinkableBytes::default(),
        files,
        strings: (options.allows(5) && !options.is_split()).then_some(strings),
    };
    if options.allows(5) {
        writer.out.fixed(options.standard_or_gnu(5, 4), 2);
        writer.out.byte(HAS_LINE_TABLE);
        writer.out.section_offset(DebugSection::Lines, 0);
    }
    for event in events {
        writer.event(event);
    }
    writer.out.byte(0);
    writer.out
}

impl<'a> MacroWriter<'_, 'a> {
    fn event(&mut self, event: &'a MacroEvent) {
        match *event {
            MacroEvent::Define { at, ref text } => match &mut self.strings {
                Some(strings) => {
                    let offset = strings.add(text);
                    self.item(gimli::DW_MACRO_define_strp, at);
                    self.out.section_offset(DebugSection::Strings, offset);
                }
                None => {
                    self.item(gimli::DW_MACRO_define, at);
                    self.out.string(text);
                }
            },
            MacroEvent::Undefine { at, ref name } => {
                self.item(gimli::DW_MACRO_undef, at);
                self.out.string(name);
            }
            MacroEvent::EnterMainFile => {
                self.item(gimli::DW_MACRO_start_file, Loc::NONE);
                self.out.unsigned(MAIN_FILE.into());
            }
            MacroEvent::EnterHeader { from, start } => {
                let header = self.files.place(start).expect("a header has positions");
                self.item(gimli::DW_MACRO_start_file, from);
                self.out.unsigned(header.file.into());
            }
            MacroEvent::LeaveFile => self.out.byte(gimli::DW_MACRO_end_file.0),
        }
    }

    /// What the compiler or its command line does is on line 0.
    fn item(&mut self, kind: DwMacro, at: Loc) {
        let line = self.files.place(at).map_or(0, |place| place.line);
        self.out.byte(kind.0);
        self.out.unsigned(line.into());
    }
}
