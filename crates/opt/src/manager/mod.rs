//! Runs a list of passes over a module.
//!
//! Module passes cut the list into stages, and each function goes through a whole stage at once, while its code and
//! analyses are in the cache. Functions go in waves, and see only what earlier waves have finished, so the result
//! does not depend on the number of threads.

#[cfg(test)]
mod tests;
#[cfg(feature = "threads")]
mod threads;
mod waves;
mod worker;

use crate::inline::Callees;
use crate::pipeline::required_passes;
use crate::{Level, Notes, Observer, Pass, Work};
use limpide_ir::{Attributes, Function, GlobalId, Module};
use std::time::Duration;
use worker::{Job, Stage, Worker};

#[derive(Clone, Debug)]
pub struct Options {
    pub passes: Vec<Pass>,
    /// The user named the passes, so they run whatever the module's level is.
    pub are_chosen: bool,
    /// Runs the verifier after each pass.
    pub verify: bool,
    /// Stops optimizing after this many [`Run`]s. Their order is fixed, so a bisection can find a faulty one.
    pub budget: Option<usize>,
    /// Tells the time since some fixed moment. With a clock, [`Report::times`] is filled.
    pub clock: Option<fn() -> Duration>,
    /// Uses the current `rayon` pool, unless there is an observer or a budget. Needs the `threads` feature.
    pub parallel: bool,
}

impl Options {
    pub fn new(level: Level) -> Options {
        let verify = cfg!(debug_assertions);
        Options {
            passes: crate::passes_of(level),
            are_chosen: false,
            verify,
            budget: None,
            clock: None,
            parallel: false,
        }
    }
}

/// One application of a pass to a function, or to the whole module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub pass: &'static str,
    pub function: Option<GlobalId>,
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// How many runs the listed passes made. Those that the back ends require are never counted or skipped.
    pub runs: usize,
    /// With a budget, the last run that it paid for.
    pub last_run: Option<Run>,
    /// The time in each pass, summed over threads.
    pub times: Vec<(&'static str, Duration)>,
}

impl Report {
    fn add_time(&mut self, pass: &'static str, time: Duration) {
        match self.times.iter_mut().find(|entry| entry.0 == pass) {
            Some(entry) => entry.1 += time,
            None => self.times.push((pass, time)),
        }
    }
}

/// A bug in the compiler: a pass panicked, or left code that the verifier rejects.
#[derive(Clone, Debug)]
pub struct Failure {
    pub pass: &'static str,
    pub function: Option<String>,
    pub message: String,
}

impl std::fmt::Display for Failure {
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
    options: &Options,
    observer: Option<&mut dyn Observer>,
) -> Result<Report, Failure> {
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
        shield_unoptimized(module, options);
    }
    manager.run(module, &options.passes, true)?;
    manager.run(module, &required_passes(module), false)?;
    let mut reports = manager.workers.into_iter().map(|worker| worker.report);
    let mut total = reports.next().unwrap_or_default();
    for report in reports {
        total.runs += report.runs;
        report
            .times
            .into_iter()
            .for_each(|(pass, time)| total.add_time(pass, time));
    }
    Ok(total)
}

/// Whether a function's own level says that the listed passes are not for it.
fn is_unoptimized(func: &Function, module: &Module, options: &Options) -> bool {
    let has_no_level = options.are_chosen && module.settings.level == Level::O0;
    func.settings.level == Level::O0 && !has_no_level
}

/// Keeps the callers of a function that is not optimized from optimizing it on its behalf.
fn shield_unoptimized(module: &mut Module, options: &Options) {
    for func in &module.functions {
        if is_unoptimized(func, module, options) {
            module.globals[func.global].attributes |= Attributes::OPAQUE;
        }
    }
}

struct Manager<'a> {
    options: &'a Options,
    notes: Notes<'a>,
    workers: Vec<Worker>,
}

impl Manager<'_> {
    fn run(&mut self, module: &mut Module, passes: &[Pass], optional: bool) -> Result<(), Failure> {
        let on_functions = |pass: &Pass| !matches!(pass.work, Work::Module(_));
        for passes in passes.chunk_by(|one, next| on_functions(one) && on_functions(next)) {
            match passes[0].work {
                Work::Module(run)
                    if !optional || self.workers[0].spend(self.options, &passes[0], None) =>
                {
                    self.workers[0].run_on_module(
                        &passes[0],
                        run,
                        module,
                        self.options,
                        &mut self.notes,
                    )?;
                }
                Work::Module(_) => {}
                _ => self.run_stage(module, passes, optional)?,
            }
        }
        Ok(())
    }

    fn run_stage(
        &mut self,
        module: &mut Module,
        passes: &[Pass],
        optional: bool,
    ) -> Result<(), Failure> {
        let order: Vec<GlobalId> = module.functions.iter().map(|func| func.global).collect();
        let callees_first = passes
            .iter()
            .any(|pass| matches!(pass.work, Work::CalleesFirst(..)));
        let mut callees = Callees::new(module, callees_first);
        let numbers = if callees_first {
            waves::numbers(module, &callees)
        } else {
            vec![0; order.len()]
        };
        let mut waves: Vec<Vec<Job>> = Vec::new();
        for (func, number) in std::mem::take(&mut module.functions)
            .into_iter()
            .zip(numbers)
        {
            waves.resize_with(waves.len().max(number + 1), Vec::new);
            waves[number].push(Job::new(func));
        }
        for mut wave in waves {
            self.run_wave(
                &mut wave,
                &Stage {
                    module,
                    options: self.options,
                    callees: &callees,
                    passes,
                    optional,
                },
            );
            for Job {
                func,
                learned,
                inlined_depth,
                outcome,
            } in wave
            {
                outcome?;
                module.globals[func.global].attributes |= learned;
                callees.publish(func, inlined_depth);
            }
        }
        module.functions = order
            .into_iter()
            .filter_map(|id| callees.take(id))
            .collect::<Vec<Function>>();
        Ok(())
    }

    fn run_wave(&mut self, wave: &mut [Job], stage: &Stage) {
        #[cfg(feature = "threads")]
        if self.workers.len() > 1 && threads::is_worth_sharing(wave) {
            threads::share(&mut self.workers, wave, stage);
            return;
        }
        for job in wave {
            self.workers[0].run_on_function(job, stage, self.notes.reborrow());
        }
    }
}
