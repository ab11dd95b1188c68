//! Reporting syntax errors, and finding a place to go on from.

use super::brackets::OpenBrackets;
use super::{Depths, Keyword, Parse, Parser, SyntaxError};
use crate::token::{Token, TokenFlags, TokenKind};
use limpide_source::{Diagnostic, Loc, Sources, Stage};

/// The state to return to when a construct is given up.
#[derive(Clone, Copy)]
struct Checkpoint {
    depths: Depths,
    brackets: OpenBrackets,
    scopes: usize,
    derivations: usize,
    bounds: usize,
    at: Loc,
}

impl Parser<'_> {
    /// Reports a syntax error, unless it only follows from the one before.
    #[cold]
    pub(super) fn syntax_error(&mut self, diagnostic: Diagnostic) -> SyntaxError {
        let is_repeat = std::mem::replace(&mut self.last_error, self.token.at) == self.token.at;
        if !(is_repeat || self.sema.met_unknown_name) || !self.sema.pp.diagnostics.has_errors() {
            self.sema.report(diagnostic);
        }
        self.syntax_errors += 1;
        SyntaxError
    }

    pub(super) fn fail(&mut self, at: Loc, message: impl Into<String>) -> SyntaxError {
        self.syntax_error(Diagnostic::error(Stage::Syntax, at, message))
    }

    fn found(&self) -> String {
        const LONGEST_QUOTED: usize = 40;
        let spelling = self.token.spelling(&self.sema.pp.names);
        match self.token.kind {
            TokenKind::End => "at the end of the file".to_owned(),
            TokenKind::String => "before a string literal".to_owned(),
            TokenKind::Char => "before a character constant".to_owned(),
            _ => format!(
                "before '{}'",
                String::from_utf8_lossy(&spelling[..spelling.len().min(LONGEST_QUOTED)])
            ),
        }
    }

    #[cold]
    pub(super) fn expected(&mut self, what: &str) -> SyntaxError {
        let at = if self.is(TokenKind::End) {
            self.after_previous()
        } else {
            self.token.at
        };
        self.fail(at, format!("expected {what} {}", self.found()))
    }

    /// Where a missing token belongs.
    fn after_previous(&self) -> Loc {
        let at = self.previous.at;
        if Sources::is_from_macro(at) || at == Loc::NONE {
            self.token.at
        } else {
            self.previous.end(&self.sema.pp.names)
        }
    }

    /// Reports a missing punctuator. `open` is the bracket that it would close, if there is one.
    #[cold]
    pub(super) fn missing(&mut self, kind: TokenKind, open: Loc) -> SyntaxError {
        let at = self.after_previous();
        let spelling = kind.spelling();
        let mut diagnostic = Diagnostic::error(
            Stage::Syntax,
            at,
            format!("expected '{spelling}' {}", self.found()),
        );
        if open != Loc::NONE {
            diagnostic = diagnostic.note(open, "to match this");
        }
        if self.is(TokenKind::End) && self.first_nested_function != Loc::NONE {
            let note = "this is taken for a nested function; the '}' may belong before it";
            diagnostic = diagnostic.note(self.first_nested_function, note);
        } else if self.starts_line()
            || self.is(TokenKind::Semicolon)
            || self.is(TokenKind::LeftBrace)
            || self.is(TokenKind::RightBrace)
        {
            diagnostic = diagnostic.fix(format!("add '{spelling}'"), at, at, spelling);
        }
        self.syntax_error(diagnostic)
    }

    pub(super) fn starts_line(&self) -> bool {
        let line = |at| {
            self.sema
                .pp
                .sources
                .position(at)
                .map(|position| (position.file, position.line))
        };
        self.token.flags.contains(TokenFlags::LINE_START)
            || line(self.token.at) != line(self.previous.at)
    }

    /// At the end of a line or block, the `;` was most likely just forgotten, and parsing goes on as if it were there.
    #[cold]
    pub(super) fn missing_semicolon(&mut self) -> Parse<()> {
        let stop = self.missing(TokenKind::Semicolon, Loc::NONE);
        let starts_something =
            self.starts_line() && !self.is(TokenKind::LeftBrace) || self.keyword != Keyword::None;
        if starts_something || self.is(TokenKind::RightBrace) {
            Ok(())
        } else {
            Err(stop)
        }
    }

    /// Reports a missing `;` and makes it the current token.
    pub(super) fn insert_semicolon(&mut self) {
        self.missing(TokenKind::Semicolon, Loc::NONE);
        if self.ahead.is_none() {
            self.ahead = Some(self.token);
            self.token = Token::bare(TokenKind::Semicolon, self.previous.at);
            self.keyword = Keyword::None;
        }
    }

    #[inline]
    fn checkpoint(&self) -> Checkpoint {
        let scopes = self.sema.scope_depth();
        let bounds = self.sema.pending_bounds.len();
        Checkpoint {
            depths: self.depths,
            brackets: self.passed.open(),
            scopes,
            derivations: self.derivations.len(),
            bounds,
            at: self.token.at,
        }
    }

    /// Fails if nothing more can be parsed.
    fn restore(&mut self, checkpoint: Checkpoint) -> Parse<()> {
        self.sema.close_scopes_to(checkpoint.scopes, self.token.at);
        self.sema.pending_bounds.truncate(checkpoint.bounds);
        self.derivations.truncate(checkpoint.derivations);
        self.depths = checkpoint.depths;
        if self.sema.pp.diagnostics.is_stopped() || self.is(TokenKind::End) {
            Err(SyntaxError)
        } else {
            Ok(())
        }
    }

    /// Parses a statement, member or declaration. After a syntax error, skips the rest of it and yields `None`.
    #[inline]
    pub(super) fn recovering<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Parse<T>,
    ) -> Parse<Option<T>> {
        let checkpoint = self.checkpoint();
        self.sema.met_unknown_name = false;
        match parse(self) {
            Ok(result) => Ok(Some(result)),
            Err(SyntaxError) => self.skip_item(checkpoint).map(|()| None),
        }
    }

    #[cold]
    fn skip_item(&mut self, checkpoint: Checkpoint) -> Parse<()> {
        self.restore(checkpoint)?;
        loop {
            let level = self.passed.open().braces - checkpoint.brackets.braces;
            let has_moved = self.token.at != checkpoint.at;
            match self.token.kind {
                TokenKind::End => break,
                TokenKind::RightBrace if level <= 0 && checkpoint.brackets.braces > 0 => break,
                TokenKind::Semicolon | TokenKind::RightBrace
                    if level <= i32::from(self.is(TokenKind::RightBrace)) =>
                {
                    let was_brace = self.is(TokenKind::RightBrace);
                    self.advance();
                    // A declaration goes on after its braces.
                    if !was_brace || self.starts_line() && self.keyword != Keyword::Else {
                        break;
                    }
                }
                _ if level <= 0
                    && has_moved
                    && self.starts_statement_by_keyword()
                    && self.starts_line() =>
                {
                    break;
                }
                _ => self.skip_token(),
            }
        }
        self.passed.set_open(checkpoint.brackets);
        Ok(())
    }

    fn starts_statement_by_keyword(&self) -> bool {
        use Keyword::*;
        matches!(
            self.keyword,
            Break | Case | Continue | Do | For | Goto | If | Return | Switch | While
        ) && self.passed.open().braces > 0
    }

    /// A name that is skipped may have been declared there, so its later uses are not reported.
    fn skip_token(&mut self) {
        if self.is_name() {
            self.sema.note_unknown(self.token.text);
        }
        self.advance();
    }

    /// Parses the parentheses after `if`, `while`, `for` or `switch`. After a syntax error in them, it skips to the
    /// statement that they control and yields `None`.
    #[inline]
    pub(super) fn header<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Parse<T>,
    ) -> Parse<Option<T>> {
        let checkpoint = self.checkpoint();
        let is_open = self.is(TokenKind::LeftParen);
        match self.parenthesized(parse) {
            Ok(result) => Ok(Some(result)),
            Err(SyntaxError) if is_open => self.skip_header(checkpoint).map(|()| None),
            Err(SyntaxError) => Err(SyntaxError),
        }
    }

    #[cold]
    fn skip_header(&mut self, checkpoint: Checkpoint) -> Parse<()> {
        self.restore(checkpoint)?;
        while self.passed.open().parentheses > checkpoint.brackets.parentheses {
            let is_brace = matches!(
                self.token.kind,
                TokenKind::LeftBrace | TokenKind::RightBrace | TokenKind::End
            );
            if is_brace
                || self.starts_statement_by_keyword()
                || self.token.at == self.last_error && self.starts_line()
            {
                break;
            }
            self.skip_token();
        }
        self.passed.set_open(OpenBrackets {
            parentheses: checkpoint.brackets.parentheses,
            ..self.passed.open()
        });
        Ok(())
    }

    /// Skips a group in parentheses or braces, which starts at the current token.
    #[inline]
    pub(super) fn skip_group(&mut self, closer: TokenKind) -> Parse<()> {
        let level = |parser: &Self| {
            if closer == TokenKind::RightParen {
                parser.passed.open().parentheses
            } else {
                parser.passed.open().braces
            }
        };
        let outside = level(self);
        let open = self.advance();
        while level(self) > outside {
            if self.is(TokenKind::End) {
                return Err(self.missing(closer, open));
            }
            self.advance();
        }
        Ok(())
    }
}
