//! The attributes that are known, on each target.

use super::AttributeMarks;
use crate::tree::GlobalFlags;
use limpide_abi::{AttributeSupport, Platform};
use limpide_ir::{Abi, Target};

/// Only its assembly knows what a naked function does, and no other code may be added to it.
const NAKED: GlobalFlags = GlobalFlags::NAKED
    .union(GlobalFlags::NO_INLINE)
    .union(GlobalFlags::OPAQUE)
    .union(GlobalFlags::UNANNOUNCED)
    .union(GlobalFlags::UNCOUNTED);

#[derive(Clone, Copy)]
pub(crate) enum Attribute {
    Flag(GlobalFlags),
    Mark(AttributeMarks),
    /// A promise that is not used, a hint, or about warnings or instrumentation that do not exist here.
    Hint,
    /// It changes the meaning of the program in a way that is not implemented.
    Unsupported,
    /// It gives one function the flag that starts like this and ends with the attribute's string.
    Setting(&'static str),
    Abi(Abi),
    Access,
    Alias,
    Aligned,
    AllocSize,
    Cleanup,
    Constructor,
    Copy,
    Deprecated,
    Destructor,
    Error,
    ExportName,
    Format,
    FormatArgument,
    Ifunc,
    ImportModule,
    ImportName,
    /// Only matters where indirect branches are tracked, and is not supported there.
    IndirectReturn,
    Malloc,
    Mode,
    NoSanitize,
    /// It stands for `no_sanitize` with this name.
    NoSanitizer(&'static str),
    Nonnull,
    Nonstring,
    Optimize,
    PatchableEntry,
    Persistent,
    Section,
    Sentinel,
    StorageOrder,
    StrictFlexArray,
    SymbolVersion,
    Target,
    TargetClones,
    TlsModel,
    Unavailable,
    VectorSize,
    Visibility,
    WarnIfNotAligned,
    Warning,
    WeakRef,
}

impl Attribute {
    /// An attribute of `__attribute__((name))` or `[[gnu::name]]`.
    #[inline]
    pub fn named(name: &[u8], target: Target) -> Option<Attribute> {
        let name = plain(name);
        Attribute::common(name).or_else(|| Attribute::of_target(name, target))
    }

    /// An attribute of `[[name]]`.
    pub fn standard(name: &[u8]) -> Option<Attribute> {
        match plain(name) {
            b"deprecated" | b"fallthrough" | b"maybe_unused" | b"nodiscard" | b"noreturn"
            | b"_Noreturn" | b"reproducible" | b"unsequenced" => Attribute::common(plain(name)),
            _ => None,
        }
    }

    #[inline]
    fn common(name: &[u8]) -> Option<Attribute> {
        use Attribute::*;
        Some(match name {
            b"always_inline" => Flag(GlobalFlags::ALWAYS_INLINE),
            b"cold" => Flag(GlobalFlags::COLD),
            b"common" => Flag(GlobalFlags::COMMON),
            b"const" => Flag(GlobalFlags::CONST),
            b"flatten" => Flag(GlobalFlags::FLATTEN),
            b"force_align_arg_pointer" => Flag(GlobalFlags::REALIGNS_STACK),
            b"gnu_inline" => Flag(GlobalFlags::GNU_INLINE),
            b"no_instrument_function" => Flag(GlobalFlags::UNANNOUNCED),
            b"no_profile_instrument_function" => Flag(GlobalFlags::UNCOUNTED),
            b"no_reorder" => Flag(GlobalFlags::NO_REORDER),
            b"noclone" => Flag(GlobalFlags::NO_CLONE),
            b"nocommon" => Flag(GlobalFlags::NO_COMMON),
            b"nodiscard" => Flag(GlobalFlags::NO_DISCARD),
            b"noinline" => Flag(GlobalFlags::NO_INLINE),
            b"noipa" => Flag(GlobalFlags::NO_INLINE.union(GlobalFlags::OPAQUE)),
            b"noplt" => Flag(GlobalFlags::NO_PLT),
            b"noreturn" | b"_Noreturn" | b"volatile" => Flag(GlobalFlags::NO_RETURN),
            b"nothrow" => Flag(GlobalFlags::NO_THROW),
            b"pure" => Flag(GlobalFlags::PURE),
            b"retain" => Flag(GlobalFlags::RETAIN.union(GlobalFlags::NO_COMMON)),
            b"returns_nonnull" => Flag(GlobalFlags::RETURNS_NONNULL),
            b"returns_twice" => Flag(GlobalFlags::RETURNS_TWICE),
            b"no_stack_protector" => Flag(GlobalFlags::NO_STACK_PROTECTOR),
            b"stack_protect" => Flag(GlobalFlags::STACK_PROTECT),
            b"simd" => Flag(GlobalFlags::SIMD),
            b"unused" | b"maybe_unused" => Flag(GlobalFlags::MAYBE_UNUSED),
            b"externally_visible" => Flag(GlobalFlags::KEEP),
            b"used" => Flag(GlobalFlags::KEEP.union(GlobalFlags::MAYBE_UNUSED)),
            b"warn_unused_result" => Flag(GlobalFlags::MUST_USE_RESULT),
            b"weak" => Flag(GlobalFlags::WEAK),
            b"designated_init" => Mark(AttributeMarks::DESIGNATED_INIT),
            b"fallthrough" => Mark(AttributeMarks::FALLTHROUGH),
            b"gcc_struct" => Mark(AttributeMarks::GCC_STRUCT),
            b"may_alias" => Mark(AttributeMarks::MAY_ALIAS),
            b"packed" => Mark(AttributeMarks::PACKED),
            b"transparent_union" => Mark(AttributeMarks::TRANSPARENT),
            b"uninitialized" => Mark(AttributeMarks::UNINITIALIZED),
            b"zero_call_used_regs" => Setting("-fzero-call-used-regs="),
            b"access" => Access,
            b"alias" => Alias,
            b"aligned" => Aligned,
            b"alloc_size" => AllocSize,
            b"cleanup" => Cleanup,
            b"constructor" => Constructor,
            b"copy" => Copy,
            b"deprecated" => Deprecated,
            b"destructor" => Destructor,
            b"error" => Error,
            b"export_name" => ExportName,
            b"format" => Format,
            b"format_arg" => FormatArgument,
            b"nonnull" => Nonnull,
            b"strict_flex_array" => StrictFlexArray,
            b"nonstring" => Nonstring,
            b"sentinel" => Sentinel,
            b"import_module" => ImportModule,
            b"import_name" => ImportName,
            b"malloc" => Malloc,
            b"mode" => Mode,
            b"no_address_safety_analysis" | b"no_sanitize_address" => NoSanitizer("address"),
            b"no_sanitize" => NoSanitize,
            b"no_sanitize_undefined" => NoSanitizer("undefined"),
            b"optimize" => Optimize,
            b"patchable_function_entry" => PatchableEntry,
            b"persistent" => Persistent,
            b"scalar_storage_order" => StorageOrder,
            b"section" => Section,
            b"target" => Target,
            b"tls_model" => TlsModel,
            b"unavailable" => Unavailable,
            b"vector_size" => VectorSize,
            b"visibility" => Visibility,
            b"warn_if_not_aligned" => WarnIfNotAligned,
            b"warning" => Warning,
            b"weakref" => WeakRef,
            // Promises and hints.
            b"alloc_align" | b"artificial" | b"assume_aligned" | b"hot" | b"leaf"
            | b"reproducible" | b"unsequenced" => Hint,
            // For warnings.
            b"tainted_args" => Hint,
            // What holds anyway.
            b"cdecl" | b"no_icf" => Hint,
            // Exemptions from instrumentation.
            b"no_sanitize_coverage"
            | b"no_sanitize_thread"
            | b"no_split_stack"
            | b"no_stack_limit" => Hint,
            b"interrupt" | b"noinit" => Unsupported,
            _ => return None,
        })
    }

    /// One that only some targets know.
    fn of_target(name: &[u8], target: Target) -> Option<Attribute> {
        use Attribute::{Flag, Hint, IndirectReturn, Setting, Unsupported};
        match name {
            b"ifunc" if target.has_indirect_functions() => return Some(Attribute::Ifunc),
            b"target_clones" if target.processor_detector().is_some() => {
                return Some(Attribute::TargetClones);
            }
            b"symver" if target.has_symbol_versions() => return Some(Attribute::SymbolVersion),
            b"ifunc" | b"symver" | b"target_clones" => return Some(Unsupported),
            _ => {}
        }
        Some(match Platform::of(target).attributes.support(name)? {
            AttributeSupport::Ignored => Hint,
            AttributeSupport::Refused => Unsupported,
            AttributeSupport::Implemented => match name {
                b"function_return" => Setting("-mfunction-return="),
                b"indirect_branch" => Setting("-mindirect-branch="),
                b"indirect_return" => IndirectReturn,
                b"ms_abi" => Attribute::Abi(Abi::Microsoft),
                b"ms_struct" => Attribute::Mark(AttributeMarks::MS_STRUCT),
                b"sysv_abi" => Attribute::Abi(Abi::Standard),
                b"naked" => Flag(NAKED),
                b"no_caller_saved_registers" => Flag(GlobalFlags::SAVES_ALL_REGISTERS),
                b"nocf_check" => Flag(GlobalFlags::UNTRACKED),
                b"optnone" => Flag(GlobalFlags::NO_INLINE.union(GlobalFlags::UNOPTIMIZED)),
                _ => unreachable!("a target lists an attribute that has no meaning here"),
            },
        })
    }
}

/// The answer of `__has_attribute`.
pub(crate) fn has_attribute(name: &[u8], target: Target) -> bool {
    match Attribute::named(name, target) {
        None | Some(Attribute::Unsupported | Attribute::IndirectReturn) => false,
        Some(Attribute::Setting(_) | Attribute::PatchableEntry) => target.is_native(),
        Some(_) => true,
    }
}

/// `name` for `__name__`.
#[inline]
pub(super) fn plain(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"__")
        .and_then(|name| name.strip_suffix(b"__"))
        .unwrap_or(name)
}
