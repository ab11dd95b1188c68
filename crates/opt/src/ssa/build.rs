//! SSA construction, after Braun et al., "Simple and Efficient Construction of Static Single Assignment Form" (2013).
//!
//! Blocks are *filled* in reverse postorder. A read of a variable that the block has not assigned searches backwards,
//! and places a phi at each join. A block is *sealed* once all its predecessors are filled; until then its phis stay
//! incomplete. A phi that merges only one value is trivial, and stands for that value. Copies vanish on the way.
//!
//! The code may hold phis already. So a pass that duplicates blocks or turns slots into variables simply assigns a
//! variable several times, and calls [`rename`]. Variables whose one assignment dominates their uses are left alone.
//! For each of the others, the cost is the size of the region in which it is live, up to its last assignment.
//! Where that would add up to too much, [`budget`] chooses variables to stay in memory.

use super::budget;
use super::demote::demote;
use super::survey::Survey;
use crate::edit::Cursor;
use crate::{Context, SsaStep};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, Dominators};
use limpide_ir::{Block, Function, Inst, InstId, Operand, Var};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Removing a trivial phi can make another trivial. Those that outlast this many sweeps stay, which is harmless.
const MAX_SWEEPS: usize = 8;

/// A phi that joins the function only if it is not trivial.
struct Phi {
    block: Block,
    variable: Var,
    dst: Var,
    /// In `Renamer::inputs`, in the order of the block's predecessors. It grows as they are found.
    inputs: Range<usize>,
    /// The block's previous incomplete phi.
    earlier: Option<usize>,
}

#[derive(Clone, Copy)]
struct BlockState {
    unfilled_predecessors: usize,
    last_incomplete: Option<usize>,
}

struct Renamer<'a, 'cx> {
    func: &'a mut Function,
    cx: &'a mut Context<'cx>,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    /// Covers the original variables.
    survey: Survey,
    blocks: IndexVec<Block, BlockState>,
    /// The value of a variable at the end of a block, or so far in the block being filled.
    values: FxHashMap<(Block, Var), Operand>,
    /// What a removed copy or phi stands for.
    replacements: IndexVec<Var, Option<Operand>>,
    phis: Vec<Phi>,
    inputs: Vec<Operand>,
    /// The phis whose inputs are being found: the stack of the paper's recursion.
    unfinished: Vec<usize>,
    /// Instructions that may name a phi which turns out trivial later.
    readers: Vec<InstId>,
}

/// Every block must be reachable.
pub fn rename(func: &mut Function, cx: &mut Context) {
    let (cfg, dominators) = (cx.cfg(func), cx.dominators(func));
    let state = |block| BlockState {
        unfilled_predecessors: cfg.predecessors(block).len(),
        last_incomplete: None,
    };
    let mut survey = Survey::new(func, &cfg, &dominators);
    let unaffordable = budget::unaffordable_variables(func, &survey, cx);
    if !unaffordable.is_empty() {
        let count = unaffordable.len();
        cx.missed(func.at, || {
            format!("{count} variable(s) stay in memory: they live across too many branches")
        });
        demote(func, &unaffordable);
        survey = Survey::new(func, &cfg, &dominators);
    }
    let mut renamer = Renamer {
        survey,
        dominators: &dominators,
        blocks: func.blocks.indices().map(state).collect(),
        values: FxHashMap::default(),
        replacements: index_vec![None; func.vars.len()],
        phis: Vec::new(),
        inputs: Vec::new(),
        unfinished: Vec::new(),
        readers: Vec::new(),
        func,
        cx,
        cfg: &cfg,
    };
    renamer.run();
    func.is_ssa = true;
}

impl Renamer<'_, '_> {
    fn run(&mut self) {
        let (cfg, entry) = (self.cfg, self.func.entry());
        for param in self
            .func
            .params
            .iter()
            .filter(|param| self.survey.needs_renaming[param.var])
        {
            self.values.insert((entry, param.var), param.var.into());
        }
        self.seal(entry);
        for &block in cfg.reverse_postorder() {
            self.fill(block);
            for &next in cfg.successors(block) {
                self.blocks[next].unfilled_predecessors -= 1;
                if self.blocks[next].unfilled_predecessors == 0 {
                    self.seal(next);
                }
            }
        }
        cfg.reverse_postorder()
            .iter()
            .for_each(|&block| self.rename_phi_inputs(block));
        for _ in 0..MAX_SWEEPS {
            if (0..self.phis.len())
                .filter(|&phi| self.remove_if_trivial(phi))
                .count()
                == 0
            {
                break;
            }
        }
        self.finish();
    }

    fn fill(&mut self, block: Block) {
        let mut cursor = Cursor::new(self.func, block);
        while let Some(id) = cursor.next(self.func) {
            let mut inst = std::mem::replace(&mut self.func[id], Inst::Unreachable);
            if !inst.is_phi() {
                inst.for_each_operand_mut(|operand| self.rename_use(operand, block, id));
            }
            if let Inst::Copy { dst, value } = inst {
                self.fold_copy(block, dst, value);
                self.func.remove(id);
                continue;
            }
            inst.for_each_result_mut(|dst| {
                if self.survey.needs_renaming[*dst] {
                    let version = self.new_version(*dst);
                    self.values
                        .insert((block, std::mem::replace(dst, version)), version.into());
                }
            });
            self.func[id] = inst;
        }
        self.cx.ssa_step(SsaStep::Filled(block), self.func);
    }

    fn fold_copy(&mut self, block: Block, dst: Var, value: Operand) {
        if let Operand::Var(source) = value {
            self.func.vars[source].name = self.func.vars[source].name.or(self.func.vars[dst].name);
        }
        if self.survey.needs_renaming[dst] {
            self.values.insert((block, dst), value);
        } else {
            self.replacements[dst] = Some(value);
        }
    }

