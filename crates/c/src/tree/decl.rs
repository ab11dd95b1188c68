//! What declarations declare: objects, functions, enumerators, and the scopes that name them.

use super::{
    BindingId, Bytes, DataId, EnumeratorId, FunctionId, GlobalId, LabelId, List, LocalId, ScopeId,
    StmtId,
};
use crate::types::{EnumId, Type};
use limpide_ir::format::FormatFamily;
use limpide_ir::{AllocationSize, Settings};
use limpide_source::{Loc, Symbol};
use rustc_hash::FxHashMap;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct LocalFlags: u16 {
        const PARAMETER = 1;
        /// `&`, or the decay of an array, was applied to it or to a part of it.
        const ADDRESS_TAKEN = 1 << 1;
        const REGISTER = 1 << 2;
        /// Some expression names it.
        const USED = 1 << 3;
        /// Some expression does more with it than assign to it.
        const READ = 1 << 4;
        const MAYBE_UNUSED = 1 << 5;
        /// A parameter that is written with brackets.
        const DECLARED_AS_ARRAY = 1 << 6;
        /// A parameter that is written with `[*]`.
        const UNSPECIFIED_LENGTH = 1 << 7;
        /// The `uninitialized` attribute: `-ftrivial-auto-var-init` leaves it alone.
        const UNINITIALIZED = 1 << 8;
        /// It is the hidden length of a variable-length array.
        const ARRAY_LENGTH = 1 << 15;
        /// Its address can only be taken after its initializer has run.
        const PRIVATE_WHILE_INITIALIZED = 1 << 9;
        /// A nested function uses it. That counts as taking its address.
        const SHARED = 1 << 14;
    }
}

