//! Looking at the back ends.

use super::{Compilation, Inspection};
use crate::failure::Result;
use limpide_ir::{GlobalId, Module, Remark, Target};
use limpide_native::{FunctionCode, Scratch};
use limpide_views::front::Records;
use limpide_views::{Stage, machine};

impl Compilation<'_> {
    /// Returns the back end's remarks.
    pub(super) fn inspect_back_end(
        &mut self,
        it: &mut Inspection,
        module: &mut Module,
        _records: &Records,
    ) -> Result<Vec<(GlobalId, Remark)>> {
        if module.target == Target::Wasm32 {
            it.offer(Stage::Memory, &self.sources, |lens| machine::memory(lens, module, &[]));
            let listings = limpide_wasm::listing(module).map_err(|error| self.reject([error]))?;
            it.offer(Stage::Stack, &self.sources, |lens| machine::stack(lens, module, &listings));
            it.offer(Stage::Asm, &self.sources, |lens| machine::wasm_assembly(lens, module, &listings));
            return Ok(Vec::new());
        }
        if it.stages.contains(&Stage::Memory) {
            let codes = self.compile_shown(it, module, false)?;
            it.offer(Stage::Memory, &self.sources, |lens| machine::memory(lens, module, &codes));
        }
        if it.stages.contains(&Stage::Asm) {
            let codes = self.compile_shown(it, module, true)?;
            it.offer(Stage::Asm, &self.sources, |lens| machine::native_assembly(lens, module, &codes));
        }
        Ok(Vec::new())
    }

    fn compile_shown(&mut self, it: &Inspection, module: &Module, as_text: bool) -> Result<Vec<FunctionCode>> {
        let mut scratch = Scratch::default();
        let compile = |func: &limpide_ir::Function| {
            let (optimize, assembly, source_comments) = (func.is_ssa, as_text, as_text);
            let options =
                limpide_native::Options { optimize, assembly, source_comments, ..self.options.native.clone() };
            limpide_native::compile_function(module, &mut func.clone(), &options, &mut scratch)
        };
        let codes: std::result::Result<_, _> = it.lens(&self.sources).functions(module).map(compile).collect();
        codes.map_err(|error| self.reject([error]))
    }
}
