//! `limpide explain`: write every stage as one page, and keep it up to date if asked.

mod grammar;
mod host;
mod input;
mod program;
mod regular;
mod stamps;

use crate::commands::workbench::Session;
use crate::files;
use crate::system::threads::with_deep_stack;
use input::KeptInput;
use limpide_compiler::failure::{Failure, Result};
use limpide_compiler::options::words::CommandWord;
use limpide_compiler::options::{CommandInput, CompilerOptions, SourceFile};
use limpide_grammar::read::Notation;
use limpide_views::page::Page;
use limpide_views::workbench::Method;
use limpide_views::{Lens, Request};
use stamps::Stamps;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

const WATCH_PERIOD: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
#[command(
    after_help = "The level is -O2 unless another is given. Without -o, the page is NAME.html.

Examples:
  limpide explain prog.c --open
  limpide explain prog.mini --trace -o lecture.html
  limpide explain prog.c --registers 4 --watch
  limpide explain expr.bnf --parse 'id + id * id'
  limpide explain --regex '(a|b)*abb' --match ababb
  limpide explain mini.tokens --parse 'if (x <= 10)'"
)]
pub struct ExplainArguments {
    /// Only this function. Without it, all that are not from system headers
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Colour with only K registers of each class
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u16).range(1..))]
    registers: Option<u16>,
    /// Open the stages in the form that `limpide show --as-written` gives them
    #[arg(long)]
    as_written: bool,
    /// Also run the program in the interpreter, and record its calls
    #[arg(long)]
    trace: bool,
    /// For a grammar: the method to show first, such as ll1, slr or lalr
    #[arg(long)]
    method: Option<Method>,
    /// For a grammar: how many conflicts of a method to explain [default: 100]
    #[arg(long, value_name = "N")]
    explain: Option<usize>,
    /// Explain the automata of this regular expression, in place of a file
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    regex: Option<String>,
    /// Step through this word's way through them
    #[arg(
        long = "match",
        value_name = "WORD",
        allow_hyphen_values = true,
        requires = "regex"
    )]
    word: Option<String>,
    /// For a grammar or token rules: step through a parse or a scan of this text
    #[arg(
        long,
        value_name = "TEXT",
        allow_hyphen_values = true,
        conflicts_with = "regex"
    )]
    parse: Option<String>,
    /// Token rules for that text, as for `limpide scan`
    #[arg(long, value_name = "RULES", requires = "parse")]
    tokens: Option<PathBuf>,
    /// Write the page again whenever the source or one of its headers changes
    #[arg(long)]
    watch: bool,
    /// Open the page with $BROWSER, or xdg-open
    #[arg(long)]
    open: bool,
    /// The arguments of the recorded run
    #[arg(last = true, value_name = "ARG", requires = "trace")]
    arguments: Vec<OsString>,
}

