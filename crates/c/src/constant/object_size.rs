//! `__builtin_object_size`, where the pointer is written as the address of an object or of a part of one.
//!
//! The even kinds measure to the end of the whole object, and the odd ones to the end of the closest *subobject*.

use super::integer;
use crate::tree::{ExprId, ExprKind, Unit};
use crate::types::{Field, Record};

/// What `__builtin_object_size(pointer, kind)` yields, if `pointer` evidently points into a named object.
pub fn object_size(unit: &Unit, pointer: ExprId, kind: u8) -> Option<u64> {
    let in_object = Extents {
        unit,
        of_members: false,
    }
    .of_pointer(pointer)?
    .rest();
    let in_member = if kind & 1 == 0 {
        None
    } else {
        member_size(unit, pointer)
    };
    Some(in_member.map_or(in_object, |in_member| in_member.min(in_object)))
}

/// The bytes from `pointer` to the end of the subobject that it evidently points into, in whatever object.
pub fn member_size(unit: &Unit, pointer: ExprId) -> Option<u64> {
    let extent = Extents {
        unit,
        of_members: true,
    }
    .of_pointer(pointer)?;
    (extent.offset >= 0).then(|| extent.rest())
}

/// How far an address may go that is taken of an lvalue.
#[derive(Clone, Copy)]
pub enum Subobject {
    /// As far as the pointer that leads to it.
    None,
    /// It is a member, or a row of an array, of this size.
    Sized(u64),
    /// To the end of the whole object: it is a last array, which programs allocate longer than they declare.
    Flexible,
}

/// The bound on the address of a member, or of the elements of one of its rows.
pub fn subobject(unit: &Unit, lvalue: ExprId) -> Subobject {
    let types = &unit.types;
    let ty = unit[lvalue].ty;
    let mut outer = lvalue;
    while let Some(array) = indexed_array(unit, outer).filter(|_| types.is_array(ty)) {
        outer = array;
    }
    let Some((whole, record, field)) = as_member(unit, outer) else {
        return Subobject::None;
    };
    if types.is_array(ty) && is_flexible(unit, whole, record, field) {
        return Subobject::Flexible;
    }
    if types.is_vla(ty) {
        Subobject::None
    } else {
        Subobject::Sized(types.size_of(ty))
    }
}

/// The bound on `&array[i]`, and on `array[i]` if that is a row. As in GCC, `&rows[i][j]` keeps to one row.
pub fn subobject_of_element(unit: &Unit, array: ExprId) -> Subobject {
    let ty = unit[array].ty;
    match subobject(unit, array) {
        Subobject::None
            if indexed_array(unit, array).is_some()
                && !unit.types.is_vla(ty)
                && is_named(unit, array) =>
        {
            Subobject::Sized(unit.types.size_of(ty))
        }
        other => other,
    }
}

/// The `array` of `array[i]`.
pub fn indexed_array(unit: &Unit, element: ExprId) -> Option<ExprId> {
    let ExprKind::Index(pointer, _) = unit[element].kind else {
        return None;
    };
    let ExprKind::Decay(array) = unit[pointer].kind else {
        return None;
    };
    Some(array)
}

fn as_member(unit: &Unit, lvalue: ExprId) -> Option<(ExprId, &Record, &Field)> {
    let ExprKind::Member(whole, field) = unit[lvalue].kind else {
        return None;
    };
    Some((whole, unit.types.record(unit[whole].ty)?, &unit[field]))
}

/// What an lvalue is a member or an element of, at any depth.
pub fn outermost(unit: &Unit, mut lvalue: ExprId) -> ExprId {
    while let Some(outer) = as_member(unit, lvalue)
        .map(|(whole, ..)| whole)
        .or(indexed_array(unit, lvalue))
    {
        lvalue = outer;
    }
    lvalue
}

/// Whether an lvalue is a part of a variable, and no pointer leads to it.
fn is_named(unit: &Unit, lvalue: ExprId) -> bool {
    !matches!(
        unit[outermost(unit, lvalue)].kind,
        ExprKind::Deref(_) | ExprKind::Index(..)
    )
}

