//! Conversions between types. Those that no instruction does are calls to the compiler's support library.

use super::Lowering;
use super::value::{Repr, Rvalue, ValueClass};
use crate::types::{IntKind, Type};
use limpide_ir::Type::{I32, I64};
use limpide_ir::{Conversion, Operand, fold};

pub(super) const I64_TYPE: Type = Type::int(IntKind::LongLong);
pub(super) const U64_TYPE: Type = Type::int(IntKind::ULongLong);
pub(super) const I128_TYPE: Type = Type::int(IntKind::Int128);
pub(super) const U128_TYPE: Type = Type::int(IntKind::UInt128);

impl Lowering<'_> {
    #[inline]
    pub(super) fn convert(&mut self, value: Rvalue, from: Type, to: Type) -> Rvalue {
        let source = self.repr(from);
        let target = self.repr(to);
        if source.is_pointer != target.is_pointer {
            return self.convert_pointer(value, from, to);
        }
        if source.is_int() && target.class == ValueClass::Int {
            return Rvalue::Scalar(self.convert_integer(value.scalar(), source, target));
        }
        self.convert_other(value, from, to)
    }

    /// Exactly one of the types is a pointer. The IR must see where an address becomes a number, or a number an address.
    #[inline(never)]
    fn convert_pointer(&mut self, value: Rvalue, from: Type, to: Type) -> Rvalue {
        let source = self.repr(from);
        let target = self.repr(to);
        if source.is_pointer && matches!(target.class, ValueClass::Int | ValueClass::Wide) {
            let number = self.address_as_integer(value.scalar());
            return self.convert(Rvalue::Scalar(number), Type::SIZE, to);
        }
        if target.is_pointer
            && matches!(
                source.class,
                ValueClass::Bool | ValueClass::Int | ValueClass::Wide
            )
        {
            let number = self.convert(value, from, Type::SIZE).scalar();
            return Rvalue::Scalar(self.integer_as_address(number));
        }
        self.convert_other(value, from, to)
    }

    pub(super) fn address_as_integer(&mut self, address: Operand) -> Operand {
        self.code.convert(
            Conversion::AddressToInteger,
            self.pointer,
            self.pointer,
            address,
        )
    }

    pub(super) fn integer_as_address(&mut self, number: Operand) -> Operand {
        self.code.convert(
            Conversion::IntegerToAddress,
            self.pointer,
            self.pointer,
            number,
        )
    }

    #[inline]
    fn convert_integer(&mut self, value: Operand, from: Repr, to: Repr) -> Operand {
        let resized = self
            .code
            .resize(value, from.register, to.register, from.signed);
        let fits = if from.signed == to.signed {
            from.bits <= to.bits
        } else {
            to.signed && from.bits < to.bits
        };
        if fits {
            resized
        } else {
            self.code
                .extend(to.register, resized, to.bits.into(), to.signed)
        }
    }

    #[inline(never)]
    fn convert_other(&mut self, value: Rvalue, from: Type, to: Type) -> Rvalue {
        use ValueClass::*;
        let source = self.repr(from);
        let target = self.repr(to);
        match (source.class, target.class) {
            (_, Void) => Rvalue::Void,
            (Bool, Bool)
            | (Half, Half)
            | (X87, X87)
            | (Quad, Quad)
            | (Vector, Vector)
            | (Aggregate, Aggregate) => value,
            (Vector, _) | (_, Vector) => {
                let address = self.spilled(value, from);
                self.load_at(address, to)
            }
            (_, Aggregate) => {
                let union = self.temporary(to);
                let size = self.types.size_of(to);
                if size > self.types.size_of(from) {
                    self.fill_memory(union, 0, size, false);
                }
                self.store_at(union, from, value);
                Rvalue::Memory(union)
            }
            (_, Bool) => {
                let test = self.nonzero(value, from);
                Rvalue::Scalar(self.code.compare(test))
            }
            (Complex, _) | (_, Complex) => self.convert_complex(value, from, to),
            (Half, _) => {
                let single = self.half_to_float(value, from);
                self.convert(single, Type::FLOAT, to)
            }
            (_, Half) => self.convert_to_half(value, from, to),
            (Huge, _) | (_, Huge) => self.convert_huge(value, from, to),
            (Wide, Wide) => self.wrapped(value, target),
            (Wide, Int) => Rvalue::Scalar(self.convert_integer(
                value.halves().low,
                self.repr(U64_TYPE),
                target,
            )),
            (Bool | Int, Wide) => {
                let low = self
                    .code
                    .resize(value.scalar(), source.register, I64, source.signed);
                let halves = self.widened(low, source.signed);
                self.wrapped(Rvalue::Wide(halves), target)
            }
            (Float, Float) if source.register == target.register => value,
            (Float, Float) => self.convert_scalar(Conversion::FloatToFloat, value, source, target),
            (Bool | Int, Float) => {
                let op = if needs_unsigned(source) {
                    Conversion::UnsignedToFloat
                } else {
                    Conversion::SignedToFloat
                };
                self.convert_scalar(op, value, source, target)
            }
            (Float, Int)
                if !self.code.float_mode().environment
                    && let Some(number) = fold::float_value(value.scalar()) =>
            {
                // A constant that is out of range gives the nearest value, as it does in a static initializer.
                let highest = (1 << (target.bits - u8::from(target.signed))) - 1;
                self.integer(
                    (number as i128).clamp(if target.signed { !highest } else { 0 }, highest),
                    to,
                )
            }
            (Float, Int) => {
                let op = if needs_unsigned(target) {
                    Conversion::FloatToUnsigned
                } else {
                    Conversion::FloatToSigned
                };
                let whole = self.convert_scalar(op, value, source, target);
                self.wrapped(whole, target)
            }
            (Bool | Int | Float, X87) => self.convert_to_x87(value.scalar(), source, to),
            (X87, Int | Float) if !(needs_unsigned(target) && target.bits == 64) => {
                self.convert_from_x87(value.address(), to)
            }
            _ => self.convert_by_call(value, from, to),
        }
    }

    fn convert_scalar(&mut self, op: Conversion, value: Rvalue, from: Repr, to: Repr) -> Rvalue {
        Rvalue::Scalar(
            self.code
                .convert(op, from.register, to.register, value.scalar()),
        )
    }

    /// The two letters that stand for a real type in the names of support functions.
    pub(super) fn mode(&self, ty: Type) -> &'static str {
        let repr = self.repr(ty);
        match self.types.float_format(ty) {
            Some(format) => format.mode(),
            None if repr.class == ValueClass::Wide => "ti",
            None if repr.register == I32 => "si",
            None => "di",
        }
    }

    pub(super) fn convert_by_call(&mut self, value: Rvalue, from: Type, to: Type) -> Rvalue {
        let source = self.repr(from);
        let target = self.repr(to);
        let from_mode = self.mode(from);
        let to_mode = self.mode(to);
        let is_float = |repr: Repr| {
            matches!(
                repr.class,
                ValueClass::Half | ValueClass::Float | ValueClass::X87 | ValueClass::Quad
            )
        };
        let name = match (is_float(source), is_float(target)) {
            (false, _) => format!(
                "__float{}{from_mode}{to_mode}",
                if source.signed { "" } else { "un" }
            ),
            (_, false) => format!(
                "__fix{}{from_mode}{to_mode}",
                if target.signed { "" } else { "uns" }
            ),
            _ if target.class == ValueClass::Quad => format!("__extend{from_mode}{to_mode}2"),
            _ => format!("__trunc{from_mode}{to_mode}2"),
        };
        self.call_runtime(&name, &[(value, from)], to)
    }
}

/// Whether an integer type has values that its IR type, read as signed, has not.
fn needs_unsigned(repr: Repr) -> bool {
    repr.is_int() && !repr.signed && u32::from(repr.bits) == repr.register.bits()
}
