//! How two integers may compare, and so whether one test decides another.
//!
//! Two integers compare in one of five ways: they are equal, or they are in either signed order together with either
//! unsigned one. A condition holds in some of those ways. `a < b` implies `a != b`, because the ways of the first are
//! among those of the second, and it refutes `a == b`, because they share none.

use crate::Range;
use limpide_ir::{Cond, Operand, Test, Type};

/// A set of the five ways, a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relation(u8);

const EQUAL: u8 = 1 << 0;
/// The first word is the signed order, and the second the unsigned: -1 is less than 0 but above it.
const LESS_BELOW: u8 = 1 << 1;
const LESS_ABOVE: u8 = 1 << 2;
const GREATER_BELOW: u8 = 1 << 3;
const GREATER_ABOVE: u8 = 1 << 4;

const LESS: u8 = LESS_BELOW | LESS_ABOVE;
const GREATER: u8 = GREATER_BELOW | GREATER_ABOVE;
const BELOW: u8 = LESS_BELOW | GREATER_BELOW;
const ABOVE: u8 = LESS_ABOVE | GREATER_ABOVE;

impl Relation {
    pub const ANY: Relation = Relation(EQUAL | LESS | GREATER);

    /// The ways in which an integer condition holds.
    pub fn of(cond: Cond) -> Option<Relation> {
        Some(Relation(match cond {
            Cond::Eq => EQUAL,
            Cond::Ne => LESS | GREATER,
            Cond::SLt => LESS,
            Cond::SLe => LESS | EQUAL,
            Cond::SGt => GREATER,
            Cond::SGe => GREATER | EQUAL,
            Cond::ULt => BELOW,
            Cond::ULe => BELOW | EQUAL,
            Cond::UGt => ABOVE,
            Cond::UGe => ABOVE | EQUAL,
            _ => return None,
        }))
    }

    /// The ways that two ranges allow.
    #[inline]
    pub fn between(left: Range, right: Range, ty: Type) -> Relation {
        let mut ways = Relation::ANY.0;
        let are_disjoint = left.max < right.min || right.max < left.min;
        let lacks_a_bit = right.constant().is_some() && right.bits & !left.bits != 0;
        if are_disjoint || lacks_a_bit {
            ways &= !EQUAL;
        }
        if left.min >= right.max {
            ways &= !LESS;
        }
        if left.max <= right.min {
            ways &= !GREATER;
        }
        if left.unsigned_min(ty) >= right.unsigned_max(ty) {
            ways &= !BELOW;
        }
        if left.unsigned_max(ty) <= right.unsigned_min(ty) {
            ways &= !ABOVE;
        }
        Relation(ways)
    }

    /// The ways that both allow.
    pub fn and(self, other: Relation) -> Relation {
        Relation(self.0 & other.0)
    }

    /// Whether a condition holds, if it is the same in every way that is left.
    #[inline]
    pub fn decides(self, cond: Cond) -> Option<bool> {
        let holding = self.and(Relation::of(cond)?);
        if holding.0 == 0 {
            Some(false)
        } else if holding == self {
            Some(true)
        } else {
            None
        }
    }
}

/// Whether `test` holds wherever `premise` does, or fails there.
pub fn implication(mut premise: Test, test: Test) -> Option<bool> {
    if premise.left != test.left {
        premise = premise.swapped();
    }
    if premise.left != test.left || premise.ty != test.ty || test.left == Operand::Undefined {
        return None;
    }
    if premise.right == test.right {
        return Relation::of(premise.cond)?.decides(test.cond);
    }
    // Both compare one value with a constant, as `x > 5` and `x > 3` do.
    let ty = test.ty;
    let premise_bound = Range::exactly(ty, premise.right.as_int()?);
    let test_bound = Range::exactly(ty, test.right.as_int()?);
    let range = Range::full(ty).given(premise.cond, premise_bound, ty);
    Relation::between(range, test_bound, ty).decides(test.cond)
}
