//! What goes on the page of a program, a grammar, token rules or a pattern.
//!
//! `limpide explain` and the playground both call [`explain`]. Like the compiler, it asks its host for all that lies
//! outside.

mod grammar;
mod program;
mod regular;
mod run;
mod session;

pub use program::WASI_FLAGS;
pub use run::slot_variables;
pub use session::{Session, read_file};

use limpide_compiler::Host;
use limpide_compiler::failure::Result;
use limpide_compiler::options::words::CommandWord;
use limpide_compiler::options::{CompilerOptions, SourceFile};
use limpide_grammar::read::Notation;
use limpide_views::page::{Page, PageScope};
use limpide_views::workbench::Method;
use limpide_views::{Lens, Request};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub trait ExplainHost: Host {
    /// The options of a command line, with the folders of the C library.
    fn options_of(&self, words: Vec<CommandWord>) -> Result<CompilerOptions>;

    /// Where diagnostics go, besides the page.
    fn speaker(&self) -> fn(String);

    /// The standard input of a run, from its start.
    fn run_input(&self) -> Box<dyn Read + '_>;

    /// A sentence on how the reader can give what `limpide explain` takes after `option`.
    fn how_to_give(&self, option: &str) -> String;
}

#[derive(Clone, Copy)]
pub enum PageSubject<'a> {
    Program(ExplainedProgram<'a>),
    Grammar(&'a Path),
    TokenRules(&'a Path),
    Pattern(&'a str),
}

#[derive(Clone, Copy)]
pub struct ExplainedProgram<'a> {
    pub source: &'a SourceFile,
    pub options: &'a CompilerOptions,
    /// The command line that gave the options. The other targets get it too.
    pub words: &'a [CommandWord],
}

impl PageSubject<'_> {
    /// A grammar or token rules, if the name of the file says so.
    pub fn of_workbench_file(path: &Path) -> Option<PageSubject<'_>> {
        if Notation::of_file(&path.to_string_lossy()).is_some() {
            return Some(PageSubject::Grammar(path));
        }
        let extension = path.extension()?.to_str()?;
        matches!(extension, "tokens" | "l" | "lex").then_some(PageSubject::TokenRules(path))
    }
}

/// Which runs of a program are recorded.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum RecordedRuns {
    #[default]
    None,
    /// By calls and by lines, as far as the limit on steps.
    Stepped,
    /// Those, and one without steps that goes on to the end.
    All,
}

#[derive(Default)]
pub struct PageChoices {
    pub scope: PageScope,
    /// For a program: only this function.
    pub function: Option<String>,
    pub opens_as_written: bool,
    pub runs: RecordedRuns,
    /// Those of a run, after the program's name.
    pub arguments: Vec<Vec<u8>>,
    /// For a grammar: the method to show first.
    pub method: Option<Method>,
    pub most_conflicts: Option<usize>,
    pub token_rules: Option<PathBuf>,
    /// What is parsed, scanned or matched.
    pub text: Option<String>,
}

/// A page is made even of an input with errors.
pub struct Explanation {
    pub page: Page,
    /// The files that it was made from, besides the subject.
    pub headers: Vec<PathBuf>,
    /// Whether the subject itself is at fault, so that stages are missing. A rejected text does not count.
    pub is_broken: bool,
    pub outcome: Result,
}

pub fn explain(
    subject: PageSubject,
    choices: &PageChoices,
    host: &dyn ExplainHost,
) -> Result<Explanation> {
    match subject {
        PageSubject::Program(program) => program::explain(program, choices, host),
        PageSubject::Grammar(path) => grammar::explain(path, choices, host),
        PageSubject::TokenRules(path) => regular::explain_rules(path, choices, host),
        PageSubject::Pattern(pattern) => regular::explain_pattern(pattern, choices, host),
    }
}

/// For a page whose source is read by the workbench.
fn own_lens<'a>(session: &'a Session, file: &'a str) -> Lens<'a> {
    static REQUEST: LazyLock<Request> = LazyLock::new(|| Request {
        physical_lines: true,
        ..Request::default()
    });
    Lens {
        sources: &session.sources,
        file,
        request: &REQUEST,
    }
}
