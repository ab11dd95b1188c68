//! Edits that many passes make.

use crate::Context;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{Block, Function, Inst, InstId, Operand, Var};

/// Tidies up after edges were cut: drops the blocks that cannot be reached, and the inputs of phis from blocks that
/// no longer lead to them. Tells whether there was such a block.
pub fn remove_unreachable(func: &mut Function, cx: &mut Context) -> bool {
    let cfg = cx.cfg(func);
    let has_unreachable = cfg.reverse_postorder().len() < func.layout.len();
    if has_unreachable {
        func.layout.retain(|&block| cfg.is_reachable(block));
        cx.flow_changed();
    }
    if func.is_ssa {
        let mut leads_to: IndexVec<Block, Option<Block>> = index_vec![None; func.blocks.len()];
        for &block in cfg.reverse_postorder() {
            if func.phis(block).next().is_some() {
                let sources = cfg.predecessors(block).iter().filter(|&&source| cfg.is_reachable(source));
                sources.for_each(|&source| leads_to[source] = Some(block));
                for_each_phi(func, block, |_, inputs| inputs.retain(|input| leads_to[input.0] == Some(block)));
            }
        }
    }
    has_unreachable
}

/// Visits the result and the inputs of each phi of a block.
#[inline]
pub fn for_each_phi(func: &mut Function, block: Block, mut visit: impl FnMut(Var, &mut Vec<(Block, Operand)>)) {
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
    inputs.iter().find(|input| input.0 == source).expect("a phi has an input for each predecessor").1
}

/// The first instruction of a block that is not a phi.
pub fn after_phis(func: &Function, block: Block) -> InstId {
    func.insts(block).find(|&id| !func[id].is_phi()).expect("a block ends with a terminator")
}

/// Makes the edges from `source` to `old` lead to `new`. Phis are left to the caller.
pub fn redirect(func: &mut Function, source: Block, old: Block, new: Block) {
    let end = func.terminator(source);
    func[end].for_each_successor_mut(|target| *target = if *target == old { new } else { *target });
}

/// An empty block at the end of the layout.
pub fn add_block(func: &mut Function) -> Block {
    let block = func.new_block();
    func.layout.push(block);
    block
}

/// Puts a new block on an edge.
pub fn split_edge(func: &mut Function, source: Block, target: Block) -> Block {
    let middle = add_block(func);
    func.append(middle, Inst::Jump(target), func.loc(func.terminator(source)));
    redirect(func, source, target, middle);
    func.rename_predecessor(target, source, middle);
    middle
}

/// Walks a block while it is edited. The instruction last given may be removed or moved, and what is added next to it
/// is not visited.
pub struct Cursor(Option<InstId>);

impl Cursor {
    #[inline]
    pub fn new(func: &Function, block: Block) -> Cursor {
        Cursor(func.first(block))
    }

    #[inline]
    pub fn next(&mut self, func: &Function) -> Option<InstId> {
        let id = self.0?;
        self.0 = func.next(id);
        Some(id)
    }
}

/// The pass that closes the holes left by the others. It changes numbers only, so it reports no change.
pub(crate) fn renumber(func: &mut Function, cx: &mut Context) -> bool {
    func.compact();
    cx.flow_changed();
    false
}
