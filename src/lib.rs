//! The `limpide` program: a C compiler's command line, and subcommands around the same pipeline.
//!
//! The compiler itself is `limpide_compiler`. This package gives it what only a process has: arguments, the
//! environment, the disk, threads, and the system's assembler and linker.
//!
//! It is a library only so that the fuzzer can call it. The API is internal and may change in any release.

mod cc;
mod command_line;
mod commands;
mod compile;
mod files;
mod system;
mod toolchain;

pub use limpide_compiler::failure::Failure;
pub use system::{Allocator, prefer_huge_pages, record_panics};

use limpide_compiler::failure;
use std::ffi::OsString;
use std::process::ExitCode;

/// Carries out a command line, given without the program's name.
pub fn execute(arguments: Vec<OsString>) -> Result<ExitCode, Failure> {
    failure::guard("in the driver", || {
        if arguments
            .first()
            .is_some_and(|first| commands::is_subcommand(first))
        {
            return commands::main(arguments);
        }
        cc::main(arguments)?;
        Ok(ExitCode::SUCCESS)
    })
}
