//! Looking at and consuming tokens.

use super::{Parsed, TacParser};
use crate::text::Spelled;
use crate::text::lex::{TacToken, TokenKind, unescape};
use crate::{BinaryOp, Cond, Type};
use limpide_source::{Diagnostic, Stage};

pub(super) const USE_A_TEMPORARY: &str =
    "compute a part in a temporary first, as in `t1 = b * c; x = a + t1`";

impl TacToken<'_> {
    pub(super) fn is(&self, text: &str) -> bool {
        self.text == text && self.kind != TokenKind::String
    }

    pub(super) fn ends_statement(&self) -> bool {
        matches!(self.kind, TokenKind::Separator | TokenKind::End) || self.is("}")
    }

    /// Books write keywords in capitals too.
    pub(super) fn is_keyword(&self, keyword: &str) -> bool {
        self.kind == TokenKind::Word && self.text.eq_ignore_ascii_case(keyword)
    }

    pub(super) fn ends_condition(&self) -> bool {
        self.is_keyword("goto") || self.is_keyword("then")
    }

    pub(super) fn starts_label(&self) -> bool {
        matches!(self.kind, TokenKind::Word | TokenKind::Number) || self.is("(")
    }

    /// Whether it is a constant of type `f64`.
    pub(super) fn is_real(&self) -> bool {
        self.kind == TokenKind::Number
            && !self.text.starts_with("0x")
            && self.text.contains(['.', 'e', 'E'])
            && !self.text.ends_with('f')
    }

    pub(super) fn is_operator(&self) -> bool {
        BinaryOp::from_spelling(self.text).is_some()
            || Cond::from_spelling(self.text).is_some()
            || ["&&", "||", "and", "or", "mod", "div"].contains(&self.text)
    }

    pub(super) fn error(&self, message: impl Into<String>) -> Box<Diagnostic> {
        Box::new(Diagnostic::error(Stage::Syntax, self.at, message))
    }
}

impl<'a> TacParser<'a, '_> {
    pub(super) fn ahead(&self, count: usize) -> TacToken<'a> {
        self.tokens[(self.position + count).min(self.tokens.len() - 1)]
    }

    pub(super) fn peek(&self) -> TacToken<'a> {
        self.ahead(0)
    }

    pub(super) fn advance(&mut self) -> TacToken<'a> {
        let token = self.peek();
        self.position += usize::from(token.kind != TokenKind::End);
        token
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().is(text);
        self.position += usize::from(found);
        found
    }

    pub(super) fn eat_keyword(&mut self, keyword: &str) -> bool {
        let found = self.peek().is_keyword(keyword);
        self.position += usize::from(found);
        found
    }

    pub(super) fn expected(&self, what: &str) -> Box<Diagnostic> {
        let token = self.peek();
        token.error(match token.kind {
            TokenKind::Separator | TokenKind::End => {
                format!("expected {what} before the end of the instruction")
            }
            TokenKind::String => format!("expected {what}, found a string"),
            _ => format!("expected {what}, found '{}'", token.text),
        })
    }

    /// As [`Self::expected`], where someone may have written an expression in place of a name or a constant.
    pub(super) fn expected_no_expression(&self, what: &str) -> Box<Diagnostic> {
        let token = self.peek();
        let error = self.expected(what);
        if token.is_operator() || token.is("[") || token.is("(") {
            Box::new(error.help(USE_A_TEMPORARY))
        } else {
            error
        }
    }

    pub(super) fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) {
            Ok(())
        } else {
            Err(self.expected(&format!("'{text}'")))
        }
    }

    pub(super) fn take(&mut self, kind: TokenKind, what: &str) -> Parsed<TacToken<'a>> {
        if self.peek().kind == kind {
            Ok(self.advance())
        } else {
            Err(self.expected(what))
        }
    }

    pub(super) fn end_statement(&mut self) -> Parsed<()> {
        if self.peek().ends_statement() {
            Ok(())
        } else {
            Err(self.expected_no_expression("the end of the instruction"))
        }
    }

    pub(super) fn skip_separators(&mut self) -> TacToken<'a> {
        while self.peek().kind == TokenKind::Separator {
            self.position += 1;
        }
        self.peek()
    }

    pub(super) fn skip_statement(&mut self) {
        while !matches!(self.peek().kind, TokenKind::Separator | TokenKind::End) {
            self.position += 1;
        }
    }

    /// Items separated by commas, up to and including a `)`.
    pub(super) fn closed_list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        if self.eat(")") {
            return Ok(Vec::new());
        }
        let items = self.list(&mut item)?;
        if self.eat(")") {
            Ok(items)
        } else {
            Err(self.expected("',' or ')'"))
        }
    }

    /// One or more items separated by commas.
    pub(super) fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub(super) fn integer<T: TryFrom<i128>>(&mut self) -> Parsed<T> {
        let negative = self.eat("-");
        let token = self.take(TokenKind::Number, "a number")?;
        let digits = token.text.strip_suffix('L').unwrap_or(token.text);
        let (digits, radix) = digits
            .strip_prefix("0x")
            .map_or((digits, 10), |digits| (digits, 16));
        if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
            return Err(Box::new(Diagnostic::error(
                Stage::Lexical,
                token.at,
                format!("malformed integer '{}'", token.text),
            )));
        }
        let value = i128::from_str_radix(digits, radix)
            .ok()
            .map(|value| if negative { -value } else { value });
        value
            .and_then(|value| value.try_into().ok())
            .ok_or_else(|| token.error("the number is out of range"))
    }

    pub(super) fn alignment(&mut self) -> Parsed<u32> {
        let token = self.peek();
        let align: u32 = self.integer()?;
        if align.is_power_of_two() {
            Ok(align)
        } else {
            Err(token.error("an alignment must be a power of two"))
        }
    }

    pub(super) fn string(&mut self) -> Parsed<Vec<u8>> {
        let token = self.take(TokenKind::String, "a string")?;
        unescape(token.text).ok_or_else(|| {
            token.error(r#"unknown escape: a string may hold \n \t \r \0 \\ \" \xNN"#)
        })
    }

    /// The type that a word names. `ptr` is the target's integer for addresses.
    pub(super) fn type_named(&self, token: TacToken) -> Option<Type> {
        if token.is("ptr") {
            Some(self.module.target.pointer())
        } else {
            // The widest types leave their names to a function that has a variable of that name.
            let is_free = |&ty: &Type| {
                ty.is_scalar() || ty == Type::V128 || !self.body.vars.contains_key(token.text)
            };
            Type::from_spelling(token.text).filter(is_free)
        }
        .filter(|_| token.kind == TokenKind::Word)
    }

    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let ty = self
            .type_named(self.peek())
            .ok_or_else(|| self.expected("a type"))?;
        self.advance();
        Ok(ty)
    }

    /// Hands each `!word.part.part` to `apply`, which says whether it knows it.
    pub(super) fn marks(&mut self, mut apply: impl FnMut(&[&str]) -> Option<()>) -> Parsed<()> {
        while self.eat("!") {
            let mark = self.take(TokenKind::Word, "a mark")?;
            let parts: Vec<&str> = mark.text.split('.').collect();
            apply(&parts).ok_or_else(|| {
                mark.error(format!("the mark '!{}' does not apply here", mark.text))
            })?;
        }
        Ok(())
    }
}
