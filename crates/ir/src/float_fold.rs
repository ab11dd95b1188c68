//! Which constant operations a compiler may do ahead of time.
//!
//! [`crate::fold`] says what an operation gives. But one on floats may also raise an exception, or round in a direction
//! that the program has yet to choose, and then it has to wait for run time if the function's mode minds. So does one
//! that gives a NaN, whose bits are the target's business. Operations on integers always fold.

use crate::{BinaryOp, Cond, Conversion, FloatMode, Operand, Test, Type, UnaryOp, fold};
use rustc_apfloat::ieee::{Double, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

impl FloatMode {
    #[inline]
    pub fn fold_binary(
        self,
        op: BinaryOp,
        ty: Type,
        left: Operand,
        right: Operand,
    ) -> Option<Operand> {
        let result = fold::binary(op, ty, left, right)?;
        if !op.is_float() {
            return Some(result);
        }
        // The sign of a sum that cancels is the direction of rounding.
        let is_sum = matches!(op, BinaryOp::FAdd | BinaryOp::FSub);
        if is_sum && self.minds_rounding() && fold::float_value(result)? == 0.0 {
            return None;
        }
        let raised = match ty {
            Type::F32 => raised_by::<Single>(op, left.bits()?, right.bits()?),
            _ => raised_by::<Double>(op, left.bits()?, right.bits()?),
        };
        self.accept(result, raised)
    }

    #[inline]
    pub fn fold_unary(self, op: UnaryOp, ty: Type, value: Operand) -> Option<Operand> {
        let result = fold::unary(op, ty, value)?;
        if op != UnaryOp::FSqrt {
            return Some(result);
        }
        let root = Double::from_bits(fold::float_value(result)?.to_bits().into());
        let square = root * root;
        let is_exact =
            square.status == Status::OK && Some(as_f64(square.value)) == fold::float_value(value);
        self.accept(
            result,
            if is_exact {
                Status::OK
            } else {
                Status::INEXACT
            },
        )
    }

    #[inline]
    pub fn fold_convert(
        self,
        op: Conversion,
        from: Type,
        to: Type,
        value: Operand,
    ) -> Option<Operand> {
        use Conversion::*;
        let result = fold::convert(op, from, to, value)?;
        let raised = match op {
            SignedToFloat => raised_by_rounding(from.signed(value.as_int()?).into(), to),
            UnsignedToFloat => raised_by_rounding(from.unsigned(value.as_int()?).into(), to),
            FloatToFloat if to == Type::F32 => {
                let narrowed: rustc_apfloat::StatusAnd<Single> =
                    Double::from_bits(value.bits()?.into()).convert(&mut false);
                narrowed.status
            }
            FloatToFloat => Status::OK,
            // These round towards zero whatever the direction is, and are not folded out of range.
            FloatToSigned | FloatToUnsigned => {
                let is_whole = fold::float_value(value)?.fract() == 0.0;
                return (is_whole || !self.environment).then_some(result);
            }
            SignExtend | ZeroExtend | Truncate | Bitcast | AddressToInteger | IntegerToAddress => {
                return Some(result);
            }
        };
        self.accept(result, raised)
    }

    #[inline]
    pub fn fold_test(self, test: Test) -> Option<bool> {
        let holds = fold::test(test)?;
        let raises = self.signals(test.cond) && (is_nan(test.left) || is_nan(test.right));
        (!raises || !self.minds_exceptions()).then_some(holds)
    }

    /// Whether a comparison may raise *invalid* for a NaN.
    #[inline]
    pub fn signals(self, cond: Cond) -> bool {
        cond.signals() || self.signaling && cond.is_float()
    }

    fn accept(self, result: Operand, raised: Status) -> Option<Operand> {
        let is_noticed = raised.contains(Status::INEXACT) && self.minds_rounding()
            || raised.intersects(!Status::INEXACT) && self.minds_exceptions();
        (!is_noticed && !is_nan(result)).then_some(result)
    }
}

fn is_nan(value: Operand) -> bool {
    fold::float_value(value).is_some_and(f64::is_nan)
}

fn as_f64(value: Double) -> f64 {
    f64::from_bits(value.to_bits() as u64)
}

fn raised_by<F: Float>(op: BinaryOp, left: u64, right: u64) -> Status {
    let left = F::from_bits(left.into());
    let right = F::from_bits(right.into());
    let outcome = match op {
        BinaryOp::FAdd => left.add_r(right, Round::NearestTiesToEven),
        BinaryOp::FSub => left.sub_r(right, Round::NearestTiesToEven),
        BinaryOp::FMul => left.mul_r(right, Round::NearestTiesToEven),
        BinaryOp::FDiv => left.div_r(right, Round::NearestTiesToEven),
        _ => unreachable!("{op:?} is no operation on floats"),
    };
    outcome.status
}

fn raised_by_rounding(integer: i128, to: Type) -> Status {
    match to {
        Type::F32 => Single::from_i128(integer).status,
        _ => Double::from_i128(integer).status,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mode_leaves_what_it_could_notice() {
        let careless = FloatMode {
            trapping: false,
            ..FloatMode::DEFAULT
        };
        let rounding = FloatMode {
            rounding: true,
            ..FloatMode::DEFAULT
        };
        let folded_by = |op, left: f64, right: f64| {
            let [left, right] = [left, right].map(|value| fold::float(Type::F64, value));
            [careless, FloatMode::DEFAULT, rounding]
                .map(|mode| mode.fold_binary(op, Type::F64, left, right).is_some())
        };
        assert_eq!(folded_by(BinaryOp::FDiv, 1.0, 4.0), [true, true, true]);
        assert_eq!(folded_by(BinaryOp::FDiv, 1.0, 3.0), [true, true, false]);
        assert_eq!(folded_by(BinaryOp::FSub, 1.0, 1.0), [true, true, false]);
        assert_eq!(folded_by(BinaryOp::FDiv, 1.0, 0.0), [true, false, false]);
        assert_eq!(
            folded_by(BinaryOp::FMul, 1e300, 1e300),
            [true, false, false]
        );
        assert_eq!(
            folded_by(BinaryOp::FMul, 1e-300, 1e-300),
            [true, false, false]
        );
        assert_eq!(folded_by(BinaryOp::FDiv, 0.0, 0.0), [false, false, false]);
    }
}
