//! Long sums, whose terms are computed in vectors and then added across the lanes.
//!
//! ```text
//! s + a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]      →      s + sum_of_lanes(a[0..4] * b[0..4])
//! ```

use super::{Attempt, SeedSearch};
use crate::slp::Refusal;
use crate::slp::graph::{NodeId, Pack};
use crate::slp::packs::Packer;
use crate::slp::plan::Demand;
use crate::slp::region::Position;
use crate::vectors::VectorWriter;
use limpide_ir::{BinaryOp, Function, Inst, InstId, LaneOp, Operand, Type, Var, VectorOp};
use rustc_hash::FxHashSet;

pub(super) const LEAST_TERMS: usize = 4;
/// A term is told from others by this many instructions above it.
const SHAPE_DEPTH: usize = 6;

/// Whether the terms of this operator may be taken in any order.
pub(super) fn may_regroup(op: BinaryOp, func: &Function) -> bool {
    use BinaryOp::*;
    matches!(op, Add | And | Or | Xor) || op == FAdd && func.settings.float.fast
}

/// A tree of one operator, in which only the root's value is used elsewhere.
struct ReductionTree {
    dst: Var,
    op: BinaryOp,
    ty: Type,
    /// The root comes first.
    insts: Vec<InstId>,
    terms: Vec<Operand>,
}

/// Terms that are sorted by this lie beside those that would pack well with them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct TermShape {
    /// How many instructions lead to the first load, and where that reads.
    depth: usize,
    base: Operand,
    offset: i32,
}

