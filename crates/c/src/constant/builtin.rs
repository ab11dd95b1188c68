//! The builtins that are constant when their arguments are.

use super::float::{self, FloatClass};
use super::{ConstantEvaluator, ConstantValue, object_size};
use crate::tree::{Builtin, ExprId};
use crate::types::{FloatFormat, Type};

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
            (ConstantP, _) if self.required => Some(ConstantValue::Int(0)),
            (ObjectSize | DynamicObjectSize, &[pointer, kind]) => {
                object_size(self.unit, pointer, self.integer(kind)? as u8)
                    .map(|size| ConstantValue::Int(size.into()))
            }
            (
                LeadingZeros | TrailingZeros | LeadingSignBits | FirstSet | PopCount | Parity
                | ByteSwap,
                &[operand],
            ) => {
                let width = self.unit.types.integer(self.unit[operand].ty)?.bits;
                Some(self.wrapped(
                    count_bits(builtin, self.integer(operand)? as u128, width.into()) as i128,
                    ty,
                ))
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

fn count_bits(builtin: Builtin, value: u128, width: u32) -> u128 {
    let top = value << (128 - width);
    let count = match builtin {
        Builtin::LeadingZeros => top.leading_zeros().min(width),
        Builtin::TrailingZeros => value.trailing_zeros().min(width),
        Builtin::LeadingSignBits => top.leading_zeros().max(top.leading_ones()).min(width) - 1,
        Builtin::FirstSet if value == 0 => 0,
        Builtin::FirstSet => value.trailing_zeros() + 1,
        Builtin::PopCount => top.count_ones(),
        Builtin::Parity => top.count_ones() % 2,
        _ => return top.swap_bytes(),
    };
    count.into()
}
