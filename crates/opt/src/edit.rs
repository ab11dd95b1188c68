//! Edits that many passes make.

use crate::{Context, debug};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, Definitions};
use limpide_ir::{Block, Function, Inst, InstId, Operand, Type, Var};

pub use limpide_ir::edges::{add_block, redirect, split_edge};

/// Tidies up after edges were cut: drops the blocks that cannot be reached, and the inputs of phis from blocks that
/// no longer lead to them. Tells whether there was such a block.
///
/// The source may still run those blocks, so a debugger is told that the variables which they assign are unknown.
pub fn remove_unreachable(func: &mut Function, cx: &mut Context) -> bool {
    debug::bypass_unreachable(func, &cx.cfg(func));
    remove_never_run(func, cx)
}

/// [`remove_unreachable`] for blocks that the source never runs either, or whose copies run in their place.
pub fn remove_never_run(func: &mut Function, cx: &mut Context) -> bool {
    let removed = drop_unreachable(func, &cx.cfg(func));
    if removed {
        cx.analyses.drop_unreachable();
    }
    removed
}

/// [`remove_unreachable`] for a pass that has no [`Context`].
pub fn keep_reachable(func: &mut Function, cfg: &Cfg) -> bool {
    debug::bypass_unreachable(func, cfg);
    drop_unreachable(func, cfg)
}

fn drop_unreachable(func: &mut Function, cfg: &Cfg) -> bool {
    let has_unreachable = cfg.reverse_postorder().len() < func.layout.len();
    if has_unreachable {
        func.layout.retain(|&block| cfg.is_reachable(block));
    }
    if func.is_ssa {
        drop_stale_inputs(func, cfg);
    }
    has_unreachable
}

/// Drops the inputs of phis from blocks that are unreachable, or lead elsewhere now.
fn drop_stale_inputs(func: &mut Function, cfg: &Cfg) {
    // Marks the predecessors of the block at hand. Naming that block saves clearing the marks.
    let mut leads_to: IndexVec<Block, Option<Block>> = index_vec![None; func.blocks.len()];
    for &block in cfg.reverse_postorder() {
        if !has_phis(func, block) {
            continue;
        }
        let mut source_count = 0;
        for &source in cfg.predecessors(block) {
            if cfg.is_reachable(source) {
                leads_to[source] = Some(block);
                source_count += 1;
            }
        }
        for_each_phi(func, block, |_, inputs| {
            if inputs.len() != source_count {
                inputs.retain(|&(source, _)| leads_to[source] == Some(block));
            }
        });
    }
}

#[inline]
pub fn has_phis(func: &Function, block: Block) -> bool {
    func.phis(block).next().is_some()
}

/// The inputs of an instruction that is known to be a phi.
#[inline]
pub fn phi_inputs(func: &Function, phi: InstId) -> &[(Block, Operand)] {
    match &func[phi] {
        Inst::Phi { inputs, .. } => inputs,
        _ => unreachable!("the instruction is a phi"),
    }
}

#[inline]
pub fn phi_inputs_mut(func: &mut Function, phi: InstId) -> &mut Vec<(Block, Operand)> {
    match &mut func[phi] {
        Inst::Phi { inputs, .. } => inputs,
        _ => unreachable!("the instruction is a phi"),
    }
}

/// The variable that a phi assigns.
#[inline]
pub fn phi_result(func: &Function, phi: InstId) -> Var {
    match func[phi] {
        Inst::Phi { dst, .. } => dst,
        _ => unreachable!("the instruction is a phi"),
    }
}

/// Makes every edge to a block `b` lead to `shortcuts[b]`, and removes the blocks that this bypasses.
/// A shortcut must lead to a block that stays, and cut off no other. The phis of the new targets must already have inputs for their new predecessors.
pub fn take_shortcuts(func: &mut Function, cx: &mut Context, shortcuts: &IndexVec<Block, Block>) {
    for index in 0..func.layout.len() {
        let end = func.terminator(func.layout[index]);
        func[end].for_each_successor_mut(|target| *target = shortcuts[*target]);
    }
    if func.debug.is_some() {
        debug::bypass_unreachable(func, &Cfg::new(func));
    }
    let stays = |block: Block| shortcuts[block] == block;
    func.layout.retain(|&block| stays(block));
    for index in 0..func.layout.len() {
        for_each_phi(func, func.layout[index], |_, inputs| {
            inputs.retain(|&(source, _)| stays(source))
        });
    }
    cx.flow_changed();
}

