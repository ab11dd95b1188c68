//! Loops. The body is walked once, from a state that covers every iteration.
//!
//! ```text
//! for (i = 0; i <= 10; i++)      before: i = 0        at the head: i ∈ [0, max], since it only grows
//!     a[i] = 0;                  here: i ∈ [0, 10], and each value is sure to come, since nothing leaves the loop
//! ```

use super::effects::{ChangeKind, ScannedNode, SyntacticEffects};
use super::subjects::TestSubject;
use super::{Analyser, JumpLanding};
use crate::domain::*;
use limpide_c::constant;
use limpide_c::tree::*;
use std::mem::{replace, take};

#[derive(Clone, Copy)]
pub(super) struct LoopParts {
    pub condition: Option<ExprId>,
    pub step: Option<ExprId>,
    pub body: StmtId,
}

/// An induction variable that a loop's condition compares with a bound.
#[derive(Clone, Copy)]
struct Counter {
    local: LocalId,
    step: i128,
    op: BinaryOp,
    bound: ExprId,
}

/// The first and the last value of a counter in the body, when both are constant.
#[derive(Clone, Copy)]
struct CounterSweep {
    counter: Counter,
    first: i128,
    last: i128,
}

impl Analyser<'_> {
    /// `while` or `for`.
    pub(super) fn test_first_loop(&mut self, the_loop: LoopParts) {
        let entrance = self.entrance();
        let start = self.paths.now();
        let first_object = self.objects.next_idx();
        let clauses = the_loop
            .condition
            .into_iter()
            .chain(the_loop.step)
            .map(ScannedNode::Expr);
        let effects = SyntacticEffects::of(
            self.program,
            clauses.chain([ScannedNode::Stmt(the_loop.body)]),
        );
        let counter = self.counter(the_loop, &effects);
        let sweep = counter
            .filter(|_| !effects.has_exit)
            .and_then(|counter| self.sweep(counter));

        let before = self.state.clone();
        let mut skipped = self.test_loop(the_loop);
        // The callers of a static function are in sight, and may well ensure that the loop runs.
        if skipped.is_reached
            && self.state.is_reached
            && self.unit[self.function.global].linkage != Linkage::External
        {
            skipped.path = self.paths.extend(
                skipped.path,
                limpide_source::Loc::NONE,
                Outcome::Untold,
                Freedom::Doubtful,
            );
        }
        let body_path = self.state.path;
        if self.state.is_reached {
            self.state = before;
        }
        self.widen(&effects, body_path);
        self.silently(|analyser| _ = analyser.test_loop(the_loop));
        self.state.path = self.state.path.min(body_path);
        if let Some(CounterSweep {
            counter,
            first,
            last,
        }) = sweep
        {
            let range = Interval::new(first.min(last), first.max(last));
            self.state.set(
                counter.local,
                AbstractValue::Int(range.with(Precision::Swept(body_path))),
            );
        }

        self.breaks.push(JumpLanding::default());
        self.iteration(the_loop);
        let end_path = self.state.path;
        let mut finished = self.test_loop(the_loop);
        if counter.is_some() {
            // A counter runs out whatever the body did.
            finished.path = end_path;
        }
        if let Some(sweep) = sweep {
            finished.set(
                sweep.counter.local,
                AbstractValue::constant(sweep.last + sweep.counter.step),
            );
        }
        self.state.path = end_path;
        self.repeat_if_freed(the_loop, first_object, start);
        self.state = finished;
        self.drop_doubted(start);
        // GCC takes a variable that a loop sets to a constant to have it anyway, so programs have never been told.
        skipped.variables.retain(|&(local, value)| {
            value != AbstractValue::Unset(local) || !self.is_constant(self.state.get(local))
        });
        self.meet(skipped);
        self.land(|analyser| &mut analyser.breaks);
        self.drop_doubted(start);
        self.rejoin(entrance);
    }

    pub(super) fn do_loop(&mut self, body: StmtId, condition: ExprId) {
        let entrance = self.entrance();
        let start = self.paths.now();
        // `do { ... } while (0)` only groups the statements of a macro.
        let repeats = constant::truth(self.unit, condition) != Some(false);
        if repeats {
            let effects = SyntacticEffects::of(
                self.program,
                [ScannedNode::Stmt(body), ScannedNode::Expr(condition)],
            );
            self.widen(&effects, self.state.path);
        }
        self.breaks.push(JumpLanding::default());
        self.iteration(LoopParts {
            condition: None,
            step: None,
            body,
        });
        if repeats {
            self.state = self.test(condition);
            self.drop_doubted(start);
        }
        self.land(|analyser| &mut analyser.breaks);
        self.drop_doubted(start);
        self.rejoin(entrance);
    }

    fn test_loop(&mut self, the_loop: LoopParts) -> AbstractState {
        the_loop
            .condition
            .map(|condition| self.test(condition))
            .unwrap_or_default()
    }

    fn iteration(&mut self, the_loop: LoopParts) {
        let entrance = self.entrance();
        self.continues.push(JumpLanding::default());
        self.statement(the_loop.body);
        self.land(|analyser| &mut analyser.continues);
        self.rejoin(entrance);
        if let Some(step) = the_loop.step {
            self.discard(step);
        }
    }

    /// Walks the next iteration too, if this one has freed what existed before the loop.
    fn repeat_if_freed(&mut self, the_loop: LoopParts, first_object: ObjectId, start: PathId) {
        let is_new = |death: &Death| {
            death.cause == DeathCause::Freed
                && death.witness.is_none()
                && death.object < first_object
        };
        let is_evident =
            self.paths.is_feasible(self.state.path, start) && self.function.labels.is_empty();
        if self.state.is_reached
            && is_evident
            && self.state.deaths.iter().any(is_new)
            && self.depth < 8
        {
            let departures = self.departures;
            self.breaks.push(JumpLanding::default());
            self.findings.only_lifetimes += 1;
            self.iteration(the_loop);
            self.findings.only_lifetimes -= 1;
            self.breaks.pop();
            self.departures = departures;
        }
    }

    /// Walks something again, without reporting its faults twice.
    fn silently(&mut self, walk: impl FnOnce(&mut Self)) {
        self.findings.silenced += 1;
        walk(self);
        self.findings.silenced -= 1;
    }

    /// Turns the state before a loop into one that holds at the start of every iteration.
    fn widen(&mut self, effects: &SyntacticEffects, body_path: PathId) {
        self.spend(effects.size / 4);
        let is_entered =
            |&label: &LabelId| self.pending.contains_key(&label) || self.unit[label].address_taken;
        if self.budget > 0 && effects.labels.iter().any(is_entered) {
            return self.arrive_from_anywhere();
        }
        if !self.state.is_reached {
            return;
        }
        for &local in &effects.exposed {
            self.expose(local);
        }
        for &subject in &effects.stored {
            self.subjects.involve(subject);
        }
        if effects.writes_memory() {
            self.forget_shared_memory();
        }
        for entry in &effects.changes {
            self.subjects.involve(TestSubject::Local(entry.local));
            let Some(value) = self.state.get_mut(entry.local) else {
                continue;
            };
            let all = self.program.integer(self.unit[entry.local].ty);
            *value = match (replace(value, AbstractValue::Unknown), entry.change) {
                (AbstractValue::Unset(local), ChangeKind::Assign) => {
                    let witness = PathWitness {
                        via: body_path,
                        since: self.paths.now(),
                        tolerance: Tolerance::FirstIteration,
                    };
                    AbstractValue::Maybe(Hazard::Unset(local), witness)
                }
                (unset @ AbstractValue::Unset(_), _) => unset,
                // A narrow or unsigned variable may be meant to wrap.
                (AbstractValue::Int(range), change) => {
                    match (all.filter(|all| all.bits >= 32), change.direction()) {
                        (Some(all), Some(1)) if all.signed || range.high < 1 << 30 => {
                            AbstractValue::Int(Interval::new(range.low, Interval::of(all).high))
                        }
                        (Some(all), Some(-1)) if all.signed => {
                            AbstractValue::Int(Interval::new(Interval::of(all).low, range.high))
                        }
                        _ => AbstractValue::Unknown,
                    }
                }
                _ => AbstractValue::Unknown,
            };
        }
    }

    /// Forgets the hazards that arose since `start`, if the way out of the loop may depend on them.
    fn drop_doubted(&mut self, start: PathId) {
        let mut state = take(&mut self.state);
        let is_kept = |witness: PathWitness| {
            witness.since < start || self.paths.preserves(state.path, witness)
        };
        for (_, value) in &mut state.variables {
            match value {
                AbstractValue::Maybe(_, witness) if !is_kept(*witness) => {
                    *value = AbstractValue::Unknown
                }
                AbstractValue::Maybe(_, witness) if witness.since >= start => {
                    witness.since = self.paths.now()
                }
                _ => {}
            }
        }
        state
            .unwritten
            .retain(|fact| fact.witness.is_none_or(is_kept));
        state
            .deaths
            .retain(|death| death.witness.is_none_or(is_kept));
        self.state = state;
    }

    fn counter(&self, the_loop: LoopParts, effects: &SyntacticEffects) -> Option<Counter> {
        let ExprKind::Binary(op, left, bound) = self.unit[the_loop.condition?].kind else {
            return None;
        };
        let ExprKind::Local(local) = self.unit[self.program.without_conversions(left)].kind else {
            return None;
        };
        let ChangeKind::Step(step) = effects.change_of(local)? else {
            return None;
        };
        let is_invariant = match self.unit[self.program.without_conversions(bound)].kind {
            ExprKind::Local(limit) => {
                self.program.is_variable(limit) && effects.change_of(limit).is_none()
            }
            _ => constant::integer(self.unit, bound).is_some(),
        };
        (op.is_comparison() && is_invariant).then_some(Counter {
            local,
            step: step.into(),
            op,
            bound,
        })
    }

    fn sweep(&self, counter: Counter) -> Option<CounterSweep> {
        let first = self.state.get(counter.local).integer()?;
        let bound = match self.unit[self.program.without_conversions(counter.bound)].kind {
            ExprKind::Local(limit) => self.state.get(limit).integer()?,
            _ => constant::integer(self.unit, counter.bound)?,
        };
        let step = counter.step;
        let limit = match (counter.op, step > 0) {
            (BinaryOp::Lt, true) => bound - 1,
            (BinaryOp::Gt, false) => bound + 1,
            (BinaryOp::Le, true) | (BinaryOp::Ge, false) => bound,
            (BinaryOp::Ne, _) if (bound - first) % step == 0 => bound - step,
            _ => return None,
        };
        let last = first + (limit - first) / step * step;
        // No value on the way may wrap, in the counter's type or in that of the comparison.
        let values = Interval::exactly(first)
            .hull(Interval::exactly(last + step))
            .hull(Interval::exactly(bound));
        let fits = |ty| {
            self.program
                .integer(ty)
                .is_some_and(|integer| values.lies_in(Interval::of(integer)))
        };
        let runs = (limit - first) * step.signum() >= 0;
        (runs && fits(self.unit[counter.local].ty) && fits(self.unit[counter.bound].ty)).then_some(
            CounterSweep {
                counter,
                first,
                last,
            },
        )
    }
}
