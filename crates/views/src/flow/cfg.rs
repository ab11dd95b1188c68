//! `cfg`: the basic blocks, why each starts where it does, and the edges between them.

use super::{Flow, FlowBlock, draw, each_flow};
use crate::document::{Functions, listed, paragraphs};
use crate::{Lens, Printout, View};
use limpide_analysis::Dominators;
use limpide_draw::text::{BAD, FAINT, LABEL, paint, printable};
use limpide_draw::{Graph, Node, Shape, Stroke};
use limpide_ir::{Block, Inst, Module};
use serde::Serialize;

#[derive(Serialize)]
pub struct ControlFlow {
    blocks: Vec<BasicBlock>,
}

#[derive(Serialize)]
struct BasicBlock {
    #[serde(flatten)]
    flow: FlowBlock,
    predecessors: Vec<String>,
    /// Why its first instruction is a leader.
    leader: Vec<&'static str>,
    /// For each successor.
    edges: Vec<FlowEdge>,
    reachable: bool,
    /// Whether the function can end here.
    exits: bool,
}

#[derive(Serialize)]
struct FlowEdge {
    to: String,
    /// `true` or `false` after a test.
    when: Option<bool>,
    /// Whether its target dominates its source.
    back: bool,
}

pub fn cfg(lens: Lens, module: &Module) -> Functions<ControlFlow> {
    each_flow(lens, module, |flow| {
        let dominators = Dominators::new(&flow.cfg);
        let cfg = &flow.cfg;
        let mut previous = None;
        let describe = |(block, code)| {
            let last = &flow.func[flow.func.terminator(block)];
            let edge = |&to: &Block| {
                let when = match *last {
                    Inst::Branch {
                        then, otherwise, ..
                    } if then != otherwise => Some(to == then),
                    _ => None,
                };
                Some(FlowEdge {
                    to: flow.label(to)?,
                    when,
                    back: dominators.dominates(to, block),
                })
            };
            BasicBlock {
                flow: flow.describe(block, code),
                predecessors: flow.labels(cfg.predecessors(block).iter().copied()),
                leader: reasons(flow, block, previous.replace(block)),
                edges: cfg.successors(block).iter().filter_map(edge).collect(),
                reachable: cfg.is_reachable(block),
                exits: matches!(last, Inst::Return(_))
                    || cfg
                        .successors(block)
                        .iter()
                        .any(|&to| flow.code[to].is_none()),
            }
        };
        ControlFlow {
            blocks: flow.shown().map(describe).collect(),
        }
    })
}

fn reasons(flow: &Flow, block: Block, previous: Option<Block>) -> Vec<&'static str> {
    let terminator = |block| &flow.func[flow.func.terminator(block)];
    let falls_in = |from| {
        Some(from) == previous && matches!(terminator(from), Inst::Jump(_) | Inst::Branch { .. })
    };
    let is_target = flow
        .cfg
        .predecessors(block)
        .iter()
        .any(|&from| flow.code[from].is_some() && !falls_in(from));
    let position = match previous.map(terminator) {
        None => Some("first instruction"),
        Some(&Inst::Jump(target)) if target == block => None,
        Some(Inst::Return(_) | Inst::Unreachable) => Some("follows an exit"),
        Some(_) => Some("follows a jump"),
    };
    let mut reasons = Vec::from_iter(
        is_target
            .then_some("target of a jump")
            .into_iter()
            .chain(position),
    );
    if reasons.is_empty() && flow.func.blocks[block].name.is_some() {
        reasons.push("has a label");
    }
    reasons
}

impl FlowEdge {
    fn remarks(&self) -> String {
        let words = self
            .when
            .map(|when| when.to_string())
            .into_iter()
            .chain(self.back.then(|| "back edge".into()));
        words.collect::<Vec<_>>().join(", ")
    }
}

impl View for ControlFlow {
    fn printout(&self) -> Printout {
        let blocks = self.blocks.iter().map(|block| {
            let mut text = paint(LABEL, &block.flow.code.label) + ":";
            if !block.leader.is_empty() {
                text += &paint(FAINT, &format!("  leader: {}", block.leader.join(", ")));
            }
            text += &if block.reachable {
                "\n".into()
            } else {
                paint(BAD, "  unreachable") + "\n"
            };
            text.extend(
                block
                    .flow
                    .code
                    .instructions
                    .iter()
                    .map(|line| format!("    {}\n", printable(line))),
            );
            let edge = |edge: &FlowEdge| match edge.remarks() {
                remarks if remarks.is_empty() => edge.to.clone(),
                remarks => format!("{} ({remarks})", edge.to),
            };
            let targets: Vec<_> = block
                .edges
                .iter()
                .map(edge)
                .chain(block.exits.then(|| "exit".into()))
                .collect();
            text + &format!("    {} {}\n", paint(FAINT, "->"), listed(&targets))
        });
        Printout::default().listing(paragraphs(blocks))
    }

    fn graphs(&self) -> Vec<Graph> {
        let mut graph = draw(
            self.blocks
                .iter()
                .map(|block| (&block.flow, block.flow.code.instructions.clone())),
        );
        for (drawn, edge) in graph
            .edges
            .iter_mut()
            .zip(self.blocks.iter().flat_map(|block| &block.edges))
        {
            drawn.label = edge.when.map_or(String::new(), |when| when.to_string());
            if edge.back {
                drawn.stroke = Stroke::Dashed;
                drawn.class = "back".into();
            }
        }
        let [entry, exit] = ["entry", "exit"].map(|name| graph.node(Node::new(Shape::Oval, name)));
        graph.edge(entry, if self.blocks.is_empty() { exit } else { 0 });
        for (index, block) in self.blocks.iter().enumerate() {
            if block.exits {
                graph.edge(index, exit);
            }
            if !block.reachable {
                graph.nodes[index].stroke = Stroke::Dotted;
                graph.nodes[index].class = "unreachable".into();
            }
        }
        vec![graph]
    }
}
