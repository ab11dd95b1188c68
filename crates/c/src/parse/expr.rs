//! Operators, by precedence climbing.

use super::{Keyword, Parse, Parser};
use crate::constant;
use crate::preprocess::Standard;
use crate::token::TokenKind::{self, *};
use crate::tree::{BinaryOp, ExprId, ExprKind, StepOp, UnaryOp};
use crate::types::Type;
use limpide_source::Loc;
use smallvec::SmallVec;

pub(super) type Arguments = SmallVec<[ExprId; 8]>;

/// The most nodes of expressions in one unit.
const MAX_EXPRESSIONS: usize = 1 << 25;

/// How tightly a binary operator binds, or 0; and its operation, unless it is `&&` or `||`.
#[inline]
fn binary_operator(kind: TokenKind) -> (u8, Option<BinaryOp>) {
    use BinaryOp::*;
    match kind {
        PipePipe => (1, None),
        AmpAmp => (2, None),
        Pipe => (3, Some(BitOr)),
        Caret => (4, Some(BitXor)),
        Amp => (5, Some(BitAnd)),
        EqualEqual => (6, Some(Eq)),
        BangEqual => (6, Some(Ne)),
        Less => (7, Some(Lt)),
        LessEqual => (7, Some(Le)),
        Greater => (7, Some(Gt)),
        GreaterEqual => (7, Some(Ge)),
        ShiftLeft => (8, Some(Shl)),
        ShiftRight => (8, Some(Shr)),
        Plus => (9, Some(Add)),
        Minus => (9, Some(Sub)),
        Star => (10, Some(Mul)),
        Slash => (10, Some(Div)),
        Percent => (10, Some(Rem)),
        _ => (0, None),
    }
}

#[inline]
fn compound_operator(kind: TokenKind) -> Option<BinaryOp> {
    use BinaryOp::*;
    Some(match kind {
        PlusEqual => Add,
        MinusEqual => Sub,
        StarEqual => Mul,
        SlashEqual => Div,
        PercentEqual => Rem,
        ShiftLeftEqual => Shl,
        ShiftRightEqual => Shr,
        AmpEqual => BitAnd,
        PipeEqual => BitOr,
        CaretEqual => BitXor,
        _ => return None,
    })
}

