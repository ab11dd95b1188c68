//! Passing over the definition of a macro without making tokens.
//!
//! Most macros of a header are never used, so their definitions are read at first need. But a faulty one must be
//! reported even so. A definition is passed over only if a look at its bytes shows that nothing can be wrong with it.

use super::block::{self, ByteSet};
use super::{Lexer, shortcut};
use crate::token::TokenKind;

/// Each parameter is compared with those before it.
const MOST_PARAMETERS: usize = 8;

impl Lexer {
    /// Moves from just after the macro's name to the end of the directive, if what is between is surely valid.
    pub fn skip_valid_definition(&mut self) -> bool {
        let start = self.position;
        let flags = self.flags;
        let has_valid_head = match &self.text[start..] {
            [b' ' | b'\t' | b'\n', ..] => true,
            [b'(', list @ ..] => are_valid_parameters(list),
            _ => false,
        };
        if !has_valid_head || !self.rules.line_comments {
            return false;
        }
        self.skip_line();
        if may_have_operators(&self.text[start..], self.position - start) {
            self.position = start;
            self.flags = flags;
            return false;
        }
        true
    }
}

/// Whether `text` starts with a few different names, with commas between them and a `)` after them.
fn are_valid_parameters(mut text: &[u8]) -> bool {
    let mut names: [&[u8]; MOST_PARAMETERS] = Default::default();
    for count in 0..MOST_PARAMETERS {
        let Some((TokenKind::Identifier, length)) = shortcut::word(text) else {
            return count == 0 && text[0] == b')';
        };
        let (name, rest) = text.split_at(length);
        if names[..count].contains(&name) {
            return false;
        }
        names[count] = name;
        text = match rest {
            [b',', b' ', after @ ..] | [b',', after @ ..] => after,
            _ => return rest[0] == b')',
        };
    }
    false
}

/// Whether `#`, `##`, `__VA_ARGS__` or `__VA_OPT__` may start in the first `length` bytes, in any spelling.
fn may_have_operators(text: &[u8], length: usize) -> bool {
    const STOPS: ByteSet = &[(b'\n', b'\n'), (b'#', b'#'), (b'%', b'%'), (b'V', b'V')];
    let mut at = block::find(text, 0, STOPS);
    while at < length {
        match text[at..] {
            [b'#', ..] | [b'%', b':' | b'\\', ..] => return true,
            [b'V', b'\\', ..] | [b'V', b'A', b'_' | b'\\', ..] => return true,
            _ => at = block::find(text, at + 1, STOPS),
        }
    }
    false
}
