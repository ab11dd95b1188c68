//! Machine code, register allocation and ELF objects.
//!
//! [`compile_function`] turns one function into code that does not depend on where it will be placed, so several
//! threads may run it at once. [`finish`] puts that code and the module's data together.

pub mod code;
pub mod convention;
mod options;
pub mod reg;
pub mod x86_64;

pub use code::FunctionCode;
pub use options::{Features, Options};

use limpide_ir::{Function, Module};
use limpide_source::{Diagnostic, Loc, Sources, Stage};

/// Memory that one thread reuses from function to function.
#[derive(Default)]
pub struct Scratch {}

pub enum Output {
    Object(Vec<u8>),
    /// Text for the system's assembler: it was asked for, or the unit holds assembly of its own.
    Assembly(Vec<u8>),
}

/// Reads only the module's globals, which need not all exist yet. The function is left in no particular state.
pub fn compile_function(
    module: &Module,
    func: &mut Function,
    _options: &Options,
    _scratch: &mut Scratch,
) -> Result<FunctionCode, Diagnostic> {
    Err(unsupported_target(module, func.at))
}

/// Lays out `functions` in the order given, and then the module's data.
pub fn finish(
    module: &Module,
    _functions: &[FunctionCode],
    _sources: &Sources,
    _options: &Options,
) -> Result<Output, Diagnostic> {
    Err(unsupported_target(module, Loc::NONE))
}

fn unsupported_target(module: &Module, at: Loc) -> Diagnostic {
    Diagnostic::error(Stage::Semantic, at, format!("machine code for {} is not supported", module.target.triple()))
}
