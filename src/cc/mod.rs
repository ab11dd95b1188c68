//! `limpide FILE...`: what `cc` does with its inputs, from answering a question to linking.

mod depfile;
mod probe;

pub use depfile::quote as quote_for_make;
pub use probe::answer;

use crate::failure::{Failure, Result};
use crate::files;
use crate::options::{Goal, Input, Language, Options, Source};
use crate::pipeline::{self, Product};
use crate::toolchain::LinkInput;
use limpide_source::Stage;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub fn main(arguments: Vec<OsString>) -> Result {
    let mut options = Options::parse(arguments)?;
    // The fuzzer runs many commands in one process.
    options.exits_soon = options.sources().count() == 1 && !cfg!(fuzzing);
    let verbose = options.toolchain.verbose;
    if verbose {
        files::say(probe::banner(&options));
    }
    if let Some(query) = &options.query {
        return files::print(answer(query, &options));
    }
    if options.inputs.is_empty() {
        let failure = Failure::new("no input files").help("`limpide --help` shows how to use it");
        return if verbose { Ok(()) } else { Err(failure) };
    }
    if verbose
        && options
            .sources()
            .any(|source| source.language.has_preprocessor())
    {
        files::say(probe::include_list(&options));
    }
    let only_headers = |input: &Input| matches!(input, Input::Source(source) if source.language == Language::Header);
    if options.goal != Goal::Linked || options.inputs.iter().all(only_headers) {
        return translate(&options);
    }
    // Build systems pass `-Wl,--version` alone, in folders that may not be writable.
    let is_question = |input: &Input| matches!(input, Input::LinkerFlag(flag) if flag == "--version" || flag == "-v");
    let default = if options.inputs.iter().all(is_question) {
        "/dev/null"
    } else {
        "a.out"
    };
    let output = options.output.as_deref().unwrap_or(default.as_ref());
    options.check_output(output)?;
    link(&compile_for_link(&options)?, &options, output)
}

pub fn link(inputs: &[LinkInput], options: &Options, output: &Path) -> Result {
    let linked = options.toolchain.link(inputs, &options.link, output);
    linked.map_err(|failure| failure.report(Stage::Link, options.diagnostic_format()))
}

/// Compiles the sources, and lists their objects among the linker's other inputs.
pub fn compile_for_link(options: &Options) -> Result<Vec<LinkInput>> {
    linker_files(options).try_for_each(check_exists)?;
    let mut objects = Vec::new();
    compile_each(options, |source, bytes| {
        objects.push(
            (source.language != Language::Header)
                .then(|| LinkInput::Object(source.stem().into(), bytes)),
        );
        Ok(())
    })?;
    let mut objects = objects.into_iter();
    let inputs = options.inputs.iter().filter_map(|input| match input {
        Input::Source(_) => objects.next().flatten(),
        Input::File(path) => Some(LinkInput::Argument(path.into())),
        Input::LinkerFlag(flag) => Some(LinkInput::Argument(flag.clone())),
    });
    Ok(inputs.collect())
}

/// Takes each source to the goal, and writes each result by itself.
fn translate(options: &Options) -> Result {
    if options.output.is_some() && options.goal != Goal::Checked && options.sources().count() > 1 {
        return Err(Failure::new(
            "-o names one file, but -c, -S and -E make one for each input",
        ));
    }
    for path in linker_files(options) {
        check_exists(path)?;
        files::say(format!(
            "limpide: warning: '{}' is for the linker, which is not run\n",
            path.display()
        ));
    }
    for output in options
        .sources()
        .filter_map(|source| destination(source, options))
    {
        options.check_output(&output)?;
    }
    compile_each(options, |source, bytes| {
        destination(source, options).map_or(Ok(()), |path| files::write(&path, &bytes))
    })
}

/// Compiles every source, writes its rule for `make`, and hands on its product in the order of the command line.
/// One failure does not stop the others.
fn compile_each(options: &Options, mut deliver: impl FnMut(&Source, Vec<u8>) -> Result) -> Result {
    let mut status = 0;
    for (source, (messages, product)) in options.sources().zip(pipeline::compile_all(options)) {
        files::say(messages);
        let delivered = product.and_then(|Product { mut bytes, headers }| {
            let output = if options.goal == Goal::Linked {
                options.output.clone()
            } else {
                destination(source, options)
            };
            if let Some(output) = output {
                files::check_distinct(&output, headers.iter().map(|header| header.path.as_path()))?;
            }
            if options.dependencies.wanted && source.language.has_preprocessor() {
                let rule = depfile::deliver(source, &headers, options)?;
                if options.goal == Goal::Dependencies {
                    bytes = rule;
                }
            }
            deliver(source, bytes)
        });
        if let Err(failure) = delivered {
            files::say(failure.to_string());
            status = status.max(failure.status);
        }
    }
    if status == 0 {
        Ok(())
    } else {
        Err(Failure::REPORTED.with_status(status))
    }
}

/// Where the result for `source` goes when nothing is linked.
fn destination(source: &Source, options: &Options) -> Option<PathBuf> {
    let default = match (options.goal, source.language) {
        (Goal::Checked, _)
        | (Goal::Dependencies | Goal::Preprocessed | Goal::Assembly, Language::Assembly) => {
            return None;
        }
        (Goal::Dependencies | Goal::Preprocessed, _)
        | (Goal::Assembly, Language::AssemblyWithMacros) => Some("-".into()),
        // A header is only checked. A build that precompiles it gets an empty file, and `-include` reads the header.
        (_, Language::Header) => None,
        (Goal::Assembly, _) => Some(source.output_name("s")),
        (Goal::Object | Goal::Linked, _) => Some(source.output_name("o")),
    };
    options.output.clone().or(default)
}

fn linker_files(options: &Options) -> impl Iterator<Item = &Path> {
    options.inputs.iter().filter_map(|input| match input {
        Input::File(path) => Some(path.as_path()),
        _ => None,
    })
}

fn check_exists(path: &Path) -> Result {
    path.metadata()
        .map(drop)
        .map_err(|error| Failure::io("read", path, &error))
}
