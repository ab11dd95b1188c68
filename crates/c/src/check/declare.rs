//! Declarations of typedefs, parameters and local variables, and the initialization of any object.

use super::scope::ArenaMark;
use super::{Attributes, Checker};
use crate::preprocess::Standard;
use crate::tree::*;
use crate::types::{ArrayLength, Qualifiers, Type, TypeKind};
use limpide_source::{Loc, Symbol, Warning};

pub(super) const ONLY_EMPTY_BRACES: &str =
    "a variable-length array, or what holds one, can only be initialized with '{}'";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StorageClass {
    None,
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
}

/// What the specifiers of a declaration say.
pub(crate) struct Specifiers {
    pub ty: Type,
    pub at: Loc,
    pub storage: StorageClass,
    /// `inline`, `_Noreturn`, `_Thread_local` and `constexpr` are among the flags, and `_Alignas` in the alignment.
    pub attributes: Attributes,
    /// The alignment that `_Alignas` asks for, or 0.
    pub alignas: u32,
    /// The word `signed` is among them.
    pub says_signed: bool,
    /// No type is named, so it is `int`.
    pub implicit_int: bool,
    /// The type comes from the initializer.
    pub deduced: bool,
    /// A structure, union or enumeration is written out, rather than named by a typedef.
    pub has_tag: bool,
}

impl Specifiers {
    /// Whether any of them is about a declaration, and not about its type.
    #[inline]
    pub fn has_storage_words(&self) -> bool {
        self.storage != StorageClass::None
            || self.deduced
            || self.attributes.has_declaration_words()
    }
}

pub(crate) struct Declarator {
    pub name: Option<Symbol>,
    /// The name, or where it would be.
    pub at: Loc,
    pub ty: Type,
    /// Those of the specifiers too.
    pub attributes: Attributes,
    pub asm_label: Option<Symbol>,
    /// What is in the brackets that directly follow the name.
    pub array: Option<ArrayLength>,
    /// The list that directly follows the name.
    pub parameters: Option<ParameterList>,
}

impl Declarator {
    /// One without a name or a step, which leaves the type of the specifiers as it is.
    #[inline(always)]
    pub fn bare(specifiers: &Specifiers) -> Declarator {
        Declarator {
            name: None,
            at: specifiers.at,
            ty: specifiers.ty,
            attributes: specifiers.attributes.copied(),
            asm_label: None,
            array: None,
            parameters: None,
        }
    }
}

/// What a function's definition needs of its parameter list.
#[derive(Clone, Copy)]
pub(crate) struct ParameterList {
    /// The `(`.
    pub open: Loc,
    pub scope: Option<ScopeId>,
    pub mark: ArenaMark,
    /// Only names were given.
    pub old_style: bool,
    /// The indices of the bounds of its variable-length arrays.
    pub bounds: List<ExprId>,
}

/// The object that a declarator has declared.
#[derive(Clone, Copy)]
pub(crate) enum Declared {
    Local(LocalId),
    Global(GlobalId),
    Nothing,
}

/// The outcome of an initializer.
pub(crate) enum Initial {
    Value(ExprId),
    List(List<Initializer>),
    Data(StaticData),
}

