//! The flags that add code for a tool, or a file beside the output.

use super::{CompilerOptions, not_one_of};
use crate::failure::{Failure, Result};
use limpide_instrument::HookExclusions;
use limpide_instrument::coverage::CounterUpdate;
use regex_lite::Regex;
use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct Instrumentation {
    /// `-fprofile-arcs`
    pub counts_arcs: bool,
    /// `-ftest-coverage`
    pub writes_notes: bool,
    /// `-fprofile-generate`
    pub generates_profile: bool,
    /// `-fprofile-use`
    pub uses_profile: bool,
    /// `-fprofile-use=`: the file, or its folder.
    pub profile_path: Option<PathBuf>,
    /// `-fno-profile-values`
    pub ignores_callees: bool,
    /// `-fprofile-correction`
    pub expects_lost_counts: bool,
    /// `-fprofile-partial-training`
    pub is_partly_trained: bool,
    /// `-fprofile-update=`. Without it, `-pthread` decides.
    pub update: Option<CounterUpdate>,
    /// `-fprofile-dir=`
    pub counts_folder: Option<PathBuf>,
    /// `-fprofile-prefix-path=`
    pub dropped_prefix: Option<PathBuf>,
    /// `-fprofile-abs-path`
    pub has_whole_paths: bool,
    /// `-fprofile-filter-files=`. If it is empty, all files are counted.
    pub counted_files: Vec<Regex>,
    /// `-fprofile-exclude-files=`
    pub uncounted_files: Vec<Regex>,
    /// `-fprofile-note=`
    pub notes_path: Option<PathBuf>,
    /// `-fprofile-prefix-map=` and `-ffile-prefix-map=`, as old and new prefix.
    pub prefix_map: Vec<(String, String)>,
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

    /// Whether the functions of the file get counters.
    pub fn counts_in(&self, file: &str) -> bool {
        let any_matches = |patterns: &[Regex]| patterns.iter().any(|it| it.is_match(file));
        let is_chosen = self.counted_files.is_empty() || any_matches(&self.counted_files);
        is_chosen && !any_matches(&self.uncounted_files)
    }

    pub fn needs_outlines(&self) -> bool {
        self.covers() || self.generates_profile || self.uses_profile
    }

    /// Whether the whole unit must be at hand before any code is generated.
    pub fn needs_whole_unit(&self) -> bool {
        self.needs_outlines() || self.calls_profiler || self.calls_hooks
    }
}

pub(super) fn coverage(options: &mut CompilerOptions) {
    options.instrumentation.counts_arcs = true;
    options.instrumentation.writes_notes = true;
}

pub(super) fn generate_in(options: &mut CompilerOptions, folder: &str) -> Result {
    options.instrumentation.generates_profile = true;
    options.instrumentation.counts_folder = (!folder.is_empty()).then(|| folder.into());
    Ok(())
}

pub(super) fn use_from(options: &mut CompilerOptions, path: &str) -> Result {
    options.instrumentation.uses_profile = true;
    options.instrumentation.profile_path = (!path.is_empty()).then(|| path.into());
    Ok(())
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

/// The value says which profiles of values gcc may trust. Any count is safe to use, so limpide trusts all.
pub(super) fn reproducible(_: &mut CompilerOptions, runs: &str) -> Result {
    if matches!(runs, "serial" | "parallel-runs" | "multithreaded") {
        return Ok(());
    }
    Err(not_one_of(
        "kind of runs",
        runs,
        "serial, parallel-runs and multithreaded",
    ))
}

/// Reads regular expressions that are separated by semicolons.
pub(super) fn patterns(list: &str) -> Result<Vec<Regex>> {
    let mut patterns = Vec::new();
    for text in list.split(';').filter(|text| !text.is_empty()) {
        let invalid =
            |error| Failure::new(format_args!("invalid regular expression '{text}': {error}"));
        patterns.push(Regex::new(text).map_err(invalid)?);
    }
    Ok(patterns)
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
    let counting = [
        ("--coverage", wanted.covers()),
        ("-fprofile-generate", wanted.generates_profile),
        ("-fprofile-use", wanted.uses_profile),
    ];
    let others = [
        ("-pg", wanted.calls_profiler),
        ("-finstrument-functions", wanted.calls_hooks),
        ("-fstack-usage", wanted.reports_stack),
    ];
    for (flag, is_given) in counting.into_iter().chain(others) {
        if is_given && target.profiler().is_none() {
            let triple = target.triple();
            return Err(Failure::new(format_args!(
                "'{flag}' is not supported on {triple}"
            )));
        }
    }
    if let Some((flag, _)) = counting.into_iter().find(|&(_, is_given)| is_given)
        && let Some(source) = options.sources().find(|it| it.language.is_small())
    {
        let name = source.name().display();
        let failure = Failure::new(format_args!("'{flag}' is only for C, not for '{name}'"));
        return Err(failure.help("`limpide run --trace` shows each line that runs"));
    }
    options.lower.outlines = wanted.needs_outlines();
    options.link.counts_arcs = wanted.counts_arcs || wanted.generates_profile;
    options.link.calls_profiler = wanted.calls_profiler;
    Ok(())
}
