//! Expressions, by precedence climbing (Richards and Whitby-Strevens, "BCPL: the language and its compiler", 1979).
//!
//! C's ten levels of binary operators share one function, `binary`, which takes the operators that bind tighter than a
//! given level:
//!
//! ```text
//!     a - b * c + d       binary(a, 0)    takes `-`, reads b, and sees that `*` binds tighter than `-`
//!                           binary(b, 9)  takes `*`, reads c, stops at `+`          b * c
//!                         binary(a, 0)    builds a - (b * c), takes `+`, reads d    (a - (b * c)) + d
//! ```
//!
//! There is no untyped tree: each operator goes straight to the checker, `sema`, which returns a typed node.

use super::{Keyword, Parse, Parser, SyntaxError};
use crate::check::LiteralStorage;
use crate::constant;
use crate::preprocess::Standard;
use crate::token::TokenKind::{self, *};
use crate::tree::{BinaryOp, ExprId, ExprKind, LogicalOp, StepOp, UnaryOp};
use crate::types::Type;
use limpide_source::Loc;
use smallvec::SmallVec;

pub(super) type ArgumentExprs = SmallVec<[ExprId; 8]>;

/// The most nodes of expressions in one unit.
const MAX_EXPRESSIONS: usize = 1 << 25;

/// An operator between two operands.
#[derive(Clone, Copy)]
enum Infix {
    /// Both operands are evaluated.
    Strict(BinaryOp),
    ShortCircuit(LogicalOp),
}

/// How tightly a token binds as a binary operator; 0 if it is none.
#[inline]
fn precedence(kind: TokenKind) -> u8 {
    match kind {
        PipePipe => 1,
        AmpAmp => 2,
        Pipe => 3,
        Caret => 4,
        Amp => 5,
        EqualEqual | BangEqual => 6,
        Less | LessEqual | Greater | GreaterEqual => 7,
        ShiftLeft | ShiftRight => 8,
        Plus | Minus => 9,
        Star | Slash | Percent => 10,
        _ => 0,
    }
}

