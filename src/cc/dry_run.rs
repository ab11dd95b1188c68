//! `-###`: the commands that amount to the build, none of which is run.
//!
//! Limpide compiles in its own process, so that step is shown as the command that would do it alone.

use super::destination;
use crate::compile::flags_for_written_assembly;
use crate::toolchain::{Toolchain, announce};
use limpide_compiler::failure::Result;
use limpide_compiler::options::{CommandInput, CompilerOptions, Goal, Language, SourceFile};
use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

/// `flags` are those for compiling.
pub fn print(options: &CompilerOptions, flags: &[OsString]) -> Result {
    let is_linked = options.goal == Goal::Linked;
    let mut for_linker = Vec::new();
    for input in &options.inputs {
        match input {
            CommandInput::Source(source) if is_linked && source.language != Language::Header => {
                let object = options.companion_path(source, "o");
                print_steps(source, options, flags, Some(&object))?;
                for_linker.push(object.into());
            }
            CommandInput::Source(source) => {
                let output = destination(source, options);
                print_steps(source, options, flags, output.as_deref())?;
            }
            CommandInput::File(path) => for_linker.push(path.into()),
            CommandInput::LinkerFlag(flag) => for_linker.push(flag.clone()),
        }
    }
    if is_linked && !for_linker.is_empty() {
        let output = options.output.as_deref().unwrap_or("a.out".as_ref());
        announce(&Toolchain::of(options).link_command(&for_linker, options, output)?);
    }
    Ok(())
}

fn print_steps(
    source: &SourceFile,
    options: &CompilerOptions,
    flags: &[OsString],
    output: Option<&Path>,
) -> Result {
    let input = source.file().unwrap_or("-".as_ref());
    let mut compiler = Command::new(env::current_exe().unwrap_or("limpide".into()));
    compiler
        .args(flags)
        .args(["-c", "-x", source.language.name()])
        .arg(input);
    let mut last = compiler;
    if source.language.is_assembly() && options.goal.needs_objects() {
        let mut text = input.to_owned();
        if source.language.has_preprocessor() {
            text = options.companion_path(source, "s");
            announce(last.args(["-E", "-o"]).arg(&text));
        }
        last = Toolchain::of(options).assembler_command(&flags_for_written_assembly(options))?;
        last.arg(text);
    }
    if let Some(output) = output {
        last.arg("-o").arg(output);
    }
    announce(&last);
    Ok(())
}
