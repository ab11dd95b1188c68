//! The parts of the page of a pattern, or of token rules: the three automata, and a text's way through them.

use super::{Page, drawings};
use crate::workbench::{Matching, Phase, Sheet, ShownAutomaton};

/// The name of the part that holds an automaton.
fn part_of(phase: Phase) -> &'static str {
    match phase {
        Phase::Nfa => "nfa",
        Phase::Dfa => "dfa",
        Phase::Min => "min",
    }
}

impl Page {
    pub fn add_finite_automaton(&mut self, automaton: &ShownAutomaton) {
        let part = part_of(automaton.kind);
        self.add(part, automaton);
        self.add_drawings(part, &drawings::graphs(automaton.graphs()));
    }

    pub fn excuse_finite_automaton(&mut self, phase: Phase, reason: &str) {
        self.excuse(part_of(phase), reason);
    }

    /// One word's way through each automaton, in the order of their construction.
    pub fn add_matchings(&mut self, matchings: &[Matching]) {
        self.add("match", &matchings);
    }
}
