//! Making a program of what Mini or three-address code gives.
//!
//! The early stages show the code as it was written. Before it runs, a fragment gets a `main`, a textbook's memory
//! gets a real place, calls get their stack checks, and the `mini.*` functions that are used get their bodies. Those
//! are written in three-address code, over a few C functions that are not variadic, so they suit every target.

mod fragment;
mod stack;

use limpide_ir::text::{TEXTBOOK_CELLS, parse_into};
use limpide_ir::{
    Arg, BinaryOp, Call, CallFlags, Conversion, Data, Definition, Global, GlobalId, GlobalKind,
    Inst, Linkage, Module, Operand, Type, Var,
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
pub fn complete(module: &mut Module, inputs: &[(String, i32)]) -> Result<(), Vec<Diagnostic>> {
    if std::mem::take(&mut module.textbook_memory) {
        place_textbook_memory(module);
    }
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

/// Turns each cell number into an address, after a check that the cell exists.
fn place_textbook_memory(module: &mut Module) {
    const CELL_BYTES: u32 = 8;
    let check = support(module, "cell");
    let pointer = module.target.pointer();
    let data = Definition::Data(Data {
        size: TEXTBOOK_CELLS as u64 * u64::from(CELL_BYTES),
        ..Data::default()
    });
    let memory = Global::new(
        Some(module.names.intern("mini.memory")),
        GlobalKind::Data,
        Linkage::Internal,
        data,
    );
    let memory = Operand::Global(
        module.globals.push(Global {
            align: CELL_BYTES,
            ..memory
        }),
        0,
    );
    for func in &mut module.functions {
        for id in func.all_insts().collect::<Vec<_>>() {
            let (cell, real) = match func[id] {
                Inst::Load { .. } | Inst::Store { .. } => {
                    (func.new_temp(Type::I32), func.new_temp(pointer))
                }
                _ => continue,
            };
            let (Inst::Load { address, .. } | Inst::Store { address, .. }) = &mut func[id] else {
                continue;
            };
            let written = std::mem::replace(address, Operand::Var(real).into());
            let args = [
                written.base,
                Operand::Int(written.offset.into()),
                Operand::Int(TEXTBOOK_CELLS.into()),
            ];
            let widened = match pointer {
                Type::I32 => Inst::Copy {
                    dst: real,
                    value: cell.into(),
                },
                to => Inst::Convert {
                    dst: real,
                    op: Conversion::ZeroExtend,
                    from: Type::I32,
                    to,
                    value: cell.into(),
                },
            };
            let steps = [
                call(check, &args.map(|arg| Arg::scalar(Type::I32, arg)), &[cell]),
                widened,
                Inst::binary(
                    real,
                    BinaryOp::Mul,
                    pointer,
                    real.into(),
                    Operand::Int(CELL_BYTES.into()),
                ),
                Inst::binary(real, BinaryOp::Add, pointer, real.into(), memory),
            ];
            for step in steps {
                func.insert_before(id, step);
            }
        }
    }
}