/// A parameter or automatic variable. The compiler's own have no name and no `Declare` statement.
#[derive(Clone, Copy, Debug)]
pub struct Local {
    pub name: Option<Symbol>,
    pub ty: Type,
    pub at: Loc,
    pub scope: ScopeId,
    /// The alignment asked for, or 0.
    pub align: u32,
    pub flags: LocalFlags,
    /// `register int x asm("rax")`
    pub register: Option<Symbol>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    External,
    Internal,
    /// A `static` local, a static compound literal or a nested function: its name, if any, need not be unique.
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Default,
    Hidden,
    Protected,
    Internal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TlsModel {
    GlobalDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct GlobalFlags: u64 {
        const THREAD_LOCAL = 1;
        /// Some declaration says `inline`.
        const INLINE = 1 << 1;
        /// The body is only for inlining (C99 `inline`, GNU `extern inline`): the symbol is defined elsewhere.
        const INLINE_ONLY = 1 << 2;
        const GNU_INLINE = 1 << 3;
        const ALWAYS_INLINE = 1 << 4;
        const NO_INLINE = 1 << 5;
        const NO_RETURN = 1 << 6;
        /// By attribute, or by being `setjmp` or one of its kind.
        const RETURNS_TWICE = 1 << 7;
        const CONST = 1 << 8;
        const PURE = 1 << 9;
        const MALLOC = 1 << 10;
        const COLD = 1 << 11;
        /// The `retain` attribute: if it is emitted, the linker keeps it too.
        const RETAIN = 1 << 12;
        const WEAK = 1 << 13;
        /// The `used` attribute: emit it even if nothing refers to it.
        const KEEP = 1 << 14;
        /// A tentative definition that becomes a common symbol.
        const COMMON = 1 << 15;
        const NO_COMMON = 1 << 16;
        /// The library function behind a `__builtin_` name. The program may declare the same symbol too.
        const BUILTIN = 1 << 17;
        /// Some expression names it.
        const USED = 1 << 18;
        const MAYBE_UNUSED = 1 << 19;
        /// Declared by being called.
        const IMPLICIT = 1 << 20;
        const DEPRECATED = 1 << 21;
        const MUST_USE_RESULT = 1 << 22;
        const CONSTEXPR = 1 << 23;
        const NO_STACK_PROTECTOR = 1 << 24;
        /// Some declaration at file scope lacks `inline` or says `extern`.
        const DECLARED_EXTERN = 1 << 25;
        /// Some declaration at file scope says `inline` without `extern`.
        const DECLARED_PLAIN_INLINE = 1 << 26;
        /// A compound literal.
        const LITERAL = 1 << 27;
        /// As `MUST_USE_RESULT`, but a cast to `void` is a use.
        const NO_DISCARD = 1 << 28;
        /// A `weakref`: its symbol is weak only if no code names that directly.
        const WEAK_REFERENCE = 1 << 29;
        /// The `force_align_arg_pointer` attribute.
        const REALIGNS_STACK = 1 << 30;
        const NO_THROW = 1 << 31;
        /// The `noipa` attribute.
        const OPAQUE = 1 << 32;
        const FLATTEN = 1 << 33;
        const NO_PLT = 1 << 34;
        /// The `nocf_check` attribute.
        const UNTRACKED = 1 << 35;
        const NO_CLONE = 1 << 36;
        const NO_REORDER = 1 << 37;
        const SIMD = 1 << 38;
        const STACK_PROTECT = 1 << 39;
        /// The `no_caller_saved_registers` attribute.
        const SAVES_ALL_REGISTERS = 1 << 40;
        /// The `optnone` attribute.
        const UNOPTIMIZED = 1 << 41;
        /// `no_sanitize("address")` on a variable.
        const NO_RED_ZONE = 1 << 49;
        const NAKED = 1 << 55;
        /// A variable without storage, which stands for the register that its `asm` label names.
        const IN_REGISTER = 1 << 62;
        const RETURNS_NONNULL = 1 << 58;
        /// The `no_instrument_function` attribute.
        const UNANNOUNCED = 1 << 60;
        /// The `no_profile_instrument_function` attribute.
        const UNCOUNTED = 1 << 61;
        /// One of [`super::Unit::intrinsics`].
        const INTRINSIC = 1 << 50;
        /// Some expression does more with it than assign to it.
        const READ = 1 << 63;
        /// The attributes whose whole effect is on [`Function::settings`].
        const OF_SETTINGS = Self::NO_STACK_PROTECTOR.bits()
            | Self::STACK_PROTECT.bits()
            | Self::SAVES_ALL_REGISTERS.bits()
            | Self::NAKED.bits()
            | Self::UNOPTIMIZED.bits();
    }
}

impl GlobalFlags {
    /// Adds `later` attributes. Of two that contradict each other the first holds, as in GCC.
    #[inline]
    pub(crate) fn add(&mut self, mut later: GlobalFlags) {
        const INLINING: GlobalFlags = GlobalFlags::ALWAYS_INLINE.union(GlobalFlags::NO_INLINE);
        const PROTECTOR: GlobalFlags =
            GlobalFlags::STACK_PROTECT.union(GlobalFlags::NO_STACK_PROTECTOR);
        for rivals in [INLINING, PROTECTOR] {
            if self.intersects(rivals) {
                later -= rivals;
            }
        }
        *self |= later;
        if self.contains(GlobalFlags::OPAQUE) {
            *self = self.difference(GlobalFlags::ALWAYS_INLINE) | GlobalFlags::NO_INLINE;
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    /// Only declared here.
    None,
    /// An object without an initializer.
    Zero,
    Data(DataId),
    Function(FunctionId),
    /// Another name for something defined in this unit.
    Alias(GlobalId),
    /// An `ifunc`, with its resolver.
    Indirect(GlobalId),
}

/// A function, or an object with static or thread storage. All its declarations share one.
///
/// Several globals may have the same [`Global::link_name`], through asm labels, `weakref` and builtins.
#[derive(Clone, Debug)]
pub struct Global {
    pub name: Symbol,
    /// The composite of all its declarations.
    pub ty: Type,
    /// The definition, or else the first declaration.
    pub at: Loc,
    pub linkage: Linkage,
    pub flags: GlobalFlags,
    pub definition: Definition,
    /// The alignment asked for, or 0.
    pub align: u32,
    pub asm_label: Option<Symbol>,
    /// By attribute or pragma; `None` leaves it to the command line.
    pub visibility: Option<Visibility>,
    pub(crate) rare: Option<Box<RareAttributes>>,
}

/// The `alloc_size` attributes of what is not a global: pointers to functions, and their typedefs.
#[derive(Default)]
pub(crate) struct AllocatorPointers {
    /// Of locals and members, by their positions.
    pub declarations: FxHashMap<Loc, AllocationSize>,
    pub typedefs: FxHashMap<Type, AllocationSize>,
}

/// A point in the source, for comparing with others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SourceOrder {
    /// How many definitions come before it.
    pub definitions: usize,
    /// How many priorities do.
    pub priorities: u32,
}

/// The attributes that few declarations have.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RareAttributes {
    pub section: Option<Symbol>,
    /// The priority, 65535 unless given.
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    /// Where the first priority was given. As in GCC, that orders the function, and not its definition.
    pub prioritized_at: Option<SourceOrder>,
    pub tls_model: Option<TlsModel>,
    /// The message to give if a call survives optimization.
    pub error: Option<Symbol>,
    pub warning: Option<Symbol>,
    pub format: Option<FormatAttribute>,
    /// `format_arg`: a bit for each parameter that the result is a translation of.
    pub format_arguments: u64,
    /// See [`Self::is_nonnull`].
    pub(crate) nonnull: u64,
    /// How many arguments follow the null pointer that ends a list.
    pub sentinel: Option<u8>,
    pub deprecation: Option<Deprecation>,
    pub import_module: Option<Symbol>,
    pub import_name: Option<Symbol>,
    pub export_name: Option<Symbol>,
    /// `alloc_size`, as indices of parameters.
    pub allocation_size: Option<AllocationSize>,
    pub accesses: Vec<PointerAccess>,
    pub array_parameters: Vec<ArrayParameter>,
    pub deallocators: Vec<Deallocator>,
    pub is_nonstring: bool,
    /// After its attributes and pragmas; `None` leaves them to the command line.
    pub settings: Option<Settings>,
    /// A `target` attribute or pragma applies.
    pub has_target: bool,
    /// Those of `target_clones` other than the default, the most preferred first.
    pub versions: Vec<limpide_ir::FunctionVersion>,
}

impl RareAttributes {
    pub const NONE: RareAttributes = RareAttributes {
        section: None,
        constructor: None,
        destructor: None,
        prioritized_at: None,
        tls_model: None,
        error: None,
        warning: None,
        format: None,
        format_arguments: 0,
        nonnull: 0,
        sentinel: None,
        deprecation: None,
        import_module: None,
        import_name: None,
        export_name: None,
        allocation_size: None,
        accesses: Vec::new(),
        array_parameters: Vec::new(),
        deallocators: Vec::new(),
        is_nonstring: false,
        settings: None,
        has_target: false,
        versions: Vec::new(),
    };