/// Makes the phis of `block` take from the predecessor `new` what they take from `model`.
pub fn share_inputs(func: &mut Function, block: Block, model: Block, new: Block) {
    for_each_phi(func, block, |_, inputs| {
        inputs.push((new, input_from(inputs, model)))
    });
}

/// Whether the phis of `block` cannot tell two of its predecessors apart.
pub fn have_same_inputs(func: &Function, block: Block, one: Block, other: Block) -> bool {
    func.phis(block).all(|phi| {
        let inputs = phi_inputs(func, phi);
        input_from(inputs, one) == input_from(inputs, other)
    })
}

/// What `value` is on the edge from `source` to `target`. Only a phi of `target` depends on the edge.
pub fn value_on_edge(func: &Function, source: Block, target: Block, value: Operand) -> Operand {
    for phi in func.phis(target) {
        if value == Operand::Var(phi_result(func, phi)) {
            return input_from(phi_inputs(func, phi), source);
        }
    }
    value
}

/// For an instruction that will run where it did not before.
pub fn forget_no_overflow(inst: &mut Inst) {
    if let Inst::Binary { no_overflow, .. } = inst {
        *no_overflow = false;
    }
}

/// Like [`compute_before`], for a pass that keeps its definitions up to date.
pub fn define_before(
    func: &mut Function,
    definitions: &mut Definitions,
    next: InstId,
    ty: Type,
    make: impl FnOnce(Var) -> Inst,
) -> Operand {
    let dst = func.new_temp(ty);
    let id = func.insert_before(next, make(dst));
    definitions.record(func, id);
    dst.into()
}

/// Visits the result and the inputs of each phi of a block.
#[inline]
pub fn for_each_phi(
    func: &mut Function,
    block: Block,
    mut visit: impl FnMut(Var, &mut Vec<(Block, Operand)>),
) {
    let mut next = func.first(block);
    while let Some(id) = next
        && let Inst::Phi { dst, inputs } = &mut func[id]
    {
        visit(*dst, inputs);
        next = func.next(id);
    }
}

/// What a phi takes from a predecessor.
pub fn input_from(inputs: &[(Block, Operand)], source: Block) -> Operand {
    let found = inputs.iter().find(|&&(block, _)| block == source);
    let &(_, value) = found.expect("a phi has an input for each predecessor");
    value
}

/// The first instruction of a block that is not a phi.
pub fn after_phis(func: &Function, block: Block) -> InstId {
    func.insts(block)
        .find(|&id| !func[id].is_phi())
        .expect("a block ends with a terminator")
}

/// Adds an instruction that computes a new temporary.
pub fn compute_before(
    func: &mut Function,
    next: InstId,
    ty: Type,
    make: impl FnOnce(Var) -> Inst,
) -> Operand {
    let dst = func.new_temp(ty);
    func.insert_before(next, make(dst));
    dst.into()
}

/// Whether an `asm goto` leads to the block. Such a block must not be merged with another or
/// skipped, because the statement's edges have to stay distinct.
pub fn follows_asm(func: &Function, cfg: &Cfg, block: Block) -> bool {
    cfg.predecessors(block)
        .iter()
        .any(|&source| matches!(func[func.terminator(source)], Inst::Asm(_)))
}

/// Walks a block while it is edited. The instruction last given may be removed or moved, and what is added next to it
/// is not visited.
pub struct Cursor {
    upcoming: Option<InstId>,
}

impl Cursor {
    #[inline]
    pub fn new(func: &Function, block: Block) -> Cursor {
        Cursor {
            upcoming: func.first(block),
        }
    }

    #[inline]
    pub fn next(&mut self, func: &Function) -> Option<InstId> {
        let id = self.upcoming?;
        self.upcoming = func.next(id);
        Some(id)
    }
}

/// The pass that closes the holes left by the others.
pub(crate) fn renumber(func: &mut Function, cx: &mut Context) -> bool {
    debug::salvage(func);
    func.compact();
    cx.flow_changed();
    true
}
