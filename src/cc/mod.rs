//! `limpide FILE...`: what `cc` does with its inputs, from answering a question to linking.

mod depfile;
mod dry_run;
mod intermediates;
mod own_headers;
mod probe;

pub use probe::answer;

use crate::command_line;
use crate::compile::compile_all;
use crate::files::{self, ScratchFolder};
use crate::toolchain::{Executable, LinkInput, LinkPurpose, Toolchain};
use limpide_c::preprocess::Dependency;
use limpide_compiler::Companion;
use limpide_compiler::failure::{Failure, Result};
use limpide_compiler::options::{CommandInput, CompilerOptions, Goal, Language, SourceFile};
use limpide_source::Stage;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

pub fn main(arguments: Vec<OsString>) -> Result {
    let mut options = command_line::parse(arguments)?;
    // The fuzzer runs many commands in one process.
    options.exits_soon = options.sources().count() == 1 && !cfg!(fuzzing);
    let verbose = options.tools.verbose;
    if verbose {
        files::say(probe::banner(&options));
    }
    if let Some(query) = &options.query {
        return files::print(answer(query, &options)?);
    }
    if options.inputs.is_empty() {
        let failure = Failure::new("no input files").help("`limpide --help` shows how to use it");
        return if verbose { Ok(()) } else { Err(failure) };
    }
    if let Some(flags) = &options.dry_run {
        return dry_run::print(&options, flags);
    }
    if verbose
        && options
            .sources()
            .any(|source| source.language.has_preprocessor())
    {
        files::say(probe::include_list(&options));
    }
    if options.goal != Goal::Linked || options.inputs.iter().all(is_header) {
        return translate(&options);
    }
    // Build systems pass `-Wl,--version` alone, in folders that may not be writable.
    let only_asks_version = options.inputs.iter().all(asks_linker_version);
    let default = if only_asks_version {
        "/dev/null"
    } else {
        "a.out"
    };
    let output = options.output.as_deref().unwrap_or(default.as_ref());
    files::check_not_an_input(output, &options)?;
    link(
        &compile_for_link(&options)?,
        &options,
        output,
        LinkPurpose::Kept,
    )
}

/// A header is only checked, and gives the linker nothing.
pub fn is_header(input: &CommandInput) -> bool {
    matches!(input, CommandInput::Source(source) if source.language == Language::Header)
}

fn asks_linker_version(input: &CommandInput) -> bool {
    matches!(input, CommandInput::LinkerFlag(flag) if flag == "--version" || flag == "-v")
}

fn link(
    inputs: &[LinkInput],
    options: &CompilerOptions,
    output: &Path,
    purpose: LinkPurpose,
) -> Result {
    if let Err(failure) = Toolchain::of(options).link(inputs, options, output, purpose) {
        files::say(failure.render(Stage::Link, options.diagnostic_format()));
        return Err(Failure::REPORTED.with_status(failure.status));
    }
    Ok(())
}

/// Links a program that has no file on disk.
pub fn link_for_running(inputs: &[LinkInput], options: &CompilerOptions) -> Result<Executable> {
    let scratch = ScratchFolder::new()?;
    let path = scratch.path("program");
    link(inputs, options, &path, LinkPurpose::Running)?;
    Executable::open(&path, program_name(options))
}

/// What a program that is run at once finds in `argv[0]`.
pub fn program_name(options: &CompilerOptions) -> &OsStr {
    options
        .sources()
        .next()
        .map_or("a.out".as_ref(), SourceFile::stem)
}

/// Compiles the sources, and lists their objects among the linker's other inputs.
pub fn compile_for_link(options: &CompilerOptions) -> Result<Vec<LinkInput>> {
    for path in options.linker_files() {
        check_exists(path)?;
    }
    let mut objects = Vec::new();
    compile_each(options, |_, bytes| {
        objects.push(bytes);
        Ok(())
    })?;
    let mut objects = objects.into_iter();
    let mut inputs = Vec::new();
    for input in &options.inputs {
        match input {
            CommandInput::Source(source) => {
                let bytes = objects.next().expect("each source was compiled");
                if source.language != Language::Header {
                    inputs.push(LinkInput::Object {
                        stem: source.stem().into(),
                        bytes,
                    });
                }
            }
            CommandInput::File(path) => inputs.push(LinkInput::Argument(path.into())),
            CommandInput::LinkerFlag(flag) => inputs.push(LinkInput::Argument(flag.clone())),
        }
    }
    Ok(inputs)
}

