//! A value: its bits, and the objects that it may be used to reach.

use crate::Bits;
use crate::memory::split;
use limpide_ir::Type;

#[derive(Clone, Copy, Default)]
pub(crate) struct Value {
    pub bits: Bits,
    pub provenance: Provenance,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Provenance {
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

impl Provenance {
    /// That of arithmetic on two values. Both have been exposed, so that set stands in for two different objects.
    #[inline]
    pub fn together(self, other: Provenance) -> Provenance {
        match (self, other) {
            (Provenance::Number, only) | (only, Provenance::Number) => only,
            _ if self == other => self,
            _ => Provenance::Exposed,
        }
    }
}

impl Value {
    #[inline]
    pub fn number(bits: Bits) -> Value {
        Value {
            bits,
            provenance: Provenance::Number,
        }
    }

    #[inline]
    pub fn exposed(bits: Bits) -> Value {
        Value {
            bits,
            provenance: Provenance::Exposed,
        }
    }

    /// A pointer that belongs to the object in which it lies.
    #[inline]
    pub fn pointer(address: u64) -> Value {
        Value {
            bits: address.into(),
            provenance: Provenance::Object {
                index: split(address).0 as u32,
                promise: 0,
            },
        }
    }

    #[inline]
    pub fn address(self) -> u64 {
        self.bits as u64
    }

    #[inline]
    pub fn displaced(self, offset: i64) -> Value {
        Value {
            bits: self.address().wrapping_add_signed(offset).into(),
            ..self
        }
    }

    /// The form in which a variable of type `ty` holds it.
    #[inline]
    pub fn held(self, ty: Type) -> Value {
        Value {
            bits: held(ty, self.bits),
            ..self
        }
    }
}

/// The form in which a variable of type `ty` holds these low bits.
#[inline]
pub(crate) fn held(ty: Type, bits: Bits) -> Bits {
    match ty {
        Type::V128 => bits,
        _ if ty.is_int() => (ty.signed(bits as i64) as u64).into(),
        _ => ty.unsigned(bits as i64).into(),
    }
}
