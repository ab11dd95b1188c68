//! The module's globals: made on first reference, which also queues their definitions to be lowered.

use super::Options;
use super::dispatch::DispatchRole;
use super::library::LibraryFunction;
use crate::tree::{
    self, AddressBase, Definition, FunctionFlags, FunctionId, GlobalFlags, GlobalId, LabelId,
    SourceOrder, TlsModel, Unit,
};
use crate::types::{Type, Types};
use index_vec::{IndexVec, index_vec};
use limpide_ir::{
    self as ir, AllocationSize, Attributes, Data, DataRef, DataRefKind, GlobalKind, Linkage, Module,
};
use limpide_source::Symbol;
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// What a declaration became.
#[derive(Clone, Copy)]
pub(super) struct GlobalReference {
    pub id: ir::GlobalId,
    pub library: Option<LibraryFunction>,
}

pub(super) struct ModuleSymbols<'u> {
    pub unit: &'u Unit,
    options: Options,
    pub module: Module,
    pub references: IndexVec<GlobalId, Option<GlobalReference>>,
    by_name: FxHashMap<Symbol, ir::GlobalId>,
    /// The names that an asm label or a builtin gives the linker. Only these can belong to several declarations.
    shared_names: FxHashSet<Symbol>,
    /// The declaration that defines such a name.
    definers: FxHashMap<Symbol, GlobalId>,
    /// The symbols that so far only a `weakref` has named.
    weak_references: FxHashSet<ir::GlobalId>,
    constants: FxHashMap<(Cow<'u, [u8]>, u32), ir::GlobalId>,
    labels: FxHashMap<LabelId, ir::GlobalId>,
    /// The earliest in the source comes first.
    pub pending_functions: BinaryHeap<Reverse<(FunctionId, ir::GlobalId)>>,
    /// What each function is that was made for a `target_clones`.
    pub roles: FxHashMap<ir::GlobalId, DispatchRole>,
    /// The version that is being lowered, and the body that it is a version of.
    current_version: Option<(ir::GlobalId, FunctionId)>,
    /// Data and aliases.
    pending_others: Vec<(GlobalId, ir::GlobalId)>,
}

const SHARED_ATTRIBUTES: [(GlobalFlags, Attributes); 21] = [
    (GlobalFlags::KEEP, Attributes::USED),
    // What may be called from outside keeps its parameters.
    (GlobalFlags::NO_CLONE, Attributes::USED),
    (GlobalFlags::NO_REORDER, Attributes::USED),
    (GlobalFlags::RETAIN, Attributes::RETAINED),
    (GlobalFlags::NO_RETURN, Attributes::NO_RETURN),
    (GlobalFlags::RETURNS_TWICE, Attributes::RETURNS_TWICE),
    (GlobalFlags::PURE, Attributes::PURE),
    (GlobalFlags::CONST, Attributes::CONST),
    (GlobalFlags::MALLOC, Attributes::MALLOC),
    (GlobalFlags::COLD, Attributes::COLD),
    (GlobalFlags::INLINE, Attributes::INLINE_HINT),
    (GlobalFlags::ALWAYS_INLINE, Attributes::ALWAYS_INLINE),
    (GlobalFlags::NO_INLINE, Attributes::NEVER_INLINE),
    (GlobalFlags::REALIGNS_STACK, Attributes::REALIGNS_STACK),
    (GlobalFlags::NO_THROW, Attributes::NEVER_UNWINDS),
    (GlobalFlags::OPAQUE, Attributes::OPAQUE),
    (GlobalFlags::FLATTEN, Attributes::FLATTEN),
    (GlobalFlags::UNANNOUNCED, Attributes::UNANNOUNCED),
    (GlobalFlags::NO_PLT, Attributes::NO_PLT),
    (GlobalFlags::NO_RED_ZONE, Attributes::NO_RED_ZONE),
    (GlobalFlags::UNTRACKED, Attributes::UNTRACKED),
];

/// The priority of a constructor or destructor that was given none.
const DEFAULT_PRIORITY: u16 = u16::MAX;

fn has_order(global: &tree::Global) -> bool {
    global.flags.contains(GlobalFlags::NO_REORDER)
        || global.rare().constructor.is_some()
        || global.rare().destructor.is_some()
}

