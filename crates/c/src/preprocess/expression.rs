//! The expressions of `#if`, evaluated while they are parsed by precedence climbing.

use super::literal::{self, DirectiveNumber};
use super::{Preprocessor, Standard};
use crate::token::{Token, TokenKind};
use limpide_source::{Loc, Sources, Symbol, Warning};

const MAX_DEPTH: u32 = 1000;

const COMMA: u8 = 1;
const CONDITIONAL: u8 = 2;
const UNARY: u8 = 13;

type Result<T> = std::result::Result<T, (Loc, String)>;

struct ConditionEvaluator<'a> {
    preprocessor: &'a mut Preprocessor,
    next: Token,
    depth: u32,
    /// How many tokens have been taken, counting `defined` and its operand as one.
    taken: u32,
    last_defined: Option<Symbol>,
}

impl Preprocessor {
    /// The truth of the rest of the directive, and the name if it is just `!defined NAME`.
    pub(super) fn condition(&mut self) -> (bool, Option<Symbol>) {
        let first = self.expanded();
        let mut evaluator = ConditionEvaluator {
            preprocessor: self,
            next: first,
            depth: 0,
            taken: 0,
            last_defined: None,
        };
        let value = evaluator.whole();
        let negated = evaluator
            .last_defined
            .filter(|_| evaluator.taken == 2 && first.kind == TokenKind::Bang);
        let is_written_out = !Sources::is_from_macro(first.at);
        self.drop_pending();
        match value {
            Ok(value) => (value.bits != 0, negated.filter(|_| is_written_out)),
            Err((at, message)) => {
                self.error(at, message);
                (false, None)
            }
        }
    }

    /// The value of `tokens`, which follow the token at `at`.
    pub(super) fn evaluate(&mut self, tokens: &[Token], at: Loc) -> Option<DirectiveNumber> {
        let depth = self.expander.pending.len();
        self.expander
            .pending
            .push(Token::bare(TokenKind::End, Loc::NONE));
        self.expander.pending.extend(tokens.iter().rev());
        let next = self.expanded();
        let value = ConditionEvaluator {
            preprocessor: self,
            next,
            depth: 0,
            taken: 0,
            last_defined: None,
        }
        .whole();
        while self.unexpanded().kind != TokenKind::End {}
        self.expander.pending.truncate(depth);
        value
            .map_err(|(place, message)| {
                self.error(if place == Loc::NONE { at } else { place }, message)
            })
            .ok()
    }
}

