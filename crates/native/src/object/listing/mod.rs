//! The sink for text: writes an [`ObjectFile`] as directives for the GNU assembler.

mod code;
mod data;

use super::fragment::{Anchor, FragmentId, ObjectFile, Payload, SectionFragment};
use super::sections::{SHF_X86_64_LARGE, STACK_NOTE, Section, SectionId, is_large_data};
use super::symbols::{SymbolBinding, SymbolInfo, SymbolKind, SymbolOrigin};
use super::{CompiledUnit, PRODUCER, unwind};
use crate::code::CodeSymbol;
use crate::syntax::{AssemblerName, Quoted, SymbolName, WriteText, embedded};
use fixedbitset::FixedBitSet;
use limpide_ir::{Definition, GlobalId, Visibility};
use object::elf;
use std::collections::BTreeSet;
use std::fmt::{self, Display};

const FLAG_LETTERS: [(u32, char); 9] = [
    (elf::SHF_ALLOC, 'a'),
    (elf::SHF_EXCLUDE, 'e'),
    (elf::SHF_WRITE, 'w'),
    (elf::SHF_EXECINSTR, 'x'),
    (elf::SHF_TLS, 'T'),
    (elf::SHF_MERGE, 'M'),
    (elf::SHF_STRINGS, 'S'),
    (elf::SHF_GNU_RETAIN, 'R'),
    (SHF_X86_64_LARGE, 'l'),
];

struct ListingWriter<'a> {
    unit: &'a CompiledUnit<'a>,
    file: &'a ObjectFile<'a>,
    text: Vec<u8>,
    current_section: Option<SectionId>,
    /// What the assembler takes the next row of the line table for, unless it is told.
    rows_are_statements: bool,
    /// The places in functions that are anchors, and so need labels.
    anchored_offsets: BTreeSet<(GlobalId, u32)>,
    /// The same, for fragments.
    anchored_fragments: FixedBitSet,
    /// The same, for places within data.
    anchored_data: BTreeSet<(FragmentId, u32)>,
}

pub fn write(unit: &CompiledUnit, file: &ObjectFile) -> Vec<u8> {
    let mut writer = ListingWriter {
        unit,
        file,
        text: Vec::new(),
        current_section: None,
        rows_are_statements: true,
        anchored_offsets: BTreeSet::new(),
        anchored_fragments: FixedBitSet::with_capacity(file.fragments.len()),
        anchored_data: BTreeSet::new(),
    };
    writer.find_anchors();
    writer.preamble();
    for (id, fragment) in file.fragments.iter_enumerated() {
        writer.fragment(id, fragment);
    }
    for info in file.symbols.iter() {
        writer.symbol_without_fragment(info);
    }
    writer.text
}

impl<'a> ListingWriter<'a> {
    fn find_anchors(&mut self) {
        self.file.visit_anchors(|anchor| match anchor {
            Anchor::Code(function, offset) => {
                self.anchored_offsets.insert((function, offset));
            }
            Anchor::Fragment(fragment) => self.anchored_fragments.insert(fragment.index()),
            Anchor::Data(fragment, offset) => {
                self.anchored_data.insert((fragment, offset));
            }
            Anchor::Symbol(_) | Anchor::Section(_) => {}
        });
        for handlers in self
            .file
            .functions()
            .filter_map(|function| function.handlers)
        {
            self.anchored_fragments
                .insert(handlers.personality_pointer.index());
            self.anchored_fragments.insert(handlers.call_sites.index());
        }
    }

