//! The back ends: from three-address code to an object file, or to the text of `-S`.

use super::{Compilation, Product};
use crate::failure::{self, Failure, Result};
use crate::options::Goal;
use limpide_c::lower::Lowering;
use limpide_c::tree::Unit;
use limpide_ir::{Function, Module};
use limpide_native::{FunctionCode, NativeOutput, Scratch};
use limpide_source::{Diagnostic, Names};

/// The native back end, with its options for each form of code.
struct NativeBackEnd {
    for_plain_code: limpide_native::NativeOptions,
    for_ssa: limpide_native::NativeOptions,
}

/// A function's code, or why the program cannot have any.
type CodeOrError = std::result::Result<FunctionCode, Diagnostic>;

/// Brings a function into the form that its back end takes.
pub(crate) fn prepare(module: &Module, func: &mut Function) {
    // Without a translation in one pass, even unoptimized code goes through register allocation, which needs SSA.
    if module.target.is_native() && !module.target.has_one_pass_translation(&func.settings) {
        limpide_opt::enter_ssa(func, module);
    }
    if func.is_ssa {
        limpide_opt::erase_provenance(func);
    }
}

pub(crate) fn prepare_all(module: &mut Module) {
    let mut functions = std::mem::take(&mut module.functions);
    for func in &mut functions {
        prepare(module, func);
    }
    module.functions = functions;
}

impl NativeBackEnd {
    /// Fails only if the compiler itself does.
    fn compile(
        &self,
        module: &Module,
        func: &mut Function,
        scratch: &mut Scratch,
    ) -> Result<CodeOrError> {
        let options = if func.is_ssa {
            &self.for_ssa
        } else {
            &self.for_plain_code
        };
        let outcome = failure::contain(|| {
            prepare(module, func);
            limpide_native::compile_function(module, func, options, scratch)
        });
        outcome.map_err(|cause| {
            let name = module.name_of(func.global);
            Failure::internal(
                format_args!("in code generation on function '{name}'"),
                cause,
            )
        })
    }
}

