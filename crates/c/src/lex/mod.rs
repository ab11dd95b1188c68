//! The lexer: bytes to preprocessing tokens, on demand.
//!
//! Plain names and punctuators take a short inlined path; everything else goes through [`scan::token`]. Text always
//! ends with `\n`, so a scan may look one byte past anything else. Linear, with no allocation but for new names.

mod block;
mod scan;
mod splice;
pub mod unicode;

pub use splice::replace_trigraphs;

use crate::token::{Token, TokenFlags, TokenKind};
use block::ByteSet;
use limpide_source::{Loc, Names, Text};

const INDENT: ByteSet = &[(b' ', b' '), (b'\t', b'\t')];
const NEW_LINE: TokenFlags = TokenFlags::LINE_START.union(TokenFlags::SPACE);

/// The lexical rules that depend on the dialect.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub line_comments: bool,
    /// `$` in names.
    pub dollars: bool,
    /// The prefixes `u`, `U` and `u8`.
    pub unicode_literals: bool,
    /// Digit separators and `u8` characters.
    pub c23: bool,
}

/// What the first byte says of a token.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Letter,
    /// A punctuator that no other starts with.
    Single,
    /// The start of a punctuator that is never a digraph, a comment or a number.
    Operator,
    Newline,
    /// It may extend the name before it.
    Extender,
    Other,
}

static CLASSES: [Class; 256] = {
    let mut table = [Class::Other; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => Class::Letter,
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';' | b'?' | b'~' => Class::Single,
            b'-' | b'+' | b'&' | b'|' | b'=' | b'!' | b'*' | b'^' | b'>' | b'#' => Class::Operator,
            b'\n' => Class::Newline,
            b'"' | b'\'' | b'$' | b'\\' | 0x80.. => Class::Extender,
            _ => Class::Other,
        };
        byte += 1;
    }
    table
};

pub struct Lexer {
    text: Text,
    position: usize,
    /// The position of the first byte of the text.
    start: Loc,
    /// What has been passed since the last token.
    flags: TokenFlags,
    rules: Rules,
    /// Whether the end of the line ends the input.
    pub in_directive: bool,
    /// The first comment that is not well formed.
    pub problem: Option<(Loc, &'static str)>,
    /// The bounds of the comments passed outside directives, if they are wanted.
    pub comments: Option<Vec<(Loc, Loc)>>,
    clean: Vec<u8>,
}

impl Lexer {
    pub fn new(text: Text, start: Loc, rules: Rules) -> Lexer {
        let (flags, clean) = (NEW_LINE, Vec::new());
        Lexer {
            text,
            position: 0,
            start,
            flags,
            rules,
            in_directive: false,
            problem: None,
            comments: None,
            clean,
        }
    }

    /// A lexer for the rest of the directive that goes on at byte `position` of `text`, which is at `at`.
    pub fn within_directive(text: Text, position: usize, at: Loc, rules: Rules) -> Lexer {
        let start = Loc(at.0 - position as u32);
        Lexer {
            position,
            flags: TokenFlags::empty(),
            in_directive: true,
            ..Lexer::new(text, start, rules)
        }
    }

    #[inline]
    pub fn here(&self) -> Loc {
        self.start.plus(self.position)
    }

    /// From the end of a line, the start of the next; before the first token, the start of the text.
    pub fn next_line(&self) -> Loc {
        if self.position == 0 {
            self.start
        } else {
            self.start.plus(self.text.len().min(self.position + 1))
        }
    }

    /// Whether only blanks and comments follow, on any line.
    pub fn is_last_line(&self) -> bool {
        Lexer {
            position: self.position,
            ..Lexer::new(self.text.clone(), self.start, self.rules)
        }
        .peek()
        .is_none()
    }

    pub fn skip_to_end(&mut self) {
        self.position = self.text.len();
    }

    /// The next token; `End` for ever at the end of the text or of the directive.
    pub fn next(&mut self, names: &mut Names) -> Token {
        self.next_inlined(names)
    }

