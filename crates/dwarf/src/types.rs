//! The entries for types.
//!
//! Each type is written once, at the end of the unit. But the length of a variable-length array is somewhere else in
//! each copy of a function's code, so a variable whose type involves one gets a type of its own, just before it.

use crate::entries::EntryWriter;
use crate::tree::EntryLabel;
use crate::variables::ConcreteVariable;
use gimli::{DwAte, DwTag};
use index_vec::{IndexVec, index_vec};
use limpide_ir::debug::{
    DebugInfo, Encoding, Length, Member, Qualifier, ScopeRef, Type, TypeId, Variable, VariableId,
};
use rustc_hash::FxHashMap;

pub struct TypeEntries<'a> {
    /// For those that have been asked for.
    labels: IndexVec<TypeId, Option<EntryLabel>>,
    unwritten: Vec<TypeId>,
    /// The variables that hold the lengths of arrays, by the index of their function. All are in its outermost scope.
    lengths: FxHashMap<(u32, VariableId), &'a Variable>,
    /// Whether a type is, or is made from, an array of variable length. Empty if the unit has none.
    is_variable: IndexVec<TypeId, bool>,
}

/// The entries that the entry of a type names.
#[derive(Clone, Copy)]
struct TypeParts {
    /// What it points to, qualifies, renames, repeats or returns.
    inner: Option<EntryLabel>,
    /// The variable that holds its length.
    length: Option<EntryLabel>,
}

impl<'a> TypeEntries<'a> {
    pub fn new(info: &'a DebugInfo) -> TypeEntries<'a> {
        let mut entries = TypeEntries {
            labels: index_vec![None; info.types.len()],
            unwritten: Vec::new(),
            lengths: FxHashMap::default(),
            is_variable: IndexVec::new(),
        };
        if info.types.iter().any(|ty| length_id(ty).is_some()) {
            entries.find_variable_types(info);
            entries.find_lengths(info);
        }
        entries
    }

    fn find_variable_types(&mut self, info: &DebugInfo) {
        let mut derived: IndexVec<TypeId, Vec<TypeId>> = index_vec![Vec::new(); info.types.len()];
        let mut pending = Vec::new();
        for (id, ty) in info.types.iter_enumerated() {
            if length_id(ty).is_some() {
                pending.push(id);
            } else if let Some(inner) = inner_type(ty) {
                derived[inner].push(id);
            }
        }
        self.is_variable = index_vec![false; info.types.len()];
        while let Some(id) = pending.pop() {
            self.is_variable[id] = true;
            pending.append(&mut derived[id]);
        }
    }

    fn find_lengths(&mut self, info: &'a DebugInfo) {
        for (index, function) in (0..).zip(&info.functions) {
            for variable in &function.scopes[0].variables {
                if let Some(id) = variable.id.filter(|_| variable.name.is_none()) {
                    self.lengths.insert((index, id), variable);
                }
            }
        }
    }
}

fn length_id(ty: &Type) -> Option<VariableId> {
    match *ty {
        Type::Array {
            length: Length::Variable(id),
            ..
        } => Some(id),
        _ => None,
    }
}

fn inner_type(ty: &Type) -> Option<TypeId> {
    match *ty {
        Type::Pointer(inner)
        | Type::Qualified(_, inner)
        | Type::Alias { ty: inner, .. }
        | Type::Function { result: inner, .. } => inner,
        Type::Array { element, .. } => Some(element),
        Type::Enumeration { underlying, .. } => Some(underlying),
        Type::Base { .. } | Type::Record { .. } => None,
    }
}

fn tag(ty: &Type) -> DwTag {
    match ty {
        Type::Base { .. } => gimli::DW_TAG_base_type,
        Type::Pointer(_) => gimli::DW_TAG_pointer_type,
        Type::Qualified(Qualifier::Const, _) => gimli::DW_TAG_const_type,
        Type::Qualified(Qualifier::Volatile, _) => gimli::DW_TAG_volatile_type,
        Type::Qualified(Qualifier::Restrict, _) => gimli::DW_TAG_restrict_type,
        Type::Qualified(Qualifier::Atomic, _) => gimli::DW_TAG_atomic_type,
        Type::Alias { .. } => gimli::DW_TAG_typedef,
        Type::Array { .. } => gimli::DW_TAG_array_type,
        Type::Record { is_union: true, .. } => gimli::DW_TAG_union_type,
        Type::Record { .. } => gimli::DW_TAG_structure_type,
        Type::Enumeration { .. } => gimli::DW_TAG_enumeration_type,
        Type::Function { .. } => gimli::DW_TAG_subroutine_type,
    }
}

fn base_encoding(encoding: Encoding) -> DwAte {
    match encoding {
        Encoding::Boolean => gimli::DW_ATE_boolean,
        Encoding::Signed => gimli::DW_ATE_signed,
        Encoding::Unsigned => gimli::DW_ATE_unsigned,
        Encoding::SignedChar => gimli::DW_ATE_signed_char,
        Encoding::UnsignedChar => gimli::DW_ATE_unsigned_char,
        Encoding::Float => gimli::DW_ATE_float,
        Encoding::Complex => gimli::DW_ATE_complex_float,
    }
}

impl EntryWriter<'_> {
    /// A reader could not pass over a qualifier that it does not know, so none comes from a later version.
    fn lacks_qualifier(&self, ty: &Type) -> bool {
        match ty {
            Type::Qualified(Qualifier::Restrict, _) => self.options.version < 3,
            Type::Qualified(Qualifier::Atomic, _) => self.options.version < 5,
            _ => false,
        }
    }

