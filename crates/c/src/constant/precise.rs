//! Binary floating point of high precision, in which the math library's functions are computed while compiling.
//!
//! A number is `significand * 2^exponent`, where neither has a limit. Sums are exact, so that `1 + x` keeps all of a
//! tiny `x`. Products, quotients and roots keep [`PRECISION`] bits.

use super::float;
use crate::types::FloatFormat;
use num_bigint::{BigInt, Sign};

/// Over five times the 113 bits of the widest format.
pub(super) const PRECISION: i64 = 640;
/// How many of those are still right at the end of any computation here.
const TRUSTED_BITS: i64 = 384;

#[derive(Clone, Debug)]
pub(super) struct Precise {
    significand: BigInt,
    exponent: i64,
}

impl From<i64> for Precise {
    fn from(value: i64) -> Precise {
        Precise::new(value.into(), 0)
    }
}

impl Precise {
    pub fn new(significand: BigInt, exponent: i64) -> Precise {
        Precise {
            significand,
            exponent,
        }
    }

    /// `None` for an infinity or a NaN.
    pub fn of_float(format: FloatFormat, bits: u128) -> Option<Precise> {
        let (significand, exponent) = float::decompose(format, bits)?;
        Some(Precise::new(significand.into(), exponent))
    }

    /// The nearest float, unless that overflows or loses bits to underflow.
    ///
    /// The bits that are not trusted are rounded off first. So a result that is really exact, such as `pow(25, 11.5)`,
    /// is exact here too, and rounds to even if it lies halfway between two floats.
    pub fn to_float(&self, format: FloatFormat) -> Option<u128> {
        let trusted = self.rounded_to(TRUSTED_BITS);
        let nearest = float::compose(format, &trusted.significand, trusted.exponent);
        nearest.is_in_range.then_some(nearest.bits)
    }

    fn rounded_to(&self, bits: i64) -> Precise {
        let excess = self.length() - bits;
        if excess <= 0 {
            return self.clone();
        }
        let halves = &self.significand >> (excess - 1);
        Precise::new((halves + 1) >> 1, self.exponent + excess)
    }

    fn length(&self) -> i64 {
        self.significand.bits() as i64
    }

    /// The least `n` such that `|self| < 2^n`.
    pub fn magnitude(&self) -> i64 {
        if self.is_zero() {
            return i64::MIN / 2;
        }
        self.length() + self.exponent
    }

    pub fn is_zero(&self) -> bool {
        self.significand.sign() == Sign::NoSign
    }

    pub fn is_negative(&self) -> bool {
        self.significand.sign() == Sign::Minus
    }

    pub fn is_positive(&self) -> bool {
        self.significand.sign() == Sign::Plus
    }

    pub fn is_below(&self, bound: i64) -> bool {
        self.minus(&bound.into()).is_negative()
    }

    /// The value, if it is an integer.
    pub fn to_integer(&self) -> Option<BigInt> {
        let floor = self.in_units_of(0);
        let fraction = self.minus(&Precise::new(floor.clone(), 0));
        fraction.is_zero().then_some(floor)
    }

    /// How many times `2^exponent` fits, rounded down.
    pub fn in_units_of(&self, exponent: i64) -> BigInt {
        match self.exponent - exponent {
            left @ 0.. => &self.significand << left,
            right => &self.significand >> -right,
        }
    }

    /// `self * 2^power`
    pub fn scaled(&self, power: i64) -> Precise {
        Precise::new(self.significand.clone(), self.exponent + power)
    }

    pub fn negated(&self) -> Precise {
        Precise::new(-&self.significand, self.exponent)
    }

    pub fn abs(&self) -> Precise {
        self.times_sign_of(self)
    }

    pub fn times_sign_of(&self, other: &Precise) -> Precise {
        if other.is_negative() {
            self.negated()
        } else {
            self.clone()
        }
    }

    pub fn plus(&self, other: &Precise) -> Precise {
        let exponent = self.exponent.min(other.exponent);
        let sum = self.in_units_of(exponent) + other.in_units_of(exponent);
        Precise::new(sum, exponent)
    }

    pub fn minus(&self, other: &Precise) -> Precise {
        self.plus(&other.negated())
    }

    pub fn times(&self, other: &Precise) -> Precise {
        let product = &self.significand * &other.significand;
        Precise::new(product, self.exponent + other.exponent).rounded_to(PRECISION)
    }

    pub fn squared(&self) -> Precise {
        self.times(self)
    }

    /// The divisor is not zero.
    pub fn over(&self, divisor: &Precise) -> Precise {
        let added = (PRECISION + divisor.length() - self.length()).max(0);
        let quotient = (&self.significand << added) / &divisor.significand;
        Precise::new(quotient, self.exponent - added - divisor.exponent)
    }

    /// `self` is not negative.
    pub fn square_root(&self) -> Precise {
        if self.is_zero() {
            return self.clone();
        }
        let exponent = self.magnitude() / 2 - PRECISION;
        Precise::new(self.in_units_of(2 * exponent).sqrt(), exponent)
    }
}
