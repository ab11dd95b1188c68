//! Conversions and operators on constant values.

use super::{Evaluator, Value, float};
use crate::tree::{Address, AddressBase, BinaryOp, GlobalFlags, UnaryOp};
use crate::types::{Integer, Type};
use std::cmp::Ordering;

impl Evaluator<'_> {
    /// How the values of an integer or pointer type wrap.
    #[inline]
    fn range(self, ty: Type) -> Integer {
        let types = &self.unit.types;
        types.integer(ty).unwrap_or(Integer {
            bits: types.model.pointer_size * 8,
            signed: false,
        })
    }

    #[inline]
    pub(super) fn wrapped(self, value: i128, ty: Type) -> Value {
        Value::Int(self.range(ty).wrap(value))
    }

    pub(super) fn of_bits(self, bits: u128, ty: Type) -> Value {
        if self.unit.types.is_float(ty) {
            Value::Float(bits)
        } else {
            self.wrapped(bits as i128, ty)
        }
    }

    pub(super) fn complex(self, real: Value, imaginary: Value) -> Option<Value> {
        let bits = |part| match part {
            Value::Int(value) => Some(value as u128),
            Value::Float(bits) => Some(bits),
            _ => None,
        };
        Some(Value::Complex(bits(real)?, bits(imaginary)?))
    }

    /// The real and the imaginary part of an arithmetic value, and their type.
    fn parts(self, value: Value, ty: Type) -> (Value, Value, Type) {
        match (value, self.unit.types.element(ty)) {
            (Value::Complex(real, imaginary), Some(part)) => (
                self.of_bits(real, part),
                self.of_bits(imaginary, part),
                part,
            ),
            _ => (value, self.of_bits(0, ty), ty),
        }
    }

    pub(super) fn is_true(self, value: Value, ty: Type) -> Option<bool> {
        match value {
            Value::Int(value) => Some(value != 0),
            Value::Float(bits) => Some(
                float::compare(self.unit.types.float_format(ty)?, bits, 0) != Some(Ordering::Equal),
            ),
            Value::Complex(..) => {
                let (real, imaginary, part) = self.parts(value, ty);
                Some(self.is_true(real, part)? || self.is_true(imaginary, part)?)
            }
            Value::Address(Address {
                base: AddressBase::Global(global),
                ..
            }) => (!self.unit[global].flags.contains(GlobalFlags::WEAK)).then_some(true),
            Value::Address(_) => Some(true),
        }
    }

    pub(super) fn convert(self, value: Value, from: Type, to: Type) -> Option<Value> {
        let types = &self.unit.types;
        if types.is_bool(to) {
            return Some(Value::Int(self.is_true(value, from)?.into()));
        }
        if types.is_complex(to) {
            let ((real, imaginary, from), to) = (self.parts(value, from), types.element(to)?);
            return self.complex(
                self.convert(real, from, to)?,
                self.convert(imaginary, from, to)?,
            );
        }
        if !types.is_scalar(to) {
            return None;
        }
        Some(match (value, types.float_format(to)) {
            (Value::Int(value), None) => self.wrapped(value, to),
            (Value::Int(value), Some(to)) => {
                Value::Float(float::from_integer(to, value, types.is_signed(from)))
            }
            (Value::Float(bits), None) => Value::Int(float::to_integer(
                types.float_format(from)?,
                bits,
                self.range(to),
            )),
            (Value::Float(bits), Some(to)) => {
                Value::Float(float::convert(types.float_format(from)?, bits, to))
            }
            (Value::Complex(..), _) => {
                let (real, _, part) = self.parts(value, from);
                self.convert(real, part, to)?
            }
            (Value::Address(_), None) if self.range(to).bits == types.model.pointer_size * 8 => {
                value
            }
            (Value::Address(_), _) => return None,
        })
    }

    pub(super) fn unary(self, op: UnaryOp, value: Value, ty: Type) -> Option<Value> {
        match (op, value) {
            (UnaryOp::Not, _) => Some(Value::Int((!self.is_true(value, ty)?).into())),
            (UnaryOp::Negate, Value::Int(value)) => Some(self.wrapped(value.wrapping_neg(), ty)),
            (UnaryOp::Complement, Value::Int(value)) => Some(self.wrapped(!value, ty)),
            (UnaryOp::Negate, Value::Float(bits)) => Some(Value::Float(
                bits ^ float::sign_bit(self.unit.types.float_format(ty)?),
            )),
            (_, Value::Complex(..)) => {
                let (real, imaginary, part) = self.parts(value, ty);
                let real = if op == UnaryOp::Negate {
                    self.unary(op, real, part)?
                } else {
                    real
                };
                self.complex(real, self.unary(UnaryOp::Negate, imaginary, part)?)
            }
            _ => None,
        }
    }

    /// `ty` is the type of both operands.
    pub(super) fn binary(self, op: BinaryOp, left: Value, right: Value, ty: Type) -> Option<Value> {
        use BinaryOp::*;
        let moved = |address: Address, bytes: i128| {
            let addend = Integer {
                signed: true,
                ..self.range(ty)
            }
            .wrap(bytes.wrapping_add(address.addend.into()));
            Some(Value::Address(Address {
                addend: addend as i64,
                ..address
            }))
        };
        match (op, left, right) {
            (_, Value::Int(left), Value::Int(right)) => {
                integer_operation(op, left, right, self.range(ty))
            }
            (_, Value::Float(left), Value::Float(right)) => {
                let format = self.unit.types.float_format(ty)?;
                if op.is_comparison() {
                    return Some(comparison(op, float::compare(format, left, right)));
                }
                float::operation(format, op, left, right).map(Value::Float)
            }
            (_, Value::Complex(..), Value::Complex(..)) => {
                self.complex_operation(op, left, right, ty)
            }
            (Add, Value::Address(address), Value::Int(bytes))
            | (Add, Value::Int(bytes), Value::Address(address)) => moved(address, bytes),
            (Sub, Value::Address(address), Value::Int(bytes)) => moved(address, -bytes),
            (Sub, Value::Address(left), Value::Address(right)) if left.base == right.base => {
                Some(self.wrapped(i128::from(left.addend) - i128::from(right.addend), ty))
            }
            (_, Value::Address(left), Value::Address(right))
                if op.is_comparison() && left.base == right.base =>
            {
                Some(comparison(op, Some(left.addend.cmp(&right.addend))))
            }
            (Eq | Ne, address @ Value::Address(_), Value::Int(0))
            | (Eq | Ne, Value::Int(0), address) => Some(Value::Int(
                (self.is_true(address, ty)? == (op == Ne)).into(),
            )),
            _ => None,
        }
    }

    fn complex_operation(self, op: BinaryOp, left: Value, right: Value, ty: Type) -> Option<Value> {
        use BinaryOp::*;
        let ((a, b, part), (c, d, _)) = (self.parts(left, ty), self.parts(right, ty));
        let apply = |op, left, right| self.binary(op, left, right, part);
        let products = |op, a, b, c, d| apply(op, apply(Mul, a, b)?, apply(Mul, c, d)?);
        match op {
            Add | Sub => self.complex(apply(op, a, c)?, apply(op, b, d)?),
            Mul => self.complex(products(Sub, a, c, b, d)?, products(Add, a, d, b, c)?),
            Div if !self.is_true(d, part)? => self.complex(apply(Div, a, c)?, apply(Div, b, c)?),
            Div => {
                let norm = products(Add, c, c, d, d)?;
                let (real, imaginary) = (products(Add, a, c, b, d)?, products(Sub, b, c, a, d)?);
                self.complex(apply(Div, real, norm)?, apply(Div, imaginary, norm)?)
            }
            Eq => self.binary(BitAnd, apply(Eq, a, c)?, apply(Eq, b, d)?, Type::INT),
            Ne => self.binary(BitOr, apply(Ne, a, c)?, apply(Ne, b, d)?, Type::INT),
            _ => None,
        }
    }
}

