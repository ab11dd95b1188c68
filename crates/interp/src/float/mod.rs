//! The floating-point environment: the exceptions that have been raised, those that trap, and the direction of rounding.
//!
//! Arithmetic that minds it is done in software. A program can tell only through `<fenv.h>`, so any other gets the
//! host's arithmetic, which is faster.

mod rounded;
mod vector;
mod x87;

use crate::{Bits, RunResult, fault};
use limpide_ir::{BinaryOp, Cond, Conversion, Type};
use rustc_apfloat::ieee::{Double, Single};
use rustc_apfloat::{Float, Round, Status, StatusAnd};
use std::ops::RangeInclusive;

/// In the order of their bits on both processors.
pub(crate) const EXCEPTIONS: [(Status, &str); 5] = [
    (Status::INVALID_OP, "invalid operation"),
    (Status::DIV_BY_ZERO, "division by zero"),
    (Status::OVERFLOW, "overflow"),
    (Status::UNDERFLOW, "underflow"),
    (Status::INEXACT, "inexact result"),
];

pub(crate) struct FloatEnvironment {
    /// The program refers to a function of `<fenv.h>`.
    pub is_watched: bool,
    pub raised: Status,
    pub trapped: Status,
    pub direction: Round,
}

impl Default for FloatEnvironment {
    fn default() -> FloatEnvironment {
        let direction = Round::NearestTiesToEven;
        FloatEnvironment {
            is_watched: false,
            raised: Status::OK,
            trapped: Status::OK,
            direction,
        }
    }
}

/// Evaluates `$body` with `$format` naming the software type for `$ty`.
macro_rules! in_format {
    ($ty:expr, $format:ident => $body:expr) => {
        if $ty == Type::F32 {
            type $format = Single;
            $body
        } else {
            type $format = Double;
            $body
        }
    };
}

fn signed_range(ty: Type) -> RangeInclusive<i128> {
    let half = 1 << (ty.bits() - 1);
    -half..=half - 1
}

impl FloatEnvironment {
    pub fn raise(&mut self, exceptions: Status) -> RunResult {
        self.raised |= exceptions;
        match EXCEPTIONS
            .iter()
            .find(|(exception, _)| (exceptions & self.trapped).contains(*exception))
        {
            Some((_, name)) => fault(format!("a floating-point exception traps: {name}")),
            None => Ok(()),
        }
    }

    fn take<T>(&mut self, result: StatusAnd<T>) -> RunResult<T> {
        self.raise(result.status)?;
        Ok(result.value)
    }

    fn take_bits(&mut self, result: StatusAnd<impl Float>) -> RunResult<Bits> {
        Ok(self.take(result)?.to_bits())
    }

    pub fn binary(&mut self, op: BinaryOp, ty: Type, left: Bits, right: Bits) -> RunResult<Bits> {
        in_format!(ty, F => self.take_bits(rounded::binary(op, F::from_bits(left), F::from_bits(right), self.direction)))
    }

    pub fn multiply_add(&mut self, ty: Type, operands: [Bits; 3]) -> RunResult<Bits> {
        in_format!(ty, F => self.take_bits(rounded::multiply_add(operands.map(F::from_bits), self.direction)))
    }

    pub fn square_root(&mut self, ty: Type, value: Bits) -> RunResult<Bits> {
        in_format!(ty, F => self.take_bits(rounded::square_root(F::from_bits(value), self.direction)))
    }

    /// As `rint`, but raises nothing.
    pub fn nearby_integer(&self, ty: Type, value: Bits) -> Bits {
        in_format!(ty, F => F::from_bits(value).round_to_integral(self.direction).value.to_bits())
    }

    /// As `rint`.
    pub fn round_to_integral(&mut self, ty: Type, value: Bits) -> RunResult<Bits> {
        let whole = self.nearby_integer(ty, value);
        if whole != value && !is_nan(ty, value) {
            self.raise(Status::INEXACT)?;
        }
        Ok(whole)
    }

    /// Raises what the comparison does.
    pub fn compare(&mut self, cond: Cond, ty: Type, left: Bits, right: Bits) -> RunResult {
        if cond.signals() && (is_nan(ty, left) || is_nan(ty, right)) {
            self.raise(Status::INVALID_OP)?;
        }
        Ok(())
    }

    /// A conversion to or from a float, other than of its bits.
    pub fn convert(
        &mut self,
        op: Conversion,
        from: Type,
        to: Type,
        value: Bits,
    ) -> RunResult<Bits> {
        let direction = self.direction;
        match op {
            Conversion::SignedToFloat => {
                self.integer_to_float(to, from.signed(value as i64).into())
            }
            Conversion::UnsignedToFloat => {
                self.integer_to_float(to, from.unsigned(value as i64).into())
            }
            Conversion::FloatToSigned => {
                Ok(self.truncate(from, value, signed_range(to))?.unwrap_or(0) as Bits)
            }
            Conversion::FloatToUnsigned => Ok(self
                .truncate(from, value, 0..=to.unsigned(-1).into())?
                .unwrap_or(0) as Bits),
            _ if to == Type::F32 => self.take_bits(rounded::convert::<_, Single>(
                Double::from_bits(value),
                direction,
            )),
            _ => self.take_bits(rounded::convert::<_, Double>(
                Single::from_bits(value),
                direction,
            )),
        }
    }

    fn integer_to_float(&mut self, to: Type, value: i128) -> RunResult<Bits> {
        in_format!(to, F => self.take_bits(F::from_i128_r(value, self.direction)))
    }

    fn truncate(
        &mut self,
        from: Type,
        value: Bits,
        range: RangeInclusive<i128>,
    ) -> RunResult<Option<i128>> {
        in_format!(from, F => self.take(rounded::to_integer(F::from_bits(value), range, Round::TowardZero)))
    }

    /// As `lrint`. Out of range, it gives the least integer.
    pub fn round_to_integer(&mut self, from: Type, to: Type, value: Bits) -> RunResult<Bits> {
        let range = signed_range(to);
        let least = *range.start();
        let result =
            in_format!(from, F => rounded::to_integer(F::from_bits(value), range, self.direction));
        Ok(self.take(result)?.unwrap_or(least) as Bits)
    }
}

fn is_nan(ty: Type, bits: Bits) -> bool {
    in_format!(ty, F => F::from_bits(bits).is_nan())
}
