//! Looking at the back ends. Only the functions that are shown are compiled.

use super::{Compilation, Inspection};
use crate::failure::Result;
use limpide_ir::{Function, GlobalId, Module, Remark, Target};
use limpide_native::Scratch;
use limpide_views::Stage;
use limpide_views::front::Records;
use limpide_views::machine::{self, Compiled};

const ONE_PASS: &str = "Code that is not in SSA form, as at -O0, is translated in one pass and has no such stage. \
                        This is what the optimizing back end makes of it.";

impl Compilation<'_> {
    /// Returns the back end's remarks.
    pub(super) fn inspect_back_end(
        &mut self,
        it: &mut Inspection,
        module: &mut Module,
        records: &Records,
    ) -> Result<Vec<(GlobalId, Remark)>> {
        if module.target == Target::Wasm32 {
            return self.inspect_wasm(it, module, records).map(|()| Vec::new());
        }
        if it.stages.contains(&Stage::Memory) {
            let encoded = self.compile_shown(it, module, false)?;
            it.offer(Stage::Memory, &self.sources, |lens| {
                machine::memory(lens, module, &encoded)
            });
        }
        let is_one_pass = module.target == Target::X86_64
            && it
                .lens(&self.sources)
                .functions(module)
                .any(|func| !func.is_ssa);
        let needs_text = it.wants(|stage| match stage {
            Stage::Remarks | Stage::Frames | Stage::Asm => true,
            _ => stage.needs_registers() && !is_one_pass,
        });
        let mut compiled = if needs_text {
            self.compile_shown(it, module, true)?
        } else {
            Vec::new()
        };
        it.offer(Stage::Frames, &self.sources, |lens| {
            machine::frames(lens, module, records, &compiled)
        });
        it.offer(Stage::Asm, &self.sources, |lens| {
            machine::native_assembly(lens, module, &compiled)
        });
        let spills = machine::spills(module, &compiled);

        if is_one_pass && it.wants(Stage::needs_registers) {
            self.run_passes("ssa", module, None)?;
            compiled = self.compile_shown(it, module, true)?;
        }
        it.offer(Stage::Isel, &self.sources, |lens| {
            machine::selection(lens, module, &compiled)
        });
        it.offer(Stage::Interference, &self.sources, |lens| {
            machine::interference(lens, module, &compiled)
        });
        it.offer(Stage::Regalloc, &self.sources, |lens| {
            machine::allocation(lens, module, &compiled)
        });
        let hypothetical = it
            .documents
            .iter_mut()
            .filter(|document| is_one_pass && document.stage.needs_registers());
        hypothetical.for_each(|document| document.note(ONE_PASS));
        Ok(spills)
    }

    fn inspect_wasm(
        &mut self,
        it: &mut Inspection,
        module: &mut Module,
        records: &Records,
    ) -> Result {
        it.offer(Stage::Frames, &self.sources, |lens| {
            machine::frames(lens, module, records, &[])
        });
        it.offer(Stage::Memory, &self.sources, |lens| {
            machine::memory(lens, module, &[])
        });
        if it.wants(|stage| stage >= Stage::Stack) {
            crate::pipeline::back::prepare_all(module);
            let listings = limpide_wasm::listing(module).map_err(|error| self.reject([error]))?;
            it.offer(Stage::Stack, &self.sources, |lens| {
                machine::stack(lens, module, &listings)
            });
            it.offer(Stage::Asm, &self.sources, |lens| {
                machine::wasm_assembly(lens, module, &listings)
            });
        }
        Ok(())
    }

    /// Into machine code, or `as_text` with positions and a report.
    fn compile_shown(
        &mut self,
        it: &Inspection,
        module: &Module,
        as_text: bool,
    ) -> Result<Vec<Compiled>> {
        let (mut scratch, mut options) = (Scratch::default(), self.options.native.clone());
        (options.assembly, options.source_comments, options.report) = (as_text, as_text, as_text);
        let compile = |func: &Function| {
            options.optimize = func.is_ssa;
            let mut func = func.clone();
            crate::pipeline::back::prepare(module, &mut func);
            limpide_native::compile_function(module, &mut func, &options, &mut scratch)
                .map(|code| Compiled { func, code })
        };
        let compiled: std::result::Result<_, _> = it
            .lens(&self.sources)
            .functions(module)
            .map(compile)
            .collect();
        compiled.map_err(|error| self.reject([error]))
    }
}
