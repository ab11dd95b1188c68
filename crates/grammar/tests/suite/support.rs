//! Reading grammars, making random ones, and listing their sentences.

use fastrand::Rng;
use limpide_grammar::lr::{Automaton, Counts, Method, Table};
use limpide_grammar::parse::{ParserInput, by_lr};
use limpide_grammar::read::{GrammarFile, Notation, read};
use limpide_grammar::regular::{Scanner, Token, read_token_rules};
use limpide_grammar::{Grammar, Sets, Tree};
use limpide_source::Loc;
use std::collections::BTreeSet;

pub const START: Loc = Loc(1);
pub const TERMINALS: [&str; 3] = ["a", "b", "c"];

pub fn seeds() -> impl Iterator<Item = (u64, Rng)> {
    let count = std::env::var("LIMPIDE_TEST_SEEDS")
        .map_or(30, |text| text.parse().expect("a number of seeds"));
    (1..=count).map(|seed| (seed, Rng::with_seed(seed)))
}

pub fn example(name: &str) -> String {
    std::fs::read_to_string(format!(
        "{}/../../examples/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

pub fn define(text: &str, notation: Notation) -> GrammarFile {
    read(text, START, notation).unwrap_or_else(|error| panic!("{} in\n{text}", error.message))
}

pub fn bnf(text: &str) -> Grammar {
    define(text, Notation::Bnf).grammar
}

/// The tokens of a text as `NAME(text)`, and then the messages of the errors.
pub fn scan(rules: &str, text: &str) -> String {
    let scanner = Scanner::new(read_token_rules(rules, START).unwrap()).unwrap();
    let (tokens, errors) = scanner.scan(text, START);
    let shown = |token: &Token| {
        format!(
            "{}({})",
            scanner.rules[token.rule].token_name(token.text),
            token.text
        )
    };
    let words: Vec<String> = tokens
        .iter()
        .map(shown)
        .chain(errors.into_iter().map(|it| it.message))
        .collect();
    words.join(" ")
}

pub fn with_table<T>(grammar: &Grammar, method: Method, work: impl FnOnce(&Table) -> T) -> T {
    let sets = Sets::new(grammar);
    let automaton = if method == Method::Lr1 {
        Automaton::lr1(grammar, &sets)
    } else {
        Automaton::lr0(grammar)
    };
    work(&Table::new(grammar, &sets, &automaton.unwrap(), method).unwrap())
}

pub fn counts(grammar: &Grammar, method: Method) -> Counts {
    with_table(grammar, method, |table| table.counts)
}

/// By LALR(1).
pub fn parse<'a>(definition: &GrammarFile, text: &'a str) -> (ParserInput<'a>, Option<Tree>) {
    let grammar = &definition.grammar;
    let input = ParserInput::scan(grammar, &definition.token_rules, text, START).unwrap();
    let tree = with_table(grammar, Method::Lalr, |table| {
        by_lr(grammar, table, &input, &mut ()).unwrap().ok()
    });
    (input, tree)
}

/// Rules over `S A B C D` and [`TERMINALS`] whose start derives some sentence, as a left and a right side each.
pub fn random_rules(rng: &mut Rng) -> Vec<(&'static str, String)> {
    loop {
        let lefts = &["S", "A", "B", "C", "D"][..rng.usize(1..=5)];
        let mut rules = Vec::new();
        for &left in lefts {
            for _ in 0..rng.usize(1..=3) {
                let length = rng.usize(0..=4);
                let mut symbol = || {
                    if rng.bool() {
                        lefts[rng.usize(..lefts.len())]
                    } else {
                        TERMINALS[rng.usize(..3)]
                    }
                };
                rules.push((
                    left,
                    (0..length).map(|_| symbol()).collect::<Vec<_>>().join(" "),
                ));
            }
        }
        if read(&as_bnf(&rules), START, Notation::Bnf).is_ok() {
            return rules;
        }
    }
}

pub fn useful(rules: &[(&'static str, String)]) -> Vec<(&'static str, String)> {
    bnf(&as_bnf(rules))
        .useful_rules()
        .skip(1)
        .map(|(id, _)| rules[id.index() - 1].clone())
        .collect()
}

pub fn as_bnf(rules: &[(&str, String)]) -> String {
    rules
        .iter()
        .map(|(left, right)| format!("{left} -> {right}\n"))
        .collect()
}

/// All of at most `longest` one-letter terminals, straight from the definition.
pub fn sentences(grammar: &Grammar, longest: usize) -> BTreeSet<String> {
    let mut derived = vec![BTreeSet::new(); grammar.symbols.len()];
    for it in grammar.terminals() {
        derived[it.index()].insert(grammar.name(it).to_owned());
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for rule in &grammar.rules {
            let words = rule
                .right
                .iter()
                .fold(BTreeSet::from([String::new()]), |heads, symbol| {
                    let pairs = heads.iter().flat_map(|head| {
                        derived[symbol.index()].iter().map(move |tail| (head, tail))
                    });
                    pairs
                        .filter(|(head, tail)| head.len() + tail.len() <= longest)
                        .map(|(head, tail)| head.clone() + tail)
                        .collect()
                });
            for word in words {
                changed |= derived[rule.left.index()].insert(word);
            }
        }
    }
    derived.swap_remove(grammar.start().index())
}

/// Every string of [`TERMINALS`] up to a length, the shortest first.
pub fn words(longest: usize) -> Vec<String> {
    let longer = |words: &Vec<String>| {
        Some(
            words
                .iter()
                .flat_map(|word| TERMINALS.map(|it| word.clone() + it))
                .collect(),
        )
    };
    std::iter::successors(Some(vec![String::new()]), longer)
        .take(longest + 1)
        .flatten()
        .collect()
}
