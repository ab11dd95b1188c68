//! Piping text through a command of the user's.

use crate::files;
use limpide_compiler::failure::{Failure, Result};
use std::io::{self, Seek, Write};
use std::process::{Command, ExitStatus, Stdio};

/// What the command says on standard error goes straight to the user.
pub fn run(line: &str, variables: &[(&str, &str)], input: &[u8]) -> Result<Vec<u8>> {
    let (status, output) = exchange(line, variables, input)
        .map_err(|error| Failure::io("run", line.as_ref(), &error))?;
    if !status.success() {
        return Err(Failure::new(format_args!(
            "the pass command '{line}' failed ({status})"
        )));
    }
    Ok(output)
}

fn exchange(
    line: &str,
    variables: &[(&str, &str)],
    input: &[u8],
) -> io::Result<(ExitStatus, Vec<u8>)> {
    // A file, unlike a pipe, cannot fill up while the command waits for its output to be read.
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    let mut child = Command::new("/bin/sh")
        .args(["-c", line])
        .envs(variables.iter().copied())
        .stdin(file)
        .stdout(Stdio::piped())
        .spawn()?;
    let output = files::read_source_stream(child.stdout.take().expect("it is a pipe"));
    let status = child.wait()?;
    Ok((status, output?))
}
