//! Regular expressions, and their recursive-descent parser.

use super::CharSet;
use crate::cursor::TextCursor;
use crate::{Outcome, error};
use limpide_source::{Diagnostic, Loc, Stage};
use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Pattern {
    pub(super) kind: PatternKind,
    /// Where it stands in the text of the whole pattern.
    pub(super) span: Range<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum PatternKind {
    /// One character of the set; ∅ if that is empty.
    Any(CharSet),
    /// ε if it has no parts.
    Sequence(Vec<Pattern>),
    Choice(Vec<Pattern>),
    /// At least and at most so many times.
    Repeat(Box<Pattern>, usize, Option<usize>),
}

impl Pattern {
    /// `start` is the position of the text's first byte.
    pub fn parse(text: &str, start: Loc) -> Outcome<Pattern> {
        let start = TextCursor {
            rest: text,
            at: start,
        };
        let mut parser = PatternParser {
            cursor: start,
            start,
        };
        let pattern = parser.choice(0)?;
        match parser.cursor.peek() {
            None => Ok(pattern),
            Some(_) => Err(parser.fail(
                parser.offset(),
                "this ')' closes nothing",
                "write \\) for the character",
            )),
        }
    }

    pub fn literal(text: &str) -> Pattern {
        let one = |(at, it): (usize, char)| Pattern {
            kind: PatternKind::Any(single(it)),
            span: at..at + it.len_utf8(),
        };
        Pattern {
            kind: PatternKind::Sequence(text.char_indices().map(one).collect()),
            span: 0..text.len(),
        }
    }
}

fn single(character: char) -> CharSet {
    CharSet::of(&[(character, character)])
}

/// Whether the text after a `{` is as in Lex's `{digit}`.
fn starts_definition_name(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text
            .trim_start_matches(|it: char| it.is_alphanumeric() || it == '_')
            .starts_with('}')
}

struct PatternParser<'a> {
    cursor: TextCursor<'a>,
    start: TextCursor<'a>,
}

impl<'a> PatternParser<'a> {
    fn offset(&self) -> usize {
        self.cursor.since(self.start).len()
    }

    fn fail(&self, offset: usize, message: &str, advice: &str) -> Box<Diagnostic> {
        error(Stage::Syntax, self.start.at.plus(offset), message)
            .help(advice)
            .into()
    }

    fn joined(
        &self,
        from: usize,
        mut parts: Vec<Pattern>,
        kind: fn(Vec<Pattern>) -> PatternKind,
    ) -> Pattern {
        if parts.len() == 1 {
            parts.remove(0)
        } else {
            Pattern {
                kind: kind(parts),
                span: from..self.offset(),
            }
        }
    }

    /// choice → sequence {"|" sequence}
    fn choice(&mut self, depth: usize) -> Outcome<Pattern> {
        let from = self.offset();
        let mut options = Vec::new();
        while options.is_empty() || self.cursor.eat("|") || self.cursor.eat("∪") {
            let from = self.offset();
            let mut parts = Vec::new();
            while !matches!(self.cursor.peek(), None | Some('|' | '∪' | ')')) {
                parts.push(self.repetition(depth)?);
            }
            options.push(self.joined(from, parts, PatternKind::Sequence));
        }
        Ok(self.joined(from, options, PatternKind::Choice))
    }

    /// repetition → atom {"*" | "+" | "?" | "{" m ["," [n]] "}"}
    fn repetition(&mut self, mut depth: usize) -> Outcome<Pattern> {
        let from = self.offset();
        self.cursor.within_depth(depth)?;
        let mut pattern = self.atom(depth)?;
        let mut height = 0;
        while let Some((least, most)) = self.bounds()? {
            if height == 0 {
                depth += pattern.height();
            }
            height += 1;
            self.cursor.within_depth(depth + height)?;
            pattern = Pattern {
                kind: PatternKind::Repeat(Box::new(pattern), least, most),
                span: from..self.offset(),
            };
        }
        Ok(pattern)
    }

    fn bounds(&mut self) -> Outcome<Option<(usize, Option<usize>)>> {
        let at = self.offset();
        for (sign, bounds) in [("*", (0, None)), ("+", (1, None)), ("?", (0, Some(1)))] {
            if self.cursor.eat(sign) {
                return Ok(Some(bounds));
            }
        }
        let starts_count = |rest: &str| {
            rest.strip_prefix(',')
                .unwrap_or(rest)
                .starts_with(|it: char| it.is_ascii_digit())
        };
        if !self.cursor.rest.strip_prefix('{').is_some_and(starts_count) {
            return Ok(None);
        }
        let bounds = self.braced().and_then(|inside| {
            let (least, most) = inside.split_once(',').unwrap_or((inside, inside));
            let most = if most.is_empty() {
                None
            } else {
                Some(most.trim().parse().ok()?)
            };
            Some((least.parse().ok()?, most))
                .filter(|&(least, most)| most.is_none_or(|most: usize| least <= most))
        });
        bounds
            .map(Some)
            .ok_or_else(|| self.fail(at, "malformed count", "write {3}, {3,} or {3,5}"))
    }

