//! The phis of a loop of one block that are updated alike, which become one phi of a vector.
//!
//! ```text
//! for (...) {                                for (...)
//!     s0 += x[i] * y[i];            →            s += {x[i], x[i]} * y[i..i + 2];
//!     s1 += x[i] * y[i + 1];
//! }
//! ```
//!
//! Each lane keeps its own order of operations, so floats need no `-ffast-math`.

use super::{Attempt, SeedSearch};
use crate::edit::{input_from, phi_inputs, phi_inputs_mut, phi_result};
use crate::slp::Refusal;
use crate::slp::graph::{NodeId, NodeKind, Pack};
use crate::slp::packs::Packer;
use crate::slp::plan::Demand;
use crate::vectors::VectorWriter;
use limpide_ir::{Inst, InstId, Intrinsic, Operand, Type, VectorBytes, VectorOp, VectorWidth};

impl SeedSearch<'_, '_, '_> {
    pub(super) fn vectorize_accumulators(&mut self) -> bool {
        if !self.region.is_whole_block(self.func) {
            return false;
        }
        // The source mostly updates them in the order of the lanes that suits its loads.
        let mut phis = Vec::new();
        for phi in self.func.phis(self.region.block) {
            phis.extend(
                self.update_of(phi)
                    .map(|at| (self.type_of_phi(phi), at, phi)),
            );
        }
        phis.sort();

        let mut changed = false;
        for group in phis.chunk_by(|one, next| one.0 == next.0) {
            let group: Vec<InstId> = group.iter().map(|&(.., phi)| phi).collect();
            let mut rest = &group[..];
            while rest.len() >= 2 {
                let mut counts = self.lane_counts(rest.len(), self.type_of_phi(rest[0]));
                let attempt = counts.find_map(|count| self.attempt_phis(&rest[..count]).ok());
                let (phis, later) =
                    rest.split_at(attempt.as_ref().map_or(1, |attempt| attempt.lanes));
                if let Some(attempt) = attempt {
                    self.replace_phis(phis, &attempt);
                    changed = true;
                }
                rest = later;
            }
        }
        changed
    }

    fn type_of_phi(&self, phi: InstId) -> Type {
        self.func.type_of(phi_result(self.func, phi))
    }

    /// Where the next value of a phi is computed, if that is by arithmetic on more than a constant step.
    fn update_of(&self, phi: InstId) -> Option<usize> {
        let &(_, next) = phi_inputs(self.func, phi)
            .iter()
            .find(|input| input.0 == self.region.block)?;
        let id = self.facts.definitions.of(next)?;
        let is_arithmetic = match self.func[id] {
            Inst::Binary {
                is_address,
                right,
                ty,
                ..
            } => !is_address && (ty.is_float() || right.bits().is_none()),
            Inst::Intrinsic(ref call) => matches!(call.op, Intrinsic::MultiplyAdd(_)),
            Inst::Select(_) => self.type_of_phi(phi).is_scalar(),
            _ => false,
        };
        self.region.position(id).filter(|_| is_arithmetic)
    }

    fn attempt_phis(&self, phis: &[InstId]) -> Result<Attempt, Refusal> {
        let func = &*self.func;
        let lane = self.type_of_phi(phis[0]);
        let pack_of = |scalar: &dyn Fn(InstId) -> Operand| Pack {
            scalars: phis.iter().map(|&phi| scalar(phi)).collect(),
            lane,
        };
        let current = pack_of(&|phi| phi_result(func, phi).into());
        let next = pack_of(&|phi| input_from(phi_inputs(func, phi), self.region.block));
        let mut packer = Packer::new(func, self.facts, self.region, &[]);
        let vector = packer.add(NodeKind::Phi(current.width()), &[], 0);
        packer.define(current, vector);
        let root = packer.vector(&next).ok_or_else(|| self.refusal())?;
        let demand = Demand {
            roots: vec![(root, self.region.insts().len())],
            replaced: phis.to_vec(),
            cost: 0,
            reads: Vec::new(),
        };
        let attempt = Attempt::new(packer, demand, &next);
        attempt.if_profitable(&self.cx.settings)
    }

    fn replace_phis(&mut self, phis: &[InstId], attempt: &Attempt) {
        let first_new = self.func.inst_bound();
        let block = self.region.block;
        let at = self.func.loc(self.func.terminator(block));
        let values = attempt.plan.write(self.func, self.region);
        let vector = values[NodeId::new(0)]
            .as_var()
            .expect("the first node is the phi");
        let (root, _) = attempt.demand.roots[0];

        let mut inputs = phi_inputs(self.func, phis[0]).to_vec();
        for (source, value) in &mut inputs {
            if *source == block {
                *value = values[root];
                continue;
            }
            let scalars: Vec<Operand> = phis
                .iter()
                .map(|&phi| input_from(phi_inputs(self.func, phi), *source))
                .collect();
            let site = self.func.terminator(*source);
            let mut code = VectorWriter {
                func: self.func,
                site,
            };
            let width = VectorWidth::holding(scalars.len() * attempt.lane.bytes() as usize);
            *value = code.constant(VectorBytes::zero(width));
            for (index, scalar) in scalars.into_iter().enumerate() {
                *value = code.vector(
                    VectorOp::Insert(attempt.lane, index as u8),
                    width,
                    &[*value, scalar],
                );
            }
        }
        let phi = self
            .func
            .phis(block)
            .find(|&phi| phi_result(self.func, phi) == vector);
        *phi_inputs_mut(self.func, phi.expect("the phi has been written")) = inputs;
        self.finish(attempt, first_new, at, "the accumulators of a loop");
    }
}
