//! LALR(1) look-aheads by DeRemer and Pennello's relations, without building any LR(1) state.
//!
//! For each transition (p, A) on a non-terminal:
//! - Read(p, A) is what its target shifts, and Read of the transitions on nullable symbols from there (*reads*);
//! - Follow(p, A) is Read(p, A), and Follow(q, B) where `B -> β A γ`, γ is nullable and β leads from q to p (*includes*).
//!
//! A reduction by `A -> ω` then takes Follow(p, A) for each p from which ω leads to its state (*lookback*).
//! Both systems are solved in one pass over their strongly connected components: linear in the relations.

use super::Automaton;
use crate::digraph::{Edges, components};
use crate::limits::{LR_WORK, Limit};
use crate::{Grammar, Sym, Terminals};

/// For each state, the look-aheads of each of its complete items.
pub(super) fn lookaheads(
    grammar: &Grammar,
    automaton: &Automaton,
) -> Result<Vec<Vec<Terminals>>, Limit> {
    let states = &automaton.states;
    let mut budget = LR_WORK.budget();
    let (mut gotos, mut firsts): (Vec<(usize, Sym, usize)>, _) = (Vec::new(), vec![0]);
    for (from, state) in states.iter().enumerate() {
        gotos.extend(
            state
                .transitions()
                .filter(|it| !grammar.is_terminal(it.0))
                .map(|(on, to)| (from, on, to)),
        );
        firsts.push(gotos.len());
    }
    budget.spend(gotos.len() * (8 + grammar.terminal_count / 64))?;
    let from = |state: usize| firsts[state]..firsts[state + 1];
    let number = |state: usize, symbol: Sym| {
        firsts[state] + gotos[from(state)].partition_point(|it| it.1 < symbol)
    };

    let shifts: Vec<_> = states.iter().map(|state| state.shifts(grammar)).collect();
    let mut follow: Vec<_> = gotos.iter().map(|&(_, _, to)| shifts[to].clone()).collect();
    let mut reads = Vec::with_capacity(gotos.len());
    for &(_, _, to) in &gotos {
        budget.spend(from(to).len())?;
        reads.push(
            from(to)
                .filter(|&next| grammar.is_nullable(gotos[next].1))
                .collect(),
        );
    }
    unite_along(&reads, &mut follow);

    let mut includes = vec![Vec::new(); gotos.len()];
    let mut lookbacks = Vec::new();
    for (goto, &(origin, left, _)) in gotos.iter().enumerate() {
        for &rule in grammar.rules_of(left) {
            let right = &grammar.rules[rule].right;
            let mut state = origin;
            budget.spend(1 + right.len())?;
            let last_solid = right
                .iter()
                .rposition(|&symbol| !grammar.is_nullable(symbol))
                .unwrap_or(0);
            for (index, &symbol) in right.iter().enumerate() {
                if index >= last_solid && !grammar.is_terminal(symbol) {
                    includes[number(state, symbol)].push(goto);
                }
                state = states[state]
                    .after(symbol)
                    .expect("the closure holds the rule");
            }
            let item = states[state]
                .complete
                .partition_point(|item| item.rule < rule);
            lookbacks.push([state, item, goto].map(|it| it as u32));
        }
    }
    unite_along(&includes, &mut follow);

    let empty = Terminals::with_capacity(grammar.terminal_count);
    let mut result: Vec<_> = states
        .iter()
        .map(|state| vec![empty.clone(); state.complete.len()])
        .collect();
    for [state, item, goto] in lookbacks {
        result[state as usize][item as usize].union_with(&follow[goto as usize]);
    }
    Ok(result)
}

/// Makes each set include those of all the nodes that its own reaches.
fn unite_along(edges: &Edges, sets: &mut [Terminals]) {
    let mut union = Terminals::new();
    for component in components(edges) {
        union.clear();
        let reached = component.iter().flat_map(|&member| &edges[member]);
        for &node in component.iter().chain(reached) {
            union.union_with(&sets[node]);
        }
        for &member in component.iter() {
            sets[member].union_with(&union);
        }
    }
}