    /// How the assembler knows an anchor.
    fn name(&self, anchor: Anchor) -> impl Display + use<'a> {
        let module = self.unit.module;
        let sections = &self.file.sections.list;
        fmt::from_fn(move |out| match anchor {
            Anchor::Symbol(symbol) => SymbolName(module, symbol, 0).fmt(out),
            Anchor::Code(function, offset) => write!(out, ".LP{}_{offset}", function.index()),
            Anchor::Fragment(fragment) => write!(out, ".LF{}", fragment.index()),
            Anchor::Data(fragment, offset) => write!(out, ".LF{}_{offset}", fragment.index()),
            Anchor::Section(section) => AssemblerName(&sections[section].name).fmt(out),
        })
    }

    fn place(&mut self, anchor: Anchor) {
        let name = self.name(anchor);
        self.text.line(format_args!("{name}:"));
    }

    fn preamble(&mut self) {
        let unit = self.unit;
        let source = Quoted(unit.options.source_file_name().as_bytes());
        self.text.line(format_args!("\t.file {source}\n\t.text"));
        // File 0 makes the assembler write its line table in version 5.
        if let Some(path) = self.file.source_paths.first()
            && unit.options.dwarf.version >= 5
        {
            let directory = unit.options.dwarf.recorded_directory();
            let directory = Quoted(directory.as_bytes());
            let path = Quoted(path.as_bytes());
            self.text.line(format_args!("\t.file 0 {directory} {path}"));
        }
        for (index, path) in self.file.source_paths.iter().enumerate() {
            let path = Quoted(path.as_bytes());
            self.text.line(format_args!("\t.file {} {path}", index + 1));
        }
        if unit.options.debug && !unwind::is_loaded(unit) {
            self.text.line("\t.cfi_sections .debug_frame");
        }
        if !unit.module.assembly.is_empty() {
            let text = [&unit.module.assembly[..], b"\n"].concat();
            self.text
                .extend(embedded(text, unit.module.settings.asm_syntax));
        }
    }

    fn fragment(&mut self, id: FragmentId, fragment: &SectionFragment) {
        match &fragment.payload {
            Payload::Code(function) => {
                self.start_fragment(id, fragment);
                match function.cold_name(self.unit.module) {
                    Some(name) => self.cold_part(&name, function),
                    None => self.function(function),
                }
            }
            Payload::Data(data) => {
                self.start_fragment(id, fragment);
                self.data(id, data);
            }
            Payload::Producer => self.text.line(format_args!("\t.ident \"{PRODUCER}\"")),
        }
        for &symbol in &fragment.labels {
            if self.named_symbol(symbol).is_some() {
                let name = self.name(Anchor::Symbol(symbol));
                match &fragment.payload {
                    Payload::Data(data) => self
                        .text
                        .line(format_args!("\t.size {name}, {}", data.size)),
                    _ => self.text.line(format_args!("\t.size {name}, .-{name}")),
                }
            }
        }
    }

    fn named_symbol(&self, symbol: CodeSymbol) -> Option<&'a SymbolInfo> {
        self.file.symbols.get(symbol).filter(|info| info.is_named)
    }

    fn start_fragment(&mut self, id: FragmentId, fragment: &SectionFragment) {
        if !fragment.labels.is_empty() {
            self.text.push(b'\n');
        }
        if self.current_section != Some(fragment.section) {
            self.current_section = Some(fragment.section);
            self.section_directive(&self.file.sections.list[fragment.section]);
        }
        if fragment.align > 1 {
            self.text.line(format_args!("\t.balign {}", fragment.align));
        }
        for &symbol in &fragment.labels {
            if let Some(info) = self.named_symbol(symbol) {
                self.symbol_attributes(info);
            }
            self.place(Anchor::Symbol(symbol));
        }
        if self.anchored_fragments[id.index()] {
            self.place(Anchor::Fragment(id));
        }
    }

    fn section_directive(&mut self, section: &Section) {
        let name = match section.name.as_str() {
            // Build scripts search for this name, and the directive takes it without quotes.
            STACK_NOTE => STACK_NOTE.to_owned(),
            name => AssemblerName(name).to_string(),
        };
        let mut flags = String::new();
        for (flag, letter) in FLAG_LETTERS {
            if section.flags & flag != 0 {
                flags.push(letter);
            }
        }
        let kind = match section.kind {
            elf::SHT_NOBITS => "nobits",
            elf::SHT_NOTE => "note",
            elf::SHT_INIT_ARRAY => "init_array",
            elf::SHT_FINI_ARRAY => "fini_array",
            elf::SHT_PREINIT_ARRAY => "preinit_array",
            _ => "progbits",
        };
        self.text
            .text(format_args!("\t.section {name},\"{flags}\",@{kind}"));
        if section.is_mergeable() {
            self.text.text(format_args!(",{}", section.entry_size));
        }
        self.text.push(b'\n');
    }

    /// Says who may see a symbol, and what it stands for. The assembler infers what is left out.
    fn symbol_attributes(&mut self, info: &SymbolInfo) {
        let name = self.name(Anchor::Symbol(info.symbol));
        let has_place = matches!(info.origin, SymbolOrigin::Here | SymbolOrigin::Alias(_));
        match info.binding {
            SymbolBinding::Weak => self.text.line(format_args!("\t.weak {name}")),
            SymbolBinding::Global if has_place => self.text.line(format_args!("\t.globl {name}")),
            SymbolBinding::Global | SymbolBinding::Local => {}
        }
        match info.visibility {
            Visibility::Default => {}
            Visibility::Protected => self.text.line(format_args!("\t.protected {name}")),
            Visibility::Hidden => self.text.line(format_args!("\t.hidden {name}")),
        }
        let kind = match (info.origin, info.kind) {
            (_, SymbolKind::IndirectFunction) => "gnu_indirect_function",
            (SymbolOrigin::Here, SymbolKind::Function) => "function",
            (SymbolOrigin::Here, _) => "object",
            (SymbolOrigin::Elsewhere, SymbolKind::ThreadLocal) => "tls_object",
            _ => return,
        };
        self.text.line(format_args!("\t.type {name}, @{kind}"));
    }

    fn symbol_without_fragment(&mut self, info: &SymbolInfo) {
        if let CodeSymbol::Global(id) = info.symbol
            && let module = self.unit.module
            && let Definition::Alias(versioned) = module.globals[id].definition
            && let version = module.name_of(id)
            && version.contains('@')
        {
            let versioned = SymbolName::of(module, versioned);
            return self
                .text
                .line(format_args!("\t.symver {versioned}, {version}"));
        }
        let name = self.name(Anchor::Symbol(info.symbol));
        if info.is_named && info.origin != SymbolOrigin::Here {
            self.symbol_attributes(info);
        }
        match info.origin {
            SymbolOrigin::Here | SymbolOrigin::Elsewhere => {}
            SymbolOrigin::Alias(target) => {
                let target = SymbolName::of(self.unit.module, target);
                self.text.line(format_args!("\t.set {name}, {target}"));
            }
            SymbolOrigin::Common { size, align } => {
                let directive = if is_large_data(self.unit.module, size) {
                    "largecomm"
                } else {
                    "comm"
                };
                self.text
                    .line(format_args!("\t.{directive} {name}, {size}, {align}"));
            }
            SymbolOrigin::Dropped => self.text.line(format_args!("\t.set {name}, 0")),
        }
    }
}
