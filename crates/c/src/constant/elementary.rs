//! The functions of `<math.h>` whose results are irrational, to several hundred bits.
//!
//! Each reduces its argument to where a power series converges quickly, and sums that:
//!
//! ```text
//!     exp(10) = 2^14 * exp(10 - 14 log 2) = 2^14 * (1 + r + r²/2 + r³/6 + ...)       with r = 0.296
//! ```
//!
//! Rounding such a result gives the float nearest to the true one, as GCC's MPFR does, whatever the host's library
//! would say. A function is `None` outside its domain, and where its result is far beyond every format.
//! Each takes a few hundred multiplications, and `gamma` a few thousand.

use super::precise::{PRECISION, Precise};
use num_bigint::BigInt;
use std::sync::LazyLock;

static PI: LazyLock<Precise> = LazyLock::new(|| Precise::new(scaled_pi(PRECISION), -PRECISION));
static LOG_OF_2: LazyLock<Precise> =
    LazyLock::new(|| small_atanh(&one().over(&3.into())).scaled(1));

/// `exp` of two to this power overflows every format.
const LARGEST_EXPONENT_BITS: i64 = 15;

fn one() -> Precise {
    1.into()
}

/// The sum of a series. `next(term, k)` gives the term with number `k` from the one before; `first` has number 0.
fn series(first: Precise, next: impl Fn(&Precise, i64) -> Precise) -> Precise {
    let mut sum = first.clone();
    let mut term = first;
    let mut k = 0;
    while !term.is_zero() && term.magnitude() > sum.magnitude() - PRECISION {
        k += 1;
        term = next(&term, k);
        sum = sum.plus(&term);
    }
    sum
}

/// `x + x q / 3 + x q² / 5 + ...`
fn odd_series(x: &Precise, q: &Precise) -> Precise {
    series(x.clone(), |term, k| {
        let power = term.times(q).times(&(2 * k - 1).into());
        power.over(&(2 * k + 1).into())
    })
}

fn small_atanh(x: &Precise) -> Precise {
    odd_series(x, &x.squared())
}

/// `pi * 2^bits`, by Machin's formula `pi = 16 atan(1/5) - 4 atan(1/239)`. A huge angle needs more than [`PRECISION`].
fn scaled_pi(bits: i64) -> BigInt {
    const GUARD_BITS: i64 = 32;
    let atan_of_inverse = |n: i32| {
        let mut sum = BigInt::ZERO;
        let mut power = (BigInt::from(1) << (bits + GUARD_BITS)) / n;
        let mut divisor = 1;
        while power != BigInt::ZERO {
            sum += &power / divisor;
            power /= -n * n;
            divisor += 2;
        }
        sum
    };
    (atan_of_inverse(5) * 16 - atan_of_inverse(239) * 4) >> GUARD_BITS
}

pub(super) fn sqrt(x: &Precise) -> Option<Precise> {
    (!x.is_negative()).then(|| x.square_root())
}

pub(super) fn hypot(x: &Precise, y: &Precise) -> Precise {
    x.squared().plus(&y.squared()).square_root()
}

pub(super) fn cbrt(x: &Precise) -> Option<Precise> {
    let third = one().over(&3.into());
    Some(pow(&x.abs(), &third)?.times_sign_of(x))
}

pub(super) fn exp(x: &Precise) -> Option<Precise> {
    if x.magnitude() > LARGEST_EXPONENT_BITS {
        return None;
    }
    let nearest = x.over(&LOG_OF_2).plus(&one().scaled(-1)).in_units_of(0);
    let doublings = i64::try_from(nearest).expect("the argument is small");
    let rest = x.minus(&LOG_OF_2.times(&doublings.into()));
    // The sum with 1 is exact, so `expm1` gets all of this series back.
    let tail = series(rest.clone(), |term, k| {
        term.times(&rest).over(&(k + 1).into())
    });
    Some(one().plus(&tail).scaled(doublings))
}

pub(super) fn expm1(x: &Precise) -> Option<Precise> {
    if x.is_below(-PRECISION) {
        return Some((-1).into());
    }
    Some(exp(x)?.minus(&one()))
}

