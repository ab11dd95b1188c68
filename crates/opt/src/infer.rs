//! Inferring what a function never does, for the benefit of its callers: return, unwind, write memory, or read it.
//!
//! Callees go first, so a fact climbs the call graph. Takes either form; changes no code; linear.

use crate::Context;
use crate::inline::lets_exceptions_out;
use crate::scopes::entered_by;
use limpide_ir::{Attributes, Effects, Function, Inst, Linkage, Operand, PassMode};

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let module = cx.module;
    let global = &module.globals[func.global];
    let is_final = !module.is_replaceable(func.global) && global.linkage != Linkage::InlineOnly;
    if !is_final
        || !cx.settings.interprocedural
        || global.has(Attributes::OPAQUE)
        || func.calls_setjmp
    {
        return false;
    }
    let mut facts = Attributes::NO_RETURN | Attributes::WRITES_NOTHING | Attributes::NEVER_UNWINDS;
    if !cx.cfg(func).has_cycle()
        && func
            .params
            .iter()
            .all(|param| param.pass == PassMode::Scalar)
    {
        facts |= Attributes::PURE | Attributes::CONST;
    }
    for inst in func.all_insts().map(|id| &func[id]) {
        match inst {
            Inst::Return(_) => facts -= Attributes::NO_RETURN,
            // It may return or jump in ways of its own.
            Inst::Asm(_) => return false,
            Inst::Call(call) if lets_exceptions_out(call, module) => {
                facts -= Attributes::NEVER_UNWINDS
            }
            _ if stays_in_frame(inst) => continue,
            // Its result may depend on who calls, or on which thread.
            Inst::Intrinsic(_) => facts -= Attributes::CONST,
            _ => {}
        }
        facts -= ruled_out_by(cx.effects(inst));
    }
    if module.settings.exceptions {
        cx.learned |= facts & Attributes::NEVER_UNWINDS;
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
        cx.done(func.at, || {
            format!("'{}' {text}", module.name_of(func.global))
        });
        cx.learned |= fact;
    }
    false
}

fn ruled_out_by(effects: Effects) -> Attributes {
    if effects.intersects(Effects::WRITES | Effects::FREES | Effects::FLOAT_ENVIRONMENT) {
        Attributes::WRITES_NOTHING | Attributes::PURE | Attributes::CONST
    } else if effects.are_lasting() {
        Attributes::PURE | Attributes::CONST
    } else if effects.intersects(Effects::READS | Effects::ROUNDS) {
        Attributes::CONST
    } else {
        Attributes::empty()
    }
}

fn stays_in_frame(inst: &Inst) -> bool {
    match *inst {
        Inst::Load {
            address, access, ..
        }
        | Inst::Store {
            address, access, ..
        } => matches!(address.base, Operand::Slot(..)) && !access.volatile,
        _ => entered_by(inst).is_some(),
    }
}
