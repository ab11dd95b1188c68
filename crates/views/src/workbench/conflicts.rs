//! Conflicts, explained in words.

use super::parsing::{nodes_of, tree_graph};
use super::sheet::facts;
use super::tables::row_name;
use super::verdict::DEFAULT_K;
use super::{Block, Method, Sheet, Workbench, parsing};
use crate::document::counted;
use limpide_draw::Graph;
use limpide_grammar::conflict::{self, ConflictFix, ConflictKind};
use limpide_grammar::parse::refuse_left_recursion;
use limpide_grammar::{Grammar, ll, lr};
use serde::Serialize;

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
            ShownConflict::new(bench.grammar, it, format!("state {}", it.place), None)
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
        let mut explained = Vec::new();
        if cells > 0 {
            let instead = method_without_conflicts(bench, table.k);
            for it in conflict::of_ll(grammar, &bench.sets, table, bench.ambiguities(), most) {
                let place = row_name(grammar, &table.rows[it.place]);
                explained.push(ShownConflict::new(grammar, &it, place, instead));
            }
        }
        Conflicts {
            method: method.to_string(),
            cells,
            explained,
        }
    }
}

/// What can take the place of LL(k): a little more look-ahead, or else an LR method.
fn method_without_conflicts(bench: &Workbench, k: usize) -> Option<Method> {
    let is_clean = |k: &usize| bench.ll(*k).is_ok_and(|it| it.conflicts().next().is_none());
    let may_be_ll = bench.ambiguities().is_empty() && refuse_left_recursion(bench.grammar).is_ok();
    if may_be_ll && let Some(longer) = (k + 1..=DEFAULT_K.max(k + 1)).find(is_clean) {
        return Some(Method::Ll(longer));
    }
    bench.clean_lr_parser()
}

impl ShownConflict {
    /// `instead` is a method that has no conflict.
    fn new(
        grammar: &Grammar,
        conflict: &conflict::Conflict,
        place: String,
        instead: Option<Method>,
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
        let mut fix = advice(grammar, conflict.fix, &lookahead);
        if let Some(method) = instead {
            fix += &format!(", or use {method}, whose table has no conflict");
        }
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

fn advice(grammar: &Grammar, fix: ConflictFix, next: &str) -> String {
    match fix {
        ConflictFix::Precedence(Some(own)) if grammar.name(own) == next => {
            format!("declare the associativity of {next}: %left reduces, %right shifts")
        }
        ConflictFix::Precedence(Some(own)) => {
            format!(
                "declare the precedence of {} and {next}; the one declared later binds tighter",
                grammar.name(own)
            )
        }
        ConflictFix::Precedence(None) => {
            format!("declare the precedence of {next}, and give the reduced rule a %prec")
        }
        ConflictFix::Disambiguate => {
            "the grammar is ambiguous: change the rules so that each sentence has one tree".into()
        }
        ConflictFix::Stronger(method) => {
            format!("use a stronger method: {method} has no conflict")
        }
        ConflictFix::Postpone(symbol) => {
            let name = grammar.name(symbol);
            format!(
                "no ambiguity was found, so more look-ahead may be needed: write out the rules of {name} where it is used"
            )
        }
        ConflictFix::RemoveLeftRecursion => {
            "remove the left recursion (limpide grammar --rewrite left-recursion)".into()
        }
        ConflictFix::LeftFactor => {
            "factor out the common prefix (limpide grammar --rewrite left-factor)".into()
        }
        ConflictFix::MoreLookahead => "substitute and factor the rules".into(),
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
        let mut graphs = Vec::new();
        for conflict in &self.explained {
            let Some(ambiguity) = &conflict.ambiguity else {
                continue;
            };
            let title = format!(
                "{} on {}: {}",
                conflict.place, conflict.lookahead, ambiguity.sentence
            );
            graphs.extend(ambiguity.trees.iter().map(|tree| tree_graph(&title, tree)));
        }
        graphs
    }
}
