//! A value: its bits, and the objects that it may be used to reach.

use crate::Bits;
use crate::memory::object_index;
use limpide_ir::Type;

#[derive(Clone, Copy, Default)]
pub(crate) struct RuntimeValue {
    pub bits: Bits,
    pub provenance: ValueProvenance,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum ValueProvenance {
    /// No address went into it, so it adds nothing to a sum. By itself, it reaches the exposed objects.
    #[default]
    Number,
    /// It reaches any object that has been exposed.
    Exposed,
    Object {
        index: u32,
        /// The promise of the `restrict` parameter that it was computed from, or zero.
        promise: u32,
    },
}

impl ValueProvenance {
    /// That of arithmetic on two values. Both have been exposed, so that set stands in for two different objects.
    #[inline]
    pub fn together(self, other: ValueProvenance) -> ValueProvenance {
        match (self, other) {
            (ValueProvenance::Number, only) | (only, ValueProvenance::Number) => only,
            _ if self == other => self,
            _ => ValueProvenance::Exposed,
        }
    }
}

impl RuntimeValue {
    #[inline]
    pub fn number(bits: Bits) -> RuntimeValue {
        RuntimeValue {
            bits,
            provenance: ValueProvenance::Number,
        }
    }

    #[inline]
    pub fn exposed(bits: Bits) -> RuntimeValue {
        RuntimeValue {
            bits,
            provenance: ValueProvenance::Exposed,
        }
    }

    /// A pointer that belongs to the object in which it lies.
    #[inline]
    pub fn pointer(address: u64) -> RuntimeValue {
        RuntimeValue {
            bits: address.into(),
            provenance: ValueProvenance::Object {
                index: object_index(address) as u32,
                promise: 0,
            },
        }
    }

    #[inline]
    pub fn address(self) -> u64 {
        self.bits as u64
    }

    #[inline]
    pub fn displaced(self, offset: i64) -> RuntimeValue {
        RuntimeValue {
            bits: self.address().wrapping_add_signed(offset).into(),
            ..self
        }
    }

    /// The form in which a variable of type `ty` holds it.
    #[inline]
    pub fn held(self, ty: Type) -> RuntimeValue {
        RuntimeValue {
            bits: held(ty, self.bits),
            ..self
        }
    }
}

/// The form in which a variable of type `ty` holds these low bits.
#[inline]
pub(crate) fn held(ty: Type, bits: Bits) -> Bits {
    match ty {
        _ if ty.is_int() => (ty.signed(bits as i64) as u64).into(),
        _ if ty.is_float() => ty.unsigned(bits as i64).into(),
        _ => bits,
    }
}
