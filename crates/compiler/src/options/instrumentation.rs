//! The flags that add code for a tool, or a file beside the output.

use super::{CompilerOptions, Goal, SourceFile, not_one_of};
use crate::failure::{Failure, Result};
use limpide_instrument::HookExclusions;
use limpide_instrument::coverage::CounterUpdate;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default)]
pub struct Instrumentation {
    /// `-fprofile-arcs`
    pub counts_arcs: bool,
    /// `-ftest-coverage`
    pub writes_notes: bool,
    /// `-fprofile-update=`. Without it, `-pthread` decides.
    pub update: Option<CounterUpdate>,
    /// `-fprofile-dir=`
    pub counts_folder: Option<PathBuf>,
    /// `-fprofile-abs-path`
    pub has_whole_paths: bool,
    /// `-pg`
    pub calls_profiler: bool,
    /// `-finstrument-functions`
    pub calls_hooks: bool,
    pub exclusions: HookExclusions,
    /// `-fstack-usage`
    pub reports_stack: bool,
}

impl Instrumentation {
    pub fn covers(&self) -> bool {
        self.counts_arcs || self.writes_notes
    }

    /// Whether the whole unit must be at hand before any code is generated.
    pub fn needs_whole_unit(&self) -> bool {
        self.covers() || self.calls_profiler || self.calls_hooks
    }
}

pub(super) fn coverage(options: &mut CompilerOptions) {
    options.instrumentation.counts_arcs = true;
    options.instrumentation.writes_notes = true;
}

pub(super) fn update(options: &mut CompilerOptions, name: &str) -> Result {
    options.instrumentation.update = Some(match name {
        "single" => CounterUpdate::Plain,
        "atomic" | "prefer-atomic" => CounterUpdate::Atomic,
        _ => {
            let choices = "single, atomic and prefer-atomic";
            return Err(not_one_of("way to update counters", name, choices));
        }
    });
    Ok(())
}

/// Adds the parts of a list that is separated by commas.
pub(super) fn exclude(parts: &mut Vec<String>, list: &str) -> Result {
    let given = list.split(',').filter(|part| !part.is_empty());
    parts.extend(given.map(String::from));
    Ok(())
}

pub(super) fn complete(options: &mut CompilerOptions) -> Result {
    let target = options.target();
    let wanted = &options.instrumentation;
    let flags = [
        ("--coverage", wanted.covers()),
        ("-pg", wanted.calls_profiler),
        ("-finstrument-functions", wanted.calls_hooks),
        ("-fstack-usage", wanted.reports_stack),
    ];
    for (flag, is_given) in flags {
        if is_given && target.profiler().is_none() {
            let triple = target.triple();
            return Err(Failure::new(format_args!(
                "'{flag}' is not supported on {triple}"
            )));
        }
    }
    if wanted.covers()
        && let Some(source) = options.sources().find(|it| it.language.is_small())
    {
        let name = source.name().display();
        let failure = Failure::new(format_args!("'--coverage' is only for C, not for '{name}'"));
        return Err(failure.help("`limpide run --trace` shows each line that runs"));
    }
    options.lower.outlines = wanted.covers();
    options.link.counts_arcs = wanted.counts_arcs;
    options.link.calls_profiler = wanted.calls_profiler;
    Ok(())
}

impl CompilerOptions {
    /// Where a file goes that tells of one source, as in gcc: beside `x.o` as `x.su`, or beside a program as
    /// `program-source.su`.
    pub fn companion_path(&self, source: &SourceFile, extension: &str) -> PathBuf {
        let output = self.output.as_deref();
        let output = output.filter(|&path| path != "-" && path != "/dev/null");
        let own = source.output_name(extension);
        if self.goal != Goal::Linked {
            return output.map_or(own, |path| path.with_extension(extension));
        }
        let program = output.unwrap_or(Path::new("a"));
        if self.inputs.len() == 1 && program.file_name() == Some(source.stem()) {
            return program.with_added_extension(extension);
        }
        let mut path = program.as_os_str().to_owned();
        path.push("-");
        path.push(own);
        path.into()
    }
}
