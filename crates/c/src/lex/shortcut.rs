//! The quick way to the tokens that most of a file consists of: plain names, numbers and punctuators.
//!
//! One look-up of a token's first byte gives its kind, and one of the byte after it says whether it surely ends there.
//! Whatever is unusual, such as a comment, a literal or a line splice, is left to the general lexer. So are new and long
//! names, which keeps calls out of the loop, and the last bytes of the text, which spares the checks for its end.

use super::block::{self, WIDTH};
use super::{INDENT, NEW_LINE, scan};
use crate::token::{Token, TokenFlags, TokenKind};
use limpide_source::{Loc, Names};

/// A space, a block, and the byte after it.
const WINDOW: usize = WIDTH + 2;

/// What a byte says of a token. `starts` and `may_extend` are sets of the families below.
#[derive(Clone, Copy)]
struct ByteFacts {
    /// Of the token that starts with it, if nothing extends that.
    kind: TokenKind,
    starts: u8,
    may_extend: u8,
}

// The families of tokens, by the bytes that may make them longer than they seem.
const NAME: u8 = 1;
const NUMBER: u8 = 2;
const OPERATOR: u8 = 4;
const DOT: u8 = 8;
const SLASH: u8 = 16;

impl ByteFacts {
    const fn of(byte: u8) -> ByteFacts {
        let kind = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => TokenKind::Identifier,
            b'0'..=b'9' => TokenKind::Number,
            _ => scan::SINGLE[byte as usize],
        };
        let starts = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => NAME,
            b'0'..=b'9' => NUMBER,
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';' | b'?' | b'~' => 0,
            b'.' => DOT,
            b'/' => SLASH,
            _ => OPERATOR,
        };
        let may_extend = match byte {
            b'\\' => NAME | NUMBER | OPERATOR | DOT | SLASH,
            b'"' | b'\'' | b'$' | 0x80.. => NAME | NUMBER,
            b'0'..=b'9' => DOT,
            b'.' => NUMBER | DOT,
            b'+' | b'-' => NUMBER | OPERATOR,
            b'=' => OPERATOR | SLASH,
            b'&' | b'|' | b'<' | b'>' | b'#' | b':' | b'%' => OPERATOR,
            b'*' | b'/' => SLASH,
            _ => 0,
        };
        ByteFacts {
            kind,
            starts,
            may_extend,
        }
    }

    /// Whether a token that starts with this byte cannot take in `next`.
    #[inline(always)]
    fn ends_before(&self, next: u8) -> bool {
        self.starts & BYTE_FACTS[usize::from(next)].may_extend == 0
    }
}

static BYTE_FACTS: [ByteFacts; 256] = {
    let mut table = [ByteFacts::of(0); 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = ByteFacts::of(byte as u8);
        byte += 1;
    }
    table
};

/// The kind and the length of the plain name or number that starts `text`, if one does.
#[inline(always)]
pub fn word(text: &[u8]) -> Option<(TokenKind, usize)> {
    let first = &BYTE_FACTS[usize::from(text[0])];
    if first.starts & (NAME | NUMBER) == 0 {
        return None;
    }
    let length = block::skip(text, 0, scan::NAME);
    first
        .ends_before(text[length])
        .then_some((first.kind, length))
}

/// A copy of the lexer's state, which can stay in registers for a run of tokens.
pub struct Shortcut<'a> {
    pub text: &'a [u8],
    pub position: usize,
    pub start: Loc,
    pub flags: TokenFlags,
    pub in_directive: bool,
}

impl Shortcut<'_> {
    /// `None` before something unusual, and at the end of a directive.
    #[inline(always)]
    pub fn next(&mut self, names: &Names) -> Option<Token> {
        loop {
            let window: &[u8; WINDOW] = self.text.get(self.position..)?.first_chunk()?;
            // One space or none is as likely as not, so it is passed without a branch.
            let spaces = u16::from(window[0] == b' ');
            self.flags |= TokenFlags::from_bits_retain(spaces * TokenFlags::SPACE.bits());
            self.position += usize::from(spaces);
            let bytes = &window[usize::from(spaces)..][..=WIDTH];

            let first = &BYTE_FACTS[usize::from(bytes[0])];
            if first.starts & (NAME | NUMBER) != 0 {
                return self.known_word(first, bytes, names);
            }
            if first.kind != TokenKind::Other {
                return self.punctuator(first, bytes);
            }
            match bytes[0] {
                b'\n' if !self.in_directive => self.flags = NEW_LINE,
                b' ' | b'\t' => self.flags |= TokenFlags::SPACE,
                _ => return None,
            }
            self.position += 1 + block::first_outside(bytes.last_chunk()?, INDENT).unwrap_or(WIDTH);
        }
    }

    #[inline(always)]
    fn known_word(&mut self, first: &ByteFacts, bytes: &[u8], names: &Names) -> Option<Token> {
        let block = bytes.first_chunk()?;
        let length = block::first_outside(block, scan::NAME)?;
        if !first.ends_before(bytes[length]) {
            return None;
        }
        let text = names.find_short(block, length)?;
        Some(Token {
            text,
            ..self.pass(first.kind, length)
        })
    }

    #[inline(always)]
    fn punctuator(&mut self, first: &ByteFacts, bytes: &[u8]) -> Option<Token> {
        if first.ends_before(bytes[1]) {
            return Some(self.pass(first.kind, 1));
        }
        // These may be comments, numbers or digraphs.
        if matches!(
            bytes,
            [b'/' | b'.' | b'%' | b':', ..] | [_, b':' | b'%', ..]
        ) {
            return None;
        }
        let (kind, length) = scan::punctuator(bytes);
        if bytes[length] == b'\\' {
            return None;
        }
        Some(self.pass(kind, length))
    }

    /// Moves past the token that starts here.
    #[inline(always)]
    fn pass(&mut self, kind: TokenKind, length: usize) -> Token {
        let at = self.start.plus(self.position);
        self.position += length;
        Token {
            flags: std::mem::take(&mut self.flags),
            ..Token::bare(kind, at)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Lexer, Rules};
    use super::*;
    use limpide_source::Text;

    #[test]
    fn the_shortcut_agrees_with_the_general_lexer() {
        let rules = Rules {
            line_comments: true,
            dollars: true,
            unicode_literals: true,
            c23: true,
        };
        let pieces =
            "L|1|1e|a_name_of_more_than_a_block| |\t|\n|\\\n|é|$|\"|'|(|.|/|*|+|-|=|<|>|%|:|#|&|!";
        let mut text = String::new();
        for first in pieces.split('|') {
            for second in pieces.split('|') {
                for third in pieces.split('|') {
                    text.extend([first, second, third, "\n*/\n"]);
                }
            }
        }
        let mut names = Names::default();
        let mut quick = Lexer::new(Text::new(text), Loc(1), rules);
        let mut general = Lexer::new(quick.text.clone(), Loc(1), rules);
        while general.peek().is_some() {
            let expected = general.scan_token(&mut names);
            assert_eq!(quick.next(&mut names), expected);
        }
    }
}
