//! Packs whose scalars are not computed alike, and so are put into a vector one by one.

use super::graph::{NodeId, NodeKind, Pack};
use super::packs::Packer;
use limpide_ir::{Inst, Operand, Type, VectorOp};

fn is_variable(scalar: &Operand) -> bool {
    scalar.bits().is_none() && *scalar != Operand::Undefined
}

impl Packer<'_, '_> {
    pub(super) fn gather(&mut self, pack: &Pack) -> Option<NodeId> {
        let Pack { ref scalars, lane } = *pack;
        let width = pack.width();
        let first = scalars[0];
        if is_variable(&first) && scalars.iter().all(|&scalar| scalar == first) {
            return self.splat(pack);
        }
        if let Some(half) = width.half()
            && scalars.iter().any(is_variable)
        {
            let (low, high) = scalars.split_at(half.lanes(lane));
            let halves = [
                self.vector_of(low.into(), lane)?,
                self.vector_of(high.into(), lane)?,
            ];
            return self.operation(VectorOp::Join, width, &halves);
        }
        if let Some(node) = self.slide(pack) {
            return Some(node);
        }

        let has_no_number = scalars.iter().all(|scalar| scalar.bits().unwrap_or(0) == 0);
        let alone = (is_variable(&first) && has_no_number)
            .then(|| self.alone(first, pack))
            .flatten();
        let mut vector = match alone {
            Some(vector) => vector,
            None => self.constant(pack, |at| {
                scalars
                    .get(at)
                    .and_then(|scalar| scalar.bits())
                    .unwrap_or(0)
            })?,
        };
        for (at, scalar) in scalars.iter().enumerate().skip(alone.is_some().into()) {
            if is_variable(scalar) {
                vector = self.insert(vector, pack, at)?;
            }
        }
        Some(vector)
    }

    fn insert(&mut self, vector: NodeId, pack: &Pack, at: usize) -> Option<NodeId> {
        let scalar = self.lane_value(pack.scalars[at], pack.lane);
        self.operation(
            VectorOp::Insert(pack.lane, at as u8),
            pack.width(),
            &[vector, scalar],
        )
    }

    /// A scalar with zeros above it, which is how a load leaves it.
    fn alone(&mut self, scalar: Operand, pack: &Pack) -> Option<NodeId> {
        let value = self.lane_value(scalar, pack.lane);
        let node = self.operation(VectorOp::FromScalar(pack.lane), pack.width(), &[value])?;
        if matches!(self.source(scalar), Some(Inst::Load { .. })) {
            self.graph[node].cost = 0;
        }
        Some(node)
    }

    fn splat(&mut self, pack: &Pack) -> Option<NodeId> {
        let width = pack.width();
        if pack.needs_zeros() {
            let alone = self.alone(pack.scalars[0], pack)?;
            let twice = VectorOp::shuffle(width, pack.lane, |at| at / 2);
            return self.operation(twice, width, &[alone; 2]);
        }
        let scalar = self.lane_value(pack.scalars[0], pack.lane);
        self.operation(VectorOp::Splat(pack.lane), width, &[scalar])
    }

    /// A filter's window moves on by one: all its lanes but the last are those of another vector, one place up.
    fn slide(&mut self, pack: &Pack) -> Option<NodeId> {
        let last = pack.scalars.len() - 1;
        if last < 3 || pack.is_short() || !pack.scalars.iter().all(is_variable) {
            return None;
        }
        self.facts.spend(self.known.len() / 16);
        let comes_before = |other: &Pack| {
            other.lane == pack.lane
                && other.scalars[1..] == pack.scalars[..last]
                && self.ready_at(other) <= self.ready_at(pack)
        };
        let earlier = self
            .known
            .iter()
            .filter(|(other, _)| comes_before(other))
            .map(|(_, &node)| node)
            .min()?;
        let down = VectorOp::shuffle(pack.width(), pack.lane, |at| (at + 1) % (last + 1));
        let moved = self.operation(down, pack.width(), &[earlier; 2])?;
        self.insert(moved, pack, last)
    }

    /// A scalar that is no number, in the type that operations take for a lane.
    fn lane_value(&mut self, scalar: Operand, lane: Type) -> NodeId {
        let own = match scalar {
            Operand::Var(var) => self.func.type_of(var),
            _ => self.facts.module.target.pointer(),
        };
        let value = self.value(scalar);
        match own == lane.widened() {
            true => value,
            false => self.add(NodeKind::Truncation, &[value], 0),
        }
    }
}
