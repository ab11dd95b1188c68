//! Graphs as the page draws them: each by itself, and none too large to read.
//!
//! A large graph is cut into pieces of consecutive nodes, and the page shows the piece that holds the node of
//! interest. Blocks are in the order of the code, so a piece of a CFG is the code around a line. An edge that leaves
//! a piece ends at a stub, which has only the name of its node.

use limpide_draw::{Arrangement, Edge, Graph, Node, Stroke, svg};
use serde::Serialize;
use std::collections::VecDeque;
use std::ops::Range;

const MOST_NODES: usize = 120;
const MOST_NODES_IN_PIECE: usize = 40;
const MOST_NODES_IN_TREE: usize = 400;
const MOST_EDGES: usize = 600;
const MOST_EDGES_IN_PIECE: usize = 200;
/// One long instruction would push the whole drawing apart.
const WIDEST_ROW: usize = 40;
const WIDEST_LABEL: usize = 24;
/// A tree with more nodes grows to the right, where long labels do not crowd each other.
const MOST_NODES_DOWNWARDS: usize = 24;

#[derive(Serialize)]
pub struct Drawing {
    title: String,
    pieces: Vec<DrawnPiece>,
}

#[derive(Serialize)]
struct DrawnPiece {
    /// The `data-id` of each node that is no stub.
    ids: Vec<String>,
    svg: String,
    /// What was left out.
    note: Option<String>,
}

pub fn graphs(graphs: Vec<Graph>) -> Vec<Drawing> {
    graphs.into_iter().map(in_pieces).collect()
}

pub fn trees(trees: Vec<Graph>) -> Vec<Drawing> {
    trees.into_iter().map(from_the_root).collect()
}

/// A tree is drawn whole, and so is each branch of its root.
pub fn syntax_trees(trees: Vec<Graph>) -> Vec<Drawing> {
    let mut drawings = Vec::new();
    for whole in trees {
        let branches = branches(&whole);
        for mut tree in [whole].into_iter().chain(branches) {
            if tree.nodes.len() > MOST_NODES_DOWNWARDS {
                tree.arrangement = Arrangement::Right;
            }
            drawings.push(from_the_root(tree));
        }
    }
    drawings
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

fn in_pieces(mut graph: Graph) -> Drawing {
    let title = std::mem::take(&mut graph.title);
    let count = graph.nodes.len();
    if count <= MOST_NODES && graph.edges.len() <= MOST_EDGES {
        let pieces = vec![drawn(graph, None)];
        return Drawing { title, pieces };
    }
    let mut edges_of_piece = vec![Vec::new(); count.div_ceil(MOST_NODES_IN_PIECE)];
    for edge in &graph.edges {
        let [from, to] = [edge.from, edge.to].map(|node| node / MOST_NODES_IN_PIECE);
        edges_of_piece[from].push(edge);
        if to != from {
            edges_of_piece[to].push(edge);
        }
    }
    let mut pieces = Vec::new();
    for (index, edges) in edges_of_piece.into_iter().enumerate() {
        let first = index * MOST_NODES_IN_PIECE;
        let nodes = first..count.min(first + MOST_NODES_IN_PIECE);
        pieces.push(piece(&graph, nodes, edges));
    }
    Drawing { title, pieces }
}

/// `edges` are those with an end among the `own` nodes.
fn piece(graph: &Graph, own: Range<usize>, mut edges: Vec<&Edge>) -> DrawnPiece {
    let mut note = format!(
        "Too large to read whole: these are {} of {} nodes",
        own.len(),
        graph.nodes.len()
    );
    if edges.len() > MOST_EDGES_IN_PIECE {
        note += &format!(
            ", with {MOST_EDGES_IN_PIECE} of their {} edges",
            edges.len()
        );
        edges.sort_by_key(|edge| !own.contains(&edge.from) || !own.contains(&edge.to));
        edges.truncate(MOST_EDGES_IN_PIECE);
    }
    let ends = edges.iter().flat_map(|edge| [edge.from, edge.to]);
    let mut kept: Vec<_> = own.clone().chain(ends).collect();
    kept.sort_unstable();
    kept.dedup();
    let mut part = subgraph(graph, &kept, edges);
    for (node, old) in part.nodes.iter_mut().zip(kept) {
        // The page cannot look for a node without an id, such as `entry`, so that is no stub.
        if !own.contains(&old) && !node.id.is_empty() {
            make_stub(node);
        }
    }
    drawn(part, Some(note + ". A dotted node leads to another part."))
}

const STUB: &str = "stub";

fn make_stub(node: &mut Node) {
    node.lines.truncate(1);
    node.stroke = Stroke::Dotted;
    node.class = STUB.into();
}

fn from_the_root(mut tree: Graph) -> Drawing {
    let title = std::mem::take(&mut tree.title);
    let count = tree.nodes.len();
    let piece = if count > MOST_NODES_IN_TREE {
        let mut kept = by_depth(&tree);
        kept.truncate(MOST_NODES_IN_TREE);
        kept.sort_unstable();
        let note = format!(
            "Too large to read whole: these are the {MOST_NODES_IN_TREE} of {count} nodes nearest the root."
        );
        drawn(subgraph(&tree, &kept, &tree.edges), Some(note))
    } else {
        drawn(tree, None)
    };
    Drawing {
        title,
        pieces: vec![piece],
    }
}

fn drawn(mut graph: Graph, note: Option<String>) -> DrawnPiece {
    if graph.arrangement == Arrangement::Down {
        for node in &mut graph.nodes {
            for line in node.lines.iter_mut().skip(1) {
                shorten(line, WIDEST_ROW);
            }
        }
    }
    for edge in &mut graph.edges {
        shorten(&mut edge.label, WIDEST_LABEL);
    }
    let own = graph.nodes.iter().filter(|node| node.class != STUB);
    DrawnPiece {
        ids: own.map(|node| node.id.clone()).collect(),
        svg: svg(&[graph]),
        note,
    }
}

fn shorten(row: &mut String, most: usize) {
    if let Some((end, _)) = row.char_indices().nth(most) {
        row.replace_range(end.., "…");
    }
}

/// Breadth first from the root.
fn by_depth(tree: &Graph) -> Vec<usize> {
    let mut children = vec![Vec::new(); tree.nodes.len()];
    for edge in &tree.edges {
        children[edge.from].push(edge.to);
    }
    let mut order = Vec::new();
    let mut queue = VecDeque::from([0]);
    while let Some(node) = queue.pop_front() {
        order.push(node);
        queue.extend(&children[node]);
    }
    order
}

/// The nodes that are `kept`, which are sorted, and those of `edges` that join two of them.
fn subgraph<'g>(graph: &Graph, kept: &[usize], edges: impl IntoIterator<Item = &'g Edge>) -> Graph {
    let number = |old: usize| kept.binary_search(&old).ok();
    let edge = |edge: &Edge| {
        Some(Edge {
            from: number(edge.from)?,
            to: number(edge.to)?,
            ..edge.clone()
        })
    };
    Graph {
        nodes: kept.iter().map(|&old| graph.nodes[old].clone()).collect(),
        edges: edges.into_iter().filter_map(edge).collect(),
        ..Graph::new("", graph.arrangement)
    }
}
