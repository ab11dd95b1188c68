//! SSA construction, after Braun et al., "Simple and Efficient Construction of Static Single Assignment Form" (2013).
//!
//! ```text
//!     i = 0                    L:  i.1 = phi(0, i.2)
//! L:  i = i + 1          →         i.2 = i.1 + 1
//!     if i < n goto L              if i.2 < n goto L
//! ```
//!
//! Blocks are *filled* in reverse postorder. A read of a variable that the block has not assigned searches backwards,
//! and places a phi at each join. A block is *sealed* once all its predecessors are filled; until then its phis stay
//! incomplete. A phi that merges only one value is trivial, and stands for that value. Copies vanish on the way.
//!
//! The code may hold phis already. So a pass that duplicates blocks or turns slots into variables simply assigns a
//! variable several times, and calls [`repair`], which edits only the instructions that mention one.
//!
//! Variables whose one assignment dominates their uses are left alone. For each of the others, the cost is the size of
//! its live range, up to its last assignment. Where that would add up to too much, [`budget`] chooses variables to stay
//! in memory.

use super::budget;
use super::demote::demote;
use super::records::{AddedPhi, OpenRead};
use super::renaming::Renaming;
use crate::debug::{self, VarHomes};
use crate::edit::Cursor;
use crate::{Context, SsaStep};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, Dominators};
use limpide_ir::{Block, Function, Inst, InstId, Operand, Var};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::ops::Range;

/// Removing a trivial phi can make another trivial. Those that outlast this many sweeps stay, which is harmless.
const MAX_SWEEPS: usize = 8;

/// A phi that joins the function only if it is not trivial.
pub(super) struct TentativePhi {
    pub block: Block,
    pub variable: Var,
    pub dst: Var,
    /// In `Renamer::inputs`, in the order of the block's predecessors. It grows as they are found.
    inputs: Range<usize>,
    /// The block's previous incomplete phi.
    earlier: Option<usize>,
}

#[derive(Clone, Copy)]
struct Sealing {
    unfilled_predecessors: usize,
    last_incomplete: Option<usize>,
}

/// What each removed copy or phi stands for.
type Replacements = IndexVec<Var, Option<Operand>>;

pub(super) struct Renamer<'a, 'cx> {
    pub func: &'a mut Function,
    cx: &'a mut Context<'cx>,
    pub cfg: &'a Cfg,
    pub dominators: &'a Dominators,
    /// Covers the original variables.
    pub renaming: Renaming,
    sealing: IndexVec<Block, Sealing>,
    /// The value of a variable at the end of a block, or so far in the block being filled.
    pub values: FxHashMap<(Block, Var), Operand>,
    pub replacements: Replacements,
    pub phis: Vec<TentativePhi>,
    inputs: Vec<Operand>,
    /// The phis whose inputs are being found: the stack of the paper's recursion.
    unfinished: Vec<usize>,
    /// Instructions that may name a phi which turns out trivial later.
    readers: Vec<InstId>,
    pub homes: VarHomes,
    pub open_reads: Vec<OpenRead>,
}

/// Puts any code into SSA form. Every block must be reachable.
pub fn rename(func: &mut Function, cx: &mut Context) {
    let renaming = Renaming::for_construction(func, &cx.cfg(func), &cx.dominators(func));
    rename_variables(func, cx, renaming);
}

/// The same as a student would do it: copies stay, and every variable of the source is renamed.
pub fn rename_as_written(func: &mut Function, cx: &mut Context) {
    let renaming = Renaming::as_written(func, &cx.cfg(func), &cx.dominators(func));
    rename_variables(func, cx, renaming);
}

/// Restores SSA form after a pass has assigned some variables more than once. Every block must be reachable.
///
/// Every path to a read must pass an assignment of its variable, unless that is one of those `introduced`.
pub fn repair(func: &mut Function, cx: &mut Context, introduced: &[Var]) {
    let renaming = Renaming::for_repair(func, &cx.cfg(func), &cx.dominators(func), introduced);
    rename_variables(func, cx, renaming);
}

