//! LL(k) tables.
//!
//! For k = 1 a row is a non-terminal, and FOLLOW stands for its context. For a larger k that would give only strong
//! LL(k), so a row is a non-terminal together with the strings that can follow it there (Aho and Ullman's tables).
//! The number of strings is exponential in k, and every one made counts against the budget.

use crate::limits::{Budget, LL_WORK, Limit};
use crate::{Grammar, RuleId, Sets, Sym, Terminals, members};
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// At most k terminals. A look-ahead that is shorter ends with `$`.
pub type Word = SmallVec<[Sym; 4]>;
type Words = BTreeSet<Word>;

pub struct Row {
    pub symbol: Sym,
    /// What follows the symbol here. Empty if k is 1.
    pub context: Vec<Word>,
    /// More than one rule is a conflict.
    pub cells: BTreeMap<Word, SmallVec<[RuleId; 2]>>,
    /// For each rule, the row of each non-terminal on its right.
    pub rows_below: BTreeMap<RuleId, Vec<Option<usize>>>,
}

/// Row 0 is that of the start symbol.
pub struct Table {
    pub k: usize,
    pub rows: Vec<Row>,
}

impl Row {
    fn new(symbol: Sym, context: Vec<Word>) -> Row {
        Row {
            symbol,
            context,
            cells: BTreeMap::new(),
            rows_below: BTreeMap::new(),
        }
    }
}

impl Table {
    pub fn new(grammar: &Grammar, sets: &Sets, k: usize) -> Result<Table, Limit> {
        let rows = if k == 1 {
            by_follow(grammar, sets)?
        } else {
            Strings::new(grammar, k)?.by_context(grammar)?
        };
        Ok(Table { k, rows })
    }

    /// The row and look-ahead of each cell that has several rules.
    pub fn conflicts(&self) -> impl Iterator<Item = (usize, &Word)> {
        let rows = self.rows.iter().enumerate();
        rows.flat_map(|(index, row)| {
            row.cells
                .iter()
                .filter(|cell| cell.1.len() > 1)
                .map(move |cell| (index, cell.0))
        })
    }
}

fn by_follow(grammar: &Grammar, sets: &Sets) -> Result<Vec<Row>, Limit> {
    let others = grammar
        .nonterminals()
        .filter(|&it| it != grammar.start() && !grammar.rules_of(it).is_empty());
    let mut rows: Vec<_> = [grammar.start()]
        .into_iter()
        .chain(others)
        .map(|it| Row::new(it, Vec::new()))
        .collect();
    let row_of: FxHashMap<_, _> = rows
        .iter()
        .enumerate()
        .map(|(index, row)| (row.symbol, index))
        .collect();
    let mut budget = LL_WORK.budget();
    for row in &mut rows {
        for &rule in grammar.rules_of(row.symbol) {
            let right = &grammar.rules[rule].right;
            let mut ahead = Terminals::new();
            if sets.add_first(right, &mut ahead) {
                ahead.union_with(&sets.follow[row.symbol]);
            }
            budget.spend(ahead.count_ones(..))?;
            for terminal in members(&ahead) {
                row.cells.entry(smallvec![terminal]).or_default().push(rule);
            }
            row.rows_below.insert(
                rule,
                right
                    .iter()
                    .map(|symbol| row_of.get(symbol).copied())
                    .collect(),
            );
        }
    }
    Ok(rows)
}

/// FIRST_k of every symbol.
struct Strings {
    k: usize,
    first: IndexVec<Sym, Words>,
    budget: Budget,
}

impl Strings {
    fn new(grammar: &Grammar, k: usize) -> Result<Strings, Limit> {
        let mut this = Strings {
            k,
            first: index_vec![Words::new(); grammar.symbols.len()],
            budget: LL_WORK.budget(),
        };
        for terminal in grammar.terminals() {
            this.first[terminal].insert(smallvec![terminal]);
        }
        let mut users: IndexVec<Sym, Vec<RuleId>> = index_vec![Vec::new(); grammar.symbols.len()];
        for (id, rule) in grammar.useful_rules() {
            for &symbol in &rule.right {
                users[symbol].push(id);
            }
        }
        let mut pending: VecDeque<_> = grammar.useful_rules().map(|(id, _)| id).collect();
        let mut is_pending: IndexVec<RuleId, bool> = index_vec![true; grammar.rules.len()];
        while let Some(id) = pending.pop_front() {
            is_pending[id] = false;
            let rule = &grammar.rules[id];
            let mut words = Words::from([Word::new()]);
            for &symbol in rule.right.iter().rev() {
                words = this.prepend(symbol, &words)?;
            }
            if !words.is_subset(&this.first[rule.left]) {
                this.first[rule.left].extend(words);
                pending.extend(
                    users[rule.left]
                        .iter()
                        .filter(|&&it| !std::mem::replace(&mut is_pending[it], true)),
                );
            }
        }
        Ok(this)
    }

    /// FIRST_k of `symbol` followed by one of `tails`.
    fn prepend(&mut self, symbol: Sym, tails: &Words) -> Result<Words, Limit> {
        let mut words = Words::new();
        for head in &self.first[symbol] {
            let count = if head.len() == self.k {
                tails.len().min(1)
            } else {
                tails.len()
            };
            self.budget.spend(count * (1 + self.k / 4))?;
            let joined = |tail: &Word| {
                head.iter()
                    .chain(tail)
                    .copied()
                    .take(self.k)
                    .collect::<Word>()
            };
            words.extend(tails.iter().take(count).map(joined));
        }
        Ok(words)
    }

    fn by_context(mut self, grammar: &Grammar) -> Result<Vec<Row>, Limit> {
        let mut rows = vec![Row::new(grammar.start(), vec![smallvec![Sym::END]])];
        let mut numbers = FxHashMap::from_iter([((grammar.start(), rows[0].context.clone()), 0)]);
        let mut next = 0;
        while next < rows.len() {
            for &rule in grammar.rules_of(rows[next].symbol) {
                self.budget.spend(rows[next].context.len())?;
                let mut words = rows[next].context.iter().cloned().collect::<Words>();
                let mut below = Vec::new();
                for &symbol in grammar.rules[rule].right.iter().rev() {
                    below.push((!grammar.is_terminal(symbol)).then(|| {
                        *numbers
                            .entry((symbol, words.iter().cloned().collect()))
                            .or_insert_with_key(|key| {
                                rows.push(Row::new(symbol, key.1.clone()));
                                rows.len() - 1
                            })
                    }));
                    self.budget.spend(words.len())?;
                    words = self.prepend(symbol, &words)?;
                }
                below.reverse();
                rows[next].rows_below.insert(rule, below);
                for word in words {
                    rows[next].cells.entry(word).or_default().push(rule);
                }
            }
            next += 1;
        }
        Ok(rows)
    }
}
