//! What patterns match: a word's way through an automaton, and a word that tells two patterns apart.

use super::{Block, Phase, Sheet};
use crate::document::braced;
use limpide_draw::Table;
use limpide_grammar::limits::Limit;
use limpide_grammar::regular::{Difference, Nfa, Subsets};
use serde::Serialize;

/// A word's way through an automaton.
#[derive(Serialize)]
pub struct Matching {
    pub word: String,
    pub matches: bool,
    /// The current states at the start, and after each character until there is none.
    pub trace: Vec<Vec<usize>>,
}

impl Matching {
    pub fn new(nfa: &Nfa, kind: Phase, word: &str) -> Result<Matching, Limit> {
        let Subsets { dfa, members } = Subsets::new(nfa)?;
        let dfa = if kind == Phase::Min {
            dfa.minimal(&mut |_| {})?.0
        } else {
            dfa
        };
        let states = |state: usize| {
            if kind == Phase::Nfa {
                members[state].clone()
            } else {
                vec![state]
            }
        };
        Ok(Matching {
            word: word.into(),
            matches: dfa.matches(word),
            trace: dfa.trace(word).into_iter().map(states).collect(),
        })
    }
}

impl Sheet for Matching {
    fn blocks(&self) -> Vec<Block> {
        let mut table = Table::new(["from", "reads", "to"]);
        let length = self.word.chars().count();
        let states = |index: usize| match self.trace.get(index).map(Vec::as_slice) {
            None => "-".to_owned(),
            Some([only]) => only.to_string(),
            Some(several) => braced(several),
        };
        for (index, character) in self.word.chars().take(self.trace.len()).enumerate() {
            table.row([states(index), format!("{character:?}"), states(index + 1)]);
        }
        let verdict = match self.trace.len() {
            _ if self.matches => "matches".to_owned(),
            0 => "does not match: the language is empty".to_owned(),
            stuck if stuck <= length => {
                format!("does not match: there is no transition on character {stuck}")
            }
            _ => format!(
                "does not match: it ends in {}, which does not accept",
                states(length)
            ),
        };
        vec![
            Block::Table(table),
            Block::Text(format!("{:?} {verdict}", self.word)),
        ]
    }
}

#[derive(Serialize)]
pub struct Comparison {
    pub equal: bool,
    /// A shortest word that only one of the patterns matches, and that pattern.
    pub word: Option<String>,
    pub matched_by: Option<String>,
}

impl Comparison {
    pub fn new(patterns: [&str; 2], difference: Option<Difference>) -> Comparison {
        let matched_by = difference
            .as_ref()
            .map(|it| patterns[usize::from(!it.in_first)].to_owned());
        Comparison {
            equal: difference.is_none(),
            word: difference.map(|it| it.word),
            matched_by,
        }
    }
}

impl Sheet for Comparison {
    fn blocks(&self) -> Vec<Block> {
        vec![Block::Text(
            match (self.word.as_deref(), &self.matched_by) {
                (Some(""), Some(pattern)) => {
                    format!("different: only {pattern} matches the empty word ε")
                }
                (Some(word), Some(pattern)) => {
                    format!("different: only {pattern} matches {word:?}")
                }
                _ => "equal: the patterns match the same words".into(),
            },
        )]
    }
}
