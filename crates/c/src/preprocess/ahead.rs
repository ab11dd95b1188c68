//! Tokens that are lexed before the parser asks for them.
//!
//! Lexing a run of tokens in one loop is quicker than starting anew for each. A run ends at the first token that means
//! something to the preprocessor, so no directive or macro takes effect early.

use super::macros::Macros;
use crate::lex::Lexer;
use crate::token::{Token, TokenKind};
use limpide_source::{Loc, Names};

const LONGEST_RUN: usize = 128;

pub struct TokenRun {
    tokens: Box<[Token; LONGEST_RUN]>,
    next: usize,
    length: usize,
    /// The token after the run, if it has not been taken.
    pub stopper: Option<Token>,
}

impl TokenRun {
    pub fn new() -> TokenRun {
        TokenRun {
            tokens: Box::new([Token::bare(TokenKind::End, Loc::NONE); LONGEST_RUN]),
            next: 0,
            length: 0,
            stopper: None,
        }
    }

    #[inline(always)]
    pub fn take(&mut self) -> Option<&Token> {
        if self.next == self.length {
            return None;
        }
        // The remainder changes nothing, but spares the bounds check.
        let token = &self.tokens[self.next % LONGEST_RUN];
        self.next += 1;
        Some(token)
    }

    /// Lexes the next run, which may be empty, and its stopper.
    #[inline(never)]
    pub fn fill(&mut self, lexer: &mut Lexer, names: &mut Names, macros: &Macros) {
        let tokens = &mut *self.tokens;
        let mut length = 0;
        let stopper = lexer.read_while(
            names,
            #[inline(always)]
            |token| {
                if length >= LONGEST_RUN || !macros.is_inert(&token) {
                    return false;
                }
                tokens[length] = token;
                length += 1;
                true
            },
        );
        self.next = 0;
        self.length = length;
        self.stopper = Some(stopper);
    }

    /// Whether any token but the end is waiting.
    pub fn has_tokens(&self) -> bool {
        self.next < self.length
            || self
                .stopper
                .is_some_and(|token| token.kind != TokenKind::End)
    }

    pub fn clear(&mut self) {
        self.next = self.length;
        self.stopper = None;
    }
}
