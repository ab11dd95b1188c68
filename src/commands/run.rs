//! `limpide run`: build a program, and become it.

use crate::cc;
use crate::failure::{Failure, Result};
use crate::files::Scratch;
use crate::options::{Goal, Options, Source};
use crate::toolchain::Executable;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  limpide run -O2 main.c util.c -- input.txt
  limpide run --target=wasm32-wasi hello.c
  limpide run --trace factorial.mini
  limpide run loop.tac --set n=200
  limpide run -e 'print(6 * 7)'")]
pub struct Arguments {
    /// Use the IR interpreter, which checks every memory access
    #[arg(long)]
    interpret: bool,
    /// Interpret, and print each call and return with its activation record
    #[arg(long)]
    trace: bool,
    /// The program's arguments
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<OsString>,
}

/// Replaces this process, so that the program's exit status, signals and terminal need no passing on.
pub fn main(arguments: &Arguments, options: &Options) -> Result<ExitCode> {
    if options.goal != Goal::Linked
        || options.output.is_some()
        || options.link.shared
        || options.link.relocatable
    {
        return Err(
            Failure::misuse("`limpide run` builds a program and keeps no file")
                .help("leave out `run`"),
        );
    }
    if arguments.interpret || arguments.trace {
        return super::interpret::main(options, &arguments.arguments, arguments.trace);
    }
    let program = build(options)?;
    let mut command = options.toolchain.launcher(&program)?;
    let error = command.args(&arguments.arguments).exec();
    Err(Failure::io("run", command.get_program().as_ref(), &error))
}

/// Builds a program that has no file on disk.
pub fn build(options: &Options) -> Result<Executable> {
    let name = options
        .sources()
        .next()
        .map_or("a.out".as_ref(), Source::stem);
    let objects = cc::compile_for_link(options)?;
    let scratch = Scratch::new()?;
    let path = scratch.path("program");
    cc::link(&objects, options, &path)?;
    Executable::open(&path, name)
}
