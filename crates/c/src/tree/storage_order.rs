//! Which lvalues the `scalar_storage_order` attribute applies to. As in GCC, that depends on how they are written:
//! `s.array[1]` has the order of `s`, but what a pointer leads to always has the target's.

use super::{ExprId, ExprKind, Unit};
use crate::types::BitField;

impl Unit {
    /// How `lvalue` is held, if it is a number with its bytes in reverse and no bit-field.
    #[inline]
    pub(crate) fn reversed_number(&self, lvalue: ExprId) -> Option<BitField> {
        if !self.types.has_big_endian_records || !self.lies_in_big_endian_record(lvalue) {
            return None;
        }
        self.types.reversed_number(self[lvalue].ty)
    }

    #[cold]
    fn lies_in_big_endian_record(&self, mut lvalue: ExprId) -> bool {
        while let ExprKind::Index(pointer, _) | ExprKind::Deref(pointer) = self[lvalue].kind
            && let ExprKind::Decay(array) = self[pointer].kind
        {
            lvalue = array;
        }
        let ExprKind::Member(record, field) = self[lvalue].kind else {
            return false;
        };
        self[field].bits.is_none() && self.types.is_big_endian(self[record].ty)
    }
}
