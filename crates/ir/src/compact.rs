//! Renumbering a function without the holes that passes leave.

use crate::{Block, Function, Inst, Operand, Slot, Var, debug};
use index_vec::{Idx, IndexVec, index_vec};

/// Copies the entries of a table that are still used, in the order of their first use.
struct Renumbering<'a, I: Idx, T> {
    old: &'a IndexVec<I, T>,
    new: IndexVec<I, T>,
    numbers: IndexVec<I, Option<I>>,
}

impl<'a, I: Idx, T: Copy> Renumbering<'a, I, T> {
    fn new(old: &'a IndexVec<I, T>) -> Self {
        Renumbering {
            old,
            new: IndexVec::with_capacity(old.len()),
            numbers: index_vec![None; old.len()],
        }
    }

    #[inline]
    fn apply(&mut self, id: &mut I) {
        *id = *self.numbers[*id].get_or_insert_with(|| self.new.push(self.old[*id]));
    }
}

impl Function {
    /// Drops unused variables, slots, blocks and instructions, and numbers the rest in layout order, so that side
    /// tables are small and walks are sequential. Every id changes.
    pub fn compact(&mut self) {
        let mut old = std::mem::replace(self, Function::new(self.global, self.at));
        self.variadic = old.variadic;
        self.abi = old.abi;
        self.is_ssa = old.is_ssa;
        self.calls_setjmp = old.calls_setjmp;
        self.settings = old.settings;
        self.profile = old.profile;
        self.scopes = std::mem::take(&mut old.scopes);
        self.params = std::mem::take(&mut old.params);
        self.results = std::mem::take(&mut old.results);
        let count = old.all_insts().count();
        self.reserve(count);

        let old_vars = std::mem::take(&mut old.vars);
        let old_slots = std::mem::take(&mut old.slots);
        let mut vars = Renumbering::<Var, _>::new(&old_vars);
        let mut slots = Renumbering::<Slot, _>::new(&old_slots);
        for param in &mut self.params {
            vars.apply(&mut param.var);
        }

        let old_layout = std::mem::take(&mut old.layout);
        let mut blocks: IndexVec<Block, Option<Block>> = index_vec![None; old.blocks.len()];
        self.blocks.reserve(old_layout.len());
        self.layout.reserve(old_layout.len());
        for &block in &old_layout {
            let new = self.new_block();
            self.blocks[new].name = old.blocks[block].name;
            self.layout.push(new);
            blocks[block] = Some(new);
        }
        let renumber =
            |block: &mut Block| *block = blocks[*block].expect("edges join blocks of the layout");

        let mut originals = Vec::with_capacity(if old.debug.is_some() { count } else { 0 });
        for (index, &block) in old_layout.iter().enumerate() {
            let mut next = old.first(block);
            while let Some(id) = next {
                next = old.next(id);
                let inst = &mut old[id];
                inst.for_each_operand_mut(|operand| match operand {
                    Operand::Var(var) => vars.apply(var),
                    Operand::Slot(slot, _) => slots.apply(slot),
                    _ => {}
                });
                inst.for_each_result_mut(|var| vars.apply(var));
                inst.for_each_successor_mut(renumber);
                if let Inst::Phi { inputs, .. } = inst {
                    for (from, _) in inputs.iter_mut() {
                        renumber(from);
                    }
                }
                let inst = std::mem::replace(inst, Inst::Unreachable);
                self.append(Block::new(index), inst, old.loc(id));
                if old.debug.is_some() {
                    originals.push(id);
                }
            }
        }
        if let Some(records) = old.debug.take() {
            let renumber = |operand| match operand {
                Operand::Var(var) => vars.numbers[var].map_or(Operand::Undefined, Operand::Var),
                Operand::Slot(slot, offset) => {
                    slots.numbers[slot].map_or(Operand::Undefined, |new| Operand::Slot(new, offset))
                }
                constant => constant,
            };
            self.debug = Some(Box::new(debug::carry_over(*records, &originals, renumber)));
        }
        self.pinned_names = old.pinned_names;
        if let Some(names) = &mut self.pinned_names {
            names.renumber(&vars.numbers, vars.new.len());
        }
        self.vars = vars.new;
        self.slots = slots.new;
    }
}
