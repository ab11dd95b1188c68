//! From the counters to the count of every arc.
//!
//! As much flows out of a node as into it. So where only one arc of a node is unknown, that one follows. The unknown
//! arcs form a tree, which always has such a leaf:
//!
//! ```text
//!     ─ 10 → A ─ 7 → B           A's other arc has 10 - 7 = 3.
//!            └── ? → C
//! ```
//!
//! Linear in the arcs.

use crate::coverage::graph::{ENTRY, EXIT, FlowGraph, NodeId};
use index_vec::{IndexVec, index_vec};

#[derive(Clone, Default)]
struct NodeBalance {
    /// What is known to flow in, less what is known to flow out. No sum of 64-bit counters overflows it.
    surplus: i128,
    unknown_arcs: usize,
    /// The sum of their indices, which names the arc once only one is left.
    index_sum: usize,
}

/// In the order of the graph's arcs. Counters that are missing are zero. If some were lost, a count may be negative.
pub fn arc_counts(graph: &FlowGraph, counters: &[i64]) -> Vec<i128> {
    let mut counts = vec![0; graph.arcs.len()];
    let mut nodes: IndexVec<NodeId, _> = index_vec![NodeBalance::default(); graph.lines.len()];
    let mut counters = counters.iter();
    for (index, arc) in graph.arcs.iter().enumerate() {
        if arc.is_counted {
            counts[index] = counters.next().map_or(0, |&count| count.into());
            nodes[arc.to].surplus += counts[index];
            nodes[arc.from].surplus -= counts[index];
            continue;
        }
        for end in [arc.from, arc.to] {
            nodes[end].unknown_arcs += 1;
            nodes[end].index_sum += index;
        }
    }

    let mut pending: Vec<NodeId> = nodes.indices().collect();
    while let Some(leaf) = pending.pop() {
        // Together, the entry and the exit are the root.
        if nodes[leaf].unknown_arcs != 1 || leaf == ENTRY || leaf == EXIT {
            continue;
        }
        let NodeBalance {
            surplus,
            index_sum: index,
            ..
        } = std::mem::take(&mut nodes[leaf]);
        let arc = &graph.arcs[index];
        let leaves_it = arc.from == leaf;
        counts[index] = if leaves_it { surplus } else { -surplus };
        let parent = if leaves_it { arc.to } else { arc.from };
        nodes[parent].surplus += surplus;
        nodes[parent].unknown_arcs -= 1;
        nodes[parent].index_sum -= index;
        pending.push(parent);
    }
    counts
}
