//! The pass manager: runs a list of passes over a module.
//!
//! The passes over the whole module cut the list into *groups*:
//!
//! ```text
//! read-only, ssa, inline, gvn, prune, hoist, layout
//!            └─── group ────┘         └── group ──┘
//! ```
//!
//! Each function goes through a whole group at once, while its code and analyses are in the cache.
//! Functions go in [`waves`], and see only what earlier waves have finished, so the result does not
//! depend on the number of threads.

#[cfg(test)]
mod tests;
#[cfg(feature = "threads")]
mod threads;
mod waves;
mod worker;

use crate::inline::Callees;
use crate::pipeline::required_passes;
use crate::{Level, Notes, Observer, Pass, Work};
use limpide_ir::vendor::Runner;
use limpide_ir::{Attributes, Function, GlobalId, Module};
use std::time::Duration;
use worker::{Job, PassGroup, Worker};

#[derive(Clone, Debug)]
pub struct OptimizerOptions {
    pub passes: Vec<Pass>,
    /// The user named the passes, so they run whatever the module's level is.
    pub are_chosen: bool,
    /// Runs the verifier after each pass.
    pub verify: bool,
    /// Stops optimizing after this many [`OptimizerRun`]s. Their order is fixed, so a bisection can find a faulty one.
    pub budget: Option<usize>,
    /// Tells the time since some fixed moment. With a clock, [`Report::times`] is filled.
    pub clock: Option<fn() -> Duration>,
    /// Uses the current `rayon` pool, unless there is an observer or a budget. Needs the `threads` feature.
    pub parallel: bool,
    pub runner: Runner,
    pub names: VariableNames,
}

/// What a view needs of the variables' names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableNames {
    Unneeded,
    /// From SSA construction on, a variable keeps one name through all the passes.
    Pinned,
    /// Besides, SSA construction keeps each copy, and renames each of the user's variables, as a student would.
    AsWritten,
}

impl OptimizerOptions {
    pub fn new(level: Level) -> OptimizerOptions {
        OptimizerOptions {
            passes: crate::passes_of(level),
            are_chosen: false,
            verify: cfg!(debug_assertions),
            budget: None,
            clock: None,
            parallel: false,
            runner: Default::default(),
            names: VariableNames::Unneeded,
        }
    }
}

/// One application of a pass to a function, or to the whole module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OptimizerRun {
    pub pass: &'static str,
    pub function: Option<GlobalId>,
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// How many runs the listed passes made. Those that the back ends require are never counted or skipped.
    pub runs: usize,
    /// With a budget, the last run that it paid for.
    pub last_run: Option<OptimizerRun>,
    /// The time in each pass, summed over threads.
    pub times: Vec<(&'static str, Duration)>,
}

impl Report {
    /// Adds what was done afterwards, or by another thread.
    pub fn append(&mut self, other: Report) {
        self.runs += other.runs;
        self.last_run = other.last_run.or(self.last_run);
        for (pass, time) in other.times {
            self.add_time(pass, time);
        }
    }

    fn add_time(&mut self, pass: &'static str, time: Duration) {
        match self.times.iter_mut().find(|(name, _)| *name == pass) {
            Some((_, total)) => *total += time,
            None => self.times.push((pass, time)),
        }
    }
}

/// A bug in the compiler: a pass panicked, or left code that the verifier rejects.
#[derive(Clone, Debug)]
pub struct PassFailure {
    pub pass: &'static str,
    pub function: Option<String>,
    pub message: String,
}

impl std::fmt::Display for PassFailure {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "pass '{}'", self.pass)?;
        if let Some(function) = &self.function {
            write!(out, " on function '{function}'")?;
        }
        write!(out, ": {}", self.message)
    }
}

/// Runs `options.passes`, and then what a back end cannot do without. A function may be left in either form.
pub fn optimize(
    module: &mut Module,
    options: &OptimizerOptions,
    observer: Option<&mut dyn Observer>,
) -> Result<Report, PassFailure> {
    manage(module, options, observer, required_passes)
}

/// Runs `options.passes` alone, on code that more passes will see.
pub fn run_listed(
    module: &mut Module,
    options: &OptimizerOptions,
    observer: Option<&mut dyn Observer>,
) -> Result<Report, PassFailure> {
    manage(module, options, observer, |_, _| Vec::new())
}

