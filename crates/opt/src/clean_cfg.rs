//! Tidying the control-flow graph: branches with one outcome become jumps, unreachable blocks go, edges skip empty
//! blocks, and a block joins its only predecessor. Takes either form; linear in the edges and the inputs of phis.

use crate::Context;
use crate::edit::{self, Cursor};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, callee_attributes};
use limpide_ir::{Attributes, Block, Cond, Function, Hint, Inst, Operand, Switch, Test, Type};

/// Skipping empty blocks can leave a branch with one target, whose block may then be empty too.
const MAX_ROUNDS: usize = 4;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let mut changed = end_at_calls_that_never_return(func, cx);
    changed |= fold_terminators(func, cx);
    if changed || cx.cfg(func).reverse_postorder().len() < func.layout.len() {
        changed |= edit::remove_unreachable(func, cx);
    }
    for _ in 0..MAX_ROUNDS {
        changed |= merge_chains(func, cx);
        if !skip_empty_blocks(func, cx) {
            break;
        }
        changed = true;
        if fold_terminators(func, cx) {
            edit::remove_unreachable(func, cx);
        }
    }
    changed
}

fn end_at_calls_that_never_return(func: &mut Function, cx: &mut Context) -> bool {
    let mut changed = false;
    for index in 0..func.layout.len() {
        let block = func.layout[index];
        let never_returns = |inst: &Inst| matches!(inst, Inst::Call(call) if call.exception.is_none() && callee_attributes(call, cx.module).contains(Attributes::NO_RETURN));
        let call = func.insts(block).find(|&id| never_returns(&func[id]));
        if let Some(call) = call
            && func
                .next(call)
                .is_some_and(|next| func[next] != Inst::Unreachable)
        {
            while let Some(next) = func.next(call) {
                func.remove(next);
            }
            func.insert_after(call, Inst::Unreachable);
            cx.rule("no-return", func.loc(call));
            cx.flow_changed();
            changed = true;
        }
    }
    changed
}

fn fold_terminators(func: &mut Function, cx: &mut Context) -> bool {
    let mut changed = false;
    for index in 0..func.layout.len() {
        let end = func.terminator(func.layout[index]);
        let is_impossible = |block| {
            func.first(block)
                .is_some_and(|id| func[id] == Inst::Unreachable)
        };
        let folded = match &func[end] {
            &Inst::Branch {
                then, otherwise, ..
            } if then == otherwise || is_impossible(otherwise) => {
                Some(("one-way-branch", Inst::Jump(then)))
            }
            &Inst::Branch {
                then, otherwise, ..
            } if is_impossible(then) => Some(("one-way-branch", Inst::Jump(otherwise))),
            &Inst::Branch {
                test,
                then,
                otherwise,
                ..
            } => cx.settings.float.fold_test(test).map(|holds| {
                (
                    "constant-branch",
                    Inst::Jump(if holds { then } else { otherwise }),
                )
            }),
            Inst::Switch(switch) => fold_switch(switch),
            _ => None,
        };
        if let Some((rule, inst)) = folded {
            if let Inst::Branch { test, .. } = func[end]
                && cx.effects(&func[end]).are_lasting()
            {
                // The answer is not needed, but the exception is.
                edit::compute_before(func, end, Type::I32, |dst| Inst::Compare { dst, test });
            }
            func[end] = inst;
            cx.rule(rule, func.loc(end));
            cx.flow_changed();
            changed = true;
        }
    }
    changed
}

fn fold_switch(switch: &Switch) -> Option<(&'static str, Inst)> {
    if let Operand::Int(value) = switch.value {
        return Some(("constant-switch", Inst::Jump(switch.target_of(value))));
    }
    let mut cases = switch
        .cases
        .iter()
        .filter(|case| case.target != switch.default);
    match (cases.next(), cases.next()) {
        (None, _) => Some(("one-way-switch", Inst::Jump(switch.default))),
        (Some(case), None) if case.low == case.high => {
            let test = Test {
                cond: Cond::Eq,
                ty: switch.ty,
                left: switch.value,
                right: Operand::Int(case.low),
            };
            let branch = Inst::Branch {
                test,
                then: case.target,
                otherwise: switch.default,
                hint: Hint::None,
            };
            Some(("two-way-switch", branch))
        }
        _ => None,
    }
}

