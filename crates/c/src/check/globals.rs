//! Names with linkage: merging their declarations, and what can only be settled at the end of the unit.

use super::{AttributeMarks, Checker, Declarator, StorageClass};
use crate::tree::*;
use crate::types::{ArrayLength, Type, TypeKind};
use limpide_source::{Loc, Symbol, Warning};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Linker {
    /// The names with linkage that have only been declared inside blocks.
    pub unscoped: FxHashMap<Symbol, GlobalId>,
    /// Set by `#pragma GCC visibility`.
    pub visibility: Option<Visibility>,
    /// `#pragma weak name` or `#pragma weak name = target`.
    pub weak_names: Vec<(Symbol, Option<Symbol>, Loc)>,
    /// `#pragma redefine_extname`.
    pub renamed: Vec<(Symbol, Symbol)>,
    /// A later declaration may still make their functions external.
    statics_in_inline: Vec<(GlobalId, Symbol, Loc)>,
    aliases: Vec<(GlobalId, Symbol, Loc)>,
    /// Each `ifunc`, with the name of its resolver.
    pub resolvers: Vec<(GlobalId, Symbol, Loc)>,
    /// Each `symver`, with the name that it gives.
    pub symbol_versions: Vec<(GlobalId, Symbol, Loc)>,
    /// Some declaration has `target_clones`.
    pub has_versions: bool,
    has_late_returns_twice: bool,
}

fn is_defined(global: &Global) -> bool {
    global.definition != Definition::None && global.linkage != Linkage::None
}

