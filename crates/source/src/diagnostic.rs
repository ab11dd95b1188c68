//! One message about the input.

use crate::{Loc, Warning};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Error => "error",
        }
    }
}

/// The stage of the compiler that found the problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Lexical,
    Preprocessor,
    Syntax,
    Semantic,
    Link,
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Stage::Lexical => "lexical",
            Stage::Preprocessor => "preprocessor",
            Stage::Syntax => "syntax",
            Stage::Semantic => "semantic",
            Stage::Link => "link",
        }
    }
}

/// A related place, or with [`Loc::NONE`] a plain remark.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub at: Loc,
    pub message: String,
}

/// Advice, with the edit that follows it if there is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub message: String,
    pub edit: Option<Edit>,
}

/// A change to the text from `start` up to `end`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub start: Loc,
    pub end: Loc,
    pub replacement: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub stage: Stage,
    /// The option that controls the message.
    pub warning: Option<Warning>,
    pub at: Loc,
    /// Just past the text to underline. Without it, the word or literal at `at` is underlined.
    pub end: Option<Loc>,
    pub message: String,
    pub notes: Vec<Note>,
    pub fix: Option<Box<Fix>>,
}

impl Diagnostic {
    pub fn new(severity: Severity, stage: Stage, at: Loc, message: impl Into<String>) -> Self {
        let message = message.into();
        Diagnostic {
            severity,
            stage,
            warning: None,
            at,
            end: None,
            message,
            notes: Vec::new(),
            fix: None,
        }
    }

    pub fn error(stage: Stage, at: Loc, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, stage, at, message)
    }

    pub fn warning(warning: Warning, stage: Stage, at: Loc, message: impl Into<String>) -> Self {
        Diagnostic {
            warning: Some(warning),
            ..Self::new(Severity::Warning, stage, at, message)
        }
    }

    pub fn until(self, end: Loc) -> Self {
        Diagnostic {
            end: Some(end),
            ..self
        }
    }

    pub fn note(mut self, at: Loc, message: impl Into<String>) -> Self {
        self.notes.push(Note {
            at,
            message: message.into(),
        });
        self
    }

    /// Adds advice in words.
    pub fn help(self, message: impl Into<String>) -> Self {
        Diagnostic {
            fix: Some(Box::new(Fix {
                message: message.into(),
                edit: None,
            })),
            ..self
        }
    }

    /// Adds advice to replace the text from `start` up to `end`; the two are equal for an insertion.
    pub fn fix(
        self,
        message: impl Into<String>,
        start: Loc,
        end: Loc,
        replacement: impl Into<String>,
    ) -> Self {
        let fix = Fix {
            message: message.into(),
            edit: Some(Edit {
                start,
                end,
                replacement: replacement.into(),
            }),
        };
        Diagnostic {
            fix: Some(Box::new(fix)),
            ..self
        }
    }
}
