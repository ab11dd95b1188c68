//! Computations of several scalar instructions that vectors do in one.
//!
//! ```text
//! a < b ? a : b                         minimum
//! (a + b + 1) >> 1                      average, of bytes or shorts
//! (a * b) >> 16                         the high half of a product of shorts
//! a - b < 0 ? b - a : a - b             absolute difference
//! x < 0 ? 0 : x > 255 ? 255 : x         saturation, perhaps of a sum or a difference
//! ```

use super::body::LoopBody;
use super::ranges::LaneExtension::{self, Sign, Zero};
use super::ranges::{LoopRanges, int_lane, lane_holding};
use crate::loops::emit::{ONE, ZERO};
use limpide_ir::Type::{self, I8, I16, I32};
use limpide_ir::{BinaryOp, Cond, Inst, LaneOp, Operand, Select, UnaryOp};

#[derive(Clone, Copy)]
pub enum Idiom {
    Abs {
        lane: Type,
        value: Operand,
    },
    /// One operation on two values, whose result is then shifted right by `shift`.
    Binary {
        op: LaneOp,
        lane: Type,
        args: [Operand; 2],
        shift: i64,
    },
    /// A value is clamped to the range of `lane`, from lanes twice as wide.
    Saturate {
        op: LaneOp,
        lane: Type,
        value: Operand,
    },
}

impl Idiom {
    fn binary(op: LaneOp, lane: Type, args: [Operand; 2]) -> Idiom {
        Idiom::Binary {
            op,
            lane,
            args,
            shift: 0,
        }
    }

    /// The lanes of its result.
    pub fn lane(self) -> Type {
        match self {
            Idiom::Abs { lane, .. } | Idiom::Binary { lane, .. } | Idiom::Saturate { lane, .. } => {
                lane
            }
        }
    }
}

/// `value`, but at least `low` and at most `high`.
pub struct Clamp {
    pub value: Operand,
    pub low: i64,
    pub high: i64,
}

/// The minimum or maximum of its two arms, in their order, if that is what a select computes.
pub fn min_or_max(select: &Select) -> Option<LaneOp> {
    if let Some(limit) = as_limit(select).filter(|limit| limit.tested == limit.otherwise) {
        return Some(limit.op);
    }
    let test = [select.test, select.test.swapped()]
        .into_iter()
        .find(|test| test.left == select.then && test.right == select.otherwise)?;
    extreme_kept_by(test.cond)
}

/// What `a cond b ? a : b` is.
pub fn extreme_kept_by(cond: Cond) -> Option<LaneOp> {
    match cond.plain() {
        Cond::SLt | Cond::SLe | Cond::FLt => Some(LaneOp::Min),
        Cond::SGt | Cond::SGe | Cond::FGt => Some(LaneOp::Max),
        Cond::ULt | Cond::ULe => Some(LaneOp::UMin),
        Cond::UGt | Cond::UGe => Some(LaneOp::UMax),
        _ => None,
    }
}

/// A select that gives the constant `bound` where `tested` is beyond it, and `otherwise` where it is within.
struct SelectLimit {
    op: LaneOp,
    tested: Operand,
    bound: i64,
    otherwise: Operand,
}

fn as_limit(select: &Select) -> Option<SelectLimit> {
    let (test, bound, otherwise) = match (select.then, select.otherwise) {
        (Operand::Int(bound), other) => (select.test, bound, other),
        (other, Operand::Int(bound)) => (select.test.negated()?, bound, other),
        _ => return None,
    };
    // At the bound itself either arm will do, so the test may be off by one.
    let excess = i128::from(test.right.as_int()?) - i128::from(bound);
    let op = match (test.cond, excess) {
        (Cond::SGt, -1 | 0) | (Cond::SGe, 0 | 1) => LaneOp::Min,
        (Cond::SLt, 0 | 1) | (Cond::SLe, -1 | 0) => LaneOp::Max,
        _ => return None,
    };
    Some(SelectLimit {
        op,
        tested: test.left,
        bound,
        otherwise,
    })
}

