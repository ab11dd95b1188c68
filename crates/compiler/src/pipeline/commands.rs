//! `--pass-command`: a pass that is another program. It reads three-address code, and writes some.
//!
//! It sees the code as `show tac` prints it. So a fragment has no `main` yet, and Mini no run-time support: those are
//! added after the last command.

use super::Compilation;
use crate::failure::{Failure, Result};
use crate::options::PassCommand;
use limpide_ir::text::{parse_again, print_function, print_module};
use limpide_ir::{Module, Remark, RemarkKind};
use limpide_opt::{Observer, OptimizerRun, Pass, Report};
use limpide_source::Text;

/// What views and `check` know such a pass by. The pass manager never gets it.
const COMMAND: Pass = Pass::module(
    PassCommand::NAME,
    |_, _| unreachable!("the host runs a command"),
    "A pass of your own, from --pass-command",
);

impl Compilation<'_> {
    /// Runs each command, after the passes that are listed before it. They all count towards the budget.
    pub(super) fn run_commands(
        &mut self,
        module: &mut Module,
        mut observer: Option<&mut (dyn Observer + '_)>,
    ) -> Result<Report> {
        let mut total = Report::default();
        for command in &self.options.pass_commands {
            let mut options = self.options.opt.clone();
            options.passes.clone_from(&command.passes_before);
            options.budget = options.budget.map(|budget| budget - total.runs);
            options.names = self.variable_names;
            let watcher = observer.as_deref_mut().map(|it| it as &mut dyn Observer);
            let report = limpide_opt::run_listed(module, &options, watcher)
                .map_err(super::passes::internal_failure)?;
            total.append(report);
            if self.options.opt.budget == Some(total.runs) {
                break;
            }
            self.run_command(&command.line, module, observer.as_deref_mut())?;
            total.runs += 1;
            total.last_run = Some(OptimizerRun {
                pass: COMMAND.name,
                function: None,
            });
        }
        Ok(total)
    }

    fn run_command(
        &mut self,
        line: &str,
        module: &mut Module,
        observer: Option<&mut (dyn Observer + '_)>,
    ) -> Result {
        let live_out = module.output_names().unwrap_or_default().join(",");
        let variables = [("LIMPIDE_LIVE_OUT", live_out.as_str())];
        let given = print_module(module);
        let returned = self.host.filter(line, &variables, given.as_bytes())?;
        if returned.trim_ascii().is_empty() && !given.is_empty() {
            return Err(
                Failure::new(format_args!("the pass command '{line}' printed nothing"))
                    .help("it must write the whole code to standard output, changed or not"),
            );
        }
        let text = Text::new(returned);
        let start = self.add_file(&format!("<output of {line}>"), &text)?;
        let edited = parse_again(module, &text, start).map_err(|errors| self.reject(errors))?;
        self.check_settings(&edited)?;
        if let Some(observer) = observer {
            report(observer, line, module, &edited);
        }
        *module = edited;
        self.slot_places.clear();
        self.stopwatch.lap("pass command");
        Ok(())
    }
}

fn report(observer: &mut dyn Observer, line: &str, before: &Module, after: &Module) {
    let mut texts = std::collections::HashMap::new();
    for func in &before.functions {
        observer.before_pass(&COMMAND, func, before);
        texts.insert(func.global, print_function(before, func));
    }
    for func in &after.functions {
        if texts.get(&func.global) != Some(&print_function(after, func)) {
            let remark = Remark {
                pass: COMMAND.name,
                kind: RemarkKind::Done,
                at: func.at,
                message: format!("changed by `{line}`"),
            };
            observer.remark(func.global, remark);
        }
        observer.after_pass(&COMMAND, func, after);
    }
}
