//! `ms_abi` and `sysv_abi`, which choose a calling convention. That is part of a function's type, so a call through a
//! pointer knows it too. And `ms_struct` and `gcc_struct`, which choose a layout.

use super::{AttributeMarks, Attributes};
use crate::check::Checker;
use crate::types::{Signature, Type, TypeKind};
use limpide_ir::Abi;
use limpide_source::{Loc, Warning};

impl Attributes {
    #[inline]
    pub(super) fn take_abi(&mut self) -> Option<(Abi, Loc)> {
        self.details.as_mut()?.abi.take()
    }
}

impl Checker<'_> {
    pub(super) fn add_abi(&mut self, to: &mut Attributes, abi: Abi, at: Loc) {
        let earlier = to.details().abi.replace((abi, at));
        if earlier.is_some_and(|(earlier, _)| earlier != abi) {
            self.refuse_both_abis(at);
        }
    }

    /// Whether a record with these attributes has its bit-fields where Microsoft's compiler puts them.
    pub(in crate::check) fn has_microsoft_layout(&self, attributes: &Attributes) -> bool {
        let is_asked = attributes.marks.contains(AttributeMarks::MS_STRUCT)
            || self.unit.settings.microsoft_bit_fields;
        is_asked && !attributes.marks.contains(AttributeMarks::GCC_STRUCT)
    }

    fn refuse_both_abis(&mut self, at: Loc) {
        self.error(at, "a function cannot be both 'ms_abi' and 'sysv_abi'");
    }

    /// Applies the convention among a declaration's attributes, if there is one, to its whole type.
    #[inline]
    pub fn apply_abi(&mut self, ty: Type, attributes: &mut Attributes) -> Type {
        match attributes.take_abi() {
            Some((abi, at)) => self.with_abi(ty, abi, at),
            None => ty,
        }
    }

    /// A function, or a pointer to one, can have a convention.
    pub(super) fn can_have_abi(&self, ty: Type) -> bool {
        let types = self.types();
        types.is_function(types.pointee(ty).unwrap_or(ty))
    }

    #[cold]
    pub(super) fn with_abi(&mut self, ty: Type, abi: Abi, at: Loc) -> Type {
        match self.types().kind(ty) {
            TypeKind::Error => ty,
            TypeKind::Function(signature) if signature.abi == abi => ty,
            TypeKind::Function(_) if abi == Abi::Standard => {
                self.refuse_both_abis(at);
                ty
            }
            TypeKind::Function(signature) => {
                let changed = TypeKind::Function(Signature { abi, ..signature });
                self.unit.types.add(changed)
            }
            TypeKind::Pointer(function) if self.can_have_abi(ty) => {
                let function = self.with_abi(function, abi, at);
                self.unit.types.pointer_to(function).with(ty.qualifiers())
            }
            _ => {
                let ty_name = self.show(ty);
                let message = format!("a calling convention is ignored on the type {ty_name}");
                self.warn(Warning::Attributes, at, message);
                ty
            }
        }
    }
}
