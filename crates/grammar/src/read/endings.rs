//! The `.`, `;` or `,` that ends a rule of plain BNF. Each can be a terminal too, so the whole file decides:
//!
//! ```text
//! S -> a T ;      two non-terminals,       L -> L x ;      one non-terminal: the mark is a terminal,
//! T -> b ;        all ending alike: ends   L -> x ;        with a warning
//! ```

use super::builder::Name;
use super::words::{Word, classify};
use crate::warning;
use limpide_source::{Diagnostic, Loc};

pub(super) const END_MARKS: [char; 3] = ['.', ';', ','];

/// A left side and all its words, over however many lines.
pub(super) struct WrittenRule {
    pub left: Name,
    pub arrow: Loc,
    pub words: Vec<(Word, Loc)>,
    /// Its last word has a line to itself.
    pub ends_alone: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Ending {
    pub mark: char,
    /// It is part of a word, as in `item.`.
    pub is_attached: bool,
}

impl Ending {
    pub fn of(word: &Word) -> Option<Ending> {
        let Word::Symbol(name) = word else {
            return None;
        };
        let mark = name.text.chars().next_back()?;
        let stem = name.text.strip_suffix(END_MARKS)?;
        let is_attached = !stem.is_empty();
        (!name.is_quoted && !stem.ends_with(END_MARKS)).then_some(Ending { mark, is_attached })
    }
}

impl WrittenRule {
    pub fn ending(&self) -> Option<Ending> {
        Ending::of(&self.words.last()?.0)
    }

    /// Removes the mark that it ends with, if any.
    pub fn drop_ending(&mut self) {
        if self.ending().is_some()
            && let Some((Word::Symbol(name), at)) = self.words.pop()
            && name.text.len() > 1
        {
            self.words
                .push((classify(&name.text[..name.text.len() - 1], at), at));
        }
    }

    /// The endings of all its alternatives but the last.
    fn inner_endings(&self) -> impl Iterator<Item = Option<Ending>> {
        let before_bars = self
            .words
            .windows(2)
            .filter(|pair| matches!(pair[1].0, Word::Bar));
        before_bars.map(|pair| Ending::of(&pair[0].0))
    }

    /// Whether its ending is written as no terminal would be.
    fn has_plain_terminator(&self) -> bool {
        match &self.words[..] {
            [(Word::Symbol(only), _)] => only.text == ".",
            [.., (Word::Empty, _), _] => true,
            [.., (Word::Symbol(before), _), (Word::Symbol(last), _)] => {
                before.is_quoted && before.end == last.at || before.text == last.text
            }
            _ => false,
        }
    }
}

/// Removes the marks that end all the rules, or else warns if they might.
pub(super) fn drop_terminators(rules: &mut [WrittenRule]) -> Option<Diagnostic> {
    // A mark that has a line to itself, as in Yacc, is no terminal.
    let mut lone_endings = rules
        .iter()
        .filter(|it| it.ends_alone)
        .filter_map(WrittenRule::ending);
    if let Some(lone) = lone_endings.find(|it| !it.is_attached) {
        for rule in rules {
            if rule.ending().is_some_and(|it| it.mark == lone.mark) {
                rule.drop_ending();
            }
        }
        return None;
    }
    let mark = rules.first()?.ending()?.mark;
    let is_mark = |ending: Option<Ending>| ending.is_some_and(|it| it.mark == mark);
    let is_attached =
        |ending: Option<Ending>| ending.is_some_and(|it| it.mark == mark && it.is_attached);
    let (last, others) = rules.split_last()?;
    let inner: Vec<_> = rules.iter().flat_map(WrittenRule::inner_endings).collect();
    // In `title -> Mr. | Mrs.`, the marks belong to the words.
    if inner.iter().copied().any(is_attached) {
        return None;
    }
    // As in a sentence, the last rule may end otherwise: with a full stop, or with nothing.
    let is_list = !others.is_empty() && others.iter().all(|rule| is_attached(rule.ending()));
    if !is_list && !rules.iter().all(|rule| is_mark(rule.ending())) {
        return None;
    }
    let has_several_lefts = rules.iter().any(|rule| rule.left.text != last.left.text);
    let are_terminators = is_list
        || is_attached(last.ending()) && (rules.len() > 1 || has_known_stem(last))
        || rules.iter().any(WrittenRule::has_plain_terminator)
        || has_several_lefts && !inner.iter().copied().any(is_mark);
    if are_terminators {
        let keeps_last = !last
            .ending()
            .is_some_and(|it| it.is_attached || it.mark == mark || it.mark == '.');
        let count = rules.len() - usize::from(keeps_last);
        for rule in &mut rules[..count] {
            rule.drop_ending();
        }
        return None;
    }
    let ends_every_alternative = !inner.is_empty() && inner.iter().copied().all(is_mark);
    if ends_every_alternative && !has_several_lefts || is_attached(last.ending()) {
        return None;
    }
    let message = format!("'{mark}' is read as a terminal, and not as the end of the rule");
    let advice =
        "a rule ends with its line: leave the mark out, or put it in quotes if it is a terminal";
    Some(warning(rules[0].words.last()?.1, message).help(advice))
}

/// Whether the last word is, without its mark, ε or a word that the rule has elsewhere.
fn has_known_stem(rule: &WrittenRule) -> bool {
    let Some((Word::Symbol(last), at)) = rule.words.last() else {
        return false;
    };
    let stem = &last.text[..last.text.len() - 1];
    let is_stem = |(word, _): &(Word, Loc)| matches!(word, Word::Symbol(name) if name.text == stem);
    stem == rule.left.text
        || rule.words.iter().any(is_stem)
        || matches!(classify(stem, *at), Word::Empty)
}
