//! What expressions mean.

use super::Value;
use super::syntax::AttributeExpression;
use crate::limits::{Budget, Limit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Join,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    /// `a ?? b` is b while a has no value yet: the first value of an iteration.
    Otherwise,
}

/// With their numbers of arguments.
pub(super) const FUNCTIONS: [(&str, usize); 11] = [
    ("num", 1),
    ("str", 1),
    ("len", 1),
    ("floor", 1),
    ("min", 2),
    ("max", 2),
    ("get", 2),
    ("contains", 2),
    ("union", 2),
    ("join", 2),
    ("lookup", 3),
];

pub(super) enum EvaluationFault {
    /// An attribute that is read has no value yet.
    Missing,
    Invalid(String),
}

impl From<Limit> for EvaluationFault {
    fn from(limit: Limit) -> EvaluationFault {
        EvaluationFault::Invalid(limit.to_string())
    }
}

pub(super) struct EquationInputs<'a> {
    pub reads: &'a [Option<Value>],
    pub fresh: &'a [Value],
    pub budget: &'a mut Budget,
}

impl EquationInputs<'_> {
    pub fn evaluate(&mut self, expression: &AttributeExpression) -> Result<Value, EvaluationFault> {
        self.budget.spend(1)?;
        Ok(match expression {
            AttributeExpression::Constant(value) => value.clone(),
            AttributeExpression::Read(index) => {
                self.reads[*index].clone().ok_or(EvaluationFault::Missing)?
            }
            AttributeExpression::Fresh(index) => self.fresh[*index].clone(),
            AttributeExpression::Not(operand) => Value::Truth(!self.test(operand)?),
            AttributeExpression::If(parts) => self
                .test(&parts[0])
                .and_then(|it| self.evaluate(&parts[if it { 1 } else { 2 }]))?,
            AttributeExpression::Binary(Operator::Or, sides) => {
                Value::Truth(self.test(&sides[0])? || self.test(&sides[1])?)
            }
            AttributeExpression::Binary(Operator::And, sides) => {
                Value::Truth(self.test(&sides[0])? && self.test(&sides[1])?)
            }
            AttributeExpression::Binary(Operator::Otherwise, sides) => {
                match self.evaluate(&sides[0]) {
                    Err(EvaluationFault::Missing) => self.evaluate(&sides[1])?,
                    other => other?,
                }
            }
            AttributeExpression::Binary(operator, sides) => {
                let left = self.evaluate(&sides[0])?;
                let right = self.evaluate(&sides[1])?;
                self.budget.spend((left.size() + right.size()) / 16)?;
                apply(*operator, &left, &right)?
            }
            AttributeExpression::List(parts) => Value::compound("", self.all(parts)?)?,
            AttributeExpression::Call(name, parts) if name.starts_with(char::is_uppercase) => {
                Value::compound(name, self.all(parts)?)?
            }
            AttributeExpression::Call(name, parts) => self
                .all(parts)
                .and_then(|arguments| self.call(name, &arguments))?,
        })
    }

    fn all(&mut self, expressions: &[AttributeExpression]) -> Result<Vec<Value>, EvaluationFault> {
        expressions
            .iter()
            .map(|expression| self.evaluate(expression))
            .collect()
    }

    fn test(&mut self, expression: &AttributeExpression) -> Result<bool, EvaluationFault> {
        match self.evaluate(expression)? {
            Value::Truth(truth) => Ok(truth),
            other => Err(EvaluationFault::Invalid(format!(
                "a condition is {}, not true or false",
                other.kind()
            ))),
        }
    }

    fn call(&mut self, name: &str, arguments: &[Value]) -> Result<Value, EvaluationFault> {
        use Value::*;
        self.budget
            .spend(arguments.iter().map(Value::size).sum::<usize>() / 16)?;
        Ok(match (name, arguments) {
            ("num", [Text(text)]) => number_in(text)
                .ok_or_else(|| EvaluationFault::Invalid(format!("{text:?} is not a number")))?,
            ("str", [value]) => Value::text(value.plain())?,
            ("len", [Text(text)]) => Number(text.chars().count() as f64),
            ("len", [List(it) | Tree(it)]) => Number(it.parts.len() as f64),
            ("floor", [Number(number)]) => Number(number.floor()),
            ("min", [Number(left), Number(right)]) => Number(left.min(*right)),
            ("max", [Number(left), Number(right)]) => Number(left.max(*right)),
            ("get", [List(it) | Tree(it), Number(index)]) => {
                let part = it
                    .parts
                    .get(*index as usize)
                    .filter(|_| *index >= 0.0 && index.fract() == 0.0);
                part.cloned().ok_or_else(|| {
                    EvaluationFault::Invalid(format!(
                        "{index} is no index among {} parts",
                        it.parts.len()
                    ))
                })?
            }
            ("contains", [List(list), value]) => Truth(list.parts.contains(value)),
            ("union", [List(left), List(right)]) => {
                self.budget
                    .spend(arguments[0].size() + arguments[1].size())?;
                let mut parts = [&left.parts[..], &right.parts].concat();
                parts.sort_by_cached_key(Value::to_string);
                parts.dedup();
                Value::compound("", parts)?
            }
            ("join", [List(list), Text(separator)]) => {
                self.budget.spend(list.parts.len() * separator.len())?;
                Value::text(
                    list.parts
                        .iter()
                        .map(Value::plain)
                        .collect::<Vec<_>>()
                        .join(separator),
                )?
            }
            ("lookup", [List(pairs), key, default]) => {
                let found = pairs.parts.iter().rev().find_map(|pair| match pair {
                    List(pair) if pair.parts.first() == Some(key) => pair.parts.get(1),
                    _ => None,
                });
                found.unwrap_or(default).clone()
            }
            _ => {
                let kinds: Vec<_> = arguments.iter().map(Value::kind).collect();
                return Err(EvaluationFault::Invalid(format!(
                    "{name} cannot take {}",
                    kinds.join(" and ")
                )));
            }
        })
    }
}