fn source_order(unit: &Unit, id: GlobalId) -> SourceOrder {
    let of_definition = SourceOrder {
        definitions: definition_order(unit, id),
        priorities: u32::MAX,
    };
    unit[id].rare().prioritized_at.unwrap_or(of_definition)
}

/// A number that grows with the position of a definition, among those of its kind.
fn definition_order(unit: &Unit, id: GlobalId) -> usize {
    match unit[id].definition {
        Definition::Function(function) => function.index(),
        Definition::Data(data) => data.index(),
        Definition::Alias(other) | Definition::Indirect(other) => definition_order(unit, other),
        Definition::None | Definition::Zero => usize::MAX,
    }
}

fn has_microsoft_abi(function: Type, types: &Types) -> bool {
    let signature = types.signature(function);
    signature.is_some_and(|signature| signature.abi == ir::Abi::Microsoft)
}

/// Which arguments of one of the library's allocators give the size.
fn library_allocation_size(name: &[u8]) -> Option<AllocationSize> {
    match name {
        b"malloc" => Some(AllocationSize {
            size: 0,
            count: None,
        }),
        b"calloc" => Some(AllocationSize {
            size: 0,
            count: Some(1),
        }),
        b"realloc" | b"aligned_alloc" => Some(AllocationSize {
            size: 1,
            count: None,
        }),
        _ => None,
    }
}

/// Whether `size` names integer parameters of an allocator, each at the same index among the arguments in the IR.
fn fits(size: AllocationSize, function: Type, types: &Types) -> bool {
    let Some(signature) = types.signature(function) else {
        return false;
    };
    let parameters = types.parameters(signature);
    let is_one_argument =
        |&ty: &Type| types.is_pointer(ty) || types.is_real(ty) && types.size_of(ty) <= 8;
    let names_integer = |index: u16| {
        parameters
            .get(..=usize::from(index))
            .is_some_and(|leading| {
                leading.iter().all(is_one_argument) && types.is_integer(leading[usize::from(index)])
            })
    };
    types.is_pointer(signature.result)
        && names_integer(size.size)
        && size.count.is_none_or(names_integer)
}

impl<'u> ModuleSymbols<'u> {
    pub fn new(unit: &'u Unit, module: Module, options: Options) -> Self {
        let renamed = |global: &&tree::Global| {
            global.asm_label.is_some() || global.flags.contains(GlobalFlags::BUILTIN)
        };
        let shared_names: FxHashSet<_> = unit
            .globals
            .iter()
            .filter(renamed)
            .map(tree::Global::link_name)
            .collect();
        let defines_shared = |(_, global): &(GlobalId, &tree::Global)| {
            global.definition != Definition::None
                && global.linkage != tree::Linkage::None
                && !global.flags.contains(GlobalFlags::INLINE_ONLY)
                && shared_names.contains(&global.link_name())
        };
        let definers = unit.globals.iter_enumerated().filter(defines_shared);
        ModuleSymbols {
            unit,
            options,
            module,
            references: index_vec![None; unit.globals.len()],
            by_name: FxHashMap::default(),
            definers: definers
                .map(|(id, global)| (global.link_name(), id))
                .collect(),
            shared_names,
            weak_references: FxHashSet::default(),
            constants: FxHashMap::default(),
            labels: FxHashMap::default(),
            pending_functions: BinaryHeap::new(),
            roles: FxHashMap::default(),
            current_version: None,
            pending_others: Vec::new(),
        }
    }

    /// Refers to all that the unit defines whether it is used or not.
    pub fn add_roots(&mut self) {
        let unit = self.unit;
        let mut roots: Vec<GlobalId> = unit
            .globals
            .indices()
            .filter(|&id| unit[id].is_root() || self.is_reported_unused(&unit[id]))
            .collect();
        if !unit.kept_statics.is_empty() {
            let waiting: FxHashSet<_> = unit.kept_statics.values().flatten().collect();
            roots.retain(|id| !waiting.contains(id));
        }
        // Their order matters to `no_reorder` and to constructors.
        let mut ordered: Vec<GlobalId> = roots
            .iter()
            .copied()
            .filter(|&id| has_order(&unit[id]))
            .collect();
        ordered.sort_by_key(|&id| source_order(unit, id));
        roots.retain(|&id| !has_order(&unit[id]));
        for id in ordered.into_iter().chain(roots) {
            let function = self.reference(id).id;
            let entry = |priority| ir::Initializer {
                function,
                priority: Some(priority).filter(|&n| n != DEFAULT_PRIORITY),
            };
            let rare = unit[id].rare();
            if let Some(priority) = rare.constructor {
                self.module.constructors.push(entry(priority));
            }
            if let Some(priority) = rare.destructor {
                self.module.destructors.push(entry(priority));
            }
        }
        for &text in &unit.file_asm {
            self.module.assembly.extend_from_slice(&unit[text]);
            self.module.assembly.push(b'\n');
        }
    }

