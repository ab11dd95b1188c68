//! Orders of evaluation computed from the rules alone, after Kennedy and Warren.
//!
//! Each non-terminal gets one summary, the union of those of all its subtrees. If no rule has a cycle even then, the
//! grammar is strongly non-circular, and a topological order of each rule's graph is right for every tree.

use super::circularity::{RuleGraph, Summary};
use super::{Attributes, Occurrence};
use crate::digraph::{cycles, postorder};
use crate::limits::{CIRCULARITY_WORK, Limit};
use crate::{Grammar, RuleId, Sym};
use index_vec::{IndexVec, index_vec};

#[derive(Clone, Copy)]
pub(super) enum Instruction {
    /// Run this equation of the rule.
    Run(usize),
    /// Have a child compute one of its synthesized attributes.
    Visit(Occurrence),
}

/// For each rule, a plan for each attribute of its left side, and last a plan for everything.
pub(super) struct Plans(pub IndexVec<RuleId, Vec<Vec<Instruction>>>);

impl Plans {
    /// None unless the grammar is strongly non-circular.
    pub fn new(grammar: &Grammar, attributes: &Attributes) -> Result<Option<Plans>, Limit> {
        let mut merged: IndexVec<Sym, Summary> = index_vec![Summary::new(); grammar.symbols.len()];
        let graph = |merged: &IndexVec<Sym, Summary>, rule: RuleId| {
            RuleGraph::new(
                grammar,
                attributes,
                rule,
                grammar.rules[rule].right.iter().map(|&it| &merged[it]),
            )
        };
        let mut budget = CIRCULARITY_WORK.budget();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (id, rule) in grammar.useful_rules() {
                let graph = graph(&merged, id);
                budget.spend(1 + graph.needs.len())?;
                if !cycles(&graph.needs).is_empty() {
                    return Ok(None);
                }
                for it in graph.summary(attributes, rule.left) {
                    changed |= merged[rule.left].insert(it);
                }
            }
        }
        let plans = grammar.rules.iter_enumerated().map(|(id, rule)| {
            let graph = graph(&merged, id);
            let equations = &attributes.equations[id];
            let own = attributes.of[rule.left].len();
            let instruction = |node: usize| {
                let occurrence = graph.occurrences[node];
                let is_below =
                    occurrence.place > 0 && !grammar.is_terminal(rule.right[occurrence.place - 1]);
                let run = equations
                    .iter()
                    .position(|it| it.target == Some(occurrence))
                    .map(Instruction::Run);
                run.or(is_below.then_some(Instruction::Visit(occurrence)))
            };
            let plan = |goals| {
                postorder(&graph.needs, goals)
                    .into_iter()
                    .filter_map(instruction)
                    .collect::<Vec<_>>()
            };
            let mut everything = plan(0..graph.needs.len());
            everything.extend(
                (0..equations.len())
                    .filter(|&it| equations[it].target.is_none())
                    .map(Instruction::Run),
            );
            (0..own)
                .map(|node| plan(node..node + 1))
                .chain([everything])
                .collect()
        });
        Ok(Some(Plans(plans.collect())))
    }
}
