//! Which vector operations each target has, and about how many instructions each takes there.

use super::{LaneOp, VectorOp};
use crate::{Cond, Target, Type};

impl VectorOp {
    /// There is none for an operation that the target's back end does not implement.
    pub fn cost(self, target: Target) -> Option<u32> {
        match target {
            _ if !self.is_valid() => None,
            Target::X86_64 => self.cost_in_sse2(),
            Target::AArch64 => self.cost_in_neon(),
            Target::Wasm32 => None,
        }
    }

    /// The error is a message for the user.
    pub fn require(self, target: Target) -> Result<(), String> {
        self.cost(target)
            .map(drop)
            .ok_or_else(|| format!("{} has no vector operation `{self}`", target.triple()))
    }

    fn cost_in_sse2(self) -> Option<u32> {
        use {LaneOp::*, Type::*};
        Some(match self {
            VectorOp::Constant(_) => 1,
            VectorOp::Shuffle(_) | VectorOp::Extract(..) => 2,
            VectorOp::Splat(_) | VectorOp::Insert(..) => 3,
            VectorOp::Compare(Cond::Eq | Cond::Ne, I64) => 3,
            VectorOp::Compare(_, I64) => 8,
            VectorOp::Compare(Cond::Eq | Cond::SLt | Cond::SGt, _)
            | VectorOp::Compare(_, F32 | F64) => 1,
            VectorOp::Compare(..) => 3,
            VectorOp::Lanes(op, lane) => match (op, lane) {
                (ToFloat, I64) | (UNarrowSaturated, I32) | (SignMask, I16) => return None,
                (Min | Max | UMin | UMax, I64) => 11,
                (Mul, I64) => 9,
                (Mul, I8 | I32) | (UMin | UMax, I32) | (SShr, I8 | I64) => 6,
                (Min | Max, I8 | I32) | (Narrow, I32) => 5,
                (Abs, I32 | I64) | (Select, _) | (Narrow, I16 | F64) | (Shl | UShr, I8) => 3,
                (Neg | Abs | WidenLow | WidenHigh, _) | (UMin | UMax, I16) => 2,
                _ => 1,
            },
        })
    }

    fn cost_in_neon(self) -> Option<u32> {
        use {LaneOp::*, Type::*};
        Some(match self {
            VectorOp::Shuffle(_) | VectorOp::Compare(Cond::Ne | Cond::FNe, _) => 2,
            VectorOp::Compare(Cond::FUnordered, _) => 4,
            VectorOp::Lanes(op, lane) => match (op, lane) {
                (Mul, I64)
                | (ToInt, F64)
                | (SignMask | RoundToInt | MulEven | SumDifferences, _) => return None,
                (DotPairs | MulHigh | UMulHigh, _) => 3,
                (Min | Max | UMin | UMax, I64 | F32 | F64) | (Narrow, F64) => 2,
                (NarrowSaturated | UNarrowSaturated | ToDouble, _) => 2,
                _ => 1,
            },
            _ => 1,
        })
    }
}
