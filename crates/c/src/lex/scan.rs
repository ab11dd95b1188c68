//! The shapes of tokens. These functions know nothing of line splices, and take text that ends with `\n`.

use super::block::{self, ByteSet};
use super::{Rules, unicode};
use crate::token::TokenKind::{self, *};

pub const NAME: ByteSet = &[(b'0', b'9'), (b'A', b'Z'), (b'_', b'_'), (b'a', b'z')];

/// The kind and the end of the token that starts at `start`, which is not a blank.
#[inline]
pub fn token(text: &[u8], start: usize, rules: Rules) -> (TokenKind, usize) {
    match text[start] {
        b'0'..=b'9' => (Number, number_end(text, start + 1, rules)),
        b'.' if text[start + 1].is_ascii_digit() => (Number, number_end(text, start + 2, rules)),
        b'"' | b'\'' => literal(text, start),
        b'a'..=b'z' | b'A'..=b'Z' | b'_' => name_or_literal(text, start, rules),
        b'$' if rules.dollars => name_or_literal(text, start, rules),
        b'\\' | 0x80.. => match unicode::decode(&text[start..]) {
            Some((character, _)) if unicode::starts_name(character) => {
                name_or_literal(text, start, rules)
            }
            Some((character, length)) if !character.is_ascii() && text[start] != b'\\' => {
                (Other, start + length)
            }
            _ => (Other, start + 1),
        },
        _ => {
            let (kind, length) = punctuator(&text[start..]);
            (kind, start + length)
        }
    }
}

fn name_or_literal(text: &[u8], start: usize, rules: Rules) -> (TokenKind, usize) {
    let mut end = block::skip(text, start, NAME);
    while let Some(length) = unusual_letter(&text[end..], rules) {
        end = block::skip(text, end + length, NAME);
    }
    let is_prefix = match (&text[start..end], text[end]) {
        (b"L", b'"' | b'\'') => true,
        (b"u" | b"U", b'"' | b'\'') | (b"u8", b'"') => rules.unicode_literals,
        (b"u8", b'\'') => rules.c23,
        _ => false,
    };
    if is_prefix {
        literal(text, end)
    } else {
        (Identifier, end)
    }
}

/// The length of the character that starts `text`, if it is outside [`NAME`] and yet continues a name.
#[inline]
fn unusual_letter(text: &[u8], rules: Rules) -> Option<usize> {
    match text[0] {
        b'$' => rules.dollars.then_some(1),
        b'\\' | 0x80.. => {
            let (character, length) = unicode::decode(text)?;
            unicode::continues_name(character).then_some(length)
        }
        _ => None,
    }
}

#[inline]
fn number_end(text: &[u8], mut at: usize, rules: Rules) -> usize {
    loop {
        at = block::skip(text, at, NAME);
        at += match text[at] {
            b'.' => 1,
            b'+' | b'-' if matches!(text[at - 1], b'e' | b'E' | b'p' | b'P') => 1,
            b'\''
                if rules.c23 && (text[at + 1].is_ascii_alphanumeric() || text[at + 1] == b'_') =>
            {
                2
            }
            _ => match unusual_letter(&text[at..], rules) {
                Some(length) => length,
                None => return at,
            },
        };
    }
}

/// A literal without its closing quote is `Other`, and takes the rest of the line.
fn literal(text: &[u8], open: usize) -> (TokenKind, usize) {
    const STOPS: ByteSet = &[(b'"', b'"'), (b'\'', b'\''), (b'\\', b'\\'), (b'\n', b'\n')];
    let mut at = open + 1;
    loop {
        at = block::find(text, at, STOPS);
        match text[at] {
            b'\n' => return (Other, at),
            b'\\' if text[at + 1] != b'\n' => at += 2,
            quote if quote == text[open] => {
                return (if quote == b'"' { String } else { Char }, at + 1);
            }
            _ => at += 1,
        }
    }
}

/// The longest punctuator at the start of `text`, and its length.
#[inline(always)]
pub fn punctuator(text: &[u8]) -> (TokenKind, usize) {
    let first = text[0];
    let second = text[1];
    match (first, second) {
        (b'-', b'>') => (Arrow, 2),
        (b'-', b'-') => (MinusMinus, 2),
        (b'-', b'=') => (MinusEqual, 2),
        (b'+', b'+') => (PlusPlus, 2),
        (b'+', b'=') => (PlusEqual, 2),
        (b'&', b'&') => (AmpAmp, 2),
        (b'&', b'=') => (AmpEqual, 2),
        (b'|', b'|') => (PipePipe, 2),
        (b'|', b'=') => (PipeEqual, 2),
        (b'=', b'=') => (EqualEqual, 2),
        (b'!', b'=') => (BangEqual, 2),
        (b'*', b'=') => (StarEqual, 2),
        (b'/', b'=') => (SlashEqual, 2),
        (b'^', b'=') => (CaretEqual, 2),
        (b'<', b'<') if text[2] == b'=' => (ShiftLeftEqual, 3),
        (b'<', b'<') => (ShiftLeft, 2),
        (b'<', b'=') => (LessEqual, 2),
        (b'<', b':') => (LeftBracket, 2),
        (b'<', b'%') => (LeftBrace, 2),
        (b'>', b'>') if text[2] == b'=' => (ShiftRightEqual, 3),
        (b'>', b'>') => (ShiftRight, 2),
        (b'>', b'=') => (GreaterEqual, 2),
        (b'%', b'=') => (PercentEqual, 2),
        (b'%', b'>') => (RightBrace, 2),
        (b'%', b':') if text.starts_with(b"%:%:") => (HashHash, 4),
        (b'%', b':') => (Hash, 2),
        (b':', b'>') => (RightBracket, 2),
        (b':', b':') => (ColonColon, 2),
        (b'#', b'#') => (HashHash, 2),
        (b'.', b'.') if text[2] == b'.' => (Ellipsis, 3),
        _ => (SINGLE[usize::from(first)], 1),
    }
}

/// The token that each byte is by itself.
pub static SINGLE: [TokenKind; 256] = {
    let mut table = [Other; 256];
    let mut index = 0;
    while index < TokenKind::PUNCTUATORS.len() {
        let kind = TokenKind::PUNCTUATORS[index];
        if let &[byte] = kind.spelling().as_bytes() {
            table[byte as usize] = kind;
        }
        index += 1;
    }
    table
};
