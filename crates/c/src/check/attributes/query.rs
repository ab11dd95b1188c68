//! `__builtin_has_attribute`. It is an error to ask for an attribute that the checker does not keep.

use super::{Attribute, AttributeMarks, Attributes};
use crate::check::Checker;
use crate::tree::*;
use crate::types::Type;
use limpide_source::{Loc, Symbol};

impl Checker<'_> {
    /// `wanted` is the attribute with its arguments, if it has any. Without them, any arguments will do.
    pub fn has_attribute(
        &mut self,
        subject: ExprId,
        name: Symbol,
        wanted: Option<Attributes>,
        at: Loc,
    ) -> ExprId {
        let attribute = Attribute::named(self.pp.names.bytes(name), self.options.target);
        match attribute.and_then(|attribute| self.bears(subject, attribute, wanted)) {
            Some(answer) => self.int(answer.into(), Type::BOOL, at),
            None => {
                let name = self.quote(name);
                self.reject(
                    at,
                    format!("asking for the attribute {name} is not supported"),
                )
            }
        }
    }

    fn bears(
        &self,
        subject: ExprId,
        attribute: Attribute,
        wanted: Option<Attributes>,
    ) -> Option<bool> {
        let types = self.types();
        let ty = self.ty(subject);
        let record = types.record(ty);
        let mut global = None;
        let mut declared_at = None;
        let mut align = record.map_or(0, |record| record.rules.align);
        match self.unit[subject].kind {
            ExprKind::Global(id) => {
                global = Some(&self.unit[id]);
                declared_at = Some(self.unit[id].at);
                align = align.max(self.unit[id].align);
            }
            ExprKind::Local(id) => {
                declared_at = Some(self.unit[id].at);
                align = align.max(self.unit[id].align);
            }
            ExprKind::Member(_, id) => {
                declared_at = Some(self.unit[id].at);
                if self.unit[id].align > types.align_of(ty) {
                    align = self.unit[id].align;
                }
            }
            _ => {}
        }
        if align == 0 {
            align = types.requested_align(ty);
        }
        let flags = global.map_or(GlobalFlags::empty(), |global| global.flags);
        let rare = global.map(Global::rare);
        let section = rare.and_then(|rare| rare.section);
        Some(match (attribute, wanted) {
            (Attribute::Aligned, None) => align > 0,
            (Attribute::Aligned, Some(wanted)) => align == wanted.align,
            (Attribute::Section, None) => section.is_some(),
            (Attribute::Section, Some(wanted)) => section == wanted.details?.rare.section,
            (Attribute::VectorSize, None) => types.is_vector(ty),
            (Attribute::VectorSize, Some(wanted)) => {
                types.is_vector(ty) && wanted.details?.vector_size?.0 == types.size_of(ty)
            }
            (_, Some(wanted)) => return has_same_arguments(global?, attribute, &wanted),
            // `used` sets this flag too.
            (Attribute::Flag(own), _) if own == GlobalFlags::MAYBE_UNUSED => {
                global?.flags.contains(own) && !flags.contains(GlobalFlags::KEEP)
            }
            (Attribute::Flag(own), _) => flags.contains(own),
            (Attribute::Malloc, _) => flags.contains(GlobalFlags::MALLOC),
            (Attribute::Deprecated, _) => global?.flags.contains(GlobalFlags::DEPRECATED),
            (Attribute::Constructor, _) => rare.is_some_and(|rare| rare.constructor.is_some()),
            (Attribute::Destructor, _) => rare.is_some_and(|rare| rare.destructor.is_some()),
            (Attribute::Nonstring, _) => {
                declared_at.is_some_and(|at| self.unit.nonstrings.contains(&at))
            }
            (Attribute::Mark(mark), _) if mark.contains(AttributeMarks::MAY_ALIAS) => {
                types.may_alias(ty)
            }
            (Attribute::Mark(mark), _) if mark.contains(AttributeMarks::TRANSPARENT) => {
                record.is_some_and(|record| record.transparent)
            }
            (Attribute::Mark(mark), _) if mark.contains(AttributeMarks::PACKED) => {
                let is_packed_member = matches!(self.unit[subject].kind,
                    ExprKind::Member(_, id) if self.unit[id].align < types.align_of(ty));
                is_packed_member || record.is_some_and(|record| record.rules.packed)
            }
            _ => return has_with_any_arguments(global?, attribute),
        })
    }
}

fn has_with_any_arguments(global: &Global, attribute: Attribute) -> Option<bool> {
    let rare = global.rare();
    Some(match attribute {
        Attribute::Access => !rare.accesses.is_empty(),
        Attribute::AllocSize => rare.allocation_size.is_some(),
        Attribute::Error => rare.error.is_some(),
        Attribute::Format => rare.format.is_some(),
        Attribute::Target => rare.has_target,
        Attribute::TargetClones => !rare.versions.is_empty(),
        Attribute::TlsModel => rare.tls_model.is_some(),
        Attribute::Visibility => global.visibility.is_some(),
        Attribute::Warning => rare.warning.is_some(),
        _ => return None,
    })
}

fn has_same_arguments(global: &Global, attribute: Attribute, wanted: &Attributes) -> Option<bool> {
    let details = wanted.details.as_ref()?;
    let own = global.rare();
    let rare = &details.rare;
    Some(match attribute {
        Attribute::AllocSize => own.allocation_size == rare.allocation_size,
        Attribute::Constructor => own.constructor == rare.constructor,
        Attribute::Destructor => own.destructor == rare.destructor,
        Attribute::Error => own.error == rare.error,
        Attribute::Format => own.format == rare.format,
        Attribute::TlsModel => own.tls_model == rare.tls_model,
        Attribute::Visibility => global.visibility == details.visibility,
        Attribute::Warning => own.warning == rare.warning,
        _ => return None,
    })
}