pub(super) fn log(x: &Precise) -> Option<Precise> {
    if !x.is_positive() {
        return None;
    }
    // This leaves from 2/3 to 4/3, so that nothing cancels when `x` is near 1.
    let doublings = x.times(&3.into()).magnitude() - 2;
    let rest = x.scaled(-doublings);
    let ratio = rest.minus(&one()).over(&rest.plus(&one()));
    let of_rest = small_atanh(&ratio).scaled(1);
    Some(of_rest.plus(&LOG_OF_2.times(&doublings.into())))
}

pub(super) fn log1p(x: &Precise) -> Option<Precise> {
    log(&one().plus(x))
}

pub(super) fn log_to_base(base: i64, x: &Precise) -> Option<Precise> {
    Some(log(x)?.over(&log(&base.into())?))
}

pub(super) fn pow(x: &Precise, y: &Precise) -> Option<Precise> {
    if y.is_zero() {
        return Some(one());
    }
    if x.is_zero() {
        return y.is_positive().then(|| x.clone());
    }
    let is_negative = x.is_negative() && y.to_integer()?.bit(0);
    let size = exp(&log(&x.abs())?.times(y))?;
    Some(if is_negative { size.negated() } else { size })
}

pub(super) fn sinh(x: &Precise) -> Option<Precise> {
    Some(exp(x)?.minus(&exp(&x.negated())?).scaled(-1))
}

pub(super) fn cosh(x: &Precise) -> Option<Precise> {
    Some(exp(x)?.plus(&exp(&x.negated())?).scaled(-1))
}

pub(super) fn tanh(x: &Precise) -> Option<Precise> {
    let shortfall = expm1(&x.abs().scaled(1).negated())?;
    let size = shortfall.negated().over(&shortfall.plus(&2.into()));
    Some(size.times_sign_of(x))
}

pub(super) fn asinh(x: &Precise) -> Option<Precise> {
    // This is `hypot(1, x) - 1`, without the subtraction.
    let excess = x.squared().over(&one().plus(&hypot(&one(), x)));
    Some(log1p(&x.abs().plus(&excess))?.times_sign_of(x))
}

pub(super) fn acosh(x: &Precise) -> Option<Precise> {
    log(&x.plus(&sqrt(&x.squared().minus(&one()))?))
}

pub(super) fn atanh(x: &Precise) -> Option<Precise> {
    Some(log1p(x)?.minus(&log1p(&x.negated())?).scaled(-1))
}

/// `sin(x + quarters * pi / 2)`
fn sine_after(quarters: u8, x: &Precise) -> Precise {
    let mut rest = x.clone();
    let mut quadrant = BigInt::from(quarters);
    if x.magnitude() > 0 {
        let bits = PRECISION + x.magnitude();
        let right_angle = scaled_pi(bits - 1);
        let angle = x.abs().in_units_of(-bits);
        let mut passed: BigInt = (&angle + (&right_angle >> 1)) / &right_angle;
        rest = Precise::new(angle - &passed * right_angle, -bits).times_sign_of(x);
        if x.is_negative() {
            passed = -passed;
        }
        quadrant += passed;
    }
    let is_cosine = quadrant.bit(0);
    let first = if is_cosine { one() } else { rest.clone() };
    let ratio = rest.squared().negated();
    let sum = series(first, |term, k| {
        let power = 2 * k + i64::from(!is_cosine);
        term.times(&ratio).over(&(power * (power - 1)).into())
    });
    if quadrant.bit(1) { sum.negated() } else { sum }
}

pub(super) fn sin(x: &Precise) -> Precise {
    sine_after(0, x)
}

pub(super) fn cos(x: &Precise) -> Precise {
    sine_after(1, x)
}

pub(super) fn atan(x: &Precise) -> Precise {
    const HALVINGS: i64 = 4;
    let mut tangent = x.clone();
    for _ in 0..HALVINGS {
        tangent = tangent.over(&one().plus(&hypot(&one(), &tangent)));
    }
    odd_series(&tangent, &tangent.squared().negated()).scaled(HALVINGS)
}