    /// Whether the argument at `index`, if it is a pointer, must not be null. The attribute is only recorded when
    /// an optional warning or the sanitizer's check of it is on.
    pub fn is_nonnull(&self, index: usize) -> bool {
        self.nonnull == u64::MAX || index < 64 && self.nonnull >> index & 1 != 0
    }

    /// These attributes, with those of an `earlier` declaration where they say nothing.
    pub(crate) fn or(&self, earlier: &RareAttributes) -> RareAttributes {
        RareAttributes {
            section: self.section.or(earlier.section),
            constructor: self.constructor.or(earlier.constructor),
            destructor: self.destructor.or(earlier.destructor),
            prioritized_at: earlier.prioritized_at.or(self.prioritized_at),
            tls_model: self.tls_model.or(earlier.tls_model),
            error: self.error.or(earlier.error),
            warning: self.warning.or(earlier.warning),
            format: self.format.or(earlier.format),
            format_arguments: self.format_arguments | earlier.format_arguments,
            nonnull: self.nonnull | earlier.nonnull,
            sentinel: self.sentinel.or(earlier.sentinel),
            deprecation: self.deprecation.or(earlier.deprecation),
            import_module: self.import_module.or(earlier.import_module),
            import_name: self.import_name.or(earlier.import_name),
            export_name: self.export_name.or(earlier.export_name),
            allocation_size: self.allocation_size.or(earlier.allocation_size),
            accesses: union(&earlier.accesses, &self.accesses),
            array_parameters: earlier.array_parameters.clone(),
            deallocators: union(&earlier.deallocators, &self.deallocators),
            is_nonstring: self.is_nonstring || earlier.is_nonstring,
            settings: self.settings.or(earlier.settings),
            has_target: self.has_target || earlier.has_target,
            versions: if self.versions.is_empty() {
                earlier
            } else {
                self
            }
            .versions
            .clone(),
        }
    }
}

/// The items of `first`, and then those of `second` that are new.
fn union<T: Copy + PartialEq>(first: &[T], second: &[T]) -> Vec<T> {
    let new = second.iter().filter(|item| !first.contains(item));
    first.iter().chain(new).copied().collect()
}

/// `deprecated`, or `unavailable` if a use is an error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Deprecation {
    pub reason: Option<Symbol>,
    pub is_error: bool,
}

/// `access`: a parameter points to as many elements as another one says, or bytes if it is a `void *`. Both count from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PointerAccess {
    pub mode: AccessMode,
    pub pointer: u16,
    pub count: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AccessMode {
    None,
    ReadOnly,
    Write,
}

/// A parameter that is declared as an array of this length. The position counts from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ArrayParameter {
    pub position: u16,
    pub length: DeclaredLength,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DeclaredLength {
    Fixed(u64),
    /// The value of the parameter at this position.
    Parameter(u16),
}

/// `malloc(name, pointer)`: the function that frees the result, and which of its parameters takes it, from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Deallocator {
    pub name: Symbol,
    pub pointer: u16,
}

