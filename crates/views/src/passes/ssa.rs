//! `ssa`: the code just after SSA construction, and the steps that led there.

use super::dead_phis;
use crate::code::{Listing, listing};
use crate::document::Functions;
use crate::{Chosen, Lens, Printout, View};
use limpide_draw::text::{FAINT, LABEL};
use limpide_draw::{Cell, Table};
use limpide_ir::text::Printer;
use limpide_ir::{Fragment, Function, GlobalId, Module};
use limpide_opt::{Observer, Pass, SsaStep};
use serde::Serialize;

/// Watches a run of the `ssa` pass.
pub struct SsaWatcher {
    chosen: Chosen,
    pending: Vec<SsaStep>,
    finished: Vec<(GlobalId, SsaConstruction)>,
    /// `None` unless they are wanted.
    dead_phis: Option<Vec<DeadPhi>>,
}

/// A phi that the dominance frontiers call for, and that nothing would read.
#[derive(Serialize)]
struct DeadPhi {
    function: String,
    variable: String,
    block: String,
}

#[derive(Serialize)]
pub struct Ssa {
    #[serde(flatten)]
    code: Listing,
    #[serde(skip_serializing_if = "Option::is_none")]
    construction: Option<Functions<SsaConstruction>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    dead_phis: Vec<DeadPhi>,
}

#[derive(Serialize)]
struct SsaConstruction {
    steps: Vec<ShownStep>,
}

#[derive(Serialize)]
struct ShownStep {
    block: String,
    event: &'static str,
    detail: String,
    /// The result of the phi that is placed or removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    phi: Option<String>,
}

impl SsaWatcher {
    pub fn new(lens: Lens, module: &Module) -> SsaWatcher {
        SsaWatcher {
            chosen: lens.chosen(module),
            dead_phis: lens.request.as_written.then(Vec::new),
            pending: Vec::new(),
            finished: Vec::new(),
        }
    }

    /// `module` is the result of the run.
    pub fn view(self, lens: Lens, module: &Module) -> Ssa {
        let construction = self
            .finished
            .into_iter()
            .map(|(id, steps)| lens.named(module, id, steps));
        Ssa {
            code: listing(lens, module),
            construction: lens.request.steps.then(|| construction.collect()),
            dead_phis: self.dead_phis.unwrap_or_default(),
        }
    }
}

impl Observer for SsaWatcher {
    fn before_pass(&mut self, pass: &Pass, func: &Function, module: &Module) {
        let Some(all) = &mut self.dead_phis else {
            return;
        };
        if pass.name != "ssa" || !self.chosen.contains(func.global) {
            return;
        }
        let printer = Printer::new(module, func);
        for (variable, block) in dead_phis::find(func) {
            all.push(DeadPhi {
                function: module.name_of(func.global).into(),
                variable: printer.var(variable).into(),
                block: printer.label(block).into(),
            });
        }
    }

    fn ssa_step(&mut self, step: SsaStep, func: &Function, _: &Module) {
        if self.chosen.contains(func.global) {
            self.pending.push(step);
        }
    }

    /// The steps are named only now, so that their names are those of the finished code.
    fn after_pass(&mut self, _: &Pass, func: &Function, module: &Module) {
        if self.pending.is_empty() {
            return;
        }
        let printer = Printer::new(module, func);
        let describe = |step| {
            let (block, event, detail) = match step {
                SsaStep::Filled(block) => (block, "filled", "its instructions are renamed".into()),
                SsaStep::Sealed(block) => {
                    (block, "sealed", "all its predecessors are filled".into())
                }
                SsaStep::PhiPlaced {
                    block,
                    variable,
                    phi,
                    incomplete,
                } => {
                    let name = func.vars[variable]
                        .name
                        .map_or("a temporary".into(), |name| module.names.text(name));
                    let (event, when) = match incomplete {
                        true => ("incomplete phi", "; its inputs wait for the seal"),
                        false => ("phi", ""),
                    };
                    (
                        block,
                        event,
                        format!("for {name}, as {}{when}", printer.var(phi)),
                    )
                }
                SsaStep::TrivialPhiRemoved { block, phi, value } => (
                    block,
                    "trivial phi removed",
                    format!("{} is always {}", printer.var(phi), printer.operand(value)),
                ),
            };
            let phi = match step {
                SsaStep::PhiPlaced { phi, .. } | SsaStep::TrivialPhiRemoved { phi, .. } => {
                    Some(printer.var(phi).into())
                }
                _ => None,
            };
            ShownStep {
                block: printer.label(block).into(),
                event,
                detail,
                phi,
            }
        };
        self.finished.push((
            func.global,
            SsaConstruction {
                steps: self.pending.drain(..).map(describe).collect(),
            },
        ));
    }
}

impl View for SsaConstruction {
    fn printout(&self) -> Printout {
        let mut table = Table::new(["step", "block", "event"]).numeric([0]);
        for (
            number,
            ShownStep {
                block,
                event,
                detail,
                ..
            },
        ) in (1_usize..).zip(&self.steps)
        {
            let style = if event.contains("phi") {
                Default::default()
            } else {
                FAINT
            };
            table.row([
                number.into(),
                Cell::styled(LABEL, block),
                event.into(),
                Cell::styled(style, detail),
            ]);
        }
        Printout::default().table(table)
    }
}

impl Ssa {
    /// As comments, so that the text still compiles.
    fn dead_phis_printout(&self) -> Printout {
        let mut printout = Printout::default();
        if !self.dead_phis.is_empty() {
            printout = printout.aside(
                "// The dominance frontiers also call for these phis, which nothing would read:",
            );
        }
        let in_one_block = |one: &DeadPhi, next: &DeadPhi| {
            one.function == next.function && one.block == next.block
        };
        for phis in self.dead_phis.chunk_by(in_one_block) {
            let DeadPhi {
                function, block, ..
            } = &phis[0];
            let variables: Vec<&str> = phis.iter().map(|phi| &*phi.variable).collect();
            let mut line = format!("//   for {} at {block}", variables.join(", "));
            if function != Fragment::NAME {
                line += &format!(" in {function}");
            }
            printout = printout.aside(&line);
        }
        printout
    }
}

impl View for Ssa {
    fn printout(&self) -> Printout {
        let steps = self.construction.as_ref().map(View::printout);
        Printout::paragraphs([
            steps.unwrap_or_default(),
            self.code.printout(),
            self.dead_phis_printout(),
        ])
    }
}
