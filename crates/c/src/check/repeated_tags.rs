//! C23's rule that two definitions with the same tag and the same contents are compatible (6.2.7), and that one scope
//! may hold both (6.7.3.4).
//!
//! A definition that matches an earlier one is made to denote that very type. So nothing else compares contents:
//!
//! ```text
//!     struct pair { int a, b; } x;
//!     void f(void) {
//!         struct pair { int a, b; } y = x;        the same type as x
//!     }
//! ```

use super::Checker;
use crate::tree::*;
use crate::types::{ArrayLength, EnumId, Field, Record, Type, TypeKind};
use limpide_source::{Loc, Symbol};
use rustc_hash::{FxHashMap, FxHasher};
use std::hash::{Hash, Hasher};

#[derive(Default)]
pub(super) struct TagDefinitions {
    /// The distinct definitions so far, by a hash of their tags and contents.
    by_hash: FxHashMap<u64, Vec<Type>>,
    /// Each open definition of a tag that its scope has defined before, with that earlier type.
    pub repeated: FxHashMap<Type, Type>,
}

/// Two definitions are compared on the assumption that they are one type, since their members may point to them.
#[derive(Clone, Copy)]
struct TagComparison {
    earlier: TypeKind,
    later: TypeKind,
    /// They are in one scope, so their members must have the same types, and not just compatible ones.
    is_exact: bool,
}

impl Checker<'_> {
    /// Follows the definition of `ty`, whose tag is at `at`.
    #[inline(never)]
    pub fn match_earlier_definition(&mut self, tag: Symbol, ty: Type, at: Loc) {
        let comparison = |earlier: Type, is_exact| TagComparison {
            earlier: self.unit.types.kind(earlier),
            later: self.unit.types.kind(ty),
            is_exact,
        };
        if let Some(earlier) = self.members.definitions.repeated.remove(&ty) {
            if self.have_same_contents(comparison(earlier, true)) {
                return self.identify_tags(ty, earlier);
            }
            let defined = match self.types().kind(earlier) {
                TypeKind::Record(id) => self.types().records[id].at,
                TypeKind::Enum(id) => self.types().enums[id].at,
                _ => unreachable!("nothing else has a tag"),
            };
            let message = format!("redefinition of {} with other contents", self.show(ty));
            return self.conflict(at, message, defined, "the first definition is here");
        }
        let hash = self.hash_definition(tag, ty);
        let similar = self.members.definitions.by_hash.get(&hash);
        let mut similar = similar.into_iter().flatten().copied();
        match similar.find(|&earlier| self.have_same_contents(comparison(earlier, false))) {
            Some(earlier) => self.identify_tags(ty, earlier),
            None if self.types().is_vla(ty) => {}
            None => self
                .members
                .definitions
                .by_hash
                .entry(hash)
                .or_default()
                .push(ty),
        }
    }

    fn identify_tags(&mut self, ty: Type, earlier: Type) {
        let types = &mut self.unit.types;
        if let (TypeKind::Enum(own), TypeKind::Enum(first)) = (types.kind(ty), types.kind(earlier))
        {
            for &enumerator in &types.enums[own].enumerators {
                self.unit.enumerators[enumerator].enumeration = first;
            }
        }
        types.identify(ty, earlier);
    }

    /// Whether the open enumeration `ty` repeats one that has declared `name` in this scope.
    #[inline]
    pub(super) fn repeats_enumerator(&self, ty: Type, name: Symbol) -> bool {
        if let Some(&earlier) = self.members.definitions.repeated.get(&ty)
            && let Some(Entity::Enumerator(id)) = self.lookup_here(name).map(|it| it.entity)
        {
            return self.types().kind(earlier) == TypeKind::Enum(self.unit[id].enumeration);
        }
        false
    }

    fn hash_definition(&self, tag: Symbol, ty: Type) -> u64 {
        let types = self.types();
        let mut hasher = FxHasher::default();
        (tag, types.size_of(ty)).hash(&mut hasher);
        match types.kind(ty) {
            TypeKind::Enum(id) => self.sorted_enumerators(id).hash(&mut hasher),
            TypeKind::Record(id) => {
                for field in types.fields_of(&types.records[id]) {
                    (field.name, field.offset).hash(&mut hasher);
                }
            }
            _ => unreachable!("nothing else has a tag"),
        }
        hasher.finish()
    }

    /// The names and values of an enumeration, whose order does not matter.
    fn sorted_enumerators(&self, id: EnumId) -> Vec<(Symbol, i128)> {
        let ids = self.types().enums[id].enumerators.iter();
        let mut sorted: Vec<_> = ids
            .map(|&id| (self.unit[id].name, self.unit[id].value))
            .collect();
        sorted.sort_unstable();
        sorted
    }

    fn have_same_contents(&self, comparison: TagComparison) -> bool {
        let types = self.types();
        match (comparison.earlier, comparison.later) {
            (TypeKind::Record(a), TypeKind::Record(b)) => {
                self.records_match(&types.records[a], &types.records[b], comparison)
            }
            (TypeKind::Enum(a), TypeKind::Enum(b)) => {
                types.enums[a].tag == types.enums[b].tag
                    && types.enums[a].underlying == types.enums[b].underlying
                    && self.sorted_enumerators(a) == self.sorted_enumerators(b)
            }
            _ => false,
        }
    }

    fn records_match(&self, a: &Record, b: &Record, comparison: TagComparison) -> bool {
        let shape = |it: &Record| (it.tag, it.is_union, it.size, it.align, it.fields.len());
        let mut pairs = self
            .types()
            .fields_of(a)
            .iter()
            .zip(self.types().fields_of(b));
        shape(a) == shape(b)
            && a.variable_size == b.variable_size
            && pairs.all(|(a, b)| self.fields_match(a, b, comparison))
    }

    fn fields_match(&self, a: &Field, b: &Field, comparison: TagComparison) -> bool {
        let place = |it: &Field| (it.name, it.offset, it.align, it.bits, it.ty.qualifiers());
        if place(a) != place(b) {
            return false;
        }
        // A type without a tag is like no other, unless it is that of an anonymous member.
        match (a.name, self.types().record(a.ty), self.types().record(b.ty)) {
            (None, Some(a), Some(b)) => self.records_match(a, b, comparison),
            _ => self.member_types_match(a.ty, b.ty, comparison),
        }
    }

    fn member_types_match(&self, a: Type, b: Type, comparison: TagComparison) -> bool {
        use TypeKind::*;
        let types = self.types();
        let both_match = |a, b| self.member_types_match(a, b, comparison);
        if a.qualifiers() != b.qualifiers() {
            return false;
        }
        match (types.kind(a), types.kind(b)) {
            kinds if kinds == (comparison.earlier, comparison.later) => true,
            (Pointer(a), Pointer(b)) => both_match(a, b),
            (Array(a, a_length), Array(b, b_length)) => {
                let is_open = [a_length, b_length].contains(&ArrayLength::Unknown);
                (a_length == b_length || is_open && !comparison.is_exact) && both_match(a, b)
            }
            (Function(a), Function(b)) => {
                let mut pairs = types.parameters(a).iter().zip(types.parameters(b));
                (a.variadic, a.parameters.len()) == (b.variadic, b.parameters.len())
                    && both_match(a.result, b.result)
                    && pairs.all(|(&a, &b)| both_match(a, b))
            }
            (Enum(_), Int(_)) | (Int(_), Enum(_)) if comparison.is_exact => false,
            _ => types.compatible(a, b),
        }
    }
}