    /// The entry of a type, which will be written. There is none for `void`.
    fn type_label(&mut self, ty: Option<TypeId>) -> Option<EntryLabel> {
        let id = ty?;
        if let Some(label) = self.types.labels[id] {
            return Some(label);
        }
        let ty = &self.info.types[id];
        if self.lacks_qualifier(ty) {
            return self.type_label(inner_type(ty));
        }
        self.types.labels[id] = Some(self.tree.new_label());
        self.types.unwritten.push(id);
        self.types.labels[id]
    }

    pub fn type_attribute(&mut self, ty: Option<TypeId>) {
        if let Some(label) = self.type_label(ty) {
            self.tree.reference(gimli::DW_AT_type, label);
        }
    }

    pub fn result_and_prototype(&mut self, function: TypeId) {
        if let Type::Function {
            result, prototyped, ..
        } = self.info.types[function]
        {
            self.type_attribute(result);
            if prototyped {
                self.tree.flag(gimli::DW_AT_prototyped);
            }
        }
    }

    /// In bytes, or 0 if it is not fixed.
    pub fn size_of(&self, mut id: TypeId) -> u64 {
        let mut count = 1u64;
        let size = loop {
            match self.info.types[id] {
                Type::Base { size, .. } | Type::Enumeration { size, .. } => break size,
                Type::Record { size, .. } => break size.unwrap_or(0),
                Type::Pointer(_) => break self.unit.address_size.into(),
                Type::Qualified(_, Some(inner))
                | Type::Alias {
                    ty: Some(inner), ..
                } => id = inner,
                Type::Array {
                    element,
                    length: Length::Fixed(length),
                    ..
                } => {
                    count = count.saturating_mul(length);
                    id = element;
                }
                _ => break 0,
            }
        };
        size.saturating_mul(count)
    }

    /// Writes the types that have been asked for, and all that a debugger's user could name.
    pub fn all_types(&mut self) {
        for (id, ty) in self.info.types.iter_enumerated() {
            let has_names = matches!(
                ty,
                Type::Base { .. }
                    | Type::Alias { .. }
                    | Type::Record { .. }
                    | Type::Enumeration { .. }
            );
            if has_names {
                self.type_label(Some(id));
            }
        }
        while let Some(id) = self.types.unwritten.pop() {
            let ty = &self.info.types[id];
            let parts = TypeParts {
                inner: self.type_label(inner_type(ty)),
                length: None,
            };
            let label = self.types.labels[id].expect("it was asked for");
            self.type_entry(label, ty, parts);
        }
    }

    /// Writes a type for this variable alone, if its own involves an array of variable length.
    pub fn type_with_lengths(&mut self, concrete: &ConcreteVariable) -> Option<EntryLabel> {
        let mut chain = Vec::new();
        let mut rest = Some(concrete.variable.ty);
        while let Some(id) = rest.filter(|&id| self.types.is_variable.get(id) == Some(&true)) {
            let ty = &self.info.types[id];
            if !self.lacks_qualifier(ty) {
                chain.push(ty);
            }
            rest = inner_type(ty);
        }
        if chain.is_empty() {
            return None;
        }
        let mut inner = self.type_label(rest);
        for ty in chain.into_iter().rev() {
            let key = length_id(ty).map(|id| (concrete.node.function, id));
            let variable = key.and_then(|key| self.types.lengths.get(&key).copied());
            let length = variable.map(|variable| {
                self.length_variable(&ConcreteVariable {
                    variable,
                    declared_in: ScopeRef {
                        index: 0,
                        ..concrete.declared_in
                    },
                    ..*concrete
                })
            });
            let label = self.tree.new_label();
            self.type_entry(label, ty, TypeParts { inner, length });
            inner = Some(label);
        }
        inner
    }

