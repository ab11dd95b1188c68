//! The language of attribute rules, and its parser.

use super::Value;
use super::operations::{FUNCTIONS, Operator};
use crate::Outcome;
use crate::cursor::TextCursor;
use crate::typography::{is_prime, plain};
use limpide_source::Loc;

pub(super) enum AttributeExpression {
    Constant(Value),
    /// Indices into the statement's reads, and into its calls of `fresh`.
    Read(usize),
    Fresh(usize),
    Not(Box<AttributeExpression>),
    Binary(Operator, Box<[AttributeExpression; 2]>),
    If(Box<[AttributeExpression; 3]>),
    List(Vec<AttributeExpression>),
    /// A function, or with a capital a tree's constructor.
    Call(String, Vec<AttributeExpression>),
}

/// `E1.val`.
pub(crate) struct AttributeReference {
    pub label: String,
    pub attribute: String,
    pub at: Loc,
}

pub(crate) struct Statement {
    /// None for `print`.
    pub(super) target: Option<AttributeReference>,
    pub(super) expression: AttributeExpression,
    pub(super) reads: Vec<AttributeReference>,
    pub(super) fresh: Vec<String>,
    pub(super) text: String,
    pub(super) at: Loc,
    /// How many symbols stand before its block.
    pub position: usize,
}

/// From the loosest to the tightest; a sign comes before any that is its prefix.
const LEVELS: [&[(&str, Operator)]; 7] = {
    use Operator::*;
    [
        &[("or", Or)],
        &[("and", And)],
        &[
            ("==", Equal),
            ("!=", Unequal),
            ("<=", AtMost),
            (">=", AtLeast),
            ("<", Less),
            (">", Greater),
        ],
        &[("++", Join), ("||", Join)],
        &[("+", Add), ("-", Subtract), ("−", Subtract)],
        &[
            ("*", Multiply),
            ("×", Multiply),
            ("/", Divide),
            ("%", Remainder),
        ],
        &[("??", Otherwise)],
    ]
};
const COMPARISON: usize = 2;

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || is_prime(character)
}

/// Whether a `{` opens attribute rules and is no terminal: `NAME.NAME` or `print(` follows it.
pub(crate) fn starts_block(text: &str) -> bool {
    let mut cursor = TextCursor {
        rest: text,
        at: Loc::NONE,
    };
    let is_open = cursor.eat("{") && cursor.skip_space().is_ok();
    is_open && (cursor.eat("print(") || reference(&mut cursor).is_some())
}

/// block → "{" {statement [";"]} "}"
pub(crate) fn read_block(cursor: &mut TextCursor) -> Outcome<Vec<Statement>> {
    let mut parser = EquationParser {
        cursor: *cursor,
        end: *cursor,
        reads: Vec::new(),
        fresh: Vec::new(),
    };
    let mut statements = Vec::new();
    parser.expect("{")?;
    while !parser.cursor.eat("}") {
        statements.push(parser.statement()?);
        parser.eat(";")?;
    }
    *cursor = parser.cursor;
    Ok(statements)
}

fn reference(cursor: &mut TextCursor) -> Option<AttributeReference> {
    let mut after = *cursor;
    let is_name = |it: &&str| it.starts_with(|it: char| it.is_alphabetic() || it == '_');
    let label = plain(Some(after.take_while(is_name_part)).filter(is_name)?);
    let attribute = after
        .eat(".")
        .then(|| after.take_while(is_name_part))
        .filter(is_name)?
        .to_owned();
    Some(AttributeReference {
        label,
        attribute,
        at: std::mem::replace(cursor, after).at,
    })
}

struct EquationParser<'a> {
    /// Always at a token.
    cursor: TextCursor<'a>,
    /// Just past the token before.
    end: TextCursor<'a>,
    reads: Vec<AttributeReference>,
    fresh: Vec<String>,
}

