//! The symbols of an object file: what the unit defines, what it refers to, and who may see each.

use super::error_about;
use super::fragment::{Anchor, ObjectFile};
use crate::code::{CodeSymbol, Mark, Runtime};
use limpide_ir::{Definition, Global, GlobalId, GlobalKind, Linkage, Module, Visibility};
use limpide_source::Diagnostic;

#[derive(Clone, Copy)]
pub struct SymbolInfo {
    pub symbol: CodeSymbol,
    pub is_named: bool,
    pub binding: SymbolBinding,
    pub visibility: Visibility,
    pub kind: SymbolKind,
    pub origin: SymbolOrigin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SymbolBinding {
    Local,
    Global,
    Weak,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SymbolKind {
    Unknown,
    Function,
    /// Its address is that of a resolver, which the loader calls.
    IndirectFunction,
    Object,
    ThreadLocal,
}

/// Where a symbol gets its address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SymbolOrigin {
    /// It labels a fragment, or a place in a function.
    Here,
    /// From a global that is `Here`.
    Alias(GlobalId),
    /// The linker makes room for it, once for all units.
    Common {
        size: u64,
        align: u32,
    },
    /// It was a label of a function that has been dropped. Nothing jumps to it, and its address is zero.
    Dropped,
    Elsewhere,
}

/// A table with a place for each global, and then for each routine of the runtime. Labels of functions are left out.
pub struct SymbolMap<T> {
    entries: Vec<T>,
}

impl<T> Default for SymbolMap<T> {
    fn default() -> Self {
        SymbolMap {
            entries: Vec::new(),
        }
    }
}

impl<T: Copy> SymbolMap<T> {
    pub fn new(module: &Module, initial: T) -> Self {
        SymbolMap {
            entries: vec![initial; module.globals.len() + Runtime::ALL.len()],
        }
    }

    fn index(&self, symbol: CodeSymbol) -> Option<usize> {
        let first_runtime = self.entries.len() - Runtime::ALL.len();
        match symbol {
            CodeSymbol::Global(global) => Some(global.index()),
            CodeSymbol::Runtime(runtime) => Some(first_runtime + runtime as usize),
            CodeSymbol::Label(..) => None,
        }
    }

    pub fn get(&self, symbol: CodeSymbol) -> T {
        self.entries[self.index(symbol).expect("labels are not looked up")]
    }

    /// Passes over the label of a function.
    pub fn set(&mut self, symbol: CodeSymbol, value: T) {
        if let Some(index) = self.index(symbol) {
            self.entries[index] = value;
        }
    }
}

/// Holds the symbols that the file defines or mentions.
#[derive(Default)]
pub struct ObjectSymbols {
    infos: SymbolMap<Option<SymbolInfo>>,
}

impl ObjectSymbols {
    /// The file must have all its fragments.
    pub fn collect(module: &Module, file: &ObjectFile) -> Result<ObjectSymbols, Diagnostic> {
        let is_here = defined_symbols(module, file);
        let is_mentioned = mentioned_symbols(module, file);
        let mut infos = SymbolMap::new(module, None);
        for (id, global) in module.globals.iter_enumerated() {
            let symbol = CodeSymbol::Global(id);
            let origin = origin_of(module, id, &is_here)?;
            if origin != SymbolOrigin::Elsewhere || is_mentioned.get(symbol) {
                infos.set(symbol, Some(global_info(symbol, global, origin)));
            }
        }
        for runtime in Runtime::ALL {
            let symbol = CodeSymbol::Runtime(runtime);
            if is_here.get(symbol) {
                infos.set(symbol, Some(helper_info(symbol)));
            } else if is_mentioned.get(symbol) {
                infos.set(symbol, Some(library_info(symbol)));
            }
        }
        Ok(ObjectSymbols { infos })
    }

    pub fn iter(&self) -> impl Iterator<Item = &SymbolInfo> {
        self.infos.entries.iter().flatten()
    }

