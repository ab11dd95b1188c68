//! The part of one-pass code generation that does not depend on the processor. Only x86-64 has such a path.
//!
//! A quick survey finds the blocks that can run ([`Flow`]) and the stretch of code in which each variable lives
//! ([`Lives`]). From those, [`Homes`] gives each variable one register or one place in the frame. A target then
//! translates the instructions in a single pass, with a few scratch registers of its own, and never has to spill.
//! Takes any IR that is not in SSA form; `n log n` in the variables, and linear in the rest.

mod flow;
mod homes;
mod lives;

pub use flow::Flow;
pub use homes::{FrameSpace, Home, Homes, Registers};
pub use lives::{Lives, Survey};

use limpide_ir::{Function, Inst, InstId, Intrinsic};

/// Entering a scope takes no code, and would only stand between instructions that can be translated together.
pub fn erase_scope_entries(func: &mut Function) {
    if func.scopes.count() == 1 {
        return;
    }
    for id in (0..func.inst_bound()).map(InstId::new) {
        let enters_scope = matches!(&func[id], Inst::Intrinsic(call) if matches!(call.op, Intrinsic::EnterScope(_)));
        if enters_scope && func.block_of(id).is_some() {
            func.remove(id);
        }
    }
}
