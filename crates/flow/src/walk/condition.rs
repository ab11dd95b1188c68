//! Tests. Each splits the state in two, narrows what it reads in both, and extends their paths.

use super::Analyser;
use crate::domain::*;
use limpide_c::tree::*;
use limpide_source::Loc;
use std::mem::{replace, take};

/// One side of a comparison.
#[derive(Clone, Copy)]
struct Comparand {
    value: AbstractValue,
    /// The local that has this value, and that the outcome tells about.
    variable: Option<LocalId>,
}

struct TestedComparison {
    op: BinaryOp,
    left: Comparand,
    right: Comparand,
    at: Loc,
    /// It reads something that has been tested or assigned before.
    is_involved: bool,
}

fn negated(op: BinaryOp) -> BinaryOp {
    use BinaryOp::*;
    match op {
        Eq => Ne,
        Ne => Eq,
        Lt => Ge,
        Le => Gt,
        Gt => Le,
        Ge => Lt,
        _ => unreachable!("not a comparison"),
    }
}

/// The comparison with its operands exchanged.
fn mirrored(op: BinaryOp) -> BinaryOp {
    use BinaryOp::*;
    match op {
        Lt => Gt,
        Le => Ge,
        Gt => Lt,
        Ge => Le,
        symmetric => symmetric,
    }
}

