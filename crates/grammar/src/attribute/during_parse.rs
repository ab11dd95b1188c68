//! Equations as the actions of a parser: run as LL expands and matches, or as LR reduces.

use super::{Attributes, Evaluation, Value};
use crate::parse::ParserInput;
use crate::{Grammar, NodeId, Outcome, Tree, error};
use limpide_source::{Diagnostic, Stage};

pub struct Actions<'a> {
    evaluation: Evaluation<'a>,
    failure: Option<Box<Diagnostic>>,
}

impl<'a> Actions<'a> {
    /// A top-down parser needs L-attributed rules, and a bottom-up one S-attributed rules.
    pub fn new(
        grammar: &'a Grammar,
        attributes: &'a Attributes,
        input: &'a ParserInput,
        is_top_down: bool,
    ) -> Outcome<Self> {
        let (call_diagnostic, class, parser) = match is_top_down {
            true => (attributes.not_l_attributed(grammar), "L", "LL"),
            false => (attributes.not_s_attributed(grammar), "S", "LR"),
        };
        if let Some(call_diagnostic) = call_diagnostic {
            let message = format!(
                "an {parser} parser runs only {class}-attributed rules, but {}",
                call_diagnostic.reason
            );
            return Err(error(Stage::Semantic, call_diagnostic.at, message)
                .help("use --evaluator dependency")
                .into());
        }
        Ok(Actions {
            evaluation: Evaluation::new(grammar, attributes, input),
            failure: None,
        })
    }

    /// To be called from [`crate::parse::ParseObserver::reach`]. Tells `ran` the text of each action, and its value.
    pub fn reach(
        &mut self,
        tree: &Tree,
        node: NodeId,
        position: usize,
        ran: &mut dyn FnMut(&str, Option<Value>),
    ) {
        if self.failure.is_some() {
            return;
        }
        let first = self.evaluation.tasks.len();
        let evaluation = &mut self.evaluation;
        evaluation.add_tasks(tree, node, position);
        let outcome = (first..evaluation.tasks.len()).try_for_each(|index| {
            evaluation.run(tree, index)?;
            let task = &evaluation.tasks[index];
            ran(
                &task.equation.text,
                task.target
                    .and_then(|target| evaluation.value(tree, target)),
            );
            Ok(())
        });
        self.failure = outcome.err();
    }

    /// What was computed, and the error that stopped the actions if one did.
    pub fn finish(self) -> (Evaluation<'a>, Option<Box<Diagnostic>>) {
        (self.evaluation, self.failure)
    }
}