fn integer_operation(op: BinaryOp, left: i128, right: i128, range: Integer) -> Option<Value> {
    use BinaryOp::*;
    let (unsigned_left, unsigned_right) = (left as u128, right as u128);
    let count = u32::try_from(right).unwrap_or(u32::MAX);
    let result = match op {
        Add => left.wrapping_add(right),
        Sub => left.wrapping_sub(right),
        Mul => left.wrapping_mul(right),
        Div | Rem if right == 0 => return None,
        Div if range.signed => left.wrapping_div(right),
        Rem if range.signed => left.wrapping_rem(right),
        Div => (unsigned_left / unsigned_right) as i128,
        Rem => (unsigned_left % unsigned_right) as i128,
        Shl | Shr if right < 0 => return None,
        Shl => left.unbounded_shl(count),
        Shr if range.signed => left.unbounded_shr(count),
        Shr => unsigned_left.unbounded_shr(count) as i128,
        BitAnd => left & right,
        BitOr => left | right,
        BitXor => left ^ right,
        _ if range.signed => return Some(comparison(op, Some(left.cmp(&right)))),
        _ => return Some(comparison(op, Some(unsigned_left.cmp(&unsigned_right)))),
    };
    Some(Value::Int(range.wrap(result)))
}

fn comparison(op: BinaryOp, order: Option<Ordering>) -> Value {
    let holds = order.map_or(op == BinaryOp::Ne, |order| match op {
        BinaryOp::Eq => order.is_eq(),
        BinaryOp::Lt => order.is_lt(),
        BinaryOp::Le => order.is_le(),
        BinaryOp::Gt => order.is_gt(),
        BinaryOp::Ge => order.is_ge(),
        _ => order.is_ne(),
    });
    Value::Int(holds.into())
}
