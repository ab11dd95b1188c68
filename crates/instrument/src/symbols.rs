//! The globals that added code needs, and calls of them.

use limpide_ir::{
    Arg, Attributes, Call, CallFlags, Data, Definition, Global, GlobalId, GlobalKind, Inst,
    Linkage, Module, Operand, Type,
};

/// The function that has this name. It is declared, unless the unit has it already.
pub fn function(module: &mut Module, name: &str) -> GlobalId {
    declare(
        module,
        name,
        GlobalKind::Function,
        Attributes::NEVER_UNWINDS,
    )
}

pub fn thread_local(module: &mut Module, name: &str) -> GlobalId {
    declare(module, name, GlobalKind::ThreadLocal, Attributes::empty())
}

fn declare(module: &mut Module, name: &str, kind: GlobalKind, attributes: Attributes) -> GlobalId {
    let name = Some(module.names.intern(name));
    let is_named =
        |global: &Global| global.name == name && !matches!(global.definition, Definition::Removed);
    if let Some(known) = module.globals.position(is_named) {
        return known;
    }
    let definition = Definition::Elsewhere(None);
    let global = Global::new(name, kind, Linkage::External, definition);
    module.globals.push(Global {
        attributes,
        ..global
    })
}

/// Data without a name, which the program may write.
pub fn variable(module: &mut Module, data: Data) -> GlobalId {
    let definition = Definition::Data(data);
    let global = Global::new(None, GlobalKind::Data, Linkage::Internal, definition);
    module.globals.push(Global {
        align: 8,
        attributes: limpide_ir::Attributes::NO_RED_ZONE,
        ..global
    })
}

/// A call that takes addresses and has no result.
pub fn call(callee: GlobalId, addresses: &[Operand], pointer: Type) -> Inst {
    let args = addresses.iter().map(|&value| Arg::scalar(pointer, value));
    Inst::Call(Box::new(Call {
        callee: Operand::Global(callee, 0),
        args: args.collect(),
        results: Default::default(),
        flags: CallFlags::empty(),
        exception: None,
        likely_callee: None,
    }))
}

/// With code added, a function that had no effect has one, and its calls must all be made.
pub fn admit_effects(module: &mut Module, function: GlobalId) {
    module.globals[function].attributes -= Attributes::PURE | Attributes::CONST;
}
