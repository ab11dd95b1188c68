//! Distinct names for the variables, slots and blocks of one function.
//!
//! The source's names come first; the second `x` is `x.1`. Temporaries are then numbered in the order they are
//! assigned, and blocks in layout order, skipping any `tN` or `LN` that the source has taken.

use super::spelling::{is_name, is_name_part, is_reserved};
use crate::{Block, Function, Operand, Slot, Var};
use index_vec::{IndexVec, index_vec};
use limpide_source::{Names, Symbol};
use rustc_hash::FxHashMap;

pub(super) struct Naming {
    pub vars: IndexVec<Var, String>,
    pub slots: IndexVec<Slot, String>,
    pub labels: IndexVec<Block, String>,
    /// Variables that are read but never assigned, so that no definition gives their type.
    pub unassigned: Vec<Var>,
    pub used_slots: Vec<Slot>,
}

/// For each name that is taken, the last suffix given to a namesake.
#[derive(Default)]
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

impl Naming {
    /// `outputs` are the names that a fragment's end assigns.
    pub fn new(func: &Function, names: &Names, outputs: &[Symbol]) -> Naming {
        let mut seen: IndexVec<Var, bool> = index_vec![false; func.vars.len()];
        let mut order = Vec::new();
        let mut meet = |order: &mut Vec<Var>, var: Var| {
            if !std::mem::replace(&mut seen[var], true) {
                order.push(var);
            }
        };
        for param in &func.params {
            meet(&mut order, param.var);
        }
        for id in func.all_insts() {
            func[id].for_each_result(|&var| meet(&mut order, var));
        }
        let assigned = order.len();
        let mut used_slots = Vec::new();
        for id in func.all_insts() {
            func[id].for_each_operand(|operand| match *operand {
                Operand::Var(var) => meet(&mut order, var),
                Operand::Slot(slot, _) => used_slots.push(slot),
                _ => {}
            });
        }
        used_slots.sort_unstable();
        used_slots.dedup();
        let unassigned = order[assigned..].to_vec();
        for var in func.vars.indices() {
            meet(&mut order, var);
        }

        let mut space = Namespace::default();
        let mut vars = index_vec![String::new(); func.vars.len()];
        for &var in &order {
            if let Some(name) = func.vars[var].name {
                vars[var] = space.claim(&names.text(name));
            }
        }
        for &name in outputs.iter() {
            space.claim(&names.text(name));
        }
        let mut counter = 1;
        for &var in order.iter().filter(|&&var| func.vars[var].name.is_none()) {
            vars[var] = space.next_free('t', &mut counter);
        }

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
