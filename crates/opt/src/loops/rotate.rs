//! Loop rotation, or loop inversion: `while (c) body` becomes `if (c) do body while (c)`.
//!
//! ```text
//! L1: if i >= n goto L2             if i >= n goto L2
//!     s = s + i                 L1: s = s + i
//!     i = i + 1            →        i = i + 1
//!     goto L1                       if i < n goto L1
//! L2:                           L2:
//! ```
//!
//! The way in gets its own copy of the header. Each iteration then takes one branch instead of two, and the body is
//! sure to run once the loop is entered, which lets its loads be hoisted. Needs SSA; linear.

use super::add_preheaders;
use crate::{Context, duplicate};
use limpide_analysis::{Cfg, Loop, Loops};
use limpide_ir::{Block, Function, Inst};

/// The largest header that is copied.
const MAX_SIZE: u32 = 12;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if !add_preheaders(func, cx) {
        return false;
    }
    let cfg = cx.cfg(func);
    let loops = cx.loops(func);
    let limit = if cx.prefers_size() { 1 } else { MAX_SIZE };
    let mut rotated = false;
    for id in loops.all() {
        let Some(preheader) = loops.preheader(id, &cfg) else {
            continue;
        };
        if !gains_from_rotation(func, &cfg, &loops, id) {
            continue;
        }
        let header = loops.header(id);
        let at = func.loc(func.terminator(header));
        if duplicate::size_within(func, header, limit).is_some() {
            duplicate::copy_for(func, header, &[preheader], None);
            cx.done(at, || "moved the loop's test to its end".into());
            rotated = true;
        } else {
            cx.missed(at, || {
                "left the loop's test at its top: it is too long to copy".into()
            });
        }
    }
    if rotated {
        duplicate::repair(func, cx);
    }
    rotated
}

fn gains_from_rotation(func: &Function, cfg: &Cfg, loops: &Loops, id: Loop) -> bool {
    let header = loops.header(id);
    let is_exiting = |block: Block| {
        let successors = cfg.successors(block);
        successors.iter().any(|&next| !loops.contains(id, next))
    };
    let starts_with_test =
        matches!(func[func.terminator(header)], Inst::Branch { .. }) && is_exiting(header);
    if !starts_with_test || loops.latches(id, cfg).any(|latch| latch == header) {
        return false;
    }
    let is_call = |inst| matches!(func[inst], Inst::Call(_));
    if func.insts(header).any(is_call) {
        return false;
    }
    // A loop that ends with a test already gains only if that test is a mere `break`, with the counter's at the top.
    // A header that holds nothing but its test is taken for a sign of that.
    let ends_with_test = loops.latches(id, cfg).all(is_exiting);
    !ends_with_test || duplicate::size_within(func, header, 0).is_some()
}
