//! Copying blocks of a function in SSA form.
//!
//! A copy assigns the same variables as its original. The pass that makes copies therefore ends with [`repair`], once.

use crate::edit::{self, Cursor};
use crate::inline::size_of;
use crate::{Context, ssa};
use limpide_ir::{Block, Function, Inst, Intrinsic};
use smallvec::SmallVec;

/// The size of a block, if it may be copied and is no larger than `limit`.
pub fn size_within(func: &Function, block: Block, limit: u32) -> Option<u32> {
    func.insts(block).try_fold(0, |size, id| {
        let is_unique = match &func[id] {
            Inst::IndirectJump(_) => true,
            Inst::Asm(asm) => !asm.template.is_empty(),
            Inst::Intrinsic(call) => matches!(call.op, Intrinsic::Alloca { .. }),
            Inst::Call(_) => func.calls_setjmp,
            _ => false,
        };
        let own = if func[id].is_terminator() {
            0
        } else {
            size_of(&func[id])
        };
        Some(size + own).filter(|&size| size <= limit && !is_unique)
    })
}

/// Gives some predecessors of a block a copy of their own, which ends with a jump to `target` if one is given. The
/// block must not dominate any of them.
pub fn copy_for(
    func: &mut Function,
    block: Block,
    sources: &[Block],
    target: Option<Block>,
) -> Block {
    let copy = edit::add_block(func);
    let mut cursor = Cursor::new(func, block);
    while let Some(id) = cursor.next(func) {
        let inst = match (&mut func[id], target) {
            (Inst::Phi { dst, inputs }, _) => {
                let inputs: Vec<_> = inputs
                    .extract_if(.., |input| sources.contains(&input.0))
                    .collect();
                if let [(_, value)] = inputs[..] {
                    Inst::Copy { dst: *dst, value }
                } else {
                    Inst::Phi { dst: *dst, inputs }
                }
            }
            (inst, Some(target)) if inst.is_terminator() => Inst::Jump(target),
            (inst, _) => inst.clone(),
        };
        func.append(copy, inst, func.loc(id));
    }
    sources
        .iter()
        .for_each(|&source| edit::redirect(func, source, block, copy));
    for next in successors(func, copy) {
        edit::share_inputs(func, next, block, copy);
    }
    copy
}

/// The distinct targets of a block's terminator as it is now.
pub fn successors(func: &Function, block: Block) -> SmallVec<[Block; 2]> {
    let mut targets = SmallVec::new();
    func[func.terminator(block)].for_each_successor(|&target| targets.push(target));
    targets.sort_unstable();
    targets.dedup();
    targets
}

/// Restores SSA form after blocks were copied.
pub fn repair(func: &mut Function, cx: &mut Context) {
    cx.flow_changed();
    edit::remove_unreachable(func, cx);
    ssa::rename(func, cx);
}
