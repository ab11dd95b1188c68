//! Debugging information: lines, functions, inlined calls and static variables, as DWARF in custom sections.
//!
//! By the tool conventions, the address of an instruction is its offset in the code section, and that of a variable
//! is in linear memory. Locals and parameters have names and types, but no locations.

use crate::body::Body;
use crate::linking::{Relocation, RelocationKind};
use crate::symbols::FunctionSymbols;
use index_vec::IndexVec;
use limpide_dwarf::{
    CodeForm, DebugSection, DebugUnit, DescribedCode, DwarfOptions, Field, FieldValue,
};
use limpide_ir::debug::Position;
use limpide_ir::debug::code::{DebugCode, Line};
use limpide_ir::debug::scopes::{ScopeEntry, ScopeRanges, ScopeTree};
use limpide_ir::{Function, GlobalId, Module};
use limpide_source::{Loc, Sources};
use wasm_encoder::CustomSection;

const ADDRESS_SIZE: u8 = 4;

/// What the description needs besides the module.
#[derive(Clone, Copy)]
pub struct DebugRequest<'a> {
    pub sources: &'a Sources,
    pub options: &'a DwarfOptions,
    /// The main file, as the user named it.
    pub source_name: &'a str,
    /// The flags that decided the code, each after a space.
    pub flags: &'a str,
}

/// How the object knows something that it defines.
#[derive(Clone, Copy)]
pub struct LinkedPlace {
    pub symbol: u32,
    /// Before linking. A function starts with the declarations of its locals.
    pub address: u32,
}

pub struct RelocatedSection {
    pub contents: CustomSection<'static>,
    pub relocations: Vec<Relocation>,
}

/// The sections will have consecutive symbols, from `first_symbol` on.
pub fn sections(
    request: DebugRequest,
    module: &Module,
    symbols: &FunctionSymbols,
    bodies: &[Body],
    places: &IndexVec<GlobalId, Option<LinkedPlace>>,
    first_symbol: u32,
) -> Vec<RelocatedSection> {
    let sources = symbols.bodies.iter().map(|&index| &module.functions[index]);
    let codes: Vec<DebugCode> = sources
        .clone()
        .zip(bodies)
        .map(|(func, body)| describe(func, body))
        .collect();
    let mut functions = Vec::new();
    for ((func, body), debug) in sources.zip(bodies).zip(&codes) {
        functions.push(DescribedCode {
            global: func.global,
            size: body.encoded_size() as u32,
            gap: None,
            form: CodeForm::Movable,
            debug,
        });
    }
    let dwarf = limpide_dwarf::write(&DebugUnit {
        module,
        sources: request.sources,
        options: request.options,
        source_name: request.source_name,
        flags: request.flags,
        functions: &functions,
        address_of: &|global| places[global].map(|_| FieldValue::Global(global)),
        address_size: ADDRESS_SIZE,
        has_unwind_rules: false,
    });

    let linker = FieldLinker {
        places,
        sections: dwarf.sections.iter().map(|&(kind, _)| kind).collect(),
        first_symbol,
    };
    let mut sections = Vec::new();
    for (kind, mut contents) in dwarf.sections {
        let link = |field| linker.link(field, &mut contents.bytes);
        sections.push(RelocatedSection {
            relocations: contents.fields.into_iter().map(link).collect(),
            contents: CustomSection {
                name: kind.name(request.options).into(),
                data: contents.bytes.into(),
            },
        });
    }
    sections
}

/// The code from `offset` on comes from this place in the source.
struct SourceStretch {
    offset: u32,
    position: Position,
}

/// Blocks and loops have no position, and so continue the stretch before them. None is empty.
fn stretches(func: &Function, body: &Body) -> Vec<SourceStretch> {
    let code_start = body.declarations().byte_len() as u32;
    let mut stretches: Vec<SourceStretch> = Vec::new();
    for &(offset, origin) in &body.origins {
        let offset = code_start + offset;
        stretches.pop_if(|last| last.offset == offset);
        if let Some(position) = origin.map(|id| func.position(id))
            && position.at != Loc::NONE
        {
            stretches.push(SourceStretch { offset, position });
        }
    }
    stretches
}

/// No variable is shown, so a debugger may stop anywhere. The frame's set-up belongs to the function's own line.
fn describe(func: &Function, body: &Body) -> DebugCode {
    let stretches = stretches(func, body);
    let mut code = DebugCode::default();
    let entry = Line {
        offset: 0,
        at: func.at,
        is_statement: true,
        ends_prologue: false,
    };
    code.lines.push(entry);
    for stretch in &stretches {
        let at = stretch.position.at;
        let is_in_prologue = code.lines.len() == 1;
        if !is_in_prologue || at != func.at {
            code.lines.push(Line {
                offset: stretch.offset,
                at,
                ends_prologue: is_in_prologue,
                ..entry
            });
        }
    }

    if let Some(records) = &func.debug {
        let tree = ScopeTree::new(records);
        let mut ranges = ScopeRanges::new(&tree);
        for &SourceStretch { offset, position } in &stretches {
            if let Some(scope) = position.scope {
                let rank = offset.into();
                ranges.enter(tree.number(scope), ScopeEntry { rank, offset });
            }
        }
        ranges.finish(body.encoded_size() as u32, &mut code);
    }
    code
}

struct FieldLinker<'a> {
    places: &'a IndexVec<GlobalId, Option<LinkedPlace>>,
    /// In the order of their symbols.
    sections: Vec<DebugSection>,
    first_symbol: u32,
}

impl FieldLinker<'_> {
    /// Fills in the field as it is before linking, and gives its relocation.
    fn link(&self, field: Field, bytes: &mut [u8]) -> Relocation {
        let place_of = |global: GlobalId| self.places[global].expect("the object defines it");
        let (kind, place, addend) = match field.value {
            FieldValue::Code(function, point) => (
                RelocationKind::FunctionOffset,
                place_of(function),
                point.offset,
            ),
            FieldValue::Global(global) => (RelocationKind::AddressInData, place_of(global), 0),
            FieldValue::SectionOffset(section, offset) => (
                RelocationKind::SectionOffset,
                self.start_of(section),
                offset,
            ),
            other => unreachable!("{other:?} needs threads or an assembler"),
        };
        let offset = field.offset as usize;
        bytes[offset..][..4].copy_from_slice(&(place.address + addend).to_le_bytes());
        Relocation {
            kind,
            offset,
            index: place.symbol,
            addend: addend as i32,
        }
    }

    fn start_of(&self, section: DebugSection) -> LinkedPlace {
        let index = self.sections.iter().position(|&other| other == section);
        let index = index.expect("nothing refers to an empty section");
        LinkedPlace {
            symbol: self.first_symbol + index as u32,
            address: 0,
        }
    }
}
