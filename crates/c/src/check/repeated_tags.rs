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
//!
//! One that points to a structure which is defined after it, or around it, stays *undecided* until that is complete.

use super::Checker;
use super::tag_comparison::{Sameness, TagComparison, TagPair, Verdict, sorted_enumerators};
use crate::tree::*;
use crate::types::{Type, TypeKind};
use limpide_source::{Loc, Symbol};
use rustc_hash::{FxHashMap, FxHasher};
use std::hash::{Hash, Hasher};

#[derive(Default)]
pub(super) struct TagDefinitions {
    /// The distinct definitions so far, by a hash of their tags and contents.
    by_hash: FxHashMap<u64, Vec<Type>>,
    /// Each open definition of a tag that its scope has defined before, with that earlier type.
    pub repeated: FxHashMap<Type, Type>,
    undecided: FxHashMap<TypeKind, TagDefinition>,
    /// The undecided definitions that wait for each incomplete record.
    waiting: FxHashMap<TypeKind, Vec<TypeKind>>,
}

#[derive(Clone, Copy)]
pub(super) struct TagDefinition {
    pub ty: Type,
    at: Loc,
    hash: u64,
    /// The earlier definition in the same scope, which it must match.
    repeats: Option<Type>,
    /// The first expression after it.
    pub next_expr: usize,
}

impl Checker<'_> {
    /// Follows the definition of `ty`, whose tag is at `at`.
    #[inline(never)]
    pub fn match_earlier_definition(&mut self, tag: Symbol, ty: Type, at: Loc) {
        let kind = self.types().kind(ty);
        let definition = TagDefinition {
            ty,
            at,
            hash: self.hash_definition(tag, ty),
            repeats: self.members.definitions.repeated.remove(&ty),
            next_expr: self.unit.exprs.len(),
        };
        let awaited = self.decide(definition);

        let is_distinct = self.types().kind(ty) == kind && !self.types().is_vla(ty);
        let definitions = &mut self.members.definitions;
        if is_distinct {
            let similar = definitions.by_hash.entry(definition.hash).or_default();
            similar.push(ty);
        }
        let waiting = definitions.waiting.remove(&kind).unwrap_or_default();
        if let Some(awaited) = awaited {
            let others = definitions.waiting.entry(awaited).or_default();
            return others.extend(waiting);
        }
        for kind in waiting {
            if let Some(definition) = self.members.definitions.undecided.remove(&kind) {
                self.decide(definition);
            }
        }
    }

    /// Makes a definition denote the earlier one that it matches. If that is undecided, returns what it waits for.
    fn decide(&mut self, definition: TagDefinition) -> Option<TypeKind> {
        match self.compare_with_earlier(definition) {
            Verdict::Same(pairs) => {
                for pair in pairs {
                    self.identify_tags(pair);
                }
            }
            Verdict::Different => {
                if let Some(earlier) = definition.repeats {
                    self.report_other_contents(definition, earlier);
                }
            }
            Verdict::WaitsFor(awaited) => {
                let kind = self.types().kind(definition.ty);
                let definitions = &mut self.members.definitions;
                definitions.undecided.insert(kind, definition);
                definitions.waiting.entry(awaited).or_default().push(kind);
                return Some(awaited);
            }
        }
        None
    }

    fn compare_with_earlier(&self, later: TagDefinition) -> Verdict {
        let definitions = &self.members.definitions;
        let compare = |earlier, sameness| {
            let comparison = TagComparison::new(&self.unit, &definitions.undecided, sameness);
            comparison.run(TagPair { earlier, later })
        };
        if let Some(earlier) = later.repeats {
            return compare(earlier, Sameness::Exact);
        }
        let mut best = Verdict::Different;
        for &earlier in definitions.by_hash.get(&later.hash).into_iter().flatten() {
            if self.types().kind(earlier) == self.types().kind(later.ty) {
                continue;
            }
            match compare(earlier, Sameness::Compatible) {
                same @ Verdict::Same(_) => return same,
                waits @ Verdict::WaitsFor(_) => best = waits,
                Verdict::Different => {}
            }
        }
        best
    }

    fn report_other_contents(&mut self, definition: TagDefinition, earlier: Type) {
        let defined = match self.types().kind(earlier) {
            TypeKind::Record(id) => self.types().records[id].at,
            TypeKind::Enum(id) => self.types().enums[id].at,
            _ => unreachable!("nothing else has a tag"),
        };
        let TagDefinition { ty, at, .. } = definition;
        let message = format!("redefinition of {} with other contents", self.show(ty));
        self.conflict(at, message, defined, "the first definition is here");
    }

    fn identify_tags(&mut self, pair: TagPair) {
        let types = &mut self.unit.types;
        let kind = types.kind(pair.later.ty);
        self.members.definitions.undecided.remove(&kind);
        if let (TypeKind::Enum(own), TypeKind::Enum(first)) = (kind, types.kind(pair.earlier)) {
            for &enumerator in &types.enums[own].enumerators {
                self.unit.enumerators[enumerator].enumeration = first;
            }
        }
        types.identify(pair.later.ty, pair.earlier);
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
            TypeKind::Enum(id) => sorted_enumerators(&self.unit, id).hash(&mut hasher),
            TypeKind::Record(id) => {
                for field in types.fields_of(&types.records[id]) {
                    (field.name, field.offset).hash(&mut hasher);
                }
            }
            _ => unreachable!("nothing else has a tag"),
        }
        hasher.finish()
    }
}
