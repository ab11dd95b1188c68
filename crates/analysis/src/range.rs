//! What is known of an integer: signed bounds, and which bits may be set. Each half sharpens the other.

use limpide_ir::{BinaryOp, Cond, Conversion, Inst, Operand, Test, Type, UnaryOp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub min: i64,
    pub max: i64,
    /// The bits that may be one, among those of the type.
    pub bits: u64,
}

/// All bits up to the highest that is set.
fn smear(value: u64) -> u64 {
    u64::MAX.checked_shr(value.leading_zeros()).unwrap_or(0)
}

/// The `count` lowest bits.
fn low_bits(count: u32) -> u64 {
    1u64.checked_shl(count).map_or(u64::MAX, |bit| bit - 1)
}

impl Range {
    /// Any value of the type. Nothing is ever learnt about one that is not an integer.
    #[inline]
    pub fn full(ty: Type) -> Range {
        let unused = 64u32.saturating_sub(ty.bits());
        Range {
            min: i64::MIN >> unused,
            max: i64::MAX >> unused,
            bits: u64::MAX >> unused,
        }
    }

    #[inline]
    pub fn exactly(ty: Type, value: i64) -> Range {
        Range {
            min: value,
            max: value,
            bits: ty.unsigned(value),
        }
    }

    /// The values of `narrow`, extended to `ty`.
    pub fn extended(narrow: Type, signed: bool, ty: Type) -> Range {
        match Range::full(narrow) {
            _ if narrow >= ty => Range::full(ty),
            range if signed => Range {
                bits: Range::full(ty).bits,
                ..range
            },
            Range { bits, .. } => Range {
                min: 0,
                max: bits as i64,
                bits,
            },
        }
    }

    /// Bounds that do not fit the type have wrapped, and say nothing.
    #[inline]
    fn new(ty: Type, min: i128, max: i128, bits: u64) -> Range {
        let full = Range::full(ty);
        let fits = min >= full.min.into() && max <= full.max.into();
        let (mut min, mut max) = if fits {
            (min as i64, max as i64)
        } else {
            (full.min, full.max)
        };
        let mut bits = bits & full.bits;
        if bits <= full.max as u64 {
            (min, max) = (min.max(0), max.min(bits as i64));
        }
        if min >= 0 {
            bits &= smear(max as u64);
        }
        // Only code that cannot run has no value at all.
        if min > max {
            full
        } else {
            Range { min, max, bits }
        }
    }

    fn of_bits(ty: Type, bits: u64) -> Range {
        Range::new(ty, i128::MIN, i128::MAX, bits)
    }

    #[inline]
    pub fn constant(self) -> Option<i64> {
        (self.min == self.max).then_some(self.min)
    }

    #[inline]
    pub fn is_nonnegative(self) -> bool {
        self.min >= 0
    }

    pub fn is_within(self, outer: Range) -> bool {
        outer.min <= self.min && self.max <= outer.max
    }

    pub fn contains(self, value: i64) -> bool {
        (self.min..=self.max).contains(&value)
    }

    pub fn union(self, other: Range) -> Range {
        Range {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            bits: self.bits | other.bits,
        }
    }

    /// The least and greatest value, read as unsigned.
    pub fn unsigned(self, ty: Type) -> (u64, u64) {
        if self.min >= 0 || self.max < 0 {
            (ty.unsigned(self.min), ty.unsigned(self.max))
        } else {
            (0, self.bits)
        }
    }

    /// The range of an instruction's integer result of type `ty`. `known` gives those of its operands.
    #[inline]
    pub fn of_inst(inst: &Inst, ty: Type, known: impl Fn(Operand, Type) -> Range) -> Range {
        match *inst {
            Inst::Copy { value, .. } => known(value, ty),
            Inst::Binary {
                op,
                left,
                right,
                no_overflow,
                ..
            } => Range::of_binary(op, ty, known(left, ty), known(right, ty), no_overflow),
            Inst::Unary {
                op: UnaryOp::CountOnes,
                ..
            } => Range::new(ty, 0, ty.bits().into(), u64::MAX),
            Inst::Unary {
                op: UnaryOp::Neg,
                value,
                ..
            } => Range::of_binary(
                BinaryOp::Sub,
                ty,
                Range::exactly(ty, 0),
                known(value, ty),
                false,
            ),
            Inst::Convert {
                op: op @ (Conversion::SignExtend | Conversion::ZeroExtend),
                from,
                value,
                ..
            } => known(value, Type::I64).extend(from, op == Conversion::SignExtend, ty),
            Inst::Convert {
                op: Conversion::Truncate,
                from,
                value,
                ..
            } => {
                let Range { min, max, bits } = known(value, from);
                Range::new(ty, min.into(), max.into(), bits)
            }
            Inst::Convert { op, value, .. } if op.changes_provenance() => known(value, ty),
            Inst::Compare { .. } => Range {
                min: 0,
                max: 1,
                bits: 1,
            },
            Inst::Select(ref select) => known(select.then, ty).union(known(select.otherwise, ty)),
            Inst::Load { access, .. } => Range::extended(access.ty, access.signed, ty),
            _ => Range::full(ty),
        }
    }

