//! How much stack each function takes: the file of `-fstack-usage`, and the warnings about large frames.

use super::{Companion, Compilation};
use limpide_ir::Module;
use limpide_native::FunctionCode;
use limpide_native::code::StackUse;
use limpide_source::{Diagnostic, Loc, Stage, Warning};

impl Compilation<'_> {
    pub(super) fn measures_stack(&self) -> bool {
        self.options.instrumentation.reports_stack
            || self.diagnostics.is_enabled(Warning::FrameLargerThan)
            || self.diagnostics.is_enabled(Warning::StackUsage)
    }

    pub(super) fn report_stack_usage(&mut self, module: &Module, codes: &[FunctionCode]) {
        let mut text = String::new();
        for code in codes {
            let at = module.globals[code.global()].at;
            let (Some(stack), Some(position)) = (code.stack_use(), self.sources.position(at))
            else {
                continue;
            };
            let name = module.name_of(code.global());
            self.warn_of_stack_use(&name, at, stack);
            let file = self.sources.name(position.file);
            let kind = if stack.is_dynamic {
                "dynamic"
            } else {
                "static"
            };
            text += &format!(
                "{file}:{}:{}:{name}\t{}\t{kind}\n",
                position.line, position.byte_column, stack.bytes
            );
        }
        if self.options.instrumentation.reports_stack {
            self.companions.push(Companion {
                path: self.options.companion_path(self.source, "su"),
                bytes: text.into_bytes(),
            });
        }
    }

    fn warn_of_stack_use(&mut self, name: &str, at: Loc, stack: StackUse) {
        let limit_of = |warning| {
            let is_enabled = self.diagnostics.is_enabled(warning);
            is_enabled.then(|| self.diagnostics.value(warning))
        };
        let mut found = Vec::new();
        if let Some(limit) = limit_of(Warning::FrameLargerThan)
            && stack.local_bytes > limit
        {
            let bytes = stack.local_bytes;
            let message = format!("the frame of '{name}' has {bytes} bytes, more than {limit}");
            found.push((Warning::FrameLargerThan, message));
        }
        if let Some(limit) = limit_of(Warning::StackUsage) {
            let bytes = stack.bytes;
            if stack.is_dynamic {
                let message = format!("'{name}' takes an amount of stack that has no known bound");
                found.push((Warning::StackUsage, message));
            } else if bytes > limit {
                let message = format!("'{name}' takes {bytes} bytes of stack, more than {limit}");
                found.push((Warning::StackUsage, message));
            }
        }
        for (warning, message) in found {
            let diagnostic = Diagnostic::warning(warning, Stage::Semantic, at, message)
                .help("`limpide show frames` lists what it holds");
            self.diagnostics.report(&self.sources, diagnostic);
        }
    }
}
