//! `lcm`: the four analyses of lazy code motion, and the places that they choose.

use super::dataflow::{Dataflow, MOST_TABLE_BITS, SetNamer, TOO_LARGE, expression_names};
use super::{Flow, FlowBlock, draw};
use crate::code::BlockCode;
use crate::document::{Functions, braced, listed};
use crate::{Lens, Printout, View};
use index_vec::index_vec;
use limpide_analysis::BitMatrix;
use limpide_analysis::lazy::{LazyCodeMotion, MotionGraph, NodeOrigin};
use limpide_draw::text::LABEL;
use limpide_draw::{Cell, Graph, Table};
use limpide_ir::{Block, Function, InstId, Module};
use rustc_hash::FxHashMap;
use serde::Serialize;

/// The name of each problem and what it asks, in the order in which they are solved.
const PROBLEMS: [(&str, &str); 4] = [
    (
        "anticipated",
        "Every path from here computes it. Backward, by intersection: gen is what the block uses.",
    ),
    (
        "available",
        "Every path to here has anticipated it. Forward, by intersection: gen = anticipated.in − kill.",
    ),
    (
        "postponable",
        "No path from an earliest block has used it. Forward, by intersection: gen = earliest − use, kill = use, \
         where earliest = anticipated.in − available.in.",
    ),
    (
        "used",
        "Some path from here reads its temporary. Backward, by union: gen = use − latest, kill = latest, \
         where latest is the earliest or postponable that the block uses, or that is neither in some successor.",
    ),
];
const PLACEMENT: &str = "insert = latest ∩ used.out is computed into a temporary, \
                         which the block reads for replace = use − (latest − used.out).";

#[derive(Default, Serialize)]
pub struct CodeMotion {
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
    blocks: Vec<Placement>,
    analyses: Vec<MotionAnalysis>,
}

#[derive(Serialize)]
struct MotionAnalysis {
    name: &'static str,
    meaning: &'static str,
    #[serde(flatten)]
    sets: Dataflow,
}

#[derive(Serialize)]
struct Placement {
    #[serde(flatten)]
    flow: FlowBlock,
    earliest: Vec<String>,
    latest: Vec<String>,
    insert: Vec<String>,
    replace: Vec<String>,
}

pub fn lazy_code_motion(lens: Lens, module: &Module) -> Functions<CodeMotion> {
    lens.each(module, |func| {
        let flow = Flow::new(lens, module, func);
        let graph = MotionGraph::new(&flow.func, module);
        let table_bits = graph.func.blocks.len() * graph.expressions.first.len();
        if table_bits * LazyCodeMotion::TABLE_COUNT > MOST_TABLE_BITS {
            return CodeMotion {
                note: Some(TOO_LARGE),
                ..CodeMotion::default()
            };
        }
        let flow = flow_of_graph(lens, func, flow, &graph);
        watch(lens, module, &flow, &graph)
    })
}

/// Names the blocks that the graph has added: `L1+2` starts two lines into `L1`, and `L1→L3` lies on that edge.
fn flow_of_graph<'a>(
    lens: Lens,
    original: &Function,
    flow: Flow<'a>,
    graph: &MotionGraph,
) -> Flow<'a> {
    let mut lines_of: FxHashMap<InstId, Vec<(InstId, String)>> = FxHashMap::default();
    for &block in &original.layout {
        for line in flow.printer.lines(block, false) {
            lines_of.entry(line.0).or_default().push(line);
        }
    }
    let name = |block: Block, unnamed: &str| flow.label(block).unwrap_or_else(|| unnamed.into());
    let mut code = index_vec![None; graph.func.blocks.len()];
    let mut lines_before = 0;
    for &block in &graph.func.layout {
        let own = graph
            .func
            .insts(block)
            .filter_map(|id| lines_of.remove(&id));
        let lines: Vec<_> = own.flatten().collect();
        let label = match graph.origins[block] {
            NodeOrigin::Start => {
                lines_before = 0;
                flow.label(block)
            }
            NodeOrigin::Rest(whole) => Some(format!("{}+{lines_before}", name(whole, "entry"))),
            NodeOrigin::Edge { source, target } => Some(format!(
                "{}→{}",
                name(source, "entry"),
                name(target, "exit")
            )),
        };
        lines_before += lines.len();
        code[block] = label.map(|label| BlockCode::new(lens, original, &label, &lines));
    }
    Flow {
        func: graph.func.clone(),
        cfg: graph.cfg.clone(),
        printer: flow.printer,
        code,
    }
}

fn watch(lens: Lens, module: &Module, flow: &Flow, graph: &MotionGraph) -> CodeMotion {
    let names = expression_names(flow, &graph.expressions);
    let mut namers = PROBLEMS.map(|_| SetNamer::sorting(lens, flow, names.clone()));
    let motion = LazyCodeMotion::new(graph, module, |problem, step| {
        namers[problem as usize].step(step);
    });

    let mut view = CodeMotion::default();
    for (block, code) in flow.shown() {
        let set = |sets: &BitMatrix| namers[0].set(sets.row(block).ones());
        view.blocks.push(Placement {
            flow: flow.describe(block, code),
            earliest: set(&motion.earliest),
            latest: set(&motion.latest),
            insert: set(&motion.inserted),
            replace: set(&motion.replaced),
        });
    }
    let solved = [
        &motion.anticipated,
        &motion.available,
        &motion.postponable,
        &motion.used,
    ];
    for ((namer, it), (name, meaning)) in namers.into_iter().zip(solved).zip(PROBLEMS) {
        let note = "This function is large: kill lists only what holds at one end of the block.";
        let sets = namer.finish((&it.problem, &it.solution), note, |_, _| [true; 2]);
        view.analyses.push(MotionAnalysis {
            name,
            meaning,
            sets,
        });
    }
    view
}

impl CodeMotion {
    fn blocks_printout(&self) -> Printout {
        let mut table = Table::new(["block", "goes to", "code"]);
        for Placement { flow, .. } in &self.blocks {
            let mut lines = flow.code.instructions.iter();
            table.row([
                Cell::styled(LABEL, &flow.code.label),
                listed(&flow.successors).into(),
                lines.next().cloned().unwrap_or_default().into(),
            ]);
            for line in lines {
                table.row([Cell::default(), Cell::default(), line.into()]);
            }
        }
        Printout::default().table(table)
    }

    fn placement_printout(&self) -> Printout {
        if self.blocks.is_empty() {
            return Printout::default();
        }
        let mut table = Table::new(["block", "earliest", "latest", "insert", "replace"]);
        for it in &self.blocks {
            let label = Cell::styled(LABEL, &it.flow.code.label);
            let sets = [&it.earliest, &it.latest, &it.insert, &it.replace].map(braced);
            table.row([label].into_iter().chain(sets.map(Cell::from)));
        }
        let heading = Printout::default().heading("placement");
        heading.aside(PLACEMENT).table(table)
    }
}

impl View for CodeMotion {
    fn printout(&self) -> Printout {
        let mut parts = vec![Printout::note(self.note), self.blocks_printout()];
        for analysis in &self.analyses {
            let heading = Printout::default().heading(analysis.name);
            let introduction = heading.aside(analysis.meaning);
            parts.push(introduction.then(analysis.sets.printout()));
        }
        parts.push(self.placement_printout());
        Printout::paragraphs(parts)
    }

    fn graphs(&self) -> Vec<Graph> {
        vec![draw(self.blocks.iter().map(|it| {
            let top = format!("earliest {}", braced(&it.earliest));
            let bottom = format!("latest   {}", braced(&it.latest));
            (&it.flow, it.flow.code_between(top, bottom))
        }))]
    }
}
