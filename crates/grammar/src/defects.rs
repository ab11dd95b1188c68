//! What is wrong with a grammar whatever the method: useless symbols and cycles; and left recursion.

use crate::digraph::cycles;
use crate::{Grammar, Sym};

pub struct Defects {
    /// Non-terminals that derive no string of terminals.
    pub unproductive: Vec<Sym>,
    /// The other non-terminals that no sentence uses.
    pub unreachable: Vec<Sym>,
    /// Chains in which each symbol derives the next alone, and the last the first. One for each knot of them.
    pub cycles: Vec<Vec<Sym>>,
    /// Likewise, where each derives a form that starts with the next.
    pub left_recursion: Vec<Vec<Sym>>,
}

impl Defects {
    pub fn new(grammar: &Grammar) -> Defects {
        let useless = grammar
            .nonterminals()
            .filter(|&symbol| grammar.rules_of(symbol).is_empty());
        let (unreachable, unproductive) =
            useless.partition(|&symbol| grammar.shortest.is_productive(&[symbol]));
        let mut alone = vec![Vec::new(); grammar.symbols.len()];
        for (_, rule) in grammar.useful_rules() {
            let mut solid = rule
                .right
                .iter()
                .filter(|&&symbol| !grammar.is_nullable(symbol));
            match (solid.next(), solid.next()) {
                (None, _) => {
                    alone[rule.left.index()].extend(rule.right.iter().map(|symbol| symbol.index()))
                }
                (Some(symbol), None) => alone[rule.left.index()].push(symbol.index()),
                _ => {}
            }
        }
        let chains = |edges: &[Vec<usize>]| {
            cycles(edges)
                .into_iter()
                .map(|cycle| cycle.into_iter().map(Sym::new).collect())
                .collect()
        };
        Defects {
            unproductive,
            unreachable,
            cycles: chains(&alone),
            left_recursion: chains(&left_corners(grammar)),
        }
    }
}

/// For each symbol, those that can start one of its rules.
pub(crate) fn left_corners(grammar: &Grammar) -> Vec<Vec<usize>> {
    let mut edges = vec![Vec::new(); grammar.symbols.len()];
    for (_, rule) in grammar.useful_rules() {
        edges[rule.left.index()].extend(
            grammar
                .corners(&rule.right)
                .iter()
                .map(|symbol| symbol.index()),
        );
    }
    edges
}
