//! Conflicts, explained in words.

use super::parsing::{nodes_of, tree_graph};
use super::sheet::facts;
use super::tables::row_name;
use super::{Block, Method, Sheet, Workbench, parsing};
use crate::document::counted;
use limpide_draw::Graph;
use limpide_grammar::conflict::{self, ConflictFix, ConflictKind};
use limpide_grammar::{Grammar, ll, lr};
use serde::Serialize;

/// How many conflicts of the LALR table are searched for an ambiguity that explains those of an LL table.
const MOST_SEARCHES: usize = 5;

#[derive(Serialize)]
pub struct Conflicts {
    pub method: String,
    /// The cells that have a conflict. Only the first of them may be explained.
    pub cells: usize,
    pub explained: Vec<ShownConflict>,
}

#[derive(Serialize)]
pub struct ShownConflict {
    pub kind: &'static str,
    /// The index of the table's row, and its name.
    pub row: usize,
    pub place: String,
    pub lookahead: String,
    pub rules: Vec<String>,
    /// A shortest input that reaches the conflict.
    pub input: Vec<String>,
    pub ambiguity: Option<ShownAmbiguity>,
    pub fix: String,
}

#[derive(Serialize)]
pub struct ShownAmbiguity {
    pub sentence: String,
    /// Of the part of the sentence that has two.
    pub derivations: [String; 2],
    pub trees: [Vec<parsing::ShownNode>; 2],
}

impl Conflicts {
    pub fn of_lr(bench: &Workbench, table: &lr::Table, most: usize) -> Conflicts {
        let cells = table.conflicts().count();
        let stronger = bench.first_clean(
            lr::Method::ALL
                .into_iter()
                .filter(|&it| it > table.method && cells > 0),
        );
        let method = Method::Lr(table.method);
        let found = conflict::of_lr(bench.grammar, table, stronger, most);
        let explain = |it: &conflict::Conflict| {
            ShownConflict::new(bench.grammar, method, it, format!("state {}", it.place))
        };
        Conflicts {
            method: method.to_string(),
            cells,
            explained: found.iter().map(explain).collect(),
        }
    }

    pub fn of_ll(bench: &Workbench, table: &ll::Table, most: usize) -> Conflicts {
        let grammar = bench.grammar;
        let method = Method::Ll(table.k);
        let cells = table.conflicts().count();
        let lalr = (cells > 0)
            .then(|| bench.lr(lr::Method::Lalr).ok())
            .flatten();
        let searched = lalr
            .iter()
            .flat_map(|lalr| conflict::of_lr(grammar, lalr, None, MOST_SEARCHES));
        let known: Vec<_> = searched.filter_map(|it| it.ambiguity).collect();
        let explain = |it: conflict::Conflict| {
            ShownConflict::new(
                grammar,
                method,
                &it,
                row_name(grammar, &table.rows[it.place]),
            )
        };
        let explained = conflict::of_ll(grammar, &bench.sets, table, &known, most)
            .into_iter()
            .map(explain)
            .collect();
        Conflicts {
            method: method.to_string(),
            cells,
            explained,
        }
    }
}

impl ShownConflict {
    fn new(
        grammar: &Grammar,
        method: Method,
        conflict: &conflict::Conflict,
        place: String,
    ) -> ShownConflict {
        let kind = match conflict.kind {
            ConflictKind::ShiftReduce => "shift/reduce",
            ConflictKind::ReduceReduce => "reduce/reduce",
            ConflictKind::FirstFirst => "FIRST/FIRST",
            ConflictKind::FirstFollow => "FIRST/FOLLOW",
        };
        let rule = |&(rule, dot)| match dot {
            Some(dot) => grammar.item_text(rule, dot),
            None => grammar.rule_text(rule),
        };
        let ambiguity = conflict.ambiguity.as_ref().map(|it| ShownAmbiguity {
            sentence: grammar.phrase(&it.sentence),
            derivations: it.trees.each_ref().map(|tree| tree.bracketed(grammar)),
            trees: it
                .trees
                .each_ref()
                .map(|tree| nodes_of(grammar, tree, None).0),
        });
        let lookahead = grammar.phrase(&conflict.lookahead);
        let fix = advice(grammar, method, conflict.fix, &lookahead);
        let rules = conflict.rules.iter().map(rule).collect();
        let input = grammar.names(conflict.input.iter().copied());
        ShownConflict {
            kind,
            row: conflict.place,
            place,
            lookahead,
            rules,
            input,
            ambiguity,
            fix,
        }
    }
}

