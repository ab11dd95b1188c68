//! `#include`, the stack of open files, and what is read before the main file.

use super::search::{FoundHeader, HeaderId, HeaderName, SearchPlace};
use super::substitute::spell;
use super::{Dependency, Preprocessor};
use crate::lex::{Lexer, Rules};
use crate::token::{Token, TokenKind};
use limpide_source::{Diagnostic, FileId, Loc, Sources, Stage, Text, Warning};
use std::io;
use std::path::{Path, PathBuf};

/// Headers that include each other twice over would otherwise take exponential time.
const MAX_INCLUSIONS: u32 = 1 << 21;

/// What is known of a file that is being read.
#[derive(Clone, Copy, Default)]
pub struct OpenFile {
    /// `None` for the main file and for text that the preprocessor made up.
    pub header: Option<HeaderId>,
    pub is_system: bool,
    /// Where in the search path `#include_next` goes on.
    pub next_folder: Option<usize>,
    /// How many conditionals its includers have open.
    pub outer_conditionals: usize,
    pub first_token: Loc,
}

/// Where the search for a header starts.
#[derive(Clone, Copy)]
pub enum SearchStart {
    Usual,
    /// `#include_next`: after the folder in which the current file was found.
    AfterCurrentFolder,
}

/// Something to read before the main file.
pub enum Prelude {
    Definitions {
        name: &'static str,
        text: Vec<u8>,
        is_system: bool,
    },
    /// A header that is read if it exists.
    Optional(&'static str),
    /// `-imacros`.
    Macros(PathBuf),
    /// `-include`.
    Include(PathBuf),
}

impl Preprocessor {
    pub(super) fn include(&mut self, directive: Token, start: SearchStart) {
        let Some((name, at, rest)) = self.header_operand(directive) else {
            return;
        };
        if let Some(extra) = rest.first() {
            self.warn(
                Warning::Constraint,
                extra.at,
                "extra tokens at the end of #include",
            );
        }
        self.print_include_directive(directive, &name);
        self.include_header(&name, start, at);
    }

    /// Reads all of a directive that names a file: the name, its position and the tokens after it.
    pub(super) fn header_operand(
        &mut self,
        directive: Token,
    ) -> Option<(HeaderName, Loc, Vec<Token>)> {
        let at = self
            .lexer
            .peek()
            .map_or(directive.at, |_| self.lexer.here());
        let written = self.written_header_name();
        let tokens = self.rest_of_line();
        let operand = self.header_name(written, tokens, at);
        self.end_directive();
        operand.map(|(name, rest)| (name, at, rest))
    }

    /// The header name that comes next in the source, with its delimiters.
    pub(super) fn written_header_name(&mut self) -> Option<Vec<u8>> {
        if self.top_pending().is_some() {
            None
        } else {
            self.lexer.header_name()
        }
    }

    /// The name that was `written`, or else that `tokens` expand to; and the expanded tokens after it.
    pub(super) fn header_name(
        &mut self,
        written: Option<Vec<u8>>,
        tokens: Vec<Token>,
        at: Loc,
    ) -> Option<(HeaderName, Vec<Token>)> {
        let mut rest = if tokens.is_empty() {
            tokens
        } else {
            self.expand_all(tokens)
        };
        let mut text = written.unwrap_or_else(|| {
            let is_last =
                |token: &Token| token.kind == TokenKind::Greater || rest[0].kind != TokenKind::Less;
            let length = rest.iter().position(is_last).map_or(0, |last| last + 1);
            let mut text = Vec::new();
            spell(&rest[..length], &self.names, &mut text);
            rest.drain(..length);
            text
        });
        if !matches!(text[..], [b'<', _, .., b'>'] | [b'"', _, .., b'"']) {
            self.error(at, "expected \"FILENAME\" or <FILENAME>");
            return None;
        }
        text.pop();
        let is_angled = text.remove(0) == b'<';
        Some((HeaderName { text, is_angled }, rest))
    }

    /// The folder of the current file; `None` if it is embedded.
    pub(super) fn current_folder(&self) -> Option<PathBuf> {
        let path = match self.file.header {
            Some(header) => self.headers[header].path.as_deref()?,
            None => &self.main_path,
        };
        Some(path.parent().unwrap_or(Path::new("")).to_owned())
    }

