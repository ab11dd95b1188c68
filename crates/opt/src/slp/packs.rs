//! Building the graph: how the vector of a pack is computed from those of other packs.

use super::FunctionFacts;
use super::graph::{Graph, Node, NodeId, NodeKind, Pack, Scalars};
use super::region::{Position, Region};
use crate::vectors::VectorInst;
use limpide_ir::{
    Function, Inst, Intrinsic, LaneOp, Operand, Type, VectorBytes, VectorOp, VectorWidth, ZERO_BYTE,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Operands are followed this far up.
const MAX_DEPTH: usize = 48;

/// The instructions that compute the scalars of a pack.
pub type Members<'a> = SmallVec<[&'a Inst; 8]>;

/// A store that moves down, to the last of its neighbours.
pub struct DelayedStore {
    pub from: Position,
    pub until: Position,
}

pub struct Packer<'a, 'f> {
    pub func: &'a Function,
    pub facts: &'a FunctionFacts<'f>,
    pub region: &'a Region,
    /// The stores that the graph is for.
    pub stores: &'a [DelayedStore],
    pub graph: Graph,
    pub known: FxHashMap<Pack, NodeId>,
    depth: usize,
}

impl<'a, 'f> Packer<'a, 'f> {
    pub fn new(
        func: &'a Function,
        facts: &'a FunctionFacts<'f>,
        region: &'a Region,
        stores: &'a [DelayedStore],
    ) -> Self {
        Packer {
            func,
            facts,
            region,
            stores,
            graph: Graph::new(),
            known: FxHashMap::default(),
            depth: 0,
        }
    }

    pub fn position_of(&self, value: Operand) -> Option<Position> {
        self.region.position(self.facts.definitions.of(value)?)
    }

