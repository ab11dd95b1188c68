//! The options of this process: what its flags say, and what response files, spec files and the environment add.

mod environment;
mod response_files;
mod specs;

pub use response_files::expand_response_files;

use crate::files;
use limpide_compiler::failure::{Failure, Result};
use limpide_compiler::options::CompilerOptions;
use limpide_compiler::options::words::{self, CommandWord};
use std::ffi::OsString;

/// The options of a `cc` command line, without the program's name.
pub fn parse(arguments: Vec<OsString>) -> Result<CompilerOptions> {
    let expanded = expand_response_files(arguments)?;
    let mut words = expanded.files;
    words.extend(words::split(expanded.arguments)?);
    options_of(words)
}

/// The options of a subcommand.
pub fn from_words(words: Vec<CommandWord>) -> Result<CompilerOptions> {
    let options = options_of(words)?;
    if options.dry_run.is_some() {
        return Err(Failure::new("a subcommand does not take '-###'"));
    }
    Ok(options)
}

fn options_of(words: Vec<CommandWord>) -> Result<CompilerOptions> {
    let mut options = specs::options_of(words)?;
    files::say(options.warnings_about_flags()?);
    environment::add_to(&mut options)?;
    Ok(options)
}