    /// Coverage must list a static function that nothing calls, unless passes would remove it anyway.
    fn is_reported_unused(&self, global: &tree::Global) -> bool {
        self.options.outlines
            && !self.options.optimize
            && matches!(global.definition, Definition::Function(_))
            && !global.flags.contains(GlobalFlags::INLINE)
    }

    /// Defines the data that has been referred to, and picks the next function to lower.
    pub fn next_function(&mut self) -> Option<(ir::GlobalId, FunctionId)> {
        while let Some((source, id)) = self.pending_others.pop() {
            self.module.globals[id].definition = self.definition(&self.unit[source]);
        }
        let Reverse((function, id)) = self.pending_functions.pop()?;
        let unit = self.unit;
        for &variable in unit
            .kept_statics
            .get(&unit[function].global)
            .into_iter()
            .flatten()
        {
            self.reference(variable);
        }
        Some((id, function))
    }

    #[inline]
    pub fn reference(&mut self, id: GlobalId) -> GlobalReference {
        self.references[id].unwrap_or_else(|| self.first_reference(id))
    }

    #[inline(never)]
    fn first_reference(&mut self, source: GlobalId) -> GlobalReference {
        let global = &self.unit[source];
        let name = self.link_name(source);
        let known = name.and_then(|name| self.by_name.get(&name).copied());
        let definer = name.and_then(|name| self.definers.get(&name).copied());
        let id = known.unwrap_or_else(|| self.declare(definer.unwrap_or(source), name));
        if known.is_some() || definer.is_some_and(|definer| definer != source) {
            self.share(id, source);
        }
        let declared = &mut self.module.globals[id];
        if !global.flags.contains(GlobalFlags::WEAK_REFERENCE)
            && !self.weak_references.is_empty()
            && self.weak_references.remove(&id)
            && !global.flags.contains(GlobalFlags::WEAK)
        {
            declared.linkage = Linkage::External;
        }
        let is_standard = global.flags.contains(GlobalFlags::BUILTIN)
            || self.module.settings.builtins && !self.unit.ordinary_names.contains(&global.name);
        let is_library = is_standard
            && declared.kind == GlobalKind::Function
            && declared.linkage != Linkage::Internal
            && !has_microsoft_abi(global.ty, &self.unit.types);
        if is_library && !declared.is_defined() {
            declared.attributes |= Attributes::LIBRARY;
            let name = self.module.names.bytes(global.name);
            // Only a unit that handles exceptions is worth the search.
            if self.module.settings.exceptions && crate::check::never_unwinds(name) {
                declared.attributes |= Attributes::NEVER_UNWINDS;
            }
            if declared.allocation_size.is_none() {
                declared.allocation_size = library_allocation_size(name)
                    .filter(|&size| fits(size, global.ty, &self.unit.types));
            }
        }
        let library = if is_library {
            LibraryFunction::named(self.module.names.bytes(global.link_name()))
        } else {
            None
        };
        *self.references[source].insert(GlobalReference { id, library })
    }

    fn link_name(&mut self, id: GlobalId) -> Option<Symbol> {
        let global = &self.unit[id];
        let names = &mut self.module.names;
        if global.asm_label.is_some() {
            return global.asm_label;
        }
        match (global.linkage, names.bytes(global.name)) {
            (tree::Linkage::None, b"") => None,
            (tree::Linkage::None, name) => {
                Some(names.intern([name, format!(".{}", id.index()).as_bytes()].concat()))
            }
            _ => Some(global.name),
        }
    }

