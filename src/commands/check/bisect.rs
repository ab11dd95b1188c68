//! Finding the first run of a pass that changes what a program does.
//!
//! The pass manager runs passes in a fixed order and stops when its budget is spent. So one search finds the first
//! source whose optimization matters, and a second the smallest budget for it that shows the difference.

use super::runs::{Behaviour, Runner};
use crate::cc;
use crate::failure::Result;
use crate::options::{Input, Language, Options, Source};
use crate::pipeline::{Compilation, with_deep_stack};
use crate::toolchain::LinkInput;
use limpide_draw::text::{HEADING, paint};
use limpide_opt::{Report, Run};
use limpide_views::passes::History;
use limpide_views::{Lens, Request, View};

/// The least number up to `last` that is bad, given that 0 is not and `last` is.
fn first_bad(last: usize, mut is_bad: impl FnMut(usize) -> Result<bool>) -> Result<usize> {
    let (mut good, mut bad) = (0, last);
    while bad - good > 1 {
        let middle = good.midpoint(bad);
        *if is_bad(middle)? { &mut bad } else { &mut good } = middle;
    }
    Ok(bad)
}

fn with_budget(options: &Options, budget: Option<usize>) -> Options {
    let mut limited = super::without_warnings(options);
    limited.opt.budget = budget;
    limited
}

pub fn explain(options: &Options, runner: &Runner, expected: &Behaviour) -> Result<String> {
    let differs = |objects: &[LinkInput]| Ok(runner.run(&runner.link(objects)?)? != *expected);
    let optimized = cc::compile_for_link(&with_budget(options, None))?;
    let untouched = cc::compile_for_link(&with_budget(options, Some(0)))?;
    if differs(&untouched)? {
        return Ok("No pass causes this: it shows before the first one runs. The source may test __OPTIMIZE__ or\n\
                   __builtin_constant_p, which depend on the level.\n"
            .into());
    }
    // Each input but a header gives the linker one.
    let linked = options
        .inputs
        .iter()
        .filter(|it| !matches!(it, Input::Source(it) if it.language == Language::Header));
    let sources: Vec<_> = (linked.enumerate())
        .filter_map(|(place, input)| {
            if let Input::Source(source) = input {
                Some((place, source))
            } else {
                None
            }
        })
        .collect();
    let mixed = |count: usize| [&optimized[..count], &untouched[count..]].concat();
    let (place, source) = sources[first_bad(sources.len(), |count| {
        differs(&mixed(sources[count - 1].0 + 1))
    })? - 1];

    let differs_with = |budget, one_pass| {
        let mut objects = mixed(place);
        objects[place] = LinkInput::Object(
            source.stem().into(),
            build(source, options, Some(budget), one_pass)?.0,
        );
        differs(&objects)
    };
    let all = build(source, options, None, true)?.1.runs;
    let budget = first_bad(all, |budget| differs_with(budget, false))?;
    if budget == 0 || !differs_with(budget, false)? {
        return Ok("No pass can be named: the optimized program does not always differ.\n".into());
    }
    let mut text = with_deep_stack(|| culprit(source, options, budget, all))?;
    if options.target() != limpide_ir::Target::Wasm32 && !differs_with(budget, true)? {
        text += "\nThe same code behaves as expected through the one-pass back end. So the fault, if it is the compiler's,\n\
                 lies in instruction selection or register allocation for that code.\n";
    }
    Ok(text)
}

/// With `one_pass`, the optimized code leaves SSA form, so that it takes the back end of `-O0`.
fn build(
    source: &Source,
    options: &Options,
    budget: Option<usize>,
    one_pass: bool,
) -> Result<(Vec<u8>, Report)> {
    let options = with_budget(options, budget);
    let mut compilation = Compilation::new(source, &options);
    with_deep_stack(|| {
        let mut module = compilation.translate()?;
        let report = compilation.optimize(&mut module, None)?;
        if one_pass {
            compilation.run_passes("leave-ssa", &mut module, None)?;
        }
        Ok((compilation.generate(module)?, report))
    })
}

/// Names the last run that `budget` pays for, and shows what it does.
fn culprit(source: &Source, options: &Options, budget: usize, all: usize) -> Result<String> {
    let (before, after) = (
        with_budget(options, Some(budget - 1)),
        with_budget(options, Some(budget)),
    );
    let mut compilation = Compilation::new(source, &after);
    let mut module = compilation.translate()?;
    let last = compilation.optimize(&mut module.clone(), None)?.last_run;
    let Run { pass, function } = last.expect("the budget pays for a run");

    let (file, request) = (source.name().to_string_lossy(), Request::default());
    let chosen =
        limpide_views::Chosen::new(&module, |id| function.is_none_or(|function| function == id));
    let (mut earlier, mut later) = (
        History::new(chosen.clone(), true),
        History::new(chosen, true),
    );
    Compilation::new(source, &before).optimize(&mut module.clone(), Some(&mut earlier))?;
    compilation.optimize(&mut module, Some(&mut later))?;
    // A run includes the change of form that its pass needs.
    let is_culprit = |id, change: &limpide_views::passes::Change| {
        [pass, "ssa", "leave-ssa"].contains(&change.pass)
            && !earlier.changes(id).any(|known| known == change)
    };
    let lens = Lens {
        sources: &compilation.sources,
        file: &file,
        request: &request,
    };
    let subject = function.map_or("the whole".into(), |id| {
        format!("function '{}'", module.name_of(id))
    });
    let finding = format!(
        "The first to change it is pass '{pass}' on {subject} of {file} (run {budget} of {all})."
    );
    Ok(format!(
        "{}\n\n{}",
        paint(HEADING, &finding),
        later.view(lens, &module, is_culprit).only_changed().text()
    ))
}
