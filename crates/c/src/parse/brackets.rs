//! How many brackets are open, which tells recovery from a syntax error where a construct ends.

use crate::token::TokenKind::{self, LeftBrace, LeftParen, RightBrace, RightParen};

/// A count is negative if more brackets were closed than opened.
#[derive(Clone, Copy, Default)]
pub(super) struct OpenBrackets {
    pub parentheses: i32,
    pub braces: i32,
}

/// How many tokens of each kind the parser has passed. To count them all is quicker than to ask of each whether it is
/// a bracket, since a processor cannot predict the answer.
pub(super) struct PassedTokens([i32; 1 << u8::BITS]);

impl PassedTokens {
    pub fn new() -> PassedTokens {
        PassedTokens([0; _])
    }

    #[inline]
    pub fn add(&mut self, kind: TokenKind) {
        self.0[kind as usize] = self.0[kind as usize].wrapping_add(1);
    }

    #[inline]
    pub fn open(&self) -> OpenBrackets {
        OpenBrackets {
            parentheses: self.excess(LeftParen, RightParen),
            braces: self.excess(LeftBrace, RightBrace),
        }
    }

    /// Goes on as if just these brackets were open.
    pub fn set_open(&mut self, open: OpenBrackets) {
        self.0[LeftParen as usize] = open.parentheses;
        self.0[RightParen as usize] = 0;
        self.0[LeftBrace as usize] = open.braces;
        self.0[RightBrace as usize] = 0;
    }

    #[inline]
    fn excess(&self, opener: TokenKind, closer: TokenKind) -> i32 {
        self.0[opener as usize].wrapping_sub(self.0[closer as usize])
    }
}
