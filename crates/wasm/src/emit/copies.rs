//! The copies that phis need on each edge, found once, since looking an edge up in a wide phi takes long.

use crate::locals::Locals;
use crate::trees::Trees;
use limpide_ir::{Block, Function, Inst, InstId, Operand, Var};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub struct EdgeCopy {
    pub phi: InstId,
    pub dst: Var,
    pub value: Operand,
}

pub struct EdgeCopies(FxHashMap<(Block, Block), Vec<EdgeCopy>>);

impl EdgeCopies {
    pub fn new(func: &Function, blocks: &[Block], trees: &Trees, locals: &Locals) -> EdgeCopies {
        let mut copies: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &to in blocks {
            for phi in func.phis(to) {
                let Inst::Phi { dst, ref inputs } = func[phi] else {
                    unreachable!("only phis are listed")
                };
                for &(from, value) in inputs {
                    let is_there = value
                        .as_var()
                        .is_some_and(|var| locals.of(var) == locals.of(dst));
                    if trees.is_read(dst) && !is_there && value != Operand::Undefined {
                        copies
                            .entry((from, to))
                            .or_default()
                            .push(EdgeCopy { phi, dst, value });
                    }
                }
            }
        }
        EdgeCopies(copies)
    }

    /// One for each phi whose input along the edge is not in its home already.
    pub fn on(&self, from: Block, to: Block) -> &[EdgeCopy] {
        self.0.get(&(from, to)).map_or(&[], Vec::as_slice)
    }
}