    /// Nothing for the label of a function.
    pub fn get(&self, symbol: CodeSymbol) -> Option<&SymbolInfo> {
        self.infos.entries[self.infos.index(symbol)?].as_ref()
    }
}

fn defined_symbols(module: &Module, file: &ObjectFile) -> SymbolMap<bool> {
    let mut is_defined = SymbolMap::new(module, false);
    for fragment in &file.fragments {
        for &symbol in &fragment.labels {
            is_defined.set(symbol, true);
        }
    }
    for function in file.functions() {
        for &(_, mark) in &function.code.marks {
            if let Mark::Global(label) = mark {
                is_defined.set(CodeSymbol::Global(label), true);
            }
        }
    }
    is_defined
}

fn mentioned_symbols(module: &Module, file: &ObjectFile) -> SymbolMap<bool> {
    let mut is_mentioned = SymbolMap::new(module, false);
    for function in file.functions() {
        for relocation in &function.code.relocations {
            is_mentioned.set(relocation.symbol, true);
        }
    }
    file.visit_anchors(|anchor| {
        if let Anchor::Symbol(symbol) = anchor {
            is_mentioned.set(symbol, true);
        }
    });
    is_mentioned
}

fn origin_of(
    module: &Module,
    id: GlobalId,
    defined: &SymbolMap<bool>,
) -> Result<SymbolOrigin, Diagnostic> {
    let is_here = |id| defined.get(CodeSymbol::Global(id));
    if is_here(id) {
        return Ok(SymbolOrigin::Here);
    }
    let global = &module.globals[id];
    Ok(match (global.kind, &global.definition) {
        // The optimizer has removed the label's block.
        (GlobalKind::Label { function }, _) if is_here(function) => SymbolOrigin::Alias(function),
        (GlobalKind::Label { .. }, _) => SymbolOrigin::Dropped,
        (_, Definition::Alias(_)) => {
            let target = aliased(module, id);
            if !is_here(target) {
                let complaint = "is an alias of something that this unit does not define";
                return Err(error_about(module, id, complaint));
            }
            SymbolOrigin::Alias(target)
        }
        (_, &Definition::Indirect(resolver)) => {
            let resolver = aliased(module, resolver);
            if !is_here(resolver) || module.globals[resolver].kind != GlobalKind::Function {
                let complaint = "has a resolver that is no function of this unit";
                return Err(error_about(module, id, complaint));
            }
            SymbolOrigin::Alias(resolver)
        }
        (_, Definition::Data(data)) if global.linkage == Linkage::Common => SymbolOrigin::Common {
            size: data.size,
            align: global.align,
        },
        _ => SymbolOrigin::Elsewhere,
    })
}

/// What a chain of aliases ends in. For a cycle, that is still an alias.
fn aliased(module: &Module, mut global: GlobalId) -> GlobalId {
    for _ in 0..module.globals.len() {
        match module.globals[global].definition {
            Definition::Alias(target) => global = target,
            _ => break,
        }
    }
    global
}

fn global_info(symbol: CodeSymbol, global: &Global, origin: SymbolOrigin) -> SymbolInfo {
    let has_place = matches!(origin, SymbolOrigin::Here | SymbolOrigin::Alias(_));
    let binding = match global.linkage {
        Linkage::Internal if has_place => SymbolBinding::Local,
        Linkage::Weak => SymbolBinding::Weak,
        _ => SymbolBinding::Global,
    };
    let kind = match global.kind {
        _ if matches!(global.definition, Definition::Indirect(_)) => SymbolKind::IndirectFunction,
        GlobalKind::ThreadLocal => SymbolKind::ThreadLocal,
        GlobalKind::Function if has_place => SymbolKind::Function,
        GlobalKind::Data if global.is_defined() => SymbolKind::Object,
        _ => SymbolKind::Unknown,
    };
    let visibility = match binding {
        SymbolBinding::Local => Visibility::Default,
        SymbolBinding::Global | SymbolBinding::Weak => global.visibility,
    };
    SymbolInfo {
        symbol,
        is_named: global.name.is_some(),
        binding,
        visibility,
        kind,
        origin,
    }
}

/// A routine that many objects bring along is weak, so that the linker takes one of them.
fn helper_info(symbol: CodeSymbol) -> SymbolInfo {
    SymbolInfo {
        symbol,
        is_named: true,
        binding: SymbolBinding::Weak,
        visibility: Visibility::Hidden,
        kind: SymbolKind::Function,
        origin: SymbolOrigin::Here,
    }
}

fn library_info(symbol: CodeSymbol) -> SymbolInfo {
    SymbolInfo {
        symbol,
        is_named: true,
        binding: SymbolBinding::Global,
        visibility: Visibility::Default,
        kind: SymbolKind::Unknown,
        origin: SymbolOrigin::Elsewhere,
    }
}
