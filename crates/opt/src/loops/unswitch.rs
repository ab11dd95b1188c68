//! Loop unswitching: a test that the loop does not change is made once, before it.
//!
//! ```text
//! for (i = 0; i < n; i++)           if (add)
//!     if (add)                          for (i = 0; i < n; i++)
//!         a[i] += b[i];       →             a[i] += b[i];
//!     else                          else
//!         a[i] = b[i];                  for (i = 0; i < n; i++)
//!                                           a[i] = b[i];
//! ```
//!
//! A processor predicts such a branch well, so the gain is mostly that each copy is simpler: it may be vectorized, and
//! what ran only sometimes may now be hoisted. So only innermost loops are copied, and only those without calls. The
//! transformation is in Allen and Cocke, "A catalogue of optimizing transformations" (1972).
//! Needs SSA, and the operands hoisted. Linear; the code grows by a bounded share.

use super::add_preheaders;
use super::peel::clone_loop;
use crate::pass::repeat_while_changing;
use crate::{Context, Level, duplicate};
use limpide_analysis::Heat;
use limpide_analysis::may_speculate;
use limpide_ir::{Block, Function, Inst, InstId, Var};

/// How far a level lets the code grow.
#[derive(Clone, Copy)]
struct UnswitchLimits {
    /// The largest loop that is copied.
    size: u32,
    /// Each round may double the copies of a loop.
    rounds: usize,
}

const MODEST: UnswitchLimits = UnswitchLimits {
    size: 32,
    rounds: 1,
};
const GENEROUS: UnswitchLimits = UnswitchLimits {
    size: 128,
    rounds: 3,
};
/// A function may gain this many loops of the largest size, and a quarter of its own.
const MAX_LARGE_COPIES: u32 = 4;
/// The test must run in this share of the iterations.
const MIN_SHARE: f32 = 0.4;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if cx.prefers_size() {
        return false;
    }
    let limits = match cx.settings.level {
        Level::O3 => GENEROUS,
        _ => MODEST,
    };
    let mut room = MAX_LARGE_COPIES * limits.size + func.inst_bound() as u32 / 4;
    repeat_while_changing(limits.rounds, || round(func, cx, limits, &mut room))
}

fn round(func: &mut Function, cx: &mut Context, limits: UnswitchLimits, room: &mut u32) -> bool {
    if !add_preheaders(func, cx) {
        return false;
    }
    let cfg = cx.cfg(func);
    let loops = cx.loops(func);
    let frequencies = cx.frequencies(func);
    let mut changed = false;
    for id in loops.all().filter(|&id| loops.is_innermost(id)) {
        let blocks = loops.blocks(id);
        if blocks.len() == 1 || frequencies.heat(blocks[0]) == Heat::NeverRun {
            continue;
        }
        let Some(size) = size_without_calls(func, blocks) else {
            continue;
        };
        let assigned = assigned_in(func, blocks);
        let least_frequency = MIN_SHARE * frequencies.of(blocks[0]);
        let found = blocks
            .iter()
            .filter(|&&block| frequencies.of(block) >= least_frequency)
            .map(|&block| func.terminator(block))
            .find(|&end| is_invariant_branch(func, cx, end, &assigned));
        let Some(branch) = found else {
            continue;
        };
        if size > limits.size.min(*room) {
            cx.missed(func.loc(branch), || {
                "did not unswitch the loop: this test never changes in it, but it is too long to copy".into()
            });
            continue;
        }
        cx.done(func.loc(branch), || {
            "unswitched the loop: this test never changes in it, so each outcome gets its own copy"
                .into()
        });
        let preheader = loops.preheader(id, &cfg).expect("each loop was given one");
        unswitch(func, blocks, preheader, branch);
        *room -= size;
        changed = true;
    }
    if changed {
        duplicate::repair(func, cx);
    }
    changed
}

/// There is none for a loop that calls, or that no level would copy.
fn size_without_calls(func: &Function, blocks: &[Block]) -> Option<u32> {
    let mut size = 0;
    for &block in blocks {
        let has_call = func
            .insts(block)
            .any(|id| matches!(func[id], Inst::Call(_)));
        if has_call || size > GENEROUS.size {
            return None;
        }
        size += 1 + duplicate::size_within(func, block, GENEROUS.size)?;
    }
    Some(size)
}

fn assigned_in(func: &Function, blocks: &[Block]) -> Vec<Var> {
    let mut assigned = Vec::new();
    for id in blocks.iter().flat_map(|&block| func.insts(block)) {
        func[id].for_each_result(|&var| assigned.push(var));
    }
    assigned
}

/// Whether a terminator is a branch that could as well be taken before the loop.
fn is_invariant_branch(func: &Function, cx: &Context, end: InstId, assigned: &[Var]) -> bool {
    let Inst::Branch {
        then, otherwise, ..
    } = func[end]
    else {
        return false;
    };
    let mut is_invariant = true;
    func[end].for_each_use(|var| is_invariant &= !assigned.contains(&var));
    // Comparing floats may raise an exception, and the loop may never get to the test.
    is_invariant && then != otherwise && may_speculate(&func[end], func, cx.module)
}

/// The original loop serves where the test holds, and a copy where it fails.
fn unswitch(func: &mut Function, blocks: &[Block], preheader: Block, branch: InstId) {
    let header = blocks[0];
    let home = func.block_of(branch).expect("the branch is in the loop");
    let copies = clone_loop(func, blocks);
    let Inst::Branch {
        test,
        then,
        otherwise,
        hint,
    } = func[branch]
    else {
        unreachable!("only branches are unswitched");
    };
    func[branch] = Inst::Jump(then);
    let copied_branch = func.terminator(copies[&home]);
    func[copied_branch] = Inst::Jump(copies.get(&otherwise).copied().unwrap_or(otherwise));
    let way_in = func.terminator(preheader);
    func[way_in] = Inst::Branch {
        test,
        then: header,
        otherwise: copies[&header],
        hint,
    };
}
