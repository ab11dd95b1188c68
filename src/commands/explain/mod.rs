//! `limpide explain`: write every stage as one page, and keep it up to date if asked.

mod grammar;
mod program;
mod stamps;

use crate::files;
use crate::system::threads::with_deep_stack;
use limpide_compiler::failure::{Failure, Result};
use limpide_compiler::options::words::CommandWord;
use limpide_compiler::options::{CommandInput, CompilerOptions, SourceFile};
use limpide_grammar::read::Notation;
use limpide_views::page::Page;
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
  limpide explain expr.bnf --parse 'id + id * id'"
)]
pub struct ExplainArguments {
    /// Only this function. Without it, all that are not from system headers
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Colour with only K registers of each class
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u16).range(1..))]
    registers: Option<u16>,
    /// Also run the program in the interpreter, and record its calls
    #[arg(long)]
    trace: bool,
    /// For a grammar: the method to show first, such as ll1, slr or lalr
    #[arg(long)]
    method: Option<Method>,
    /// For a grammar: step through a parse of this text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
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
}

impl ExplainArguments {
    fn subject<'a>(&self, options: &'a CompilerOptions) -> Result<PageSubject<'a>> {
        if let [CommandInput::File(path)] = &options.inputs[..]
            && Notation::of_file(&path.to_string_lossy()).is_some()
        {
            if self.trace || self.function.is_some() || self.registers.is_some() {
                return Err(Failure::misuse(
                    "--trace, --function and --registers do not apply to a grammar",
                ));
            }
            return Ok(PageSubject::Grammar(path));
        }
        if self.method.is_some() || self.parse.is_some() {
            return Err(Failure::misuse("--method and --parse need a grammar")
                .help("name one .bnf, .ebnf or .y file"));
        }
        let advice =
            "name one .c, .mini or .tac file, or a grammar (.bnf, .ebnf or .y), or give -e TEXT";
        let source =
            super::show::only_source("explain", options).map_err(|failure| failure.help(advice))?;
        Ok(PageSubject::Program(source))
    }
}

/// A page is made even of an input with errors.
struct Explanation {
    page: Page,
    /// The files that it was made from, besides those on the command line.
    headers: Vec<PathBuf>,
    outcome: Result,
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
    let output = options.output.clone().unwrap_or_else(|| match subject {
        PageSubject::Program(source) => Path::new(source.stem()).with_added_extension("html"),
        PageSubject::Grammar(path) => {
            Path::new(path.file_name().unwrap_or_default()).with_extension("html")
        }
    });
    files::check_not_an_input(&output, &options)?;
    if arguments.watch && matches!(subject, PageSubject::Program(source) if source.file().is_none())
    {
        return Err(Failure::misuse("--watch needs a file to watch"));
    }
    if (arguments.watch || arguments.open) && output == Path::new("-") {
        return Err(
            Failure::misuse("--watch and --open need the page in a file").help("name one with -o"),
        );
    }
    let write = || {
        let started = SystemTime::now();
        let Explanation {
            page,
            headers,
            outcome,
        } = with_deep_stack(|| match subject {
            PageSubject::Program(source) => program::explain(arguments, source, &options, words),
            PageSubject::Grammar(path) => grammar::explain(arguments, path),
        })?;
        files::check_distinct(&output, &headers)?;
        let headers = Stamps::read_since(started, headers);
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
