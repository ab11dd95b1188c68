//! Running `limpide` and other programs, and saying what went wrong.

use std::ffi::OsStr;
use std::fmt;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

pub const LIMPIDE: &str = env!("CARGO_BIN_EXE_limpide");

/// What a command did.
pub struct Outcome {
    command: String,
    /// As a shell reports it: 128 and the signal's number for a death by signal, 124 for a hang.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// Runs `program` in `folder` for at most a minute.
pub fn run(folder: &Path, program: &str, arguments: &[impl AsRef<OsStr>], input: &str) -> Outcome {
    use std::os::unix::process::ExitStatusExt;
    let mut stdin = tempfile::tempfile().unwrap();
    stdin
        .write_all(input.as_bytes())
        .and_then(|()| stdin.rewind())
        .unwrap();
    let mut command = Command::new("timeout");
    command
        .args(["60", program])
        .args(arguments)
        .current_dir(folder)
        .stdin(stdin);
    for variable in ["MAKEFLAGS", "MFLAGS", "CARGO_MAKEFLAGS", "CLICOLOR_FORCE"] {
        command.env_remove(variable);
    }
    let output = command.env("LC_ALL", "C").output().unwrap();
    let words: Vec<_> = arguments
        .iter()
        .map(|argument| argument.as_ref().to_string_lossy())
        .collect();
    Outcome {
        command: format!("cd {}; {program} {}", folder.display(), words.join(" ")),
        status: output
            .status
            .code()
            .unwrap_or_else(|| 128 + output.status.signal().unwrap()),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

impl Outcome {
    /// An error that shows the whole outcome, unless `holds`.
    pub fn expect(&self, holds: bool, wanted: impl fmt::Display) -> Result<(), String> {
        if holds {
            Ok(())
        } else {
            Err(format!("expected {wanted}\n{self}"))
        }
    }

    pub fn expect_status(&self, status: i32) -> Result<(), String> {
        self.expect(self.status == status, format_args!("status {status}"))
    }

    pub fn expect_message(&self, text: &str) -> Result<(), String> {
        self.expect(
            self.stderr.contains(text),
            format_args!("{text:?} on standard error"),
        )
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Outcome {
            command,
            status,
            stdout,
            stderr,
        } = self;
        write!(
            out,
            "$ {command}\nstatus {status}\n--- stdout\n{stdout:.3000}--- stderr\n{stderr:.3000}"
        )
    }
}