    fn extend(self, from: Type, signed: bool, to: Type) -> Range {
        let (whole, low) = (Range::extended(from, signed, to), Range::full(from).bits);
        let Range { min, max, .. } = if self.is_within(whole) { self } else { whole };
        let may_be_negative = signed && self.bits >> (from.bits() - 1) & 1 != 0;
        Range::new(
            to,
            min.into(),
            max.into(),
            if may_be_negative {
                self.bits | !low
            } else {
                self.bits & low
            },
        )
    }

    pub fn of_binary(
        op: BinaryOp,
        ty: Type,
        left: Range,
        right: Range,
        no_overflow: bool,
    ) -> Range {
        use BinaryOp::*;
        let full = Range::full(ty);
        let (a_min, a_max) = (i128::from(left.min), i128::from(left.max));
        let (b_min, b_max) = (i128::from(right.min), i128::from(right.max));
        let (a_zeros, b_zeros) = (left.bits.trailing_zeros(), right.bits.trailing_zeros());
        let arithmetic = |min: i128, max: i128, zeros: u32| match no_overflow {
            true => Range::new(
                ty,
                min.max(full.min.into()),
                max.min(full.max.into()),
                !low_bits(zeros),
            ),
            false => Range::new(ty, min, max, !low_bits(zeros)),
        };
        let count = right.constant().map(|count| count as u32 & (ty.bits() - 1));
        let ((_, a_limit), (b_least, b_limit)) = (left.unsigned(ty), right.unsigned(ty));
        match (op, count) {
            (Add, _) => arithmetic(a_min + b_min, a_max + b_max, a_zeros.min(b_zeros)),
            (Sub, _) => arithmetic(a_min - b_max, a_max - b_min, a_zeros.min(b_zeros)),
            (Mul, _) => {
                let [p, q, r, s] = [a_min * b_min, a_min * b_max, a_max * b_min, a_max * b_max];
                arithmetic(
                    p.min(q).min(r).min(s),
                    p.max(q).max(r).max(s),
                    a_zeros + b_zeros,
                )
            }
            (And, _) => Range::new(ty, 0, a_limit.min(b_limit).into(), left.bits & right.bits),
            (Or | Xor, _) => Range::of_bits(ty, left.bits | right.bits),
            (Shl, Some(count)) => {
                Range::new(ty, a_min << count, a_max << count, left.bits << count)
            }
            (Shl, None) => Range::of_bits(ty, !low_bits(a_zeros)),
            (UShr, Some(count)) => Range::new(ty, 0, (a_limit >> count).into(), left.bits >> count),
            (UShr, None) => Range::new(ty, 0, a_limit.into(), u64::MAX),
            (SShr, Some(count)) => Range::new(
                ty,
                a_min >> count,
                a_max >> count,
                (ty.signed(left.bits as i64) >> count) as u64,
            ),
            (SShr, None) => Range::new(ty, a_min.min(0), a_max.max(0), u64::MAX),
            (UDiv, _) => Range::new(ty, 0, (a_limit / b_least.max(1)).into(), u64::MAX),
            (URem, _) => Range::new(ty, 0, a_limit.min(b_limit.wrapping_sub(1)).into(), u64::MAX),
            (SDiv, _) if b_min > 0 => {
                Range::new(ty, a_min.min(0) / b_min, a_max.max(0) / b_min, u64::MAX)
            }
            (SRem, _) if b_min > 0 => Range::new(
                ty,
                a_min.min(0).max(1 - b_max),
                a_max.max(0).min(b_max - 1),
                u64::MAX,
            ),
            _ => full,
        }
    }