fn rename_variables(func: &mut Function, cx: &mut Context, mut renaming: Renaming) {
    let cfg = cx.cfg(func);
    let dominators = cx.dominators(func);
    debug::salvage(func);
    let unaffordable = budget::unaffordable_variables(func, &renaming, cx);
    if !unaffordable.is_empty() {
        let count = unaffordable.len();
        cx.missed(func.at, || {
            format!("{count} variable(s) stay in memory: they live across too many branches")
        });
        demote(func, &unaffordable);
        renaming = Renaming::for_construction(func, &cfg, &dominators);
    }
    let likely_values = if func.is_ssa {
        func.layout.len() / 2
    } else {
        func.layout.len() * 2
    };
    let unsealed = |block| Sealing {
        unfilled_predecessors: cfg.predecessors(block).len(),
        last_incomplete: None,
    };
    let mut renamer = Renamer {
        cfg: &cfg,
        dominators: &dominators,
        renaming,
        sealing: func.blocks.indices().map(unsealed).collect(),
        values: FxHashMap::with_capacity_and_hasher(likely_values, FxBuildHasher),
        replacements: index_vec![None; func.vars.len()],
        phis: Vec::new(),
        inputs: Vec::new(),
        unfinished: Vec::new(),
        readers: Vec::new(),
        homes: VarHomes::bind_assignments(func),
        open_reads: Vec::new(),
        func,
        cx,
    };
    renamer.run();
    func.is_ssa = true;
}

impl Renamer<'_, '_> {
    fn run(&mut self) {
        let cfg = self.cfg;
        let entry = self.func.entry();
        for param in &self.func.params {
            if self.renaming.needs_renaming[param.var] {
                self.values.insert((entry, param.var), param.var.into());
            }
        }
        self.seal(entry);
        for &block in cfg.reverse_postorder() {
            if self.renaming.is_affected[block] {
                self.fill(block);
            }
            for &next in cfg.successors(block) {
                self.sealing[next].unfilled_predecessors -= 1;
                if self.sealing[next].unfilled_predecessors == 0 {
                    self.seal(next);
                }
            }
        }
        for &block in cfg.reverse_postorder() {
            self.rename_phi_inputs(block);
        }
        self.remove_trivial_phis();
        self.finish_records();
        self.finish();
    }

    fn fill(&mut self, block: Block) {
        if let Some(first) = self.func.first(block) {
            self.rename_records(first, block);
        }
        let mut cursor = Cursor::new(self.func, block);
        while let Some(id) = cursor.next(self.func) {
            let inst = &self.func[id];
            if let Inst::Copy { dst, value } = *inst
                && !self.renaming.keeps_copies
            {
                self.fold_copy(block, dst, value);
                self.rename_records_after(id, block);
                self.func.remove(id);
                continue;
            }
            if !inst.is_phi() && self.reads_stale_name(inst) {
                self.rename_operands(id, block);
            }
            let mut assigns_renamed = false;
            self.func[id]
                .for_each_result(|&dst| assigns_renamed |= self.renaming.needs_renaming[dst]);
            if assigns_renamed {
                self.rename_results(id, block);
            }
            self.rename_records_after(id, block);
        }
        self.cx.ssa_step(SsaStep::Filled(block), self.func);
    }

    #[inline]
    fn rename_records_after(&mut self, id: InstId, block: Block) {
        if self.func.debug.is_some()
            && let Some(next) = self.func.next(id)
        {
            self.rename_records(next, block);
        }
    }

    /// Whether an instruction reads a variable that is renamed, or the result of a copy that is gone.
    #[inline]
    fn reads_stale_name(&self, inst: &Inst) -> bool {
        let mut found = false;
        inst.for_each_use(|var| {
            found |= self.renaming.needs_renaming[var] || self.replacements[var].is_some();
        });
        found
    }