    pub(super) fn find_header(
        &mut self,
        name: &HeaderName,
        start: SearchStart,
    ) -> Option<OpenFile> {
        let folder = if name.is_angled {
            None
        } else {
            self.current_folder()
        };
        let from = match start {
            SearchStart::Usual => None,
            SearchStart::AfterCurrentFolder => self.file.next_folder,
        };
        let skips_own_folder = self.search_path.skips_own_folder && folder.is_some();
        self.find_header_from(
            folder.as_deref(),
            name,
            from.or(skips_own_folder.then_some(0)),
        )
    }

    /// The search starts at index `from` of the search path, or else as usual, in `folder` for a name in quotes.
    fn find_header_from(
        &mut self,
        folder: Option<&Path>,
        name: &HeaderName,
        from: Option<usize>,
    ) -> Option<OpenFile> {
        let beside = SearchPlace {
            folder,
            is_system: false,
            next: Some(0),
        };
        // Only then does the search not depend on where it is asked for.
        let is_usual = name.is_angled && from.is_none();
        if is_usual && let Some(&found) = self.headers.by_angled_name.get(&name.text) {
            return Some(self.opened(found));
        }
        let mut failure = None;
        for place in self.search_path.places(name, beside, from) {
            match self
                .headers
                .open(place.folder, name.path(), &mut self.sources)
            {
                Ok(None) => {}
                Ok(Some(header)) => {
                    let found = FoundHeader {
                        header,
                        is_system: place.is_system,
                        next_folder: place.next,
                    };
                    if is_usual {
                        self.headers.by_angled_name.insert(name.text.clone(), found);
                    }
                    return Some(self.opened(found));
                }
                Err(error) => {
                    failure = Some(error);
                    break;
                }
            }
        }
        if let Some(error) = failure {
            self.report_unreadable(name, &error, self.lexer.here());
        }
        None
    }

    fn opened(&self, found: FoundHeader) -> OpenFile {
        OpenFile {
            header: Some(found.header),
            is_system: found.is_system || self.file.is_system,
            next_folder: found.next_folder,
            ..self.file
        }
    }

    #[cold]
    pub(super) fn report_unreadable(&mut self, name: &HeaderName, error: &io::Error, at: Loc) {
        self.fatal(
            at,
            format!("cannot read {}: {error}", name.path().display()),
        );
    }

    /// `#pragma once`.
    pub(super) fn include_only_once(&mut self) {
        let identity = match self.file.header {
            Some(header) => self.headers[header].identity,
            None => self.headers.identity_of(&self.main_path),
        };
        if let Some(identity) = identity {
            self.included_once.insert(identity);
        }
    }

    fn include_header(&mut self, name: &HeaderName, start: SearchStart, at: Loc) {
        match self.find_header(name, start) {
            Some(file) => self.enter_header(file, at),
            None => self.report_missing(name, at),
        }
    }

    #[cold]
    pub(super) fn report_missing(&mut self, name: &HeaderName, at: Loc) {
        if self.allow_missing_headers {
            let dependency = Dependency {
                path: name.path().to_owned(),
                system: name.is_angled || self.file.is_system,
            };
            return self.add_dependency(dependency);
        }
        let message = format!("{}: No such file or directory", name.path().display());
        let error = Diagnostic::error(Stage::Preprocessor, at, message);
        let quoted = HeaderName {
            text: name.text.clone(),
            is_angled: false,
        };
        let advice = if name.is_angled && self.find_header(&quoted, SearchStart::Usual).is_some() {
            "it is beside this file: write its name in double quotes"
        } else if name.text.contains(&b'\\') {
            "write '/' between folders, not '\\'"
        } else {
            let usual = "name its folder with -I, or install the package that provides it";
            self.search_path.advice.unwrap_or(usual)
        };
        self.diagnostics.fatal(&self.sources, error.help(advice));
        self.stop();
    }

    pub(super) fn add_dependency(&mut self, dependency: Dependency) {
        if !self.dependencies.contains(&dependency) {
            self.dependencies.push(dependency);
        }
    }

    fn enter_header(&mut self, file: OpenFile, from: Loc) {
        let id = file
            .header
            .expect("a file that was searched for is a header");
        let header = &mut self.headers[id];
        // The multiple-include optimization: a file whose guard is defined would be skipped whole.
        let is_guarded = header
            .guard
            .is_some_and(|guard| self.macros.find(guard).is_some());
        if is_guarded
            || header
                .identity
                .is_some_and(|identity| self.included_once.contains(&identity))
        {
            return;
        }
        if !header.is_listed
            && let Some(path) = &header.path
        {
            header.is_listed = true;
            self.dependencies.push(Dependency {
                path: path.clone(),
                system: file.is_system,
            });
        }
        self.list_header(id, from);
        self.enter_file(self.headers[id].file, file, from);
    }

