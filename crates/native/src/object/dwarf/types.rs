//! The entries for types.

use super::entries::EntryWriter;
use gimli::write::{AttributeValue, UnitEntryId};
use gimli::{DwAte, DwTag};
use limpide_ir::debug::{DebugInfo, Encoding, Member, Qualifier, Type, TypeId};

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
        Type::Record {
            is_union: false, ..
        } => gimli::DW_TAG_structure_type,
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
    /// Types refer to each other in any order, so all entries are made before any is filled in.
    pub fn add_types(&mut self, info: &DebugInfo) {
        let root = self.dwarf.unit.root();
        for ty in &info.types {
            let entry = self.add(root, tag(ty));
            self.types.push(entry);
        }
        for (id, ty) in info.types.iter_enumerated() {
            self.fill_type(self.types[id], ty);
        }
    }

    fn fill_type(&mut self, entry: UnitEntryId, ty: &Type) {
        match *ty {
            Type::Base {
                name,
                size,
                encoding,
            } => {
                self.set_text(entry, gimli::DW_AT_name, Some(name));
                self.set(entry, gimli::DW_AT_byte_size, AttributeValue::Udata(size));
                self.set(
                    entry,
                    gimli::DW_AT_encoding,
                    AttributeValue::Encoding(base_encoding(encoding)),
                );
            }
            Type::Pointer(target) => {
                self.set(entry, gimli::DW_AT_byte_size, AttributeValue::Udata(8));
                self.set_type(entry, target);
            }
            Type::Qualified(_, ty) => self.set_type(entry, ty),
            Type::Alias { name, ty } => {
                self.set_text(entry, gimli::DW_AT_name, Some(name));
                self.set_type(entry, ty);
            }
            Type::Array {
                element,
                length,
                is_vector,
            } => {
                self.set_type(entry, Some(element));
                self.set_flag(entry, gimli::DW_AT_GNU_vector, is_vector);
                let range = self.add(entry, gimli::DW_TAG_subrange_type);
                if let Some(length) = length.fixed() {
                    self.set(
                        range,
                        gimli::DW_AT_upper_bound,
                        AttributeValue::Sdata(length as i64 - 1),
                    );
                }
            }
            Type::Record {
                name,
                at,
                size,
                ref members,
                ..
            } => {
                self.set_declaration(entry, name, at);
                match size {
                    Some(size) => {
                        self.set(entry, gimli::DW_AT_byte_size, AttributeValue::Udata(size))
                    }
                    None => self.set(entry, gimli::DW_AT_declaration, AttributeValue::FlagPresent),
                }
                for member in members {
                    self.member(entry, member);
                }
            }
            Type::Enumeration {
                name,
                at,
                underlying,
                size,
                ref values,
            } => {
                self.set_declaration(entry, name, at);
                self.set_type(entry, Some(underlying));
                self.set(entry, gimli::DW_AT_byte_size, AttributeValue::Udata(size));
                for &(name, value) in values {
                    let enumerator = self.add(entry, gimli::DW_TAG_enumerator);
                    self.set_text(enumerator, gimli::DW_AT_name, Some(name));
                    self.set(
                        enumerator,
                        gimli::DW_AT_const_value,
                        AttributeValue::Sdata(value),
                    );
                }
            }
            Type::Function {
                result,
                ref parameters,
                variadic,
                prototyped,
            } => {
                self.set_type(entry, result);
                self.set_flag(entry, gimli::DW_AT_prototyped, prototyped);
                self.add_parameter_types(entry, parameters);
                if variadic {
                    self.add(entry, gimli::DW_TAG_unspecified_parameters);
                }
            }
        }
    }

    fn member(&mut self, record: UnitEntryId, member: &Member) {
        let entry = self.add(record, gimli::DW_TAG_member);
        self.set_text(entry, gimli::DW_AT_name, member.name);
        self.set_type(entry, Some(member.ty));
        match member.bits {
            Some((lowest, width)) => {
                self.set(
                    entry,
                    gimli::DW_AT_bit_size,
                    AttributeValue::Udata(width.into()),
                );
                self.set(
                    entry,
                    gimli::DW_AT_data_bit_offset,
                    AttributeValue::Udata(member.offset * 8 + u64::from(lowest)),
                );
            }
            None => self.set(
                entry,
                gimli::DW_AT_data_member_location,
                AttributeValue::Udata(member.offset),
            ),
        }
    }

    pub fn add_parameter_types(&mut self, function: UnitEntryId, parameters: &[TypeId]) {
        for &ty in parameters {
            let parameter = self.add(function, gimli::DW_TAG_formal_parameter);
            self.set_type(parameter, Some(ty));
        }
    }
}