    fn rename_operands(&mut self, id: InstId, block: Block) {
        // It is taken out for the while, since a search adds variables to the function.
        let mut inst = std::mem::replace(&mut self.func[id], Inst::Unreachable);
        inst.for_each_operand_mut(|operand| *operand = self.read(*operand, block));
        self.func[id] = inst;
        self.readers.push(id);
    }

    fn rename_results(&mut self, id: InstId, block: Block) {
        let mut inst = std::mem::replace(&mut self.func[id], Inst::Unreachable);
        inst.for_each_result_mut(|dst| {
            let variable = *dst;
            if self.renaming.needs_renaming[variable] {
                *dst = self.new_version(variable);
                self.values.insert((block, variable), (*dst).into());
            }
        });
        self.func[id] = inst;
    }

    /// Lets the result of a copy stand for its value.
    fn fold_copy(&mut self, block: Block, dst: Var, value: Operand) {
        let value = self.read(value, block);
        if let Operand::Var(source) = value {
            let vars = &mut self.func.vars;
            vars[source].name = vars[source].name.or(vars[dst].name);
        }
        if self.renaming.needs_renaming[dst] {
            self.values.insert((block, dst), value);
        } else {
            self.replacements[dst] = Some(value);
        }
    }

    /// A phi that was there before reads each input at the end of a predecessor.
    fn rename_phi_inputs(&mut self, block: Block) {
        let mut cursor = Cursor::new(self.func, block);
        while let Some(id) = cursor.next(self.func)
            && self.func[id].is_phi()
        {
            if !self.reads_stale_name(&self.func[id]) {
                continue;
            }
            let mut phi = std::mem::replace(&mut self.func[id], Inst::Unreachable);
            let Inst::Phi { inputs, .. } = &mut phi else {
                unreachable!("it was a phi just now");
            };
            for (source, value) in inputs {
                *value = self.read(*value, *source);
            }
            self.func[id] = phi;
            self.readers.push(id);
        }
    }

    /// What an operand of the old code is called in SSA form, at the point that the filling of `block` has reached.
    #[inline]
    fn read(&mut self, operand: Operand, block: Block) -> Operand {
        let Operand::Var(var) = operand else {
            return operand;
        };
        if !self.renaming.needs_renaming[var] {
            return self.replacements[var].unwrap_or(operand);
        }
        let value = self.search(var, block);
        self.finish_phis();
        value
    }

    fn new_version(&mut self, variable: Var) -> Var {
        self.replacements.push(None);
        self.func.vars.push(self.func.vars[variable])
    }

    /// The value of a variable at the end of `start`. It may be a new phi that is left unfinished.
    fn search(&mut self, variable: Var, start: Block) -> Operand {
        let start = self
            .renaming
            .start_of_search(variable, start, self.cfg, self.dominators);
        let mut block = start;
        let mut blocks_passed = 0;
        let value = loop {
            if let Some(&value) = self.values.get(&(block, variable)) {
                break value;
            }
            blocks_passed += 1;
            match *self.cfg.predecessors(block) {
                [] => break Operand::Undefined,
                [only] => block = only,
                _ => break self.place_phi(variable, block),
            }
        };
        // The blocks on the way remember the answer, so that no search passes them again.
        let first_predecessor = |&block: &Block| self.cfg.predecessors(block).first().copied();
        for block in std::iter::successors(Some(start), first_predecessor).take(blocks_passed) {
            self.values.insert((block, variable), value);
        }
        value
    }

    fn place_phi(&mut self, variable: Var, block: Block) -> Operand {
        let dst = self.new_version(variable);
        let first_input = self.inputs.len();
        let input_count = self.cfg.predecessors(block).len();
        self.inputs
            .resize(first_input + input_count, Operand::Undefined);
        let mut phi = TentativePhi {
            block,
            variable,
            dst,
            inputs: first_input..first_input,
            earlier: None,
        };
        let index = self.phis.len();
        let incomplete = self.sealing[block].unfilled_predecessors > 0;
        if incomplete {
            phi.earlier = self.sealing[block].last_incomplete.replace(index);
        } else {
            self.unfinished.push(index);
        }
        self.phis.push(phi);
        let step = SsaStep::PhiPlaced {
            block,
            variable,
            phi: dst,
            incomplete,
        };
        self.cx.ssa_step(step, self.func);
        dst.into()
    }

