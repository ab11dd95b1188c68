//! Reading grammars, token rules and patterns, and reporting what is wrong with them.

use limpide_compiler::failure::{Failure, Result};
use limpide_grammar::read::{GrammarFile, Notation, read_from};
use limpide_grammar::regular::{Pattern, Scanner, TokenRule, read_token_rules};
use limpide_grammar::{FOREIGN_BYTE, Outcome};
use limpide_source::{Diagnostic, Diagnostics, FileSystem, Loc, ReadLimit, Sources, Stage, Text};
use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

/// Reading stops at the most text that a unit can hold.
pub fn read_file(files: &dyn FileSystem, path: &Path) -> Result<Vec<u8>> {
    match files.read(path, ReadLimit::whole(Sources::MAX_BYTES as u64)) {
        Ok(contents) => Ok(contents.bytes),
        Err(error) => Err(Failure::io("read", path, &error)),
    }
}

/// The texts that a command has read, so that a diagnostic can quote them.
pub struct Session {
    files: Arc<dyn FileSystem>,
    say: fn(String),
    pub sources: Sources,
    /// All that has been said of them.
    pub reported: RefCell<Diagnostics>,
}

impl Session {
    /// `say` gets each diagnostic at once, as a terminal shows it.
    pub fn new(files: Arc<dyn FileSystem>, say: fn(String)) -> Session {
        Session {
            files,
            say,
            sources: Sources::default(),
            reported: RefCell::default(),
        }
    }

    pub(crate) fn bytes_of(&self, path: &Path) -> Result<Vec<u8>> {
        read_file(&*self.files, path)
    }

    /// Returns the text as the diagnostics will see it, and its position.
    pub fn add(&mut self, name: &str, bytes: impl Into<Vec<u8>>) -> Result<(String, Loc)> {
        let text = Text::new(bytes);
        let start = self
            .sources
            .add(name, text.clone())
            .ok_or_else(|| Failure::new(format!("'{name}' is too large")))?;
        let content = str::from_utf8(&text).map_err(|error| {
            let error = Diagnostic::error(
                Stage::Lexical,
                start.plus(error.valid_up_to()),
                "the text is not UTF-8",
            );
            self.fail([error.help("save the file as UTF-8")])
        })?;
        Ok((content.to_owned(), start))
    }

    /// The path `-` is standard input.
    pub fn read(&mut self, path: &Path) -> Result<(String, Loc)> {
        match path.to_str() {
            Some("-") => self.add("<stdin>", self.bytes_of("/dev/stdin".as_ref())?),
            _ => self.add(&path.to_string_lossy(), self.bytes_of(path)?),
        }
    }

    /// Reads a file whose comments and C may be in any encoding.
    fn read_among_c(&mut self, path: &Path) -> Result<(String, Loc)> {
        if path.to_str() == Some("-") {
            return self.read(path);
        }
        let mut text = String::new();
        for chunk in self.bytes_of(path)?.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().map(|_| FOREIGN_BYTE));
        }
        self.add(&path.to_string_lossy(), text)
    }

    /// Reads a grammar in the notation that its name suggests, and reports its warnings.
    pub fn load_grammar(&mut self, path: &Path) -> Result<GrammarFile> {
        self.load_grammar_from(path, None)
    }

    pub fn load_grammar_from(
        &mut self,
        path: &Path,
        start_symbol: Option<&str>,
    ) -> Result<GrammarFile> {
        let notation = Notation::of_file(&path.to_string_lossy()).unwrap_or(Notation::Bnf);
        let (text, start) = match notation {
            Notation::Bison => self.read_among_c(path)?,
            Notation::Bnf | Notation::Ebnf => self.read(path)?,
        };
        let definition = self.check(read_from(&text, start, notation, start_symbol))?;
        self.report(definition.warnings.iter().cloned());
        Ok(definition)
    }

    /// Reads token rules or a flex file, and reports the warnings.
    pub fn load_scanner(&mut self, path: &Path) -> Result<Scanner> {
        let rules = self.load_rules(path)?;
        let scanner = self.check(Scanner::new(rules))?;
        self.report(scanner.warnings());
        Ok(scanner)
    }

    fn load_rules(&mut self, path: &Path) -> Result<Vec<TokenRule>> {
        let (text, start) = self.read_among_c(path)?;
        self.check(read_token_rules(&text, start))
    }

    /// A pattern from the command line.
    pub fn load_pattern(&mut self, text: &str) -> Result<Pattern> {
        let (_, start) = self.add("<pattern>", text)?;
        let pattern = self.check(Pattern::parse(text, start))?;
        self.report(Pattern::doubt(text, start));
        Ok(pattern)
    }

    /// A grammar's own, and then those of a file.
    pub fn token_rules(
        &mut self,
        definition: &GrammarFile,
        file: Option<&Path>,
    ) -> Result<Vec<TokenRule>> {
        let mut rules = definition.token_rules.clone();
        if let Some(path) = file {
            let more = self.load_rules(path)?;
            self.report(more.iter().filter_map(|rule| rule.warning.clone()));
            rules.extend(more);
        }
        Ok(rules)
    }

    pub fn report(&self, all: impl IntoIterator<Item = Diagnostic>) {
        let mut diagnostics = Diagnostics::default();
        for diagnostic in all {
            self.reported
                .borrow_mut()
                .report(&self.sources, diagnostic.clone());
            diagnostics.report(&self.sources, diagnostic);
        }
        (self.say)(diagnostics.render(&self.sources, limpide_source::Format::default()));
    }

    pub fn fail(&self, errors: impl IntoIterator<Item = Diagnostic>) -> Failure {
        self.report(errors);
        Failure::REPORTED
    }

    /// Fails if there are any errors.
    pub fn fail_on(&self, errors: impl IntoIterator<Item = Diagnostic>) -> Result {
        let errors = Vec::from_iter(errors);
        if errors.is_empty() {
            Ok(())
        } else {
            Err(self.fail(errors))
        }
    }

    /// Reports the error, if the outcome is one.
    pub fn check<T>(
        &self,
        outcome: std::result::Result<T, impl Into<Box<Diagnostic>>>,
    ) -> Result<T> {
        let outcome: Outcome<T> = outcome.map_err(Into::into);
        outcome.map_err(|error| self.fail([*error]))
    }
}
