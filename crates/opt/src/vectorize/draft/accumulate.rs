//! Reductions: a partial result in each lane, combined after the loop.

use super::{DraftWriter, Parts, VectorLoopPhi};
use crate::vectorize::reduction::Reduction;
use limpide_ir::{BinaryOp, Inst, LaneOp, Operand, Type, Var, VectorOp, VectorWidth, fold};

/// A scalar operator, and the value that changes nothing under it.
struct Monoid {
    op: BinaryOp,
    identity: Operand,
}

impl Monoid {
    /// Lanes start from the identity, and the initial value joins their total in the end. There is no need for that
    /// where taking a value twice does no harm, as in a maximum: every lane can then start from the initial value.
    fn of(op: LaneOp, ty: Type) -> Option<Monoid> {
        let monoid = |op, identity| Some(Monoid { op, identity });
        match op {
            LaneOp::Add if ty.is_float() => monoid(BinaryOp::FAdd, fold::float(ty, -0.0)),
            LaneOp::Mul if ty.is_float() => monoid(BinaryOp::FMul, fold::float(ty, 1.0)),
            LaneOp::Add => monoid(BinaryOp::Add, Operand::Int(0)),
            LaneOp::Mul => monoid(BinaryOp::Mul, Operand::Int(1)),
            LaneOp::Xor => monoid(BinaryOp::Xor, Operand::Int(0)),
            _ => None,
        }
    }
}

/// The vectors of partial results of one reduction, while the body is written.
pub(super) struct Accumulator {
    vars: Vec<Var>,
    initial: Operand,
}

/// `sum + product` in a reduction of 32 bits, where the factors have 16. Dot products have this form.
pub(super) struct SumOfProducts {
    sum: Operand,
    product: Operand,
    factors: [Operand; 2],
}

impl DraftWriter<'_> {
    /// Gives each reduction its variables.
    pub(super) fn start_reductions(&mut self) -> Vec<Accumulator> {
        let mut accumulators = Vec::new();
        for &Reduction { phi, op, .. } in &self.scalar.reductions {
            let ty = self.func.type_of(phi.var);
            let start = Monoid::of(op, ty).map_or(phi.initial, |monoid| monoid.identity);
            let initial = self.splat(start, ty);
            let vars: Vec<Var> = (0..self.part_count(ty))
                .map(|_| self.func.new_temp(Type::V128))
                .collect();
            let parts = vars.iter().map(|&var| var.into()).collect();
            self.vectors.insert((phi.var.into(), ty), parts);
            accumulators.push(Accumulator { vars, initial });
        }
        accumulators
    }

    /// Makes phis of those variables, now that their next values are known.
    pub(super) fn close_reductions(&mut self, accumulators: Vec<Accumulator>) {
        for (reduction, accumulator) in self.scalar.reductions.iter().zip(accumulators) {
            let Accumulator { vars, initial } = accumulator;
            let ty = self.func.type_of(reduction.phi.var);
            let nexts = self.vector(reduction.phi.next, ty);
            for (var, next) in vars.into_iter().zip(nexts) {
                self.draft.phis.push(VectorLoopPhi { var, initial, next });
            }
        }
    }

    /// The scalar result of a reduction.
    pub(super) fn total(&mut self, reduction: &Reduction) -> Operand {
        let Reduction { phi, op, .. } = *reduction;
        let ty = self.func.type_of(phi.var);
        let combine = VectorOp::Lanes(op, ty);
        let mut parts = self.vector(phi.next, ty);
        while parts.len() > 1 {
            parts = self.op_on_pairs(combine, &parts);
        }
        // Combine each lane with the one half a vector away, then a quarter, until all hold the total.
        let mut vector = parts[0];
        let mut distance = VectorWidth::V128.lanes(ty) / 2;
        while distance > 0 {
            let exchange = VectorOp::shuffle(VectorWidth::V128, ty, |index| index ^ distance);
            let partners = self.op(exchange, &[vector, vector]);
            vector = self.op(combine, &[vector, partners]);
            distance /= 2;
        }
        let total = self.op(VectorOp::Extract(ty, 0), &[vector]);
        match Monoid::of(op, ty) {
            Some(monoid) => self.binary(monoid.op, ty, total, phi.initial),
            None => total,
        }
    }

    pub(super) fn as_sum_of_products(&self, inst: &Inst) -> Option<SumOfProducts> {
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
            .scalar
            .reductions
            .iter()
            .find(|it| it.holds(dst.into()))?;
        let sum = if reduction.holds(left) { left } else { right };
        let product = if reduction.holds(left) { right } else { left };
        let factors = self.factors(product)?;
        let is_short = |factor| self.widths.fits_signed(self.func, factor, Type::I16);
        let fills_a_vector = self.draft.lanes >= VectorWidth::V128.lanes(Type::I16);
        if !reduction.is_unconditional || !fills_a_vector || !factors.into_iter().all(is_short) {
            return None;
        }
        Some(SumOfProducts {
            sum,
            product,
            factors,
        })
    }

    /// The factors of a product that the loop computes.
    fn factors(&self, product: Operand) -> Option<[Operand; 2]> {
        match *self.scalar.definition(self.func, product)? {
            Inst::Binary {
                op: BinaryOp::Mul,
                left,
                right,
                ..
            } => Some([left, right]),
            _ => None,
        }
    }

    /// Whether a variable is a product that need not be computed, because [`Self::add_products`] serves all its users.
    pub(super) fn is_only_summed(&self, var: Var) -> bool {
        if self.factors(var.into()).is_none() || self.scalar.live_out.contains(&var) {
            return false;
        }
        self.func.insts(self.scalar.block).all(|id| {
            let inst = &self.func[id];
            let mut is_user = false;
            inst.for_each_use(|used| is_user |= used == var);
            !is_user
                || self
                    .as_sum_of_products(inst)
                    .is_some_and(|sum| sum.product == var.into())
        })
    }

    /// Multiplies and adds neighbours in one operation, which fills only half of the sum's parts.
    pub(super) fn add_products(&mut self, term: &SumOfProducts) -> Parts {
        let factors = term.factors.map(|factor| self.vector(factor, Type::I16));
        let mut sums = self.vector(term.sum, Type::I32);
        let pair_sums = self.op_on_parts(VectorOp::Lanes(LaneOp::DotPairs, Type::I16), &factors);
        for (sum, pairs) in sums.iter_mut().zip(pair_sums) {
            *sum = self.op(VectorOp::Lanes(LaneOp::Add, Type::I32), &[*sum, pairs]);
        }
        sums
    }
}
