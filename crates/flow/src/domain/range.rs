//! Intervals of integers.

use super::{ObjectId, PathId};
use limpide_c::tree::BinaryOp;
use limpide_c::types::Integer;

/// An interval with more values than this keeps some, however many single ones the program rules out.
const WIDE: i128 = 64;

/// Which values of an interval really occur.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// Perhaps only one.
    Loose,
    /// Any may, but it goes with the value of something else.
    Derived,
    /// Any may, except for a few that tests have ruled out.
    Holes,
    /// Any may: it is an input, and the interval is all that the program has learnt of it.
    Exact,
    /// Both ends do, in turn, wherever a loop's body is on this path.
    Swept(PathId),
}

/// `strlen` of the string at the start of an object, plus a constant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct StringLength {
    pub string: ObjectId,
    pub plus: i8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
    pub precision: Precision,
    pub length: Option<StringLength>,
}

impl Interval {
    pub fn new(low: i128, high: i128) -> Interval {
        Interval {
            low,
            high,
            precision: Precision::Loose,
            length: None,
        }
    }

    pub fn exactly(value: i128) -> Interval {
        Interval::new(value, value)
    }

    /// All the values of a type of at most 64 bits.
    pub fn of(integer: Integer) -> Interval {
        let high = u64::MAX.unbounded_shr(u32::from(64 - integer.bits) + u32::from(integer.signed));
        let low = if integer.signed {
            -i128::from(high) - 1
        } else {
            0
        };
        Interval::new(low, high.into())
    }

    pub fn with(self, precision: Precision) -> Interval {
        Interval { precision, ..self }
    }

