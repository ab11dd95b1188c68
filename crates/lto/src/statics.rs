//! Names for internal globals. Two units may each have a `static int count`, but a name is unique in a module.

use crate::merge::{LinkerView, Obstacle};
use crate::resolve::GlobalMap;
use crate::unit::templates;
use limpide_ir::{Function, GlobalId, Linkage, Module};
use limpide_source::{Names, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

/// Whatever could be the name of a symbol in assembly, in a linker script or among the linker's flags.
pub fn words_in(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_in_name =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"_.$".contains(byte) || *byte > 127;
    let words = text.split(move |byte| !is_in_name(byte));
    // `$` starts an immediate, which may be an address.
    let with_and_without = words.flat_map(|word| [Some(word), word.strip_prefix(b"$")]);
    with_and_without.flatten().filter(|word| !word.is_empty())
}

pub(crate) fn named_by_assembly(functions: &[Function], names: &mut Names) -> FxHashSet<Symbol> {
    let words = templates(functions).flat_map(words_in);
    words.map(|word| names.intern(word)).collect()
}

/// Lets the first to have a name keep it, and numbers the others: `count`, `count.1`. Shared names go first, and then
/// those that their own unit's assembly mentions. `assembly` lists what that mentions for each unit.
pub(crate) fn make_names_unique(
    module: &mut Module,
    maps: &[GlobalMap],
    assembly: &[FxHashSet<Symbol>],
    view: &dyn LinkerView,
) -> Result<(), Obstacle> {
    let mut taken: FxHashSet<Symbol> = FxHashSet::default();
    for global in &module.globals {
        if global.linkage != Linkage::Internal {
            taken.extend(global.name);
        }
    }
    let mut mentions: FxHashMap<Symbol, usize> = FxHashMap::default();
    for &name in assembly.iter().flatten() {
        *mentions.entry(name).or_default() += 1;
    }

    let mut renamable: Vec<GlobalId> = Vec::new();
    for (map, mentioned) in maps.iter().zip(assembly) {
        for merged in map {
            let global = &module.globals[merged.definition];
            let Some(name) = global.name.filter(|_| global.linkage == Linkage::Internal) else {
                continue;
            };
            if !merged.prevails || !mentioned.contains(&name) {
                renamable.push(merged.definition);
            } else if mentions[&name] > 1 || !taken.insert(name) {
                let complaint = "is named in assembly, and means something else in another unit";
                return Err(Obstacle::about(name, module, complaint));
            }
        }
    }
    taken.extend(mentions.keys());

    let mut last_numbers: FxHashMap<Symbol, u32> = FxHashMap::default();
    for id in renamable {
        let stem = module.globals[id].name.expect("only names are renamed");
        let mut name = stem;
        while view.is_reserved(module.names.bytes(name)) || !taken.insert(name) {
            let number = last_numbers.entry(stem).or_default();
            *number += 1;
            let text = [module.names.bytes(stem), format!(".{number}").as_bytes()].concat();
            name = module.names.intern(text);
        }
        module.globals[id].name = Some(name);
    }
    Ok(())
}
