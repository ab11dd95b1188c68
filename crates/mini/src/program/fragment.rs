//! Running a fragment: `main` passes it its inputs, and it prints its outputs where it would return them.

use super::{call, support};
use limpide_ir::{
    Arg, Attributes, Builder, Definition, Fragment, Function, Global, GlobalKind, Inst, Linkage,
    Module, Operand, Type, ValueKind, fold,
};
use limpide_source::{Diagnostic, Loc, Stage};

pub(super) fn add_main(
    module: &mut Module,
    given: &[(String, i32)],
) -> Result<(), Vec<Diagnostic>> {
    let values = input_values(module, given)?;
    let Some(fragment) = module.fragment.take() else {
        return Ok(());
    };
    let index = module
        .functions
        .iter()
        .position(|func| func.global == fragment.function)
        .expect("it has a body");
    let mut func = module.functions.remove(index);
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
    let argument = |(ty, value): (Type, i32)| {
        Arg::scalar(
            ty,
            if ty.is_float() {
                fold::float(ty, value.into())
            } else {
                Operand::Int(value.into())
            },
        )
    };
    let args: Vec<_> = func
        .params
        .iter()
        .map(|param| func.type_of(param.var))
        .zip(values)
        .map(argument)
        .collect();
    builder.push(call(fragment.function, &args, &[]));
    builder.ret(&[Operand::Int(0)]);
    module.functions.extend([func, builder.finish()]);
    Ok(())
}

fn input_values(module: &Module, given: &[(String, i32)]) -> Result<Vec<i32>, Vec<Diagnostic>> {
    let inputs = module
        .fragment
        .as_ref()
        .map_or(&[][..], |fragment| &fragment.inputs);
    let error = |at, message: String| Diagnostic::error(Stage::Semantic, at, message);
    let mut values = Vec::new();
    let mut errors = Vec::new();
    for input in inputs {
        let name = module.names.text(input.name);
        match given.iter().rfind(|it| it.0 == name).map(|it| it.1).or(input.default) {
            Some(value) => values.push(value),
            None => errors.push(
                error(
                    input.at,
                    format!("'{name}' is read before it is assigned, so it is an input, and it has no value"),
                )
                .help(format!("run with --set {name}=VALUE")),
            ),
        }
    }
    // Setting a name that the code assigns first is harmless; one that it never mentions is a slip.
    let is_used = |name: &str| {
        let mut variables = module
            .functions
            .iter()
            .flat_map(|func| &func.vars)
            .filter_map(|var| var.name);
        module.fragment.is_some() && variables.any(|it| module.names.bytes(it) == name.as_bytes())
    };
    for (name, _) in given.iter().filter(|(name, _)| !is_used(name)) {
        let at = module.functions.last().map_or(Loc::NONE, |func| func.at);
        errors.push(error(
            at,
            format!("--set names '{name}', which is no input of a fragment"),
        ));
    }
    if errors.is_empty() {
        Ok(values)
    } else {
        Err(errors)
    }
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
            let label = output
                .name
                .map(|name| format!("{} =", module.names.text(name)));
            let label = label.map(|label| {
                (
                    "print_string",
                    Arg::scalar(pointer, text(module, &label)),
                    b' ',
                )
            });
            for (printer, value, end) in label.into_iter().chain([(printer, value, b'\n')]) {
                let end = Arg::scalar(Type::I32, Operand::Int(end.into()));
                func.insert_before(id, call(support(module, printer), &[value, end], &[]));
            }
        }
    }
}

fn text(module: &mut Module, text: &str) -> Operand {
    Operand::Global(module.globals.push(Global::string(text.as_bytes())), 0)
}
