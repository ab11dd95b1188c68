//! Thompson's construction. In a sequence, the last state of one part is the first of the next, as in the Dragon book.

use super::pattern::PatternKind;
use super::{CharSet, Pattern};
use crate::limits::{Limit, NFA_STATES};
use rustc_hash::FxHashMap;
use std::ops::Range;

#[derive(Default)]
pub struct NfaState {
    pub on_empty: Vec<usize>,
    /// An index into [`Nfa::sets`], and the target.
    pub on_set: Option<(usize, usize)>,
    /// The number of the pattern that ends here.
    pub accepts: Option<usize>,
}

/// One step of the construction: the automaton of a part of a pattern.
pub struct NfaFragment {
    pub span: Range<usize>,
    pub construction: &'static str,
    pub entry: usize,
    pub exit: usize,
}

/// State 0 is the start.
#[derive(Default)]
pub struct Nfa {
    pub states: Vec<NfaState>,
    pub sets: Vec<CharSet>,
    pub fragments: Vec<NfaFragment>,
    /// For the number of a pattern, those that have it as a named part.
    pub(super) users: FxHashMap<usize, Vec<usize>>,
    set_numbers: FxHashMap<CharSet, usize>,
}

impl Nfa {
    /// The union of the patterns, each with an accepting state of its own.
    pub fn new(patterns: &[&Pattern]) -> Result<Nfa, Limit> {
        Nfa::numbered(&patterns.iter().copied().enumerate().collect::<Vec<_>>())
    }

    /// Likewise, for patterns that have numbers of their own, in rising order.
    pub(super) fn numbered(patterns: &[(usize, &Pattern)]) -> Result<Nfa, Limit> {
        let mut nfa = Nfa::default();
        nfa.state()?;
        for &(number, pattern) in patterns {
            let entry = if patterns.len() == 1 {
                0
            } else {
                nfa.after(0)?
            };
            let exit = nfa.add(pattern, entry)?;
            nfa.states[exit].accepts = Some(number);
        }
        Ok(nfa)
    }

    /// The patterns that end in a sorted set of states, in order.
    pub(super) fn matches(&self, states: &[usize]) -> Vec<usize> {
        states
            .iter()
            .filter_map(|&state| self.states[state].accepts)
            .collect()
    }

    /// The first of those, except that a part such as `letter` gives way to the `id` that is made of it.
    pub(super) fn winner(&self, states: &[usize]) -> Option<usize> {
        let matches = self.matches(states);
        matches.iter().copied().find(|pattern| {
            let mut users = self.users.get(pattern).into_iter().flatten();
            !users.any(|user| matches.binary_search(user).is_ok())
        })
    }

    fn state(&mut self) -> Result<usize, Limit> {
        self.states.push(NfaState::default());
        NFA_STATES
            .check(self.states.len())
            .map(|()| self.states.len() - 1)
    }

    /// A new state that `from` reaches on ε.
    fn after(&mut self, from: usize) -> Result<usize, Limit> {
        let state = self.state()?;
        self.states[from].on_empty.push(state);
        Ok(state)
    }

    /// `entry` has no edge out yet, and neither has the exit that is returned.
    fn add(&mut self, pattern: &Pattern, entry: usize) -> Result<usize, Limit> {
        let (construction, exit) = match &pattern.kind {
            PatternKind::Any(set) => {
                let number = self.set_numbers.get(set).copied().unwrap_or_else(|| {
                    self.set_numbers.insert(set.clone(), self.sets.len());
                    self.sets.push(set.clone());
                    self.sets.len() - 1
                });
                let exit = self.state()?;
                self.states[entry].on_set = Some((number, exit));
                ("symbol", exit)
            }
            PatternKind::Sequence(parts) if parts.is_empty() => ("empty word", self.after(entry)?),
            PatternKind::Sequence(parts) => (
                "concatenation",
                parts
                    .iter()
                    .try_fold(entry, |at, part| self.add(part, at))?,
            ),
            PatternKind::Choice(options) => {
                let ends = options
                    .iter()
                    .map(|option| self.after(entry).and_then(|first| self.add(option, first)));
                let ends = ends.collect::<Result<Vec<_>, _>>()?;
                let exit = self.state()?;
                for end in ends {
                    self.states[end].on_empty.push(exit);
                }
                ("union", exit)
            }
            PatternKind::Named(inner, _) => ("definition", self.add(inner, entry)?),
            PatternKind::Repeat(inner, least, most) => {
                ("repetition", self.repeat(inner, *least, *most, entry)?)
            }
        };
        self.fragments.push(NfaFragment {
            span: pattern.span.clone(),
            construction,
            entry,
            exit,
        });
        Ok(exit)
    }

    fn repeat(
        &mut self,
        inner: &Pattern,
        least: usize,
        most: Option<usize>,
        entry: usize,
    ) -> Result<usize, Limit> {
        let copies = if most.is_some() {
            least
        } else {
            least.saturating_sub(1)
        };
        let mut at = (0..copies).try_fold(entry, |at, _| self.add(inner, at))?;
        if most == Some(least) && least > 0 {
            return Ok(at);
        }
        let mut skippers = Vec::new();
        for _ in 0..most.map_or(1, |most| most - least) {
            if most.is_some() || least == 0 {
                skippers.push(at);
            }
            let first = self.after(at)?;
            at = self.add(inner, first)?;
            if most.is_none() {
                self.states[at].on_empty.push(first);
            }
        }
        let exit = self.after(at)?;
        for state in skippers {
            self.states[state].on_empty.push(exit);
        }
        Ok(exit)
    }

    /// The sorted ε-closure. `seen` has a flag for each state, and is left all false, as it was found.
    pub(super) fn closure(&self, seeds: &[usize], seen: &mut [bool]) -> Vec<usize> {
        let mut closure = Vec::new();
        let mut pending = seeds.to_vec();
        while let Some(state) = pending.pop() {
            if !std::mem::replace(&mut seen[state], true) {
                closure.push(state);
                pending.extend(&self.states[state].on_empty);
            }
        }
        for &state in closure.iter() {
            seen[state] = false;
        }
        closure.sort_unstable();
        closure
    }
}
