//! Constant propagation and folding.
//!
//! `local-const` knows what a block has assigned so far. `global-const` also knows a variable at the top of a block
//! if every definition that reaches it there assigns one and the same constant. A branch on constants becomes a jump.

use super::{Clock, can_solve, hands_over_outputs};
use crate::Context;
use crate::edit::Cursor;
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
        let mut values = reaching
            .reaching(block, var)
            .map(|assignment| constant_assigned(&func[assignment.inst?]));
        let first = values.next()??;
        values.all(|value| value == Some(first)).then_some(first)
    };
    (0..MAX_ROUNDS)
        .take_while(|_| propagate(func, cx, cfg.reverse_postorder(), on_entry))
        .count()
        > 0
}

fn propagate(
    func: &mut Function,
    cx: &mut Context,
    blocks: &[Block],
    on_entry: impl Fn(&Function, Block, Var) -> Option<Operand>,
) -> bool {
    let mut clock = Clock::new(func);
    let mut assigned: IndexVec<Var, Option<Operand>> = index_vec![None; func.vars.len()];
    let mut changed = false;
    for &block in blocks {
        clock.start_block();
        let mut cursor = Cursor::new(func, block);
        while let Some(id) = cursor
            .next(func)
            .filter(|&id| !hands_over_outputs(func, cx, &func[id]))
        {
            let (mut inst, at) = (func[id].clone(), func.loc(id));
            inst.for_each_operand_mut(|operand| {
                let Operand::Var(var) = *operand else { return };
                let known = if clock.is_assigned_in_block(var) {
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
            clock.pass(&inst);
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

fn folded(inst: &Inst, mode: FloatMode) -> Option<Inst> {
    let value = match *inst {
        Inst::Unary { op, ty, value, .. } => mode.fold_unary(op, ty, value)?,
        Inst::Binary {
            op,
            ty,
            left,
            right,
            ..
        } => mode.fold_binary(op, ty, left, right)?,
        Inst::Convert {
            op,
            from,
            to,
            value,
            ..
        } => mode.fold_convert(op, from, to, value)?,
        Inst::Compare { test, .. } => Operand::Int(mode.fold_test(test)?.into()),
        Inst::Select(ref select) => {
            [select.otherwise, select.then][usize::from(mode.fold_test(select.test)?)]
        }
        Inst::Branch {
            test,
            then,
            otherwise,
            ..
        } => {
            return Some(Inst::Jump(if mode.fold_test(test)? {
                then
            } else {
                otherwise
            }));
        }
        Inst::Switch(ref switch) => {
            return Some(Inst::Jump(switch.target_of(switch.value.as_int()?)));
        }
        _ => return None,
    };
    Some(Inst::Copy {
        dst: inst.result()?,
        value,
    })
}
