//! Conservative coalescing, for [the textbook's colouring](super::textbook): two nodes are merged only if that cannot
//! turn a graph that simplify can colour into one that it cannot.
//!
//! A node is *significant* if it has K neighbours or more. Either of two tests allows a merge of `a` and `b`:
//!
//! - **Briggs**: the merged node has fewer than K significant neighbours.
//! - **George**: each neighbour of `a` is a neighbour of `b` already, or is not significant.
//!
//! A merge lowers degrees, so the copies that failed are tried again. See George and Appel, "Iterated Register
//! Coalescing" (1996).

use super::events::{AllocationEvent, CoalescingTest, EventLog};
use super::graph::InterferenceGraph;
use super::webs::Webs;
use crate::reg::Reg;
use index_vec::IndexVec;
use rustc_hash::FxHashSet;

/// How often the copies that are left are tried, which keeps the time linear in their number.
const MAX_ROUNDS: usize = 8;

struct MergingGraph {
    neighbours: IndexVec<Reg, FxHashSet<Reg>>,
    /// The node that each has been merged into, or itself.
    parents: IndexVec<Reg, Reg>,
    colours: usize,
}

/// Returns the merges in order, each as the web that is kept and the one that joins it.
pub(super) fn coalesce(
    graph: &InterferenceGraph,
    webs: &Webs,
    moves: &[[Reg; 2]],
    colours: usize,
    log: &mut EventLog,
) -> Vec<[Reg; 2]> {
    let neighbours_of = |web| graph.neighbours[web].iter().copied().collect();
    let mut graph = MergingGraph {
        neighbours: webs.all.indices().map(neighbours_of).collect(),
        parents: webs.all.indices().collect(),
        colours,
    };
    let mut merges = Vec::new();
    // A web that was spilled at once has no edges to go by.
    let mut left: Vec<[Reg; 2]> = moves.to_vec();
    left.retain(|sides| sides.iter().all(|&web| !webs.all[web].is_spilled));
    for _ in 0..MAX_ROUNDS {
        for copy in std::mem::take(&mut left) {
            let [merged, kept] = copy.map(|side| graph.find(side));
            if kept == merged {
                continue;
            }
            let Some(test) = graph.test(kept, merged) else {
                left.push(copy);
                continue;
            };
            log.record(|| AllocationEvent::Coalesce { kept, merged, test });
            graph.merge(kept, merged);
            merges.push([kept, merged]);
        }
    }
    for [dst, src] in left {
        let one = graph.find(dst);
        let other = graph.find(src);
        if graph.neighbours[one].contains(&other) {
            log.record(|| AllocationEvent::KeepCopy { dst, src });
        } else if one != other {
            log.record(|| AllocationEvent::RiskyCopy { dst, src });
        }
    }
    merges
}

impl MergingGraph {
    fn find(&mut self, mut node: Reg) -> Reg {
        while self.parents[node] != node {
            self.parents[node] = self.parents[self.parents[node]];
            node = self.parents[node];
        }
        node
    }

    fn test(&self, one: Reg, other: Reg) -> Option<CoalescingTest> {
        if self.neighbours[one].contains(&other) {
            None
        } else if self.passes_briggs(one, other) {
            Some(CoalescingTest::Briggs)
        } else if self.passes_george(one, other) || self.passes_george(other, one) {
            Some(CoalescingTest::George)
        } else {
            None
        }
    }

    fn passes_briggs(&self, one: Reg, other: Reg) -> bool {
        let is_significant = |&&node: &&Reg| {
            let neighbours = &self.neighbours[node];
            // A neighbour of both loses an edge.
            let loses_edge = neighbours.contains(&one) && neighbours.contains(&other);
            neighbours.len() - usize::from(loses_edge) >= self.colours
        };
        let neighbours = self.neighbours[one].union(&self.neighbours[other]);
        neighbours.filter(is_significant).take(self.colours).count() < self.colours
    }

    fn passes_george(&self, one: Reg, other: Reg) -> bool {
        self.neighbours[one].iter().all(|&node| {
            self.neighbours[node].len() < self.colours || self.neighbours[node].contains(&other)
        })
    }

    fn merge(&mut self, kept: Reg, merged: Reg) {
        self.parents[merged] = kept;
        for node in std::mem::take(&mut self.neighbours[merged]) {
            self.neighbours[node].remove(&merged);
            self.neighbours[node].insert(kept);
            self.neighbours[kept].insert(node);
        }
    }
}