impl EquationParser<'_> {
    /// Moves on after a token, and passes on what was made of it.
    fn past<T>(&mut self, token: T) -> Outcome<T> {
        self.end = self.cursor;
        self.cursor.skip_space().map(|()| token)
    }

    fn eat(&mut self, token: &str) -> Outcome<bool> {
        let goes_on = |rest: &str| match token {
            "+" => rest.starts_with('+'),
            _ => {
                token.ends_with(is_name_part)
                    && rest.starts_with(|it| is_name_part(it) || it == '.')
            }
        };
        let is_next = self
            .cursor
            .rest
            .strip_prefix(token)
            .is_some_and(|rest| !goes_on(rest));
        if is_next && self.cursor.eat(token) {
            self.past(true)
        } else {
            Ok(false)
        }
    }

    fn expect(&mut self, token: &str) -> Outcome<()> {
        if self.eat(token)? {
            Ok(())
        } else {
            Err(self.cursor.expected(&format!("'{token}'")))
        }
    }

    /// statement → reference ("=" | ":=") expression | "print" "(" arguments ")"
    fn statement(&mut self) -> Outcome<Statement> {
        let start = self.cursor;
        let target = reference(&mut self.cursor);
        let expression = if target.is_some() {
            self.past(())?;
            self.cursor.eat(":");
            self.expect("=")?;
            self.expression(0)?
        } else if self.eat("print")? {
            self.expect("(")?;
            AttributeExpression::List(self.arguments(")", 0)?)
        } else {
            return Err(self
                .cursor
                .expected("an equation such as 'E.val = 0', print(...) or '}'"));
        };
        let text = self
            .end
            .since(start)
            .lines()
            .map(str::trim)
            .collect::<Vec<_>>()
            .join(" ");
        let reads = std::mem::take(&mut self.reads);
        let fresh = std::mem::take(&mut self.fresh);
        Ok(Statement {
            target,
            expression,
            reads,
            fresh,
            text,
            at: start.at,
            position: 0,
        })
    }

    fn expression(&mut self, depth: usize) -> Outcome<AttributeExpression> {
        self.binary(0, depth + 1)
    }

    /// By precedence climbing. Each operator counts as a level, since it makes the tree that much deeper.
    fn binary(&mut self, least: usize, mut depth: usize) -> Outcome<AttributeExpression> {
        let mut left = self.unary(depth)?;
        'chain: loop {
            for (level, operators) in LEVELS.iter().enumerate().skip(least) {
                for &(sign, operator) in *operators {
                    if self.eat(sign)? {
                        depth += 1;
                        left = AttributeExpression::Binary(
                            operator,
                            Box::new([left, self.binary(level + 1, depth)?]),
                        );
                        continue 'chain;
                    }
                }
            }
            return Ok(left);
        }
    }

    /// unary → "-" unary | "not" comparison | primary ["^" unary]
    fn unary(&mut self, depth: usize) -> Outcome<AttributeExpression> {
        self.cursor.within_depth(depth)?;
        if self.eat("-")? {
            let zero = AttributeExpression::Constant(Value::Number(0.0));
            return Ok(AttributeExpression::Binary(
                Operator::Subtract,
                Box::new([zero, self.unary(depth + 1)?]),
            ));
        }
        if self.eat("not")? {
            return Ok(AttributeExpression::Not(Box::new(
                self.binary(COMPARISON, depth + 1)?,
            )));
        }
        let base = self.primary(depth)?;
        Ok(if self.eat("^")? {
            AttributeExpression::Binary(Operator::Power, Box::new([base, self.unary(depth + 1)?]))
        } else {
            base
        })
    }

    fn primary(&mut self, depth: usize) -> Outcome<AttributeExpression> {
        let start = self.cursor;
        if let Some(read) = reference(&mut self.cursor) {
            self.reads.push(read);
            self.past(AttributeExpression::Read(self.reads.len() - 1))
        } else if self.eat("(")? {
            let inner = self.expression(depth)?;
            self.expect(")").map(|()| inner)
        } else if self.eat("[")? {
            self.arguments("]", depth).map(AttributeExpression::List)
        } else if self.eat("if")? {
            let test = self.expression(depth)?;
            let then = self.expect("then").and_then(|()| self.expression(depth))?;
            let otherwise = self.expect("else").and_then(|()| self.expression(depth))?;
            Ok(AttributeExpression::If(Box::new([test, then, otherwise])))
        } else if start.rest.starts_with(['"', '\'']) {
            let text = self.cursor.take_quoted()?;
            self.past(AttributeExpression::Constant(Value::Text(text.into())))
        } else if start.rest.starts_with(|it: char| it.is_ascii_digit()) {
            let number = self
                .cursor
                .take_while(|it| it.is_alphanumeric() || it == '.')
                .parse();
            self.past(AttributeExpression::Constant(Value::Number(
                number.map_err(|_| start.error("malformed number"))?,
            )))
        } else {
            self.named(depth)
        }
    }

    /// named → "true" | "false" | Constructor ["(" arguments ")"] | function "(" arguments ")"
    fn named(&mut self, depth: usize) -> Outcome<AttributeExpression> {
        let start = self.cursor;
        let name = self.cursor.take_while(is_name_part).to_owned();
        self.past(())?;
        match &*name {
            "" => return Err(start.expected("an expression")),
            "new" if self.cursor.rest.starts_with(char::is_uppercase) => return self.named(depth),
            "true" | "false" => {
                return Ok(AttributeExpression::Constant(Value::Truth(name == "true")));
            }
            _ => {}
        }
        let arguments = if self.eat("(")? {
            self.arguments(")", depth)?
        } else {
            Vec::new()
        };
        if name == "fresh" {
            let [AttributeExpression::Constant(Value::Text(prefix))] = &arguments[..] else {
                return Err(start.advise(
                    "fresh takes one string in quotes",
                    "fresh(\"t\") gives t1, t2 and so on",
                ));
            };
            self.fresh.push(prefix.to_string());
            return Ok(AttributeExpression::Fresh(self.fresh.len() - 1));
        }
        match FUNCTIONS.iter().find(|function| function.0 == name) {
            Some(&(_, count)) if count != arguments.len() => {
                Err(start.error(format!("{name} takes {count} argument(s)")))
            }
            None if !name.starts_with(char::is_uppercase) => {
                let known = FUNCTIONS.map(|function| function.0).join(", ");
                let advice = format!(
                    "a string needs quotes and a constructor a capital; the functions are fresh, {known}"
                );
                Err(start.advise(format!("unknown name '{name}'"), advice))
            }
            _ => Ok(AttributeExpression::Call(name, arguments)),
        }
    }

    fn arguments(&mut self, close: &str, depth: usize) -> Outcome<Vec<AttributeExpression>> {
        let mut arguments = Vec::new();
        while !self.eat(close)? {
            if !arguments.is_empty() && !self.eat(",")? {
                return Err(self.cursor.expected(&format!("',' or '{close}'")));
            }
            arguments.push(self.expression(depth)?);
        }
        Ok(arguments)
    }
}
