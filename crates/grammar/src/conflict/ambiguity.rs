//! The search for two derivations of one phrase, outward from a conflict.
//!
//! Two parsers stand in the conflict's state, and each takes one of its actions. From then on they reduce as they
//! please but shift the same symbols, non-terminals included. What lies below them on the stack is chosen only when a
//! reduction needs it. Once both hold the same single non-terminal, they have derived one phrase in two ways.
//! Ambiguity is undecidable, so the search is best first and bounded: to find nothing proves nothing.

use super::context::Contexts;
use crate::limits::AMBIGUITY_SEARCH;
use crate::lr::{Action, Table};
use crate::{Grammar, RuleId, Sym, Tree};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};
use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Bounds the cost of one configuration, since an empty rule can grow a stack for ever.
const DEEPEST_STACK: usize = 48;

#[derive(Clone)]
pub struct Ambiguity {
    /// Different trees with the same root and the same frontier.
    pub trees: [Tree; 2],
    /// A whole sentence that holds the phrase, and takes the parser to the state of the conflict.
    pub sentence: Vec<Sym>,
}

impl Ambiguity {
    pub(super) fn uses(&self, rule: RuleId) -> bool {
        self.trees
            .iter()
            .flat_map(|tree| &tree.nodes)
            .any(|node| node.rule == Some(rule))
    }

    /// Whether the two leftmost derivations part by two of these rules, with this look-ahead as far as the phrase goes.
    pub(super) fn parts_at(&self, grammar: &Grammar, rules: &[RuleId], lookahead: &[Sym]) -> bool {
        let [first, second] = self.trees.each_ref().map(|tree| {
            let entered = tree.walk().filter(|visit| visit.position == 0);
            entered.map(|visit| &tree.nodes[visit.node])
        });
        let mut leaves_passed = 0;
        for (ours, theirs) in first.zip(second) {
            if ours.rule == theirs.rule {
                leaves_passed += usize::from(ours.rule.is_none());
                continue;
            }
            // In the sentence, a non-terminal that is a leaf derives its shortest.
            let shortest = grammar.shortest.rule(ours.symbol);
            let taken = [ours.rule, theirs.rule].map(|rule| rule.unwrap_or(shortest));
            let rest = grammar.shortest_sentence(&self.trees[0].frontier()[leaves_passed..]);
            return taken.iter().all(|rule| rules.contains(rule))
                && rest.iter().zip(lookahead).all(|(a, b)| a == b);
        }
        false
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct StackPair {
    /// Both start with the same state.
    stacks: [SmallVec<[u32; 8]>; 2],
    /// The action of the conflict, until the parser has taken it.
    owed: [Option<Action>; 2],
    has_shifted: bool,
}

#[derive(Clone, Copy)]
enum PairMove {
    /// One more symbol turns out to be at the bottom of both stacks.
    Uncover(Sym),
    Shift(Sym),
    Reduce(usize, RuleId),
}

pub(super) struct Search<'a> {
    grammar: &'a Grammar,
    table: &'a Table<'a>,
    predecessors: Vec<Vec<u32>>,
    contexts: OnceCell<Contexts>,
}

impl<'a> Search<'a> {
    pub fn new(grammar: &'a Grammar, table: &'a Table) -> Self {
        let mut predecessors = vec![Vec::new(); table.automaton.states.len()];
        for (from, state) in table.automaton.states.iter().enumerate() {
            for (_, to) in state.transitions() {
                predecessors[to].push(from as u32);
            }
        }
        Search {
            grammar,
            table,
            predecessors,
            contexts: OnceCell::new(),
        }
    }

    pub fn run(&self, state: usize, terminal: Sym, actions: [Action; 2]) -> Option<Ambiguity> {
        let stacks = [smallvec![state as u32], smallvec![state as u32]];
        let mut found = vec![(
            StackPair {
                stacks,
                owed: actions.map(Some),
                has_shifted: false,
            },
            None,
        )];
        let mut seen = FxHashSet::default();
        let mut pending = BinaryHeap::from([Reverse((0, 0, 0))]);
        while let Some(Reverse((_, index, cost))) = pending
            .pop()
            .filter(|_| found.len() <= AMBIGUITY_SEARCH.most)
        {
            let pair = found[index].0.clone();
            if pair.stacks[0].len() == 2
                && pair.stacks[0] == pair.stacks[1]
                && !pair.owes_a_reduction()
            {
                let history =
                    std::iter::successors(found[index].1, |&(parent, _): &(usize, PairMove)| {
                        found[parent].1
                    });
                let moves: Vec<_> = history.map(|it| it.1).collect();
                return Some(self.replay(pair.stacks[0][0] as usize, &moves));
            }
            self.moves(&pair, terminal, &mut |next, step, price| {
                if next.stacks.iter().all(|stack| stack.len() <= DEEPEST_STACK)
                    && seen.insert(next.clone())
                {
                    let estimate = cost + price + next.stacks[0].len() + next.stacks[1].len();
                    pending.push(Reverse((estimate, found.len(), cost + price)));
                    found.push((next, Some((index, step))));
                }
            });
        }
        None
    }

