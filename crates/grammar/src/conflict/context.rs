//! The shortest sentence in which an LR parser meets a phrase in a given state.
//!
//! The same non-terminal is predicted in many states, and a conflict belongs to one of them. So the way down from
//! the start symbol is sought among pairs of a state and a non-terminal that it predicts, by Dijkstra's algorithm.

use crate::digraph::Paths;
use crate::lr::Automaton;
use crate::{Grammar, RuleId, Sym};
use rustc_hash::FxHashMap;

pub(super) struct Contexts {
    numbers: FxHashMap<(usize, Sym), usize>,
    /// An edge is a rule, and the place in it of the next non-terminal.
    paths: Paths<(RuleId, usize)>,
}

impl Contexts {
    pub fn new(grammar: &Grammar, automaton: &Automaton) -> Contexts {
        let mut predictions = vec![(0, grammar.rules[RuleId::START].left)];
        for (number, state) in automaton.states.iter().enumerate() {
            let symbols = state.transitions().map(|it| it.0);
            let nonterminals = symbols.filter(|&it| !grammar.is_terminal(it));
            predictions.extend(nonterminals.map(|symbol| (number, symbol)));
        }
        let numbers: FxHashMap<_, _> = predictions.iter().copied().zip(0..).collect();
        let paths = Paths::new(predictions.len(), |node, edge| {
            let (from, left) = predictions[node];
            for &rule in grammar.rules_of(left) {
                let right = &grammar.rules[rule].right;
                let total = grammar.shortest.total(right);
                let mut state = from;
                for (place, &symbol) in right.iter().enumerate() {
                    if let Some(&inner) = numbers.get(&(state, symbol)) {
                        let around = total - grammar.shortest.length(symbol);
                        edge(inner, around, (rule, place));
                    }
                    let next = automaton.states[state].after(symbol);
                    state = next.expect("the state predicted the rule");
                }
            }
        });
        Contexts { numbers, paths }
    }

    /// `state` predicts `symbol`, which derives `form`.
    pub fn sentence(&self, grammar: &Grammar, state: usize, symbol: Sym, form: &[Sym]) -> Vec<Sym> {
        let path = self.paths.labels_to(self.numbers[&(state, symbol)]);
        grammar.sentence_along(&path, form)
    }
}
