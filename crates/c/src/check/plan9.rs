//! `-fplan9-extensions`: a structure stands for its anonymous members, and a typedef's name for the member of that type.
//!
//! ```text
//!     struct node { int key; Lock; } *n;
//!     acquire(n);         →       acquire(&n->Lock);
//! ```

use super::Checker;
use crate::tree::*;
use crate::types::{Field, FieldId, Type};
use limpide_source::{Loc, Symbol};

impl Checker<'_> {
    /// `record.name`, if `name` is the typedef by which an anonymous member is declared.
    #[cold]
    pub(super) fn member_by_typedef(
        &mut self,
        record: ExprId,
        name: Symbol,
        at: Loc,
    ) -> Option<ExprId> {
        let types = self.types();
        let is_named = |field: &Field| {
            types
                .alias(field.ty)
                .is_some_and(|(alias, _)| alias == name)
        };
        let path = self.anonymous_path(self.ty(record), &is_named)?;
        Some(self.follow_path(record, path, at))
    }

    /// The address of the anonymous member that `pointer` stands for where the type `to` is wanted.
    #[cold]
    pub(super) fn pointer_to_anonymous(&mut self, pointer: ExprId, to: Type) -> Option<ExprId> {
        let types = self.types();
        let wanted = types.pointee(to)?;
        let has_type = |field: &Field| types.compatible_unqualified(field.ty, wanted);
        let path = self.anonymous_path(types.pointee(self.ty(pointer))?, &has_type)?;
        let at = self.at(pointer);
        let record = self.deref(pointer, at);
        let member = self.follow_path(record, path, at);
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

    fn follow_path(&mut self, mut record: ExprId, path: Vec<FieldId>, at: Loc) -> ExprId {
        for field in path.into_iter().rev() {
            record = self.field_of(record, field, at);
        }
        record
    }
}
