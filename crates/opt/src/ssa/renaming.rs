//! Which variables have to be renamed, and in which blocks.

use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, Dominators};
use limpide_ir::{Block, Function, Inst, Operand, Var};

pub(super) struct Renaming {
    /// Whether a variable is assigned twice, or read where its assignment may not have run.
    pub needs_renaming: IndexVec<Var, bool>,
    /// Whether a block may mention such a variable, or the result of a copy. The others are not looked into.
    pub is_affected: IndexVec<Block, bool>,
    pub keeps_copies: bool,
    /// The last block in reverse postorder that assigns each variable.
    last_homes: IndexVec<Var, Option<Block>>,
}

impl Renaming {
    /// Nothing is to be renamed yet, and only the parameters are assigned.
    fn empty(func: &Function) -> Renaming {
        let mut last_homes: IndexVec<Var, Option<Block>> = index_vec![None; func.vars.len()];
        for param in &func.params {
            last_homes[param.var] = Some(func.entry());
        }
        Renaming {
            needs_renaming: index_vec![false; func.vars.len()],
            is_affected: index_vec![false; func.blocks.len()],
            keeps_copies: false,
            last_homes,
        }
    }

    /// For any code. Checks every read against the assignments before it.
    pub fn for_construction(func: &Function, cfg: &Cfg, dominators: &Dominators) -> Renaming {
        let mut renaming = Renaming::empty(func);
        renaming.is_affected.raw.fill(true);
        for &block in cfg.reverse_postorder() {
            for id in func.insts(block) {
                if !func[id].is_phi() {
                    func[id].for_each_use(|var| renaming.check_read(var, block, dominators));
                }
                func[id].for_each_result(|&var| {
                    let earlier = renaming.last_homes[var].replace(block);
                    renaming.needs_renaming[var] |= earlier.is_some();
                });
            }
        }
        for &block in &func.layout {
            for id in func.phis(block) {
                let Inst::Phi { inputs, .. } = &func[id] else {
                    unreachable!("`phis` gives only phis");
                };
                for &(source, value) in inputs {
                    if let Operand::Var(var) = value {
                        renaming.check_read(var, source, dominators);
                    }
                }
            }
        }
        renaming
    }

    /// Takes no shortcut for a variable of the source, so that every trivial phi is placed and then removed.
    pub fn as_written(func: &Function, cfg: &Cfg, dominators: &Dominators) -> Renaming {
        let mut renaming = Renaming::for_construction(func, cfg, dominators);
        renaming.keeps_copies = true;
        for (var, data) in func.vars.iter_enumerated() {
            if data.name.is_some() {
                renaming.needs_renaming[var] = true;
                renaming.last_homes[var] = cfg.reverse_postorder().last().copied();
            }
        }
        renaming
    }

    #[inline]
    fn check_read(&mut self, var: Var, block: Block, dominators: &Dominators) {
        let is_assigned =
            self.last_homes[var].is_some_and(|home| dominators.dominates(home, block));
        self.needs_renaming[var] |= !is_assigned;
    }

    /// For code that was in SSA form before a pass assigned some variables again, or `introduced` some.
    ///
    /// No read is looked at. Every path to one passes an assignment, so it lies below the block that dominates all
    /// the assignments. Only an introduced variable may be read anywhere.
    pub fn for_repair(
        func: &Function,
        cfg: &Cfg,
        dominators: &Dominators,
        introduced: &[Var],
    ) -> Renaming {
        let mut renaming = Renaming::empty(func);
        for &var in introduced {
            renaming.needs_renaming[var] = true;
            renaming.is_affected[func.entry()] = true;
        }
        for &block in cfg.reverse_postorder() {
            for id in func.insts(block) {
                if let Inst::Copy { .. } = func[id] {
                    renaming.is_affected[block] = true;
                }
                func[id].for_each_result(|&var| {
                    let earlier = renaming.last_homes[var].replace(block);
                    if let Some(earlier) = earlier {
                        renaming.needs_renaming[var] = true;
                        renaming.is_affected[dominators.common(earlier, block)] = true;
                    }
                });
            }
        }
        for &block in cfg.reverse_postorder() {
            if let Some(parent) = dominators.parent(block) {
                renaming.is_affected[block] |= renaming.is_affected[parent];
            }
        }
        renaming
    }

    pub fn variables(&self) -> impl Iterator<Item = Var> {
        self.needs_renaming
            .indices()
            .filter(|&var| self.needs_renaming[var])
    }

    /// Where the search for a variable's value in `block` may as well begin: a dominator that comes after every
    /// assignment has none below it.
    #[inline]
    pub fn start_of_search(
        &self,
        variable: Var,
        block: Block,
        cfg: &Cfg,
        dominators: &Dominators,
    ) -> Block {
        let last = self.last_homes[variable].map_or(0, |home| cfg.rank(home));
        dominators.highest(block, |block| cfg.rank(block) > last)
    }
}
