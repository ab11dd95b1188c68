//! The lexer: bytes to preprocessing tokens, on demand.
//!
//! ```text
//!     x1+=0x1p-3; /* c */ s    →    Identifier(x1)  PlusEqual  Number(0x1p-3)  Semicolon  Identifier(s)
//! ```
//!
//! It is written by hand, and always takes the longest token ("maximal munch"). Keywords are still identifiers here, and
//! numbers are not yet checked. White space and comments leave only flags on the next token.
//!
//! Read `Lexer::next_in_general` first: it passes blanks and comments with `peek`, and finds the token's end with
//! [`scan::token`]. Most tokens take the [`shortcut`] instead.
//!
//! Text always ends with `\n`, so a scan may look one byte past anything else. Linear, with no allocation but for new
//! names.

mod audit;
mod block;
mod definition;
mod scan;
mod shortcut;
mod splice;
pub mod unicode;

pub use splice::replace_trigraphs;

use crate::token::{Token, TokenFlags, TokenKind};
use block::ByteSet;
use limpide_source::{Loc, Names, Text};
use shortcut::Shortcut;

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

/// A token that has been passed, by where its spelling is.
enum PassedToken {
    /// In the text.
    Plain(TokenKind),
    /// In `Lexer::unspliced`.
    Spliced(TokenKind),
}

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
    /// The spelling of the latest token that had a line splice (a `\` that ends a line), without the splices.
    unspliced: Vec<u8>,
}

impl Lexer {
    pub fn new(text: Text, start: Loc, rules: Rules) -> Lexer {
        Lexer {
            text,
            position: 0,
            start,
            flags: NEW_LINE,
            rules,
            in_directive: false,
            problem: None,
            comments: None,
            unspliced: Vec::new(),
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

    pub fn text(&self) -> &Text {
        &self.text
    }

    /// The position of the first byte of the text.
    pub fn start(&self) -> Loc {
        self.start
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
        let mut ahead = Lexer::new(self.text.clone(), self.start, self.rules);
        ahead.position = self.position;
        ahead.peek().is_none()
    }

    pub fn skip_to_end(&mut self) {
        self.position = self.text.len();
    }

    /// The next token; `End` for ever at the end of the text or of the directive.
    pub fn next(&mut self, names: &mut Names) -> Token {
        match self.with_shortcut(|shortcut| shortcut.next(names)) {
            Some(token) => token,
            None => self.next_in_general(names),
        }
    }

    /// As [`Self::next`], but quicker if the token is a name that the unit has not had yet.
    #[inline]
    pub fn next_new_name(&mut self, names: &mut Names) -> Token {
        if self.text.get(self.position) == Some(&b' ') {
            self.flags |= TokenFlags::SPACE;
            self.position += 1;
        }
        self.next_in_general(names)
    }

    /// Hands tokens to `take` until it refuses one, and returns that one, or `End`.
    #[inline(always)]
    pub fn read_while(&mut self, names: &mut Names, mut take: impl FnMut(Token) -> bool) -> Token {
        loop {
            let refused = self.with_shortcut(
                #[inline(always)]
                |shortcut| loop {
                    let token = shortcut.next(names)?;
                    if !take(token) {
                        return Some(token);
                    }
                },
            );
            if let Some(token) = refused {
                return token;
            }
            let token = self.next_in_general(names);
            if token.kind == TokenKind::End || !take(token) {
                return token;
            }
        }
    }

    #[inline(always)]
    fn with_shortcut<T>(&mut self, read: impl FnOnce(&mut Shortcut) -> T) -> T {
        let mut shortcut = Shortcut {
            text: &self.text,
            position: self.position,
            start: self.start,
            flags: self.flags,
            in_directive: self.in_directive,
        };
        let result = read(&mut shortcut);
        self.position = shortcut.position;
        self.flags = shortcut.flags;
        result
    }

    #[inline(never)]
    fn next_in_general(&mut self, names: &mut Names) -> Token {
        if self.peek().is_none() {
            let last = self.position.min(self.text.len() - 1);
            return Token::bare(TokenKind::End, self.start.plus(last));
        }
        let rest = &self.text[self.position..];
        let Some((kind, length)) = shortcut::word(rest) else {
            return self.scan_token(names);
        };
        let token = Token {
            kind,
            flags: std::mem::take(&mut self.flags),
            text: names.intern_prefix(rest, length),
            at: self.here(),
        };
        self.position += length;
        token
    }

    /// The `#` that comes next, if it plainly starts a directive.
    #[inline]
    pub fn directive_start(&mut self) -> Option<Token> {
        if self.text[self.position..].starts_with(b"\n#") {
            self.flags = NEW_LINE;
            self.position += 1;
        }
        if self.peek()? != b'#' || !self.flags.contains(TokenFlags::LINE_START) {
            return None;
        }
        self.lone_hash()
    }

    /// Passes the `#` that is here, unless it may be the start of `##`.
    #[inline]
    fn lone_hash(&mut self) -> Option<Token> {
        if matches!(self.text[self.position + 1], b'#' | b'\\') {
            return None;
        }
        let hash = Token {
            flags: std::mem::take(&mut self.flags),
            ..Token::bare(TokenKind::Hash, self.here())
        };
        self.position += 1;
        Some(hash)
    }

    /// The token that starts here, whatever it is.
    #[inline(never)]
    fn scan_token(&mut self, names: &mut Names) -> Token {
        let start = self.position;
        let at = self.here();
        let mut token = match self.pass_token() {
            PassedToken::Plain(kind) => {
                make_token(kind, &self.text[start..], self.position - start, at, names)
            }
            PassedToken::Spliced(kind) => {
                make_token(kind, &self.unspliced, self.unspliced.len(), at, names)
            }
        };
        token.flags |= std::mem::take(&mut self.flags);
        token
    }

    /// Moves past the token that starts here.
    #[inline]
    fn pass_token(&mut self) -> PassedToken {
        let text = &*self.text;
        let (kind, end) = scan::token(text, self.position, self.rules);
        // The scan may have been cut short by a splice in the next two bytes.
        let meets_backslash = text[end] == b'\\' || (text[end] != b'\n' && text[end + 1] == b'\\');
        if kind != TokenKind::Other && !meets_backslash {
            self.position = end;
            return PassedToken::Plain(kind);
        }
        let (kind, end) = splice::token(text, self.position, self.rules, &mut self.unspliced);
        self.position = end;
        PassedToken::Spliced(kind)
    }

    /// Moves to the next token and returns its first byte; `None` at the end of the text or of the directive.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        match *self.text.get(self.position)? {
            b'\n' if self.in_directive => None,
            ..=b' ' | b'/' | b'\\' => self.peek_past_blanks(),
            byte => Some(byte),
        }
    }

