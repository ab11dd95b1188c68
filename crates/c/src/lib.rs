//! The C front end: text is preprocessed into tokens, parsed and checked into a typed tree, and lowered to the IR.

mod check;
pub mod constant;
mod lex;
pub mod lower;
mod parse;
pub mod preprocess;
pub mod token;
pub mod tree;
pub mod types;

pub use check::library_forbids_null;

use limpide_ir::{Settings, Target};
use limpide_source::{Diagnostics, Names, Sources};
use preprocess::{Dependency, Features, Preprocessor};
use std::path::Path;
use tree::Unit;

/// How deep brackets, statements, declarators and prefix, postfix or right-associative operators may nest.
/// Chains of left-associative binary operators and of `else if` do not count.
pub const MAX_NESTING: u32 = 1024;

/// What the command line says about the language.
#[derive(Clone, Debug)]
pub struct Options {
    pub target: Target,
    /// The parser too reads its `dialect`, `unsigned_char`, `gnu_inline` and `freestanding`.
    pub preprocessor: preprocess::Options,
    /// `-fcommon`.
    pub common: bool,
    /// `-fshort-enums`.
    pub short_enums: bool,
    /// `-fms-extensions`.
    pub ms_extensions: bool,
    /// `-fplan9-extensions`.
    pub plan9_extensions: bool,
    /// The level of `-fstrict-flex-arrays`, from 0 to 3.
    pub strict_flex_arrays: u8,
    /// `-funsigned-bitfields`.
    pub unsigned_bit_fields: bool,
    /// `-fpack-struct`.
    pub packs_records: bool,
    /// `-fexcess-precision=16`: each operation on `_Float16` rounds to that type.
    pub rounds_halves: bool,
    /// `-fsingle-precision-constant`.
    pub single_precision_constants: bool,
    /// `-flax-vector-conversions`.
    pub lax_vector_conversions: bool,
    pub placement: PlacementOptions,
    /// `-fno-builtin-NAME`: these names do not mean the C library's functions.
    pub ordinary_names: Vec<String>,
    /// Those of a function that no attribute or pragma changes.
    pub settings: Settings,
}

/// What becomes of the unit's definitions. A `static` one that is kept gets code or data even if nothing uses it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PlacementOptions {
    pub keeps_inline_functions: bool,
    pub keeps_other_functions: bool,
    /// As in gcc, only without optimization.
    pub keeps_constants: bool,
    /// `-fno-toplevel-reorder`.
    pub keeps_order: bool,
    /// `-fno-zero-initialized-in-bss`.
    pub stores_zeros: bool,
}

impl Options {
    pub fn new(target: Target) -> Options {
        let preprocessor = preprocess::Options::new(target);
        Options {
            target,
            preprocessor,
            common: false,
            short_enums: false,
            ms_extensions: false,
            plan9_extensions: false,
            strict_flex_arrays: 0,
            unsigned_bit_fields: false,
            packs_records: false,
            rounds_halves: false,
            single_precision_constants: false,
            lax_vector_conversions: false,
            placement: PlacementOptions::default(),
            ordinary_names: Vec::new(),
            settings: Settings::default_for(target),
        }
    }
}

/// A translation unit after checking. It may be lowered unless `diagnostics` has errors.
pub struct Parsed {
    pub unit: Unit,
    pub names: Names,
    pub sources: Sources,
    pub diagnostics: Diagnostics,
    pub dependencies: Vec<Dependency>,
    /// Empty unless the preprocessor's options ask for them.
    pub macros: Vec<limpide_ir::debug::MacroEvent>,
    pub forbids_contraction: bool,
    /// What `-H` prints.
    pub header_tree: String,
}

/// Starts preprocessing the main file, whose contents are `text`.
pub fn preprocessor(
    path: &Path,
    text: Vec<u8>,
    options: &Options,
    diagnostics: Diagnostics,
) -> Preprocessor {
    let features = Features {
        has_builtin: check::has_builtin,
        has_attribute: check::has_attribute,
    };
    Preprocessor::new(
        path,
        text,
        &options.preprocessor,
        options.settings,
        features,
        Names::default(),
        diagnostics,
    )
}

/// Tells the names that the parser takes for keywords.
pub fn keywords(
    options: &Options,
    names: &mut Names,
) -> impl Fn(limpide_source::Symbol) -> bool + use<> {
    let keywords = parse::Keywords::new(options.preprocessor.dialect, names);
    move |name| keywords.get(name) != parse::Keyword::None
}

/// Preprocesses, parses and checks the main file, whose contents are `text`.
pub fn parse(path: &Path, text: Vec<u8>, options: &Options, diagnostics: Diagnostics) -> Parsed {
    let source_bytes = text.len();
    let mut checker = check::Checker::new(preprocessor(path, text, options, diagnostics), options);
    checker.unit.reserve_for(source_bytes);
    let mut checker = parse::unit(checker);
    let macros = checker.pp.take_macro_history();
    let header_tree = checker.pp.take_header_tree();
    let check::Checker {
        pp:
            Preprocessor {
                names,
                sources,
                diagnostics,
                dependencies,
                forbids_contraction,
                ..
            },
        unit,
        ..
    } = checker;
    Parsed {
        unit,
        names,
        sources,
        diagnostics,
        dependencies,
        macros,
        forbids_contraction,
        header_tree,
    }
}
