//! Tidying the control-flow graph.
//!
//! ```text
//!     if 1 < 2 goto L1 else L2
//! L1: goto L3                       x = a + b
//! L2: x = 0                   →     return x
//!     goto L4
//! L3: x = a + b
//! L4: return x
//! ```
//!
//! A branch with one outcome becomes a jump, unreachable blocks go, edges skip empty blocks, and a
//! block joins its only predecessor. These steps are much those of *Clean*, in Cooper and Torczon's
//! *Engineering a Compiler*. Takes either form; linear in the edges and the inputs of phis.

use crate::edit::{self, Cursor};
use crate::rewrite::Fired;
use crate::{Context, debug, folding};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, callee_attributes};
use limpide_ir::{
    Attributes, Block, Cond, FloatMode, Function, Hint, Inst, Operand, Switch, Test, Type,
};

/// Skipping empty blocks can leave a branch with one target, whose block may then be empty too.
const MAX_ROUNDS: usize = 4;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if func.debug.is_some() {
        // Only of the blocks that this pass cuts off is it known that they never run.
        debug::bypass_unreachable(func, &cx.cfg(func));
    }
    let mut changed = end_at_calls_that_never_return(func, cx);
    changed |= fold_terminators(func, cx);
    if changed || cx.cfg(func).reverse_postorder().len() < func.layout.len() {
        changed |= edit::remove_never_run(func, cx);
    }
    for _ in 0..MAX_ROUNDS {
        changed |= merge_chains(func, cx);
        let skipped = skip_empty_blocks(func, cx);
        if !skipped {
            break;
        }
        changed = true;
        let folded = fold_terminators(func, cx);
        if folded {
            edit::remove_never_run(func, cx);
        }
    }
    changed
}

fn end_at_calls_that_never_return(func: &mut Function, cx: &mut Context) -> bool {
    let module = cx.module;
    let never_returns = |inst: &Inst| match inst {
        // A call at which unwinding stops returns by that way.
        Inst::Call(call) if call.exception.is_none() => {
            callee_attributes(call, module).contains(Attributes::NO_RETURN)
        }
        _ => false,
    };
    let mut changed = false;
    for index in 0..func.layout.len() {
        let block = func.layout[index];
        let Some(call) = func.insts(block).find(|&id| never_returns(&func[id])) else {
            continue;
        };
        let next = func.next(call).expect("a terminator follows");
        if matches!(func[next], Inst::Unreachable) {
            continue;
        }
        while let Some(next) = func.next(call) {
            func.remove(next);
        }
        let end = func.insert_after(call, Inst::Unreachable);
        func.edit_records(end, |_| false);
        cx.rule("no-return", func.loc(call));
        cx.flow_changed();
        changed = true;
    }
    changed
}

fn fold_terminators(func: &mut Function, cx: &mut Context) -> bool {
    let mut changed = false;
    for index in 0..func.layout.len() {
        let end = func.terminator(func.layout[index]);
        let Some((rule, simpler)) = fold_terminator(func, &func[end], cx.settings.float) else {
            continue;
        };
        if let Inst::Branch { test, .. } = func[end]
            && cx.effects(&func[end]).are_lasting()
        {
            // The answer is not needed, but the floating-point exception is.
            edit::compute_before(func, end, Type::I32, |dst| Inst::Compare { dst, test });
        }
        func[end] = simpler;
        cx.rule(rule, func.loc(end));
        cx.flow_changed();
        changed = true;
    }
    changed
}

/// A simpler terminator, and the name of the rule that gives it.
fn fold_terminator(func: &Function, end: &Inst, mode: FloatMode) -> Fired<Inst> {
    let is_impossible = |block| {
        func.first(block)
            .is_some_and(|id| matches!(func[id], Inst::Unreachable))
    };
    match *end {
        Inst::Branch {
            then, otherwise, ..
        } => {
            if then == otherwise || is_impossible(otherwise) {
                Some(("one-way-branch", Inst::Jump(then)))
            } else if is_impossible(then) {
                Some(("one-way-branch", Inst::Jump(otherwise)))
            } else {
                let target = folding::only_target(end, mode, Some)?;
                Some(("constant-branch", Inst::Jump(target)))
            }
        }
        Inst::Switch(ref switch) => fold_switch(switch),
        _ => None,
    }
}

fn fold_switch(switch: &Switch) -> Fired<Inst> {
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
                hint: hint_for(switch, case.target),
            };
            Some(("two-way-switch", branch))
        }
        _ => None,
    }
}

