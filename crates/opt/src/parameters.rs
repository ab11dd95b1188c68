//! Parameters that need not be passed.
//!
//! When every use of a function is a direct call in this unit, a parameter that it never reads is dropped, and so is
//! one for which all calls pass the same constant. Takes either form; linear.

use crate::{Notes, prune};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::use_counts;
use limpide_ir::{
    Attributes, Call, Function, GlobalId, Inst, Module, Operand, PassMode, RemarkKind,
};

/// What the calls seen so far pass for a parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Passed {
    Nothing,
    Always(Operand),
    Various,
}

/// For each function whose callers are all known, what they pass.
type Table = IndexVec<GlobalId, Option<Vec<Passed>>>;

pub fn run(module: &mut Module, notes: &mut Notes) {
    let mut table = survey(module);
    let mut functions = std::mem::take(&mut module.functions);
    for func in &mut functions {
        if let Some(passed) = &mut table[func.global] {
            drop_parameters(func, passed, module, notes);
            table[func.global].take_if(|passed| passed.iter().all(|&it| it == Passed::Various));
        }
    }
    for func in &mut functions {
        for index in 0..func.layout.len() {
            func.for_each_inst_mut(func.layout[index], |inst| {
                if let Inst::Call(call) = inst
                    && let Some(passed) = call
                        .direct_callee()
                        .and_then(|callee| table[callee].as_ref())
                {
                    let mut passed = passed.iter();
                    call.args
                        .retain(|_| passed.next() == Some(&Passed::Various));
                }
            });
        }
    }
    module.functions = functions;
}

fn survey(module: &Module) -> Table {
    let mut bodies: IndexVec<GlobalId, Option<&Function>> = index_vec![None; module.globals.len()];
    let mut table: Table = index_vec![None; module.globals.len()];
    for func in &module.functions {
        let is_plain = !func.variadic
            && func
                .params
                .iter()
                .all(|param| param.pass == PassMode::Scalar);
        bodies[func.global] = Some(func);
        let global = &module.globals[func.global];
        // The size of an allocation is found by the position of its argument.
        let may_change = global.is_defined()
            && !global.has(Attributes::OPAQUE)
            && global.allocation_size.is_none();
        table[func.global] = (is_plain && may_change && func.settings.interprocedural)
            .then(|| vec![Passed::Nothing; func.params.len()]);
    }
    prune::for_each_exposed(module, |id| table[id] = None);
    for func in &module.functions {
        for inst in func.all_insts().map(|id| &func[id]) {
            let mut is_callee = false;
            if let Inst::Call(call) = inst
                && let Some(callee) = call.direct_callee().and_then(|id| bodies[id])
            {
                is_callee = call.args.iter().map(|arg| (arg.ty, arg.pass)).eq(callee
                    .params
                    .iter()
                    .map(|param| (callee.type_of(param.var), param.pass)));
                table[callee.global]
                    .iter_mut()
                    .for_each(|passed| note_call(call, passed));
            }
            inst.for_each_operand(|&operand| {
                if let (false, Operand::Global(id, _)) = (std::mem::take(&mut is_callee), operand) {
                    table[id] = None;
                }
            });
        }
    }
    table
}

fn note_call(call: &Call, passed: &mut [Passed]) {
    for (arg, passed) in call.args.iter().zip(passed) {
        *passed = match arg.value {
            Operand::Var(_) | Operand::Slot(..) => Passed::Various,
            constant if [Passed::Nothing, Passed::Always(constant)].contains(passed) => {
                Passed::Always(constant)
            }
            _ => Passed::Various,
        };
    }
}

/// Leaves `Various` for the parameters that stay.
fn drop_parameters(func: &mut Function, passed: &mut [Passed], module: &Module, notes: &mut Notes) {
    let uses = use_counts(func);
    for (param, passed) in std::mem::take(&mut func.params).into_iter().zip(passed) {
        let reason = match *passed {
            _ if uses[param.var] == 0 => "it is never read",
            Passed::Always(value) => {
                func.prepend(
                    func.entry(),
                    Inst::Copy {
                        dst: param.var,
                        value,
                    },
                    func.at,
                );
                "every call passes the same constant"
            }
            Passed::Nothing | Passed::Various => {
                func.params.push(param);
                *passed = Passed::Various;
                continue;
            }
        };
        *passed = Passed::Nothing;
        let name = || {
            func.vars[param.var]
                .name
                .map(|name| module.names.text(name))
                .unwrap_or_default()
        };
        notes.remark(func.global, RemarkKind::Done, func.at, || {
            format!("dropped the parameter '{}': {reason}", name())
        });
    }
}
