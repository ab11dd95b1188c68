//! Dead code elimination, by mark and sweep.
//!
//! Marking from the effects, instead of counting uses, also removes a cycle of phis that only feed each other. Each
//! marked operand is first followed through copies, so they die too. So do scopes that are left without a slot.
//! Needs SSA; keeps the CFG; linear in the operands.

use crate::edit::Cursor;
use crate::{Context, scopes};
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use limpide_analysis::Definitions;
use limpide_ir::{Function, Inst, Operand, Var};

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let swept = mark_and_sweep(func, cx);
    let cfg = cx.cfg(func);
    scopes::tidy(func, &cfg) || swept
}

fn mark_and_sweep(func: &mut Function, cx: &mut Context) -> bool {
    let cfg = cx.cfg(func);
    let mut definitions = Definitions::empty(func);
    let mut originals: IndexVec<Var, Option<Operand>> = index_vec![None; func.vars.len()];
    let mut live = FixedBitSet::with_capacity(func.inst_bound());
    let (mut pending, mut count) = (Vec::new(), 0);
    for &block in cfg.reverse_postorder() {
        for id in func.insts(block) {
            count += 1;
            definitions.record(func, id);
            if let Inst::Copy { dst, value } = func[id] {
                originals[dst] = Some(
                    value
                        .as_var()
                        .and_then(|var| originals[var])
                        .unwrap_or(value),
                );
            } else if func[id].is_terminator() || cx.effects(&func[id]).are_lasting() {
                live.insert(id.index());
                pending.push(id);
            }
        }
    }
    while let Some(id) = pending.pop() {
        count -= 1;
        func[id].for_each_operand_mut(|operand| {
            let Operand::Var(var) = *operand else { return };
            *operand = originals[var].unwrap_or(*operand);
            pending.extend(
                definitions
                    .of(*operand)
                    .filter(|source| !live.put(source.index())),
            );
        });
    }
    if count == 0 {
        return false;
    }
    for &block in cfg.reverse_postorder() {
        let mut cursor = Cursor::new(func, block);
        while let Some(id) = cursor.next(func) {
            if !live.contains(id.index()) {
                if matches!(func[id], Inst::Call(_)) {
                    cx.done(func.loc(id), || {
                        "removed a call: it has no effect, and its result is not used".into()
                    });
                }
                func.remove(id);
            }
        }
    }
    true
}
