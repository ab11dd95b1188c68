//! One thread's share of the work: applying passes, and timing, showing and verifying each run.

use super::{Failure, Options, Report, Run, is_unoptimized};
use crate::context::Analyses;
use crate::inline::Callees;
use crate::pipeline::{ENTER_SSA, LEAVE_SSA, runs_at_o1};
use crate::{Context, Form, Notes, Pass, Work, edit};
use limpide_ir::{Attributes, Function, GlobalId, Level, Module};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Consecutive function passes, and what they share.
pub struct Stage<'a> {
    pub module: &'a Module,
    pub options: &'a Options,
    pub callees: &'a Callees,
    pub passes: &'a [Pass],
    /// Whether the budget applies.
    pub optional: bool,
}

pub struct Job {
    pub func: Function,
    pub learned: Attributes,
    pub inlined_depth: u32,
    pub outcome: Result<(), Failure>,
}

impl Job {
    pub fn new(func: Function) -> Job {
        Job {
            func,
            learned: Attributes::empty(),
            inlined_depth: 0,
            outcome: Ok(()),
        }
    }
}

#[derive(Default)]
pub struct Worker {
    analyses: Analyses,
    pub report: Report,
}

impl Worker {
    /// Counts a run, unless the budget is used up.
    pub fn spend(&mut self, options: &Options, pass: &Pass, function: Option<GlobalId>) -> bool {
        self.report.spend(options, pass, function)
    }

    pub fn run_on_function(&mut self, job: &mut Job, stage: &Stage, notes: Notes) {
        self.analyses.forget();
        let mut cx = Context {
            module: stage.module,
            options: stage.options,
            settings: job.func.settings,
            callees: stage.callees,
            analyses: &mut self.analyses,
            notes: Notes {
                observer: notes.observer.map(|it| it as _),
                pass: "",
            },
            function: job.func.global,
            learned: Attributes::empty(),
            inlined_depth: 0,
        };
        let outcome = guarded(|| run_stage(&mut job.func, &mut cx, stage, &mut self.report));
        let function = || Some(stage.module.name_of(cx.function).into());
        job.outcome = outcome.map_err(|message| Failure {
            pass: cx.notes.pass,
            function: function(),
            message,
        });
        (job.learned, job.inlined_depth) = (cx.learned, cx.inlined_depth);
    }

    pub fn run_on_module(
        &mut self,
        pass: &Pass,
        run: fn(&mut Module, &mut Notes),
        module: &mut Module,
        options: &Options,
        notes: &mut Notes,
    ) -> Result<(), Failure> {
        notes.pass = pass.name;
        if let Some(observer) = &mut notes.observer {
            module
                .functions
                .iter()
                .for_each(|func| observer.before_pass(pass, func, module));
        }
        let outcome = guarded(|| {
            self.report.timing(options, pass, || run(module, notes));
            Ok(())
        });
        outcome.map_err(|message| Failure {
            pass: pass.name,
            function: None,
            message,
        })?;
        for func in &module.functions {
            if let Some(observer) = &mut notes.observer {
                observer.after_pass(pass, func, module);
            }
            let function = || Some(module.name_of(func.global).into());
            verify(func, module, options).map_err(|message| Failure {
                pass: pass.name,
                function: function(),
                message,
            })?;
        }
        Ok(())
    }
}

impl Report {
    fn spend(&mut self, options: &Options, pass: &Pass, function: Option<GlobalId>) -> bool {
        match options.budget {
            Some(budget) if self.runs >= budget => return false,
            Some(_) => {
                self.last_run = Some(Run {
                    pass: pass.name,
                    function,
                })
            }
            None => {}
        }
        self.runs += 1;
        true
    }

    fn timing<T>(&mut self, options: &Options, pass: &Pass, work: impl FnOnce() -> T) -> T {
        let Some(now) = options.clock else {
            return work();
        };
        let start = now();
        let result = work();
        self.add_time(pass.name, now() - start);
        result
    }
}

fn run_stage(
    func: &mut Function,
    cx: &mut Context,
    stage: &Stage,
    report: &mut Report,
) -> Result<(), String> {
    if stage.optional && is_unoptimized(func, stage.module, stage.options) {
        return Ok(());
    }
    // The list is that of the highest level in the module.
    let is_quick = stage.optional && !stage.options.are_chosen && func.settings.level == Level::O1;
    let mut may_have_unreachable_blocks = func.is_ssa;
    let mut passes = stage.passes.iter();
    while let Some(pass) = passes.next() {
        let (Work::Function(form, _) | Work::CalleesFirst(form, _)) = pass.work else {
            continue;
        };
        if is_quick && !runs_at_o1(pass) {
            passes.by_ref().take(pass.followers).for_each(drop);
            continue;
        }
        if stage.optional && !report.spend(stage.options, pass, Some(func.global)) {
            break;
        }
        match (form, func.is_ssa) {
            (Form::Ssa, false) => apply(&ENTER_SSA, func, cx, report)?,
            (Form::Ssa, true) => {
                std::mem::take(&mut may_have_unreachable_blocks)
                    && edit::remove_unreachable(func, cx)
            }
            (Form::Plain, true) => apply(&LEAVE_SSA, func, cx, report)?,
            _ => false,
        };
        if !apply(pass, func, cx, report)? {
            passes.by_ref().take(pass.followers).for_each(drop);
        }
    }
    Ok(())
}

fn apply(
    pass: &Pass,
    func: &mut Function,
    cx: &mut Context,
    report: &mut Report,
) -> Result<bool, String> {
    let (Work::Function(_, run) | Work::CalleesFirst(_, run)) = pass.work else {
        return Ok(false);
    };
    cx.notes.pass = pass.name;
    if let Some(observer) = &mut cx.notes.observer {
        observer.before_pass(pass, func, cx.module);
    }
    let changed = report.timing(cx.options, pass, || run(func, cx));
    if let Some(observer) = &mut cx.notes.observer {
        observer.after_pass(pass, func, cx.module);
    }
    if cx.options.verify && cx.analyses.are_stale(func) {
        return Err("it changed the control flow and kept the old analyses".into());
    }
    verify(func, cx.module, cx.options)?;
    Ok(changed)
}

fn verify(func: &Function, module: &Module, options: &Options) -> Result<(), String> {
    if options.verify {
        limpide_ir::verify(module, func).map_err(|error| error.to_string())
    } else {
        Ok(())
    }
}

/// Turns a panic into its message.
fn guarded(work: impl FnOnce() -> Result<(), String>) -> Result<(), String> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or_else(|| panic.downcast_ref::<&str>().copied());
        Err(text.unwrap_or("it panicked").into())
    })
}
