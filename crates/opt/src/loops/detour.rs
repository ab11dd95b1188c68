//! Faster code on the way into a loop. The loop stays, and does what the new code has left undone: the last few
//! iterations, or all of them if a *guard* finds at run time that the new code would be wrong.
//!
//! ```text
//!                ┌─────────fail─────────┐
//!                │                      ▼
//! preheader ─▶ guards ─▶ new code ─▶ resume ─▶ the loop ─▶ exit
//!                           │                     ↺          ▲
//!                           └───────────none left────────────┘
//! ```
//!
//! Each phi of the loop gets a *state* variable, which says what the phi starts with. The new code assigns those, and
//! the loop's variables that later code reads. So a pass that makes a detour ends with [`crate::duplicate::repair`].

use super::emit::LoopEmitter;
use crate::{debug, edit};
use limpide_analysis::induction::ExitTest;
use limpide_ir::{Block, Function, Hint, Inst, Operand, Probability, Test, Var, fold};
use std::ops::{Deref, DerefMut};

/// A phi of a loop's header, with what it takes from the way in and from the back edge.
#[derive(Clone, Copy)]
pub struct HeaderPhi {
    pub var: Var,
    pub initial: Operand,
    pub next: Operand,
}

/// The ways into and out of a loop that has one of each.
#[derive(Clone, Copy)]
pub struct LoopBorder {
    pub preheader: Block,
    pub header: Block,
    pub exit: ExitTest,
}

impl LoopBorder {
    pub fn phis(&self, func: &Function) -> Vec<HeaderPhi> {
        let describe = |id| HeaderPhi {
            var: edit::phi_result(func, id),
            initial: edit::input_from(edit::phi_inputs(func, id), self.preheader),
            next: edit::input_from(edit::phi_inputs(func, id), self.exit.latch),
        };
        func.phis(self.header).map(describe).collect()
    }

    /// The iterations that the loop had in training, on average.
    pub fn measured_trip_count(&self, func: &Function) -> Option<f64> {
        let Inst::Branch { then, hint, .. } = func[func.terminator(self.exit.latch)] else {
            unreachable!("the latch holds the exit test");
        };
        let leaves = if then == self.header {
            hint.negated()
        } else {
            hint
        };
        Some(1.0 / leaves.measured()?.fraction().max(1e-9))
    }
}

/// For the test that repeats a loop of so many iterations. No way is said to be never taken.
fn repeats_for(trip_count: f64) -> Hint {
    Hint::Measured(Probability::from_fraction(1.0 - 1.0 / trip_count.max(1.1)))
}

/// An [`LoopEmitter`] that fills the blocks of a detour, one after another.
pub struct LoopDetour<'f> {
    out: LoopEmitter<'f>,
    border: LoopBorder,
    /// The block that is being written.
    pub block: Block,
    /// It jumps to the loop.
    pub resume: Block,
    /// In the order of the header's phis.
    pub states: Vec<Var>,
    /// With a profile, the iterations that the detour so far leaves to the loop.
    trips_left: Option<f64>,
}

