//! What takes any grammar: Earley's parser and the comparison, against enumeration and against LR.

use crate::support::{
    START, as_bnf, bnf, define, random_rules, seeds, sentences, with_table, words,
};
use limpide_grammar::compare::{Agreement, compare};
use limpide_grammar::lr::{Action, Method};
use limpide_grammar::parse::{Chart, ParseObserver, ParserInput, ParserStep, TreeCount, by_lr};
use limpide_grammar::read::Notation;
use limpide_grammar::rewrite::left_factor;
use limpide_grammar::{Defects, Grammar, Sym, Tree, conflict};
use std::collections::BTreeSet;

fn chart(grammar: &Grammar, text: &str) -> Chart {
    Chart::new(
        grammar,
        &ParserInput::scan(grammar, &[], text, START).unwrap(),
    )
    .unwrap()
}

/// Two trees are the same if these are.
fn shape(tree: &Tree) -> Vec<(Option<usize>, usize)> {
    let nodes = tree.walk().map(|visit| &tree.nodes[visit.node]);
    nodes
        .map(|node| (node.rule.map(|it| it.index()), node.token))
        .collect()
}

/// How many ways a form derives a word, straight from the definition. The grammar has no cycle.
fn count_derivations(grammar: &Grammar, form: &[Sym], word: &str) -> u64 {
    let fits = |form: &[Sym], word: &str| grammar.shortest_sentence(form).len() <= word.len();
    match form {
        [] => u64::from(word.is_empty()),
        &[only] if grammar.is_terminal(only) => u64::from(grammar.name(only) == word),
        &[only] => {
            let rights = grammar
                .rules_of(only)
                .iter()
                .map(|&rule| &grammar.rules[rule].right);
            rights
                .map(|right| count_derivations(grammar, right, word))
                .sum()
        }
        _ => (0..=word.len())
            .map(|at| word.split_at(at))
            .filter(|(head, tail)| fits(&form[..1], head) && fits(&form[1..], tail))
            .map(|(head, tail)| {
                count_derivations(grammar, &form[..1], head)
                    * count_derivations(grammar, &form[1..], tail)
            })
            .sum(),
    }
}

#[test]
fn earley_finds_every_tree_of_every_sentence() {
    for (_, mut rng) in seeds() {
        let text = as_bnf(&random_rules(&mut rng));
        let grammar = &bnf(&text);
        let language = sentences(grammar, 4);
        let has_cycle = !Defects::new(grammar).cycles.is_empty();
        for word in words(4) {
            let Ok(input) = ParserInput::scan(grammar, &[], &word, START) else {
                continue;
            };
            let chart = Chart::new(grammar, &input).unwrap();
            assert_eq!(
                chart.rejection(grammar).is_none(),
                language.contains(&word),
                "{word:?} in\n{text}"
            );
            let trees = chart.trees(grammar, 8).unwrap();
            for tree in &trees {
                assert_eq!(grammar.names(tree.frontier()).concat(), word, "{text}");
            }
            let different: BTreeSet<_> = trees.iter().map(shape).collect();
            match chart.tree_count() {
                TreeCount::Infinite => assert!(has_cycle && different.len() == 8, "{text}"),
                TreeCount::Finite(count) => {
                    assert_eq!(different.len() as u64, count.min(8), "{text}")
                }
            }
            if !has_cycle && word.len() <= 3 {
                let count = count_derivations(grammar, &[grammar.start()], &word);
                assert_eq!(
                    chart.tree_count(),
                    TreeCount::Finite(count),
                    "{word:?} in\n{text}"
                );
            }
        }
    }
}

#[test]
fn earley_builds_and_expects_what_lr_does() {
    for (_, mut rng) in seeds() {
        let text = as_bnf(&random_rules(&mut rng));
        let grammar = &bnf(&text);
        with_table(grammar, Method::Lr1, |table| {
            for word in words(3).iter().filter(|_| table.counts.conflicts() == 0) {
                let Ok(input) = ParserInput::scan(grammar, &[], word, START) else {
                    continue;
                };
                let chart = Chart::new(grammar, &input).unwrap();
                match by_lr(grammar, table, &input, &mut ()).unwrap() {
                    Ok(tree) => assert_eq!(
                        shape(&chart.trees(grammar, 1).unwrap()[0]),
                        shape(&tree),
                        "{word:?} in\n{text}"
                    ),
                    Err(by_table) => {
                        let by_chart = chart.rejection(grammar).unwrap();
                        assert_eq!(by_chart.position, by_table.position, "{word:?} in\n{text}");
                        assert_eq!(by_chart.expected, by_table.expected, "{word:?} in\n{text}");
                    }
                }
            }
        });
    }
}

