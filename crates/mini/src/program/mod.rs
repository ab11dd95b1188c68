//! Making a program of what Mini or three-address code gives.
//!
//! The early stages show the code as it was written. Before it runs, a fragment gets a `main`, a textbook's memory
//! gets a real place, calls get their stack checks, and the `mini.*` functions that are used get their bodies. Those
//! are written in three-address code, over a few C functions that are not variadic, so they suit every target.

mod arrays;
mod fragment;
mod inputs;
mod memory;
mod stack;

pub use inputs::GivenInput;

use limpide_ir::text::parse_into;
use limpide_ir::{
    Arg, Call, CallFlags, Definition, Global, GlobalId, GlobalKind, Inst, Linkage, Module, Operand,
    Var,
};
use limpide_source::Diagnostic;

/// Groups of definitions, with an empty line between two. A group is added as a whole.
const RUNTIME: &str = include_str!("runtime.tac");

/// The C functions that the run-time support or a back end may call.
pub(crate) const LIBRARY_NAMES: [&str; 11] = [
    "exit", "fflush", "gcvt", "getchar", "memcpy", "memmove", "memset", "putchar", "strcmp",
    "strlen", "write",
];

/// `inputs` are the values of a fragment's inputs, by name. A module that needs nothing is left as it is.
pub fn complete(module: &mut Module, inputs: &[GivenInput]) -> Result<(), Vec<Diagnostic>> {
    inputs::check_names(module, inputs)?;
    fragment::add_main(module, inputs)?;
    stack::add_checks(module);
    add_runtime(module)
}

/// The run-time function `mini.NAME`, declared if it has not been.
pub(crate) fn support(module: &mut Module, name: &str) -> GlobalId {
    let name = Some(module.names.intern(format!("mini.{name}")));
    let declaration = Global::new(
        name,
        GlobalKind::Function,
        Linkage::External,
        Definition::Elsewhere(None),
    );
    module
        .globals
        .position(|global| global.name == name)
        .unwrap_or_else(|| module.globals.push(declaration))
}

fn call(callee: GlobalId, args: &[Arg], results: &[Var]) -> Inst {
    let callee = Operand::Global(callee, 0);
    let flags = CallFlags::empty();
    Inst::Call(Box::new(Call {
        callee,
        args: args.into(),
        results: results.into(),
        flags,
        exception: None,
        likely_callee: None,
    }))
}

fn missing_group(module: &Module) -> Option<&'static str> {
    let undefined = module
        .globals
        .indices()
        .filter(|&id| !module.globals[id].is_defined());
    let mut names = undefined
        .map(|id| module.name_of(id))
        .filter(|name| name.starts_with("mini."));
    names.find_map(|name| {
        RUNTIME
            .split("\n\n")
            .find(|group| group.contains(&format!("function {name}(")))
    })
}

fn add_runtime(module: &mut Module) -> Result<(), Vec<Diagnostic>> {
    if missing_group(module).is_none() {
        return Ok(());
    }
    // The user's own `write` must not be taken for the library's.
    for name in LIBRARY_NAMES {
        let symbol = Some(module.names.intern(name));
        if let Some(global) = module
            .globals
            .iter_mut()
            .find(|global| global.name == symbol && global.is_defined())
        {
            global.name = Some(module.names.intern(format!("{name}$1")));
        }
    }
    while let Some(group) = missing_group(module) {
        parse_into(module, group)?;
    }
    Ok(())
}
