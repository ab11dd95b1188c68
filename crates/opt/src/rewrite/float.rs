//! Rules for floating-point arithmetic. Without `-ffast-math` they keep every result but the bits of a NaN.

use super::ComputedBy::*;
use super::Rewrite::*;
use super::{Fired, Rewriter};
use limpide_ir::BinaryOp::{self, *};
use limpide_ir::UnaryOp::FNeg;
use limpide_ir::{Operand, Type, fold};

impl Rewriter<'_> {
    pub(super) fn float(&mut self, op: BinaryOp, ty: Type, left: Operand, right: Operand) -> Fired {
        // Even `x * 1.0` makes a signalling NaN quiet.
        if self.float.signaling {
            return None;
        }
        let constant = fold::float_value(right);
        Some(
            match (
                op,
                self.computed_by(left),
                self.computed_by(right),
                constant,
            ) {
                (FMul | FDiv, .., Some(1.0)) => ("identity", Use(left)),
                // Adding a positive zero turns a negative one positive.
                (FAdd | FSub, .., Some(c @ 0.0))
                    if c.is_sign_negative() == (op == FAdd) || self.float.fast =>
                {
                    ("neutral-zero", Use(left))
                }
                (FMul, .., Some(-1.0)) => ("times-minus-one", Unary(FNeg, left)),
                (FMul, .., Some(2.0)) => ("double-by-adding", Binary(FAdd, left, left)),
                (FDiv, .., Some(c)) if let Some(inverse) = self.inverse(ty, c) => {
                    ("reciprocal", Binary(FMul, left, inverse))
                }
                (FAdd, _, Un(FNeg, y), _) => ("add-float-negation", Binary(FSub, left, y)),
                (FAdd, Un(FNeg, x), ..) => ("add-float-negation", Binary(FSub, right, x)),
                (FSub, _, Un(FNeg, y), _) => ("subtract-float-negation", Binary(FAdd, left, y)),
                _ => return None,
            },
        )
    }

    /// The reciprocal, if multiplying by it may replace a division. Only a power of two has an exact one.
    fn inverse(&self, ty: Type, value: f64) -> Option<Operand> {
        let fraction = value.to_bits() & ((1 << 52) - 1);
        let is_power_of_two = fraction == 0;
        let is_moderate = (value as f32).is_normal() && (value.recip() as f32).is_normal();
        if is_moderate && (is_power_of_two || self.float.fast) {
            Some(fold::float(ty, value.recip()))
        } else {
            None
        }
    }
}
