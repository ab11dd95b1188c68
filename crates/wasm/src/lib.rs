//! The WebAssembly back end: three-address code to a stack machine, as a relocatable object for `wasm-ld`.
//!
//! For each function, [`structure`] nests the control-flow graph in blocks and loops, [`trees`] finds the values that
//! can stay on the operand stack, [`locals`] gives the others a local, and [`emit`] writes the instructions. Then
//! [`object`] puts the bodies and the data in one file. The code may be in SSA form or not.

mod body;
mod debug;
mod emit;
mod features;
mod limits;
mod linking;
mod listing;
mod locals;
mod object;
mod ranges;
mod startup;
mod structure;
mod symbols;
mod trees;

pub use debug::DebugRequest;
pub use listing::{FunctionListing, ListedInstruction, listing};

use body::Body;
use limpide_ir::{Definition, Function, Global, Module};
use limpide_source::{Diagnostic, Loc, Stage};
#[cfg(feature = "threads")]
use rayon::prelude::*;
use symbols::FunctionSymbols;

/// The module as an object file. The functions that start and end the program are added to it.
///
/// With `parallel` and the `threads` feature, functions are translated by the current thread pool; the bytes are the same.
pub fn compile(
    module: &mut Module,
    parallel: bool,
    debugging: Option<DebugRequest>,
) -> Result<Vec<u8>, Diagnostic> {
    let (symbols, bodies) = translate(module, parallel, debugging.is_some())?;
    let purpose = object::Purpose::Linking(debugging);
    Ok(object::write(module, &symbols, &bodies, purpose)?.bytes)
}

fn translate(
    module: &mut Module,
    parallel: bool,
    with_origins: bool,
) -> Result<(FunctionSymbols, Vec<Body>), Diagnostic> {
    if !module.assembly.is_empty() {
        return Err(unsupported(Loc::NONE, "assembly outside a function"));
    }
    let is_indirect = |global: &&Global| matches!(global.definition, Definition::Indirect(_));
    if let Some(global) = module.globals.iter().find(is_indirect) {
        return Err(unsupported(global.at, "an indirect function"));
    }
    startup::add_entry_points(module);
    let module = &*module;
    let symbols = FunctionSymbols::new(module);
    let functions: Vec<_> = symbols
        .bodies
        .iter()
        .map(|&index| &module.functions[index])
        .collect();
    let emit = |func: &&Function| emit::function(module, &symbols, func, with_origins);
    let bodies: Vec<_> = match parallel {
        #[cfg(feature = "threads")]
        true => functions.par_iter().map(emit).collect(),
        _ => functions.iter().map(emit).collect(),
    };
    Ok((symbols, bodies.into_iter().collect::<Result<_, _>>()?))
}

fn unsupported(at: Loc, what: &str) -> Diagnostic {
    Diagnostic::error(
        Stage::Semantic,
        at,
        format!("{what} is not supported on WebAssembly"),
    )
}

#[cfg(test)]
mod tests;
