//! Ordering the operands of commutative operators, so that each side makes a good pack.
//!
//! ```text
//! a[0] * k,  k * a[1]       →       {a[0], a[1]} * {k, k}
//! ```
//!
//! Each lane takes the order in which its operands are most like those of the lane before. Likeness looks a few levels
//! up, as in Porpodas, Rocha and Góes, *Look-ahead SLP* (2018).

use super::graph::Scalars;
use super::packs::Packer;
use limpide_ir::{BinaryOp, Inst, Operand};
use std::mem::discriminant;

const LOOK_AHEAD: u32 = 2;

// What two values gain by being in neighbouring lanes.
const NEIGHBOURING_LOADS: u32 = 6;
const SAME_VALUE: u32 = 5;
const NEARBY_LOADS: u32 = 3;
const NUMBERS: u32 = 3;
const SAME_OPERATION: u32 = 2;
const SAME_KIND: u32 = 1;

impl Packer<'_, '_> {
    pub(super) fn pair_operands(&self, ops: &[BinaryOp], sides: &mut [Scalars; 2]) {
        let [left, right] = sides;
        for lane in 1..ops.len() {
            let before = [left[lane - 1], right[lane - 1]];
            let kept = self.likeness_of_pairs(before, [left[lane], right[lane]], LOOK_AHEAD);
            let exchanged = self.likeness_of_pairs(before, [right[lane], left[lane]], LOOK_AHEAD);
            if exchanged <= kept {
                continue;
            }
            // If this lane subtracts, all those before it may be able to turn instead.
            if ops[lane].is_commutative() {
                std::mem::swap(&mut left[lane], &mut right[lane]);
            } else if ops[..lane].iter().all(|op| op.is_commutative()) {
                left[..lane].swap_with_slice(&mut right[..lane]);
            }
        }
    }

    fn likeness_of_pairs(&self, one: [Operand; 2], next: [Operand; 2], depth: u32) -> u32 {
        self.likeness(one[0], next[0], depth) + self.likeness(one[1], next[1], depth)
    }

    fn likeness(&self, one: Operand, next: Operand, depth: u32) -> u32 {
        if one == next {
            return SAME_VALUE;
        }
        if one.bits().is_some() && next.bits().is_some() {
            return NUMBERS;
        }
        let source = |value| self.facts.definitions.inst(self.func, value);
        let (Some(one), Some(next)) = (source(one), source(next)) else {
            return 0;
        };
        match (one, next) {
            (
                &Inst::Load {
                    address, access, ..
                },
                &Inst::Load { address: other, .. },
            ) => {
                let [address, other] = [address, other].map(|it| it.normalized());
                if address.displaced(access.ty.bytes().into()) == Some(other) {
                    NEIGHBOURING_LOADS
                } else if address.base == other.base {
                    NEARBY_LOADS
                } else {
                    SAME_KIND
                }
            }
            (&Inst::Convert { value, .. }, &Inst::Convert { value: other, .. }) if depth > 0 => {
                self.likeness(value, other, depth - 1)
            }
            (
                &Inst::Binary {
                    op, left, right, ..
                },
                &Inst::Binary {
                    op: other,
                    left: a,
                    right: b,
                    ..
                },
            ) if op == other => {
                let Some(depth) = depth.checked_sub(1) else {
                    return SAME_OPERATION;
                };
                let mut above = self.likeness_of_pairs([left, right], [a, b], depth);
                if op.is_commutative() {
                    above = above.max(self.likeness_of_pairs([left, right], [b, a], depth));
                }
                SAME_OPERATION + above
            }
            _ if discriminant(one) == discriminant(next) => SAME_KIND,
            _ => 0,
        }
    }
}
