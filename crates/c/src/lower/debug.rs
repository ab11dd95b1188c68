//! Describes types, variables and scopes for a debugger, as their code is lowered.

use super::Lowering;
use super::local::LocalStorage;
use crate::tree::{self, Definition, GlobalId, Linkage, LocalId};
use crate::types::{ArrayLength, EnumId, IntKind, Qualifiers, RecordId, Type, TypeKind};
use limpide_ir::debug::{self, DebugInfo, Encoding, Location, Qualifier, TypeId, Variable};
use limpide_ir::{self as ir, InstId};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Describer {
    info: DebugInfo,
    ids: FxHashMap<Type, TypeId>,
    /// Types that have a number but no description yet. They wait here, since they may refer to each other.
    pending: Vec<(Type, TypeId)>,
    /// The innermost open scope of the latest function.
    scope: Option<u32>,
}

const QUALIFIERS: [(Qualifiers, Qualifier); 4] = [
    (Qualifiers::CONST, Qualifier::Const),
    (Qualifiers::VOLATILE, Qualifier::Volatile),
    (Qualifiers::RESTRICT, Qualifier::Restrict),
    (Qualifiers::ATOMIC, Qualifier::Atomic),
];

impl Describer {
    fn id(&mut self, ty: Type) -> TypeId {
        *self.ids.entry(ty).or_insert_with(|| {
            let id = self.info.types.push(debug::Type::Pointer(None));
            self.pending.push((ty, id));
            id
        })
    }

    fn id_unless_void(&mut self, ty: Type) -> Option<TypeId> {
        (ty != Type::VOID).then(|| self.id(ty))
    }

    fn function(&mut self) -> &mut debug::Function {
        self.info
            .functions
            .last_mut()
            .expect("a function is being described")
    }

    fn add_to_scope(&mut self, variable: Variable) {
        match self.scope {
            Some(scope) => self.function().scopes[scope as usize]
                .variables
                .push(variable),
            None => self.function().parameters.push(variable),
        }
    }
}

impl Lowering<'_> {
    /// The describer, if locals are described. Passes would move them, and an expanded body has no frame of its own.
    #[inline]
    fn local_describer(&mut self) -> Option<&mut Describer> {
        self.describer
            .as_mut()
            .filter(|_| !self.options.optimize && !self.expansions.is_active())
    }

    pub(super) fn describe_function(&mut self, global: ir::GlobalId, function: &tree::Function) {
        let Some(describer) = &mut self.describer else {
            return;
        };
        let name = self.unit[function.global].name;
        let ty = describer.id(function.ty);
        describer.info.functions.push(debug::Function {
            global,
            name,
            ty,
            parameters: Vec::new(),
            scopes: Vec::new(),
        });
        for &parameter in &function.parameters {
            self.describe_local(parameter);
        }
    }

    #[inline]
    pub(super) fn open_described_scope(&mut self) {
        let start = InstId::new(self.code.func.inst_bound());
        let Some(describer) = self.local_describer() else {
            return;
        };
        let parent = describer.scope;
        let scopes = &mut describer.function().scopes;
        scopes.push(debug::Scope {
            parent,
            insts: start..start,
            variables: Vec::new(),
        });
        describer.scope = Some(scopes.len() as u32 - 1);
    }

    #[inline]
    pub(super) fn close_described_scope(&mut self) {
        let end = InstId::new(self.code.func.inst_bound());
        let Some(describer) = self.local_describer() else {
            return;
        };
        let index = describer.scope.expect("a scope is open") as usize;
        let scope = &mut describer.function().scopes[index];
        scope.insts.end = end;
        describer.scope = scope.parent;
    }

    pub(super) fn describe_local(&mut self, id: LocalId) {
        let local = &self.unit[id];
        let Some(name) = local.name.filter(|_| self.local_describer().is_some()) else {
            return;
        };
        if matches!(self.storage[id], LocalStorage::Unassigned) && !self.types.is_vla(local.ty) {
            self.local_place(id);
        }
        let location = match self.storage[id] {
            LocalStorage::Slot(slot) => Location::Slot(slot),
            LocalStorage::ViaSlot(slot) => Location::Indirect(slot),
            _ => return,
        };
        if let Some(describer) = &mut self.describer {
            let ty = describer.id(local.ty);
            describer.add_to_scope(Variable {
                name,
                at: local.at,
                ty,
                location,
            });
        }
    }

    pub(super) fn describe_static(&mut self, id: GlobalId) {
        if self.local_describer().is_none() {
            return;
        }
        let global = &self.unit[id];
        let location = Location::Global(self.symbols.reference(id).id);
        if let Some(describer) = &mut self.describer {
            let ty = describer.id(global.ty);
            describer.add_to_scope(Variable {
                name: global.name,
                at: global.at,
                ty,
                location,
            });
        }
    }

    pub(super) fn finish_description(&mut self) {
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
                    name: global.name,
                    at: global.at,
                    ty,
                    location,
                });
            }
        }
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
                let length = if let ArrayLength::Fixed(length) = length {
                    Some(length)
                } else {
                    None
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
                    length: Some(lanes.into()),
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
