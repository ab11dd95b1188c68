//! Constant propagation and folding.
//!
//! ```text
//! a = 4                 a = 4
//! b = a * 2       →     b = 8
//! if b > 5 goto L1      goto L1
//! ```
//!
//! `local-const` knows what a block has assigned so far. `global-const` also knows a variable at the
//! top of a block, if every definition that reaches it there assigns the same constant. Needs code
//! without phis; linear, apart from solving for the reaching definitions.

use super::{Timeline, can_solve, hands_over_outputs};
use crate::edit::Cursor;
use crate::pass::repeat_while_changing;
use crate::{Context, folding};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Assignments, Reaching, crossing_variables};
use limpide_ir::{Block, FloatMode, Function, Inst, Operand, Var};

/// Each round sees the constants that the last one sent around a loop.
const MAX_ROUNDS: usize = 8;

pub fn local(func: &mut Function, cx: &mut Context) -> bool {
    propagate(func, cx, &func.layout.clone(), |_, _, _| None)
}

pub fn global(func: &mut Function, cx: &mut Context) -> bool {
    let assignments = Assignments::to(func, &crossing_variables(func));
    if !can_solve(func, cx, assignments.list.len()) {
        return local(func, cx);
    }
    // Folding keeps every assignment in its place and only removes edges, so one solution serves all rounds.
    let cfg = cx.cfg(func);
    let reaching = Reaching::new(func, &cfg, assignments, |_| {});
    let on_entry = |func: &Function, block, var| {
        let mut common = None;
        for assignment in reaching.reaching(block, var) {
            let constant = constant_assigned(&func[assignment.inst?])?;
            if common.is_some_and(|common| common != constant) {
                return None;
            }
            common = Some(constant);
        }
        common
    };
    repeat_while_changing(MAX_ROUNDS, || {
        propagate(func, cx, cfg.reverse_postorder(), on_entry)
    })
}

/// `on_entry` gives the constant that a variable is known to hold at the top of a block.
fn propagate(
    func: &mut Function,
    cx: &mut Context,
    blocks: &[Block],
    on_entry: impl Fn(&Function, Block, Var) -> Option<Operand>,
) -> bool {
    let mut timeline = Timeline::new(func);
    let mut assigned: IndexVec<Var, Option<Operand>> = index_vec![None; func.vars.len()];
    let mut changed = false;
    for &block in blocks {
        timeline.start_block();
        let mut cursor = Cursor::new(func, block);
        while let Some(id) = cursor.next(func)
            && !hands_over_outputs(func, cx, &func[id])
        {
            let mut inst = func[id].clone();
            let at = func.loc(id);
            inst.for_each_operand_mut(|operand| {
                let Operand::Var(var) = *operand else { return };
                let known = if timeline.is_assigned_in_block(var) {
                    assigned[var]
                } else {
                    on_entry(func, block, var)
                };
                if let Some(constant) = known {
                    *operand = constant;
                    cx.rule("propagate-constant", at);
                }
            });
            if let Some(folded) = folded(&inst, cx.settings.float) {
                cx.rule("fold", at);
                if folded.is_terminator() {
                    cx.flow_changed();
                }
                inst = folded;
            }
            timeline.step_over(&inst);
            inst.for_each_result(|&var| assigned[var] = constant_assigned(&inst));
            changed |= inst != func[id];
            func[id] = inst;
        }
    }
    changed
}

fn constant_assigned(inst: &Inst) -> Option<Operand> {
    match *inst {
        Inst::Copy { value, .. } if value.bits().is_some() => Some(value),
        _ => None,
    }
}

/// A jump or a copy that does the same as an instruction on constants.
fn folded(inst: &Inst, mode: FloatMode) -> Option<Inst> {
    let value = match inst {
        Inst::Branch { .. } | Inst::Switch(_) => {
            return folding::only_target(inst, mode, Some).map(Inst::Jump);
        }
        Inst::Select(select) => folding::only_choice(select, mode, Some)?,
        _ => folding::result_of(inst, mode, Some)?,
    };
    Some(Inst::Copy {
        dst: inst.result()?,
        value,
    })
}