impl ConditionEvaluator<'_> {
    fn take(&mut self) -> Token {
        self.taken += 1;
        std::mem::replace(&mut self.next, self.preprocessor.expanded())
    }

    #[cold]
    fn expected<T>(&self, what: &str) -> Result<T> {
        Err((
            self.next.at,
            format!(
                "expected {what} before {}",
                self.preprocessor.quote(self.next)
            ),
        ))
    }

    fn expect(&mut self, kind: TokenKind) -> Result<Token> {
        if self.next.kind == kind {
            Ok(self.take())
        } else {
            self.expected(&format!("'{}'", kind.spelling()))
        }
    }

    fn whole(&mut self) -> Result<DirectiveNumber> {
        let value = self.binary(COMMA, true)?;
        if self.next.kind == TokenKind::End {
            Ok(value)
        } else {
            self.expected("a binary operator")
        }
    }

    /// An expression whose operators bind at least as tightly as `least`. Unless it `is_live`, its value is unused.
    fn binary(&mut self, least: u8, is_live: bool) -> Result<DirectiveNumber> {
        if self.depth == MAX_DEPTH {
            return Err((
                self.next.at,
                format!("the expression is nested more than {MAX_DEPTH} deep"),
            ));
        }
        self.depth += 1;
        let mut left = self.unary(is_live)?;
        while let level = precedence(self.next.kind)
            && level >= least
        {
            let operator = self.take();
            let is_true = left.bits != 0;
            left = match operator.kind {
                TokenKind::Question => {
                    let then = self.binary(COMMA, is_live && is_true)?;
                    self.expect(TokenKind::Colon)?;
                    let otherwise = self.binary(CONDITIONAL, is_live && !is_true)?;
                    let bits = if is_true { then.bits } else { otherwise.bits };
                    DirectiveNumber {
                        bits,
                        is_unsigned: then.is_unsigned || otherwise.is_unsigned,
                    }
                }
                TokenKind::AmpAmp => {
                    (self.binary(level + 1, is_live && is_true)?.bits != 0 && is_true).into()
                }
                TokenKind::PipePipe => {
                    (self.binary(level + 1, is_live && !is_true)?.bits != 0 || is_true).into()
                }
                kind => {
                    let right = self.binary(level + 1, is_live)?;
                    if is_live && kind == TokenKind::Comma {
                        self.preprocessor.extension(
                            None,
                            operator.at,
                            "a ',' in the condition of a directive",
                        );
                    }
                    if is_live
                        && right.bits == 0
                        && matches!(kind, TokenKind::Slash | TokenKind::Percent)
                    {
                        return Err((
                            operator.at,
                            "division by zero in a preprocessor expression".into(),
                        ));
                    }
                    let (value, overflows) = apply(kind, left, right);
                    if overflows && is_live {
                        let message = "integer overflow in a preprocessor expression";
                        self.preprocessor
                            .warn(Warning::Constraint, operator.at, message);
                    }
                    value
                }
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn unary(&mut self, is_live: bool) -> Result<DirectiveNumber> {
        let token = self.next;
        let preprocessor = &mut *self.preprocessor;
        let value = match token.kind {
            TokenKind::Number => literal::integer(preprocessor.names.bytes(token.text)),
            TokenKind::Char => literal::character(
                preprocessor.names.bytes(token.text),
                &preprocessor.model,
                preprocessor.execution_charset,
            ),
            TokenKind::Identifier if token.text == preprocessor.words.defined => {
                if Sources::is_from_macro(token.at) {
                    let message =
                        "this 'defined' comes from a macro, which compilers treat differently";
                    preprocessor.warn(Warning::ExpansionToDefined, token.at, message);
                }
                let name = preprocessor
                    .defined_operand()
                    .map_err(|(at, message)| (at, message.into()))?;
                self.last_defined = Some(name);
                Ok(preprocessor.test_macro(name).into())
            }
            TokenKind::Identifier => Ok(self.leftover_name(token, is_live)),
            TokenKind::LeftParen => {
                self.take();
                let value = self.binary(COMMA, is_live)?;
                return self.expect(TokenKind::RightParen).map(|_| value);
            }
            TokenKind::Plus | TokenKind::Minus | TokenKind::Tilde | TokenKind::Bang => {
                self.take();
                let value = self.binary(UNARY, is_live)?;
                return Ok(match token.kind {
                    TokenKind::Minus => DirectiveNumber {
                        bits: value.bits.wrapping_neg(),
                        ..value
                    },
                    TokenKind::Tilde => DirectiveNumber {
                        bits: !value.bits,
                        ..value
                    },
                    TokenKind::Bang => (value.bits == 0).into(),
                    _ => value,
                });
            }
            _ => return self.expected("a value"),
        };
        self.take();
        if token.kind == TokenKind::Identifier && self.next.kind == TokenKind::LeftParen {
            return Err((
                token.at,
                format!(
                    "function-like macro {} is not defined",
                    self.preprocessor.quote(token)
                ),
            ));
        }
        value.map_err(|message| (token.at, message.into()))
    }

    /// The value of a name that expansion has left.
    fn leftover_name(&mut self, name: Token, is_live: bool) -> DirectiveNumber {
        let preprocessor = &mut *self.preprocessor;
        let text = preprocessor.names.bytes(name.text);
        if preprocessor.dialect.standard >= Standard::C23 && matches!(text, b"true" | b"false") {
            return (text == b"true").into();
        }
        if is_live && preprocessor.diagnostics.is_enabled(Warning::Undef) {
            let message = format!(
                "{} is not defined, and counts as 0",
                preprocessor.quote(name)
            );
            preprocessor.warn(Warning::Undef, name.at, message);
        }
        DirectiveNumber::default()
    }
}

/// How tightly a binary operator binds; 0 for other tokens.
fn precedence(kind: TokenKind) -> u8 {
    use TokenKind::*;
    match kind {
        Comma => COMMA,
        Question => CONDITIONAL,
        PipePipe => 3,
        AmpAmp => 4,
        Pipe => 5,
        Caret => 6,
        Amp => 7,
        EqualEqual | BangEqual => 8,
        Less | Greater | LessEqual | GreaterEqual => 9,
        ShiftLeft | ShiftRight => 10,
        Plus | Minus => 11,
        Star | Slash | Percent => 12,
        _ => 0,
    }
}

/// The result of an operator that evaluates both operands, and whether it overflows.
fn apply(
    operator: TokenKind,
    left: DirectiveNumber,
    right: DirectiveNumber,
) -> (DirectiveNumber, bool) {
    use TokenKind::*;
    let is_shift = matches!(operator, ShiftLeft | ShiftRight);
    let is_unsigned = left.is_unsigned || right.is_unsigned && !is_shift;
    let widen = |bits: u64, is_unsigned| {
        if is_unsigned {
            i128::from(bits)
        } else {
            i128::from(bits as i64)
        }
    };
    let a = widen(left.bits, is_unsigned);
    let b = widen(
        right.bits,
        if is_shift {
            right.is_unsigned
        } else {
            is_unsigned
        },
    );
    let truth = |truth: bool| (truth.into(), false);
    let exact = match operator {
        Plus => a + b,
        Minus => a - b,
        Star => a.wrapping_mul(b),
        Slash => a.checked_div(b).unwrap_or(0),
        Percent => a.checked_rem(b).unwrap_or(0),
        Amp => a & b,
        Pipe => a | b,
        Caret => a ^ b,
        // A negative count shifts the other way.
        ShiftLeft | ShiftRight if (operator == ShiftLeft) == (b >= 0) => a << b.abs().min(64),
        ShiftLeft | ShiftRight => a >> b.abs().min(64),
        Less => return truth(a < b),
        Greater => return truth(a > b),
        LessEqual => return truth(a <= b),
        GreaterEqual => return truth(a >= b),
        EqualEqual => return truth(a == b),
        BangEqual => return truth(a != b),
        _ => return (right, false),
    };
    (
        DirectiveNumber {
            bits: exact as u64,
            is_unsigned,
        },
        !is_unsigned && i64::try_from(exact).is_err(),
    )
}