    /// Finds the inputs of the unfinished phis, and of those that this places in turn.
    fn finish_phis(&mut self) {
        while let Some(&index) = self.unfinished.last() {
            let phi = &self.phis[index];
            let next_input = phi.inputs.end;
            let next_source = self.cfg.predecessors(phi.block).get(phi.inputs.len());
            if let Some(&source) = next_source {
                self.inputs[next_input] = self.search(phi.variable, source);
                self.phis[index].inputs.end += 1;
            } else {
                self.unfinished.pop();
                self.remove_if_trivial(index);
            }
        }
    }

    /// All the block's predecessors are filled, so its incomplete phis can get their inputs.
    fn seal(&mut self, block: Block) {
        self.cx.ssa_step(SsaStep::Sealed(block), self.func);
        let mut next = self.sealing[block].last_incomplete;
        while let Some(index) = next {
            self.unfinished.push(index);
            next = self.phis[index].earlier;
        }
        self.finish_phis();
    }

    fn remove_trivial_phis(&mut self) {
        for _ in 0..MAX_SWEEPS {
            let mut removed_any = false;
            for index in 0..self.phis.len() {
                removed_any |= self.remove_if_trivial(index);
            }
            if !removed_any {
                break;
            }
        }
    }

    /// Tells whether it has removed the phi.
    fn remove_if_trivial(&mut self, index: usize) -> bool {
        let phi = &self.phis[index];
        if self.replacements[phi.dst].is_some() {
            return false;
        }
        let mut only = None;
        for &input in &self.inputs[phi.inputs.clone()] {
            let input = resolve(&mut self.replacements, input);
            if input == phi.dst.into() {
                continue;
            }
            if only.is_some_and(|other| other != input) {
                return false;
            }
            only = Some(input);
        }
        let value = only.unwrap_or(Operand::Undefined);
        self.replacements[phi.dst] = Some(value);
        let step = SsaStep::TrivialPhiRemoved {
            block: phi.block,
            phi: phi.dst,
            value,
        };
        self.cx.ssa_step(step, self.func);
        true
    }

    /// Replaces the trivial phis where they are read, and adds the others to their blocks.
    fn finish(&mut self) {
        if self.renaming.keeps_copies {
            // A student writes them in the order of the variables.
            self.phis.sort_by_key(|phi| phi.variable);
        }
        let replacements = &mut self.replacements;
        for &id in &self.readers {
            self.func[id]
                .for_each_operand_mut(|operand| *operand = resolve(replacements, *operand));
        }
        let mut added = Vec::new();
        for phi in self.phis.iter().rev() {
            if replacements[phi.dst].is_some() {
                continue;
            }
            let sources = self.cfg.predecessors(phi.block).iter();
            let inputs = sources
                .zip(&self.inputs[phi.inputs.clone()])
                .map(|(&source, &value)| (source, resolve(replacements, value)))
                .collect();
            let first = self.func.first(phi.block);
            let first = first.expect("a block ends with a terminator");
            let dst = phi.dst;
            let id = self.func.insert_before(first, Inst::Phi { dst, inputs });
            if self.func.debug.is_some() {
                added.push(AddedPhi {
                    id,
                    block: phi.block,
                    variable: phi.variable,
                });
            }
        }
        self.bind_phis(added);
    }
}

/// Follows replacements to their end, and shortens the way for the next time.
#[inline]
pub(super) fn resolve(replacements: &mut Replacements, mut value: Operand) -> Operand {
    while let Operand::Var(var) = value
        && let Some(next) = replacements[var]
    {
        let after_next = next.as_var().and_then(|next| replacements[next]);
        value = after_next.unwrap_or(next);
        replacements[var] = Some(value);
    }
    value
}
