//! The parser: recursive descent with one token of lookahead, calling the checker for everything it reads.
//!
//! A syntax error unwinds, as [`SyntaxError`], to the nearest statement, member or declaration, which skips to its end.
//! Recursion is bounded by [`crate::MAX_NESTING`].

mod asm;
mod attributes;
mod brackets;
mod declaration;
mod declarator;
mod expr;
mod initializer;
mod keyword;
mod layout;
mod primary;
mod recover;
mod specifiers;
mod stmt;
mod tags;

pub(crate) use keyword::is_builtin_keyword;

use crate::check::{Checker, DeclaratorStep};
use crate::token::{Token, TokenKind};
use brackets::{OpenBrackets, PassedTokens};
pub(crate) use keyword::{Keyword, Keywords};
use limpide_source::{Loc, Symbol};

/// A syntax error has been reported, and the construct is given up.
struct SyntaxError;

type Parse<T> = Result<T, SyntaxError>;

/// Parses the whole unit into the checker's tree.
pub(crate) fn unit(mut sema: Checker<'_>) -> Checker<'_> {
    let keywords = Keywords::new(sema.dialect, &mut sema.pp.names);
    let start = Token::bare(TokenKind::End, Loc::NONE);
    let mut parser = Parser {
        sema,
        keywords,
        token: start,
        keyword: Keyword::None,
        previous: start,
        ahead: None,
        depths: Depths::default(),
        passed: PassedTokens::new(),
        derivations: Vec::new(),
        syntax_errors: 0,
        last_error: Loc::NONE,
        assigned_name: Loc::NONE,
        end_of_else: Loc::NONE,
        first_nested_function: Loc::NONE,
    };
    parser.advance();
    while !parser.is(TokenKind::End) {
        let outcome = parser.recovering(Parser::external_declaration);
        if outcome.is_err() {
            break;
        }
        // Recovery may have left brackets open, and would then wait at a `}` for a block that does not exist.
        parser.depths = Depths::default();
        parser.first_nested_function = Loc::NONE;
        parser.passed.set_open(OpenBrackets::default());
    }
    parser.sema.finish_unit();
    parser.sema
}

struct Parser<'a> {
    sema: Checker<'a>,
    keywords: Keywords,
    token: Token,
    /// What `token` is, if it is a keyword.
    keyword: Keyword,
    previous: Token,
    ahead: Option<Token>,
    depths: Depths,
    passed: PassedTokens,
    /// The steps of the declarators being read.
    derivations: Vec<DeclaratorStep>,
    syntax_errors: u32,
    last_error: Loc,
    /// The name that the current statement starts with, if it may be assigning to it.
    assigned_name: Loc,
    /// The last token of the latest `if` that has an `else`.
    end_of_else: Loc,
    /// In the current external declaration. A missing `}` makes all later functions nested ones.
    first_nested_function: Loc,
}

/// How many of each construct enclose the current token.
#[derive(Clone, Copy, Default)]
struct Depths {
    nesting: u32,
    loops: u32,
}

impl Parser<'_> {
    /// Obeys the pragmas from `token` on, and returns the first token that is none.
    fn read_after_pragma(&mut self, mut token: Token) -> Token {
        while token.kind == TokenKind::Pragma {
            self.sema.obey_pragma(token.at);
            token = self.sema.pp.next_token();
        }
        token
    }

    /// Moves on by one token, and returns the position of the one passed.
    #[inline(never)]
    fn advance(&mut self) -> Loc {
        self.passed.add(self.token.kind);
        self.previous = self.token;
        // This path calls nothing, and so saves no register.
        if self.ahead.is_none()
            && let Some(token) = self.sema.pp.waiting_token()
        {
            return self.arrive_at(token);
        }
        self.advance_in_general()
    }

    #[inline(never)]
    fn advance_in_general(&mut self) -> Loc {
        let token = match self.ahead.take() {
            Some(token) => token,
            None => {
                let first = self.sema.pp.next_token_in_general();
                self.read_after_pragma(first)
            }
        };
        self.arrive_at(token)
    }

    #[inline(always)]
    fn arrive_at(&mut self, token: Token) -> Loc {
        self.token = token;
        self.keyword = self.keyword_of(token);
        self.previous.at
    }

    #[inline]
    fn keyword_of(&self, token: Token) -> Keyword {
        if token.kind == TokenKind::Identifier {
            self.keywords.get(token.text)
        } else {
            Keyword::None
        }
    }

    /// The token after the current one.
    fn peek(&mut self) -> Token {
        if let Some(token) = self.ahead {
            return token;
        }
        let first = self.sema.pp.next_token();
        let token = self.read_after_pragma(first);
        self.ahead = Some(token);
        token
    }

    fn next_keyword(&mut self) -> Keyword {
        let next = self.peek();
        self.keyword_of(next)
    }

    #[inline]
    fn is(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.is(kind);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let found = self.keyword == keyword;
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    fn expect(&mut self, kind: TokenKind) -> Parse<Loc> {
        if self.is(kind) {
            Ok(self.advance())
        } else {
            Err(self.missing(kind, Loc::NONE))
        }
    }

    /// Expects the bracket that matches the one at `open`.
    #[inline]
    fn close(&mut self, kind: TokenKind, open: Loc) -> Parse<Loc> {
        if self.is(kind) {
            Ok(self.advance())
        } else {
            Err(self.missing(kind, open))
        }
    }

    #[inline]
    fn semicolon(&mut self) -> Parse<()> {
        if self.eat(TokenKind::Semicolon) {
            Ok(())
        } else {
            self.missing_semicolon()
        }
    }

    /// An identifier that is not a keyword.
    #[inline]
    fn is_name(&self) -> bool {
        self.is(TokenKind::Identifier) && self.keyword == Keyword::None
    }

    #[inline]
    fn name(&mut self, what: &str) -> Parse<(Symbol, Loc)> {
        if self.is_name() {
            Ok((self.token.text, self.advance()))
        } else {
            Err(self.expected(what))
        }
    }

    /// Parses something that may contain its own kind.
    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        self.descend()?;
        let result = parse(self);
        self.depths.nesting -= 1;
        result
    }

    #[inline]
    fn descend(&mut self) -> Parse<()> {
        if self.depths.nesting >= crate::MAX_NESTING {
            self.sema.too_deep(self.token.at);
            return Err(SyntaxError);
        }
        self.depths.nesting += 1;
        Ok(())
    }

    #[inline]
    fn parenthesized<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        let open = self.expect(TokenKind::LeftParen)?;
        let result = self.nested(parse)?;
        self.close(TokenKind::RightParen, open)?;
        Ok(result)
    }

    /// Parses what follows `__extension__`.
    fn extension<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        self.advance();
        self.sema.extensions += 1;
        let result = self.nested(parse);
        self.sema.extensions -= 1;
        result
    }

    /// Parses an operand. If it `is_dead`, what it would do when run is not worth a warning.
    #[inline]
    fn unless_dead<T>(&mut self, is_dead: bool, parse: impl FnOnce(&mut Self) -> T) -> T {
        self.sema.unevaluated += u32::from(is_dead);
        let result = parse(self);
        self.sema.unevaluated -= u32::from(is_dead);
        result
    }
}