/// Takes each source to the goal, and writes each result by itself.
fn translate(options: &CompilerOptions) -> Result {
    if options.output.is_some() && options.goal != Goal::Checked && options.sources().count() > 1 {
        return Err(Failure::new(
            "-o names one file, but -c, -S and -E make one for each input",
        ));
    }
    for path in options.linker_files() {
        check_exists(path)?;
        files::say(format!(
            "limpide: warning: '{}' is for the linker, which is not run\n",
            path.display()
        ));
    }
    for source in options.sources() {
        if let Some(output) = destination(source, options) {
            files::check_not_an_input(&output, options)?;
        }
    }
    compile_each(options, |source, bytes| {
        match destination(source, options) {
            Some(path) => files::write(&path, &bytes),
            None => Ok(()),
        }
    })
}

/// Compiles every source, writes its rule for `make`, and hands on its product in the order of the command line.
/// One failure does not stop the others.
fn compile_each(
    options: &CompilerOptions,
    mut deliver: impl FnMut(&SourceFile, Vec<u8>) -> Result,
) -> Result {
    let saves_intermediates = options.companions.has_intermediates;
    if saves_intermediates {
        intermediates::save_texts(options)?;
    }
    let mut status = 0;
    for (source, compiled) in options.sources().zip(compile_all(options)) {
        files::say(compiled.messages);
        let delivered = compiled.bytes.and_then(|bytes| {
            let rule = account_for_headers(source, &compiled.headers, options)?;
            for companion in &compiled.companions {
                write_companion(companion, &compiled.headers, options)?;
            }
            if saves_intermediates {
                intermediates::save_object(source, &bytes, &compiled.headers, options)?;
            }
            deliver(source, rule.unwrap_or(bytes))
        });
        if let Err(failure) = delivered {
            files::say(failure.to_string());
            status = status.max(failure.status);
        }
    }
    if status != 0 {
        return Err(Failure::REPORTED.with_status(status));
    }
    Ok(())
}

fn write_companion(
    companion: &Companion,
    headers: &[Dependency],
    options: &CompilerOptions,
) -> Result {
    files::check_not_an_input(&companion.path, options)?;
    files::check_not_a_header(&companion.path, headers)?;
    files::write(&companion.path, &companion.bytes)
}

/// Refuses to overwrite a header, and makes the rule for `make`. With `-M`, returns what to output instead of code.
fn account_for_headers(
    source: &SourceFile,
    headers: &[Dependency],
    options: &CompilerOptions,
) -> Result<Option<Vec<u8>>> {
    let output = if options.goal == Goal::Linked {
        options.output.clone()
    } else {
        destination(source, options)
    };
    if let Some(output) = output {
        files::check_not_a_header(&output, headers)?;
    }
    if !options.dependencies.wanted || !source.language.has_preprocessor() {
        return Ok(None);
    }
    let rule = depfile::deliver(source, headers, options)?;
    Ok((options.goal == Goal::Dependencies).then_some(rule))
}

/// Where the result for `source` goes when nothing is linked.
fn destination(source: &SourceFile, options: &CompilerOptions) -> Option<PathBuf> {
    let goal = options.goal;
    // Plain assembly has no stage before its object.
    if goal == Goal::Checked || source.language == Language::Assembly && !goal.needs_objects() {
        return None;
    }
    if options.output.is_some() {
        return options.output.clone();
    }
    if goal.only_preprocesses() || goal == Goal::Assembly && source.language.is_assembly() {
        Some("-".into())
    } else if source.language == Language::Header {
        // A header is only checked. A build that precompiles it gets an empty file, and `-include` reads the header.
        None
    } else if goal == Goal::Assembly {
        Some(source.output_name("s"))
    } else {
        Some(source.output_name("o"))
    }
}

fn check_exists(path: &Path) -> Result {
    match path.metadata() {
        Ok(_) => Ok(()),
        Err(error) => Err(Failure::io("read", path, &error)),
    }
}
