//! The recursive-descent parser. Each function stands under the production that it reads.
//!
//! After an error it skips to the end of the statement and goes on. A `;` missing at the end of a line is taken as
//! read, so the next line is not lost.

mod expr;
mod habits;
mod stmt;

use crate::ast::{ExprId, Function, MAIN, Tree, Type};
use crate::derivation::Derivation;
use crate::token::{Token, TokenKind};
use index_vec::IndexVec;
use limpide_source::{Diagnostic, Loc, Stage, Symbol};

/// How deeply statements and expressions may nest, which bounds the recursion of every walk over the tree.
pub const MAX_DEPTH: u32 = 1000;

pub struct Parsed {
    pub tree: Tree,
    pub derivation: Option<Derivation>,
}

type Outcome<T> = Result<T, Box<Diagnostic>>;

struct Parser<'a> {
    tokens: &'a [Token<'a>],
    position: usize,
    tree: Tree,
    derivation: Option<Derivation>,
    errors: Vec<Diagnostic>,
    depth: u32,
    /// A chain of operators grows the tree without any recursion here, so heights are kept too.
    heights: IndexVec<ExprId, u32>,
    /// The depth limit was passed, and the rest of the text skipped.
    abandoned: bool,
}

/// program → item*
pub fn parse(tokens: &[Token], with_derivation: bool) -> Result<Parsed, Vec<Diagnostic>> {
    let mut parser = Parser {
        tokens,
        position: 0,
        tree: Tree::default(),
        derivation: with_derivation.then(Derivation::default),
        errors: Vec::new(),
        depth: 0,
        heights: IndexVec::new(),
        abandoned: false,
    };
    let name = parser.tree.names.intern("main");
    let at = tokens[0].at;
    let end = tokens[tokens.len() - 1].at;
    parser.tree.functions.push(Function {
        name,
        at,
        end,
        result: Type::INT,
        params: Vec::new(),
        body: Vec::new(),
    });
    let mut body = parser.items();
    while parser.kind() != TokenKind::End {
        let brace = parser.advance();
        parser.report(error(brace.at, "this '}' closes nothing").fix(
            "remove it",
            brace.at,
            brace.end(),
            "",
        ));
        body.extend(parser.items());
    }
    parser.reduce(0, "program");
    parser.tree.functions[MAIN].body = body;
    let Parser {
        tree,
        derivation,
        errors,
        ..
    } = parser;
    if errors.is_empty() {
        Ok(Parsed { tree, derivation })
    } else {
        Err(errors)
    }
}

fn error(at: Loc, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Stage::Syntax, at, message)
}

impl<'a> Parser<'a> {
    fn ahead(&self, count: usize) -> Token<'a> {
        self.tokens[(self.position + count).min(self.tokens.len() - 1)]
    }

    fn kind(&self) -> TokenKind {
        self.ahead(0).kind
    }

    fn previous_end(&self) -> Loc {
        self.tokens[self.position.saturating_sub(1)].end()
    }

    fn advance(&mut self) -> Token<'a> {
        let token = self.ahead(0);
        if token.kind != TokenKind::End {
            if let Some(derivation) = &mut self.derivation {
                derivation.shift(self.position);
            }
            self.position += 1;
        }
        token
    }

    fn eat(&mut self, kind: TokenKind) -> bool {
        (self.kind() == kind).then(|| self.advance()).is_some()
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let token = self.ahead(0);
        match token.kind {
            TokenKind::End => error(
                token.at,
                format!("expected {what} before the end of the input"),
            ),
            _ => error(
                token.at,
                format!("expected {what}, found '{}'", token.lexeme()),
            )
            .until(token.end()),
        }
    }

    fn expect(&mut self, kind: TokenKind) -> Outcome<Token<'a>> {
        if self.kind() == kind {
            return Ok(self.advance());
        }
        self.reject_operator_word()?;
        let sign = kind.spelling().unwrap_or_default();
        let end = self.previous_end();
        let next = self.ahead(0);
        let error = self.expected(&format!("'{sign}'"));
        Err(Box::new(if next.kind == TokenKind::Assign {
            error.fix(
                "an assignment is a statement; to compare, write '=='",
                next.at,
                next.end(),
                "==",
            )
        } else {
            error.fix(format!("insert '{sign}'"), end, end, sign)
        }))
    }

    fn name(&mut self) -> Outcome<(Symbol, Loc)> {
        let token = self.ahead(0);
        if self.eat(TokenKind::Name) {
            return Ok((self.tree.names.intern(token.text), token.at));
        }
        let error = self.expected("a name");
        let is_word = token.text.first().is_some_and(u8::is_ascii_alphabetic);
        Err(Box::new(if is_word {
            error.help(format!("'{}' is a reserved word", token.lexeme()))
        } else {
            error
        }))
    }

    /// What stands between commas, up to and including a `)`.
    fn closed_list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Outcome<T>) -> Outcome<Vec<T>> {
        let mut items = Vec::new();
        while items.is_empty() && self.kind() != TokenKind::RightParen
            || !items.is_empty() && self.eat(TokenKind::Comma)
        {
            items.push(item(self)?);
        }
        self.expect(TokenKind::RightParen).map(|_| items)
    }

    fn mark(&self) -> usize {
        self.derivation.as_ref().map_or(0, Derivation::mark)
    }

    fn reduce(&mut self, mark: usize, rule: &'static str) {
        if let Some(derivation) = &mut self.derivation {
            derivation.reduce(mark, rule);
        }
    }

    /// Reads one nonterminal.
    fn rule<T>(
        &mut self,
        rule: &'static str,
        read: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        let mark = self.mark();
        let node = read(self)?;
        self.reduce(mark, rule);
        Ok(node)
    }

    /// Reads a nonterminal that may hold itself.
    fn nested<T>(
        &mut self,
        rule: &'static str,
        read: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        self.depth += 1;
        let outcome = self.within_depth(0).and_then(|()| self.rule(rule, read));
        self.depth -= 1;
        outcome
    }

    fn within_depth(&mut self, height: u32) -> Outcome<()> {
        if self.depth + height <= MAX_DEPTH {
            return Ok(());
        }
        let error = error(
            self.ahead(0).at,
            format!("the program nests past the limit of {MAX_DEPTH} levels"),
        );
        self.report(error.clone());
        self.position = self.tokens.len() - 1;
        self.abandoned = true;
        Err(Box::new(error))
    }

    fn report(&mut self, error: Diagnostic) {
        if !self.abandoned && self.errors.last().is_none_or(|last| last.at != error.at) {
            self.errors.push(error);
        }
    }

    /// Skips the rest of the statement that started at token `start`, with any block that it opens.
    fn recover(&mut self, start: usize) {
        use TokenKind::*;
        let mut braces = 0;
        let in_for = self.tokens[start].kind == For;
        let change = |token: &Token| {
            i32::from(token.kind == LeftParen) - i32::from(token.kind == RightParen)
        };
        let mut parens: i32 = self.tokens[start..self.position].iter().map(change).sum();
        loop {
            let starts_statement =
                matches!(self.kind(), If | While | For | Do | Return) && self.position > start;
            if self.kind() == End || braces == 0 && (self.kind() == RightBrace || starts_statement)
            {
                return;
            }
            let token = self.advance();
            parens += change(&token);
            braces += i32::from(token.kind == LeftBrace) - i32::from(token.kind == RightBrace);
            let ends =
                token.kind == RightBrace || token.kind == Semicolon && !(in_for && parens > 0);
            if braces == 0 && ends && self.kind() != Else {
                return;
            }
        }
    }
}
