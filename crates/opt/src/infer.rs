//! Inferring what a function never does, for the benefit of its callers: return, unwind, write
//! memory, or read it.
//!
//! ```text
//! function square(x)
//!     return x * x        →     square is `const`, so a caller may reuse or drop its calls
//! ```
//!
//! The pass starts from every fact, and strikes out those that an instruction contradicts. Callees go
//! first, so a fact climbs the call graph. Takes either form; changes no code; linear.

use crate::Context;
use crate::inline::lets_exceptions_out;
use crate::scopes::entered_by;
use limpide_ir::{Asm, Attributes, Effects, Function, Inst, InstId, Linkage, Operand, PassMode};

/// The facts about effects, each with its remark. Only the first that holds is recorded.
const STRONGEST_FIRST: [(Attributes, &str); 4] = [
    (Attributes::NO_RETURN, "never returns"),
    (Attributes::CONST, "depends on its arguments alone"),
    (Attributes::PURE, "has no effect but its result"),
    (Attributes::WRITES_NOTHING, "writes no memory"),
];

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let module = cx.module;
    let global = &module.globals[func.global];
    // Otherwise a call may reach another body than this one.
    let is_final = !module.is_replaceable(func.global) && global.linkage != Linkage::InlineOnly;
    let may_infer = cx.settings.interprocedural && !global.has(Attributes::OPAQUE);
    if !is_final || !may_infer || func.calls_setjmp {
        return false;
    }
    let facts = facts_of(func, cx);
    if module.settings.exceptions {
        cx.learned |= facts & Attributes::NEVER_UNWINDS;
    }
    let strongest = STRONGEST_FIRST
        .into_iter()
        .find(|&(fact, _)| facts.contains(fact));
    if let Some((fact, text)) = strongest
        && !global.has(fact)
    {
        cx.done(func.at, || {
            format!("'{}' {text}", module.name_of(func.global))
        });
        cx.learned |= fact;
    }
    false
}

fn facts_of(func: &Function, cx: &mut Context) -> Attributes {
    let mut facts = Attributes::NO_RETURN | Attributes::WRITES_NOTHING | Attributes::NEVER_UNWINDS;
    let mut params = func.params.iter();
    if params.all(|param| param.pass == PassMode::Scalar) {
        facts |= Attributes::PURE | Attributes::CONST;
    }
    for id in func.all_insts() {
        let inst = &func[id];
        match inst {
            Inst::Return(_) => facts -= Attributes::NO_RETURN,
            Inst::Asm(asm) if may_return_by_hand(func, id, asm) => return Attributes::empty(),
            // Nothing is known of what it reads, writes or calls.
            Inst::Asm(_) => facts &= Attributes::NO_RETURN,
            Inst::Call(call) if lets_exceptions_out(call, cx.module) => {
                facts -= Attributes::NEVER_UNWINDS
            }
            _ if stays_in_frame(inst) => continue,
            // Its result may depend on who calls, or on which thread.
            Inst::Intrinsic(_) => facts -= Attributes::CONST,
            _ => {}
        }
        facts -= ruled_out_by(cx.effects(inst));
        if facts.is_empty() {
            return facts;
        }
    }
    // A pure function must return, which a loop may not.
    if facts.contains(Attributes::PURE) && cx.cfg(func).has_cycle() {
        facts -= Attributes::PURE | Attributes::CONST;
    }
    facts
}

/// Whether assembly after which the compiler expects nothing more seems to return or jump, rather than to trap.
fn may_return_by_hand(func: &Function, id: InstId, asm: &Asm) -> bool {
    let block = func.block_of(id).expect("the statement is in a block");
    let mut words = asm.template.split(|byte| !byte.is_ascii_alphanumeric());
    let leaves = |word: &[u8]| {
        matches!(word, b"b" | b"br") || word.starts_with(b"jmp") || word.starts_with(b"ret")
    };
    let is_last = matches!(func[func.terminator(block)], Inst::Unreachable);
    func.settings.is_naked || (is_last && words.any(leaves))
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

/// Whether an instruction touches only the function's own slots, which no caller can see.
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
