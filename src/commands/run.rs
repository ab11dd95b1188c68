//! `limpide run`: build a program, and become it.

use crate::cc;
use crate::toolchain::Toolchain;
use limpide_compiler::failure::{Failure, Result};
use limpide_compiler::options::CompilerOptions;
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
pub struct RunArguments {
    /// Use the IR interpreter, which checks every memory access
    #[arg(long)]
    interpret: bool,
    /// Interpret, and print each call and return with its activation record
    #[arg(long)]
    pub trace: bool,
    /// The program's arguments
    #[arg(last = true, value_name = "ARG")]
    pub arguments: Vec<OsString>,
}

/// Replaces this process, so that the program's exit status, signals and terminal need no passing on.
pub fn main(arguments: &RunArguments, options: &CompilerOptions) -> Result<ExitCode> {
    if super::asks_for_a_file(options) {
        return Err(
            Failure::misuse("`limpide run` builds a program and keeps no file")
                .help("leave out `run`"),
        );
    }
    if arguments.interpret || arguments.trace {
        return super::interpret::main(arguments, options);
    }
    let objects = cc::compile_for_link(options)?;
    let program = cc::link_for_running(&objects, options)?;
    let mut command = Toolchain::of(options).launcher(&program)?;
    let error = command.args(&arguments.arguments).exec();
    Err(Failure::io("run", command.get_program().as_ref(), &error))
}
