//! The ways in which a command fails, and the exit status of each.

use limpide_source::{Diagnostic, Diagnostics, Format, Loc, Sources, Stage};
use std::cell::Cell;
use std::fmt::{self, Display};
use std::io;
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::path::Path;

pub type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub struct Failure {
    pub status: u8,
    /// Empty if everything has been said.
    message: String,
    advice: Option<String>,
}

impl Failure {
    /// The input has errors, and its diagnostics have said which.
    pub const REPORTED: Failure = Failure {
        status: 1,
        message: String::new(),
        advice: None,
    };
    pub const MISUSE: u8 = 2;
    pub const INTERNAL: u8 = 70;

    /// A problem that has no position in a source file.
    pub fn new(message: impl Display) -> Failure {
        Failure {
            status: 1,
            message: message.to_string(),
            advice: None,
        }
    }

    /// A subcommand was given arguments that it cannot use.
    pub fn misuse(message: impl Display) -> Failure {
        Failure::new(message).with_status(Failure::MISUSE)
    }

    /// A bug in the compiler. `place` names the pass and the function.
    pub fn internal(place: impl Display, cause: impl Display) -> Failure {
        Failure::new(format_args!("internal compiler error {place}: {cause}"))
            .help(
                "this is a bug in limpide; please report it with the command and the output of -E",
            )
            .with_status(Failure::INTERNAL)
    }

    /// As in "cannot `verb` 'path': reason".
    pub fn io(verb: &str, path: &Path, error: &io::Error) -> Failure {
        let reason = error.to_string();
        let reason = reason.split(" (os error").next().unwrap_or_default();
        Failure::new(format_args!("cannot {verb} '{}': {reason}", path.display()))
    }

    pub fn help(self, advice: impl Display) -> Failure {
        Failure {
            advice: Some(advice.to_string()),
            ..self
        }
    }

    pub fn with_status(self, status: u8) -> Failure {
        Failure { status, ..self }
    }

    /// The failure as a diagnostic of `stage`, in colour or as JSON if `format` says so.
    pub fn render(&self, stage: Stage, format: Format) -> String {
        let mut error = Diagnostic::error(stage, Loc::NONE, &self.message);
        if let Some(advice) = &self.advice {
            error = error.help(advice);
        }
        let sources = Sources::default();
        let mut diagnostics = Diagnostics::default();
        diagnostics.report(&sources, error);
        diagnostics.render(&sources, format)
    }
}

/// What is left to say on standard error, as whole lines.
impl Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if !self.message.is_empty() {
            writeln!(out, "limpide: error: {}", self.message)?;
        }
        if let Some(advice) = &self.advice {
            writeln!(out, "  help: {advice}")?;
        }
        Ok(())
    }
}

thread_local! {
    static LAST_PANIC: Cell<String> = const { Cell::new(String::new()) };
}

/// For a panic hook: keeps the message and the place of a panic for [`contain`].
pub fn remember_panic(info: &PanicHookInfo) {
    let mut message = info.payload_as_str().unwrap_or("panic").to_owned();
    if let Some(at) = info.location() {
        message += &format!(" ({}:{})", at.file(), at.line());
    }
    LAST_PANIC.set(message);
}

/// Runs `work`, and returns the message of the panic that ends it, if one does.
pub fn contain<T>(work: impl FnOnce() -> T) -> std::result::Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|_| LAST_PANIC.take())
}

/// Runs `work`, and turns a panic into an internal error at `place`.
pub fn guard<T>(place: impl Display, work: impl FnOnce() -> Result<T>) -> Result<T> {
    contain(work).unwrap_or_else(|cause| Err(Failure::internal(place, cause)))
}
