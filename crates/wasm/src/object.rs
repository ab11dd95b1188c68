//! The object file: a module that is valid by itself, and says where the linker must renumber things.

use crate::body::{Body, LinkedItem, value_type, write_padded};
use crate::debug::{self, DebugRequest, LinkedPlace};
use crate::features::Proposals;
use crate::limits;
use crate::linking::{self, Constructor, LinkingSymbols, Relocation, RelocationKind, Segment};
use crate::symbols::{FunctionSymbols, label_address, original};
use crate::unsupported;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{
    Attributes, Data, DataRefKind, Definition, Global, GlobalId, GlobalKind, HostNames, Linkage,
    Module, Signature, Visibility,
};
use limpide_source::Diagnostic;
use rustc_hash::FxHashMap;
use wasm_encoder::{
    ConstExpr, DataSymbolDefinition, ElementSection, Elements, Encode, EntityType, ExportKind,
    ExportSection, FunctionSection, GlobalType, ImportSection, MemoryType, RawSection, RefType,
    SectionId, SymbolTable, TableType, TypeSection, ValType,
};

const PAGE_BYTES: u64 = 1 << 16;
/// An object file spells out every byte of its data, zeros included.
const MAX_DATA_BYTES: u64 = 1 << 30;
const DEFAULT_PRIORITY: u16 = u16::MAX;
const STACK_POINTER_SYMBOL: u32 = 0;
/// The code and data sections follow those of types, imports, functions and elements, and of exports if there are any.
const CODE_SECTION: u32 = 4;

pub struct Object {
    pub bytes: Vec<u8>,
    /// Where the instructions of each body start in the file.
    pub code_offsets: Vec<usize>,
    /// The function that each index stands for.
    pub functions: Vec<GlobalId>,
}

/// Where a global is in this module, before linking.
#[derive(Clone, Copy, Default)]
struct GlobalPlace {
    symbol: Option<u32>,
    /// Among the functions, or among the data segments.
    index: u32,
    /// In memory, or in the table once a function's address is taken.
    address: u32,
    host: HostNames,
}

struct ObjectWriter<'a> {
    module: &'a Module,
    places: IndexVec<GlobalId, GlobalPlace>,
    types: TypeSection,
    type_indices: FxHashMap<Signature, u32>,
    table: Vec<u32>,
}

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    Linking(Option<DebugRequest<'a>>),
    /// A listing of the code has no use for data segments.
    Listing,
}

