//! Attributes: their arguments, and what they add up to on one declaration.

mod abi;
mod buffers;
mod copy;
mod names;
mod query;
mod sanitize;
mod storage_order;
mod symbol_versions;
mod types;

pub(crate) use buffers::BracketedParameter;
pub(crate) use names::{Attribute, has_attribute};
pub(crate) use types::Embedded;

use super::Checker;
use super::settings::{OptionRequest, RequestKind};
use crate::tree::*;
use crate::types::DataModel;
use limpide_ir::format::FormatFamily;
use limpide_ir::{Abi, AllocationSize};
use limpide_source::{Loc, Symbol, Warning};
use names::plain;

/// The largest alignment that an ELF section can be asked for everywhere.
const MAX_REQUESTED_ALIGN: i128 = 1 << 28;

bitflags::bitflags! {
    /// The attributes without arguments that are about types and locals.
    #[derive(Clone, Copy, Default)]
    pub(crate) struct AttributeMarks: u16 {
        const PACKED = 1;
        const TRANSPARENT = 1 << 1;
        const MAY_ALIAS = 1 << 2;
        const WEAKREF = 1 << 3;
        const UNINITIALIZED = 1 << 4;
        const FALLTHROUGH = 1 << 5;
        const DESIGNATED_INIT = 1 << 6;
        const BIG_ENDIAN = 1 << 12;
        const LITTLE_ENDIAN = 1 << 13;
        const MS_STRUCT = 1 << 14;
        const GCC_STRUCT = 1 << 15;
    }
}

/// `__attribute__((...))` or `[[...]]`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Gnu,
    Standard,
}

/// The attributes of one declaration or type.
#[derive(Clone, Default)]
pub(crate) struct Attributes {
    pub flags: GlobalFlags,
    pub marks: AttributeMarks,
    /// The alignment asked for, or 0.
    pub align: u32,
    pub details: Option<Box<Details>>,
}

/// The attributes that have arguments.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Details {
    pub rare: RareAttributes,
    pub visibility: Option<Visibility>,
    pub alias: Option<Symbol>,
    pub resolver: Option<Symbol>,
    /// `ms_abi` or `sysv_abi`, until it has been applied to a type.
    pub abi: Option<(Abi, Loc)>,
    pub symbol_versions: Vec<(Symbol, Loc)>,
    pub cleanup: Option<(Symbol, Loc)>,
    pub mode: Option<(Symbol, Loc)>,
    pub vector_size: Option<(u64, Loc)>,
    /// The last `aligned`, or 0 if a later attribute has made another type.
    pub type_align: Option<u32>,
    /// `warn_if_not_aligned`.
    pub wanted_alignment: Option<u32>,
    pub strict_flex_array: Option<u8>,
    pub requests: Vec<OptionRequest>,
}

