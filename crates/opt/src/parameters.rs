//! Dead argument elimination, and propagation of constants into functions.
//!
//! ```text
//! function f(a, b, c)               function f(a)
//!     return a + b                      b = 4
//!                             →         return a + b
//! f(x, 4, y)                        f(x)
//! f(z, 4, 0)                        f(z)
//! ```
//!
//! When every use of a function is a direct call in this unit, a parameter that it never reads is
//! dropped. So is one for which all calls pass the same constant. Takes either form; linear.

use crate::{Notes, prune};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::use_counts;
use limpide_ir::{
    Attributes, Call, Function, GlobalId, Inst, Linkage, Module, Operand, PassMode, RemarkKind,
};

/// What the calls seen so far pass for a parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Passed {
    Nothing,
    Always(Operand),
    Various,
}

impl Passed {
    fn meet(self, argument: Operand) -> Passed {
        match (self, argument) {
            (_, Operand::Var(_) | Operand::Slot(..)) => Passed::Various,
            (Passed::Nothing, constant) => Passed::Always(constant),
            (Passed::Always(earlier), constant) if earlier == constant => self,
            _ => Passed::Various,
        }
    }
}

pub fn run(module: &mut Module, notes: &mut Notes) {
    let arguments = arguments_of_known_callers(module);
    let mut functions = std::mem::take(&mut module.functions);
    // For each function that loses a parameter, which of them it keeps.
    let mut kept: IndexVec<GlobalId, Option<Vec<bool>>> = index_vec![None; module.globals.len()];
    for func in &mut functions {
        let has_only_scalars = func.params.iter().all(|it| it.pass == PassMode::Scalar);
        if has_only_scalars && let Some(passed) = &arguments[func.global] {
            let is_kept = drop_parameters(func, passed, module, notes);
            if is_kept.contains(&false) {
                kept[func.global] = Some(is_kept);
            }
        }
    }
    for func in &mut functions {
        for index in 0..func.layout.len() {
            func.for_each_inst_mut(func.layout[index], |inst| {
                if let Inst::Call(call) = inst
                    && let Some(callee) = call.direct_callee()
                    && let Some(is_kept) = &kept[callee]
                {
                    drop_arguments(call, is_kept);
                }
            });
        }
    }
    module.functions = functions;
    note_lost_parameters(module, |function| kept[function].is_some());
}

/// Tells a debugger which functions it can no longer call.
pub(crate) fn note_lost_parameters(module: &mut Module, has_lost: impl Fn(GlobalId) -> bool) {
    for described in module.debug.iter_mut().flat_map(|info| &mut info.functions) {
        described.has_lost_parameters |= has_lost(described.global);
    }
}

/// For each function whose callers are all known, what they pass.
pub(crate) fn arguments_of_known_callers(
    module: &Module,
) -> IndexVec<GlobalId, Option<Vec<Passed>>> {
    let mut bodies: IndexVec<GlobalId, Option<&Function>> = index_vec![None; module.globals.len()];
    let mut arguments: IndexVec<GlobalId, Option<Vec<Passed>>> =
        index_vec![None; module.globals.len()];
    for func in &module.functions {
        bodies[func.global] = Some(func);
        if may_change_signature(func, module) {
            arguments[func.global] = Some(vec![Passed::Nothing; func.params.len()]);
        }
    }
    prune::for_each_exposed(module, |id| arguments[id] = None);
    for func in &module.functions {
        for inst in func.all_insts().map(|id| &func[id]) {
            // Naming a function anywhere but as the callee of a fitting call rules it out.
            let mut rule_out = |operand: Operand| {
                if let Operand::Global(id, _) = operand {
                    arguments[id] = None;
                }
            };
            if let Inst::Call(call) = inst
                && let Some(callee) = call.direct_callee().and_then(|id| bodies[id])
                && arguments_fit(call, callee)
            {
                for arg in &call.args {
                    rule_out(arg.value);
                }
                if let Some(passed) = &mut arguments[callee.global] {
                    for (passed, arg) in passed.iter_mut().zip(&call.args) {
                        *passed = passed.meet(arg.value);
                    }
                }
            } else {
                inst.for_each_operand(|&operand| rule_out(operand));
            }
        }
    }
    arguments
}

pub(crate) fn may_change_signature(func: &Function, module: &Module) -> bool {
    let global = &module.globals[func.global];
    // The size of an allocation is found by the position of its argument.
    let positions_matter = global.allocation_size.is_some();
    global.linkage == Linkage::Internal
        && !positions_matter
        && !func.variadic
        && func.settings.interprocedural
        && global.is_defined()
        && !global.has(Attributes::OPAQUE)
}

pub(crate) fn arguments_fit(call: &Call, callee: &Function) -> bool {
    let mut pairs = call.args.iter().zip(&callee.params);
    call.args.len() == callee.params.len()
        && pairs.all(|(arg, param)| arg.ty == callee.type_of(param.var) && arg.pass == param.pass)
}

/// Tells for each parameter whether it stays.
fn drop_parameters(
    func: &mut Function,
    passed: &[Passed],
    module: &Module,
    notes: &mut Notes,
) -> Vec<bool> {
    let uses = use_counts(func);
    let mut is_kept = Vec::with_capacity(passed.len());
    let params = std::mem::take(&mut func.params);
    for (param, &passed) in params.into_iter().zip(passed) {
        let reason = if uses[param.var] == 0 {
            let value = match passed {
                Passed::Always(value) => value,
                Passed::Nothing | Passed::Various => Operand::Undefined,
            };
            let dst = param.var;
            func.explain(Inst::Copy { dst, value });
            "it is never read"
        } else if let Passed::Always(value) = passed {
            let dst = param.var;
            func.prepend(func.entry(), Inst::Copy { dst, value }, func.at);
            "every call passes the same constant"
        } else {
            func.params.push(param);
            is_kept.push(true);
            continue;
        };
        is_kept.push(false);
        notes.remark(func.global, RemarkKind::Done, func.at, || {
            let name = func.vars[param.var]
                .name
                .map(|name| module.names.text(name));
            format!(
                "dropped the parameter '{}': {reason}",
                name.unwrap_or_default()
            )
        });
    }
    is_kept
}

pub(crate) fn drop_arguments(call: &mut Call, is_kept: &[bool]) {
    for (arg, &is_kept) in std::mem::take(&mut call.args).into_iter().zip(is_kept) {
        if is_kept {
            call.args.push(arg);
        }
    }
}
