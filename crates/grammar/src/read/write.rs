//! A grammar as plain BNF that reads back.

use super::conventions::FOREIGN_EPSILONS;
use super::doubts::repeated_part;
use super::endings::END_MARKS;
use super::words::first_angled;
use super::{ARROWS, is_empty_word};
use crate::typography::{ELLIPSES, plain};
use crate::{Grammar, Sym};

impl Grammar {
    /// The useful rules, a line for each non-terminal, the start first.
    pub fn to_bnf(&self) -> String {
        let mut lefts: Vec<_> = self
            .nonterminals()
            .filter(|&it| !self.rules_of(it).is_empty())
            .collect();
        lefts.sort_by_key(|&it| (it != self.start(), self.rules_of(it)[0]));
        // A mark that ended every line would read as the end of a rule.
        let last_symbol = |left: Sym| {
            self.rules[*self.rules_of(left).last()?]
                .right
                .last()
                .copied()
        };
        let ends_with_mark =
            |&left: &Sym| last_symbol(left).is_some_and(|it| self.name(it).ends_with(END_MARKS));
        let quotes_marks = lefts.iter().all(ends_with_mark);
        let word = |&symbol: &Sym| match self.name(symbol) {
            mark @ ("." | ";" | ",") if quotes_marks && self.is_terminal(symbol) => {
                format!("'{mark}'")
            }
            _ => self.written(symbol),
        };
        let alternative = |right: &[Sym]| match right {
            [] => "ε".to_owned(),
            _ => right.iter().map(word).collect::<Vec<_>>().join(" "),
        };
        let line = |left: Sym| {
            let rights: Vec<_> = self
                .rules_of(left)
                .iter()
                .map(|&it| alternative(&self.rules[it].right))
                .collect();
            format!("{} -> {}\n", self.name(left), rights.join(" | "))
        };
        lefts.iter().copied().map(line).collect()
    }

    fn written(&self, symbol: Sym) -> String {
        let name = self.name(symbol);
        let would_split = name.contains(char::is_whitespace)
            || first_angled(name, name.len()).is_some_and(|at| at > 0);
        let is_special = plain(name) == "|"
            || ARROWS.contains(&name)
            || is_empty_word(name)
            || FOREIGN_EPSILONS.contains(&name)
            || ELLIPSES.contains(&name)
            || repeated_part(name).is_some()
            || name.len() > 1 && name.ends_with(END_MARKS)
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
