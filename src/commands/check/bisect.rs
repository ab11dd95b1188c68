//! Finding the first run of a pass that changes what a program does.
//!
//! The pass manager runs passes in a fixed order and stops when its budget is spent. So one search finds the first
//! source whose optimization matters, and a second the smallest budget for it that shows the difference. Both
//! searches are binary, as in Whalley, "Automatic Isolation of Compiler Errors" (1994).

use super::behaviour::Behaviour;
use super::runs::Runner;
use crate::system::Process;
use crate::system::threads::with_deep_stack;
use crate::toolchain::LinkInput;
use crate::{cc, compile};
use limpide_compiler::Compilation;
use limpide_compiler::failure::Result;
use limpide_compiler::options::{CommandInput, CompilerOptions, SourceFile};
use limpide_draw::text::{HEADING, paint};
use limpide_opt::{Observer, OptimizerRun, Report};
use limpide_views::passes::{Change, History};
use limpide_views::{Lens, Request, View};

/// Which back end takes the optimized code.
#[derive(Clone, Copy, PartialEq, Eq)]
enum BackEndChoice {
    Usual,
    /// That of `-O0`, for which the code leaves SSA form.
    OnePass,
}

/// A source, and the index of its object among the linker's inputs.
struct LinkedSource<'a> {
    source: &'a SourceFile,
    index: usize,
}

struct BuiltObject {
    bytes: Vec<u8>,
    /// How many runs the passes made.
    runs: usize,
}

/// The least number up to `last` that is bad, given that 0 is not and `last` is.
fn first_bad(last: usize, mut is_bad: impl FnMut(usize) -> Result<bool>) -> Result<usize> {
    let mut good = 0;
    let mut bad = last;
    while bad - good > 1 {
        let middle = good.midpoint(bad);
        if is_bad(middle)? {
            bad = middle;
        } else {
            good = middle;
        }
    }
    Ok(bad)
}

fn with_budget(options: &CompilerOptions, budget: Option<usize>) -> CompilerOptions {
    let mut limited = super::without_warnings(options);
    limited.opt.budget = budget;
    limited
}

pub fn explain(options: &CompilerOptions, runner: &Runner, expected: &Behaviour) -> Result<String> {
    let differs = |objects: &[LinkInput]| Ok(runner.run(&runner.link(objects)?)? != *expected);
    let optimized = cc::compile_for_link(&with_budget(options, None))?;
    let untouched = cc::compile_for_link(&with_budget(options, Some(0)))?;
    if differs(&untouched)? {
        return Ok("No pass causes this: it shows before the first one runs. The source may test __OPTIMIZE__ or\n\
                   __builtin_constant_p, which depend on the level.\n"
            .into());
    }
    // The first `count` inputs optimized, and the others not.
    let mixed = |count: usize| [&optimized[..count], &untouched[count..]].concat();
    let sources = linked_sources(options);
    let count = first_bad(sources.len(), |count| {
        differs(&mixed(sources[count - 1].index + 1))
    })?;
    let LinkedSource { source, index } = sources[count - 1];

    let differs_with = |budget, back_end| {
        let bytes = build(source, options, Some(budget), back_end)?.bytes;
        let mut objects = mixed(index);
        objects[index] = LinkInput::Object {
            stem: source.stem().into(),
            bytes,
        };
        differs(&objects)
    };
    let all = build(source, options, None, BackEndChoice::OnePass)?.runs;
    let budget = first_bad(all, |budget| differs_with(budget, BackEndChoice::Usual))?;
    if budget == 0 || !differs_with(budget, BackEndChoice::Usual)? {
        return Ok("No pass can be named: the optimized program does not always differ.\n".into());
    }
    let mut text = with_deep_stack(|| culprit(source, options, budget, all))?;
    if options.target().is_native() && !differs_with(budget, BackEndChoice::OnePass)? {
        text += "\nThe same code behaves as expected through the one-pass back end. So the fault, if it is the compiler's,\n\
                 lies in instruction selection or register allocation for that code.\n";
    }
    Ok(text)
}

fn linked_sources(options: &CompilerOptions) -> Vec<LinkedSource<'_>> {
    let mut sources = Vec::new();
    let linked = options.inputs.iter().filter(|input| !cc::is_header(input));
    for (index, input) in linked.enumerate() {
        if let CommandInput::Source(source) = input {
            sources.push(LinkedSource { source, index });
        }
    }
    sources
}

fn build(
    source: &SourceFile,
    options: &CompilerOptions,
    budget: Option<usize>,
    back_end: BackEndChoice,
) -> Result<BuiltObject> {
    let options = with_budget(options, budget);
    let mut compilation = Compilation::new(source, &options, &Process);
    with_deep_stack(|| {
        let mut module = compilation.translate()?;
        let runs = compilation.optimize(&mut module, None)?.runs;
        if back_end == BackEndChoice::OnePass {
            compilation.run_passes("leave-ssa", &mut module, None)?;
        }
        let product = compilation.generate(module)?;
        let bytes = compile::finish(&mut compilation, product)?;
        Ok(BuiltObject { bytes, runs })
    })
}

fn optimize_anew(
    source: &SourceFile,
    options: &CompilerOptions,
    observer: Option<&mut dyn Observer>,
) -> Result<Report> {
    let mut compilation = Compilation::new(source, options, &Process);
    let mut module = compilation.translate()?;
    compilation.optimize(&mut module, observer)
}

/// Names the last run that `budget` pays for, and shows what it does.
fn culprit(
    source: &SourceFile,
    options: &CompilerOptions,
    budget: usize,
    all: usize,
) -> Result<String> {
    let before = with_budget(options, Some(budget - 1));
    let after = with_budget(options, Some(budget));
    let mut compilation = Compilation::new(source, &after, &Process);
    let mut module = compilation.translate()?;
    let last = optimize_anew(source, &after, None)?.last_run;
    let OptimizerRun { pass, function } = last.expect("the budget pays for a run");

    let file = source.name().to_string_lossy();
    let request = Request::default();
    let chosen =
        limpide_views::Chosen::new(&module, |id| function.is_none_or(|function| function == id));
    let mut earlier = History::new(chosen.clone(), true);
    let mut later = History::new(chosen, true);
    optimize_anew(source, &before, Some(&mut earlier))?;
    compilation.optimize(&mut module, Some(&mut later))?;
    // A run includes the change of form that its pass needs.
    let is_culprit = |id, change: &Change| {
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
        later
            .view(lens, &module, is_culprit)
            .only_changed()
            .printout()
            .into_text()
    ))
}