    fn braced(&mut self) -> Option<&'a str> {
        let inside = self.cursor.rest.strip_prefix('{')?.split_once('}')?.0;
        self.cursor.take(inside.len() + 2);
        Some(inside)
    }

    fn atom(&mut self, depth: usize) -> Outcome<Pattern> {
        let from = self.offset();
        let kind = match self.cursor.take_char().expect("the sequence goes on") {
            '(' => {
                self.cursor.eat("?:");
                let inner = self.choice(depth + 1)?;
                let unclosed = self.fail(
                    from,
                    "this '(' is never closed",
                    "write \\( for the character",
                );
                return if self.cursor.eat(")") {
                    Ok(inner)
                } else {
                    Err(unclosed)
                };
            }
            sign @ ('*' | '+' | '?') => {
                let message = format!("'{sign}' has nothing to repeat");
                return Err(self.fail(
                    from,
                    &message,
                    &format!("write \\{sign} for the character"),
                ));
            }
            'ε' | 'ϵ' | 'ɛ' | '𝜀' | '𝜖' => PatternKind::Sequence(Vec::new()),
            '{' if starts_definition_name(self.cursor.rest) => {
                let advice = "write its pattern here, in parentheses, or \\{ for the character";
                return Err(self.fail(from, "a pattern cannot name another", advice));
            }
            '^' if from == 0 && self.cursor.rest.len() > 1 && self.cursor.rest.ends_with('$') => {
                let advice = "a pattern always matches a whole word; write \\^ for the character";
                return Err(self.fail(from, "there are no anchors", advice));
            }
            '∅' => PatternKind::Any(CharSet::default()),
            '.' => PatternKind::Any(single('\n').complement()),
            '[' => PatternKind::Any(self.class(from)?),
            '\\' => PatternKind::Any(self.escape()?),
            other => PatternKind::Any(single(other)),
        };
        Ok(Pattern {
            kind,
            span: from..self.offset(),
        })
    }

    fn class(&mut self, from: usize) -> Outcome<CharSet> {
        let is_negated = self.cursor.eat("^");
        let mut sets = Vec::new();
        while sets.is_empty() || !self.cursor.eat("]") {
            let at = self.offset();
            let mut set = self.member(from)?;
            if !self.cursor.rest.starts_with("-]") && self.cursor.eat("-") {
                let ends = set
                    .only()
                    .zip(self.member(from)?.only())
                    .filter(|(low, high)| low <= high);
                let advice = "a range goes upwards, as a-z does; write \\- for the character";
                set = CharSet::of(&[ends.ok_or_else(|| self.fail(at, "malformed range", advice))?]);
            }
            sets.push(set);
        }
        Ok(if is_negated {
            CharSet::union(&sets).complement()
        } else {
            CharSet::union(&sets)
        })
    }

    fn member(&mut self, class: usize) -> Outcome<CharSet> {
        match self.cursor.take_char() {
            None => Err(self.fail(
                class,
                "this '[' is never closed",
                "write \\[ for the character",
            )),
            Some('[') if self.cursor.peek() == Some(':') && self.cursor.rest.contains(":]") => {
                Err(self.fail(
                    self.offset() - 1,
                    "named classes are not supported",
                    "write a range, \\d, \\w or \\s",
                ))
            }
            Some('\\') => self.escape(),
            Some(other) => Ok(single(other)),
        }
    }

    fn escape(&mut self) -> Outcome<CharSet> {
        let at = self.offset() - 1;
        let shorthand = |letter: char| match letter.to_ascii_lowercase() {
            'd' => CharSet::of(&[('0', '9')]),
            'w' => CharSet::of(&[('0', '9'), ('A', 'Z'), ('a', 'z'), ('_', '_')]),
            _ => CharSet::of(&[('\t', '\r'), (' ', ' ')]),
        };
        let set = match self.cursor.take_char() {
            Some(letter @ ('d' | 'w' | 's')) => Some(shorthand(letter)),
            Some(letter @ ('D' | 'W' | 'S')) => Some(shorthand(letter).complement()),
            Some('n') => Some(single('\n')),
            Some('r') => Some(single('\r')),
            Some('t') => Some(single('\t')),
            Some('u') => self
                .braced()
                .and_then(|it| char::from_u32(u32::from_str_radix(it, 16).ok()?))
                .map(single),
            Some('p') => match self.braced() {
                Some("Alphabetic") => Some(CharSet::matching(char::is_alphabetic)),
                Some("Number") => Some(CharSet::matching(char::is_numeric)),
                Some("White_Space") => Some(CharSet::matching(char::is_whitespace)),
                _ => None,
            },
            other => other.filter(|it| !it.is_ascii_alphanumeric()).map(single),
        };
        let known = r"there are \n \r \t \d \w \s \D \W \S \u{e9} \p{Alphabetic} \p{Number} and \p{White_Space}";
        set.ok_or_else(|| self.fail(at, "unknown escape", known))
    }
}

impl Pattern {
    /// How deeply repetitions nest in it.
    fn height(&self) -> usize {
        match &self.kind {
            PatternKind::Any(_) => 0,
            PatternKind::Sequence(parts) | PatternKind::Choice(parts) => {
                parts.iter().map(Pattern::height).max().unwrap_or(0)
            }
            PatternKind::Repeat(inner, ..) => 1 + inner.height(),
        }
    }
}
