//! The subcommands. Each is a variant of [`Subcommand`] and a file here.
//!
//! One that [`Subcommand::compiles`] also takes the compiler's flags and files: [`split`] hands it those as
//! [`Options`], and its own arguments as clap parsed them.

mod check;
mod explain;
mod interpret;
mod manual;
mod run;
mod show;
mod split;
mod workbench;

pub use manual::help;

use crate::failure::{Failure, Result};
use crate::files;
use crate::options::Options;
use crate::options::words::{self, Word};
use clap::{CommandFactory, FromArgMatches, Parser};
use std::ffi::{OsStr, OsString};
use std::process::ExitCode;

#[derive(Parser)]
#[command(name = "limpide", about)]
enum Subcommand {
    /// Build a program in a temporary folder, and run it
    Run(run::Arguments),
    /// Print one stage of the compilation, from tokens to assembly
    Show(show::Arguments),
    /// Write every stage of the compilation as one interactive page
    Explain(explain::Arguments),
    /// Compare a program optimized and not, and find the pass that changes its behaviour
    Check(check::Arguments),
    /// Analyse a grammar, parse input with it, evaluate its attributes
    Grammar(workbench::grammar::Arguments),
    /// Build the automata of a regular expression, match a word, compare two
    Regex(workbench::regex::Arguments),
    /// Split a text by token rules
    Scan(workbench::scan::Arguments),
    /// Print the script that completes limpide's arguments in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, in roff
    Manual,
}

impl Subcommand {
    /// Whether the subcommand of this name takes the compiler's flags and files.
    fn compiles(name: &str) -> bool {
        matches!(name, "run" | "show" | "explain" | "check")
    }

    /// Flags that come before the user's, and so give way to them.
    fn default_flags(&self) -> &'static [&'static str] {
        match self {
            Subcommand::Show(arguments) => arguments.default_flags(),
            Subcommand::Explain(_) | Subcommand::Check(_) => &["-O2"],
            _ => &[],
        }
    }

    /// `options` are the defaults for a subcommand that does not compile. They were made from `words`.
    fn execute(self, options: Options, words: &[Word]) -> Result<ExitCode> {
        match self {
            Subcommand::Run(arguments) => return run::main(&arguments, &options),
            Subcommand::Show(arguments) => return show::main(&arguments, options),
            Subcommand::Explain(arguments) => return explain::main(&arguments, options, words),
            Subcommand::Check(arguments) => return check::main(&arguments, &options),
            Subcommand::Grammar(arguments) => workbench::grammar::main(arguments)?,
            Subcommand::Regex(arguments) => workbench::regex::main(arguments)?,
            Subcommand::Scan(arguments) => workbench::scan::main(arguments)?,
            Subcommand::Completions { shell } => files::print(manual::completions(shell))?,
            Subcommand::Manual => files::print(manual::page())?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Compares names only, so that a plain compilation never pays for building clap's tables.
pub fn is_subcommand(word: &OsStr) -> bool {
    word.to_str().is_some_and(|name| {
        name == "help" || <Subcommand as clap::Subcommand>::has_subcommand(name)
    })
}

/// `arguments` start with the subcommand's name.
pub fn main(arguments: Vec<OsString>) -> Result<ExitCode> {
    let mut definition = definition();
    let misuse = |failure: Failure| failure.with_status(Failure::MISUSE);
    let compiling = definition
        .find_subcommand(&arguments[0])
        .filter(|it| Subcommand::compiles(it.get_name()));
    let needs_inputs = compiling.is_some();
    let (own, words) = match compiling {
        Some(subcommand) => split::split(subcommand, arguments).map_err(misuse)?,
        None => (arguments, Vec::new()),
    };
    let matches = definition.try_get_matches_from_mut(["limpide".into()].into_iter().chain(own));
    let subcommand = matches.and_then(|it| Subcommand::from_arg_matches(&it));
    let defaults = subcommand
        .iter()
        .flat_map(Subcommand::default_flags)
        .map(OsString::from)
        .collect();
    let words: Vec<_> = words::split(defaults)?.into_iter().chain(words).collect();
    let options = Options::from_words(words.clone()).map_err(misuse)?;
    if let Some(query) = &options.query {
        return files::print(crate::cc::answer(query, &options)).map(|()| ExitCode::SUCCESS);
    }
    let subcommand = match subcommand {
        Ok(subcommand) => subcommand,
        Err(error) if error.use_stderr() => error.exit(),
        // Clap would ignore a failure to write its help.
        Err(help) => {
            return write_coloured(&help.render().ansi().to_string(), None)
                .map(|()| ExitCode::SUCCESS);
        }
    };
    if needs_inputs && options.inputs.is_empty() {
        return Err(
            Failure::misuse("no input files").help("name a file, or give a program with -e TEXT")
        );
    }
    subcommand.execute(options, &words)
}

/// Clap's description of the subcommands, with the compiler's arguments mentioned where they apply.
fn definition() -> clap::Command {
    Subcommand::command().mut_subcommands(|subcommand| {
        match Subcommand::compiles(subcommand.get_name()) {
            true => split::describe(subcommand),
            false => subcommand,
        }
    })
}

/// Writes text to the file of `-o`, or else prints it.
fn deliver(text: &str, options: &Options) -> Result {
    write_coloured(text, options.output.as_deref())
}

/// Writes text to a file or to standard output. Only a terminal gets its colours.
fn write_coloured(text: &str, output: Option<&std::path::Path>) -> Result {
    let plain = || anstream::adapter::strip_str(text).to_string();
    match output {
        Some(path) => files::write(path, plain().as_bytes()),
        None if anstream::AutoStream::choice(&std::io::stdout())
            == anstream::ColorChoice::Never =>
        {
            files::print(plain())
        }
        None => files::print(text),
    }
}
