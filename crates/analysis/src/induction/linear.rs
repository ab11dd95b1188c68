//! Values that are linear in the counters of two nested loops, with strides that only the running program may know.
//!
//! ```text
//! for (j = 0; j < n; j++)               along the inner loop     along the outer loop
//!     for (k = 0; k < n; k++)
//!         k * n                         an invariant             0
//!         &b[k * n + j]                 an invariant             4
//!         j * k                         not linear
//! ```
//!
//! Unlike an [`Affine`](super::Affine) form, this does not say what the value is. A pass that needs a stride computes the
//! value in two iterations, and subtracts. A single loop counts as the inner one.

use super::{Induction, InductionVariable};
use crate::Definitions;
use limpide_ir::{BinaryOp, Conversion, Function, Inst, Operand, Type, UnaryOp, Var};

/// What a value gains in each iteration of one loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stride {
    Constant(i64),
    /// The same in every iteration, but not a constant.
    Invariant,
}

impl Stride {
    pub const ZERO: Stride = Stride::Constant(0);

    pub fn constant(self) -> Option<i64> {
        match self {
            Stride::Constant(step) => Some(step),
            Stride::Invariant => None,
        }
    }

    /// A stride beyond 32 bits walks no array, and leaving it unnamed keeps sums and products of strides from wrapping.
    fn of(step: i128) -> Stride {
        match i32::try_from(step) {
            Ok(step) => Stride::Constant(step.into()),
            Err(_) => Stride::Invariant,
        }
    }

    fn plus(self, other: Stride) -> Stride {
        match (self, other) {
            (Stride::Constant(one), Stride::Constant(other)) => {
                Stride::of(i128::from(one) + i128::from(other))
            }
            _ => Stride::Invariant,
        }
    }

    /// The product with an invariant, which may be a constant.
    fn times(self, factor: Option<i64>) -> Stride {
        match (self, factor) {
            (Stride::ZERO, _) => Stride::ZERO,
            (Stride::Constant(step), Some(factor)) => {
                Stride::of(i128::from(step) * i128::from(factor))
            }
            _ => Stride::Invariant,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Linear {
    pub inner: Stride,
    pub outer: Stride,
    /// As a signed number it never wraps, so its sign extension is linear too.
    pub no_overflow: bool,
}

impl Linear {
    pub const INVARIANT: Linear = Linear {
        inner: Stride::ZERO,
        outer: Stride::ZERO,
        no_overflow: true,
    };

    pub fn is_invariant(self) -> bool {
        self.inner == Stride::ZERO && self.outer == Stride::ZERO
    }

    fn plus(self, other: Linear) -> Linear {
        Linear {
            inner: self.inner.plus(other.inner),
            outer: self.outer.plus(other.outer),
            no_overflow: self.no_overflow && other.no_overflow,
        }
    }

    fn times(self, factor: Option<i64>) -> Linear {
        Linear {
            inner: self.inner.times(factor),
            outer: self.outer.times(factor),
            ..self
        }
    }

    /// What an extension of an index is for as long as the index does not wrap, which a pass may check at run time.
    pub fn unless_wrapping(
        inst: &Inst,
        known: impl Fn(Operand) -> Option<Linear>,
    ) -> Option<Linear> {
        match *inst {
            Inst::Convert {
                op: Conversion::SignExtend | Conversion::ZeroExtend,
                from: Type::I32,
                value,
                ..
            } => Some(Linear {
                no_overflow: false,
                ..known(value)?
            }),
            _ => None,
        }
    }

    /// Whether an instruction's result is linear, and how. `known` answers that for its operands.
    pub fn of_result(
        inst: &Inst,
        func: &Function,
        known: impl Fn(Operand) -> Option<Linear>,
    ) -> Option<Linear> {
        let may_wrap = |linear: Linear| Linear {
            no_overflow: false,
            ..linear
        };
        let result = match *inst {
            Inst::Copy { value, .. } => known(value)?,
            Inst::Unary {
                op: UnaryOp::Neg | UnaryOp::Not,
                value,
                ..
            } => may_wrap(known(value)?.times(Some(-1))),
            Inst::Convert {
                op: Conversion::Truncate,
                value,
                ..
            } => may_wrap(known(value)?),
            Inst::Convert {
                op: Conversion::SignExtend,
                from: Type::I32,
                value: Operand::Var(narrow),
                ..
            } if func.type_of(narrow) == Type::I32 => {
                known(narrow.into()).filter(|linear| linear.no_overflow)?
            }
            Inst::Binary {
                op,
                ty,
                left,
                right,
                no_overflow,
                ..
            } => {
                let one = known(left)?;
                let other = known(right)?;
                let exact = match op {
                    BinaryOp::Add => one.plus(other),
                    BinaryOp::Sub => one.plus(other.times(Some(-1))),
                    BinaryOp::Mul if other.is_invariant() => one.times(right.as_int()),
                    BinaryOp::Mul if one.is_invariant() => other.times(left.as_int()),
                    BinaryOp::Shl if other.is_invariant() => {
                        one.times(right.as_int().map(|count| 1 << (count as u32 % ty.bits())))
                    }
                    _ => return None,
                };
                if no_overflow { exact } else { may_wrap(exact) }
            }
            _ => return None,
        };
        Some(if result.is_invariant() {
            Linear::INVARIANT
        } else {
            result
        })
    }
}

/// How a phi of a loop's header advances, if each iteration adds the same to it.
#[derive(Clone, Copy, Debug)]
pub struct PhiAdvance {
    pub stride: Stride,
    pub no_overflow: bool,
}

impl Induction<'_> {
    /// `next` is what the phi of `var` takes from the back edge.
    pub fn advance(
        &self,
        func: &Function,
        definitions: &Definitions,
        var: Var,
        next: Operand,
        is_invariant: impl Fn(Operand) -> bool,
    ) -> Option<PhiAdvance> {
        if let Some(&InductionVariable {
            step, no_overflow, ..
        }) = self.counter(var.into())
        {
            return Some(PhiAdvance {
                stride: Stride::of(step.into()),
                no_overflow,
            });
        }
        let Inst::Binary {
            op,
            left,
            right,
            no_overflow,
            ..
        } = *definitions.inst(func, next)?
        else {
            return None;
        };
        let addend = match op {
            BinaryOp::Add | BinaryOp::Sub if left == var.into() => right,
            BinaryOp::Add if right == var.into() => left,
            _ => return None,
        };
        is_invariant(addend).then_some(PhiAdvance {
            stride: Stride::Invariant,
            no_overflow,
        })
    }
}
