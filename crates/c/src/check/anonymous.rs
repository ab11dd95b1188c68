//! Anonymous members. In C11 only a structure or union without a tag can be one, and under `-fms-extensions` any can.
//!
//! Under `-fplan9-extensions` a structure also stands for its anonymous members, and a typedef's name for the member
//! of that type:
//!
//! ```text
//!     struct node { int key; Lock; } *n;
//!     acquire(n);         →       acquire(&n->Lock);
//! ```

use super::{Checker, Specifiers};
use crate::preprocess::Standard;
use crate::tree::*;
use crate::types::{Field, FieldId, Member, Type};
use limpide_source::Symbol;

/// Under `-fms-extensions`, each of a few structures could otherwise double the members of the one before.
const MAX_LIFTED_MEMBERS: usize = 1 << 16;

impl Checker<'_> {
    /// A member's declaration that has no declarator.
    pub fn anonymous_member(&mut self, specifiers: &Specifiers) -> Option<Member> {
        let Specifiers { ty, at, .. } = *specifiers;
        let allows_any = self.options.ms_extensions || self.options.plan9_extensions;
        match self.types().record(ty) {
            Some(record) if record.tag.is_none() && specifiers.has_tag => {}
            Some(record) if allows_any && record.complete => {
                if self.count_lifted(ty, MAX_LIFTED_MEMBERS) > MAX_LIFTED_MEMBERS {
                    let limit = MAX_LIFTED_MEMBERS;
                    self.error(
                        at,
                        format!("the anonymous member has more than the limit of {limit} members"),
                    );
                    return None;
                }
            }
            Some(_) if allows_any => {
                self.error(
                    at,
                    format!("the member has the incomplete type {}", self.show(ty)),
                );
                return None;
            }
            _ => {
                if ty != Type::ERROR {
                    self.tolerate(at, "the declaration declares no member");
                }
                return None;
            }
        }
        self.feature(Standard::C11, at, "anonymous structures and unions");
        Some(Member {
            name: None,
            ty,
            at,
            width: None,
            align: specifiers.alignas,
            packed: false,
            keeps_length: false,
        })
    }

    /// How many members a record has, with those of its anonymous ones. The count stops soon after `limit`.
    fn count_lifted(&self, ty: Type, limit: usize) -> usize {
        let Some(record) = self.types().record(ty) else {
            return 0;
        };
        let mut count = record.fields.len();
        for field in self.types().fields_of(record) {
            if field.name.is_none() && count <= limit {
                count += self.count_lifted(field.ty, limit - count);
            }
        }
        count
    }

    /// Whether `name`, which has led to `field`, means that very member and not one inside it.
    #[inline]
    pub(super) fn is_member_itself(&self, field: &Field, name: Symbol) -> bool {
        field.name.is_some() || self.options.plan9_extensions && self.has_typedef(field, name)
    }

    fn has_typedef(&self, field: &Field, name: Symbol) -> bool {
        matches!(self.types().alias(field.ty), Some((alias, _)) if alias == name)
    }

    /// The anonymous member of `record` that is declared by the typedef `name`, or that holds such a member.
    #[cold]
    pub(super) fn find_by_typedef(&self, record: Type, name: Symbol) -> Option<FieldId> {
        if !self.options.plan9_extensions {
            return None;
        }
        let mut path = self.anonymous_path(record, &|field| self.has_typedef(field, name))?;
        path.pop()
    }

    /// The address of the anonymous member that `pointer` stands for where the type `to` is wanted.
    #[cold]
    pub(super) fn pointer_to_anonymous(&mut self, pointer: ExprId, to: Type) -> Option<ExprId> {
        let types = self.types();
        let wanted = types.pointee(to)?;
        let has_type = |field: &Field| types.compatible_unqualified(field.ty, wanted);
        let path = self.anonymous_path(types.pointee(self.ty(pointer))?, &has_type)?;
        let at = self.at(pointer);
        let mut member = self.deref(pointer, at);
        for field in path.into_iter().rev() {
            member = self.field_of(member, field, at);
        }
        Some(self.address_of(member, at))
    }

    /// The anonymous members that lead to the first one that `is_wanted`, innermost first.
    fn anonymous_path(
        &self,
        ty: Type,
        is_wanted: &impl Fn(&Field) -> bool,
    ) -> Option<Vec<FieldId>> {
        let fields = self.types().record(ty)?.field_ids();
        let anonymous: Vec<FieldId> = fields
            .filter(|&id| self.unit[id].name.is_none() && self.unit[id].bits.is_none())
            .collect();
        if let Some(&id) = anonymous.iter().find(|&&id| is_wanted(&self.unit[id])) {
            return Some(vec![id]);
        }
        anonymous.into_iter().find_map(|id| {
            let mut path = self.anonymous_path(self.unit[id].ty, is_wanted)?;
            path.push(id);
            Some(path)
        })
    }
}