/// Whether the block does nothing but jump, and its predecessors could do that themselves.
fn is_empty(func: &Function, cfg: &Cfg, block: Block) -> bool {
    let is_computed =
        |&source: &Block| matches!(func[func.terminator(source)], Inst::IndirectJump(_));
    func.first(block)
        .is_some_and(|id| matches!(func[id], Inst::Jump(_)))
        && block != func.entry()
        && !cfg.predecessors(block).iter().any(is_computed)
        && !edit::follows_asm(func, cfg, block)
}

/// An empty block stays if the target has phis, and one of the block's predecessors reaches it another way too.
fn skip_empty_blocks(func: &mut Function, cx: &mut Context) -> bool {
    let cfg = cx.cfg(func);
    let mut empty: IndexVec<Block, bool> = index_vec![false; func.blocks.len()];
    func.layout
        .iter()
        .for_each(|&block| empty[block] = is_empty(func, &cfg, block));
    // The loop passes want a loop's preheader, and the copies for its phis will need a block on that edge anyway.
    for &header in cfg
        .reverse_postorder()
        .iter()
        .filter(|&&block| func.is_ssa && cfg.closes_cycle(block))
    {
        let entries = cfg
            .predecessors(header)
            .iter()
            .filter(|&&source| cfg.rank(source) < cfg.rank(header));
        entries.for_each(|&entry| empty[entry] = false);
    }
    if !empty.contains(&true) {
        return false;
    }
    let mut shortcuts: IndexVec<Block, Block> = func.blocks.indices().collect();
    let mut leads_to: IndexVec<Block, Option<Block>> = index_vec![None; func.blocks.len()];
    let mut values = index_vec![Operand::Undefined; func.blocks.len()];
    // Predecessors of the target, each with the original one whose phi inputs it takes.
    let mut sources: Vec<(Block, Block)> = Vec::new();
    let mut changed = false;
    for &target in cfg
        .reverse_postorder()
        .iter()
        .filter(|&&block| !empty[block])
    {
        if !cfg.predecessors(target).iter().any(|&source| empty[source]) {
            continue;
        }
        let has_phis = func.phis(target).next().is_some();
        sources.clear();
        sources.extend(
            cfg.predecessors(target)
                .iter()
                .map(|&source| (source, source)),
        );
        sources
            .iter()
            .for_each(|source| leads_to[source.0] = Some(target));
        let mut next = 0;
        while let Some(&(block, original)) = sources.get(next) {
            next += 1;
            let before = cfg.predecessors(block);
            if empty[block]
                && !(has_phis
                    && before
                        .iter()
                        .any(|&source| leads_to[source] == Some(target)))
            {
                (shortcuts[block], changed) = (target, true);
                before
                    .iter()
                    .for_each(|&source| leads_to[source] = Some(target));
                sources.extend(before.iter().map(|&source| (source, original)));
            }
        }
        edit::for_each_phi(func, target, |_, inputs| {
            inputs
                .drain(..)
                .for_each(|(source, value)| values[source] = value);
            inputs.extend(
                sources
                    .iter()
                    .map(|&(source, original)| (source, values[original])),
            );
        });
    }
    if changed {
        edit::take_shortcuts(func, cx, &shortcuts);
    }
    changed
}

fn merge_chains(func: &mut Function, cx: &mut Context) -> bool {
    let cfg = cx.cfg(func);
    let mut hosts: IndexVec<Block, Block> = func.blocks.indices().collect();
    let mut changed = false;
    for &block in cfg.reverse_postorder() {
        while hosts[block] == block
            && let Inst::Jump(next) = func[func.terminator(block)]
            && cfg.predecessors(next).len() == 1
        {
            func.remove(func.terminator(block));
            let mut cursor = Cursor::new(func, next);
            while let Some(id) = cursor.next(func) {
                if let Inst::Phi { dst, inputs } = &func[id] {
                    func[id] = Inst::Copy {
                        dst: *dst,
                        value: inputs[0].1,
                    };
                }
                func.move_to_end(id, block);
            }
            (hosts[next], changed) = (block, true);
        }
    }
    if changed {
        func.layout.retain(|&block| hosts[block] == block);
        for index in 0..func.layout.len() {
            let block = func.layout[index];
            edit::for_each_phi(func, block, |_, inputs| {
                inputs.iter_mut().for_each(|input| input.0 = hosts[input.0])
            });
        }
        cx.flow_changed();
    }
    changed
}
