//! Why a table has a conflict: the rules involved, a shortest input that gets there, a proof of ambiguity if a bounded
//! search finds one, and the likely fix.

mod ambiguity;
mod context;

pub use ambiguity::Ambiguity;

use crate::defects::left_corners;
use crate::digraph::{Paths, components};
use crate::lr::{self, Action, Method};
use crate::{Grammar, RuleId, Sets, Sym, ll};
use ambiguity::Search;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConflictKind {
    ShiftReduce,
    ReduceReduce,
    FirstFirst,
    FirstFollow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConflictFix {
    /// Declare how the rule's last terminal, if it has one, and the look-ahead bind.
    Precedence(Option<Sym>),
    /// The grammar is ambiguous, and precedence cannot help.
    Disambiguate,
    /// This method has no conflict.
    Stronger(Method),
    /// One terminal of look-ahead does not tell whether to reduce this non-terminal.
    Postpone(Sym),
    RemoveLeftRecursion,
    LeftFactor,
    MoreLookahead,
}

pub struct Conflict {
    pub kind: ConflictKind,
    /// The state, or the row of an LL table.
    pub place: usize,
    pub lookahead: Vec<Sym>,
    /// The rules involved; for LR, each with its dot.
    pub rules: Vec<(RuleId, Option<usize>)>,
    /// A shortest input after which the parser is there.
    pub input: Vec<Sym>,
    pub ambiguity: Option<Ambiguity>,
    pub fix: ConflictFix,
}

/// Explains the first `most` conflicts. `stronger` is a method known to have none.
pub fn of_lr(
    grammar: &Grammar,
    table: &lr::Table,
    stronger: Option<Method>,
    most: usize,
) -> Vec<Conflict> {
    if table.counts.conflicts() == 0 {
        return Vec::new();
    }
    let states = &table.automaton.states;
    let paths = Paths::new(states.len(), |state, edge| {
        for (symbol, to) in states[state].transitions() {
            edge(to, grammar.shortest.length(symbol), symbol);
        }
    });
    let search = Search::new(grammar, table);
    let explain = |(state, terminal)| {
        let actions: Vec<_> = table.actions(state, terminal).collect();
        let mut rules = Vec::new();
        for &action in &actions {
            match action {
                Action::Shift(to) => rules.extend(
                    states[to]
                        .kernel
                        .iter()
                        .map(|it| (it.rule, Some(it.dot() - 1))),
                ),
                Action::Reduce(rule) => rules.push((rule, Some(grammar.rules[rule].right.len()))),
                Action::Accept => rules.push((RuleId::START, Some(1))),
            }
        }
        let kind = if matches!(actions[0], Action::Reduce(_)) {
            ConflictKind::ReduceReduce
        } else {
            ConflictKind::ShiftReduce
        };
        let ambiguity = stronger
            .is_none()
            .then(|| search.run(state, terminal, [actions[0], actions[1]]))
            .flatten();
        let reduced = &grammar.rules[rules[rules.len() + 1 - actions.len()].0];
        let fix = match (stronger, &ambiguity) {
            (Some(method), _) => ConflictFix::Stronger(method),
            (None, None) => ConflictFix::Postpone(reduced.left),
            (None, Some(_)) if matches!(actions[0], Action::Shift(_)) => ConflictFix::Precedence(
                reduced
                    .right
                    .iter()
                    .rev()
                    .copied()
                    .find(|&symbol| grammar.is_terminal(symbol)),
            ),
            (None, Some(_)) => ConflictFix::Disambiguate,
        };
        let input = grammar.shortest_sentence(&paths.labels_to(state));
        Conflict {
            kind,
            place: state,
            lookahead: vec![terminal],
            rules,
            input,
            ambiguity,
            fix,
        }
    };
    table.conflicts().take(most).map(explain).collect()
}

/// Explains the first `most` conflicts. One of the `known` ambiguities goes with the cell at which its trees part.
pub fn of_ll(
    grammar: &Grammar,
    sets: &Sets,
    table: &ll::Table,
    known: &[Ambiguity],
    most: usize,
) -> Vec<Conflict> {
    let mut knot = vec![0; grammar.symbols.len()];
    for (number, component) in components(&left_corners(grammar)).into_iter().enumerate() {
        for symbol in component {
            knot[symbol] = number;
        }
    }
    let explain = |(row, word): (usize, &ll::Word)| {
        let symbol = table.rows[row].symbol;
        let rules = &table.rows[row].cells[word];
        let rights = || rules.iter().map(|&rule| &grammar.rules[rule].right);
        let by_first = rights()
            .filter(|right| sets.starts_with(grammar, right, word[0]))
            .count()
            > 1;
        let ambiguity = known
            .iter()
            .find(|it| it.parts_at(grammar, rules, word))
            .cloned();
        let uses_several = |it: &Ambiguity| rules.iter().filter(|&&rule| it.uses(rule)).count() > 1;
        let fix = if ambiguity.is_some() || known.iter().any(uses_several) {
            ConflictFix::Disambiguate
        } else if rights()
            .flat_map(|right| grammar.corners(right))
            .any(|it| knot[it.index()] == knot[symbol.index()])
        {
            ConflictFix::RemoveLeftRecursion
        } else if rights()
            .skip(1)
            .any(|it| !it.is_empty() && it.first() == grammar.rules[rules[0]].right.first())
        {
            ConflictFix::LeftFactor
        } else {
            ConflictFix::MoreLookahead
        };
        Conflict {
            kind: if by_first {
                ConflictKind::FirstFirst
            } else {
                ConflictKind::FirstFollow
            },
            place: row,
            lookahead: word.to_vec(),
            rules: rules.iter().map(|&rule| (rule, None)).collect(),
            input: input_to_row(
                grammar,
                sets,
                table,
                row,
                (table.k == 1 && !by_first).then_some(word[0]),
            ),
            ambiguity,
            fix,
        }
    };
    table.conflicts().take(most).map(explain).collect()
}

/// A shortest input after which `row` is on top of the stack, with something below that starts with `follower`.
fn input_to_row(
    grammar: &Grammar,
    sets: &Sets,
    table: &ll::Table,
    row: usize,
    follower: Option<Sym>,
) -> Vec<Sym> {
    // A node is a row, and whether the follower can come next. The low bit is flipped so that node 0 is the start.
    let at_start = follower.is_none_or(|it| it == Sym::END);
    let node = |row: usize, follows: bool| 2 * row + usize::from(follows != at_start);
    let paths = Paths::new(2 * table.rows.len(), |from, edge| {
        for (&rule, below) in &table.rows[from / 2].rows_below {
            let right = &grammar.rules[rule].right;
            for (index, inner) in below
                .iter()
                .enumerate()
                .filter_map(|(index, row)| Some((index, (*row)?)))
            {
                let rest = &right[index + 1..];
                let inherits =
                    from == node(from / 2, true) && rest.iter().all(|&it| grammar.is_nullable(it));
                let follows = follower
                    .is_none_or(|terminal| inherits || sets.starts_with(grammar, rest, terminal));
                edge(
                    node(inner, follows),
                    grammar.shortest.total(&right[..index]),
                    &right[..index],
                );
            }
        }
    });
    debug_assert_ne!(paths.weight(node(row, true)), usize::MAX);
    grammar.shortest_sentence(&paths.labels_to(node(row, true)).concat())
}
