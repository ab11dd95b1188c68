//! The entries for variables and parameters, with their locations.

use crate::entries::EntryWriter;
use crate::expression::ExpressionWriter;
use crate::lists::has_addresses;
use crate::scopes::{FunctionScopes, ScopeWithCode};
use crate::section::DebugSection;
use crate::tree::EntryLabel;
use gimli::DwTag;
use limpide_ir::debug::code::{CodePoint, LocationEntry};
use limpide_ir::debug::{Location, ScopeRef, Variable, VariableId, VariableRef};
use limpide_ir::{Definition, GlobalId, Slot};

/// A variable in one copy of its function's code.
#[derive(Clone, Copy)]
pub struct ConcreteVariable<'s> {
    pub tag: DwTag,
    pub variable: &'s Variable,
    /// Its entry in the abstract instance, if there is one.
    pub origin: Option<EntryLabel>,
    pub declared_in: ScopeRef,
    pub tree: &'s FunctionScopes<'s>,
    /// The scope in which a debugger can ask for it.
    pub node: &'s ScopeWithCode,
}

impl<'s> ConcreteVariable<'s> {
    fn reference(&self) -> Option<VariableRef> {
        Some(variable_in(self.declared_in, self.variable.id?))
    }

    /// Where optimized code keeps it.
    fn entries(&self) -> &'s [LocationEntry] {
        let debug = self.tree.code.debug;
        let wanted = self.reference();
        let variables = &debug.variables;
        match variables.binary_search_by_key(&wanted, |known| Some(known.variable)) {
            Ok(index) => &debug.entries[variables[index].entries.range()],
            Err(_) => &[],
        }
    }

    /// Whether a debugger can ask for the variable while the entry holds.
    fn is_visible_during(&self, entry: &LocationEntry) -> bool {
        let ranges = &self.node.ranges;
        let passed = ranges.partition_point(|range| range.end <= entry.start.offset);
        let next = ranges.get(passed);
        next.is_some_and(|range| start_of(range.start) < entry.end)
    }

    fn is_always(&self, entry: &LocationEntry) -> bool {
        let ranges = &self.node.ranges;
        entry.start <= start_of(ranges[0].start) && entry.end.offset >= ranges[ranges.len() - 1].end
    }
}

pub fn variable_in(scope: ScopeRef, id: VariableId) -> VariableRef {
    VariableRef {
        instance: scope.instance,
        id,
        scope: scope.index,
    }
}

pub fn start_of(offset: u32) -> CodePoint {
    CodePoint {
        offset,
        is_inside: false,
    }
}

impl<'a> EntryWriter<'a> {
    /// A variable outside any function, or in an abstract instance.
    pub fn variable_without_code(
        &mut self,
        tag: DwTag,
        variable: &Variable,
        label: Option<EntryLabel>,
    ) {
        if is_array_length(tag, variable) {
            return;
        }
        self.tree.start(tag);
        if let Some(label) = label {
            self.tree.place(label);
        }
        self.declared_as(variable.name, variable.at);
        self.type_attribute(Some(variable.ty));
        match variable.location {
            Location::Global(global) => self.static_location(variable, global),
            Location::Constant { global, bits } => self.constant(variable, global, bits),
            Location::Slot(_) | Location::Indirect(_) | Location::Tracked => {}
        }
        self.tree.end();
    }

    fn constant(&mut self, variable: &Variable, global: Option<GlobalId>, bits: u64) {
        if let Some(global) = global.filter(|&global| (self.unit.address_of)(global).is_some()) {
            return self.static_location(variable, global);
        }
        let size = self.size_of(variable.ty) as usize;
        self.tree
            .block(gimli::DW_AT_const_value, &bits.to_le_bytes()[..size]);
    }

    fn static_location(&mut self, variable: &Variable, global: GlobalId) {
        self.visibility(global);
        if let Definition::Elsewhere(_) = self.unit.module.globals[global].definition {
            self.linkage_name(global, variable.name);
            return self.tree.flag(gimli::DW_AT_declaration);
        }
        if self.start_expression().address_of_variable(global).is_ok() {
            self.tree
                .expression(gimli::DW_AT_location, &self.expression);
        }
    }

