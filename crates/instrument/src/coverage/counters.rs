//! Counting the fewest arcs (Knuth and Stevenson, "Optimal measurement points for program frequency counts").
//!
//! As much flows out of a node as into it, and what reaches the exit came from the entry. So if every arc outside a
//! spanning tree has a counter, the counts of the tree follow, from its leaves inwards.
//!
//! ```text
//!         A             The tree is A-B, A-C and B-D, and D is joined to A by the exit and the entry.
//!        / \            Two counters, on C-D and on the way in, give all five counts.
//!       B   C
//!        \ /
//!         D
//! ```

use super::graph::{ArcPlace, ENTRY, EXIT, FlowGraph, NodeId};
use index_vec::IndexVec;
use limpide_ir::Type::I64;
use limpide_ir::edges::split_edge;
use limpide_ir::{
    Access, AtomicOp, BinaryOp, Function, GlobalId, Inst, InstId, Intrinsic, IntrinsicCall,
    MemoryOrder, Operand,
};

pub const COUNTER_BYTES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CounterUpdate {
    /// Threads may lose each other's counts.
    Plain,
    Atomic,
}

/// Builds the tree as Kruskal does, taking first the arcs that are dearest to count.
pub fn choose(graph: &mut FlowGraph) {
    let mut parts = Components(graph.lines.indices().collect());
    parts.join(ENTRY, EXIT);
    let mut arcs: Vec<_> = graph.arcs.iter_mut().collect();
    arcs.sort_by_key(|arc| match arc.place {
        ArcPlace::Nowhere => 0,
        ArcPlace::CriticalEdge(..) => 1,
        ArcPlace::Before(_) => 2,
    });
    for arc in arcs {
        arc.is_counted = !parts.join(arc.from, arc.to);
    }
}

/// A union-find structure: each node's parent.
struct Components(IndexVec<NodeId, NodeId>);

impl Components {
    fn root(&mut self, mut node: NodeId) -> NodeId {
        while self.0[node] != node {
            self.0[node] = self.0[self.0[node]];
            node = self.0[node];
        }
        node
    }

    /// Returns whether the two were apart.
    fn join(&mut self, one: NodeId, other: NodeId) -> bool {
        let one = self.root(one);
        let other = self.root(other);
        self.0[one] = other;
        one != other
    }
}

/// Adds the code of the chosen counters, which lie in the array `counters` from the index `first` on.
pub fn insert(
    func: &mut Function,
    graph: &FlowGraph,
    counters: GlobalId,
    first: usize,
    update: CounterUpdate,
) {
    for (index, arc) in graph.counted_arcs().enumerate() {
        let next = match arc.place {
            ArcPlace::Before(next) => next,
            ArcPlace::CriticalEdge(from, to) => {
                let middle = split_edge(func, from, to);
                func.terminator(middle)
            }
            ArcPlace::Nowhere => unreachable!("such arcs all end at the exit, so they form a tree"),
        };
        let offset = (first + index) * COUNTER_BYTES;
        increment(func, Operand::Global(counters, offset as i32), next, update);
    }
}

fn increment(func: &mut Function, counter: Operand, next: InstId, update: CounterUpdate) {
    let old = func.new_temp(I64);
    let one = Operand::Int(1);
    if update == CounterUpdate::Atomic {
        let add = IntrinsicCall {
            op: Intrinsic::AtomicUpdate(AtomicOp::Add, I64, MemoryOrder::Relaxed),
            args: [counter, one].into_iter().collect(),
            dst: Some(old),
        };
        func.insert_before(next, Inst::Intrinsic(Box::new(add)));
        return;
    }
    let new = func.new_temp(I64);
    let address = counter.into();
    let access = Access::plain(I64);
    let load = Inst::Load {
        dst: old,
        address,
        access,
    };
    let add = Inst::binary(new, BinaryOp::Add, I64, old.into(), one);
    let store = Inst::Store {
        address,
        value: new.into(),
        access,
    };
    for inst in [load, add, store] {
        func.insert_before(next, inst);
    }
}
