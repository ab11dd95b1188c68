//! Calls of the functions of `<math.h>` on constants.
//!
//! A result is the float nearest to the true value. There is none if the call would set `errno`: outside the function's
//! domain, at a pole, and on overflow or underflow. As in GCC, `rint` and its like are left to run, since they exist to
//! follow the rounding mode.

use super::float::in_format;
use super::precise::Precise;
use super::{ConstantValue, complex_math, elementary, float};
use crate::types::{FloatFormat, Integer};
use rustc_apfloat::{Float, Round, Status, StatusAnd};

/// The value of the function whose name is `stem` without a suffix. Its floating arguments have the `format`.
/// `integer` is the type of its result, if that is an integer.
pub(super) fn call(
    stem: &[u8],
    format: FloatFormat,
    arguments: &[ConstantValue],
    integer: Option<Integer>,
) -> Option<ConstantValue> {
    if let Some(integer) = integer {
        let whole = in_format!(format, F => to_integer::<F>(stem, arguments))?;
        return (integer.wrap(whole) == whole).then_some(ConstantValue::Int(whole));
    }
    if let &[ConstantValue::Complex(real, imaginary)] = arguments {
        return complex_math::call(stem, format, real, imaginary);
    }
    let bits = in_format!(format, F => rational::<F>(stem, arguments).map(F::to_bits));
    let bits = bits.or_else(|| irrational(stem, format, arguments))?;
    Some(ConstantValue::Float(bits))
}

fn direction(stem: &[u8]) -> Option<Round> {
    Some(match stem {
        b"ceil" => Round::TowardPositive,
        b"floor" => Round::TowardNegative,
        b"trunc" => Round::TowardZero,
        b"round" => Round::NearestTiesToAway,
        b"roundeven" => Round::NearestTiesToEven,
        _ => return None,
    })
}

fn to_integer<F: Float>(stem: &[u8], arguments: &[ConstantValue]) -> Option<i128> {
    let &[ConstantValue::Float(x)] = arguments else {
        return None;
    };
    let x = F::from_bits(x);
    match stem {
        b"ilogb" => x.is_finite_non_zero().then(|| x.ilogb().into()),
        b"lround" | b"llround" => faultless(x.to_i128_r(128, Round::NearestTiesToAway, &mut false)),
        b"isnan" => Some(x.is_nan().into()),
        b"finite" => Some(x.is_finite().into()),
        _ => None,
    }
}

/// The value of an operation that raised no exception but *inexact*.
fn faultless<T>(result: StatusAnd<T>) -> Option<T> {
    let is_faultless = (result.status - Status::INEXACT).is_empty();
    is_faultless.then_some(result.value)
}

/// The functions that IEEE 754's own operations compute.
fn rational<F: Float>(stem: &[u8], arguments: &[ConstantValue]) -> Option<F> {
    let mut floats = Vec::new();
    let mut count = None;
    for &argument in arguments {
        match argument {
            ConstantValue::Float(bits) => floats.push(F::from_bits(bits)),
            ConstantValue::Int(value) => count = Some(value),
            _ => return None,
        }
    }
    match (stem, &floats[..]) {
        (b"fabs", &[x]) => Some(x.abs()),
        (b"copysign", &[x, y]) => Some(x.copy_sign(y)),
        (_, &[x]) if let Some(round) = direction(stem) => faultless(x.round_to_integral(round)),
        _ if !floats.iter().all(|x| x.is_finite()) => None,
        (b"fmin", &[x, y]) => Some(x.minimum(y)),
        (b"fmax", &[x, y]) => Some(x.maximum(y)),
        (b"fdim", &[x, y]) if x > y => faultless(x - y),
        (b"fdim", [_, _]) => Some(F::ZERO),
        (b"fmod", &[x, y]) => faultless(x.c_fmod(y)),
        (b"remainder" | b"drem", &[x, y]) => faultless(x.ieee_rem(y)),
        (b"fma", &[x, y, z]) => faultless(x.mul_add(y, z)),
        (b"logb", &[x]) if !x.is_zero() => faultless(F::from_i128(x.ilogb().into())),
        (b"significand", &[x]) if !x.is_zero() => Some(x.scalbn(-x.ilogb())),
        (b"ldexp" | b"scalbn" | b"scalbln", &[x]) => float::scaled(x, count?.try_into().ok()?),
        (b"nextafter", &[x, y]) if x == y => Some(y),
        (b"nextafter", &[x, y]) => {
            let next = if x < y { x.next_up() } else { x.next_down() };
            Some(next.value).filter(|next| next.is_normal())
        }
        _ => None,
    }
}

fn irrational(stem: &[u8], format: FloatFormat, arguments: &[ConstantValue]) -> Option<u128> {
    let &ConstantValue::Float(first) = arguments.first()? else {
        return None;
    };
    let x = Precise::of_float(format, first)?;
    // A `Precise` has only one zero, so the sign of `-0.0` must be put back.
    let sign = first & float::sign_bit(format);
    match (stem, &arguments[1..]) {
        (_, []) => {
            let result = of_one(stem, &x)?.to_float(format)?;
            Some(if result == 0 { sign } else { result })
        }
        (b"atan2", &[ConstantValue::Float(second)]) => atan2(format, first, second),
        (b"hypot", &[ConstantValue::Float(second)]) => {
            elementary::hypot(&x, &Precise::of_float(format, second)?).to_float(format)
        }
        (b"pow" | b"powi", &[second]) => {
            let y = match second {
                ConstantValue::Float(bits) => Precise::of_float(format, bits)?,
                ConstantValue::Int(count) => Precise::new(count.into(), 0),
                _ => return None,
            };
            let is_odd = y.to_integer().is_some_and(|whole| whole.bit(0));
            let result = elementary::pow(&x, &y)?.to_float(format)?;
            Some(if is_odd { result | sign } else { result })
        }
        _ => None,
    }
}

fn of_one(stem: &[u8], x: &Precise) -> Option<Precise> {
    use elementary::*;
    match stem {
        b"sqrt" => sqrt(x),
        b"cbrt" => cbrt(x),
        b"exp" => exp(x),
        b"exp2" => pow(&2.into(), x),
        b"exp10" | b"pow10" => pow(&10.into(), x),
        b"expm1" => expm1(x),
        b"log" => log(x),
        b"log2" => log_to_base(2, x),
        b"log10" => log_to_base(10, x),
        b"log1p" => log1p(x),
        b"sin" => Some(sin(x)),
        b"cos" => Some(cos(x)),
        b"tan" => Some(sin(x).over(&cos(x))),
        b"asin" => asin(x),
        b"acos" => acos(x),
        b"atan" => Some(atan(x)),
        b"sinh" => sinh(x),
        b"cosh" => cosh(x),
        b"tanh" => tanh(x),
        b"asinh" => asinh(x),
        b"acosh" => acosh(x),
        b"atanh" => atanh(x),
        b"erf" => erf(x),
        b"erfc" => erfc(x),
        b"j0" => bessel(0, x),
        b"j1" => bessel(1, x),
        b"tgamma" => gamma(x),
        _ => None,
    }
}

pub(super) fn atan2(format: FloatFormat, y: u128, x: u128) -> Option<u128> {
    let sign = float::sign_bit(format);
    let height = Precise::of_float(format, y)?;
    let mut width = Precise::of_float(format, x)?;
    if x == sign && height.is_zero() {
        // `-0.0` counts as lying to the left of the origin.
        width = (-1).into();
    }
    Some(elementary::angle(&height, &width).to_float(format)? | y & sign)
}