    pub fn concrete_variable(&mut self, concrete: &ConcreteVariable) {
        let variable = concrete.variable;
        if is_array_length(concrete.tag, variable) {
            return;
        }
        if let Location::Global(_) | Location::Constant { .. } = variable.location {
            // All copies of the code share a static variable, so the abstract instance says all.
            if concrete.origin.is_none() {
                self.variable_without_code(concrete.tag, variable, None);
            }
            return;
        }
        let own_type = self.type_with_lengths(concrete);
        self.tree.start(concrete.tag);
        if let Some(reference) = concrete.reference()
            && let Some(&label) = concrete.tree.pointees.get(&reference)
        {
            self.tree.place(label);
        }
        match concrete.origin {
            Some(origin) => self.tree.reference(gimli::DW_AT_abstract_origin, origin),
            None => self.declared_as(variable.name, variable.at),
        }
        match own_type {
            Some(ty) => self.tree.reference(gimli::DW_AT_type, ty),
            None if concrete.origin.is_none() => self.type_attribute(Some(variable.ty)),
            None => {}
        }
        self.location(concrete);
        self.tree.end();
    }

    /// Writes an entry for the hidden variable that holds the length of an array.
    pub fn length_variable(&mut self, concrete: &ConcreteVariable) -> EntryLabel {
        let label = self.tree.new_label();
        self.tree.start(gimli::DW_TAG_variable);
        self.tree.place(label);
        self.tree.flag(gimli::DW_AT_artificial);
        self.type_attribute(Some(concrete.variable.ty));
        match concrete.variable.location {
            // gdb would take a lone expression for the address of the length, even if it names a register.
            Location::Tracked => self.location_list(concrete, concrete.entries()),
            _ => self.location(concrete),
        }
        self.tree.end();
        label
    }

    pub fn start_expression(&mut self) -> ExpressionWriter<'_> {
        self.expression.clear();
        ExpressionWriter {
            unit: self.unit,
            out: &mut self.expression,
        }
    }

    /// A variable without the attribute is optimized out.
    fn location(&mut self, concrete: &ConcreteVariable) {
        let slots = &concrete.tree.code.debug.slots;
        let place_of = |slot: Slot| slots.get(slot.index()).copied();
        let is_known = match concrete.variable.location {
            Location::Slot(slot) if let Some(place) = place_of(slot) => {
                self.start_expression().frame_place(place);
                true
            }
            Location::Indirect(slot) if let Some(place) = place_of(slot) => {
                self.start_expression().frame_place(place);
                self.expression.byte(gimli::DW_OP_deref.0);
                true
            }
            Location::Tracked => match concrete.entries() {
                [only] if concrete.is_always(only) => self.entry_expression(concrete, only),
                entries => return self.location_list(concrete, entries),
            },
            Location::Slot(_) | Location::Indirect(_) => false,
            Location::Global(_) | Location::Constant { .. } => unreachable!("it is static"),
        };
        if is_known {
            self.tree
                .expression(gimli::DW_AT_location, &self.expression);
        }
    }

    /// Builds the expression, and tells whether it says anything.
    fn entry_expression(&mut self, concrete: &ConcreteVariable, entry: &LocationEntry) -> bool {
        let pieces = &concrete.tree.code.debug.pieces[entry.pieces.range()];
        let ty = concrete.variable.ty;
        if let [piece] = pieces
            && (piece.is_whole || u64::from(piece.size) == self.size_of(ty))
        {
            let mut expression = self.start_expression();
            return expression.storage(concrete.tree, piece.storage).is_ok();
        }
        let size = self.size_of(ty);
        self.start_expression().pieces(concrete.tree, pieces, size)
    }

    fn location_list(&mut self, concrete: &ConcreteVariable, entries: &[LocationEntry]) {
        let code = concrete.tree.code;
        let mut list = None;
        for entry in entries {
            if has_addresses(code, entry.start, entry.end)
                && concrete.is_visible_during(entry)
                && self.entry_expression(concrete, entry)
            {
                let lists = &mut self.location_lists;
                for part in code.parts() {
                    let start = entry.start.max(start_of(part.start));
                    let end = entry.end.min(start_of(part.end));
                    if has_addresses(code, start, end) {
                        list.get_or_insert_with(|| lists.start());
                        lists.between(code, start, end);
                        lists.location(&self.expression);
                    }
                }
            }
        }
        if let Some(list) = list {
            self.location_lists.end();
            self.tree
                .section_offset(gimli::DW_AT_location, DebugSection::LocationLists, list);
        }
    }
}

/// Such a variable is written with each type that needs it. A parameter may be nameless too.
fn is_array_length(tag: DwTag, variable: &Variable) -> bool {
    tag == gimli::DW_TAG_variable && variable.name.is_none()
}