impl Checker<'_> {
    pub fn declare(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        name: Symbol,
        has_initializer: bool,
    ) -> Declared {
        let Declarator {
            ty,
            at,
            ref attributes,
            ..
        } = *declarator;
        let is_function = self.types().is_function(ty);
        let storage = specifiers.storage;
        if specifiers.implicit_int {
            self.warn_of_implicit_int(name, at);
        }
        if attributes.has_declaration_words() || specifiers.alignas > 0 {
            self.check_rare_specifiers(specifiers, declarator, has_initializer);
        }
        if has_initializer && (is_function || storage == StorageClass::Typedef) {
            self.error(
                at,
                format!(
                    "{} is not a variable, so it cannot be initialized",
                    self.quote(name)
                ),
            );
        }
        if storage == StorageClass::Typedef {
            self.declare_typedef(name, declarator);
            if self.options.unsigned_bit_fields && self.is_explicitly_signed(specifiers) {
                self.signed_typedefs
                    .extend(self.typedef(name).map(Type::unqualified));
            }
            return Declared::Nothing;
        }
        if is_function {
            let function = match self.body.global {
                Some(parent) if storage == StorageClass::Auto => {
                    self.body.flags |= FunctionFlags::HAS_NESTING;
                    self.declare_nested(parent, declarator, name)
                }
                _ => self.declare_linked(storage, declarator, name, false),
            };
            if let Some(attributes) = self.function_typedefs.get(&ty).cloned() {
                self.apply_attributes(
                    function,
                    &Declarator {
                        attributes,
                        ..*declarator
                    },
                );
            }
            return Declared::Nothing;
        }
        self.refuse_untracked_pointer(attributes, at);
        if storage == StorageClass::Register
            && let Some(declared) = self.declare_in_register(declarator, name, has_initializer)
        {
            return declared;
        }
        if self.at_file_scope() || storage == StorageClass::Extern {
            return Declared::Global(self.declare_linked(
                storage,
                declarator,
                name,
                has_initializer,
            ));
        }
        if storage == StorageClass::Static || attributes.flags.contains(GlobalFlags::CONSTEXPR) {
            return Declared::Global(self.declare_static_local(declarator, name));
        }
        let local = self.new_local(storage, declarator, LocalFlags::empty());
        self.bind_new(name, Entity::Local(local), at);
        Declared::Local(local)
    }

    #[cold]
    pub fn warn_of_implicit_int(&mut self, name: Symbol, at: Loc) {
        let message = format!("the declaration of {} names no type", self.quote(name));
        if self.since(Standard::C23) {
            self.error(at, message);
        } else if self.warns_of_implicit(Warning::ImplicitInt) {
            self.warn(
                Warning::ImplicitInt,
                at,
                format!("{message}, so it is 'int'"),
            );
        }
    }

    #[inline(never)]
    fn check_rare_specifiers(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        has_initializer: bool,
    ) {
        let types = self.types();
        let Declarator {
            ty, at, attributes, ..
        } = declarator;
        let has = |flag| attributes.flags.contains(flag);
        let storage = specifiers.storage;
        let is_object = !types.is_function(*ty) && storage != StorageClass::Typedef;
        let is_lasting =
            self.at_file_scope() || matches!(storage, StorageClass::Static | StorageClass::Extern);
        let fault = if has(GlobalFlags::THREAD_LOCAL) && !(is_object && is_lasting) {
            "only a global or 'static' variable can be thread-local"
        } else if has(GlobalFlags::CONSTEXPR)
            && !(is_object && has_initializer && storage != StorageClass::Extern)
        {
            "'constexpr' needs a variable that is defined with an initializer"
        } else if has(GlobalFlags::CONSTEXPR)
            && ty.qualifiers() != Qualifiers::CONST
            && *ty != Type::ERROR
        {
            "a 'constexpr' variable cannot be 'volatile', 'restrict' or '_Atomic'"
        } else if specifiers.alignas > 0 && (!is_object || storage == StorageClass::Register) {
            "'_Alignas' cannot apply to a typedef, a function or a 'register' variable"
        } else if specifiers.alignas > 0 && attributes.align < types.align_of(*ty) {
            "'_Alignas' cannot lower the alignment of a type"
        } else if has(GlobalFlags::INLINE) && (is_object || storage == StorageClass::Typedef) {
            return self.tolerate(*at, "only a function can be 'inline'");
        } else {
            return;
        };
        self.error(*at, fault);
    }

    /// Whether `signed` is written here, or in a typedef that is named here. Only `-funsigned-bitfields` asks.
    pub(super) fn is_explicitly_signed(&self, specifiers: &Specifiers) -> bool {
        specifiers.says_signed || self.signed_typedefs.contains(&specifiers.ty.unqualified())
    }

    #[inline(never)]
    fn declare_typedef(&mut self, name: Symbol, declarator: &Declarator) {
        let at = declarator.at;
        let ty = self.adorn(declarator.ty, &declarator.attributes);
        let mut named = if ty == Type::ERROR {
            ty
        } else {
            self.unit.types.named(name, ty)
        };
        self.refuse_untracked_pointer(&declarator.attributes, at);
        self.refuse_other_order(ty, &declarator.attributes, at);
        if self.types().signature(ty).is_some() {
            self.note_function_typedef(named, declarator);
        }
        let is_variable = self.types().is_variably_modified(ty);
        match self.lookup_here(name) {
            Some(Binding {
                entity: Entity::Typedef(earlier),
                at: declared,
                ..
            }) if !is_variable => {
                if !self.types().compatible(earlier, ty) {
                    self.conflicting_types(name, ty, at, declared, &self.earlier_type(earlier));
                } else if declared != Loc::NONE {
                    self.feature(Standard::C11, at, "a repeated typedef");
                    // It keeps the alignment that it was given before.
                    if self.types().align_of(earlier) > self.types().align_of(ty) {
                        named = earlier;
                    }
                }
            }
            Some(earlier) => self.redeclared(earlier, Entity::Typedef(named), at),
            None => {}
        }
        if is_variable {
            self.add_guard(None, Some(name), at);
        }
        if let Some(size) = declarator.attributes.allocation_size() {
            self.unit
                .allocators
                .typedefs
                .insert(named.unqualified(), size);
        }
        self.note_deprecation(&declarator.attributes, at);
        self.note_type_attributes(named, declarator.ty, &declarator.attributes);
        self.bind(name, Entity::Typedef(named), at);
        if !self.at_file_scope() {
            self.watch_typedef(name, &declarator.attributes);
        }
    }

    fn note_function_typedef(&mut self, named: Type, declarator: &Declarator) {
        let mut attributes = self
            .function_typedefs
            .get(&declarator.ty)
            .cloned()
            .unwrap_or_default();
        attributes.merge(declarator.attributes.clone().take_function_type_part());
        if !attributes.flags.is_empty() || attributes.details.is_some() {
            self.function_typedefs.insert(named, attributes);
        }
    }

    /// `note` says what was declared at `declared`.
    #[cold]
    pub(super) fn conflicting_types(
        &mut self,
        name: Symbol,
        ty: Type,
        at: Loc,
        declared: Loc,
        note: &str,
    ) {
        let message = format!(
            "conflicting types for {}: it is {} here",
            self.quote(name),
            self.show(ty)
        );
        self.conflict(at, message, declared, note);
    }

    pub(super) fn earlier_type(&self, earlier: Type) -> String {
        format!("the earlier declaration made it {}", self.show(earlier))
    }

    #[inline(always)]
    fn new_local(
        &mut self,
        storage: StorageClass,
        declarator: &Declarator,
        mut flags: LocalFlags,
    ) -> LocalId {
        flags.set(LocalFlags::REGISTER, storage == StorageClass::Register);
        let scope = self.scope();
        let local = self.unit.locals.push(Local {
            name: declarator.name,
            ty: declarator.ty,
            at: declarator.at,
            scope,
            align: 0,
            flags,
            register: None,
        });
        if !declarator.attributes.is_empty() || declarator.asm_label.is_some() {
            self.apply_local_attributes(local, storage, declarator);
        }
        local
    }

    #[cold]
    fn apply_local_attributes(
        &mut self,
        id: LocalId,
        storage: StorageClass,
        declarator: &Declarator,
    ) {
        let Declarator {
            ty,
            at,
            ref attributes,
            asm_label,
            ..
        } = *declarator;
        self.note_allocator(attributes, at);
        self.note_nonstring(attributes, at);
        self.note_pointer_attributes(attributes, at);
        self.note_no_return_pointer(attributes, at);
        let flags = &mut self.unit.locals[id].flags;
        flags.set(
            LocalFlags::MAYBE_UNUSED,
            attributes.flags.contains(GlobalFlags::MAYBE_UNUSED),
        );
        flags.set(
            LocalFlags::UNINITIALIZED,
            attributes
                .marks
                .contains(super::AttributeMarks::UNINITIALIZED),
        );
        if asm_label.is_some() && storage != StorageClass::Register {
            self.warn(
                Warning::Attributes,
                at,
                "the 'asm' label of an automatic variable is ignored without 'register'",
            );
        }
        let register = asm_label.filter(|_| storage == StorageClass::Register);
        if register.is_some() && ty.is_volatile() {
            let message = "'volatile' does not keep the reads and writes of a register variable";
            self.warn(Warning::VolatileRegisterVar, at, message);
        }
        self.unit.locals[id].align = attributes.align;
        self.unit.locals[id].register = register;
    }

    /// The type that a parameter declared as `ty` has.
    #[inline(always)]
    pub(super) fn adjust_parameter(&mut self, ty: Type) -> Type {
        match self.types().kind(ty) {
            TypeKind::Array(element, _) => {
                self.unit.types.pointer_to(element.with(ty.qualifiers()))
            }
            TypeKind::Function(_) => self.unit.types.pointer_to(ty),
            _ => ty,
        }
    }

    /// Checks a parameter's declaration, and adjusts its type.
    #[inline(always)]
    pub(super) fn check_parameter(
        &mut self,
        specifiers: &Specifiers,
        declarator: &mut Declarator,
    ) -> LocalFlags {
        let Declarator { name, ty, at, .. } = *declarator;
        if !matches!(
            specifiers.storage,
            StorageClass::None | StorageClass::Register
        ) || specifiers.attributes.has_declaration_words()
            || specifiers.alignas > 0
            || specifiers.deduced
        {
            self.error(
                specifiers.at,
                "a parameter can have no specifier but 'register' besides its type",
            );
        }
        self.refuse_untracked_pointer(&declarator.attributes, at);
        if let Some(name) = name.filter(|_| specifiers.implicit_int) {
            self.warn_of_implicit_int(name, at);
        }
        declarator.ty = match self.types().is_void(ty) {
            true => self.wrong_type(
                ty,
                at,
                "a parameter cannot have type 'void'; only '(void)' alone means none",
            ),
            false => self.adjust_parameter(ty),
        };
        match declarator.array {
            Some(ArrayLength::Unspecified) => {
                LocalFlags::PARAMETER | LocalFlags::UNSPECIFIED_LENGTH
            }
            Some(_) => LocalFlags::PARAMETER | LocalFlags::DECLARED_AS_ARRAY,
            None => LocalFlags::PARAMETER,
        }
    }

    /// Declares a parameter of a prototype, and returns its type as the function's type has it.
    #[inline]
    pub fn declare_parameter(
        &mut self,
        specifiers: &Specifiers,
        declarator: &mut Declarator,
    ) -> Type {
        let flags = self.check_parameter(specifiers, declarator);
        let local = self.new_local(specifiers.storage, declarator, flags);
        if let Some(brackets) = declarator.array {
            self.note_array_parameter(local, brackets);
        }
        if let Some(name) = declarator.name {
            self.bind_new(name, Entity::Local(local), declarator.at);
        }
        self.as_passed(declarator.ty, declarator.at)
    }

    #[inline(never)]
    fn declare_static_local(&mut self, declarator: &Declarator, name: Symbol) -> GlobalId {
        let Declarator { mut ty, at, .. } = *declarator;
        if self.types().is_vla(ty) {
            ty = self.wrong_type(
                ty,
                at,
                format!(
                    "the 'static' variable {} must have a constant size",
                    self.quote(name)
                ),
            );
        }
        let global = self.new_global(name, ty, at, Linkage::None);
        self.unit.globals[global].definition = Definition::Zero;
        self.apply_attributes(global, declarator);
        self.bind_new(name, Entity::Global(global), at);
        if !ty.is_const() {
            self.note_static_use(name, at);
        }
        if self.unit[global].flags.contains(GlobalFlags::KEEP)
            && let Some(function) = self.body.global
            && self.unit[function].flags.contains(GlobalFlags::INLINE)
        {
            self.unit
                .kept_statics
                .entry(function)
                .or_default()
                .push(global);
        }
        self.emit(StmtKind::DeclareStatic(global), at);
        global
    }

    /// Makes the later uses of an object silent, after a syntax error in its initializer.
    pub fn give_up(&mut self, declared: Declared) {
        match declared {
            Declared::Local(local) => self.unit.locals[local].ty = Type::ERROR,
            Declared::Global(global) => self.unit.globals[global].ty = Type::ERROR,
            Declared::Nothing => {}
        }
    }

    /// The initializer, without braces, of a local that is not an array.
    pub fn initial_value(&mut self, value: ExprId, ty: Type) -> Initial {
        if self.types().is_vla(ty) {
            self.error(self.at(value), ONLY_EMPTY_BRACES);
        }
        self.lint_full_expression(value);
        Initial::Value(self.convert_for(super::Purpose::Initialization, value, ty.unqualified()))
    }

    /// The type to read the initializer of `declared` for.
    pub fn initialized_type(&mut self, declared: Declared) -> Type {
        let (name, ty, at) = match declared {
            Declared::Local(local) => (
                self.unit[local].name,
                self.unit[local].ty,
                self.unit[local].at,
            ),
            Declared::Global(global) => (
                Some(self.unit[global].name),
                self.unit[global].ty,
                self.unit[global].at,
            ),
            Declared::Nothing => return Type::ERROR,
        };
        if self.types().is_array(ty) {
            ty
        } else {
            self.object_type(name, ty, at)
        }
    }

    /// `ty`, if an object can have it.
    #[inline]
    pub(super) fn object_type(&mut self, name: Option<Symbol>, ty: Type, at: Loc) -> Type {
        if self.types().is_complete(ty) {
            return ty;
        }
        let what = name.map_or("the object".to_owned(), |name| self.quote(name));
        let message = match self.types().kind(ty) {
            TypeKind::Array(..) => format!("the array {what} needs a length or an initializer"),
            _ => format!("{what} has the incomplete type {}", self.show(ty)),
        };
        self.wrong_type(ty, at, message)
    }

    /// Ends the declaration of an object, given its initializer and the type as that has completed it.
    pub fn define(
        &mut self,
        declared: Declared,
        declarator: &Declarator,
        initial: Option<(Initial, Type)>,
    ) {
        match (declared, initial) {
            (Declared::Local(local), initial) => self.define_local(local, declarator, initial),
            (Declared::Global(global), Some((Initial::Data(data), ty))) => {
                let definition = Definition::Data(self.unit.data.push(data));
                let global = &mut self.unit.globals[global];
                global.ty = ty;
                global.definition = definition;
            }
            (Declared::Global(global), None) if self.unit[global].linkage == Linkage::None => {
                self.unit.globals[global].ty =
                    self.object_type(declarator.name, self.unit[global].ty, declarator.at);
            }
            _ => {}
        }
    }

    fn define_local(
        &mut self,
        local: LocalId,
        declarator: &Declarator,
        initial: Option<(Initial, Type)>,
    ) {
        let Declarator { name, at, .. } = *declarator;
        let (kind, ty) = match initial {
            Some((Initial::Value(value), ty)) => (StmtKind::DeclareValue(local, value), ty),
            Some((Initial::List(steps), ty)) => (StmtKind::DeclareList(local, steps), ty),
            _ => (
                StmtKind::Declare(local),
                self.object_type(name, declarator.ty, at),
            ),
        };
        let may_come_back = self.body.may_come_back();
        let declared = &mut self.unit.locals[local];
        declared.ty = ty;
        if !declared.flags.contains(LocalFlags::ADDRESS_TAKEN) && !may_come_back {
            declared.flags |= LocalFlags::PRIVATE_WHILE_INITIALIZED;
        }
        self.emit(kind, at);
        if let Some(name) = name {
            self.warn_if_large(name, ty, at);
            if !matches!(kind, StmtKind::Declare(_)) {
                self.note_initialized(name);
            }
        }
        if let StmtKind::DeclareValue(_, value) = kind {
            self.warn_of_self_initialization(local, value);
        }
        if let StmtKind::DeclareValue(_, value) = kind
            && ty.qualifiers() == Qualifiers::CONST
            && let Some(constant) = crate::constant::required(&self.unit, value)
        {
            self.unit.local_constants.insert(local, constant);
        }
        let cleanup = declarator
            .attributes
            .details
            .as_ref()
            .and_then(|details| details.cleanup);
        if let Some((function, at)) = cleanup {
            self.unit.locals[local].flags |= LocalFlags::USED | LocalFlags::READ;
            self.expose_for_cleanup(local, function, at);
        }
        if cleanup.is_some() || self.types().is_variably_modified(ty) {
            self.add_guard(
                (cleanup.is_some() || self.types().is_vla(ty)).then_some(local),
                name,
                at,
            );
        }
    }

    fn expose_for_cleanup(&mut self, local: LocalId, function: Symbol, at: Loc) {
        let callee = self
            .known_name(function, at, true)
            .unwrap_or_else(|| self.unknown_value(function, at));
        if !self.types().is_function(self.ty(callee)) {
            self.reject_operand(callee, at, "the argument of 'cleanup' must be a function");
            return;
        }
        let object = self.node(ExprKind::Local(local), self.unit[local].ty, at);
        let address = self.address_of(object, at);
        let call = self.call(callee, &mut [address], at);
        self.emit(StmtKind::Cleanup(local, call), at);
    }

    pub fn static_assertion(&mut self, condition: ExprId, message: Option<ExprId>, at: Loc) {
        let truth = self.integer_constant_truth(condition, "the condition of a static assertion");
        if truth == Some(false) {
            let text = message.and_then(|message| self.literal_text(message));
            let reason = text.map_or(String::new(), |text| {
                format!(": {}", String::from_utf8_lossy(&self.unit[text]))
            });
            self.error(at, format!("static assertion failed{reason}"));
        }
    }
}
