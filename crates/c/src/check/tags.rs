//! Structures, unions and enumerations: their tags, members and enumerators.

use super::{AttributeMarks, Attributes, Checker, Declarator, Specifiers};
use crate::preprocess::Standard;
use crate::tree::*;
use crate::types::{
    ArrayLength, EnumId, FieldId, IntKind, Member, RecordId, RecordRules, Type, TypeKind,
};
use limpide_source::{Loc, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TagKind {
    Struct,
    Union,
    Enum,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TagUse {
    /// `struct s *p`
    Reference,
    /// `struct s;`
    Declaration,
    /// `struct s { ... }`
    Definition,
}

/// Finds members by name. A large record is indexed when it is first searched: most in the headers never are.
#[derive(Default)]
pub(super) struct MemberIndex {
    /// The member itself, or the anonymous member that holds it.
    by_name: FxHashMap<(RecordId, Symbol), FieldId>,
    indexed: Vec<bool>,
    /// The records that lost members to a syntax error.
    pub damaged: FxHashSet<RecordId>,
    /// The records that were made `_Atomic` before they had a size.
    atomic: FxHashSet<RecordId>,
    /// The types whose definitions are being read.
    open: Vec<Type>,
    sorted_names: Vec<(Symbol, FieldId)>,
    pub definitions: super::repeated_tags::TagDefinitions,
}

/// An enumeration while its enumerators are read.
pub(crate) struct EnumBuilder {
    ty: Type,
    id: EnumId,
    next: i128,
    lowest: i128,
    highest: i128,
}

impl Checker<'_> {
    fn tag_kind(&self, ty: Type) -> TagKind {
        match self.types().record(ty) {
            Some(record) if record.is_union => TagKind::Union,
            Some(_) => TagKind::Struct,
            None => TagKind::Enum,
        }
    }

    /// The type that a tag names, declared if it is new.
    pub fn tag(&mut self, kind: TagKind, name: Option<Symbol>, usage: TagUse, at: Loc) -> Type {
        let visible = name.and_then(|name| self.lookup_tag(name)).copied();
        let earlier = visible
            .filter(|binding| usage == TagUse::Reference || self.is_in_current_scope(binding));
        let Some(Binding {
            name,
            entity: Entity::Tag(ty),
            at: declared,
            ..
        }) = earlier
        else {
            return self.new_tag(kind, name, usage, at);
        };
        let (is_defined, defined) = match self.types().kind(ty) {
            TypeKind::Enum(id) => (self.types().enums[id].complete, self.types().enums[id].at),
            _ => self
                .types()
                .record(ty)
                .map_or((false, at), |record| (record.complete, record.at)),
        };
        if self.tag_kind(ty) != kind {
            let message = format!("{} is the tag of {}", self.quote(name), self.show(ty));
            self.conflict(at, message, declared, "it is declared here");
        } else if usage == TagUse::Definition && is_defined && self.since(Standard::C23) {
            let again = self.new_tag(kind, Some(name), usage, at);
            self.members.definitions.repeated.insert(again, ty);
            return again;
        } else if usage == TagUse::Definition && (is_defined || self.members.open.contains(&ty)) {
            self.conflict(
                at,
                format!("redefinition of {}", self.show(ty)),
                defined,
                "the first definition is here",
            );
        } else {
            if usage == TagUse::Reference {
                self.warn_if_deprecated(name, defined, at);
            }
            return ty;
        }
        if usage == TagUse::Definition {
            self.new_tag(kind, None, usage, at)
        } else {
            Type::ERROR
        }
    }

    fn new_tag(&mut self, kind: TagKind, name: Option<Symbol>, usage: TagUse, at: Loc) -> Type {
        let ty = match kind {
            TagKind::Enum => self.unit.types.new_enum(name, at),
            _ => {
                self.unit
                    .types
                    .new_record(name, kind == TagKind::Union, at)
                    .1
            }
        };
        if kind == TagKind::Enum && usage == TagUse::Reference {
            self.extension(at, "a reference to an enumeration before its definition");
        }
        if let Some(name) = name {
            let is_repeatable = usage == TagUse::Definition && self.since(Standard::C23);
            if self.scope_kind() == ScopeKind::Prototype && !is_repeatable {
                let message = format!(
                    "{} is declared in a parameter list, so it is unknown outside it",
                    self.show(ty)
                );
                self.warn(limpide_source::Warning::Visibility, at, message);
            }
            self.bind(name, Entity::Tag(ty), at);
        }
        ty
    }

    pub fn begin_record(&mut self, ty: Type, at: Loc) {
        if let TypeKind::Record(record) = self.types().kind(ty) {
            self.unit.types.records[record].at = at;
        }
        self.members.open.push(ty);
    }

    /// Checks a member's declaration. `width` makes it a bit-field.
    pub fn record_member(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        width: Option<ExprId>,
    ) -> Member {
        let Declarator {
            name,
            mut ty,
            at,
            ref attributes,
            ..
        } = *declarator;
        let types = self.types();
        let what = || {
            name.map_or("the member".to_owned(), |name| {
                format!("the member {}", self.quote(name))
            })
        };
        if types.is_function(ty) {
            ty = self.wrong_type(
                ty,
                at,
                format!("{} cannot be a function, only a pointer to one", what()),
            );
        } else if types.has_unspecified_length(ty) && types.is_vla(ty) {
            ty = self.wrong_type(ty, at, format!("{} cannot have '[*]'", what()));
        } else if !types.is_complete(ty) && !types.is_array(ty) {
            ty = self.wrong_type(
                ty,
                at,
                format!("{} has the incomplete type {}", what(), self.show(ty)),
            );
        } else if specifiers.alignas > 0
            && (width.is_some() || attributes.align < types.align_of(ty))
        {
            self.error(
                at,
                "'_Alignas' cannot apply to a bit-field, nor lower the alignment of a type",
            );
        } else if types.is_variably_modified(ty) {
            self.extension(at, "a member of variably modified type");
        }
        let width = width.and_then(|width| self.bit_field_width(name, ty, width, at));
        if self.options.unsigned_bit_fields
            && width.is_some()
            && matches!(self.types().kind(ty), TypeKind::Int(_))
            && !self.is_explicitly_signed(specifiers)
        {
            ty = self.unit.types.to_unsigned(ty).with(ty.qualifiers());
        }
        self.note_deprecation(attributes, at);
        self.note_allocator(attributes, at);
        self.note_nonstring(attributes, at);
        self.note_pointer_attributes(attributes, at);
        self.note_no_return_pointer(attributes, at);
        self.refuse_untracked_pointer(attributes, at);
        Member {
            name,
            ty,
            at,
            width,
            align: attributes.align,
            packed: attributes.marks.contains(AttributeMarks::PACKED),
            keeps_length: self.keeps_length(ty, attributes, at),
        }
    }

    /// Whether a member is an array that `-fstrict-flex-arrays`, or its attribute, never takes for a flexible one.
    #[inline]
    fn keeps_length(&mut self, ty: Type, attributes: &Attributes, at: Loc) -> bool {
        let details = attributes.details.as_ref();
        let own_level = details.and_then(|details| details.strict_flex_array);
        if own_level.is_some() && !self.types().is_array(ty) {
            self.wrong_type(ty, at, "'strict_flex_array' only applies to an array");
        }
        let TypeKind::Array(_, ArrayLength::Fixed(length)) = self.types().kind(ty) else {
            return false;
        };
        match own_level.unwrap_or(self.options.strict_flex_arrays) {
            0 => false,
            1 => length > 1,
            2 => length > 0,
            _ => true,
        }
    }

    fn bit_field_width(
        &mut self,
        name: Option<Symbol>,
        ty: Type,
        width: ExprId,
        at: Loc,
    ) -> Option<u16> {
        let Some(integer) = self.types().width(ty).filter(|_| !ty.is_atomic()) else {
            self.wrong_type(
                ty,
                at,
                format!(
                    "a bit-field must have an integer type, not {}",
                    self.show(ty)
                ),
            );
            return None;
        };
        let fault = match self.integer_constant_value(width, "the width of a bit-field")? {
            0 if name.is_some() => "a bit-field of width zero cannot have a name".to_owned(),
            ..0 => "the width of a bit-field cannot be negative".to_owned(),
            bits if bits > integer.bits.into() => {
                format!(
                    "the width {bits} exceeds the {} bits of {}",
                    integer.bits,
                    self.show(ty)
                )
            }
            bits => return Some(bits as u16),
        };
        self.error(self.at(width), fault);
        None
    }

    /// Lays a record out. It is `damaged` if a syntax error hid some of its members.
    pub fn finish_record(
        &mut self,
        ty: Type,
        members: &[Member],
        attributes: &Attributes,
        max_align: Option<u32>,
        damaged: bool,
    ) {
        self.members.open.retain(|&open| open != ty);
        let TypeKind::Record(id) = self.types().kind(ty) else {
            return;
        };
        let crate::types::Record { at, is_union, .. } = self.types().records[id];
        if members
            .iter()
            .all(|member| member.name.is_none() && member.width.is_some())
            && !damaged
        {
            self.extension(at, "a structure or union without named members");
        }
        let mut is_variable = false;
        for (index, member) in members.iter().enumerate() {
            is_variable |= self.types().is_vla(member.ty);
            if !is_union && self.types().has_flexible_member(member.ty) {
                self.extension(
                    member.at,
                    "a structure with a flexible array member inside another",
                );
            }
            if let TypeKind::Array(_, ArrayLength::Unknown) = self.types().kind(member.ty) {
                self.feature(Standard::C99, member.at, "flexible array members");
                if is_union || index + 1 < members.len() {
                    self.error(
                        member.at,
                        "a flexible array member must be the last member of a structure",
                    );
                } else if index == 0 && !damaged {
                    self.error(
                        member.at,
                        "a flexible array member needs another member before it",
                    );
                }
            }
        }
        let rules = RecordRules {
            packed: attributes.marks.contains(AttributeMarks::PACKED) || self.options.packs_records,
            align: self.type_alignment(attributes),
            max_align,
            is_microsoft: self.has_microsoft_layout(attributes),
            is_big_endian: attributes.marks.contains(AttributeMarks::BIG_ENDIAN),
        };
        if rules.is_big_endian {
            self.check_big_endian_members(members);
        }
        if !self.unit.types.complete_record(id, members, rules) {
            self.error(
                at,
                format!(
                    "{} is larger than the limit of {} bytes",
                    self.show(ty),
                    self.types().max_object_size()
                ),
            );
        }
        if self.types().depth(ty) > crate::MAX_NESTING {
            return self.too_deep(at);
        }
        if is_variable {
            self.lay_out_variable_record(ty, id, members);
        }
        let record = &mut self.unit.types.records[id];
        record.transparent =
            is_union && !is_variable && attributes.marks.contains(AttributeMarks::TRANSPARENT);
        if attributes.marks.contains(AttributeMarks::MAY_ALIAS) {
            self.unit.types.allow_aliasing(ty);
        }
        self.note_deprecation(attributes, at);
        if damaged {
            self.members.damaged.insert(id);
        }
        if self.members.atomic.remove(&id) {
            self.check_atomic_size(ty, at);
        }
        self.note_type_attributes(ty, ty, attributes);
        self.warn_of_misaligned_members(id);
        self.check_distinct_members(id);
    }

    /// Refuses an `_Atomic` record that Clang would pad, where its layout is the one to follow.
    pub(super) fn check_atomic_size(&mut self, ty: Type, at: Loc) -> bool {
        let types = self.types();
        let TypeKind::Record(id) = types.kind(ty) else {
            return true;
        };
        if !types.model.has_clang_atomics {
            return true;
        }
        if !types.is_complete(ty) {
            self.members.atomic.insert(id);
            return true;
        }
        let size @ (0 | 3 | 5..=7) = types.size_of(ty) else {
            return true;
        };
        self.error(at, format!("an '_Atomic' type of {size} bytes is not supported on this target; pad it to 4 or 8"));
        false
    }

    fn check_distinct_members(&mut self, record: RecordId) {
        let mut names = std::mem::take(&mut self.members.sorted_names);
        names.clear();
        self.visit_members(record, &mut |name, field| names.push((name, field)));
        names.sort_unstable();
        for pair in names.windows(2) {
            let (name, field) = pair[0];
            let (next_name, next_field) = pair[1];
            if name != next_name {
                continue;
            }
            let first = self.unit[field].at;
            let second = self.unit[next_field].at;
            self.conflict(
                first.max(second),
                format!("duplicate member {}", self.quote(name)),
                first.min(second),
                "the other is here",
            );
        }
        self.members.sorted_names = names;
    }

    /// The member `name` of a record, or the anonymous member that holds it.
    #[inline(always)]
    pub(super) fn find_member(&mut self, record: RecordId, name: Symbol) -> Option<FieldId> {
        const MOST_SCANNED: usize = 8;
        let declared = &self.types().records[record];
        let fields = self.types().fields_of(declared);
        let scanned = if fields.len() <= MOST_SCANNED {
            fields
        } else {
            &[]
        };
        match scanned.iter().position(|field| field.name == Some(name)) {
            Some(index) => Some(FieldId::new(declared.fields.range().start + index)),
            None => self.find_indexed_member(record, name),
        }
    }

    #[inline(never)]
    fn find_indexed_member(&mut self, record: RecordId, name: Symbol) -> Option<FieldId> {
        if self.members.indexed.get(record.index()) != Some(&true) {
            self.index_members(record);
        }
        self.members.by_name.get(&(record, name)).copied()
    }

    #[cold]
    fn index_members(&mut self, record: RecordId) {
        if self.types().records[record].complete {
            self.members
                .indexed
                .resize(self.unit.types.records.len(), false);
            self.members.indexed[record.index()] = true;
            let mut by_name = std::mem::take(&mut self.members.by_name);
            for id in self.types().records[record].field_ids() {
                let mut insert = |name, _| _ = by_name.insert((record, name), id);
                match (self.unit[id].name, self.types().kind(self.unit[id].ty)) {
                    (Some(name), _) => insert(name, id),
                    (None, TypeKind::Record(inner)) => self.visit_members(inner, &mut insert),
                    _ => {}
                }
            }
            self.members.by_name = by_name;
        }
    }

    /// `enum e : underlying`
    pub fn fix_enum(&mut self, ty: Type, underlying: Type, at: Loc) {
        self.feature(Standard::C23, at, "an enumeration with a fixed type");
        match (self.types().kind(ty), self.types().kind(underlying)) {
            (TypeKind::Enum(id), TypeKind::Int(kind)) => {
                let declared = &mut self.unit.types.enums[id];
                let differs = declared.fixed && declared.underlying != kind;
                declared.fixed = true;
                declared.underlying = kind;
                if differs {
                    self.error(
                        at,
                        format!(
                            "{} was declared with another underlying type",
                            self.show(ty)
                        ),
                    );
                }
            }
            (TypeKind::Enum(_), _) => {
                _ = self.wrong_type(
                    underlying,
                    at,
                    "the underlying type must be an integer type",
                )
            }
            _ => {}
        }
    }

    pub fn begin_enum(&mut self, ty: Type, at: Loc) -> EnumBuilder {
        let TypeKind::Enum(id) = self.types().kind(ty) else {
            unreachable!("a definition always gets a type of its kind")
        };
        self.unit.types.enums[id].at = at;
        EnumBuilder {
            ty,
            id,
            next: 0,
            lowest: 0,
            highest: 0,
        }
    }

    pub fn enumerator(
        &mut self,
        builder: &mut EnumBuilder,
        name: Symbol,
        value: Option<ExprId>,
        attributes: &Attributes,
        at: Loc,
    ) {
        let given = value
            .and_then(|value| self.integer_constant_value(value, "the value of an enumerator"));
        let value = given.unwrap_or(builder.next);
        let types = self.types();
        let holds = |&ty: &Type| {
            types
                .integer(ty)
                .is_some_and(|integer| integer.wrap(value) == value)
        };
        let is_fixed = types.enums[builder.id].fixed;
        let open_types = [
            Type::INT,
            Type::UNSIGNED,
            Type::int(IntKind::LongLong),
            Type::int(IntKind::ULongLong),
        ];
        let ty = if is_fixed {
            Some(builder.ty).filter(holds)
        } else {
            open_types.into_iter().find(holds)
        };
        if ty.is_none() {
            self.error(
                at,
                format!(
                    "the value {value} is out of range for {}",
                    self.show(builder.ty)
                ),
            );
        } else if ty != Some(Type::INT) && !is_fixed {
            self.feature(Standard::C23, at, "enumerators outside the range of 'int'");
        }
        let value = if ty.is_some() { value } else { 0 };
        builder.next = value + 1;
        builder.lowest = builder.lowest.min(value);
        builder.highest = builder.highest.max(value);
        let id = self.unit.enumerators.push(Enumerator {
            name,
            ty: ty.unwrap_or(Type::INT),
            at,
            value,
            enumeration: builder.id,
        });
        self.unit.types.enums[builder.id].enumerators.push(id);
        self.note_deprecation(attributes, at);
        if self.repeats_enumerator(builder.ty, name) {
            self.bind(name, Entity::Enumerator(id), at);
        } else {
            self.bind_new(name, Entity::Enumerator(id), at);
        }
    }

    /// Chooses the underlying type as GCC does: unsigned unless a value is negative, and as narrow as allowed.
    pub fn finish_enum(&mut self, builder: EnumBuilder, attributes: &Attributes) {
        let EnumBuilder {
            ty,
            id,
            lowest,
            highest,
            ..
        } = builder;
        self.unit.types.enums[id].complete = true;
        if attributes.marks.contains(AttributeMarks::MAY_ALIAS) {
            self.unit.types.allow_aliasing(ty);
        }
        self.note_deprecation(attributes, self.types().enums[id].at);
        self.note_type_attributes(ty, ty, attributes);
        if self.types().enums[id].fixed {
            return;
        }
        let sized = self.reshape(
            if lowest < 0 {
                Type::INT
            } else {
                Type::UNSIGNED
            },
            attributes,
        );
        let types = self.types();
        let is_short =
            attributes.marks.contains(AttributeMarks::PACKED) || self.options.short_enums;
        let narrowest = if is_short {
            IntKind::SChar
        } else {
            types.int_kind(sized).unwrap_or(IntKind::Int)
        };
        let holds_all = |kind: &&IntKind| {
            let integer = types.standard_integer(**kind);
            integer.signed == (lowest < 0)
                && integer.wrap(lowest) == lowest
                && integer.wrap(highest) == highest
        };
        let underlying = *IntKind::ALL[narrowest as usize..]
            .iter()
            .find(holds_all)
            .unwrap_or(&IntKind::Int128);
        let declared = &mut self.unit.types.enums[id];
        declared.underlying = underlying;
        for &enumerator in &declared.enumerators {
            let enumerator = &mut self.unit.enumerators[enumerator];
            if enumerator.ty != Type::INT {
                enumerator.ty = ty;
            }
        }
    }
}
