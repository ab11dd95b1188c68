//! What declarations say of the memory behind pointers: `access`, `malloc` with a deallocator, and array parameters.

use super::Attributes;
use super::names::plain;
use crate::check::{Checker, Declarator};
use crate::tree::*;
use crate::types::ArrayLength;
use limpide_source::{Loc, Symbol};

/// A parameter with a length in its brackets, in the declarator that is being read.
pub(crate) struct BracketedParameter {
    at: Loc,
    scope: ScopeId,
    array: ArrayParameter,
}

impl Checker<'_> {
    /// `access(mode, pointer)` or `access(mode, pointer, count)`.
    pub(super) fn add_access(&mut self, to: &mut Attributes, mode: Symbol, positions: &[ExprId]) {
        let mode = match plain(self.pp.names.bytes(mode)) {
            b"read_only" => AccessMode::ReadOnly,
            b"write_only" | b"read_write" => AccessMode::Write,
            _ => AccessMode::None,
        };
        let count = positions
            .get(1)
            .and_then(|&count| self.parameter_index(count));
        if let Some(pointer) = self.parameter_index(positions[0]) {
            to.details().rare.accesses.push(PointerAccess {
                mode,
                pointer,
                count,
            });
        }
    }

    /// `malloc(deallocator)` or `malloc(deallocator, pointer)`.
    pub(super) fn add_deallocator(
        &mut self,
        to: &mut Attributes,
        mut name: Symbol,
        positions: &[ExprId],
    ) {
        if let Some(library) = self.pp.names.bytes(name).strip_prefix(b"__builtin_") {
            let library = library.to_vec();
            name = self.pp.names.intern(library);
        }
        let pointer = positions
            .first()
            .map_or(Some(0), |&position| self.parameter_index(position));
        if let Some(pointer) = pointer {
            to.details()
                .rare
                .deallocators
                .push(Deallocator { name, pointer });
        }
    }

    #[inline]
    pub(in crate::check) fn note_nonstring(&mut self, attributes: &Attributes, declared: Loc) {
        if attributes
            .details
            .as_ref()
            .is_some_and(|details| details.rare.is_nonstring)
        {
            self.unit.nonstrings.insert(declared);
        }
    }

    /// Notes the brackets of a parameter that has just been declared.
    #[cold]
    pub(in crate::check) fn note_array_parameter(&mut self, local: LocalId, brackets: ArrayLength) {
        let Local { at, scope, .. } = self.unit[local];
        let length = match brackets {
            ArrayLength::Fixed(length @ 1..) => Some(DeclaredLength::Fixed(length)),
            ArrayLength::Variable(count) => self
                .bounding_parameter(count, scope)
                .map(DeclaredLength::Parameter),
            _ => None,
        };
        if let Some(length) = length
            && let Some(position) = self.parameter_position(local, scope)
        {
            self.bracketed.push(BracketedParameter {
                at,
                scope,
                array: ArrayParameter { position, length },
            });
        }
    }

    /// The position of the parameter that is all there is to the bound in the hidden local `count`.
    fn bounding_parameter(&self, count: LocalId, scope: ScopeId) -> Option<u16> {
        let ExprKind::Assign(target, mut bound) = self.unit[*self.pending_bounds.last()?].kind
        else {
            return None;
        };
        if let ExprKind::Convert(inner) = self.unit[bound].kind {
            bound = inner;
        }
        match (self.unit[target].kind, self.unit[bound].kind) {
            (ExprKind::Local(hidden), ExprKind::Local(parameter)) if hidden == count => {
                self.parameter_position(parameter, scope)
            }
            _ => None,
        }
    }

    /// The position of a local in the list of parameters of `scope`, if it is among the first there.
    fn parameter_position(&self, local: LocalId, scope: ScopeId) -> Option<u16> {
        const NEAR: usize = 128;
        let is_own =
            |local: &Local| local.scope == scope && local.flags.contains(LocalFlags::PARAMETER);
        let earlier = self.unit.locals.raw[..local.index()]
            .iter()
            .rev()
            .take_while(|local| local.scope >= scope);
        if !is_own(&self.unit[local]) || earlier.clone().nth(NEAR).is_some() {
            return None;
        }
        Some(earlier.filter(|local| is_own(local)).count() as u16)
    }

    /// Gives a function the lengths of its array parameters, which its type forgets.
    #[cold]
    pub(in crate::check) fn keep_array_parameters(
        &mut self,
        id: GlobalId,
        declarator: &Declarator,
    ) {
        let scope = declarator.parameters.and_then(|list| list.scope);
        let bracketed = std::mem::take(&mut self.bracketed);
        let sources = &self.pp.sources;
        let is_own = |parameter: &BracketedParameter| {
            Some(parameter.scope) == scope
                && sources.reading_order(declarator.at, parameter.at).is_lt()
        };
        let arrays: Vec<_> = bracketed
            .into_iter()
            .filter(is_own)
            .map(|parameter| parameter.array)
            .collect();
        // As in GCC, the first declaration counts.
        let global = &mut self.unit.globals[id];
        if !arrays.is_empty() && global.rare().array_parameters.is_empty() {
            global.rare.get_or_insert_default().array_parameters = arrays;
        }
    }
}
