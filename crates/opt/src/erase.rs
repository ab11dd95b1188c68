//! Erasing what only passes read, just before a back end selects instructions.
//!
//!     t1 = ptrtoint p
//!     t2 = t1 + 8           →   t2 = p + 8
//!     t3 = inttoptr t2          x = load t2
//!     x = load t3
//!
//! To a machine, addresses are numbers. This is no pass, because the code that it leaves no longer says which objects
//! an address may reach. Needs SSA; keeps the CFG; linear.

use crate::edit::Cursor;
use limpide_ir::{Function, Inst, Intrinsic, Operand, Var};
use rustc_hash::FxHashMap;

pub fn erase_provenance(func: &mut Function) {
    let mut originals: FxHashMap<Var, Operand> = FxHashMap::default();
    for index in 0..func.layout.len() {
        let mut cursor = Cursor::new(func, func.layout[index]);
        while let Some(id) = cursor.next(func) {
            match func[id] {
                Inst::Convert { dst, op, value, .. } if op.changes_provenance() => {
                    originals.insert(dst, value);
                    func.remove(id);
                }
                Inst::Intrinsic(ref call) if matches!(call.op, Intrinsic::EnterScope(_)) => func.remove(id),
                _ => {}
            }
        }
    }
    if originals.is_empty() {
        return;
    }
    for index in 0..func.layout.len() {
        func.for_each_inst_mut(func.layout[index], |inst| {
            inst.for_each_operand_mut(|operand| *operand = original_of(*operand, &mut originals));
        });
    }
}

/// Follows a chain of conversions, and shortens it for the next search.
fn original_of(value: Operand, originals: &mut FxHashMap<Var, Operand>) -> Operand {
    let mut original = value;
    while let Some(&earlier) = original.as_var().and_then(|var| originals.get(&var)) {
        original = earlier;
    }
    let mut link = value;
    while let Some(earlier) = link.as_var().and_then(|var| originals.get_mut(&var)) {
        link = std::mem::replace(earlier, original);
    }
    original
}
