//! Symbol resolution among the merged units, by the linker's rules.
//!
//! Of the globals that share a name, the first of the strongest *prevails*, and every use of the name reaches it. An
//! overridden definition lives on as an internal one, since an alias may still lead to it.

use crate::merge::{LinkerView, Obstacle};
use crate::unit::UnitContents;
use index_vec::IndexVec;
use limpide_ir::{
    Attributes, Definition, Global, GlobalId, GlobalKind, Linkage, Module, Visibility,
};
use limpide_source::Symbol;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Declared,
    Weak,
    Common,
    Strong,
}

fn strength(global: &Global) -> Strength {
    match global.linkage {
        _ if !global.is_defined() => Strength::Declared,
        Linkage::Weak => Strength::Weak,
        Linkage::Common => Strength::Common,
        Linkage::External => Strength::Strong,
        Linkage::Internal | Linkage::InlineOnly => unreachable!("it takes no part in resolution"),
    }
}

/// The name by which other units know a global, if they do.
fn shared_name(global: &Global) -> Option<Symbol> {
    let is_gone = matches!(global.definition, Definition::Removed);
    global
        .name
        .filter(|_| global.linkage != Linkage::Internal && !is_gone)
}

/// What a unit's global has become in the merged module. See [`limpide_ir::renumber::IdMap`].
#[derive(Clone, Copy)]
pub(crate) struct MergedGlobal {
    pub reference: GlobalId,
    pub definition: GlobalId,
    /// It decides what `reference` is.
    pub prevails: bool,
}

pub(crate) type GlobalMap = IndexVec<GlobalId, MergedGlobal>;

#[derive(Clone, Copy)]
struct Prevailing {
    unit: usize,
    id: GlobalId,
    strength: Strength,
}

fn reserve(module: &mut Module) -> GlobalId {
    let kind = GlobalKind::Data;
    let removed = Global::new(None, kind, Linkage::Internal, Definition::Removed);
    module.globals.push(removed)
}

/// Makes room in `module` for the units' globals. `names` translates each unit's symbols.
pub(crate) fn resolve(
    units: &[UnitContents],
    names: &[IndexVec<Symbol, Symbol>],
    module: &mut Module,
) -> Result<Vec<GlobalMap>, Obstacle> {
    let nothing = reserve(module);
    let mut by_name: FxHashMap<Symbol, Prevailing> = FxHashMap::default();
    let mut maps = Vec::new();
    for (unit, contents) in units.iter().enumerate() {
        let mut map = GlobalMap::new();
        for (id, global) in contents.globals.iter_enumerated() {
            let is_defined = global.is_defined();
            let definition = if is_defined { reserve(module) } else { nothing };
            map.push(MergedGlobal {
                reference: definition,
                definition,
                prevails: is_defined,
            });
            let Some(name) = shared_name(global).map(|name| names[unit][name]) else {
                continue;
            };
            let strength = strength(global);
            let best = by_name.get(&name).map(|best| best.strength);
            if strength == Strength::Strong && best == Some(strength) {
                return Err(Obstacle::about(name, module, "is defined twice"));
            }
            if Some(strength) > best {
                by_name.insert(name, Prevailing { unit, id, strength });
            }
        }
        maps.push(map);
    }

    for (unit, contents) in units.iter().enumerate() {
        for (id, global) in contents.globals.iter_enumerated() {
            let Some(name) = shared_name(global) else {
                continue;
            };
            let best = by_name[&names[unit][name]];
            let prevails = best.unit == unit && best.id == id;
            // Where none is a definition, the first prevails, and so gets its room before the others look.
            if prevails && best.strength == Strength::Declared {
                maps[unit][id].reference = reserve(module);
            }
            maps[unit][id].reference = maps[best.unit][best.id].reference;
            maps[unit][id].prevails = prevails;
        }
    }
    Ok(maps)
}

