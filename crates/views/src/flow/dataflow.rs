//! `liveness`, `reaching` and `available`: the sets of each block, and the solver's steps towards them.
//!
//! The tables grow with the product of blocks and facts, so a large function lists only the facts that matter in each
//! place, and a huge one none. The view says when that happens.

use super::steps::SolverSteps;
use super::{Flow, FlowBlock, draw, each_flow};
use crate::document::{Functions, braced};
use crate::lens::place;
use crate::{At, Lens, Printout, View};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::dataflow::{Problem, Solution, Step};
use limpide_analysis::{Assignments, Available, BitRow, Expressions, Liveness, Reaching};
use limpide_draw::text::{FAINT, LABEL};
use limpide_draw::{Cell, Graph, Table};
use limpide_ir::{Block, Function, GlobalId, Module};
use serde::Serialize;

/// For one function: how many members its sets may list before they are abridged, and at most.
const FULL_MEMBERS: usize = 200_000;
const MOST_MEMBERS: usize = 8_000_000;
pub(super) const MOST_TABLE_BITS: usize = 1 << 30;
pub(super) const TOO_LARGE: &str = "This function is too large for its sets to be listed.";
/// Longer sets go on lines of their own.
const WIDEST_SET: usize = 40;

#[derive(Default, Serialize)]
pub struct Dataflow {
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    definitions: Vec<ShownDefinition>,
    blocks: Vec<BlockSets>,
    #[serde(flatten)]
    steps: SolverSteps,
}

#[derive(Serialize)]
struct ShownDefinition {
    name: String,
    variable: String,
    instruction: String,
    block: Option<String>,
    at: Option<At>,
}

#[derive(Serialize)]
struct BlockSets {
    #[serde(flatten)]
    flow: FlowBlock,
    #[serde(rename = "gen")]
    generated: Vec<String>,
    kill: Vec<String>,
    #[serde(flatten)]
    live_names: Option<UseAndDef>,
    #[serde(rename = "in")]
    ins: Vec<String>,
    #[serde(rename = "out")]
    outs: Vec<String>,
}

/// What books call the gen and kill of liveness.
#[derive(Serialize)]
struct UseAndDef {
    #[serde(rename = "use")]
    used: Vec<String>,
    def: Vec<String>,
}

/// Turns the solver's bits into names.
pub(super) struct SetNamer<'a> {
    flow: &'a Flow<'a>,
    facts: Vec<String>,
    /// Whether sets are in alphabetical order, and not in that of their bits.
    sorts: bool,
    wants_steps: bool,
    view: Dataflow,
}