/// `format(printf, string, first)`. Positions count from 1, and `first` is 0 for a `va_list`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FormatAttribute {
    pub family: FormatFamily,
    pub string: u8,
    pub first: u8,
}

impl Global {
    pub fn link_name(&self) -> Symbol {
        self.asm_label.unwrap_or(self.name)
    }

    pub fn rare(&self) -> &RareAttributes {
        static NONE: RareAttributes = RareAttributes::NONE;
        self.rare.as_deref().unwrap_or(&NONE)
    }

    /// Whether its body is compiled several times, and a resolver chooses among the versions.
    pub fn has_versions(&self) -> bool {
        !self.rare().versions.is_empty()
            && matches!(self.definition, Definition::Function(_))
            && !self.flags.contains(GlobalFlags::INLINE_ONLY)
    }

    /// Whether the unit must define it even if nothing refers to it. The rest are lowered only on demand.
    pub fn is_root(&self) -> bool {
        let needed = self.linkage == Linkage::External
            || self
                .flags
                .intersects(GlobalFlags::KEEP | GlobalFlags::NO_REORDER)
            || self.rare().constructor.is_some()
            || self.rare().destructor.is_some();
        needed
            && self.definition != Definition::None
            && !self.flags.contains(GlobalFlags::INLINE_ONLY)
    }
}

/// The initial contents of a static object, little-endian.
#[derive(Clone, Debug, Default)]
pub struct StaticData {
    /// Shorter than the object if the rest is zero.
    pub bytes: Vec<u8>,
    /// The size of the type, or more if a flexible array member is initialized.
    pub size: u64,
    /// Disjoint, by ascending offset. `bytes` holds zeros beneath them.
    pub relocations: Vec<Relocation>,
}

#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    pub offset: u64,
    pub address: Address,
    /// `&&a - &&b`: the label to subtract, and the size of the difference.
    pub distance: Option<(LabelId, u8)>,
}

/// An address that the linker can compute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub base: AddressBase,
    pub addend: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressBase {
    Global(GlobalId),
    /// A string literal, and the alignment of its characters.
    String(Bytes, u8),
    Label(LabelId),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FunctionFlags: u8 {
        /// It calls something that returns twice.
        const CALLS_SETJMP = 1;
        const CALLS_ALLOCA = 1 << 1;
        const TAKES_LABEL_ADDRESS = 1 << 2;
        /// It uses `__builtin_va_arg_pack`, so it only works inlined.
        const FORWARDS_VARARGS = 1 << 3;
        /// It may meet structures or unions of variable size.
        const HAS_VARIABLE_RECORDS = 1 << 6;
        /// It has an entry in [`super::Unit::nestings`].
        const HAS_NESTING = 1 << 7;
    }
}

/// A function's definition.
#[derive(Clone, Debug)]
pub struct Function {
    pub global: GlobalId,
    /// The arguments arrive in this type's parameter types. In an old-style definition they may differ from the
    /// types of the locals, and are converted on entry.
    pub ty: Type,
    pub parameters: Vec<LocalId>,
    /// The indices of all its locals, parameters included, and of all its labels. Those of the functions that are
    /// nested in it are among them.
    pub locals: List<Local>,
    pub labels: List<super::Label>,
    /// Likewise, of the expressions and the statements in its body.
    pub exprs: List<super::Expr>,
    pub stmts: List<super::Stmt>,
    pub body: StmtId,
    pub scope: ScopeId,
    /// The closing brace.
    pub end: Loc,
    pub flags: FunctionFlags,
    /// After its attributes, and the pragmas around it and in it.
    pub settings: Settings,
}

#[derive(Clone, Copy, Debug)]
pub struct Enumerator {
    pub name: Symbol,
    pub ty: Type,
    pub at: Loc,
    pub value: i128,
    pub enumeration: EnumId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    File,
    Prototype,
    /// The parameters and the outermost block.
    Function,
    Block,
}

#[derive(Clone, Copy, Debug)]
pub struct Scope {
    pub kind: ScopeKind,
    /// The file scope is its own parent.
    pub parent: ScopeId,
    pub start: Loc,
    pub end: Loc,
}

impl ScopeId {
    pub const FILE: ScopeId = ScopeId::from_raw_unchecked(0);
}

/// What a name means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entity {
    Local(LocalId),
    Global(GlobalId),
    Typedef(Type),
    Enumerator(EnumeratorId),
    /// A structure, union or enumeration, in the name space of tags.
    Tag(Type),
}

/// A name in a scope. The unit keeps them all, in the order of their declarations.
#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub name: Symbol,
    pub entity: Entity,
    pub scope: ScopeId,
    pub at: Loc,
    pub shadows: Option<BindingId>,
}
