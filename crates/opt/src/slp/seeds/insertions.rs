//! A vector that is built lane by lane, from scalars that could have been computed in one.

use super::{Attempt, SeedSearch};
use crate::slp::graph::Pack;
use crate::slp::packs::Packer;
use crate::slp::plan::Demand;
use crate::vectors::{VectorInst, VectorWriter};
use limpide_ir::{InstId, Operand, VectorOp};

/// Insertions that each go into the result of the next, and that between them fill a vector.
struct InsertionChain {
    insts: Vec<InstId>,
    pack: Pack,
}

impl SeedSearch<'_, '_, '_> {
    pub(super) fn vectorize_insertions(&mut self) -> bool {
        let is_insertion = |id: &InstId| {
            VectorInst::of(&self.func[*id])
                .is_some_and(|inst| matches!(inst.op, VectorOp::Insert(..)))
        };
        let insertions: Vec<InstId> = self
            .region
            .insts()
            .iter()
            .copied()
            .filter(is_insertion)
            .collect();
        let mut changed = false;
        for id in insertions {
            if let Some(chain) = self.chain_ending_with(id)
                && let Some(attempt) = self.attempt_chain(chain)
            {
                let first_new = self.func.inst_bound();
                let (root, _) = attempt.demand.roots[0];
                let vector = attempt.plan.write(self.func, self.region)[root];
                let dst = self.func[id].result().expect("the insertion has a result");
                VectorWriter {
                    func: self.func,
                    site: id,
                }
                .assign(dst, vector);
                self.finish(
                    &attempt,
                    first_new,
                    self.func.loc(id),
                    "the lanes of a vector",
                );
                changed = true;
            }
        }
        changed
    }

    fn chain_ending_with(&self, last: InstId) -> Option<InsertionChain> {
        let mut inst = VectorInst::of(&self.func[last])?;
        let VectorOp::Insert(lane, _) = inst.op else {
            unreachable!("the chain ends with an insertion");
        };
        let mut scalars: Vec<Option<Operand>> = vec![None; inst.width.lanes(lane)];
        let mut insts = vec![last];
        loop {
            self.region.position(*insts.last()?)?;
            let (index, scalar) = match inst.op {
                VectorOp::Insert(own, index) if own == lane => (index, inst.args[1]),
                VectorOp::FromScalar(own) if own == lane => (0, inst.args[0]),
                _ => return None,
            };
            if scalars[usize::from(index)].replace(scalar).is_some() {
                return None;
            }
            if insts.len() == scalars.len() {
                let scalars = scalars.into_iter().flatten().collect();
                return Some(InsertionChain {
                    insts,
                    pack: Pack { scalars, lane },
                });
            }
            let source = inst.args[0]
                .as_var()
                .filter(|&var| self.facts.use_counts[var] == 1)?;
            let id = self.facts.definitions.of(source.into())?;
            inst = VectorInst::of(&self.func[id])?;
            insts.push(id);
        }
    }

    fn attempt_chain(&self, chain: InsertionChain) -> Option<Attempt> {
        let InsertionChain { insts, pack } = chain;
        let end = self.region.position(insts[0])?;
        let mut packer = Packer::new(self.func, self.facts, self.region, &[]);
        let root = packer.vector(&pack)?;
        let demand = Demand {
            roots: vec![(root, end)],
            replaced: insts,
            cost: 0,
            reads: Vec::new(),
        };
        let attempt = Attempt::new(packer, demand, &pack);
        attempt.if_profitable(&self.cx.settings).ok()
    }
}
