//! Nullable, FIRST and FOLLOW, as least fixed points.
//!
//! Round 1 has what the rules say directly; each later round passes on what the one before it added. Only the sets
//! that grew are visited, so a round costs no more than it changes.

use crate::{Grammar, Sym};
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use std::collections::BTreeMap;

/// A set of terminals, by their numbers.
pub type Terminals = FixedBitSet;

pub fn members(set: &Terminals) -> impl Iterator<Item = Sym> {
    set.ones().map(Sym::new)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetKind {
    Nullable,
    First,
    Follow,
}

/// In one round, a non-terminal was found nullable or one of its sets grew.
pub struct SetGrowth<'a> {
    pub kind: SetKind,
    pub round: usize,
    pub symbol: Sym,
    pub added: &'a Terminals,
}

pub struct Sets {
    /// Never holds ε. A terminal's is itself.
    pub first: IndexVec<Sym, Terminals>,
    pub follow: IndexVec<Sym, Terminals>,
    pub nullable: IndexVec<Sym, bool>,
}

type GrowthObserver<'a> = &'a mut dyn FnMut(SetGrowth);

impl Sets {
    pub fn new(grammar: &Grammar) -> Sets {
        Sets::observed(grammar, &mut |_| {})
    }

    pub fn observed(grammar: &Grammar, observer: GrowthObserver) -> Sets {
        let nullable = nullable(grammar, observer);
        let mut first = Inclusions::new(grammar);
        for rule in grammar
            .rules
            .iter()
            .filter(|rule| grammar.shortest.is_productive(&rule.right))
        {
            for &corner in grammar.corners(&rule.right) {
                match grammar.is_terminal(corner) {
                    true => first.sets[rule.left].insert(corner.index()),
                    false => first.supersets[corner].push(rule.left),
                }
            }
        }
        let mut first = first.solve(SetKind::First, observer);
        for terminal in grammar.terminals() {
            first[terminal].insert(terminal.index());
        }

        let mut follow = Inclusions::new(grammar);
        follow.sets[grammar.start()].insert(Sym::END.index());
        let mut after = Terminals::with_capacity(grammar.terminal_count);
        for (_, rule) in grammar.useful_rules() {
            let mut is_last = true;
            after.clear();
            for &symbol in rule.right.iter().rev() {
                if !grammar.is_terminal(symbol) {
                    follow.sets[symbol].union_with(&after);
                    if is_last {
                        follow.supersets[rule.left].push(symbol);
                    }
                }
                if !nullable[symbol] {
                    after.clear();
                    is_last = false;
                }
                after.union_with(&first[symbol]);
            }
        }
        Sets {
            first,
            follow: follow.solve(SetKind::Follow, observer),
            nullable,
        }
    }

    /// Adds FIRST of a sequence to a set, and returns whether the sequence is nullable.
    pub fn add_first(&self, symbols: &[Sym], set: &mut Terminals) -> bool {
        symbols.iter().all(|&symbol| {
            set.union_with(&self.first[symbol]);
            self.nullable[symbol]
        })
    }

    /// Whether a sequence derives something that starts with `terminal`.
    pub fn starts_with(&self, grammar: &Grammar, symbols: &[Sym], terminal: Sym) -> bool {
        grammar
            .corners(symbols)
            .iter()
            .any(|&symbol| self.first[symbol].contains(terminal.index()))
    }
}

fn nullable(grammar: &Grammar, observer: GrowthObserver) -> IndexVec<Sym, bool> {
    let mut nullable: IndexVec<Sym, bool> = index_vec![false; grammar.symbols.len()];
    let mut users: IndexVec<Sym, Vec<usize>> = index_vec![Vec::new(); grammar.symbols.len()];
    for (index, rule) in grammar.rules.iter().enumerate() {
        for &symbol in &rule.right {
            users[symbol].push(index);
        }
    }
    let mut missing: Vec<_> = grammar.rules.iter().map(|rule| rule.right.len()).collect();
    let (mut ready, mut round): (Vec<_>, _) = (
        (0..missing.len())
            .filter(|&rule| missing[rule] == 0)
            .collect(),
        0,
    );
    while !ready.is_empty() {
        round += 1;
        for symbol in std::mem::take(&mut ready)
            .into_iter()
            .map(|rule| grammar.rules[rule].left)
        {
            if !std::mem::replace(&mut nullable[symbol], true) {
                observer(SetGrowth {
                    kind: SetKind::Nullable,
                    round,
                    symbol,
                    added: &Terminals::new(),
                });
                for &user in &users[symbol] {
                    missing[user] -= 1;
                    if missing[user] == 0 {
                        ready.push(user);
                    }
                }
            }
        }
    }
    nullable
}

/// What each set holds directly, and which sets must hold all of it.
struct Inclusions {
    sets: IndexVec<Sym, Terminals>,
    supersets: IndexVec<Sym, Vec<Sym>>,
}

impl Inclusions {
    fn new(grammar: &Grammar) -> Inclusions {
        let count = grammar.symbols.len();
        let sets = index_vec![Terminals::with_capacity(grammar.terminal_count); count];
        Inclusions {
            sets,
            supersets: index_vec![Vec::new(); count],
        }
    }

    fn solve(mut self, kind: SetKind, observer: GrowthObserver) -> IndexVec<Sym, Terminals> {
        let seeds = self
            .sets
            .iter_enumerated()
            .filter(|(_, set)| !set.is_clear());
        let (mut news, mut round): (BTreeMap<_, _>, _) =
            (seeds.map(|(it, set)| (it, set.clone())).collect(), 0);
        while !news.is_empty() {
            round += 1;
            for (symbol, added) in std::mem::take(&mut news) {
                observer(SetGrowth {
                    kind,
                    round,
                    symbol,
                    added: &added,
                });
                for &superset in &self.supersets[symbol] {
                    if !added.is_subset(&self.sets[superset]) {
                        let mut fresh = added.clone();
                        fresh.difference_with(&self.sets[superset]);
                        self.sets[superset].union_with(&fresh);
                        news.entry(superset).or_default().union_with(&fresh);
                    }
                }
            }
        }
        self.sets
    }
}
