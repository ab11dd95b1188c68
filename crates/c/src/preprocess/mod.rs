//! The preprocessor: a stream of tokens with directives obeyed and macros expanded.
//!
//! The parser pulls one token at a time. Those that are no macros come straight from the lexer, in runs. The state
//! is one struct, whose methods are grouped by topic: see `expand` for the algorithm of macro expansion.

mod ahead;
mod arguments;
mod builtin;
mod calendar;
mod charset;
mod conditional;
mod define;
mod directive;
mod embed;
mod embedded;
mod expand;
mod expression;
mod header_tree;
mod history;
mod include;
mod lint;
mod literal;
mod macros;
mod options;
mod pragma;
mod predefined;
mod print;
mod search;
mod settings;
mod stray;
mod substitute;
#[cfg(test)]
mod tests;
mod traditional;

pub use charset::Charset;
pub use embedded::{EMBEDDED_FOLDER_PREFIX, all_headers};
pub use limpide_abi::NarrowMode;
pub use options::{Dialect, Features, InputKind, MacroOption, Options, SearchPaths, Standard};
pub use pragma::Pragma;
pub use print::PrintOptions;

use crate::lex::{self, Lexer, Rules};
use crate::token::{Token, TokenKind};
use directive::DirectiveWords;
use include::{OpenFile, Prelude};
use limpide_abi::DataModel;
use limpide_ir::{Settings, Target};
use limpide_source::{Diagnostic, Diagnostics, Loc, Names, Sources, Stage, Text, Warning};
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};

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
    /// `#pragma STDC FP_CONTRACT OFF` stands somewhere.
    pub forbids_contraction: bool,
    /// A `#line` or a line marker has been obeyed.
    pub has_line_directives: bool,

    target: Target,
    dialect: Dialect,
    input: InputKind,
    rules: Rules,
    model: DataModel,
    features: Features,
    words: DirectiveWords,
    prefix_map: Vec<(String, String)>,
    epoch: u64,
    allow_missing_headers: bool,
    is_traditional: bool,
    max_include_depth: usize,
    execution_charset: Charset,

    lexer: Lexer,
    run: ahead::TokenRun,
    file: OpenFile,
    includers: Vec<(Lexer, OpenFile)>,
    /// The next to read is last.
    preludes: Vec<Prelude>,
    main_path: PathBuf,
    main_start: Loc,
    /// Where the main file has characters in place of trigraphs.
    main_trigraphs: Vec<usize>,
    has_ended: bool,
    search_path: search::SearchPath,
    headers: search::Headers,
    included_once: FxHashSet<limpide_source::FileIdentity>,
    inclusions: u32,
    remainder: Option<embed::Remainder>,
    conditionals: Vec<conditional::Conditional>,

    macros: macros::Macros,
    expander: expand::Expander,
    counter: u32,
    pragmas: pragma::PragmaStacks,
    option_stack: settings::OptionStack,
    pragma: Option<Pragma>,
    printer: Option<Box<print::Printer>>,
    history: Option<history::MacroHistory>,
    header_tree: Option<header_tree::HeaderTree>,
    is_stopped: bool,
}

