//! The LR driver. It makes no default reductions, so an error shows in the first state whose row has no action for it.

use super::{Move, ParseObserver, Parsed, ParserInput, ParserStep, Rejection};
use crate::limits::{Budget, PARSE_STEPS};
use crate::lr::{Action, Table};
use crate::{Grammar, Outcome, Sym, Tree};

pub fn by_lr(
    grammar: &Grammar,
    table: &Table,
    input: &ParserInput,
    observer: &mut dyn ParseObserver,
) -> Outcome<Parsed> {
    let mut tree = Tree::new();
    let mut nodes = Vec::new();
    let mut symbols = Vec::new();
    let mut states = vec![0];
    let mut position = 0;
    let mut has_guessed = false;
    let mut budget = PARSE_STEPS.budget();
    // The stack as the last shift left it: how many of its states are still there, and the others from the top down.
    let mut intact = 1;
    let mut popped = Vec::new();
    loop {
        let state = states[symbols.len()];
        let next = input.lexeme(position);
        budget.spend(1).map_err(|limit| limit.at(next.at))?;
        let mut actions = next
            .terminal
            .into_iter()
            .flat_map(|terminal| cell(table, state, terminal));
        let action = match actions.next() {
            Some(Action::Shift(target)) => Move::Shift(target),
            Some(Action::Reduce(rule)) => Move::Reduce(rule),
            Some(Action::Accept) => Move::Accept,
            None => Move::Error,
        };
        let is_guess = actions.next().is_some();
        has_guessed |= is_guess;
        observer.step(ParserStep {
            symbols: &symbols,
            states: &states,
            row: Some(state),
            position,
            action,
            is_guess,
        });
        match (action, next.terminal) {
            (Move::Shift(target), Some(terminal)) => {
                nodes.push(tree.leaf(terminal, position));
                symbols.push(terminal);
                states.push(target);
                position += 1;
                intact = states.len();
                popped.clear();
            }
            (Move::Reduce(rule), _) => {
                let left = grammar.rules[rule].left;
                let length = grammar.rules[rule].right.len();
                tree.reduce(grammar, &mut nodes, rule, position);
                observer.reach(&tree, tree.root, length);
                let below = symbols.len() - length;
                let target = table.automaton.states[states[below]]
                    .after(left)
                    .expect("the state predicted the rule");
                while intact > below + 1 {
                    intact -= 1;
                    popped.push(states[intact]);
                }
                symbols.splice(below.., [left]);
                states.splice(below + 1.., [target]);
            }
            (Move::Accept, _) => return Ok(Ok(tree)),
            _ => {
                // The reductions made on the wrong token may have ruled out right ones, so they are undone.
                states.splice(intact.., popped.into_iter().rev());
                let mut budget = PARSE_STEPS.budget();
                let expected = grammar
                    .terminals()
                    .filter(|&it| fits(grammar, table, &states, it, &mut budget))
                    .collect();
                return Ok(Err(Rejection {
                    position,
                    expected,
                    has_guessed,
                }));
            }
        }
    }
}

fn cell(table: &Table, state: usize, terminal: Sym) -> impl Iterator<Item = Action> {
    table
        .actions(state, terminal)
        .filter(move |_| !table.is_forbidden(state, terminal))
}

/// Whether the parser would shift or accept `terminal` after its reductions. Past the budget, one action is enough.
fn fits(
    grammar: &Grammar,
    table: &Table,
    mut stack: &[usize],
    terminal: Sym,
    budget: &mut Budget,
) -> bool {
    let top = |stack: &[usize], pushed: &[usize]| *pushed.last().unwrap_or(&stack[stack.len() - 1]);
    let mut pushed = Vec::new();
    loop {
        let rule = match cell(table, top(stack, &pushed), terminal).next() {
            Some(Action::Reduce(rule)) if budget.spend(1).is_ok() => &grammar.rules[rule],
            action => return action.is_some(),
        };
        stack = &stack[..stack.len() - rule.right.len().saturating_sub(pushed.len())];
        pushed.truncate(pushed.len().saturating_sub(rule.right.len()));
        let target = table.automaton.states[top(stack, &pushed)].after(rule.left);
        pushed.push(target.expect("the state predicted the rule"));
    }
}
