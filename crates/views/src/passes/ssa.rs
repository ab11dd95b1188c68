//! `ssa`: the code just after SSA construction, and the steps that led there.

use crate::code::{Listing, listing};
use crate::document::{Functions, paragraphs};
use crate::{Chosen, Lens, View};
use limpide_draw::text::{FAINT, LABEL};
use limpide_draw::{Cell, Table};
use limpide_ir::text::Printer;
use limpide_ir::{Function, GlobalId, Module};
use limpide_opt::{Observer, Pass, SsaStep};
use serde::Serialize;

/// Watches a run of the `ssa` pass.
pub struct SsaWatcher {
    chosen: Chosen,
    pending: Vec<SsaStep>,
    finished: Vec<(GlobalId, SsaConstruction)>,
}

#[derive(Serialize)]
pub struct Ssa {
    #[serde(flatten)]
    code: Listing,
    #[serde(skip_serializing_if = "Option::is_none")]
    construction: Option<Functions<SsaConstruction>>,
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
    pub fn new(chosen: Chosen) -> SsaWatcher {
        SsaWatcher {
            chosen,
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
        }
    }
}

impl Observer for SsaWatcher {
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
    fn text(&self) -> String {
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
        table.to_string()
    }
}

impl View for Ssa {
    fn text(&self) -> String {
        paragraphs(
            self.construction
                .iter()
                .map(View::text)
                .chain([self.code.text()]),
        )
    }
}