impl Attributes {
    /// As `clone`, but without a call if there are no details.
    #[inline(always)]
    pub fn copied(&self) -> Attributes {
        match self.details {
            None => Attributes {
                details: None,
                ..*self
            },
            Some(_) => self.clone(),
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.flags.is_empty() && self.marks.is_empty() && self.align == 0 && self.details.is_none()
    }

    /// Whether `inline`, `_Thread_local` or `constexpr` is among the specifiers.
    #[inline]
    pub fn has_declaration_words(&self) -> bool {
        self.flags
            .intersects(GlobalFlags::INLINE | GlobalFlags::THREAD_LOCAL | GlobalFlags::CONSTEXPR)
    }

    pub fn details(&mut self) -> &mut Details {
        self.details.get_or_insert_default()
    }

    #[inline]
    pub fn allocation_size(&self) -> Option<AllocationSize> {
        self.details.as_ref()?.rare.allocation_size
    }

    #[inline]
    pub fn type_align(&self) -> Option<u32> {
        self.details.as_ref()?.type_align
    }

    fn align_to(&mut self, align: u32) {
        if align > 0 {
            self.align = self.align.max(align);
            self.details().type_align = Some(align);
        }
    }

    /// Adds attributes that come after these.
    pub fn merge(&mut self, later: Attributes) {
        self.flags.add(later.flags);
        self.marks |= later.marks;
        self.align = self.align.max(later.align);
        let Some(later) = later.details else { return };
        let details = self.details();
        details.rare = later.rare.or(&details.rare);
        details.visibility = later.visibility.or(details.visibility);
        details.alias = later.alias.or(details.alias);
        details.resolver = later.resolver.or(details.resolver);
        details.abi = later.abi.or(details.abi);
        details.symbol_versions.extend(later.symbol_versions);
        details.cleanup = later.cleanup.or(details.cleanup);
        details.mode = later.mode.or(details.mode);
        details.vector_size = later.vector_size.or(details.vector_size);
        details.type_align = later.type_align.or(details.type_align);
        details.wanted_alignment = later.wanted_alignment.or(details.wanted_alignment);
        details.strict_flex_array = later.strict_flex_array.or(details.strict_flex_array);
        details.requests.extend(later.requests);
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
        let text = arguments
            .first()
            .and_then(|&argument| self.literal_symbol(argument));
        match (attribute, word, text, arguments) {
            (Attribute::Aligned, _, _, []) => to.align_to(DataModel::MAX_ALIGN),
            (Attribute::Aligned, _, _, &[align]) => to.align_to(self.alignment(align)),
            (Attribute::WarnIfNotAligned, _, _, &[align]) => {
                to.details().wanted_alignment = Some(self.alignment(align).max(1))
            }
            (Attribute::StrictFlexArray, _, _, &[level]) => {
                match self.integer_constant_value(level, "the level of 'strict_flex_array'") {
                    Some(level @ 0..=3) => to.details().strict_flex_array = Some(level as u8),
                    Some(_) => {
                        self.error(at, "the level of 'strict_flex_array' must be from 0 to 3")
                    }
                    None => {}
                }
            }
            (Attribute::VectorSize, _, _, &[size]) => {
                let size = self.integer_constant_value(size, "the size of a vector");
                to.details().vector_size = size.map(|size| (size.try_into().unwrap_or(0), at));
                to.details().type_align = Some(0);
            }
            (Attribute::Constructor, _, _, [] | [_]) => {
                let priority = self.priority(to, arguments);
                to.details().rare.constructor = Some(priority);
            }
            (Attribute::Destructor, _, _, [] | [_]) => {
                let priority = self.priority(to, arguments);
                to.details().rare.destructor = Some(priority);
            }
            (Attribute::Deprecated, ..) => {
                to.flags |= GlobalFlags::DEPRECATED;
                to.details().rare.deprecation.get_or_insert(Deprecation {
                    reason: text,
                    is_error: false,
                });
            }
            (Attribute::Unavailable, ..) => {
                to.flags |= GlobalFlags::DEPRECATED;
                to.details().rare.deprecation = Some(Deprecation {
                    reason: text,
                    is_error: true,
                });
            }
            (Attribute::Optimize, _, _, [_, ..]) => {
                self.request_options(to, RequestKind::Optimize, arguments)
            }
            (Attribute::Target, _, _, [_, ..]) => {
                self.request_options(to, RequestKind::Target, arguments)
            }
            (Attribute::Setting(prefix), _, Some(value), [_]) => {
                let flag = format!("{prefix}{}", self.pp.names.text(value));
                self.request(to, RequestKind::Flag, &flag, at);
            }
            (Attribute::NoSanitize, _, _, [_, ..]) => self.exempt_from_listed(to, arguments),
            (Attribute::NoSanitizer(name), _, _, []) => self.exempt_from(to, name, at),
            (Attribute::PatchableEntry, _, _, [_] | [_, _]) => {
                let mut counts = Vec::new();
                for &argument in arguments {
                    let Some(count) =
                        self.integer_constant_value(argument, "a number of instructions")
                    else {
                        return;
                    };
                    counts.push(count.to_string());
                }
                self.request(
                    to,
                    RequestKind::Flag,
                    &format!("-fpatchable-function-entry={}", counts.join(",")),
                    at,
                );
            }
            (Attribute::IndirectReturn, _, _, []) => {
                if self.unit.settings.protections.track_branches {
                    self.error(
                        at,
                        "the attribute 'indirect_return' is not supported with -fcf-protection",
                    );
                }
            }
            (Attribute::Copy, _, _, &[source]) => self.copy_attributes(to, source),
            (Attribute::Persistent, _, _, []) => {
                to.details().rare.section = Some(self.pp.names.intern(".persistent"))
            }
            (Attribute::AllocSize, _, _, &[size]) => {
                let size = self.parameter_index(size);
                to.details().rare.allocation_size =
                    size.map(|size| AllocationSize { size, count: None });
            }
            (Attribute::AllocSize, _, _, &[size, count]) => {
                if let (Some(size), count @ Some(_)) =
                    (self.parameter_index(size), self.parameter_index(count))
                {
                    to.details().rare.allocation_size = Some(AllocationSize { size, count });
                }
            }
            (Attribute::Access, Some(mode), _, [_] | [_, _]) => {
                self.add_access(to, mode, arguments)
            }
            (Attribute::Malloc, Some(name), ..) => self.add_deallocator(to, name, arguments),
            (Attribute::Malloc, None, ..) => {}
            (Attribute::Nonstring, ..) => to.details().rare.is_nonstring = true,
            (Attribute::WeakRef, ..) => {
                to.marks |= AttributeMarks::WEAKREF;
                to.details().alias = text.or(to.details().alias);
            }
            (Attribute::Alias, _, Some(_), [_]) => to.details().alias = text,
            (Attribute::StorageOrder, _, Some(order), [_]) => self.add_storage_order(to, order, at),
            (Attribute::Abi(abi), _, _, []) => self.add_abi(to, abi, at),
            (Attribute::SymbolVersion, _, Some(_), _) => self.add_symbol_versions(to, arguments),
            (Attribute::Ifunc, _, Some(_), [_]) => to.details().resolver = text,
            (Attribute::TargetClones, _, _, [_, ..]) => {
                to.details().rare.versions = self.versions(arguments, at).unwrap_or_default()
            }
            (Attribute::Section, _, Some(_), [_]) => to.details().rare.section = text,
            (Attribute::ImportModule, _, Some(_), [_]) => to.details().rare.import_module = text,
            (Attribute::ImportName, _, Some(_), [_]) => to.details().rare.import_name = text,
            (Attribute::ExportName, _, Some(_), [_]) => {
                to.flags |= GlobalFlags::KEEP | GlobalFlags::MAYBE_UNUSED;
                to.details().rare.export_name = text;
            }
            (Attribute::Error, _, Some(_), [_]) => to.details().rare.error = text,
            (Attribute::Warning, _, Some(_), [_]) => to.details().rare.warning = text,
            (Attribute::Visibility, _, Some(name), [_]) => {
                to.details().visibility = self.visibility(name, at)
            }
            (Attribute::TlsModel, _, Some(name), [_]) => {
                to.details().rare.tls_model = self.tls_model(name, at)
            }
            (Attribute::Cleanup, Some(function), _, []) => {
                to.details().cleanup = Some((function, at))
            }
            (Attribute::Mode, Some(mode), _, []) => {
                to.details().mode = Some((mode, at));
                to.details().type_align = Some(0);
            }
            (Attribute::Format, Some(family), _, &[string, first]) => {
                let position = |expr| {
                    crate::constant::integer(&self.unit, expr)
                        .and_then(|value| value.try_into().ok())
                };
                let family = plain(self.pp.names.bytes(family));
                let family = FormatFamily::named(family.strip_prefix(b"gnu_").unwrap_or(family));
                if let (Some(string @ 1..), Some(first), Some(family)) =
                    (position(string), position(first), family)
                {
                    to.details().rare.format = Some(FormatAttribute {
                        family,
                        string,
                        first,
                    });
                }
            }
            (Attribute::FormatArgument, ..) => {
                to.details().rare.format_arguments |= self.parameter_set(arguments)
            }
            (Attribute::Nonnull, _, _, []) => to.details().rare.nonnull = u64::MAX,
            (Attribute::Nonnull, ..) => to.details().rare.nonnull |= self.parameter_set(arguments),
            (Attribute::Sentinel, _, _, []) => to.details().rare.sentinel = Some(0),
            (Attribute::Sentinel, _, _, &[from_end, ..]) => {
                let from_end = crate::constant::integer(&self.unit, from_end);
                to.details().rare.sentinel = from_end.and_then(|count| count.try_into().ok());
            }
            _ if arguments.iter().any(|&argument| self.is_wrong(argument)) => {}
            _ => self.error(
                at,
                "the arguments of this attribute have the wrong number or kind",
            ),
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
                    format!(
                        "the alignment {align} is not a power of two up to {MAX_REQUESTED_ALIGN}"
                    ),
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

    /// A bit for each parameter that the arguments of an attribute name.
    fn parameter_set(&self, positions: &[ExprId]) -> u64 {
        let indices = positions
            .iter()
            .filter_map(|&position| self.parameter_index(position));
        indices.fold(0, |set, index| set | 1u64.unbounded_shl(index.into()))
    }

    fn priority(&mut self, to: &mut Attributes, arguments: &[ExprId]) -> u16 {
        let Some(&argument) = arguments.first() else {
            return u16::MAX;
        };
        to.details().rare.prioritized_at = Some(SourceOrder {
            definitions: self.unit.functions.len(),
            priorities: self.priority_count,
        });
        self.priority_count += 1;
        let priority = self
            .integer_constant_value(argument, "a priority")
            .unwrap_or(0);
        if (0..=100).contains(&priority) && !self.has_hard_errors {
            let message = "the priorities up to 100 are reserved for the implementation";
            self.warn(Warning::PrioCtorDtor, self.at(argument), message);
        }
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
            _ => self.error(
                at,
                "a visibility must be 'default', 'hidden', 'protected' or 'internal'",
            ),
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

    #[inline]
    pub(super) fn note_allocator(&mut self, attributes: &Attributes, declared: Loc) {
        if let Some(size) = attributes.allocation_size() {
            self.unit.allocators.declarations.insert(declared, size);
        }
    }

    #[inline]
    pub(super) fn note_deprecation(&mut self, attributes: &Attributes, declared: Loc) {
        if let Some(details) = &attributes.details
            && let Some(deprecation) = details.rare.deprecation
        {
            self.deprecations.insert(declared, deprecation);
        }
    }

    #[inline]
    pub fn warn_if_deprecated(&mut self, name: Symbol, declared: Loc, at: Loc) {
        if !self.deprecations.is_empty()
            && let Some(&deprecation) = self.deprecations.get(&declared)
        {
            self.report_deprecated(name, deprecation, declared, at);
        }
    }

    #[cold]
    pub(super) fn report_deprecated(
        &mut self,
        name: Symbol,
        deprecation: Deprecation,
        declared: Loc,
        at: Loc,
    ) {
        let reason = deprecation.reason.map_or(String::new(), |reason| {
            format!(": {}", self.pp.names.text(reason))
        });
        let name = self.quote(name);
        let diagnostic = if deprecation.is_error {
            super::report::error(at, format!("{name} is unavailable{reason}"))
        } else {
            super::report::warning(
                Warning::DeprecatedDeclarations,
                at,
                format!("{name} is deprecated{reason}"),
            )
        };
        self.report(diagnostic.note(declared, "it is declared here"));
    }
}
