//! The test that ends a loop, and what it tells of the *trip count*: the number of iterations.

use super::{AffineForms, Induction, InductionVariable};
use crate::{Cfg, Definitions, Loop, Loops};
use limpide_ir::{Block, Cond, Function, Inst, Operand, Test, fold};

/// The branch at the end of a loop's only latch. The loop may have other exits.
#[derive(Clone, Copy, Debug)]
pub struct ExitTest {
    /// Another iteration follows if this holds.
    pub repeats: Test,
    pub latch: Block,
    /// Where control goes otherwise.
    pub exit: Block,
}

impl ExitTest {
    pub fn new(func: &Function, cfg: &Cfg, loops: &Loops, id: Loop) -> Option<ExitTest> {
        let latch = loops.only_latch(id, cfg)?;
        let Inst::Branch {
            test,
            then,
            otherwise,
            ..
        } = func[func.terminator(latch)]
        else {
            return None;
        };
        let then_repeats = then == loops.header(id);
        let exit = if then_repeats { otherwise } else { then };
        if loops.contains(id, exit) {
            return None;
        }
        let repeats = if then_repeats { test } else { test.negated()? };
        Some(ExitTest {
            repeats,
            latch,
            exit,
        })
    }
}

/// An exit test of a basic induction variable: the loop repeats while `counter.next cond bound` holds.
#[derive(Clone, Copy, Debug)]
pub struct CounterTest {
    pub counter: InductionVariable,
    pub cond: Cond,
    /// An invariant.
    pub bound: Operand,
}

impl CounterTest {
    pub fn new(
        func: &Function,
        definitions: &Definitions,
        induction: &Induction,
        exit: &ExitTest,
    ) -> Option<CounterTest> {
        for test in [exit.repeats, exit.repeats.swapped()] {
            for &counter in &induction.counters {
                if let Some(bound) = bound_on_next(&counter, test)
                    && induction.is_invariant(func, definitions, bound)
                {
                    return Some(CounterTest {
                        counter,
                        cond: test.cond,
                        bound,
                    });
                }
            }
        }
        None
    }

    /// The trip count if no other exit is taken, provided that it is a constant up to `limit`. It is found by running
    /// the test, which is right even if the counter wraps.
    pub fn trip_count(&self, limit: u32) -> Option<u32> {
        let ty = self.counter.ty;
        let mut next = self.counter.start.as_int()?;
        for count in 1..=limit {
            next = next.wrapping_add(self.counter.step);
            let repeats = fold::test(Test {
                cond: self.cond,
                ty,
                left: Operand::int(ty, next),
                right: self.bound,
            })?;
            if !repeats {
                return Some(count);
            }
        }
        None
    }

    /// Whether the test is sure to fail in the end.
    pub fn is_finite(&self) -> bool {
        let step = self.counter.step;
        match self.cond {
            // An odd step reaches every number, wrapping if it must.
            Cond::Ne => step % 2 != 0,
            // A step of one cannot jump over the bound.
            Cond::SLt | Cond::ULt if step == 1 => true,
            Cond::SGt | Cond::UGt if step == -1 => true,
            // To go on for ever, the counter would have to overflow.
            _ => self.counter.no_overflow && step != 0,
        }
    }

    /// Whether the test keeps the counter from wrapping as an unsigned number.
    pub fn prevents_unsigned_wrap(&self) -> bool {
        // The first increment comes before any test, so the start must leave room for it.
        let starts_low = self.counter.start.as_int().is_some_and(|start| start >= 0);
        self.cond == Cond::ULt && self.counter.step == 1 && starts_low
    }
}

/// What a test compares the counter's next value with, if it can be read as doing so.
fn bound_on_next(counter: &InductionVariable, test: Test) -> Option<Operand> {
    if test.left == counter.next.into() {
        return Some(test.right);
    }
    // `i != 9` is `i + 1 != 10` even if the sum wraps, which cannot be said of `i < 9`.
    if test.left == counter.var.into() && matches!(test.cond, Cond::Eq | Cond::Ne) {
        let bound = test.right.as_int()?.wrapping_add(counter.step);
        return Some(Operand::int(test.ty, bound));
    }
    None
}

/// An exit test of any induction variable, basic or derived, that moves towards an invariant. The trip count can then
/// be computed when the loop starts, from the distance between the two and the step.
#[derive(Clone, Copy, Debug)]
pub struct AffineTest {
    /// The induction variable is on the left.
    pub repeats: Test,
    /// Never zero.
    pub step: i64,
}

impl AffineTest {
    pub fn new(forms: &AffineForms, exit: &ExitTest) -> Option<AffineTest> {
        AffineTest::from_steps(exit.repeats, |value| forms.step(value))
    }

    /// The same, for a pass that knows by itself which values have a constant step.
    pub fn from_steps(
        mut repeats: Test,
        step_of: impl Fn(Operand) -> Option<i64>,
    ) -> Option<AffineTest> {
        if step_of(repeats.left) == Some(0) {
            repeats = repeats.swapped();
        }
        let step = step_of(repeats.left)?;
        let approaches = match repeats.cond {
            Cond::Ne => step != 0,
            Cond::SLt | Cond::SLe | Cond::ULt | Cond::ULe => step > 0,
            Cond::SGt | Cond::SGe | Cond::UGt | Cond::UGe => step < 0,
            _ => false,
        };
        let has_bound = step_of(repeats.right) == Some(0);
        (approaches && has_bound).then_some(AffineTest { repeats, step })
    }
}