#[derive(Clone, Copy)]
enum PageSubject<'a> {
    Program(&'a SourceFile),
    Grammar(&'a Path),
    TokenRules(&'a Path),
    Pattern(&'a str),
}

impl PageSubject<'_> {
    fn is_file(self) -> bool {
        match self {
            PageSubject::Program(source) => source.file().is_some(),
            PageSubject::Grammar(_) | PageSubject::TokenRules(_) => true,
            PageSubject::Pattern(_) => false,
        }
    }
}

impl ExplainArguments {
    /// Then it needs no file.
    pub fn has_pattern(&self) -> bool {
        self.regex.is_some()
    }

    fn subject<'a>(&'a self, options: &'a CompilerOptions) -> Result<PageSubject<'a>> {
        if let Some(pattern) = &self.regex {
            if !options.inputs.is_empty() {
                return Err(Failure::misuse("--regex takes the place of a file")
                    .help("give the word to match with --match WORD"));
            }
            return Ok(PageSubject::Pattern(pattern));
        }
        if let [CommandInput::File(path)] = &options.inputs[..] {
            if Notation::of_file(&path.to_string_lossy()).is_some() {
                return Ok(PageSubject::Grammar(path));
            }
            let extension = path.extension().and_then(|it| it.to_str());
            if matches!(extension, Some("tokens" | "l" | "lex")) {
                return Ok(PageSubject::TokenRules(path));
            }
        }
        let advice = "name one .c, .mini or .tac file, a grammar (.bnf, .ebnf or .y) \
                      or token rules (.tokens or .l), or give -e TEXT or --regex PATTERN";
        let source =
            super::show::only_source("explain", options).map_err(|failure| failure.help(advice))?;
        Ok(PageSubject::Program(source))
    }

    /// Refuses the options that are for another kind of page.
    fn check_options(&self, subject: PageSubject) -> Result {
        let is_program = matches!(subject, PageSubject::Program(_));
        let is_grammar = matches!(subject, PageSubject::Grammar(_));
        let wants_program =
            self.trace || self.as_written || self.function.is_some() || self.registers.is_some();
        let wants_grammar =
            self.method.is_some() || self.explain.is_some() || self.tokens.is_some();
        if wants_program && !is_program {
            return Err(Failure::misuse(
                "--trace, --function, --registers and --as-written apply only to a program",
            ));
        }
        if wants_grammar && !is_grammar {
            return Err(
                Failure::misuse("--method, --explain and --tokens need a grammar")
                    .help("name one .bnf, .ebnf or .y file"),
            );
        }
        if self.parse.is_some() && is_program {
            return Err(Failure::misuse("--parse needs a grammar or token rules")
                .help("name one .bnf, .ebnf, .y, .tokens or .l file"));
        }
        Ok(())
    }
}

/// A page is made even of an input with errors.
struct Explanation {
    page: Page,
    /// The files that it was made from, besides those on the command line.
    headers: Vec<PathBuf>,
    /// Where a header was looked for in vain.
    missing: Vec<PathBuf>,
    outcome: Result,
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

/// What is left to know once a page is in its file.
struct WrittenPage {
    headers: Stamps,
    outcome: Result,
}

pub fn main(
    arguments: &ExplainArguments,
    mut options: CompilerOptions,
    words: &[CommandWord],
) -> Result<ExitCode> {
    options.native.registers = arguments.registers.map(usize::from);
    let subject = arguments.subject(&options)?;
    arguments.check_options(subject)?;
    let output = options.output.clone().unwrap_or_else(|| match subject {
        PageSubject::Program(source) => Path::new(source.stem()).with_added_extension("html"),
        PageSubject::Pattern(_) => "regex.html".into(),
        PageSubject::Grammar(path) | PageSubject::TokenRules(path) => {
            Path::new(path.file_name().unwrap_or_default()).with_extension("html")
        }
    });
    files::check_not_an_input(&output, &options)?;
    if arguments.watch && !subject.is_file() {
        return Err(Failure::misuse("--watch needs a file to watch"));
    }
    if (arguments.watch || arguments.open) && output == Path::new("-") {
        return Err(
            Failure::misuse("--watch and --open need the page in a file").help("name one with -o"),
        );
    }
    let input = KeptInput::default();
    let write = || {
        let started = SystemTime::now();
        let Explanation {
            page,
            headers,
            missing,
            outcome,
        } = with_deep_stack(|| match subject {
            PageSubject::Program(source) => {
                program::explain(arguments, source, &options, words, &input)
            }
            PageSubject::Grammar(path) => grammar::explain(arguments, path),
            PageSubject::TokenRules(path) => regular::explain_rules(arguments, path),
            PageSubject::Pattern(pattern) => regular::explain_pattern(arguments, pattern),
        })?;
        files::check_distinct(&output, &headers)?;
        let mut headers = Stamps::read_since(started, headers);
        headers.add_missing(missing);
        files::write(&output, page.html().as_bytes())?;
        if arguments.watch || options.output.is_none() {
            files::say(format!("limpide: wrote {}\n", output.display()));
        }
        Ok(WrittenPage { headers, outcome })
    };

    let inputs = Stamps::new(options.input_paths().map(PathBuf::from).collect());
    let WrittenPage { headers, outcome } = write()?;
    if arguments.open {
        open(&output)?;
    }
    if !arguments.watch {
        return outcome.map(|()| ExitCode::SUCCESS);
    }
    complain(outcome);
    watch(inputs, headers, write)
}

/// Ends only by a signal.
fn watch(mut inputs: Stamps, mut headers: Stamps, write: impl Fn() -> Result<WrittenPage>) -> ! {
    loop {
        std::thread::sleep(WATCH_PERIOD);
        let inputs_changed = inputs.renew();
        let headers_changed = headers.renew();
        if !inputs_changed && !headers_changed {
            continue;
        }
        match write() {
            Ok(page) => {
                headers = page.headers;
                complain(page.outcome);
            }
            Err(failure) => files::say(failure.to_string()),
        }
    }
}

fn complain(outcome: Result) {
    if let Err(failure) = outcome {
        files::say(failure.to_string());
    }
}

fn open(page: &Path) -> Result {
    let browser = std::env::var_os("BROWSER")
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| "xdg-open".into());
    let started = std::path::absolute(page).and_then(|page| {
        Command::new(&browser)
            .arg(page)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .spawn()
    });
    let failure = |error| {
        Failure::io("run", browser.as_ref(), &error)
            .help("the page is written; BROWSER names a browser")
    };
    started.map(drop).map_err(failure)
}
