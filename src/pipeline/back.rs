//! The back ends: from three-address code to an object file, or to the text of `-S`.

use super::provenance::Provenance;
use super::{Compilation, discard, threads};
use crate::failure::{self, Failure, Result};
use crate::options::Goal;
use limpide_c::lower::Lowering;
use limpide_c::tree::Unit;
use limpide_ir::{Function, Inst, Module, Target};
use limpide_native::{FunctionCode, Output, Scratch};
use limpide_source::{Diagnostic, Names, Stage, Warning};

/// The back end's options for code that is not in SSA form, and for code that is.
struct Encoder([limpide_native::Options; 2]);

/// A function's code or why the program cannot have any, unless the compiler itself failed.
type Encoded = Result<std::result::Result<FunctionCode, Diagnostic>>;

/// Only x86-64 has a translation in one pass, so for AArch64 even unoptimized code takes SSA form.
pub(super) fn prepare(module: &Module, func: &mut Function) {
    if module.target == Target::AArch64 {
        limpide_opt::enter_ssa(func, module);
    }
    if func.is_ssa {
        limpide_opt::erase_provenance(func);
    }
}

pub(super) fn prepare_all(module: &mut Module) {
    let mut functions = std::mem::take(&mut module.functions);
    for func in &mut functions {
        prepare(module, func);
    }
    module.functions = functions;
}

impl Encoder {
    fn encode(&self, module: &Module, func: &mut Function, scratch: &mut Scratch) -> Encoded {
        let (id, options) = (func.global, &self.0[usize::from(func.is_ssa)]);
        let compile = || {
            prepare(module, func);
            limpide_native::compile_function(module, func, options, scratch)
        };
        failure::contain(compile).map_err(|cause| {
            Failure::internal(
                format_args!("in code generation on function '{}'", module.name_of(id)),
                cause,
            )
        })
    }
}

impl Compilation<'_> {
    /// The `-O0` path: each function is encoded as soon as it is lowered, and its memory serves for the next.
    pub(super) fn generate_while_lowering(&mut self, unit: Unit, names: Names) -> Result<Vec<u8>> {
        let (encoder, mut scratch, mut codes) = (self.encoder(), Scratch::default(), Vec::new());
        let mut lowering = Lowering::new(&unit, self.new_module(names), self.lower_options());
        while let Some((func, module)) =
            failure::guard("in lowering", || Ok(lowering.next_function()))?
        {
            self.warn_of_uninitialized(module, func);
            self.diagnose_calls(module, func);
            self.clock.lap("lower");
            if self.options.opt.verify {
                limpide_ir::verify(module, func).map_err(|error| {
                    Failure::internal(
                        format_args!("in lowering on function '{}'", module.name_of(func.global)),
                        error,
                    )
                })?;
                self.clock.lap("verify");
            }
            codes.push(
                encoder
                    .encode(module, func, &mut scratch)?
                    .map_err(|error| self.reject([error]))?,
            );
            self.clock.lap("generate code");
        }
        let module = failure::guard("in lowering", || Ok(lowering.finish()))?
            .map_err(|errors| self.reject(errors))?;
        self.clock.lap("lower");
        self.check_c()?;
        discard((unit, scratch), self.options);
        self.write_object(module, codes, &encoder)
    }

    pub fn generate(&mut self, mut module: Module) -> Result<Vec<u8>> {
        if !module.call_diagnostics.is_empty() {
            module
                .functions
                .iter()
                .for_each(|func| self.diagnose_calls(&module, func));
            self.check_c()?;
        }
        if module.target == Target::Wasm32 {
            return self.generate_wasm(module);
        }
        let (encoder, functions) = (self.encoder(), std::mem::take(&mut module.functions));
        let encode = |scratch: &mut Scratch, mut func| encoder.encode(&module, &mut func, scratch);
        let encoded = if threads::are_several() {
            threads::map_largest_first(functions, Function::inst_bound, encode)
        } else {
            let mut scratch = Scratch::default();
            functions
                .into_iter()
                .map(|func| encode(&mut scratch, func))
                .collect()
        };
        self.clock.lap("generate code");
        let codes = encoded
            .into_iter()
            .map(|code| code?.map_err(|error| self.reject([error])));
        let codes = codes.collect::<Result<_>>()?;
        self.write_object(module, codes, &encoder)
    }

    /// Reports the calls that remain to functions with the `error` or `warning` attribute.
    fn diagnose_calls(&mut self, module: &Module, func: &Function) {
        if module.call_diagnostics.is_empty() {
            return;
        }
        for id in func.all_insts() {
            let Inst::Call(call) = &func[id] else {
                continue;
            };
            let callee = call.direct_callee();
            let Some(call_diagnostic) = module
                .call_diagnostics
                .iter()
                .find(|call_diagnostic| Some(call_diagnostic.function) == callee)
            else {
                continue;
            };
            let (name, reason) = (
                module.name_of(call_diagnostic.function),
                module.names.text(call_diagnostic.message),
            );
            let (at, message) = (func.loc(id), format!("call to '{name}': {reason}"));
            let diagnostic = match call_diagnostic.is_error {
                true => Diagnostic::error(Stage::Semantic, at, message),
                false => {
                    Diagnostic::warning(Warning::AttributeWarning, Stage::Semantic, at, message)
                }
            };
            self.diagnostics.report(&self.sources, diagnostic);
        }
    }

    fn encoder(&self) -> Encoder {
        let Provenance { file, directory } = &self.provenance;
        let source_name = file
            .clone()
            .unwrap_or_else(|| self.source.name().to_string_lossy().into_owned());
        let directory = directory
            .as_ref()
            .unwrap_or(&self.options.native.directory)
            .clone();
        let options = limpide_native::Options {
            source_name,
            directory,
            ..self.options.native.clone()
        };
        Encoder([false, true].map(|optimize| limpide_native::Options {
            optimize,
            ..options.clone()
        }))
    }

    fn write_object(
        &mut self,
        module: Module,
        codes: Vec<FunctionCode>,
        encoder: &Encoder,
    ) -> Result<Vec<u8>> {
        let options = &encoder.0[usize::from(self.lower_options().optimize)];
        let finish = || {
            Ok(limpide_native::finish(
                &module,
                &codes,
                &self.sources,
                options,
            ))
        };
        let output = failure::guard("while writing the object", finish)?
            .map_err(|error| self.reject([error]))?;
        discard((module, codes), self.options);
        self.clock.lap("write object");
        match output {
            Output::Assembly(text) if self.options.goal != Goal::Assembly => {
                let object = self.options.toolchain.assemble(&text, None, &[]);
                self.clock.lap("assemble");
                object
            }
            Output::Assembly(bytes) | Output::Object(bytes) => Ok(bytes),
        }
    }

    fn generate_wasm(&mut self, mut module: Module) -> Result<Vec<u8>> {
        let output = failure::guard("in the WebAssembly back end", || {
            prepare_all(&mut module);
            Ok(match self.options.goal {
                Goal::Assembly => limpide_wasm::listing(&mut module).map(|functions| {
                    let lines = functions.iter().flat_map(|function| &function.lines);
                    lines
                        .flat_map(|line| line.text.bytes().chain([b'\n']))
                        .collect()
                }),
                _ => limpide_wasm::compile(&mut module, threads::are_several()),
            })
        })?;
        discard(module, self.options);
        self.clock.lap("generate code");
        output.map_err(|error| self.reject([error]))
    }
}
