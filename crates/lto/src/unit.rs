//! A unit as it is stored: its module, with tables that say what the module's numbers stand for.

use index_vec::IndexVec;
use limpide_dwarf::DwarfOptions;
use limpide_ir::debug::DebugInfo;
use limpide_ir::renumber::{IdMap, Renumber};
use limpide_ir::{
    Contraction, Definition, Function, Global, GlobalId, Initializer, Inst, Linkage, Linking,
    Module, Sanitizing, Settings, Target,
};
use limpide_source::{FileId, Loc, Names, PositionFinder, Sources, Symbol};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// What is decided for a module as a whole. Only units that agree in this are merged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SharedChoices {
    pub target: Target,
    pub sanitizing: Sanitizing,
    pub interprocedural: bool,
    pub calls_profiler: bool,
    pub initial_exec_tls: bool,
    pub stack_guard: limpide_ir::StackGuard,
    pub code_model: limpide_ir::CodeModel,
    pub large_data_threshold: u32,
    pub tls_dialect: Option<limpide_ir::TlsDialect>,
}

/// What the command line asked of the back end, where units that differ can be served together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BackEndChoices {
    pub debug: bool,
    pub dwarf: DwarfOptions,
    pub function_sections: bool,
    pub data_sections: bool,
    pub omits_ident: bool,
    pub flags: String,
    pub flags_in_section: bool,
}

/// It comes first, and can be read alone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UnitHeader {
    pub shared: SharedChoices,
    pub back_end: BackEndChoices,
}

impl UnitHeader {
    pub fn of(stored: &[u8]) -> Option<UnitHeader> {
        postcard::from_bytes(stored).ok()
    }
}

