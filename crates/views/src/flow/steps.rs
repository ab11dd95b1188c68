//! The steps of the worklist solver, for any problem.

use super::Flow;
use crate::Printout;
use crate::document::{braced, counted, listed};
use limpide_analysis::BitRow;
use limpide_analysis::dataflow::Step;
use limpide_draw::text::{LABEL, NOTABLE, PLAIN};
use limpide_draw::{Cell, Table};
use serde::Serialize;

/// How many members the sets of one function's steps may list.
const MOST_MEMBERS: usize = 200_000;

#[derive(Default, Serialize)]
pub(super) struct SolverSteps {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    steps: Vec<SolverStep>,
    /// How many steps follow those that are listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    more_steps: Option<usize>,
    #[serde(skip)]
    members: usize,
}

#[derive(Serialize)]
struct SolverStep {
    block: String,
    #[serde(rename = "in")]
    ins: Vec<String>,
    #[serde(rename = "out")]
    outs: Vec<String>,
    changed: bool,
    /// What is left afterwards.
    worklist: Vec<String>,
}

impl SolverSteps {
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// `names` gives the members of a set.
    pub fn record(&mut self, flow: &Flow, step: Step, names: impl Fn(BitRow) -> Vec<String>) {
        let Some(block) = flow.label(step.block) else {
            return;
        };
        if self.members > MOST_MEMBERS {
            *self.more_steps.get_or_insert(0) += 1;
            return;
        }
        let ins = names(step.ins);
        let outs = names(step.outs);
        let worklist = flow.labels(step.worklist.iter().copied());
        self.members += 1 + ins.len() + outs.len() + worklist.len();
        self.steps.push(SolverStep {
            block,
            ins,
            outs,
            changed: step.changed,
            worklist,
        });
    }

    pub fn printout(&self) -> Printout {
        let mut table = Table::new(["step", "block", "in", "out", "", "worklist"]).numeric([0]);
        for (number, step) in (1_usize..).zip(&self.steps) {
            let change = if step.changed {
                Cell::styled(NOTABLE, "changed")
            } else {
                Cell::styled(PLAIN, "same")
            };
            let block = Cell::styled(LABEL, &step.block);
            let ins = braced(&step.ins);
            let outs = braced(&step.outs);
            table.row([
                number.into(),
                block,
                ins.into(),
                outs.into(),
                change,
                listed(&step.worklist).into(),
            ]);
        }
        let printout = Printout::default().table(table);
        match self.more_steps {
            Some(count) => printout.aside(&format!("and {}", counted(count, "more step"))),
            None => printout,
        }
    }
}