    /// The instruction of the region that computes a value.
    pub fn source(&self, value: Operand) -> Option<&'a Inst> {
        Some(&self.func[self.region.at(self.position_of(value)?)])
    }

    /// Where the last scalar of a pack is computed. No user of its vector comes earlier.
    pub fn ready_at(&self, pack: &Pack) -> Option<Position> {
        pack.scalars
            .iter()
            .filter_map(|&scalar| self.position_of(scalar))
            .max()
    }

    pub fn cost(&self, op: VectorOp, width: VectorWidth) -> Option<u32> {
        let cost = op.cost(width, self.facts.module.target, self.func.settings.features);
        cost.filter(|_| width <= self.facts.widest)
    }

    pub fn add(&mut self, kind: NodeKind, args: &[NodeId], cost: u32) -> NodeId {
        let own_loop = self.facts.loops.of(self.region.block);
        let is_invariant = own_loop.is_some_and(|id| match kind {
            NodeKind::Value(value) => {
                let block = self.facts.definitions.block(self.func, value);
                !block.is_some_and(|block| self.facts.loops.contains(id, block))
            }
            NodeKind::EarlierLoad(.., site) => {
                let block = self.func.block_of(site);
                !block.is_some_and(|block| self.facts.loops.contains(id, block))
            }
            NodeKind::Load(..) | NodeKind::Phi(_) => false,
            NodeKind::Operation(..) | NodeKind::Truncation => {
                args.iter().all(|&arg| self.graph[arg].is_invariant)
            }
        });
        self.graph.push(Node {
            kind,
            args: args.into(),
            cost,
            anchor: None,
            is_invariant,
            is_shared: false,
            pack: None,
        })
    }

    pub fn value(&mut self, value: Operand) -> NodeId {
        self.add(NodeKind::Value(value), &[], 0)
    }

    /// There is none if the target lacks the operation.
    pub fn operation(
        &mut self,
        op: VectorOp,
        width: VectorWidth,
        args: &[NodeId],
    ) -> Option<NodeId> {
        let cost = self.cost(op, width)?;
        Some(self.add(NodeKind::Operation(op, width), args, cost))
    }

    pub fn in_lanes(&mut self, op: LaneOp, pack: &Pack, args: &[NodeId]) -> Option<NodeId> {
        self.operation(VectorOp::Lanes(op, pack.lane), pack.width(), args)
    }

    /// The constant with these bits in each lane, those beyond the pack's own included.
    pub fn constant(&mut self, pack: &Pack, bits: impl FnMut(usize) -> u64) -> Option<NodeId> {
        let width = pack.width();
        self.operation(VectorOp::constant(width, pack.lane, bits), width, &[])
    }

    /// Says that a node holds the scalars of a pack.
    pub fn define(&mut self, pack: Pack, node: NodeId) {
        self.graph[node].pack = Some(pack.clone());
        self.graph[node].is_shared = true;
        self.known.insert(pack, node);
    }

    /// The node for the vector of a pack. There is none if that is too wide, or the budget has run out.
    pub fn vector(&mut self, pack: &Pack) -> Option<NodeId> {
        if pack.bytes() > self.facts.widest.bytes() || !self.facts.spend(pack.scalars.len()) {
            return None;
        }
        if let Some(&node) = self.known.get(pack) {
            return Some(node);
        }
        if let Some(node) = self.earlier_vector(pack) {
            return Some(node);
        }
        let ready = self.ready_at(pack);
        self.depth += 1;
        let computed = if self.depth < MAX_DEPTH {
            self.compute(pack)
        } else {
            None
        };
        self.depth -= 1;
        let node = match computed {
            Some(node) => node,
            None => self.gather(pack)?,
        };
        // A conversion that changes no bits gives the node of its operands, which has its place already.
        let data = &mut self.graph[node];
        if computed.is_some() && !data.is_shared && !data.args.is_empty() {
            data.anchor = ready;
            data.pack = Some(pack.clone());
        }
        data.is_shared = true;
        self.known.insert(pack.clone(), node);
        Some(node)
    }

    pub fn vector_of(&mut self, scalars: Scalars, lane: Type) -> Option<NodeId> {
        self.vector(&Pack { scalars, lane })
    }

    /// Reuses what another seed has computed, if that is ready in time.
    fn earlier_vector(&mut self, pack: &Pack) -> Option<NodeId> {
        let vector = Operand::Var(*self.region.vectors.get(pack)?);
        (self.position_of(vector)? <= self.ready_at(pack)?).then(|| self.value(vector))
    }

    /// Takes lanes of one or two vectors of the pack's width, by their numbers.
    pub fn pick(&mut self, pack: &Pack, sources: [NodeId; 2], lanes: &[usize]) -> Option<NodeId> {
        let width = pack.width();
        let size = pack.lane.bytes() as usize;
        let picks = VectorBytes::from_fn(width, |byte| match lanes.get(byte / size) {
            Some(lane) => (lane * size + byte % size) as u8,
            // The sources are known to have zeros there if they are packs of the same size.
            None if pack.needs_zeros() && !self.has_zeros_above(sources[0], pack) => ZERO_BYTE,
            None => byte as u8,
        });
        if picks.iter().copied().eq(0..width.bytes() as u8) {
            return Some(sources[0]);
        }
        self.operation(VectorOp::Shuffle(picks), width, &sources)
    }

    fn has_zeros_above(&self, node: NodeId, like: &Pack) -> bool {
        let own = self.graph[node].pack.as_ref();
        own.is_some_and(|own| own.lane == like.lane && own.bytes() == like.bytes())
    }

    fn compute(&mut self, pack: &Pack) -> Option<NodeId> {
        if pack.scalars.iter().all(|&scalar| scalar == pack.scalars[0]) {
            return None;
        }
        if let Some(node) = self.rearrangement(pack).or_else(|| self.extractions(pack)) {
            return Some(node);
        }
        if self.ready_at(pack).is_none() {
            return self.earlier_loads(pack);
        }
        let members: Members = pack
            .scalars
            .iter()
            .map(|&scalar| self.source(scalar))
            .collect::<Option<_>>()?;
        match *members[0] {
            Inst::Load { .. } => self.loads(pack, &members),
            Inst::Convert { op, from, to, .. } => self.conversions(pack, &members, op, from, to),
            Inst::Binary { op, ty, .. } => self.binaries(pack, &members, op, ty),
            Inst::Unary { op, ty, .. } => self.unaries(pack, &members, op, ty),
            Inst::Select(_) => self.choices(pack, &members),
            Inst::Intrinsic(ref call) if call.op == Intrinsic::MultiplyAdd(pack.lane) => {
                self.multiply_adds(pack, &members)
            }
            _ => None,
        }
    }

    /// The same scalars may already be in a vector, in another order.
    fn rearrangement(&mut self, pack: &Pack) -> Option<NodeId> {
        let ready = self.ready_at(pack);
        let lanes_in = |node: &Node| {
            let other = node.pack.as_ref()?;
            if other.lane != pack.lane || other.bytes() != pack.bytes() || node.anchor > ready {
                return None;
            }
            let lane_of = |scalar| other.scalars.iter().position(|known| known == scalar);
            pack.scalars
                .iter()
                .map(lane_of)
                .collect::<Option<Vec<usize>>>()
        };
        self.facts.spend(self.graph.len() / 16);
        let (source, lanes) = self
            .graph
            .iter_enumerated()
            .find_map(|(id, node)| Some((id, lanes_in(node)?)))?;
        self.pick(pack, [source; 2], &lanes)
    }

    /// The scalars may have been taken out of one or two vectors.
    fn extractions(&mut self, pack: &Pack) -> Option<NodeId> {
        let mut vectors = SmallVec::<[Operand; 2]>::new();
        let mut lanes = Vec::new();
        for &scalar in &pack.scalars {
            let inst = VectorInst::of(self.facts.definitions.inst(self.func, scalar)?)?;
            let VectorOp::Extract(lane, index) = inst.op else {
                return None;
            };
            if lane != pack.lane || inst.width != pack.width() {
                return None;
            }
            if !vectors.contains(&inst.args[0]) {
                vectors.push(inst.args[0]);
            }
            let side = vectors
                .iter()
                .take(2)
                .position(|&vector| vector == inst.args[0])?;
            lanes.push(side * inst.width.lanes(lane) + usize::from(index));
        }
        let sources = [vectors[0], vectors[vectors.len() - 1]].map(|vector| self.value(vector));
        self.pick(pack, sources, &lanes)
    }
}
