//! From statements to equations: finds what each reference means, and checks that every rule defines exactly the
//! synthesized attributes of its left side and the inherited ones on its right.

use super::syntax::{AttributeReference, Statement};
use super::{Annotation, Attribute, Attributes, Equation, Occurrence, symbol_at};
use crate::digraph::postorder;
use crate::{Grammar, Outcome, RuleId, error};
use index_vec::{IndexVec, index_vec};
use limpide_source::{Diagnostic, Stage};

fn invalid(reference: &AttributeReference, cause: &str) -> Box<Diagnostic> {
    error(
        Stage::Semantic,
        reference.at,
        format!("{}.{} {cause}", reference.label, reference.attribute),
    )
}

impl Attributes {
    /// There is an annotation for each of the user's rules.
    pub(crate) fn new(grammar: &Grammar, annotations: Vec<Annotation>) -> Outcome<Attributes> {
        let (mut labels, mut blocks): (IndexVec<_, _>, IndexVec<RuleId, _>) =
            (index_vec![vec![]], index_vec![vec![]]);
        for annotation in annotations {
            labels.push(annotation.labels);
            blocks.push(annotation.statements);
        }
        let mut this = Attributes {
            of: index_vec![vec![]; grammar.symbols.len()],
            equations: IndexVec::new(),
            labels,
        };
        for terminal in grammar.terminals() {
            this.of[terminal].extend(["text", "val"].map(|name| Attribute {
                name: name.into(),
                is_inherited: false,
            }));
        }
        for (rule, statements) in blocks.iter_enumerated() {
            for target in statements
                .iter()
                .filter_map(|statement| statement.target.as_ref())
            {
                this.declare(grammar, rule, target)?;
            }
        }
        if let Some(attribute) = this.of[grammar.start()].iter().find(|it| it.is_inherited) {
            let name = grammar.name(grammar.start());
            let at = grammar.symbols[grammar.start()].at;
            let message = format!(
                "the start symbol inherits {name}.{}, which nothing gives the root",
                attribute.name
            );
            return Err(error(Stage::Semantic, at, message)
                .help("add a rule above it that sets the value")
                .into());
        }
        for (rule, statements) in blocks.into_iter_enumerated() {
            let equations = statements
                .into_iter()
                .map(|it| this.equation(grammar, rule, it))
                .collect::<Outcome<_>>()?;
            this.equations.push(in_running_order(equations));
            this.check_complete(grammar, rule)?;
        }
        Ok(this)
    }

    /// The symbol that is written so, the left side first; or else, for `E2`, the second E on the right.
    fn place(
        &self,
        grammar: &Grammar,
        rule: RuleId,
        reference: &AttributeReference,
    ) -> Outcome<usize> {
        let labels = &self.labels[rule];
        let label = &reference.label;
        let written = |name| {
            (0..labels.len()).filter(move |&place| labels[place].trim_matches(['<', '>']) == name)
        };
        let stem = label.trim_end_matches(|it: char| it.is_ascii_digit());
        let numbered = || match label[stem.len()..].parse().ok()? {
            0 => written(stem.trim_end_matches('_')).find(|&place| place == 0),
            number => written(stem.trim_end_matches('_'))
                .filter(|&place| place > 0)
                .nth(number - 1),
        };
        match written(label).collect::<Vec<_>>()[..] {
            [0, ..] => Ok(0),
            [place] => Ok(place),
            [] => numbered().ok_or_else(|| {
                invalid(
                    reference,
                    &format!("names no symbol of {}", grammar.rule_text(rule)),
                )
            }),
            _ => Err(invalid(reference, "is ambiguous")
                .help(format!("write {label}1, {label}2 and so on"))
                .into()),
        }
    }

