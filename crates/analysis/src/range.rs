//! Value range analysis: what is known of an integer, as signed bounds and as the bits that may be set.
//!
//! Each half sharpens the other. The rules here give the range of a result from those of its operands, in constant
//! time; the pass that asks keeps the ranges of variables.
//!
//! ```text
//!                       min    max    bits
//! x = load.u8 p         0      255    0x0ff
//! y = x << 2            0      1020   0x3fc
//! z = y & 0x30f         0      780    0x30c      the bits give the maximum
//! ```

use limpide_ir::{BinaryOp, Cond, Conversion, Inst, Operand, Type, UnaryOp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub min: i64,
    pub max: i64,
    /// The bits that may be one, among those of the type.
    pub bits: u64,
}

/// For [`Range::new`], when nothing is known of the bits.
const ANY_BITS: u64 = u64::MAX;

/// That of each of [`Type::ALL`].
static FULL_RANGES: [Range; Type::ALL.len()] = {
    let mut ranges = [Range::of_width(64); Type::ALL.len()];
    ranges[Type::I8 as usize] = Range::of_width(8);
    ranges[Type::I16 as usize] = Range::of_width(16);
    ranges[Type::I32 as usize] = Range::of_width(32);
    ranges[Type::F32 as usize] = Range::of_width(32);
    ranges
};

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
        FULL_RANGES[ty as usize]
    }

    const fn of_width(bits: u32) -> Range {
        let unused = 64 - bits;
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
    #[inline]
    pub fn extended(narrow: Type, signed: bool, ty: Type) -> Range {
        if narrow.bits() >= ty.bits() {
            return Range::full(ty);
        }
        let range = Range::full(narrow);
        if signed {
            let bits = Range::full(ty).bits;
            Range { bits, ..range }
        } else {
            let max = range.bits as i64;
            Range {
                min: 0,
                max,
                ..range
            }
        }
    }

    /// Takes bounds that were computed exactly, and makes them and the bits agree.
    #[inline]
    fn new(ty: Type, min: i128, max: i128, bits: u64) -> Range {
        let full = Range::full(ty);
        let mut range = full;
        range.bits &= bits;
        // Bounds that do not fit the type have wrapped, and say nothing.
        if min >= full.min.into() && max <= full.max.into() {
            range.min = min as i64;
            range.max = max as i64;
        }
        let is_sign_clear = range.bits <= full.max as u64;
        if is_sign_clear {
            range.min = range.min.max(0);
            range.max = range.max.min(range.bits as i64);
        }
        if range.min >= 0 {
            range.bits &= smear(range.max as u64);
        }
        // Only code that cannot run has no value at all.
        if range.min > range.max { full } else { range }
    }

    fn of_bits(ty: Type, bits: u64) -> Range {
        Range::new(ty, i128::MIN, i128::MAX, bits)
    }

    /// From zero to an unsigned limit.
    #[inline]
    fn up_to(ty: Type, limit: u64, bits: u64) -> Range {
        Range::new(ty, 0, limit.into(), bits)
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

    /// Then the unsigned order of its values is not the signed one.
    #[inline]
    fn has_both_signs(self) -> bool {
        self.min < 0 && self.max >= 0
    }

    /// The least value, read as unsigned.
    #[inline]
    pub fn unsigned_min(self, ty: Type) -> u64 {
        if self.has_both_signs() {
            0
        } else {
            ty.unsigned(self.min)
        }
    }

    /// The greatest value, read as unsigned.
    #[inline]
    pub fn unsigned_max(self, ty: Type) -> u64 {
        if self.has_both_signs() {
            self.bits
        } else {
            ty.unsigned(self.max)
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
            } => Range::up_to(ty, ty.bits().into(), ANY_BITS),
            Inst::Unary {
                op: UnaryOp::Neg,
                value,
                ..
            } => {
                let zero = Range::exactly(ty, 0);
                Range::of_binary(BinaryOp::Sub, ty, zero, known(value, ty), false)
            }
            Inst::Convert {
                op: op @ (Conversion::SignExtend | Conversion::ZeroExtend),
                from,
                value,
                ..
            } => known(value, Type::I64).extend(op, from, ty),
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

    /// The range after the low `from` bits are extended.
    fn extend(self, op: Conversion, from: Type, to: Type) -> Range {
        let signed = op == Conversion::SignExtend;
        let whole = Range::extended(from, signed, to);
        let bounds = if self.is_within(whole) { self } else { whole };
        let low = Range::full(from).bits;
        let sign_bit = 1 << (from.bits() - 1);
        let bits = if signed && self.bits & sign_bit != 0 {
            self.bits | !low
        } else {
            self.bits & low
        };
        Range::new(to, bounds.min.into(), bounds.max.into(), bits)
    }

    /// The range of `a op b`.
    pub fn of_binary(op: BinaryOp, ty: Type, a: Range, b: Range, no_overflow: bool) -> Range {
        use BinaryOp::*;
        let full = Range::full(ty);
        let a_min = i128::from(a.min);
        let a_max = i128::from(a.max);
        let b_min = i128::from(b.min);
        let b_max = i128::from(b.max);
        // The low bits that are known to be zero.
        let a_zeros = a.bits.trailing_zeros();
        let b_zeros = b.bits.trailing_zeros();
        let arithmetic = |mut min: i128, mut max: i128, zeros: u32| {
            if no_overflow {
                min = min.max(full.min.into());
                max = max.min(full.max.into());
            }
            Range::new(ty, min, max, !low_bits(zeros))
        };
        let a_limit = a.unsigned_max(ty);
        let b_limit = b.unsigned_max(ty);
        let shift_count = b.constant().map(|count| count as u32 & (ty.bits() - 1));
        match (op, shift_count) {
            (Add, _) => arithmetic(a_min + b_min, a_max + b_max, a_zeros.min(b_zeros)),
            (Sub, _) => arithmetic(a_min - b_max, a_max - b_min, a_zeros.min(b_zeros)),
            (Mul, _) => {
                // The extremes are among the products of the bounds.
                let [p, q, r, s] = [a_min * b_min, a_min * b_max, a_max * b_min, a_max * b_max];
                let min = p.min(q).min(r).min(s);
                let max = p.max(q).max(r).max(s);
                arithmetic(min, max, a_zeros + b_zeros)
            }
            (And, _) => Range::up_to(ty, a_limit.min(b_limit), a.bits & b.bits),
            (Or | Xor, _) => Range::of_bits(ty, a.bits | b.bits),
            (Shl, Some(count)) => Range::new(ty, a_min << count, a_max << count, a.bits << count),
            (Shl, None) => Range::of_bits(ty, !low_bits(a_zeros)),
            (UShr, Some(count)) => Range::up_to(ty, a_limit >> count, a.bits >> count),
            (UShr, None) => Range::up_to(ty, a_limit, ANY_BITS),
            (SShr, Some(count)) => {
                let bits = ty.signed(a.bits as i64) >> count;
                Range::new(ty, a_min >> count, a_max >> count, bits as u64)
            }
            (SShr, None) => Range::new(ty, a_min.min(0), a_max.max(0), ANY_BITS),
            (UDiv, _) => Range::up_to(ty, a_limit / b.unsigned_min(ty).max(1), ANY_BITS),
            (URem, _) => Range::up_to(ty, a_limit.min(b_limit.wrapping_sub(1)), ANY_BITS),
            (SDiv, _) if b_min > 0 => {
                Range::new(ty, a_min.min(0) / b_min, a_max.max(0) / b_min, ANY_BITS)
            }
            (SRem, _) if b_min > 0 => {
                // It has the sign of the dividend, and is nearer to zero than the divisor.
                let min = a_min.min(0).max(1 - b_max);
                let max = a_max.max(0).min(b_max - 1);
                Range::new(ty, min, max, ANY_BITS)
            }
            _ => full,
        }
    }

    /// What remains of this range where `self cond other` holds.
    pub fn given(self, cond: Cond, other: Range, ty: Type) -> Range {
        use Cond::*;
        let mut min = i128::from(self.min);
        let mut max = i128::from(self.max);
        let low = i128::from(other.min);
        let high = i128::from(other.max);
        match cond {
            Eq => {
                min = min.max(low);
                max = max.min(high);
            }
            // An interval can lose only its ends.
            Ne if low == high => {
                min += i128::from(min == low);
                max -= i128::from(max == low);
            }
            SLt => max = max.min(high - 1),
            SLe => max = max.min(high),
            SGt => min = min.max(low + 1),
            SGe => min = min.max(low),
            // What is below a number that is not negative is not negative either.
            ULt | ULe if low >= 0 => {
                min = min.max(0);
                max = max.min(if cond == ULt { high - 1 } else { high });
            }
            UGt if min >= 0 => min = min.max(low.max(0) + 1),
            UGe if min >= 0 => min = min.max(low),
            _ => return self,
        }
        if min > max {
            self
        } else {
            Range::new(ty, min, max, self.bits)
        }
    }
}
