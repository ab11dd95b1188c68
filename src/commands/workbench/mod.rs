//! `limpide regex`, `limpide scan` and `limpide grammar`, and the reading and reporting that they share.

pub mod grammar;
pub mod regex;
pub mod scan;

use crate::files;
use limpide_compiler::failure::{Failure, Result};
use limpide_grammar::Outcome;
use limpide_grammar::read::{GrammarFile, Notation, read};
use limpide_grammar::regular::{Pattern, TokenRule, read_token_rules};
use limpide_source::{Diagnostic, Diagnostics, Loc, Sources, Stage, Text};
use limpide_views::workbench::{Format, Sheet};
use std::cell::RefCell;
use std::path::Path;

/// The texts that a command has read, so that a diagnostic can quote them.
#[derive(Default)]
pub struct Session {
    pub sources: Sources,
    /// All that has been said of them.
    pub reported: RefCell<Diagnostics>,
}

impl Session {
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
            Some("-") => self.add("<stdin>", files::read("/dev/stdin".as_ref())?),
            _ => self.add(&path.to_string_lossy(), files::read(path)?),
        }
    }

    /// Reads a grammar in the notation that its name suggests, and reports its warnings.
    pub fn load_grammar(&mut self, path: &Path) -> Result<GrammarFile> {
        let (text, start) = self.read(path)?;
        let notation = Notation::of_file(&path.to_string_lossy()).unwrap_or(Notation::Bnf);
        let definition = self.check(read(&text, start, notation))?;
        self.report(definition.warnings.iter().cloned());
        Ok(definition)
    }

    /// A pattern from the command line.
    pub fn load_pattern(&mut self, text: &str) -> Result<Pattern> {
        let (_, start) = self.add("<pattern>", text)?;
        self.check(Pattern::parse(text, start))
    }

    /// A grammar's own, and then those of a file.
    pub fn token_rules(
        &mut self,
        definition: &GrammarFile,
        file: Option<&Path>,
    ) -> Result<Vec<TokenRule>> {
        let mut rules = definition.token_rules.clone();
        if let Some(path) = file {
            let (text, start) = self.read(path)?;
            rules.extend(self.check(read_token_rules(&text, start))?);
        }
        Ok(rules)
    }

    fn report(&self, all: impl IntoIterator<Item = Diagnostic>) {
        let mut diagnostics = Diagnostics::default();
        for diagnostic in all {
            self.reported
                .borrow_mut()
                .report(&self.sources, diagnostic.clone());
            diagnostics.report(&self.sources, diagnostic);
        }
        files::say(diagnostics.render(&self.sources, limpide_source::Format::default()));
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

fn print(sheet: &impl Sheet, format: Format) -> Result {
    let advice = "automata, trees, dependencies and the derivations of an ambiguity can be drawn: see --show";
    let text = sheet
        .render(format)
        .ok_or_else(|| Failure::misuse("there is nothing to draw here").help(advice))?;
    super::write_coloured(&text, None)
}
