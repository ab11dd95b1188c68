//! Reductions: a partial result in each lane, combined after the loop.

use super::{Carried, Parts, Writer};
use crate::vectorize::reduction::Reduction;
use limpide_ir::{BinaryOp, Function, Inst, LaneOp, Operand, Type, Var, VectorOp, fold};

/// The operator that joins the initial value to the lanes' total, and the value that changes nothing under it.
/// There is none where taking a value twice does no harm, so that every lane can start from the initial one.
fn joining(op: LaneOp, ty: Type) -> Option<(BinaryOp, Operand)> {
    Some(match (op, ty.is_float()) {
        (LaneOp::Add, false) => (BinaryOp::Add, Operand::Int(0)),
        (LaneOp::Mul, false) => (BinaryOp::Mul, Operand::Int(1)),
        (LaneOp::Xor, false) => (BinaryOp::Xor, Operand::Int(0)),
        (LaneOp::Add, true) => (BinaryOp::FAdd, fold::float(ty, -0.0)),
        (LaneOp::Mul, true) => (BinaryOp::FMul, fold::float(ty, 1.0)),
        _ => return None,
    })
}

impl Writer<'_> {
    /// Gives each reduction its variables. Returns each with its initial value, in order.
    pub(super) fn start_reductions(&mut self) -> Vec<(Var, Operand)> {
        let mut accumulators = Vec::new();
        for Reduction { phi, op, .. } in &self.survey.reductions {
            let ty = self.func.type_of(phi.var);
            let initial = self.splat(
                joining(*op, ty).map_or(phi.initial, |(_, identity)| identity),
                ty,
            );
            let vars: Vec<_> = (0..self.part_count(ty))
                .map(|_| self.func.new_temp(Type::V128))
                .collect();
            self.vectors.insert(
                (phi.var.into(), ty),
                vars.iter().map(|&var| var.into()).collect(),
            );
            accumulators.extend(vars.into_iter().map(|var| (var, initial)));
        }
        accumulators
    }

    pub(super) fn close_reductions(&mut self, accumulators: &[(Var, Operand)]) {
        let reductions = self.survey.reductions.iter();
        let nexts: Vec<_> = reductions
            .flat_map(|it| self.vector(it.phi.next, self.func.type_of(it.phi.var)))
            .collect();
        let carried = accumulators
            .iter()
            .zip(nexts)
            .map(|(&(var, initial), next)| Carried { var, initial, next });
        self.draft.carried.extend(carried);
    }

    /// The scalar result of a reduction.
    pub(super) fn total(&mut self, &Reduction { phi, op, .. }: &Reduction) -> Operand {
        let ty = self.func.type_of(phi.var);
        let combine = VectorOp::Lanes(op, ty);
        let mut parts = self.vector(phi.next, ty);
        while parts.len() > 1 {
            parts = self.pairs(combine, &parts);
        }
        let mut all = parts[0];
        for distance in [2, 1].into_iter().filter(|&distance| distance < ty.lanes()) {
            let partner = self.op(VectorOp::shuffle(ty, |at| at ^ distance), &[all, all]);
            all = self.op(combine, &[all, partner]);
        }
        let total = self.op(VectorOp::Extract(ty, 0), &[all]);
        joining(op, ty).map_or(total, |(join, _)| self.binary(join, ty, total, phi.initial))
    }

    /// If an instruction adds a product of two 16-bit numbers to a 32-bit sum: the sum, the product and its factors.
    fn product_term(
        &self,
        func: &Function,
        inst: &Inst,
    ) -> Option<(Operand, Operand, [Operand; 2])> {
        let Inst::Binary {
            dst,
            op: BinaryOp::Add,
            ty: Type::I32,
            left,
            right,
            ..
        } = *inst
        else {
            return None;
        };
        let reduction = self
            .survey
            .reductions
            .iter()
            .find(|it| it.is_unconditional && it.chain.contains(&dst))?;
        let is_left_running = left
            .as_var()
            .is_some_and(|var| reduction.chain.contains(&var));
        let (sum, product) = if is_left_running {
            (left, right)
        } else {
            (right, left)
        };
        let Inst::Binary {
            op: BinaryOp::Mul,
            left,
            right,
            ..
        } = *self.survey.definition(func, product)?
        else {
            return None;
        };
        let is_short = self.draft.lanes >= Type::I16.lanes()
            && self.widths.are_signed_in(func, [left, right], Type::I16);
        is_short.then_some((sum, product, [left, right]))
    }

    /// Whether a product need not be computed, because all its users sum it in pairs.
    pub(super) fn is_only_summed(&self, var: Var) -> bool {
        let is_summed = |inst: &Inst| {
            let mut is_user = false;
            inst.for_each_use(|used| is_user |= used == var);
            !is_user
                || self
                    .product_term(self.func, inst)
                    .is_some_and(|term| term.1 == var.into())
        };
        matches!(
            self.survey.definition(self.func, var.into()),
            Some(Inst::Binary {
                op: BinaryOp::Mul,
                ..
            })
        ) && !self.survey.live_out.contains(&var)
            && self
                .func
                .insts(self.survey.block)
                .all(|id| is_summed(&self.func[id]))
    }

    /// Multiplies and adds neighbours in one operation, which fills only half of the sum's parts.
    pub(super) fn accumulate_products(&mut self, inst: &Inst) -> Option<Parts> {
        let (sum, _, factors) = self.product_term(self.func, inst)?;
        let factors = factors.map(|factor| self.vector(factor, Type::I16));
        let mut sums = self.vector(sum, Type::I32);
        for (part, pairs) in self
            .each(VectorOp::Lanes(LaneOp::DotPairs, Type::I16), &factors)
            .into_iter()
            .enumerate()
        {
            sums[part] = self.op(
                VectorOp::Lanes(LaneOp::Add, Type::I32),
                &[sums[part], pairs],
            );
        }
        Some(sums)
    }
}