/// What a profile says of a switch's going to `target`, which only one case does.
fn hint_for(switch: &Switch, target: Block) -> Hint {
    let mut measured = switch.cases.iter().zip(&switch.chances);
    let own = measured.find(|(case, _)| case.target == target);
    own.map_or(Hint::None, |(_, &chance)| Hint::Measured(chance))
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

/// The empty blocks that edges may skip.
fn skippable_blocks(func: &Function, cfg: &Cfg) -> IndexVec<Block, bool> {
    let mut is_skippable = index_vec![false; func.blocks.len()];
    for &block in &func.layout {
        is_skippable[block] = is_empty(func, cfg, block);
    }
    if !func.is_ssa || !cfg.has_cycle() {
        return is_skippable;
    }
    // A loop's preheader stays. The loop passes want it, and the copies for the header's phis will
    // need a block on that edge anyway.
    for &header in cfg.reverse_postorder() {
        if !cfg.closes_cycle(header) {
            continue;
        }
        for &source in cfg.predecessors(header) {
            if cfg.rank(source) < cfg.rank(header) {
                is_skippable[source] = false;
            }
        }
    }
    is_skippable
}

/// A block that reaches the target, directly or through empty blocks.
#[derive(Clone, Copy)]
struct Arrival {
    source: Block,
    /// The target's own predecessor on that path, whose phi inputs `source` takes over.
    through: Block,
}

/// Searches backwards from each block that is not empty, through the empty ones that lead to it.
fn skip_empty_blocks(func: &mut Function, cx: &mut Context) -> bool {
    let cfg = cx.cfg(func);
    let is_skippable = skippable_blocks(func, &cfg);
    if !is_skippable.contains(&true) {
        return false;
    }
    let mut shortcuts: IndexVec<Block, Block> = func.blocks.indices().collect();
    // Marks the blocks that are known to reach the target at hand.
    let mut leads_to: IndexVec<Block, Option<Block>> = index_vec![None; func.blocks.len()];
    let mut old_inputs = index_vec![Operand::Undefined; func.blocks.len()];
    let mut arrivals: Vec<Arrival> = Vec::new();
    let mut changed = false;
    for &target in cfg.reverse_postorder() {
        let predecessors = cfg.predecessors(target);
        if is_skippable[target] || !predecessors.iter().any(|&source| is_skippable[source]) {
            continue;
        }
        let has_phis = edit::has_phis(func, target);
        arrivals.clear();
        for &source in predecessors {
            leads_to[source] = Some(target);
            arrivals.push(Arrival {
                source,
                through: source,
            });
        }
        let mut next = 0;
        while let Some(&Arrival {
            source: block,
            through,
        }) = arrivals.get(next)
        {
            next += 1;
            if !is_skippable[block] {
                continue;
            }
            // A phi could not tell two edges from one block apart.
            let earlier = cfg.predecessors(block);
            if has_phis
                && earlier
                    .iter()
                    .any(|&source| leads_to[source] == Some(target))
            {
                continue;
            }
            shortcuts[block] = target;
            changed = true;
            for &source in earlier {
                leads_to[source] = Some(target);
                arrivals.push(Arrival { source, through });
            }
        }
        edit::for_each_phi(func, target, |_, inputs| {
            for (source, value) in inputs.drain(..) {
                old_inputs[source] = value;
            }
            let input_of = |arrival: &Arrival| (arrival.source, old_inputs[arrival.through]);
            inputs.extend(arrivals.iter().map(input_of));
        });
    }
    if changed {
        edit::take_shortcuts(func, cx, &shortcuts);
    }
    changed
}

/// Whether a jump is the only way into each block. To count them is much cheaper than a new CFG.
fn chained_blocks(func: &Function) -> IndexVec<Block, bool> {
    let mut is_entered = index_vec![false; func.blocks.len()];
    let mut follows = index_vec![false; func.blocks.len()];
    for &block in &func.layout {
        match func[func.terminator(block)] {
            Inst::Jump(target) => {
                follows[target] = !is_entered[target];
                is_entered[target] = true;
            }
            ref end => end.for_each_successor(|&target| {
                follows[target] = false;
                is_entered[target] = true;
            }),
        }
    }
    follows
}

/// Appends a block to its only predecessor, if that leads nowhere else.
fn merge_chains(func: &mut Function, cx: &mut Context) -> bool {
    let follows = chained_blocks(func);
    if !follows.contains(&true) {
        return false;
    }
    // The block that now holds each block's code.
    let mut hosts: IndexVec<Block, Block> = func.blocks.indices().collect();
    for index in 0..func.layout.len() {
        let block = func.layout[index];
        if follows[block] {
            continue;
        }
        while let Inst::Jump(next) = func[func.terminator(block)]
            && follows[next]
        {
            append_block(func, block, next);
            hosts[next] = block;
        }
    }
    func.layout.retain(|&block| hosts[block] == block);
    for index in 0..func.layout.len() {
        edit::for_each_phi(func, func.layout[index], |_, inputs| {
            for (source, _) in inputs {
                *source = hosts[*source];
            }
        });
    }
    cx.flow_changed();
    true
}

/// Replaces the jump at the end of `block` by the code of `next`, whose phis have one input each.
fn append_block(func: &mut Function, block: Block, next: Block) {
    func.remove(func.terminator(block));
    let mut cursor = Cursor::new(func, next);
    while let Some(id) = cursor.next(func)
        && let Inst::Phi { dst, ref inputs } = func[id]
    {
        let (_, value) = inputs[0];
        func[id] = Inst::Copy { dst, value };
    }
    func.move_tail(func.first(next).expect("a block is not empty"), block);
}
