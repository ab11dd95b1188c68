//! Common subexpression elimination.
//!
//! `local-cse` copies from the variable that still holds an expression's value. `global-cse` removes the
//! computations at which an expression is available; since different paths may have left it in different variables,
//! each computation that stays also saves it in one new temporary.

use super::{Clock, Time, can_solve};
use crate::Context;
use crate::edit::Cursor;
use limpide_analysis::{Available, Expression, Expressions};
use limpide_ir::{Function, Inst, Var};
use rustc_hash::FxHashMap;

pub fn local(func: &mut Function, cx: &mut Context) -> bool {
    let mut clock = Clock::new(func);
    let mut holders: FxHashMap<Expression, (Var, Time)> = FxHashMap::default();
    let mut changed = false;
    for block in func.layout.clone() {
        clock.start_block();
        let mut cursor = Cursor::new(func, block);
        while let Some(id) = cursor.next(func) {
            let (Some(expression), Some(dst)) =
                (Expression::of(func, &func[id]), func[id].result())
            else {
                clock.pass(&func[id]);
                continue;
            };
            match holders.get(&expression) {
                // The holder was assigned just after the operands were read.
                Some(&(holder, time))
                    if clock.computes_same_since(&func[id], time)
                        && clock.is_unchanged_since(holder, time + 1) =>
                {
                    func[id] = Inst::Copy {
                        dst,
                        value: holder.into(),
                    };
                    cx.done(func.loc(id), || {
                        "reused a value that the block has already computed".into()
                    });
                    clock.pass(&func[id]);
                    changed = true;
                }
                _ => _ = holders.insert(expression, (dst, clock.pass(&func[id]))),
            }
        }
    }
    changed
}

pub fn global(func: &mut Function, cx: &mut Context) -> bool {
    let expressions = Expressions::new(func, 2);
    let width = expressions.first.len();
    if !can_solve(func, cx, width) {
        return local(func, cx);
    }
    let cfg = cx.cfg(func);
    let available = Available::new(func, &cfg, expressions, |_| {});

    let mut clock = Clock::new(func);
    let mut last_computed: Vec<Time> = vec![0; width];
    let mut is_reused = vec![false; width];
    let mut sites = Vec::new();
    for &block in cfg.reverse_postorder() {
        clock.start_block();
        for id in func.insts(block) {
            let Some(bit) = available.expressions.bit(id) else {
                clock.pass(&func[id]);
                continue;
            };
            let on_entry = if available.solution.ins.row(block).contains(bit) {
                clock.block_start
            } else {
                0
            };
            let is_redundant =
                clock.computes_same_since(&func[id], last_computed[bit].max(on_entry));
            last_computed[bit] = clock.pass(&func[id]);
            is_reused[bit] |= is_redundant;
            sites.push((id, bit, is_redundant));
        }
    }

    let mut temporaries = vec![None; width];
    for (id, bit, is_redundant) in sites.into_iter().filter(|site| is_reused[site.1]) {
        let dst = func[id].result().expect("an expression has one result");
        let saved = *temporaries[bit].get_or_insert_with(|| func.new_temp(func.type_of(dst)));
        let copy = Inst::Copy {
            dst,
            value: saved.into(),
        };
        if is_redundant {
            func[id] = copy;
            cx.done(func.loc(id), || {
                "reused a value that every path here has computed".into()
            });
        } else {
            func[id].for_each_result_mut(|result| *result = saved);
            func.insert_after(id, copy);
        }
    }
    is_reused.contains(&true)
}
