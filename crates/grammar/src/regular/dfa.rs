//! Deterministic automata: the subset construction, matching, and equivalence. The dead state is left implicit.

use super::{Alphabet, CharSet, Nfa, Pattern};
use crate::limits::{DFA_STATES, DFA_WORK, Limit};
use rustc_hash::FxHashMap;

/// State 0 is the start. The minimal automaton of the empty language has no state at all.
pub struct Dfa {
    pub alphabet: Alphabet,
    /// For each state, the pattern that wins there.
    pub accepts: Vec<Option<usize>>,
    /// A row of classes for each state.
    pub(super) targets: Vec<Option<u32>>,
}

/// A DFA, with the NFA states that each of its states stands for.
pub struct Subsets {
    pub dfa: Dfa,
    pub members: Vec<Vec<usize>>,
}

/// A shortest word that only one of two patterns matches.
#[derive(Debug, PartialEq, Eq)]
pub struct Difference {
    pub word: String,
    pub in_first: bool,
}

impl Subsets {
    /// Tells `observer` each transition: its state, its class, the NFA states moved to before closure, and its target.
    pub fn observed(
        nfa: &Nfa,
        mut observer: impl FnMut(usize, usize, &[usize], usize),
    ) -> Result<Subsets, Limit> {
        let (alphabet, parts) = Alphabet::new(&nfa.sets)?;
        let mut seen = vec![false; nfa.states.len()];
        let mut budget = DFA_WORK.budget();
        let mut members = vec![nfa.closure(&[0], &mut seen)];
        let mut numbers = FxHashMap::from_iter([(members[0].clone(), 0)]);
        let mut moves = vec![Vec::new(); alphabet.classes.len()];
        let mut dfa = Dfa {
            alphabet,
            accepts: Vec::new(),
            targets: Vec::new(),
        };
        while let Some(subset) = members.get(dfa.accepts.len()) {
            let state = dfa.accepts.len();
            dfa.accepts.push(nfa.winner(subset));
            for (set, target) in subset
                .iter()
                .filter_map(|&member| nfa.states[member].on_set)
            {
                budget.spend(parts[set].len())?;
                for &class in parts[set].iter() {
                    moves[class].push(target);
                }
            }
            for (class, moved) in moves.iter_mut().enumerate() {
                let closure = nfa.closure(moved, &mut seen);
                budget.spend(1 + 2 * closure.len())?;
                let target = (!closure.is_empty()).then(|| {
                    *numbers.entry(closure).or_insert_with_key(|closure| {
                        members.push(closure.clone());
                        members.len() - 1
                    })
                });
                if let Some(target) = target {
                    observer(state, class, moved, target);
                }
                dfa.targets.push(target.map(|target| target as u32));
                moved.clear();
            }
            DFA_STATES.check(members.len())?;
        }
        Ok(Subsets { dfa, members })
    }

    pub fn new(nfa: &Nfa) -> Result<Subsets, Limit> {
        Subsets::observed(nfa, |_, _, _, _| {})
    }

    /// The numbers of all the patterns that match in a state, in order.
    pub fn matches(&self, nfa: &Nfa, state: usize) -> Vec<usize> {
        nfa.matches(&self.members[state])
    }
}

impl Dfa {
    pub fn target(&self, state: usize, class: usize) -> Option<usize> {
        self.targets[state * self.alphabet.classes.len() + class].map(|target| target as usize)
    }

    pub fn step(&self, state: usize, character: char) -> Option<usize> {
        self.target(state, self.alphabet.class_of(character)?)
    }

    /// The start, and the state after each character until the automaton is stuck.
    pub fn trace(&self, word: &str) -> Vec<usize> {
        let mut characters = word.chars();
        let start = (!self.accepts.is_empty()).then_some(0);
        std::iter::successors(start, |&state| self.step(state, characters.next()?)).collect()
    }

    pub fn matches(&self, word: &str) -> bool {
        self.trace(word)
            .get(word.chars().count())
            .is_some_and(|&state| self.accepts[state].is_some())
    }

    /// A shortest word that leads to a state. States are numbered breadth first, so its first parent is the nearest.
    pub(super) fn word_to(&self, mut state: usize) -> String {
        let width = self.alphabet.classes.len();
        let mut parents = vec![0; self.accepts.len()];
        for (cell, target) in self.targets.iter().enumerate().rev() {
            if let Some(target) = *target {
                parents[target as usize] = cell;
            }
        }
        let mut word = Vec::new();
        while state != 0 {
            word.extend(CharSet::example(
                &self.alphabet.classes[parents[state] % width],
            ));
            state = parents[state] / width;
        }
        word.into_iter().rev().collect()
    }
}

impl Difference {
    /// Runs both patterns in one DFA, and takes the nearest state in which just one of them accepts.
    pub fn between(first: &Pattern, second: &Pattern) -> Result<Option<Difference>, Limit> {
        let nfa = Nfa::new(&[first, second])?;
        let subsets = Subsets::new(&nfa)?;
        Ok(
            (0..subsets.members.len()).find_map(|state| match subsets.matches(&nfa, state)[..] {
                [only] => Some(Difference {
                    word: subsets.dfa.word_to(state),
                    in_first: only == 0,
                }),
                _ => None,
            }),
        )
    }
}
