//! The attributes of one tree, and the running of one equation at one node. Every evaluator works through these.
//!
//! Fresh names and printed lines follow a walk from left to right, so the order of evaluation never shows in them.

use super::operations::{EquationInputs, EvaluationFault, number_in};
use super::{Attributes, Equation, Occurrence, Value};
use crate::limits::{Budget, EVALUATION_WORK};
use crate::parse::ParserInput;
use crate::{Grammar, NodeId, Outcome, Tree, error};
use limpide_source::{Diagnostic, Stage};
use rustc_hash::FxHashMap;

/// An attribute of a node, by its index among those of the node's symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Instance {
    pub node: NodeId,
    pub attribute: usize,
}

/// An equation at a node.
pub(super) struct Task<'a> {
    pub node: NodeId,
    pub equation: &'a Equation,
    pub target: Option<Instance>,
    pub reads: Vec<Instance>,
    pub is_done: bool,
    fresh: Vec<Value>,
    printed: Option<String>,
}

pub struct Evaluation<'a> {
    pub(super) grammar: &'a Grammar,
    pub(super) attributes: &'a Attributes,
    input: &'a ParserInput<'a>,
    /// In the order of the walk.
    pub(super) tasks: Vec<Task<'a>>,
    values: FxHashMap<Instance, Value>,
    /// In the order in which they first got a value.
    pub order: Vec<Instance>,
    /// How many passes over the tree a fixed point took.
    pub rounds: Option<usize>,
    counters: FxHashMap<&'a str, usize>,
    pub(super) budget: Budget,
}

impl<'a> Evaluation<'a> {
    pub(super) fn new(
        grammar: &'a Grammar,
        attributes: &'a Attributes,
        input: &'a ParserInput<'a>,
    ) -> Self {
        let (tasks, values, order, counters) = Default::default();
        let budget = EVALUATION_WORK.budget();
        Evaluation {
            grammar,
            attributes,
            input,
            tasks,
            values,
            order,
            rounds: None,
            counters,
            budget,
        }
    }

    /// Adds the tasks of one moment of the walk.
    pub(super) fn add_tasks(&mut self, tree: &Tree, node: NodeId, position: usize) {
        let Some(rule) = tree.nodes[node].rule else {
            return;
        };
        let instance = |Occurrence { place, attribute }| Instance {
            node: place
                .checked_sub(1)
                .map_or(node, |child| tree.nodes[node].children[child]),
            attribute,
        };
        for equation in self.attributes.equations[rule]
            .iter()
            .filter(|it| it.position == position)
        {
            let name = |prefix: &'a String| {
                let counter = self.counters.entry(prefix).or_default();
                *counter += 1;
                Value::Text(format!("{prefix}{counter}").into())
            };
            let fresh = equation.fresh.iter().map(name).collect();
            let target = equation.target.map(instance);
            let reads = equation.reads.iter().copied().map(instance).collect();
            self.tasks.push(Task {
                node,
                equation,
                target,
                reads,
                is_done: false,
                fresh,
                printed: None,
            });
        }
    }

    pub fn value(&self, tree: &Tree, instance: Instance) -> Option<Value> {
        let node = &tree.nodes[instance.node];
        if !self.grammar.is_terminal(node.symbol) {
            return self.values.get(&instance).cloned();
        }
        let text = self.input.lexeme(node.token).text;
        number_in(text)
            .filter(|_| instance.attribute == 1)
            .or(Some(Value::Text(text.into())))
    }

    /// Runs a task unless it needs a value that is missing, and returns whether that changed anything.
    pub(super) fn run(&mut self, tree: &Tree, index: usize) -> Outcome<bool> {
        let reads: Vec<_> = self.tasks[index]
            .reads
            .iter()
            .map(|&read| self.value(tree, read))
            .collect();
        let task = &mut self.tasks[index];
        let mut environment = EquationInputs {
            reads: &reads,
            fresh: &task.fresh,
            budget: &mut self.budget,
        };
        let value = match environment.evaluate(&task.equation.expression) {
            Ok(value) => value,
            Err(EvaluationFault::Missing) => return Ok(false),
            Err(EvaluationFault::Invalid(cause)) => return Err(self.error(tree, index, &cause)),
        };
        task.is_done = true;
        let Some(target) = task.target else {
            let Value::List(arguments) = &value else {
                unreachable!("print has a list of arguments")
            };
            task.printed = Some(
                arguments
                    .parts
                    .iter()
                    .map(Value::plain)
                    .collect::<Vec<_>>()
                    .join(" "),
            );
            return Ok(self.budget.spend(value.size()).map(|()| false)?);
        };
        let old = self.values.insert(target, value.clone());
        if old.is_none() {
            self.order.push(target);
        }
        self.budget.spend(old.as_ref().map_or(0, Value::size))?;
        Ok(old != Some(value))
    }

    pub(super) fn error(&self, tree: &Tree, task: usize, cause: &str) -> Box<Diagnostic> {
        let Task { node, equation, .. } = self.tasks[task];
        let note = format!(
            "for the {} that starts here",
            self.grammar.name(tree.nodes[node].symbol)
        );
        error(Stage::Semantic, equation.at, cause)
            .note(self.input.lexeme(tree.nodes[node].token).at, note)
            .into()
    }

    /// `E.val`.
    pub fn name(&self, tree: &Tree, instance: Instance) -> String {
        let symbol = tree.nodes[instance.node].symbol;
        format!(
            "{}.{}",
            self.grammar.name(symbol),
            self.attributes.of[symbol][instance.attribute].name
        )
    }

    /// The dependency graph: each instance that an equation defines, with the equation and what it reads.
    pub fn dependencies(&self) -> impl Iterator<Item = (Instance, &Equation, &[Instance])> {
        self.tasks
            .iter()
            .filter_map(|task| Some((task.target?, task.equation, &task.reads[..])))
    }

    pub fn printed(&self) -> impl Iterator<Item = &str> {
        self.tasks.iter().filter_map(|task| task.printed.as_deref())
    }
}