pub fn write(
    module: &Module,
    symbols: &FunctionSymbols,
    bodies: &[Body],
    purpose: Purpose,
) -> Result<Object, Diagnostic> {
    let places = index_vec![GlobalPlace::default(); module.globals.len()];
    let mut writer = ObjectWriter {
        module,
        places,
        types: TypeSection::new(),
        type_indices: FxHashMap::default(),
        table: Vec::new(),
    };
    for &(id, host) in &module.host_names {
        writer.places[id].host = host;
    }
    let variables: Vec<_> = module
        .globals
        .iter_enumerated()
        .filter_map(|(id, global)| Some((id, data_of(global)?)))
        .collect();
    let undefined = undefined_references(module, bodies, &variables);
    let mut functions: Vec<_> = undefined
        .iter()
        .copied()
        .filter(|&id| module.globals[id].kind == GlobalKind::Function)
        .collect();
    let imported = functions.len();
    functions.extend(
        symbols
            .bodies
            .iter()
            .map(|&index| module.functions[index].global),
    );
    limits::check_module(module, symbols, &functions)?;
    for (index, &id) in (0..).zip(&functions) {
        writer.places[id].index = index;
    }
    let memory_bytes = writer.place_data(&variables)?;
    let mut symbol_table = writer.symbol_table(&undefined);

    let mut imports = ImportSection::new();
    let mut declarations = FunctionSection::new();
    for (index, &id) in functions.iter().enumerate() {
        let ty = writer.type_index(symbols.signature(id).unwrap_or(&Signature::default()));
        if index < imported {
            let HostNames {
                import_module,
                import,
                ..
            } = writer.places[id].host;
            let from = import_module.map_or("env".into(), |name| module.names.text(name));
            let name = import.map_or_else(|| module.name_of(id), |name| module.names.text(name));
            imports.import(&from, &name, EntityType::Function(ty));
        } else {
            declarations.function(ty);
        }
    }
    let (code, code_relocations, code_offsets) = writer.code(bodies);
    let (data, data_relocations) = writer.data(match purpose {
        Purpose::Linking(_) => &variables,
        Purpose::Listing => &[],
    });
    let mut debug_sections = Vec::new();
    if let Purpose::Linking(Some(request)) = purpose {
        let places = writer.linked_places(&functions[imported..], bodies, &code_offsets);
        let first_symbol = symbol_table.global_count;
        debug_sections = debug::sections(request, module, symbols, bodies, &places, first_symbol);
    }
    import_environment(&mut imports, memory_bytes, writer.table.len());
    let mut elements = ElementSection::new();
    elements.active(
        None,
        &ConstExpr::i32_const(1),
        Elements::Functions(writer.table.as_slice().into()),
    );

    let mut file = wasm_encoder::Module::new();
    file.section(&writer.types)
        .section(&imports)
        .section(&declarations);
    let exports = writer.exports();
    if !exports.is_empty() {
        file.section(&exports);
    }
    let code_section = CODE_SECTION + u32::from(!exports.is_empty());
    file.section(&elements);
    file.section(&RawSection {
        id: SectionId::Code as u8,
        data: &code,
    });
    let code_start = file.len() - code.len();
    file.section(&RawSection {
        id: SectionId::Data as u8,
        data: &data,
    });
    let first_debug_section = code_section + 2;
    symbol_table.sections = first_debug_section..first_debug_section + debug_sections.len() as u32;
    for section in &debug_sections {
        file.section(&section.contents);
    }
    let segments: Vec<_> = variables
        .iter()
        .map(|&(id, data)| segment(module, id, data))
        .collect();
    file.section(&linking::linking_section(
        &symbol_table,
        &segments,
        &writer.constructors(),
    ));
    file.section(&linking::relocation_section(
        "CODE",
        code_section,
        &code_relocations,
    ));
    file.section(&linking::relocation_section(
        "DATA",
        code_section + 1,
        &data_relocations,
    ));
    for (index, section) in (first_debug_section..).zip(&debug_sections) {
        if !section.relocations.is_empty() {
            let name = &section.contents.name;
            file.section(&linking::relocation_section(
                name,
                index,
                &section.relocations,
            ));
        }
    }
    file.section(&writer.features(bodies).section());
    let code_offsets = code_offsets
        .into_iter()
        .map(|offset| code_start + offset)
        .collect();
    Ok(Object {
        bytes: file.finish(),
        code_offsets,
        functions,
    })
}

fn data_of(global: &Global) -> Option<&Data> {
    match &global.definition {
        Definition::Data(data) if global.is_defined() => Some(data),
        _ => None,
    }
}

/// The globals that are used here and defined elsewhere.
fn undefined_references(
    module: &Module,
    bodies: &[Body],
    variables: &[(GlobalId, &Data)],
) -> Vec<GlobalId> {
    let in_code = bodies
        .iter()
        .flat_map(|body| &body.references)
        .filter_map(|(_, reference)| match *reference {
            LinkedItem::Callee(id) | LinkedItem::TableSlot(id) | LinkedItem::Memory(id, _) => {
                Some(id)
            }
            LinkedItem::Signature(_) | LinkedItem::StackPointer => None,
        });
    let in_data = variables
        .iter()
        .flat_map(|(_, data)| &data.refs)
        .map(|place| place.target);
    let constructors = module
        .constructors
        .iter()
        .map(|constructor| constructor.function);
    let is_undefined =
        |&id: &GlobalId| !module.globals[id].is_defined() && !is_label(&module.globals[id]);
    let mut undefined: Vec<_> = in_code
        .chain(in_data)
        .chain(constructors)
        .filter(is_undefined)
        .collect();
    undefined.sort_unstable();
    undefined.dedup();
    undefined
}

