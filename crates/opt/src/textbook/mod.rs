//! The passes of a first course, on code that is not in SSA form. No level runs them: `-fpasses=` does.
//!
//! They are sound on all of C because of how the IR is made: whatever has its address taken is a slot, so only an
//! assignment changes a variable, and all that a store or a call can change is the value of a load.

pub mod constants;
pub mod copies;
pub mod dead_code;
pub mod lazy;
pub mod subexpressions;

use crate::Context;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{Effects, FloatMode, Function, Inst, Var};

/// The most bits in one table of a dataflow problem. Past it, a global pass does what its local form can.
const MAX_TABLE_BITS: usize = 1 << 29;

/// Whether a global pass can take on a problem of `width` facts.
fn can_solve(func: &Function, cx: &mut Context, width: usize) -> bool {
    let obstacle = if func.calls_setjmp {
        "`longjmp` takes edges that the control-flow graph lacks"
    } else if func.blocks.len() * width > MAX_TABLE_BITS {
        "the function is too large for dataflow analysis"
    } else {
        return true;
    };
    cx.missed(func.at, || {
        format!("looked at one block at a time: {obstacle}")
    });
    false
}

/// Whether this is the end of a fragment that has outputs. It is not the user's code, so nothing is propagated into it.
fn hands_over_outputs(func: &Function, cx: &Context, inst: &Inst) -> bool {
    let Some(fragment) = &cx.module.fragment else {
        return false;
    };
    fragment.function == func.global
        && matches!(inst, Inst::Return(_))
        && fragment.outputs.iter().all(|output| output.name.is_some())
}

type Time = u32;

/// Remembers when each variable was last assigned, during a walk through the blocks.
///
/// A textbook kills the facts about `x` at each assignment to `x`, which means searching for them.
/// Here a fact notes the time at which it arose, and is checked when it is used: it still holds if
/// none of its variables has been assigned since.
struct Timeline {
    now: Time,
    block_start: Time,
    /// The last write to memory.
    last_write: Time,
    assigned: IndexVec<Var, Time>,
}

impl Timeline {
    fn new(func: &Function) -> Timeline {
        Timeline {
            now: 0,
            block_start: 0,
            last_write: 0,
            assigned: index_vec![0; func.vars.len()],
        }
    }

    fn start_block(&mut self) {
        self.now += 1;
        self.block_start = self.now;
    }

    /// Returns the time at which the instruction read its operands, just before it assigned.
    fn step_over(&mut self, inst: &Inst) -> Time {
        let read = self.now;
        self.now += 1;
        inst.for_each_result(|&var| self.assigned[var] = self.now);
        if inst.effects(FloatMode::DEFAULT).contains(Effects::WRITES) {
            self.last_write = self.now;
        }
        read
    }

    fn is_assigned_in_block(&self, var: Var) -> bool {
        self.assigned[var] > self.block_start
    }

    /// Whether `time` is in this block, and `var` has kept its value since.
    fn is_unchanged_since(&self, var: Var, time: Time) -> bool {
        time >= self.block_start && self.assigned[var] <= time
    }

    /// Whether `time` is in this block, and the instruction would compute now what it would have then.
    fn computes_same_since(&self, inst: &Inst, time: Time) -> bool {
        let may_be_overwritten = matches!(inst, Inst::Load { .. }) && self.last_write > time;
        let mut operands_are_unchanged = true;
        inst.for_each_use(|var| operands_are_unchanged &= self.is_unchanged_since(var, time));
        time >= self.block_start && !may_be_overwritten && operands_are_unchanged
    }
}
