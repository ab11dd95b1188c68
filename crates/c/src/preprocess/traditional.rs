//! `-traditional-cpp`: the preprocessor from before ISO C, which works on text and not on tokens. Haskell, Fortran and
//! some assembly need it, since it keeps blanks, `//` and lone quotes as they are.
//!
//! ```text
//!     #define JOIN(a, b) a/**/b                JOIN(x,y)    →   xy
//!     #define QUOTE(a)   "a"                   QUOTE(x)     →   "x"
//! ```
//!
//! A directive has its `#` in the first column, and is obeyed as usual. Any other line is pushed on a stack. When a
//! macro's name is popped, its replacement is pushed, so the arguments are expanded only after they have been put in.
//! Nothing stops a macro that names itself but a limit on the depth. The cost is linear in the text that is pushed.

use super::directive::Directive;
use super::macros::{MacroBody, MacroId};
use super::{InputKind, Preprocessor};
use crate::lex::Lexer;
use crate::token::{Token, TokenKind};
use limpide_source::{Loc, Text};

const MAX_DEPTH: usize = 200;
/// How many bytes of replacements one line may need.
const MAX_WORK: usize = 1 << 24;

#[derive(Clone, Copy, PartialEq, Eq)]
enum LineItem {
    Byte(u8),
    /// It ends a name, and leaves nothing.
    Comment,
    /// The end of a replacement, which does the same.
    Boundary,
}

/// Follows the quotes of a line, byte by byte. One that is not closed ends with the line.
#[derive(Default)]
struct QuoteTracker {
    open: Option<u8>,
    is_escaped: bool,
}

impl QuoteTracker {
    fn pass(&mut self, byte: u8) {
        let is_escaped = std::mem::take(&mut self.is_escaped);
        match byte {
            _ if is_escaped => {}
            b'\\' => self.is_escaped = true,
            _ if self.open == Some(byte) => self.open = None,
            b'"' | b'\'' if self.open.is_none() => self.open = Some(byte),
            _ => {}
        }
    }
}

/// Reads a file line by line, and keeps what is still to be scanned.
struct TextScanner {
    text: Text,
    /// The position of the first byte of the text.
    start: Loc,
    /// Where the next line starts.
    offset: usize,
    /// The next item is last.
    stack: Vec<LineItem>,
    /// How many boundaries the stack holds.
    depth: usize,
    has_open_comment: bool,
}

impl TextScanner {
    fn new(text: Text, start: Loc, offset: usize) -> TextScanner {
        TextScanner {
            text,
            start,
            offset,
            stack: Vec::new(),
            depth: 0,
            has_open_comment: false,
        }
    }

    fn is_at_directive(&self) -> bool {
        self.text.get(self.offset) == Some(&b'#')
    }

    /// Puts the next line on the empty stack, joined with those that a backslash or a comment continues it on.
    fn read_line(&mut self) {
        let mut quotes = QuoteTracker::default();
        loop {
            match self.text[self.offset..] {
                [] | [b'\n', ..] => break,
                [b'\\', b'\n', ..] => self.offset += 2,
                [b'/', b'*', ref rest @ ..] if quotes.open.is_none() => {
                    let length = memchr::memmem::find(rest, b"*/");
                    self.has_open_comment = length.is_none();
                    self.offset += length.map_or(rest.len() + 2, |length| length + 4);
                    self.stack.push(LineItem::Comment);
                }
                [byte, ..] => {
                    quotes.pass(byte);
                    self.stack.push(LineItem::Byte(byte));
                    self.offset += 1;
                }
            }
        }
        self.offset = self.text.len().min(self.offset + 1);
        self.stack.reverse();
    }

    fn pop(&mut self) -> Option<u8> {
        loop {
            match self.stack.pop()? {
                LineItem::Byte(byte) => return Some(byte),
                LineItem::Comment => {}
                LineItem::Boundary => self.depth -= 1,
            }
        }
    }

    /// Like [`Self::pop`], but the end of a line is a space, unless a directive or nothing follows.
    fn pop_across_lines(&mut self) -> Option<u8> {
        self.pop().or_else(|| {
            if self.offset == self.text.len() || self.is_at_directive() {
                return None;
            }
            self.read_line();
            Some(b' ')
        })
    }