fn is_label(global: &Global) -> bool {
    matches!(global.kind, GlobalKind::Label { .. })
}

/// What the linker provides to every object.
fn import_environment(imports: &mut ImportSection, memory_bytes: u64, table_entries: usize) {
    let minimum = memory_bytes.div_ceil(PAGE_BYTES);
    let memory = MemoryType {
        minimum,
        maximum: None,
        memory64: false,
        shared: false,
        page_size_log2: None,
    };
    let minimum = table_entries as u64 + 1;
    let table = TableType {
        element_type: RefType::FUNCREF,
        table64: false,
        minimum,
        maximum: None,
        shared: false,
    };
    imports.import("env", "__linear_memory", memory);
    imports.import(
        "env",
        "__stack_pointer",
        GlobalType {
            val_type: ValType::I32,
            mutable: true,
            shared: false,
        },
    );
    imports.import("env", "__indirect_function_table", table);
}

fn segment(module: &Module, id: GlobalId, data: &Data) -> Segment {
    let global = &module.globals[id];
    let is_zero = data.refs.is_empty() && data.bytes.iter().all(|&byte| byte == 0);
    let name = match global.section {
        Some(section) => module.names.text(section).into_owned(),
        None if global.has(Attributes::READ_ONLY | Attributes::STRING) => {
            format!(".rodata.{}", module.name_of(id))
        }
        None => format!(
            ".{}.{}",
            if is_zero { "bss" } else { "data" },
            module.name_of(id)
        ),
    };
    Segment {
        name,
        align: global.align.max(1),
        is_string: global.has(Attributes::STRING) && global.align <= 1,
    }
}

fn symbol_flags(global: &Global) -> u32 {
    let binding = match global.linkage {
        Linkage::Internal => SymbolTable::WASM_SYM_BINDING_LOCAL,
        // There are no common symbols, and weak ones merge the same way.
        Linkage::Weak | Linkage::Common => SymbolTable::WASM_SYM_BINDING_WEAK,
        Linkage::External | Linkage::InlineOnly => 0,
    };
    let flag = |holds: bool, flag: u32| if holds { flag } else { 0 };
    binding
        | flag(!global.is_defined(), SymbolTable::WASM_SYM_UNDEFINED)
        | flag(
            global.visibility == Visibility::Hidden,
            SymbolTable::WASM_SYM_VISIBILITY_HIDDEN,
        )
        | flag(
            global
                .attributes
                .intersects(Attributes::USED | Attributes::RETAINED),
            SymbolTable::WASM_SYM_NO_STRIP,
        )
}

