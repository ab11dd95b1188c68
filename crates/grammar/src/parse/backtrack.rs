//! Naive recursive descent: try the rules in order, and on a failure undo the latest choice that has another.
//!
//! It takes any grammar without left recursion, in time that can be exponential. The stack is restored from a log of
//! the moves, so a step costs only the length of its rule.

use super::{
    Move, ParseObserver, Parsed, ParserInput, ParserStep, Rejection, refuse_left_recursion,
};
use crate::limits::PARSE_STEPS;
use crate::{Grammar, Outcome, Sym, Tree};
use std::collections::BTreeSet;

/// A symbol that left the stack, and for a non-terminal, which of its rules replaced it.
type Logged = (Sym, Option<usize>);

pub fn by_backtracking(
    grammar: &Grammar,
    input: &ParserInput,
    observer: &mut dyn ParseObserver,
) -> Outcome<Parsed> {
    refuse_left_recursion(grammar)?;
    let mut symbols = vec![Sym::END, grammar.start()];
    let mut log = Vec::<Logged>::new();
    let mut position = 0;
    let mut choice = 0;
    let mut budget = PARSE_STEPS.budget();
    let mut furthest = 0;
    let mut expected = BTreeSet::new();
    let mut open_choices = 0;
    let has_another = |symbol, choice: usize| choice + 1 < grammar.rules_of(symbol).len();
    loop {
        budget
            .spend(1)
            .map_err(|limit| limit.at(input.lexeme(furthest).at))?;
        let top = symbols[symbols.len() - 1];
        let action = match grammar.is_terminal(top) {
            false => Move::Expand(grammar.rules_of(top)[choice]),
            true if !input.holds(position, top) => {
                [Move::Error, Move::Backtrack][usize::from(open_choices > 0)]
            }
            true if symbols.len() == 1 => Move::Accept,
            true => Move::Match(top),
        };
        observer.step(ParserStep {
            symbols: &symbols,
            states: &[],
            row: None,
            position,
            action,
            is_guess: false,
        });
        match action {
            Move::Accept => return Ok(Ok(tree_of(grammar, &log))),
            Move::Expand(rule) => {
                symbols.splice(
                    symbols.len() - 1..,
                    grammar.rules[rule].right.iter().rev().copied(),
                );
                open_choices += usize::from(has_another(top, choice));
                log.push((top, Some(std::mem::take(&mut choice))));
            }
            Move::Match(_) => {
                symbols.pop();
                log.push((top, None));
                position += 1;
            }
            _ => {
                if position > furthest {
                    furthest = position;
                    expected = BTreeSet::new();
                }
                if position == furthest {
                    expected.insert(top);
                }
                while choice == 0 {
                    let Some((symbol, taken)) = log.pop() else {
                        let expected = expected.into_iter().collect();
                        return Ok(Err(Rejection {
                            position: furthest,
                            expected,
                            has_guessed: false,
                        }));
                    };
                    let pushed = taken.map_or(0, |it| {
                        grammar.rules[grammar.rules_of(symbol)[it]].right.len()
                    });
                    symbols.splice(symbols.len() - pushed.., [symbol]);
                    position -= usize::from(taken.is_none());
                    choice = taken
                        .filter(|&it| has_another(symbol, it))
                        .map_or(0, |it| it + 1);
                }
                open_choices -= 1;
            }
        }
    }
}

/// The log of a success is a leftmost derivation.
fn tree_of(grammar: &Grammar, log: &[Logged]) -> Tree {
    let mut tree = Tree::new();
    let mut position = 0;
    let mut pending = vec![tree.leaf(grammar.start(), 0)];
    for &(symbol, choice) in log {
        let node = pending
            .pop()
            .expect("each entry took a symbol from the stack");
        tree.nodes[node].token = position;
        match choice {
            Some(choice) => tree.expand(grammar, node, grammar.rules_of(symbol)[choice]),
            None => position += 1,
        }
        pending.extend(tree.nodes[node].children.iter().rev());
    }
    tree
}
