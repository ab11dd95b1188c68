//! The diagnostics about C that need a whole function: its typed tree, or its three-address code.

use super::Compilation;
use crate::failure::{self, Result};
use limpide_c::tree::Unit;
use limpide_flow::Hosting;
use limpide_ir::{Call, Function, Inst, Module, Operand, Target, vendor};
use limpide_source::{Diagnostic, Names, Stage, Warning};
use std::collections::HashSet;

fn why_unexpanded(name: &str, call: &Call, target: Target) -> String {
    let Some(definition) = vendor::find(target, name) else {
        return format!("'{name}' is not an intrinsic of {}", target.triple());
    };
    let arguments: Vec<Operand> = call.args.iter().map(|arg| arg.value).collect();
    match definition.unsettled_immediate(&arguments) {
        Some(immediate) => immediate.to_string(),
        None => format!("this call of '{name}' needs the right types, and the pass 'intrinsics'"),
    }
}

impl Compilation<'_> {
    /// The warnings that need flow. They come from the typed tree, and so are the same at every level.
    pub(super) fn analyse_flow(&mut self, unit: &Unit, names: &Names) -> Result {
        let has_whole_library = self.options.settings.builtins && unit.ordinary_names.is_empty();
        let hosting = if self.options.c.preprocessor.freestanding || !has_whole_library {
            Hosting::Freestanding
        } else {
            Hosting::Hosted
        };
        failure::guard("in the analysis for warnings", || {
            limpide_flow::check(unit, names, &self.sources, hosting, &mut self.diagnostics);
            Ok(())
        })?;
        self.stopwatch.lap("analyse flow");
        self.check_c()
    }

    /// Reports the calls of intrinsics that the passes could not expand.
    pub fn reject_postponed_intrinsics(&mut self, module: &Module) -> Result {
        if !module.has_postponed_intrinsics {
            return Ok(());
        }
        let mut errors = Vec::new();
        // Inlining and unrolling make many copies of one call.
        let mut reported = HashSet::new();
        for func in &module.functions {
            for id in func.all_insts() {
                if let Some(callee) = module.postponed_intrinsic(&func[id])
                    && let Inst::Call(call) = &func[id]
                    && reported.insert(func.loc(id))
                {
                    let message = why_unexpanded(&module.name_of(callee), call, module.target);
                    errors.push(Diagnostic::error(Stage::Semantic, func.loc(id), message));
                }
            }
        }
        if errors.is_empty() {
            Ok(())
        } else {
            Err(self.reject(errors))
        }
    }

    /// Reports the calls that remain to functions with the `error` or `warning` attribute.
    pub(super) fn diagnose_calls(&mut self, module: &Module, func: &Function) {
        if module.call_diagnostics.is_empty() {
            return;
        }
        for id in func.all_insts() {
            let Inst::Call(call) = &func[id] else {
                continue;
            };
            let callee = call.direct_callee();
            let mut attributes = module.call_diagnostics.iter();
            let Some(attribute) = attributes.find(|attribute| Some(attribute.function) == callee)
            else {
                continue;
            };
            let name = module.name_of(attribute.function);
            let reason = module.names.text(attribute.message);
            let message = format!("call to '{name}': {reason}");
            let diagnostic = if attribute.is_error {
                Diagnostic::error(Stage::Semantic, func.loc(id), message)
            } else {
                Diagnostic::warning(
                    Warning::AttributeWarning,
                    Stage::Semantic,
                    func.loc(id),
                    message,
                )
            };
            self.diagnostics.report(&self.sources, diagnostic);
        }
    }
}
