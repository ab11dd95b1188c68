//! The action table: for each state, sets of terminals to shift and to reduce on, after precedence has had its say.

use super::{Automaton, Method, lalr};
use crate::limits::Limit;
use crate::{Associativity, Grammar, RuleId, Sets, Sym, Terminals, members};
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Shift(usize),
    Reduce(RuleId),
    Accept,
}

/// Per state and look-ahead, as Bison counts: a shift beside reductions is one conflict, and n reductions are n - 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub states: usize,
    pub shift_reduce: usize,
    pub reduce_reduce: usize,
    /// The further shift/reduce conflicts that precedence settled.
    pub resolved: usize,
}

impl Counts {
    pub fn conflicts(self) -> usize {
        self.shift_reduce + self.reduce_reduce
    }
}

struct StateRow {
    shifts: Terminals,
    reductions: Vec<(RuleId, Terminals)>,
    /// Errors by `%nonassoc`, whatever other rule could be reduced.
    forbidden: Terminals,
    conflicts: Terminals,
}

pub struct Table<'a> {
    pub method: Method,
    pub automaton: &'a Automaton,
    pub counts: Counts,
    rows: Vec<StateRow>,
}

impl<'a> Table<'a> {
    /// The automaton must be the canonical one for [`Method::Lr1`], and LR(0)'s for the others.
    pub fn new(
        grammar: &Grammar,
        sets: &Sets,
        automaton: &'a Automaton,
        method: Method,
    ) -> Result<Self, Limit> {
        let mut lalr = if method == Method::Lalr {
            lalr::lookaheads(grammar, automaton)?
        } else {
            Vec::new()
        };
        let mut everything = Terminals::with_capacity(grammar.terminal_count);
        everything.insert_range(..);
        let mut counts = Counts {
            states: automaton.states.len(),
            ..Counts::default()
        };
        let mut rows = Vec::with_capacity(counts.states);
        for (number, state) in automaton.states.iter().enumerate() {
            let reductions = state.complete.iter().enumerate().map(|(index, &item)| {
                let ahead = match method {
                    Method::Lr0 => everything.clone(),
                    Method::Slr => sets.follow[grammar.rules[item.rule].left].clone(),
                    Method::Lalr => std::mem::take(&mut lalr[number][index]),
                    Method::Lr1 => automaton.lookahead(item).clone(),
                };
                (item.rule, ahead)
            });
            let shifts = state.shifts(grammar);
            let reductions = reductions.collect();
            let mut row = StateRow {
                shifts,
                reductions,
                forbidden: Terminals::new(),
                conflicts: Terminals::new(),
            };
            counts.resolved += row.apply_precedence(grammar);
            row.count_conflicts(&mut counts);
            rows.push(row);
        }
        Ok(Table {
            method,
            automaton,
            counts,
            rows,
        })
    }

    /// A cell. The first action is the one that a parser takes: the shift, or else the earliest rule.
    pub fn actions(&self, state: usize, terminal: Sym) -> impl Iterator<Item = Action> {
        let row = &self.rows[state];
        let state = &self.automaton.states[state];
        let shift = row
            .shifts
            .contains(terminal.index())
            .then(|| match state.after(terminal) {
                Some(target) if terminal != Sym::END || !state.accepts() => Action::Shift(target),
                _ => Action::Accept,
            });
        let reductions = row
            .reductions
            .iter()
            .filter(move |it| it.1.contains(terminal.index()));
        shift
            .into_iter()
            .chain(reductions.map(|it| Action::Reduce(it.0)))
    }

    /// Whether `%nonassoc` makes the cell an error.
    pub fn is_forbidden(&self, state: usize, terminal: Sym) -> bool {
        self.rows[state].forbidden.contains(terminal.index())
    }

    /// The terminals on which a state reduces by a rule.
    pub fn lookahead(&self, state: usize, rule: RuleId) -> Option<&Terminals> {
        self.rows[state]
            .reductions
            .iter()
            .find(|it| it.0 == rule)
            .map(|it| &it.1)
    }

    /// The cells that have several actions.
    pub fn conflicts(&self) -> impl Iterator<Item = (usize, Sym)> {
        self.rows
            .iter()
            .enumerate()
            .flat_map(|(state, row)| members(&row.conflicts).map(move |it| (state, it)))
    }
}

impl StateRow {
    /// Returns how many conflicts it settles.
    fn apply_precedence(&mut self, grammar: &Grammar) -> usize {
        let mut resolved = 0;
        for (rule, ahead) in &mut self.reductions {
            let Some(own) = grammar.rules[*rule].precedence else {
                continue;
            };
            for terminal in (&*ahead & &self.shifts).ones() {
                let Some(next) = grammar.symbols[terminal].precedence else {
                    continue;
                };
                let (shifts, reduces) = match (next.level.cmp(&own.level), next.associativity) {
                    (Ordering::Greater, _) | (Ordering::Equal, Associativity::Right) => {
                        (true, false)
                    }
                    (Ordering::Less, _) | (Ordering::Equal, Associativity::Left) => (false, true),
                    (Ordering::Equal, Associativity::Forbidden) => (false, false),
                    (Ordering::Equal, Associativity::Unspecified) => continue,
                };
                self.shifts.set(terminal, shifts);
                ahead.set(terminal, reduces);
                if !shifts && !reduces {
                    self.forbidden.grow_and_insert(terminal);
                }
                resolved += 1;
            }
        }
        resolved
    }

    fn count_conflicts(&mut self, counts: &mut Counts) {
        let mut reduced = Terminals::new();
        for (_, ahead) in &self.reductions {
            let again = &reduced & ahead;
            counts.reduce_reduce += again.count_ones(..);
            self.conflicts.union_with(&again);
            reduced.union_with(ahead);
        }
        reduced.intersect_with(&self.shifts);
        counts.shift_reduce += reduced.count_ones(..);
        self.conflicts.union_with(&reduced);
    }
}