    /// Pops the rest of the name that starts with `first`, if one does.
    fn pop_name(&mut self, first: u8) -> Option<Vec<u8>> {
        if !first.is_ascii_alphabetic() && first != b'_' {
            return None;
        }
        let mut name = vec![first];
        while let Some(&LineItem::Byte(byte)) = self.stack.last()
            && (byte.is_ascii_alphanumeric() || byte == b'_')
        {
            name.push(byte);
            self.stack.pop();
        }
        Some(name)
    }

    /// Pops a `(`, if that comes after any blanks, on this line or on a later one.
    fn pop_open_parenthesis(&mut self) -> bool {
        let is_blank =
            |item: &LineItem| !matches!(item, LineItem::Byte(byte) if !byte.is_ascii_whitespace());
        let next = match self.stack.iter().rfind(|item| !is_blank(item)) {
            Some(&LineItem::Byte(byte)) => Some(byte),
            _ => self.text[self.offset..].trim_ascii_start().first().copied(),
        };
        if next != Some(b'(') {
            return false;
        }
        while self.pop_across_lines().is_some_and(|byte| byte != b'(') {}
        true
    }

    /// Pops what lies between the commas, up to the `)`. `None` if that does not come.
    fn pop_list(&mut self) -> Option<Vec<Vec<u8>>> {
        let mut list = Vec::new();
        let mut item = Vec::new();
        let mut quotes = QuoteTracker::default();
        let mut depth = 0;
        loop {
            let byte = self.pop_across_lines()?;
            quotes.pass(byte);
            match byte {
                _ if quotes.open.is_some() => {}
                b',' | b')' if depth == 0 => {
                    list.push(std::mem::take(&mut item));
                    if byte == b')' {
                        return Some(list);
                    }
                    continue;
                }
                b'(' => depth += 1,
                b')' => depth -= 1,
                _ => {}
            }
            item.push(byte);
        }
    }

    /// Pops the rest of a definition, with each parameter replaced by its argument, even between quotes.
    fn pop_body(&mut self, parameters: &[Vec<u8>], arguments: &[Vec<u8>]) -> Vec<u8> {
        let mut body = Vec::new();
        let mut quotes = QuoteTracker::default();
        let is_blank =
            |item: &mut LineItem| matches!(item, LineItem::Byte(b' ' | b'\t') | LineItem::Comment);
        while self.stack.pop_if(is_blank).is_some() {}
        let blanks_at_end = self.stack.iter_mut().position(|item| !is_blank(item));
        self.stack.drain(..blanks_at_end.unwrap_or(0));
        while body.len() <= MAX_WORK
            && let Some(byte) = self.pop()
        {
            quotes.pass(byte);
            let word = self.pop_name(byte).unwrap_or(vec![byte]);
            let Some(index) = parameters.iter().position(|name| name.trim_ascii() == word) else {
                body.extend(word);
                continue;
            };
            for &byte in &arguments[index] {
                if byte == b'"' && quotes.open == Some(b'"') {
                    body.push(b'\\');
                }
                body.push(byte);
            }
        }
        body
    }

    fn push_replacement(&mut self, text: &[u8]) {
        self.depth += 1;
        self.stack.push(LineItem::Boundary);
        self.stack
            .extend(text.iter().rev().copied().map(LineItem::Byte));
    }
}

impl Preprocessor {
    pub(super) fn print_traditionally(&mut self) {
        let mut scanner = self.scanner_at_next_line();
        while !self.is_stopped {
            if scanner.offset == scanner.text.len() {
                self.lexer.skip_to_end();
                if !self.leave_file() {
                    return;
                }
            } else if !scanner.is_at_directive() || !self.obey_line(&scanner) {
                let at = scanner.start.plus(scanner.offset);
                let line = self.expand_line(&mut scanner, at);
                self.print_line(at, &line);
                continue;
            }
            scanner = self.scanner_at_next_line();
        }
    }