    /// Starts reading text that is in no file.
    pub(super) fn enter_text(&mut self, name: &str, text: Vec<u8>, is_system: bool, from: Loc) {
        let file = self.sources.add_file(name, Text::new(text));
        self.enter_file(
            file,
            OpenFile {
                is_system,
                ..OpenFile::default()
            },
            from,
        );
    }

    fn enter_file(&mut self, id: FileId, mut file: OpenFile, from: Loc) {
        self.inclusions += 1;
        let limit = self.max_include_depth;
        if self.includers.len() == limit {
            self.fatal(from, format!("#include is nested more than {limit} deep"));
        } else if self.inclusions > MAX_INCLUSIONS {
            self.fatal(
                from,
                format!("more than {MAX_INCLUSIONS} files are included"),
            );
        }
        if self.is_stopped {
            return;
        }
        let Some(start) = self.sources.include(id, from, file.is_system) else {
            return self.refuse_size(from);
        };
        let rules = Rules {
            line_comments: self.rules.line_comments || file.is_system,
            ..self.rules
        };
        let mut lexer = Lexer::new(self.sources.text(id).clone(), start, rules);
        if self.printer.is_some() && from != Loc::NONE {
            self.print_inclusion(from, start);
        }
        lexer.comments = self.lexer.comments.as_ref().map(|_| Vec::new());
        lexer.peek();
        file.first_token = lexer.here();
        file.outer_conditionals = self.conditionals.len();
        let outer_lexer = std::mem::replace(&mut self.lexer, lexer);
        let outer_file = std::mem::replace(&mut self.file, file);
        self.includers.push((outer_lexer, outer_file));
        self.record_inclusion(from, start);
    }

    pub(super) fn refuse_size(&mut self, at: Loc) {
        self.fatal(
            at,
            format!(
                "the unit is larger than the limit of {} bytes",
                Sources::MAX_BYTES
            ),
        );
    }

    /// Goes on after the end of the current file. Returns false if that was the main file.
    pub(super) fn leave_file(&mut self) -> bool {
        let has_left = self.return_to_includer();
        self.enter_prelude();
        has_left
    }

    fn return_to_includer(&mut self) -> bool {
        if let Some((at, message)) = self.lexer.problem.take() {
            self.report(Diagnostic::error(Stage::Lexical, at, message));
        }
        self.close_file_conditionals();
        if !self.includers.is_empty() {
            self.audit_file();
        } else if !std::mem::replace(&mut self.has_ended, true) {
            self.audit_file();
            self.warn_of_unused_macros();
        }
        self.print_comments(self.lexer.here());
        let Some((lexer, file)) = self.includers.pop() else {
            return false;
        };
        self.record_return();
        let was_included = self
            .sources
            .include_trace(self.lexer.here())
            .next()
            .is_some();
        self.lexer = lexer;
        self.file = file;
        if was_included {
            self.print_file_change(self.lexer.next_line(), " 2");
        }
        self.enter_remainder();
        true
    }

    /// Starts on the next prelude, if the main file is current and one is left.
    pub(super) fn enter_prelude(&mut self) {
        while self.includers.is_empty()
            && let Some(prelude) = self.preludes.pop()
        {
            match prelude {
                Prelude::Definitions {
                    name,
                    text,
                    is_system,
                } => self.enter_text(name, text, is_system, Loc::NONE),
                Prelude::Optional(name) => {
                    let name = HeaderName {
                        text: name.into(),
                        is_angled: true,
                    };
                    if let Some(file) = self.find_header(&name, SearchStart::Usual) {
                        self.enter_header(file, self.main_start);
                    }
                }
                Prelude::Include(path) => self.enter_named_file(&path),
                Prelude::Macros(path) => {
                    self.enter_named_file(&path);
                    while !self.includers.is_empty() {
                        if self.expanded().kind == TokenKind::End {
                            self.return_to_includer();
                        }
                    }
                }
            }
        }
    }

    /// Enters a file that the command line names, which is first looked for in the working folder.
    fn enter_named_file(&mut self, path: &Path) {
        let name = HeaderName {
            text: path.as_os_str().as_encoded_bytes().to_vec(),
            is_angled: false,
        };
        match self.find_header_from(Some(Path::new("")), &name, None) {
            Some(file) => self.enter_header(file, self.main_start),
            None => self.report_missing(&name, Loc::NONE),
        }
    }
}