impl Preprocessor {
    /// Starts on the main file. `names` may already hold the parser's keywords.
    pub fn new(
        path: &Path,
        text: Vec<u8>,
        options: &Options,
        settings: Settings,
        features: Features,
        mut names: Names,
        diagnostics: Diagnostics,
    ) -> Self {
        let rules = options.rules();
        let mut encoding_fault = None;
        let text = options.source_charset().decode(text);
        let text = text.unwrap_or_else(|fault| {
            encoding_fault = Some(fault);
            Vec::new()
        });
        let mut main_trigraphs = Vec::new();
        let text = if options.has_trigraphs() {
            lex::replace_trigraphs(Text::new(text), &mut main_trigraphs)
        } else {
            Text::new(text)
        };
        let mut sources = Sources::default();
        let start = sources.add(&path.to_string_lossy(), text.clone());
        let main_start = start.unwrap_or(Loc::NONE);
        let words = DirectiveWords::new(&mut names);
        let has_macros = options.input.has_preludes() && !options.only_standard_macros;
        let mut preprocessor = Preprocessor {
            names,
            sources,
            diagnostics,
            dependencies: Vec::new(),
            forbids_contraction: false,
            has_line_directives: false,
            target: options.target,
            dialect: options.dialect,
            input: options.input,
            rules,
            model: options.model(),
            features,
            words,
            prefix_map: options.prefix_map.clone(),
            epoch: options.epoch,
            allow_missing_headers: options.allow_missing_headers,
            is_traditional: options.is_traditional,
            max_include_depth: options.max_include_depth,
            execution_charset: options.execution_charset,
            lexer: Lexer::new(text, main_start, rules),
            run: ahead::TokenRun::new(),
            file: OpenFile::default(),
            includers: Vec::new(),
            preludes: Vec::new(),
            main_path: path.to_owned(),
            main_start,
            main_trigraphs,
            has_ended: false,
            search_path: search::SearchPath::new(&options.paths),
            headers: search::Headers::new(options),
            included_once: FxHashSet::default(),
            inclusions: 0,
            remainder: None,
            conditionals: Vec::new(),
            macros: macros::Macros::new(),
            expander: expand::Expander::default(),
            counter: 0,
            pragmas: pragma::PragmaStacks::new(options.max_member_align),
            option_stack: settings::OptionStack::new(settings, has_macros),
            pragma: None,
            printer: None,
            history: options.records_macros.then(Default::default),
            header_tree: options.lists_headers.then(Default::default),
            is_stopped: false,
        };
        if start.is_none() {
            preprocessor.refuse_size(Loc::NONE);
        } else if let Some(fault) = encoding_fault {
            preprocessor.fatal(main_start, fault);
        } else if options.input == InputKind::Unexpanded {
            preprocessor.define_builtins();
        } else if options.input.has_preludes() {
            preprocessor.define_builtins();
            preprocessor.preludes = predefined::preludes(options, &settings);
            preprocessor.preludes.reverse();
            preprocessor.enter_prelude();
        }
        preprocessor
    }

    /// The next token for the parser; `End` for ever after the last, or after a fatal error.
    pub fn next_token(&mut self) -> Token {
        self.waiting_token()
            .unwrap_or_else(|| self.next_token_in_general())
    }

    /// The next token, if it is ready and means nothing to the preprocessor. Most are and do.
    #[inline(always)]
    pub(crate) fn waiting_token(&mut self) -> Option<Token> {
        if let Some(&token) = self.run.take() {
            return Some(token);
        }
        let token = self
            .expander
            .pending
            .pop_if(|token| self.macros.is_inert(token))?;
        self.expander.produced += 1;
        Some(token)
    }

    /// The next token, when there is no [`Self::waiting_token`].
    #[inline(never)]
    pub(crate) fn next_token_in_general(&mut self) -> Token {
        loop {
            let token = if let Some(token) = self.take_pending() {
                self.expander.produced += 1;
                token
            } else if let Some(token) = self.run.stopper.take() {
                if expand::starts_directive(token) {
                    self.directives(token);
                    continue;
                }
                token
            } else {
                self.run
                    .fill(&mut self.lexer, &mut self.names, &self.macros);
                match self.run.take() {
                    Some(&token) => return token,
                    None => continue,
                }
            };
            let token = self.expand_from(token);
            match token.kind {
                TokenKind::Other => self.report_stray(token),
                TokenKind::Pragma => {
                    self.pragma = self.interpret_pragma(token);
                    if self.pragma.is_some() {
                        return token;
                    }
                }
                TokenKind::End if self.leave_file() => {}
                _ => return token,
            }
        }
    }

    /// The meaning of the `Pragma` token that was just returned.
    pub fn take_pragma(&mut self) -> Option<Pragma> {
        self.pragma.take()
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.report(&self.sources, diagnostic);
        if self.diagnostics.is_stopped() {
            self.stop();
        }
    }

    #[cold]
    fn error(&mut self, at: Loc, message: impl Into<String>) {
        self.report(Diagnostic::error(Stage::Preprocessor, at, message));
    }

    #[cold]
    fn warn(&mut self, warning: Warning, at: Loc, message: impl Into<String>) {
        self.report(Diagnostic::warning(
            warning,
            Stage::Preprocessor,
            at,
            message,
        ));
    }

    #[cold]
    fn fatal(&mut self, at: Loc, message: String) {
        self.diagnostics.fatal(
            &self.sources,
            Diagnostic::error(Stage::Preprocessor, at, message),
        );
        self.stop();
    }

    /// Drops all input, so that whatever is reading finds its end.
    fn stop(&mut self) {
        self.is_stopped = true;
        self.lexer.skip_to_end();
        self.run.clear();
        self.expander.pending.clear();
        self.includers.clear();
        self.preludes.clear();
    }

    /// A token as messages name it.
    fn quote(&self, token: Token) -> String {
        match token.kind {
            TokenKind::End => "the end of the line".into(),
            _ => format!("'{}'", String::from_utf8_lossy(token.spelling(&self.names))),
        }
    }
}
