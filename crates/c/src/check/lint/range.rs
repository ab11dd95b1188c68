//! The values that an integer expression can have, by interval arithmetic over its operators.
//!
//! ```text
//!     unsigned char c; int i;
//!
//!     c + 1         1 ..= 256          (i & 15) << 4      0 ..= 240
//!     i % 10       -9 ..= 9            i > 0 ? i : 0      0 ..= INT_MAX
//! ```
//!
//! A variable may have any value of its type. A signed sum or product is taken not to overflow, since it must not.

use super::shape::NodeBudget;
use crate::check::Checker;
use crate::constant::{self, ConstantValue};
use crate::tree::*;
use crate::types::Integer;

/// From `low` to `high`, both included.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ValueInterval {
    pub low: i128,
    pub high: i128,
}

impl ValueInterval {
    pub const BOOLEAN: ValueInterval = ValueInterval::up_to(1);

    pub const fn up_to(high: i128) -> ValueInterval {
        ValueInterval { low: 0, high }
    }

    pub fn only(value: i128) -> ValueInterval {
        ValueInterval {
            low: value,
            high: value,
        }
    }

    /// The values of a type. Those of `unsigned __int128` end where those of `i128` do.
    pub fn of(integer: Integer) -> ValueInterval {
        let value_bits = u32::from(integer.bits) - u32::from(integer.signed);
        let high = i128::MAX >> (127 - value_bits.min(127));
        let low = if integer.signed { !high } else { 0 };
        ValueInterval { low, high }
    }

    pub fn has(self, value: i128) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub fn lies_in(self, other: ValueInterval) -> bool {
        other.has(self.low) && other.has(self.high)
    }

