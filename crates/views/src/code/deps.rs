//! `deps`: which instructions of a block must stay in order, and why.
//!
//! Only the nearest dependences are listed, since the others follow from them. All memory counts as one variable.

use super::BlockCode;
use super::operation::{operands, results};
use crate::document::Functions;
use crate::{Lens, Printout, View};
use limpide_analysis::effects_of;
use limpide_draw::text::{LABEL, paint};
use limpide_draw::{Arrangement, Graph, Node, Shape, Stroke, Table};
use limpide_ir::text::Printer;
use limpide_ir::{Block, Effects, Function, Module, Var};
use rustc_hash::FxHashMap;
use serde::Serialize;

#[derive(Serialize)]
pub struct DependenceGraph {
    blocks: Vec<BlockDependences>,
}

#[derive(Serialize)]
struct BlockDependences {
    #[serde(flatten)]
    code: BlockCode,
    /// In the order of `to`.
    edges: Vec<Dependence>,
}

/// Between two instructions, which count from 0.
#[derive(PartialEq, Serialize)]
struct Dependence {
    from: usize,
    to: usize,
    kind: &'static str,
    variable: Option<String>,
}

#[derive(Default)]
struct VariableAccesses {
    last_write: Option<usize>,
    reads_since: Vec<usize>,
}

pub fn dependences(lens: Lens, module: &Module) -> Functions<DependenceGraph> {
    lens.each(module, |func| {
        let printer = Printer::new(module, func);
        let blocks = func
            .layout
            .iter()
            .map(|&block| of_block(lens, module, func, &printer, block));
        DependenceGraph {
            blocks: blocks
                .filter(|block| !block.code.instructions.is_empty())
                .collect(),
        }
    })
}

fn of_block(
    lens: Lens,
    module: &Module,
    func: &Function,
    printer: &Printer,
    block: Block,
) -> BlockDependences {
    let lines = printer.lines(block, false);
    // Memory is the variable `None`.
    let mut accesses: FxHashMap<Option<Var>, VariableAccesses> = FxHashMap::default();
    let mut edges = Vec::new();
    for (to, inst) in lines.iter().map(|line| &func[line.0]).enumerate() {
        let mut depend = |from: usize, kind, var: Option<Var>| {
            let kind = if var.is_some() { kind } else { "memory" };
            let variable = var.map(|it| printer.var(it).into());
            if from != to {
                edges.push(Dependence {
                    from,
                    to,
                    kind,
                    variable,
                });
            }
        };
        let effects = effects_of(inst, module, func.settings.float);
        let writes = effects.are_lasting();
        let reads = operands(inst)
            .into_iter()
            .filter_map(|it| it.as_var().filter(|_| !inst.is_phi()))
            .map(Some);
        for var in reads.chain((!writes && effects.contains(Effects::READS)).then_some(None)) {
            let VariableAccesses {
                last_write,
                reads_since,
            } = accesses.entry(var).or_default();
            if reads_since.last() != Some(&to) {
                for &from in last_write.iter() {
                    depend(from, "data", var);
                }
                reads_since.push(to);
            }
        }
        for var in results(inst)
            .into_iter()
            .map(Some)
            .chain(writes.then_some(None))
        {
            let VariableAccesses {
                last_write,
                reads_since,
            } = accesses.entry(var).or_default();
            for from in reads_since.drain(..) {
                depend(from, "anti", var);
            }
            if let Some(from) = last_write.replace(to) {
                depend(from, "output", var);
            }
        }
    }
    BlockDependences {
        code: BlockCode::new(lens, func, printer.label(block), &lines),
        edges,
    }
}

impl Dependence {
    fn reason(&self) -> String {
        self.variable
            .as_ref()
            .map_or(self.kind.into(), |name| format!("{} {name}", self.kind))
    }
}

impl View for DependenceGraph {
    fn printout(&self) -> Printout {
        Printout::paragraphs(self.blocks.iter().map(|BlockDependences { code, edges }| {
            let mut reasons = vec![Vec::new(); code.instructions.len()];
            for edge in edges.iter() {
                reasons[edge.to].push(format!("{} ({})", edge.from + 1, edge.reason()))
            }
            let mut table = Table::new(["", "instruction", "comes after"])
                .indent(2)
                .numeric([0]);
            for ((number, text), reasons) in (1_usize..).zip(&code.instructions).zip(reasons) {
                table.row([&number.to_string(), text, &reasons.join(", ")]);
            }
            Printout::default()
                .caption(paint(LABEL, &code.label) + ":")
                .table(table)
        }))
    }

    fn graphs(&self) -> Vec<Graph> {
        let graph = |BlockDependences { code, edges }: &BlockDependences| {
            let mut graph = Graph::new(format!("block {}", code.label), Arrangement::Down);
            for (index, text) in code.instructions.iter().enumerate() {
                let id = format!("{}:{index}", code.label);
                graph.node(Node {
                    id,
                    ..Node::new(Shape::Box, format!("{}: {text}", index + 1))
                });
            }
            for dependence in edges {
                let edge = graph.edge(dependence.from, dependence.to);
                edge.label = dependence.reason();
                edge.class = dependence.kind.into();
                edge.stroke = match dependence.kind {
                    "data" => Stroke::Solid,
                    "memory" => Stroke::Dotted,
                    _ => Stroke::Dashed,
                };
            }
            graph
        };
        self.blocks.iter().map(graph).collect()
    }
}