impl ObjectWriter<'_> {
    /// Returns how much memory the variables take.
    fn place_data(&mut self, variables: &[(GlobalId, &Data)]) -> Result<u64, Diagnostic> {
        let mut end: u64 = 0;
        for (index, &(id, data)) in (0..).zip(variables) {
            let global = &self.module.globals[id];
            let address = end.next_multiple_of(global.align.max(1).into());
            end = address.saturating_add(data.size);
            if end > MAX_DATA_BYTES {
                return Err(unsupported(
                    global.at,
                    "more than 1 GiB of data in one unit",
                ));
            }
            self.places[id] = GlobalPlace {
                index,
                address: address as u32,
                ..GlobalPlace::default()
            };
        }
        Ok(end)
    }

    fn symbol_table(&mut self, undefined: &[GlobalId]) -> LinkingSymbols {
        let module = self.module;
        let mut table = SymbolTable::new();
        table.global(SymbolTable::WASM_SYM_UNDEFINED, 0, None);
        let defined = module
            .globals
            .indices()
            .filter(|&id| module.globals[id].is_defined() && !is_label(&module.globals[id]));
        for (symbol, id) in
            (STACK_POINTER_SYMBOL + 1..).zip(defined.chain(undefined.iter().copied()))
        {
            let global = &module.globals[id];
            let source = original(module, id);
            let name = module.name_of(id);
            let place = GlobalPlace {
                symbol: Some(symbol),
                host: self.places[id].host,
                ..self.places[source]
            };
            self.places[id] = place;
            if global.kind == GlobalKind::Function {
                let HostNames {
                    import_module,
                    import,
                    export,
                } = place.host;
                let (flag, is_named) = match global.is_defined() {
                    true => (export.map_or(0, |_| SymbolTable::WASM_SYM_EXPORTED), true),
                    false if import_module.or(import).is_some() => {
                        (SymbolTable::WASM_SYM_EXPLICIT_NAME, true)
                    }
                    false => (0, false),
                };
                table.function(
                    symbol_flags(global) | flag,
                    place.index,
                    is_named.then_some(&name),
                );
            } else {
                let extent = |data: &Data| DataSymbolDefinition {
                    index: place.index,
                    offset: 0,
                    size: data.size as u32,
                };
                table.data(
                    symbol_flags(global),
                    &name,
                    data_of(&module.globals[source]).map(extent),
                );
            }
        }
        let with_symbols = self.places.iter().filter(|place| place.symbol.is_some());
        LinkingSymbols {
            of_globals: table,
            global_count: STACK_POINTER_SYMBOL + 1 + with_symbols.count() as u32,
            sections: 0..0,
        }
    }

    /// The symbols and addresses of the data that the object defines, and of the `functions` that have the `bodies`.
    fn linked_places(
        &self,
        functions: &[GlobalId],
        bodies: &[Body],
        code_offsets: &[usize],
    ) -> IndexVec<GlobalId, Option<LinkedPlace>> {
        let mut places = index_vec![None; self.places.len()];
        for (id, global) in self.module.globals.iter_enumerated() {
            if data_of(global).is_some() {
                places[id] = Some(LinkedPlace {
                    symbol: self.symbol(id),
                    address: self.places[id].address,
                });
            }
        }
        for ((&id, body), &offset) in functions.iter().zip(bodies).zip(code_offsets) {
            places[id] = Some(LinkedPlace {
                symbol: self.symbol(id),
                address: (offset - body.declarations().byte_len()) as u32,
            });
        }
        places
    }

    fn exports(&self) -> ExportSection {
        let mut exports = ExportSection::new();
        for &(id, host) in &self.module.host_names {
            if let Some(name) = host.export.filter(|_| self.module.globals[id].is_defined()) {
                exports.export(
                    &self.module.names.text(name),
                    ExportKind::Func,
                    self.places[id].index,
                );
            }
        }
        exports
    }

    fn symbol(&self, id: GlobalId) -> u32 {
        self.places[id]
            .symbol
            .expect("every global that is referred to has a symbol")
    }

    fn type_index(&mut self, signature: &Signature) -> u32 {
        self.type_indices
            .get(signature)
            .copied()
            .unwrap_or_else(|| {
                let index = self.types.len();
                let [params, results] = [&signature.params[..], &signature.results]
                    .map(|list| list.iter().copied().map(value_type));
                self.types.ty().function(params, results);
                self.type_indices.insert(signature.clone(), index);
                index
            })
    }

    /// The address of data, or of a function, which gets a place in the table on first use.
    fn address(&mut self, id: GlobalId, addend: i32) -> u32 {
        let place = &mut self.places[id];
        if self.module.globals[id].kind == GlobalKind::Function && place.address == 0 {
            self.table.push(place.index);
            place.address = self.table.len() as u32;
        }
        place.address.wrapping_add_signed(addend)
    }

    /// The contents of the code section, its relocations, and where each body's instructions start in it.
    fn code(&mut self, bodies: &[Body]) -> (Vec<u8>, Vec<Relocation>, Vec<usize>) {
        use RelocationKind::*;
        let mut section = Vec::new();
        let mut relocations = Vec::new();
        let mut starts = Vec::new();
        bodies.len().encode(&mut section);
        for body in bodies {
            body.declarations()
                .raw(body.code.iter().copied())
                .encode(&mut section);
            let start = section.len() - body.code.len();
            starts.push(start);
            for (offset, reference) in &body.references {
                let (kind, index, addend, value) = match *reference {
                    LinkedItem::Callee(id) => {
                        (FunctionIndex, self.symbol(id), 0, self.places[id].index)
                    }
                    LinkedItem::TableSlot(id) => {
                        (TableIndexInCode, self.symbol(id), 0, self.address(id, 0))
                    }
                    LinkedItem::Memory(id, addend) => (
                        AddressInCode,
                        self.symbol(id),
                        addend,
                        self.address(id, addend),
                    ),
                    LinkedItem::Signature(ref signature) => {
                        let index = self.type_index(signature);
                        (TypeIndex, index, 0, index)
                    }
                    LinkedItem::StackPointer => (GlobalIndex, STACK_POINTER_SYMBOL, 0, 0),
                };
                let offset = start + *offset as usize;
                write_padded(&mut section[offset..], value as i32);
                relocations.push(Relocation {
                    kind,
                    offset,
                    index,
                    addend,
                });
            }
        }
        (section, relocations, starts)
    }

    /// The contents of the data section, a segment for each variable, and its relocations.
    fn data(&mut self, variables: &[(GlobalId, &Data)]) -> (Vec<u8>, Vec<Relocation>) {
        let mut section = Vec::new();
        let mut relocations = Vec::new();
        variables.len().encode(&mut section);
        for &(id, data) in variables {
            section.push(0); // Active, in the only memory.
            ConstExpr::i32_const(self.places[id].address as i32).encode(&mut section);
            (data.size as u32).encode(&mut section);
            let start = section.len();
            section.extend(&data.bytes);
            section.resize(start + data.size as usize, 0);
            for place in &data.refs {
                let offset = start + place.offset as usize;
                let addend = place.addend as i32;
                let (value, bytes) = match (place.kind, self.module.globals[place.target].kind) {
                    (DataRefKind::LabelDistance { from, bytes }, _) => (
                        label_address(place.target) - label_address(from) + place.addend,
                        bytes.into(),
                    ),
                    (_, GlobalKind::Label { .. }) => {
                        (label_address(place.target) + place.addend, 4)
                    }
                    (_, kind) => {
                        let is_function = kind == GlobalKind::Function;
                        let kind = if is_function {
                            RelocationKind::TableIndexInData
                        } else {
                            RelocationKind::AddressInData
                        };
                        relocations.push(Relocation {
                            kind,
                            offset,
                            index: self.symbol(place.target),
                            addend,
                        });
                        (self.address(place.target, addend).into(), 4)
                    }
                };
                section[offset..offset + bytes].copy_from_slice(&value.to_le_bytes()[..bytes]);
            }
        }
        (section, relocations)
    }

    fn features(&self, bodies: &[Body]) -> Proposals {
        let mut features = Proposals::default();
        for body in bodies {
            features.include(body.features);
        }
        features.multiple_results = self
            .type_indices
            .keys()
            .any(|signature| signature.results.len() > 1);
        for signature in self.type_indices.keys() {
            let mut types = signature.params.iter().chain(&signature.results);
            features.simd |= types.any(|ty| ty.is_vector());
        }
        for (id, global) in self.module.globals.iter_enumerated() {
            features.single_thread |=
                global.kind == GlobalKind::ThreadLocal && self.places[id].symbol.is_some();
        }
        features
    }

    fn constructors(&self) -> Vec<Constructor> {
        let constructors = self.module.constructors.iter();
        constructors
            .map(|item| Constructor {
                priority: item.priority.unwrap_or(DEFAULT_PRIORITY).into(),
                symbol: self.symbol(item.function),
            })
            .collect()
    }
}
