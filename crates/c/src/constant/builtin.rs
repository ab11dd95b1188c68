//! The builtins that are constant when their arguments are.

use super::float::{self, FloatClass};
use super::{ConstantEvaluator, ConstantValue, Demand, object_size};
use crate::tree::{Builtin, ExprId};
use crate::types::{FloatFormat, Type};
use num_bigint::BigInt;

impl ConstantEvaluator<'_> {
    pub(super) fn builtin(
        self,
        builtin: Builtin,
        arguments: &[ExprId],
        ty: Type,
    ) -> Option<ConstantValue> {
        use Builtin::*;
        match (builtin, arguments) {
            (Expect, &[value, expected]) => self.value(expected).and(self.value(value)),
            (ConstantP, _) if self.demand == Demand::Required => Some(ConstantValue::Int(0)),
            (Folded, &[value]) => self.value(value),
            (UnlessStatic, &[_, value]) if self.reads_const_objects() => self.value(value),
            (ObjectSize | DynamicObjectSize, &[pointer, kind]) => {
                object_size(self.unit, pointer, self.integer(kind)? as u8)
                    .map(|size| ConstantValue::Int(size.into()))
            }
            (LeadingZeros | TrailingZeros, &[operand, fallback]) => {
                let fallback = self.value(fallback)?;
                if !self.is_true(self.value(operand)?, self.unit[operand].ty)? {
                    return Some(fallback);
                }
                self.builtin(builtin, &[operand], ty)
            }
            (
                LeadingZeros | TrailingZeros | LeadingSignBits | FirstSet | PopCount | Parity,
                &[operand],
            ) => {
                let operand_ty = self.unit[operand].ty;
                let value = self.to_big(self.value(operand)?, operand_ty)?;
                let width = self.unit.types.width(operand_ty)?.bits;
                Some(ConstantValue::Int(
                    count_bits(builtin, value, width.into()).into(),
                ))
            }
            (ByteSwap, &[operand]) => {
                let unused = 128 - self.unit.types.integer(ty)?.bits;
                let swapped = (self.integer(operand)? << unused).swap_bytes();
                Some(self.wrapped(swapped, ty))
            }
            (Complex, &[real, imaginary]) => {
                self.complex(self.value(real)?, self.value(imaginary)?)
            }
            (Abs | SignBit | IsNan | IsInfinite | IsFinite | IsNormal, &[operand]) => {
                let (format, bits) = self.float(operand)?;
                let sign = bits & float::sign_bit(format);
                let class = float::classify(format, bits);
                Some(match builtin {
                    Abs => ConstantValue::Float(bits ^ sign),
                    SignBit => ConstantValue::Int((sign != 0).into()),
                    IsNan => ConstantValue::Int((class == FloatClass::Nan).into()),
                    IsInfinite => ConstantValue::Int(
                        i128::from(class == FloatClass::Infinite) * if sign == 0 { 1 } else { -1 },
                    ),
                    IsFinite => ConstantValue::Int(
                        (class != FloatClass::Nan && class != FloatClass::Infinite).into(),
                    ),
                    _ => ConstantValue::Int((class == FloatClass::Normal).into()),
                })
            }
            (CopySign | IsUnordered | IsLessOrGreater, &[left, right]) => {
                let (format, left) = self.float(left)?;
                let (_, right) = self.float(right)?;
                let sign = float::sign_bit(format);
                let order = float::compare(format, left, right);
                Some(match builtin {
                    CopySign => ConstantValue::Float(left & !sign | right & sign),
                    IsUnordered => ConstantValue::Int(order.is_none().into()),
                    _ => ConstantValue::Int(order.is_some_and(|order| order.is_ne()).into()),
                })
            }
            (QuietCompare(op), &[left, right]) => self.binary(
                op,
                self.value(left)?,
                self.value(right)?,
                self.unit[left].ty,
            ),
            (Classify, &[.., operand]) => {
                let (format, bits) = self.float(operand)?;
                self.value(arguments[float::classify(format, bits) as usize])
            }
            _ => None,
        }
    }

    fn float(self, expr: ExprId) -> Option<(FloatFormat, u128)> {
        let ConstantValue::Float(bits) = self.value(expr)? else {
            return None;
        };
        Some((self.unit.types.float_format(self.unit[expr].ty)?, bits))
    }
}

/// Only `LeadingSignBits` and `FirstSet` take a negative number.
fn count_bits(builtin: Builtin, value: BigInt, width: u64) -> u64 {
    match builtin {
        Builtin::LeadingZeros => width - value.bits(),
        Builtin::TrailingZeros => value.trailing_zeros().unwrap_or(width),
        Builtin::LeadingSignBits => width - 1 - (!&value).max(value).bits(),
        Builtin::FirstSet => value.trailing_zeros().map_or(0, |zeros| zeros + 1),
        Builtin::PopCount => value.magnitude().count_ones(),
        Builtin::Parity => value.magnitude().count_ones() % 2,
        _ => unreachable!("{builtin:?} counts no bits"),
    }
}
