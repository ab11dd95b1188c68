//! Induction variables: the values that change by a constant step in each iteration of a loop.
//!
//! ```text
//! L1: i = phi(L0: 0, L1: next)      a basic induction variable: starts at 0, step 1
//!     t1 = i << 2                   derived: 4*i,         step 4
//!     t2 = a + t1 !address          derived: a + 4*i,     step 4, in the object of a
//!     t3 = t2 + 8                   derived: a + 4*i + 8, always 8 bytes ahead of t2
//!     next = i + 1
//!     if next < 10 goto L1          the exit test: the trip count is 10
//! ```
//!
//! | Question | Answered by | For |
//! |---|---|---|
//! | Which phis are basic induction variables, or *counters*? | [`Induction`] | Every loop pass |
//! | When does the loop end? | [`ExitTest`], [`CounterTest`], [`AffineTest`] | Unrolling, widening, vectorization |
//! | Which values are derived from them, and how far apart are two? | [`AffineForms`] | Strength reduction, vectorization |
//! | Which move by a stride that is no constant, or along two loops? | [`Linear`] | Interchange, vectorization |
//!
//! The terms are those of Aho, Lam, Sethi and Ullman, *Compilers*, chapter 9. In SSA form a basic induction variable is
//! a cycle through a phi of the header, as in Wolfe, "Beyond induction variables" (1992). Needs SSA. Finding the
//! counters looks only at the header's phis, and the affine forms take one walk over the loop.

mod affine;
mod exit;
mod linear;
#[cfg(test)]
mod tests;

pub use affine::{Affine, AffineForms, Term};
pub use exit::{AffineTest, CounterTest, ExitTest};
pub use linear::{Linear, PhiAdvance, Stride};

use crate::{Cfg, Definitions, Loop, Loops};
use limpide_ir::{BinaryOp, Block, Function, Inst, InstId, Operand, Type, Var};
use smallvec::SmallVec;

/// Counters are searched one by one, so their number is bounded.
const MAX_COUNTERS: usize = 16;
/// How many additions of constants in a row are looked through.
const MAX_INCREMENTS: usize = 8;

/// The instruction `new = old + step`. Subtracting a constant has this form too, once the code is simplified.
#[derive(Clone, Copy, Debug)]
pub struct Increment {
    pub new: Var,
    pub old: Var,
    pub step: i64,
    pub no_overflow: bool,
}

impl Increment {
    #[inline]
    pub fn of(inst: &Inst) -> Option<Increment> {
        match *inst {
            Inst::Binary {
                dst,
                op: BinaryOp::Add,
                left: Operand::Var(old),
                right: Operand::Int(step),
                no_overflow,
                ..
            } => Some(Increment {
                new: dst,
                old,
                step,
                no_overflow,
            }),
            _ => None,
        }
    }
}

/// A basic induction variable: a phi of the header that starts at `start` and gains `step` in each iteration.
#[derive(Clone, Copy, Debug)]
pub struct InductionVariable {
    pub var: Var,
    pub ty: Type,
    pub start: Operand,
    pub step: i64,
    /// `var + step`, which every latch passes on.
    pub next: Var,
    /// As a signed number, it never wraps.
    pub no_overflow: bool,
    /// The instruction that assigns `var`.
    pub phi: InstId,
    /// The instruction that assigns `next`.
    pub increment: InstId,
}

impl InductionVariable {
    /// Recognizes a phi of a header that is entered from `entry` alone.
    fn of_phi(
        func: &Function,
        definitions: &Definitions,
        phi: InstId,
        entry: Block,
    ) -> Option<InductionVariable> {
        let Inst::Phi { dst, ref inputs } = func[phi] else {
            unreachable!("only phis are asked about");
        };
        let mut start = None;
        let mut next = None;
        for &(source, value) in inputs {
            if source == entry {
                start = Some(value);
            } else if next.is_none() {
                next = Some(value);
            } else if next != Some(value) {
                return None;
            }
        }
        let next = next?.as_var()?;

        // Walk back from the next value to the phi, adding up the steps.
        let ty = func.type_of(dst);
        let mut value = next;
        let mut step = 0i64;
        let mut no_overflow = true;
        for _ in 0..MAX_INCREMENTS {
            let increment = Increment::of(definitions.inst(func, value.into())?)?;
            value = increment.old;
            step = step.wrapping_add(increment.step);
            no_overflow &= increment.no_overflow;
            if value == dst {
                return Some(InductionVariable {
                    var: dst,
                    ty,
                    start: start?,
                    step: ty.signed(step),
                    next,
                    no_overflow: no_overflow && ty.signed(step) == step,
                    phi,
                    increment: definitions.of(next.into())?,
                });
            }
        }
        None
    }

    /// Whether `value` is this variable in the present iteration or in the next.
    pub fn is_present_or_next(&self, value: Operand) -> bool {
        value == self.var.into() || value == self.next.into()
    }
}

/// The basic induction variables of one loop.
pub struct Induction<'a> {
    loops: &'a Loops,
    id: Loop,
    /// The only block from which the loop is entered. If the loop has a preheader, this is it.
    pub entry: Block,
    pub counters: SmallVec<[InductionVariable; 4]>,
}

impl<'a> Induction<'a> {
    /// There is none for a loop that is entered from several blocks.
    pub fn new(
        func: &Function,
        definitions: &Definitions,
        cfg: &Cfg,
        loops: &'a Loops,
        id: Loop,
    ) -> Option<Self> {
        let entry = loops.only_entry(id, cfg)?;
        let counters = func
            .phis(loops.header(id))
            .filter_map(|phi| InductionVariable::of_phi(func, definitions, phi, entry))
            .take(MAX_COUNTERS)
            .collect();
        Some(Induction {
            loops,
            id,
            entry,
            counters,
        })
    }

    /// Whether a value is a constant, or is computed outside the loop.
    pub fn is_invariant(&self, func: &Function, definitions: &Definitions, value: Operand) -> bool {
        definitions
            .block(func, value)
            .is_none_or(|block| !self.loops.contains(self.id, block))
    }

    /// The counter whose present value this is.
    pub fn counter(&self, value: Operand) -> Option<&InductionVariable> {
        let var = value.as_var()?;
        self.counters.iter().find(|counter| counter.var == var)
    }
}
