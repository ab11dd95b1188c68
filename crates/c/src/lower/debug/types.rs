//! Describes types for a debugger.

use super::{Describer, variable_id};
use crate::lower::Lowering;
use crate::tree::{Entity, ExprKind};
use crate::types::{ArrayLength, EnumId, IntKind, Qualifiers, RecordId, Type, TypeKind};
use index_vec::index_vec;
use limpide_ir::debug::{self, Encoding, Length, Qualifier, TypeId};
use limpide_source::Loc;

const QUALIFIERS: [(Qualifiers, Qualifier); 4] = [
    (Qualifiers::CONST, Qualifier::Const),
    (Qualifiers::VOLATILE, Qualifier::Volatile),
    (Qualifiers::RESTRICT, Qualifier::Restrict),
    (Qualifiers::ATOMIC, Qualifier::Atomic),
];

impl Describer {
    pub(super) fn id(&mut self, ty: Type) -> TypeId {
        *self.ids.entry(ty).or_insert_with(|| {
            let id = self.info.types.push(debug::Type::Pointer(None));
            self.pending.push((ty, id));
            id
        })
    }

    fn id_unless_void(&mut self, ty: Type) -> Option<TypeId> {
        (ty != Type::VOID).then(|| self.id(ty))
    }
}

impl Lowering<'_> {
    /// Describes the types that have a number, and those that the program names in other ways.
    pub(super) fn describe_types(&mut self, describer: &mut Describer) {
        self.number_types_of_expressions(describer);
        if self.options.describes_unused_types {
            for binding in &self.unit.bindings {
                if let Entity::Typedef(ty) | Entity::Tag(ty) = binding.entity {
                    describer.id_unless_void(ty);
                }
            }
        }
        while let Some((ty, id)) = describer.pending.pop() {
            describer.info.types[id] = self.description(describer, ty);
        }
        for binding in &self.unit.bindings {
            if let Entity::Typedef(ty) = binding.entity
                && let Some(&id) = describer.ids.get(&ty.unqualified())
                && let debug::Type::Alias { at, .. } = &mut describer.info.types[id]
            {
                *at = binding.at;
            }
        }
    }

    /// Whoever debugs an expression may want to repeat its casts, and to print its enumerators.
    fn number_types_of_expressions(&self, describer: &mut Describer) {
        let mut is_used =
            index_vec![self.options.describes_unused_types; self.unit.enumerators.len()];
        for expr in &self.unit.exprs {
            match expr.kind {
                ExprKind::Cast(_) => _ = describer.id_unless_void(expr.ty),
                ExprKind::Enumerator(id) => is_used[id] = true,
                _ => {}
            }
        }
        for ty in self.types.all_enumerations() {
            if let TypeKind::Enum(id) = self.types.kind(ty)
                && self.types.enums[id]
                    .enumerators
                    .iter()
                    .any(|&id| is_used[id])
            {
                describer.id(ty);
            }
        }
    }

    fn description(&mut self, describer: &mut Describer, ty: Type) -> debug::Type {
        let types = self.types;
        let qualifier = QUALIFIERS
            .iter()
            .find(|(flag, _)| ty.qualifiers().contains(*flag));
        if let Some(&(flag, qualifier)) = qualifier.filter(|_| !types.is_array(ty)) {
            return debug::Type::Qualified(qualifier, describer.id_unless_void(ty.without(flag)));
        }
        if let Some((name, meant)) = types.alias(ty) {
            return debug::Type::Alias {
                name,
                at: Loc::NONE,
                ty: describer.id_unless_void(meant),
            };
        }
        let encoding = match types.kind(ty) {
            TypeKind::Pointer(pointee) => {
                return debug::Type::Pointer(describer.id_unless_void(pointee));
            }
            TypeKind::NullPtr | TypeKind::Void | TypeKind::Error => {
                return debug::Type::Pointer(None);
            }
            TypeKind::Array(element, length) => {
                let length = match length {
                    ArrayLength::Fixed(length) => Length::Fixed(length),
                    ArrayLength::Variable(local) => Length::Variable(variable_id(local)),
                    ArrayLength::Unknown | ArrayLength::Unspecified => Length::Unknown,
                };
                return debug::Type::Array {
                    element: describer.id(element.with(ty.qualifiers())),
                    length,
                    is_vector: false,
                };
            }
            TypeKind::Vector(lane, lanes) => {
                return debug::Type::Array {
                    element: describer.id(lane),
                    length: Length::Fixed(lanes.into()),
                    is_vector: true,
                };
            }
            TypeKind::Function(signature) => {
                return debug::Type::Function {
                    result: describer.id_unless_void(signature.result),
                    parameters: types
                        .parameters(signature)
                        .iter()
                        .map(|&parameter| describer.id(parameter))
                        .collect(),
                    variadic: signature.variadic,
                    prototyped: signature.prototyped,
                };
            }
            TypeKind::Record(record) => return self.record_description(describer, record),
            TypeKind::Enum(enumeration) => return self.enum_description(describer, enumeration),
            TypeKind::Float(_) => Encoding::Float,
            TypeKind::Complex(_) => Encoding::Complex,
            TypeKind::Int(IntKind::Bool) => Encoding::Boolean,
            TypeKind::Int(IntKind::Char | IntKind::SChar | IntKind::UChar) => {
                if types.is_signed(ty) {
                    Encoding::SignedChar
                } else {
                    Encoding::UnsignedChar
                }
            }
            TypeKind::Int(_) | TypeKind::BitInt(_) | TypeKind::HugeInt(_) => {
                if types.is_signed(ty) {
                    Encoding::Signed
                } else {
                    Encoding::Unsigned
                }
            }
        };
        let names = &mut self.symbols.module.names;
        let mut name = types.display(ty, names);
        // cgo knows these types by the names that gcc and Clang give them.
        if encoding == Encoding::Complex {
            name = name.replace("_Complex", "complex");
        }
        debug::Type::Base {
            name: names.intern(name),
            size: types.size_of(ty),
            encoding,
        }
    }

    fn record_description(&self, describer: &mut Describer, record: RecordId) -> debug::Type {
        let record = &self.types.records[record];
        let fields = self
            .types
            .fields_of(record)
            .iter()
            .filter(|field| field.name.is_some() || field.bits.is_none())
            .filter(|field| field.variable_base.is_none());
        let members = fields.map(|field| debug::Member {
            name: field.name,
            ty: describer.id(field.ty),
            offset: field.offset,
            bits: field.bits.map(|bits| (bits.shift, bits.width)),
        });
        let size = record.complete.then_some(record.size);
        debug::Type::Record {
            name: record.tag,
            at: record.at,
            is_union: record.is_union,
            size,
            members: members.collect(),
        }
    }

    fn enum_description(&self, describer: &mut Describer, enumeration: EnumId) -> debug::Type {
        let enumeration = &self.types.enums[enumeration];
        let underlying = Type::int(enumeration.underlying);
        debug::Type::Enumeration {
            name: enumeration.tag,
            at: enumeration.at,
            underlying: describer.id(underlying),
            size: self.types.size_of(underlying),
            values: enumeration
                .enumerators
                .iter()
                .map(|&id| (self.unit[id].name, self.unit[id].value as i64))
                .collect(),
        }
    }
}
