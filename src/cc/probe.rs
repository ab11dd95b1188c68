//! Answers to the questions by which build systems recognize a compiler and learn its folders.

use super::own_headers;
use crate::commands;
use crate::toolchain::Toolchain;
use limpide_compiler::failure::Result;
use limpide_compiler::options::{CompilerOptions, Query};
use limpide_opt::PASSES;
use std::path::{Path, PathBuf};

/// The version that `__GNUC__` and its companions claim.
const GCC_VERSION: &str = "12.2.0";

pub fn answer(query: &Query, options: &CompilerOptions) -> Result<String> {
    let toolchain = Toolchain::of(options);
    let path_or = |path: Option<PathBuf>, name: &str| {
        path.map_or(name.to_owned(), |path| path.display().to_string())
    };
    let line = match query {
        Query::Help => commands::help(),
        Query::Passes => PASSES
            .iter()
            .map(|pass| format!("{:<22}{}\n", pass.name, pass.summary))
            .collect(),
        // Meson takes any compiler for gcc whose banner names the Foundation, and for another if it names that one.
        Query::Version => format!(
            "{}\nIt takes the options of GCC {GCC_VERSION}, and is not from the Free Software Foundation.\n\
             Licence: MIT or Apache 2.0. There is no warranty.",
            name_and_version()
        ),
        Query::GccVersion => GCC_VERSION.to_owned(),
        Query::Machine | Query::Multiarch => options.target().triple().to_owned(),
        Query::MultiDirectory => ".".to_owned(),
        Query::MultiLib => ".;".to_owned(),
        Query::MultiOsDirectory => "../lib".to_owned(),
        Query::Sysroot => match &options.tools.sysroot {
            Some(root) => root.display().to_string(),
            None => return Ok(String::new()),
        },
        Query::File(name) if Path::new(name).starts_with("include") => {
            let path = own_headers::export(options.target())?.join(name);
            path_or(path.exists().then_some(path), name)
        }
        Query::File(name) => path_or(toolchain.find_file(name), name),
        Query::Program(name) if name == "ld" => path_or(toolchain.find_linker().ok(), name),
        Query::Program(name) => path_or(toolchain.find_tool(name), name),
        Query::SearchFolders => format!(
            "install: {}\nprograms: ={}\nlibraries: ={}",
            folder_list(own_folder()),
            folder_list(toolchain.program_folders()),
            folder_list(toolchain.library_folders())
        ),
    };
    Ok(format!("{}\n", line.trim_end()))
}

/// What `-v` says first. Scripts look for the last line to learn whose flags the compiler takes.
pub fn banner(options: &CompilerOptions) -> String {
    format!(
        "{0}\nTarget: {1}\nThread model: posix\ngcc version {GCC_VERSION} ({0})\n",
        name_and_version(),
        options.target().triple()
    )
}

/// The header folders, in the words that CMake and Meson look for.
pub fn include_list(options: &CompilerOptions) -> String {
    let paths = &options.c.preprocessor.paths;
    let lines = |lists: &[&[PathBuf]]| -> String {
        let folders = lists
            .iter()
            .copied()
            .flatten()
            .filter(|folder| folder.is_dir());
        folders
            .map(|folder| format!(" {}\n", folder.display()))
            .collect()
    };
    let standard = if paths.no_standard {
        &[][..]
    } else {
        &paths.standard
    };
    format!(
        "#include \"...\" search starts here:\n{}#include <...> search starts here:\n{}End of search list.\n",
        lines(&[&paths.quote]),
        lines(&[&paths.user, &paths.system, standard, &paths.after])
    )
}

fn own_folder() -> Option<PathBuf> {
    let program = std::env::current_exe().ok()?;
    Some(program.parent()?.to_owned())
}

fn name_and_version() -> &'static str {
    concat!("limpide ", env!("CARGO_PKG_VERSION"))
}

fn folder_list(folders: impl IntoIterator<Item = PathBuf>) -> String {
    folders
        .into_iter()
        .map(|folder| folder.join("").display().to_string())
        .collect::<Vec<_>>()
        .join(":")
}