pub fn as_clamp(body: &LoopBody, select: &Select) -> Option<Clamp> {
    let outer = as_limit(select)?;
    let Inst::Select(inner) = body.inst_of(outer.otherwise)? else {
        return None;
    };
    let inner = as_limit(inner).filter(|it| it.tested == it.otherwise && it.op != outer.op)?;
    let (low, high) = match outer.op {
        LaneOp::Max => (outer.bound, inner.bound),
        _ => (inner.bound, outer.bound),
    };
    let tests_the_same = [inner.tested, outer.otherwise].contains(&outer.tested);
    (tests_the_same && low < high).then_some(Clamp {
        value: inner.tested,
        low,
        high,
    })
}

/// The integer whose absolute value a select computes.
pub fn absolute_value(body: &LoopBody, select: &Select) -> Option<Operand> {
    let test = select.test;
    let is_opposite = |one: Operand, other: Operand| match body.inst_of(one) {
        Some(&Inst::Unary {
            op: UnaryOp::Neg,
            value,
            ..
        }) => value == other,
        _ => operands_of(body, one, BinaryOp::Sub).is_some_and(|[left, right]| {
            operands_of(body, other, BinaryOp::Sub) == Some([right, left])
        }),
    };
    let (if_negative, otherwise) = match (test.cond, test.right.as_int()?) {
        (Cond::SLt, 0 | 1) | (Cond::SLe, -1 | 0) => (select.then, select.otherwise),
        (Cond::SGt, -1 | 0) | (Cond::SGe, 0 | 1) => (select.otherwise, select.then),
        _ => return None,
    };
    (otherwise == test.left && is_opposite(if_negative, otherwise)).then_some(otherwise)
}

/// The operands of a value that the loop computes with this operator.
pub fn operands_of(body: &LoopBody, value: Operand, wanted: BinaryOp) -> Option<[Operand; 2]> {
    match *body.inst_of(value)? {
        Inst::Binary {
            op, left, right, ..
        } if op == wanted => Some([left, right]),
        _ => None,
    }
}

pub struct IdiomFinder<'a> {
    pub body: &'a LoopBody,
    pub ranges: &'a LoopRanges,
}

