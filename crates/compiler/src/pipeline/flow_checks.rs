//! The diagnostics about C that come from its three-address code, and so after lowering.

use super::Compilation;
use limpide_analysis::{UninitializedRead, uninitialized_reads};
use limpide_ir::{Function, Inst, Module};
use limpide_source::{Diagnostic, Stage, Warning};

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