/// As in GCC, an array of any length is flexible if it ends the structure that a pointer leads to, or is in a union
/// there. In a structure further in, only an array with no more than one element is.
fn is_flexible(unit: &Unit, mut whole: ExprId, record: &Record, array: &Field) -> bool {
    let types = &unit.types;
    let is_last = |record: &Record, field: &Field| {
        record.is_union
            || types
                .fields_of(record)
                .last()
                .is_some_and(|last| std::ptr::eq(last, field))
    };
    if array.keeps_length || !is_last(record, array) {
        return false;
    }
    let size = types.size_of(array.ty);
    if size == 0 {
        return true;
    }
    let mut structures = usize::from(!record.is_union);
    while let Some((outer, record, field)) = as_member(unit, whole) {
        if !is_last(record, field) {
            return false;
        }
        structures += usize::from(!record.is_union);
        whole = outer;
    }
    let is_behind_pointer = match unit[whole].kind {
        ExprKind::Deref(pointer) => {
            !matches!(unit[pointer].kind, ExprKind::AddressOf(object) if is_named(unit, object))
        }
        ExprKind::Index(..) => indexed_array(unit, whole).is_none(),
        _ => false,
    };
    let has_one_element = types
        .element(array.ty)
        .is_some_and(|element| types.size_of(element) == size);
    is_behind_pointer && (structures <= 1 || has_one_element)
}

/// The size of what is pointed into, and the offset there.
#[derive(Clone, Copy)]
struct ObjectExtent {
    size: u64,
    offset: i128,
}

impl ObjectExtent {
    fn moved(self, bytes: i128) -> ObjectExtent {
        ObjectExtent {
            offset: self.offset + bytes,
            ..self
        }
    }

    fn rest(self) -> u64 {
        u64::try_from(self.offset).map_or(0, |offset| self.size.saturating_sub(offset))
    }
}

#[derive(Clone, Copy)]
struct Extents<'a> {
    unit: &'a Unit,
    /// Subobjects are measured, and not whole objects.
    of_members: bool,
}

impl Extents<'_> {
    fn of_pointer(self, mut pointer: ExprId) -> Option<ObjectExtent> {
        let unit = self.unit;
        let mut moved = 0;
        loop {
            pointer = match unit[pointer].kind {
                ExprKind::Convert(inner) | ExprKind::Cast(inner)
                    if unit.types.is_pointer(unit[inner].ty) =>
                {
                    inner
                }
                ExprKind::PointerAdd(inner, count) => {
                    moved += self.bytes(inner, count)?;
                    inner
                }
                ExprKind::PointerSub(inner, count) => {
                    moved -= self.bytes(inner, count)?;
                    inner
                }
                ExprKind::AddressOf(element) | ExprKind::Decay(element)
                    if self.of_members
                        && let ExprKind::Index(first, index) = unit[element].kind =>
                {
                    moved += self.bytes(first, index)?;
                    match indexed_array(unit, element) {
                        Some(array) => {
                            return Self::of_subobject(subobject_of_element(unit, array), moved);
                        }
                        None => first,
                    }
                }
                ExprKind::AddressOf(object) | ExprKind::Decay(object) if self.of_members => {
                    return Self::of_subobject(subobject(unit, object), moved);
                }
                ExprKind::AddressOf(object) | ExprKind::Decay(object) => {
                    return Some(self.of_object(object)?.moved(moved));
                }
                _ => return None,
            };
        }
    }

    fn of_subobject(subobject: Subobject, offset: i128) -> Option<ObjectExtent> {
        match subobject {
            Subobject::Sized(size) => Some(ObjectExtent { size, offset }),
            Subobject::None | Subobject::Flexible => None,
        }
    }

    fn of_object(self, object: ExprId) -> Option<ObjectExtent> {
        let types = &self.unit.types;
        let ty = self.unit[object].ty;
        let size = types.size_of(ty);
        let whole = (size > 0 && types.is_complete(ty)).then_some(ObjectExtent { size, offset: 0 });
        match self.unit[object].kind {
            ExprKind::Local(_) | ExprKind::String(_) | ExprKind::CompoundLiteral(..) => whole,
            ExprKind::Global(_) if !types.has_flexible_member(ty) && !types.is_function(ty) => {
                whole
            }
            ExprKind::Deref(pointer) => self.of_pointer(pointer),
            ExprKind::Index(pointer, index) => {
                Some(self.of_pointer(pointer)?.moved(self.bytes(pointer, index)?))
            }
            ExprKind::Member(record, field) if self.unit[field].variable_base.is_none() => Some(
                self.of_object(record)?
                    .moved(self.unit[field].offset.into()),
            ),
            _ => None,
        }
    }

    fn bytes(self, pointer: ExprId, count: ExprId) -> Option<i128> {
        let types = &self.unit.types;
        let element = types
            .pointee(self.unit[pointer].ty)
            .filter(|&element| !types.is_vla(element))?;
        Some(i128::from(
            (integer(self.unit, count)? as i64).checked_mul(types.size_of(element) as i64)?,
        ))
    }
}
