//! Calls of the functions of `<complex.h>` on constants. Each part of a result is rounded as in [`super::math`].
//!
//! The formulas are chosen so that nothing cancels, and so that a zero gets its sign.

use super::elementary::{angle, cos, cosh, exp, hypot, log, sin, sinh};
use super::precise::Precise;
use super::{ConstantValue, float, math};
use crate::types::FloatFormat;

/// A real number that keeps its sign even if it is zero.
struct Signed {
    size: Precise,
    is_negative: bool,
}

impl From<Precise> for Signed {
    fn from(value: Precise) -> Signed {
        Signed {
            size: value.abs(),
            is_negative: value.is_negative(),
        }
    }
}

impl Signed {
    fn of_float(format: FloatFormat, bits: u128) -> Option<Signed> {
        Some(Signed {
            size: Precise::of_float(format, bits)?.abs(),
            is_negative: bits & float::sign_bit(format) != 0,
        })
    }

    fn to_float(&self, format: FloatFormat) -> Option<u128> {
        let sign = if self.is_negative {
            float::sign_bit(format)
        } else {
            0
        };
        Some(self.size.to_float(format)? | sign)
    }

    fn value(&self) -> Precise {
        if self.is_negative {
            self.size.negated()
        } else {
            self.size.clone()
        }
    }

    /// An odd function of `self`, given what that is for its size.
    fn odd(&self, of_size: Precise) -> Signed {
        Signed {
            is_negative: self.is_negative != of_size.is_negative(),
            size: of_size.abs(),
        }
    }

    fn times(&self, other: &Signed) -> Signed {
        Signed {
            size: self.size.times(&other.size),
            is_negative: self.is_negative != other.is_negative,
        }
    }
}

pub(super) fn call(
    stem: &[u8],
    format: FloatFormat,
    real: u128,
    imaginary: u128,
) -> Option<ConstantValue> {
    use ConstantValue::{Complex, Float};
    match stem {
        b"creal" => return Some(Float(real)),
        b"cimag" => return Some(Float(imaginary)),
        b"conj" => return Some(Complex(real, imaginary ^ float::sign_bit(format))),
        b"carg" => return math::atan2(format, imaginary, real).map(Float),
        _ => {}
    }
    let x = Signed::of_float(format, real)?;
    let y = Signed::of_float(format, imaginary)?;
    let [u, v] = match stem {
        b"cabs" => return hypot(&x.size, &y.size).to_float(format).map(Float),
        b"cproj" => [x, y],
        b"cexp" => {
            let size = Signed::from(exp(&x.value())?);
            [
                size.times(&cos(&y.size).into()),
                size.times(&y.odd(sin(&y.size))),
            ]
        }
        b"clog" => {
            let square = x.size.squared().plus(&y.size.squared());
            [
                log(&square)?.scaled(-1).into(),
                y.odd(angle(&y.size, &x.value())),
            ]
        }
        b"csqrt" => square_root(&x, &y),
        b"csinh" | b"ccosh" | b"ctanh" => hyperbolic(&stem[1..4], &x, &y)?,
        // A quarter turn makes these the hyperbolic ones.
        b"csin" | b"ctan" => {
            let [v, u] = hyperbolic(&stem[1..], &y, &x)?;
            [u, v]
        }
        b"ccos" => {
            let [u, v] = hyperbolic(b"cos", &y, &x)?;
            [u, v.times(&Precise::from(-1).into())]
        }
        _ => return None,
    };
    Some(Complex(u.to_float(format)?, v.to_float(format)?))
}

fn square_root(x: &Signed, y: &Signed) -> [Signed; 2] {
    let larger = hypot(&x.size, &y.size)
        .plus(&x.size)
        .scaled(-1)
        .square_root();
    if larger.is_zero() {
        return [larger.clone().into(), y.odd(larger)];
    }
    let smaller = y.size.over(&larger).scaled(-1);
    if x.is_negative {
        [smaller.into(), y.odd(larger)]
    } else {
        [larger.into(), y.odd(smaller)]
    }
}

/// The hyperbolic `sin`, `cos` or `tan` of `x + iy`.
fn hyperbolic(function: &[u8], x: &Signed, y: &Signed) -> Option<[Signed; 2]> {
    let sinh_x = x.odd(sinh(&x.size)?);
    let cosh_x = Signed::from(cosh(&x.size)?);
    let sin_y = y.odd(sin(&y.size));
    let cos_y = Signed::from(cos(&y.size));
    Some(match function {
        b"sin" => [sinh_x.times(&cos_y), cosh_x.times(&sin_y)],
        b"cos" => [cosh_x.times(&cos_y), sinh_x.times(&sin_y)],
        _ => {
            let divisor = sinh_x.size.squared().plus(&cos_y.size.squared());
            let factor = Signed::from(Precise::from(1).over(&divisor));
            [sinh_x.times(&cosh_x), sin_y.times(&cos_y)].map(|part| part.times(&factor))
        }
    })
}
