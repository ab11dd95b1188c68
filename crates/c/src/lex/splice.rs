//! The first two phases of translation: trigraphs and line splices.
//!
//! Splices stay in the text, so that positions are offsets in the file. One between tokens is skipped like a blank;
//! the rare token that touches one is scanned again in a clean copy.

use super::{Rules, scan};
use crate::token::TokenKind;
use limpide_source::Text;

/// The first position from `at` on where no splice starts. As in GCC, blanks may follow the backslash.
#[inline]
pub fn skip(text: &[u8], mut at: usize) -> usize {
    while text.get(at) == Some(&b'\\') {
        let end = at
            + 1
            + text[at + 1..]
                .iter()
                .take_while(|&&byte| is_blank(byte))
                .count();
        if text[end] != b'\n' {
            break;
        }
        at = end + 1;
    }
    at
}

/// The start of the splice that ends with the newline at `newline`, if one does.
pub fn ending_at(text: &[u8], newline: usize) -> Option<usize> {
    text[..newline]
        .iter()
        .rposition(|&byte| !is_blank(byte))
        .filter(|&at| text[at] == b'\\')
}

#[inline]
pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\x0b' | b'\x0c' | 0)
}

/// Like [`scan::token`], across splices. Leaves the token's spelling in `clean`.
#[cold]
pub fn token(text: &[u8], start: usize, rules: Rules, clean: &mut Vec<u8>) -> (TokenKind, usize) {
    /// No token's end depends on more bytes after it than a universal character name has.
    const LOOKAHEAD: usize = 10;
    let positions = || std::iter::successors(Some(start), |at| Some(skip(text, at + 1)));
    let mut window = 4 * LOOKAHEAD;
    loop {
        clean.clear();
        clean.extend(
            positions()
                .map_while(|at| text.get(at).filter(|&&byte| byte != b'\n'))
                .take(window),
        );
        clean.push(b'\n');
        let (kind, length) = scan::token(clean, 0, rules);
        if length + LOOKAHEAD <= window {
            clean.truncate(length);
            return (
                kind,
                positions().nth(length - 1).map_or(start, |last| last + 1),
            );
        }
        window *= 2;
    }
}

/// The character that the trigraph at the start of `text` stands for, if one is there.
pub fn trigraph(text: &[u8]) -> Option<u8> {
    let [b'?', b'?', third, ..] = *text else {
        return None;
    };
    let index = memchr::memchr(third, b"=/'()!<>-")?;
    Some(b"#\\^[]|{}~"[index])
}

/// Adds to `offsets` where each replacement is in the new text.
pub fn replace_trigraphs(text: Text, offsets: &mut Vec<usize>) -> Text {
    let mut replaced = Vec::new();
    let mut copied = 0;
    for at in memchr::memchr_iter(b'?', &text) {
        if let Some(meaning) = trigraph(&text[at..]) {
            replaced.extend_from_slice(&text[copied..at]);
            offsets.push(replaced.len());
            replaced.push(meaning);
            copied = at + 3;
        }
    }
    if copied == 0 {
        return text;
    }
    replaced.extend_from_slice(&text[copied..]);
    Text::new(replaced)
}