    #[inline(always)]
    pub fn next_inlined(&mut self, names: &mut Names) -> Token {
        let text = &*self.text;
        let (mut position, mut flags) = (self.position, std::mem::take(&mut self.flags));
        while let Some(&first) = text.get(position) {
            let space = first == b' ';
            position += usize::from(space);
            flags |= TokenFlags::from_bits_retain(u8::from(space) * TokenFlags::SPACE.bits());
            let byte = usize::from(text[position]);
            let at = self.start.plus(position);
            match CLASSES[byte] {
                Class::Letter => {
                    let end = block::skip(text, position, scan::NAME);
                    if CLASSES[usize::from(text[end])] == Class::Extender {
                        break;
                    }
                    self.position = end;
                    let text = names.intern_prefix(&text[position..], end - position);
                    return Token {
                        kind: TokenKind::Identifier,
                        flags,
                        text,
                        at,
                    };
                }
                Class::Single => {
                    self.position = position + 1;
                    return Token {
                        flags,
                        ..Token::bare(scan::SINGLE[byte], at)
                    };
                }
                Class::Operator => {
                    let (kind, length) = scan::punctuator(&text[position..]);
                    if text[position + length] == b'\\' {
                        break;
                    }
                    self.position = position + length;
                    return Token {
                        flags,
                        ..Token::bare(kind, at)
                    };
                }
                Class::Newline if !self.in_directive => {
                    flags = NEW_LINE;
                    position = block::skip(text, position + 1, INDENT);
                }
                _ => break,
            }
        }
        (self.position, self.flags) = (position, flags);
        self.next_in_general(names)
    }

    fn next_in_general(&mut self, names: &mut Names) -> Token {
        if self.peek().is_none() {
            return Token::bare(
                TokenKind::End,
                self.start.plus(self.position.min(self.text.len() - 1)),
            );
        }
        let (start, at) = (self.position, self.here());
        let (kind, is_spliced) = self.pass_token();
        let (rest, length) = if is_spliced {
            (&self.clean[..], self.clean.len())
        } else {
            (&self.text[start..], self.position - start)
        };
        let token = make_token(kind, rest, length, at, names);
        Token {
            flags: token.flags | std::mem::take(&mut self.flags),
            ..token
        }
    }

    /// Moves past the token that starts here. Returns its kind, and whether its spelling is in `clean`.
    #[inline]
    fn pass_token(&mut self) -> (TokenKind, bool) {
        let text = &*self.text;
        let (mut kind, mut end) = scan::token(text, self.position, self.rules);
        let is_spliced = kind == TokenKind::Other
            || text[end] == b'\\'
            || text[end] != b'\n' && text[end + 1] == b'\\';
        if is_spliced {
            (kind, end) = splice::token(text, self.position, self.rules, &mut self.clean);
        }
        self.position = end;
        (kind, is_spliced)
    }

