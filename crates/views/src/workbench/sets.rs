//! Nullable, FIRST and FOLLOW, and the rounds that find them.

use super::{Block, Sheet, Workbench};
use crate::document::braced;
use limpide_draw::Table;
use limpide_grammar::{Grammar, SetKind, Sets, Terminals, members};
use serde::Serialize;
use std::collections::BTreeMap;

/// Every list is sorted by code point.
#[derive(Serialize)]
pub struct SetTable {
    /// In the order of the file.
    pub nonterminals: Vec<String>,
    pub nullable: Vec<String>,
    pub first: BTreeMap<String, Vec<String>>,
    pub follow: BTreeMap<String, Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub iterations: Vec<Iteration>,
}

#[derive(Serialize)]
pub struct Iteration {
    pub set: &'static str,
    pub round: usize,
    pub symbol: String,
    pub added: Vec<String>,
}

pub(super) fn sorted_names(grammar: &Grammar, set: &Terminals) -> Vec<String> {
    let mut names = grammar.names(members(set));
    names.sort_unstable();
    names
}

impl SetTable {
    pub fn new(bench: &Workbench, with_iterations: bool) -> SetTable {
        let grammar = bench.grammar;
        let sets = &bench.sets;
        let mut iterations = Vec::new();
        if with_iterations {
            Sets::observed(grammar, &mut |growth| {
                let set = match growth.kind {
                    SetKind::Nullable => "nullable",
                    SetKind::First => "FIRST",
                    SetKind::Follow => "FOLLOW",
                };
                if growth.symbol.index() > grammar.terminal_count {
                    let symbol = grammar.name(growth.symbol).into();
                    let added = sorted_names(grammar, growth.added);
                    iterations.push(Iteration {
                        set,
                        round: growth.round,
                        symbol,
                        added,
                    });
                }
            });
        }
        let by_name = |all: &[Terminals]| {
            grammar
                .nonterminals()
                .map(|it| {
                    (
                        grammar.name(it).into(),
                        sorted_names(grammar, &all[it.index()]),
                    )
                })
                .collect()
        };
        let mut nullable = grammar.names(
            grammar
                .nonterminals()
                .filter(|&symbol| sets.nullable[symbol]),
        );
        nullable.sort_unstable();
        let first = by_name(&sets.first.raw);
        let follow = by_name(&sets.follow.raw);
        SetTable {
            nonterminals: grammar.names(grammar.nonterminals()),
            nullable,
            first,
            follow,
            iterations,
        }
    }
}

impl Sheet for SetTable {
    fn blocks(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        for steps in self.iterations.chunk_by(|a, b| a.set == b.set) {
            let mut table = Table::new(["round", "symbol", "gains"]);
            for Iteration {
                round,
                symbol,
                added,
                ..
            } in steps
            {
                table.row([
                    round.to_string(),
                    symbol.clone(),
                    if added.is_empty() {
                        "ε".into()
                    } else {
                        braced(added)
                    },
                ]);
            }
            blocks.extend([
                Block::Heading(format!("Finding {}", steps[0].set)),
                Block::Table(table),
            ]);
        }
        let mut table = Table::new(["symbol", "nullable", "FIRST", "FOLLOW"]);
        for name in &self.nonterminals {
            let nullable = if self.nullable.binary_search(name).is_ok() {
                "yes"
            } else {
                "no"
            };
            table.row([
                name.clone(),
                nullable.into(),
                braced(&self.first[name]),
                braced(&self.follow[name]),
            ]);
        }
        blocks.push(Block::Table(table));
        blocks
    }
}
