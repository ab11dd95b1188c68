//! The entries within a function that has code: its blocks, its labels and the calls that were inlined in it.

use crate::DescribedCode;
use crate::entries::EntryWriter;
use crate::functions::{following, is_block, labels_of};
use crate::section::DebugSection;
use crate::tree::EntryLabel;
use crate::variables::{ConcreteVariable, variable_in};
use limpide_ir::debug::code::{CodeRange, DebugCode};
use limpide_ir::debug::{self, Instance, ScopeRef, VariableRef};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The scopes of a function that have code. An inlined call is a scope within that of its caller.
pub struct FunctionScopes<'a> {
    pub code: &'a DescribedCode<'a>,
    /// Sorted by scope, so the first is the function's body.
    nodes: Vec<ScopeWithCode>,
    /// The entries that an implicit pointer can name. Empty if the function has no such pointer.
    pub pointees: FxHashMap<VariableRef, EntryLabel>,
}

pub struct ScopeWithCode {
    pub scope: ScopeRef,
    /// The index in [`debug::DebugInfo::functions`] of the function whose scope it is.
    pub function: u32,
    /// They rise, and do not touch.
    pub ranges: SmallVec<[CodeRange; 2]>,
    /// Where control first enters.
    entry: u32,
    children: SmallVec<[u32; 4]>,
}

impl<'a> FunctionScopes<'a> {
    pub fn new(
        writer: &mut EntryWriter,
        code: &'a DescribedCode<'a>,
        function: u32,
    ) -> FunctionScopes<'a> {
        let mut tree = FunctionScopes {
            code,
            nodes: Vec::with_capacity(code.debug.scopes.len()),
            pointees: FxHashMap::default(),
        };
        tree.nodes.push(ScopeWithCode {
            scope: ScopeRef::BODY,
            function,
            ranges: code.parts().collect(),
            entry: 0,
            children: SmallVec::new(),
        });
        tree.add_inner_scopes(writer);
        if crate::expression::has_implicit_pointers(code.debug) {
            tree.label_pointees(writer);
        }
        tree
    }

    pub fn root(&self) -> &ScopeWithCode {
        &self.nodes[0]
    }

    fn find(&self, scope: ScopeRef) -> Option<usize> {
        self.nodes
            .binary_search_by_key(&scope, |node| node.scope)
            .ok()
    }

    /// Makes the next node a child of `parent`, and tells whether that is in the tree.
    fn adopt_next(&mut self, parent: ScopeRef) -> bool {
        let next = self.nodes.len() as u32;
        let found = self.find(parent);
        if let Some(index) = found {
            self.nodes[index].children.push(next);
        }
        found.is_some()
    }

    fn add_inner_scopes(&mut self, writer: &EntryWriter) {
        let debug = self.code.debug;
        let may_have_gaps = writer.options.allows_attribute(gimli::DW_AT_ranges);
        for scope_code in &debug.scopes {
            let scope = scope_code.scope;
            let instance = debug.instances[scope.instance.index()];
            let scopes = &writer.info.functions[instance.function as usize].scopes;
            let parent = match scope.index {
                0 => instance.called_in,
                index => scopes[index as usize]
                    .parent
                    .map(|index| ScopeRef { index, ..scope }),
            };
            let mut ranges = SmallVec::new();
            for &range in &debug.ranges[scope_code.ranges.range()] {
                ranges.extend(self.code.cut(range));
            }
            if scope != ScopeRef::BODY
                && (ranges.len() == 1 || may_have_gaps)
                && self.adopt_next(parent.unwrap_or(ScopeRef::BODY))
            {
                self.nodes.push(ScopeWithCode {
                    scope,
                    function: instance.function,
                    ranges,
                    entry: scope_code.entry,
                    children: SmallVec::new(),
                });
            }
        }
    }

    fn label_pointees(&mut self, writer: &mut EntryWriter) {
        for node in &self.nodes {
            let function = &writer.info.functions[node.function as usize];
            let parameters = match node.scope.index {
                0 => &function.parameters[..],
                _ => &[],
            };
            for variable in parameters
                .iter()
                .chain(&function.scopes[node.scope.index as usize].variables)
            {
                if let Some(id) = variable.id
                    && variable.name.is_some()
                    && variable.location == debug::Location::Tracked
                {
                    let label = writer.tree.new_label();
                    self.pointees.insert(variable_in(node.scope, id), label);
                }
            }
        }
    }
}

impl<'a> EntryWriter<'a> {
    /// The children of a function's entry, or of an inlined call's.
    pub fn body(&mut self, tree: &FunctionScopes, node: &ScopeWithCode) {
        if self.has_variables() {
            let function = &self.info.functions[node.function as usize];
            let origin = self.functions.origin(node.function);
            for (index, variable) in function.parameters.iter().enumerate() {
                self.concrete_variable(&ConcreteVariable {
                    tag: gimli::DW_TAG_formal_parameter,
                    variable,
                    origin: following(origin, index),
                    declared_in: node.scope,
                    tree,
                    node,
                });
            }
            if origin.is_none() {
                self.further_parameters(&self.info.types[function.ty]);
            }
            for (index, label) in labels_of(function).enumerate() {
                let origin = following(origin, function.parameters.len() + index);
                self.label(tree.code, node, label, origin);
            }
        }
        self.contents(tree, node);
    }

    fn label(
        &mut self,
        code: &DescribedCode,
        node: &ScopeWithCode,
        label: &debug::Label,
        origin: Option<EntryLabel>,
    ) {
        self.tree.start(gimli::DW_TAG_label);
        match origin {
            Some(origin) => self.tree.reference(gimli::DW_AT_abstract_origin, origin),
            None => self.declared_as(Some(label.name), label.at),
        }
        let offset = offset_of_label(code.debug, node.scope.instance, label);
        if let Some(offset) = offset.filter(|&offset| offset < code.size) {
            self.code_address(gimli::DW_AT_low_pc, code, offset);
        }
        self.tree.end();
    }