pub(super) fn number_in(text: &str) -> Option<Value> {
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .map(Value::Number)
}

fn apply(operator: Operator, left: &Value, right: &Value) -> Result<Value, EvaluationFault> {
    use {Operator::*, Value::*};
    let number = |result: f64| match result.is_finite() {
        true => Ok(Number(result)),
        false if *right == Number(0.0) => Err(EvaluationFault::Invalid("division by zero".into())),
        false => Err(EvaluationFault::Invalid(
            "the result is not a finite number".into(),
        )),
    };
    let order = match (left, right) {
        (Number(left), Number(right)) => left.partial_cmp(right),
        (Text(left), Text(right)) => Some(left.cmp(right)),
        _ => None,
    };
    match (operator, left, right, order) {
        (Equal | Unequal, ..) => Ok(Truth((left == right) == (operator == Equal))),
        (Less | AtLeast, .., Some(order)) => Ok(Truth(order.is_lt() == (operator == Less))),
        (Greater | AtMost, .., Some(order)) => Ok(Truth(order.is_gt() == (operator == Greater))),
        (Join, List(left), List(right), _) => Ok(Value::compound(
            "",
            [&left.parts[..], &right.parts].concat(),
        )?),
        (Join, Text(_), ..) | (Join, _, Text(_), _) => {
            Ok(Value::text(left.plain() + &right.plain())?)
        }
        (Add, Number(left), Number(right), _) => number(left + right),
        (Subtract, Number(left), Number(right), _) => number(left - right),
        (Multiply, Number(left), Number(right), _) => number(left * right),
        (Divide, Number(left), Number(right), _) => number(left / right),
        (Remainder, Number(left), Number(right), _) => number(left % right),
        (Power, Number(left), Number(right), _) => number(left.powf(*right)),
        _ => {
            let hint = if operator == Add {
                "; strings and lists are joined by ++"
            } else {
                ""
            };
            Err(EvaluationFault::Invalid(format!(
                "the operator cannot take {} and {}{hint}",
                left.kind(),
                right.kind()
            )))
        }
    }
}
