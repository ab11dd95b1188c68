//! The builtins that are constant when their arguments are.

use super::float::{self, Class};
use super::{Evaluator, Value, object_size};
use crate::tree::{Builtin, ExprId};
use crate::types::{FloatFormat, Type};

impl Evaluator<'_> {
    pub(super) fn builtin(self, builtin: Builtin, arguments: &[ExprId], ty: Type) -> Option<Value> {
        use Builtin::*;
        match (builtin, arguments) {
            (Expect, &[value, expected]) => self.value(expected).and(self.value(value)),
            (ConstantP, _) if self.required => Some(Value::Int(0)),
            (ObjectSize | DynamicObjectSize, &[pointer, kind]) => {
                object_size(self.unit, pointer, self.integer(kind)? as u8)
                    .map(|size| Value::Int(size.into()))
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
                let (sign, class) = (
                    bits & float::sign_bit(format),
                    float::classify(format, bits),
                );
                Some(match builtin {
                    Abs => Value::Float(bits ^ sign),
                    SignBit => Value::Int((sign != 0).into()),
                    IsNan => Value::Int((class == Class::Nan).into()),
                    IsInfinite => Value::Int(
                        i128::from(class == Class::Infinite) * if sign == 0 { 1 } else { -1 },
                    ),
                    IsFinite => {
                        Value::Int((class != Class::Nan && class != Class::Infinite).into())
                    }
                    _ => Value::Int((class == Class::Normal).into()),
                })
            }
            (CopySign | IsUnordered | IsLessOrGreater, &[left, right]) => {
                let ((format, left), (_, right)) = (self.float(left)?, self.float(right)?);
                let (sign, order) = (float::sign_bit(format), float::compare(format, left, right));
                Some(match builtin {
                    CopySign => Value::Float(left & !sign | right & sign),
                    IsUnordered => Value::Int(order.is_none().into()),
                    _ => Value::Int(order.is_some_and(|order| order.is_ne()).into()),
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
        let Value::Float(bits) = self.value(expr)? else {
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