impl Parser<'_> {
    /// expression: assignment (',' assignment)*
    #[inline]
    pub(super) fn expression(&mut self) -> Parse<ExprId> {
        let mut left = self.assignment()?;
        while self.is(Comma) {
            let at = self.operator()?;
            let right = self.assignment()?;
            left = self.sema.comma(left, right, at);
        }
        Ok(left)
    }

    /// Takes an operator that may chain without limit, as long as the tree has room.
    #[inline]
    fn operator(&mut self) -> Parse<Loc> {
        if self.sema.unit.exprs.len() > MAX_EXPRESSIONS {
            self.sema.fatal(
                self.token.at,
                format!("the unit has more than the limit of {MAX_EXPRESSIONS} expressions"),
            );
            return Err(super::Stop);
        }
        Ok(self.advance())
    }

    /// assignment: conditional (assignment-operator assignment)?
    pub(super) fn assignment(&mut self) -> Parse<ExprId> {
        let target = self.conditional()?;
        let op = compound_operator(self.token.kind);
        if op.is_none() && !self.is(Equal) {
            return Ok(target);
        }
        let at = self.advance();
        let value = self.nested(Self::assignment)?;
        Ok(match op {
            Some(op) => self.sema.compound_assign(op, target, value, at),
            None => self.sema.assign(target, value, at),
        })
    }

    /// conditional: binary ('?' expression? ':' conditional)?
    #[inline]
    pub(super) fn conditional(&mut self) -> Parse<ExprId> {
        let mut condition = self.operand()?;
        if binary_operator(self.token.kind).0 > 0 {
            condition = self.binary(condition, 0)?;
        }
        if self.is(Question) {
            self.nested(|parser| parser.arms(condition))
        } else {
            Ok(condition)
        }
    }

    fn arms(&mut self, condition: ExprId) -> Parse<ExprId> {
        let (at, truth) = (self.advance(), constant::truth(&self.sema.unit, condition));
        let then = if self.is(Colon) {
            self.sema.extension(at, "'?:' without a middle operand");
            None
        } else {
            Some(self.unless_dead(truth == Some(false), Self::expression)?)
        };
        self.close(Colon, at)?;
        let otherwise = self.unless_dead(truth == Some(true), Self::conditional)?;
        Ok(self.sema.conditional(condition, then, otherwise, at))
    }

    /// Applies to `left` all the operators that bind tighter than `outer`.
    fn binary(&mut self, mut left: ExprId, outer: u8) -> Parse<ExprId> {
        // Whether a chain of `&&`, or of `||`, has met a constant that decides it.
        let mut decided = None;
        loop {
            let (precedence, op) = binary_operator(self.token.kind);
            if precedence <= outer {
                return Ok(left);
            }
            let (is_and, at) = (self.is(AmpAmp), self.operator()?);
            if op.is_none()
                && !matches!(
                    self.sema.unit[left].kind,
                    ExprKind::And(..) | ExprKind::Or(..)
                )
            {
                decided = constant::truth(&self.sema.unit, left);
            }
            let right = self.unless_dead(op.is_none() && decided == Some(!is_and), |parser| {
                let right = parser.operand()?;
                if binary_operator(parser.token.kind).0 > precedence {
                    parser.binary(right, precedence)
                } else {
                    Ok(right)
                }
            })?;
            left = match op {
                Some(op) => self.sema.binary(op, left, right, at),
                None => self.sema.logical(is_and, left, right, at),
            };
        }
    }

    /// operand: prefix-operator operand | '(' type-name ')' operand | primary postfix*
    pub(super) fn operand(&mut self) -> Parse<ExprId> {
        let primary = match self.token.kind {
            Identifier if self.keyword == Keyword::None => self.identifier()?,
            Number => {
                let number = self.sema.number(self.token);
                self.advance();
                number
            }
            LeftParen => return self.nested(Self::parentheses),
            Identifier => return self.keyword_operand(),
            String => self.string()?,
            Char => {
                let character = self.sema.character(self.token);
                self.advance();
                character
            }
            _ => return self.prefixed(),
        };
        self.postfixes(primary)
    }

    fn prefixed(&mut self) -> Parse<ExprId> {
        let kind = self.token.kind;
        if !matches!(
            kind,
            PlusPlus | MinusMinus | Amp | Star | Plus | Minus | Tilde | Bang | AmpAmp
        ) {
            return Err(self.expected("an expression"));
        }
        let at = self.advance();
        if kind == AmpAmp {
            return self
                .name("a label")
                .map(|(name, at)| self.sema.label_address(name, at));
        }
        let operand = self.nested(Self::operand)?;
        Ok(match kind {
            PlusPlus => self.sema.step(StepOp::PreIncrement, operand, at),
            MinusMinus => self.sema.step(StepOp::PreDecrement, operand, at),
            Amp => self.sema.address_of(operand, at),
            Star => self.sema.deref(operand, at),
            Plus => self.sema.plus(operand, at),
            Minus => self.sema.unary(UnaryOp::Negate, operand, at),
            Tilde => self.sema.unary(UnaryOp::Complement, operand, at),
            _ => self.sema.unary(UnaryOp::Not, operand, at),
        })
    }

    fn keyword_operand(&mut self) -> Parse<ExprId> {
        match self.keyword {
            Keyword::Sizeof | Keyword::Alignof => self.nested(Self::measurement),
            Keyword::Extension => self.extension(Self::operand),
            Keyword::Real | Keyword::Imaginary => {
                let (imaginary, at) = (self.keyword == Keyword::Imaginary, self.advance());
                self.nested(Self::operand)
                    .map(|operand| self.sema.complex_part(imaginary, operand, at))
            }
            _ => self
                .keyword_primary()
                .and_then(|primary| self.postfixes(primary)),
        }
    }

    /// ('sizeof' | '_Alignof') (operand | '(' type-name ')')
    fn measurement(&mut self) -> Parse<ExprId> {
        let (is_size, at, first_bound) = (
            self.keyword == Keyword::Sizeof,
            self.advance(),
            self.sema.pending_bounds.len(),
        );
        let operand = if self.is(LeftParen) && self.type_follows() {
            let ty = self.parenthesized(Self::type_name)?;
            if !self.is(LeftBrace) {
                let result = if is_size {
                    self.sema.size_of_type(ty, at)
                } else {
                    self.sema.align_of_type(ty, at)
                };
                if !matches!(self.sema.unit[result].kind, ExprKind::SizeOfVla(_)) {
                    self.sema.pending_bounds.truncate(first_bound);
                }
                return Ok(self.sema.after_bounds(first_bound, result));
            }
            self.unless_dead(true, |parser| parser.compound_literal(ty, first_bound, at))?
        } else {
            self.unless_dead(true, Self::operand)?
        };
        Ok(if is_size {
            self.sema.size_of_expr(operand, at)
        } else {
            self.sema.align_of_expr(operand, at)
        })
    }

    /// A cast, a compound literal, a statement expression or a group.
    fn parentheses(&mut self) -> Parse<ExprId> {
        let open = self.advance();
        if self.starts_type(self.token) {
            let first_bound = self.sema.pending_bounds.len();
            let ty = self.type_name()?;
            self.close(RightParen, open)?;
            if self.is(LeftBrace) {
                return self.compound_literal(ty, first_bound, open);
            }
            let operand = self.operand()?;
            let cast = self.sema.cast(ty, operand, open);
            return Ok(self.sema.after_bounds(first_bound, cast));
        }
        let inner = if self.is(LeftBrace) {
            self.statement_expression(open)?
        } else {
            self.expression()?
        };
        self.close(RightParen, open)?;
        self.sema.note_parentheses(inner);
        self.postfixes(inner)
    }

    /// The braces of a compound literal, and the postfix operators after them.
    fn compound_literal(&mut self, ty: Type, first_bound: usize, at: Loc) -> Parse<ExprId> {
        self.sema.feature(Standard::C99, at, "compound literals");
        let ty = self.sema.literal_type(ty, at);
        let (initial, ty) = self.initializer(ty, self.sema.body.global.is_none(), false, None)?;
        let literal = self.sema.compound_literal(initial, ty, at);
        let literal = self.sema.after_bounds(first_bound, literal);
        self.postfixes(literal)
    }

    #[inline]
    pub(super) fn postfixes(&mut self, operand: ExprId) -> Parse<ExprId> {
        match self.token.kind {
            LeftBracket | LeftParen | Dot | Arrow | PlusPlus | MinusMinus => {
                self.postfix_chain(operand)
            }
            _ => Ok(operand),
        }
    }

    /// postfix: '[' expression ']' | '(' arguments ')' | ('.' | '->') name | '++' | '--'
    fn postfix_chain(&mut self, mut operand: ExprId) -> Parse<ExprId> {
        let nesting = self.depths.nesting;
        while let kind @ (LeftBracket | LeftParen | Dot | Arrow | PlusPlus | MinusMinus) =
            self.token.kind
        {
            self.descend()?;
            let at = self.advance();
            operand = match kind {
                LeftBracket => {
                    let subscript = self.expression()?;
                    self.close(RightBracket, at)?;
                    self.sema.index(operand, subscript, at)
                }
                LeftParen => {
                    let mut arguments = self.argument_list()?;
                    self.close(RightParen, at)?;
                    self.sema
                        .call(operand, &mut arguments, self.sema.at(operand))
                }
                Dot | Arrow => {
                    let (name, name_at) = self.name("the name of a member")?;
                    self.sema.member(operand, kind == Arrow, name, at, name_at)
                }
                PlusPlus => self.sema.step(StepOp::PostIncrement, operand, at),
                _ => self.sema.step(StepOp::PostDecrement, operand, at),
            };
        }
        self.depths.nesting = nesting;
        Ok(operand)
    }

    /// The arguments of a call, up to its `)`.
    #[inline]
    pub(super) fn argument_list(&mut self) -> Parse<Arguments> {
        let mut arguments = Arguments::new();
        let mut more = !self.is(RightParen);
        while more {
            arguments.push(self.assignment()?);
            more = self.eat(Comma);
        }
        if matches!(self.token.kind, Identifier | Number | String | Char) && !self.starts_line() {
            return Err(self.expected("',' or ')'"));
        }
        Ok(arguments)
    }
}
