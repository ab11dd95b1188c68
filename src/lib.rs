//! The `limpide` program: a C compiler's command line, and subcommands around the same pipeline.
//!
//! It is a library only so that the fuzzer can call it. The API is internal and may change in any release.

mod cc;
mod commands;
mod failure;
mod files;
mod memory;
mod options;
mod pipeline;
mod toolchain;

pub use failure::{Failure, record_panics};
pub use memory::Allocator;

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
        cc::main(arguments).map(|()| ExitCode::SUCCESS)
    })
}
