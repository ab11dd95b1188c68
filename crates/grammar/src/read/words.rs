//! The words of a line of plain BNF.
//!
//! Nearly any word is a symbol, `{`, `#` and `//` included. So a block of attribute rules is known by how it starts,
//! and a comment after a rule by the space before it or by holding words that the grammar does not use.

use super::builder::Name;
use super::endings::{END_MARKS, Ending};
use super::{ARROWS, is_empty_word};
use crate::Outcome;
use crate::attribute::{Statement, read_block, starts_block};
use crate::cursor::TextCursor;
use crate::typography::{Quotation, is_blank, is_prime, plain};
use limpide_source::Loc;
use rustc_hash::FxHashSet;

pub(super) enum Word {
    Symbol(Name),
    Arrow,
    Bar,
    Empty,
    Prec,
    Block(Vec<Statement>),
}

pub(super) struct Lexer<'a> {
    pub cursor: TextCursor<'a>,
    /// The words that stand before any comment mark on their lines.
    vocabulary: FxHashSet<&'a str>,
    /// Classic BNF: a name in angle brackets may hold spaces.
    has_angles: bool,
}

fn is_comment_mark(text: &str) -> bool {
    text.starts_with('#') || text.starts_with("//")
}

impl<'a> Lexer<'a> {
    pub fn new(cursor: TextCursor<'a>) -> Self {
        let words = |line: &'a str| {
            line.split_whitespace()
                .take_while(|word| !is_comment_mark(word))
        };
        let has_angles = cursor.rest.lines().any(|line| {
            angled(line.trim_start_matches(|it: char| {
                it.is_whitespace() || it.is_ascii_digit() || "().".contains(it)
            }))
            .is_some()
        });
        Lexer {
            cursor,
            vocabulary: cursor.rest.lines().flat_map(words).collect(),
            has_angles,
        }
    }

    /// The rest of the line, with all of any block or comment that starts on it. The line end stays.
    pub fn line(&mut self) -> Outcome<Vec<(Word, Loc)>> {
        let mut words: Vec<(Word, Loc)> = Vec::new();
        loop {
            let gap = self.cursor.take_while(|it| is_blank(it) && it != '\n');
            let rest = self.cursor.rest;
            let at = self.cursor.at;
            if matches!(self.cursor.peek(), None | Some('\n')) {
                return Ok(words);
            } else if is_comment_mark(rest) && self.is_comment(gap, words.last().map(|it| &it.0)) {
                self.cursor.take_line();
            } else if rest.starts_with("/*") && rest[2..].contains("*/") {
                self.cursor.skip_between("/*", "*/")?;
            } else if gap.len() > 1 && !words.is_empty() && is_number_in_margin(rest) {
                self.cursor.take_line();
            } else if starts_block(rest) {
                words.push((Word::Block(read_block(&mut self.cursor)?), at));
            } else {
                let place = WordPlace::after(&words);
                words.push((self.word(place, gap.is_empty()), at));
            }
        }
    }

    fn is_comment(&self, gap: &str, previous: Option<&Word>) -> bool {
        let is_prose = |word: &str| word.chars().count() > 1 && !self.vocabulary.contains(word);
        let after = || { self.cursor }.take_line().split_whitespace().skip(1);
        match previous {
            None => true,
            Some(_) if gap == " " && after().any(|word| word == "|") => false,
            Some(Word::Arrow | Word::Bar) => after().filter(|it| is_prose(it)).count() > 1,
            Some(_) => gap != " " || after().any(is_prose),
        }
    }

    fn word(&mut self, place: WordPlace, touches_last: bool) -> Word {
        let TextCursor { rest, at } = self.cursor;
        let is_first = place == WordPlace::LeftSide;
        let may_start_rule = place != WordPlace::RightSide;
        let mut length = rest.find(char::is_whitespace).unwrap_or(rest.len());
        if let Some(quotation) = quoted(rest) {
            self.cursor.take(quotation.length);
            return Word::Symbol(Name {
                is_quoted: true,
                end: self.cursor.at,
                ..Name::new(quotation.inside, at)
            });
        }
        // `E->E + T`, `E ->E + T` and a line that starts `|T` have no space where they should.
        let arrow = ARROWS
            .iter()
            .filter_map(|it| Some((rest[..length].find(it)?, it.len())))
            .min();
        match (
            arrow.filter(|_| may_start_rule),
            angled(rest).filter(|_| self.has_angles),
        ) {
            (Some((0, arrow)), _) => length = arrow,
            (_, Some(end)) => length = end,
            (Some((before, _)), _) if is_first => length = before,
            _ if rest.starts_with("\"\"|") => length = 2,
            _ if rest.starts_with('|') && !rest.starts_with("||") && (is_first || touches_last) => {
                length = 1
            }
            _ if rest.strip_prefix('|').and_then(quoted).is_some() => length = 1,
            // Classic BNF needs no spaces: `(<sum>)|<name>`.
            _ if self.has_angles && (touches_last || first_angled(rest, length).is_some()) => {
                length = first_angled(rest, length).unwrap_or(length);
                let bar = rest[..length]
                    .find('|')
                    .filter(|&bar| !rest[bar..].starts_with("||"));
                length = bar.map_or(length, |bar| bar.max(1));
            }
            _ => {}
        }
        classify(self.cursor.take(length), at)
    }
}

