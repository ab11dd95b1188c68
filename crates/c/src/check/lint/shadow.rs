//! `-Wshadow`: a name that hides another.

use crate::check::Checker;
use crate::check::report::warning;
use crate::tree::*;
use crate::types::Type;
use limpide_source::Warning;

impl Checker<'_> {
    #[inline]
    pub fn warn_if_shadowing(&mut self, id: BindingId) {
        let inner = self.unit[id];
        if self.warns(Warning::Shadow)
            && let Some(outer) = inner.shadows
            && self.scope_kind() != ScopeKind::Prototype
            && self.is_confusing(inner, self.unit[outer])
        {
            let message = format!(
                "the declaration of {} shadows an outer one",
                self.quote(inner.name)
            );
            let diagnostic = warning(Warning::Shadow, inner.at, message);
            self.report(diagnostic.note(self.unit[outer].at, "the outer declaration is here"));
        }
    }

    fn is_confusing(&self, inner: Binding, outer: Binding) -> bool {
        let types = self.types();
        if outer.entity == inner.entity && matches!(inner.entity, Entity::Global(_))
            || outer.scope == inner.scope
        {
            return false;
        }
        let (Some(inner_type), Some(outer_type)) = (
            self.entity_type(inner.entity),
            self.entity_type(outer.entity),
        ) else {
            return false;
        };
        // What cannot be called is not mistaken for a function.
        let is_function =
            matches!(outer.entity, Entity::Global(_)) && types.is_function(outer_type);
        if is_function && !types.is_function(types.pointee(inner_type).unwrap_or(inner_type)) {
            return false;
        }
        match self.warning_value(Warning::Shadow) {
            Warning::SHADOW_GLOBAL => true,
            _ if outer.scope == ScopeId::FILE => false,
            Warning::SHADOW_LOCAL => true,
            _ => types.compatible(inner_type, outer_type),
        }
    }

    fn entity_type(&self, entity: Entity) -> Option<Type> {
        match entity {
            Entity::Local(id) => Some(self.unit[id].ty),
            Entity::Global(id) => Some(self.unit[id].ty),
            Entity::Enumerator(id) => Some(self.unit[id].ty),
            Entity::Typedef(ty) => Some(ty),
            Entity::Tag(_) => None,
        }
    }
}