impl Analyser<'_> {
    /// Leaves the state as that in which `expr` is true, and returns the one in which it is false.
    pub(super) fn test(&mut self, expr: ExprId) -> AbstractState {
        if !self.spend(1) {
            return AbstractState::default();
        }
        self.depth += 1;
        let unit = self.unit;
        let when_false = match unit[expr].kind {
            ExprKind::Unary(UnaryOp::Not, operand)
                if !unit.types.is_pointer(unit[operand].ty) && self.is_compound_test(operand) =>
            {
                let when_true = self.test(operand);
                replace(&mut self.state, when_true)
            }
            ExprKind::Unary(UnaryOp::Not, operand) => {
                self.compare(BinaryOp::Eq, operand, None, unit[expr].at)
            }
            ExprKind::And(left, right) => {
                let left_fails = self.test(left);
                let right_fails = self.test(right);
                self.join(left_fails, right_fails)
            }
            ExprKind::Or(left, right) => {
                let left_fails = self.test(left);
                let left_holds = replace(&mut self.state, left_fails);
                let both_fail = self.test(right);
                self.meet(left_holds);
                both_fail
            }
            ExprKind::Comma(first, last) => {
                self.discard(first);
                self.test(last)
            }
            ExprKind::Builtin(Builtin::Expect, arguments) => self.test(unit[arguments][0]),
            ExprKind::Convert(inner) | ExprKind::Cast(inner) if self.keeps_truth(inner, expr) => {
                self.test(inner)
            }
            ExprKind::Binary(BinaryOp::Ne, left, right)
                if self.is_compound_test(left) && matches!(unit[right].kind, ExprKind::Int(0)) =>
            {
                self.test(left)
            }
            ExprKind::Binary(op, left, right) if op.is_comparison() => {
                self.compare(op, left, Some(right), unit[expr].at)
            }
            _ => self.compare(BinaryOp::Ne, expr, None, unit[expr].at),
        };
        self.depth -= 1;
        when_false
    }

    /// Whether [`Self::test`] does more with an expression than compare its value with zero.
    fn is_compound_test(&self, expr: ExprId) -> bool {
        match self.unit[self.program.without_conversions(expr)].kind {
            ExprKind::Binary(op, ..) => op.is_comparison(),
            ExprKind::Unary(op, _) => op == UnaryOp::Not,
            ExprKind::And(..)
            | ExprKind::Or(..)
            | ExprKind::Comma(..)
            | ExprKind::Builtin(Builtin::Expect, _) => true,
            _ => false,
        }
    }

    fn keeps_truth(&self, inner: ExprId, converted: ExprId) -> bool {
        let types = &self.unit.types;
        let from = self.unit[inner].ty;
        let to = self.unit[converted].ty;
        types.is_bool(to)
            || types.is_integer(from)
                && types.is_integer(to)
                && types.size_of(from) <= types.size_of(to)
    }

    /// As [`Self::test`], for `left op right`. A missing `right` is zero.
    fn compare(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: Option<ExprId>,
        at: Loc,
    ) -> AbstractState {
        let first_read = self.subjects.read.len();
        let mut comparison = TestedComparison {
            op,
            left: self.compared(left),
            right: match right {
                Some(right) => self.compared(right),
                None if self.unit.types.is_pointer(self.unit[left].ty) => Comparand {
                    value: AbstractValue::Null(at),
                    variable: None,
                },
                None => Comparand {
                    value: AbstractValue::constant(0),
                    variable: None,
                },
            },
            at,
            is_involved: false,
        };
        if !self.state.is_reached {
            return AbstractState::default();
        }
        if matches!(op, BinaryOp::Eq | BinaryOp::Ne) && comparison.right.value.integer() == Some(0)
        {
            self.check_string_comparison(left);
        }
        if matches!(comparison.left.value, AbstractValue::Null(_))
            || comparison.left.value.integer().is_some()
                && comparison.right.value.integer().is_none()
        {
            comparison.op = mirrored(op);
            std::mem::swap(&mut comparison.left, &mut comparison.right);
        }
        self.check_compared_pointers([&comparison.left.value, &comparison.right.value], op, at);
        if let Some(holds) = self.decide(&comparison) {
            self.subjects.read.truncate(first_read);
            return if holds {
                AbstractState::default()
            } else {
                take(&mut self.state)
            };
        }
        // With no input at all, it is a constant that the analysis cannot compute, such as `1.0 < 2.0`.
        let is_unfollowed =
            self.unit.types.is_float(self.unit[left].ty) && self.subjects.read.len() == first_read;
        comparison.is_involved = is_unfollowed || self.subjects.any_involved(first_read);
        self.entangle(first_read);

        let before = self.state.clone();
        self.assume(&comparison, Outcome::False);
        let when_false = replace(&mut self.state, before);
        self.assume(&comparison, Outcome::True);
        when_false
    }

    fn compared(&mut self, expr: ExprId) -> Comparand {
        Comparand {
            value: self.evaluate(expr),
            variable: self.tested_variable(expr),
        }
    }

    /// The local that has the value of an expression that has just been evaluated.
    pub(super) fn tested_variable(&mut self, expr: ExprId) -> Option<LocalId> {
        let Expr { kind, ty, .. } = self.unit[expr];
        match kind {
            ExprKind::Local(local) if self.unit[local].flags.contains(LocalFlags::SHARED) => None,
            ExprKind::Local(local) if !ty.is_volatile() => Some(local),
            ExprKind::Assign(target, _)
            | ExprKind::Step(StepOp::PreIncrement | StepOp::PreDecrement, target) => {
                self.tested_variable(target)
            }
            ExprKind::Convert(inner) | ExprKind::Cast(inner) => {
                let local = self.tested_variable(inner)?;
                let from = self.unit[inner].ty;
                if self.unit.types.is_pointer(ty) {
                    return self.unit.types.is_pointer(from).then_some(local);
                }
                let known = self.value_of_mut(local).and_then(|value| value.range());
                let range = known.or(self.program.integer(from).map(Interval::of))?;
                range
                    .lies_in(Interval::of(self.program.integer(ty)?))
                    .then_some(local)
            }
            _ => None,
        }
    }

    /// The outcome, if only one is possible.
    fn decide(&self, comparison: &TestedComparison) -> Option<bool> {
        let op = comparison.op;
        let ranges = match (comparison.left.value, comparison.right.value) {
            (AbstractValue::Int(left), AbstractValue::Int(right)) => [left, right],
            (AbstractValue::Pointer(pointer), AbstractValue::Null(_))
                if pointer.nullness == Nullness::NotNull =>
            {
                [1, 0].map(Interval::exactly)
            }
            (left, right) if left.null_since().is_some() && right.null_since().is_some() => {
                [0, 0].map(Interval::exactly)
            }
            (AbstractValue::Pointer(left), AbstractValue::Pointer(right))
                if left.object == right.object && left.object != ObjectId::ANY =>
            {
                [left, right].map(|pointer| Interval::new(pointer.low.into(), pointer.high.into()))
            }
            (AbstractValue::Pointer(left), AbstractValue::Pointer(right)) => {
                let are_distinct = self.objects[left.object].is_identified()
                    && self.objects[right.object].is_identified();
                let is_on_stack = self.objects[left.object].is_on_stack()
                    || self.objects[right.object].is_on_stack();
                return (are_distinct && is_on_stack && matches!(op, BinaryOp::Eq | BinaryOp::Ne))
                    .then_some(op == BinaryOp::Ne);
            }
            _ => return None,
        };
        let [left, right] = ranges;
        if left.satisfying(op, right).is_none() {
            return Some(false);
        }
        left.satisfying(negated(op), right)
            .is_none()
            .then_some(true)
    }

    /// Narrows the state by a comparison that has this outcome in it.
    fn assume(&mut self, comparison: &TestedComparison, outcome: Outcome) {
        let TestedComparison {
            mut op,
            ref left,
            ref right,
            at,
            is_involved,
        } = *comparison;
        if outcome == Outcome::False {
            op = negated(op);
        }
        let mut freedom = if is_involved {
            Freedom::Doubtful
        } else {
            Freedom::Independent
        };
        match (&left.value, &right.value) {
            (&AbstractValue::Int(a), &AbstractValue::Int(b)) => {
                let narrowed = a.satisfying(op, b);
                if narrowed.is_some_and(Interval::is_inhabited) {
                    freedom = freedom.min(Freedom::Feasible);
                }
                if let (Some(variable), Some(range)) = (left.variable, narrowed) {
                    self.narrow(variable, AbstractValue::Int(range));
                }
                if let Some(variable) = right.variable
                    && b.constant().is_none()
                    && let Some(range) = b.satisfying(mirrored(op), a)
                {
                    self.narrow(variable, AbstractValue::Int(range));
                }
            }
            (&AbstractValue::Pointer(pointer), AbstractValue::Null(_))
                if matches!(op, BinaryOp::Eq | BinaryOp::Ne) =>
            {
                let nullness = if op == BinaryOp::Eq {
                    Nullness::Null(at)
                } else {
                    Nullness::NotNull
                };
                self.learn_nullness(
                    Pointer {
                        nullness,
                        ..pointer
                    },
                    left.variable,
                );
            }
            (AbstractValue::Maybe(..), _) | (_, AbstractValue::Maybe(..)) => {
                freedom = Freedom::Doubtful
            }
            _ => {}
        }
        self.state.path = self.paths.extend(self.state.path, at, outcome, freedom);
    }

    fn learn_nullness(&mut self, pointer: Pointer, variable: Option<LocalId>) {
        if let Some(variable) = variable {
            self.narrow(variable, AbstractValue::Pointer(pointer));
        }
        let replaced = DeathCause::Reallocated(pointer.object);
        if pointer.nullness == Nullness::NotNull {
            for death in self
                .state
                .deaths
                .iter_mut()
                .filter(|death| death.cause == replaced)
            {
                death.cause = DeathCause::Freed;
                death.witness = None;
            }
        } else {
            // The allocation has failed.
            self.state
                .deaths
                .retain(|death| death.cause != replaced && death.object != pointer.object);
            self.state
                .unwritten
                .retain(|fact| fact.object != pointer.object);
        }
    }
}
