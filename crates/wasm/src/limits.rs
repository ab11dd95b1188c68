//! What engines accept, as the WebAssembly JavaScript interface lists it.
//!
//! Locals past their limit go to the frame, and a long `br_table` is split. The other limits are errors.

use crate::symbols::FunctionSymbols;
use crate::unsupported;
use limpide_ir::{Definition, GlobalId, HostNames, Module};
use limpide_source::Diagnostic;
use rustc_hash::FxHashSet;

pub const MAX_LOCALS: usize = 50_000;
/// The interface has no such limit, but V8 takes only a few more entries than this.
pub const MAX_TABLE: usize = 65_000;
/// Of a function's code, with the declarations of its locals.
pub const MAX_BODY_BYTES: usize = 7_654_321;
/// And as many results.
pub const MAX_PARAMETERS: usize = 1_000;
const MAX_FUNCTIONS: usize = 1_000_000;
/// Of the host's imports, of exports, and of data segments.
const MAX_ITEMS: usize = 100_000;

pub const TOO_MANY_PARAMETERS: &str =
    "a function with more than 1000 parameters or results, each lane of a vector counting as one";

/// Checks what linking leaves as it is. `functions` are those that the object defines or refers to.
pub fn check_module(
    module: &Module,
    symbols: &FunctionSymbols,
    functions: &[GlobalId],
) -> Result<(), Diagnostic> {
    let refuse = |id: Option<GlobalId>, what: &str| match id {
        Some(id) => Err(unsupported(module.globals[id].at, what)),
        None => Ok(()),
    };
    let is_too_wide = |&id: &GlobalId| {
        symbols
            .signature(id)
            .is_some_and(|it| it.params.len().max(it.results.len()) > MAX_PARAMETERS)
    };
    refuse(
        functions.iter().copied().find(is_too_wide),
        TOO_MANY_PARAMETERS,
    )?;
    refuse(
        functions.get(MAX_FUNCTIONS).copied(),
        "a unit with more than 1000000 functions",
    )?;

    let is_defined = |id: GlobalId| module.globals[id].is_defined();
    let mut exports = module
        .host_names
        .iter()
        .filter(|(id, host)| host.export.is_some() && is_defined(*id));
    refuse(
        exports.nth(MAX_ITEMS).map(|export| export.0),
        "a unit with more than 100000 exports",
    )?;

    let is_import = |(id, host): &&(GlobalId, HostNames)| {
        host.import_module.or(host.import).is_some() && !is_defined(*id)
    };
    let declared: FxHashSet<GlobalId> = module
        .host_names
        .iter()
        .filter(is_import)
        .map(|import| import.0)
        .collect();
    let mut imports = functions.iter().copied().filter(|id| declared.contains(id));
    refuse(
        imports.nth(MAX_ITEMS),
        "a unit with more than 100000 imports from the host",
    )?;

    refuse(
        first_past_the_segments(module),
        "a unit with more than 100000 sections of data",
    )
}

/// The linker merges the ordinary segments of data, but keeps one for each section that the source names.
fn first_past_the_segments(module: &Module) -> Option<GlobalId> {
    let mut sections = FxHashSet::default();
    for (id, global) in module.globals.iter_enumerated() {
        if matches!(global.definition, Definition::Data(_)) {
            sections.extend(global.section);
        }
        if sections.len() > MAX_ITEMS {
            return Some(id);
        }
    }
    None
}
