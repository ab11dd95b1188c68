//! Running a fragment: `main` passes it its inputs, and it prints its outputs where it would return them.

use super::arrays::Arrays;
use super::inputs::{self, GivenInput, GivenValue};
use super::{call, memory, support};
use limpide_ir::{
    Arg, Attributes, Builder, Definition, Fragment, Function, Global, GlobalKind, Inst, Linkage,
    Module, Operand, Type, ValueKind,
};
use limpide_source::{Diagnostic, Loc, Symbol};

/// It places a textbook's memory too, since `main` fills that.
pub(super) fn add_main(module: &mut Module, given: &[GivenInput]) -> Result<(), Vec<Diagnostic>> {
    let has_memory = std::mem::take(&mut module.textbook_memory);
    let memory = has_memory.then(|| memory::place(module));
    let Some(mut fragment) = module.fragment.take() else {
        return Ok(());
    };
    let index = module
        .functions
        .iter()
        .position(|func| func.global == fragment.function)
        .expect("it has a body");
    let mut func = module.functions.remove(index);
    let mut arrays = None;
    if let Some(memory) = memory {
        let filled = Arrays::new(module, memory, &func, &mut fragment, given)
            .map_err(|error| vec![error])?;
        filled.redirect_prints(module, &mut func);
        arrays = Some(filled);
    } else if let Some(array) = given
        .iter()
        .find(|it| !matches!(it.value, GivenValue::Number(_)))
    {
        let message = format!(
            "--set gives elements to '{}', which is no textbook's array",
            array.name
        );
        return Err(vec![inputs::error(func.at, message)]);
    }
    let types: Vec<Type> = func.params.iter().map(|it| func.type_of(it.var)).collect();
    let values = inputs::arguments(module, &fragment, &types, given)?;
    print_outputs(module, &fragment, &mut func);
    // Otherwise the inputs would be folded in, and the code that runs would not be the code that is shown.
    module.globals[fragment.function].attributes |= Attributes::NEVER_INLINE;

    let name = Some(module.names.intern("main"));
    let main = module.globals.push(Global::new(
        name,
        GlobalKind::Function,
        Linkage::External,
        Definition::Code,
    ));
    let mut builder = Builder::new(Function::new(main, Loc::NONE));
    builder.func.results.push(Type::I32);
    if let Some(arrays) = &arrays {
        arrays.fill(&mut builder);
    }
    let argument = |(ty, value)| Arg::scalar(ty, value);
    let args: Vec<Arg> = types.into_iter().zip(values).map(argument).collect();
    builder.push(call(fragment.function, &args, &[]));
    let returns_value = fragment.outputs.iter().any(|output| output.name.is_none());
    if let Some(arrays) = &arrays
        && !returns_value
    {
        arrays.print_outputs(module, &mut builder);
    }
    builder.ret(&[Operand::Int(0)]);
    module.functions.extend([func, builder.finish()]);
    Ok(())
}

fn print_outputs(module: &mut Module, fragment: &Fragment, func: &mut Function) {
    let types = std::mem::take(&mut func.results);
    let pointer = module.target.pointer();
    for id in func.all_insts().collect::<Vec<_>>() {
        let Inst::Return(values) = &mut func[id] else {
            continue;
        };
        for ((value, &ty), output) in std::mem::take(values)
            .into_iter()
            .zip(&types)
            .zip(&fragment.outputs)
        {
            let (printer, value) = match (output.kind, ty) {
                (ValueKind::Bool, _) => ("print_bool", Arg::scalar(ty, value)),
                (ValueKind::String, _) => ("print_string", Arg::scalar(ty, value)),
                (_, Type::I64) => ("print_long", Arg::scalar(ty, value)),
                (_, Type::F64) => ("print_real", Arg::scalar(ty, value)),
                (_, Type::F32) => ("print_float", Arg::scalar(ty, value)),
                _ if !ty.is_scalar() => (
                    "print_string",
                    Arg::scalar(pointer, text(module, "(a vector)")),
                ),
                _ => ("print_int", Arg::scalar(ty, value)),
            };
            if let Some(name) = output.name {
                func.insert_before(id, print_label(module, name));
            }
            func.insert_before(id, print(module, printer, value, b'\n'));
        }
    }
}

/// Prints `name = `.
pub(super) fn print_label(module: &mut Module, name: Symbol) -> Inst {
    let label = format!("{} =", module.names.text(name));
    let label = Arg::scalar(module.target.pointer(), text(module, &label));
    print(module, "print_string", label, b' ')
}

fn print(module: &mut Module, printer: &str, value: Arg, end: u8) -> Inst {
    let end = Arg::scalar(Type::I32, Operand::Int(end.into()));
    call(support(module, printer), &[value, end], &[])
}

fn text(module: &mut Module, text: &str) -> Operand {
    Operand::Global(module.globals.push(Global::string(text.as_bytes())), 0)
}
