//! `dag`: the values of a block as a graph, in which an expression that is computed twice is one node.
//!
//! Two expressions are equal if `local-cse` takes them to be, once each variable is replaced by the node that it holds.

use super::operation::{operands, operator, results};
use crate::document::Functions;
use crate::{At, Lens, Printout, View};
use limpide_analysis::Expression;
use limpide_draw::text::{LABEL, NOTABLE, paint};
use limpide_draw::{Arrangement, Cell, Graph, Shape, Table};
use limpide_ir::text::Printer;
use limpide_ir::{Block, Function, Inst, Module, Operand, Var};
use rustc_hash::FxHashMap;
use serde::Serialize;

#[derive(Serialize)]
pub struct Dags {
    blocks: Vec<Dag>,
}

#[derive(Serialize)]
struct Dag {
    label: String,
    /// Each comes after its operands.
    nodes: Vec<DagNode>,
}

#[derive(Default, Serialize)]
struct DagNode {
    /// An operator, a constant, or a variable for the value that it has on entry.
    label: String,
    operands: Vec<usize>,
    /// The variables that hold it at the end of the block.
    names: Vec<String>,
    /// How often the block computes it.
    computed: u32,
    at: Option<At>,
}

pub fn dags(lens: Lens, module: &Module) -> Functions<Dags> {
    lens.each(module, |func| {
        let printer = Printer::new(module, func);
        let dags = func
            .layout
            .iter()
            .map(|&block| dag(lens, func, &printer, block));
        Dags {
            blocks: dags.filter(|dag| !dag.nodes.is_empty()).collect(),
        }
    })
}

fn dag(lens: Lens, func: &Function, printer: &Printer, block: Block) -> Dag {
    let mut nodes: Vec<DagNode> = Vec::new();
    let mut holders: FxHashMap<Operand, usize> = FxHashMap::default();
    // A load is known together with the number of writes before it.
    let mut known = FxHashMap::default();
    let mut writes = 0;
    let mut assigned = Vec::new();
    let mut lines = printer.lines(block, false);
    lines.dedup_by_key(|line| line.0);
    for (id, inst) in lines
        .iter()
        .map(|line| (line.0, &func[line.0]))
        .filter(|it| !matches!(it.1, Inst::Jump(_)))
    {
        let node_of = |operand| {
            let leaf = || DagNode {
                label: printer.operand(operand),
                ..DagNode::default()
            };
            *holders
                .entry(operand)
                .or_insert_with(|| add(&mut nodes, leaf()))
        };
        let operands: Vec<_> = operands(inst).into_iter().map(node_of).collect();
        let node = if let Inst::Copy { .. } = inst {
            operands[0]
        } else {
            let mut numbered = inst.clone();
            let mut numbers = operands.iter();
            numbered.for_each_operand_mut(|it| {
                *it = numbers.next().map_or(*it, |&node| Var::new(node).into())
            });
            let key = Expression::of(func, &numbered)
                .map(|it| (it, matches!(inst, Inst::Load { .. }).then_some(writes)));
            let prefix = if let Inst::Branch { .. } = inst {
                "if "
            } else {
                ""
            };
            let label = format!("{prefix}{}", operator(printer, inst));
            let new = || {
                add(
                    &mut nodes,
                    DagNode {
                        label,
                        operands,
                        at: lens.at(func.loc(id)),
                        ..DagNode::default()
                    },
                )
            };
            let node = match key {
                Some(key) => *known.entry(key).or_insert_with(new),
                None => new(),
            };
            nodes[node].computed += 1;
            node
        };
        writes += u32::from(limpide_analysis::kills_loads(func, inst));
        let results = results(inst);
        for (index, &var) in results.iter().enumerate() {
            let part = || DagNode {
                label: format!("result {index}"),
                operands: vec![node],
                ..DagNode::default()
            };
            holders.insert(
                var.into(),
                if results.len() == 1 {
                    node
                } else {
                    add(&mut nodes, part())
                },
            );
            assigned.push(var);
        }
    }
    for var in assigned {
        if let Some(node) = holders.remove(&var.into()) {
            nodes[node].names.push(printer.var(var).into());
        }
    }
    Dag {
        label: printer.label(block).into(),
        nodes,
    }
}

fn add(nodes: &mut Vec<DagNode>, node: DagNode) -> usize {
    nodes.push(node);
    nodes.len() - 1
}

impl View for Dags {
    fn printout(&self) -> Printout {
        Printout::paragraphs(self.blocks.iter().map(|dag| {
            let mut table = Table::new(["node", "value", "held by"]).indent(2);
            for (index, node) in dag.nodes.iter().enumerate() {
                let operands: String = node
                    .operands
                    .iter()
                    .map(|operand| format!(" n{operand}"))
                    .collect();
                let shared = if node.computed > 1 {
                    format!("computed {} times", node.computed)
                } else {
                    String::new()
                };
                let cells = [
                    format!("n{index}"),
                    format!("{}{operands}", node.label),
                    node.names.join(", "),
                ];
                table.row(
                    cells
                        .map(Cell::from)
                        .into_iter()
                        .chain([Cell::styled(NOTABLE, shared)]),
                );
            }
            Printout::default()
                .caption(paint(LABEL, &dag.label) + ":")
                .table(table)
        }))
    }

    fn graphs(&self) -> Vec<Graph> {
        let graph = |dag: &Dag| {
            let mut graph = Graph::new(format!("block {}", dag.label), Arrangement::Down);
            for (index, node) in dag.nodes.iter().enumerate() {
                let shape = if node.operands.is_empty() {
                    Shape::Plain
                } else {
                    Shape::Oval
                };
                let names = (!node.names.is_empty()).then(|| node.names.join(", "));
                let lines = [node.label.clone()].into_iter().chain(names).collect();
                let id = format!("{}:{index}", dag.label);
                let colour = (node.computed > 1).then_some(2);
                graph.node(limpide_draw::Node {
                    lines,
                    shape,
                    colour,
                    id,
                    ..Default::default()
                });
                for (place, &operand) in (1..).zip(&node.operands) {
                    graph.edge(index, operand).label = if node.operands.len() > 1 {
                        format!("{place}")
                    } else {
                        String::new()
                    };
                }
            }
            graph
        };
        self.blocks.iter().map(graph).collect()
    }
}
