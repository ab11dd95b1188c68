//! The values of attributes. Parts are shared, so each value knows the size and depth that it has when written out.

use crate::limits::{Limit, VALUE_DEPTH, VALUE_SIZE};
use std::fmt;
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    Truth(bool),
    Text(Rc<str>),
    List(Rc<Compound>),
    Tree(Rc<Compound>),
}

#[derive(Debug, PartialEq)]
pub struct Compound {
    /// Empty for a list.
    pub constructor: String,
    pub parts: Vec<Value>,
    size: usize,
    depth: usize,
}

impl Value {
    /// A list if there is no constructor.
    pub(super) fn compound(constructor: &str, parts: Vec<Value>) -> Result<Value, Limit> {
        let depth = |part: &Value| {
            if let Value::List(it) | Value::Tree(it) = part {
                it.depth
            } else {
                0
            }
        };
        let size = 1 + parts.iter().map(Value::size).sum::<usize>();
        let depth = 1 + parts.iter().map(depth).max().unwrap_or(0);
        VALUE_SIZE.check(size).and(VALUE_DEPTH.check(depth))?;
        let compound = Rc::new(Compound {
            constructor: constructor.into(),
            parts,
            size,
            depth,
        });
        Ok(if constructor.is_empty() {
            Value::List(compound)
        } else {
            Value::Tree(compound)
        })
    }

    pub(super) fn text(text: String) -> Result<Value, Limit> {
        VALUE_SIZE
            .check(text.len())
            .map(|()| Value::Text(text.into()))
    }

    pub(super) fn size(&self) -> usize {
        match self {
            Value::Number(_) | Value::Truth(_) => 1,
            Value::Text(text) => 1 + text.len(),
            Value::List(compound) | Value::Tree(compound) => compound.size,
        }
    }

    pub(super) fn kind(&self) -> &'static str {
        match self {
            Value::Number(_) => "a number",
            Value::Truth(_) => "a truth value",
            Value::Text(_) => "a string",
            Value::List(_) => "a list",
            Value::Tree(_) => "a tree",
        }
    }

    /// As displayed, but a string without its quotes.
    pub fn plain(&self) -> String {
        if let Value::Text(text) = self {
            text.to_string()
        } else {
            self.to_string()
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (compound, open, close) = match self {
            Value::Number(number) => return write!(out, "{}", number + 0.0),
            Value::Truth(truth) => return write!(out, "{truth}"),
            Value::Text(text) => return write!(out, "{text:?}"),
            Value::Tree(tree) if tree.parts.is_empty() => (tree, "", ""),
            Value::Tree(tree) => (tree, "(", ")"),
            Value::List(list) => (list, "[", "]"),
        };
        write!(out, "{}{open}", compound.constructor)?;
        for (index, part) in compound.parts.iter().enumerate() {
            write!(out, "{}{part}", if index > 0 { ", " } else { "" })?;
        }
        out.write_str(close)
    }
}
