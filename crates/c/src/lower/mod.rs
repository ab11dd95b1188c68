//! From the typed tree to three-address code.

mod options;

pub use options::{Options, StackProtector};

use crate::tree::Unit;
use limpide_ir::{Function, Module};
use limpide_source::{Diagnostic, Stage};

/// Lowers a whole unit into `module`, which starts empty but for the unit's names.
pub fn lower(unit: &Unit, module: Module, options: Options) -> Result<Module, Vec<Diagnostic>> {
    let mut lowering = Lowering::new(unit, module, options);
    let mut functions = Vec::new();
    while let Some((function, _)) = lowering.next_function() {
        functions.push(function.clone());
    }
    Ok(Module { functions, ..lowering.finish()? })
}

/// Lowers a unit one function at a time, reusing the memory of each for the next.
pub struct Lowering<'u> {
    unit: &'u Unit,
    module: Module,
}

impl<'u> Lowering<'u> {
    /// The unit must be free of errors. `module` starts empty but for the unit's names.
    pub fn new(unit: &'u Unit, module: Module, _options: Options) -> Self {
        Lowering { unit, module }
    }

    /// The next function, and the module so far. That holds every global that the function names, with its final
    /// linkage and attributes; only the contents of data may come later. After an error there are no more.
    pub fn next_function(&mut self) -> Option<(&Function, &Module)> {
        None
    }

    /// The module, complete but for the functions that were handed out.
    pub fn finish(self) -> Result<Module, Vec<Diagnostic>> {
        match self.unit.globals.iter().find(|global| global.is_root()) {
            Some(global) => Err(vec![Diagnostic::error(Stage::Semantic, global.at, "definitions are not supported")]),
            None => Ok(self.module),
        }
    }
}
