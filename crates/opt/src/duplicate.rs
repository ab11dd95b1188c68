//! Copying blocks of a function in SSA form.
//!
//! ```text
//! B:  x = phi(A1: 1, A2: 2)          B:  x = phi(A2: 2)       B':  x = 1
//!     y = x + n                →         y = x + n                 y = x + n
//!     goto C                             goto C                    goto C
//! ```
//!
//! A copy assigns the same variables as its original. The pass that makes copies therefore ends with [`repair`], once,
//! which here gives the two `y` their own names, and `C` a phi of them.

use crate::edit::{self, Cursor};
use crate::inline::size_of;
use crate::{Context, ssa};
use limpide_ir::{Block, Function, Inst, Intrinsic};
use smallvec::SmallVec;

/// The size of a block without its terminator, if it may be copied and is no larger than `limit`.
pub fn size_within(func: &Function, block: Block, limit: u32) -> Option<u32> {
    let mut size = 0;
    for id in func.insts(block) {
        let inst = &func[id];
        if !inst.is_terminator() {
            size += size_of(inst);
        }
        if size > limit || !may_copy(func, inst) {
            return None;
        }
    }
    Some(size)
}

fn may_copy(func: &Function, inst: &Inst) -> bool {
    match inst {
        // A function has only one.
        Inst::IndirectJump(_) => false,
        Inst::Asm(asm) => asm.exits.is_none() && !asm.defines_symbol(),
        // A value might be constant in one copy, and not where the paths have met again and the answer is relied on.
        Inst::Intrinsic(call) if matches!(call.op, Intrinsic::IsConstant(_)) => false,
        Inst::Intrinsic(call) => !matches!(call.op, Intrinsic::Alloca { .. }),
        // It may return twice.
        Inst::Call(_) => !func.calls_setjmp,
        _ => true,
    }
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
        let inst = if let Inst::Phi { dst, inputs } = &mut func[id] {
            // The inputs from `sources` go over to the copy.
            let dst = *dst;
            let moved = inputs.extract_if(.., |(source, _)| sources.contains(source));
            let inputs: Vec<_> = moved.collect();
            match inputs[..] {
                [(_, value)] => Inst::Copy { dst, value },
                _ => Inst::Phi { dst, inputs },
            }
        } else if let Some(target) = target
            && func[id].is_terminator()
        {
            Inst::Jump(target)
        } else {
            func[id].clone()
        };
        let copied = func.append(copy, inst, func.position(id));
        func.copy_records(id, copied);
    }
    for &source in sources {
        edit::redirect(func, source, block, copy);
    }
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

/// Restores SSA form after blocks were copied, by renaming the variables that are now assigned more than once.
pub fn repair(func: &mut Function, cx: &mut Context) {
    cx.flow_changed();
    edit::remove_never_run(func, cx);
    ssa::repair(func, cx, &[]);
}
