//! `remarks`: the decisions of the optimizer and the register allocator, under the source lines that they are about.

use super::History;
use crate::{At, Lens, Printout, View};
use limpide_draw::text::{FAINT, GOOD, HEADING, NOTABLE, paint, printable};
use limpide_draw::{Cell, Table};
use limpide_ir::{GlobalId, Module, Remark, RemarkKind};
use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Remarks {
    /// In the order of the source.
    remarks: Vec<ShownRemark>,
}

#[derive(Serialize)]
struct ShownRemark {
    /// The function that was being compiled, into which the code may have been inlined.
    function: String,
    #[serde(flatten)]
    decision: Decision,
    /// The source line.
    source: String,
    /// How often the same was said of the same place.
    count: u32,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct Decision {
    at: Option<At>,
    pass: &'static str,
    /// `done` or `missed`.
    kind: &'static str,
    message: String,
}

impl Decision {
    pub fn new(lens: Lens, remark: &Remark) -> Decision {
        let kind = if remark.kind == RemarkKind::Done {
            "done"
        } else {
            "missed"
        };
        Decision {
            at: lens.at(remark.at),
            pass: remark.pass,
            kind,
            message: remark.message.clone(),
        }
    }

    pub fn sentence(&self) -> String {
        self.at.as_ref().map_or(self.message.clone(), |at| {
            format!("{}: {}", at.line_name(), self.message)
        })
    }
}

impl Remarks {
    /// `later` are the back end's.
    pub fn new(
        lens: Lens,
        module: &Module,
        history: &History,
        later: &[(GlobalId, Remark)],
    ) -> Remarks {
        let mut remarks = Vec::<ShownRemark>::new();
        let mut seen = std::collections::BTreeMap::new();
        for (function, remark) in history.remarks.iter().chain(later) {
            let index = *seen
                .entry((function, Decision::new(lens, remark)))
                .or_insert(remarks.len());
            if index == remarks.len() {
                let function = module.name_of(*function).into();
                let source = lens.quote(remark.at);
                remarks.push(ShownRemark {
                    function,
                    decision: Decision::new(lens, remark),
                    source,
                    count: 0,
                });
            }
            remarks[index].count += 1;
        }
        remarks.sort_by(|one, other| one.decision.at.cmp(&other.decision.at));
        Remarks { remarks }
    }
}

impl View for Remarks {
    fn printout(&self) -> Printout {
        let same_line =
            |one: &ShownRemark, next: &ShownRemark| match (&one.decision.at, &next.decision.at) {
                (Some(one), Some(next)) => one.is_on_line_of(next),
                (one, next) => one == next,
            };
        let paragraph = |entries: &[ShownRemark]| {
            let mut table = Table::new(["outcome", "pass", "remark", ""]).indent(2);
            for ShownRemark {
                function,
                decision,
                count,
                ..
            } in entries
            {
                let kind = Cell::styled(
                    if decision.kind == "done" {
                        GOOD
                    } else {
                        NOTABLE
                    },
                    decision.kind,
                );
                let times = if *count > 1 {
                    format!(", {count} times")
                } else {
                    String::new()
                };
                let context = Cell::styled(FAINT, format!("(in {function}{times})"));
                table.row([
                    kind,
                    decision.pass.into(),
                    (&decision.message).into(),
                    context,
                ]);
            }
            let line = entries[0]
                .decision
                .at
                .as_ref()
                .map_or("elsewhere".into(), At::line_name);
            let source = printable(&entries[0].source);
            let caption = format!("{}: {source}", paint(HEADING, &line));
            Printout::default().caption(caption).bare_table(table)
        };
        if self.remarks.is_empty() {
            Printout::default().aside("no remarks")
        } else {
            Printout::paragraphs(self.remarks.chunk_by(same_line).map(paragraph))
        }
    }
}
