//! Rules for floating-point arithmetic. Without `-ffast-math` they keep every result but the bits of a NaN.

use super::Rewrite::*;
use super::Shape::*;
use super::{Fired, Rewriter};
use limpide_ir::BinaryOp::{self, *};
use limpide_ir::UnaryOp::FNeg;
use limpide_ir::{Operand, Type, fold};

impl Rewriter<'_> {
    pub(super) fn float(&mut self, op: BinaryOp, ty: Type, left: Operand, right: Operand) -> Fired {
        Some(
            match (
                op,
                self.shape(left),
                self.shape(right),
                fold::float_value(right),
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

    /// Only a power of two has an exact one.
    fn inverse(&self, ty: Type, value: f64) -> Option<Operand> {
        let is_power_of_two = value.to_bits() << 12 == 0;
        let is_moderate = (value as f32).is_normal() && (value.recip() as f32).is_normal();
        (is_moderate && (is_power_of_two || self.float.fast))
            .then(|| fold::float(ty, value.recip()))
    }
}