    /// The variables of a scope, and the scopes within it.
    fn contents(&mut self, tree: &FunctionScopes, node: &ScopeWithCode) {
        let function = &self.info.functions[node.function as usize];
        let variables = &function.scopes[node.scope.index as usize].variables;
        if self.has_variables() && !variables.is_empty() {
            let origin = self
                .functions
                .origin_of_scope(node.function, node.scope.index);
            for (index, variable) in variables.iter().enumerate() {
                self.concrete_variable(&ConcreteVariable {
                    tag: gimli::DW_TAG_variable,
                    variable,
                    origin: following(origin, index),
                    declared_in: node.scope,
                    tree,
                    node,
                });
            }
        }
        for &child in &node.children {
            let child = &tree.nodes[child as usize];
            let index = child.scope.index as usize;
            if index == 0 {
                self.inlined_call(tree, child);
            } else if self.has_variables() && is_block(&function.scopes[index]) {
                self.block(tree, child);
            } else {
                self.contents(tree, child);
            }
        }
        if self.has_variables() {
            self.blocks_without_code(tree, node);
        }
    }

    /// gdb copies from the abstract instance whatever a concrete one leaves out. It would add the variables of such a
    /// block to the scope around it, where they could hide others, unless it is told that the block is empty.
    fn blocks_without_code(&mut self, tree: &FunctionScopes, node: &ScopeWithCode) {
        let ScopeWithCode {
            scope, function, ..
        } = *node;
        for &index in self.functions.abstract_blocks(function, scope.index) {
            if tree.find(ScopeRef { index, ..scope }).is_none()
                && let Some(origin) = self.functions.origin_of_scope(function, index)
            {
                self.tree.start(gimli::DW_TAG_lexical_block);
                self.tree.reference(gimli::DW_AT_abstract_origin, origin);
                self.tree.null_address(gimli::DW_AT_low_pc);
                self.tree.null_address(gimli::DW_AT_high_pc);
                self.tree.end();
            }
        }
    }

    fn block(&mut self, tree: &FunctionScopes, node: &ScopeWithCode) {
        self.tree.start(gimli::DW_TAG_lexical_block);
        let origin = self
            .functions
            .origin_of_scope(node.function, node.scope.index);
        if let Some(origin) = origin {
            self.tree.reference(gimli::DW_AT_abstract_origin, origin);
        }
        self.scope_addresses(tree.code, &node.ranges);
        self.contents(tree, node);
        self.tree.end();
    }

    fn inlined_call(&mut self, tree: &FunctionScopes, node: &ScopeWithCode) {
        let code = tree.code;
        let origin = self.functions.origin(node.function);
        let origin = origin.expect("an inlined function has an abstract instance");
        self.tree.start(gimli::DW_TAG_inlined_subroutine);
        self.tree.reference(gimli::DW_AT_abstract_origin, origin);
        // Without the attribute, the entry is the start of the only range.
        if node.ranges.len() == 1 && node.entry == node.ranges[0].start {
            self.address_range(code, node.ranges[0]);
        } else if self.options.allows_attribute(gimli::DW_AT_ranges) {
            self.code_address(gimli::DW_AT_entry_pc, code, node.entry);
            self.scope_addresses(code, &entry_first(node));
        } else {
            self.scope_addresses(code, &node.ranges);
        }
        let attributes = [
            gimli::DW_AT_call_file,
            gimli::DW_AT_call_line,
            gimli::DW_AT_call_column,
        ];
        let instance = code.debug.instances[node.scope.instance.index()];
        self.source_place(attributes, instance.called_at);
        self.body(tree, node);
        self.tree.end();
    }

    /// Without lists of ranges, only the part with the entry can be described.
    pub fn function_addresses(&mut self, code: &DescribedCode) {
        let mut parts: SmallVec<[CodeRange; 2]> = code.parts().collect();
        if !self.options.allows_attribute(gimli::DW_AT_ranges) {
            parts.truncate(1);
        }
        self.scope_addresses(code, &parts);
    }

    fn scope_addresses(&mut self, code: &DescribedCode, ranges: &[CodeRange]) {
        if let [only] = *ranges {
            return self.address_range(code, only);
        }
        let list = self.range_lists.start();
        for range in ranges {
            self.range_lists.range(code, range.start, range.end);
        }
        self.range_lists.end();
        self.tree
            .section_offset(gimli::DW_AT_ranges, DebugSection::RangeLists, list);
    }
}

fn offset_of_label(debug: &DebugCode, instance: Instance, label: &debug::Label) -> Option<u32> {
    let wanted = (instance, label.id);
    let labels = &debug.labels;
    let found = labels.binary_search_by_key(&wanted, |label| (label.instance, label.id));
    found.ok().map(|index| labels[index].offset)
}

/// gdb puts a breakpoint on an inlined function at the start of the first range in its list.
fn entry_first(node: &ScopeWithCode) -> SmallVec<[CodeRange; 8]> {
    let mut ranges: SmallVec<[CodeRange; 8]> = node.ranges[..].into();
    let index = ranges.partition_point(|range| range.end <= node.entry);
    let first = CodeRange {
        start: node.entry,
        end: ranges[index].end,
    };
    if ranges[index].start == node.entry {
        ranges.remove(index);
    } else {
        ranges[index].end = node.entry;
    }
    ranges.insert(0, first);
    ranges
}
