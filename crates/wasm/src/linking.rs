//! The custom sections of the WebAssembly linking conventions, which make a module an object file.
//!
//! `wasm-encoder` writes the symbol table, but has no symbols for sections, and no relocations, segment names or
//! constructors.

use std::ops::Range;
use wasm_encoder::{CustomSection, Encode, SymbolTable};

const VERSION: u32 = 2;
const SEGMENT_INFO: u8 = 5;
const INIT_FUNCTIONS: u8 = 6;
const SYMBOL_TABLE: u8 = 8;
const SECTION_SYMBOL: u8 = 3;
const STRINGS_SEGMENT: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RelocationKind {
    FunctionIndex = 0,
    TableIndexInCode = 1,
    TableIndexInData = 2,
    AddressInCode = 4,
    AddressInData = 5,
    TypeIndex = 6,
    GlobalIndex = 7,
    /// Of a place in a function, from the start of the code section.
    FunctionOffset = 8,
    SectionOffset = 9,
}

pub struct Relocation {
    pub kind: RelocationKind,
    /// From the start of the section's contents.
    pub offset: usize,
    /// A symbol, or for `TypeIndex` a type.
    pub index: u32,
    pub addend: i32,
}

pub struct Segment {
    pub name: String,
    pub align: u32,
    /// The linker may merge it with equal text.
    pub is_string: bool,
}

pub struct Constructor {
    pub priority: u32,
    pub symbol: u32,
}

impl Encode for Relocation {
    fn encode(&self, sink: &mut Vec<u8>) {
        sink.push(self.kind as u8);
        self.offset.encode(sink);
        self.index.encode(sink);
        if matches!(
            self.kind,
            RelocationKind::AddressInCode
                | RelocationKind::AddressInData
                | RelocationKind::FunctionOffset
                | RelocationKind::SectionOffset
        ) {
            self.addend.encode(sink);
        }
    }
}

impl Encode for Segment {
    fn encode(&self, sink: &mut Vec<u8>) {
        self.name.encode(sink);
        self.align.ilog2().encode(sink);
        (if self.is_string { STRINGS_SEGMENT } else { 0 }).encode(sink);
    }
}

impl Encode for Constructor {
    fn encode(&self, sink: &mut Vec<u8>) {
        self.priority.encode(sink);
        self.symbol.encode(sink);
    }
}

/// The symbols of globals, and after them one for each of some sections.
pub struct LinkingSymbols {
    pub of_globals: SymbolTable,
    pub global_count: u32,
    pub sections: Range<u32>,
}

impl Encode for LinkingSymbols {
    fn encode(&self, sink: &mut Vec<u8>) {
        // The library's table is its kind, its length and its count, and then the symbols.
        let table = encoded(&self.of_globals);
        let symbols = skip_number(skip_number(&table[1..]));
        (self.global_count + self.sections.len() as u32).encode(sink);
        sink.extend_from_slice(symbols);
        for section in self.sections.clone() {
            sink.push(SECTION_SYMBOL);
            SymbolTable::WASM_SYM_BINDING_LOCAL.encode(sink);
            section.encode(sink);
        }
    }
}

/// What follows a LEB128.
fn skip_number(bytes: &[u8]) -> &[u8] {
    let continued = bytes.iter().take_while(|&byte| byte & 0x80 != 0).count();
    &bytes[continued + 1..]
}

pub fn linking_section(
    symbols: &LinkingSymbols,
    segments: &[Segment],
    constructors: &[Constructor],
) -> CustomSection<'static> {
    let mut data = encoded(&VERSION);
    for (kind, contents) in [
        (SYMBOL_TABLE, encoded(symbols)),
        (SEGMENT_INFO, encoded(segments)),
        (INIT_FUNCTIONS, encoded(constructors)),
    ] {
        data.push(kind);
        contents.encode(&mut data);
    }
    CustomSection {
        name: "linking".into(),
        data: data.into(),
    }
}

/// `section` counts the module's sections from 0.
pub fn relocation_section(
    name: &str,
    section: u32,
    relocations: &[Relocation],
) -> CustomSection<'static> {
    let mut data = encoded(&section);
    relocations.encode(&mut data);
    CustomSection {
        name: format!("reloc.{name}").into(),
        data: data.into(),
    }
}

fn encoded(value: &(impl Encode + ?Sized)) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.encode(&mut bytes);
    bytes
}
