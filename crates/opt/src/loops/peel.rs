//! Copying a loop, and peeling an iteration off its front.
//!
//! ```text
//! entry ──▶ loop ──▶ exit      →      entry ──▶ copy ──▶ loop ──▶ exit
//!            ↺                                            ↺
//! ```
//!
//! A copy assigns the same variables as its original, so a pass that makes one ends with [`duplicate::repair`].

use crate::duplicate;
use crate::edit::{self, Cursor};
use limpide_ir::{Block, Function, Inst};
use rustc_hash::FxHashMap;

/// Copies the blocks of a loop, and returns the copy of each. The new loop leaves to the same blocks as the old one, and
/// nothing leads to it yet.
pub fn clone_loop(func: &mut Function, blocks: &[Block]) -> FxHashMap<Block, Block> {
    let mut copies = FxHashMap::default();
    for &block in blocks {
        copies.insert(block, edit::add_block(func));
    }
    let copy_of = |block: Block| copies.get(&block).copied().unwrap_or(block);
    for &block in blocks {
        let copy = copy_of(block);
        let mut cursor = Cursor::new(func, block);
        while let Some(id) = cursor.next(func) {
            let mut inst = func[id].clone();
            inst.for_each_successor_mut(|next| *next = copy_of(*next));
            if let Inst::Phi { inputs, .. } = &mut inst {
                for (source, _) in inputs {
                    *source = copy_of(*source);
                }
            }
            let new = func.append(copy, inst, func.position(id));
            func.copy_records(id, new);
        }
        for next in duplicate::successors(func, block) {
            let is_exit = !copies.contains_key(&next);
            if is_exit {
                edit::share_inputs(func, next, block, copy);
            }
        }
    }
    copies
}

/// Puts a copy of the first iteration between `entry` and a loop whose only latch is sure to repeat after it. The
/// header comes first in `blocks`. Returns the block from which the loop is now entered.
pub fn peel_iteration(func: &mut Function, blocks: &[Block], entry: Block, latch: Block) -> Block {
    let header = blocks[0];
    let copies = clone_loop(func, blocks);
    let new_header = copies[&header];
    let new_latch = copies[&latch];

    edit::redirect(func, entry, header, new_header);
    edit::for_each_phi(func, new_header, |_, inputs| {
        inputs.retain(|&(source, _)| source == entry);
    });

    // The copy does not repeat: its back edge goes on to the original.
    let end = func.terminator(new_latch);
    func[end] = Inst::Jump(header);
    edit::share_inputs(func, header, latch, new_latch);
    new_latch
}
