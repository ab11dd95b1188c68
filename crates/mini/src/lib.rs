//! Mini, the small and safe language of a compilers course.
//!
//! Each stage is a function whose result a view can show: [`lex`], [`parse`], [`check`], [`lower`]. [`compile`] runs
//! them in turn. [`program::complete`] then adds what the code needs to run, for three-address code too.

pub mod ast;
mod check;
pub mod derivation;
mod frames;
mod lex;
mod lower;
mod outline;
mod parse;
pub mod program;
pub mod symbols;
mod token;
mod visit;

pub use check::check;
pub use frames::{ActivationRecord, Field, Frames, Storage};
pub use lex::lex;
pub use lower::{Lowered, SlotPlace, lower};
pub use outline::TreeOutline;
pub use parse::{MAX_DEPTH, Parsed, parse};
pub use token::{Token, TokenKind};

use limpide_ir::{Linking, Target};
use limpide_source::{Diagnostic, Loc, Sources};

#[derive(Clone, Debug, Default)]
pub struct MiniOptions {
    /// The text is a fragment: its names need no declaration, and it has inputs and outputs.
    pub fragment: bool,
    /// A fragment's outputs, in place of the names that it assigns.
    pub live_out: Option<Vec<String>>,
}

/// A program that has no errors.
pub struct Checked {
    pub tree: ast::Tree,
    pub symbols: symbols::Symbols,
}

/// Reads and checks a text whose first byte is at `start`. A stage with errors is the last to run, so that one
/// mistake is not reported again in other words.
pub fn analyze(text: &[u8], start: Loc, options: &MiniOptions) -> Result<Checked, Vec<Diagnostic>> {
    let tree = parse(&lex(text, start)?, false)?.tree;
    let symbols = check(&tree, options)?;
    Ok(Checked { tree, symbols })
}

pub fn compile(
    sources: &Sources,
    text: &[u8],
    start: Loc,
    target: Target,
    linking: Linking,
    options: &MiniOptions,
) -> Result<Lowered, Vec<Diagnostic>> {
    Ok(lower(
        &analyze(text, start, options)?,
        sources,
        target,
        linking,
    ))
}
