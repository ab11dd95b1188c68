//! The final answers to `__builtin_constant_p` and `__builtin_object_size`.
//!
//! Other passes may show that a value is constant, or where a pointer leads. Whatever is still unknown here gets the
//! answer that is always safe. Takes either form; keeps the CFG; linear.

use crate::Context;
use crate::edit::Cursor;
use limpide_ir::{Definition, Function, Inst, Intrinsic, IntrinsicCall, Module, Operand};

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let mut changed = false;
    for index in 0..func.layout.len() {
        let mut cursor = Cursor::new(func, func.layout[index]);
        while let Some(id) = cursor.next(func) {
            if let Inst::Intrinsic(call) = &func[id]
                && let Some(value) = known_answer(call, func, cx.module).or_else(|| safe_answer(call.op))
            {
                match call.dst {
                    Some(dst) => func[id] = Inst::Copy { dst, value },
                    None => func.remove(id),
                }
                cx.rule("query", func.loc(id));
                changed = true;
            }
        }
    }
    changed
}

/// The answer to a query, if no later pass could improve on it.
pub fn known_answer(call: &IntrinsicCall, func: &Function, module: &Module) -> Option<Operand> {
    match call.op {
        Intrinsic::IsConstant(_) => call.args[0].bits().map(|_| Operand::Int(1)),
        // The whole object bounds a member from above, but not from below.
        Intrinsic::ObjectSize { kind: 0..=2, .. } => {
            let (size, offset) = match call.args[0] {
                Operand::Slot(slot, offset) => (func.slots[slot].size, offset),
                Operand::Global(global, offset) if !module.is_replaceable(global) => {
                    let Definition::Data(data) = &module.globals[global].definition else { return None };
                    (data.size, offset)
                }
                _ => return None,
            };
            let rest = u64::try_from(offset).map_or(0, |offset| size.saturating_sub(offset));
            Some(Operand::int(module.target.pointer(), rest as i64))
        }
        _ => None,
    }
}

fn safe_answer(query: Intrinsic) -> Option<Operand> {
    match query {
        Intrinsic::ObjectSize { kind: 0 | 1, .. } => Some(Operand::Int(-1)),
        Intrinsic::ObjectSize { .. } | Intrinsic::IsConstant(_) => Some(Operand::Int(0)),
        _ => None,
    }
}