impl SeedSearch<'_, '_, '_> {
    pub(super) fn vectorize_reductions(&mut self) -> bool {
        let mut is_inner = FxHashSet::default();
        let mut changed = false;
        // Backwards, so that a root comes before the rest of its tree.
        for id in self.region.insts().to_vec().into_iter().rev() {
            if is_inner.contains(&id) {
                continue;
            }
            let Some(tree) = self
                .tree_from(id)
                .filter(|tree| tree.terms.len() >= LEAST_TERMS)
            else {
                continue;
            };
            is_inner.extend(tree.insts.iter().copied());
            changed |= self.vectorize_tree(&tree);
        }
        changed
    }

    /// The instruction of the region that computes a value.
    fn source(&self, value: Operand) -> Option<InstId> {
        let id = self.facts.definitions.of(value)?;
        self.region.position(id).map(|_| id)
    }

    fn tree_from(&self, root: InstId) -> Option<ReductionTree> {
        self.region.position(root)?;
        let Inst::Binary {
            dst,
            op,
            ty,
            is_address: false,
            ..
        } = self.func[root]
        else {
            return None;
        };
        let is_same = |id: InstId| matches!(self.func[id], Inst::Binary { op: own, is_address: false, .. } if own == op);
        if !may_regroup(op, self.func) {
            return None;
        }
        let mut tree = ReductionTree {
            dst,
            op,
            ty,
            insts: Vec::new(),
            terms: Vec::new(),
        };
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            tree.insts.push(id);
            self.func[id].for_each_operand(|&operand| {
                let is_only_use = operand
                    .as_var()
                    .is_some_and(|var| self.facts.use_counts[var] == 1);
                match self.source(operand) {
                    Some(inner) if is_only_use && is_same(inner) => pending.push(inner),
                    _ => tree.terms.push(operand),
                }
            });
        }
        Some(tree)
    }

    /// There is none for a term that does not come from a load of the region.
    fn shape_of(&self, term: Operand, depth: usize) -> Option<TermShape> {
        let inst = &self.func[self.source(term).filter(|_| depth < SHAPE_DEPTH)?];
        if let Inst::Load { address, .. } = *inst {
            let address = address.normalized();
            return Some(TermShape {
                depth,
                base: address.base,
                offset: address.offset,
            });
        }
        // The least does not depend on the order of the operands.
        let mut least: Option<TermShape> = None;
        inst.for_each_operand(|&operand| {
            least = least
                .into_iter()
                .chain(self.shape_of(operand, depth + 1))
                .min();
        });
        least
    }

    fn vectorize_tree(&mut self, tree: &ReductionTree) -> bool {
        let mut terms: Vec<_> = tree
            .terms
            .iter()
            .map(|&term| (self.shape_of(term, 0), term))
            .collect();
        terms.sort();
        let kind = |shape: Option<TermShape>| shape.map(|shape| (shape.depth, shape.base));
        let groups: Vec<_> = terms
            .chunk_by(|one, next| kind(one.0) == kind(next.0))
            .collect();
        let largest = groups
            .iter()
            .filter(|group| group[0].0.is_some())
            .map(|group| group.len())
            .max()
            .unwrap_or(0);
        if largest < LEAST_TERMS {
            return false;
        }

        let mut refusal = "its terms fill too little of a vector";
        for count in self.lane_counts(largest, tree.ty) {
            let mut packs = Vec::new();
            let mut others = Vec::new();
            for group in &groups {
                for chunk in group.chunks(count) {
                    let scalars = chunk.iter().map(|&(_, term)| term);
                    match chunk.len() == count && chunk[0].0.is_some() {
                        true => packs.push(Pack {
                            scalars: scalars.collect(),
                            lane: tree.ty,
                        }),
                        false => others.extend(scalars),
                    }
                }
            }
            if packs[0].is_short() {
                break;
            }
            match self.attempt_tree(tree, &packs, &others) {
                Ok(attempt) => {
                    self.replace_tree(tree, &others, &attempt);
                    return true;
                }
                Err(why) => refusal = why,
            }
        }
        let at = self.func.loc(tree.insts[0]);
        self.cx.missed(at, || {
            format!(
                "a reduction of {} terms stays scalar: {refusal}",
                tree.terms.len()
            )
        });
        false
    }

    fn attempt_tree(
        &self,
        tree: &ReductionTree,
        packs: &[Pack],
        others: &[Operand],
    ) -> Result<Attempt, Refusal> {
        let end: Position = self
            .region
            .position(tree.insts[0])
            .expect("the root is in the region");
        let mut packer = Packer::new(self.func, self.facts, self.region, &[]);
        let total = total_of(&mut packer, tree.op, packs).ok_or_else(|| self.refusal())?;
        let demand = Demand {
            roots: vec![(total, end)],
            replaced: tree.insts.clone(),
            cost: others.len() as u32,
            reads: others.iter().map(|&term| (term, end)).collect(),
        };
        let attempt = Attempt::new(packer, demand, &packs[0]);
        attempt.if_profitable(&self.cx.settings)
    }

    fn replace_tree(&mut self, tree: &ReductionTree, others: &[Operand], attempt: &Attempt) {
        let first_new = self.func.inst_bound();
        let site = tree.insts[0];
        let (root, _) = attempt.demand.roots[0];
        let mut total = attempt.plan.write(self.func, self.region)[root];
        let mut code = VectorWriter {
            func: self.func,
            site,
        };
        for &term in others {
            total = code.binary(tree.op, tree.ty, total, term);
        }
        code.assign(tree.dst, total);
        self.finish(attempt, first_new, self.func.loc(site), "a reduction");
    }
}

/// The scalar that combines all the lanes of all the packs.
fn total_of(packer: &mut Packer, op: BinaryOp, packs: &[Pack]) -> Option<NodeId> {
    let lane = packs[0].lane;
    let mut width = packs[0].width();
    let combine = VectorOp::Lanes(LaneOp::of(op)?, lane);
    let mut vector = packer.vector(&packs[0])?;
    for pack in &packs[1..] {
        let terms = packer.vector(pack)?;
        vector = packer.operation(combine, width, &[vector, terms])?;
    }
    while let Some(half) = width.half() {
        let low = packer.operation(VectorOp::Part(half, 0), width, &[vector])?;
        let high = packer.operation(VectorOp::Part(half, 1), width, &[vector])?;
        width = half;
        vector = packer.operation(combine, width, &[low, high])?;
    }
    // Each lane meets the one half a vector away, and then a quarter.
    let mut distance = width.lanes(lane) / 2;
    while distance > 0 {
        let exchange = VectorOp::shuffle(width, lane, |at| at ^ distance);
        let partners = packer.operation(exchange, width, &[vector; 2])?;
        vector = packer.operation(combine, width, &[vector, partners])?;
        distance /= 2;
    }
    packer.operation(VectorOp::Extract(lane, 0), width, &[vector])
}
