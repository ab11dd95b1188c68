//! A grammar as plain BNF that reads back.

use super::conventions::FOREIGN_EPSILONS;
use super::doubts::repeated_part;
use super::endings::END_MARKS;
use super::words::first_angled;
use super::{ARROWS, is_empty_word};
use crate::typography::{ELLIPSES, plain};
use crate::{Grammar, RuleId, Sym};

impl Grammar {
    /// The useful rules, a line for each non-terminal, the start first.
    pub fn to_bnf(&self) -> String {
        let mut lefts: Vec<_> = self
            .nonterminals()
            .filter(|&it| !self.rules_of(it).is_empty())
            .collect();
        lefts.sort_by_key(|&it| (it != self.start(), self.rules_of(it)[0]));
        let quotes_marks = self.seems_terminated(&lefts);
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

    /// Whether one mark would end every line, and so read as the end of a rule. That of `S -> a ; | b ;` does not.
    fn seems_terminated(&self, lefts: &[Sym]) -> bool {
        let ending = |&rule: &RuleId| self.rules[rule].right.last();
        let line_ending = |&left: &Sym| ending(self.rules_of(left).last()?);
        let mark = line_ending(&self.start());
        let own = self.rules_of(self.start());
        let ends_alternatives =
            lefts.len() == 1 && own.len() > 1 && own.iter().all(|rule| ending(rule) == mark);
        mark.is_some_and(|&it| self.name(it).ends_with(END_MARKS))
            && lefts.iter().all(|left| line_ending(left) == mark)
            && !ends_alternatives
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
