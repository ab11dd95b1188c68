//! Describes types and global variables for a debugger.

use super::{Describer, variable_id};
use crate::lower::Lowering;
use crate::tree::{Definition, Linkage};
use crate::types::{ArrayLength, EnumId, IntKind, Qualifiers, RecordId, Type, TypeKind};
use limpide_ir::debug::{self, Encoding, Length, Location, Qualifier, TypeId, Variable};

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
    pub(in crate::lower) fn finish_description(&mut self) {
        let Some(mut describer) = self.describer.take() else {
            return;
        };
        for (global, reference) in self.unit.globals.iter().zip(&self.symbols.references) {
            if let Some(reference) = reference
                && global.linkage != Linkage::None
                && matches!(global.definition, Definition::Zero | Definition::Data(_))
            {
                let ty = describer.id(global.ty);
                let location = Location::Global(reference.id);
                describer.info.variables.push(Variable {
                    name: Some(global.name),
                    at: global.at,
                    ty,
                    id: None,
                    location,
                });
            }
        }
        self.add_static_locals(&mut describer);
        while let Some((ty, id)) = describer.pending.pop() {
            describer.info.types[id] = self.description(&mut describer, ty);
        }
        self.symbols.module.debug = Some(Box::new(describer.info));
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
            TypeKind::Int(_) | TypeKind::BitInt(_) => {
                if types.is_signed(ty) {
                    Encoding::Signed
                } else {
                    Encoding::Unsigned
                }
            }
        };
        let names = &mut self.symbols.module.names;
        debug::Type::Base {
            name: names.intern(types.display(ty, names)),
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
            .filter(|field| field.name.is_some() || field.bits.is_none());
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
