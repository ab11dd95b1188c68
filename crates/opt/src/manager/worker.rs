//! One thread's share of the work: applying passes, and timing, showing and verifying each run.

use super::{FormNeeded, OptimizerOptions, OptimizerRun, PassFailure, Report, is_unoptimized};
use crate::context::Analyses;
use crate::inline::Callees;
use crate::pipeline::runs_at;
use crate::table::{LEAVE_SSA, SSA};
use crate::{Context, Form, Notes, Pass, Work, edit};
use limpide_ir::{Attributes, Function, GlobalId, Module};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Consecutive function passes, and what they share.
pub(super) struct PassGroup<'a> {
    pub module: &'a Module,
    pub options: &'a OptimizerOptions,
    pub callees: &'a Callees,
    pub passes: &'a [Pass],
    pub need: FormNeeded,
}

/// A function on its way through a group of passes, and what they find out about it.
pub struct Job {
    pub func: Function,
    pub learned: Attributes,
    pub inlined_depth: u32,
    pub outcome: Result<(), PassFailure>,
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
    pub fn run_on_function(&mut self, job: &mut Job, group: &PassGroup, notes: Notes) {
        self.analyses.forget();
        let mut cx = Context {
            module: group.module,
            options: group.options,
            settings: job.func.settings,
            callees: group.callees,
            analyses: &mut self.analyses,
            notes: Notes {
                observer: notes.observer.map(|it| it as _),
                pass: "",
            },
            function: job.func.global,
            learned: Attributes::empty(),
            inlined_depth: 0,
        };
        let outcome = guarded(|| run_group(&mut job.func, &mut cx, group, &mut self.report));
        job.outcome = outcome.map_err(|message| PassFailure {
            pass: cx.notes.pass,
            function: Some(group.module.name_of(cx.function).into()),
            message,
        });
        job.learned = cx.learned;
        job.inlined_depth = cx.inlined_depth;
    }

    pub fn run_on_module(
        &mut self,
        pass: &Pass,
        run: fn(&mut Module, &mut Notes),
        module: &mut Module,
        options: &OptimizerOptions,
        notes: &mut Notes,
    ) -> Result<(), PassFailure> {
        notes.pass = pass.name;
        if let Some(observer) = &mut notes.observer {
            for func in &module.functions {
                observer.before_pass(pass, func, module);
            }
        }
        let outcome = guarded(|| {
            self.report.timing(options, pass, || run(module, notes));
            Ok(())
        });
        outcome.map_err(|message| PassFailure {
            pass: pass.name,
            function: None,
            message,
        })?;
        for func in &module.functions {
            if let Some(observer) = &mut notes.observer {
                observer.after_pass(pass, func, module);
            }
            verify(func, module, options).map_err(|message| PassFailure {
                pass: pass.name,
                function: Some(module.name_of(func.global).into()),
                message,
            })?;
        }
        Ok(())
    }
}

impl Report {
    pub(super) fn has_used_up(&self, budget: Option<usize>) -> bool {
        budget.is_some_and(|budget| self.runs >= budget)
    }

    pub(super) fn count_run(
        &mut self,
        options: &OptimizerOptions,
        pass: &Pass,
        function: Option<GlobalId>,
    ) {
        self.runs += 1;
        if options.budget.is_some() {
            self.last_run = Some(OptimizerRun {
                pass: pass.name,
                function,
            });
        }
    }

    fn timing<T>(
        &mut self,
        options: &OptimizerOptions,
        pass: &Pass,
        work: impl FnOnce() -> T,
    ) -> T {
        let Some(now) = options.clock else {
            return work();
        };
        let start = now();
        let result = work();
        self.add_time(pass.name, now() - start);
        result
    }
}

/// Sends one function through the passes, in the form that each of them needs.
fn run_group(
    func: &mut Function,
    cx: &mut Context,
    group: &PassGroup,
    report: &mut Report,
) -> Result<(), String> {
    let options = group.options;
    let is_optional = group.need == FormNeeded::Optional;
    if is_optional && is_unoptimized(func, group.module, options) {
        return Ok(());
    }
    // The list is that of the highest level in the module, which may not be this function's.
    let keeps_to_own_level = is_optional && !options.are_chosen;
    let mut may_have_unreachable_blocks = func.is_ssa;
    let mut next = 0;
    while let Some(pass) = group.passes.get(next) {
        next += 1;
        if keeps_to_own_level && !runs_at(func.settings.level, pass) {
            next += pass.followers;
            continue;
        }
        if is_optional {
            if report.has_used_up(options.budget) {
                break;
            }
            report.count_run(options, pass, Some(func.global));
        }
        let (Work::Function(form, _) | Work::CalleesFirst(form, _)) = pass.work else {
            unreachable!("a group has only function passes");
        };
        match form {
            Form::Ssa if !func.is_ssa => {
                apply(&SSA, func, cx, report)?;
            }
            Form::Ssa if may_have_unreachable_blocks => {
                edit::remove_unreachable(func, cx);
                may_have_unreachable_blocks = false;
            }
            Form::Plain if func.is_ssa => {
                apply(&LEAVE_SSA, func, cx, report)?;
            }
            Form::Ssa | Form::Plain | Form::Either => {}
        }
        let changed = apply(pass, func, cx, report)?;
        if !changed {
            next += pass.followers;
        }
    }
    Ok(())
}

/// Runs one pass on one function, and tells whether it changed the code.
fn apply(
    pass: &Pass,
    func: &mut Function,
    cx: &mut Context,
    report: &mut Report,
) -> Result<bool, String> {
    let (Work::Function(_, run) | Work::CalleesFirst(_, run)) = pass.work else {
        unreachable!("a group has only function passes");
    };
    cx.notes.pass = pass.name;
    if let Some(observer) = &mut cx.notes.observer {
        observer.before_pass(pass, func, cx.module);
    }
    let changed = report.timing(cx.options, pass, || run(func, cx));
    if func.pinned_names.is_some() {
        limpide_ir::text::pin_names(func, cx.module);
    }
    if let Some(observer) = &mut cx.notes.observer {
        observer.after_pass(pass, func, cx.module);
    }
    if cx.options.verify && cx.analyses.are_stale(func) {
        return Err("it changed the control flow and kept the old analyses".into());
    }
    verify(func, cx.module, cx.options)?;
    Ok(changed)
}

fn verify(func: &Function, module: &Module, options: &OptimizerOptions) -> Result<(), String> {
    if options.verify {
        limpide_ir::verify(module, func).map_err(|error| error.to_string())
    } else {
        Ok(())
    }
}

/// Turns a panic into its message.
fn guarded(work: impl FnOnce() -> Result<(), String>) -> Result<(), String> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let literal = panic.downcast_ref::<&str>().copied();
        Err(formatted.or(literal).unwrap_or("it panicked").into())
    })
}
