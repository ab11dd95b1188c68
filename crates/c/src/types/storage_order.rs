//! The `scalar_storage_order` attribute. Every target is little-endian, so only `"big-endian"` changes anything.
//!
//! A big-endian record has its members at the usual offsets. Its numbers, also those in arrays, have their bytes in
//! reverse, and its bit-fields fill each byte from the top. Pointers, vectors and inner records keep their own order.
//!
//! ```text
//!     struct { unsigned a : 4, b : 12; short c; } s = { 0x1, 0x234, 0x5678 };
//!
//!     little-endian    41 23 78 56
//!     big-endian       12 34 56 78
//! ```
//!
//! A whole number is treated as a bit-field that fills its bytes, so neither has an address.

use super::{BitField, FloatFormat, Type, TypeKind, Types};

impl BitField {
    /// Which bit of the field's bytes holds this bit of its value. Both count from the least significant.
    pub(crate) fn position_of(self, bit: usize) -> usize {
        let shift = usize::from(self.shift);
        if !self.is_big_endian {
            return shift + bit;
        }
        let from_top = shift + usize::from(self.width) - 1 - bit;
        from_top / 8 * 8 + (7 - from_top % 8)
    }

    /// Where the field lies once its bytes are in little-endian order.
    pub(crate) fn little_endian(self) -> BitField {
        if !self.is_big_endian {
            return self;
        }
        let end = u64::from(self.shift) + u64::from(self.width);
        BitField {
            shift: (8 * self.bytes() - end) as u8,
            width: self.width,
            is_big_endian: false,
        }
    }
}

impl Types {
    pub(crate) fn is_big_endian(&self, ty: Type) -> bool {
        self.record(ty)
            .is_some_and(|record| record.rules.is_big_endian)
    }

    /// How a big-endian record holds a whole `ty`, if that is not as usual.
    pub(crate) fn reversed_number(&self, ty: Type) -> Option<BitField> {
        let size = self.size_of(ty);
        (self.is_real(ty) && size > 1).then(|| BitField {
            shift: 0,
            width: (8 * size) as u16,
            is_big_endian: true,
        })
    }

    /// Whether a member of this type is supported in a big-endian record.
    pub(crate) fn can_be_big_endian(&self, mut ty: Type) -> bool {
        while let TypeKind::Array(element, _) = self.kind(ty) {
            ty = element;
        }
        match self.kind(ty) {
            TypeKind::Complex(_) | TypeKind::BitInt(_) | TypeKind::HugeInt(_) => false,
            _ => !ty.is_atomic() && self.float_format(ty) != Some(FloatFormat::X87),
        }
    }
}