    fn join(self, other: ValueInterval) -> ValueInterval {
        ValueInterval {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    /// The outcome of `value op constant`, if it is the same for all these values.
    pub fn compare(self, op: BinaryOp, constant: i128) -> Option<bool> {
        let holds = |value: i128| match op {
            BinaryOp::Lt => value < constant,
            BinaryOp::Le => value <= constant,
            BinaryOp::Gt => value > constant,
            BinaryOp::Ge => value >= constant,
            BinaryOp::Eq => value == constant,
            BinaryOp::Ne => value != constant,
            _ => unreachable!("{op:?} is no comparison"),
        };
        let outcome = holds(self.low);
        let is_same =
            holds(self.high) == outcome && holds(constant.clamp(self.low, self.high)) == outcome;
        is_same.then_some(outcome)
    }

    /// The results of an operation that is monotonic in each operand.
    fn corners(self, other: ValueInterval, apply: fn(i128, i128) -> i128) -> ValueInterval {
        let mut result = ValueInterval::only(apply(self.low, other.low));
        for left in [self.low, self.high] {
            for right in [other.low, other.high] {
                result = result.join(ValueInterval::only(apply(left, right)));
            }
        }
        result
    }

    fn magnitude(self) -> i128 {
        self.high.max(self.low.saturating_neg())
    }

    /// All values that need no more bits than these do.
    fn filled(self) -> ValueInterval {
        let significant = self.high.max(!self.low);
        let high = i128::MAX >> (significant.leading_zeros() - 1);
        let low = if self.low < 0 { !high } else { 0 };
        ValueInterval { low, high }
    }

    /// The results of `self op right` in the type `integer`.
    fn apply(self, op: BinaryOp, right: ValueInterval, integer: Integer) -> ValueInterval {
        use BinaryOp::*;
        let all = ValueInterval::of(integer);
        let counts = || right.clamped(ValueInterval::up_to(i128::from(integer.bits.min(127)) - 1));
        let exact = match op {
            Add => self.corners(right, i128::saturating_add),
            Sub => self.corners(right, i128::saturating_sub),
            Mul => self.corners(right, i128::saturating_mul),
            Div if right.low > 0 => self.corners(right, |left, right| left / right),
            Div if right.low == 0 => self.join(ValueInterval::only(0)),
            Div => all,
            Rem => {
                let most = (right.magnitude() - 1).max(0);
                ValueInterval {
                    low: self.low.clamp(-most, 0),
                    high: self.high.clamp(0, most),
                }
            }
            Shl => self.corners(counts(), |left, count| left.saturating_mul(1 << count)),
            Shr => self.corners(counts(), |left, count| left >> count),
            BitAnd if self.low >= 0 && right.low >= 0 => {
                ValueInterval::up_to(self.high.min(right.high))
            }
            BitAnd if self.low >= 0 => ValueInterval::up_to(self.high),
            BitAnd if right.low >= 0 => ValueInterval::up_to(right.high),
            BitAnd | BitOr | BitXor => self.join(right).filled(),
            Eq | Ne | Lt | Le | Gt | Ge => ValueInterval::BOOLEAN,
        };
        if integer.signed && matches!(op, Add | Sub | Mul) {
            exact.clamped(all)
        } else {
            exact.wrapped(all)
        }
    }

    fn clamped(self, limits: ValueInterval) -> ValueInterval {
        ValueInterval {
            low: self.low.clamp(limits.low, limits.high),
            high: self.high.clamp(limits.low, limits.high),
        }
    }

    /// These values after a conversion to the type that has `all`.
    fn wrapped(self, all: ValueInterval) -> ValueInterval {
        if self.lies_in(all) { self } else { all }
    }
}

impl Checker<'_> {
    /// `None` if `expr` is no integer, or too large to judge.
    pub(super) fn value_interval(&self, expr: ExprId) -> Option<ValueInterval> {
        self.interval_within(expr, &mut NodeBudget::new())
    }

    pub(super) fn may_be_negative(&self, expr: ExprId) -> bool {
        self.types().is_signed(self.ty(expr))
            && self
                .value_interval(expr)
                .is_some_and(|values| values.low < 0)
    }

    /// The width and sign of an integer expression; for a bit-field, its own.
    pub(super) fn integer_of(&self, expr: ExprId) -> Option<Integer> {
        let declared = self.types().integer(self.ty(expr))?;
        let bits = self
            .bit_field(expr)
            .map_or(declared.bits, |field| field.width as u8);
        Some(Integer { bits, ..declared })
    }

    fn interval_within(&self, expr: ExprId, budget: &mut NodeBudget) -> Option<ValueInterval> {
        use ExprKind::*;
        budget.spend()?;
        let types = self.types();
        let integer = self.integer_of(expr)?;
        let all = ValueInterval::of(integer);
        if let Some(value) = self.known_integer(expr) {
            return Some(ValueInterval::only(value).wrapped(all));
        }
        let values = match self.unit[expr].kind {
            _ if self.is_logical(expr) => ValueInterval::BOOLEAN,
            Convert(inner) | Cast(inner) if types.is_integer(self.ty(inner)) => {
                self.interval_within(inner, budget)?
            }
            Binary(op, left, right) => {
                let right_values = self.interval_within(right, budget)?;
                let values = self
                    .interval_within(left, budget)?
                    .apply(op, right_values, integer);
                if op == BinaryOp::Mul && values.low < 0 && self.same_expression(left, right) {
                    ValueInterval::up_to(values.magnitude().min(all.high))
                } else {
                    values
                }
            }
            Unary(op, operand) => {
                let minuend = ValueInterval::only(if op == UnaryOp::Negate { 0 } else { -1 });
                minuend.corners(self.interval_within(operand, budget)?, i128::saturating_sub)
            }
            Conditional(condition, then, otherwise) => {
                self.choice_interval(condition, [then, otherwise], budget)?
            }
            Comma(_, value) | Assign(_, value) | Statements(_, Some(value)) => {
                self.interval_within(value, budget)?
            }
            Call(callee, _)
                if matches!(
                    self.library_name(callee),
                    Some(b"abs" | b"labs" | b"llabs" | b"imaxabs")
                ) =>
            {
                ValueInterval::up_to(all.high)
            }
            Call(callee, arguments) if self.library_name(callee) == Some(b"strlen") => {
                let text = self.unit[arguments]
                    .first()
                    .and_then(|&string| self.literal_text(string));
                text.map_or(all, |text| ValueInterval::up_to(text.len() as i128))
            }
            // A second argument may be any result.
            Builtin(builtin, arguments)
                if counts_bits(builtin)
                    && let [counted] = self.unit[arguments] =>
            {
                let width = self
                    .types()
                    .width(self.ty(counted))
                    .map_or(0, |width| width.bits);
                ValueInterval::up_to(width.max(127).into())
            }
            // The saved operand of `a ?: b`.
            Local(local) if self.unit[local].name.is_none() => return None,
            // GCC knows the value of a `const` variable when it optimizes.
            Local(_) | Global(_) => match constant::required(&self.unit, expr) {
                Some(ConstantValue::Int(value)) => ValueInterval::only(value),
                _ => all,
            },
            _ => all,
        };
        Some(values.wrapped(all))
    }

    /// In the idioms for a minimum, a maximum and a magnitude, the condition bounds an arm.
    fn choice_interval(
        &self,
        condition: ExprId,
        arms: [ExprId; 2],
        budget: &mut NodeBudget,
    ) -> Option<ValueInterval> {
        if let Some(truth) = self.known_integer(condition) {
            return self.interval_within(arms[usize::from(truth == 0)], budget);
        }
        let then = self.interval_within(arms[0], budget)?;
        let otherwise = self.interval_within(arms[1], budget)?;
        let both = then.join(otherwise);
        let (lesser, greater) = match self.unit[condition].kind {
            ExprKind::Binary(BinaryOp::Lt | BinaryOp::Le, left, right) => (left, right),
            ExprKind::Binary(BinaryOp::Gt | BinaryOp::Ge, left, right) => (right, left),
            _ => return Some(both),
        };
        let is_negation = |arm: ExprId, of: ExprId| match self.unit[arm].kind {
            ExprKind::Unary(UnaryOp::Negate, operand) => self.same_expression(operand, of),
            _ => false,
        };
        let is_magnitude = is_negation(arms[0], lesser) && self.known_integer(greater) == Some(0)
            || is_negation(arms[1], greater) && self.known_integer(lesser) == Some(0);
        let chooses = |first, second| {
            self.same_expression(arms[0], first) && self.same_expression(arms[1], second)
        };
        Some(if is_magnitude {
            ValueInterval::up_to(both.high.max(0))
        } else if chooses(lesser, greater) {
            then.corners(otherwise, i128::min)
        } else if chooses(greater, lesser) {
            then.corners(otherwise, i128::max)
        } else {
            both
        })
    }
}

fn counts_bits(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(
        builtin,
        LeadingZeros | TrailingZeros | LeadingSignBits | FirstSet | PopCount | Parity
    )
}
