//! Floating arithmetic on the bits of the target's formats, whatever the host has.

use crate::tree::BinaryOp;
use crate::types::{FloatFormat, Integer};
use num_bigint::{BigInt, Sign};
use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, FloatConvert, Round};
use std::cmp::Ordering;

/// Evaluates `$body` with `$float` naming the type that implements `$format`.
macro_rules! in_format {
    ($format:expr, $float:ident => $body:expr) => {
        match $format {
            FloatFormat::Half => in_format!(@ Half, $float, $body),
            FloatFormat::Single => in_format!(@ Single, $float, $body),
            FloatFormat::Double => in_format!(@ Double, $float, $body),
            FloatFormat::X87 => in_format!(@ X87DoubleExtended, $float, $body),
            FloatFormat::Quad => in_format!(@ Quad, $float, $body),
        }
    };
    (@ $implementation:ident, $float:ident, $body:expr) => {{
        type $float = rustc_apfloat::ieee::$implementation;
        $body
    }};
}
pub(super) use in_format;

/// In the order of the arguments of `__builtin_fpclassify`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FloatClass {
    Nan,
    Infinite,
    Normal,
    Subnormal,
    Zero,
}

/// Binary128 holds every value of every format.
fn widen(format: FloatFormat, bits: u128) -> Quad {
    in_format!(format, F => F::from_bits(bits).convert(&mut false).value)
}

/// Reads a decimal or hexadecimal constant without its suffix.
pub fn parse(format: FloatFormat, text: &str) -> Option<u128> {
    // The standard library is much quicker, for the spellings and formats that it knows.
    let quick = match format {
        FloatFormat::Single => text.parse().ok().map(|value: f32| value.to_bits().into()),
        FloatFormat::Double => text.parse().ok().map(|value: f64| value.to_bits().into()),
        _ => None,
    };
    quick.or_else(|| in_format!(format, F => Some(F::from_str_r(text, Round::NearestTiesToEven).ok()?.value.to_bits())))
}

pub fn sign_bit(format: FloatFormat) -> u128 {
    in_format!(format, F => 1 << (F::BITS - 1))
}

/// The number of bits in the significand.
pub fn precision(format: FloatFormat) -> usize {
    in_format!(format, F => F::PRECISION)
}

pub fn infinity(format: FloatFormat) -> u128 {
    in_format!(format, F => F::INFINITY.to_bits())
}

pub fn nan(format: FloatFormat, payload: Option<u128>, signaling: bool) -> u128 {
    in_format!(format, F => if signaling { F::snan(payload) } else { F::qnan(payload) }.to_bits())
}

pub fn classify(format: FloatFormat, bits: u128) -> FloatClass {
    in_format!(format, F => match F::from_bits(bits) {
        value if value.is_nan() => FloatClass::Nan,
        value if value.is_infinite() => FloatClass::Infinite,
        value if value.is_zero() => FloatClass::Zero,
        value if value.is_denormal() => FloatClass::Subnormal,
        _ => FloatClass::Normal,
    })
}

pub fn convert(from: FloatFormat, bits: u128, to: FloatFormat) -> u128 {
    if from == to {
        return bits;
    }
    let wide = widen(from, bits);
    in_format!(to, F => FloatConvert::<F>::convert(wide, &mut false).value.to_bits())
}

pub fn from_integer(format: FloatFormat, value: i128, signed: bool) -> u128 {
    in_format!(format, F => if signed { F::from_i128(value) } else { F::from_u128(value as u128) }.value.to_bits())
}

/// Truncates; a value out of range saturates, as in GCC.
pub fn to_integer(format: FloatFormat, bits: u128, to: Integer) -> i128 {
    let value = widen(format, bits);
    let width = to.bits.into();
    if to.signed {
        value.to_i128(width).value
    } else {
        value.to_u128(width).value as i128
    }
}

/// The value as `significand * 2^exponent`, unless it is an infinity or a NaN.
pub(super) fn decompose(format: FloatFormat, bits: u128) -> Option<(i128, i64)> {
    let value = Some(widen(format, bits)).filter(|value| value.is_finite())?;
    if value.is_zero() {
        return Some((0, 0));
    }
    let exponent = value.ilogb() - Quad::PRECISION as i32;
    Some((value.scalbn(-exponent).to_i128(128).value, exponent.into()))
}

pub(crate) struct NearestFloat {
    pub bits: u128,
    /// False after an overflow, or if an underflow has lost bits.
    pub is_in_range: bool,
}

/// Rounds `significand * 2^exponent`.
pub(crate) fn compose(format: FloatFormat, significand: &BigInt, exponent: i64) -> NearestFloat {
    // Two bits more than the format has decide the rounding, if the last tells whether any that follow is set.
    let dropped = significand
        .bits()
        .saturating_sub(precision(format) as u64 + 2);
    let is_inexact = significand
        .trailing_zeros()
        .is_some_and(|zeros| zeros < dropped);
    let leading = i128::try_from(significand.magnitude() >> dropped).expect("so few bits fit");
    let mut leading = leading | i128::from(is_inexact);
    if significand.sign() == Sign::Minus {
        leading = -leading;
    }
    let exponent = (exponent + dropped as i64).clamp(-FAR_EXPONENT, FAR_EXPONENT) as i32;
    in_format!(format, F => {
        let rounded = F::from_i128(leading).value;
        NearestFloat {
            bits: rounded.scalbn(exponent).to_bits(),
            is_in_range: scaled(rounded, exponent).is_some(),
        }
    })
}

/// Two to this power takes any number out of every format's range.
const FAR_EXPONENT: i64 = 1 << 20;

/// `value * 2^exponent`, if that is exact.
pub(super) fn scaled<F: Float>(value: F, exponent: i32) -> Option<F> {
    let result = value.scalbn(exponent);
    let is_exact = result.is_finite() && result.scalbn(exponent.checked_neg()?) == value;
    is_exact.then_some(result)
}

pub fn compare(format: FloatFormat, left: u128, right: u128) -> Option<Ordering> {
    widen(format, left).partial_cmp(&widen(format, right))
}

pub fn operation(format: FloatFormat, op: BinaryOp, left: u128, right: u128) -> Option<u128> {
    in_format!(format, F => {
            let left = F::from_bits(left);
    let right = F::from_bits(right);
            let result = match op {
                BinaryOp::Add => left + right,
                BinaryOp::Sub => left - right,
                BinaryOp::Mul => left * right,
                BinaryOp::Div => left / right,
                _ => return None,
            };
            Some(result.value.to_bits())
        })
}
