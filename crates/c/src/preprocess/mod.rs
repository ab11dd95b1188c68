//! The preprocessor: a stream of tokens with directives obeyed and macros expanded.

mod options;

pub use options::{Dialect, Features, InputKind, MacroOption, Options, SearchPaths, Standard};

use crate::token::{Token, TokenKind};
use limpide_source::{Diagnostic, Diagnostics, Loc, Names, Sources, Symbol};
use std::path::{Path, PathBuf};

/// A pragma that the parser must act on. The preprocessor keeps the push and pop stacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pragma {
    /// The largest alignment of members from here on, if there is one.
    Pack(Option<u32>),
    Weak {
        name: Symbol,
        target: Option<Symbol>,
    },
    /// The visibility from here on: `default`, `hidden`, `protected` or `internal`; `None` for the command line's.
    Visibility(Option<Symbol>),
    RedefineExtname {
        name: Symbol,
        external: Symbol,
    },
}

/// What `-E` prints.
#[derive(Clone, Copy, Debug, Default)]
pub struct PrintOptions {
    /// `-P`.
    pub no_line_markers: bool,
    /// `-dD`.
    pub definitions: bool,
    /// `-dM`.
    pub only_macros: bool,
}

/// A file that the unit read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dependency {
    pub path: PathBuf,
    pub system: bool,
}

pub struct Preprocessor {
    pub names: Names,
    pub sources: Sources,
    pub diagnostics: Diagnostics,
    /// The headers read so far, each once, without the main file and the embedded headers.
    pub dependencies: Vec<Dependency>,
    pragma: Option<Pragma>,
}

impl Preprocessor {
    /// Starts on the main file. `names` may already hold the parser's keywords.
    pub fn new(
        _path: &Path,
        _text: Vec<u8>,
        _options: &Options,
        _features: Features,
        names: Names,
        diagnostics: Diagnostics,
    ) -> Self {
        Preprocessor { names, sources: Sources::default(), diagnostics, dependencies: Vec::new(), pragma: None }
    }

    /// The next token for the parser; `End` for ever after the last, or after a fatal error.
    pub fn next_token(&mut self) -> Token {
        Token::bare(TokenKind::End, Loc::NONE)
    }

    /// The meaning of the `Pragma` token that was just returned.
    pub fn take_pragma(&mut self) -> Option<Pragma> {
        self.pragma.take()
    }

    /// Preprocesses the whole unit to text, as `-E` does.
    pub fn print(&mut self, _options: PrintOptions) -> Vec<u8> {
        Vec::new()
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.report(&self.sources, diagnostic);
    }
}
