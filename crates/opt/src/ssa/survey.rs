//! Which variables SSA construction has to rename.

use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, Dominators};
use limpide_ir::{Block, Function, Inst, Operand, Var};

pub(super) struct Survey {
    /// Whether a variable is assigned twice, or read where its assignment may not have run.
    pub needs_renaming: IndexVec<Var, bool>,
    /// The last block in reverse postorder that assigns each variable.
    last_homes: IndexVec<Var, Option<Block>>,
}

impl Survey {
    pub fn new(func: &Function, cfg: &Cfg, dominators: &Dominators) -> Survey {
        let mut homes: IndexVec<Var, Option<Block>> = index_vec![None; func.vars.len()];
        let mut marked = index_vec![false; func.vars.len()];
        for param in &func.params {
            homes[param.var] = Some(func.entry());
        }
        let reaches =
            |home: Option<Block>, block| home.is_some_and(|home| dominators.dominates(home, block));
        for &block in cfg.reverse_postorder() {
            for inst in func.insts(block).map(|id| &func[id]) {
                if !inst.is_phi() {
                    inst.for_each_use(|var| marked[var] |= !reaches(homes[var], block));
                }
                inst.for_each_result(|&var| marked[var] |= homes[var].replace(block).is_some());
            }
        }
        for id in func.layout.iter().flat_map(|&block| func.phis(block)) {
            let Inst::Phi { inputs, .. } = &func[id] else {
                continue;
            };
            for &(source, value) in inputs {
                if let Operand::Var(var) = value {
                    marked[var] |= !reaches(homes[var], source);
                }
            }
        }
        Survey {
            needs_renaming: marked,
            last_homes: homes,
        }
    }

    pub fn renamed(&self) -> impl Iterator<Item = Var> {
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
