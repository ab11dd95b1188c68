//! Attribute grammars: equations beside the rules, their classification, and their evaluation on a tree.
//!
//! An attribute is synthesized if the rules define it for their left sides, and inherited if for a symbol on the right.
//! A `print` is an equation without a target.

mod check;
mod circularity;
mod during_parse;
mod evaluate;
mod instances;
mod operations;
mod plan;
mod syntax;
mod value;

pub use circularity::Circularity;
pub use during_parse::Actions;
pub use evaluate::{Evaluator, Strategy};
pub use instances::{Evaluation, Instance};
pub(crate) use syntax::{Statement, read_block, starts_block};
pub use value::Value;

use crate::{Grammar, RuleId, Sym};
use index_vec::IndexVec;
use limpide_source::Loc;

/// What the reader found beside one rule.
pub(crate) struct Annotation {
    /// Its symbols as written, the left side first.
    pub labels: Vec<String>,
    pub statements: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: String,
    pub is_inherited: bool,
}

/// An attribute of one symbol of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Occurrence {
    /// 0 for the left side, and from 1 on the right.
    pub place: usize,
    /// An index into the symbol's attributes.
    pub attribute: usize,
}

pub struct Equation {
    pub target: Option<Occurrence>,
    /// What the expression reads, by the numbers that it uses for them.
    pub reads: Vec<Occurrence>,
    /// A walk from left to right runs it when it is through this many children.
    pub position: usize,
    pub text: String,
    pub at: Loc,
    expression: syntax::AttributeExpression,
    /// The prefix of each call of `fresh`.
    fresh: Vec<String>,
}

pub struct Attributes {
    /// A terminal has `text` and `val`.
    pub of: IndexVec<Sym, Vec<Attribute>>,
    /// Each rule's, by position, and then so that each comes after those of its position that it reads.
    pub equations: IndexVec<RuleId, Vec<Equation>>,
    labels: IndexVec<RuleId, Vec<String>>,
}

/// Why the attributes are not in some class.
pub struct ClassViolation {
    pub reason: String,
    pub at: Loc,
}

fn symbol_at(grammar: &Grammar, rule: RuleId, place: usize) -> Sym {
    if place == 0 {
        grammar.rules[rule].left
    } else {
        grammar.rules[rule].right[place - 1]
    }
}

impl Attributes {
    fn attribute(&self, grammar: &Grammar, rule: RuleId, occurrence: Occurrence) -> &Attribute {
        &self.of[symbol_at(grammar, rule, occurrence.place)][occurrence.attribute]
    }

    /// `E1.val`.
    pub fn occurrence_text(
        &self,
        grammar: &Grammar,
        rule: RuleId,
        occurrence: Occurrence,
    ) -> String {
        format!(
            "{}.{}",
            self.labels[rule][occurrence.place],
            self.attribute(grammar, rule, occurrence).name
        )
    }

    /// None if all can be done at the reductions of a bottom-up parser.
    pub fn not_s_attributed(&self, grammar: &Grammar) -> Option<ClassViolation> {
        let early = self
            .equations
            .iter_enumerated()
            .find_map(|(rule, equations)| {
                let equation = equations
                    .iter()
                    .find(|it| it.position < grammar.rules[rule].right.len())?;
                let reason = match equation.target {
                    Some(target) => format!(
                        "{} is inherited",
                        self.occurrence_text(grammar, rule, target)
                    ),
                    None => format!("{} stands in the middle of its rule", equation.text),
                };
                Some(ClassViolation {
                    reason,
                    at: equation.at,
                })
            });
        early.or_else(|| self.not_l_attributed(grammar))
    }

    /// None if one walk from left to right can evaluate all.
    pub fn not_l_attributed(&self, grammar: &Grammar) -> Option<ClassViolation> {
        self.equations
            .iter_enumerated()
            .find_map(|(rule, equations)| {
                equations.iter().enumerate().find_map(|(index, equation)| {
                    let is_known = |read: Occurrence| {
                        let is_given =
                            self.attribute(grammar, rule, read).is_inherited == (read.place == 0);
                        let is_defined =
                            equations[..index].iter().any(|it| it.target == Some(read));
                        if is_given {
                            read.place <= equation.position
                        } else {
                            is_defined
                        }
                    };
                    let read = self.occurrence_text(
                        grammar,
                        rule,
                        *equation.reads.iter().find(|&&it| !is_known(it))?,
                    );
                    let reason = format!(
                        "'{}' needs {read}, which is not known yet from the left",
                        equation.text
                    );
                    Some(ClassViolation {
                        reason,
                        at: equation.at,
                    })
                })
            })
    }
}
