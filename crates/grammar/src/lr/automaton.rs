//! The LR(0) and canonical LR(1) automata, by one construction.
//!
//! A state keeps only its kernel. States are numbered breadth first, with symbols in the order of the items, which is
//! how textbooks number them. The cost is the total size of the closures.

use super::closure::{Closure, Item};
use crate::limits::{LR_WORK, LR0_STATES, LR1_STATES, Limit};
use crate::{Grammar, RuleId, Sets, Sym, Terminals};
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

pub struct State {
    pub kernel: Vec<Item>,
    /// Sorted by symbol, so the terminals come first.
    transitions: Vec<(Sym, u32)>,
    /// The items whose dot is last, sorted by rule; `S' -> S •` is not among them.
    pub complete: Vec<Item>,
}

pub struct Automaton {
    pub states: Vec<State>,
    lookaheads: Vec<Terminals>,
    is_canonical: bool,
}

impl State {
    fn new(kernel: &[Item]) -> State {
        State {
            kernel: kernel.to_vec(),
            transitions: Vec::new(),
            complete: Vec::new(),
        }
    }

    pub fn transitions(&self) -> impl Iterator<Item = (Sym, usize)> {
        self.transitions
            .iter()
            .map(|&(symbol, target)| (symbol, target as usize))
    }

    pub fn after(&self, symbol: Sym) -> Option<usize> {
        let index = self
            .transitions
            .binary_search_by_key(&symbol, |transition| transition.0)
            .ok()?;
        Some(self.transitions[index].1 as usize)
    }

    pub fn accepts(&self) -> bool {
        self.kernel[0].rule == RuleId::START && self.kernel[0].dot == 1
    }

    /// The symbol on every transition into the state. State 0 has none.
    pub fn symbol(&self, grammar: &Grammar) -> Option<Sym> {
        Some(grammar.rules[self.kernel[0].rule].right[self.kernel[0].dot().checked_sub(1)?])
    }

    /// The terminals that the state shifts, with `$` if it accepts.
    pub(super) fn shifts(&self, grammar: &Grammar) -> Terminals {
        let mut set = Terminals::with_capacity(grammar.terminal_count);
        set.set(Sym::END.index(), self.accepts());
        for it in self
            .transitions()
            .take_while(|it| grammar.is_terminal(it.0))
        {
            set.insert(it.0.index());
        }
        set
    }
}

impl Automaton {
    pub fn lr0(grammar: &Grammar) -> Result<Automaton, Limit> {
        Automaton::build(grammar, None, LR0_STATES)
    }

    pub fn lr1(grammar: &Grammar, sets: &Sets) -> Result<Automaton, Limit> {
        Automaton::build(grammar, Some(sets), LR1_STATES)
    }

    fn build(
        grammar: &Grammar,
        sets: Option<&Sets>,
        most_states: Limit,
    ) -> Result<Automaton, Limit> {
        let mut closure = Closure::new(grammar, sets);
        let mut budget = LR_WORK.budget();
        let mut end = Terminals::with_capacity(grammar.terminal_count);
        end.insert(Sym::END.index());
        let ahead = if sets.is_some() {
            closure.number(end)
        } else {
            0
        };
        let mut states = vec![State::new(&[Item {
            rule: RuleId::START,
            dot: 0,
            ahead,
        }])];
        let mut numbers: FxHashMap<Vec<Item>, u32> = FxHashMap::default();
        let mut kernels: IndexVec<Sym, Vec<Item>> = index_vec![Vec::new(); grammar.symbols.len()];
        let mut items = Vec::new();
        let mut symbols = Vec::new();
        let mut next = 0;
        while next < states.len() {
            items.clone_from(&states[next].kernel);
            closure.close(&mut items);
            budget.spend(items.len())?;
            for &item in &items {
                match item.next(grammar) {
                    Some(symbol) => {
                        if kernels[symbol].is_empty() {
                            symbols.push(symbol);
                        }
                        kernels[symbol].push(Item {
                            dot: item.dot + 1,
                            ..item
                        });
                    }
                    None if item.rule == RuleId::START => {}
                    None => states[next].complete.push(item),
                }
            }
            let mut transitions = Vec::with_capacity(symbols.len());
            for symbol in symbols.drain(..) {
                let kernel = &mut kernels[symbol];
                kernel.sort_unstable();
                let target = numbers.get(kernel).copied().unwrap_or_else(|| {
                    numbers.insert(kernel.clone(), states.len() as u32);
                    states.push(State::new(kernel));
                    states.len() as u32 - 1
                });
                transitions.push((symbol, target));
                kernel.clear();
            }
            most_states.check(states.len())?;
            transitions.sort();
            states[next].transitions = transitions;
            states[next].complete.sort_unstable();
            next += 1;
        }
        Ok(Automaton {
            states,
            lookaheads: closure.lookaheads,
            is_canonical: sets.is_some(),
        })
    }

    /// Empty in the LR(0) automaton.
    pub fn lookahead(&self, item: Item) -> &Terminals {
        &self.lookaheads[item.ahead as usize]
    }

    /// For each state in turn, all its items with their look-aheads, the kernel first.
    pub fn closures<'a>(
        &'a self,
        grammar: &'a Grammar,
        sets: &'a Sets,
    ) -> impl Iterator<Item = Vec<(Item, Terminals)>> + 'a {
        let mut closure = Closure::new(grammar, self.is_canonical.then_some(sets));
        self.states.iter().map(move |state| {
            let renumbered = |&item: &Item| Item {
                ahead: closure.number(self.lookahead(item).clone()),
                ..item
            };
            let mut items = state.kernel.iter().map(renumbered).collect();
            closure.close(&mut items);
            items
                .into_iter()
                .map(|item| (item, closure.lookaheads[item.ahead as usize].clone()))
                .collect()
        })
    }
}
