//! Looking at the back ends. Only the functions that are shown are compiled.

use super::Inspection;
use crate::Compilation;
use crate::failure::Result;
use crate::pipeline::back::{prepare, prepare_all};
use limpide_ir::{Function, GlobalId, Module, Remark};
use limpide_native::Scratch;
use limpide_views::Stage;
use limpide_views::front::Records;
use limpide_views::machine::{self, Compiled};

const ONE_PASS: &str = "Code that is not in SSA form, as at -O0, is translated in one pass and has no such stage. \
                        This is what the optimizing back end makes of it.";

/// What to make of the functions that are shown.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ShownAs {
    MachineCode,
    /// With source positions, and the back end's report of what it did.
    Text,
}

impl Compilation<'_> {
    /// Returns the back end's remarks.
    pub(super) fn inspect_back_end(
        &mut self,
        views: &mut Inspection,
        module: &mut Module,
        records: &Records,
    ) -> Result<Vec<(GlobalId, Remark)>> {
        if !module.target.is_native() {
            self.inspect_wasm(views, module, records)?;
            return Ok(Vec::new());
        }
        self.instrument_final_code(module);
        if views.wants(Stage::Memory) {
            let encoded = self.compile_shown(views, module, ShownAs::MachineCode)?;
            views.offer(Stage::Memory, &self.sources, |lens| {
                machine::memory(lens, module, &encoded)
            });
        }
        let is_one_pass = views
            .lens(&self.sources)
            .functions(module)
            .any(|func| !func.is_ssa && module.target.has_one_pass_translation(&func.settings));
        let needs_text = views.wants_any(|stage| match stage {
            Stage::Remarks | Stage::Frames | Stage::Asm => true,
            _ => stage.needs_registers() && !is_one_pass,
        });
        let mut compiled = if needs_text {
            self.compile_shown(views, module, ShownAs::Text)?
        } else {
            Vec::new()
        };
        views.offer(Stage::Frames, &self.sources, |lens| {
            machine::frames(lens, module, records, &compiled)
        });
        views.offer(Stage::Asm, &self.sources, |lens| {
            machine::native_assembly(lens, module, &compiled)
        });
        let spills = machine::spills(module, &compiled);

        if is_one_pass && views.wants_any(Stage::needs_registers) {
            self.run_passes("ssa", module, None)?;
            compiled = self.compile_shown(views, module, ShownAs::Text)?;
        }
        views.offer(Stage::Isel, &self.sources, |lens| {
            machine::selection(lens, module, &compiled)
        });
        for (stage, subject) in super::COLOURINGS {
            views.offer(stage, &self.sources, |lens| {
                machine::colouring(lens, module, &compiled, subject)
            });
        }
        if is_one_pass {
            let as_written = views.request.as_written;
            let is_selected = |stage: Stage| {
                stage.needs_registers() && !(as_written && stage.has_form_as_written())
            };
            views.note(is_selected, ONE_PASS);
        }
        Ok(spills)
    }

    fn inspect_wasm(
        &mut self,
        views: &mut Inspection,
        module: &mut Module,
        records: &Records,
    ) -> Result {
        views.offer(Stage::Frames, &self.sources, |lens| {
            machine::frames(lens, module, records, &[])
        });
        views.offer(Stage::Memory, &self.sources, |lens| {
            machine::memory(lens, module, &[])
        });
        if views.wants(Stage::Stack) || views.wants(Stage::Asm) {
            prepare_all(module);
            let listings = limpide_wasm::listing(module).map_err(|error| self.reject([error]))?;
            views.offer(Stage::Stack, &self.sources, |lens| {
                machine::stack(lens, module, &listings)
            });
            views.offer(Stage::Asm, &self.sources, |lens| {
                machine::wasm_assembly(lens, module, &listings)
            });
        }
        Ok(())
    }

    fn compile_shown(
        &mut self,
        views: &Inspection,
        module: &Module,
        form: ShownAs,
    ) -> Result<Vec<Compiled>> {
        let mut options = self.options.native.clone();
        options.assembly = form == ShownAs::Text;
        options.source_comments = form == ShownAs::Text;
        options.report = form == ShownAs::Text;
        let shown: Vec<Function> = views
            .lens(&self.sources)
            .functions(module)
            .cloned()
            .collect();
        let mut scratch = Scratch::default();
        let mut compiled = Vec::new();
        for mut func in shown {
            options.optimize = func.is_ssa;
            prepare(module, &mut func);
            let code = limpide_native::compile_function(module, &mut func, &options, &mut scratch)
                .map_err(|error| self.reject([error]))?;
            compiled.push(Compiled { func, code });
        }
        Ok(compiled)
    }
}
