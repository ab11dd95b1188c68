//! Parsers, rewrites and explanations, against the sentences that the rules derive.

use crate::support::{
    START, as_bnf, bnf, example, random_rules, seeds, sentences, with_table, words,
};
use limpide_grammar::conflict::{self, ConflictFix};
use limpide_grammar::limits::LR1_STATES;
use limpide_grammar::lr::{Automaton, Method};
use limpide_grammar::parse::{Parsed, ParserInput, by_backtracking, by_ll, by_lr};
use limpide_grammar::rewrite::{left_factor, remove_left_recursion};
use limpide_grammar::{Defects, Grammar, Sets, ll};

#[test]
fn rewrites_keep_the_language_and_do_their_job() {
    let mut tried = 0;
    let mut too_large = 0;
    for (_, mut rng) in seeds() {
        let text = as_bnf(&random_rules(&mut rng));
        let grammar = bnf(&text);
        let language = sentences(&bnf(&text), 4);
        let factored = bnf(&left_factor(&grammar).unwrap().to_bnf());
        assert_eq!(sentences(&factored, 4), language, "{text}");
        let mut starts: Vec<_> = factored
            .rules
            .iter()
            .map(|rule| (rule.left, rule.right.first()))
            .collect();
        starts.sort();
        assert!(starts.windows(2).all(|pair| pair[0] != pair[1]), "{text}");

        tried += 1;
        let Some(rewritten) = remove_left_recursion(&grammar)
            .ok()
            .filter(|it| it.rules.len() < 3000)
        else {
            too_large += 1;
            continue;
        };
        let rewritten = bnf(&rewritten.to_bnf());
        assert_eq!(sentences(&rewritten, 4), language, "{text}");
        assert!(Defects::new(&rewritten).left_recursion.is_empty(), "{text}");
    }
    assert!(
        too_large * 10 <= tried,
        "{too_large} of {tried} results were too large to compare"
    );
}

#[test]
fn indirect_left_recursion_goes_as_in_the_textbook() {
    let rewritten = remove_left_recursion(&bnf("S -> A a | b\nA -> A c | S d | ε")).unwrap();
    assert_eq!(
        rewritten.to_bnf(),
        "S -> A a | b\nA -> b d A' | A'\nA' -> c A' | a d A' | ε\n"
    );
}

fn accepts_exactly_the_language(grammar: &Grammar, parser: &dyn Fn(&ParserInput) -> Parsed) {
    let language = sentences(grammar, 4);
    for word in words(4) {
        let tree = ParserInput::scan(grammar, &[], &word, START)
            .ok()
            .and_then(|input| parser(&input).ok());
        let derived = tree.map(|tree| grammar.names(tree.frontier()).concat());
        assert_eq!(
            derived.as_ref(),
            language.get(&word),
            "{word:?} in\n{}",
            grammar.to_bnf()
        );
    }
}

#[test]
fn a_parser_without_conflicts_accepts_exactly_the_language() {
    for (_, mut rng) in seeds() {
        let grammar = &bnf(&as_bnf(&random_rules(&mut rng)));
        for method in Method::ALL {
            with_table(grammar, method, |table| {
                if table.counts.conflicts() == 0 {
                    accepts_exactly_the_language(grammar, &|input| {
                        by_lr(grammar, table, input, &mut ()).unwrap()
                    });
                }
            });
        }
        for table in (1..=3).map(|k| ll::Table::new(grammar, &Sets::new(grammar), k).unwrap()) {
            if table.conflicts().next().is_none() {
                accepts_exactly_the_language(grammar, &|input| {
                    by_ll(grammar, &table, input, &mut ()).unwrap()
                });
            }
        }
        if Defects::new(grammar).left_recursion.is_empty() {
            accepts_exactly_the_language(grammar, &|input| {
                by_backtracking(grammar, input, &mut ()).unwrap()
            });
        }
    }
}