impl<'f> LoopDetour<'f> {
    /// Leads the preheader into a new block, which starts with the code that `out` holds.
    pub fn open(mut out: LoopEmitter<'f>, border: LoopBorder) -> LoopDetour<'f> {
        let block = edit::add_block(out.func);
        let resume = edit::add_block(out.func);
        out.func.append(resume, Inst::Jump(border.header), out.at);
        edit::redirect(out.func, border.preheader, border.header, block);

        let mut states = Vec::new();
        for phi in border.phis(out.func) {
            let state = out.func.vars.push(out.func.vars[phi.var]);
            out.assign(state, phi.initial);
            states.push(state);
        }
        let mut unused = states.iter();
        edit::for_each_phi(out.func, border.header, |_, inputs| {
            let &state = unused.next().expect("each phi has a state");
            inputs.retain(|&(source, _)| source != border.preheader);
            inputs.push((resume, state.into()));
        });
        LoopDetour {
            trips_left: border.measured_trip_count(out.func),
            out,
            border,
            block,
            resume,
            states,
        }
    }

    /// Says that the new code does not go through the statements of the loop's blocks, so a debugger loses sight of the
    /// variables that those assign. It is called in the first block.
    pub fn stand_in_for(&mut self, blocks: &[Block]) {
        self.out.flush(self.block);
        let first = self.out.func.first(self.block);
        debug::bypass(
            self.out.func,
            blocks,
            first.expect("the counter has a state"),
        );
    }

    pub fn new_block(&mut self) -> Block {
        edit::add_block(self.out.func)
    }

    /// Ends the present block with a jump to `next`, and goes on there.
    pub fn enter(&mut self, next: Block) {
        self.out.finish_block(self.block, Inst::Jump(next));
        self.block = next;
    }

    /// Ends the present block with a branch, and goes on in a new block where the test fails.
    pub fn branch(&mut self, test: Test, then: Block) {
        let next = self.new_block();
        self.end_with_branch(test, then, next, Hint::None);
        self.block = next;
    }

    /// Ends a new loop, which does `step` iterations of the old one at a time, and goes on after it.
    pub fn repeat(&mut self, test: Test, header: Block, step: u64) {
        let Some(trips) = self.trips_left else {
            return self.branch(test, header);
        };
        let next = self.new_block();
        self.end_with_branch(test, header, next, repeats_for(trips / step as f64));
        self.block = next;

        let remainder = trips.min(step as f64 / 2.0);
        self.trips_left = Some(remainder);
        let end = self.out.func.terminator(self.border.exit.latch);
        let Inst::Branch { then, hint, .. } = &mut self.out.func[end] else {
            unreachable!("the latch holds the exit test");
        };
        *hint = repeats_for(remainder);
        if *then != self.border.header {
            *hint = hint.negated();
        }
    }

    /// For a test of whether so many iterations are left.
    pub fn expects_at_least(&self, count: u64) -> Hint {
        match self.trips_left {
            Some(trips) if trips >= 2.0 * count as f64 => Hint::Likely,
            _ => Hint::None,
        }
    }

    /// Goes on only where a test holds.
    pub fn require(&mut self, test: Test, otherwise: Block, hint: Hint) {
        if fold::test(test) != Some(true) {
            let next = self.new_block();
            self.end_with_branch(test, next, otherwise, hint);
            self.block = next;
        }
    }

    /// A test that nearly always holds, and without which the loop must do all that remains.
    pub fn guard(&mut self, test: Test) {
        self.require(test, self.resume, Hint::Likely);
    }

    fn end_with_branch(&mut self, test: Test, then: Block, otherwise: Block, hint: Hint) {
        let branch = Inst::Branch {
            test,
            then,
            otherwise,
            hint,
        };
        self.out.finish_block(self.block, branch);
    }

    /// Copies of the states, which stay as they are when those are assigned again.
    pub fn read_states(&mut self) -> Vec<Operand> {
        let mut copies = Vec::new();
        for &state in &self.states {
            let value = state.into();
            let ty = self.out.type_of(value);
            copies.push(self.out.compute(ty, |dst| Inst::Copy { dst, value }));
        }
        copies
    }

    /// Assigns every state at once.
    pub fn set_states(&mut self, values: &[Operand]) {
        for (&state, &value) in self.states.iter().zip(values) {
            self.out.assign(state, value);
        }
    }

    /// Ends the present block as the loop ends an iteration, but with `more` in the place of its header.
    pub fn leave_unless(&mut self, repeats: Test, more: Block) {
        self.end_with_branch(repeats, more, self.border.exit.exit, Hint::None);
        self.join_exit();
    }

    /// Ends the present block with a jump past the loop.
    pub fn leave(&mut self) {
        let jump = Inst::Jump(self.border.exit.exit);
        self.out.finish_block(self.block, jump);
        self.join_exit();
    }

    fn join_exit(&mut self) {
        let ExitTest { latch, exit, .. } = self.border.exit;
        edit::share_inputs(self.out.func, exit, latch, self.block);
    }
}

impl<'f> Deref for LoopDetour<'f> {
    type Target = LoopEmitter<'f>;

    fn deref(&self) -> &LoopEmitter<'f> {
        &self.out
    }
}

impl DerefMut for LoopDetour<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.out
    }
}
