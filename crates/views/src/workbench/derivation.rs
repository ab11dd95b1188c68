//! The leftmost or the rightmost derivation that a tree stands for.

use super::parsing::ShownNode;
use super::{Block, Sheet};
use crate::document::counted;
use limpide_draw::Table;
use serde::Serialize;

/// The forms together grow with the square of the input, so no more are kept once they hold this many symbols.
const MOST_SYMBOLS: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum DerivationOrder {
    Leftmost,
    Rightmost,
}

#[derive(Serialize)]
pub struct ShownDerivation {
    pub order: DerivationOrder,
    pub step_count: usize,
    /// The start symbol, and the form after each step, unless there are too many.
    pub forms: Vec<SententialForm>,
}

#[derive(Serialize)]
pub struct SententialForm {
    pub symbols: Vec<String>,
    /// The rule that made it.
    pub rule: Option<String>,
    /// The index of the symbol that is replaced next.
    pub next: Option<usize>,
}

impl ShownDerivation {
    /// `tree` is in preorder, and not empty.
    pub fn new(tree: &[ShownNode], order: DerivationOrder) -> ShownDerivation {
        let names = |nodes: &[usize]| -> Vec<String> {
            nodes.iter().map(|&it| tree[it].symbol.clone()).collect()
        };
        let is_nonterminal = |&node: &usize| !tree[node].children.is_empty();
        let mut forms = Vec::new();
        let mut form = vec![0];
        let mut rule = None;
        let mut symbols_kept = 0;
        while symbols_kept < MOST_SYMBOLS {
            let next = match order {
                DerivationOrder::Leftmost => form.iter().position(is_nonterminal),
                DerivationOrder::Rightmost => form.iter().rposition(is_nonterminal),
            };
            symbols_kept += form.len();
            forms.push(SententialForm {
                symbols: names(&form),
                rule: rule.take(),
                next,
            });
            let Some(place) = next else {
                break;
            };
            let node = &tree[form[place]];
            let right = names(&node.children).join(" ");
            rule = Some(format!("{} -> {right}", node.symbol));
            let children = node.children.iter().copied();
            form.splice(place..=place, children.filter(|&it| tree[it].symbol != "ε"));
        }
        ShownDerivation {
            order,
            step_count: (0..tree.len()).filter(is_nonterminal).count(),
            forms,
        }
    }
}

impl Sheet for ShownDerivation {
    fn blocks(&self) -> Vec<Block> {
        let order = match self.order {
            DerivationOrder::Leftmost => "Leftmost",
            DerivationOrder::Rightmost => "Rightmost",
        };
        let mut table = Table::new(["", "sentential form", "rule"]);
        for form in &self.forms {
            let arrow = if form.rule.is_some() { "⇒" } else { "" };
            let text = match form.symbols[..] {
                [] => "ε".to_owned(),
                _ => form.symbols.join(" "),
            };
            table.row([arrow, &text, form.rule.as_deref().unwrap_or("")]);
        }
        let heading = format!("{order} derivation, {}", counted(self.step_count, "step"));
        let mut blocks = vec![Block::Heading(heading), Block::Table(table)];
        let left_out = self.step_count + 1 - self.forms.len();
        if left_out > 0 {
            let rest = counted(left_out, "more step");
            blocks.push(Block::Text(format!("… and {rest}")));
        }
        blocks
    }
}
