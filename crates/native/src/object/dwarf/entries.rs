//! The entries for functions, scopes and variables.

use super::{Addresses, LineTable};
use crate::code::{self, FunctionCode, Mark};
use crate::object::CompiledUnit;
use crate::object::fragment::Anchor;
use crate::object::sections::Sections;
use gimli::write::{AttributeValue, DwarfUnit, Expression, UnitEntryId};
use gimli::{DwAt, DwTag, Register};
use index_vec::IndexVec;
use limpide_ir::debug::{self, DebugInfo, Location, TypeId, Variable};
use limpide_ir::{GlobalId, GlobalKind, InstId, Linkage, Slot};
use limpide_source::{Loc, Symbol};
use rustc_hash::FxHashMap;
use std::ops::Range;

pub(super) struct EntryWriter<'a> {
    pub unit: &'a CompiledUnit<'a>,
    pub dwarf: &'a mut DwarfUnit,
    pub types: IndexVec<TypeId, UnitEntryId>,
    sections: &'a Sections,
    lines: &'a mut LineTable,
    addresses: &'a mut Addresses,
}

impl<'a> EntryWriter<'a> {
    pub fn new(
        unit: &'a CompiledUnit<'a>,
        sections: &'a Sections,
        dwarf: &'a mut DwarfUnit,
        lines: &'a mut LineTable,
        addresses: &'a mut Addresses,
    ) -> EntryWriter<'a> {
        EntryWriter {
            unit,
            dwarf,
            types: IndexVec::new(),
            sections,
            lines,
            addresses,
        }
    }

    pub fn add_all(mut self, functions: &[&FunctionCode]) {
        // Without the front end's description, a function has just its name and its addresses.
        let Some(info) = &self.unit.module.debug else {
            for code in functions {
                self.function(code, None);
            }
            return;
        };
        self.add_types(info);
        let root = self.dwarf.unit.root();
        for variable in &info.variables {
            self.variable(root, gimli::DW_TAG_variable, variable, None);
        }
        let described: FxHashMap<GlobalId, &debug::Function> = info
            .functions
            .iter()
            .map(|function| (function.global, function))
            .collect();
        for code in functions {
            let function = described.get(&code.global).copied();
            let entry = self.function(code, function.map(|function| function.name));
            if let Some(function) = function {
                self.signature(entry, code, function, info);
                self.scopes(entry, code, function);
            }
        }
    }

    pub fn add(&mut self, parent: UnitEntryId, tag: DwTag) -> UnitEntryId {
        self.dwarf.unit.add(parent, tag)
    }

    pub fn set(&mut self, entry: UnitEntryId, attribute: DwAt, value: AttributeValue) {
        self.dwarf.unit.get_mut(entry).set(attribute, value);
    }

    pub fn set_flag(&mut self, entry: UnitEntryId, attribute: DwAt, holds: bool) {
        if holds {
            self.set(entry, attribute, AttributeValue::FlagPresent);
        }
    }

    pub fn set_text(&mut self, entry: UnitEntryId, attribute: DwAt, text: Option<Symbol>) {
        if let Some(text) = text {
            let text = self.dwarf.strings.add(self.unit.module.names.bytes(text));
            self.set(entry, attribute, AttributeValue::StringRef(text));
        }
    }

    pub fn set_type(&mut self, entry: UnitEntryId, ty: Option<TypeId>) {
        if let Some(ty) = ty {
            self.set(
                entry,
                gimli::DW_AT_type,
                AttributeValue::UnitRef(self.types[ty]),
            );
        }
    }

    pub fn set_declaration(&mut self, entry: UnitEntryId, name: Option<Symbol>, at: Loc) {
        self.set_text(entry, gimli::DW_AT_name, name);
        if let Some(position) = self.unit.sources.position(at) {
            let file = self.lines.attribute(self.unit, position.file);
            self.set(entry, gimli::DW_AT_decl_file, file);
            self.set(
                entry,
                gimli::DW_AT_decl_line,
                AttributeValue::Udata(position.line.into()),
            );
        }
    }

    fn set_range(&mut self, entry: UnitEntryId, function: GlobalId, offsets: Range<u32>) {
        let start = self.addresses.of(Anchor::Code(function, offsets.start));
        let end = self.addresses.of(Anchor::Code(function, offsets.end));
        self.set(entry, gimli::DW_AT_low_pc, AttributeValue::Address(start));
        self.set(entry, gimli::DW_AT_high_pc, AttributeValue::Address(end));
    }

    fn set_linkage(&mut self, entry: UnitEntryId, global: GlobalId) {
        let is_external = self.unit.module.globals[global].linkage != Linkage::Internal;
        self.set_flag(entry, gimli::DW_AT_external, is_external);
    }

    /// The name in the source may differ from that of the symbol.
    fn function(&mut self, code: &FunctionCode, source_name: Option<Symbol>) -> UnitEntryId {
        let global = &self.unit.module.globals[code.global];
        let entry = self.add(self.dwarf.unit.root(), gimli::DW_TAG_subprogram);
        let name = source_name.or(global.name);
        self.set_declaration(entry, name, global.at);
        if global.name != name {
            self.set_text(entry, gimli::DW_AT_linkage_name, global.name);
        }
        self.set_linkage(entry, code.global);
        self.set_range(entry, code.global, 0..code.end());
        entry
    }

    fn signature(
        &mut self,
        entry: UnitEntryId,
        code: &FunctionCode,
        function: &debug::Function,
        info: &DebugInfo,
    ) {
        let debug::Type::Function {
            result,
            ref parameters,
            variadic,
            prototyped,
        } = info.types[function.ty]
        else {
            return;
        };
        self.set_type(entry, result);
        self.set_flag(entry, gimli::DW_AT_prototyped, prototyped);
        for parameter in &function.parameters {
            self.variable(entry, gimli::DW_TAG_formal_parameter, parameter, Some(code));
        }
        // Optimized code has no places for its parameters, but a debugger needs their types to call it.
        if function.parameters.is_empty() {
            self.add_parameter_types(entry, parameters);
        }
        if variadic {
            self.add(entry, gimli::DW_TAG_unspecified_parameters);
        }
    }

    fn scopes(
        &mut self,
        function_entry: UnitEntryId,
        code: &FunctionCode,
        function: &debug::Function,
    ) {
        let mut starts: Vec<(InstId, u32)> = Vec::new();
        for &(offset, mark) in &code.marks {
            if let Mark::Inst(inst) = mark {
                starts.push((inst, offset));
            }
        }
        // An instruction without code of its own starts where the next one does.
        let offset_of = |wanted| {
            let index = starts.partition_point(|&(inst, _)| inst < wanted);
            starts.get(index).map_or(code.end(), |&(_, offset)| offset)
        };
        let mut scope_entries: Vec<UnitEntryId> = Vec::with_capacity(function.scopes.len());
        for scope in &function.scopes {
            let mut entry = match scope.parent {
                Some(parent) => scope_entries[parent as usize],
                None => function_entry,
            };
            if scope.parent.is_some() && !scope.variables.is_empty() && !starts.is_empty() {
                entry = self.add(entry, gimli::DW_TAG_lexical_block);
                let offsets = offset_of(scope.insts.start)..offset_of(scope.insts.end);
                self.set_range(entry, code.global, offsets);
            }
            for variable in &scope.variables {
                self.variable(entry, gimli::DW_TAG_variable, variable, Some(code));
            }
            scope_entries.push(entry);
        }
    }

    fn variable(
        &mut self,
        parent: UnitEntryId,
        tag: DwTag,
        variable: &Variable,
        code: Option<&FunctionCode>,
    ) {
        let entry = self.add(parent, tag);
        self.set_declaration(entry, variable.name, variable.at);
        self.set_type(entry, Some(variable.ty));
        let location = match variable.location {
            Location::Slot(slot) => self.slot_address(code, slot),
            Location::Indirect(slot) => self.slot_address(code, slot).map(|mut pointer| {
                pointer.op_deref();
                pointer
            }),
            Location::Tracked => None,
            Location::Global(global) => {
                self.set_linkage(entry, global);
                self.global_address(global)
            }
        };
        if let Some(location) = location {
            self.set(
                entry,
                gimli::DW_AT_location,
                AttributeValue::Exprloc(location),
            );
        }
    }

    /// Only unoptimized code says where its slots are.
    fn slot_address(&self, code: Option<&FunctionCode>, slot: Slot) -> Option<Expression> {
        let &(base, offset) = code?.slots.get(slot.index())?;
        let base = Register((self.unit.machine.dwarf_register)(base));
        let mut address = Expression::new();
        address.op_breg(base, offset.into());
        Some(address)
    }

    fn global_address(&mut self, id: GlobalId) -> Option<Expression> {
        let global = &self.unit.module.globals[id];
        let is_defined = self.sections.of_global[id].is_some() || global.linkage == Linkage::Common;
        let is_thread_local = global.kind == GlobalKind::ThreadLocal;
        let is_out_of_reach = is_thread_local && self.unit.machine.thread_offset64.is_none();
        if !is_defined || is_out_of_reach {
            return None;
        }
        let anchor = Anchor::Symbol(code::CodeSymbol::Global(id));
        let mut address = Expression::new();
        if is_thread_local {
            address.op_addr(self.addresses.of_thread_local(anchor));
            address.op(gimli::DW_OP_GNU_push_tls_address);
        } else {
            address.op_addr(self.addresses.of(anchor));
        }
        Some(address)
    }
}