    fn scanner_at_next_line(&self) -> TextScanner {
        let start = self.lexer.start();
        // In a file that was just entered, the lexer has already passed the first blanks and comments.
        let is_fresh = self.lexer.here() == self.file.first_token;
        let next = if is_fresh {
            start
        } else {
            self.lexer.next_line()
        };
        TextScanner::new(
            self.lexer.text().clone(),
            start,
            (next.0 - start.0) as usize,
        )
    }

    /// Obeys the line that starts with a `#`, unless it is a comment for the assembler. Tells whether it has.
    fn obey_line(&mut self, scanner: &TextScanner) -> bool {
        let at = scanner.start.plus(scanner.offset);
        let rules = self.rules;
        let after_hash =
            || Lexer::within_directive(scanner.text.clone(), scanner.offset + 1, at.plus(1), rules);
        let name = after_hash().next(&mut self.names);
        match self.directive_named(name) {
            None if self.input == InputKind::Assembly => return false,
            Some(Directive::Embed) => self.fatal(at, "'#embed' is not traditional".into()),
            _ => {
                self.lexer = after_hash();
                self.directive(Token::bare(TokenKind::Hash, at));
                if let Some(pragma) = self.take_pending() {
                    self.print_pragma(pragma, at);
                }
            }
        }
        true
    }

    /// The next line, which is at `at`, with its macros replaced.
    fn expand_line(&mut self, scanner: &mut TextScanner, at: Loc) -> Vec<u8> {
        let mut line = Vec::new();
        let mut quotes = QuoteTracker::default();
        let mut work = 0;
        scanner.read_line();
        while !self.is_stopped
            && let Some(byte) = scanner.pop()
        {
            quotes.pass(byte);
            let name = if quotes.open.is_none() {
                scanner.pop_name(byte)
            } else {
                None
            };
            let Some(name) = name else {
                line.push(byte);
                continue;
            };
            let token = Token {
                text: self.names.intern(&name),
                ..Token::bare(TokenKind::Identifier, at)
            };
            let called = self.macros.find(token.text);
            let Some(replacement) = called.and_then(|id| self.replacement(id, token, scanner))
            else {
                line.extend(name);
                continue;
            };
            scanner.push_replacement(&replacement);
            work += replacement.len();
            if scanner.depth > MAX_DEPTH || work > MAX_WORK {
                self.fatal(
                    at,
                    format!(
                        "macro {} expands without end, or to too much",
                        self.quote(token)
                    ),
                );
            }
        }
        if scanner.has_open_comment {
            self.error(at, "unterminated comment");
        }
        line
    }

    /// Pops the arguments of the macro, and gives what replaces the call. `None` if there is no call.
    fn replacement(
        &mut self,
        id: MacroId,
        name: Token,
        scanner: &mut TextScanner,
    ) -> Option<Vec<u8>> {
        if let MacroBody::Builtin(builtin) = self.macros[id].body {
            self.expander.renew_budget(name.at);
            let is_replaced = builtin.has_no_operand() && self.expand_builtin(name, builtin);
            let value = self.take_pending().filter(|_| is_replaced)?;
            return Some(value.spelling(&self.names).to_vec());
        }
        self.macros[id].is_used = true;
        let (text, offset) = self.sources.locate(self.macros[id].at)?;
        let mut definition = TextScanner::new(text.clone(), Loc::NONE, offset);
        definition.read_line();
        let first = definition.pop()?;
        definition.pop_name(first);
        if definition
            .stack
            .pop_if(|item| *item == LineItem::Byte(b'('))
            .is_none()
        {
            return Some(definition.pop_body(&[], &[]));
        }
        if !scanner.pop_open_parenthesis() {
            return None;
        }
        let parameters = definition.pop_list().unwrap_or_default();
        let is_variadic = parameters.iter().any(|it| it.contains(&b'.'));
        let fault = match scanner.pop_list() {
            _ if is_variadic => "has '...', which is not traditional".to_owned(),
            Some(arguments) if arguments.len() == parameters.len() => {
                return Some(definition.pop_body(&parameters, &arguments));
            }
            Some(arguments) => format!(
                "is given {} arguments, not {}",
                arguments.len(),
                parameters.len()
            ),
            None => "lacks the ')' of its call".to_owned(),
        };
        self.error(name.at, format!("macro {} {fault}", self.quote(name)));
        None
    }
}
