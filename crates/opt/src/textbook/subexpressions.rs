//! Common subexpression elimination (CSE).
//!
//! `local-cse` copies from the variable that still holds an expression's value:
//!
//! ```text
//! x = a * b             x = a * b
//! y = a * b       →     y = x
//! ```
//!
//! `global-cse` removes the computations at which an expression is available (Cocke, 1970). Different
//! paths may have left it in different variables, so each computation that stays also saves it in one
//! new temporary:
//!
//! ```text
//! L1: x = a * b; goto L3          L1: t = a * b; x = t; goto L3
//! L2: y = a * b             →     L2: t = a * b; y = t
//! L3: z = a * b                   L3: z = t
//! ```
//!
//! Needs code without phis; keeps the CFG; linear, apart from solving for the available expressions.

use super::{Time, Timeline, can_solve};
use crate::Context;
use crate::edit::Cursor;
use limpide_analysis::{Available, Cfg, Expression, Expressions};
use limpide_ir::{Function, Inst, InstId, Var};
use rustc_hash::FxHashMap;

pub fn local(func: &mut Function, cx: &mut Context) -> bool {
    let mut timeline = Timeline::new(func);
    // For each expression: the variable that it was last assigned to, and when its operands were read.
    let mut holders: FxHashMap<Expression, (Var, Time)> = FxHashMap::default();
    let mut changed = false;
    for block in func.layout.clone() {
        timeline.start_block();
        let mut cursor = Cursor::new(func, block);
        while let Some(id) = cursor.next(func) {
            let Some(expression) = Expression::of(func, &func[id]) else {
                timeline.step_over(&func[id]);
                continue;
            };
            let dst = func[id].result().expect("an expression has one result");
            // The holder was assigned just after the operands were read.
            if let Some(&(holder, time)) = holders.get(&expression)
                && timeline.computes_same_since(&func[id], time)
                && timeline.is_unchanged_since(holder, time + 1)
            {
                func[id] = Inst::Copy {
                    dst,
                    value: holder.into(),
                };
                cx.done(func.loc(id), || {
                    "reused a value that the block has already computed".into()
                });
                timeline.step_over(&func[id]);
                changed = true;
            } else {
                let time = timeline.step_over(&func[id]);
                holders.insert(expression, (dst, time));
            }
        }
    }
    changed
}

/// An instruction that computes one of the expressions.
struct Occurrence {
    id: InstId,
    /// The number of the expression.
    bit: usize,
    is_redundant: bool,
}

pub fn global(func: &mut Function, cx: &mut Context) -> bool {
    // An expression that occurs once cannot be common.
    let expressions = Expressions::new(func, 2);
    let width = expressions.first.len();
    if !can_solve(func, cx, width) {
        return local(func, cx);
    }
    let cfg = cx.cfg(func);
    let available = Available::new(func, &cfg, expressions, |_| {});
    let occurrences = find_occurrences(func, &cfg, &available);
    let mut is_reused = vec![false; width];
    for occurrence in &occurrences {
        is_reused[occurrence.bit] |= occurrence.is_redundant;
    }

    let mut temporaries = vec![None; width];
    for Occurrence {
        id,
        bit,
        is_redundant,
    } in occurrences
    {
        if !is_reused[bit] {
            continue;
        }
        let dst = func[id].result().expect("an expression has one result");
        let saved = *temporaries[bit].get_or_insert_with(|| func.new_temp(func.type_of(dst)));
        if is_redundant {
            let value = saved.into();
            func[id] = Inst::Copy { dst, value };
            cx.done(func.loc(id), || {
                "reused a value that every path here has computed".into()
            });
        } else {
            save_result(func, id, saved);
        }
    }
    is_reused.contains(&true)
}

/// Turns `x = a * b` into `saved = a * b; x = saved`.
pub(super) fn save_result(func: &mut Function, id: InstId, saved: Var) {
    let dst = func[id].result().expect("an expression has one result");
    func[id].for_each_result_mut(|result| *result = saved);
    let value = saved.into();
    func.insert_after(id, Inst::Copy { dst, value });
}

fn find_occurrences(func: &Function, cfg: &Cfg, available: &Available) -> Vec<Occurrence> {
    let mut timeline = Timeline::new(func);
    let mut last_computed: Vec<Time> = vec![0; available.expressions.first.len()];
    let mut occurrences = Vec::new();
    for &block in cfg.reverse_postorder() {
        timeline.start_block();
        for id in func.insts(block) {
            let Some(bit) = available.expressions.bit(id) else {
                timeline.step_over(&func[id]);
                continue;
            };
            // An expression that is available on entry counts as computed at the top of the block.
            let mut computed = last_computed[bit];
            if available.solution.ins.row(block).contains(bit) {
                computed = computed.max(timeline.block_start);
            }
            let is_redundant = timeline.computes_same_since(&func[id], computed);
            last_computed[bit] = timeline.step_over(&func[id]);
            occurrences.push(Occurrence {
                id,
                bit,
                is_redundant,
            });
        }
    }
    occurrences
}
