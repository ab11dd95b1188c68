//! What may have the `scalar_storage_order` attribute. See [`crate::types`] for what it means.

use super::{AttributeMarks, Attributes};
use crate::check::Checker;
use crate::types::{Member, Type};
use limpide_source::{Loc, Symbol};

impl Checker<'_> {
    pub(super) fn add_storage_order(&mut self, to: &mut Attributes, order: Symbol, at: Loc) {
        match self.pp.names.bytes(order) {
            b"big-endian" => to.marks |= AttributeMarks::BIG_ENDIAN,
            b"little-endian" => to.marks |= AttributeMarks::LITTLE_ENDIAN,
            _ => self.error(
                at,
                "a storage order must be 'big-endian' or 'little-endian'",
            ),
        }
    }

    #[cold]
    pub(in crate::check) fn check_big_endian_members(&mut self, members: &[Member]) {
        for member in members {
            let what = if !self.types().can_be_big_endian(member.ty) {
                format!("member of type {}", self.show(member.ty))
            } else if member.width.is_some_and(|width| width > 64) {
                "bit-field of more than 64 bits".to_owned()
            } else {
                continue;
            };
            self.error(member.at, format!("a big-endian {what} is not supported"));
        }
    }

    /// GCC lets a typedef make a record of the other order.
    pub(in crate::check) fn refuse_other_order(
        &mut self,
        ty: Type,
        attributes: &Attributes,
        at: Loc,
    ) {
        if attributes.marks.is_empty() {
            return;
        }
        let other = if self.types().is_big_endian(ty) {
            AttributeMarks::LITTLE_ENDIAN
        } else {
            AttributeMarks::BIG_ENDIAN
        };
        if attributes.marks.contains(other) {
            self.error(
                at,
                "'scalar_storage_order' is supported only on the definition of a structure or union",
            );
        }
    }
}