    /// Offers each pair that is one move away, with the move and its price.
    fn moves(
        &self,
        pair: &StackPair,
        terminal: Sym,
        offer: &mut dyn FnMut(StackPair, PairMove, usize),
    ) {
        let grammar = self.grammar;
        let states = &self.table.automaton.states;
        let tops = [0, 1].map(|side| pair.stacks[side][pair.stacks[side].len() - 1] as usize);
        let mut needs_more = pair.stacks[0].len() == 1
            && pair.stacks[0] == pair.stacks[1]
            && !pair.owes_a_reduction();
        for side in 0..2 {
            for rule in states[tops[side]].complete.iter().map(|item| item.rule) {
                let fits = || {
                    self.table
                        .lookahead(tops[side], rule)
                        .is_some_and(|it| it.contains(terminal.index()))
                };
                if pair.owed[side].is_some_and(|it| it != Action::Reduce(rule))
                    || !pair.has_shifted && !fits()
                {
                    continue;
                }
                let Some(below) = pair.stacks[side]
                    .len()
                    .checked_sub(grammar.rules[rule].right.len() + 1)
                else {
                    needs_more = true;
                    continue;
                };
                let target =
                    states[pair.stacks[side][below] as usize].after(grammar.rules[rule].left);
                let mut next = pair.clone();
                next.stacks[side].truncate(below + 1);
                next.stacks[side].push(target.expect("the state predicted the rule") as u32);
                next.owed[side] = None;
                offer(next, PairMove::Reduce(side, rule), 1);
            }
        }
        let bottom = pair.stacks[0][0] as usize;
        if let Some(symbol) = states[bottom].symbol(grammar).filter(|_| needs_more) {
            for (rank, &state) in self.predecessors[bottom].iter().enumerate() {
                let mut next = pair.clone();
                for stack in &mut next.stacks {
                    stack.insert(0, state);
                }
                // Many predecessors behave alike: try a few of them in depth before the rest.
                offer(
                    next,
                    PairMove::Uncover(symbol),
                    (rank + 1).ilog2() as usize * 2,
                );
            }
        }
        if pair.owes_a_reduction() {
            return;
        }
        for (symbol, first) in states[tops[0]]
            .transitions()
            .filter(|it| pair.has_shifted || it.0 == terminal)
        {
            let Some(second) = states[tops[1]].after(symbol) else {
                continue;
            };
            let mut next = StackPair {
                stacks: pair.stacks.clone(),
                owed: [None; 2],
                has_shifted: true,
            };
            next.stacks[0].push(first as u32);
            next.stacks[1].push(second as u32);
            // A symbol that only starts new rules leads away from the conflict.
            let continues = [first, second]
                .iter()
                .flat_map(|&it| &states[it].kernel)
                .any(|item| item.dot() > 1);
            offer(
                next,
                PairMove::Shift(symbol),
                if continues || !pair.has_shifted { 0 } else { 8 },
            );
        }
    }

    /// Builds the two trees from the moves, which come last first. The phrase starts in the state `bottom`.
    fn replay(&self, bottom: usize, moves: &[PairMove]) -> Ambiguity {
        let trees = [0, 1].map(|side| {
            let mut tree = Tree::new();
            let mut stack = Vec::new();
            for step in moves.iter().rev() {
                match *step {
                    PairMove::Uncover(symbol) => stack.insert(0, tree.leaf(symbol, 0)),
                    PairMove::Shift(symbol) => stack.push(tree.leaf(symbol, 0)),
                    PairMove::Reduce(by, rule) if by == side => {
                        tree.reduce(self.grammar, &mut stack, rule, 0)
                    }
                    PairMove::Reduce(..) => {}
                }
            }
            Tree {
                root: stack[0],
                ..tree
            }
        });
        let contexts = self
            .contexts
            .get_or_init(|| Contexts::new(self.grammar, self.table.automaton));
        let root = trees[0].nodes[trees[0].root].symbol;
        let sentence = contexts.sentence(self.grammar, bottom, root, &trees[0].frontier());
        Ambiguity { trees, sentence }
    }
}

impl StackPair {
    fn owes_a_reduction(&self) -> bool {
        self.owed
            .iter()
            .any(|action| matches!(action, Some(Action::Reduce(_))))
    }
}
