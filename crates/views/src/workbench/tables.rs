//! LL and LR tables in one shape, and the rules of a grammar.

use super::{Block, Method, Sheet, Workbench};
use crate::document::braced;
use limpide_draw::text::{BAD, PLAIN};
use limpide_draw::{Cell, Table};
use limpide_grammar::lr::{self, Action};
use limpide_grammar::{Grammar, Sym, ll};
use serde::Serialize;
use std::collections::BTreeSet;

/// A wider table is written as a list of its cells.
const MOST_COLUMNS: usize = 100;

#[derive(Serialize)]
pub struct ParseTable {
    pub method: String,
    /// By number. Rule 0 is the added one.
    pub rules: Vec<String>,
    /// The look-aheads, and then for LR the non-terminals.
    pub columns: Vec<String>,
    pub rows: Vec<TableRow>,
}

#[derive(Serialize)]
pub struct TableRow {
    /// A state, or a non-terminal with its context.
    pub name: String,
    /// Those that are not empty, by column.
    pub cells: Vec<TableEntry>,
}

#[derive(Serialize)]
pub struct TableEntry {
    pub column: usize,
    /// `s4`, `r2`, `acc`, a state to go to, or for LL a rule. More than one is a conflict.
    pub actions: Vec<String>,
}

/// `A`, or for k above 1, `A {b a, $}`.
pub(super) fn row_name(grammar: &Grammar, row: &ll::Row) -> String {
    let context = (!row.context.is_empty())
        .then(|| braced(row.context.iter().map(|word| grammar.phrase(word))));
    context
        .into_iter()
        .fold(grammar.name(row.symbol).to_owned(), |name, context| {
            format!("{name} {context}")
        })
}

impl ParseTable {
    fn new(
        grammar: &Grammar,
        method: Method,
        columns: Vec<String>,
        rows: Vec<TableRow>,
    ) -> ParseTable {
        let rules = grammar
            .rules
            .indices()
            .map(|rule| grammar.rule_text(rule))
            .collect();
        ParseTable {
            method: method.to_string(),
            rules,
            columns,
            rows,
        }
    }

    pub fn of_ll(Workbench { grammar, .. }: &Workbench, table: &ll::Table) -> ParseTable {
        // `$` is the first symbol, and the last column.
        let place = |word: &ll::Word| {
            word.iter()
                .map(|it| it.index().wrapping_sub(1))
                .collect::<Vec<_>>()
        };
        let words: BTreeSet<_> = table
            .rows
            .iter()
            .flat_map(|row| row.cells.keys())
            .map(|it| (place(it), it))
            .collect();
        let words = Vec::from_iter(words);
        let row = |row: &ll::Row| {
            let cells = row.cells.iter().map(|(word, rules)| {
                let column = words
                    .binary_search(&(place(word), word))
                    .expect("each word has a column");
                TableEntry {
                    column,
                    actions: rules.iter().map(|&rule| grammar.rule_text(rule)).collect(),
                }
            });
            let mut cells: Vec<_> = cells.collect();
            cells.sort_by_key(|cell| cell.column);
            TableRow {
                name: row_name(grammar, row),
                cells,
            }
        };
        let columns = words.iter().map(|it| grammar.phrase(it.1)).collect();
        ParseTable::new(
            grammar,
            Method::Ll(table.k),
            columns,
            table.rows.iter().map(row).collect(),
        )
    }

    pub fn of_lr(Workbench { grammar, .. }: &Workbench, table: &lr::Table) -> ParseTable {
        let symbols: Vec<_> = grammar
            .terminals()
            .skip(1)
            .chain([Sym::END])
            .chain(grammar.nonterminals())
            .collect();
        let written = |action| match action {
            Action::Shift(state) => format!("s{state}"),
            Action::Reduce(rule) => format!("r{}", rule.index()),
            Action::Accept => "acc".to_owned(),
        };
        let row = |(number, state): (usize, &lr::State)| {
            let cells = symbols.iter().enumerate().map(|(column, &symbol)| {
                let actions = match grammar.is_terminal(symbol) {
                    true if table.is_forbidden(number, symbol) => vec!["error".into()],
                    true => table.actions(number, symbol).map(written).collect(),
                    false => state.after(symbol).iter().map(usize::to_string).collect(),
                };
                TableEntry { column, actions }
            });
            TableRow {
                name: number.to_string(),
                cells: cells.filter(|cell| !cell.actions.is_empty()).collect(),
            }
        };
        let rows = table.automaton.states.iter().enumerate().map(row).collect();
        ParseTable::new(
            grammar,
            Method::Lr(table.method),
            grammar.names(symbols),
            rows,
        )
    }
}

impl TableEntry {
    fn cell(&self) -> Cell {
        Cell::styled(
            if self.actions.len() > 1 { BAD } else { PLAIN },
            self.actions.join(" / "),
        )
    }
}

impl Sheet for ParseTable {
    fn blocks(&self) -> Vec<Block> {
        let mut table = Table::new(["", "on", "action"]);
        if self.columns.len() > MOST_COLUMNS {
            for (row, entry) in self
                .rows
                .iter()
                .flat_map(|row| row.cells.iter().map(move |entry| (row, entry)))
            {
                table.row([
                    Cell::from(&row.name),
                    Cell::from(&self.columns[entry.column]),
                    entry.cell(),
                ]);
            }
        } else {
            table = Table::new(
                [""].into_iter()
                    .chain(self.columns.iter().map(String::as_str)),
            );
            for row in &self.rows {
                let cells = table
                    .rows
                    .push_mut(vec![Cell::default(); 1 + self.columns.len()]);
                cells[0] = Cell::from(&row.name);
                for entry in &row.cells {
                    cells[1 + entry.column] = entry.cell();
                }
            }
        }
        let mut rules = Table::new(["rule", ""]).numeric([0]);
        for (number, rule) in self.rules.iter().enumerate().skip(1) {
            rules.row([&number.to_string(), rule]);
        }
        vec![
            Block::Heading(format!("{} table", self.method)),
            Block::Table(table),
            Block::Table(rules),
        ]
    }
}

/// A grammar as BNF that reads back.
#[derive(Serialize)]
pub struct GrammarListing {
    pub rules: Vec<String>,
}

impl GrammarListing {
    pub fn new(grammar: &Grammar) -> GrammarListing {
        GrammarListing {
            rules: grammar.to_bnf().lines().map(str::to_owned).collect(),
        }
    }
}

impl Sheet for GrammarListing {
    fn blocks(&self) -> Vec<Block> {
        vec![Block::Lines(self.rules.clone())]
    }
}
