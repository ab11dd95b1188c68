//! Regular expressions, and their recursive-descent parser. Classes and escapes are in `class.rs`.

use super::CharSet;
use super::definitions::RegularDefinitions;
use super::doubts::doubt;
use super::notation::{Dialect, PatternNotation, is_name_part};
use crate::cursor::TextCursor;
use crate::typography::{BARS, DOUBLE_QUOTES, ELLIPSES, EPSILONS, STARS, closing_quotes, is_range};
use crate::{Outcome, error};
use limpide_source::{Diagnostic, Loc, Stage};
use std::ops::Range;
use std::sync::Arc;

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
    /// A definition, which all its uses share, and how deeply it nests.
    Named(Arc<Pattern>, usize),
}

impl Pattern {
    /// `start` is the position of the text's first byte.
    pub fn parse(text: &str, start: Loc) -> Outcome<Pattern> {
        let cursor = TextCursor {
            rest: text,
            at: start,
        };
        PatternParser::new(
            cursor,
            PatternNotation::default(),
            &mut RegularDefinitions::default(),
        )
        .whole(0)
    }

    /// A warning, if something in the text means what its writer is unlikely to have meant.
    pub fn doubt(text: &str, start: Loc) -> Option<Diagnostic> {
        doubt(
            TextCursor {
                rest: text,
                at: start,
            },
            PatternNotation::default(),
        )
    }

    pub fn literal(text: &str) -> Pattern {
        let one = |(at, it): (usize, char)| Pattern {
            kind: PatternKind::Any(CharSet::single(it)),
            span: at..at + it.len_utf8(),
        };
        Pattern {
            kind: PatternKind::Sequence(text.char_indices().map(one).collect()),
            span: 0..text.len(),
        }
    }

    /// A pattern that is made of others, and has no text of its own.
    pub(super) fn of(kind: PatternKind) -> Pattern {
        Pattern { kind, span: 0..0 }
    }

    /// How deeply repetitions and definitions nest in it.
    pub(super) fn height(&self) -> usize {
        match &self.kind {
            PatternKind::Any(_) => 0,
            PatternKind::Sequence(parts) | PatternKind::Choice(parts) => {
                parts.iter().map(Pattern::height).max().unwrap_or(0)
            }
            PatternKind::Repeat(inner, ..) => 1 + inner.height(),
            PatternKind::Named(_, height) => *height,
        }
    }

    fn only_character(&self) -> Option<char> {
        match &self.kind {
            PatternKind::Any(set) => set.only(),
            _ => None,
        }
    }
}

pub(super) struct PatternParser<'a, 'b> {
    pub cursor: TextCursor<'a>,
    start: TextCursor<'a>,
    pub notation: PatternNotation,
    definitions: &'b mut RegularDefinitions<'a>,
    /// The definitions that the pattern names.
    pub uses: Vec<&'a str>,
    /// The deepest that it has nested.
    pub deepest: usize,
}

impl<'a, 'b> PatternParser<'a, 'b> {
    pub fn new(
        cursor: TextCursor<'a>,
        notation: PatternNotation,
        definitions: &'b mut RegularDefinitions<'a>,
    ) -> Self {
        PatternParser {
            cursor,
            start: cursor,
            notation,
            definitions,
            uses: Vec::new(),
            deepest: 0,
        }
    }

    pub fn offset(&self) -> usize {
        self.cursor.since(self.start).len()
    }

    pub fn is_flex(&self) -> bool {
        self.notation.dialect == Dialect::Flex
    }

    pub fn fail(&self, offset: usize, message: &str, advice: &str) -> Box<Diagnostic> {
        error(Stage::Syntax, self.start.at.plus(offset), message)
            .help(advice)
            .into()
    }

    /// A pattern that takes all of the text.
    pub fn whole(&mut self, depth: usize) -> Outcome<Pattern> {
        let pattern = self.choice(depth)?;
        match self.cursor.peek() {
            None => Ok(pattern),
            Some(_) => Err(self.stray()),
        }
    }

