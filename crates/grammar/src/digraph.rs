//! Algorithms on directed graphs whose nodes are numbers. None recurses.

use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

/// The successors of each node.
pub type Edges = [Vec<usize>];

/// The strongly connected components, by Tarjan's algorithm. Each comes after all those that it reaches.
pub fn components(edges: &Edges) -> Vec<Vec<usize>> {
    const UNSEEN: usize = 0;
    const DONE: usize = usize::MAX;
    let mut low = vec![UNSEEN; edges.len()];
    let mut open = Vec::new();
    let mut found = Vec::new();
    let mut path = Vec::new();
    for root in 0..edges.len() {
        let mut entering = (low[root] == UNSEEN).then_some(root);
        loop {
            if let Some(node) = entering.take() {
                open.push(node);
                low[node] = open.len();
                path.push((node, open.len(), 0));
            }
            let Some((node, depth, next)) = path.last_mut() else {
                break;
            };
            match edges[*node].get(*next) {
                Some(&successor) if low[successor] == UNSEEN => entering = Some(successor),
                Some(&successor) => {
                    (low[*node], *next) = (low[*node].min(low[successor]), *next + 1)
                }
                None => {
                    if low[*node] == *depth {
                        for &member in found.push_mut(open.split_off(*depth - 1)).iter() {
                            low[member] = DONE;
                        }
                    }
                    path.pop();
                }
            }
        }
    }
    found
}

/// A shortest cycle through the least node of each component that has one. Its first node is not repeated.
pub fn cycles(edges: &Edges) -> Vec<Vec<usize>> {
    let mut found: Vec<_> = components(edges)
        .into_iter()
        .filter_map(|it| cycle_within(edges, it))
        .collect();
    found.sort();
    found
}

fn cycle_within(edges: &Edges, mut component: Vec<usize>) -> Option<Vec<usize>> {
    component.sort_unstable();
    let first = component[0];
    let mut parent = FxHashMap::default();
    let mut pending = VecDeque::from([first]);
    while let Some(node) = pending.pop_front() {
        for &next in &edges[node] {
            if next == first {
                let mut cycle: Vec<_> =
                    std::iter::successors(Some(node), |it| parent.get(it).copied()).collect();
                cycle.reverse();
                return Some(cycle);
            }
            if component.binary_search(&next).is_ok() && !parent.contains_key(&next) {
                parent.insert(next, node);
                pending.push_back(next);
            }
        }
    }
    None
}

/// The nodes that `from` reaches, itself included, each after its successors if the graph has no cycle.
pub fn postorder(edges: &Edges, from: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut seen = vec![false; edges.len()];
    let mut order = Vec::new();
    let mut path = Vec::new();
    for root in from {
        if !std::mem::replace(&mut seen[root], true) {
            path.push((root, edges[root].iter()));
        }
        while let Some((node, successors)) = path.last_mut() {
            if let Some(&next) = successors.find(|&&next| !std::mem::replace(&mut seen[next], true))
            {
                path.push((next, edges[next].iter()));
            } else {
                order.push(*node);
                path.pop();
            }
        }
    }
    order
}

/// The lightest paths from node 0, by Dijkstra's algorithm.
pub struct Paths<Label> {
    weights: Vec<usize>,
    last_edges: Vec<Option<(usize, Label)>>,
}

impl<Label: Copy> Paths<Label> {
    /// `edges` calls its second argument with the target, weight and label of each edge from a node.
    pub fn new(
        nodes: usize,
        mut edges: impl FnMut(usize, &mut dyn FnMut(usize, usize, Label)),
    ) -> Self {
        let mut weights = vec![usize::MAX; nodes];
        let mut last_edges = vec![None; nodes];
        let mut pending = BinaryHeap::from([Reverse((0usize, 0))]);
        weights[0] = 0;
        while let Some(Reverse((weight, node))) = pending.pop() {
            if weight == weights[node] {
                edges(node, &mut |target, more, label| {
                    let total = weight.saturating_add(more).min(usize::MAX - 1);
                    if total < weights[target] {
                        weights[target] = total;
                        last_edges[target] = Some((node, label));
                        pending.push(Reverse((total, target)));
                    }
                });
            }
        }
        Paths {
            weights,
            last_edges,
        }
    }

    /// `usize::MAX` where there is no path.
    pub fn weight(&self, node: usize) -> usize {
        self.weights[node]
    }

    pub fn labels_to(&self, node: usize) -> Vec<Label> {
        let edges = std::iter::successors(self.last_edges[node], |edge| self.last_edges[edge.0]);
        let mut labels: Vec<_> = edges.map(|edge| edge.1).collect();
        labels.reverse();
        labels
    }
}