    /// Whether the module gets a body that is only for inlining. One that may call its own symbol under another name
    /// would seem recursive, and one that must be inlined is expanded where it is called. A weak symbol with a body
    /// would be a definition.
    fn offers_inline_body(&self, global: &tree::Global, body: FunctionId) -> bool {
        self.options.optimize
            && !global
                .flags
                .intersects(GlobalFlags::ALWAYS_INLINE | GlobalFlags::WEAK)
            && global.rare().versions.is_empty()
            && !self.unit[body]
                .flags
                .intersects(FunctionFlags::FORWARDS_VARARGS | FunctionFlags::TAKES_LABEL_ADDRESS)
            && !self.shared_names.contains(&global.link_name())
    }

    fn declare(&mut self, source: GlobalId, name: Option<Symbol>) -> ir::GlobalId {
        let global = &self.unit[source];
        let types = &self.unit.types;
        let has = |flag| global.flags.contains(flag);
        let id = self.module.globals.next_idx();
        let is_indirect = self.is_indirect(source);
        // A body that holds functions cannot be expanded where it is called, so the unit gets a copy of its own.
        let is_private_copy = has(GlobalFlags::INLINE_ONLY | GlobalFlags::ALWAYS_INLINE)
            && self.unit.nestings.contains_key(&source);
        let is_inline_only = has(GlobalFlags::INLINE_ONLY) && !is_private_copy;
        let definition = match global.definition {
            // Its resolver is declared after it.
            _ if is_indirect => ir::Definition::Code,
            Definition::None => ir::Definition::Elsewhere(None),
            Definition::Function(body)
                if is_inline_only && !self.offers_inline_body(global, body) =>
            {
                ir::Definition::Elsewhere(None)
            }
            Definition::Function(body) => {
                self.pending_functions.push(Reverse((body, id)));
                ir::Definition::Code
            }
            Definition::Zero
            | Definition::Data(_)
            | Definition::Alias(_)
            | Definition::Indirect(_) => {
                self.pending_others.push((source, id));
                ir::Definition::Data(Data {
                    size: types.size_of(global.ty),
                    ..Data::default()
                })
            }
        };
        let is_elsewhere = matches!(definition, ir::Definition::Elsewhere(_));
        let linkage = match global.linkage {
            tree::Linkage::Internal | tree::Linkage::None if !is_elsewhere => Linkage::Internal,
            _ if is_private_copy => Linkage::Internal,
            _ if has(GlobalFlags::WEAK) => Linkage::Weak,
            _ if is_elsewhere => Linkage::External,
            _ if is_inline_only => Linkage::InlineOnly,
            _ if has(GlobalFlags::COMMON) => Linkage::Common,
            _ => Linkage::External,
        };
        let kind = match types.is_function(global.ty) {
            true => GlobalKind::Function,
            false if has(GlobalFlags::THREAD_LOCAL) => GlobalKind::ThreadLocal,
            false => GlobalKind::Data,
        };
        let visibility = match global.visibility {
            Some(tree::Visibility::Hidden | tree::Visibility::Internal) => ir::Visibility::Hidden,
            Some(tree::Visibility::Protected) => ir::Visibility::Protected,
            None if !is_elsewhere
                && !matches!(linkage, Linkage::Internal | Linkage::InlineOnly) =>
            {
                self.options.visibility
            }
            None | Some(tree::Visibility::Default) => ir::Visibility::Default,
        };
        let mut attributes = self.attributes_of(source);
        if linkage == Linkage::Common {
            attributes -= Attributes::READ_ONLY;
        }

        let rare = global.rare();
        // A diagnostic belongs to one declaration, and calls through another with the same symbol would look alike.
        if let Some(message) = rare
            .error
            .or(rare.warning)
            .filter(|_| !self.shared_names.contains(&global.link_name()))
        {
            self.module.call_diagnostics.push(ir::CallDiagnostic {
                function: id,
                message,
                is_error: rare.error.is_some(),
            });
        }

        let host = ir::HostNames {
            import_module: rare.import_module,
            import: rare.import_name,
            export: rare.export_name,
        };
        if kind == GlobalKind::Function && host != ir::HostNames::default() {
            self.module.host_names.push((id, host));
        }

        if has(GlobalFlags::WEAK_REFERENCE) {
            self.weak_references.insert(id);
        }
        if let Some(name) = name {
            self.by_name.insert(name, id);
        }
        let align = self.alignment(global);
        let section = rare.section;
        let plain = ir::Global::new(name, kind, linkage, definition);
        let allocation_size = rare
            .allocation_size
            .filter(|&size| !self.unit.is_nested(source) && fits(size, global.ty, types));
        self.module.globals.push(ir::Global {
            at: global.at,
            visibility,
            attributes,
            align,
            section,
            allocation_size,
            ..plain
        });
        if is_indirect {
            self.define_indirect(source, id);
        }
        id
    }

