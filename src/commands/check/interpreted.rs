//! Running the program in the interpreter, which stops at undefined behaviour.

use crate::commands::interpret;
use crate::system::Process;
use crate::system::threads::with_deep_stack;
use limpide_compiler::Compilation;
use limpide_compiler::options::CompilerOptions;
use limpide_interp::{Environment, Limits};
use limpide_ir::Module;
use std::ffi::OsString;
use std::io;

/// A few seconds of the interpreter.
const MOST_STEPS: u64 = 200_000_000;

/// What the interpreter finds in the program as it was written, and where. `options` must optimize nothing.
pub fn find(options: &CompilerOptions, arguments: &[OsString], input: &[u8]) -> Option<String> {
    let mut compilations = Vec::new();
    let mut modules: Vec<Module> = Vec::new();
    for source in options.sources().filter(|it| !it.language.is_assembly()) {
        let mut compilation = Compilation::new(source, options, &Process);
        let mut module = with_deep_stack(|| compilation.translate()).ok()?;
        compilation.optimize(&mut module, None).ok()?;
        compilations.push(compilation);
        modules.push(module);
    }
    let environment = Environment {
        arguments: &interpret::argument_vector(crate::cc::program_name(options), arguments),
        input: &mut { input },
        output: &mut io::sink(),
        errors: &mut io::sink(),
        limits: Limits {
            steps: MOST_STEPS,
            ..Limits::default()
        },
        observer: None,
    };
    let modules: Vec<&Module> = modules.iter().collect();
    let fault = limpide_interp::run(&modules, environment).err()?;
    if !fault.is_undefined_behaviour {
        return None;
    }
    let place = fault
        .stack
        .iter()
        .find_map(|site| interpret::place(&compilations[site.module].sources, site.at));
    Some(match place {
        Some(place) => format!("{place}: {}", fault.message),
        None => fault.message,
    })
}
