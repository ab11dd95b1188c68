//! The entries for functions, scopes and variables.

use super::{Files, address_in};
use crate::code::{FunctionCode, Mark};
use crate::object::{SectionId, Unit};
use gimli::write::{AttributeValue as Value, DwarfUnit, Expression, UnitEntryId as Entry};
use gimli::{DwAt, DwTag, Register};
use index_vec::IndexVec;
use limpide_ir::debug::{self, Location, TypeId, Variable};
use limpide_ir::{GlobalId, GlobalKind, InstId, Linkage};
use limpide_source::{Loc, Symbol};
use rustc_hash::FxHashMap;

pub(super) struct Entries<'a> {
    pub unit: &'a Unit<'a>,
    pub dwarf: &'a mut DwarfUnit,
    pub types: IndexVec<TypeId, Entry>,
    files: &'a mut Files,
    placed: &'a IndexVec<GlobalId, Option<SectionId>>,
}

impl<'a> Entries<'a> {
    pub fn new(
        unit: &'a Unit<'a>,
        dwarf: &'a mut DwarfUnit,
        files: &'a mut Files,
        placed: &'a IndexVec<GlobalId, Option<SectionId>>,
    ) -> Entries<'a> {
        Entries {
            unit,
            dwarf,
            types: IndexVec::new(),
            files,
            placed,
        }
    }

    pub fn add_all(mut self, functions: &[&FunctionCode]) {
        let (root, mut described) = (self.dwarf.unit.root(), FxHashMap::default());
        if let Some(info) = &self.unit.module.debug {
            self.add_types(info);
            info.variables
                .iter()
                .for_each(|variable| self.variable(root, gimli::DW_TAG_variable, variable, None));
            described.extend(
                info.functions
                    .iter()
                    .map(|function| (function.global, (function, &info.types[function.ty]))),
            );
        }
        for code in functions {
            self.function(code, described.get(&code.global).copied());
        }
    }

    pub fn add(&mut self, parent: Entry, tag: DwTag) -> Entry {
        self.dwarf.unit.add(parent, tag)
    }

    pub fn set(&mut self, entry: Entry, attribute: DwAt, value: Value) {
        self.dwarf.unit.get_mut(entry).set(attribute, value);
    }

    pub fn set_flag(&mut self, entry: Entry, attribute: DwAt, holds: bool) {
        if holds {
            self.set(entry, attribute, Value::FlagPresent);
        }
    }

    pub fn set_text(&mut self, entry: Entry, attribute: DwAt, text: Option<Symbol>) {
        if let Some(text) = text {
            let text = self.dwarf.strings.add(self.unit.module.names.bytes(text));
            self.set(entry, attribute, Value::StringRef(text));
        }
    }

    pub fn set_type(&mut self, entry: Entry, ty: Option<TypeId>) {
        if let Some(ty) = ty {
            self.set(entry, gimli::DW_AT_type, Value::UnitRef(self.types[ty]));
        }
    }

    pub fn set_declaration(&mut self, entry: Entry, name: Option<Symbol>, at: Loc) {
        self.set_text(entry, gimli::DW_AT_name, name);
        if let Some(position) = self.unit.sources.position(at) {
            let file = self.files.attribute(self.unit, position.file);
            self.set(entry, gimli::DW_AT_decl_file, file);
            self.set(
                entry,
                gimli::DW_AT_decl_line,
                Value::Udata(position.line.into()),
            );
        }
    }

    fn set_range(&mut self, entry: Entry, function: GlobalId, start: u32, end: u32) {
        self.set(
            entry,
            gimli::DW_AT_low_pc,
            Value::Address(address_in(function, start)),
        );
        self.set(
            entry,
            gimli::DW_AT_high_pc,
            Value::Address(address_in(function, end)),
        );
    }

    fn function(
        &mut self,
        code: &FunctionCode,
        described: Option<(&debug::Function, &debug::Type)>,
    ) {
        let global = &self.unit.module.globals[code.global];
        let entry = self.add(self.dwarf.unit.root(), gimli::DW_TAG_subprogram);
        let name = described.map(|(function, _)| function.name).or(global.name);
        self.set_declaration(entry, name, global.at);
        self.set_text(
            entry,
            gimli::DW_AT_linkage_name,
            global.name.filter(|_| global.name != name),
        );
        self.set_flag(
            entry,
            gimli::DW_AT_external,
            global.linkage != Linkage::Internal,
        );
        self.set_range(entry, code.global, 0, code.pool_start);
        let Some((
            function,
            &debug::Type::Function {
                result,
                ref parameters,
                variadic,
                prototyped,
            },
        )) = described
        else {
            return;
        };
        self.set_type(entry, result);
        self.set_flag(entry, gimli::DW_AT_prototyped, prototyped);
        for parameter in &function.parameters {
            self.variable(entry, gimli::DW_TAG_formal_parameter, parameter, Some(code));
        }
        // Optimized code has no places for its parameters, but a debugger needs their types to call it.
        let unplaced = if function.parameters.is_empty() {
            &parameters[..]
        } else {
            &[]
        };
        self.add_parameter_types(entry, unplaced, variadic);

        let starts: Vec<(InstId, u32)> = (code.marks.iter())
            .filter_map(|&(offset, mark)| {
                if let Mark::Inst(id) = mark {
                    Some((id, offset))
                } else {
                    None
                }
            })
            .collect();
        let offset_of = |id| {
            starts
                .get(starts.partition_point(|start| start.0 < id))
                .map_or(code.pool_start, |start| start.1)
        };
        let mut scopes = Vec::<Entry>::with_capacity(function.scopes.len());
        for scope in &function.scopes {
            let mut own = scope.parent.map_or(entry, |parent| scopes[parent as usize]);
            if scope.parent.is_some() && !scope.variables.is_empty() && !starts.is_empty() {
                own = self.add(own, gimli::DW_TAG_lexical_block);
                self.set_range(
                    own,
                    code.global,
                    offset_of(scope.insts.start),
                    offset_of(scope.insts.end),
                );
            }
            scope.variables.iter().for_each(|variable| {
                self.variable(own, gimli::DW_TAG_variable, variable, Some(code))
            });
            scopes.push(own);
        }
    }

    fn variable(
        &mut self,
        parent: Entry,
        tag: DwTag,
        variable: &Variable,
        code: Option<&FunctionCode>,
    ) {
        let entry = self.add(parent, tag);
        self.set_declaration(entry, Some(variable.name), variable.at);
        self.set_type(entry, Some(variable.ty));
        let mut location = Expression::new();
        match variable.location {
            Location::Slot(slot) | Location::Indirect(slot) => {
                let Some(&(base, offset)) = code.and_then(|code| code.slots.get(slot.index()))
                else {
                    return;
                };
                location.op_breg(
                    Register((self.unit.machine.dwarf_register)(base)),
                    offset.into(),
                );
                if variable.location == Location::Indirect(slot) {
                    location.op_deref();
                }
            }
            Location::Global(id) => {
                let global = &self.unit.module.globals[id];
                self.set_flag(
                    entry,
                    gimli::DW_AT_external,
                    global.linkage != Linkage::Internal,
                );
                let is_out_of_reach = global.kind == GlobalKind::ThreadLocal
                    && self.unit.machine.thread_offset64.is_none();
                if is_out_of_reach || self.placed[id].is_none() && global.linkage != Linkage::Common
                {
                    return;
                }
                location.op_addr(address_in(id, 0));
                if global.kind == GlobalKind::ThreadLocal {
                    location.op(gimli::DW_OP_GNU_push_tls_address);
                }
            }
        }
        self.set(entry, gimli::DW_AT_location, Value::Exprloc(location));
    }
}
