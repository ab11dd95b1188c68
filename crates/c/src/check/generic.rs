//! `_Generic`.

use super::Checker;
use crate::tree::ExprId;
use crate::types::Type;
use limpide_source::Loc;

/// Each association is compared with all before it.
const MAX_ASSOCIATIONS: usize = 1024;

/// A generic selection while its associations are read.
pub(crate) struct GenericSelection {
    control: ExprId,
    /// The type of each association, or `None` for `default`.
    seen: Vec<(Option<Type>, Loc)>,
    matched: Option<ExprId>,
    default: Option<ExprId>,
}

impl Checker<'_> {
    pub fn begin_selection(&mut self, control: ExprId) -> GenericSelection {
        let control = if self.types().is_record(self.ty(control)) {
            control
        } else {
            self.value(control)
        };
        GenericSelection {
            control,
            seen: Vec::new(),
            matched: None,
            default: None,
        }
    }

    pub fn may_select(&self, selection: &GenericSelection, ty: Option<Type>) -> bool {
        selection.matched.is_none()
            && ty.is_none_or(|ty| {
                self.types()
                    .compatible(self.ty(selection.control).unqualified(), ty)
            })
    }

    pub fn associate(
        &mut self,
        selection: &mut GenericSelection,
        ty: Option<Type>,
        value: ExprId,
        at: Loc,
    ) {
        if selection.seen.len() >= MAX_ASSOCIATIONS {
            return self.fatal(
                at,
                format!("'_Generic' has more than the limit of {MAX_ASSOCIATIONS} associations"),
            );
        }
        let types = self.types();
        let repeats = |&&(earlier, _): &&(Option<Type>, Loc)| match earlier.zip(ty) {
            Some((earlier, ty)) => {
                types.compatible(earlier, ty) && earlier != Type::ERROR && ty != Type::ERROR
            }
            None => earlier == ty,
        };
        if let Some(&(_, earlier)) = selection.seen.iter().find(repeats) {
            let what = ty.map_or("'default'".to_owned(), |ty| self.show(ty));
            self.conflict(
                at,
                format!("'_Generic' has two associations for {what}"),
                earlier,
                "the other is here",
            );
        } else if let Some(ty) =
            ty.filter(|&ty| !types.is_complete(ty) || types.is_variably_modified(ty))
        {
            self.error(
                at,
                format!(
                    "an association of '_Generic' cannot have the type {}",
                    self.show(ty)
                ),
            );
        } else if self.may_select(selection, ty) {
            *if ty.is_some() {
                &mut selection.matched
            } else {
                &mut selection.default
            } = Some(value);
        }
        selection.seen.push((ty, at));
    }

    pub fn finish_selection(&mut self, selection: GenericSelection) -> ExprId {
        let GenericSelection {
            control,
            matched,
            default,
            ..
        } = selection;
        matched
            .or(default)
            .filter(|_| !self.is_wrong(control))
            .unwrap_or_else(|| {
                self.reject_operand(
                    control,
                    self.at(control),
                    "the operand of '_Generic' must match an association",
                )
            })
    }
}
