//! Constants of the `_BitInt` types that have more than 128 bits.
//!
//! Their digits lie in a table of the unit, so that a [`ConstantValue`] stays small and needs no destructor.

use super::arithmetic::comparison;
use super::{ConstantEvaluator, ConstantValue, Demand, float};
use crate::tree::{BinaryOp, ExprId, UnaryOp, Unit};
use crate::types::{FloatFormat, IntegerWidth, Type};
use num_bigint::{BigInt, Sign};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

/// Equal numbers have the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct HugeId(pub u32);

/// Evaluation adds to it, although it cannot change the unit otherwise.
#[derive(Default)]
pub(crate) struct HugeValues {
    values: RefCell<Vec<BigInt>>,
    ids: RefCell<FxHashMap<BigInt, HugeId>>,
}

impl HugeValues {
    pub fn intern(&self, value: BigInt) -> HugeId {
        let mut ids = self.ids.borrow_mut();
        *ids.entry(value).or_insert_with_key(|value| {
            let mut values = self.values.borrow_mut();
            values.push(value.clone());
            HugeId(values.len() as u32 - 1)
        })
    }

    pub fn get(&self, id: HugeId) -> BigInt {
        self.values.borrow()[id.0 as usize].clone()
    }

    #[cold]
    pub fn small(&self, id: HugeId) -> Option<i128> {
        self.get(id).try_into().ok()
    }
}

/// Wraps `value` into a type of any width.
pub(crate) fn wrap(value: BigInt, width: IntegerWidth) -> BigInt {
    let modulus = BigInt::from(1) << width.bits;
    let low: BigInt = value & (&modulus - 1);
    if width.signed && low.bit(u64::from(width.bits) - 1) {
        low - modulus
    } else {
        low
    }
}

/// The low `size` bytes of a number in two's complement, the least significant first.
pub(crate) fn to_bytes(value: &BigInt, size: u64) -> Vec<u8> {
    let extension = if value.sign() == Sign::Minus { 0xff } else { 0 };
    let mut bytes = value.to_signed_bytes_le();
    bytes.resize(size as usize, extension);
    bytes
}

/// The value of an integer expression of any width that is constant and has no effects.
pub(crate) fn any_integer(unit: &Unit, expr: ExprId) -> Option<BigInt> {
    let evaluator = ConstantEvaluator::new(unit, Demand::Optional);
    evaluator.to_big(evaluator.value(expr)?, unit[expr].ty)
}

/// The decimal digits of a [`crate::tree::ExprKind::HugeInt`].
pub fn spell_huge(unit: &Unit, literal: ExprId) -> String {
    let value = any_integer(unit, literal).expect("a literal is constant");
    value.to_string()
}

impl ConstantEvaluator<'_> {
    /// `None` unless `value` is an integer.
    pub(super) fn to_big(self, value: ConstantValue, ty: Type) -> Option<BigInt> {
        match value {
            ConstantValue::Huge(id) => Some(self.unit.huge_values.get(id)),
            ConstantValue::Int(value) if self.unit.types.is_signed(ty) => Some(value.into()),
            ConstantValue::Int(value) => Some((value as u128).into()),
            _ => None,
        }
    }

    /// `value` wrapped into any integer or pointer type.
    #[cold]
    pub(super) fn of_big(self, value: BigInt, ty: Type) -> ConstantValue {
        if let Some(width) = self.unit.types.huge(ty) {
            return ConstantValue::Huge(self.unit.huge_values.intern(wrap(value, width)));
        }
        let low = u128::try_from(value & BigInt::from(u128::MAX)).expect("it has been masked");
        self.wrapped(low as i128, ty)
    }

    /// One of the types is huge, and the other is real or a pointer.
    #[cold]
    pub(super) fn convert_huge(
        self,
        value: ConstantValue,
        from: Type,
        to: Type,
    ) -> Option<ConstantValue> {
        let types = &self.unit.types;
        if let ConstantValue::Float(bits) = value {
            let whole = truncated(types.float_format(from)?, bits, types.huge(to)?);
            return Some(self.of_big(whole, to));
        }
        let value = self.to_big(value, from)?;
        Some(match types.float_format(to) {
            Some(format) => ConstantValue::Float(float::compose(format, &value, 0).bits),
            None => self.of_big(value, to),
        })
    }

    #[cold]
    pub(super) fn huge_unary(self, op: UnaryOp, id: HugeId, ty: Type) -> ConstantValue {
        let value = self.unit.huge_values.get(id);
        let result = if op == UnaryOp::Negate {
            -value
        } else {
            !value
        };
        self.of_big(result, ty)
    }

    #[cold]
    pub(super) fn huge_binary(
        self,
        op: BinaryOp,
        left: HugeId,
        right: HugeId,
        ty: Type,
    ) -> Option<ConstantValue> {
        use BinaryOp::*;
        let left = self.unit.huge_values.get(left);
        let right = self.unit.huge_values.get(right);
        let count = u16::try_from(&right).unwrap_or(u16::MAX);
        let result = match op {
            Add => left + right,
            Sub => left - right,
            Mul => left * right,
            Div | Rem if right.sign() == Sign::NoSign => return None,
            Div => left / right,
            Rem => left % right,
            Shl | Shr if right.sign() == Sign::Minus => return None,
            Shl => left << count,
            Shr => left >> count,
            BitAnd => left & right,
            BitOr => left | right,
            BitXor => left ^ right,
            Eq | Ne | Lt | Le | Gt | Ge => return Some(comparison(op, Some(left.cmp(&right)))),
        };
        Some(self.of_big(result, ty))
    }
}

/// A float without its fraction. A value out of range saturates, as in GCC.
pub(crate) fn truncated(format: FloatFormat, bits: u128, to: IntegerWidth) -> BigInt {
    let end = BigInt::from(1) << (to.bits - u16::from(to.signed));
    let size = match float::decompose(format, bits & !float::sign_bit(format)) {
        Some((significand, left @ 0..)) => BigInt::from(significand) << left,
        Some((significand, right)) => BigInt::from(significand) >> -right,
        None if float::classify(format, bits) == float::FloatClass::Nan => BigInt::ZERO,
        None => end.clone(),
    };
    match bits & float::sign_bit(format) {
        0 => size.min(end - 1),
        _ if to.signed => -size.min(end),
        _ => BigInt::ZERO,
    }
}
