//! Names, string literals, and the primary expressions that start with a keyword.

use super::stmt::BlockKind;
use super::{Keyword, Parse, Parser};
use crate::preprocess::Standard;
use crate::token::{Token, TokenKind::*};
use crate::tree::{ExprId, ScopeKind};
use crate::types::Type;
use limpide_source::Loc;
use smallvec::SmallVec;

impl Parser<'_> {
    #[inline]
    pub(super) fn identifier(&mut self) -> Parse<ExprId> {
        let Token { text: name, at, .. } = self.token;
        // Every use of a macro's argument has one location, so only the first may match.
        let is_read = at != std::mem::replace(&mut self.assigned_name, Loc::NONE);
        let Some(expr) = self.sema.known_name(name, at, is_read) else {
            return self.unknown_identifier();
        };
        self.advance();
        Ok(expr)
    }

    /// A name that is not declared as a value: a builtin, an implicit function, or a mistake.
    #[inline(never)]
    fn unknown_identifier(&mut self) -> Parse<ExprId> {
        let Token { text: name, at, .. } = self.token;
        if self.sema.typedef(name).is_some() {
            return Err(self.fail(
                at,
                format!(
                    "expected an expression, but {} is a type",
                    self.sema.quote(name)
                ),
            ));
        }
        self.advance();
        if !self.is(LeftParen) {
            return Ok(self.sema.unknown_value(name, at));
        }
        let mut arguments = self.parenthesized(Self::argument_list)?;
        Ok(self.sema.call_undeclared(name, &mut arguments, at))
    }

    /// One or more adjacent string literals.
    pub(super) fn string(&mut self) -> Parse<ExprId> {
        let mut pieces = SmallVec::<[Token; 4]>::new();
        while self.is(String) {
            pieces.push(self.token);
            self.advance();
        }
        if pieces.is_empty() {
            Err(self.expected("a string literal"))
        } else {
            Ok(self.sema.string(&pieces))
        }
    }

    pub(super) fn keyword_primary(&mut self) -> Parse<ExprId> {
        let keyword = self.keyword;
        let at = self.token.at;
        let arguments = match keyword {
            Keyword::Generic => Self::generic_selection,
            Keyword::ChooseExpr => Self::choose_expr,
            Keyword::TypesCompatible => Self::types_compatible,
            Keyword::HasAttribute => Self::has_attribute,
            Keyword::OffsetOf => Self::offset_of,
            Keyword::VaArg => Self::va_arg,
            Keyword::ConvertVector => Self::convert_vector,
            _ => {
                let constant = match keyword {
                    Keyword::True | Keyword::False => {
                        self.sema
                            .int((keyword == Keyword::True).into(), Type::BOOL, at)
                    }
                    Keyword::Nullptr => self.sema.int(0, Type::NULLPTR, at),
                    Keyword::FunctionName => {
                        if self.sema.pp.names.bytes(self.token.text) != b"__func__" {
                            self.sema.extension(at, "any other name for '__func__'");
                        }
                        self.sema.function_name(at)
                    }
                    _ => return Err(self.expected("an expression")),
                };
                self.advance();
                return Ok(constant);
            }
        };
        self.advance();
        self.parenthesized(|parser| arguments(parser, at))
    }

    /// assignment (',' (type-name | 'default') ':' assignment)+
    fn generic_selection(&mut self, at: Loc) -> Parse<ExprId> {
        self.sema.feature(Standard::C11, at, "'_Generic'");
        let control = self.unless_dead(true, Self::assignment)?;
        let mut selection = self.sema.begin_selection(control);
        self.expect(Comma)?;
        loop {
            let at = self.token.at;
            let ty = if self.eat_keyword(Keyword::Default) {
                None
            } else {
                Some(self.unevaluated_type_name()?)
            };
            self.expect(Colon)?;
            let is_dead = !self.sema.may_select(&selection, ty);
            let value = self.unless_dead(is_dead, Self::assignment)?;
            self.sema.associate(&mut selection, ty, value, at);
            if !self.eat(Comma) {
                return Ok(self.sema.finish_selection(selection));
            }
        }
    }

    fn choose_expr(&mut self, at: Loc) -> Parse<ExprId> {
        let condition = self.assignment()?;
        let choice = self
            .sema
            .integer_constant_truth(condition, "the condition of '__builtin_choose_expr'");
        let mut arm = |truth| {
            self.expect(Comma)
                .and_then(|_| self.unless_dead(choice != Some(truth), Self::assignment))
        };
        let then = arm(true)?;
        let otherwise = arm(false)?;
        Ok(choice.map_or_else(
            || self.sema.wrong(at),
            |choice| if choice { then } else { otherwise },
        ))
    }

    /// (type-name | assignment) ',' attribute
    fn has_attribute(&mut self, at: Loc) -> Parse<ExprId> {
        let subject = if self.starts_type(self.token) {
            let ty = self.unevaluated_type_name()?;
            self.sema.object_at_zero(ty, at)
        } else {
            self.unless_dead(true, Self::assignment)?
        };
        self.expect(Comma)?;
        if !self.is(Identifier) {
            return Err(self.expected("the name of an attribute"));
        }
        let Token { text: name, at, .. } = self.token;
        let mut wanted = None;
        if self.peek().kind == LeftParen {
            self.attribute(wanted.insert(Default::default()), true)?;
        } else {
            self.advance();
        }
        Ok(self.sema.has_attribute(subject, name, wanted, at))
    }

    fn types_compatible(&mut self, at: Loc) -> Parse<ExprId> {
        let first = self.unevaluated_type_name()?;
        let _ = self.expect(Comma)?;
        let second = self.unevaluated_type_name()?;
        Ok(self.sema.int(
            self.sema
                .types()
                .compatible_unqualified(first, second)
                .into(),
            Type::INT,
            at,
        ))
    }

    /// type-name ',' name postfix*
    fn offset_of(&mut self, at: Loc) -> Parse<ExprId> {
        let first_bound = self.sema.pending_bounds.len();
        let ty = self.type_name()?;
        if !self.sema.types().is_vla(ty) {
            self.sema.pending_bounds.truncate(first_bound);
        }
        let _ = self.expect(Comma)?;
        let (name, name_at) = self.name("the name of a member")?;
        let object = self.sema.object_at_zero(ty, at);
        let member = self.sema.member(object, false, name, name_at, name_at);
        let member = self.postfixes(member)?;
        let offset = self.sema.offset_of(member, at);
        Ok(self.sema.after_bounds(first_bound, offset))
    }

    fn va_arg(&mut self, at: Loc) -> Parse<ExprId> {
        let first_bound = self.sema.pending_bounds.len();
        let list = self.assignment()?;
        let _ = self.expect(Comma)?;
        let ty = self.type_name()?;
        let argument = self.sema.va_arg(list, ty, at);
        Ok(self.sema.after_bounds(first_bound, argument))
    }

    fn convert_vector(&mut self, at: Loc) -> Parse<ExprId> {
        let vector = self.assignment()?;
        let _ = self.expect(Comma)?;
        let ty = self.unevaluated_type_name()?;
        Ok(self.sema.convert_vector(vector, ty, at))
    }

    /// The braces of `({ ... })`.
    #[inline(never)]
    pub(super) fn statement_expression(&mut self, at: Loc) -> Parse<ExprId> {
        if self.sema.body.global.is_none() {
            return Err(self.fail(
                at,
                "a statement expression is only allowed inside a function",
            ));
        }
        self.sema.extension(at, "statement expressions");
        let open = self.advance();
        let first = self.sema.statements.len();
        self.sema.open_scope(ScopeKind::Block, open);
        self.sema.scope();
        self.sema.add_guard(None, None, at);
        let value = self.block_items(open, BlockKind::StatementExpression)?;
        let expr = self.sema.statement_expression(first, value, at);
        let close = self.advance();
        self.sema.close_scope(close);
        Ok(expr)
    }
}
