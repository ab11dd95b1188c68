//! The chart of Earley's parser.

use super::Block;
use crate::document::counted;
use limpide_draw::Table;
use limpide_grammar::Grammar;
use limpide_grammar::parse::{Chart, EarleyOperation, ParserInput};
use serde::Serialize;

const MOST_ITEMS: usize = 5000;

#[derive(Serialize)]
pub struct ShownChart {
    /// There may be more than `sets` holds.
    pub item_count: usize,
    pub sets: Vec<ChartSet>,
}

#[derive(Serialize)]
pub struct ChartSet {
    /// The token that was read to get here.
    pub token: Option<String>,
    pub items: Vec<ChartItem>,
}

#[derive(Serialize)]
pub struct ChartItem {
    pub text: String,
    pub origin: usize,
    pub operation: &'static str,
}

impl ShownChart {
    pub(super) fn new(grammar: &Grammar, input: &ParserInput, chart: &Chart) -> ShownChart {
        let mut sets = Vec::new();
        for item in chart.items.iter().take(MOST_ITEMS) {
            if item.position == sets.len() {
                let previous = item.position.checked_sub(1);
                let token = previous.and_then(|position| input.lexeme(position).terminal);
                sets.push(ChartSet {
                    token: token.map(|terminal| grammar.name(terminal).to_owned()),
                    items: Vec::new(),
                });
            }
            sets[item.position].items.push(ChartItem {
                text: grammar.item_text(item.rule, item.dot),
                origin: item.origin,
                operation: match item.operation {
                    EarleyOperation::Start => "start",
                    EarleyOperation::Predict => "predict",
                    EarleyOperation::Scan => "scan",
                    EarleyOperation::Complete => "complete",
                },
            });
        }
        ShownChart {
            item_count: chart.items.len(),
            sets,
        }
    }

    pub(super) fn blocks(&self) -> Vec<Block> {
        let mut table = Table::new(["set", "after", "item", "origin", "by"]).numeric([3]);
        for (number, set) in self.sets.iter().enumerate() {
            // Only the first row of a set names it.
            let mut name = number.to_string();
            let mut token = set.token.clone().unwrap_or_default();
            for item in &set.items {
                table.row([
                    std::mem::take(&mut name),
                    std::mem::take(&mut token),
                    item.text.clone(),
                    item.origin.to_string(),
                    item.operation.to_owned(),
                ]);
            }
        }
        let heading = format!("Earley, {}", counted(self.item_count, "item"));
        let mut blocks = vec![Block::Heading(heading), Block::Table(table)];
        if self.item_count > MOST_ITEMS {
            let rest = counted(self.item_count - MOST_ITEMS, "more item");
            blocks.push(Block::Text(format!("… and {rest}")));
        }
        blocks
    }
}
