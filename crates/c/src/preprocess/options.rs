//! What the command line and the rest of the front end tell the preprocessor.

use super::Charset;
use crate::lex::Rules;
use limpide_abi::{DataModel, FloatFormat, MacroChanges, NarrowMode, Platform, WideChar};
use limpide_ir::Target;
use limpide_source::{FileSystem, MemoryFiles};
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standard {
    C89,
    C99,
    C11,
    #[default]
    C17,
    C23,
}

/// The value of `-std=`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialect {
    pub standard: Standard,
    /// `c17` rather than `gnu17`.
    pub strict: bool,
    /// C89 with the amendment of 1994, which brought `__STDC_VERSION__`.
    pub is_amended: bool,
    /// `-fasm` or `-fno-asm`.
    pub gnu_keywords: Option<bool>,
}

impl Dialect {
    pub fn parse(name: &str) -> Option<Dialect> {
        let year = ["gnu", "c", "iso9899:"]
            .iter()
            .find_map(|prefix| name.strip_prefix(prefix))?;
        let standard = match year {
            "89" | "90" | "1990" | "199409" => Standard::C89,
            "99" | "9x" | "1999" => Standard::C99,
            "11" | "1x" | "2011" => Standard::C11,
            "17" | "18" | "2017" | "2018" => Standard::C17,
            "23" | "2x" | "2024" => Standard::C23,
            _ => return None,
        };
        Some(Dialect {
            standard,
            strict: !name.starts_with("gnu"),
            is_amended: year == "199409",
            gnu_keywords: None,
        })
    }

