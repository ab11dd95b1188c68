//! The recorded runs of a program's page. They interpret its code without passes.

use crate::program::{stopped, without_passes};
use crate::{ExplainHost, ExplainedProgram, PageChoices, RecordedRuns};
use limpide_compiler::{Compilation, failure};
use limpide_interp::{Pauses, SlotVariable};
use limpide_ir::GlobalId;
use limpide_ir::vendor::Runner;
use limpide_views::page::{Page, Recording};
use limpide_views::{Lens, Request};
use std::io::BufReader;

const PARTS: [(&str, Pauses); 3] = [
    ("run", Pauses::Calls),
    ("run.lines", Pauses::Lines),
    ("run.whole", Pauses::Nowhere),
];

pub fn add_runs(
    page: &mut Page,
    program: ExplainedProgram,
    choices: &PageChoices,
    host: &dyn ExplainHost,
    request: &Request,
) {
    if choices.runs == RecordedRuns::None {
        let advice = host.how_to_give("--trace");
        return page.excuse("run", &format!("No run was recorded. {advice}"));
    }
    let mut options = without_passes(program.options);
    options.lower.optimize = false;
    // The interpreter reads C's variables as a debugger does.
    options.lower.debug_info = true;
    let mut arguments = vec![program.source.stem().as_encoded_bytes().to_vec()];
    arguments.extend_from_slice(&choices.arguments);
    let file = program.source.name().to_string_lossy();

    for (part, pauses) in PARTS {
        let is_recorded = pauses != Pauses::Nowhere || choices.runs == RecordedRuns::All;
        if !is_recorded || !page.wants(part) {
            continue;
        }
        let mut compilation = Compilation::new(program.source, &options, host);
        compilation.runner = Runner::Interpreter;
        let recording = failure::guard("in the interpreter", || {
            let module = compilation.translate()?;
            let lens = Lens {
                sources: &compilation.sources,
                file: &file,
                request,
            };
            let variables = slot_variables(&compilation);
            let input = &mut BufReader::new(host.run_input());
            Ok(Recording::new(
                lens, &module, variables, &arguments, input, pauses,
            ))
        });
        match recording {
            Ok(recording) => page.add(part, &recording),
            Err(failure) => return page.excuse(part, &stopped(&compilation, &Err(failure))),
        }
    }
}

/// Mini's variables that lie in slots, each with its function, as a trace names them.
pub fn slot_variables(compilation: &Compilation) -> impl Iterator<Item = (GlobalId, SlotVariable)> {
    compilation.slot_places.iter().cloned().map(|place| {
        let variable = SlotVariable {
            name: place.name,
            slot: place.slot,
            offset: place.offset.into(),
            ty: place.ty,
            length: place.length.map(u64::from),
        };
        (place.function, variable)
    })
}
