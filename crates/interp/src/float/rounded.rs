//! IEEE 754's operations in any format and direction, each with the exceptions that it raises.
//!
//! `rustc_apfloat` does the work. It lacks the square root, tells signalling NaNs from quiet ones, which the IR does
//! not, and reports no overflow when rounding towards zero stops at the largest number.

use limpide_ir::BinaryOp;
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};
use std::ops::RangeInclusive;

pub(super) fn binary<F: Float>(op: BinaryOp, left: F, right: F, direction: Round) -> StatusAnd<F> {
    let compute = |left: F, right: F, direction| match op {
        BinaryOp::FAdd => left.add_r(right, direction),
        BinaryOp::FSub => left.sub_r(right, direction),
        BinaryOp::FMul => left.mul_r(right, direction),
        _ => left.div_r(right, direction),
    };
    let mut result = compute(left, right, direction);
    if left.is_nan() || right.is_nan() {
        result.status = Status::OK;
    } else if result.value.is_largest() {
        // The exact result overflows if half of it still has the largest exponent.
        let right = if matches!(op, BinaryOp::FAdd | BinaryOp::FSub) {
            right.scalbn(-1)
        } else {
            right
        };
        if compute(left.scalbn(-1), right, Round::TowardZero)
            .value
            .ilogb()
            == F::MAX_EXP
        {
            result.status |= Status::OVERFLOW;
        }
    }
    result
}

pub(super) fn multiply_add<F: Float>(operands: [F; 3], direction: Round) -> StatusAnd<F> {
    let [a, b, c] = operands;
    let mut result = a.mul_add_r(b, c, direction);
    if operands.iter().any(|operand| operand.is_nan()) {
        result.status = Status::OK;
    } else if result.value.is_largest() {
        let half = a.scalbn(-1).mul_add_r(b, c.scalbn(-1), Round::TowardZero);
        if half.value.ilogb() == F::MAX_EXP {
            result.status |= Status::OVERFLOW;
        }
    }
    result
}

pub(super) fn convert<From: FloatConvert<To>, To: Float>(
    value: From,
    direction: Round,
) -> StatusAnd<To> {
    let mut result = value.convert_r(direction, &mut false);
    if value.is_nan() {
        result.status = Status::OK;
    } else if value.is_finite() && value.ilogb() > To::MAX_EXP {
        result.status |= Status::OVERFLOW;
    }
    result
}

/// Gives nothing for a value out of the range.
pub(super) fn to_integer<F: Float>(
    value: F,
    range: RangeInclusive<i128>,
    direction: Round,
) -> StatusAnd<Option<i128>> {
    let whole = value.to_i128_r(128, direction, &mut false);
    if whole.status.contains(Status::INVALID_OP) || !range.contains(&whole.value) {
        return Status::INVALID_OP.and(None);
    }
    whole.map(Some)
}

/// For formats of at most 64 significant bits.
pub(super) fn square_root<F: Float>(value: F, direction: Round) -> StatusAnd<F> {
    if value.is_nan() || value.is_zero() || value.is_pos_infinity() {
        return Status::OK.and(value);
    }
    if value.is_negative() {
        return Status::INVALID_OP.and(F::NAN);
    }
    // Write the value as an integer of 127 or 128 bits times an even power of two.
    let mut exponent = 0;
    let significand = value.frexp(&mut exponent).scalbn(64).to_u128(128).value;
    let shift = if exponent % 2 == 0 { 64 } else { 63 };
    let square = significand << shift;
    let root = square.isqrt();
    // Two more bits decide the rounding: whether the true root is past the half, and whether it is inexact.
    let remainder = square - root * root;
    let extended = root << 2 | u128::from(remainder > root) << 1 | u128::from(remainder != 0);
    F::from_u128_r(extended, direction).map(|root| root.scalbn((exponent - 64 - shift) / 2 - 2))
}
