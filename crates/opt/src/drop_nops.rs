//! Removing the `nop`s that a debugger can do without.
//!
//! ```text
//! builtin nop()        // x = 1;
//! store &x, 1                            store &x, 1
//! builtin nop()        // break;    →    builtin nop()
//! goto L2                                goto L2
//! ```
//!
//! A breakpoint needs an address, so at `-Og` each statement starts with a `nop`. While the other passes run, that also
//! keeps them from merging the statement with another. Afterwards it is needed only if the statement may end up with no
//! code of its own, as a jump does that falls through. Takes either form; keeps the CFG; linear.

use crate::Context;
use limpide_ir::{Function, Inst, Intrinsic};

pub fn run(func: &mut Function, _: &mut Context) -> bool {
    let mut needless = Vec::new();
    for &block in &func.layout {
        let mut has_code = false;
        for id in func.insts_backwards(block) {
            match &func[id] {
                Inst::Intrinsic(call) if call.op == Intrinsic::Nop => {
                    if has_code {
                        needless.push(id);
                    }
                    has_code = false;
                }
                inst => has_code |= stays_in_place(inst),
            }
        }
    }
    for &id in &needless {
        func.remove(id);
    }
    !needless.is_empty()
}

/// Whether a back end is sure to write code for it here. A computation may be folded into a later statement's.
fn stays_in_place(inst: &Inst) -> bool {
    matches!(
        inst,
        Inst::Store { .. }
            | Inst::Call(_)
            | Inst::Branch { .. }
            | Inst::Switch(_)
            | Inst::Return(_)
    )
}
