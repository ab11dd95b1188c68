//! Items, and the closure of a set of them.
//!
//! An item carries all its look-aheads at once, as the number of a set. In LR(0) that set is always the empty one.

use crate::{Grammar, RuleId, Sets, Sym, Terminals};
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Item {
    pub rule: RuleId,
    pub(super) dot: u32,
    pub(super) ahead: u32,
}

impl Item {
    /// How many symbols stand before the dot.
    pub fn dot(self) -> usize {
        self.dot as usize
    }

    pub fn next(self, grammar: &Grammar) -> Option<Sym> {
        grammar.rules[self.rule].right.get(self.dot()).copied()
    }
}

pub(super) struct Closure<'a> {
    grammar: &'a Grammar,
    /// None for LR(0).
    sets: Option<&'a Sets>,
    pub lookaheads: Vec<Terminals>,
    numbers: FxHashMap<Terminals, u32>,
    /// The non-terminals whose rules are in the closure, in the order found, and the look-aheads of those rules.
    expanded: Vec<Sym>,
    is_expanded: IndexVec<Sym, bool>,
    ahead: IndexVec<Sym, Terminals>,
}

impl<'a> Closure<'a> {
    pub fn new(grammar: &'a Grammar, sets: Option<&'a Sets>) -> Self {
        let count = grammar.symbols.len();
        let empty = Terminals::with_capacity(if sets.is_some() {
            grammar.terminal_count
        } else {
            0
        });
        let is_expanded = index_vec![false; count];
        let ahead = index_vec![empty.clone(); count];
        let numbers = FxHashMap::from_iter([(empty.clone(), 0)]);
        Closure {
            grammar,
            sets,
            lookaheads: vec![empty],
            numbers,
            expanded: Vec::new(),
            is_expanded,
            ahead,
        }
    }

    pub fn number(&mut self, set: Terminals) -> u32 {
        *self.numbers.entry(set).or_insert_with_key(|set| {
            self.lookaheads.push(set.clone());
            self.lookaheads.len() as u32 - 1
        })
    }

    /// Appends to a kernel the items that it implies.
    pub fn close(&mut self, items: &mut Vec<Item>) {
        let grammar = self.grammar;
        let kernel = items.len();
        let mut index = 0;
        while let Some(item) = items.get(index) {
            if let Some(symbol) = item
                .next(grammar)
                .filter(|&it| !grammar.is_terminal(it) && !self.is_expanded[it])
            {
                self.is_expanded[symbol] = true;
                self.expanded.push(symbol);
                items.extend(grammar.rules_of(symbol).iter().map(|&rule| Item {
                    rule,
                    dot: 0,
                    ahead: 0,
                }));
            }
            index += 1;
        }
        if let Some(sets) = self.sets {
            self.look_ahead(sets, items, kernel);
        }
        for symbol in self.expanded.drain(..) {
            self.is_expanded[symbol] = false;
        }
    }

    /// In `A -> α • B β`, the rules of B get FIRST(β), and the item's own look-aheads if β is nullable.
    fn look_ahead(&mut self, sets: &Sets, items: &mut [Item], kernel: usize) {
        let grammar = self.grammar;
        let mut inclusions = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let Some(symbol) = item.next(grammar).filter(|&it| !grammar.is_terminal(it)) else {
                continue;
            };
            let rule = &grammar.rules[item.rule];
            match sets.add_first(&rule.right[item.dot() + 1..], &mut self.ahead[symbol]) {
                true if index < kernel => {
                    self.ahead[symbol].union_with(&self.lookaheads[item.ahead as usize])
                }
                true => inclusions.push((rule.left, symbol)),
                false => {}
            }
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &(from, to) in &inclusions {
                if !self.ahead[from].is_subset(&self.ahead[to]) {
                    let more = self.ahead[from].clone();
                    self.ahead[to].union_with(&more);
                    changed = true;
                }
            }
        }
        for group in items[kernel..]
            .chunk_by_mut(|a, b| grammar.rules[a.rule].left == grammar.rules[b.rule].left)
        {
            let symbol = grammar.rules[group[0].rule].left;
            let number = self.number(self.ahead[symbol].clone());
            self.ahead[symbol].clear();
            for item in group.iter_mut() {
                item.ahead = number;
            }
        }
    }
}
