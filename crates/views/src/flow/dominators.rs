//! `dominators` and `postdominators`: the tree, the frontiers, and the sets as the iterative algorithm finds them.

use super::nesting::{draw, start, tree_of};
use super::steps::SolverSteps;
use super::{Flow, each_flow};
use crate::document::{Functions, listed};
use crate::tree::Tree;
use crate::{At, Lens, Printout, View};
use limpide_analysis::dataflow::{Direction, Meet, Problem};
use limpide_analysis::{Cfg, Dominators};
use limpide_draw::{Graph, Table};
use limpide_ir::{Block, Module};
use serde::Serialize;

/// The root of the post-dominator tree.
const EXIT: &str = "exit";
/// The sets of a function with more blocks are not listed, since they grow with the square of that number.
const MOST_BLOCKS_IN_STEPS: usize = 4096;

#[derive(Serialize)]
pub struct DominatorTree {
    /// In a preorder of the tree.
    blocks: Vec<Dominated>,
    /// The blocks that the entry does not reach, or that do not reach the exit.
    unreachable: Vec<String>,
    #[serde(flatten)]
    steps: SolverSteps,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
    #[serde(skip)]
    direction: Direction,
}

#[derive(Serialize)]
struct Dominated {
    label: String,
    at: Option<At>,
    /// The immediate dominator.
    idom: Option<String>,
    frontier: Vec<String>,
}

pub fn dominators(lens: Lens, module: &Module) -> Functions<DominatorTree> {
    each_flow(lens, module, |flow| {
        DominatorTree::new(lens, flow, &flow.cfg, Direction::Forward)
    })
}

pub fn postdominators(lens: Lens, module: &Module) -> Functions<DominatorTree> {
    each_flow(lens, module, |flow| {
        let mut exits = flow.func.layout.clone();
        exits.retain(|&block| flow.cfg.successors(block).is_empty());
        DominatorTree::new(lens, flow, &flow.cfg.reversed(&exits), Direction::Backward)
    })
}

impl DominatorTree {
    /// `cfg` is that of `flow`, or its reverse.
    fn new(lens: Lens, flow: &Flow, cfg: &Cfg, direction: Direction) -> DominatorTree {
        let tree = Dominators::new(cfg);
        let frontiers = tree.frontiers(cfg);
        let mut blocks = Vec::new();
        let root = (direction == Direction::Backward).then(|| EXIT.to_owned());
        if let Some(label) = root.clone() {
            blocks.push(Dominated {
                label,
                at: None,
                idom: None,
                frontier: Vec::new(),
            });
        }
        for &block in tree.preorder() {
            let Some(label) = flow.label(block) else {
                continue;
            };
            let idom = tree.parent(block).and_then(|parent| flow.label(parent));
            blocks.push(Dominated {
                label,
                at: start(flow, block),
                idom: idom.or(root.clone()),
                frontier: flow.labels(frontiers[block].iter().copied()),
            });
        }
        let mut unreachable = flow.func.layout.clone();
        unreachable.retain(|&block| !cfg.is_reachable(block));
        let mut view = DominatorTree {
            blocks,
            unreachable: flow.labels(unreachable),
            steps: SolverSteps::default(),
            note: None,
            direction,
        };
        if lens.request.steps && flow.func.layout.len() > MOST_BLOCKS_IN_STEPS {
            view.note = Some("This function is too large for its sets to be listed.");
        } else if lens.request.steps {
            view.steps = solve(flow, cfg, direction);
        }
        view
    }

    fn tree(&self) -> Tree {
        tree_of(self.blocks.iter().map(|block| (&block.label, &block.idom)))
    }
}

/// Dominance as a dataflow problem: a block is dominated by itself, and by what dominates all its predecessors.
///
/// The compiler finds the same tree in a quicker way, whose steps nobody works by hand.
fn solve(flow: &Flow, cfg: &Cfg, direction: Direction) -> SolverSteps {
    let shown: Vec<Block> = flow.shown().map(|(block, _)| block).collect();
    let mut problem = Problem::new(&flow.func, direction, Meet::Intersection, shown.len());
    for (fact, &block) in shown.iter().enumerate() {
        problem.generated.insert(block, fact);
    }
    let labels = flow.labels(shown);
    let mut steps = SolverSteps::default();
    problem.solve_in_steps(&flow.func, &flow.cfg, |step| {
        if cfg.is_reachable(step.block) {
            steps.record(flow, step, |set| {
                set.ones().map(|fact| labels[fact].clone()).collect()
            });
        }
    });
    steps
}

impl View for DominatorTree {
    fn printout(&self) -> Printout {
        let (header, set, stranded) = match self.direction {
            Direction::Forward => (
                ["block", "immediate dominator", "frontier"],
                "A block's dominators are its out: itself, and those common to all its predecessors.",
                "unreachable",
            ),
            Direction::Backward => (
                ["block", "immediate post-dominator", "control dependent on"],
                "A block's post-dominators are its in: itself, and those common to all its successors.",
                "never reach the exit",
            ),
        };
        let mut steps = Printout::default();
        if let Some(note) = self.note {
            steps = steps.aside(note);
        } else if !self.steps.is_empty() {
            steps = steps.aside(set).then(self.steps.printout());
        }
        let mut table = Table::new(header);
        for (branch, block) in self.tree().branches().zip(&self.blocks) {
            table.row([
                branch + &block.label,
                listed(block.idom.as_slice()),
                listed(&block.frontier),
            ]);
        }
        let mut tree = Printout::default().table(table);
        if !self.unreachable.is_empty() {
            tree = tree.line(format!("{stranded}: {}", listed(&self.unreachable)));
        }
        Printout::paragraphs([steps, tree])
    }

    fn graphs(&self) -> Vec<Graph> {
        let details = |block: &Dominated| match block.frontier[..] {
            [] => Vec::new(),
            _ => vec![format!("frontier: {}", listed(&block.frontier))],
        };
        draw(&self.tree(), self.blocks.iter().map(details))
    }
}
