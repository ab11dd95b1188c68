//! Knuth's circularity test: whether the attributes of any tree depend on themselves.
//!
//! A subtree matters only by its summary: which synthesized attributes of its root need which inherited ones. The test
//! collects every summary of every non-terminal, and tries each rule with every choice of them. That is exponential at
//! worst, so it runs only when the polynomial test of the static evaluator, which merges the summaries, has failed.

use super::plan::Plans;
use super::{Attributes, Occurrence, symbol_at};
use crate::digraph::{cycles, postorder};
use crate::limits::{CIRCULARITY_WORK, EXAMPLE_LENGTH, Limit};
use crate::{Grammar, RuleId, Sym};
use index_vec::{IndexVec, index_vec};
use std::collections::BTreeSet;

/// Pairs of a synthesized attribute and an inherited one that it needs.
pub(super) type Summary = BTreeSet<(usize, usize)>;

pub enum Circularity {
    /// One order of evaluation for each rule suits all trees.
    StronglyNonCircular,
    NonCircular,
    /// In a tree of `sentence`, at a use of `rule`, each occurrence of `cycle` needs the next, and the last the first.
    Circular {
        rule: RuleId,
        cycle: Vec<Occurrence>,
        sentence: Vec<Sym>,
    },
}

/// What each attribute of a rule needs, by the rule's equations and by summaries of the subtrees below it.
pub(super) struct RuleGraph {
    pub occurrences: Vec<Occurrence>,
    pub needs: Vec<Vec<usize>>,
}

impl RuleGraph {
    pub fn new<'a>(
        grammar: &Grammar,
        attributes: &Attributes,
        rule: RuleId,
        below: impl Iterator<Item = &'a Summary>,
    ) -> RuleGraph {
        let count = |place| attributes.of[symbol_at(grammar, rule, place)].len();
        let of_place =
            |place| (0..count(place)).map(move |attribute| Occurrence { place, attribute });
        let occurrences: Vec<_> = (0..=grammar.rules[rule].right.len())
            .flat_map(of_place)
            .collect();
        let node = |occurrence| occurrences.partition_point(|&it| it < occurrence);
        let mut needs = vec![Vec::new(); occurrences.len()];
        for (target, equation) in attributes.equations[rule]
            .iter()
            .filter_map(|it| Some((it.target?, it)))
        {
            needs[node(target)].extend(equation.reads.iter().copied().map(node));
        }
        for (summary, place) in below.zip(1..) {
            let node = |attribute| node(Occurrence { place, attribute });
            for &(synthesized, inherited) in summary.iter() {
                needs[node(synthesized)].push(node(inherited))
            }
        }
        RuleGraph { occurrences, needs }
    }

    /// The summary for the left side, whose attributes are the first nodes.
    pub fn summary(&self, attributes: &Attributes, left: Sym) -> Summary {
        let is_inherited = |node: usize| {
            attributes.of[left]
                .get(node)
                .is_some_and(|it| it.is_inherited)
        };
        let pairs = |node| {
            postorder(&self.needs, [node])
                .into_iter()
                .filter(|&it| is_inherited(it))
                .map(move |it| (node, it))
        };
        (0..attributes.of[left].len())
            .filter(|&node| !is_inherited(node))
            .flat_map(pairs)
            .collect()
    }
}

impl Attributes {
    pub fn circularity(&self, grammar: &Grammar) -> Result<Circularity, Limit> {
        if Plans::new(grammar, self)?.is_some() {
            return Ok(Circularity::StronglyNonCircular);
        }
        // With each summary, the phrase of a subtree that has it.
        let mut found: IndexVec<Sym, Vec<(Summary, Vec<Sym>)>> =
            index_vec![Vec::new(); grammar.symbols.len()];
        for terminal in grammar.terminals() {
            found[terminal].push((Summary::new(), vec![terminal]));
        }
        let mut budget = CIRCULARITY_WORK.budget();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (id, rule) in grammar.useful_rules().skip(1) {
                let counts: Vec<_> = rule
                    .right
                    .iter()
                    .map(|&symbol| found[symbol].len())
                    .collect();
                budget.spend(1)?;
                for mut choice in 0..counts
                    .iter()
                    .fold(1, |product: usize, &count| product.saturating_mul(count))
                {
                    let mut digit = |count: usize| (choice % count, choice /= count).0;
                    let below: Vec<_> = rule
                        .right
                        .iter()
                        .zip(&counts)
                        .map(|(&it, &n)| &found[it][digit(n)])
                        .collect();
                    let graph = RuleGraph::new(grammar, self, id, below.iter().map(|it| &it.0));
                    budget.spend(1 + graph.needs.len() + found[rule.left].len())?;
                    let phrase: Vec<_> = below.iter().flat_map(|it| &it.1).copied().collect();
                    if let Some(cycle) = cycles(&graph.needs).first() {
                        let cycle = cycle.iter().map(|&node| graph.occurrences[node]).collect();
                        let sentence = grammar.sentence_around(rule.left, &phrase);
                        return Ok(Circularity::Circular {
                            rule: id,
                            cycle,
                            sentence,
                        });
                    }
                    let summary = graph.summary(self, rule.left);
                    if found[rule.left].iter().all(|known| known.0 != summary) {
                        let phrase = if phrase.len() > EXAMPLE_LENGTH.most {
                            vec![rule.left]
                        } else {
                            phrase
                        };
                        found[rule.left].push((summary, phrase));
                        changed = true;
                    }
                }
            }
        }
        Ok(Circularity::NonCircular)
    }
}
