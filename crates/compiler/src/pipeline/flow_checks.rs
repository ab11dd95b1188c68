//! The diagnostics about C that come from its three-address code, and so after lowering.

use super::Compilation;
use crate::failure::Result;
use limpide_analysis::{UninitializedRead, uninitialized_reads};
use limpide_ir::{Call, Function, Inst, Module, Operand, Target, vendor};
use limpide_source::{Diagnostic, Stage, Warning};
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
    pub(super) fn warn_of_uninitialized(&mut self, module: &Module, func: &Function) {
        let is_wanted = self.diagnostics.is_enabled(Warning::Uninitialized)
            || self.diagnostics.is_enabled(Warning::MaybeUninitialized);
        if !is_wanted {
            return;
        }
        for UninitializedRead { var, read, branch } in uninitialized_reads(func) {
            let name = func.vars[var]
                .name
                .map(|name| module.names.text(name))
                .unwrap_or_default();
            let warn = |warning, verb: &str| {
                let message = format!("'{name}' {verb} used before it is given a value");
                Diagnostic::warning(warning, Stage::Semantic, func.loc(read), message)
                    .help("initialize it in its declaration")
            };
            let diagnostic = match branch {
                None => warn(Warning::Uninitialized, "is"),
                Some(branch) => warn(Warning::MaybeUninitialized, "may be").note(
                    func.loc(branch),
                    "one outcome of this test leads there without a value",
                ),
            };
            self.diagnostics.report(&self.sources, diagnostic);
        }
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
