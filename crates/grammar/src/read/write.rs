//! A grammar as plain BNF that reads back.

use super::words::first_angled;
use super::{ARROWS, EMPTY};
use crate::{Grammar, Sym};

impl Grammar {
    /// The useful rules, a line for each non-terminal, the start first.
    pub fn to_bnf(&self) -> String {
        let mut lefts: Vec<_> = self
            .nonterminals()
            .filter(|&it| !self.rules_of(it).is_empty())
            .collect();
        lefts.sort_by_key(|&it| (it != self.start(), self.rules_of(it)[0]));
        let alternative = |right: &[Sym]| match right {
            [] => "ε".to_owned(),
            _ => right
                .iter()
                .map(|&symbol| self.written(symbol))
                .collect::<Vec<_>>()
                .join(" "),
        };
        let line = |left: Sym| {
            let rights: Vec<_> = self
                .rules_of(left)
                .iter()
                .map(|&it| alternative(&self.rules[it].right))
                .collect();
            format!("{} -> {}\n", self.name(left), rights.join(" | "))
        };
        lefts.into_iter().map(line).collect()
    }

    fn written(&self, symbol: Sym) -> String {
        let name = self.name(symbol);
        let would_split = name.contains(char::is_whitespace)
            || first_angled(name, name.len()).is_some_and(|at| at > 0);
        let is_special = name == "|"
            || ARROWS.contains(&name)
            || EMPTY.contains(&name)
            || ["#", "//", "/*", "%prec"]
                .iter()
                .any(|mark| name.starts_with(mark))
            || would_split && !name.starts_with(['\'', '"'])
            || name == "'";
        let quote = if name.contains('\'') { '"' } else { '\'' };
        if is_special && self.is_terminal(symbol) {
            format!("{quote}{name}{quote}")
        } else {
            name.to_owned()
        }
    }
}