impl Compilation<'_> {
    pub fn generate(&mut self, mut module: Module) -> Result<Product> {
        self.reject_postponed_intrinsics(&module)?;
        if !module.call_diagnostics.is_empty() {
            for func in &module.functions {
                self.diagnose_calls(&module, func);
            }
            self.check_c()?;
        }
        if !module.target.is_native() {
            return self.generate_wasm(module).map(Product::Finished);
        }
        self.instrument_final_code(&mut module);
        let back_end = self.native_back_end();
        let functions = std::mem::take(&mut module.functions);
        let outcomes = self.compile_each(&back_end, &module, functions);
        self.stopwatch.lap("generate code");
        let mut codes = Vec::with_capacity(outcomes.len());
        for outcome in outcomes {
            codes.push(outcome?.map_err(|error| self.reject([error]))?);
        }
        self.write_object(module, codes, &back_end)
    }

    fn compile_each(
        &self,
        back_end: &NativeBackEnd,
        module: &Module,
        functions: Vec<Function>,
    ) -> Vec<Result<CodeOrError>> {
        let compile =
            |scratch: &mut Scratch, mut func| back_end.compile(module, &mut func, scratch);
        #[cfg(feature = "threads")]
        if self.host.has_threads() {
            return super::threads::map_largest_first(functions, Function::inst_bound, compile);
        }
        let mut scratch = Scratch::default();
        functions
            .into_iter()
            .map(|func| compile(&mut scratch, func))
            .collect()
    }

    /// The `-O0` path: each function is encoded as soon as it is lowered, and its memory serves for the next.
    pub(super) fn generate_while_lowering(
        &mut self,
        mut unit: Unit,
        names: Names,
    ) -> Result<Product> {
        let back_end = self.native_back_end();
        let mut scratch = Scratch::default();
        let mut codes = Vec::with_capacity(unit.functions.len());
        let mut lowering = Lowering::new(&unit, self.new_module(names), self.lower_options());
        while let Some((func, module)) =
            failure::guard("in lowering", || Ok(lowering.next_function()))?
        {
            self.diagnose_calls(module, func);
            failure::guard("in legalization", || {
                limpide_opt::legalize_vectors(func, module.target);
                Ok(())
            })?;
            self.stopwatch.lap("lower");
            if self.options.opt.verify {
                limpide_ir::verify(module, func).map_err(|error| {
                    let name = module.name_of(func.global);
                    Failure::internal(format_args!("in lowering on function '{name}'"), error)
                })?;
                self.stopwatch.lap("verify");
            }
            let outcome = back_end.compile(module, func, &mut scratch)?;
            codes.push(outcome.map_err(|error| self.reject([error]))?);
            self.stopwatch.lap("generate code");
        }
        let lowered = failure::guard("in lowering", || Ok(lowering.finish(self.file_names())))?;
        let module = lowered.map_err(|errors| self.reject(errors))?;
        self.stopwatch.lap("lower");
        self.check_c()?;
        // The object is built where the expressions were, which costs less than fresh pages.
        drop(std::mem::take(&mut unit.exprs));
        self.discard(unit);
        self.discard(scratch);
        self.write_object(module, codes, &back_end)
    }

    /// The options of a back end, with the names that preprocessed text gives its source.
    pub(super) fn object_options(&self) -> limpide_native::NativeOptions {
        let mut options = self.options.native.clone();
        options.measures_stack = self.measures_stack();
        options.source_name = match &self.original_names.file {
            Some(file) => file.clone(),
            None => self.source.name().to_string_lossy().into_owned(),
        };
        if let Some(directory) = &self.original_names.directory {
            options.dwarf.directory = directory.clone();
        }
        if self.options.splits_debug_info {
            let file = self.options.companion_path(self.source, "dwo");
            options.dwarf.split_file = Some(file.to_string_lossy().into_owned());
        }
        options
    }

    fn native_back_end(&self) -> NativeBackEnd {
        let options = self.object_options();
        NativeBackEnd {
            for_plain_code: limpide_native::NativeOptions {
                optimize: false,
                ..options.clone()
            },
            for_ssa: limpide_native::NativeOptions {
                optimize: true,
                ..options
            },
        }
    }

    /// Completes the description of the source with what only the preprocessor knew.
    fn add_macros(&mut self, module: &mut Module) {
        if let Some(info) = &mut module.debug {
            info.macros = std::mem::take(&mut self.macros);
        }
    }

    fn write_object(
        &mut self,
        mut module: Module,
        codes: Vec<FunctionCode>,
        back_end: &NativeBackEnd,
    ) -> Result<Product> {
        self.add_macros(&mut module);
        if self.measures_stack() {
            self.report_stack_usage(&module, &codes);
            self.check_c()?;
        }
        let options = if self.lower_options().optimize {
            &back_end.for_ssa
        } else {
            &back_end.for_plain_code
        };
        let outcome = failure::guard("while writing the object", || {
            Ok(limpide_native::finish(
                &module,
                &codes,
                &self.sources,
                options,
            ))
        })?;
        let output = outcome.map_err(|error| self.reject([error]))?;
        self.discard(module);
        self.discard(codes);
        self.stopwatch.lap("write object");
        Ok(match output {
            NativeOutput::Object(bytes) => Product::Finished(bytes),
            NativeOutput::Assembly(text) if self.options.goal == Goal::Assembly => {
                Product::Finished(text)
            }
            NativeOutput::Assembly(text) => Product::ForAssembler(text),
        })
    }

    fn generate_wasm(&mut self, mut module: Module) -> Result<Vec<u8>> {
        self.add_macros(&mut module);
        let options = self.object_options();
        let debugging = options.debug.then_some(limpide_wasm::DebugRequest {
            sources: &self.sources,
            options: &options.dwarf,
            source_name: &options.source_name,
            flags: &options.flags,
        });
        let outcome = failure::guard("in the WebAssembly back end", || {
            prepare_all(&mut module);
            if self.options.goal == Goal::Assembly {
                Ok(wasm_text(&mut module))
            } else {
                Ok(limpide_wasm::compile(
                    &mut module,
                    self.host.has_threads(),
                    debugging,
                ))
            }
        })?;
        self.discard(module);
        self.stopwatch.lap("generate code");
        outcome.map_err(|error| self.reject([error]))
    }
}

fn wasm_text(module: &mut Module) -> std::result::Result<Vec<u8>, Diagnostic> {
    let mut text = Vec::new();
    for function in limpide_wasm::listing(module)? {
        for line in &function.lines {
            text.extend_from_slice(line.text.as_bytes());
            text.push(b'\n');
        }
    }
    Ok(text)
}
