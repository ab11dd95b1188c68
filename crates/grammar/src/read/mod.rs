//! Reading grammars: plain BNF with attribute rules, EBNF, and Bison files. Each reader fills one [`GrammarBuilder`].

mod bison;
mod bnf;
mod builder;
mod ebnf;
mod words;
mod write;

use crate::attribute::Attributes;
use crate::cursor::TextCursor;
use crate::regular::TokenRule;
use crate::{Grammar, Outcome};
use builder::GrammarBuilder;
use limpide_source::{Diagnostic, Loc};

const ARROWS: [&str; 5] = ["::=", "-->", "->", "→", "⟶"];
const EMPTY: [&str; 7] = ["ε", "ϵ", "ɛ", "𝜀", "𝜖", "epsilon", "%empty"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Bnf,
    Ebnf,
    Bison,
}

impl Notation {
    /// None if the extension is not that of a grammar.
    pub fn of_file(name: &str) -> Option<Notation> {
        match &*name.rsplit_once('.')?.1.to_ascii_lowercase() {
            "bnf" => Some(Notation::Bnf),
            "ebnf" => Some(Notation::Ebnf),
            "y" | "yy" | "ypp" | "yacc" => Some(Notation::Bison),
            _ => None,
        }
    }
}

/// All that a grammar file says.
pub struct GrammarFile {
    pub grammar: Grammar,
    pub token_rules: Vec<TokenRule>,
    pub attributes: Option<Attributes>,
    /// `%expect` and `%expect-rr`.
    pub expected_conflicts: Option<Expectation>,
    /// The table that the file asks for, with `%define lr.type`.
    pub table_type: TableType,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TableType {
    #[default]
    Lalr,
    /// It parses as canonical LR(1) does, and has conflicts just if that has, but not as many.
    Ielr,
    Canonical,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Expectation {
    pub shift_reduce: usize,
    pub reduce_reduce: usize,
    pub at: Loc,
}

/// `text` has no byte-order mark, its lines end with `\n`, and its first byte is at `start`.
pub fn read(text: &str, start: Loc, notation: Notation) -> Outcome<GrammarFile> {
    let cursor = TextCursor {
        rest: text,
        at: start,
    };
    let mut builder = GrammarBuilder::default();
    match notation {
        Notation::Bnf => bnf::read(cursor, &mut builder)?,
        Notation::Ebnf => ebnf::read(cursor, &mut builder)?,
        Notation::Bison => bison::read(cursor, &mut builder)?,
    }
    builder.finish(start)
}
