//! Where each variable of a function in SSA form is assigned, and where it is read. Linear in the operands.

use index_vec::{IndexVec, index_vec};
use limpide_ir::{Block, Function, Inst, InstId, Operand, Var};

/// The instruction that assigns each variable. Parameters have none.
#[derive(Clone, Debug, Default)]
pub struct Definitions {
    of_var: IndexVec<Var, Option<InstId>>,
}

impl Definitions {
    pub fn new(func: &Function) -> Definitions {
        let mut definitions = Definitions::empty(func);
        for &block in &func.layout {
            for id in func.insts(block) {
                func[id].for_each_result(|&var| definitions.of_var[var] = Some(id));
            }
        }
        definitions
    }

    /// Together with [`use_counts`], in one walk.
    pub fn with_use_counts(func: &Function) -> (Definitions, IndexVec<Var, u32>) {
        let mut definitions = Definitions::empty(func);
        let mut counts = index_vec![0; func.vars.len()];
        for &block in &func.layout {
            for id in func.insts(block) {
                func[id].for_each_result(|&var| definitions.of_var[var] = Some(id));
                func[id].for_each_use(|var| counts[var] += 1);
            }
        }
        (definitions, counts)
    }

    /// For a pass that records the definitions as it meets them.
    pub fn empty(func: &Function) -> Definitions {
        Definitions {
            of_var: index_vec![None; func.vars.len()],
        }
    }

    /// Notes an instruction, whose results may be new variables.
    #[inline]
    pub fn record(&mut self, func: &Function, id: InstId) {
        func[id].for_each_result(|&var| {
            if var.index() >= self.of_var.len() {
                self.of_var.resize(func.vars.len(), None);
            }
            self.of_var[var] = Some(id);
        });
    }

    #[inline]
    pub fn of(&self, value: Operand) -> Option<InstId> {
        *self.of_var.get(value.as_var()?)?
    }

    #[inline]
    pub fn inst<'a>(&self, func: &'a Function, value: Operand) -> Option<&'a Inst> {
        self.of(value).map(|id| &func[id])
    }

    /// The block that computes a value. Constants and parameters have none.
    #[inline]
    pub fn block(&self, func: &Function, value: Operand) -> Option<Block> {
        func.block_of(self.of(value)?)
    }
}

/// How many operands name each variable.
pub fn use_counts(func: &Function) -> IndexVec<Var, u32> {
    let mut counts = index_vec![0; func.vars.len()];
    for &block in &func.layout {
        for id in func.insts(block) {
            func[id].for_each_use(|var| counts[var] += 1);
        }
    }
    counts
}
