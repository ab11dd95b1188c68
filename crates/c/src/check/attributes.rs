//! Attributes: which are known, and what they add up to on one declaration.

use super::Checker;
use crate::tree::*;
use crate::types::{DataModel, FloatKind, Type};
use limpide_ir::AllocationSize;
use limpide_source::{Loc, Symbol, Warning};

/// The largest alignment that an ELF section can be asked for everywhere.
const MAX_REQUESTED_ALIGN: i128 = 1 << 28;

bitflags::bitflags! {
    /// The attributes without arguments that are about types.
    #[derive(Clone, Copy, Default)]
    pub(crate) struct Marks: u8 {
        const PACKED = 1;
        const TRANSPARENT = 1 << 1;
        const MAY_ALIAS = 1 << 2;
        const WEAKREF = 1 << 3;
        const UNINITIALIZED = 1 << 4;
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Attribute {
    Flag(GlobalFlags),
    Mark(Marks),
    /// It only gives hints or controls warnings, so the program means the same without it.
    Hint,
    /// It changes the meaning of the program in a way that is not implemented.
    Unsupported,
    Access,
    Alias,
    Aligned,
    AllocSize,
    Cleanup,
    Constructor,
    Deprecated,
    Destructor,
    Error,
    ExportName,
    Format,
    ImportModule,
    ImportName,
    Mode,
    Optimize,
    Section,
    Target,
    TlsModel,
    VectorSize,
    Visibility,
    Warning,
    WeakRef,
}

impl Attribute {
    #[inline]
    pub fn named(name: &[u8]) -> Option<Attribute> {
        use Attribute::*;
        Some(match plain(name) {
            b"always_inline" => Flag(GlobalFlags::ALWAYS_INLINE),
            b"cold" => Flag(GlobalFlags::COLD),
            b"common" => Flag(GlobalFlags::COMMON),
            b"const" => Flag(GlobalFlags::CONST),
            b"force_align_arg_pointer" => Flag(GlobalFlags::REALIGNS_STACK),
            b"gnu_inline" => Flag(GlobalFlags::GNU_INLINE),
            b"malloc" => Flag(GlobalFlags::MALLOC),
            b"no_stack_protector" => Flag(GlobalFlags::NO_STACK_PROTECTOR),
            b"nocommon" => Flag(GlobalFlags::NO_COMMON),
            b"noinline" => Flag(GlobalFlags::NO_INLINE),
            b"noipa" => Flag(GlobalFlags::NO_INLINE.union(GlobalFlags::OPAQUE)),
            b"nothrow" => Flag(GlobalFlags::NO_THROW),
            b"flatten" => Flag(GlobalFlags::FLATTEN),
            b"noplt" => Flag(GlobalFlags::NO_PLT),
            b"nocf_check" => Flag(GlobalFlags::UNTRACKED),
            b"uninitialized" => Mark(Marks::UNINITIALIZED),
            b"access" => Access,
            b"alloc_size" => AllocSize,
            b"noreturn" | b"_Noreturn" => Flag(GlobalFlags::NO_RETURN),
            b"pure" => Flag(GlobalFlags::PURE),
            b"retain" => Flag(GlobalFlags::RETAIN.union(GlobalFlags::NO_COMMON)),
            b"returns_twice" => Flag(GlobalFlags::RETURNS_TWICE),
            b"unused" | b"maybe_unused" => Flag(GlobalFlags::MAYBE_UNUSED),
            b"used" => Flag(GlobalFlags::KEEP.union(GlobalFlags::MAYBE_UNUSED)),
            b"warn_unused_result" => Flag(GlobalFlags::MUST_USE_RESULT),
            b"nodiscard" => Flag(GlobalFlags::NO_DISCARD),
            b"weak" => Flag(GlobalFlags::WEAK),
            b"may_alias" => Mark(Marks::MAY_ALIAS),
            b"packed" => Mark(Marks::PACKED),
            b"transparent_union" => Mark(Marks::TRANSPARENT),
            b"alias" => Alias,
            b"aligned" => Aligned,
            b"cleanup" => Cleanup,
            b"constructor" => Constructor,
            b"deprecated" => Deprecated,
            b"destructor" => Destructor,
            b"error" => Error,
            b"export_name" => ExportName,
            b"format" => Format,
            b"import_module" => ImportModule,
            b"import_name" => ImportName,
            b"mode" => Mode,
            b"optimize" => Optimize,
            b"section" => Section,
            b"target" => Target,
            b"tls_model" => TlsModel,
            b"vector_size" => VectorSize,
            b"visibility" => Visibility,
            b"warning" => Warning,
            b"weakref" => WeakRef,
            b"alloc_align"
            | b"artificial"
            | b"assume_aligned"
            | b"designated_init"
            | b"externally_visible"
            | b"fallthrough"
            | b"format_arg"
            | b"gcc_struct"
            | b"hot"
            | b"leaf"
            | b"no_icf"
            | b"no_instrument_function"
            | b"no_profile_instrument_function"
            | b"no_reorder"
            | b"no_sanitize"
            | b"no_sanitize_address"
            | b"no_sanitize_thread"
            | b"no_sanitize_undefined"
            | b"no_address_safety_analysis"
            | b"no_split_stack"
            | b"noclone"
            | b"nonnull"
            | b"nonstring"
            | b"reproducible"
            | b"returns_nonnull"
            | b"sentinel"
            | b"simd"
            | b"sysv_abi"
            | b"unsequenced"
            | b"warn_if_not_aligned"
            | b"cdecl" => Hint,
            b"ifunc"
            | b"interrupt"
            | b"ms_abi"
            | b"ms_struct"
            | b"naked"
            | b"noinit"
            | b"scalar_storage_order"
            | b"symver" => Unsupported,
            _ => return None,
        })
    }
}

/// The answer of `__has_attribute`.
pub(crate) fn has_attribute(name: &[u8]) -> bool {
    !matches!(Attribute::named(name), None | Some(Attribute::Unsupported))
}

/// `name` for `__name__`.
#[inline]
fn plain(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"__").and_then(|name| name.strip_suffix(b"__")).unwrap_or(name)
}

/// The attributes of one declaration or type.
#[derive(Clone, Default)]
pub(crate) struct Attributes {
    pub flags: GlobalFlags,
    pub marks: Marks,
    /// The alignment asked for, or 0.
    pub align: u32,
    pub details: Option<Box<Details>>,
}

/// The attributes that have arguments.
#[derive(Clone, Default)]
pub(crate) struct Details {
    pub rare: RareAttributes,
    pub visibility: Option<Visibility>,
    pub alias: Option<Symbol>,
    pub cleanup: Option<(Symbol, Loc)>,
    pub mode: Option<(Symbol, Loc)>,
    pub vector_size: Option<(u64, Loc)>,
}

impl Attributes {
    /// Whether `inline`, `_Thread_local` or `constexpr` is among the specifiers.
    #[inline]
    pub fn has_declaration_words(&self) -> bool {
        self.flags.intersects(GlobalFlags::INLINE | GlobalFlags::THREAD_LOCAL | GlobalFlags::CONSTEXPR)
    }

    fn details(&mut self) -> &mut Details {
        self.details.get_or_insert_default()
    }
}

impl Checker<'_> {
    /// Adds an attribute. `word` is its first argument if that is a bare name, and `arguments` are the others.
    pub fn add_attribute(
        &mut self,
        to: &mut Attributes,
        attribute: Attribute,
        word: Option<Symbol>,
        arguments: &[ExprId],
        at: Loc,
    ) {
        let text = arguments.first().and_then(|&argument| self.literal_symbol(argument));
        match (attribute, word, text, arguments) {
            (Attribute::Aligned, _, _, []) => to.align = to.align.max(DataModel::MAX_ALIGN),
            (Attribute::Aligned, _, _, &[align]) => to.align = to.align.max(self.alignment(align)),
            (Attribute::VectorSize, _, _, &[size]) => {
                let size = self.integer_constant_value(size, "the size of a vector");
                to.details().vector_size = size.map(|size| (size.try_into().unwrap_or(0), at));
            }
            (Attribute::Constructor, _, _, [] | [_]) => to.details().rare.constructor = Some(self.priority(arguments)),
            (Attribute::Destructor, _, _, [] | [_]) => to.details().rare.destructor = Some(self.priority(arguments)),
            (Attribute::Deprecated, ..) => {
                to.flags |= GlobalFlags::DEPRECATED;
                to.details().rare.deprecation = text;
            }
            (Attribute::Optimize, ..) => {
                for &argument in arguments {
                    if let Some(options) = self.literal_symbol(argument) {
                        self.pp.leniency.request(self.pp.names.bytes(options));
                    }
                }
            }
            (Attribute::Target, ..) => {
                for &argument in arguments {
                    if let Some(options) = self.literal_symbol(argument) {
                        let registers = &mut to.details().rare.vector_registers;
                        let so_far = registers.or(self.linker.vector_registers).unwrap_or(self.unit.vector_registers);
                        *registers = Some(so_far.with_options(&self.pp.names.text(options)));
                    }
                }
            }
            (Attribute::AllocSize, _, _, &[size]) => {
                let size = self.parameter_index(size);
                to.details().rare.allocation_size = size.map(|size| AllocationSize { size, count: None });
            }
            (Attribute::AllocSize, _, _, &[size, count]) => {
                if let (Some(size), count @ Some(_)) = (self.parameter_index(size), self.parameter_index(count)) {
                    to.details().rare.allocation_size = Some(AllocationSize { size, count });
                }
            }
            (Attribute::Access, Some(_), _, [_]) => {}
            (Attribute::Access, Some(_), _, &[pointer, count]) => {
                if let (Some(pointer), Some(count)) = (self.parameter_index(pointer), self.parameter_index(count)) {
                    to.details().rare.sized_pointers.push(SizedPointer { pointer, count });
                }
            }
            (Attribute::WeakRef, ..) => {
                to.marks |= Marks::WEAKREF;
                to.details().alias = text.or(to.details().alias);
            }
            (Attribute::Alias, _, Some(_), [_]) => to.details().alias = text,
            (Attribute::Section, _, Some(_), [_]) => to.details().rare.section = text,
            (Attribute::ImportModule, _, Some(_), [_]) => to.details().rare.import_module = text,
            (Attribute::ImportName, _, Some(_), [_]) => to.details().rare.import_name = text,
            (Attribute::ExportName, _, Some(_), [_]) => {
                to.flags |= GlobalFlags::KEEP | GlobalFlags::MAYBE_UNUSED;
                to.details().rare.export_name = text;
            }
            (Attribute::Error, _, Some(_), [_]) => to.details().rare.error = text,
            (Attribute::Warning, _, Some(_), [_]) => to.details().rare.warning = text,
            (Attribute::Visibility, _, Some(name), [_]) => to.details().visibility = self.visibility(name, at),
            (Attribute::TlsModel, _, Some(name), [_]) => to.details().rare.tls_model = self.tls_model(name, at),
            (Attribute::Cleanup, Some(function), _, []) => to.details().cleanup = Some((function, at)),
            (Attribute::Mode, Some(mode), _, []) => to.details().mode = Some((mode, at)),
            (Attribute::Format, Some(family), _, &[string, first]) => {
                let position =
                    |expr| crate::constant::integer(&self.unit, expr).and_then(|value| value.try_into().ok());
                let family = plain(self.pp.names.bytes(family));
                if let (Some(string @ 1..), Some(first)) = (position(string), position(first))
                    && let b"printf" | b"gnu_printf" | b"scanf" | b"gnu_scanf" = family
                {
                    to.details().rare.format =
                        Some(FormatAttribute { scanf: family.ends_with(b"scanf"), string, first });
                }
            }
            _ if arguments.iter().any(|&argument| self.is_wrong(argument)) => {}
            _ => self.error(at, "the arguments of this attribute have the wrong number or kind"),
        }
    }

    /// The value of an `aligned` attribute or of `_Alignas`; 0 asks for nothing.
    pub fn alignment(&mut self, expr: ExprId) -> u32 {
        match self.integer_constant_value(expr, "an alignment") {
            Some(align @ 1..=MAX_REQUESTED_ALIGN) if align.count_ones() == 1 => align as u32,
            Some(0) | None => 0,
            Some(align) => {
                self.error(
                    self.at(expr),
                    format!("the alignment {align} is not a power of two up to {MAX_REQUESTED_ALIGN}"),
                );
                0
            }
        }
    }

    /// The index of the parameter that an attribute's argument names by counting from 1.
    fn parameter_index(&self, position: ExprId) -> Option<u16> {
        let position = crate::constant::integer(&self.unit, position)?;
        u16::try_from(position).ok()?.checked_sub(1)
    }

    fn priority(&mut self, arguments: &[ExprId]) -> u16 {
        let Some(&argument) = arguments.first() else { return u16::MAX };
        let priority = self.integer_constant_value(argument, "a priority").unwrap_or(0);
        priority.try_into().unwrap_or_else(|_| {
            self.error(self.at(argument), "a priority must be from 0 to 65535");
            u16::MAX
        })
    }

    pub(super) fn visibility(&mut self, name: Symbol, at: Loc) -> Option<Visibility> {
        match self.pp.names.bytes(name) {
            b"default" => return Some(Visibility::Default),
            b"hidden" => return Some(Visibility::Hidden),
            b"protected" => return Some(Visibility::Protected),
            b"internal" => return Some(Visibility::Internal),
            _ => self.error(at, "a visibility must be 'default', 'hidden', 'protected' or 'internal'"),
        }
        None
    }

    fn tls_model(&mut self, name: Symbol, at: Loc) -> Option<TlsModel> {
        match self.pp.names.bytes(name) {
            b"global-dynamic" => return Some(TlsModel::GlobalDynamic),
            b"local-dynamic" => return Some(TlsModel::LocalDynamic),
            b"initial-exec" => return Some(TlsModel::InitialExec),
            b"local-exec" => return Some(TlsModel::LocalExec),
            _ => {
                self.error(at, "a TLS model must be 'global-dynamic', 'local-dynamic', 'initial-exec' or 'local-exec'")
            }
        }
        None
    }

    /// Applies `mode` and `vector_size` to the type that a declaration's specifiers name.
    #[inline]
    pub(super) fn reshape(&mut self, mut ty: Type, attributes: &Attributes) -> Type {
        let Some(details) = &attributes.details else { return ty };
        if let Some((mode, at)) = details.mode {
            ty = self.with_mode(ty, mode, at).with(ty.qualifiers());
        }
        if let Some((size, at)) = details.vector_size {
            ty = self.vector_of_size(ty, size, at).with(ty.qualifiers());
        }
        ty
    }

    fn with_mode(&mut self, ty: Type, mode: Symbol, at: Loc) -> Type {
        let name = plain(self.pp.names.bytes(mode));
        let digits = name.iter().skip(1).take_while(|byte| byte.is_ascii_digit()).count();
        let lanes = (name.starts_with(b"V") && digits > 0).then(|| String::from_utf8_lossy(&name[1..=digits]).parse());
        let name = if lanes.is_some() { &name[digits + 1..] } else { name };
        let types = self.types();
        let integer =
            |size: u8| types.integer_of_size(size.into(), types.is_signed(ty)).filter(|_| types.is_integer(ty));
        let real = |kind| (!types.is_integer(ty) && types.is_arithmetic(ty)).then_some(Type::float(kind));
        let scalar = match name {
            b"QI" | b"byte" => integer(1),
            b"HI" => integer(2),
            b"SI" => integer(4),
            b"DI" => integer(8),
            b"TI" => integer(16),
            b"word" | b"pointer" | b"unwind_word" => integer(types.model.pointer_size),
            b"SF" | b"SC" => real(FloatKind::Float),
            b"DF" | b"DC" => real(FloatKind::Double),
            b"XF" | b"XC" => real(FloatKind::LongDouble),
            b"TF" | b"TC" => real(FloatKind::Float128),
            _ => None,
        };
        match (scalar, lanes) {
            (Some(part), None) if name.ends_with(b"C") => self.unit.types.complex_of(part),
            (Some(scalar), None) => scalar,
            (Some(lane), Some(Ok::<u16, _>(lanes))) => {
                self.vector_of_size(lane, types.size_of(lane) * u64::from(lanes), at)
            }
            _ => {
                self.wrong_type(ty, at, format!("the mode {} is not supported for {}", self.quote(mode), self.show(ty)))
            }
        }
    }

    fn vector_of_size(&mut self, element: Type, size: u64, at: Loc) -> Type {
        const MAX_LANES: u64 = 1 << 16;
        if !self.types().is_real(element) || self.types().is_bool(element) {
            return self.wrong_type(
                element,
                at,
                format!("a vector cannot have elements of type {}", self.show(element)),
            );
        }
        let lanes = size / self.types().size_of(element);
        if !size.is_power_of_two() || !(1..=MAX_LANES).contains(&lanes) {
            let message = format!("a vector's size must be that of its element times a power of two up to {MAX_LANES}");
            return self.wrong_type(element, at, message);
        }
        self.unit.types.vector_of(element, lanes as u32)
    }

    /// Applies what a typedef or a type name takes over from its attributes.
    #[inline]
    pub fn adorn(&mut self, mut ty: Type, attributes: &Attributes) -> Type {
        if attributes.align > 0 {
            ty = self.unit.types.aligned(ty, attributes.align);
        }
        if attributes.marks.contains(Marks::MAY_ALIAS) {
            ty = self.unit.types.aliasing(ty);
        }
        if attributes.marks.contains(Marks::TRANSPARENT)
            && let crate::types::TypeKind::Record(record) = self.types().kind(ty)
        {
            self.unit.types.records[record].transparent = self.types().records[record].is_union;
        }
        ty
    }

    #[inline]
    pub(super) fn note_deprecation(&mut self, attributes: &Attributes, declared: Loc) {
        if attributes.flags.contains(GlobalFlags::DEPRECATED) {
            self.deprecations
                .insert(declared, attributes.details.as_ref().and_then(|details| details.rare.deprecation));
        }
    }

    #[inline]
    pub fn warn_if_deprecated(&mut self, name: Symbol, declared: Loc, at: Loc) {
        if !self.deprecations.is_empty()
            && let Some(&reason) = self.deprecations.get(&declared)
        {
            self.report_deprecated(name, reason, declared, at);
        }
    }

    #[cold]
    pub(super) fn report_deprecated(&mut self, name: Symbol, reason: Option<Symbol>, declared: Loc, at: Loc) {
        let reason = reason.map_or(String::new(), |reason| format!(": {}", self.pp.names.text(reason)));
        let message = format!("{} is deprecated{reason}", self.quote(name));
        let warning = super::report::warning(Warning::DeprecatedDeclarations, at, message);
        self.report(warning.note(declared, "it is declared here"));
    }
}