    /// The error for a character at which a pattern ends too soon.
    pub fn stray(&self) -> Box<Diagnostic> {
        let sign = self.cursor.peek().unwrap_or(' ');
        let message = match sign {
            ')' => "this ')' closes nothing".to_owned(),
            _ => format!("{sign:?} cannot stand here"),
        };
        self.fail(
            self.offset(),
            &message,
            &format!("write \\{sign} for the character"),
        )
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

    fn skip_layout(&mut self) -> Outcome<()> {
        while self.notation.has_layout {
            self.cursor.take_while(char::is_whitespace);
            if !self.is_flex() || !self.cursor.skip_between("/*", "*/")? {
                break;
            }
        }
        Ok(())
    }

    /// choice → sequence {"|" sequence}
    pub fn choice(&mut self, depth: usize) -> Outcome<Pattern> {
        let from = self.offset();
        let mut options = vec![self.sequence(depth)?];
        while self.is_at_bar() {
            self.cursor.take_char();
            let option = match self.elided_range(options.last().and_then(Pattern::only_character)) {
                Some(range) => range,
                None => self.sequence(depth)?,
            };
            options.push(option);
        }
        Ok(self.joined(from, options, PatternKind::Choice))
    }

    fn is_at_bar(&self) -> bool {
        match self.cursor.peek() {
            Some('|') => true,
            _ if self.is_flex() => false,
            Some('∪') => true,
            // A printed bar with nothing before it is the character.
            next => next.is_some_and(|it| BARS.contains(&it)) && self.offset() > 0,
        }
    }

    /// The ellipsis of `0 | 1 | … | 9`, after the option `first`. Without spaces, `...` is any three characters.
    fn elided_range(&mut self, first: Option<char>) -> Option<Pattern> {
        let from = self.offset();
        let rest = self.cursor.rest.trim_start();
        let ellipsis = ELLIPSES.iter().find(|it| rest.starts_with(**it))?;
        let after = rest[ellipsis.len()..].trim_start();
        let last = after.strip_prefix(BARS)?.trim_start().chars().next()?;
        let is_dots = ellipsis.is_ascii() && !self.notation.has_layout;
        if self.is_flex() || is_dots || !is_range(first?, last) {
            return None;
        }
        self.cursor.take(self.cursor.rest.len() - after.len());
        Some(Pattern {
            kind: PatternKind::Any(CharSet::of(&[(first?, last)])),
            span: from..self.offset(),
        })
    }

    /// sequence → {repetition}
    fn sequence(&mut self, depth: usize) -> Outcome<Pattern> {
        let from = self.offset();
        let mut parts = Vec::new();
        loop {
            self.skip_layout()?;
            let has_ended = matches!(self.cursor.peek(), None | Some(')')) || self.is_at_bar();
            if has_ended || self.is_flex() && self.is_at_flex_end() {
                return Ok(self.joined(from, parts, PatternKind::Sequence));
            }
            parts.push(self.repetition(depth)?);
        }
    }

    /// repetition → atom {"*" | "+" | "?" | "{" m ["," [n]] "}"}
    fn repetition(&mut self, mut depth: usize) -> Outcome<Pattern> {
        let from = self.offset();
        self.reach(depth)?;
        let mut pattern = self.atom(depth)?;
        let mut height = 0;
        while let Some((least, most)) = self.bounds()? {
            if height == 0 {
                depth += pattern.height();
            }
            height += 1;
            self.reach(depth + height)?;
            pattern = Pattern {
                kind: PatternKind::Repeat(Box::new(pattern), least, most),
                span: from..self.offset(),
            };
        }
        Ok(pattern)
    }

    fn reach(&mut self, depth: usize) -> Outcome<()> {
        self.deepest = self.deepest.max(depth);
        self.cursor.within_depth(depth)
    }

    fn bounds(&mut self) -> Outcome<Option<(usize, Option<usize>)>> {
        self.skip_layout()?;
        let at = self.offset();
        let bounds = match self.cursor.peek() {
            Some('*') => Some((0, None)),
            Some('+') => Some((1, None)),
            Some('?') => Some((0, Some(1))),
            _ if self.is_flex() => None,
            Some('⁺') => Some((1, None)),
            Some(sign) if STARS.contains(&sign) => Some((0, None)),
            _ => None,
        };
        if bounds.is_some() {
            self.cursor.take_char();
            return Ok(bounds);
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

    pub fn braced(&mut self) -> Option<&'a str> {
        let inside = self.cursor.rest.strip_prefix('{')?.split_once('}')?.0;
        self.cursor.take(inside.len() + 2);
        Some(inside)
    }

    fn atom(&mut self, depth: usize) -> Outcome<Pattern> {
        let from = self.offset();
        if let Some(name) = self.definition_name() {
            let kind = self.named(name, from, depth)?;
            return Ok(Pattern {
                kind,
                span: from..self.offset(),
            });
        }
        let kind = match self.cursor.take_char().expect("the sequence goes on") {
            '(' => return self.group(from, depth),
            sign @ ('*' | '+' | '?') => {
                let message = format!("'{sign}' has nothing to repeat");
                return Err(self.fail(
                    from,
                    &message,
                    &format!("write \\{sign} for the character"),
                ));
            }
            '"' if self.notation.has_quoted_text => self.quoted_text(from, &['"'])?,
            '.' if self.notation.dot_matches_all => {
                PatternKind::Any(CharSet::default().complement())
            }
            '.' => PatternKind::Any(CharSet::single('\n').complement()),
            '[' => PatternKind::Any(self.classes(from)?),
            '\\' => {
                let set = self.escape()?;
                PatternKind::Any(self.in_either_case(set))
            }
            other if self.is_flex() => {
                PatternKind::Any(self.in_either_case(CharSet::single(other)))
            }
            quote if self.notation.has_quoted_text && DOUBLE_QUOTES.contains(&quote) => {
                self.quoted_text(from, closing_quotes(quote).expect("it is a quote"))?
            }
            epsilon if EPSILONS.contains(&epsilon) => PatternKind::Sequence(Vec::new()),
            '^' if from == 0 && self.cursor.rest.len() > 1 && self.cursor.rest.ends_with('$') => {
                let advice = "a pattern always matches a whole word; write \\^ for the character";
                return Err(self.fail(from, "there are no anchors", advice));
            }
            '∅' => PatternKind::Any(CharSet::default()),
            other => PatternKind::Any(CharSet::single(other)),
        };
        Ok(Pattern {
            kind,
            span: from..self.offset(),
        })
    }

    /// After `(`.
    fn group(&mut self, from: usize, depth: usize) -> Outcome<Pattern> {
        let outside = self.notation;
        if self.is_flex() && self.cursor.eat("?#") {
            self.cursor.take_while(|it| it != ')');
        } else if self.is_flex() && self.cursor.eat("?") {
            self.flex_flags()?;
        } else {
            self.cursor.eat("?:");
        }
        let inner = self.choice(depth + 1)?;
        self.notation = outside;
        match self.cursor.peek() {
            Some(')') => self.cursor.take(1),
            Some('/') => return Err(self.stray()),
            _ => {
                return Err(self.fail(
                    from,
                    "this '(' is never closed",
                    "write \\( for the character",
                ));
            }
        };
        Ok(inner)
    }

    /// After the opening quote.
    fn quoted_text(&mut self, from: usize, closers: &[char]) -> Outcome<PatternKind> {
        let mut parts = Vec::new();
        loop {
            let set = match self.cursor.take_char() {
                None | Some('\n') => {
                    return Err(self.fail(
                        from,
                        "this quote is not closed on its line",
                        "write \\\" for the character",
                    ));
                }
                Some(close) if closers.contains(&close) => return Ok(PatternKind::Sequence(parts)),
                Some('\\') => self.escape()?,
                Some(other) => CharSet::single(other),
            };
            parts.push(Pattern::of(PatternKind::Any(self.in_either_case(set))));
        }
    }

    /// Takes `{digit}`, or a bare `digit` where the notation has those.
    fn definition_name(&mut self) -> Option<&'a str> {
        let mut after = self.cursor;
        let name = if after.eat("{") {
            let name = after.take_while(|it| is_name_part(it) || it == '-');
            // Without a definition, `{a-z}` is the characters.
            let may_be_name = !name.contains('-') || self.is_flex() || self.definitions.has(name);
            let starts_well = name.starts_with(|it: char| it.is_alphabetic() || it == '_');
            Some(name).filter(|_| may_be_name && starts_well && after.eat("}"))?
        } else {
            let is_mid_word = self.cursor.since(self.start).ends_with(is_name_part);
            if !self.notation.has_bare_names || is_mid_word {
                return None;
            }
            let name = after.take_while(is_name_part);
            Some(name).filter(|name| self.definitions.is_named_before(name, self.start.at))?
        };
        self.cursor = after;
        Some(name)
    }

    fn named(&mut self, name: &'a str, from: usize, depth: usize) -> Outcome<PatternKind> {
        let at = self.start.at.plus(from);
        let expansion = self
            .definitions
            .expand(name, at, self.notation, depth + 1)?;
        self.reach(depth + expansion.height)?;
        self.uses.push(name);
        Ok(PatternKind::Named(expansion.pattern, expansion.height))
    }
}