fn manage(
    module: &mut Module,
    options: &OptimizerOptions,
    observer: Option<&mut dyn Observer>,
    required_passes: fn(&Module, Runner) -> Vec<Pass>,
) -> Result<Report, PassFailure> {
    let needs_fixed_order = observer.is_some() || options.budget.is_some();
    let worker_count = match options.parallel && !needs_fixed_order {
        #[cfg(feature = "threads")]
        true => rayon::current_num_threads(),
        _ => 1,
    };
    let workers = (0..worker_count).map(|_| Worker::default()).collect();
    let mut manager = Manager {
        options,
        notes: Notes {
            observer: observer.map(|it| it as _),
            pass: "",
        },
        workers,
    };
    if !options.passes.is_empty() {
        crate::profile::counts::remark(module, &mut manager.notes);
        shield_unoptimized(module, options);
        crate::sanitize::keep_accesses_as_written(module);
    }
    manager.run(module, &options.passes, FormNeeded::Optional)?;
    if crate::sanitize::is_wanted(module) {
        crate::sanitize::exempt_resolvers(module);
    }
    manager.run(
        module,
        &required_passes(module, options.runner),
        FormNeeded::Required,
    )?;

    let mut total = Report::default();
    for worker in manager.workers {
        total.append(worker.report);
    }
    Ok(total)
}

/// Whether a function's own level says that the listed passes are not for it.
fn is_unoptimized(func: &Function, module: &Module, options: &OptimizerOptions) -> bool {
    let has_no_level = options.are_chosen && module.settings.level == Level::O0;
    func.settings.level == Level::O0 && !has_no_level
}

/// Keeps the callers of a function that is not optimized from optimizing it on its behalf.
fn shield_unoptimized(module: &mut Module, options: &OptimizerOptions) {
    for func in &module.functions {
        if is_unoptimized(func, module, options) {
            module.globals[func.global].attributes |= Attributes::OPAQUE;
        }
    }
}

/// Whether a list of passes may be skipped.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FormNeeded {
    /// The budget and each function's own level apply.
    Optional,
    /// The back ends depend on it.
    Required,
}

struct Manager<'a> {
    options: &'a OptimizerOptions,
    notes: Notes<'a>,
    workers: Vec<Worker>,
}

impl Manager<'_> {
    fn run(
        &mut self,
        module: &mut Module,
        passes: &[Pass],
        need: FormNeeded,
    ) -> Result<(), PassFailure> {
        let on_functions = |pass: &Pass| !matches!(pass.work, Work::Module(_));
        for group in passes.chunk_by(|one, next| on_functions(one) && on_functions(next)) {
            let pass = &group[0];
            let Work::Module(run) = pass.work else {
                self.run_group(module, group, need)?;
                continue;
            };
            let worker = &mut self.workers[0];
            if need == FormNeeded::Optional {
                if worker.report.has_used_up(self.options.budget) {
                    continue;
                }
                worker.report.count_run(self.options, pass, None);
            }
            worker.run_on_module(pass, run, module, self.options, &mut self.notes)?;
        }
        Ok(())
    }

    /// Takes the functions out of the module, sends them through the passes, and puts them back.
    fn run_group(
        &mut self,
        module: &mut Module,
        passes: &[Pass],
        need: FormNeeded,
    ) -> Result<(), PassFailure> {
        let original_order: Vec<GlobalId> =
            module.functions.iter().map(|func| func.global).collect();
        let callees_first = passes
            .iter()
            .any(|pass| matches!(pass.work, Work::CalleesFirst(..)));
        let mut callees;
        let wave_numbers;
        if callees_first {
            callees = Callees::for_inlining(module);
            wave_numbers = waves::numbers(module, &callees);
        } else {
            callees = Callees::unmeasured(module);
            wave_numbers = vec![0; module.functions.len()];
        }

        let mut waves: Vec<Vec<Job>> = Vec::new();
        let functions = std::mem::take(&mut module.functions);
        for (func, number) in functions.into_iter().zip(wave_numbers) {
            if waves.len() <= number {
                waves.resize_with(number + 1, Vec::new);
            }
            waves[number].push(Job::new(func));
        }
        for mut wave in waves {
            let group = PassGroup {
                module,
                options: self.options,
                callees: &callees,
                passes,
                need,
            };
            self.run_wave(&mut wave, &group);
            for job in wave {
                job.outcome?;
                module.globals[job.func.global].attributes |= job.learned;
                callees.publish(job.func, job.inlined_depth, module);
            }
        }
        module.functions = original_order
            .into_iter()
            .map(|id| callees.take(id))
            .collect();
        Ok(())
    }

    fn run_wave(&mut self, wave: &mut [Job], group: &PassGroup) {
        #[cfg(feature = "threads")]
        if self.workers.len() > 1 && threads::is_worth_sharing(wave) {
            threads::share(&mut self.workers, wave, group);
            return;
        }
        for job in wave {
            self.workers[0].run_on_function(job, group, self.notes.reborrow());
        }
    }
}