    /// What remains of this range where `self cond other` holds.
    pub fn given(self, cond: Cond, other: Range, ty: Type) -> Range {
        use Cond::*;
        let (min, max, low, high) = (
            i128::from(self.min),
            i128::from(self.max),
            i128::from(other.min),
            i128::from(other.max),
        );
        let (min, max) = match cond {
            Eq => (min.max(low), max.min(high)),
            Ne if low == high => (min + i128::from(min == low), max - i128::from(max == low)),
            SLt => (min, max.min(high - 1)),
            SLe => (min, max.min(high)),
            SGt => (min.max(low + 1), max),
            SGe => (min.max(low), max),
            ULt if low >= 0 => (min.max(0), max.min(high - 1)),
            ULe if low >= 0 => (min.max(0), max.min(high)),
            UGt if min >= 0 => (min.max(low.max(0) + 1), max),
            UGe if min >= 0 => (min.max(low), max),
            _ => return self,
        };
        if min > max {
            self
        } else {
            Range::new(ty, min, max, self.bits)
        }
    }
}

/// The ways in which two integers may compare: equal, or in either signed order together with either unsigned one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relation(u8);

impl Relation {
    const EQUAL: u8 = 0b00001;
    const SIGNED_LESS: u8 = 0b00110;
    const SIGNED_GREATER: u8 = 0b11000;
    const UNSIGNED_LESS: u8 = 0b01010;
    const UNSIGNED_GREATER: u8 = 0b10100;
    pub const ANY: Relation = Relation(0b11111);

    /// Those in which an integer condition holds.
    pub fn of(cond: Cond) -> Option<Relation> {
        Some(Relation(match cond {
            Cond::Eq => Self::EQUAL,
            Cond::Ne => Self::SIGNED_LESS | Self::SIGNED_GREATER,
            Cond::SLt => Self::SIGNED_LESS,
            Cond::SLe => Self::SIGNED_LESS | Self::EQUAL,
            Cond::SGt => Self::SIGNED_GREATER,
            Cond::SGe => Self::SIGNED_GREATER | Self::EQUAL,
            Cond::ULt => Self::UNSIGNED_LESS,
            Cond::ULe => Self::UNSIGNED_LESS | Self::EQUAL,
            Cond::UGt => Self::UNSIGNED_GREATER,
            Cond::UGe => Self::UNSIGNED_GREATER | Self::EQUAL,
            _ => return None,
        }))
    }

    /// Those that two ranges allow.
    #[inline]
    pub fn between(left: Range, right: Range, ty: Type) -> Relation {
        let ((a_least, a_limit), (b_least, b_limit)) = (left.unsigned(ty), right.unsigned(ty));
        let has_stray_bits = right.constant().is_some() && right.bits & !left.bits != 0;
        let ruled_out = [
            (
                left.max < right.min || right.max < left.min || has_stray_bits,
                Self::EQUAL,
            ),
            (left.min >= right.max, Self::SIGNED_LESS),
            (left.max <= right.min, Self::SIGNED_GREATER),
            (a_least >= b_limit, Self::UNSIGNED_LESS),
            (a_limit <= b_least, Self::UNSIGNED_GREATER),
        ];
        Relation(ruled_out.iter().fold(
            Self::ANY.0,
            |rest, &(out, ways)| if out { rest & !ways } else { rest },
        ))
    }

    pub fn and(self, other: Relation) -> Relation {
        Relation(self.0 & other.0)
    }

    /// Whether a condition holds, if it is the same in every way that is left.
    #[inline]
    pub fn decides(self, cond: Cond) -> Option<bool> {
        match self.0 & Relation::of(cond)?.0 {
            0 => Some(false),
            holding => (holding == self.0).then_some(true),
        }
    }
}

/// Whether `test` holds wherever `premise` does, or fails there.
pub fn implication(premise: Test, test: Test) -> Option<bool> {
    let premise = if premise.left == test.left {
        premise
    } else {
        premise.swapped()
    };
    if premise.left != test.left || premise.ty != test.ty || test.left == Operand::Undefined {
        return None;
    }
    if premise.right == test.right {
        return Relation::of(premise.cond)?.decides(test.cond);
    }
    let exactly = |operand: Operand| Some(Range::exactly(test.ty, operand.as_int()?));
    let range = Range::full(test.ty).given(premise.cond, exactly(premise.right)?, test.ty);
    Relation::between(range, exactly(test.right)?, test.ty).decides(test.cond)
}