fn advice(grammar: &Grammar, method: Method, fix: ConflictFix, next: &str) -> String {
    match (fix, method) {
        (ConflictFix::Precedence(Some(own)), _) if grammar.name(own) == next => {
            format!("declare the associativity of {next}: %left reduces, %right shifts")
        }
        (ConflictFix::Precedence(Some(own)), _) => {
            format!(
                "declare the precedence of {} and {next}; the one declared later binds tighter",
                grammar.name(own)
            )
        }
        (ConflictFix::Precedence(None), _) => {
            format!("declare the precedence of {next}, and give the reduced rule a %prec")
        }
        (ConflictFix::Disambiguate, _) => {
            "no method helps: change the rules so that only one of the derivations remains".into()
        }
        (ConflictFix::Stronger(method), _) => {
            format!("use a stronger method: {method} has no conflict")
        }
        (ConflictFix::Postpone(symbol), _) => {
            let name = grammar.name(symbol);
            format!(
                "no ambiguity was found, so more look-ahead may be needed: write out the rules of {name} where it is used"
            )
        }
        (ConflictFix::RemoveLeftRecursion, _) => {
            "remove the left recursion (--rewrite left-recursion), or use an LR method".into()
        }
        (ConflictFix::LeftFactor, _) => {
            "factor out the common prefix (--rewrite left-factor)".into()
        }
        (ConflictFix::MoreLookahead, method) => {
            let longer = if let Method::Ll(k) = method { k + 1 } else { 2 };
            format!(
                "look further ahead (--method ll{longer}), substitute and factor the rules, or use an LR method"
            )
        }
    }
}

impl Sheet for Conflicts {
    fn blocks(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        for ShownConflict {
            kind,
            place,
            lookahead,
            rules,
            input,
            ambiguity,
            fix,
            ..
        } in &self.explained
        {
            let mut rows: Vec<_> = ["between"]
                .into_iter()
                .chain(std::iter::repeat("and"))
                .zip(rules.iter().cloned())
                .collect();
            rows.push((
                "input",
                input.iter().map(|it| format!("{it} ")).collect::<String>() + "• " + lookahead,
            ));
            if let Some(ShownAmbiguity {
                sentence,
                derivations,
                ..
            }) = ambiguity
            {
                rows.push(("ambiguous", sentence.clone()));
                rows.extend(["either", "or"].into_iter().zip(derivations.clone()));
            }
            rows.push(("fix", fix.clone()));
            blocks.extend([
                Block::Heading(format!(
                    "{}: {kind} conflict in {place} on {lookahead}",
                    self.method
                )),
                facts(rows),
            ]);
        }
        let method = &self.method;
        let rest = self.cells - self.explained.len();
        if self.cells == 0 {
            blocks.push(Block::Text(format!("{method} has no conflict.")));
        } else if rest > 0 {
            blocks.push(Block::Text(format!(
                "{method} has {}; --explain N explains the first N.",
                counted(rest, "more conflict")
            )));
        }
        blocks
    }

    fn graphs(&self) -> Vec<Graph> {
        let ambiguities = self
            .explained
            .iter()
            .filter_map(|conflict| conflict.ambiguity.as_ref());
        ambiguities
            .flat_map(|it| it.trees.iter().map(|tree| tree_graph(&it.sentence, tree)))
            .collect()
    }
}
