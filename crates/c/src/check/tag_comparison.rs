//! Whether two definitions of a tag have the same contents, for [`super::repeated_tags`].
//!
//! Members may point back to their own structure, directly or through others. So a pair of definitions is assumed to
//! match while its members are compared, and the members may add more pairs (structural equivalence; Aho, Sethi and
//! Ullman, "Compilers", section 6.3). If no pair shows a difference, they all match:
//!
//! ```text
//!     struct tree { struct node { struct tree *owner; } *root; };
//!     struct tree { struct node { struct tree *owner; } *root; };     pairs: tree, then node
//! ```
//!
//! Each pair is compared once.

use super::repeated_tags::TagDefinition;
use crate::tree::{ExprKind, Unit};
use crate::types::{ArrayLength, EnumId, Field, Record, Type, TypeKind};
use limpide_source::Symbol;
use rustc_hash::FxHashMap;

/// What the types of two members must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sameness {
    Compatible,
    /// The same, since the definitions are in one scope.
    Exact,
}

#[derive(Clone, Copy)]
pub(super) struct TagPair {
    pub earlier: Type,
    pub later: TagDefinition,
}

pub(super) enum Verdict {
    /// So are the other pairs that this rests on.
    Same(Vec<TagPair>),
    Different,
    /// It depends on a record that is incomplete so far.
    WaitsFor(TypeKind),
}

pub(super) struct TagComparison<'a> {
    unit: &'a Unit,
    /// The only definitions that may still turn out to repeat others.
    undecided: &'a FxHashMap<TypeKind, TagDefinition>,
    sameness: Sameness,
    /// The worklist.
    pairs: Vec<TagPair>,
    /// The earlier type of each pair, by its later one.
    assumed: FxHashMap<TypeKind, TypeKind>,
    awaited: Option<TypeKind>,
}

/// The names and values of an enumeration, whose order does not matter.
pub(super) fn sorted_enumerators(unit: &Unit, id: EnumId) -> Vec<(Symbol, i128)> {
    let ids = unit.types.enums[id].enumerators.iter();
    let mut sorted: Vec<_> = ids.map(|&id| (unit[id].name, unit[id].value)).collect();
    sorted.sort_unstable();
    sorted
}

impl<'a> TagComparison<'a> {
    pub fn new(
        unit: &'a Unit,
        undecided: &'a FxHashMap<TypeKind, TagDefinition>,
        sameness: Sameness,
    ) -> Self {
        TagComparison {
            unit,
            undecided,
            sameness,
            pairs: Vec::new(),
            assumed: FxHashMap::default(),
            awaited: None,
        }
    }

    pub fn run(mut self, first: TagPair) -> Verdict {
        self.assume(first);
        let mut compared = 0;
        while let Some(&pair) = self.pairs.get(compared) {
            if !self.definitions_match(pair) {
                return Verdict::Different;
            }
            compared += 1;
        }
        if let Some(awaited) = self.awaited {
            return Verdict::WaitsFor(awaited);
        }
        if self.pairs.iter().any(|pair| self.is_accessed(pair.later)) {
            return Verdict::Different;
        }
        Verdict::Same(self.pairs)
    }

    fn assume(&mut self, pair: TagPair) {
        let types = &self.unit.types;
        let later = types.kind(pair.later.ty);
        self.assumed.insert(later, types.kind(pair.earlier));
        self.pairs.push(pair);
    }

    /// Whether an expression has named a member while the definition was undecided. Then it must keep its members.
    fn is_accessed(&self, definition: TagDefinition) -> bool {
        let Some(record) = self.unit.types.record(definition.ty) else {
            return false;
        };
        let fields = record.fields.range();
        let mut later = self.unit.exprs.iter().skip(definition.next_expr);
        later.any(|it| matches!(it.kind, ExprKind::Member(_, id) if fields.contains(&id.index())))
    }

    fn definitions_match(&mut self, pair: TagPair) -> bool {
        let unit = self.unit;
        let types = &unit.types;
        match (types.kind(pair.earlier), types.kind(pair.later.ty)) {
            (TypeKind::Record(a), TypeKind::Record(b)) => {
                self.records_match(&types.records[a], &types.records[b])
            }
            (TypeKind::Enum(a), TypeKind::Enum(b)) => {
                types.enums[a].tag == types.enums[b].tag
                    && types.enums[a].underlying == types.enums[b].underlying
                    && sorted_enumerators(unit, a) == sorted_enumerators(unit, b)
            }
            _ => false,
        }
    }

    fn records_match(&mut self, a: &Record, b: &Record) -> bool {
        let types = &self.unit.types;
        let shape = |it: &Record| (it.tag, it.is_union, it.size, it.align, it.fields.len());
        let mut fields = types.fields_of(a).iter().zip(types.fields_of(b));
        shape(a) == shape(b)
            && a.variable_size == b.variable_size
            && a.transparent == b.transparent
            && a.rules.is_big_endian == b.rules.is_big_endian
            && fields.all(|(a, b)| self.fields_match(a, b))
    }

    fn fields_match(&mut self, a: &Field, b: &Field) -> bool {
        let types = &self.unit.types;
        let place = |it: &Field| (it.name, it.offset, it.align, it.bits, it.ty.qualifiers());
        if place(a) != place(b) {
            return false;
        }
        // A type without a tag is like no other, unless it is that of an anonymous member.
        match (a.name, types.record(a.ty), types.record(b.ty)) {
            (None, Some(a), Some(b)) => self.records_match(a, b),
            _ => self.types_match(a.ty, b.ty),
        }
    }

    fn types_match(&mut self, a: Type, b: Type) -> bool {
        use TypeKind::*;
        let types = &self.unit.types;
        if a.qualifiers() != b.qualifiers() {
            return false;
        }
        let is_exact = self.sameness == Sameness::Exact;
        match (types.kind(a), types.kind(b)) {
            (Record(one), Record(other)) => one == other || self.may_become_same(a, b),
            (Pointer(a), Pointer(b)) => self.types_match(a, b),
            (Array(a, a_length), Array(b, b_length)) => {
                let is_open = [a_length, b_length].contains(&ArrayLength::Unknown);
                (a_length == b_length || is_open && !is_exact) && self.types_match(a, b)
            }
            (Function(a), Function(b)) => {
                let mut parameters = types.parameters(a).iter().zip(types.parameters(b));
                (a.variadic, a.parameters.len()) == (b.variadic, b.parameters.len())
                    && self.types_match(a.result, b.result)
                    && parameters.all(|(&a, &b)| self.types_match(a, b))
            }
            (Enum(_), Int(_)) | (Int(_), Enum(_)) if is_exact => false,
            _ => types.compatible(a, b),
        }
    }

    /// Whether two distinct records may be taken to match, for now.
    fn may_become_same(&mut self, earlier: Type, later: Type) -> bool {
        let types = &self.unit.types;
        let kind = types.kind(later);
        if let Some(&assumed) = self.assumed.get(&kind) {
            return assumed == types.kind(earlier);
        }
        let tag_of = |ty| types.record(ty).and_then(|record| record.tag);
        if tag_of(earlier) != tag_of(later) || !types.is_complete(earlier) {
            return false;
        }
        if !types.is_complete(later) {
            self.awaited = Some(kind);
            return true;
        }
        let Some(&later) = self.undecided.get(&kind) else {
            return false;
        };
        self.assume(TagPair { earlier, later });
        true
    }
}
