//! Conversions and operators on constant values.

use super::{ConstantEvaluator, ConstantValue, float};
use crate::tree::{Address, AddressBase, BinaryOp, GlobalFlags, UnaryOp};
use crate::types::{Integer, Type};
use std::cmp::Ordering;

impl ConstantEvaluator<'_> {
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
    pub(super) fn wrapped(self, value: i128, ty: Type) -> ConstantValue {
        ConstantValue::Int(self.range(ty).wrap(value))
    }

    pub(super) fn of_bits(self, bits: u128, ty: Type) -> ConstantValue {
        if self.unit.types.is_float(ty) {
            ConstantValue::Float(bits)
        } else {
            self.wrapped(bits as i128, ty)
        }
    }

    pub(super) fn complex(
        self,
        real: ConstantValue,
        imaginary: ConstantValue,
    ) -> Option<ConstantValue> {
        let bits = |part| match part {
            ConstantValue::Int(value) => Some(value as u128),
            ConstantValue::Float(bits) => Some(bits),
            _ => None,
        };
        Some(ConstantValue::Complex(bits(real)?, bits(imaginary)?))
    }

    /// The real and the imaginary part of an arithmetic value, and their type.
    fn parts(self, value: ConstantValue, ty: Type) -> (ConstantValue, ConstantValue, Type) {
        match (value, self.unit.types.element(ty)) {
            (ConstantValue::Complex(real, imaginary), Some(part)) => (
                self.of_bits(real, part),
                self.of_bits(imaginary, part),
                part,
            ),
            (ConstantValue::Huge(_), _) => (value, self.of_big(0.into(), ty), ty),
            _ => (value, self.of_bits(0, ty), ty),
        }
    }

    pub(super) fn is_true(self, value: ConstantValue, ty: Type) -> Option<bool> {
        match value {
            ConstantValue::Int(value) => Some(value != 0),
            ConstantValue::Huge(id) => Some(self.unit.huge_values.small(id) != Some(0)),
            ConstantValue::Float(bits) => Some(
                float::compare(self.unit.types.float_format(ty)?, bits, 0) != Some(Ordering::Equal),
            ),
            ConstantValue::Complex(..) => {
                let (real, imaginary, part) = self.parts(value, ty);
                Some(self.is_true(real, part)? || self.is_true(imaginary, part)?)
            }
            ConstantValue::Address(Address {
                base: AddressBase::Global(global),
                ..
            }) => (!self.unit[global].flags.contains(GlobalFlags::WEAK)).then_some(true),
            ConstantValue::Address(_) => Some(true),
        }
    }

    pub(super) fn convert(
        self,
        value: ConstantValue,
        from: Type,
        to: Type,
    ) -> Option<ConstantValue> {
        let types = &self.unit.types;
        if types.is_bool(to) {
            return Some(ConstantValue::Int(self.is_true(value, from)?.into()));
        }
        if types.is_complex(to) {
            let (real, imaginary, from) = self.parts(value, from);
            let to = types.element(to)?;
            return self.complex(
                self.convert(real, from, to)?,
                self.convert(imaginary, from, to)?,
            );
        }
        if !types.is_scalar(to) {
            return None;
        }
        Some(match (value, types.float_format(to)) {
            (ConstantValue::Huge(_), _) => self.convert_huge(value, from, to)?,
            (ConstantValue::Int(_) | ConstantValue::Float(_), None) if types.is_huge(to) => {
                self.convert_huge(value, from, to)?
            }
            (ConstantValue::Int(value), None) => self.wrapped(value, to),
            (ConstantValue::Int(value), Some(to)) => {
                ConstantValue::Float(float::from_integer(to, value, types.is_signed(from)))
            }
            (ConstantValue::Float(bits), None) => ConstantValue::Int(float::to_integer(
                types.float_format(from)?,
                bits,
                self.range(to),
            )),
            (ConstantValue::Float(bits), Some(to)) => {
                ConstantValue::Float(float::convert(types.float_format(from)?, bits, to))
            }
            (ConstantValue::Complex(..), _) => {
                let (real, _, part) = self.parts(value, from);
                self.convert(real, part, to)?
            }
            (ConstantValue::Address(_), None)
                if self.range(to).bits == types.model.pointer_size * 8 && !types.is_huge(to) =>
            {
                value
            }
            (ConstantValue::Address(_), _) => return None,
        })
    }

    pub(super) fn unary(
        self,
        op: UnaryOp,
        value: ConstantValue,
        ty: Type,
    ) -> Option<ConstantValue> {
        match (op, value) {
            (UnaryOp::Not, _) => Some(ConstantValue::Int((!self.is_true(value, ty)?).into())),
            (UnaryOp::Negate, ConstantValue::Int(value)) => {
                Some(self.wrapped(value.wrapping_neg(), ty))
            }
            (UnaryOp::Complement, ConstantValue::Int(value)) => Some(self.wrapped(!value, ty)),
            (_, ConstantValue::Huge(id)) => Some(self.huge_unary(op, id, ty)),
            (UnaryOp::Negate, ConstantValue::Float(bits)) => Some(ConstantValue::Float(
                bits ^ float::sign_bit(self.unit.types.float_format(ty)?),
            )),
            (_, ConstantValue::Complex(..)) => {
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
    pub(super) fn binary(
        self,
        op: BinaryOp,
        left: ConstantValue,
        right: ConstantValue,
        ty: Type,
    ) -> Option<ConstantValue> {
        use BinaryOp::*;
        let moved = |address: Address, bytes: i128| {
            let addend = Integer {
                signed: true,
                ..self.range(ty)
            }
            .wrap(bytes.wrapping_add(address.addend.into()));
            Some(ConstantValue::Address(Address {
                addend: addend as i64,
                ..address
            }))
        };
        match (op, left, right) {
            (_, ConstantValue::Int(left), ConstantValue::Int(right)) => {
                integer_operation(op, left, right, self.range(ty))
            }
            (_, ConstantValue::Huge(left), ConstantValue::Huge(right)) => {
                self.huge_binary(op, left, right, ty)
            }
            (_, ConstantValue::Float(left), ConstantValue::Float(right)) => {
                let format = self.unit.types.float_format(ty)?;
                if op.is_comparison() {
                    return Some(comparison(op, float::compare(format, left, right)));
                }
                float::operation(format, op, left, right).map(ConstantValue::Float)
            }
            (_, ConstantValue::Complex(..), ConstantValue::Complex(..)) => {
                self.complex_operation(op, left, right, ty)
            }
            (Add, ConstantValue::Address(address), ConstantValue::Int(bytes))
            | (Add, ConstantValue::Int(bytes), ConstantValue::Address(address)) => {
                moved(address, bytes)
            }
            (Sub, ConstantValue::Address(address), ConstantValue::Int(bytes)) => {
                moved(address, -bytes)
            }
            (Sub, ConstantValue::Address(left), ConstantValue::Address(right))
                if left.base == right.base =>
            {
                Some(self.wrapped(i128::from(left.addend) - i128::from(right.addend), ty))
            }
            (_, ConstantValue::Address(left), ConstantValue::Address(right))
                if op.is_comparison() && left.base == right.base =>
            {
                Some(comparison(op, Some(left.addend.cmp(&right.addend))))
            }
            (Eq | Ne, address @ ConstantValue::Address(_), ConstantValue::Int(0))
            | (Eq | Ne, ConstantValue::Int(0), address) => Some(ConstantValue::Int(
                (self.is_true(address, ty)? == (op == Ne)).into(),
            )),
            _ => None,
        }
    }

    fn complex_operation(
        self,
        op: BinaryOp,
        left: ConstantValue,
        right: ConstantValue,
        ty: Type,
    ) -> Option<ConstantValue> {
        use BinaryOp::*;
        let (a, b, part) = self.parts(left, ty);
        let (c, d, _) = self.parts(right, ty);
        let apply = |op, left, right| self.binary(op, left, right, part);
        let products = |op, a, b, c, d| apply(op, apply(Mul, a, b)?, apply(Mul, c, d)?);
        match op {
            Add | Sub => self.complex(apply(op, a, c)?, apply(op, b, d)?),
            Mul => self.complex(products(Sub, a, c, b, d)?, products(Add, a, d, b, c)?),
            Div if !self.is_true(d, part)? => self.complex(apply(Div, a, c)?, apply(Div, b, c)?),
            Div => {
                let norm = products(Add, c, c, d, d)?;
                let real = products(Add, a, c, b, d)?;
                let imaginary = products(Sub, b, c, a, d)?;
                self.complex(apply(Div, real, norm)?, apply(Div, imaginary, norm)?)
            }
            Eq => self.binary(BitAnd, apply(Eq, a, c)?, apply(Eq, b, d)?, Type::INT),
            Ne => self.binary(BitOr, apply(Ne, a, c)?, apply(Ne, b, d)?, Type::INT),
            _ => None,
        }
    }
}

fn integer_operation(
    op: BinaryOp,
    left: i128,
    right: i128,
    range: Integer,
) -> Option<ConstantValue> {
    use BinaryOp::*;
    let unsigned_left = left as u128;
    let unsigned_right = right as u128;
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
    Some(ConstantValue::Int(range.wrap(result)))
}

pub(super) fn comparison(op: BinaryOp, order: Option<Ordering>) -> ConstantValue {
    let holds = order.map_or(op == BinaryOp::Ne, |order| match op {
        BinaryOp::Eq => order.is_eq(),
        BinaryOp::Lt => order.is_lt(),
        BinaryOp::Le => order.is_le(),
        BinaryOp::Gt => order.is_gt(),
        BinaryOp::Ge => order.is_ge(),
        _ => order.is_ne(),
    });
    ConstantValue::Int(holds.into())
}
