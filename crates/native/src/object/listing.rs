//! A unit as text for the GNU assembler.
//!
//! When only inline assembly calls for text, the functions without any have already been encoded, and are listed as
//! bytes with their relocations.

use super::dwarf::{self, Description, Fields, Row};
use super::symbols::common_size;
use super::{PRODUCER, Section, SectionId, Sections, Unit, exceptions, patching, unwind};
use crate::code::{FunctionCode, Mark, Relocation, Runtime, Symbol};
use crate::syntax::{Name, Quoted, SymbolName, WriteText};
use fixedbitset::FixedBitSet;
use gimli::write::RelocationTarget;
use limpide_ir::{Data, DataRefKind, Definition, GlobalId, GlobalKind, Linkage, Visibility};
use limpide_source::{FileId, Loc};
use object::elf;
use std::collections::BTreeSet;

struct Listing<'a> {
    unit: &'a Unit<'a>,
    sections: &'a Sections,
    text: Vec<u8>,
    current: Option<SectionId>,
    debug: Description,
    /// The places in functions, as globals and offsets, that the debugging information names.
    named_places: BTreeSet<(usize, u32)>,
    referenced: FixedBitSet,
    labelled: FixedBitSet,
    quoted_line: Option<(FileId, u32)>,
}

/// A label for an offset in a function, which the tables about the function can use.
fn place_label(code: &FunctionCode, offset: u32) -> String {
    format!(".LE{}_{offset}", code.global.index())
}

/// Something to write at an offset in a function.
enum Note {
    Mark(Mark),
    Line(Row),
    Place,
    Field(Relocation),
}

pub fn write(unit: &Unit, sections: &Sections) -> Vec<u8> {
    let module = unit.module;
    let debug = if unit.options.debug {
        dwarf::describe(unit, &sections.of_global, false)
    } else {
        Description::default()
    };
    let named_places = (debug
        .sections
        .iter()
        .flat_map(|section| &section.1.relocations))
    .filter_map(|field| match field.target {
        RelocationTarget::Symbol(global) => Some((global, field.addend as u32)),
        RelocationTarget::Section(_) => None,
    })
    .collect();
    let none = FixedBitSet::with_capacity(module.globals.len());
    let (referenced, labelled) = (none.clone(), none);
    let mut listing = Listing {
        unit,
        sections,
        text: Vec::new(),
        current: None,
        debug,
        named_places,
        referenced,
        labelled,
        quoted_line: None,
    };

    listing.text.line(format_args!(
        "\t.file {}\n\t.text",
        Quoted(unit.options.source_file_name().as_bytes())
    ));
    for (index, path) in listing.debug.files.paths.iter().enumerate() {
        listing.text.line(format_args!(
            "\t.file {} {}",
            index + 1,
            Quoted(path.as_bytes())
        ));
    }
    if unit.options.debug && unwind::section(unit) == gimli::SectionId::DebugFrame {
        listing.text.line("\t.cfi_sections .debug_frame");
    }
    if !module.assembly.is_empty() {
        listing.text.extend_from_slice(&module.assembly);
        listing.text.push(b'\n');
    }
    unit.functions
        .iter()
        .for_each(|code| listing.function(code));
    module
        .globals
        .indices()
        .for_each(|global| listing.variable(global));
    for &(section, function) in &sections.initializers {
        listing.enter(section);
        listing.referenced.insert(function.index());
        listing.text.line(format_args!(
            "\t.balign 8\n\t.quad {}",
            SymbolName::of(module, function)
        ));
    }
    module
        .globals
        .indices()
        .for_each(|global| listing.other_symbol(global));
    listing.helpers();
    listing.patch_table();
    listing.exception_tables();
    for (name, fields) in std::mem::take(&mut listing.debug.sections) {
        listing.description(name, &fields);
    }
    if let Some((section, bytes)) = unit.property_note() {
        listing.section_directive(&section);
        listing.text.line("\t.balign 8");
        listing.text.byte_directives(&bytes);
    }
    if !unit.options.omits_ident {
        listing.text.line(format_args!("\t.ident \"{PRODUCER}\""));
    }
    if let Some((section, text)) = unit.recorded_flags() {
        listing.section_directive(&section);
        listing.text.byte_directives(&text);
    }
    listing
        .text
        .line("\t.section .note.GNU-stack,\"\",@progbits");
    listing.text
}

