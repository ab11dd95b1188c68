//! The parts of a grammar's page: the workbench's sheets, as `limpide grammar` gives them.
//!
//! What depends on the parsing method is named `STAGE.METHOD`.

use super::Page;
use crate::workbench::{
    Block, Conflicts, ItemAutomaton, Method, ParseTable, ParserRun, SetTable, Sheet, Verdict,
    Workbench,
};
use crate::{At, Lens};
use limpide_draw::Cell;
use limpide_draw::text::BAD;
use limpide_grammar::limits::Limit;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// How many conflicts of a method are explained.
const MOST_CONFLICTS: usize = 20;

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
    pub fn add_method(&mut self, bench: &Workbench, method: Method) {
        self.about.methods.push([method.key(), method.to_string()]);
        let part = |stage: &str| format!("{stage}.{}", method.key());
        let built = match method {
            Method::Ll(k) => bench.ll(k).map(|table| {
                self.excuse(
                    &part("automaton"),
                    "An LL parser has no automaton: its table is all it needs.",
                );
                (
                    ParseTable::of_ll(bench, &table),
                    Conflicts::of_ll(bench, &table, MOST_CONFLICTS),
                )
            }),
            Method::Lr(method) => bench.lr(method).map(|table| {
                self.add_sheet(&part("automaton"), &ItemAutomaton::new(bench, &table));
                (
                    ParseTable::of_lr(bench, &table),
                    Conflicts::of_lr(bench, &table, MOST_CONFLICTS),
                )
            }),
            Method::Backtrack | Method::Earley => return,
        };
        match built {
            Ok((table, conflicts)) => {
                self.add(&part("table"), &table);
                self.add(&part("conflicts"), &prose(&conflicts));
                self.add_drawings(&part("conflicts"), conflicts.graphs(), false);
            }
            Err(limit) => self.excuse_method(method, limit),
        }
    }

    fn excuse_method(&mut self, method: Method, limit: Limit) {
        for stage in ["automaton", "table", "conflicts"] {
            self.excuse(
                &format!("{stage}.{}", method.key()),
                &format!("{method} was not computed: {limit}."),
            );
        }
    }

    /// `run` may be the reason why there is none.
    pub fn add_parse(&mut self, method: Method, run: Result<&ParserRun, &str>) {
        let part = format!("parse.{}", method.key());
        match run {
            Ok(run) => self.add_sheet(&part, run),
            Err(reason) => self.excuse(&part, reason),
        }
    }

    fn add_sheet(&mut self, part: &str, sheet: &impl Sheet) {
        self.add(part, sheet);
        self.add_drawings(part, sheet.graphs(), false);
    }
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