#[inline]
fn infix_operator(kind: TokenKind) -> Infix {
    use BinaryOp::*;
    Infix::Strict(match kind {
        PipePipe => return Infix::ShortCircuit(LogicalOp::Or),
        AmpAmp => return Infix::ShortCircuit(LogicalOp::And),
        Pipe => BitOr,
        Caret => BitXor,
        Amp => BitAnd,
        EqualEqual => Eq,
        BangEqual => Ne,
        Less => Lt,
        LessEqual => Le,
        Greater => Gt,
        GreaterEqual => Ge,
        ShiftLeft => Shl,
        ShiftRight => Shr,
        Plus => Add,
        Minus => Sub,
        Star => Mul,
        Slash => Div,
        Percent => Rem,
        _ => unreachable!("{kind:?} has no precedence"),
    })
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
            self.sema.lint_dropped_value(left);
            let right = self.assignment()?;
            left = self.sema.comma(left, right, at);
        }
        Ok(left)
    }

    /// Takes an operator that may chain without limit, as long as the tree has room.
    #[inline]
    fn operator(&mut self) -> Parse<Loc> {
        if self.sema.unit.exprs.len() > MAX_EXPRESSIONS {
            return Err(self.too_many_expressions());
        }
        Ok(self.advance())
    }

    #[cold]
    fn too_many_expressions(&mut self) -> SyntaxError {
        let message = format!("the unit has more than the limit of {MAX_EXPRESSIONS} expressions");
        self.sema.fatal(self.token.at, message);
        SyntaxError
    }

    /// assignment: conditional (assignment-operator assignment)?
    #[inline(always)]
    pub(super) fn assignment(&mut self) -> Parse<ExprId> {
        let first = self.operand()?;
        // Most expressions are one operand.
        if matches!(
            self.token.kind,
            RightParen | RightBracket | Comma | Semicolon
        ) {
            return Ok(first);
        }
        self.assignment_after(first)
    }

    /// The rest of an assignment, whose `first` operand has been read.
    fn assignment_after(&mut self, first: ExprId) -> Parse<ExprId> {
        let target = self.conditional_after(first)?;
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
        let first = self.operand()?;
        self.conditional_after(first)
    }

    #[inline(always)]
    fn conditional_after(&mut self, first: ExprId) -> Parse<ExprId> {
        let mut condition = first;
        if precedence(self.token.kind) > 0 {
            condition = self.binary(condition, 0)?;
        }
        if self.is(Question) {
            self.nested(|parser| parser.arms(condition))
        } else {
            Ok(condition)
        }
    }

    /// '?' expression? ':' conditional
    #[inline(never)]
    fn arms(&mut self, condition: ExprId) -> Parse<ExprId> {
        let at = self.advance();
        let truth = constant::truth(&self.sema.unit, condition);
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
        // The constant truth of the operand that starts the current chain of `&&` and `||`, if it has one.
        let mut known = None;
        loop {
            let level = precedence(self.token.kind);
            if level <= outer {
                return Ok(left);
            }
            let infix = infix_operator(self.token.kind);
            let at = self.operator()?;
            left = match infix {
                Infix::Strict(op) => {
                    let right = self.right_operand(level)?;
                    self.sema.binary(op, left, right, at)
                }
                Infix::ShortCircuit(op) => {
                    let continues_chain = matches!(
                        self.sema.unit[left].kind,
                        ExprKind::And(..) | ExprKind::Or(..)
                    );
                    if !continues_chain {
                        known = constant::truth(&self.sema.unit, left);
                    }
                    let is_skipped = known == Some(op.deciding_truth());
                    let right =
                        self.unless_dead(is_skipped, |parser| parser.right_operand(level))?;
                    self.sema.logical(op, left, right, at)
                }
            };
        }
    }

    /// What follows an operator of this level: an operand, with the operators that bind it tighter.
    #[inline]
    fn right_operand(&mut self, level: u8) -> Parse<ExprId> {
        let operand = self.operand()?;
        if precedence(self.token.kind) > level {
            self.binary(operand, level)
        } else {
            Ok(operand)
        }
    }

    /// operand: prefix-operator operand | '(' type-name ')' operand | primary postfix*
    pub(super) fn operand(&mut self) -> Parse<ExprId> {
        // The cases are kept out of line, so that each saves only the registers that it needs.
        match self.token.kind {
            Identifier if self.keyword == Keyword::None => self.named_operand(),
            Identifier => self.keyword_operand(),
            Number => self.numeric_operand(),
            LeftParen => self.parenthesized_operand(),
            String | Char => self.quoted_operand(),
            _ => self.prefixed(),
        }
    }

    #[inline(never)]
    fn named_operand(&mut self) -> Parse<ExprId> {
        let name = self.identifier()?;
        self.postfixes(name)
    }

    #[inline(never)]
    fn numeric_operand(&mut self) -> Parse<ExprId> {
        let number = self.sema.number(self.token);
        self.advance();
        self.postfixes(number)
    }

    #[inline(never)]
    fn parenthesized_operand(&mut self) -> Parse<ExprId> {
        self.nested(Self::parentheses)
    }

    #[inline(never)]
    fn quoted_operand(&mut self) -> Parse<ExprId> {
        let literal = if self.is(String) {
            self.string()?
        } else {
            let character = self.sema.character(self.token);
            self.advance();
            character
        };
        self.postfixes(literal)
    }

    #[inline(never)]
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
            let (name, name_at) = self.name("a label")?;
            return Ok(self.sema.label_address(name, name_at));
        }
        let operand = self.nested(Self::operand)?;
        Ok(match kind {
            PlusPlus => self.sema.step(StepOp::PreIncrement, operand, at),
            MinusMinus => self.sema.step(StepOp::PreDecrement, operand, at),
            Amp => self.sema.written_address_of(operand, at),
            Star => self.sema.deref(operand, at),
            Plus => self.sema.plus(operand, at),
            Minus => self.sema.unary(UnaryOp::Negate, operand, at),
            Tilde => self.sema.unary(UnaryOp::Complement, operand, at),
            Bang => self.sema.unary(UnaryOp::Not, operand, at),
            _ => unreachable!("{kind:?} is no prefix operator"),
        })
    }

    #[inline(never)]
    fn keyword_operand(&mut self) -> Parse<ExprId> {
        match self.keyword {
            Keyword::Sizeof | Keyword::Alignof => self.nested(Self::measurement),
            Keyword::Extension => self.extension(Self::operand),
            Keyword::Real | Keyword::Imaginary => {
                let imaginary = self.keyword == Keyword::Imaginary;
                let at = self.advance();
                let operand = self.nested(Self::operand)?;
                Ok(self.sema.complex_part(imaginary, operand, at))
            }
            _ => {
                let primary = self.keyword_primary()?;
                self.postfixes(primary)
            }
        }
    }

    /// ('sizeof' | '_Alignof') (operand | '(' type-name ')')
    fn measurement(&mut self) -> Parse<ExprId> {
        let is_size = self.keyword == Keyword::Sizeof;
        let word = self.token.text;
        let at = self.advance();
        let first_bound = self.sema.pending_bounds.len();
        let operand = if self.is(LeftParen) && self.type_follows() {
            let (ty, storage) = self.parenthesized(Self::cast_type_name)?;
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
            self.unless_dead(true, |parser| {
                parser.compound_literal(ty, storage, first_bound, at)
            })?
        } else {
            self.unless_dead(true, Self::operand)?
        };
        Ok(if is_size {
            self.sema.size_of_expr(operand, at)
        } else {
            if !self.sema.pp.names.bytes(word).starts_with(b"__") {
                self.sema.extension(at, "'_Alignof' of an expression");
            }
            self.sema.align_of_expr(operand, at)
        })
    }

    /// A cast, a compound literal, a statement expression or a group.
    fn parentheses(&mut self) -> Parse<ExprId> {
        let open = self.advance();
        if self.starts_type(self.token) {
            let first_bound = self.sema.pending_bounds.len();
            let (ty, storage) = self.cast_type_name()?;
            self.close(RightParen, open)?;
            if self.is(LeftBrace) {
                return self.compound_literal(ty, storage, first_bound, open);
            }
            let operand = self.operand()?;
            let cast = self.sema.cast(ty, operand, open);
            self.sema.lint_cast(cast);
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
    #[inline(never)]
    fn compound_literal(
        &mut self,
        ty: Type,
        storage: LiteralStorage,
        first_bound: usize,
        at: Loc,
    ) -> Parse<ExprId> {
        self.sema.feature(Standard::C99, at, "compound literals");
        let ty = self.sema.literal_type(ty, storage, at);
        let is_static = self.sema.is_static_literal(storage);
        let (initial, ty) = self.initializer(ty, is_static, storage.is_constexpr(), None)?;
        let literal = self.sema.compound_literal(initial, ty, storage, at);
        let literal = self.sema.after_bounds(first_bound, literal);
        self.postfixes(literal)
    }

    #[inline(always)]
    pub(super) fn postfixes(&mut self, operand: ExprId) -> Parse<ExprId> {
        match self.token.kind {
            LeftBracket | LeftParen | Dot | Arrow | PlusPlus | MinusMinus => {
                self.postfix_chain(operand)
            }
            _ => Ok(operand),
        }
    }

    /// postfix: '[' expression ']' | '(' arguments ')' | ('.' | '->') name | '++' | '--'
    #[inline(never)]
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
                MinusMinus => self.sema.step(StepOp::PostDecrement, operand, at),
                _ => unreachable!("{kind:?} is no postfix operator"),
            };
        }
        self.depths.nesting = nesting;
        Ok(operand)
    }

    /// The arguments of a call, up to its `)`.
    #[inline]
    pub(super) fn argument_list(&mut self) -> Parse<ArgumentExprs> {
        let mut arguments = ArgumentExprs::new();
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
