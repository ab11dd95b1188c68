//! The functions through which WASI's C library starts and ends a program.
//!
//! A call must match its callee's type exactly, so the library cannot call `main` without knowing which form it has.
//! It calls `__main_void`, whose default version fetches the arguments for `__main_argc_argv`.

use limpide_ir::{
    Arg, Builder, CallFlags, Definition, Function, Global, GlobalId, GlobalKind, Initializer,
    Linkage, Module, Operand, PassMode, Type,
};
use limpide_source::Loc;

pub fn add_entry_points(module: &mut Module) {
    add_main_adapter(module);
    if !module.destructors.is_empty() {
        register_destructors(module);
    }
}

/// The linker runs constructors but knows no destructors, so a constructor registers each.
fn register_destructors(module: &mut Module) {
    let name = Some(module.names.intern("atexit"));
    let declaration = Global::new(
        name,
        GlobalKind::Function,
        Linkage::External,
        Definition::Elsewhere(None),
    );
    let declared = module.globals.position(|global| global.name == name);
    let atexit = declared.unwrap_or_else(|| module.globals.push(declaration));
    for Initializer { function, priority } in std::mem::take(&mut module.destructors) {
        let mut builder = define(module, None, Linkage::Internal);
        let destructor = Arg::scalar(Type::I32, Operand::Global(function, 0));
        builder.call(
            Operand::Global(atexit, 0),
            &[destructor],
            Some(Type::I32),
            CallFlags::empty(),
        );
        builder.ret(&[]);
        module.constructors.push(Initializer {
            function: builder.func.global,
            priority,
        });
        module.functions.push(builder.finish());
    }
}

fn add_main_adapter(module: &mut Module) {
    let name = module.names.intern("main");
    let is_main = |global: &Global| {
        global.name == Some(name) && global.is_defined() && global.linkage != Linkage::Internal
    };
    let Some(main) = module
        .functions
        .iter()
        .find(|func| is_main(&module.globals[func.global]))
    else {
        return;
    };
    let callee = main.global;
    let result = main.results.first().copied();
    let types: Vec<_> = main
        .params
        .iter()
        .map(|param| main.type_of(param.var))
        .collect();

    let (name, given) = if types.is_empty() {
        ("__main_void", 0)
    } else {
        ("__main_argc_argv", 2)
    };
    let mut builder = define(module, Some(name), module.globals[callee].linkage);
    builder.func.results.push(Type::I32);
    let given: Vec<_> = (0..given)
        .map(|_| builder.param(Type::I32, None, PassMode::Scalar))
        .collect();
    let arg = |(index, &ty): (usize, &Type)| {
        Arg::scalar(
            ty,
            given
                .get(index)
                .filter(|_| ty == Type::I32)
                .map_or(Operand::Undefined, |&var| var.into()),
        )
    };
    let args: Vec<_> = types.iter().enumerate().map(arg).collect();
    let status = builder.call(
        Operand::Global(callee, 0),
        &args,
        result,
        CallFlags::empty(),
    );
    builder.ret(&[if result == Some(Type::I32) {
        status
    } else {
        Operand::Int(0)
    }]);
    module.functions.push(builder.finish());
}

fn define(module: &mut Module, name: Option<&str>, linkage: Linkage) -> Builder {
    let name = name.map(|name| module.names.intern(name));
    let id: GlobalId = module.globals.push(Global::new(
        name,
        GlobalKind::Function,
        linkage,
        Definition::Code,
    ));
    Builder::new(Function::new(id, Loc::NONE))
}
