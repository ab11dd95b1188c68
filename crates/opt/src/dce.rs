//! Dead code elimination (DCE), by mark and sweep.
//!
//! ```text
//! t1 = a * b
//! t2 = a                →
//! t3 = t2 + 1               t3 = a + 1
//! return t3                 return t3
//! ```
//!
//! The instructions with a lasting effect are live, and so is whatever computes an operand of a live
//! one. Marking from the effects, instead of counting uses, also removes a cycle of phis that only
//! feed each other. Each operand is first followed through copies, so they die too. So do the scopes
//! that are left without a slot.
//!
//! This is the algorithm of Cytron et al. (1991), except that every branch counts as live. Needs
//! SSA; keeps the CFG; linear in the operands.

use crate::edit::Cursor;
use crate::{Context, scopes};
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, Definitions};
use limpide_ir::{Function, Inst, Operand, Var};

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let cfg = cx.cfg(func);
    let marks = mark(func, &cfg, cx);
    let has_dead_code = marks.dead_count > 0;
    if has_dead_code {
        sweep(func, &cfg, &marks.live, cx);
    }
    let dropped_scopes = scopes::tidy(func, &cfg);
    has_dead_code || dropped_scopes
}

struct Marks {
    live: FixedBitSet,
    dead_count: usize,
}

fn mark(func: &mut Function, cfg: &Cfg, cx: &Context) -> Marks {
    let mut definitions = Definitions::empty(func);
    // For the result of a copy, the value at the start of its chain of copies.
    let mut originals: IndexVec<Var, Option<Operand>> = index_vec![None; func.vars.len()];
    let mut live = FixedBitSet::with_capacity(func.inst_bound());
    let mut worklist = Vec::new();
    let mut dead_count = 0;

    // In reverse postorder, a copy comes after the copy that it reads.
    for &block in cfg.reverse_postorder() {
        for id in func.insts(block) {
            dead_count += 1;
            definitions.record(func, id);
            if let Inst::Copy { dst, value } = func[id] {
                let earlier = value.as_var().and_then(|var| originals[var]);
                originals[dst] = Some(earlier.unwrap_or(value));
            } else if func[id].is_terminator() || cx.effects(&func[id]).are_lasting() {
                live.insert(id.index());
                worklist.push(id);
            }
        }
    }

    while let Some(id) = worklist.pop() {
        dead_count -= 1;
        func[id].for_each_operand_mut(|operand| {
            let Operand::Var(var) = *operand else { return };
            if let Some(original) = originals[var] {
                *operand = original;
            }
            if let Some(source) = definitions.of(*operand)
                && !live.contains(source.index())
            {
                live.insert(source.index());
                worklist.push(source);
            }
        });
    }
    Marks { live, dead_count }
}

fn sweep(func: &mut Function, cfg: &Cfg, live: &FixedBitSet, cx: &mut Context) {
    for &block in cfg.reverse_postorder() {
        let mut cursor = Cursor::new(func, block);
        while let Some(id) = cursor.next(func) {
            if live.contains(id.index()) {
                continue;
            }
            if matches!(func[id], Inst::Call(_)) {
                cx.done(func.loc(id), || {
                    "removed a call: it has no effect, and its result is not used".into()
                });
            }
            func.remove(id);
        }
    }
}
