//! Joining the units' descriptions for a debugger, which then sees one large unit.

use crate::resolve::GlobalMap;
use limpide_ir::debug::{DebugInfo, Function, Location, Variable};
use limpide_ir::{GlobalId, Linkage};
use limpide_source::Symbol;
use rustc_hash::FxHashMap;

/// How many of a unit's variables may be described in each of its functions. It keeps the description linear.
const MAX_MOVED_VARIABLES: usize = 16;

fn global_of(variable: &Variable) -> Option<GlobalId> {
    match variable.location {
        Location::Global(global) => Some(global),
        Location::Constant { global, .. } => global,
        Location::Slot(_) | Location::Indirect(_) | Location::Tracked => None,
    }
}

/// Leaves a shared variable to the unit whose definition prevails. This comes before renumbering.
pub(crate) fn drop_repeated_variables(
    info: &mut DebugInfo,
    globals: &[limpide_ir::Global],
    map: &GlobalMap,
) {
    info.variables.retain(|variable| {
        global_of(variable)
            .is_none_or(|id| map[id].prevails || globals[id.index()].linkage == Linkage::Internal)
    });
}

/// Joins descriptions that have been renumbered. `is_shared` tells whether a global is known to other units.
///
/// In one unit, a debugger cannot tell two static variables of the same name apart. Such a variable is described as a
/// static local of each function of its own source.
pub(crate) fn join(units: Vec<DebugInfo>, is_shared: impl Fn(GlobalId) -> bool) -> DebugInfo {
    let mut counts: FxHashMap<Option<Symbol>, u32> = FxHashMap::default();
    for variable in units.iter().flat_map(|unit| &unit.variables) {
        *counts.entry(variable.name).or_default() += 1;
    }
    let mut whole = DebugInfo::default();
    for mut unit in units {
        let mut ambiguous = Vec::new();
        for variable in unit.variables {
            if counts[&variable.name] == 1 || global_of(&variable).is_some_and(&is_shared) {
                whole.variables.push(variable);
            } else if ambiguous.len() < MAX_MOVED_VARIABLES {
                ambiguous.push(variable);
            }
        }
        for function in &mut unit.functions {
            for &variable in &ambiguous {
                add_unless_shadowed(function, variable);
            }
        }
        whole.types.extend(unit.types);
        whole.functions.extend(unit.functions);
        whole.declarations.extend(unit.declarations);
    }
    whole
}

fn add_unless_shadowed(function: &mut Function, variable: Variable) {
    let Some(body) = function.scopes.first_mut() else {
        return;
    };
    let mut locals = function.parameters.iter().chain(&body.variables);
    if !locals.any(|local| local.name == variable.name) {
        body.variables.push(variable);
    }
}
