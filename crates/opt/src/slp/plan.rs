//! What a graph would gain, and putting it into the code.
//!
//! The scalars that die are found by counting references down from the seed. One that is still needed is extracted
//! from its vector, if that is ready before every such use; otherwise it stays, and so do its operands.

use super::FunctionFacts;
use super::graph::{Graph, NodeId, NodeKind};
use super::packs::Packer;
use super::region::{Position, Region};
use crate::Context;
use crate::edit::after_phis;
use crate::vectors::{VectorInst, VectorWriter, operation};
use index_vec::{IndexVec, index_vec};
use limpide_ir::{
    Conversion, Function, Inst, InstId, Intrinsic, Operand, Type, Var, VectorOp, VectorWidth,
};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// What a seed asks of its graph.
pub struct Demand {
    /// The nodes whose values are needed, and where.
    pub roots: Vec<(NodeId, Position)>,
    /// The instructions that the seed replaces, which give up their operands.
    pub replaced: Vec<InstId>,
    /// What the seed's own new instructions cost, and what they read besides the roots.
    pub cost: u32,
    pub reads: Vec<(Operand, Position)>,
}

/// A scalar that is taken out of a vector.
struct Extraction {
    scalar: Var,
    node: NodeId,
    op: VectorOp,
    width: VectorWidth,
}

pub struct Plan {
    graph: Graph,
    /// Where each node goes. One that nothing needs has no place.
    places: IndexVec<NodeId, Option<Position>>,
    extractions: Vec<Extraction>,
    /// Those that are extracted among them.
    dead: Vec<InstId>,
    pub scalar_cost: u32,
    pub vector_cost: u32,
}

/// In instructions. An integer conversion mostly comes with the instruction before or after it.
fn scalar_cost(inst: &Inst, packer: &Packer) -> u32 {
    if let Some(inst) = VectorInst::of(inst) {
        return packer.cost(inst.op, inst.width).unwrap_or(1);
    }
    match inst {
        Inst::Copy { .. }
        | Inst::Phi { .. }
        | Inst::Convert {
            op: Conversion::Truncate,
            ..
        } => 0,
        Inst::Select(select) if select.test.ty.is_int() => 2,
        _ => 1,
    }
}

/// Whether an instruction goes once nothing needs its result.
fn is_removable(inst: &Inst) -> bool {
    match inst {
        Inst::Intrinsic(call) => matches!(
            call.op,
            Intrinsic::MultiplyAdd(_) | Intrinsic::Vector(VectorOp::Extract(..), _)
        ),
        Inst::Call(_) | Inst::Asm(_) => false,
        _ => true,
    }
}

fn place_nodes(graph: &Graph, roots: &[(NodeId, Position)]) -> IndexVec<NodeId, Option<Position>> {
    let mut places = index_vec![None; graph.len()];
    let need = |places: &mut IndexVec<NodeId, Option<Position>>, node: NodeId, at: Position| {
        let anchor = graph[node].anchor;
        assert!(anchor <= Some(at), "a vector is computed before it is used");
        places[node] = anchor.or(Some(places[node].unwrap_or(at).min(at)));
    };
    for &(root, at) in roots {
        need(&mut places, root, at);
    }
    for (id, node) in graph.iter_enumerated().rev() {
        if let Some(at) = places[id] {
            for &arg in &node.args {
                need(&mut places, arg, at);
            }
        }
    }
    places
}

/// The uses of scalars, as they would be after the change.
struct UseCounter<'a, 'f> {
    packer: &'a Packer<'a, 'f>,
    /// How many uses each variable has lost.
    lost: FxHashMap<Var, u32>,
    /// The first new use of each variable that gains some.
    gained: FxHashMap<Var, Position>,
    /// The instructions that go.
    gone: BTreeSet<InstId>,
    /// Those that have lost a user, and have yet to be looked at.
    pending: BTreeSet<Position>,
}

impl UseCounter<'_, '_> {
    fn gain(&mut self, value: Operand, at: Position) {
        if let Operand::Var(var) = value {
            let first = self.gained.entry(var).or_insert(at);
            *first = at.min(*first);
        }
    }