/// The angle of the point `(x, |y|)`, from 0 to pi. That of the origin is 0.
pub(super) fn angle(y: &Precise, x: &Precise) -> Precise {
    if x.is_zero() {
        return if y.is_zero() {
            y.clone()
        } else {
            PI.scaled(-1)
        };
    }
    let acute = atan(&y.abs().over(x));
    if x.is_negative() {
        PI.plus(&acute)
    } else {
        acute
    }
}

pub(super) fn asin(x: &Precise) -> Option<Precise> {
    let cosine = sqrt(&one().minus(&x.squared()))?;
    Some(angle(x, &cosine).times_sign_of(x))
}

pub(super) fn acos(x: &Precise) -> Option<Precise> {
    let sine = sqrt(&one().minus(&x.squared()))?;
    Some(angle(&sine, x))
}

/// From here on `erfc` is so small that `1 - erf` would cancel too many bits.
const ERF_TAIL: i64 = 10;

/// `exp(-x²) / sqrt(pi)`
fn bell_curve(x: &Precise) -> Option<Precise> {
    Some(exp(&x.squared().negated())?.over(&PI.square_root()))
}

pub(super) fn erf(x: &Precise) -> Option<Precise> {
    if !x.abs().is_below(ERF_TAIL) {
        // The tail is less than 2^-140, which no format can tell from 1.
        return Some(one().times_sign_of(x));
    }
    let ratio = x.squared().scaled(1);
    let sum = series(x.scaled(1), |term, k| {
        term.times(&ratio).over(&(2 * k + 1).into())
    });
    Some(bell_curve(x)?.times(&sum))
}

pub(super) fn erfc(x: &Precise) -> Option<Precise> {
    const DEPTH: i64 = 400;
    if x.is_below(ERF_TAIL) {
        return Some(one().minus(&erf(x)?));
    }
    let height = bell_curve(x)?;
    // Laplace's continued fraction: x + (1/2) / (x + (2/2) / (x + (3/2) / ...)).
    let mut fraction = x.clone();
    for k in (1..=DEPTH).rev() {
        fraction = x.plus(&Precise::from(k).scaled(-1).over(&fraction));
    }
    Some(height.over(&fraction))
}

pub(super) fn gamma(x: &Precise) -> Option<Precise> {
    /// Euler's integral is cut off here, which leaves out about `exp(-END)`.
    const END: i64 = 300;
    /// Beyond two to this power, the result is out of every format's range.
    const LARGEST_BITS: i64 = 11;
    let is_pole = !x.is_positive() && x.to_integer().is_some();
    if is_pole || x.magnitude() > LARGEST_BITS {
        return None;
    }
    // `gamma(s + 1) = s gamma(s)` leads to an `s` from 1 to 2.
    let mut s = x.clone();
    let mut factor = one();
    while s.is_below(1) {
        factor = factor.over(&s);
        s = s.plus(&one());
    }
    while !s.is_below(2) {
        s = s.minus(&one());
        factor = factor.times(&s);
    }
    let end = Precise::from(END);
    let sum = series(factor.over(&s), |term, k| {
        term.times(&end).over(&s.plus(&k.into()))
    });
    Some(sum.times(&pow(&end, &s)?).over(&exp(&end)?))
}

/// Bessel's function of the first kind.
pub(super) fn bessel(order: i128, x: &Precise) -> Option<Precise> {
    /// Up to two to this power, the terms cancel fewer bits than there are to spare.
    const LARGEST_BITS: i64 = 7;
    let n = i64::from(u8::try_from(order).ok()?);
    if x.magnitude() > LARGEST_BITS {
        return None;
    }
    let half = x.scaled(-1);
    let mut first = one();
    for k in 1..=n {
        first = first.times(&half).over(&k.into());
    }
    let ratio = half.squared().negated();
    Some(series(first, |term, k| {
        term.times(&ratio).over(&(k * (k + n)).into())
    }))
}
