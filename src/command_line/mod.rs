//! The options of this process: what its flags say, and what response files and the environment add.

mod environment;
mod response_files;

pub use response_files::expand_response_files;

use limpide_compiler::failure::Result;
use limpide_compiler::options::CompilerOptions;
use limpide_compiler::options::words::{self, CommandWord};
use std::ffi::OsString;

/// The options of a `cc` command line, without the program's name.
pub fn parse(arguments: Vec<OsString>) -> Result<CompilerOptions> {
    let expanded = expand_response_files(arguments)?;
    let mut words = expanded.files;
    words.extend(words::split(expanded.arguments)?);
    from_words(words)
}

pub fn from_words(words: Vec<CommandWord>) -> Result<CompilerOptions> {
    let mut options = CompilerOptions::from_words(words)?;
    environment::add_to(&mut options)?;
    Ok(options)
}
