//! Choosing the passes for a unit, and running them.
//!
//! Functions may have levels of their own. The unit then gets the list of the highest level in it, and the passes
//! leave each function at `-O0` alone.

use super::Compilation;
use crate::failure::{Failure, Result};
use limpide_ir::{Level, Module, Settings};
use limpide_opt::{Observer, PassFailure, Report};

/// Levels of the same rank have the same list of passes.
fn rank(level: Level) -> u8 {
    match level {
        Level::O0 => 0,
        Level::Og => 1,
        Level::O1 => 2,
        Level::O2 | Level::O3 | Level::Os => 3,
    }
}

pub(super) fn internal_failure(failure: PassFailure) -> Failure {
    let mut place = format!("in pass '{}'", failure.pass);
    if let Some(function) = failure.function {
        place += &format!(" on function '{function}'");
    }
    Failure::internal(place, failure.message)
}

impl Compilation<'_> {
    pub fn optimize(
        &mut self,
        module: &mut Module,
        mut observer: Option<&mut dyn Observer>,
    ) -> Result<Report> {
        let mut report = self.run_commands(module, observer.as_deref_mut())?;
        if std::mem::take(&mut self.awaits_completion) {
            self.add_support(module)?;
        } else if report.runs > 0 && !self.source.language.is_small() {
            super::front::spill_results(module);
        }
        let mut options = self.optimizer_options();
        options.budget = options.budget.map(|budget| budget - report.runs);
        report.append(self.optimize_with(module, options, observer)?);
        Ok(report)
    }

    pub(super) fn optimizer_options(&self) -> limpide_opt::OptimizerOptions {
        let mut options = self.options.opt.clone();
        options.parallel = self.host.has_threads();
        if let Some(level) = self.raised_level {
            options.passes = limpide_opt::passes_of(level);
        }
        options
    }

    /// Runs the passes that are named, in place of the command line's.
    pub fn run_passes(
        &mut self,
        names: &str,
        module: &mut Module,
        observer: Option<&mut dyn Observer>,
    ) -> Result {
        let mut options = self.options.opt.clone();
        options.passes = limpide_opt::parse_passes(names).expect("the names are in the table");
        options.are_chosen = true;
        options.budget = None;
        self.optimize_with(module, options, observer)?;
        Ok(())
    }

    pub(super) fn optimize_with(
        &mut self,
        module: &mut Module,
        mut options: limpide_opt::OptimizerOptions,
        observer: Option<&mut dyn Observer>,
    ) -> Result<Report> {
        if limpide_opt::checks_addresses(module) {
            self.locate_declarations(module);
        }
        options.runner = self.runner;
        options.clock = self.stopwatch.clock();
        options.names = self.variable_names;
        let report = limpide_opt::optimize(module, &options, observer).map_err(internal_failure)?;
        self.stopwatch.lap("optimize");
        self.stopwatch.itemize(&report.times);
        Ok(report)
    }

    /// Takes note of the settings of one of the unit's functions.
    pub(super) fn follow_level(&mut self, settings: &mut Settings) {
        let highest = self.raised_level.unwrap_or(self.options.settings.level);
        if self.options.ignores_own_levels {
            settings.level = self.options.settings.level;
        } else if rank(settings.level) > rank(highest) && !self.options.opt.are_chosen {
            self.raised_level = Some(settings.level);
        }
    }

    pub(crate) fn has_passes(&self) -> bool {
        self.raised_level.is_some() || self.options.has_passes()
    }

    pub(crate) fn lower_options(&self) -> limpide_c::lower::Options {
        let mut options = self.options.lower;
        options.runner = self.runner;
        options.optimize |= self.raised_level.is_some();
        options
    }
}