    /// A phi that was there before reads each input at the end of a predecessor.
    fn rename_phi_inputs(&mut self, block: Block) {
        let mut cursor = Cursor::new(self.func, block);
        while let Some(id) = cursor.next(self.func)
            && let Inst::Phi { dst, inputs } = &mut self.func[id]
        {
            let (dst, mut inputs) = (*dst, std::mem::take(inputs));
            inputs
                .iter_mut()
                .for_each(|(source, value)| self.rename_use(value, *source, id));
            self.func[id] = Inst::Phi { dst, inputs };
        }
    }

    #[inline]
    fn rename_use(&mut self, operand: &mut Operand, block: Block, reader: InstId) {
        let Operand::Var(var) = *operand else { return };
        if self.survey.needs_renaming[var] {
            *operand = self.search(var, block);
            self.finish_phis();
        } else if let Some(value) = self.replacements[var] {
            *operand = value;
        } else {
            return;
        }
        if self.readers.last() != Some(&reader) {
            self.readers.push(reader);
        }
    }

    fn new_version(&mut self, variable: Var) -> Var {
        self.replacements.push(None);
        self.func.vars.push(self.func.vars[variable])
    }

    /// The value of a variable at the end of `start`. It may be a new phi that is left unfinished.
    fn search(&mut self, variable: Var, start: Block) -> Operand {
        let start = self
            .survey
            .start_of_search(variable, start, self.cfg, self.dominators);
        let (mut block, mut steps) = (start, 0);
        let value = loop {
            if let Some(&value) = self.values.get(&(block, variable)) {
                break value;
            }
            steps += 1;
            match *self.cfg.predecessors(block) {
                [] => break Operand::Undefined,
                [only] => block = only,
                _ => break self.place_phi(variable, block),
            }
        };
        let path = std::iter::successors(Some(start), |&block| {
            self.cfg.predecessors(block).first().copied()
        });
        for block in path.take(steps) {
            self.values.insert((block, variable), value);
        }
        value
    }

    fn place_phi(&mut self, variable: Var, block: Block) -> Operand {
        let (dst, start) = (self.new_version(variable), self.inputs.len());
        self.inputs.resize(
            start + self.cfg.predecessors(block).len(),
            Operand::Undefined,
        );
        let mut phi = Phi {
            block,
            variable,
            dst,
            inputs: start..start,
            earlier: None,
        };
        let incomplete = self.blocks[block].unfilled_predecessors > 0;
        if incomplete {
            phi.earlier = self.blocks[block].last_incomplete.replace(self.phis.len());
        } else {
            self.unfinished.push(self.phis.len());
        }
        self.phis.push(phi);
        self.cx.ssa_step(
            SsaStep::PhiPlaced {
                block,
                variable,
                phi: dst,
                incomplete,
            },
            self.func,
        );
        dst.into()
    }

    fn finish_phis(&mut self) {
        while let Some(&index) = self.unfinished.last() {
            let Phi {
                block,
                variable,
                ref inputs,
                ..
            } = self.phis[index];
            let next = inputs.end;
            if let Some(&source) = self.cfg.predecessors(block).get(inputs.len()) {
                self.inputs[next] = self.search(variable, source);
                self.phis[index].inputs.end += 1;
            } else {
                self.unfinished.pop();
                self.remove_if_trivial(index);
            }
        }
    }

    fn seal(&mut self, block: Block) {
        self.cx.ssa_step(SsaStep::Sealed(block), self.func);
        let phis = std::iter::successors(self.blocks[block].last_incomplete, |&index| {
            self.phis[index].earlier
        });
        self.unfinished.extend(phis);
        self.finish_phis();
    }

    fn remove_if_trivial(&mut self, index: usize) -> bool {
        let Phi {
            block,
            dst,
            ref inputs,
            ..
        } = self.phis[index];
        if self.replacements[dst].is_some() {
            return false;
        }
        let inputs = self.inputs[inputs.clone()]
            .iter()
            .map(|&input| resolve(&mut self.replacements, input));
        let mut others = inputs.filter(|&input| input != dst.into());
        let value = others.next().unwrap_or(Operand::Undefined);
        if others.any(|input| input != value) {
            return false;
        }
        self.replacements[dst] = Some(value);
        self.cx.ssa_step(
            SsaStep::TrivialPhiRemoved {
                block,
                phi: dst,
                value,
            },
            self.func,
        );
        true
    }

    fn finish(&mut self) {
        let Renamer {
            func, replacements, ..
        } = self;
        for &id in &self.readers {
            func[id].for_each_operand_mut(|operand| *operand = resolve(replacements, *operand));
        }
        for phi in self.phis.iter().rev() {
            if replacements[phi.dst].is_none() {
                let values = self.inputs[phi.inputs.clone()]
                    .iter()
                    .map(|&input| resolve(replacements, input));
                let inputs = self
                    .cfg
                    .predecessors(phi.block)
                    .iter()
                    .copied()
                    .zip(values)
                    .collect();
                let first = func
                    .first(phi.block)
                    .expect("a block ends with a terminator");
                func.insert_before(
                    first,
                    Inst::Phi {
                        dst: phi.dst,
                        inputs,
                    },
                );
            }
        }
    }
}

/// Follows replacements to their end, and shortens the way for the next time.
#[inline]
fn resolve(replacements: &mut IndexVec<Var, Option<Operand>>, mut value: Operand) -> Operand {
    while let Operand::Var(var) = value
        && let Some(next) = replacements[var]
    {
        value = next
            .as_var()
            .and_then(|next| replacements[next])
            .unwrap_or(next);
        replacements[var] = Some(value);
    }
    value
}