    fn drop_inst(&mut self, id: InstId) {
        self.gone.insert(id);
        self.packer.func[id].for_each_use(|var| {
            *self.lost.entry(var).or_default() += 1;
            self.pending.extend(self.packer.position_of(var.into()));
        });
    }

    fn is_used(&self, var: Var) -> bool {
        self.gained.contains_key(&var)
            || self.packer.facts.use_counts[var] > self.lost.get(&var).copied().unwrap_or(0)
    }

    /// Whether a variable is still needed at one of these positions.
    fn is_used_within(&self, var: Var, positions: std::ops::Range<Position>) -> bool {
        let Packer {
            func,
            facts,
            region,
            ..
        } = *self.packer;
        let reads = |id: &InstId| {
            let mut found = false;
            func[*id].for_each_use(|used| found |= used == var);
            found && !self.gone.contains(id)
        };
        let end = positions.end.min(region.insts().len());
        !facts.spend(positions.len() / 4)
            || self.gained.get(&var).is_some_and(|&at| at < positions.end)
            || region.insts()[positions.start.min(end)..end]
                .iter()
                .any(reads)
    }
}

impl Plan {
    pub fn new(mut packer: Packer, demand: &Demand) -> Plan {
        let graph = std::mem::take(&mut packer.graph);
        let places = place_nodes(&graph, &demand.roots);
        let mut plan = Plan {
            graph,
            places,
            extractions: Vec::new(),
            dead: Vec::new(),
            scalar_cost: 0,
            vector_cost: demand.cost,
        };
        let mut counter = UseCounter {
            packer: &packer,
            lost: FxHashMap::default(),
            gained: FxHashMap::default(),
            gone: BTreeSet::new(),
            pending: BTreeSet::new(),
        };
        for &(value, at) in &demand.reads {
            counter.gain(value, at);
        }
        for (node, place) in plan.graph.iter().zip(&plan.places) {
            let Some(at) = *place else {
                continue;
            };
            plan.vector_cost += if node.is_invariant { 0 } else { node.cost };
            match node.kind {
                NodeKind::Value(value) => counter.gain(value, at),
                NodeKind::Load(address, _) => counter.gain(address.base, at),
                _ => {}
            }
        }
        for &id in &demand.replaced {
            plan.scalar_cost += scalar_cost(&packer.func[id], &packer);
            counter.drop_inst(id);
        }
        plan.find_dead_scalars(&mut counter);
        plan.extract_from_phi(&counter);
        plan
    }

    /// Where each scalar is to be had whole.
    fn lanes(&self, packer: &Packer) -> FxHashMap<Var, Extraction> {
        let mut lanes = FxHashMap::default();
        for (node, data) in self.graph.iter_enumerated() {
            let Some(pack) = data.pack.as_ref().filter(|_| self.places[node].is_some()) else {
                continue;
            };
            for (index, scalar) in pack.scalars.iter().enumerate() {
                if let Some(scalar) = scalar
                    .as_var()
                    .filter(|&var| packer.func.type_of(var) == pack.lane)
                {
                    let op = VectorOp::Extract(pack.lane, index as u8);
                    lanes.entry(scalar).or_insert(Extraction {
                        scalar,
                        node,
                        op,
                        width: pack.width(),
                    });
                }
            }
        }
        lanes
    }

    /// Goes backwards, so that an instruction is looked at after all its users.
    fn find_dead_scalars(&mut self, counter: &mut UseCounter) {
        let packer = counter.packer;
        let mut lanes = self.lanes(packer);
        while let Some(position) = counter.pending.pop_last() {
            let id = packer.region.at(position);
            let inst = &packer.func[id];
            let Some(var) = inst
                .result()
                .filter(|_| is_removable(inst) && !counter.gone.contains(&id))
            else {
                continue;
            };
            if counter.is_used(var) {
                // To load it again is cheaper, and a lane that is extracted already gains nothing.
                let is_computed =
                    !matches!(inst, Inst::Load { .. }) && VectorInst::of(inst).is_none();
                let Some(extraction) = lanes.remove(&var).filter(|_| is_computed) else {
                    continue;
                };
                let ready = self.places[extraction.node].expect("the node is needed");
                let cost = packer.cost(extraction.op, extraction.width);
                let Some(cost) = cost.filter(|_| !counter.is_used_within(var, position..ready + 1))
                else {
                    continue;
                };
                // What only a later block needs is needed once, however often a loop runs.
                let is_after_loop = self.has_phi()
                    && !counter.is_used_within(var, ready..packer.region.insts().len() + 1);
                self.vector_cost += if is_after_loop { 0 } else { cost };
                self.extractions.push(extraction);
            }
            self.scalar_cost += scalar_cost(inst, packer);
            self.dead.push(id);
            counter.drop_inst(id);
        }
    }

