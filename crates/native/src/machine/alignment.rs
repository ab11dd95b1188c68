//! Alignment: which loops and targets of jumps get padding before them, and how much.
//!
//! A processor fetches one cache line at a time, so a small loop runs faster if it lies within one. It is moved to the
//! next line only if it would otherwise straddle two. A larger loop just starts at a multiple of 16 bytes.
//!
//! A loop here is any piece that later code jumps back to, in the final order. One walk over that order.

use super::MachineBody;
use super::cpu::{Cpu, Emission, OpClass};
use super::layout::{CodeLayout, CodePiece};
use super::rewrite::AllocatedCode;
use limpide_ir::MachineRules;

/// A loop is hot if it has this many iterations in one call, and this many for each time that it is fallen into.
pub const HOT_LOOP: f32 = 4.0;
const MAX_SMALL_LOOP_OPS: usize = 14;
/// The length of an instruction, or a little above the average where it varies.
const BYTES_PER_OP: usize = 4;
/// The padding runs each time the loop is entered.
const MAX_PADDING_BYTES: usize = 36;
const CACHE_LINE_LOG2: u8 = 6;
const LARGE_LOOP: CodePadding = CodePadding {
    log2: 4,
    max_skip: 10,
};

/// No processor runs the padding before a block that is only jumped to, and it then fetches more of the block at once.
const JUMP_TARGET: CodePadding = CodePadding {
    log2: 5,
    max_skip: 20,
};
/// That is done for a block that runs this often in one call.
const FREQUENT_TARGET: f32 = 0.05;

/// Up to `max_skip` bytes, to reach a multiple of `1 << log2`.
#[derive(Clone, Copy)]
pub struct CodePadding {
    pub log2: u8,
    pub max_skip: u8,
}

#[derive(Clone, Copy, Default)]
struct BackJumps {
    /// How many operations come before the piece, once the walk has met it.
    position: Option<usize>,
    /// How often later code jumps back to it.
    frequency: f32,
    /// The operations from it up to the last jump back that keeps the loop small.
    small_loop_ops: Option<usize>,
}

#[derive(Default)]
pub struct LoopAlignment {
    /// By [`CodePiece::index`].
    pieces: Vec<BackJumps>,
}

impl LoopAlignment {
    pub fn compute<C: Cpu>(
        &mut self,
        body: &MachineBody,
        code: &AllocatedCode<C::Op>,
        layout: &CodeLayout,
    ) {
        self.pieces.clear();
        self.pieces.resize(body.piece_count(), BackJumps::default());
        let mut position = 0;
        for &piece in &layout.order {
            self.pieces[piece.index(body)].position = Some(position);
            let ops = code.ops_of(body, piece);
            // No loop with a call in it counts as small.
            let has_call = ops
                .iter()
                .any(|it| matches!(C::classify(&it.op), OpClass::Call));
            position += if has_call {
                MAX_SMALL_LOOP_OPS + 1
            } else {
                ops.len()
            };

            for successor in layout.successors(body, piece) {
                let jumps = &mut self.pieces[successor.piece.index(body)];
                if let Some(start) = jumps.position {
                    jumps.frequency += successor.frequency;
                    let length = position - start;
                    if length <= MAX_SMALL_LOOP_OPS {
                        jumps.small_loop_ops = Some(length);
                    }
                }
            }
        }
    }

    /// The padding for a piece that the code before it falls into this often.
    pub fn padding<C: Emission>(
        &self,
        body: &MachineBody,
        piece: CodePiece,
        fall_through: f32,
        rules: &MachineRules,
    ) -> Option<CodePadding> {
        let jumps = self.pieces[piece.index(body)];
        let is_hot = jumps.frequency >= HOT_LOOP && jumps.frequency >= HOT_LOOP * fall_through;
        if !is_hot || !rules.aligns_loops {
            let is_jump_target =
                C::ALIGNS_JUMP_TARGETS && fall_through == 0.0 && is_frequent(body, piece);
            return (is_jump_target && rules.aligns_jumps).then_some(JUMP_TARGET);
        }
        let Some(length) = jumps.small_loop_ops else {
            return Some(LARGE_LOOP);
        };
        // If the next line is further away than the loop is long, the loop fits in this one.
        let max_skip = (BYTES_PER_OP * length).min(MAX_PADDING_BYTES) as u8;
        Some(CodePadding {
            log2: CACHE_LINE_LOG2,
            max_skip,
        })
    }
}

fn is_frequent(body: &MachineBody, piece: CodePiece) -> bool {
    match piece {
        CodePiece::Block(MachineBody::ENTRY) | CodePiece::Edge(_) => false,
        CodePiece::Block(block) => body.blocks[block].frequency >= FREQUENT_TARGET,
    }
}