impl<'a> Listing<'a> {
    fn name(&self, global: GlobalId) -> SymbolName<'a> {
        SymbolName::of(self.unit.module, global)
    }

    fn enter(&mut self, section: SectionId) {
        if self.current.replace(section) != Some(section) {
            self.section_directive(&self.sections.list[section]);
        }
    }

    fn section_directive(&mut self, section: &Section) {
        let letters = [
            (elf::SHF_ALLOC, 'a'),
            (elf::SHF_WRITE, 'w'),
            (elf::SHF_EXECINSTR, 'x'),
            (elf::SHF_TLS, 'T'),
            (elf::SHF_MERGE, 'M'),
            (elf::SHF_STRINGS, 'S'),
            (elf::SHF_GNU_RETAIN, 'R'),
        ];
        let flags: String = letters
            .iter()
            .filter(|flag| section.flags & flag.0 != 0)
            .map(|flag| flag.1)
            .collect();
        let kind = match section.kind {
            elf::SHT_NOBITS => "nobits",
            elf::SHT_NOTE => "note",
            elf::SHT_INIT_ARRAY => "init_array",
            elf::SHT_FINI_ARRAY => "fini_array",
            elf::SHT_PREINIT_ARRAY => "preinit_array",
            _ if section.flags & elf::SHF_MERGE != 0 => "progbits,1",
            _ => "progbits",
        };
        self.text.line(format_args!(
            "\t.section {},\"{flags}\",@{kind}",
            Name(&section.name)
        ));
    }

    /// Says who may see a symbol.
    fn bind(&mut self, id: GlobalId, is_defined: bool) {
        let (global, name) = (&self.unit.module.globals[id], self.name(id));
        match global.linkage {
            Linkage::Internal => return,
            Linkage::Weak => self.text.line(format_args!("\t.weak {name}")),
            Linkage::External if is_defined => self.text.line(format_args!("\t.globl {name}")),
            _ => {}
        }
        match global.visibility {
            Visibility::Default => {}
            Visibility::Protected => self.text.line(format_args!("\t.protected {name}")),
            Visibility::Hidden => self.text.line(format_args!("\t.hidden {name}")),
        }
    }

    fn define(&mut self, id: GlobalId, section: SectionId, align: u32, prefix: &[u8], kind: &str) {
        let name = self.name(id);
        self.text.push(b'\n');
        self.enter(section);
        if align > 1 {
            self.text.line(format_args!("\t.balign {align}"));
        }
        self.text.byte_directives(prefix);
        if self.unit.module.globals[id].name.is_some() {
            self.bind(id, true);
            self.text.line(format_args!("\t.type {name}, @{kind}"));
        }
        self.text.line(format_args!("{name}:"));
    }

    fn function(&mut self, code: &FunctionCode) {
        let Some(section) = self.sections.of_global[code.global] else {
            return;
        };
        let (name, index) = (self.name(code.global), code.global.index());
        self.define(
            code.global,
            section,
            code.align,
            &patching::prefix(self.unit, code),
            "function",
        );
        if code.has_landing_pads || code.settings.patchable_entry.count > 0 {
            self.text.line(format_args!("{}:", place_label(code, 0)));
        }
        let is_described = unwind::is_described(self.unit, code);
        if is_described {
            self.text.line("\t.cfi_startproc");
        }
        if code.has_landing_pads {
            self.text.line(format_args!(
                "\t.cfi_personality {:#x}, .Lpersonality",
                exceptions::INDIRECT.0
            ));
            self.text.line(format_args!(
                "\t.cfi_lsda {:#x}, .LX{index}",
                exceptions::RELATIVE.0
            ));
        }
        self.quoted_line = None;

        let mut notes: Vec<_> = code
            .marks
            .iter()
            .map(|&(offset, mark)| (offset, Note::Mark(mark)))
            .collect();
        if self.unit.options.debug {
            notes.extend(
                self.debug
                    .files
                    .rows(self.unit, code)
                    .into_iter()
                    .map(|row| (row.offset, Note::Line(row))),
            );
        }
        notes.extend(
            self.named_places
                .range((index, 0)..(index + 1, 0))
                .map(|place| (place.1, Note::Place)),
        );
        for &field in &code.relocations {
            if let Symbol::Global(global) = field.symbol {
                self.referenced.insert(global.index());
            }
            notes.extend((!code.is_text).then_some((field.offset, Note::Field(field))));
        }
        notes.sort_by_key(|note| note.0);

        let mut copied = 0;
        for (offset, note) in notes {
            self.copy(code, &code.body[copied..offset as usize]);
            copied = offset as usize;
            self.note(code, offset, note);
        }
        self.copy(code, &code.instructions()[copied..]);
        if is_described {
            self.text.line("\t.cfi_endproc");
        }
        self.text.line(format_args!("\t.size {name}, .-{name}"));
        self.copy(code, &code.body[code.pool_start as usize..]);
    }

    fn copy(&mut self, code: &FunctionCode, part: &[u8]) {
        if code.is_text {
            self.text.extend_from_slice(part)
        } else {
            self.text.byte_directives(part)
        }
    }

    fn note(&mut self, code: &FunctionCode, offset: u32, note: Note) {
        let function = code.global.index();
        match note {
            Note::Mark(Mark::GuardedReturn | Mark::LandingPad) => self
                .text
                .line(format_args!("{}:", place_label(code, offset))),
            Note::Mark(Mark::Unwind(_)) if !unwind::is_described(self.unit, code) => {}
            Note::Mark(Mark::Unwind(rule)) => {
                unwind::directive(&mut self.text, self.unit.machine, rule)
            }
            Note::Mark(Mark::Global(label)) => {
                self.labelled.insert(label.index());
                self.text.line(format_args!("{}:", self.name(label)));
            }
            Note::Mark(Mark::Position(at)) if self.unit.options.source_comments => self.quote(at),
            Note::Mark(Mark::Position(_) | Mark::Inst(_)) => {}
            Note::Line(Row {
                file,
                line,
                column,
                ends_prologue,
                ..
            }) => {
                let flag = if ends_prologue { " prologue_end" } else { "" };
                self.text
                    .text(format_args!("\t.loc {} {line} {column}{flag}", file + 1));
                // Without a view, the assembler would wait for an instruction, which bytes are not.
                if code.is_text {
                    self.text.push(b'\n')
                } else {
                    self.text.line(format_args!(" view .LV{function}_{offset}"))
                }
            }
            Note::Place => self.text.line(format_args!(".LP{function}_{offset}:")),
            Note::Field(Relocation {
                kind,
                symbol,
                addend,
                ..
            }) => {
                let (kind, target) = (
                    (self.unit.machine.relocation_name)(kind),
                    SymbolName(self.unit.module, symbol, addend),
                );
                self.text.line(format_args!("\t.reloc ., {kind}, {target}"));
            }
        }
    }

    fn placed_functions(&self) -> impl Iterator<Item = &'a FunctionCode> + use<'a> {
        let sections = self.sections;
        self.unit
            .functions
            .iter()
            .filter(|code| sections.of_global[code.global].is_some())
    }

    fn helpers(&mut self) {
        for (runtime, section, bytes) in self.unit.helpers() {
            let name = runtime.name();
            self.section_directive(&section);
            self.text.line(format_args!(
                "\t.balign 16\n\t.weak {name}\n\t.hidden {name}\n\t.type {name}, @function\n{name}:"
            ));
            self.text.byte_directives(bytes);
            self.text.line(format_args!("\t.size {name}, .-{name}"));
        }
    }

    fn patch_table(&mut self) {
        for code in self.placed_functions() {
            if let Some(room) = patching::room_offset(self.unit, code) {
                self.section_directive(&patching::table_section());
                self.text.line(format_args!(
                    "\t.balign 8\n\t.quad {}{room:+}",
                    place_label(code, 0)
                ));
            }
        }
    }

    fn exception_tables(&mut self) {
        let mut functions = self
            .placed_functions()
            .filter(|code| code.has_landing_pads)
            .peekable();
        if functions.peek().is_none() {
            return;
        }
        self.section_directive(&exceptions::personality_section());
        self.text.line(format_args!(
            "\t.balign 8\n.Lpersonality:\n\t.quad {}",
            Runtime::Personality.name()
        ));
        self.section_directive(&exceptions::call_site_section());
        for code in functions {
            self.text.line(format_args!(".LX{}:", code.global.index()));
            exceptions::list_call_sites(&mut self.text, code, |offset| place_label(code, offset));
        }
    }

    fn quote(&mut self, at: Loc) {
        let sources = self.unit.sources;
        if let Some(position) = sources.position(at)
            && self.quoted_line.replace((position.file, position.line))
                != Some((position.file, position.line))
            && let Some((line, _)) = sources.line(sources.expansion_point(at))
        {
            let line = String::from_utf8_lossy(line.trim_ascii()).replace(char::is_control, " ");
            self.text.line(format_args!(
                "\t{} line {}: {line}",
                self.unit.machine.comment, position.line
            ));
        }
    }

    fn variable(&mut self, id: GlobalId) {
        let global = &self.unit.module.globals[id];
        let (Definition::Data(data), Some(section)) =
            (&global.definition, self.sections.of_global[id])
        else {
            return;
        };
        self.define(id, section, global.align, &[], "object");
        let mut written = 0;
        for field in &data.refs {
            self.data(data, written, field.offset);
            self.referenced.insert(field.target.index());
            let target = SymbolName(self.unit.module, Symbol::Global(field.target), field.addend);
            written = field.offset;
            if let DataRefKind::LabelDistance { from, bytes } = field.kind {
                let directive = ["byte", "short", "long", "quad"][bytes.ilog2() as usize];
                self.referenced.insert(from.index());
                self.text
                    .line(format_args!("\t.{directive} {target}-{}", self.name(from)));
                written += u64::from(bytes);
            } else {
                self.text.line(format_args!("\t.quad {target}"));
                written += 8;
            }
        }
        self.data(data, written, data.size);
        if global.name.is_some() {
            self.text
                .line(format_args!("\t.size {}, {}", self.name(id), data.size));
        }
    }

    fn data(&mut self, data: &Data, start: u64, end: u64) {
        let stored =
            &data.bytes[data.bytes.len().min(start as usize)..data.bytes.len().min(end as usize)];
        let bytes = &stored[..stored
            .iter()
            .rposition(|&byte| byte != 0)
            .map_or(0, |last| last + 1)];
        let mut zeros = end - start - bytes.len() as u64;
        if bytes.len() > 1
            && zeros > 0
            && bytes
                .iter()
                .all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
        {
            self.text.line(format_args!("\t.string {}", Quoted(bytes)));
            zeros -= 1;
        } else {
            self.text.byte_directives(bytes);
        }
        if zeros > 0 {
            self.text.line(format_args!("\t.zero {zeros}"));
        }
    }

    /// Declares a global that has no contents of its own.
    fn other_symbol(&mut self, id: GlobalId) {
        let (global, name) = (&self.unit.module.globals[id], self.name(id));
        let is_referenced = self.referenced[id.index()];
        if self.sections.of_global[id].is_some() || self.labelled[id.index()] {
            return;
        }
        if let Some(size) = common_size(global) {
            self.bind(id, true);
            self.text
                .line(format_args!("\t.comm {name}, {size}, {}", global.align));
        } else if let Definition::Alias(target) = global.definition {
            self.bind(id, true);
            self.text
                .line(format_args!("\t.set {name}, {}", self.name(target)));
        } else if let GlobalKind::Label { function } = global.kind {
            match self.sections.of_global[function] {
                Some(_) => self
                    .text
                    .line(format_args!("\t.set {name}, {}", self.name(function))),
                None => self.text.line(format_args!("\t.set {name}, 0")),
            }
        } else if is_referenced {
            self.bind(id, false);
            if global.kind == GlobalKind::ThreadLocal {
                self.text.line(format_args!("\t.type {name}, @tls_object"));
            }
        }
    }

    fn description(&mut self, name: gimli::SectionId, fields: &Fields) {
        self.section_directive(&Section::new(name.name().into(), dwarf::flags(name)));
        // The assembler writes the line table itself.
        if name == gimli::SectionId::DebugLine {
            return;
        }
        let (bytes, mut relocations, mut written) =
            (fields.bytes.slice(), fields.relocations.clone(), 0);
        relocations.sort_by_key(|field| field.offset);
        for field in relocations {
            self.text.byte_directives(&bytes[written..field.offset]);
            written = field.offset + usize::from(field.size);
            self.text.text(if field.size == 8 {
                "\t.quad "
            } else {
                "\t.long "
            });
            match field.target {
                RelocationTarget::Section(name) => {
                    self.text
                        .line(format_args!("{}+{}", name.name(), field.addend))
                }
                RelocationTarget::Symbol(index) => match self.unit.module.globals.raw[index].kind {
                    GlobalKind::Function => {
                        self.text.line(format_args!(".LP{index}_{}", field.addend))
                    }
                    GlobalKind::ThreadLocal => self
                        .text
                        .line(format_args!("{}@dtpoff", self.name(GlobalId::new(index)))),
                    _ => self.text.line(self.name(GlobalId::new(index))),
                },
            }
        }
        self.text.byte_directives(&bytes[written..]);
    }
}