impl<'a> SetNamer<'a> {
    /// Fails with the view to show if the problem is too large to solve.
    fn new(
        lens: Lens,
        flow: &'a Flow,
        facts: Vec<String>,
        sorts: bool,
    ) -> Result<SetNamer<'a>, Dataflow> {
        if flow.func.blocks.len() * facts.len() > MOST_TABLE_BITS {
            return Err(Dataflow {
                note: Some(TOO_LARGE),
                ..Dataflow::default()
            });
        }
        Ok(SetNamer {
            sorts,
            ..SetNamer::sorting(lens, flow, facts)
        })
    }

    /// For a problem that is known to be small enough.
    pub(super) fn sorting(lens: Lens, flow: &'a Flow, facts: Vec<String>) -> SetNamer<'a> {
        SetNamer {
            flow,
            facts,
            sorts: true,
            wants_steps: lens.request.steps,
            view: Dataflow::default(),
        }
    }

    pub(super) fn set(&self, bits: impl Iterator<Item = usize>) -> Vec<String> {
        let mut members: Vec<_> = bits.map(|bit| self.facts[bit].clone()).collect();
        if self.sorts {
            members.sort();
        }
        members
    }

    pub(super) fn step(&mut self, step: Step) {
        if self.wants_steps {
            let mut steps = std::mem::take(&mut self.view.steps);
            steps.record(self.flow, step, |row| self.set(row.ones()));
            self.view.steps = steps;
        }
    }

    /// `abridgement` describes `matters`, which says whether a fact is worth listing at the top and at the bottom of a
    /// block of a large function.
    pub(super) fn finish(
        mut self,
        (problem, solution): (&Problem, &Solution),
        abridgement: &'static str,
        matters: impl Fn(Block, usize) -> [bool; 2],
    ) -> Dataflow {
        let rows = |block| {
            [
                &problem.generated,
                &problem.killed,
                &solution.ins,
                &solution.outs,
            ]
            .map(|it| it.row(block))
        };
        let size = |row: BitRow| {
            row.words()
                .iter()
                .map(|word| word.count_ones() as usize)
                .sum::<usize>()
        };
        let is_full = self
            .flow
            .shown()
            .flat_map(|(block, _)| rows(block))
            .map(size)
            .sum::<usize>()
            <= FULL_MEMBERS;
        self.view.note = (!is_full).then_some(abridgement);
        let mut total = 0;
        for (block, code) in self.flow.shown() {
            let [generated, killed, ins, outs] = rows(block);
            let is_listed = |bit, side: usize| {
                is_full || self.flow.cfg.is_reachable(block) && matters(block, bit)[side]
            };
            let has_effect = |&bit: &usize| {
                is_full || ins.contains(bit) != outs.contains(bit) && is_listed(bit, 0)
            };
            let sets = BlockSets {
                flow: self.flow.describe(block, code),
                generated: self.set(generated.ones()),
                kill: self.set(killed.ones().filter(has_effect)),
                live_names: None,
                ins: self.set(ins.ones().filter(|&bit| is_listed(bit, 0))),
                outs: self.set(outs.ones().filter(|&bit| is_listed(bit, 1))),
            };
            total += sets.kill.len() + sets.ins.len() + sets.outs.len();
            if total > MOST_MEMBERS {
                self.view.note = Some(
                    "This function is so large that its sets are abridged, and only its first blocks listed.",
                );
                break;
            }
            self.view.blocks.push(sets);
        }
        self.view
    }
}

pub fn liveness(lens: Lens, module: &Module) -> Functions<Dataflow> {
    each_flow(lens, module, |flow| {
        let names = flow
            .func
            .vars
            .indices()
            .map(|var| flow.printer.var(var).into())
            .collect();
        let solve = |mut builder: SetNamer| {
            let it = Liveness::in_steps(&flow.func, &flow.cfg, |step| builder.step(step));
            let note =
                "This function is large: kill lists only what is live at one end of the block.";
            let mut view = builder.finish((&it.problem, &it.solution), note, |_, _| [true; 2]);
            for block in &mut view.blocks {
                block.live_names = Some(UseAndDef {
                    used: block.generated.clone(),
                    def: block.kill.clone(),
                });
            }
            view
        };
        SetNamer::new(lens, flow, names, true).map_or_else(|refusal| refusal, solve)
    })
}

pub(super) fn expression_names(flow: &Flow, expressions: &Expressions) -> Vec<String> {
    let firsts = expressions.first.iter();
    firsts
        .map(|&id| flow.printer.expression(&flow.func[id]))
        .collect()
}

pub fn available(lens: Lens, module: &Module) -> Functions<Dataflow> {
    each_flow(lens, module, |flow| {
        let expressions = Expressions::new(&flow.func, 1);
        let names = expression_names(flow, &expressions);
        let solve = |mut builder: SetNamer| {
            let it = Available::new(&flow.func, &flow.cfg, expressions, |step| {
                builder.step(step)
            });
            let note = "This function is large: kill lists only what is available at one end of the block.";
            builder.finish((&it.problem, &it.solution), note, |_, _| [true; 2])
        };
        SetNamer::new(lens, flow, names, true).map_or_else(|refusal| refusal, solve)
    })
}

