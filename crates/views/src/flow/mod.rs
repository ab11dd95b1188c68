//! Control flow and dataflow, over the blocks that a reader sees.

mod cfg;
mod dataflow;
mod dominators;
mod lazy;
mod nesting;
mod steps;

pub use cfg::cfg;
pub use dataflow::{available, liveness, reaching};
pub use dominators::{dominators, postdominators};
pub use lazy::lazy_code_motion;
pub use nesting::loops;

use crate::Lens;
use crate::code::BlockCode;
use crate::document::Functions;
use index_vec::{IndexVec, index_vec};
use limpide_analysis::Cfg;
use limpide_draw::{Graph, Node};
use limpide_ir::text::Printer;
use limpide_ir::{Block, Function, Inst, InstId, Module};
use limpide_source::Loc;
use rustc_hash::FxHashMap;
use serde::Serialize;

/// A function cut into the blocks that are shown: its own, or one for each statement.
struct Flow<'a> {
    /// Has the instructions and variables of the original, which `printer` describes.
    func: Function,
    printer: Printer<'a>,
    cfg: Cfg,
    /// The virtual entry, and the exits at which a fragment's outputs are read, have none.
    code: IndexVec<Block, Option<BlockCode>>,
}

/// What the views of this module say of every block.
#[derive(Serialize)]
struct FlowBlock {
    #[serde(flatten)]
    code: BlockCode,
    successors: Vec<String>,
}

impl FlowBlock {
    /// The lines of its box in a drawing.
    fn code_between(&self, top: String, bottom: String) -> Vec<String> {
        let mut lines = vec![top];
        for line in &self.code.instructions {
            lines.push(format!("    {line}"));
        }
        lines.push(bottom);
        lines
    }
}

/// Labels the statements of one block: `L1`, `L1+1`... A numbered line starts anew, from its own number.
struct StatementLabels {
    stem: String,
    count: usize,
}

impl StatementLabels {
    fn new(block: &str) -> StatementLabels {
        StatementLabels {
            stem: block.into(),
            count: 0,
        }
    }

    fn next(&mut self, module: &Module, at: Option<Loc>) -> String {
        let line = at.and_then(|at| module.numbered_lines.get(&at));
        if let Some(line) = line.map(|&line| module.names.text(line))
            && self.count > 0
            && line != self.stem
        {
            *self = StatementLabels::new(&line);
        }
        self.count += 1;
        match self.count {
            1 => self.stem.clone(),
            count => format!("{}+{}", self.stem, count - 1),
        }
    }
}

fn each_flow<T>(lens: Lens, module: &Module, mut view: impl FnMut(&Flow) -> T) -> Functions<T> {
    lens.each(module, |func| view(&Flow::new(lens, module, func)))
}

impl<'a> Flow<'a> {
    fn new(lens: Lens, module: &'a Module, original: &'a Function) -> Flow<'a> {
        let printer = Printer::new(module, original);
        let mut func = original.clone();
        let mut code = index_vec![None; func.blocks.len()];
        for block in std::mem::take(&mut func.layout) {
            let lines = printer.lines(block, false);
            let last = original.terminator(block);
            let is_silent_exit = matches!(original[last], Inst::Return(_))
                && lines.last().is_none_or(|it| it.0 != last);
            let is_virtual = original.blocks[block].name.is_none()
                && match (&lines[..], &original[last]) {
                    ([], _) => true,
                    ([(only, _)], Inst::Jump(to)) => {
                        *only == last && original.layout.starts_with(&[block, *to])
                    }
                    _ => false,
                };
            let together = |one: &(InstId, _), next: &(InstId, _)| {
                !lens.request.per_statement || one.0 == next.0 || original[next.0].is_phi()
            };
            let mut parts: Vec<_> = lines.chunk_by(together).collect();
            parts.resize(parts.len().max(1), &[]);

            // Cutting from the end moves each instruction once.
            let mut cuts: Vec<_> = parts[1..].iter().map(|part| part[0].0).collect();
            if is_silent_exit && !is_virtual {
                cuts.push(last);
            }
            let pieces: Vec<_> = [block]
                .into_iter()
                .chain(cuts.iter().map(|_| func.new_block()))
                .collect();
            for (&first, &piece) in cuts.iter().zip(&pieces[1..]).rev() {
                func.move_tail(first, piece);
            }
            for pair in pieces.windows(2) {
                func.append(pair[0], Inst::Jump(pair[1]), original.loc(last));
            }
            original[last].for_each_successor(|&next| {
                func.rename_predecessor(next, block, pieces[cuts.len()])
            });
            func.layout.extend(&pieces);

            code.resize(func.blocks.len(), None);
            if is_virtual {
                continue;
            }
            let mut labels = StatementLabels::new(printer.label(block));
            for (&piece, part) in pieces.iter().zip(parts) {
                let at = part.first().map(|&(id, _)| original.loc(id));
                let label = labels.next(module, at);
                code[piece] = Some(BlockCode::new(lens, original, &label, part));
            }
        }
        Flow {
            cfg: Cfg::new(&func),
            func,
            printer,
            code,
        }
    }

    fn shown(&self) -> impl Iterator<Item = (Block, &BlockCode)> {
        self.func
            .layout
            .iter()
            .filter_map(|&block| Some((block, self.code[block].as_ref()?)))
    }

    fn label(&self, block: Block) -> Option<String> {
        Some(self.code.get(block)?.as_ref()?.label.clone())
    }

    fn labels(&self, blocks: impl IntoIterator<Item = Block>) -> Vec<String> {
        blocks
            .into_iter()
            .filter_map(|block| self.label(block))
            .collect()
    }

    fn describe(&self, block: Block, code: &BlockCode) -> FlowBlock {
        FlowBlock {
            code: code.clone(),
            successors: self.labels(self.cfg.successors(block).iter().copied()),
        }
    }
}

/// The blocks as boxes, each with its lines, and the edges between them in the order of `successors`.
fn draw<'a>(blocks: impl Iterator<Item = (&'a FlowBlock, Vec<String>)>) -> Graph {
    let mut graph = Graph::default();
    let mut numbers = FxHashMap::default();
    let mut edges = Vec::new();
    for (FlowBlock { code, successors }, lines) in blocks {
        let lines = [format!("{}:", code.label)]
            .into_iter()
            .chain(lines)
            .collect();
        let number = graph.node(Node {
            lines,
            id: code.label.clone(),
            ..Node::default()
        });
        numbers.insert(&code.label, number);
        edges.extend(successors.iter().map(|next| (number, next)));
    }
    for (from, to) in edges
        .into_iter()
        .filter_map(|(from, to)| Some((from, *numbers.get(to)?)))
    {
        graph.edge(from, to);
    }
    graph
}
