//! The shortest sentence of each symbol, by Knuth's generalization of Dijkstra's algorithm, and examples made of them.
//!
//! It also tells which symbols are productive (they have one) and nullable (it is empty).

use crate::digraph::Paths;
use crate::limits::EXAMPLE_LENGTH;
use crate::{Grammar, Rule, RuleId, Sym};
use index_vec::{IndexVec, index_vec};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const NONE: usize = usize::MAX;

#[derive(Clone)]
pub(crate) struct Shortest {
    lengths: IndexVec<Sym, usize>,
    rules: IndexVec<Sym, RuleId>,
}

impl Shortest {
    pub fn new(symbols: usize, terminals: usize, rules: &IndexVec<RuleId, Rule>) -> Shortest {
        let mut this = Shortest {
            lengths: index_vec![NONE; symbols],
            rules: index_vec![RuleId::START; symbols],
        };
        this.lengths.raw[..terminals].fill(1);
        let mut users: IndexVec<Sym, Vec<RuleId>> = index_vec![Vec::new(); symbols];
        let mut unknown: IndexVec<RuleId, usize> = index_vec![0; rules.len()];
        let mut ready = BinaryHeap::new();
        for (id, rule) in rules.iter_enumerated() {
            for &symbol in rule
                .right
                .iter()
                .filter(|symbol| symbol.index() >= terminals)
            {
                users[symbol].push(id);
                unknown[id] += 1;
            }
            if unknown[id] == 0 {
                ready.push(Reverse((rule.right.len(), id)));
            }
        }
        while let Some(Reverse((length, id))) = ready.pop() {
            let left = rules[id].left;
            if this.lengths[left] == NONE {
                this.lengths[left] = length;
                this.rules[left] = id;
                for &user in &users[left] {
                    unknown[user] -= 1;
                    if unknown[user] == 0 {
                        ready.push(Reverse((this.total(&rules[user].right), user)));
                    }
                }
            }
        }
        this
    }

    pub fn length(&self, symbol: Sym) -> usize {
        self.lengths[symbol]
    }

    /// The rule that starts the derivation of a non-terminal's shortest sentence.
    pub fn rule(&self, symbol: Sym) -> RuleId {
        self.rules[symbol]
    }

    /// The length for a productive sequence.
    pub fn total(&self, symbols: &[Sym]) -> usize {
        symbols
            .iter()
            .fold(0usize, |sum, &symbol| {
                sum.saturating_add(self.lengths[symbol])
            })
            .min(NONE - 1)
    }

    pub fn is_productive(&self, symbols: &[Sym]) -> bool {
        symbols.iter().all(|&symbol| self.lengths[symbol] != NONE)
    }
}

impl Grammar {
    /// The shortest sentence that a form derives. A symbol stays if even its shortest is too long to read.
    pub fn shortest_sentence(&self, form: &[Sym]) -> Vec<Sym> {
        let mut sentence = Vec::new();
        let mut pending = form.iter().rev().copied().collect::<Vec<_>>();
        while let Some(symbol) = pending.pop() {
            match self.shortest.length(symbol) {
                0 => {}
                length if self.is_terminal(symbol) || length > EXAMPLE_LENGTH.most => {
                    sentence.push(symbol)
                }
                _ => pending.extend(self.rules[self.shortest.rules[symbol]].right.iter().rev()),
            }
        }
        sentence
    }

    /// The shortest sentence in which the useful non-terminal `symbol` derives `form`.
    pub fn sentence_around(&self, symbol: Sym, form: &[Sym]) -> Vec<Sym> {
        let paths = Paths::new(self.symbols.len() - self.terminal_count, |node, edge| {
            for &rule in self.rules_of(Sym::new(node + self.terminal_count)) {
                let right = &self.rules[rule].right;
                let total = self.shortest.total(right);
                for (index, &inner) in right
                    .iter()
                    .enumerate()
                    .filter(|(_, it)| !self.is_terminal(**it))
                {
                    edge(
                        inner.index() - self.terminal_count,
                        total - self.shortest.length(inner),
                        (rule, index),
                    );
                }
            }
        });
        let path = paths.labels_to(symbol.index() - self.terminal_count);
        self.sentence_along(&path, form)
    }

    /// The shortest sentence with `form` at the end of a way down its tree. A step is a rule and a place in it.
    pub(crate) fn sentence_along(&self, path: &[(RuleId, usize)], form: &[Sym]) -> Vec<Sym> {
        let before = path
            .iter()
            .flat_map(|&(rule, index)| &self.rules[rule].right[..index]);
        let after = path
            .iter()
            .rev()
            .flat_map(|&(rule, index)| &self.rules[rule].right[index + 1..]);
        self.shortest_sentence(&before.chain(form).chain(after).copied().collect::<Vec<_>>())
    }
}
