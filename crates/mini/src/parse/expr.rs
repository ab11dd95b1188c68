//! Expressions, with C's precedence.

use super::{Outcome, Parser, error};
use crate::ast::{BinaryOp, Expr, ExprId, ExprKind, Literal, UnaryOp};
use crate::lex::string_value;
use crate::token::TokenKind;
use limpide_source::{Diagnostic, Loc, Stage};

/// From the loosest to the tightest. Each is `level → level operator next | next`.
const LEVELS: [(&str, &[BinaryOp]); 6] = {
    use BinaryOp::*;
    [
        ("expression", &[Or]),
        ("conjunction", &[And]),
        ("equality", &[Eq, Ne]),
        ("comparison", &[Lt, Le, Gt, Ge]),
        ("sum", &[Add, Sub]),
        ("term", &[Mul, Div, Mod]),
    ]
};

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Outcome<ExprId> {
        self.level(0)
    }

    fn push_expr(&mut self, kind: ExprKind, at: Loc, start: Loc) -> Outcome<ExprId> {
        let below = match kind {
            ExprKind::Literal(_) | ExprKind::Name(_) => 0,
            ExprKind::Convert(_, operand) | ExprKind::Unary(_, operand) => self.heights[operand],
            ExprKind::Index(left, right) | ExprKind::Binary(_, left, right) => {
                self.heights[left].max(self.heights[right])
            }
            ExprKind::Call(_, ref args) => {
                args.iter().map(|&arg| self.heights[arg]).max().unwrap_or(0)
            }
        };
        self.within_depth(below)?;
        self.heights.push(below + 1);
        let end = self.previous_end();
        Ok(self.tree.exprs.push(Expr {
            kind,
            at,
            start,
            end,
        }))
    }

    fn level(&mut self, index: usize) -> Outcome<ExprId> {
        let Some(&(rule, operators)) = LEVELS.get(index) else {
            return self.nested("factor", Self::factor);
        };
        let mark = self.mark();
        let start = self.ahead(0).at;
        let mut left = self.level(index + 1)?;
        loop {
            self.reduce(mark, rule);
            let Some(&op) = operators
                .iter()
                .find(|op| op.sign().as_bytes() == self.ahead(0).text)
            else {
                return Ok(left);
            };
            self.reject_update()?;
            let at = self.advance().at;
            let right = self.level(index + 1)?;
            left = self.push_expr(ExprKind::Binary(op, left, right), at, start)?;
        }
    }

    /// C's `i++` and `i += 2`, at their first sign.
    fn reject_update(&self) -> Outcome<()> {
        use TokenKind::*;
        let name = self.tokens[self.position - 1];
        let [first, second, after] = [0, 1, 2].map(|count| self.ahead(count));
        let steps = second.kind == first.kind
            && (first.kind == Plus
                || first.kind == Minus && matches!(after.kind, Semicolon | RightParen | End));
        if second.at != first.end()
            || !steps && second.kind != Assign
            || !matches!(first.kind, Plus | Minus | Star | Slash | Percent)
        {
            return Ok(());
        }
        let error = error(
            first.at,
            format!("Mini has no '{}{}'", first.lexeme(), second.lexeme()),
        )
        .until(second.end());
        let target = if name.kind == Name {
            name.lexeme()
        } else {
            "x".into()
        };
        Err(Box::new(error.help(format!(
            "write '{target} = {target} {} {}'",
            first.lexeme(),
            if steps { "1" } else { "..." }
        ))))
    }

    /// factor → "-" factor | "!" factor | literal | "(" expression ")" | TYPE "(" expression ")"
    ///        | ID | ID "[" expression "]" | ID "(" [expression {"," expression}] ")"
    fn factor(&mut self) -> Outcome<ExprId> {
        let token = self.ahead(0);
        let kind = match token.kind {
            TokenKind::Minus if self.ahead(1).text == b"2147483648" => {
                self.advance();
                self.rule("factor", |parser| Ok(parser.advance()))?;
                ExprKind::Literal(Literal::Int(i32::MIN))
            }
            TokenKind::Minus | TokenKind::Not => {
                let op = if self.advance().kind == TokenKind::Minus {
                    UnaryOp::Neg
                } else {
                    UnaryOp::Not
                };
                ExprKind::Unary(op, self.nested("factor", Self::factor)?)
            }
            TokenKind::LeftParen => return self.parenthesized(),
            TokenKind::Type(to) if self.ahead(1).kind == TokenKind::LeftParen => {
                self.advance();
                ExprKind::Convert(to, self.parenthesized()?)
            }
            TokenKind::Type(_) if self.ahead(1).kind == TokenKind::RightParen => {
                let advice = format!("Mini has no casts: write {}(...)", token.lexeme());
                return Err(self.expected("an expression").help(advice).into());
            }
            TokenKind::Name => self.named()?,
            _ => ExprKind::Literal(self.literal()?),
        };
        self.push_expr(kind, token.at, token.at)
    }

    pub(super) fn parenthesized(&mut self) -> Outcome<ExprId> {
        self.expect(TokenKind::LeftParen)?;
        let inner = self.expression()?;
        self.expect(TokenKind::RightParen).map(|_| inner)
    }

    fn named(&mut self) -> Outcome<ExprKind> {
        let (name, at) = self.name()?;
        if self.eat(TokenKind::LeftParen) {
            return Ok(ExprKind::Call(name, self.closed_list(Self::expression)?));
        }
        if self.kind() != TokenKind::LeftBracket {
            return Ok(ExprKind::Name(name));
        }
        let array = self.push_expr(ExprKind::Name(name), at, at)?;
        self.advance();
        let index = self.expression()?;
        self.expect(TokenKind::RightBracket)
            .map(|_| ExprKind::Index(array, index))
    }

    fn literal(&mut self) -> Outcome<Literal> {
        let token = self.ahead(0);
        let too_large = |ty: &str, advice: &str| {
            Box::new(
                Diagnostic::error(
                    Stage::Lexical,
                    token.at,
                    format!("the number is too large for {ty}"),
                )
                .help(advice),
            )
        };
        let literal = match token.kind {
            TokenKind::Int => Literal::Int(
                token
                    .lexeme()
                    .parse()
                    .map_err(|_| too_large("an int", "the largest is 2147483647"))?,
            ),
            TokenKind::Real => {
                let value = token
                    .lexeme()
                    .parse()
                    .ok()
                    .filter(|value: &f64| value.is_finite());
                Literal::Real(
                    value.ok_or_else(|| too_large("a real", "the largest is about 1.8e308"))?,
                )
            }
            TokenKind::Bool(value) => Literal::Bool(value),
            TokenKind::String => Literal::String(self.tree.names.intern(string_value(token.text))),
            _ => return Err(self.expected("an expression").into()),
        };
        self.advance();
        Ok(literal)
    }
}
