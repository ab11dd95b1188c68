//! Whether two grammars have the same sentences, up to a length. For all lengths at once, that is undecidable.
//!
//! For n = 0, 1, 2 and so on, the words of length n that each symbol derives are found from the shorter ones:
//!
//! ```text
//! S -> a S b | ε        S₀ = {ε}      S₂ = a S₀ b = {ab}      S₄ = a S₂ b = {aabb}
//! ```
//!
//! A set of words is a trie, and equal tries are one node (a minimal acyclic automaton). So billions of sentences may
//! take a few hundred nodes, and two sets are equal just if they are the same node. Precedence plays no part.

use crate::limits::{Budget, COMPARISON_WORK, Limit};
use crate::{Grammar, RuleId, Sym};
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

#[derive(Debug, PartialEq, Eq)]
pub enum Agreement {
    /// No sentence of at most `length` terminals tells them apart. A limit may have stopped the search there.
    UpTo {
        length: usize,
        stopped_by: Option<Limit>,
    },
    /// A shortest sentence that only one has, and which of the two that is.
    Differ { sentence: Vec<String>, owner: usize },
}

/// Tries the lengths up to `longest`.
pub fn compare(grammars: [&Grammar; 2], longest: usize) -> Result<Agreement, Limit> {
    let letters = shared_letters(grammars);
    let mut tries = Tries::new();
    let mut languages = [0, 1].map(|side| WordsByLength::new(grammars[side], &letters[side]));
    for length in 0..=longest {
        let mut sentences = [WordSet::NONE; 2];
        for side in 0..2 {
            match languages[side].grow(length, &mut tries) {
                Ok(words) => sentences[side] = words,
                Err(limit) => {
                    return Ok(Agreement::UpTo {
                        length: length.checked_sub(1).ok_or(limit)?,
                        stopped_by: Some(limit),
                    });
                }
            }
        }
        if sentences[0] != sentences[1] {
            let (word, owner) = tries.difference(sentences);
            let terminal = |letter| letters[owner].iter().position(|&it| it == letter);
            let terminals = word
                .into_iter()
                .map(|letter| Sym::new(terminal(letter).expect("the owner has its letters")));
            return Ok(Agreement::Differ {
                sentence: grammars[owner].names(terminals),
                owner,
            });
        }
    }
    Ok(Agreement::UpTo {
        length: longest,
        stopped_by: None,
    })
}

/// Numbers the terminals of both alike: by name, or else by spelling, so that Bison's `'+'` is BNF's `+`.
fn shared_letters([first, second]: [&Grammar; 2]) -> [Vec<usize>; 2] {
    let mut unpaired: Vec<Sym> = first.terminals().collect();
    let mut letters: Vec<Option<usize>> = vec![None; second.terminal_count];
    let has_same_name = |ours: Sym, theirs: Sym| first.name(ours) == second.name(theirs);
    let has_same_spelling = |ours: Sym, theirs: Sym| {
        let spellings = &second.symbols[theirs].spellings;
        let is_shared = |it: &String| spellings.contains(it);
        first.symbols[ours].spellings.iter().any(is_shared)
    };
    let tests: [&dyn Fn(Sym, Sym) -> bool; 2] = [&has_same_name, &has_same_spelling];
    for is_same in tests {
        for theirs in second.terminals() {
            if letters[theirs.index()].is_none()
                && let Some(index) = unpaired.iter().position(|&ours| is_same(ours, theirs))
            {
                letters[theirs.index()] = Some(unpaired.remove(index).index());
            }
        }
    }
    let own_letter = |index: usize| first.terminal_count + index;
    let letters = letters.into_iter().enumerate();
    [
        (0..first.terminal_count).collect(),
        letters
            .map(|(index, letter)| letter.unwrap_or(own_letter(index)))
            .collect(),
    ]
}

/// What one grammar derives, for each length so far.
struct WordsByLength<'a> {
    grammar: &'a Grammar,
    letters: &'a [usize],
    of_symbol: IndexVec<Sym, Vec<WordSet>>,
    /// For each rule and each place in it, of the symbols from there on.
    of_suffix: IndexVec<RuleId, Vec<Vec<WordSet>>>,
}

impl<'a> WordsByLength<'a> {
    fn new(grammar: &'a Grammar, letters: &'a [usize]) -> Self {
        let rules = grammar.rules.iter();
        WordsByLength {
            grammar,
            letters,
            of_symbol: index_vec![Vec::new(); grammar.symbols.len()],
            of_suffix: rules
                .map(|rule| vec![Vec::new(); rule.right.len() + 1])
                .collect(),
        }
    }

