//! Erasing what only passes read, just before a back end selects instructions.
//!
//!     t1 = ptrtoint p
//!     t2 = t1 + 8           →   t2 = p + 8
//!     t3 = inttoptr t2          x = load t2
//!     x = load t3
//!
//! To a machine, addresses are numbers. This is no pass, because the code that it leaves no longer says which objects
//! an address may reach. Needs SSA; keeps the CFG; linear.

use crate::debug;
use crate::edit::Cursor;
use crate::scopes::entered_by;
use limpide_ir::{BinaryOp, Function, Inst, Operand, Var};
use rustc_hash::FxHashMap;

/// This is the optimizer's last step, so it also finishes the debug records.
pub fn erase_provenance(func: &mut Function) {
    erase(func);
    debug::finish(func);
}

fn erase(func: &mut Function) {
    // What each erased variable stands for, which may be another erased variable.
    let mut originals: FxHashMap<Var, Operand> = FxHashMap::default();
    for index in 0..func.layout.len() {
        let mut cursor = Cursor::new(func, func.layout[index]);
        while let Some(id) = cursor.next(func) {
            if let Some((dst, original)) = as_copy(&func[id], &mut originals) {
                originals.insert(dst, original);
                func.remove(id);
            } else if entered_by(&func[id]).is_some() {
                func.remove(id);
            } else if let Inst::Binary {
                op: BinaryOp::Add,
                left,
                right,
                is_address,
                ..
            } = &mut func[id]
                && *is_address
                && left.as_var().is_none()
            {
                // Selection looks for constants on the right.
                std::mem::swap(left, right);
                *is_address = false;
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

/// The result of an instruction that computes nothing once addresses are numbers, and what it stands for.
#[inline]
fn as_copy(inst: &Inst, originals: &mut FxHashMap<Var, Operand>) -> Option<(Var, Operand)> {
    match *inst {
        Inst::Convert { dst, op, value, .. } if op.changes_provenance() => Some((dst, value)),
        // An `asm` may need `(long)&x + 4` as a constant.
        Inst::Binary {
            dst,
            op: BinaryOp::Add,
            left,
            right: Operand::Int(bytes),
            ..
        } if !originals.is_empty() && crate::rewrite::is_near(bytes) => {
            Some((dst, original_of(left, originals).displaced(bytes)?))
        }
        _ => None,
    }
}

/// Follows a chain of conversions to its start, with path compression as in union-find.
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