    /// What one declaration says.
    fn attributes_of(&self, source: GlobalId) -> Attributes {
        let global = &self.unit[source];
        let types = &self.unit.types;
        let has = |flag| global.flags.contains(flag);
        let shared = SHARED_ATTRIBUTES.iter().filter(|(flag, _)| has(*flag));
        let mut attributes: Attributes = shared.map(|&(_, attribute)| attribute).collect();
        // A nested function reads its static link's frame, and its arguments come after that link.
        let is_nested = self.unit.is_nested(source);
        if has(GlobalFlags::CONST) && (is_nested || self.may_get_arguments_in_memory(global.ty)) {
            attributes = attributes
                .difference(Attributes::CONST)
                .union(Attributes::PURE);
        }
        // A call that does not return just once cannot be left out.
        if global
            .flags
            .intersects(GlobalFlags::NO_RETURN | GlobalFlags::RETURNS_TWICE)
        {
            attributes -= Attributes::CONST | Attributes::PURE;
        }
        if !types
            .signature(global.ty)
            .is_some_and(|signature| types.is_pointer(signature.result))
        {
            attributes -= Attributes::MALLOC;
        }
        let is_plain_data = !types.is_function(global.ty) && !has(GlobalFlags::THREAD_LOCAL);
        let is_constant = is_plain_data && global.ty.is_const() && !global.ty.is_volatile();
        attributes.set(Attributes::READ_ONLY, is_constant);
        let is_initial = matches!(
            global.rare().tls_model,
            Some(TlsModel::InitialExec | TlsModel::LocalExec)
        );
        attributes.set(Attributes::INITIAL_THREAD_DATA, is_initial);
        attributes
    }

    /// Makes a symbol right for one more of its declarations. glibc's `error` has two, of which one never returns.
    #[cold]
    fn share(&mut self, id: ir::GlobalId, source: GlobalId) {
        let attributes = self.attributes_of(source);
        let declared = &mut self.module.globals[id];
        declared.attributes |= attributes & Attributes::REQUESTS;
        // A definition of data says best where it lies.
        if declared.kind == GlobalKind::Function || !declared.is_defined() {
            declared.attributes -= Attributes::PROMISES - attributes;
        }
        if declared.allocation_size != self.unit[source].rare().allocation_size {
            declared.allocation_size = None;
        }
    }

    /// A convention may pass the address of a copy or of a buffer, so that even a `const` function reads memory.
    fn may_get_arguments_in_memory(&self, function: Type) -> bool {
        let types = &self.unit.types;
        let is_compound =
            |&ty: &Type| !types.is_real(ty) && !types.is_pointer(ty) || types.is_huge(ty);
        types.signature(function).is_some_and(|signature| {
            signature.variadic
                || signature.abi == ir::Abi::Microsoft
                || !signature.prototyped
                || types.parameters(signature).iter().any(is_compound)
        })
    }

    fn alignment(&self, global: &tree::Global) -> u32 {
        let types = &self.unit.types;
        // A definition keeps its type's alignment, on which the units that lack the attribute rely.
        if global.align > 0 && global.definition == Definition::None {
            return global.align;
        }
        let is_placed_by_hand = global.align > 0 || global.rare().section.is_some();
        let mut of_array = 1;
        if types.is_array(global.ty) && !is_placed_by_hand {
            let promised = limpide_abi::Platform::of(self.module.target).array_alignment;
            of_array = promised.for_size(types.size_of(global.ty));
        }
        global.align.max(types.align_of(global.ty)).max(of_array)
    }

    fn definition(&mut self, global: &tree::Global) -> ir::Definition {
        let unit = self.unit;
        ir::Definition::Data(match global.definition {
            Definition::Alias(other) => return ir::Definition::Alias(self.reference(other).id),
            Definition::Data(data) => {
                let data = &unit[data];
                let refs = data
                    .relocations
                    .iter()
                    .map(|relocation| self.data_ref(relocation))
                    .collect();
                Data {
                    size: data.size,
                    bytes: data.bytes.clone(),
                    refs,
                }
            }
            _ => Data {
                size: unit.types.size_of(global.ty),
                ..Data::default()
            },
        })
    }

