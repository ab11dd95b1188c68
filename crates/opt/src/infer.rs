//! Inferring what a function never does, for the benefit of its callers: return, write memory, or read it.
//!
//! Callees go first, so a fact climbs the call graph. Takes either form; changes no code; linear.

use crate::Context;
use limpide_analysis::{effect_of, may_write};
use limpide_ir::{Attributes, Effect, Function, Inst, Linkage, Operand, Pass};

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let (module, global) = (cx.module, &cx.module.globals[func.global]);
    if module.is_replaceable(func.global) || global.linkage == Linkage::InlineOnly || func.calls_setjmp {
        return false;
    }
    let mut facts = Attributes::NO_RETURN | Attributes::WRITES_NOTHING;
    if !cx.cfg(func).has_cycle() && func.params.iter().all(|param| param.pass == Pass::Scalar) {
        facts |= Attributes::PURE | Attributes::CONST;
    }
    for inst in func.all_insts().map(|id| &func[id]) {
        facts -= match inst {
            Inst::Return(_) => Attributes::NO_RETURN,
            _ if inst.is_terminator() || stays_in_frame(inst) => continue,
            // It may return or jump in ways of its own.
            Inst::Asm(_) => Attributes::all(),
            _ if may_write(inst, module) => Attributes::WRITES_NOTHING | Attributes::PURE | Attributes::CONST,
            _ => match effect_of(inst, module) {
                Effect::None if !matches!(inst, Inst::Intrinsic(_)) => continue,
                Effect::None | Effect::Reads => Attributes::CONST,
                Effect::Pinned | Effect::Writes => Attributes::PURE | Attributes::CONST,
            },
        };
    }
    let news = [
        (Attributes::NO_RETURN, "never returns"),
        (Attributes::CONST, "depends on its arguments alone"),
        (Attributes::PURE, "has no effect but its result"),
        (Attributes::WRITES_NOTHING, "writes no memory"),
    ];
    if let Some(&(fact, text)) = news.iter().find(|entry| facts.contains(entry.0))
        && !global.has(fact)
    {
        cx.done(func.at, || format!("'{}' {text}", module.name_of(func.global)));
        cx.learned |= fact;
    }
    false
}

fn stays_in_frame(inst: &Inst) -> bool {
    match *inst {
        Inst::Load { address, access, .. } | Inst::Store { address, access, .. } => {
            matches!(address.base, Operand::Slot(..)) && !access.volatile
        }
        _ => false,
    }
}
