//! The part of one-pass code generation that does not depend on the processor. Only x86-64 has such
//! a path.
//!
//! Two quick walks find the blocks that can run ([`RankedFlow`]) and the stretch of code in which
//! each variable is live ([`LiveIntervals`]). From those, [`VariableHomes`] gives each variable one
//! register or one place in the frame. A target then translates the instructions in a single pass,
//! with a few scratch registers of its own, and never has to spill.
//!
//! It takes any IR that is not in SSA form. The time is `n log n` in the variables, and linear in
//! the rest.

mod flow;
mod homes;
mod intervals;

pub use flow::{JumpThreading, RankedFlow};
pub use homes::{FrameSpace, RegisterPools, VariableHome, VariableHomes};
pub use intervals::{LiveIntervals, TargetClobbers};

use limpide_ir::{Function, Inst, InstId, Intrinsic};

/// Entering a scope takes no code, and would only stand between instructions that can be translated
/// together.
pub fn erase_scope_entries(func: &mut Function) {
    if func.scopes.count() == 1 {
        return;
    }
    for id in (0..func.inst_bound()).map(InstId::new) {
        if let Inst::Intrinsic(call) = &func[id]
            && let Intrinsic::EnterScope(_) = call.op
            && func.block_of(id).is_some()
        {
            func.remove(id);
        }
    }
}