#[test]
fn sums_have_a_catalan_number_of_trees() {
    let grammar = &bnf("E -> E + E | n");
    let count = |operators: usize| chart(grammar, &("n+".repeat(operators) + "n")).tree_count();
    assert_eq!(count(10), TreeCount::Finite(16_796));
    assert_eq!(count(50), TreeCount::Finite(u64::MAX));
    assert_eq!(
        chart(&bnf("S -> S | a"), "a").tree_count(),
        TreeCount::Infinite
    );
}

#[test]
fn a_difference_of_grammars_is_a_shortest_one() {
    for (_, mut rng) in seeds() {
        let mut rules = random_rules(&mut rng);
        let first = bnf(&as_bnf(&rules));
        let agreed = Agreement::UpTo {
            length: 6,
            stopped_by: None,
        };
        assert_eq!(
            compare([&left_factor(&first).unwrap(), &first], 6).unwrap(),
            agreed
        );

        let extra = random_rules(&mut rng).remove(0).1;
        rules.push((
            rules[rules.len() - 1].0,
            extra.to_lowercase().replace(['s', 'd'], "S"),
        ));
        let second = bnf(&as_bnf(&rules));
        let grammars = if rng.bool() {
            [&first, &second]
        } else {
            [&second, &first]
        };
        let languages = grammars.map(|it| sentences(it, 5));
        let different = languages[0].symmetric_difference(&languages[1]);
        let shortest = different.map(String::len).min();
        match compare(grammars, 5).unwrap() {
            Agreement::UpTo { length, .. } => {
                assert!(length == 5 && shortest.is_none(), "{rules:?}")
            }
            Agreement::Differ { sentence, owner } => {
                assert_eq!(Some(sentence.len()), shortest, "{rules:?}");
                assert!(languages[owner].contains(&sentence.concat()), "{rules:?}");
                assert!(
                    !languages[1 - owner].contains(&sentence.concat()),
                    "{rules:?}"
                );
            }
        }
    }
}

#[test]
fn terminals_are_compared_by_their_spelling() {
    let bison = define(
        "%token PLUS \"+\"\n%%\ne: e PLUS 'n' | 'n';",
        Notation::Bison,
    );
    let agreement = compare([&bison.grammar, &bnf("E -> n + E | n")], 9).unwrap();
    assert!(matches!(agreement, Agreement::UpTo { length: 9, .. }));
}

/// The cells in which a parser had a choice.
#[derive(Default)]
struct Guesses(Vec<usize>);

impl ParseObserver for Guesses {
    fn step(&mut self, step: ParserStep) {
        self.0.extend(step.row.filter(|_| step.is_guess));
    }
}

#[test]
fn an_ambiguous_sentence_goes_through_the_state_of_its_conflict() {
    // After `p q`, the parser has one more item, so the same conflict is in two states.
    let grammar = &bnf("S -> E | p q E ! | p q n + n ?\nE -> n + n | n + n + n | E + n");
    with_table(grammar, Method::Lalr, |table| {
        let conflicts = conflict::of_lr(grammar, table, None, 10);
        assert_eq!(conflicts.len(), 2);
        for found in conflicts {
            assert!(matches!(
                table.actions(found.place, found.lookahead[0]).next(),
                Some(Action::Shift(_))
            ));
            let text = grammar.phrase(&found.ambiguity.unwrap().sentence);
            let input = ParserInput::scan(grammar, &[], &text, START).unwrap();
            let mut guesses = Guesses::default();
            assert!(by_lr(grammar, table, &input, &mut guesses).unwrap().is_ok());
            assert_eq!(guesses.0, [found.place], "{text}");
        }
    });
}
