//! What the compiler tells a reader about its decisions.

use limpide_source::Loc;

/// A decision about the code at a source position. Only made when someone is watching.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub pass: &'static str,
    pub kind: RemarkKind,
    pub at: Loc,
    /// What was done or left, and the rule or reason.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemarkKind {
    Done,
    Missed,
}