/// Moves the units' globals, which have been renumbered, to their places.
pub(crate) fn place_globals(
    units: &mut [UnitContents],
    maps: &[GlobalMap],
    module: &mut Module,
    view: &dyn LinkerView,
) -> Result<(), Obstacle> {
    let mut others = Vec::new();
    for (unit, map) in units.iter_mut().zip(maps) {
        for (global, &merged) in std::mem::take(&mut unit.globals).into_iter().zip(map) {
            if merged.prevails {
                module.globals[merged.reference] = global;
            } else if shared_name(&global).is_some() {
                others.push((global, merged));
            }
        }
    }
    for (mut global, merged) in others {
        let name = global.name.expect("it shares a name");
        let is_exported = view.is_exported(module.names.bytes(name));
        let prevailing = &mut module.globals[merged.reference];
        let is_thread_local = |global: &Global| global.kind == GlobalKind::ThreadLocal;
        if is_thread_local(prevailing) != is_thread_local(&global) {
            let complaint = "is thread-local in only some units";
            return Err(Obstacle::about(name, module, complaint));
        }
        // A declaration that is never used gives the linker no symbol, and so hides nothing.
        if !(is_exported && global.visibility == Visibility::Hidden) {
            prevailing.visibility = stricter(prevailing.visibility, global.visibility);
        }
        absorb(prevailing, &global);
        if global.is_defined() {
            make_internal(&mut global);
            module.globals[merged.definition] = global;
        }
    }
    Ok(())
}

fn stricter(one: Visibility, other: Visibility) -> Visibility {
    match (one, other) {
        (Visibility::Default, _) | (_, Visibility::Hidden) => other,
        _ => one,
    }
}

/// Makes the prevailing global right for the unit of another with its name too.
fn absorb(prevailing: &mut Global, other: &Global) {
    prevailing.attributes |= other.attributes & Attributes::REQUESTS;
    prevailing.allocation_size = prevailing.allocation_size.or(other.allocation_size);
    match strength(prevailing) {
        Strength::Declared => {
            prevailing.attributes -= Attributes::PROMISES - other.attributes;
            prevailing.attributes |= other.attributes & Attributes::LIBRARY;
            prevailing.align = prevailing.align.min(other.align);
            if other.linkage == Linkage::Weak {
                prevailing.linkage = Linkage::Weak;
            }
            // A function's address is found in a way that is right for data too.
            if other.kind == GlobalKind::Function {
                prevailing.kind = GlobalKind::Function;
            }
        }
        // Its promises may not hold for a definition that overrides it. `READ_ONLY` also chooses its section.
        Strength::Weak => {
            prevailing.attributes -=
                Attributes::PROMISES - other.attributes - Attributes::READ_ONLY;
        }
        Strength::Common => {
            if let Definition::Data(data) = &mut prevailing.definition
                && let Definition::Data(other_data) = &other.definition
            {
                data.size = data.size.max(other_data.size);
                prevailing.align = prevailing.align.max(other.align);
            }
        }
        Strength::Strong => {}
    }
}

fn make_internal(global: &mut Global) {
    global.linkage = Linkage::Internal;
    global.visibility = Visibility::Default;
    // It may be reached through the bounds of its section.
    if global.section.is_some() {
        global.attributes |= Attributes::USED;
    }
}

/// Settles the linkage of each shared name. What nothing else can name becomes internal, which is the point of it all.
pub(crate) fn internalize(
    module: &mut Module,
    view: &dyn LinkerView,
    named_by_assembly: &FxHashSet<Symbol>,
) {
    for global in &mut module.globals {
        let Some(name) = shared_name(global) else {
            continue;
        };
        // Callers in other units never saw the attribute, and may lack the features that the body needs.
        if global.has(Attributes::ALWAYS_INLINE) {
            global.attributes -= Attributes::ALWAYS_INLINE;
            global.attributes |= Attributes::INLINE_HINT;
        }
        let text = module.names.bytes(name);
        if !global.is_defined() {
            if view.is_required(text) {
                global.linkage = Linkage::External;
            }
            continue;
        }
        let must_stay = global.has(Attributes::USED | Attributes::RETAINED)
            || global.section.is_some()
            || matches!(global.definition, Definition::Indirect(_))
            || named_by_assembly.contains(&name);
        if !must_stay && !view.is_needed_outside(text) {
            make_internal(global);
        }
    }
}
