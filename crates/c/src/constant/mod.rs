//! Constant evaluation.

use crate::tree::{ExprId, ExprKind, Unit};

/// The value of an integer expression that is constant and has no effects, wrapped into its type.
pub fn integer(unit: &Unit, expr: ExprId) -> Option<i128> {
    match unit[expr].kind {
        ExprKind::Int(value) => Some(unit.types.integer(unit[expr].ty)?.wrap(value.into())),
        _ => None,
    }
}

/// Whether a scalar expression that is constant and has no effects differs from zero.
pub fn truth(unit: &Unit, expr: ExprId) -> Option<bool> {
    integer(unit, expr).map(|value| value != 0)
}

/// What `__builtin_object_size(pointer, kind)` yields, if `pointer` evidently points into a named object.
pub fn object_size(_unit: &Unit, _pointer: ExprId, _kind: u8) -> Option<u64> {
    None
}
