//! Minimization by Moore's algorithm: split the groups of states until no class of characters tells two members apart.
//!
//! It can take a round for each state, where Hopcroft's is O(n log n); but its rounds are those worked by hand.

use super::Dfa;
use crate::limits::{DFA_WORK, Limit};
use rustc_hash::FxHashMap;
use std::hash::Hash;

impl Dfa {
    /// The minimal automaton, and the states that each of its own stands for. `observer` is told the group of each
    /// state, at the start and after each round that splits one.
    pub fn minimal(
        &self,
        observer: &mut dyn FnMut(&[usize]),
    ) -> Result<(Dfa, Vec<Vec<usize>>), Limit> {
        let dead = self.accepts.len();
        let width = self.alphabet.classes.len();
        let mut budget = DFA_WORK.budget();
        let target = |state, class| {
            if state == dead {
                dead
            } else {
                self.target(state, class).unwrap_or(dead)
            }
        };
        let (mut groups, mut count) = numbered(self.accepts.iter().chain([&None]));
        let mut signatures = Vec::new();
        loop {
            observer(&groups[..dead]);
            budget.spend((dead + 1) * (width + 1))?;
            signatures.clear();
            for state in 0..=dead {
                signatures.push(groups[state]);
                signatures.extend((0..width).map(|class| groups[target(state, class)]));
            }
            let (finer, finer_count) = numbered(signatures.chunks(width + 1));
            if finer_count == count {
                break;
            }
            groups = finer;
            count = finer_count;
        }
        let number = |state: usize| {
            (groups[state] != groups[dead])
                .then(|| groups[state] - usize::from(groups[state] > groups[dead]))
        };
        let mut members = vec![Vec::new(); count - 1];
        for (state, group) in (0..dead).filter_map(|state| Some((state, number(state)?))) {
            members[group].push(state);
        }
        let row = |state: usize| {
            (0..width).map(move |class| number(target(state, class)).map(|it| it as u32))
        };
        let targets = members.iter().flat_map(|group| row(group[0])).collect();
        let accepts = members.iter().map(|group| self.accepts[group[0]]).collect();
        Ok((
            Dfa {
                alphabet: self.alphabet.clone(),
                accepts,
                targets,
            },
            members,
        ))
    }
}

/// Gives equal keys equal numbers, in order of appearance. Also returns how many numbers that takes.
fn numbered<Key: Hash + Eq>(keys: impl Iterator<Item = Key>) -> (Vec<usize>, usize) {
    let mut numbers = FxHashMap::default();
    let number = |key| {
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    };
    (keys.map(number).collect(), numbers.len())
}