    /// Whether `asm`, `inline` and `typeof` are keywords even where the standard does not say so.
    pub fn has_gnu_keywords(self) -> bool {
        self.gnu_keywords.unwrap_or(!self.strict)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroOption {
    /// `-D`: `NAME`, `NAME=VALUE` or `NAME(x)=VALUE`.
    Define(String),
    /// `-U`.
    Undefine(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum InputKind {
    #[default]
    C,
    /// A `.i` file: nothing is predefined.
    Preprocessed,
    /// What `-E -fdirectives-only` prints: it defines all of its macros itself, and has yet to expand them.
    Unexpanded,
    /// A `.S` file: unknown directives and lone quotes pass through.
    Assembly,
}

impl InputKind {
    /// Whether the predefined macros and the command line's are read first.
    pub(super) fn has_preludes(self) -> bool {
        matches!(self, InputKind::C | InputKind::Assembly)
    }
}

/// The folders that `#include` searches, in this order. The embedded headers come between `system` and `standard`.
#[derive(Clone, Debug, Default)]
pub struct SearchPaths {
    /// `-I-`: a name in quotes is not sought beside the file that includes it.
    pub skips_own_folder: bool,
    /// What to say of a missing header, where the user can install none.
    pub advice: Option<&'static str>,
    /// `-iquote`.
    pub quote: Vec<PathBuf>,
    /// `-I`.
    pub user: Vec<PathBuf>,
    /// `-isystem`.
    pub system: Vec<PathBuf>,
    /// `-nostdinc`: leave out the embedded headers and `standard`.
    pub no_standard: bool,
    /// The C library's folders.
    pub standard: Vec<PathBuf>,
    /// `-idirafter`.
    pub after: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub target: Target,
    pub dialect: Dialect,
    pub input: InputKind,
    /// Where headers and resources are read from. At first there are none but the embedded headers.
    pub files: Arc<dyn FileSystem>,
    pub paths: SearchPaths,
    pub macros: Vec<MacroOption>,
    /// `-imacros`.
    pub macro_files: Vec<PathBuf>,
    /// `-include`.
    pub forced_includes: Vec<PathBuf>,
    /// `-ffile-prefix-map` and `-fmacro-prefix-map`, as old and new prefix. The last match wins.
    pub prefix_map: Vec<(String, String)>,
    /// The time of `__DATE__`, `__TIME__` and `__TIMESTAMP__`, in seconds since 1970.
    pub epoch: u64,
    /// `-trigraphs`; strict dialects before C23 have them anyway.
    pub trigraphs: bool,
    /// `-undef`: predefine only what the standard requires.
    pub only_standard_macros: bool,
    /// `-MG`: a missing header is a dependency, not an error.
    pub allow_missing_headers: bool,
    /// `-g3`: keep the history of the macros.
    pub records_macros: bool,
    /// `-traditional-cpp`, with which the text is only preprocessed.
    pub is_traditional: bool,
    /// `-H`.
    pub lists_headers: bool,
    pub max_include_depth: usize,
    /// `-fdollars-in-identifiers` or its opposite. Without either, only assembly has none.
    pub dollars: Option<bool>,
    pub input_charset: Charset,
    /// That of the literals without a prefix.
    pub execution_charset: Charset,
    /// `-fpack-struct=N`: the limit while no `#pragma pack` sets another.
    pub max_member_align: Option<u32>,
    /// `-m32` or `-m16`, with which the text is only preprocessed.
    pub narrow_mode: Option<MacroChanges>,
    pub short_wchar: bool,
    /// Without a flag, the target decides.
    pub strict_volatile_bit_fields: Option<bool>,
    pub freestanding: bool,
    pub unsigned_char: bool,
    /// `-fgnu89-inline`; C89 has it anyway.
    pub gnu_inline: bool,
    /// `-pthread`.
    pub threads: bool,
    /// The value of `__PIC__`: 0 for none, 1 for `-fpic`, 2 for `-fPIC`.
    pub pic: u8,
    /// The value of `__PIE__`, likewise.
    pub pie: u8,
}

impl Options {
    pub fn new(target: Target) -> Options {
        let position_independent = 2;
        Options {
            target,
            dialect: Dialect::default(),
            input: InputKind::C,
            files: Arc::new(MemoryFiles::default()),
            paths: SearchPaths::default(),
            macros: Vec::new(),
            macro_files: Vec::new(),
            forced_includes: Vec::new(),
            prefix_map: Vec::new(),
            epoch: 0,
            trigraphs: false,
            only_standard_macros: false,
            allow_missing_headers: false,
            records_macros: false,
            is_traditional: false,
            lists_headers: false,
            max_include_depth: 200,
            dollars: None,
            input_charset: Charset::Utf8,
            execution_charset: Charset::Utf8,
            max_member_align: None,
            narrow_mode: None,
            short_wchar: false,
            strict_volatile_bit_fields: None,
            freestanding: false,
            unsigned_char: !DataModel::of(target).char_is_signed,
            gnu_inline: false,
            threads: false,
            pic: position_independent,
            pie: position_independent,
        }
    }

    pub(crate) fn model(&self) -> DataModel {
        let mut model = DataModel::of(self.target);
        model.char_is_signed = !self.unsigned_char;
        if self.short_wchar {
            model.wchar = WideChar::UnsignedShort;
        }
        if let Some(is_strict) = self.strict_volatile_bit_fields {
            model.has_strict_volatile_bit_fields = is_strict;
        }
        if self.narrow_mode.is_some() {
            model.pointer_size = 4;
        }
        model
    }

    pub fn narrow_mode_of_target(&self) -> Option<&'static NarrowMode> {
        Platform::of(self.target).narrow_mode
    }

    pub fn has_x87(&self) -> bool {
        self.model().long_double == FloatFormat::X87
    }

    /// The name of the encoding of `L"..."`.
    pub fn wide_charset(&self) -> &'static str {
        if self.short_wchar {
            "UTF-16LE"
        } else {
            "UTF-32LE"
        }
    }

    /// What the preprocessor has printed is UTF-8 already.
    pub(super) fn source_charset(&self) -> Charset {
        if self.input.has_preludes() {
            self.input_charset
        } else {
            Charset::Utf8
        }
    }

    pub(super) fn rules(&self) -> Rules {
        let Dialect {
            standard, strict, ..
        } = self.dialect;
        let is_assembly = self.input == InputKind::Assembly;
        Rules {
            line_comments: standard > Standard::C89
                || !strict
                || is_assembly
                || self.is_traditional,
            dollars: self.dollars.unwrap_or(!is_assembly),
            unicode_literals: standard >= if strict { Standard::C11 } else { Standard::C99 },
            c23: standard >= Standard::C23 && !is_assembly,
        }
    }

    pub(super) fn has_trigraphs(&self) -> bool {
        self.input == InputKind::C
            && (self.trigraphs || self.dialect.strict && self.dialect.standard < Standard::C23)
    }
}

/// What the parser supports, for `__has_builtin` and its like.
#[derive(Clone, Copy)]
pub struct Features {
    pub has_builtin: fn(name: &[u8]) -> bool,
    /// A GNU attribute, named without its surrounding `__`.
    pub has_attribute: fn(name: &[u8], target: Target) -> bool,
}
