//! `limpide explain`: write every stage as one page, and keep it up to date if asked.

mod host;
mod input;
mod stamps;

use crate::files;
use crate::system::threads::with_deep_stack;
use host::NotingHost;
use input::KeptInput;
use limpide_compiler::failure::{Failure, Result};
use limpide_compiler::options::words::CommandWord;
use limpide_compiler::options::{CommandInput, CompilerOptions};
use limpide_explain::{ExplainedProgram, Explanation, PageChoices, PageSubject, RecordedRuns};
use limpide_views::page::PageScope;
use limpide_views::workbench::Method;
use stamps::Stamps;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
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
    /// Also run the program in the interpreter, and record its calls and lines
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

fn is_file(subject: PageSubject) -> bool {
    match subject {
        PageSubject::Program(program) => program.source.file().is_some(),
        PageSubject::Grammar(_) | PageSubject::TokenRules(_) => true,
        PageSubject::Pattern(_) => false,
    }
}

impl ExplainArguments {
    /// Then it needs no file.
    pub fn has_pattern(&self) -> bool {
        self.regex.is_some()
    }

    fn subject<'a>(
        &'a self,
        options: &'a CompilerOptions,
        words: &'a [CommandWord],
    ) -> Result<PageSubject<'a>> {
        if let Some(pattern) = &self.regex {
            if !options.inputs.is_empty() {
                return Err(Failure::misuse("--regex takes the place of a file")
                    .help("give the word to match with --match WORD"));
            }
            return Ok(PageSubject::Pattern(pattern));
        }
        if let [CommandInput::File(path)] = &options.inputs[..]
            && let Some(subject) = PageSubject::of_workbench_file(path)
        {
            return Ok(subject);
        }
        let advice = "name one .c, .mini or .tac file, a grammar (.bnf, .ebnf or .y) \
                      or token rules (.tokens or .l), or give -e TEXT or --regex PATTERN";
        let source =
            super::show::only_source("explain", options).map_err(|failure| failure.help(advice))?;
        Ok(PageSubject::Program(ExplainedProgram {
            source,
            options,
            words,
        }))
    }

    fn choices(&self) -> PageChoices {
        let bytes = |argument: &OsString| argument.as_encoded_bytes().to_vec();
        PageChoices {
            scope: PageScope::Whole,
            function: self.function.clone(),
            opens_as_written: self.as_written,
            runs: if self.trace {
                RecordedRuns::Stepped
            } else {
                RecordedRuns::None
            },
            arguments: self.arguments.iter().map(bytes).collect(),
            method: self.method,
            most_conflicts: self.explain,
            token_rules: self.tokens.clone(),
            text: self.parse.clone().or_else(|| self.word.clone()),
        }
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
    let subject = arguments.subject(&options, words)?;
    arguments.check_options(subject)?;
    let output = options.output.clone().unwrap_or_else(|| match subject {
        PageSubject::Program(program) => {
            Path::new(program.source.stem()).with_added_extension("html")
        }
        PageSubject::Pattern(_) => "regex.html".into(),
        PageSubject::Grammar(path) | PageSubject::TokenRules(path) => {
            Path::new(path.file_name().unwrap_or_default()).with_extension("html")
        }
    });
    files::check_not_an_input(&output, &options)?;
    if arguments.watch && !is_file(subject) {
        return Err(Failure::misuse("--watch needs a file to watch"));
    }
    if (arguments.watch || arguments.open) && output == Path::new("-") {
        return Err(
            Failure::misuse("--watch and --open need the page in a file").help("name one with -o"),
        );
    }
    let choices = arguments.choices();
    let input = KeptInput::default();
    let write = || {
        let started = SystemTime::now();
        let host = NotingHost::new(&input);
        let Explanation {
            page,
            headers,
            outcome,
            ..
        } = with_deep_stack(|| limpide_explain::explain(subject, &choices, &host))?;
        files::check_distinct(&output, &headers)?;
        let mut headers = Stamps::read_since(started, headers);
        headers.add_missing(host.missing_paths());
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