    pub fn constant(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn lies_in(self, other: Interval) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn hull(self, other: Interval) -> Interval {
        Interval::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// Whether some value of it is sure to be possible.
    pub fn is_inhabited(self) -> bool {
        match self.precision {
            Precision::Exact => true,
            Precision::Holes => self.high - self.low > WIDE,
            Precision::Loose | Precision::Derived | Precision::Swept(_) => false,
        }
    }

    /// The values after a conversion, which wraps.
    pub fn convert(self, to: Integer) -> Interval {
        let all = Interval::of(to);
        if self.lies_in(all) {
            return self;
        }
        let wrapped = Interval::new(to.wrap(self.low), to.wrap(self.high));
        let stays_whole = self.high.checked_sub(self.low) == Some(wrapped.high - wrapped.low);
        if stays_whole { wrapped } else { all }
    }

    /// The values that stand in the relation `op` to some value of `other`, or `None` if there are none.
    pub fn satisfying(self, op: BinaryOp, other: Interval) -> Option<Interval> {
        let mut range = self;
        match op {
            BinaryOp::Lt => range.high = self.high.min(other.high - 1),
            BinaryOp::Le => range.high = self.high.min(other.high),
            BinaryOp::Gt => range.low = self.low.max(other.low + 1),
            BinaryOp::Ge => range.low = self.low.max(other.low),
            BinaryOp::Eq => {
                range.low = self.low.max(other.low);
                range.high = self.high.min(other.high);
            }
            BinaryOp::Ne => match other.constant() {
                Some(value) if value == self.low => range.low += 1,
                Some(value) if value == self.high => range.high -= 1,
                _ if self.precision == Precision::Exact && other.lies_in(self) => {
                    range.precision = Precision::Holes;
                }
                _ => {}
            },
            _ => unreachable!("not a comparison"),
        }
        if other.constant().is_none() || matches!(self.precision, Precision::Swept(_)) {
            range.precision = Precision::Loose;
        }
        (range.low <= range.high).then_some(range)
    }

    /// The mathematical results of an arithmetic operation, if there is a rule for it.
    pub fn apply(self, op: BinaryOp, right: Interval) -> Option<Interval> {
        use BinaryOp::*;
        let constant = right.constant();
        if matches!(op, Add | Mul | BitAnd) && constant.is_none() && self.constant().is_some() {
            return right.apply(op, self);
        }
        let mut result = match (op, constant) {
            (Add, _) => Interval::new(self.low + right.low, self.high + right.high),
            (Sub, _) => Interval::new(self.low - right.high, self.high - right.low),
            (Mul, Some(factor)) => self.map(|value| value.checked_mul(factor))?,
            (Div, Some(divisor)) => self.map(|value| value.checked_div(divisor))?,
            (Shl, Some(count @ 0..63)) => self.map(|value| Some(value << count))?,
            (Shr, Some(count @ 0..64)) => self.map(|value| Some(value >> count))?,
            (_, Some(right)) => return self.apply_bounding(op, right),
            _ => return None,
        };
        result.precision = match (self.constant(), constant) {
            (None, Some(_)) => self.precision.derived(),
            (Some(_), None) => right.precision.derived(),
            _ => Precision::Loose,
        };
        result.length = self.length.and_then(|length| {
            let added = match (op, i8::try_from(constant?).ok()?) {
                (Add, added) => added,
                (Sub, taken) => taken.checked_neg()?,
                (Mul, 1) => 0,
                _ => return None,
            };
            let plus = length.plus.checked_add(added)?;
            Some(StringLength { plus, ..length })
        });
        Some(result)
    }

    /// The image under a monotonic function.
    fn map(self, function: impl Fn(i128) -> Option<i128>) -> Option<Interval> {
        let first = function(self.low)?;
        let last = function(self.high)?;
        Some(Interval::new(first.min(last), first.max(last)))
    }

    /// The operations that are not monotonic, with a constant on the right.
    fn apply_bounding(self, op: BinaryOp, right: i128) -> Option<Interval> {
        use BinaryOp::*;
        let range = match (op, self.constant()) {
            (Rem, Some(left)) => return left.checked_rem(right).map(Interval::exactly),
            (BitAnd, Some(left)) => return Some(Interval::exactly(left & right)),
            (BitOr, Some(left)) => return Some(Interval::exactly(left | right)),
            (BitXor, Some(left)) => return Some(Interval::exactly(left ^ right)),
            (Rem, None) if right > 0 => {
                Interval::new(self.low.clamp(1 - right, 0), self.high.clamp(0, right - 1))
            }
            (BitAnd, None) if right >= 0 => Interval::new(0, right),
            _ => return None,
        };
        let covers_all = self.precision == Precision::Exact && self.high - self.low > right;
        Some(if covers_all {
            range.with(Precision::Derived)
        } else {
            range
        })
    }
}

impl Precision {
    /// That of a monotonic function of the value.
    pub fn derived(self) -> Precision {
        match self {
            Precision::Exact | Precision::Holes => Precision::Derived,
            other => other,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn small_ranges() -> Vec<Interval> {
        let ends = -5..=5;
        ends.flat_map(|low| (low..=5).map(move |high| Interval::new(low, high)))
            .collect()
    }

    #[test]
    fn arithmetic_covers_every_result() {
        type Reference = fn(i128, i128) -> Option<i128>;
        let operations: [(BinaryOp, Reference); 6] = [
            (BinaryOp::Add, i128::checked_add),
            (BinaryOp::Sub, i128::checked_sub),
            (BinaryOp::Mul, i128::checked_mul),
            (BinaryOp::Div, i128::checked_div),
            (BinaryOp::Rem, i128::checked_rem),
            (BinaryOp::BitAnd, |a, b| Some(a & b)),
        ];
        for (op, reference) in operations {
            for left in small_ranges() {
                for right in small_ranges() {
                    let Some(range) = left.apply(op, right) else {
                        continue;
                    };
                    for a in left.low..=left.high {
                        let mut results = (right.low..=right.high).filter_map(|b| reference(a, b));
                        assert!(
                            results.all(|result| Interval::exactly(result).lies_in(range)),
                            "{op:?}"
                        );
                    }
                }
            }
        }
    }

    #[test]
    fn a_conversion_that_splits_an_interval_gives_the_whole_type() {
        let byte = Integer {
            bits: 8,
            signed: false,
        };
        assert!(Interval::new(-2, -1).convert(byte) == Interval::new(254, 255));
        assert!(Interval::new(-1, 1).convert(byte) == Interval::of(byte));
    }
}
