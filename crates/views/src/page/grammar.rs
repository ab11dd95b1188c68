//! The parts of a grammar's page: the workbench's sheets, as `limpide grammar` gives them.
//!
//! What depends on the parsing method is named `STAGE.METHOD`.

use super::{Page, drawings};
use crate::workbench::{
    Block, Conflicts, DerivationOrder, ItemAutomaton, Method, ParseTable, ParserRun, SetTable,
    Sheet, ShownDerivation, Verdict, Workbench,
};
use crate::{At, Lens};
use limpide_draw::Cell;
use limpide_draw::text::BAD;
use limpide_source::{Diagnostic, Diagnostics, Sources};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// A larger automaton is a tangle when drawn, so the page shows it a state at a time.
const MOST_DRAWN_STATES: usize = 60;

#[derive(Serialize)]
struct ShownParse<'a> {
    #[serde(flatten)]
    run: &'a ParserRun,
    /// The error as a terminal shows it, with a caret under the input.
    complaint: Option<String>,
}

/// Of one tree.
#[derive(Serialize)]
struct Derivations {
    leftmost: ShownDerivation,
    rightmost: ShownDerivation,
}

impl Page {
    /// What holds for every method.
    pub fn add_grammar(&mut self, lens: Lens, bench: &Workbench) {
        let grammar = bench.grammar;
        let rules = grammar
            .rules
            .iter_enumerated()
            .map(|(id, rule)| (grammar.rule_text(id), lens.at(rule.at)));
        let left_sides = grammar
            .rules
            .iter()
            .rev()
            .map(|rule| (grammar.name(rule.left).into(), lens.at(rule.at)));
        self.add(
            "places",
            &rules
                .chain(left_sides)
                .collect::<BTreeMap<String, Option<At>>>(),
        );
        self.add("verdict", &prose(&Verdict::new(bench, None, 0)));
        self.add("sets", &SetTable::new(bench, true));
    }

    /// The page offers the methods in the order in which they are added.
    pub fn add_method(&mut self, bench: &Workbench, method: Method, most_conflicts: usize) {
        self.about.methods.push([method.key(), method.to_string()]);
        let part = |stage: &str| format!("{stage}.{}", method.key());
        if let Method::Ll(_) = method {
            let reason = "An LL parser has no automaton: its table is all it needs.";
            self.excuse(&part("automaton"), reason);
        }
        let has_table = matches!(method, Method::Ll(_) | Method::Lr(_));
        if has_table && !self.wants_any(["automaton", "table", "conflicts"].map(part)) {
            return;
        }
        let built = match method {
            Method::Ll(k) => bench.ll(k).map(|table| {
                (
                    ParseTable::of_ll(bench, &table),
                    Conflicts::of_ll(bench, &table, most_conflicts),
                )
            }),
            Method::Lr(method) => bench.lr(method).map(|table| {
                self.add_automaton(&part("automaton"), &ItemAutomaton::new(bench, &table));
                (
                    ParseTable::of_lr(bench, &table),
                    Conflicts::of_lr(bench, &table, most_conflicts),
                )
            }),
            Method::Backtrack | Method::Earley => {
                let reason =
                    format!("{method} needs no table, and so has no conflicts. See Parse.");
                return self.excuse_method(method, &reason);
            }
        };
        match built {
            Ok((table, conflicts)) => {
                self.add(&part("table"), &table);
                self.add(&part("conflicts"), &conflicts);
                self.add_drawings(&part("conflicts"), &drawings::trees(conflicts.graphs()));
            }
            Err(limit) => {
                self.excuse_method(method, &format!("{method} was not computed: {limit}."))
            }
        }
    }

    fn excuse_method(&mut self, method: Method, reason: &str) {
        for stage in ["automaton", "table", "conflicts"] {
            self.excuse(&format!("{stage}.{}", method.key()), reason);
        }
    }

    fn add_automaton(&mut self, part: &str, automaton: &ItemAutomaton) {
        self.add(part, automaton);
        if automaton.states.len() <= MOST_DRAWN_STATES {
            let mut graphs = automaton.graphs();
            for node in graphs.iter_mut().flat_map(|graph| &mut graph.nodes) {
                node.lines = node.lines.iter().flat_map(|line| folded(line)).collect();
            }
            self.add_drawings(part, &drawings::graphs(graphs));
        }
    }

    pub fn wants_parse(&mut self, method: Method) -> bool {
        self.wants_any(["parse", "derivation"].map(|stage| format!("{stage}.{}", method.key())))
    }

    pub fn add_parse(&mut self, method: Method, run: &ParserRun, sources: &Sources) {
        let part = format!("parse.{}", method.key());
        let complaint = run.error.clone().map(|error| rendered([error], sources));
        self.add(&part, &ShownParse { run, complaint });
        self.add_drawings(&part, &drawings::trees(run.graphs()));
        let derivations = run.trees().map(|tree| Derivations {
            leftmost: ShownDerivation::new(tree, DerivationOrder::Leftmost),
            rightmost: ShownDerivation::new(tree, DerivationOrder::Rightmost),
        });
        let part = format!("derivation.{}", method.key());
        self.add(&part, &derivations.collect::<Vec<_>>());
    }

    pub fn excuse_parse(&mut self, method: Method, reason: &str) {
        for stage in ["parse", "derivation"] {
            self.excuse(&format!("{stage}.{}", method.key()), reason);
        }
    }
}

/// Puts a reduction's look-aheads under its item: a screen lacks width sooner than height.
fn folded(line: &str) -> Vec<String> {
    match line.split_once("•  {") {
        Some((item, rest)) => vec![format!("{item}•"), format!("  {{{rest}")],
        None => vec![line.into()],
    }
}

/// As a terminal without colours shows them.
pub fn rendered(errors: impl IntoIterator<Item = Diagnostic>, sources: &Sources) -> String {
    let mut diagnostics = Diagnostics::default();
    for error in errors {
        diagnostics.report(sources, error);
    }
    diagnostics.render(sources, limpide_source::Format::Plain)
}

/// A sheet that is read from top to bottom.
fn prose(sheet: &impl Sheet) -> Vec<Value> {
    let cells = |row: &Vec<Cell>| -> Value {
        row.iter()
            .map(|cell| json!({ "text": cell.text, "bad": cell.style == BAD }))
            .collect()
    };
    let block = |block| match block {
        Block::Heading(text) => json!({ "heading": text }),
        Block::Text(text) => json!({ "text": text }),
        Block::Lines(lines) => json!({ "lines": lines }),
        Block::Table(table) => {
            json!({ "header": cells(&table.header), "rows": table.rows.iter().map(cells).collect::<Value>() })
        }
    };
    sheet.blocks().into_iter().map(block).collect()
}
