//! A position in a text, for the readers of grammars, patterns and attribute rules.

use crate::limits::NESTING;
use crate::{Outcome, error};
use limpide_source::{Diagnostic, Loc, Stage};

#[derive(Clone, Copy)]
pub(crate) struct TextCursor<'a> {
    pub rest: &'a str,
    pub at: Loc,
}

impl<'a> TextCursor<'a> {
    pub fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        *self = TextCursor {
            rest,
            at: self.at.plus(bytes),
        };
        taken
    }

    pub fn take_char(&mut self) -> Option<char> {
        let next = self.peek()?;
        self.take(next.len_utf8());
        Some(next)
    }

    pub fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|it| !test(it)).unwrap_or(self.rest.len()))
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.rest
            .starts_with(text)
            .then(|| self.take(text.len()))
            .is_some()
    }

    /// Up to the end of the line, which stays.
    pub fn take_line(&mut self) -> &'a str {
        self.take_while(|it| it != '\n')
    }

    /// If the text starts with `open`, skips it up to and including `close`.
    pub fn skip_between(&mut self, open: &str, close: &str) -> Outcome<bool> {
        let Some(inside) = self.rest.strip_prefix(open) else {
            return Ok(false);
        };
        let length = inside
            .find(close)
            .ok_or_else(|| self.error(format!("this '{open}' is never closed")))?;
        self.take(open.len() + length + close.len());
        Ok(true)
    }

    /// Skips white space and C's comments.
    pub fn skip_space(&mut self) -> Outcome<()> {
        loop {
            self.take_while(char::is_whitespace);
            if self.rest.starts_with("//") {
                self.take_line();
            } else if !self.skip_between("/*", "*/")? {
                return Ok(());
            }
        }
    }

    /// Reads a quoted text that ends on its line, and returns what it stands for.
    pub fn take_quoted(&mut self) -> Outcome<String> {
        let start = *self;
        let quote = self.take_char();
        let mut text = String::new();
        loop {
            match self.take_char() {
                None | Some('\n') => {
                    return Err(start.error("this quote is not closed on its line"));
                }
                next if next == quote => return Ok(text),
                Some('\\') => text.extend(self.take_escape()),
                Some(other) => text.push(other),
            }
        }
    }

    /// What follows a backslash, as in C.
    pub fn take_escape(&mut self) -> Option<char> {
        let (skip, radix, most) = if self.peek() == Some('x') {
            (1, 16, 2)
        } else {
            (0, 8, 3)
        };
        let digits = self.rest[skip..]
            .chars()
            .take(most)
            .take_while(|it| it.is_digit(radix))
            .count();
        if digits > 0 {
            return u32::from_str_radix(&self.take(skip + digits)[skip..], radix)
                .ok()
                .and_then(char::from_u32);
        }
        let letter = self.take_char()?;
        Some(
            "abtnvfr"
                .find(letter)
                .map_or(letter, |index| char::from(7 + index as u8)),
        )
    }

    /// The text from an earlier position up to this one.
    pub fn since(&self, earlier: TextCursor<'a>) -> &'a str {
        &earlier.rest[..earlier.rest.len() - self.rest.len()]
    }

    pub fn error(&self, message: impl Into<String>) -> Box<Diagnostic> {
        error(Stage::Syntax, self.at, message)
    }

    pub fn advise(&self, message: impl Into<String>, advice: impl Into<String>) -> Box<Diagnostic> {
        self.error(message).help(advice).into()
    }

    pub fn expected(&self, what: &str) -> Box<Diagnostic> {
        match self.rest.split_whitespace().next() {
            Some(word) => self.error(format!("expected {what}, found '{word:.20}'")),
            None => error(
                Stage::Syntax,
                Loc(self.at.0 - 1),
                format!("expected {what} before the end"),
            ),
        }
    }

    pub fn within_depth(&self, depth: usize) -> Outcome<()> {
        NESTING
            .check(depth)
            .map_err(|limit| self.error(format!("this is {limit}")))
    }
}
