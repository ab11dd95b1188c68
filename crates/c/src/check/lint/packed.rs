//! Pointers that promise more alignment than a packed structure has: `-Waddress-of-packed-member`.

use crate::check::Checker;
use crate::tree::*;
use crate::types::{FieldId, Type};
use limpide_source::Warning;

impl Checker<'_> {
    /// A value that is assigned to the type `to`, which it may have already.
    #[inline]
    pub(in crate::check) fn lint_pointer_conversion(&mut self, value: ExprId, to: Type) {
        if self.lints.has_packed
            && let Some(pointee) = self.types().pointee(to)
            && self.unevaluated == 0
        {
            self.warn_of_packed_address(value, pointee);
        }
    }

    fn warn_of_packed_address(&mut self, pointer: ExprId, pointee: Type) {
        use ExprKind::*;
        let types = self.types();
        let needed = types.align_of(pointee);
        if needed == 1 {
            return;
        }
        let pointer = self.uncast_pointer(pointer);
        let what = match self.unit[pointer].kind {
            Conditional(_, then, otherwise) => {
                self.warn_of_packed_address(then, pointee);
                return self.warn_of_packed_address(otherwise, pointee);
            }
            AddressOf(object) | Decay(object) => match self.misaligned_member(object, needed) {
                Some(field) => match self.unit[field].name {
                    Some(name) => format!("the packed member {}", self.quote(name)),
                    None => "a packed member".to_owned(),
                },
                None => return,
            },
            Local(_) | Global(_) | Call(..) => match types.pointee(self.ty(pointer)) {
                Some(from)
                    if types.align_of(from) < needed
                        && types.record(from).is_some_and(|record| record.rules.packed) =>
                {
                    format!("the packed {}", self.show(from.unqualified()))
                }
                _ => return,
            },
            _ => return,
        };
        let message = format!(
            "the address of {what} may lack the alignment of {}",
            self.show(pointee)
        );
        self.warn_with_help(
            Warning::AddressOfPackedMember,
            self.at(pointer),
            message,
            "copy the value instead of pointing to it",
        );
    }

    /// The packed member that may keep an lvalue from being aligned to `needed` bytes.
    fn misaligned_member(&self, mut lvalue: ExprId, needed: u32) -> Option<FieldId> {
        let types = self.types();
        loop {
            lvalue = match self.unit[lvalue].kind {
                ExprKind::Member(whole, id) => {
                    let record = types.record(self.ty(whole))?;
                    let field = self.unit[id];
                    let natural = types.align_of(field.ty);
                    // GCC is quiet about `#pragma pack`.
                    let is_packed = record.rules.packed
                        || field.align < natural && record.rules.max_align.is_none();
                    let is_aligned = types.align_of(self.ty(whole)) >= needed
                        && field.offset.is_multiple_of(needed.into());
                    if is_packed && natural > 1 && !is_aligned {
                        return Some(id);
                    }
                    whole
                }
                ExprKind::Index(base, _) => match self.unit[base].kind {
                    ExprKind::Decay(array) => array,
                    _ => return None,
                },
                _ => return None,
            };
        }
    }
}
