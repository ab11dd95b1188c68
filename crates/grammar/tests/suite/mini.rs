//! Mini's token rules and grammar, against Mini's own lexer and parser.

use crate::support::{START, define, example, seeds, with_table};
use fastrand::Rng;
use limpide_grammar::lr::Method;
use limpide_grammar::parse::{Lexeme, ParserInput, by_lr};
use limpide_grammar::read::Notation;
use limpide_grammar::regular::{Scanner, read_token_rules};
use limpide_grammar::{Grammar, Sym};

/// Pieces for a mutation to put in, which the grammar does not suggest.
const ODD: &str = r#"else ; } { ( ) [ ] , = - + ++ -- += & @ 1x 1.2.3 1e . "\q" " /* */ // ref void réel do if int"#;

fn derive(grammar: &Grammar, symbol: Sym, depth: usize, rng: &mut Rng, out: &mut Vec<String>) {
    if grammar.is_terminal(symbol) {
        let spellings = match grammar.name(symbol) {
            "ID" => "x y_2 été iffy",
            "TYPE" => "int real booléen chaîne",
            "ZERO" => "0 00",
            "INT" => "1 42",
            "REAL" => "1.5 .5 2. 1e3 1.5E-2",
            "BOOL" => "true faux",
            "STRING" => r#""" "a\"b\n""#,
            name => name,
        };
        out.extend(
            rng.choice(spellings.split(' ').collect::<Vec<_>>())
                .map(String::from),
        );
        return;
    }
    let rules = grammar.rules_of(symbol);
    let right = match depth == 0 || out.len() > 60 {
        true => grammar.shortest_sentence(&[symbol]),
        false => grammar.rules[rules[rng.usize(..rules.len())]].right.clone(),
    };
    for it in right {
        derive(grammar, it, depth.saturating_sub(1), rng, out);
    }
}

fn mutate(words: &[String], rng: &mut Rng) -> String {
    let mut words = words.to_vec();
    let odd = ODD.split(' ').collect::<Vec<_>>();
    let [at, other] = [0, 1].map(|_| rng.usize(..words.len()));
    match rng.u8(..6) {
        0 => _ = words.remove(at),
        1 => words.swap(at, other),
        2 => words.truncate(at),
        3 => words.insert(at, words[other].clone()),
        4 => words.insert(at, odd[rng.usize(..odd.len())].into()),
        _ => words[at] = words[at].clone() + &words[other],
    }
    words.join(" ") + "\n"
}

#[test]
fn the_grammar_accepts_exactly_what_minis_parser_accepts() {
    let grammar = &define(&example("grammars/mini.bnf"), Notation::Bnf).grammar;
    let scanner =
        Scanner::new(read_token_rules(&example("grammars/mini.tokens"), START).unwrap()).unwrap();
    assert_eq!(scanner.warnings(), []);
    let named = |name: &str| {
        grammar
            .terminals()
            .skip(1)
            .find(|&it| grammar.name(it) == name)
    };
    let mut programs = ["sort", "racine", "static-links"]
        .map(|name| example(&format!("{name}.mini")))
        .to_vec();
    let samples: Vec<Vec<_>> = programs
        .iter()
        .map(|it| {
            scanner
                .scan(it, START)
                .0
                .iter()
                .map(|it| it.text.into())
                .collect()
        })
        .collect();
    for (seed, mut rng) in seeds() {
        let mut words = vec![";".to_owned()];
        derive(grammar, grammar.start(), 14, &mut rng, &mut words);
        programs.push(words.join(" "));
        programs.extend((0..40).map(|round| {
            mutate(
                if round < 30 {
                    &words
                } else {
                    &samples[seed as usize % 3]
                },
                &mut rng,
            )
        }));
    }
    with_table(grammar, Method::Lalr, |table| {
        assert_eq!(table.counts.conflicts(), 0);
        let mut verdicts = [0, 0];
        for program in &programs {
            let by_mini = limpide_mini::lex(program.as_bytes(), START)
                .and_then(|it| limpide_mini::parse(&it, false));
            // The values of numbers are no matter of syntax.
            if by_mini
                .as_ref()
                .is_err_and(|errors| errors[0].message.contains("too large"))
            {
                continue;
            }
            let (tokens, errors) = scanner.scan(program, START);
            let terminal = |it: &limpide_grammar::regular::Token| {
                named(&scanner.rules[it.rule].name).or(named(it.text))
            };
            let lexemes = tokens.iter().map(|it| Lexeme {
                terminal: terminal(it),
                text: it.text,
                at: it.at,
            });
            let input = ParserInput {
                stray_rule: None,
                lexemes: lexemes
                    .chain([Lexeme {
                        terminal: Some(Sym::END),
                        text: "",
                        at: START,
                    }])
                    .collect(),
            };
            let is_accepted =
                errors.is_empty() && by_lr(grammar, table, &input, &mut ()).unwrap().is_ok();
            assert_eq!(is_accepted, by_mini.is_ok(), "{program}");
            verdicts[usize::from(is_accepted)] += 1;
        }
        assert!(
            verdicts.iter().all(|&count| count * 20 > programs.len()),
            "{verdicts:?}"
        );
    });
}
