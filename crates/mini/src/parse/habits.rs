//! Advice for words that a student brings from another language, where "insert ';'" would mislead.

use super::{Outcome, Parser, error};
use crate::token::TokenKind;

#[rustfmt::skip]
const OPERATORS: [(&str, &str); 6] = [("and", "&&"), ("et", "&&"), ("or", "||"), ("ou", "||"), ("mod", "%"), ("div", "/")];
#[rustfmt::skip]
const KEYWORDS: [(&str, &str); 8] = [
    ("si", "if"), ("sinon", "else"), ("elif", "else if"), ("tantque", "while"), ("pour", "for"), ("faire", "do"),
    ("retourne", "return"), ("retourner", "return"),
];

impl Parser<'_> {
    /// What Mini writes for the word at a position, unless it is a variable that is being assigned.
    fn translation(&self, position: usize, table: &[(&str, &'static str)]) -> Option<&'static str> {
        let entry = table
            .iter()
            .find(|entry| entry.0.as_bytes() == self.tokens[position].text)?;
        (self.tokens[position + 1].kind != TokenKind::Assign).then_some(entry.1)
    }

    /// Where an expression has ended, and the next token does not fit.
    pub(super) fn reject_operator_word(&self) -> Outcome<()> {
        let Some(sign) = self.translation(self.position, &OPERATORS) else {
            return Ok(());
        };
        let word = self.ahead(0);
        let error = error(word.at, format!("Mini has no '{}'", word.lexeme())).until(word.end());
        Err(error
            .fix(format!("write {sign}"), word.at, word.end(), sign)
            .into())
    }

    /// Gives the error numbered `first`, if the item at token `start` had one, the keyword that was meant.
    pub(super) fn advise_keyword(&mut self, start: usize, first: usize) {
        if first < self.errors.len()
            && let Some(keyword) = self.translation(start, &KEYWORDS)
        {
            let word = self.tokens[start];
            let advice = format!("'{}' is no keyword: write '{keyword}'", word.lexeme());
            self.errors[first] =
                self.errors[first]
                    .clone()
                    .fix(advice, word.at, word.end(), keyword);
        }
    }
}
