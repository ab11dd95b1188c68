//! The `limpide` program: a C compiler's command line, and subcommands around the same [`pipeline`].

mod cc;
mod commands;
mod failure;
mod files;
mod options;
mod pipeline;
mod toolchain;

use failure::Result;
use std::process::ExitCode;

fn main() -> ExitCode {
    failure::record_panics();
    failure::guard("in the driver", dispatch).unwrap_or_else(|failure| {
        files::say(failure.to_string());
        ExitCode::from(failure.status)
    })
}

fn dispatch() -> Result<ExitCode> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if arguments.first().is_some_and(|first| commands::is_subcommand(first)) {
        return commands::main(arguments);
    }
    cc::main(arguments).map(|()| ExitCode::SUCCESS)
}
