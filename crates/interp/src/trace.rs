//! The observer behind `run --trace`: each call and return as text, indented by depth.

use crate::{Event, RecordCell, RunObserver, Site, SlotVariable};
use limpide_ir::GlobalId;
use rustc_hash::FxHashMap;
use std::io::{self, Write};

/// Deeper records are indented no further; their numbers still tell their depth.
const MAX_INDENT: usize = 20;

pub struct Trace<'a> {
    /// Says where a site is in the source, as `FILE:LINE:COLUMN`.
    locate: &'a dyn Fn(&Site) -> Option<String>,
    slot_variables: FxHashMap<(usize, GlobalId), Vec<SlotVariable>>,
}

impl<'a> Trace<'a> {
    pub fn new(locate: &'a dyn Fn(&Site) -> Option<String>) -> Trace<'a> {
        Trace {
            locate,
            slot_variables: FxHashMap::default(),
        }
    }

    pub fn describe(&mut self, module: usize, function: GlobalId, variable: SlotVariable) {
        self.slot_variables
            .entry((module, function))
            .or_default()
            .push(variable);
    }
}

fn cells(cells: &[RecordCell]) -> String {
    cells
        .iter()
        .map(|cell| format!("{} = {}", cell.name, cell.value))
        .collect::<Vec<_>>()
        .join(", ")
}

impl RunObserver for Trace<'_> {
    fn event(&mut self, event: Event, output: &mut dyn Write) -> io::Result<()> {
        let (Event::Call(record) | Event::Line(record) | Event::Return(record, _)) = &event;
        let margin = "| ".repeat(record.number.min(MAX_INDENT));
        let number = record.number;
        let function = &record.function;
        let parameters = cells(&record.parameters);
        let link = |link: &Option<(usize, String)>| {
            link.as_ref()
                .map(|(number, function)| format!("#{number} {function}"))
        };
        let mut fields = vec![(
            "locals",
            Some(cells(&record.locals)).filter(|locals| !locals.is_empty()),
        )];
        if let Event::Return(_, results) = &event {
            let results = if results.is_empty() {
                String::new()
            } else {
                format!(" -> {}", results.join(", "))
            };
            writeln!(
                output,
                "{margin}return #{number} {function}({parameters}){results}"
            )?;
        } else {
            writeln!(output, "{margin}call #{number} {function}({parameters})")?;
            let point = record
                .return_point
                .as_ref()
                .map(|site| match (self.locate)(site) {
                    Some(place) => format!("{place}, in {}", site.function),
                    None => format!("in {}", site.function),
                });
            fields.push(("return point", point));
            fields.push(("dynamic link", link(&record.dynamic_link)));
            fields.push(("static link", link(&record.static_link)));
        }
        let mut present = fields
            .into_iter()
            .filter_map(|(field, value)| Some((field, value?)));
        present.try_for_each(|(field, value)| writeln!(output, "{margin}    {field:12}  {value}"))
    }

    fn slot_variables(&self, module: usize, function: GlobalId) -> &[SlotVariable] {
        self.slot_variables
            .get(&(module, function))
            .map_or(&[], Vec::as_slice)
    }
}
