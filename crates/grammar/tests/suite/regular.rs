//! Patterns, automata and scanners.

use crate::support::{START, TERMINALS, seeds, words};
use fastrand::Rng;
use limpide_grammar::limits::{DFA_STATES, NFA_STATES};
use limpide_grammar::regular::{Difference, Nfa, Pattern, Scanner, Subsets, read_token_rules};
use std::collections::BTreeSet;

const LONGEST: usize = 4;

fn pattern(text: &str) -> Pattern {
    Pattern::parse(text, START).unwrap()
}

/// A pattern, and the short words of its language.
fn random_pattern(rng: &mut Rng, depth: usize) -> (String, BTreeSet<String>) {
    if depth == 0 {
        let letter = TERMINALS[rng.usize(..3)];
        let (text, words) = [
            (letter, vec![letter]),
            ("[ab]", vec!["a", "b"]),
            ("ε", vec![""]),
        ][rng.usize(..5).saturating_sub(2)]
        .clone();
        return (text.into(), words.into_iter().map(String::from).collect());
    }
    let product = |heads: &BTreeSet<String>, tails: &BTreeSet<String>| -> BTreeSet<String> {
        heads
            .iter()
            .flat_map(|head| tails.iter().map(move |tail| head.clone() + tail))
            .filter(|it| it.len() <= LONGEST)
            .collect()
    };
    let (left, first) = random_pattern(rng, depth - 1);
    let (right, second) = random_pattern(rng, depth - 1);
    let repeats = [
        ("*", 0, LONGEST),
        ("+", 1, LONGEST),
        ("?", 0, 1),
        ("{2,}", 2, LONGEST),
        ("{1,3}", 1, 3),
        ("{0}", 0, 0),
    ];
    match rng.usize(..3) {
        0 => (format!("({left}|{right})"), &first | &second),
        1 => (left + &right, product(&first, &second)),
        _ => {
            let (sign, least, most) = repeats[rng.usize(..repeats.len())];
            let powers = std::iter::successors(Some(BTreeSet::from([String::new()])), |it| {
                Some(product(it, &first))
            });
            (
                format!("({left}){sign}"),
                powers.take(most + 1).skip(least).flatten().collect(),
            )
        }
    }
}

#[test]
fn automata_accept_the_language_and_a_difference_is_a_shortest_one() {
    for (_, mut rng) in seeds() {
        let [(text, language), (other, other_language)] =
            [0, 1].map(|_| random_pattern(&mut rng, 3));
        let dfa = Subsets::new(&Nfa::new(&[&pattern(&text)]).unwrap())
            .unwrap()
            .dfa;
        let minimal = dfa.minimal(&mut |_| {}).unwrap().0;
        for word in words(LONGEST) {
            assert_eq!(
                [dfa.matches(&word), minimal.matches(&word)],
                [language.contains(&word); 2],
                "{word} in {text}"
            );
        }
        let found = Difference::between(&pattern(&text), &pattern(&other))
            .unwrap()
            .filter(|it| it.word.len() <= LONGEST);
        let shortest = language
            .symmetric_difference(&other_language)
            .map(String::len)
            .min();
        assert_eq!(
            found.as_ref().map(|it| it.word.len()),
            shortest,
            "{text} and {other}"
        );
        assert!(found.is_none_or(|it| language.contains(&it.word) == it.in_first));
    }
}

#[test]
fn sizes_are_the_textbooks() {
    let sizes = |text| {
        let nfa = Nfa::new(&[&pattern(text)]).unwrap();
        let dfa = Subsets::new(&nfa).unwrap().dfa;
        [
            nfa.states.len(),
            dfa.accepts.len(),
            dfa.minimal(&mut |_| {}).unwrap().0.accepts.len(),
        ]
    };
    assert_eq!(sizes("(a|b)*abb"), [11, 5, 4]);
    assert_eq!(sizes("a∅"), [3, 2, 0]);
}

#[test]
fn large_automata_stop_at_their_limits() {
    assert_eq!(
        Nfa::new(&[&pattern("(a{1000}){1000}")]).err(),
        Some(NFA_STATES)
    );
    assert_eq!(
        Subsets::new(&Nfa::new(&[&pattern("[ab]*a[ab]{20}")]).unwrap()).err(),
        Some(DFA_STATES)
    );
}

#[test]
fn the_longest_match_wins_and_then_the_earliest_rule() {
    let rules = read_token_rules(
        "IF if\nID = [a-z]+\nDO: do\nLT <\nLE \"<=\"\nskip \\s+\n",
        START,
    )
    .unwrap();
    let scanner = Scanner::new(rules).unwrap();
    let (tokens, errors) = scanner.scan("if iffy<= ?? do\n", START);
    assert_eq!(
        tokens
            .iter()
            .map(|it| &*scanner.rules[it.rule].name)
            .collect::<Vec<_>>(),
        ["IF", "ID", "LE", "ID"]
    );
    assert_eq!(
        errors.iter().map(|it| (it.at, it.end)).collect::<Vec<_>>(),
        [(START.plus(10), Some(START.plus(12)))]
    );
    assert_eq!(
        scanner
            .warnings()
            .iter()
            .map(|it| &*it.message)
            .collect::<Vec<_>>(),
        ["the rule DO can never win"]
    );
}

#[test]
fn other_notations_are_read_or_refused() {
    let texts = |rules: &str, text: &'static str| -> Vec<&'static str> {
        let (tokens, errors) = Scanner::new(read_token_rules(rules, START).unwrap())
            .unwrap()
            .scan(text, START);
        assert!(errors.is_empty(), "{rules}");
        tokens.iter().map(|token| token.text).collect()
    };
    assert_eq!(texts("A x(a∪ϵ)", "xax"), ["xa", "x"]);
    assert_eq!(
        texts("A \"<\"|\"<=\" | \"|\"\nB \"[^\"]*\"", "<=|\"a\"<"),
        ["<=", "|", "\"a\"", "<"]
    );
    for (text, message) in [
        ("{digit}+", "no pattern is named digit"),
        ("^a$", "no anchors"),
        ("a{,2}", "malformed count"),
    ] {
        assert!(
            Pattern::parse(text, START)
                .unwrap_err()
                .message
                .contains(message),
            "{text}"
        );
    }
}
