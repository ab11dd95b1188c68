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
//! feed each other. Each operand is then followed through copies, so they die too. So do the scopes
//! that are left without a slot.
//!
//! Going backwards, a use comes before its definition, so one walk marks nearly everything. Only a
//! phi may come after the definition of its input, which a worklist makes up for.
//!
//! This is the algorithm of Cytron et al. (1991), except that every branch counts as live. Needs
//! SSA; keeps the CFG; linear in the operands.

use crate::{Context, scopes};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, Definitions};
use limpide_ir::{Function, Inst, InstId, Operand, Var};

/// Whether a live instruction reads each variable.
type Marks = IndexVec<Var, bool>;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let cfg = cx.cfg(func);
    let mut marks = index_vec![false; func.vars.len()];
    let mut dead = mark_backwards(func, &cfg, cx, &mut marks);
    if !dead.is_empty() {
        mark_the_rest(func, &dead, &mut marks);
        propagate_copies(func, &dead, &marks);
        dead.retain(|&id| is_copy(&func[id]) || !is_marked(&func[id], &marks));
    }
    for &id in &dead {
        if matches!(func[id], Inst::Call(_)) {
            cx.done(func.loc(id), || {
                "removed a call: it has no effect, and its result is not used".into()
            });
        }
        func.remove(id);
    }
    let dropped_scopes = scopes::tidy(func, &cfg);
    !dead.is_empty() || dropped_scopes
}

/// Gives the copies, and the instructions that are not yet known to be live, in reverse postorder.
fn mark_backwards(func: &Function, cfg: &Cfg, cx: &Context, marks: &mut Marks) -> Vec<InstId> {
    let mut doubtful = Vec::new();
    for &block in cfg.reverse_postorder().iter().rev() {
        for id in func.insts_backwards(block) {
            let inst = &func[id];
            let is_live =
                is_marked(inst, marks) || inst.is_terminator() || cx.effects(inst).are_lasting();
            if is_live {
                inst.for_each_use(|var| marks[var] = true);
            }
            if !is_live || is_copy(inst) {
                doubtful.push(id);
            }
        }
    }
    doubtful.reverse();
    doubtful
}

fn mark_the_rest(func: &Function, doubtful: &[InstId], marks: &mut Marks) {
    let mut definitions = Definitions::empty(func);
    let mut worklist = Vec::new();
    for &id in doubtful {
        definitions.record(func, id);
        if is_marked(&func[id], marks) {
            worklist.push(id);
        }
    }
    while let Some(id) = worklist.pop() {
        func[id].for_each_use(|var| {
            if !marks[var] {
                marks[var] = true;
                worklist.extend(definitions.of(var.into()));
            }
        });
    }
}

/// Replaces the result of each live copy by the value at the start of its chain of copies.
fn propagate_copies(func: &mut Function, doubtful: &[InstId], marks: &Marks) {
    let mut originals: IndexVec<Var, Option<Operand>> = IndexVec::new();
    // In reverse postorder, a copy comes after the copy that it reads.
    for &id in doubtful {
        if let Inst::Copy { dst, value } = func[id]
            && marks[dst]
        {
            originals.resize(func.vars.len(), None);
            let earlier = value.as_var().and_then(|var| originals[var]);
            originals[dst] = Some(earlier.unwrap_or(value));
        }
    }
    if originals.is_empty() {
        return;
    }
    for index in 0..func.layout.len() {
        func.for_each_inst_mut(func.layout[index], |inst| {
            inst.for_each_operand_mut(|operand| {
                if let Some(original) = operand.as_var().and_then(|var| originals[var]) {
                    *operand = original;
                }
            });
        });
    }
}

#[inline(always)]
fn is_marked(inst: &Inst, marks: &Marks) -> bool {
    let mut is_marked = false;
    inst.for_each_result(|&var| is_marked |= marks[var]);
    is_marked
}

fn is_copy(inst: &Inst) -> bool {
    matches!(inst, Inst::Copy { .. })
}