    fn peek_past_blanks(&mut self) -> Option<u8> {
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
        let text = &*self.text;
        let at = self.here();
        let second = splice::skip(text, self.position + 1);
        match text.get(second) {
            Some(b'*') => {
                let end = block_comment_end(text, second + 1);
                if end.is_none() {
                    self.problem.get_or_insert((at, "unterminated comment"));
                }
                self.position = end.unwrap_or(text.len());
            }
            Some(b'/') => {
                if !self.rules.line_comments {
                    // In C90, `a //* note */ b` is a division.
                    if self.in_directive || text[second + 1] == b'*' {
                        return false;
                    }
                    self.problem
                        .get_or_insert((at, "'//' comments are not allowed in ISO C90"));
                }
                self.position = line_comment_end(text, second);
            }
            _ => return false,
        }
        if let Some(comments) = &mut self.comments
            && !self.in_directive
        {
            comments.push((at, self.start.plus(self.position)));
        }
        true
    }

    /// Moves to the end of the directive without making tokens.
    #[inline]
    pub fn skip_line(&mut self) {
        if self.text.get(self.position) != Some(&b'\n') {
            self.skip_tokens_of_line();
        }
    }

    #[inline(never)]
    fn skip_tokens_of_line(&mut self) {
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
                b'\n' => {
                    self.position = stop;
                    return;
                }
                // Only the tokens before it tell a digit separator from a quote.
                b'\'' if self.rules.c23 => {}
                _ => self.position = stop,
            }
            self.pass_tokens_up_to(stop);
        }
    }

    #[inline(never)]
    fn pass_tokens_up_to(&mut self, last: usize) {
        while self.peek().is_some() && self.position <= last {
            self.pass_token();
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
            // The digraph for `#` is `%:`.
            match self.peek() {
                Some(b'#') if self.lone_hash().is_some() => return true,
                Some(b'#' | b'%') if self.next(names).kind == TokenKind::Hash => return true,
                _ => {}
            }
        }
    }

    /// Reads `<name>` or `"name"` if one comes next, and returns it with its delimiters.
    pub fn header_name(&mut self) -> Option<Vec<u8>> {
        let open = self.peek().filter(|byte| matches!(byte, b'<' | b'"'))?;
        let close = if open == b'<' { b'>' } else { open };
        let mut name = Vec::with_capacity(64);
        let mut at = self.position;
        loop {
            let rest = self.text.get(at + 1..)?;
            let end = at + 1 + memchr::memchr3(close, b'\\', b'\n', rest)?;
            name.extend_from_slice(&self.text[at..end]);
            at = splice::skip(&self.text, end);
            match *self.text.get(at)? {
                b'\n' => return None,
                byte if byte == close => break,
                _ => {}
            }
        }
        name.push(close);
        self.position = at + 1;
        Some(name)
    }
}

/// The position past the `*/` that ends the comment whose inside starts at `inside`.
fn block_comment_end(text: &[u8], inside: usize) -> Option<usize> {
    for offset in memchr::memchr_iter(b'/', &text[inside..]) {
        let slash = inside + offset;
        // Splices may stand between the `*` and the `/`.
        let mut before = slash - 1;
        while text[before] == b'\n'
            && let Some(backslash) = splice::ending_at(text, before)
        {
            before = backslash - 1;
        }
        if text[before] == b'*' && before >= inside {
            return Some(slash + 1);
        }
    }
    None
}

/// The position of the first newline after `inside` that is not part of a splice.
fn line_comment_end(text: &[u8], inside: usize) -> usize {
    for offset in memchr::memchr_iter(b'\n', &text[inside..]) {
        let newline = inside + offset;
        if splice::ending_at(text, newline).is_none() {
            return newline;
        }
    }
    text.len()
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
        _ => {
            let is_digraph = length != kind.spelling().len();
            token.flags.set(TokenFlags::DIGRAPH, is_digraph);
        }
    }
    token
}

/// The token that `spelling` is; `None` if it is not exactly one. Leaves line ends after it.
pub fn single_token(
    spelling: &mut Vec<u8>,
    at: Loc,
    rules: Rules,
    names: &mut Names,
) -> Option<Token> {
    let length = spelling.len();
    // The scan needs one line end, and is quicker with a whole block of them.
    spelling.extend_from_slice(&[b'\n'; block::WIDTH]);
    let (kind, end) = scan::token(spelling, 0, rules);
    if end != length || kind == TokenKind::Other {
        return None;
    }
    Some(make_token(kind, spelling, length, at, names))
}