    fn has_phi(&self) -> bool {
        matches!(
            self.graph.first().map(|node| &node.kind),
            Some(NodeKind::Phi(_))
        )
    }

    /// Scalar phis always go, so any other use of one needs a lane of the vector's.
    fn extract_from_phi(&mut self, counter: &UseCounter) {
        if !self.has_phi() {
            return;
        }
        let node = NodeId::new(0);
        let pack = self.graph[node]
            .pack
            .as_ref()
            .expect("a phi stands for others");
        for (index, scalar) in pack.scalars.iter().enumerate() {
            let scalar = scalar.as_var().expect("a phi has a result");
            if counter.is_used(scalar) {
                let op = VectorOp::Extract(pack.lane, index as u8);
                let width = pack.width();
                self.vector_cost += counter.packer.cost(op, width).unwrap_or(u16::MAX.into());
                self.extractions.push(Extraction {
                    scalar,
                    node,
                    op,
                    width,
                });
            }
        }
    }

    /// Writes the vector instructions, and gives the value of each node. The seed then writes its own, and calls
    /// [`Plan::finish`].
    pub fn write(&self, func: &mut Function, region: &mut Region) -> IndexVec<NodeId, Operand> {
        let mut values: IndexVec<NodeId, Operand> = IndexVec::new();
        for (id, node) in self.graph.iter_enumerated() {
            let is_phi = matches!(node.kind, NodeKind::Phi(_));
            let Some(at) = self.places[id].or(is_phi.then_some(0)) else {
                values.push(Operand::Undefined);
                continue;
            };
            let site = if is_phi {
                after_phis(func, region.block)
            } else {
                region.at(at)
            };
            let mut code = VectorWriter { func, site };
            let args: Vec<Operand> = node.args.iter().map(|&arg| values[arg]).collect();
            let value = match node.kind {
                NodeKind::Value(value) => value,
                NodeKind::Operation(op, width) => code.vector(op, width, &args),
                NodeKind::Truncation => {
                    code.convert(Conversion::Truncate, Type::I64, Type::I32, args[0])
                }
                NodeKind::Load(address, access) => code.load(address, access),
                NodeKind::EarlierLoad(address, access, site) => VectorWriter {
                    func: code.func,
                    site,
                }
                .load(address, access),
                NodeKind::Phi(width) => code.compute(width.ty(), |dst| Inst::Phi {
                    dst,
                    inputs: Vec::new(),
                }),
            };
            for extraction in self.extractions.iter().filter(|it| it.node == id) {
                code.push(operation(
                    extraction.scalar,
                    extraction.op,
                    extraction.width,
                    &[value],
                ));
            }
            if let (Some(pack), Operand::Var(vector)) = (&node.pack, value) {
                region.vectors.insert(pack.clone(), vector);
            }
            values.push(value);
        }
        values
    }

    /// Removes the scalar code, and brings the facts up to date with the instructions from `first_new` on.
    pub fn finish(
        &self,
        replaced: &[InstId],
        first_new: usize,
        func: &mut Function,
        facts: &mut FunctionFacts,
        region: &mut Region,
        cx: &Context,
    ) {
        facts.use_counts.resize(func.vars.len(), 0);
        for &id in replaced.iter().chain(&self.dead) {
            func[id].for_each_use(|var| facts.use_counts[var] -= 1);
            func.remove_redundant(id);
        }
        for id in (first_new..func.inst_bound()).map(InstId::new) {
            func[id].for_each_use(|var| facts.use_counts[var] += 1);
            facts.definitions.record(func, id);
        }
        region.renumber(func, cx);
        facts.spend(region.insts().len() / 4);
    }
}
