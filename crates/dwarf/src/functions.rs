//! The entries for functions.
//!
//! A function that was inlined has an *abstract instance*, which holds all that the source says: names, types and
//! lines. Each copy of its code is a *concrete instance*, whose entries hold only addresses and locations, and name
//! their *origins* in the abstract one. Any other function has one tree, with both kinds of facts.

use crate::entries::EntryWriter;
use crate::scopes::FunctionScopes;
use crate::section::LinkableBytes;
use crate::tree::{EntryLabel, EntryTree};
use crate::{DebugUnit, DescribedCode};
use limpide_ir::GlobalId;
use limpide_ir::debug::{self, DebugInfo, Declaration, Instance};
use limpide_source::Symbol;
use rustc_hash::FxHashMap;

pub struct FunctionEntries {
    /// For each of [`DebugInfo::functions`].
    abstract_instances: Vec<Option<AbstractInstance>>,
    /// The entry of each function that has code or is called.
    by_global: FxHashMap<GlobalId, EntryLabel>,
    /// Those that are called and have no code here.
    declared: Vec<GlobalId>,
}

/// The labels of the entries in an abstract instance.
struct AbstractInstance {
    /// The function, followed by its parameters and by its labels.
    function: EntryLabel,
    /// Each scope, followed by its variables.
    scopes: Vec<EntryLabel>,
    /// For each scope, the nearest blocks within it. Empty unless it has an entry itself.
    inner_blocks: Vec<Vec<u32>>,
}

impl AbstractInstance {
    fn new(function: &debug::Function, tree: &mut EntryTree) -> AbstractInstance {
        let count = 1 + function.parameters.len() + labels_of(function).count();
        let scopes = function.scopes.iter();
        AbstractInstance {
            inner_blocks: inner_blocks(&function.scopes),
            function: tree.new_labels(count),
            scopes: scopes
                .map(|scope| tree.new_labels(1 + scope.variables.len()))
                .collect(),
        }
    }
}

fn inner_blocks(scopes: &[debug::Scope]) -> Vec<Vec<u32>> {
    let mut inner = vec![Vec::new(); scopes.len()];
    // For each scope, the nearest that has an entry: itself, or one around it.
    let mut owners: Vec<u32> = Vec::with_capacity(scopes.len());
    for (index, scope) in (0..).zip(scopes) {
        let outer = scope.parent.map_or(index, |parent| owners[parent as usize]);
        if is_block(scope) {
            inner[outer as usize].push(index);
            owners.push(index);
        } else {
            owners.push(outer);
        }
    }
    inner
}

/// A debugger looks for a label only in the function's outermost scope.
pub fn labels_of(function: &debug::Function) -> impl Iterator<Item = &debug::Label> {
    function.scopes.iter().flat_map(|scope| &scope.labels)
}

impl FunctionEntries {
    pub fn new(unit: &DebugUnit, info: &DebugInfo, tree: &mut EntryTree) -> FunctionEntries {
        let mut entries = FunctionEntries {
            abstract_instances: info.functions.iter().map(|_| None).collect(),
            by_global: FxHashMap::default(),
            declared: Vec::new(),
        };
        for code in unit.functions {
            entries.by_global.insert(code.global, tree.new_label());
            for scope in &code.debug.scopes {
                let instance = scope.scope.instance;
                if instance != Instance::OWN {
                    let index = code.debug.instances[instance.index()].function as usize;
                    entries.abstract_instances[index]
                        .get_or_insert_with(|| AbstractInstance::new(&info.functions[index], tree));
                }
            }
        }
        entries
    }

    /// The entry of the function's abstract instance, if it has one.
    pub fn origin(&self, function: u32) -> Option<EntryLabel> {
        Some(
            self.abstract_instances[function as usize]
                .as_ref()?
                .function,
        )
    }

    /// The blocks that are children of a scope's entry in the abstract instance.
    pub fn abstract_blocks(&self, function: u32, scope: u32) -> &[u32] {
        match &self.abstract_instances[function as usize] {
            Some(instance) => &instance.inner_blocks[scope as usize],
            None => &[],
        }
    }

    pub fn origin_of_scope(&self, function: u32, scope: u32) -> Option<EntryLabel> {
        Some(self.abstract_instances[function as usize].as_ref()?.scopes[scope as usize])
    }
}

/// The label of the entry that is so many after `first`, not counting that.
pub fn following(first: Option<EntryLabel>, index: usize) -> Option<EntryLabel> {
    Some(first? + 1 + index)
}

impl<'a> EntryWriter<'a> {
    pub fn all_functions(&mut self) {
        let mut described = FxHashMap::default();
        for (index, function) in (0..).zip(&self.info.functions) {
            described.insert(function.global, index);
            if let Some(label) = self.functions.origin(index) {
                self.abstract_instance(index, label);
            }
        }
        for code in self.unit.functions {
            // A specialized copy of a function has a global of its own.
            let own = code.debug.instances.first().map(|own| own.function);
            self.function(code, own.or_else(|| described.get(&code.global).copied()));
        }
        let declarations = self.info.declarations.iter();
        let declarations: FxHashMap<GlobalId, &Declaration> =
            declarations.map(|known| (known.global, known)).collect();
        for global in std::mem::take(&mut self.functions.declared) {
            self.declaration(global, declarations.get(&global).copied());
        }
    }

    /// The entry of a function that is called, which will be written if it is not there anyway.
    pub fn callee(&mut self, global: GlobalId) -> EntryLabel {
        *self.functions.by_global.entry(global).or_insert_with(|| {
            self.functions.declared.push(global);
            self.tree.new_label()
        })
    }

