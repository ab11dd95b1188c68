//! `loops`: the nest of natural loops. It is a tree over the blocks, which is drawn as the dominators' is.

use super::{Flow, each_flow};
use crate::document::{Functions, listed};
use crate::lens::place;
use crate::tree::{Tree, TreeNode};
use crate::{At, Lens, Printout, View};
use limpide_analysis::{Dominators, Loop, Loops};
use limpide_draw::{Graph, Table};
use limpide_ir::{Block, Module};
use rustc_hash::FxHashMap;
use serde::Serialize;

#[derive(Serialize)]
pub struct LoopNest {
    /// In a preorder of the nest.
    loops: Vec<NaturalLoop>,
    /// Edges that close a cycle with several entries, which is no natural loop.
    irreducible: Vec<[String; 2]>,
}

#[derive(Serialize)]
struct NaturalLoop {
    header: String,
    at: Option<At>,
    /// The header of the loop around it.
    parent: Option<String>,
    depth: u32,
    blocks: Vec<String>,
    /// The sources of its back edges.
    latches: Vec<String>,
    exits: Vec<[String; 2]>,
}

pub(super) fn start(flow: &Flow, block: Block) -> Option<At> {
    flow.code[block]
        .as_ref()?
        .positions
        .iter()
        .flatten()
        .next()
        .cloned()
}

fn edge(flow: &Flow, (from, to): (Block, Block)) -> [String; 2] {
    [from, to].map(|block| flow.label(block).unwrap_or_else(|| "exit".into()))
}

pub fn loops(lens: Lens, module: &Module) -> Functions<LoopNest> {
    each_flow(lens, module, |flow| {
        let cfg = &flow.cfg;
        let dominators = Dominators::new(&flow.cfg);
        let nest = Loops::new(cfg, &dominators);
        let mut inner: FxHashMap<Option<Loop>, Vec<Loop>> = FxHashMap::default();
        let in_layout = flow
            .func
            .layout
            .iter()
            .filter(|&&it| cfg.is_reachable(it))
            .filter_map(|&it| nest.headed_by(it));
        for id in in_layout.rev() {
            inner.entry(nest.parent(id)).or_default().push(id);
        }
        let mut pending = inner.remove(&None).unwrap_or_default();
        let mut loops = Vec::new();
        while let Some(id) = pending.pop() {
            pending.extend(inner.remove(&Some(id)).unwrap_or_default());
            let header = nest.header(id);
            loops.push(NaturalLoop {
                header: flow.label(header).unwrap_or_default(),
                at: start(flow, header),
                parent: nest
                    .parent(id)
                    .and_then(|outer| flow.label(nest.header(outer))),
                depth: nest.depth(header),
                blocks: flow.labels(nest.blocks(id).iter().copied()),
                latches: flow.labels(nest.latches(id, cfg)),
                exits: nest.exits(id, cfg).map(|it| edge(flow, it)).collect(),
            });
        }
        let edges = cfg
            .reverse_postorder()
            .iter()
            .flat_map(|&from| cfg.successors(from).iter().map(move |&to| (from, to)));
        let irreducible = edges.filter(|&(from, to)| {
            cfg.rank(to) <= cfg.rank(from) && !dominators.dominates(to, from)
        });
        LoopNest {
            loops,
            irreducible: irreducible.map(|it| edge(flow, it)).collect(),
        }
    })
}

/// The tree of labels that are listed in preorder, each with its parent.
pub(super) fn tree_of<'a>(
    preorder: impl Iterator<Item = (&'a String, &'a Option<String>)>,
) -> Tree {
    let mut children: FxHashMap<Option<&String>, Vec<&String>> = FxHashMap::default();
    for (label, parent) in preorder {
        children.entry(parent.as_ref()).or_default().push(label);
    }
    let roots = children.remove(&None).unwrap_or_default();
    Tree::grow(roots, |label| {
        (
            TreeNode::new(label, None),
            children.remove(&Some(label)).unwrap_or_default(),
        )
    })
}

/// The drawing of such a tree, with further lines in each node.
pub(super) fn draw(tree: &Tree, details: impl Iterator<Item = Vec<String>>) -> Vec<Graph> {
    let mut graphs = tree.graphs();
    for (node, details) in graphs[0].nodes.iter_mut().zip(details) {
        node.id = node.lines[0].clone();
        node.colour = None;
        node.lines.extend(details);
    }
    graphs
}

fn arrows(edges: &[[String; 2]]) -> String {
    listed(
        &edges
            .iter()
            .map(|edge| edge.join(" -> "))
            .collect::<Vec<_>>(),
    )
}

impl LoopNest {
    fn tree(&self) -> Tree {
        tree_of(self.loops.iter().map(|it| (&it.header, &it.parent)))
    }
}

impl View for LoopNest {
    fn printout(&self) -> Printout {
        let mut table = Table::new([
            "header",
            "at",
            "depth",
            "back edges from",
            "exits",
            "blocks",
        ])
        .numeric([2]);
        for (branch, it) in self.tree().branches().zip(&self.loops) {
            let latches = listed(&it.latches);
            let exits = arrows(&it.exits);
            let blocks = listed(&it.blocks);
            table.row([
                branch + &it.header,
                place(&it.at),
                it.depth.to_string(),
                latches,
                exits,
                blocks,
            ]);
        }
        let mut printout = Printout::default().table(table);
        if self.loops.is_empty() {
            printout = printout.aside("no loops");
        }
        if !self.irreducible.is_empty() {
            let edges = arrows(&self.irreducible);
            printout = printout.line(format!("irreducible, so in no natural loop: {edges}"));
        }
        printout
    }

    fn graphs(&self) -> Vec<Graph> {
        let details = |it: &NaturalLoop| {
            vec![
                format!("blocks: {}", listed(&it.blocks)),
                format!("exits: {}", arrows(&it.exits)),
            ]
        };
        draw(&self.tree(), self.loops.iter().map(details))
    }
}
