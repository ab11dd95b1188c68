//! Graphs as the page draws them: each by itself, and none too large to read.

use limpide_draw::{Arrangement, Edge, Graph, svg};
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::VecDeque;

const MOST_NODES: usize = 120;
const MOST_NODES_IN_TREE: usize = 400;
const MOST_NODES_IN_RING: usize = 40;
const MOST_EDGES: usize = 600;
/// With more text than this, nodes keep only their first line.
const MOST_LINES: usize = 1_200;
/// One long instruction would push the whole drawing apart.
const WIDEST_ROW: usize = 40;
/// A tree with more nodes grows to the right, where long labels do not crowd each other.
const MOST_NODES_DOWNWARDS: usize = 24;

#[derive(Serialize)]
pub struct Drawing {
    title: String,
    /// The `data-id` of the first node.
    root: String,
    svg: String,
    /// What was left out.
    note: Option<String>,
}

/// A tree is drawn whole, and so is each branch of its root.
pub fn draw(graphs: Vec<Graph>, are_trees: bool) -> Vec<Drawing> {
    if !are_trees {
        let most = |graph: &Graph| {
            if graph.arrangement == Arrangement::Ring {
                MOST_NODES_IN_RING
            } else {
                MOST_NODES
            }
        };
        return graphs
            .into_iter()
            .map(|graph| drawing(most(&graph), graph))
            .collect();
    }
    let turned = |tree: Graph| match tree.nodes.len() > MOST_NODES_DOWNWARDS {
        true => Graph {
            arrangement: Arrangement::Right,
            ..tree
        },
        false => tree,
    };
    let trees = graphs.into_iter().flat_map(|tree| {
        let branches = branches(&tree);
        [tree].into_iter().chain(branches)
    });
    trees
        .map(|tree| drawing(MOST_NODES_IN_TREE, turned(tree)))
        .collect()
}

/// Nodes are in preorder and edges in the order of their sources, so a branch is a range of each.
fn branches(tree: &Graph) -> Vec<Graph> {
    let starts = tree
        .edges
        .iter()
        .take_while(|edge| edge.from == 0)
        .map(|edge| edge.to);
    let bounds: Vec<_> = starts.chain([tree.nodes.len()]).collect();
    let branch = |bounds: &[usize]| {
        let [first, end] =
            [bounds[0], bounds[1]].map(|node| tree.edges.partition_point(|edge| edge.from < node));
        let moved = |edge: &Edge| Edge {
            from: edge.from - bounds[0],
            to: edge.to - bounds[0],
            ..edge.clone()
        };
        let edges = tree.edges[first..end].iter().map(moved).collect();
        Graph {
            nodes: tree.nodes[bounds[0]..bounds[1]].to_vec(),
            edges,
            ..Graph::default()
        }
    };
    bounds
        .windows(2)
        .filter(|bounds| bounds[1] > bounds[0] + 1)
        .map(branch)
        .collect()
}

fn drawing(most: usize, mut graph: Graph) -> Drawing {
    let title = std::mem::take(&mut graph.title);
    let all = (graph.nodes.len(), graph.edges.len());
    let root = graph
        .nodes
        .first()
        .map_or(String::new(), |node| node.id.clone());
    let mut omissions = Vec::new();
    if all.0 > most {
        let (order, which) = match graph.arrangement {
            Arrangement::Ring => (by_degree(&graph), "with the most edges"),
            _ => (by_distance(&graph), "nearest the start"),
        };
        graph = part(graph, &order[..most]);
        omissions.push(format!(
            "of {} nodes, only the {most} {which} are drawn",
            all.0
        ));
    }
    if graph.edges.len() > MOST_EDGES {
        graph.edges.truncate(MOST_EDGES);
        omissions.push(format!("of {} edges, only {MOST_EDGES} are drawn", all.1));
    }
    if graph
        .nodes
        .iter()
        .map(|node| node.lines.len())
        .sum::<usize>()
        > MOST_LINES
    {
        for node in &mut graph.nodes {
            node.lines.truncate(1);
        }
        omissions.push("nodes show only their names".into());
    }
    if graph.arrangement == Arrangement::Down {
        for node in &mut graph.nodes {
            for line in node.lines.iter_mut().skip(1) {
                shorten(line);
            }
        }
    }
    let note = (!omissions.is_empty()).then(|| {
        format!(
            "Too large to read, so summarized: {}.",
            omissions.join("; ")
        )
    });
    Drawing {
        title,
        root,
        svg: svg(&[graph]),
        note,
    }
}

fn shorten(row: &mut String) {
    if let Some((end, _)) = row.char_indices().nth(WIDEST_ROW) {
        row.replace_range(end.., "…");
    }
}

fn by_degree(graph: &Graph) -> Vec<usize> {
    let mut degrees = vec![0; graph.nodes.len()];
    for node in graph.edges.iter().flat_map(|edge| [edge.from, edge.to]) {
        degrees[node] += 1;
    }
    let mut order: Vec<_> = (0..degrees.len()).collect();
    order.sort_by_key(|&node| Reverse(degrees[node]));
    order
}

/// Breadth first from the first node, and then from each that was not reached.
fn by_distance(graph: &Graph) -> Vec<usize> {
    let mut successors = vec![Vec::new(); graph.nodes.len()];
    for edge in &graph.edges {
        successors[edge.from].push(edge.to);
    }
    let mut is_seen = vec![false; successors.len()];
    let mut order = Vec::new();
    let mut queue = VecDeque::new();
    for start in 0..successors.len() {
        queue.push_back(start);
        while let Some(node) = queue.pop_front() {
            if !std::mem::replace(&mut is_seen[node], true) {
                order.push(node);
                queue.extend(&successors[node]);
            }
        }
    }
    order
}

/// The nodes that are `kept`, in their old order, and the edges among them.
fn part(graph: Graph, kept: &[usize]) -> Graph {
    let mut kept = kept.to_vec();
    kept.sort_unstable();
    let number = |old: usize| kept.binary_search(&old).ok();
    let edge = |edge: Edge| {
        Some(Edge {
            from: number(edge.from)?,
            to: number(edge.to)?,
            ..edge
        })
    };
    let nodes = kept.iter().map(|&old| graph.nodes[old].clone()).collect();
    Graph {
        nodes,
        edges: graph.edges.into_iter().filter_map(edge).collect(),
        ..graph
    }
}
