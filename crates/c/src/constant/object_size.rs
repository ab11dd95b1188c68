//! `__builtin_object_size`, where the pointer is written as the address of an object or of a part of one.

use super::integer;
use crate::tree::{ExprId, ExprKind, Unit};

/// What `__builtin_object_size(pointer, kind)` yields, if `pointer` evidently points into a named object.
pub fn object_size(unit: &Unit, pointer: ExprId, kind: u8) -> Option<u64> {
    let (size, offset) = Extents { unit, members: kind & 1 != 0 }.of_pointer(pointer)?;
    Some(u64::try_from(offset).map_or(0, |offset| size.saturating_sub(offset)))
}

/// Finds the size of the object that is pointed into, and the offset there.
#[derive(Clone, Copy)]
struct Extents<'a> {
    unit: &'a Unit,
    /// A member counts as an object of its own.
    members: bool,
}

impl Extents<'_> {
    fn of_pointer(self, mut pointer: ExprId) -> Option<(u64, i128)> {
        let mut moved = 0i128;
        loop {
            match self.unit[pointer].kind {
                ExprKind::Convert(inner) | ExprKind::Cast(inner) if self.unit.types.is_pointer(self.unit[inner].ty) => {
                    pointer = inner;
                }
                ExprKind::PointerAdd(inner, count) => (pointer, moved) = (inner, moved + self.bytes(inner, count)?),
                ExprKind::PointerSub(inner, count) => (pointer, moved) = (inner, moved - self.bytes(inner, count)?),
                ExprKind::AddressOf(object) | ExprKind::Decay(object) => {
                    return self.of_object(object).map(|(size, offset)| (size, offset + moved));
                }
                _ => return None,
            }
        }
    }

    fn of_object(self, object: ExprId) -> Option<(u64, i128)> {
        let (types, ty) = (&self.unit.types, self.unit[object].ty);
        let own_size = Some(types.size_of(ty)).filter(|&size| size > 0 && types.is_complete(ty));
        match self.unit[object].kind {
            ExprKind::Local(_) | ExprKind::String(_) | ExprKind::CompoundLiteral(..) => Some((own_size?, 0)),
            ExprKind::Global(_) if !types.has_flexible_member(ty) => Some((own_size?, 0)),
            ExprKind::Deref(pointer) => self.of_pointer(pointer),
            ExprKind::Index(pointer, index) => {
                let (size, offset) = self.of_pointer(pointer)?;
                Some((size, offset + self.bytes(pointer, index)?))
            }
            ExprKind::Member(record, field) => {
                let (size, offset) = self.of_object(record)?;
                match own_size.filter(|_| self.members) {
                    Some(own_size) => Some((own_size, 0)),
                    None => Some((size, offset + i128::from(self.unit[field].offset))),
                }
            }
            _ => None,
        }
    }

    fn bytes(self, pointer: ExprId, count: ExprId) -> Option<i128> {
        let types = &self.unit.types;
        let element = types.pointee(self.unit[pointer].ty).filter(|&element| !types.is_vla(element))?;
        Some(i128::from((integer(self.unit, count)? as i64).checked_mul(types.size_of(element) as i64)?))
    }
}
