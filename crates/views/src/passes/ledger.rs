//! Names that last from pass to pass.
//!
//! The printer numbers temporaries and blocks in order, so removing one would rename all that follow, and a diff would
//! show every line. Here a name, once given, stays.

use limpide_ir::text::Printer;
use limpide_ir::{Function, Module};
use limpide_source::Symbol;
use rustc_hash::{FxHashMap, FxHashSet};

/// For the variables, slots and blocks of one function.
#[derive(Default)]
pub struct Ledger([Register; 3]);

#[derive(Default)]
struct Register {
    /// By index: the source's name, and the one that was printed for it.
    entries: Vec<(Option<Symbol>, String)>,
    taken: FxHashSet<String>,
    /// The last number that was tried after each stem.
    counters: FxHashMap<String, u32>,
}

impl Ledger {
    pub fn printer<'a>(&mut self, module: &'a Module, func: &'a Function) -> Printer<'a> {
        let mut printer = Printer::new(module, func);
        let [vars, slots, labels] = printer.names_mut();
        // From SSA construction on, the function itself holds the names of its variables, for every view.
        if func.pinned_names.is_none() {
            self.0[0].keep(vars, func.vars.iter().map(|var| var.name));
        }
        self.0[1].keep(slots, func.slots.iter().map(|slot| slot.name));
        self.0[2].keep(labels, func.blocks.iter().map(|block| block.name));
        printer
    }
}

impl Register {
    fn keep(&mut self, names: &mut [String], sources: impl Iterator<Item = Option<Symbol>>) {
        for (index, (name, source)) in names.iter_mut().zip(sources).enumerate() {
            if self
                .entries
                .get(index)
                .is_none_or(|entry| entry.0 != source)
            {
                let fresh = self.fresh(name, source.is_some());
                self.entries
                    .resize(self.entries.len().max(index + 1), Default::default());
                self.entries[index] = (source, fresh);
            }
            name.clone_from(&self.entries[index].1);
        }
    }

    /// `wanted` if it is free; or else another `x.N`, or another `tN`.
    fn fresh(&mut self, wanted: &str, is_named: bool) -> String {
        let mut name = wanted.to_owned();
        while !self.taken.insert(name.clone()) {
            let stem = match is_named {
                true => format!("{}.", wanted.split('.').next().unwrap_or_default()),
                false => wanted
                    .trim_end_matches(|it: char| it.is_ascii_digit())
                    .into(),
            };
            let counter = self.counters.entry(stem.clone()).or_default();
            *counter += 1;
            name = format!("{stem}{counter}");
        }
        name
    }
}