    fn type_entry(&mut self, label: EntryLabel, ty: &Type, parts: TypeParts) {
        self.tree.start(tag(ty));
        self.tree.place(label);
        if let Some(inner) = parts.inner {
            self.tree.reference(gimli::DW_AT_type, inner);
        }
        match *ty {
            Type::Base {
                name,
                size,
                encoding,
            } => {
                self.symbol(gimli::DW_AT_name, name);
                self.tree.number(gimli::DW_AT_byte_size, size);
                let encoding = base_encoding(encoding);
                self.tree.number(gimli::DW_AT_encoding, encoding.0.into());
            }
            Type::Pointer(_) => {
                let size = self.unit.address_size;
                self.tree.number(gimli::DW_AT_byte_size, size.into());
            }
            Type::Qualified(..) => {}
            Type::Alias { name, at, .. } => self.declared_as(Some(name), at),
            Type::Array {
                length, is_vector, ..
            } => {
                if is_vector {
                    self.tree.flag(gimli::DW_AT_GNU_vector);
                }
                self.subrange(length, parts.length);
            }
            Type::Record {
                name,
                at,
                size,
                ref members,
                ..
            } => {
                self.declared_as(name, at);
                match size {
                    Some(size) => self.tree.number(gimli::DW_AT_byte_size, size),
                    None => self.tree.flag(gimli::DW_AT_declaration),
                }
                for member in members {
                    self.member(member);
                }
            }
            Type::Enumeration {
                name,
                at,
                underlying,
                size,
                ref values,
            } => {
                self.declared_as(name, at);
                // Only an enumeration that was never defined has no values.
                if values.is_empty() {
                    self.tree.flag(gimli::DW_AT_declaration);
                } else {
                    self.tree.number(gimli::DW_AT_byte_size, size);
                }
                for &(name, value) in values {
                    self.enumerator(name, value, underlying);
                }
            }
            Type::Function { prototyped, .. } => {
                if prototyped {
                    self.tree.flag(gimli::DW_AT_prototyped);
                }
                self.parameter_types(ty);
            }
        }
        self.tree.end();
    }

    pub fn parameter_types(&mut self, function: &Type) {
        if let Type::Function { parameters, .. } = function {
            for &parameter in parameters {
                self.tree.start(gimli::DW_TAG_formal_parameter);
                self.type_attribute(Some(parameter));
                self.tree.end();
            }
        }
        self.further_parameters(function);
    }

    /// The `...` of a variadic function.
    pub fn further_parameters(&mut self, function: &Type) {
        if let Type::Function { variadic: true, .. } = function {
            self.tree.start(gimli::DW_TAG_unspecified_parameters);
            self.tree.end();
        }
    }

    /// The indices of an array.
    fn subrange(&mut self, length: Length, variable: Option<EntryLabel>) {
        self.tree.start(gimli::DW_TAG_subrange_type);
        match (length, variable) {
            (Length::Fixed(0), _) => self.tree.number(gimli::DW_AT_count, 0),
            (Length::Fixed(length), _) => self.tree.number(gimli::DW_AT_upper_bound, length - 1),
            (_, Some(variable)) => self.tree.reference(gimli::DW_AT_count, variable),
            (_, None) => {}
        }
        self.tree.end();
    }

    fn enumerator(&mut self, name: limpide_source::Symbol, value: i64, underlying: TypeId) {
        self.tree.start(gimli::DW_TAG_enumerator);
        self.symbol(gimli::DW_AT_name, name);
        match self.info.types[underlying] {
            Type::Base {
                encoding: Encoding::Signed | Encoding::SignedChar,
                ..
            } => self.tree.signed_number(gimli::DW_AT_const_value, value),
            _ => self.tree.number(gimli::DW_AT_const_value, value as u64),
        }
        self.tree.end();
    }

    fn member(&mut self, member: &Member) {
        self.tree.start(gimli::DW_TAG_member);
        if let Some(name) = member.name {
            self.symbol(gimli::DW_AT_name, name);
        }
        self.type_attribute(Some(member.ty));
        match member.bits {
            Some((lowest, width)) => self.bit_field(member, lowest.into(), width.into()),
            None => self.member_offset(member.offset),
        }
        self.tree.end();
    }

    fn member_offset(&mut self, offset: u64) {
        const ATTRIBUTE: gimli::DwAt = gimli::DW_AT_data_member_location;
        if self.options.version >= 3 {
            return self.tree.number(ATTRIBUTE, offset);
        }
        self.expression.clear();
        self.expression.byte(gimli::DW_OP_plus_uconst.0);
        self.expression.unsigned(offset);
        self.tree.expression(ATTRIBUTE, &self.expression);
    }

    fn bit_field(&mut self, member: &Member, lowest: u64, width: u64) {
        self.tree.number(gimli::DW_AT_bit_size, width);
        let first_bit = member.offset * 8 + lowest;
        if self.options.version >= 5 {
            return self.tree.number(gimli::DW_AT_data_bit_offset, first_bit);
        }
        // Older readers count from the highest bit of a word that holds the field. A packed field may stick out of it.
        let word_size = self.size_of(member.ty);
        let word_offset = member.offset - member.offset % word_size;
        let bits_above = ((word_offset + word_size) * 8) as i64 - (first_bit + width) as i64;
        self.tree.number(gimli::DW_AT_byte_size, word_size);
        self.tree.signed_number(gimli::DW_AT_bit_offset, bits_above);
        self.member_offset(word_offset);
    }
}
