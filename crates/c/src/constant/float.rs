//! Floating arithmetic on the bits of the target's formats, whatever the host has.

use crate::tree::BinaryOp;
use crate::types::{FloatFormat, Integer};
use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round};
use std::cmp::Ordering;

/// Evaluates `$body` with `$float` naming the type that implements `$format`.
macro_rules! in_format {
    ($format:expr, $float:ident => $body:expr) => {
        match $format {
            FloatFormat::Single => in_format!(@ Single, $float, $body),
            FloatFormat::Double => in_format!(@ Double, $float, $body),
            FloatFormat::X87 => in_format!(@ X87DoubleExtended, $float, $body),
            FloatFormat::Quad => in_format!(@ Quad, $float, $body),
        }
    };
    (@ $implementation:ty, $float:ident, $body:expr) => {{
        type $float = $implementation;
        $body
    }};
}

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
