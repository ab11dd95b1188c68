//! What the walk does with phis, whose inputs on back edges it has not visited yet.
//!
//! ```text
//! x = phi(a, a, x)                    x is a: the phi is trivial
//! y = phi(a, b); z = phi(a, b)        z is y
//! i = phi(0, i + 1 !no_overflow)      i is not negative
//! ```

use super::{BlockStatus, Simplifier, resolve};
use crate::edit::{self, Cursor};
use limpide_analysis::Range;
use limpide_analysis::induction::Increment;
use limpide_ir::{Block, Cond, Inst, InstId, Operand, Type, Var};

impl Simplifier<'_, '_> {
    pub(super) fn visit_phi(&mut self, id: InstId, block: Block) {
        self.update_inputs(id, block);
        let Inst::Phi { dst, ref inputs } = self.rules.func[id] else {
            unreachable!("only a phi is visited as one");
        };
        if let Some(value) = self.only_value(dst, inputs, block)
            && self.is_visited(value)
        {
            self.cx.rule("trivial-phi", self.rules.func.loc(id));
            self.replace(id, dst, value);
            return;
        }
        let ty = self.rules.func.type_of(dst);
        if ty.is_int() {
            self.rules.ranges[dst] = self.range_of_phi(dst, ty, inputs);
        }
        if let Some(gvn) = &mut self.gvn
            && let Some(equal) = gvn.values.number_phi(id, self.rules.func)
        {
            self.cx.rule("same-phi", self.rules.func.loc(id));
            self.replace(id, dst, equal.into());
        }
    }

    /// Once the walk is over, the back edges are known too. A phi that is trivial only now becomes a copy, as its uses
    /// are not visited again.
    pub(super) fn finish_phis(&mut self, block: Block) {
        if self.edges.status[block] == BlockStatus::Unreachable {
            return;
        }
        let mut cursor = Cursor::new(self.rules.func, block);
        while let Some(id) = cursor.next(self.rules.func)
            && self.rules.func[id].is_phi()
        {
            self.update_inputs(id, block);
            if let Inst::Phi { dst, ref inputs } = self.rules.func[id]
                && let Some(value) = self.only_value(dst, inputs, block)
            {
                let func = &mut *self.rules.func;
                func.move_before(id, edit::after_phis(func, block));
                func[id] = Inst::Copy { dst, value };
                self.changed = true;
            }
        }
    }

    /// In a loop with two entries, the way in that remains may come from code that the walk has yet to reach. What is
    /// defined there may still be replaced, and earlier uses would not follow.
    fn is_visited(&self, value: Operand) -> bool {
        let home = self.rules.definitions.block(self.rules.func, value);
        home.is_none_or(|home| self.edges.status[home] != BlockStatus::Unvisited)
    }

    /// Drops the inputs of the edges that were cut, and replaces the others by what they stand for.
    fn update_inputs(&mut self, id: InstId, block: Block) {
        let Inst::Phi { inputs, .. } = &mut self.rules.func[id] else {
            unreachable!("only a phi has inputs");
        };
        if self.edges.has_folded {
            inputs.retain(|&(source, _)| self.edges.has_edge(source, block));
        }
        for (_, value) in inputs {
            resolve(&self.replacements, value);
        }
    }

    /// The one value that a phi merges besides itself, if it is trivial.
    fn only_value(&self, dst: Var, inputs: &[(Block, Operand)], block: Block) -> Option<Operand> {
        let mut only = None;
        let mut has_undefined = false;
        for &(_, value) in inputs {
            if let Operand::Undefined = value {
                has_undefined = true;
            } else if value.as_var() != Some(dst) {
                if only.is_some_and(|other| other != value) {
                    return None;
                }
                only = Some(value);
            }
        }
        let Some(value) = only else {
            return Some(Operand::Undefined);
        };
        // An undefined input may be taken for that value, if it has been computed on its path too.
        if has_undefined && !self.is_computed_before(value, block) {
            return None;
        }
        Some(value)
    }

    /// Whether a value is there on every way into a block.
    fn is_computed_before(&self, value: Operand, block: Block) -> bool {
        let Some(definition) = self.rules.definitions.of(value) else {
            return true;
        };
        let home = self.rules.func.block_of(definition);
        home.is_some_and(|home| home != block && self.edges.dominators.dominates(home, block))
    }

    /// The union of the inputs' ranges. An induction variable that cannot overflow keeps the bound that it moves from.
    fn range_of_phi(&self, dst: Var, ty: Type, inputs: &[(Block, Operand)]) -> Range {
        let known = |operand, ty| self.rules.range(operand, ty);
        let mut rises = false;
        let mut falls = false;
        let mut merged: Option<Range> = None;
        for &(source, value) in inputs {
            let definition = self.rules.definitions.inst(self.rules.func, value);
            if let Some(increment) = definition.and_then(Increment::of)
                && increment.old == dst
                && increment.no_overflow
            {
                rises |= increment.step > 0;
                falls |= increment.step < 0;
                continue;
            }
            let range = match definition {
                Some(inst) if self.edges.status[source] == BlockStatus::Unvisited => {
                    Range::of_inst(inst, ty, known)
                }
                _ => known(value, ty),
            };
            merged = Some(merged.map_or(range, |merged| merged.union(range)));
        }
        let full = Range::full(ty);
        match merged {
            Some(range) if !rises && !falls => range,
            Some(start) if !falls => full.given(Cond::SGe, start, ty),
            Some(start) if !rises => full.given(Cond::SLe, start, ty),
            _ => full,
        }
    }
}
