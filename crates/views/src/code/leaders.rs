//! Basic blocks by the books' rule: a leader is the first instruction, the target of a jump, or what follows a jump.
//!
//! A front end starts a block at every label, and wherever one might be needed. Here those are joined again.

use limpide_analysis::Cfg;
use limpide_ir::{Block, Function, Inst, Module};
use limpide_source::Loc;

pub fn join_blocks(module: &mut Module) {
    for func in &mut module.functions {
        let cfg = Cfg::new(func);
        let blocks = std::mem::take(&mut func.layout);
        for (index, &block) in blocks.iter().enumerate() {
            let only_follows = index > 0 && cfg.predecessors(block) == [blocks[index - 1]];
            match func.layout.last() {
                Some(&previous) if only_follows && falls_into(func, previous, block) => {
                    join(func, previous, block);
                }
                _ => func.layout.push(block),
            }
        }
    }
}

/// A jump to a name, at a place in the source, is one that the user wrote.
fn falls_into(func: &Function, previous: Block, block: Block) -> bool {
    let last = func.terminator(previous);
    let is_written = func.blocks[block].name.is_some() && func.loc(last) != Loc::NONE;
    func[last] == Inst::Jump(block) && !is_written
}

fn join(func: &mut Function, previous: Block, block: Block) {
    func.remove(func.terminator(previous));
    while let Some(id) = func.first(block) {
        func.move_to_end(id, previous);
    }
    func.blocks[previous].name = func.blocks[previous].name.or(func.blocks[block].name);
}
