//! Merging stored units into one module.
//!
//! ```text
//! a.c: static int n;  int get(void) { return n; }          static int n, n.1;
//! b.c: static int n;  int get(void);                  →    static int get(void) { return n; }
//!      int main(void) { return get() + n; }                int main(void) { return get() + n.1; }
//! ```
//!
//! Each unit's names, positions, structs and globals get their numbers in the whole, and the rest is concatenation.
//! Linear.

use crate::resolve::{self, GlobalMap};
use crate::unit::{BackEndChoices, SharedChoices, StoredUnit, Tables, UnitContents};
use crate::{debug, statics};
use index_vec::IndexVec;
use limpide_dwarf::Detail;
use limpide_ir::debug::TypeId;
use limpide_ir::renumber::{IdMap, Renumber};
use limpide_ir::{GlobalId, Level, Linkage, Linking, Module, Settings};
use limpide_source::{LinePosition, Loc, Names, Sources, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::Path;

/// What is known of the link that the merged units are part of.
pub trait LinkerView {
    /// What the link makes.
    fn output(&self) -> Linking;
    /// Whether anything but the merged units may use or replace the definition of this name.
    fn is_needed_outside(&self, name: &[u8]) -> bool;
    /// Whether the output's dynamic symbols have it.
    fn is_exported(&self, name: &[u8]) -> bool;
    /// Whether some object has a reference to it that is not weak.
    fn is_required(&self, name: &[u8]) -> bool;
    /// Whether the compiler may add a call of it after merging.
    fn is_reserved(&self, name: &[u8]) -> bool;
}

/// Why units cannot be merged. Their machine code can still be linked.
#[derive(Debug)]
pub struct Obstacle(pub String);

impl Obstacle {
    pub(crate) fn about(name: Symbol, module: &Module, complaint: &str) -> Obstacle {
        Obstacle(format!("'{}' {complaint}", module.names.text(name)))
    }
}

pub struct MergedProgram {
    pub module: Module,
    /// It has positions, but no text.
    pub sources: Sources,
    pub shared: SharedChoices,
    pub back_end: BackEndChoices,
}

/// Merges units that have the same [`SharedChoices`], in the order of the link. There is at least one.
pub fn merge(stored: Vec<Vec<u8>>, view: &dyn LinkerView) -> Result<MergedProgram, Obstacle> {
    let mut headers = Vec::new();
    let mut tables = Vec::new();
    let mut units = Vec::new();
    for bytes in stored {
        let unit: StoredUnit = postcard::from_bytes(&bytes)
            .map_err(|error| Obstacle(format!("a stored unit cannot be read: {error}")))?;
        headers.push(unit.header);
        tables.push(unit.tables);
        units.push(unit.contents);
    }
    let shared = headers[0].shared;
    let choices: Vec<BackEndChoices> = headers.into_iter().map(|it| it.back_end).collect();
    let back_end = common_choices(&choices);
    let linking = common_linking(&units, view.output());
    let mut module = Module::new(shared.target, linking, Names::default());
    module.settings = common_settings(&units, shared);

    let mut names = Vec::new();
    for table in &tables {
        let interned = table.names.iter().map(|text| module.names.intern(text));
        names.push(interned.collect());
    }
    let maps = resolve::resolve(&units, &names, &mut module)?;

    let mut whole = WholeNumbering::default();
    let mut assembly = Vec::new();
    for (index, (unit, table)) in units.iter_mut().zip(tables).enumerate() {
        let directory = choices[index].dwarf.recorded_directory();
        let is_elsewhere = directory != back_end.dwarf.directory;
        let folder = Path::new(if is_elsewhere { directory.as_str() } else { "" });
        whole.renumber(unit, table, folder, &names[index], &maps[index]);
        assembly.push(statics::named_by_assembly(
            &unit.functions,
            &mut module.names,
        ));
    }
    resolve::place_globals(&mut units, &maps, &mut module, view)?;
    concatenate(units, &mut module);

    let named_by_assembly: FxHashSet<Symbol> = assembly.iter().flatten().copied().collect();
    statics::make_names_unique(&mut module, &maps, &assembly, view)?;
    resolve::internalize(&mut module, view, &named_by_assembly);
    Ok(MergedProgram {
        module,
        sources: whole.sources,
        shared,
        back_end,
    })
}

fn concatenate(units: Vec<UnitContents>, module: &mut Module) {
    let mut descriptions = Vec::new();
    for unit in units {
        module.functions.extend(unit.functions);
        module.constructors.extend(unit.constructors);
        module.destructors.extend(unit.destructors);
        module.has_postponed_intrinsics |= unit.has_postponed_intrinsics;
        descriptions.extend(unit.debug.map(|info| *info));
    }
    if !descriptions.is_empty() {
        let is_shared = |id: GlobalId| module.globals[id].linkage != Linkage::Internal;
        module.debug = Some(Box::new(debug::join(descriptions, is_shared)));
    }
}

/// The least general kind of code that some unit asked for, and that the output can hold.
fn common_linking(units: &[UnitContents], output: Linking) -> Linking {
    let all_are = |linking| units.iter().all(|unit| unit.linking == linking);
    let some_is = |linking| units.iter().any(|unit| unit.linking == linking);
    if output == Linking::SharedLibrary || all_are(Linking::SharedLibrary) {
        Linking::SharedLibrary
    } else if output == Linking::FixedExecutable && some_is(Linking::FixedExecutable) {
        Linking::FixedExecutable
    } else {
        Linking::PositionIndependentExecutable
    }
}

/// The inliner takes a function with the module's settings to have asked for nothing special. So where the units'
/// flags differ, the module gets none of them, except for the protections that the object may claim as a whole.
fn common_settings(units: &[UnitContents], shared: SharedChoices) -> Settings {
    let first = units[0].settings;
    if units.iter().all(|unit| unit.settings == first) {
        return first;
    }
    let mut settings = Settings::default_for(shared.target);
    settings.level = Level::O2;
    settings.sanitizing = shared.sanitizing;
    settings.interprocedural = shared.interprocedural;
    settings.stack_guard = shared.stack_guard;
    settings.code_model = shared.code_model;
    settings.large_data_threshold = shared.large_data_threshold;
    settings.tls_dialect = shared.tls_dialect;
    let all = || units.iter().map(|unit| unit.settings.protections);
    settings.protections.track_branches = all().all(|it| it.track_branches);
    settings.protections.shadow_stack = all().all(|it| it.shadow_stack);
    if all().all(|it| it.sign_return != settings.protections.sign_return) {
        settings.protections.sign_return = first.protections.sign_return;
    }
    settings
}

fn common_choices(choices: &[BackEndChoices]) -> BackEndChoices {
    let debugged = choices.iter().filter(|unit| unit.debug);
    let most_detailed = debugged.rev().max_by_key(|unit| unit.dwarf.detail);
    let mut common = most_detailed.unwrap_or(&choices[0]).clone();
    common.dwarf.detail = common.dwarf.detail.min(Detail::Variables);
    // The paths were mapped when they were stored.
    common.dwarf.directory = common.dwarf.recorded_directory();
    common.dwarf.prefix_map.clear();
    common.function_sections = choices.iter().any(|unit| unit.function_sections);
    common.data_sections = choices.iter().any(|unit| unit.data_sections);
    common.omits_ident = choices.iter().all(|unit| unit.omits_ident);
    common
}

/// The numbers that the units so far have taken.
#[derive(Default)]
struct WholeNumbering {
    sources: Sources,
    position_count: u32,
    records: FxHashMap<Vec<u8>, u16>,
    debug_type_count: usize,
    debug_function_count: u32,
}

impl WholeNumbering {
    /// The paths of the unit's files start from `folder`.
    fn renumber(
        &mut self,
        unit: &mut UnitContents,
        tables: Tables,
        folder: &Path,
        names: &IndexVec<Symbol, Symbol>,
        globals: &GlobalMap,
    ) {
        let keys = tables.record_keys.into_iter();
        let mut map = UnitNumbering {
            names,
            globals,
            records: keys.map(|key| self.record_number(key)).collect(),
            positions_before: self.position_count,
            debug_types_before: self.debug_type_count,
            debug_functions_before: self.debug_function_count,
        };
        let mut files = Vec::new();
        for name in &tables.files {
            let path = folder.join(name);
            files.push(self.sources.presumed_file(&path.to_string_lossy()));
        }
        for position in &tables.positions {
            self.sources.list_position(LinePosition {
                file: files[position.file as usize],
                line: position.line,
                byte_column: position.byte_column,
            });
        }
        self.position_count += tables.positions.len() as u32;
        if let Some(info) = &mut unit.debug {
            debug::drop_repeated_variables(info, &unit.globals.raw, globals);
            self.debug_type_count += info.types.len();
            self.debug_function_count += info.functions.len() as u32;
        }
        unit.renumber(&mut map);
    }

    /// Once the numbers run out, a struct gets 0, which promises nothing.
    fn record_number(&mut self, key: Vec<u8>) -> u16 {
        let next = u16::try_from(self.records.len() + 1).unwrap_or(0);
        *self.records.entry(key).or_insert(next)
    }
}

struct UnitNumbering<'a> {
    names: &'a IndexVec<Symbol, Symbol>,
    globals: &'a GlobalMap,
    records: Vec<u16>,
    positions_before: u32,
    debug_types_before: usize,
    debug_functions_before: u32,
}

impl IdMap for UnitNumbering<'_> {
    fn symbol(&mut self, symbol: Symbol) -> Symbol {
        self.names[symbol]
    }

    fn loc(&mut self, at: Loc) -> Loc {
        Loc(self.positions_before + at.0)
    }

    fn record(&mut self, record: u16) -> u16 {
        self.records[usize::from(record) - 1]
    }

    fn reference(&mut self, global: GlobalId) -> GlobalId {
        self.globals[global].reference
    }

    fn definition(&mut self, global: GlobalId) -> GlobalId {
        self.globals[global].definition
    }

    fn debug_type(&mut self, ty: TypeId) -> TypeId {
        ty + self.debug_types_before
    }

    fn debug_function(&mut self, index: u32) -> u32 {
        self.debug_functions_before + index
    }
}
