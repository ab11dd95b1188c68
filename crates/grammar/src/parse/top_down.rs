//! The predictive parser, for any k.

use super::{
    Move, ParseObserver, Parsed, ParserInput, ParserStep, Rejection, refuse_left_recursion,
};
use crate::limits::PARSE_STEPS;
use crate::ll::{Row, Table, Word};
use crate::{Grammar, NodeId, Outcome, RuleId, Sets, Sym, Terminals, Tree, members};

/// The parser's stack holds symbols, and between them marks for the observer.
enum StackEntry {
    /// With the row of a non-terminal.
    Derive(NodeId, Option<usize>),
    Reach(NodeId, usize),
}

pub fn by_ll(
    grammar: &Grammar,
    table: &Table,
    input: &ParserInput,
    observer: &mut dyn ParseObserver,
) -> Outcome<Parsed> {
    refuse_left_recursion(grammar)?;
    let mut tree = Tree::new();
    let mut symbols = vec![Sym::END, grammar.start()];
    let mut tasks = vec![StackEntry::Derive(tree.leaf(grammar.start(), 0), Some(0))];
    let mut position = 0;
    let mut has_guessed = false;
    let mut budget = PARSE_STEPS.budget();
    let mut expanded_since_match = Vec::new();
    let (position, expected) = loop {
        let row = match tasks.last() {
            Some(&StackEntry::Derive(_, row)) => row,
            _ => None,
        };
        let mut tell = |symbols: &[Sym], action, is_guess| {
            observer.step(ParserStep {
                symbols,
                states: &[],
                row,
                position,
                action,
                is_guess,
            });
            budget
                .spend(1)
                .map_err(|limit| limit.at(input.lexeme(position).at))
        };
        let top = symbols[symbols.len() - 1];
        match tasks.pop() {
            Some(StackEntry::Reach(node, through)) => observer.reach(&tree, node, through),
            Some(StackEntry::Derive(node, Some(row))) => {
                let row = &table.rows[row];
                let ahead = input
                    .lexemes
                    .iter()
                    .skip(position)
                    .take(table.k)
                    .map_while(|it| it.terminal)
                    .collect();
                let Some(rules) = row.cells.get(&ahead) else {
                    tell(&symbols, Move::Error, false)?;
                    break mismatch(row, &ahead, position);
                };
                // Of several rules, one that can take the next token comes before one that is there to vanish.
                let is_solid = |rule: &RuleId| !grammar.rules[*rule].right.is_empty();
                let rule = rules.iter().copied().find(is_solid).unwrap_or(rules[0]);
                has_guessed |= rules.len() > 1;
                expanded_since_match.push(top);
                tell(&symbols, Move::Expand(rule), rules.len() > 1)?;
                symbols.splice(
                    symbols.len() - 1..,
                    grammar.rules[rule].right.iter().rev().copied(),
                );
                tree.nodes[node].token = position;
                tree.expand(grammar, node, rule);
                for (index, &child) in tree.nodes[node].children.iter().enumerate().rev() {
                    tasks.extend([
                        StackEntry::Reach(node, index + 1),
                        StackEntry::Derive(child, row.rows_below[&rule][index]),
                    ]);
                }
                tasks.push(StackEntry::Reach(node, 0));
            }
            _ if !input.holds(position, top) => {
                tell(&symbols, Move::Error, false)?;
                break (position, vec![top]);
            }
            Some(StackEntry::Derive(node, None)) => {
                tell(&symbols, Move::Match(top), false)?;
                tree.nodes[node].token = position;
                symbols.pop();
                expanded_since_match.clear();
                position += 1;
            }
            None => return tell(&symbols, Move::Accept, false).map(|()| Ok(tree)),
        }
    };
    let found = input.lexeme(position).terminal;
    let expected = if table.k == 1 {
        continuations(grammar, symbols, &expanded_since_match, found)
    } else {
        expected
    };
    Ok(Err(Rejection {
        position,
        expected,
        has_guessed,
    }))
}

/// What could have come in place of `found`. An LL(1) row does not tell: FOLLOW is wider than the stack allows, and
/// symbols may already have vanished on the wrong token.
fn continuations(
    grammar: &Grammar,
    mut stack: Vec<Sym>,
    expanded: &[Sym],
    found: Option<Sym>,
) -> Vec<Sym> {
    let sets = Sets::new(grammar);
    let mut terminals = Terminals::new();
    stack.reverse();
    sets.add_first(&stack, &mut terminals);
    for &symbol in expanded.iter() {
        terminals.union_with(&sets.first[symbol]);
    }
    members(&terminals)
        .filter(|&terminal| Some(terminal) != found)
        .collect()
}

/// The first token of a look-ahead that no cell of the row has there, and what the cells have instead.
fn mismatch(row: &Row, ahead: &Word, position: usize) -> (usize, Vec<Sym>) {
    let shared = |word: &Word| word.iter().zip(ahead).take_while(|(a, b)| a == b).count();
    let fits = row.cells.keys().map(shared).max().unwrap_or(0);
    let nearest = row.cells.keys().filter(|word| shared(word) == fits);
    let mut expected: Vec<_> = nearest.filter_map(|word| word.get(fits).copied()).collect();
    expected.dedup();
    (position + fits, expected)
}
