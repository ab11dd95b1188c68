//! Loop rotation: `while (c) body` becomes `if (c) do body while (c)`.
//!
//! The way in gets its own copy of the header. Each turn then takes one branch instead of two, and the body is sure to
//! run once the loop is entered, which lets its loads be hoisted. Needs SSA; linear.

use super::add_preheaders;
use crate::{Context, duplicate};
use limpide_ir::{Block, Function, Inst};

/// The largest header that is copied.
const MAX_SIZE: u32 = 12;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if !add_preheaders(func, cx) {
        return false;
    }
    let (cfg, loops) = (cx.cfg(func), cx.loops(func));
    let limit = if cx.prefers_size() { 1 } else { MAX_SIZE };
    let mut rotated = false;
    for id in loops.all() {
        let (header, Some(preheader)) = (loops.header(id), loops.preheader(id, &cfg)) else {
            continue;
        };
        let exits = |block: Block| {
            cfg.successors(block)
                .iter()
                .any(|&next| !loops.contains(id, next))
        };
        let end = func.terminator(header);
        if !matches!(func[end], Inst::Branch { .. })
            || !exits(header)
            || loops.latches(id, &cfg).any(|latch| latch == header)
        {
            continue;
        }
        // A loop that ends with a test gains only if that test is a mere `break`, with the counter's at the top.
        let has_calls = func
            .insts(header)
            .any(|id| matches!(func[id], Inst::Call(_)));
        let is_bare = duplicate::size_within(func, header, 0).is_some();
        if has_calls || loops.latches(id, &cfg).all(exits) && !is_bare {
            continue;
        }
        if duplicate::size_within(func, header, limit).is_some() {
            duplicate::copy_for(func, header, &[preheader], None);
            cx.done(func.loc(end), || "moved the loop's test to its end".into());
            rotated = true;
        } else {
            cx.missed(func.loc(end), || {
                "left the loop's test at its top: it is too long to copy".into()
            });
        }
    }
    if rotated {
        duplicate::repair(func, cx);
    }
    rotated
}
