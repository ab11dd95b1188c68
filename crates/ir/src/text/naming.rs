//! Distinct names for the variables, slots and blocks of one function.
//!
//! The source's names come first; the second `x` is `x.1`. Temporaries are then numbered in the order they are
//! assigned, and blocks in layout order, skipping any `tN` or `LN` that the source has taken.
//!
//! So removing one variable would rename those after it. A view that follows the passes *pins* the names instead.

use super::spelling::{is_name, is_name_part, is_reserved};
use crate::{Block, Function, Module, Operand, Slot, Var};
use index_vec::{IndexVec, index_vec};
use limpide_source::{Names, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct Naming {
    pub vars: IndexVec<Var, String>,
    pub slots: IndexVec<Slot, String>,
    pub labels: IndexVec<Block, String>,
    /// Variables that are read but never assigned, so that no definition gives their type.
    pub unassigned: Vec<Var>,
    pub used_slots: Vec<Slot>,
}

/// For each name that is taken, the last suffix given to a namesake.
#[derive(Clone, Debug, Default)]
struct Namespace(FxHashMap<String, u32>);

impl Namespace {
    fn claim(&mut self, wanted: &str) -> String {
        let mut name = wanted.replace(|c| !is_name_part(c) || c == '.', "_");
        if !is_name(&name) {
            name.insert(0, '_');
        }
        let suffix = self
            .0
            .entry(name.clone())
            .and_modify(|last| *last += 1)
            .or_insert(is_reserved(&name).into());
        if *suffix == 0 {
            name
        } else {
            format!("{name}.{suffix}")
        }
    }

    /// Keeps a name from all but those that are given a suffix.
    fn reserve(&mut self, name: &str) {
        self.0.entry(name.into()).or_default();
    }

    fn next_free(&self, prefix: char, counter: &mut u32) -> String {
        loop {
            let name = format!("{prefix}{counter}");
            *counter += 1;
            if !self.0.contains_key(&name) {
                return name;
            }
        }
    }
}

/// The names that variables have been given so far.
#[derive(Clone, Debug, Default)]
pub struct VarNames {
    /// Empty for a variable that has none yet.
    names: IndexVec<Var, String>,
    space: Namespace,
    temporaries: u32,
}

impl VarNames {
    /// Names those of `vars` that have no name yet. `outputs` are the names that a fragment's end assigns.
    fn extend(&mut self, func: &Function, vars: &[Var], names: &Names, outputs: &[Symbol]) {
        self.names.resize(func.vars.len(), String::new());
        for &var in vars {
            if let Some(name) = func.vars[var].name
                && self.names[var].is_empty()
            {
                self.names[var] = self.space.claim(&names.text(name));
            }
        }
        for &name in outputs {
            self.space.reserve(&names.text(name));
        }
        for &var in vars {
            if self.names[var].is_empty() {
                self.temporaries = self.temporaries.max(1);
                self.names[var] = self.space.next_free('t', &mut self.temporaries);
                self.space.reserve(&self.names[var]);
            }
        }
    }

    /// Follows [`Function::compact`].
    pub(crate) fn renumber(&mut self, numbers: &IndexVec<Var, Option<Var>>, count: usize) {
        let old = std::mem::replace(&mut self.names, index_vec![String::new(); count]);
        for (name, number) in old.into_iter().zip(numbers) {
            if let Some(var) = *number {
                self.names[var] = name;
            }
        }
    }
}

/// Lets each variable keep the name that it would be printed with now, whatever passes do to the others.
pub fn pin_names(func: &mut Function, module: &Module) {
    let mut pinned = func.pinned_names.take().unwrap_or_default();
    if pinned.names.len() < func.vars.len() {
        let outputs = outputs_of(func, module).unwrap_or_default();
        pinned.extend(func, &assigned_in_order(func), &module.names, &outputs);
    }
    func.pinned_names = Some(pinned);
}

/// Pins the names of SSA form as books number it: the first version of `x` is `x.1`, and only a parameter is plain `x`.
pub fn pin_versions(func: &mut Function, module: &Module) {
    let mut pinned = VarNames::default();
    let params: Vec<Var> = func.params.iter().map(|param| param.var).collect();
    pinned.extend(func, &params, &module.names, &[]);
    // The other plain names go to the variables that the versions have replaced.
    let mut seen: FxHashSet<_> = params.iter().map(|&var| func.vars[var].name).collect();
    let mut originals: Vec<Var> = func.vars.indices().collect();
    originals.retain(|&var| func.vars[var].name.is_some() && seen.insert(func.vars[var].name));
    pinned.extend(func, &originals, &module.names, &[]);
    pinned.extend(func, &assigned_in_order(func), &module.names, &[]);
    func.pinned_names = Some(Box::new(pinned));
}

/// The names that a `Return` assigns, in a fragment that has outputs in place of a value.
pub(super) fn outputs_of(func: &Function, module: &Module) -> Option<Vec<Symbol>> {
    let fragment = module.fragment.as_ref()?;
    if fragment.function != func.global {
        return None;
    }
    fragment.outputs.iter().map(|output| output.name).collect()
}

/// The parameters, and then the result of each instruction. A variable may come several times.
fn assigned_in_order(func: &Function) -> Vec<Var> {
    let mut order: Vec<Var> = func.params.iter().map(|param| param.var).collect();
    for id in func.all_insts() {
        func[id].for_each_result(|&var| order.push(var));
    }
    order
}

impl Naming {
    /// `outputs` are the names that a fragment's end assigns.
    pub fn new(func: &Function, names: &Names, outputs: &[Symbol]) -> Naming {
        let mut order = assigned_in_order(func);
        let mut seen: IndexVec<Var, bool> = index_vec![false; func.vars.len()];
        for &var in &order {
            seen[var] = true;
        }
        let mut unassigned = Vec::new();
        let mut used_slots = Vec::new();
        for id in func.all_insts() {
            func[id].for_each_operand(|operand| match *operand {
                Operand::Var(var) if !seen[var] => {
                    seen[var] = true;
                    unassigned.push(var);
                }
                Operand::Slot(slot, _) => used_slots.push(slot),
                _ => {}
            });
        }
        used_slots.sort_unstable();
        used_slots.dedup();
        order.extend(&unassigned);
        order.extend(func.vars.indices().filter(|&var| !seen[var]));

        let mut var_names = func.pinned_names.clone().unwrap_or_default();
        var_names.extend(func, &order, names, outputs);
        let vars = var_names.names;

        let slots = distinct(func.slots.iter().map(|slot| slot.name), names, 's', 1).into();
        let mut placed: IndexVec<Block, bool> = index_vec![false; func.blocks.len()];
        for &block in &func.layout {
            placed[block] = true;
        }
        let blocks = || {
            func.layout
                .iter()
                .copied()
                .chain(func.blocks.indices().filter(|&block| !placed[block]))
        };
        let mut labels = index_vec![String::new(); func.blocks.len()];
        for (block, label) in blocks().zip(distinct(
            blocks().map(|block| func.blocks[block].name),
            names,
            'L',
            0,
        )) {
            labels[block] = label;
        }
        Naming {
            vars,
            slots,
            labels,
            unassigned,
            used_slots,
        }
    }
}

fn distinct(
    given: impl Iterator<Item = Option<Symbol>>,
    names: &Names,
    prefix: char,
    mut counter: u32,
) -> Vec<String> {
    let mut space = Namespace::default();
    let claimed: Vec<_> = given
        .map(|name| name.map(|name| space.claim(&names.text(name))))
        .collect();
    claimed
        .into_iter()
        .map(|name| name.unwrap_or_else(|| space.next_free(prefix, &mut counter)))
        .collect()
}