    /// A debugger finds such a function by its symbol. The source does not declare those that the compiler calls.
    fn declaration(&mut self, global: GlobalId, source: Option<&Declaration>) {
        self.tree.start(gimli::DW_TAG_subprogram);
        self.tree.place(self.functions.by_global[&global]);
        self.tree.flag(gimli::DW_AT_declaration);
        match source {
            Some(source) => {
                self.visibility(global);
                self.declared_as(Some(source.name), source.at);
                self.linkage_name(global, Some(source.name));
                self.result_and_prototype(source.ty);
                self.parameter_types(&self.info.types[source.ty]);
            }
            None => self.describe_symbol(global),
        }
        self.tree.end();
    }

    fn describe_symbol(&mut self, global: GlobalId) {
        self.visibility(global);
        let global = &self.unit.module.globals[global];
        self.declared_as(global.name, global.at);
    }

    pub fn visibility(&mut self, global: GlobalId) {
        if self.unit.module.globals[global].linkage != limpide_ir::Linkage::Internal {
            self.tree.flag(gimli::DW_AT_external);
        }
    }

    /// Gives the name of the symbol, if the source knows it by another.
    pub fn linkage_name(&mut self, global: GlobalId, source_name: Option<Symbol>) {
        let name = self.unit.module.globals[global].name;
        if let Some(symbol) = name.filter(|_| name != source_name) {
            let attribute = match self.options.version {
                4.. => gimli::DW_AT_linkage_name,
                _ => gimli::DW_AT_MIPS_linkage_name,
            };
            self.symbol(attribute, symbol);
        }
    }

    fn describe_function(&mut self, function: &debug::Function) {
        self.declared_as(Some(function.name), function.at);
        if function.is_external {
            self.tree.flag(gimli::DW_AT_external);
            self.linkage_name(function.global, Some(function.name));
        }
        if function.never_returns {
            self.tree.flag(gimli::DW_AT_noreturn);
        }
        if self.has_variables() {
            self.result_and_prototype(function.ty);
        }
    }

    fn abstract_instance(&mut self, index: u32, label: EntryLabel) {
        let function = &self.info.functions[index as usize];
        self.tree.start(gimli::DW_TAG_subprogram);
        self.tree.place(label);
        self.describe_function(function);
        let inline = if function.is_inline {
            gimli::DW_INL_declared_inlined
        } else {
            gimli::DW_INL_inlined
        };
        self.tree.number(gimli::DW_AT_inline, inline.0.into());
        if self.has_variables() {
            let mut next = label + 1;
            for parameter in &function.parameters {
                self.variable_without_code(gimli::DW_TAG_formal_parameter, parameter, Some(next));
                next += 1;
            }
            self.further_parameters(&self.info.types[function.ty]);
            for label in labels_of(function) {
                self.tree.start(gimli::DW_TAG_label);
                self.tree.place(next);
                self.declared_as(Some(label.name), label.at);
                self.tree.end();
                next += 1;
            }
            self.abstract_scope(index, 0);
        }
        self.tree.end();
    }

    /// The variables and blocks within a scope.
    fn abstract_scope(&mut self, function: u32, scope: u32) {
        let label = self.functions.origin_of_scope(function, scope);
        let scopes = &self.info.functions[function as usize].scopes;
        for (index, variable) in scopes[scope as usize].variables.iter().enumerate() {
            self.variable_without_code(gimli::DW_TAG_variable, variable, following(label, index));
        }
        for block in self.functions.abstract_blocks(function, scope).to_vec() {
            let label = self.functions.origin_of_scope(function, block);
            self.tree.start(gimli::DW_TAG_lexical_block);
            self.tree.place(label.expect("the instance is abstract"));
            self.abstract_scope(function, block);
            self.tree.end();
        }
    }

    /// A function that has code, and is one of [`DebugInfo::functions`] if it comes from a front end that lists them.
    fn function(&mut self, code: &'a DescribedCode<'a>, index: Option<u32>) {
        self.tree.start(gimli::DW_TAG_subprogram);
        self.tree.place(self.functions.by_global[&code.global]);
        match index {
            Some(index) => match self.functions.origin(index) {
                Some(origin) => self.tree.reference(gimli::DW_AT_abstract_origin, origin),
                None => self.describe_function(&self.info.functions[index as usize]),
            },
            None => self.describe_symbol(code.global),
        }
        self.function_addresses(code);
        if self.unit.has_unwind_rules {
            let mut frame_address = LinkableBytes::default();
            frame_address.byte(gimli::DW_OP_call_frame_cfa.0);
            self.tree
                .expression(gimli::DW_AT_frame_base, &frame_address);
        }
        if let Some(index) = index {
            let function = &self.info.functions[index as usize];
            if function.has_lost_parameters {
                let convention = gimli::DW_CC_nocall.0.into();
                self.tree
                    .number(gimli::DW_AT_calling_convention, convention);
            }
            let has_call_sites = self.announce_call_sites(function);
            let scopes = FunctionScopes::new(self, code, index);
            self.body(&scopes, scopes.root());
            if has_call_sites {
                self.call_sites(code);
            }
        }
        self.tree.end();
    }
}

/// Whether a scope has an entry of its own. The variables of the outermost belong to the function.
pub fn is_block(scope: &debug::Scope) -> bool {
    scope.parent.is_some() && !scope.variables.is_empty()
}
