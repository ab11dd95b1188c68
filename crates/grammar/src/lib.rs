//! The front half of a compilers course: [`regular`] languages, context-free grammars, and [`attribute`]s.
//!
//! [`read`] turns a file into a [`Grammar`]. [`Sets`] and [`Defects`] describe it; [`ll`] and [`lr`] build its tables;
//! [`conflict`] explains where they fail; [`parse`] runs them; [`rewrite`] changes the grammar to suit them;
//! [`compare`] checks it against another.
//! Whatever can grow faster than its input draws on a budget, and gives up with one of the [`limits`].

pub mod attribute;
mod c_code;
pub mod compare;
pub mod conflict;
mod cursor;
mod defects;
mod digraph;
mod grammar;
pub mod limits;
pub mod ll;
pub mod lr;
pub mod parse;
pub mod read;
pub mod regular;
pub mod rewrite;
mod sets;
mod shortest;
mod tree;
mod typography;

pub use c_code::FOREIGN_BYTE;
pub use defects::Defects;
pub use grammar::{Associativity, Grammar, Precedence, Rule, RuleId, Sym, Symbol};
pub use sets::{SetGrowth, SetKind, Sets, Terminals, members};
pub use tree::{Node, NodeId, Tree, Visit};

use limpide_source::{Diagnostic, Loc, Severity, Stage};

pub type Outcome<T> = Result<T, Box<Diagnostic>>;

fn error(stage: Stage, at: Loc, message: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(stage, at, message))
}

fn warning(at: Loc, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Warning, Stage::Semantic, at, message)
}
