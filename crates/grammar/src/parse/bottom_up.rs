//! The LR driver. It makes no default reductions, so an error shows in the first state whose row has no action for it.

use super::{Input, Move, Observer, Parsed, Rejection, Step};
use crate::limits::PARSE_STEPS;
use crate::lr::{Action, Table};
use crate::{Grammar, Outcome, Sym, Tree};

pub fn by_lr(grammar: &Grammar, table: &Table, input: &Input, observer: &mut dyn Observer) -> Outcome<Parsed> {
    let (mut tree, mut nodes, mut symbols, mut states) = (Tree::new(), Vec::new(), Vec::new(), vec![0]);
    let (mut position, mut has_guessed, mut budget) = (0, false, PARSE_STEPS.budget());
    loop {
        let (state, next) = (states[symbols.len()], input.lexeme(position));
        budget.spend(1).map_err(|limit| limit.at(next.at))?;
        let cell = |terminal: Sym| table.actions(state, terminal).filter(move |_| !table.is_forbidden(state, terminal));
        let mut actions = next.terminal.into_iter().flat_map(cell);
        let action = match actions.next() {
            Some(Action::Shift(target)) => Move::Shift(target),
            Some(Action::Reduce(rule)) => Move::Reduce(rule),
            Some(Action::Accept) => Move::Accept,
            None => Move::Error,
        };
        let is_guess = actions.next().is_some();
        has_guessed |= is_guess;
        observer.step(Step { symbols: &symbols, states: &states, position, action, is_guess });
        match (action, next.terminal) {
            (Move::Shift(target), Some(terminal)) => {
                nodes.push(tree.leaf(terminal, position));
                symbols.push(terminal);
                states.push(target);
                position += 1;
            }
            (Move::Reduce(rule), _) => {
                let (left, length) = (grammar.rules[rule].left, grammar.rules[rule].right.len());
                tree.reduce(grammar, &mut nodes, rule, position);
                observer.reach(&tree, tree.root, length);
                let below = symbols.len() - length;
                let target = table.automaton.states[states[below]].after(left).expect("the state predicted the rule");
                symbols.splice(below.., [left]);
                states.splice(below + 1.., [target]);
            }
            (Move::Accept, _) => return Ok(Ok(tree)),
            _ => {
                let expected = grammar.terminals().filter(|&terminal| cell(terminal).next().is_some()).collect();
                return Ok(Err(Rejection { position, expected, has_guessed }));
            }
        }
    }
}