/// What a word may be, by the words before it on its line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum WordPlace {
    LeftSide,
    Arrow,
    RightSide,
}

impl WordPlace {
    fn after(words: &[(Word, Loc)]) -> WordPlace {
        // Another rule may follow one that ends as `T,` does.
        let may_end_rule = |word| Ending::of(word).is_some_and(|it| it.is_attached);
        match words {
            [] => WordPlace::LeftSide,
            [.., (last, _)] if may_end_rule(last) => WordPlace::LeftSide,
            [(Word::Symbol(_), _)] => WordPlace::Arrow,
            [.., (before, _), (Word::Symbol(_), _)] if may_end_rule(before) => WordPlace::Arrow,
            _ => WordPlace::RightSide,
        }
    }
}

/// A word that is not in quotes.
pub(super) fn classify(text: &str, at: Loc) -> Word {
    match &*plain(text) {
        "|" => Word::Bar,
        "%prec" => Word::Prec,
        _ if ARROWS.contains(&text.trim_matches(is_blank)) => Word::Arrow,
        typed if is_empty_word(typed) || typed == "\"\"" || typed == "“”" => Word::Empty,
        _ => Word::Symbol(Name::new(text.trim_matches(is_blank), at)),
    }
}

/// Whether the rest of the line is a rule's number, as `(3)` or `(4.1)`.
fn is_number_in_margin(rest: &str) -> bool {
    let Some(inside) = rest
        .strip_prefix('(')
        .filter(|it| it.starts_with(|it: char| it.is_ascii_digit()))
    else {
        return false;
    };
    let after = inside
        .trim_start_matches(|it: char| it.is_ascii_digit() || it == '.')
        .strip_prefix(')');
    after.is_some_and(|it| it.lines().next().unwrap_or_default().trim().is_empty())
}

/// A quoted terminal, if the text starts with one. A lone quote is a symbol like any other.
fn quoted(text: &str) -> Option<Quotation<'_>> {
    let quotation = Quotation::at_start(text)?;
    let inside = quotation.inside;
    let after = &text[quotation.length..];
    let next = after
        .strip_prefix(END_MARKS)
        .unwrap_or(after)
        .chars()
        .next();
    let stands_apart = next.is_none_or(|it| is_blank(it) || it == '|') || angled(after).is_some();
    (stands_apart && !inside.is_empty() && (inside.trim() == inside || inside.trim().is_empty()))
        .then_some(quotation)
}

/// The length of `<a name>` or `⟨a name⟩`, if the text starts with one.
pub(super) fn angled(text: &str) -> Option<usize> {
    let inside = text
        .strip_prefix(['<', '⟨'])
        .filter(|it| it.starts_with(char::is_alphabetic))?;
    let after = inside
        .trim_start_matches(|it: char| it.is_alphanumeric() || " -_".contains(it) || is_prime(it));
    Some(text.len() - after.strip_prefix(['>', '⟩'])?.len())
}

/// Where the first `<a name>` starts, if within `length` bytes.
pub(super) fn first_angled(text: &str, length: usize) -> Option<usize> {
    text[..length]
        .match_indices(['<', '⟨'])
        .map(|it| it.0)
        .find(|&start| angled(&text[start..]).is_some())
}