#[test]
fn every_parser_expects_exactly_what_can_come_next() {
    let grammar =
        &remove_left_recursion(&bnf("E -> E + T | T\nT -> T * F | F\nF -> ( E ) | id")).unwrap();
    for (text, wanted) in [
        ("( id", [")", "*", "+"]),
        ("id )", ["$", "*", "+"]),
        ("id id", ["$", "*", "+"]),
    ] {
        let input = ParserInput::scan(grammar, &[], text, START).unwrap();
        let mut outcomes = vec![by_backtracking(grammar, &input, &mut ())];
        for method in [Method::Slr, Method::Lalr, Method::Lr1] {
            outcomes.push(with_table(grammar, method, |table| {
                by_lr(grammar, table, &input, &mut ())
            }));
        }
        for k in 1..=2 {
            outcomes.push(by_ll(
                grammar,
                &ll::Table::new(grammar, &Sets::new(grammar), k).unwrap(),
                &input,
                &mut (),
            ));
        }
        for (parser, outcome) in outcomes.into_iter().enumerate() {
            let mut names = grammar.names(outcome.unwrap().err().unwrap().expected);
            names.sort();
            assert_eq!(names, wanted, "parser {parser} on {text:?}");
        }
    }
}

#[test]
fn ll2_is_full_and_not_only_strong() {
    let grammar = bnf("S -> a A a a | b A b a\nA -> b | ε");
    let conflicts = |k| {
        ll::Table::new(&grammar, &Sets::new(&grammar), k)
            .unwrap()
            .conflicts()
            .count()
    };
    assert_eq!([conflicts(1), conflicts(2)], [1, 0]);
}

#[test]
fn an_ambiguity_is_two_trees_of_one_sentence() {
    for (_, mut rng) in seeds() {
        let grammar = &bnf(&as_bnf(&random_rules(&mut rng)));
        let conflicts = with_table(grammar, Method::Lalr, |table| {
            conflict::of_lr(grammar, table, None, 1)
        });
        let known: Vec<_> = conflicts
            .into_iter()
            .filter_map(|it| it.ambiguity)
            .collect();
        for conflict::Ambiguity { trees, sentence } in &known {
            let rules = trees.each_ref().map(|tree| {
                tree.walk()
                    .map(|it| tree.nodes[it.node].rule)
                    .collect::<Vec<_>>()
            });
            assert_ne!(rules[0], rules[1]);
            assert_eq!(trees[0].frontier(), trees[1].frontier());
            let text = grammar.names(sentence.iter().copied()).concat();
            assert!(text.len() > 4 || sentences(grammar, 4).contains(&text));
        }
        let sets = Sets::new(grammar);
        let top_down = conflict::of_ll(
            grammar,
            &sets,
            &ll::Table::new(grammar, &sets, 1).unwrap(),
            &known,
            10,
        );
        assert!(
            known.is_empty() || !top_down.is_empty(),
            "an ambiguous grammar is not LL(1)"
        );
    }
}

#[test]
fn the_dangling_else_is_explained() {
    let grammar = &bnf(&example("grammars/dangling-else.bnf"));
    let found = with_table(grammar, Method::Lalr, |table| {
        conflict::of_lr(grammar, table, None, 10)
    });
    assert_eq!(grammar.phrase(&found[0].input), "if c then other");
    assert_eq!(
        grammar.phrase(&found[0].ambiguity.as_ref().unwrap().sentence),
        "if c then if c then other else other"
    );
    assert!(
        matches!(found[0].fix, ConflictFix::Precedence(Some(terminal)) if grammar.name(terminal) == "then")
    );
}

#[test]
fn an_exponential_automaton_stops_at_its_limit() {
    // Each choice of a or b leaves another set of look-aheads.
    let level = |n: usize| {
        format!(
            "N{n} -> a N{next} O{n} | b N{next}\nO{n} -> t{n} | ε\n",
            next = n + 1
        )
    };
    let grammar = bnf(&((0..20).map(level).collect::<String>() + "N20 -> c"));
    assert_eq!(
        Automaton::lr1(&grammar, &Sets::new(&grammar)).err(),
        Some(LR1_STATES)
    );
    assert!(Automaton::lr0(&grammar).is_ok());
}