    fn declare(
        &mut self,
        grammar: &Grammar,
        rule: RuleId,
        target: &AttributeReference,
    ) -> Outcome<()> {
        let place = self.place(grammar, rule, target)?;
        let symbol = symbol_at(grammar, rule, place);
        let is_inherited = place > 0;
        if grammar.is_terminal(symbol) {
            return Err(invalid(
                target,
                "belongs to a terminal, so no rule can define it",
            ));
        }
        match self.of[symbol]
            .iter()
            .find(|it| it.name == target.attribute)
        {
            None => self.of[symbol].push(Attribute {
                name: target.attribute.clone(),
                is_inherited,
            }),
            Some(known) if known.is_inherited == is_inherited => {}
            Some(_) => {
                let advice = "define it either for left sides only or for right sides only";
                return Err(invalid(target, "is both synthesized and inherited")
                    .help(advice)
                    .into());
            }
        }
        Ok(())
    }

    fn resolve(
        &self,
        grammar: &Grammar,
        rule: RuleId,
        reference: &AttributeReference,
    ) -> Outcome<Occurrence> {
        let place = self.place(grammar, rule, reference)?;
        let symbol = symbol_at(grammar, rule, place);
        let name = match &*reference.attribute {
            "lexeme" if grammar.is_terminal(symbol) => "text",
            "lexval" if grammar.is_terminal(symbol) => "val",
            name => name,
        };
        let attribute = self.of[symbol]
            .iter()
            .position(|it| it.name == name)
            .ok_or_else(|| {
                let known: Vec<_> = self.of[symbol].iter().map(|it| &*it.name).collect();
                let known = if known.is_empty() {
                    "no attribute".into()
                } else {
                    known.join(", ")
                };
                invalid(reference, "is never defined")
                    .help(format!("{} has {known}", grammar.name(symbol)))
            })?;
        Ok(Occurrence { place, attribute })
    }

    fn equation(&self, grammar: &Grammar, rule: RuleId, statement: Statement) -> Outcome<Equation> {
        let Statement {
            target,
            expression,
            reads,
            fresh,
            text,
            at,
            position,
        } = statement;
        let target = target
            .map(|it| self.resolve(grammar, rule, &it))
            .transpose()?;
        let reads = reads
            .iter()
            .map(|it| self.resolve(grammar, rule, it))
            .collect::<Outcome<_>>()?;
        let position = target.map_or(position, |it| {
            it.place
                .checked_sub(1)
                .unwrap_or(grammar.rules[rule].right.len())
        });
        Ok(Equation {
            target,
            reads,
            position,
            text,
            at,
            expression,
            fresh,
        })
    }

    fn check_complete(&self, grammar: &Grammar, rule: RuleId) -> Outcome<()> {
        for place in 0..self.labels[rule].len() {
            for (attribute, declared) in self.of[symbol_at(grammar, rule, place)].iter().enumerate()
            {
                let target = Occurrence { place, attribute };
                let mut definitions = self.equations[rule]
                    .iter()
                    .filter(|it| it.target == Some(target));
                let (at, fault) = match (definitions.next(), definitions.next()) {
                    (_, Some(second)) => (second.at, "has two equations for"),
                    (None, _) if declared.is_inherited == (place > 0) => {
                        (grammar.rules[rule].at, "has no equation for")
                    }
                    _ => continue,
                };
                let text = grammar.rule_text(rule);
                let name = self.occurrence_text(grammar, rule, target);
                return Err(error(
                    Stage::Semantic,
                    at,
                    format!("the rule {text} {fault} {name}"),
                ));
            }
        }
        Ok(())
    }
}

fn in_running_order(mut equations: Vec<Equation>) -> Vec<Equation> {
    equations.sort_by_key(|equation| equation.position);
    let needs = |equation: &Equation| {
        let feeds = |other: &Equation| {
            other
                .target
                .is_some_and(|target| equation.reads.contains(&target))
        };
        (0..equations.len())
            .filter(|&it| equations[it].position == equation.position && feeds(&equations[it]))
            .collect()
    };
    let order = postorder(
        &equations.iter().map(needs).collect::<Vec<_>>(),
        0..equations.len(),
    );
    let mut equations: Vec<_> = equations.into_iter().map(Some).collect();
    order
        .into_iter()
        .filter_map(|index| equations[index].take())
        .collect()
}
