//! Where each variable is defined and how it is used, which tells what a pattern may absorb. One forward walk.

use super::survey::PhiInput;
use index_vec::IndexVec;
use limpide_analysis::{Groups, refill};
use limpide_ir::{Block, Effect, Function, Inst, InstId, Operand, Var};

#[derive(Clone, Copy, Debug)]
pub struct VarFacts {
    /// A parameter has none.
    pub definition: Option<InstId>,
    pub uses: u32,
    /// The position of the last use. That of a phi's input is at the end of the predecessor.
    pub last_use: u32,
    /// Every use is in the defining block, with no call in between.
    pub is_local: bool,
    /// Every use is as the address of a load or store.
    pub is_only_address: bool,
    /// The result of a phi that takes it as an input.
    pub feeds: Option<Var>,
    stretch: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct InstFacts {
    /// Counts instructions in the order of the blocks.
    pub position: u32,
    /// Two instructions with the same epoch are in one block and see the same memory.
    pub epoch: u32,
}

#[derive(Default)]
pub struct Facts {
    pub vars: IndexVec<Var, VarFacts>,
    pub insts: IndexVec<InstId, InstFacts>,
}

impl Facts {
    pub(super) fn compute(&mut self, func: &Function, order: &[Block], phi_inputs: &Groups<Block, PhiInput>) {
        let unused = VarFacts {
            definition: None,
            uses: 0,
            last_use: 0,
            is_local: true,
            is_only_address: true,
            feeds: None,
            stretch: 0,
        };
        refill(&mut self.vars, func.vars.len(), unused);
        refill(&mut self.insts, func.inst_bound(), InstFacts::default());
        let (mut position, mut epoch, mut stretch) = (0, 0, 0);
        for &block in order {
            for id in func.insts(block) {
                let inst = &func[id];
                position += 1;
                self.insts[id] = InstFacts { position, epoch };
                let mut note_use = |operand: Operand, is_address: bool| {
                    if let Operand::Var(var) = operand {
                        let facts = &mut self.vars[var];
                        facts.uses += 1;
                        facts.last_use = position;
                        facts.is_local &= facts.stretch == stretch;
                        facts.is_only_address &= is_address;
                    }
                };
                match inst {
                    Inst::Phi { .. } => {}
                    Inst::Load { address, .. } => note_use(address.base, true),
                    Inst::Store { address, value, .. } => {
                        note_use(address.base, true);
                        note_use(*value, false);
                    }
                    _ => inst.for_each_operand(|&operand| note_use(operand, false)),
                }
                epoch += u32::from(inst.effect() >= Effect::Pinned);
                stretch += u32::from(matches!(inst, Inst::Call(_)));
                inst.for_each_result(|&var| (self.vars[var].definition, self.vars[var].stretch) = (Some(id), stretch));
            }
            position += 1;
            stretch += 1;
            for input in &phi_inputs[block] {
                let Operand::Var(var) = input.value else { continue };
                let facts = &mut self.vars[var];
                facts.uses += 1;
                facts.last_use = position;
                (facts.is_local, facts.is_only_address, facts.feeds) = (false, false, Some(input.dst));
            }
        }
    }
}
