//! Earley's parser, which takes any grammar.
//!
//! Set `j` of the chart holds `A -> α • β` with the origin `i` if α derives the tokens from `i` up to `j`,
//! and an A can stand after the first `i` tokens. For `S -> a S | b` and the input `a b`:
//!
//! ```text
//! 0: S' -> • S   0        1: S -> a • S  0  scan         2: S -> b •    1  scan
//!    S -> • a S  0           S -> • a S  1  predict         S -> a S •  0  complete
//!    S -> • b    0           S -> • b    1  predict         S' -> S •   0  complete
//! ```
//!
//! Each item remembers every way in which it was made, so the chart is also a forest of all the trees.
//! The time is cubic in the input at worst, and quadratic if the grammar is unambiguous. Precedence plays no part.

use super::{ParserInput, Rejection};
use crate::limits::{Budget, EARLEY_WORK, Limit};
use crate::{Grammar, Outcome, RuleId, Sym};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// What first put an item in the chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EarleyOperation {
    Start,
    Predict,
    Scan,
    Complete,
}

pub struct EarleyItem {
    pub rule: RuleId,
    pub dot: usize,
    pub origin: usize,
    /// The set that holds it.
    pub position: usize,
    pub operation: EarleyOperation,
    /// None while the dot is first.
    pub(super) links: SmallVec<[Advance; 1]>,
}

/// One way in which the dot of an item passed the symbol before it.
#[derive(Clone, Copy)]
pub(super) struct Advance {
    /// The item with the dot one symbol earlier.
    pub before: usize,
    /// The phrase that it passed, or none for a token.
    pub phrase: Option<usize>,
}

pub struct Chart {
    /// Set after set, each in the order found.
    pub items: Vec<EarleyItem>,
    /// For each non-terminal over each stretch of input, the complete items that derive it.
    pub(super) phrases: Vec<SmallVec<[usize; 1]>>,
    /// The start symbol over all of the input, as an index into `phrases`.
    pub(super) sentence: Option<usize>,
}

impl Chart {
    pub fn new(grammar: &Grammar, input: &ParserInput) -> Outcome<Chart> {
        let mut parser = EarleyParser {
            grammar,
            input,
            chart: Chart {
                items: Vec::new(),
                phrases: Vec::new(),
                sentence: None,
            },
            position: 0,
            waiting: FxHashMap::default(),
            item_numbers: FxHashMap::default(),
            phrase_numbers: FxHashMap::default(),
            budget: EARLEY_WORK.budget(),
        };
        match parser.run() {
            Ok(()) => Ok(parser.chart),
            Err(limit) => Err(limit.at(input.lexeme(parser.position).at)),
        }
    }

    /// None for a sentence. Otherwise the last set tells how far the input fits, and what could come next.
    pub fn rejection(&self, grammar: &Grammar) -> Option<Rejection> {
        if self.sentence.is_some() {
            return None;
        }
        let position = self.items.last().expect("set 0 has an item").position;
        let mut expected = Vec::new();
        for item in self.items.iter().filter(|it| it.position == position) {
            match grammar.rules[item.rule].right.get(item.dot) {
                Some(&next) if grammar.is_terminal(next) => expected.push(next),
                None if item.rule == RuleId::START => expected.push(Sym::END),
                _ => {}
            }
        }
        expected.sort();
        expected.dedup();
        Some(Rejection {
            position,
            expected,
            has_guessed: false,
        })
    }
}

struct EarleyParser<'a> {
    grammar: &'a Grammar,
    input: &'a ParserInput<'a>,
    chart: Chart,
    /// The set being filled.
    position: usize,
    /// For a set and a non-terminal, the items whose dot stands before it.
    waiting: FxHashMap<(usize, Sym), Vec<usize>>,
    /// The items of this set, by rule, dot and origin.
    item_numbers: FxHashMap<(RuleId, usize, usize), usize>,
    /// The phrases that end at this set, by origin and non-terminal.
    phrase_numbers: FxHashMap<(usize, Sym), usize>,
    budget: Budget,
}

impl EarleyParser<'_> {
    fn run(&mut self) -> Result<(), Limit> {
        self.begin(RuleId::START, EarleyOperation::Start)?;
        let mut next = 0;
        loop {
            let is_last = self.position + 1 == self.input.lexemes.len();
            let mut scanned = Vec::new();
            while let Some(item) = self.chart.items.get(next) {
                match self.grammar.rules[item.rule].right.get(item.dot) {
                    None => self.complete(next)?,
                    Some(&symbol) if !self.grammar.is_terminal(symbol) => {
                        self.predict(next, symbol)?
                    }
                    Some(&symbol) if !self.input.holds(self.position, symbol) => {}
                    // A Bison rule may name the end of the input, which is never used up.
                    Some(_) if is_last => self.advance(next, None)?,
                    Some(_) => scanned.push(next),
                }
                next += 1;
            }
            if is_last {
                let whole = (0, self.grammar.start());
                self.chart.sentence = self.phrase_numbers.get(&whole).copied();
            }
            if scanned.is_empty() {
                return Ok(());
            }
            self.position += 1;
            self.item_numbers.clear();
            self.phrase_numbers.clear();
            for item in scanned {
                self.advance(item, None)?;
            }
        }
    }

    fn predict(&mut self, item: usize, symbol: Sym) -> Result<(), Limit> {
        let here = (self.position, symbol);
        let waiting = self.waiting.entry(here).or_default();
        waiting.push(item);
        if waiting.len() == 1 {
            for &rule in self.grammar.rules_of(symbol) {
                self.begin(rule, EarleyOperation::Predict)?;
            }
        }
        // The symbol may have derived ε in this set already, before the item was there to be told.
        match self.phrase_numbers.get(&here) {
            Some(&phrase) => self.advance(item, Some(phrase)),
            None => Ok(()),
        }
    }

    fn complete(&mut self, item: usize) -> Result<(), Limit> {
        let EarleyItem { rule, origin, .. } = self.chart.items[item];
        let key = (origin, self.grammar.rules[rule].left);
        if let Some(&phrase) = self.phrase_numbers.get(&key) {
            self.chart.phrases[phrase].push(item);
            return Ok(());
        }
        let phrase = self.chart.phrases.len();
        self.chart.phrases.push(smallvec![item]);
        self.phrase_numbers.insert(key, phrase);
        for before in self.waiting.get(&key).cloned().unwrap_or_default() {
            self.advance(before, Some(phrase))?;
        }
        Ok(())
    }

    /// Adds a rule with its dot first.
    fn begin(&mut self, rule: RuleId, operation: EarleyOperation) -> Result<(), Limit> {
        self.chart.items.push(EarleyItem {
            rule,
            dot: 0,
            origin: self.position,
            position: self.position,
            operation,
            links: SmallVec::new(),
        });
        self.budget.spend(1)
    }

    /// Moves the dot of an item past a phrase, or else past a token.
    fn advance(&mut self, before: usize, phrase: Option<usize>) -> Result<(), Limit> {
        let items = &mut self.chart.items;
        let EarleyItem {
            rule, dot, origin, ..
        } = items[before];
        let key = (rule, dot + 1, origin);
        let number = *self.item_numbers.entry(key).or_insert(items.len());
        if number == items.len() {
            items.push(EarleyItem {
                rule,
                dot: dot + 1,
                origin,
                position: self.position,
                operation: match phrase {
                    Some(_) => EarleyOperation::Complete,
                    None => EarleyOperation::Scan,
                },
                links: SmallVec::new(),
            });
        }
        items[number].links.push(Advance { before, phrase });
        self.budget.spend(1)
    }
}