/// Describes the struct that an [`limpide_ir::AliasTag::record`] numbers, so that two are equal in any units exactly
/// if their keys are.
pub type RecordKeys<'a> = &'a dyn Fn(u16, &Names) -> Vec<u8>;

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredUnit {
    pub header: UnitHeader,
    pub tables: Tables,
    pub contents: UnitContents,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Tables {
    #[serde(with = "limpide_source::indexed")]
    pub names: IndexVec<Symbol, Vec<u8>>,
    pub files: Vec<String>,
    /// Positions and structs count from 1.
    pub positions: Vec<StoredPosition>,
    pub record_keys: Vec<Vec<u8>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct StoredPosition {
    pub file: u32,
    pub line: u32,
    pub byte_column: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct UnitContents {
    pub linking: Linking,
    pub settings: Settings,
    #[serde(with = "limpide_source::indexed")]
    pub globals: IndexVec<GlobalId, Global>,
    pub functions: Vec<Function>,
    pub constructors: Vec<Initializer>,
    pub destructors: Vec<Initializer>,
    pub has_postponed_intrinsics: bool,
    pub debug: Option<Box<DebugInfo>>,
}

impl Renumber for UnitContents {
    fn renumber(&mut self, map: &mut impl IdMap) {
        self.globals.raw.renumber(map);
        self.functions.renumber(map);
        self.constructors.renumber(map);
        self.destructors.renumber(map);
        self.debug.renumber(map);
    }
}

/// Assembly outside a function may define or use anything, and files that it includes may be gone by the link.
/// A variable in a list of constructors would change places with the constructors of other units.
pub fn can_store(module: &Module) -> bool {
    let includes_file = |word: &[u8]| word == b".include" || word == b".incbin";
    let mut words = templates(&module.functions).flat_map(crate::words_in);
    let is_list = |section: Symbol| {
        let name = module.names.bytes(section);
        name.starts_with(b".init_array") || name.starts_with(b".fini_array")
    };
    let mut sections = module.globals.iter().filter_map(|global| global.section);
    module.assembly.is_empty() && !words.any(includes_file) && !sections.any(is_list)
}

/// The text of all inline assembly.
pub(crate) fn templates(functions: &[Function]) -> impl Iterator<Item = &[u8]> {
    functions.iter().flat_map(|func| {
        func.all_insts().filter_map(|id| match &func[id] {
            Inst::Asm(asm) => Some(&*asm.template),
            _ => None,
        })
    })
}

/// The bytes that [`crate::merge`] takes. The module comes from C.
pub fn store(module: &Module, sources: &Sources, keys: RecordKeys, header: UnitHeader) -> Vec<u8> {
    let mut contents = copy_contents(module);
    let mut tabulator = Tabulator {
        names: &module.names,
        sources,
        finder: PositionFinder::new(sources),
        dwarf: &header.back_end.dwarf,
        keys,
        tables: Tables::default(),
        symbols: FxHashMap::default(),
        files: FxHashMap::default(),
        locs: FxHashMap::default(),
        records: FxHashMap::default(),
    };
    contents.renumber(&mut tabulator);
    let tables = tabulator.tables;
    let unit = StoredUnit {
        header,
        tables,
        contents,
    };
    postcard::to_allocvec(&unit).expect("every sequence knows its length")
}

fn copy_contents(module: &Module) -> UnitContents {
    let Module {
        linking,
        settings,
        globals,
        functions,
        constructors,
        destructors,
        has_postponed_intrinsics,
        debug,
        // These are in the header, the tables and the settings.
        target: _,
        names: _,
        contracts: _,
        // The unit's own compilation reports the calls.
        call_diagnostics: _,
        // They are looked up again.
        declarations: _,
        // A unit that is stored has none of these.
        host_names: _,
        assembly: _,
        outlines: _,
        fragment: _,
        textbook_memory: _,
        textbook_arrays: _,
        numbered_lines: _,
    } = module;
    let mut contents = UnitContents {
        linking: *linking,
        settings: self_contained(*settings, module),
        globals: globals.clone(),
        functions: Vec::new(),
        constructors: constructors.clone(),
        destructors: destructors.clone(),
        has_postponed_intrinsics: *has_postponed_intrinsics,
        debug: debug.clone(),
    };
    // A body that is only for inlining has served its unit, and other units must call the real function.
    for global in &mut contents.globals {
        if global.linkage == Linkage::InlineOnly {
            global.linkage = Linkage::External;
            global.definition = Definition::Elsewhere(None);
        }
    }
    for func in functions {
        if globals[func.global].is_defined() {
            let mut func = func.clone();
            func.settings = self_contained(func.settings, module);
            contents.functions.push(func);
        }
    }
    contents
}

/// The same settings, with nothing left for the module to decide.
fn self_contained(mut settings: Settings, module: &Module) -> Settings {
    settings.contraction = if settings.contracts(module) {
        Contraction::Fast
    } else {
        Contraction::Off
    };
    settings
}

/// Numbers names, positions and structs as they are met, and enters each in the tables.
struct Tabulator<'a> {
    names: &'a Names,
    sources: &'a Sources,
    finder: PositionFinder<'a>,
    dwarf: &'a DwarfOptions,
    keys: RecordKeys<'a>,
    tables: Tables,
    symbols: FxHashMap<Symbol, Symbol>,
    files: FxHashMap<FileId, u32>,
    locs: FxHashMap<Loc, Loc>,
    records: FxHashMap<u16, u16>,
}

impl IdMap for Tabulator<'_> {
    fn symbol(&mut self, symbol: Symbol) -> Symbol {
        let add = || self.tables.names.push(self.names.bytes(symbol).to_vec());
        *self.symbols.entry(symbol).or_insert_with(add)
    }

    fn loc(&mut self, at: Loc) -> Loc {
        *self.locs.entry(at).or_insert_with(|| {
            let Some(position) = self.finder.find(at) else {
                return Loc::NONE;
            };
            let file = *self.files.entry(position.file).or_insert_with(|| {
                let path = self.sources.name(position.file);
                self.tables.files.push(self.dwarf.recorded_path(path));
                self.tables.files.len() as u32 - 1
            });
            self.tables.positions.push(StoredPosition {
                file,
                line: position.line,
                byte_column: position.byte_column,
            });
            Loc(self.tables.positions.len() as u32)
        })
    }

    fn record(&mut self, record: u16) -> u16 {
        *self.records.entry(record).or_insert_with(|| {
            self.tables
                .record_keys
                .push((self.keys)(record, self.names));
            self.tables.record_keys.len() as u16
        })
    }
}
