//! The names of vector operations, such as `add.i32`, `extract.f32.3` and `shuffle.x` followed by sixteen bytes.
//!
//! The text form writes them after `builtin vector.`, and the intrinsic headers give them to the C front end.

use super::{LaneOp, VectorBytes, VectorOp};
use crate::text::Spelled;
use crate::{Cond, Type};
use std::fmt;

/// In the order of the enumeration.
#[rustfmt::skip]
const LANE_OPS: [(LaneOp, &str); 42] = {
    use LaneOp::*;
    [
        (Neg, "neg"), (Not, "not"), (Abs, "abs"), (Sqrt, "sqrt"), (WidenLow, "widen_low"), (WidenHigh, "widen_high"),
        (UWidenLow, "uwiden_low"), (UWidenHigh, "uwiden_high"), (ToFloat, "to_float"), (ToDouble, "to_double"),
        (ToInt, "to_int"), (RoundToInt, "round_to_int"), (SignMask, "sign_mask"), (Shl, "shl"), (UShr, "ushr"),
        (SShr, "shr"), (Add, "add"), (Sub, "sub"), (Mul, "mul"), (Div, "div"), (And, "and"), (Or, "or"), (Xor, "xor"),
        (AndNot, "and_not"), (Min, "min"), (Max, "max"), (UMin, "umin"), (UMax, "umax"), (AddSaturated, "add_sat"),
        (SubSaturated, "sub_sat"), (UAddSaturated, "uadd_sat"), (USubSaturated, "usub_sat"), (Average, "average"),
        (MulHigh, "mulhi"), (UMulHigh, "umulhi"), (Narrow, "narrow"), (NarrowSaturated, "narrow_sat"),
        (UNarrowSaturated, "unarrow_sat"), (DotPairs, "dot_pairs"), (MulEven, "mul_even"),
        (SumDifferences, "sum_differences"), (Select, "select"),
    ]
};

/// In the order of [`Cond::ALL`].
const CONDITIONS: [&str; 17] = [
    "eq",
    "ne",
    "lt",
    "le",
    "gt",
    "ge",
    "ult",
    "ule",
    "ugt",
    "uge",
    "eq",
    "ne",
    "lt",
    "le",
    "gt",
    "ge",
    "unordered",
];

impl fmt::Display for VectorOp {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            VectorOp::Constant(bytes) => {
                write!(out, "constant.x{:032x}", u128::from_be_bytes(bytes))
            }
            VectorOp::Shuffle(bytes) => write!(out, "shuffle.x{:032x}", u128::from_be_bytes(bytes)),
            VectorOp::Splat(lane) => write!(out, "splat.{}", lane.name()),
            VectorOp::Extract(lane, index) => write!(out, "extract.{}.{index}", lane.name()),
            VectorOp::Insert(lane, index) => write!(out, "insert.{}.{index}", lane.name()),
            VectorOp::Compare(cond, lane) => {
                write!(out, "{}.{}", CONDITIONS[cond as usize], lane.name())
            }
            VectorOp::Lanes(op, lane) => write!(out, "{}.{}", LANE_OPS[op as usize].1, lane.name()),
        }
    }
}

fn bytes_of(text: &str) -> Option<VectorBytes> {
    let digits = text.strip_prefix('x').filter(|digits| digits.len() == 32)?;
    u128::from_str_radix(digits, 16).ok().map(u128::to_be_bytes)
}

impl VectorOp {
    /// The valid operation that is written `name`.
    pub fn named(name: &str) -> Option<VectorOp> {
        let lane = Type::from_spelling;
        let op = match name.split('.').collect::<Vec<_>>()[..] {
            ["constant", bytes] => VectorOp::Constant(bytes_of(bytes)?),
            ["shuffle", bytes] => VectorOp::Shuffle(bytes_of(bytes)?),
            ["splat", ty] => VectorOp::Splat(lane(ty)?),
            ["extract", ty, index] => VectorOp::Extract(lane(ty)?, index.parse().ok()?),
            ["insert", ty, index] => VectorOp::Insert(lane(ty)?, index.parse().ok()?),
            [word, ty] => {
                let lane = lane(ty)?;
                let is_named = |&cond: &Cond| {
                    CONDITIONS[cond as usize] == word && cond.is_float() == lane.is_float()
                };
                match Cond::ALL
                    .into_iter()
                    .filter(|cond| cond.plain() == *cond)
                    .find(is_named)
                {
                    Some(cond) => VectorOp::Compare(cond, lane),
                    None => VectorOp::Lanes(LANE_OPS.iter().find(|row| row.1 == word)?.0, lane),
                }
            }
            _ => return None,
        };
        op.is_valid().then_some(op)
    }

    /// Every valid operation but the constants and shuffles.
    pub fn all() -> impl Iterator<Item = VectorOp> {
        let of_lane = |lane: Type| {
            let places = (0..lane.lanes() as u8)
                .flat_map(move |at| [VectorOp::Extract(lane, at), VectorOp::Insert(lane, at)]);
            let comparisons = Cond::ALL.map(|cond| VectorOp::Compare(cond, lane));
            places
                .chain([VectorOp::Splat(lane)])
                .chain(comparisons)
                .chain(LANE_OPS.map(|row| VectorOp::Lanes(row.0, lane)))
        };
        Type::ALL
            .into_iter()
            .flat_map(of_lane)
            .filter(|op| op.is_valid())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_reads_back() {
        let literals = [
            VectorOp::constant(Type::I16, |at| at as u64 * 999),
            VectorOp::shuffle(Type::I32, |at| 7 - at),
        ];
        for op in VectorOp::all().chain(literals) {
            assert_eq!(VectorOp::named(&op.to_string()), Some(op));
        }
        assert_eq!(VectorOp::named("sqrt.i32"), None);
    }
}
