//! The words of a line of plain BNF.
//!
//! Nearly any word is a symbol, `{`, `#` and `//` included. So a block of attribute rules is known by how it starts,
//! and a comment after a rule by the space before it or by holding words that the grammar does not use.

use super::builder::Name;
use super::{ARROWS, EMPTY};
use crate::attribute::{Statement, read_block, starts_block};
use crate::cursor::TextCursor;
use crate::{Outcome, error};
use limpide_source::{Loc, Stage};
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
        let has_angles = cursor
            .rest
            .lines()
            .any(|line| angled(line.trim_start()).is_some());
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
            let gap = self
                .cursor
                .take_while(|it| it.is_whitespace() && it != '\n');
            let rest = self.cursor.rest;
            let at = self.cursor.at;
            if matches!(self.cursor.peek(), None | Some('\n')) {
                return Ok(words);
            } else if is_comment_mark(rest) && self.is_comment(gap, words.last().map(|it| &it.0)) {
                self.cursor.take_line();
            } else if rest.starts_with("/*") && rest[2..].contains("*/") {
                self.cursor.skip_between("/*", "*/")?;
            } else if starts_block(rest) {
                words.push((Word::Block(read_block(&mut self.cursor)?), at));
            } else {
                let may_start_rule = matches!(words[..], [] | [(Word::Symbol(_), _)]);
                words.push((
                    self.word(may_start_rule, words.is_empty(), gap.is_empty())?,
                    at,
                ));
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

    fn word(&mut self, may_start_rule: bool, is_first: bool, touches_last: bool) -> Outcome<Word> {
        let TextCursor { rest, at } = self.cursor;
        let mut length = rest.find(char::is_whitespace).unwrap_or(rest.len());
        if let Some(end) = quoted(rest) {
            let text = self.cursor.take(end)[1..end - 1].to_owned();
            return Ok(Word::Symbol(Name {
                text,
                is_quoted: true,
                at,
            }));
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
        Ok(match self.cursor.take(length) {
            "|" => Word::Bar,
            "%prec" => Word::Prec,
            "$" => {
                let advice =
                    "the grammar is augmented for you; for a terminal, write '$' in quotes";
                return Err(
                    error(Stage::Syntax, at, "$ is reserved for the end of the input")
                        .help(advice)
                        .into(),
                );
            }
            text if ARROWS.contains(&text) => Word::Arrow,
            text if EMPTY.contains(&text) || text == "\"\"" => Word::Empty,
            text => Word::Symbol(Name::new(text, at)),
        })
    }
}

/// The length of a quoted terminal, if the text starts with one. A lone quote is a symbol like any other.
fn quoted(text: &str) -> Option<usize> {
    let quote = text.chars().next().filter(|it| matches!(it, '\'' | '"'))?;
    let end = text[1..]
        .find([quote, '\n'])
        .map(|it| it + 2)
        .filter(|&end| text[..end].ends_with(quote))?;
    let inside = &text[1..end - 1];
    let after = &text[end..];
    let stands_apart = after
        .chars()
        .next()
        .is_none_or(|it| it.is_whitespace() || it == '|')
        || angled(after).is_some();
    (stands_apart && !inside.is_empty() && (inside.trim() == inside || inside.trim().is_empty()))
        .then_some(end)
}

/// The length of `<a name>`, if the text starts with one.
pub(super) fn angled(text: &str) -> Option<usize> {
    let inside = text
        .strip_prefix('<')
        .filter(|it| it.starts_with(char::is_alphabetic))?;
    let end = inside.find(|it: char| !it.is_alphanumeric() && !" -_'".contains(it))?;
    inside[end..].starts_with('>').then_some(end + 2)
}

/// Where the first `<a name>` starts, if within `length` bytes.
pub(super) fn first_angled(text: &str, length: usize) -> Option<usize> {
    text[..length]
        .match_indices('<')
        .map(|it| it.0)
        .find(|&start| angled(&text[start..]).is_some())
}