    /// Moves to the next token and returns its first byte; `None` at the end of the text or of the directive.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            let text = &*self.text;
            match *text.get(self.position)? {
                b'\n' if self.in_directive => return None,
                b'\n' => {
                    self.flags = NEW_LINE;
                    self.position = block::skip(text, self.position + 1, INDENT);
                }
                byte if splice::is_blank(byte) => {
                    self.flags |= TokenFlags::SPACE;
                    self.position = block::skip(text, self.position + 1, INDENT);
                }
                b'\\' => match splice::skip(text, self.position) {
                    after if after == self.position => return Some(b'\\'),
                    after => self.position = after,
                },
                b'/' => {
                    if !self.skip_comment() {
                        return Some(b'/');
                    }
                    self.flags |= TokenFlags::SPACE;
                }
                byte => return Some(byte),
            }
        }
    }

    /// Moves past the comment that the `/` here opens, if it does.
    fn skip_comment(&mut self) -> bool {
        let (text, at) = (&*self.text, self.here());
        let second = splice::skip(text, self.position + 1);
        self.position = match text.get(second) {
            Some(b'*') => block_comment_end(text, second + 1).unwrap_or_else(|| {
                self.problem.get_or_insert((at, "unterminated comment"));
                text.len()
            }),
            Some(b'/') => {
                if !self.rules.line_comments {
                    if self.in_directive || text[second + 1] == b'*' {
                        return false;
                    }
                    self.problem
                        .get_or_insert((at, "'//' comments are not allowed in ISO C90"));
                }
                let mut ends =
                    memchr::memchr_iter(b'\n', &text[second..]).map(|offset| second + offset);
                ends.find(|&end| splice::ending_at(text, end).is_none())
                    .unwrap_or(text.len())
            }
            _ => return false,
        };
        if let Some(comments) = self.comments.as_mut().filter(|_| !self.in_directive) {
            comments.push((at, self.start.plus(self.position)));
        }
        true
    }

    /// Moves to the end of the directive without making tokens.
    pub fn skip_line(&mut self) {
        const STOPS: ByteSet = &[
            (b'\n', b'\n'),
            (b'/', b'/'),
            (b'"', b'"'),
            (b'\'', b'\''),
            (b'\\', b'\\'),
        ];
        while self.position < self.text.len() {
            let stop = block::find(&self.text, self.position, STOPS);
            match self.text[stop] {
                b'\n' => return self.position = stop,
                // Only the tokens before it tell a digit separator from a quote.
                b'\'' if self.rules.c23 => {}
                _ => self.position = stop,
            }
            while self.peek().is_some() && self.position <= stop {
                self.pass_token();
            }
        }
    }

    /// Moves from within a directive to just past the `#` of the next one. Returns whether there is one.
    pub fn skip_to_directive(&mut self, names: &mut Names) -> bool {
        loop {
            self.skip_line();
            if self.position + 1 >= self.text.len() {
                return false;
            }
            self.position = block::skip(&self.text, self.position + 1, INDENT);
            if matches!(self.peek(), Some(b'#' | b'%')) && self.next(names).kind == TokenKind::Hash
            {
                return true;
            }
        }
    }

    /// Reads `<name>` or `"name"` if one comes next, and returns it with its delimiters.
    pub fn header_name(&mut self) -> Option<Vec<u8>> {
        let open = self.peek().filter(|byte| matches!(byte, b'<' | b'"'))?;
        let close = if open == b'<' { b'>' } else { open };
        let mut name = Vec::with_capacity(64);
        name.push(open);
        let mut at = self.position;
        loop {
            at = splice::skip(&self.text, at + 1);
            let byte = *self.text.get(at).filter(|&&byte| byte != b'\n')?;
            name.push(byte);
            if byte == close {
                self.position = at + 1;
                return Some(name);
            }
        }
    }
}

/// The position past the `*/` that ends the comment whose inside starts at `inside`.
fn block_comment_end(text: &[u8], inside: usize) -> Option<usize> {
    memchr::memchr_iter(b'/', &text[inside..])
        .map(|offset| inside + offset)
        .find_map(|slash| {
            let mut before = slash - 1;
            while text[before] == b'\n' {
                before = splice::ending_at(text, before)? - 1;
            }
            (text[before] == b'*' && before >= inside).then_some(slash + 1)
        })
}

/// The token spelled by the first `length` bytes of `text`.
#[inline]
fn make_token(kind: TokenKind, text: &[u8], length: usize, at: Loc, names: &mut Names) -> Token {
    let mut token = Token::bare(kind, at);
    match kind {
        TokenKind::Identifier if text[..length].contains(&b'\\') => {
            token.text = names.intern(unicode::normalize(&text[..length]));
        }
        TokenKind::Identifier
        | TokenKind::Number
        | TokenKind::Char
        | TokenKind::String
        | TokenKind::Other => {
            token.text = names.intern_prefix(text, length);
        }
        _ => token
            .flags
            .set(TokenFlags::DIGRAPH, length != kind.spelling().len()),
    }
    token
}

/// The token that `line`, which ends with `\n`, spells; `None` if it is not exactly one.
pub fn single_token(line: &[u8], at: Loc, rules: Rules, names: &mut Names) -> Option<Token> {
    let (kind, length) = scan::token(line, 0, rules);
    (length + 1 == line.len() && kind != TokenKind::Other)
        .then(|| make_token(kind, line, length, at, names))
}
