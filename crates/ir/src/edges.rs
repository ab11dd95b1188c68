//! Edits of the control-flow graph that both instrumentation and the passes make.

use crate::{Block, Function, Inst};

/// An empty block at the end of the layout.
pub fn add_block(func: &mut Function) -> Block {
    let block = func.new_block();
    func.layout.push(block);
    block
}

/// Makes the edges from `source` to `old` lead to `new`. Phis are left to the caller.
pub fn redirect(func: &mut Function, source: Block, old: Block, new: Block) {
    let end = func.terminator(source);
    func[end].for_each_successor_mut(|target| {
        if *target == old {
            *target = new;
        }
    });
}

/// Puts a new block on an edge.
pub fn split_edge(func: &mut Function, source: Block, target: Block) -> Block {
    let middle = add_block(func);
    let at = func.position(func.terminator(source));
    func.append(middle, Inst::Jump(target), at);
    redirect(func, source, target, middle);
    func.rename_predecessor(target, source, middle);
    middle
}
