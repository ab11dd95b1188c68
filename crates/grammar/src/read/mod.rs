//! Reading grammars: plain BNF with attribute rules, EBNF, and Bison files. Each reader fills one [`GrammarBuilder`].

mod bison;
mod bnf;
mod builder;
mod conventions;
mod doubts;
mod ebnf;
mod endings;
mod letters;
mod words;
mod write;

use crate::attribute::Attributes;
use crate::cursor::TextCursor;
use crate::regular::TokenRule;
use crate::typography::EPSILONS;
use crate::{Grammar, Outcome};
use builder::GrammarBuilder;
use limpide_source::{Diagnostic, Loc};

const ARROWS: [&str; 5] = ["::=", "-->", "->", "→", "⟶"];

/// Whether a word stands for the empty alternative.
fn is_empty_word(text: &str) -> bool {
    matches!(text, "epsilon" | "%empty") || text.parse().is_ok_and(|it| EPSILONS.contains(&it))
}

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
    read_from(text, start, notation, None)
}

/// Likewise, with a start symbol that takes the place of the file's own.
pub fn read_from(
    text: &str,
    start: Loc,
    notation: Notation,
    start_symbol: Option<&str>,
) -> Outcome<GrammarFile> {
    let cursor = TextCursor {
        rest: text,
        at: start,
    };
    let mut builder = GrammarBuilder::default();
    match notation {
        Notation::Bnf => {
            bnf::read(cursor, &mut builder)?;
            letters::take_words_apart(&mut builder.productions);
            conventions::apply(&mut builder)?;
            let doubts = doubts::of_bnf(&builder)?;
            builder.warnings.extend(doubts);
        }
        Notation::Ebnf => {
            ebnf::read(cursor, &mut builder)?;
            conventions::apply(&mut builder)?;
            let doubts = doubts::of_ebnf(&builder);
            builder.warnings.extend(doubts);
        }
        Notation::Bison => bison::read(cursor, &mut builder)?,
    }
    builder.finish(start, start_symbol)
}