impl IdiomFinder<'_> {
    /// Users look only at the bits of `wanted`.
    pub fn find(&self, inst: &Inst, wanted: Type) -> Option<Idiom> {
        match *inst {
            Inst::Select(ref select) if select.test.ty.is_int() => self
                .absolute_difference(select)
                .or_else(|| self.saturation(select))
                .or_else(|| self.abs(select)),
            Inst::Binary {
                op: op @ (BinaryOp::UShr | BinaryOp::SShr),
                ty: I32,
                left,
                right: Operand::Int(count),
                ..
            } => match count {
                1 => self.average(left),
                16..32 => self.high_product(op, left, count - 16, wanted),
                _ => None,
            },
            _ => None,
        }
    }

    fn both_fit(&self, args: [Operand; 2], lane: Type, extension: LaneExtension) -> bool {
        args.iter()
            .all(|&arg| self.ranges.fits(arg, lane, extension))
    }

    /// Bytes or shorts, if both values are such and have no sign.
    fn unsigned_lane(&self, args: [Operand; 2]) -> Option<Type> {
        [I8, I16]
            .into_iter()
            .find(|&lane| self.both_fit(args, lane, Zero))
    }

    fn average(&self, sum: Operand) -> Option<Idiom> {
        let [left, right] = operands_of(self.body, sum, BinaryOp::Add)?;
        for (inner, third) in [(left, right), (right, left)] {
            let args = match (operands_of(self.body, inner, BinaryOp::Add), third) {
                (Some(args), ONE) => args,
                (Some([first, ONE]), _) => [first, third],
                _ => continue,
            };
            return Some(Idiom::binary(
                LaneOp::Average,
                self.unsigned_lane(args)?,
                args,
            ));
        }
        None
    }

    fn high_product(
        &self,
        shift_op: BinaryOp,
        product: Operand,
        shift: i64,
        wanted: Type,
    ) -> Option<Idiom> {
        let args = operands_of(self.body, product, BinaryOp::Mul)?;
        // The two shifts differ only above the low half, and not at all for a product that is not negative.
        let is_either = self.ranges.of(product).is_nonnegative() || (shift == 0 && wanted <= I16);
        let op = if self.both_fit(args, I16, Sign) && (shift_op == BinaryOp::SShr || is_either) {
            LaneOp::MulHigh
        } else if self.both_fit(args, I16, Zero) && (shift_op == BinaryOp::UShr || is_either) {
            LaneOp::UMulHigh
        } else {
            return None;
        };
        Some(Idiom::Binary {
            op,
            lane: I16,
            args,
            shift,
        })
    }

    fn abs(&self, select: &Select) -> Option<Idiom> {
        let value = absolute_value(self.body, select)?;
        let range = self.ranges.of(value);
        let lane = lane_holding(range);
        (!range.is_nonnegative()).then_some(Idiom::Abs { lane, value })
    }

    fn absolute_difference(&self, select: &Select) -> Option<Idiom> {
        let args = match absolute_value(self.body, select) {
            Some(difference) => operands_of(self.body, difference, BinaryOp::Sub)?,
            None => {
                // `a > b ? a - b : b - a`
                let [a, b] = operands_of(self.body, select.then, BinaryOp::Sub)?;
                let tests = [select.test, select.test.swapped()];
                let test = tests.into_iter().find(|it| [it.left, it.right] == [a, b])?;
                let is_greater = matches!(extreme_kept_by(test.cond)?, LaneOp::Max | LaneOp::UMax);
                operands_of(self.body, select.otherwise, BinaryOp::Sub)
                    .filter(|&args| is_greater && args == [b, a])?
            }
        };
        Some(Idiom::binary(
            LaneOp::UAbsDifference,
            self.unsigned_lane(args)?,
            args,
        ))
    }

    fn saturation(&self, select: &Select) -> Option<Idiom> {
        let clamp = as_clamp(self.body, select).or_else(|| self.as_half_clamp(select))?;
        let kinds = [(I8, Zero), (I8, Sign), (I16, Zero), (I16, Sign)];
        let (lane, extension) = kinds.into_iter().find(|&(lane, extension)| {
            let range = extension.range(lane);
            range.min == clamp.low && range.max == clamp.high
        })?;
        let [add, sub, narrow] = match extension {
            Sign => [
                LaneOp::AddSaturated,
                LaneOp::SubSaturated,
                LaneOp::NarrowSaturated,
            ],
            Zero => [
                LaneOp::UAddSaturated,
                LaneOp::USubSaturated,
                LaneOp::UNarrowSaturated,
            ],
        };
        for (scalar, op) in [(BinaryOp::Add, add), (BinaryOp::Sub, sub)] {
            if let Some(args) = operands_of(self.body, clamp.value, scalar)
                && self.both_fit(args, lane, extension)
            {
                return Some(Idiom::binary(op, lane, args));
            }
        }
        // From 32 bits to 8 takes two steps, of which the first keeps the sign.
        let source = lane_holding(self.ranges.of(clamp.value));
        let is_wider = source >= int_lane(2 * lane.bytes());
        (is_wider && self.ranges.fits(clamp.value, I32, Sign)).then_some(Idiom::Saturate {
            op: narrow,
            lane,
            value: clamp.value,
        })
    }

    /// A minimum or maximum, where the value cannot go beyond a byte or a short on the other side.
    fn as_half_clamp(&self, select: &Select) -> Option<Clamp> {
        let limit = as_limit(select).filter(|limit| limit.tested == limit.otherwise)?;
        let range = self.ranges.of(limit.tested);
        let high = match limit.op {
            LaneOp::Min if range.is_nonnegative() => limit.bound,
            LaneOp::Max if Operand::Int(limit.bound) == ZERO => {
                [0xff, 0xffff].into_iter().find(|&high| range.max <= high)?
            }
            _ => return None,
        };
        Some(Clamp {
            value: limit.tested,
            low: 0,
            high,
        })
    }
}
