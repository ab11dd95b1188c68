//! What the walk does with phis, whose inputs on back edges it has not visited yet.

use super::{Status, Walk, resolve};
use crate::edit::{self, Cursor};
use limpide_analysis::Range;
use limpide_ir::{BinaryOp, Block, Inst, InstId, Operand, Type, Var};

impl Walk<'_, '_> {
    pub(super) fn visit_phi(&mut self, id: InstId, block: Block) {
        self.update_inputs(id, block);
        let Inst::Phi { dst, ref inputs } = self.rules.func[id] else {
            return;
        };
        if let Some(value) = self
            .only_value(dst, inputs, block)
            .filter(|&value| self.is_visited(value))
        {
            self.cx.rule("trivial-phi", self.rules.func.loc(id));
            return self.replace(id, dst, value);
        }
        let ty = self.rules.func.type_of(dst);
        if ty.is_int() {
            self.rules.ranges[dst] = self.range_of_phi(dst, ty, inputs);
        }
        if let Some((expressions, _)) = &mut self.tables
            && let Some(twin) = expressions.number_phi(id, self.rules.func)
        {
            self.cx.rule("same-phi", self.rules.func.loc(id));
            self.replace(id, dst, twin.into());
        }
    }

    /// Once the walk is over, the back edges are known too.
    pub(super) fn finish_phis(&mut self, block: Block) {
        if self.flow.status[block] == Status::Unreachable {
            return;
        }
        let mut cursor = Cursor::new(self.rules.func, block);
        while let Some(id) = cursor
            .next(self.rules.func)
            .filter(|&id| self.rules.func[id].is_phi())
        {
            self.update_inputs(id, block);
            if let Inst::Phi { dst, ref inputs } = self.rules.func[id]
                && let Some(value) = self.only_value(dst, inputs, block)
            {
                let func = &mut *self.rules.func;
                func.move_before(id, edit::after_phis(func, block));
                (func[id], self.changed) = (Inst::Copy { dst, value }, true);
            }
        }
    }

    /// In a loop with two entries, the way in that remains may come from code that the walk has yet to reach. What is
    /// defined there may still be replaced, and earlier uses would not follow.
    fn is_visited(&self, value: Operand) -> bool {
        let home = self.rules.definitions.block(self.rules.func, value);
        home.is_none_or(|home| self.flow.status[home] != Status::Unvisited)
    }

    fn update_inputs(&mut self, id: InstId, block: Block) {
        if let Inst::Phi { inputs, .. } = &mut self.rules.func[id] {
            inputs.retain_mut(|(source, value)| {
                *value = resolve(&self.replacements, *value);
                self.flow.has_edge(*source, block)
            });
        }
    }

    /// An undefined input may be taken for the only other value, if that is available on its path too.
    fn only_value(&self, dst: Var, inputs: &[(Block, Operand)], block: Block) -> Option<Operand> {
        let values = || {
            inputs
                .iter()
                .map(|input| input.1)
                .filter(|&value| value != dst.into())
        };
        let Some(value) = values().find(|&value| value != Operand::Undefined) else {
            return Some(Operand::Undefined);
        };
        let home = self.rules.definitions.block(self.rules.func, value);
        let is_available = self.rules.definitions.of(value).is_none()
            || home
                .is_some_and(|home| home != block && self.flow.dominators.dominates(home, block));
        values()
            .all(|other| other == value || other == Operand::Undefined && is_available)
            .then_some(value)
    }

    fn range_of_phi(&self, dst: Var, ty: Type, inputs: &[(Block, Operand)]) -> Range {
        let (full, known) = (Range::full(ty), |operand, ty| self.rules.range(operand, ty));
        let (mut rises, mut falls, mut merged) = (false, false, None::<Range>);
        for &(source, value) in inputs {
            let range = match self.rules.definitions.inst(self.rules.func, value) {
                Some(&Inst::Binary {
                    op: BinaryOp::Add,
                    left,
                    right: Operand::Int(step),
                    no_overflow: true,
                    ..
                }) if left == dst.into() => {
                    (rises, falls) = (rises || step > 0, falls || step < 0);
                    continue;
                }
                Some(inst) if self.flow.status[source] == Status::Unvisited => {
                    Range::of_inst(inst, ty, known)
                }
                _ => known(value, ty),
            };
            merged = Some(merged.map_or(range, |merged| merged.union(range)));
        }
        match (merged, rises, falls) {
            (Some(range), false, false) => range,
            (Some(range), true, false) => full.given(limpide_ir::Cond::SGe, range, ty),
            (Some(range), false, true) => full.given(limpide_ir::Cond::SLe, range, ty),
            _ => full,
        }
    }
}