/// Assignments are numbered through the whole file, so a number means the same with `--function` and without.
pub fn reaching(lens: Lens, module: &Module) -> Functions<Dataflow> {
    let mut firsts: IndexVec<GlobalId, usize> = index_vec![0; module.globals.len()];
    module
        .functions
        .iter()
        .filter(|func| !lens.is_system(func.at))
        .fold(1, |first, func: &Function| {
            firsts[func.global] = first;
            first + Assignments::all(func).list.len()
        });
    each_flow(lens, module, |flow| {
        let func = &flow.func;
        let assignments = Assignments::all(&flow.func);
        let names = (firsts[func.global]..)
            .take(assignments.list.len())
            .map(|number| format!("d{number}"))
            .collect();
        let solve = |mut builder: SetNamer| {
            let definition = |(assignment, name): (&limpide_analysis::Assignment, &String)| {
                let id = assignment.inst?;
                let variable = flow.printer.var(assignment.var).into();
                let instruction = flow.printer.detached(&func[id]);
                let block = flow.label(func.block_of(id)?);
                Some(ShownDefinition {
                    name: name.clone(),
                    variable,
                    instruction,
                    block,
                    at: lens.at(func.loc(id)),
                })
            };
            builder.view.definitions = assignments
                .list
                .iter()
                .zip(&builder.facts)
                .filter_map(definition)
                .collect();
            let it = Reaching::new(func, &flow.cfg, assignments, |step| builder.step(step));
            let live = Liveness::new(func, &flow.cfg);
            let note = "This function is large: in, out and kill list only the definitions of variables that are live.";
            builder.finish((&it.problem, &it.solution), note, |block, bit| {
                let var = it.assignments.list[bit].var;
                [live.is_live_in(block, var), live.is_live_out(block, var)]
            })
        };
        SetNamer::new(lens, flow, names, false).map_or_else(|refusal| refusal, solve)
    })
}

impl Dataflow {
    fn definitions_printout(&self) -> Printout {
        let mut table = Table::new(["definition", "block", "instruction", "at"]);
        for ShownDefinition {
            name,
            instruction,
            block,
            at,
            ..
        } in &self.definitions
        {
            let block = Cell::styled(LABEL, block.as_deref().unwrap_or_default());
            table.row([
                name.into(),
                block,
                instruction.into(),
                Cell::styled(FAINT, place(at)),
            ]);
        }
        Printout::default().bare_table(table)
    }

    fn sets_printout(&self) -> Printout {
        let names = if self.blocks.iter().any(|block| block.live_names.is_some()) {
            ["gen (use)", "kill (def)", "in", "out"]
        } else {
            ["gen", "kill", "in", "out"]
        };
        let mut table = Table::new(["block"].into_iter().chain(names));
        for block in &self.blocks {
            let label = Cell::styled(LABEL, &block.flow.code.label);
            let sets = [&block.generated, &block.kill, &block.ins, &block.outs].map(braced);
            table.row([label].into_iter().chain(sets.map(Cell::from)));
        }
        let mut sets = table.rows.iter().flat_map(|row| &row[1..]);
        if !sets.any(|set| set.text.len() > WIDEST_SET) {
            return Printout::default().table(table);
        }
        let mut tall = Table::default();
        for row in &table.rows {
            let mut label = row[0].clone();
            for (name, set) in names.into_iter().zip(&row[1..]) {
                tall.row([std::mem::take(&mut label), name.into(), set.clone()]);
            }
        }
        Printout::default().recast_table(table, tall.to_string())
    }
}

impl View for Dataflow {
    fn printout(&self) -> Printout {
        Printout::paragraphs([
            Printout::note(self.note),
            self.definitions_printout(),
            self.steps.printout(),
            self.sets_printout(),
        ])
    }

    fn graphs(&self) -> Vec<Graph> {
        vec![draw(self.blocks.iter().map(|it| {
            let top = format!("in  {}", braced(&it.ins));
            let bottom = format!("out {}", braced(&it.outs));
            (&it.flow, it.flow.code_between(top, bottom))
        }))]
    }
}
