//! The subcommands. Each is a variant of [`Subcommand`] and a file here.
//!
//! One that [`Subcommand::compiles`] also takes the compiler's flags and files: [`split`] hands it those as
//! [`Options`], and its own arguments as clap parsed them.

mod interpret;
mod manual;
mod run;
mod split;

pub use manual::help;

use crate::failure::{Failure, Result};
use crate::files;
use crate::options::Options;
use clap::{CommandFactory, FromArgMatches, Parser};
use std::ffi::{OsStr, OsString};
use std::process::ExitCode;

#[derive(Parser)]
#[command(name = "limpide", about)]
enum Subcommand {
    /// Build a program in a temporary folder, and run it
    Run(run::Arguments),
    /// Print the script that completes limpide's arguments in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, in roff
    Manual,
}

impl Subcommand {
    /// Whether the subcommand of this name takes the compiler's flags and files.
    fn compiles(name: &str) -> bool {
        matches!(name, "run")
    }

    /// `options` are the defaults for a subcommand that does not compile.
    fn execute(self, options: Options) -> Result<ExitCode> {
        match self {
            Subcommand::Run(arguments) => return run::main(&arguments, &options),
            Subcommand::Completions { shell } => files::print(manual::completions(shell))?,
            Subcommand::Manual => files::print(manual::page())?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Compares names only, so that a plain compilation never pays for building clap's tables.
pub fn is_subcommand(word: &OsStr) -> bool {
    word.to_str().is_some_and(|name| name == "help" || <Subcommand as clap::Subcommand>::has_subcommand(name))
}

/// `arguments` start with the subcommand's name.
pub fn main(arguments: Vec<OsString>) -> Result<ExitCode> {
    let mut definition = definition();
    let misuse = |failure: Failure| failure.with_status(Failure::MISUSE);
    let compiling = definition.find_subcommand(&arguments[0]).filter(|it| Subcommand::compiles(it.get_name()));
    let needs_inputs = compiling.is_some();
    let (own, words) = match compiling {
        Some(subcommand) => split::split(subcommand, arguments).map_err(misuse)?,
        None => (arguments, Vec::new()),
    };
    let options = Options::from_words(words).map_err(misuse)?;
    if let Some(query) = &options.query {
        return files::print(crate::cc::answer(query, &options)).map(|()| ExitCode::SUCCESS);
    }
    let matches = definition.try_get_matches_from_mut(["limpide".into()].into_iter().chain(own));
    let subcommand = matches.and_then(|it| Subcommand::from_arg_matches(&it)).unwrap_or_else(|error| error.exit());
    if needs_inputs && options.inputs.is_empty() {
        return Err(Failure::misuse("no input files").help("name a file, or give a program with -e TEXT"));
    }
    subcommand.execute(options)
}

/// Clap's description of the subcommands, with the compiler's arguments mentioned where they apply.
fn definition() -> clap::Command {
    Subcommand::command().mut_subcommands(|subcommand| match Subcommand::compiles(subcommand.get_name()) {
        true => split::describe(subcommand),
        false => subcommand,
    })
}