    fn data_ref(&mut self, relocation: &tree::Relocation) -> DataRef {
        let unit = self.unit;
        let target = match relocation.address.base {
            AddressBase::Global(global) => self.reference(global).id,
            AddressBase::String(text, align) => self.constant(&unit[text], align.into()),
            AddressBase::Label(label) => self.label(label),
        };
        let kind = match relocation.distance {
            Some((from, bytes)) => DataRefKind::LabelDistance {
                from: self.label(from),
                bytes,
            },
            None => DataRefKind::Pointer,
        };
        DataRef {
            offset: relocation.offset,
            target,
            addend: relocation.address.addend,
            kind,
        }
    }

    /// Read-only data without a name. Equal ones are shared.
    pub fn constant(&mut self, bytes: impl Into<Cow<'u, [u8]>>, align: u32) -> ir::GlobalId {
        *self
            .constants
            .entry((bytes.into(), align))
            .or_insert_with_key(|(bytes, _)| {
                let is_text = align == 1
                    && memchr::memchr(0, bytes).is_some_and(|end| end + 1 == bytes.len());
                let attributes = if is_text {
                    Attributes::READ_ONLY | Attributes::STRING
                } else {
                    Attributes::READ_ONLY
                };
                let data = Data {
                    size: bytes.len() as u64,
                    bytes: bytes.to_vec(),
                    refs: Vec::new(),
                };
                let plain = ir::Global::new(
                    None,
                    GlobalKind::Data,
                    Linkage::Internal,
                    ir::Definition::Data(data),
                );
                self.module.globals.push(ir::Global {
                    attributes,
                    align,
                    ..plain
                })
            })
    }

    /// Gives the labels of `body` new addresses, in this version of it.
    pub fn start_version(&mut self, version: ir::GlobalId, body: FunctionId) {
        self.current_version = Some((version, body));
        for label in self.unit[body].labels.range() {
            self.labels.remove(&LabelId::new(label));
        }
    }

    /// The global that stands for the address of a label.
    pub fn label(&mut self, label: LabelId) -> ir::GlobalId {
        if let Some(&known) = self.labels.get(&label) {
            return known;
        }
        let functions = &self.unit.functions.raw;
        // Functions are numbered as they end, so a nested one comes before the one around it.
        let first =
            functions.partition_point(|function| function.labels.range().end <= label.index());
        let mut later = functions[first..].iter();
        let owner = later.find(|function| function.labels.range().contains(&label.index()));
        let owner = owner.expect("a label is in a function");
        let function = match self.current_version {
            Some((version, body)) if self.unit[body].global == owner.global => version,
            _ => self.reference(owner.global).id,
        };
        let kind = GlobalKind::Label { function };
        let id = self.module.globals.push(ir::Global::new(
            None,
            kind,
            Linkage::Internal,
            ir::Definition::Code,
        ));
        self.labels.insert(label, id);
        id
    }

    /// A function of the compiler's support library.
    pub fn runtime(&mut self, name: &str) -> ir::GlobalId {
        self.support_symbol(name, GlobalKind::Function)
    }

    pub fn support_symbol(&mut self, name: &str, kind: GlobalKind) -> ir::GlobalId {
        let name = self.module.names.intern(name);
        if let Some(&known) = self.by_name.get(&name) {
            return known;
        }
        let definition = ir::Definition::Elsewhere(None);
        let id = self.module.globals.push(ir::Global::new(
            Some(name),
            kind,
            Linkage::External,
            definition,
        ));
        self.by_name.insert(name, id);
        id
    }

    /// The functions that are defined elsewhere and still lack a signature, with their C types.
    pub fn functions_without_signature(&self) -> Vec<(ir::GlobalId, Type)> {
        let lacks = |id: ir::GlobalId| {
            let global = &self.module.globals[id];
            global.kind == GlobalKind::Function
                && matches!(global.definition, ir::Definition::Elsewhere(None))
        };
        let declared = self.references.iter().zip(&self.unit.globals);
        declared
            .filter_map(|(reference, global)| {
                Some((reference.filter(|to| lacks(to.id))?.id, global.ty))
            })
            .collect()
    }
}
