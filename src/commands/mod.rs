//! The subcommands. Each is a variant of [`Subcommand`] and a file here.
//!
//! One that [`Subcommand::compiles`] also takes the compiler's flags and files: [`split`] hands it those as
//! [`CompilerOptions`], and its own arguments as clap parsed them.

mod check;
mod explain;
mod interpret;
mod manual;
mod run;
mod show;
mod split;
mod workbench;

pub use manual::help;

use crate::{cc, command_line, files};
use clap::{CommandFactory, FromArgMatches, Parser};
use limpide_compiler::failure::{Failure, Result};
use limpide_compiler::options::words::{self, CommandWord};
use limpide_compiler::options::{CompilerOptions, Goal};
use split::SplitArguments;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::ExitCode;

#[derive(Parser)]
#[command(name = "limpide", about)]
enum Subcommand {
    /// Build a program in a temporary folder, and run it
    Run(run::RunArguments),
    /// Print one stage of the compilation, from tokens to assembly
    Show(show::ShowArguments),
    /// Write every stage of the compilation as one interactive page
    Explain(explain::ExplainArguments),
    /// Compare a program optimized and not, and find the pass that changes its behaviour
    Check(check::CheckArguments),
    /// Analyse a grammar, parse input with it, evaluate its attributes
    Grammar(workbench::grammar::GrammarArguments),
    /// Build the automata of a regular expression, match a word, compare two
    Regex(workbench::regex::RegexArguments),
    /// Split a text by token rules
    Scan(workbench::scan::ScanArguments),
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
    fn execute(self, options: CompilerOptions, words: &[CommandWord]) -> Result<ExitCode> {
        match self {
            Subcommand::Run(arguments) => return run::main(&arguments, &options),
            Subcommand::Show(arguments) => return show::main(&arguments, options),
            Subcommand::Explain(arguments) => return explain::main(&arguments, options, words),
            Subcommand::Check(arguments) => return check::main(&arguments, options),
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
        .filter(|command| Subcommand::compiles(command.get_name()));
    let needs_inputs = compiling.is_some();
    let parts = match compiling {
        Some(subcommand) => split::split(subcommand, arguments).map_err(misuse)?,
        None => SplitArguments {
            own: arguments,
            words: Vec::new(),
        },
    };
    let matches =
        definition.try_get_matches_from_mut(["limpide".into()].into_iter().chain(parts.own));
    // Clap's complaints wait, since a question such as `--version` is answered even if arguments are missing.
    let parsed = matches.and_then(|matches| Subcommand::from_arg_matches(&matches));
    let mut words = match &parsed {
        Ok(subcommand) => words::split(subcommand.default_flags())?,
        Err(_) => Vec::new(),
    };
    words.extend(parts.words);
    let options = command_line::from_words(words.clone()).map_err(misuse)?;
    if let Some(query) = &options.query {
        files::print(cc::answer(query, &options)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let subcommand = match parsed {
        Ok(subcommand) => subcommand,
        Err(error) if error.use_stderr() => error.exit(),
        // Clap would ignore a failure to write its help.
        Err(help) => {
            write_coloured(&help.render().ansi().to_string(), None)?;
            return Ok(ExitCode::SUCCESS);
        }
    };
    let has_pattern = matches!(&subcommand, Subcommand::Explain(it) if it.has_pattern());
    if needs_inputs && !has_pattern && options.inputs.is_empty() {
        return Err(
            Failure::misuse("no input files").help("name a file, or give a program with -e TEXT")
        );
    }
    subcommand.execute(options, &words)
}

/// Clap's description of the subcommands, with the compiler's arguments mentioned where they apply.
fn definition() -> clap::Command {
    Subcommand::command().mut_subcommands(|subcommand| {
        if Subcommand::compiles(subcommand.get_name()) {
            split::describe(subcommand)
        } else {
            subcommand
        }
    })
}

/// Whether the flags ask for a file, or for anything else but a whole program.
fn asks_for_a_file(options: &CompilerOptions) -> bool {
    options.goal != Goal::Linked
        || options.output.is_some()
        || options.link.shared
        || options.link.relocatable
}

/// Writes text to the file of `-o`, or else prints it.
fn deliver(text: &str, options: &CompilerOptions) -> Result {
    write_coloured(text, options.output.as_deref())
}

/// Writes text to a file or to standard output. Only a terminal gets its colours.
fn write_coloured(text: &str, output: Option<&Path>) -> Result {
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