    /// Adds the next length, and returns the sentences that have it.
    fn grow(&mut self, length: usize, tries: &mut Tries) -> Result<WordSet, Limit> {
        for (symbol, by_length) in self.of_symbol.iter_mut_enumerated() {
            by_length.push(match length {
                // A Bison rule may name the end of the input, which takes no room in a sentence.
                0 if symbol == Sym::END => WordSet::EMPTY_WORD,
                1 if symbol != Sym::END && self.grammar.is_terminal(symbol) => {
                    tries.node(vec![(self.letters[symbol.index()], WordSet::EMPTY_WORD)])?
                }
                _ => WordSet::NONE,
            });
        }
        for suffixes in &mut self.of_suffix {
            for by_length in suffixes.iter_mut() {
                by_length.push(WordSet::NONE);
            }
            let past_the_end = suffixes.len() - 1;
            suffixes[past_the_end][0] = WordSet::EMPTY_WORD;
        }
        // Through unit rules and nullable symbols, words depend on others of the same length: seek a fixed point.
        let rules: Vec<RuleId> = self.grammar.useful_rules().map(|it| it.0).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &rule in rules.iter().rev() {
                let words = self.derive(rule, length, tries)?;
                let known = &mut self.of_symbol[self.grammar.rules[rule].left][length];
                let all = tries.union(*known, words)?;
                changed |= all != *known;
                *known = all;
            }
        }
        Ok(self.of_symbol[self.grammar.start()][length])
    }

    /// The words of a length that the right side of a rule derives.
    fn derive(&mut self, rule: RuleId, length: usize, tries: &mut Tries) -> Result<WordSet, Limit> {
        let suffixes = &mut self.of_suffix[rule];
        for (place, &symbol) in self.grammar.rules[rule].right.iter().enumerate().rev() {
            tries.budget.spend(1 + length / 8)?;
            let mut words = WordSet::NONE;
            for (taken, &heads) in self.of_symbol[symbol].iter().enumerate() {
                let joined = tries.concatenation(heads, suffixes[place + 1][length - taken])?;
                words = tries.union(words, joined)?;
            }
            suffixes[place][length] = words;
        }
        Ok(suffixes[0][length])
    }
}

index_vec::define_index_type! {
    /// A set of words that all have one length.
    struct WordSet = u32;
}

impl WordSet {
    const NONE: WordSet = WordSet::from_raw_unchecked(0);
    const EMPTY_WORD: WordSet = WordSet::from_raw_unchecked(1);
}

/// Each first letter in order, with what can follow it.
type Branches = Vec<(usize, WordSet)>;

/// The operations recurse once for each letter of a word, and remember their results.
struct Tries {
    nodes: IndexVec<WordSet, Branches>,
    numbers: FxHashMap<Branches, WordSet>,
    unions: FxHashMap<[WordSet; 2], WordSet>,
    concatenations: FxHashMap<[WordSet; 2], WordSet>,
    budget: Budget,
}

impl Tries {
    fn new() -> Tries {
        Tries {
            nodes: index_vec![Vec::new(); 2],
            numbers: FxHashMap::default(),
            unions: FxHashMap::default(),
            concatenations: FxHashMap::default(),
            budget: COMPARISON_WORK.budget(),
        }
    }

    fn node(&mut self, branches: Branches) -> Result<WordSet, Limit> {
        self.budget.spend(branches.len())?;
        let entry = self.numbers.entry(branches);
        Ok(*entry.or_insert_with_key(|branches| self.nodes.push(branches.clone())))
    }

    fn union(&mut self, one: WordSet, other: WordSet) -> Result<WordSet, Limit> {
        let key = [one.min(other), one.max(other)];
        if key[0] == WordSet::NONE || one == other {
            return Ok(key[1]);
        }
        if let Some(&known) = self.unions.get(&key) {
            return Ok(known);
        }
        let mut branches = BTreeMap::from_iter(self.nodes[one].iter().copied());
        for (letter, rest) in self.nodes[other].clone() {
            let all = branches.entry(letter).or_insert(WordSet::NONE);
            *all = self.union(*all, rest)?;
        }
        let union = self.node(branches.into_iter().collect())?;
        self.unions.insert(key, union);
        Ok(union)
    }

    fn concatenation(&mut self, heads: WordSet, tails: WordSet) -> Result<WordSet, Limit> {
        match (heads, tails) {
            (WordSet::NONE, _) | (_, WordSet::NONE) => return Ok(WordSet::NONE),
            (WordSet::EMPTY_WORD, words) | (words, WordSet::EMPTY_WORD) => return Ok(words),
            _ => {}
        }
        if let Some(&known) = self.concatenations.get(&[heads, tails]) {
            return Ok(known);
        }
        let mut branches = self.nodes[heads].clone();
        for (_, rest) in &mut branches {
            *rest = self.concatenation(*rest, tails)?;
        }
        let words = self.node(branches)?;
        self.concatenations.insert([heads, tails], words);
        Ok(words)
    }

    /// The first word that is in just one of two unequal sets, and which set that is.
    fn difference(&self, mut sets: [WordSet; 2]) -> (Vec<usize>, usize) {
        let mut word = Vec::new();
        while !sets.contains(&WordSet::EMPTY_WORD) {
            let mut branches: BTreeMap<usize, [WordSet; 2]> = BTreeMap::new();
            for (side, set) in sets.into_iter().enumerate() {
                for &(letter, rest) in &self.nodes[set] {
                    branches.entry(letter).or_insert([WordSet::NONE; 2])[side] = rest;
                }
            }
            let unequal = branches.into_iter().find(|(_, rests)| rests[0] != rests[1]);
            let (letter, rests) = unequal.expect("equal sets are one node");
            word.push(letter);
            sets = rests;
        }
        (word, usize::from(sets[1] == WordSet::EMPTY_WORD))
    }
}