impl Checker<'_> {
    pub(super) fn new_global(
        &mut self,
        name: Symbol,
        ty: Type,
        at: Loc,
        linkage: Linkage,
    ) -> GlobalId {
        let is_library = linkage == Linkage::External && self.types().is_function(ty);
        let flags = match self.pp.names.bytes(name) {
            _ if !is_library => GlobalFlags::empty(),
            b"setjmp" | b"_setjmp" | b"__setjmp" | b"sigsetjmp" | b"__sigsetjmp" | b"vfork"
            | b"getcontext" | b"savectx" => GlobalFlags::RETURNS_TWICE,
            b"abort" | b"exit" | b"_exit" | b"_Exit"
                if self.has_library() && !self.unit.ordinary_names.contains(&name) =>
            {
                GlobalFlags::NO_RETURN
            }
            _ => GlobalFlags::empty(),
        };
        let definition = Definition::None;
        let visibility = None;
        self.unit.globals.push(Global {
            name,
            ty,
            at,
            linkage,
            flags,
            definition,
            align: 0,
            asm_label: None,
            visibility,
            rare: None,
        })
    }

    /// Whether the C library's names mean its functions.
    pub(super) fn has_library(&self) -> bool {
        !self.options.preprocessor.freestanding && self.unit.settings.builtins
    }

    /// What `name` has been linked to so far, whether or not that is visible.
    pub(super) fn linked(&self, name: Symbol) -> Option<GlobalId> {
        let mut bindings =
            std::iter::successors(self.lookup(name), |inner| Some(&self.unit[inner.shadows?]));
        let scoped = bindings.find_map(|binding| match binding.entity {
            Entity::Global(global) if self.unit[global].linkage != Linkage::None => Some(global),
            _ => None,
        });
        scoped.or_else(|| self.linker.unscoped.get(&name).copied())
    }

    /// Declares a function, or an object at file scope or with `extern`. It `defines` it with a body or initializer.
    pub(super) fn declare_linked(
        &mut self,
        storage: StorageClass,
        declarator: &Declarator,
        name: Symbol,
        defines: bool,
    ) -> GlobalId {
        let Declarator {
            ty,
            at,
            ref attributes,
            ..
        } = *declarator;
        let is_function = self.types().is_function(ty);
        let storage = self.check_storage(storage, declarator, defines);
        let is_internal =
            storage == StorageClass::Static || attributes.flags.contains(GlobalFlags::CONSTEXPR);
        let linkage = if is_internal {
            Linkage::Internal
        } else {
            Linkage::External
        };
        let earlier = self.linked(name);
        self.warn_of_placement(earlier, storage, declarator, name, defines);
        let merged = earlier.filter(|&earlier| self.merge(earlier, storage, declarator, defines));
        let id = merged.unwrap_or_else(|| self.new_global(name, ty, at, linkage));
        match self.lookup_here(name) {
            Some(binding) if binding.entity == Entity::Global(id) => {}
            Some(binding) if Some(binding.entity) != earlier.map(Entity::Global) => {
                self.redeclared(binding, Entity::Global(id), at);
            }
            _ => self.bind(name, Entity::Global(id), at),
        }
        let at_file_scope = self.at_file_scope();
        if !at_file_scope && earlier.is_none() {
            self.linker.unscoped.insert(name, id);
        }
        self.apply_attributes(id, declarator);
        let is_alias = attributes
            .details
            .as_ref()
            .is_some_and(|details| details.alias.is_some());
        let global = &mut self.unit.globals[id];
        if defines {
            global.at = at;
        } else if !is_function
            && storage != StorageClass::Extern
            && !is_alias
            && global.definition == Definition::None
        {
            global.definition = Definition::Zero;
            global.at = at;
        }
        if attributes
            .flags
            .intersects(GlobalFlags::INLINE | GlobalFlags::NO_RETURN)
        {
            self.check_function_words(declarator, name);
        }
        if is_function && at_file_scope {
            self.settle_inlining(
                id,
                storage,
                attributes.flags.contains(GlobalFlags::INLINE),
                defines,
            );
        }
        id
    }

    fn check_function_words(&mut self, declarator: &Declarator, name: Symbol) {
        let types = self.types();
        let Declarator {
            ty, at, attributes, ..
        } = declarator;
        let is_main =
            self.pp.names.bytes(name) == b"main" && !self.options.preprocessor.freestanding;
        if attributes.flags.contains(GlobalFlags::INLINE) && is_main {
            self.tolerate(*at, "'main' cannot be 'inline'");
        } else if attributes.flags.contains(GlobalFlags::NO_RETURN)
            && !types.is_pointer(*ty)
            && types.is_scalar(*ty)
        {
            self.tolerate(*at, "only a function can be '_Noreturn'");
        }
    }

    /// Notes the use of something that each unit has its own copy of, which a body only for inlining may not make.
    #[inline]
    pub(super) fn note_static_use(&mut self, name: Symbol, at: Loc) {
        let is_inline_only = |id: GlobalId| {
            self.unit[id].flags.contains(GlobalFlags::INLINE_ONLY) && !self.has_gnu_inline(id)
        };
        if let Some(function) = self.body.global.filter(|&id| is_inline_only(id)) {
            self.linker.statics_in_inline.push((function, name, at));
        }
    }

    /// Returns the storage class to go on with.
    #[inline]
    fn check_storage(
        &mut self,
        storage: StorageClass,
        declarator: &Declarator,
        defines: bool,
    ) -> StorageClass {
        let ty = declarator.ty;
        let at = declarator.at;
        let is_function = self.types().is_function(ty);
        let fault = match storage {
            StorageClass::Auto | StorageClass::Register => {
                "only a local variable can be 'auto' or 'register'"
            }
            StorageClass::Static if !self.at_file_scope() => {
                "a function cannot be declared 'static' inside a block"
            }
            _ if self.types().is_variably_modified(ty) => {
                "a name with linkage cannot have a variable-length array in its type"
            }
            StorageClass::Extern if defines && !self.at_file_scope() => {
                "an 'extern' variable cannot be initialized in a block"
            }
            StorageClass::Extern if defines && !is_function && !ty.is_const() => {
                self.warn(
                    Warning::ExternInitializer,
                    at,
                    "an 'extern' variable with an initializer is a definition",
                );
                return storage;
            }
            _ => return storage,
        };
        self.error(at, fault);
        StorageClass::None
    }

    /// Folds a new declaration into an earlier one. Returns false if it cannot be the same thing.
    fn merge(
        &mut self,
        id: GlobalId,
        storage: StorageClass,
        declarator: &Declarator,
        defines: bool,
    ) -> bool {
        let Declarator {
            ty, at, attributes, ..
        } = declarator;
        let types = self.types();
        let ty = *ty;
        let at = *at;
        let Global {
            name,
            ty: earlier,
            at: declared,
            linkage,
            flags,
            definition,
            ..
        } = &self.unit[id];
        let name = *name;
        let earlier = *earlier;
        let declared = *declared;
        let flags = *flags;
        let is_function = types.is_function(ty);
        // GNU C lets a body that is only for inlining be replaced.
        let is_replaceable = flags.contains(GlobalFlags::INLINE_ONLY) && self.has_gnu_inline(id);
        if flags.contains(GlobalFlags::IMPLICIT) && is_function && !types.compatible(earlier, ty) {
            let returns = |ty| {
                types
                    .signature(ty)
                    .map_or(Type::ERROR, |signature| signature.result)
            };
            if !types.is_void(returns(ty))
                && types
                    .signature(earlier)
                    .is_some_and(|signature| !signature.prototyped)
            {
                let note = "this earlier call declared it as 'int ()'; declare it before the call";
                self.conflicting_types(name, ty, at, declared, note);
                return false;
            }
            self.unit.globals[id].ty = ty;
            return self.merge(id, storage, declarator, defines);
        }
        let fault = if !types.compatible(earlier, ty) {
            self.conflicting_types(name, ty, at, declared, &self.earlier_type(earlier));
            return false;
        } else if defines
            && matches!(definition, Definition::Data(_) | Definition::Function(_))
            && !is_replaceable
        {
            "redefinition of {}"
        } else if storage == StorageClass::Static && *linkage == Linkage::External {
            if is_replaceable
                || flags.contains(GlobalFlags::IMPLICIT) && self.library_type(name).is_some()
            {
                return false;
            }
            "the 'static' declaration of {} follows one that is not 'static'"
        } else if storage == StorageClass::None && *linkage == Linkage::Internal && !is_function {
            "the declaration of {} lacks the 'static' of an earlier one"
        } else if (flags ^ attributes.flags).contains(GlobalFlags::THREAD_LOCAL) {
            "{} is thread-local in only one of its declarations"
        } else {
            let ty = self.unit.types.composite(earlier, ty);
            let global = &mut self.unit.globals[id];
            global.ty = ty;
            global.flags -= GlobalFlags::IMPLICIT;
            return true;
        };
        self.conflict(
            at,
            fault.replace("{}", &self.quote(name)),
            declared,
            "the earlier declaration is here",
        );
        false
    }

    fn has_gnu_inline(&self, id: GlobalId) -> bool {
        self.unit[id].flags.contains(GlobalFlags::GNU_INLINE)
            || self.options.preprocessor.gnu_inline
            || !self.since(crate::preprocess::Standard::C99)
    }

    /// Decides, after a declaration at file scope, whether the function's body also defines its symbol.
    fn settle_inlining(
        &mut self,
        id: GlobalId,
        storage: StorageClass,
        says_inline: bool,
        defines: bool,
    ) {
        let is_gnu = self.has_gnu_inline(id);
        let global = &mut self.unit.globals[id];
        let says_extern = storage == StorageClass::Extern;
        if !says_inline || says_extern {
            global.flags |= GlobalFlags::DECLARED_EXTERN;
        } else {
            global.flags |= GlobalFlags::DECLARED_PLAIN_INLINE;
        }
        let was_inline_only = global.flags.contains(GlobalFlags::INLINE_ONLY);
        let inline_only = match is_gnu {
            true if global.flags.contains(GlobalFlags::DECLARED_PLAIN_INLINE) => false,
            true if defines => says_inline,
            true => was_inline_only,
            false => {
                (defines || was_inline_only) && !global.flags.contains(GlobalFlags::DECLARED_EXTERN)
            }
        };
        global.flags.set(
            GlobalFlags::INLINE_ONLY,
            inline_only && global.linkage == Linkage::External,
        );
    }

    #[inline]
    pub(super) fn apply_attributes(&mut self, id: GlobalId, declarator: &Declarator) {
        let Declarator {
            at,
            ref attributes,
            asm_label,
            ..
        } = *declarator;
        let global = &mut self.unit.globals[id];
        // The calls that came before this attribute were taken for ordinary ones, and any function may hold them.
        if (attributes.flags - global.flags).contains(GlobalFlags::RETURNS_TWICE) {
            self.linker.has_late_returns_twice |= global.flags.contains(GlobalFlags::USED);
        }
        global.flags.add(attributes.flags);
        global.align = global.align.max(attributes.align);
        global.asm_label = global.asm_label.or(asm_label);
        global.visibility = global.visibility.or(self.linker.visibility);
        if let Some(details) = &attributes.details {
            global.visibility = details.visibility.or(global.visibility);
            global.rare = Some(Box::new(details.rare.or(global.rare())));
            match details.alias {
                Some(target) if attributes.marks.contains(AttributeMarks::WEAKREF) => {
                    global.asm_label = Some(target);
                    global.linkage = Linkage::External;
                    global.flags |= GlobalFlags::WEAK | GlobalFlags::WEAK_REFERENCE;
                }
                Some(target) => self.linker.aliases.push((id, target, at)),
                None => {}
            }
            for &(version, at) in &details.symbol_versions {
                self.linker.symbol_versions.push((id, version, at));
            }
            self.note_dispatch(id, details, at);
            self.note_nonstring(attributes, at);
        }
        if !self.bracketed.is_empty() {
            self.keep_array_parameters(id, declarator);
        }
        if attributes.flags.contains(GlobalFlags::WEAK)
            && self.unit[id].linkage != Linkage::External
        {
            self.error(at, "a 'weak' declaration must have external linkage");
        }
        if self.affects_settings(attributes) && self.types().is_function(declarator.ty) {
            self.choose_settings(id, attributes, at);
        }
    }

    pub fn finish_unit(&mut self) {
        for (name, external) in std::mem::take(&mut self.linker.renamed) {
            if let Some(global) = self.linked(name) {
                self.unit.globals[global].asm_label.get_or_insert(external);
            }
        }
        for (name, target, at) in std::mem::take(&mut self.linker.weak_names) {
            let target_type = target
                .and_then(|target| self.linked(target))
                .map(|target| self.unit[target].ty);
            let weak = self
                .linked(name)
                .or_else(|| Some(self.new_global(name, target_type?, at, Linkage::External)));
            if let Some(weak) = weak {
                self.unit.globals[weak].flags |= GlobalFlags::WEAK;
                self.linker
                    .aliases
                    .extend(target.map(|target| (weak, target, at)));
            }
        }
        for (function, name, at) in std::mem::take(&mut self.linker.statics_in_inline) {
            if self.unit[function].flags.contains(GlobalFlags::INLINE_ONLY) {
                self.tolerate(
                    at,
                    format!(
                        "{} is 'static', but this 'inline' function is not",
                        self.quote(name)
                    ),
                );
            }
        }
        if self.linker.has_late_returns_twice {
            for function in &mut self.unit.functions {
                function.flags |= FunctionFlags::CALLS_SETJMP;
            }
        }
        self.fix_variable_registers();
        self.find_resolvers();
        self.resolve_aliases();
        self.check_versions();
        self.define_addressed_intrinsics();
        self.report_missing_returns();
        for id in self.unit.globals.indices() {
            if self.unit[id].definition == Definition::Zero {
                self.settle_tentative(id);
            }
            if self.unit[id].linkage == Linkage::Internal {
                self.settle_internal(id);
            }
            self.check_definition(id);
        }
        self.follow_placement_flags();
        self.define_symbol_versions();
    }

    #[inline]
    fn check_definition(&mut self, id: GlobalId) {
        let Global {
            name,
            ty,
            at,
            linkage,
            flags,
            definition,
            ..
        } = self.unit[id];
        match definition {
            Definition::Zero | Definition::Data(_) => self.warn_if_large(name, ty, at),
            Definition::None
                if flags.contains(GlobalFlags::INLINE)
                    && linkage == Linkage::External
                    && !self.has_gnu_inline(id) =>
            {
                self.extension(
                    at,
                    "an 'inline' function that is declared and never defined",
                );
            }
            _ => {}
        }
    }

    pub(super) fn definitions_by_symbol(&self) -> FxHashMap<Symbol, GlobalId> {
        let globals = self.unit.globals.iter_enumerated();
        globals
            .filter(|(_, global)| is_defined(global))
            .map(|(id, global)| (global.link_name(), id))
            .collect()
    }

    fn resolve_aliases(&mut self) {
        let aliases = std::mem::take(&mut self.linker.aliases);
        if aliases.is_empty() {
            return;
        }
        let defined = self.definitions_by_symbol();
        let targets: FxHashMap<_, _> = aliases
            .iter()
            .map(|&(id, target, _)| (self.unit[id].link_name(), target))
            .collect();
        for (alias, target, at) in aliases {
            let chain = std::iter::successors(Some(target), |name| targets.get(name).copied());
            match chain
                .take(crate::MAX_NESTING as usize)
                .find_map(|name| defined.get(&name))
            {
                _ if is_defined(&self.unit[alias])
                    && !matches!(self.unit[alias].definition, Definition::Alias(_)) =>
                {
                    self.error(
                        at,
                        format!(
                            "{} is both defined and an alias",
                            self.quote(self.unit[alias].name)
                        ),
                    );
                }
                Some(&target) => {
                    self.unit.globals[alias].definition = Definition::Alias(target);
                    self.check_alias(alias, target, at);
                    self.unit.globals[target].flags |= GlobalFlags::USED | GlobalFlags::NO_COMMON;
                }
                None => self.error(
                    at,
                    format!(
                        "the target {} of this alias is not defined in this file",
                        self.quote(target)
                    ),
                ),
            }
        }
    }

    fn settle_tentative(&mut self, id: GlobalId) {
        let Global { name, ty, at, .. } = self.unit[id];
        self.unit.globals[id].ty = match self.types().kind(ty) {
            TypeKind::Array(element, ArrayLength::Unknown) => {
                self.tolerate(
                    at,
                    format!(
                        "the array {} has no length, so it gets one element",
                        self.quote(name)
                    ),
                );
                self.array_of(element.with(ty.qualifiers()), ArrayLength::Fixed(1), at)
            }
            _ => self.object_type(Some(name), ty, at),
        };
        let global = &mut self.unit.globals[id];
        let excluded = GlobalFlags::NO_COMMON | GlobalFlags::THREAD_LOCAL | GlobalFlags::WEAK;
        let may_be_common = global.linkage == Linkage::External
            && !global.flags.intersects(excluded)
            && global.rare().section.is_none();
        let wanted = self.options.common || global.flags.contains(GlobalFlags::COMMON);
        global
            .flags
            .set(GlobalFlags::COMMON, may_be_common && wanted);
    }

    fn settle_internal(&mut self, id: GlobalId) {
        let Global {
            name,
            at,
            flags,
            definition,
            ..
        } = self.unit[id];
        if definition != Definition::None || !flags.contains(GlobalFlags::USED) {
            return self.warn_if_unused_global(id);
        }
        self.unit.globals[id].linkage = Linkage::External;
        if !self.pp.diagnostics.has_errors() {
            self.tolerate(
                at,
                format!(
                    "the 'static' function {} is used but never defined",
                    self.quote(name)
                ),
            );
        }
    }
}
