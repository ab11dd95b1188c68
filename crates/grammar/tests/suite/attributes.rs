//! Attribute grammars: the examples, the classes, and the agreement of the evaluators.

use crate::support::{
    START, define, example, parse, random_rules, seeds, sentences, useful, with_table,
};
use fastrand::Rng;
use limpide_grammar::attribute::{Actions, Circularity, Evaluation, Evaluator, Instance, Strategy};
use limpide_grammar::lr::Method;
use limpide_grammar::parse::{ParseObserver, ParserInput, by_ll, by_lr};
use limpide_grammar::read::{GrammarFile, Notation};
use limpide_grammar::{NodeId, Sets, Tree, ll};

const EVALUATORS: [Evaluator; 3] = [
    Evaluator::Dependency,
    Evaluator::FixedPoint,
    Evaluator::Static,
];

/// What was printed, and then every value, the root's last.
fn results(evaluation: &Evaluation, tree: &Tree) -> Vec<String> {
    let value = |it: Instance| {
        evaluation
            .value(tree, it)
            .expect("every attribute has a value")
            .plain()
    };
    evaluation
        .printed()
        .map(String::from)
        .chain(evaluation.dependencies().map(|it| value(it.0)))
        .collect()
}

fn evaluate(
    it: &GrammarFile,
    text: &str,
    evaluator: Evaluator,
    iterates_cycles: bool,
) -> Result<Vec<String>, String> {
    let (input, Some(tree)) = parse(it, text) else {
        return Err("rejected".into());
    };
    let mut evaluation =
        Evaluation::of_tree(&it.grammar, it.attributes.as_ref().unwrap(), &input, &tree);
    evaluation
        .evaluate(
            &tree,
            Strategy {
                evaluator,
                iterates_cycles,
                most_rounds: 100,
            },
        )
        .map_err(|it| it.message)?;
    Ok(results(&evaluation, &tree))
}

struct Acting<'a>(Actions<'a>);

impl ParseObserver for Acting<'_> {
    fn reach(&mut self, tree: &Tree, node: NodeId, position: usize) {
        self.0.reach(tree, node, position, &mut |_, _| {});
    }
}

fn while_parsing(it: &GrammarFile, text: &str, is_top_down: bool) -> Option<Vec<String>> {
    let grammar = &it.grammar;
    let input = ParserInput::scan(&it.grammar, &it.token_rules, text, START).unwrap();
    let mut acting =
        Acting(Actions::new(grammar, it.attributes.as_ref()?, &input, is_top_down).ok()?);
    let parsed = match is_top_down {
        true => by_ll(
            grammar,
            &ll::Table::new(grammar, &Sets::new(grammar), 1).unwrap(),
            &input,
            &mut acting,
        ),
        false => with_table(grammar, Method::Lalr, |table| {
            by_lr(grammar, table, &input, &mut acting)
        }),
    };
    Some(results(&acting.0.finish().0, &parsed.ok()?.ok()?))
}

#[test]
fn the_examples_give_their_values_by_every_evaluator() {
    let code = "L1:\nif i >= 9 goto L2\nt1 = 2 * 3\nt2 = i + t1\ni = t2\ngoto L1\nL2:";
    for (name, text, value, by_ll_and_lr) in [
        ("binary", "1101.01", "13.25", [false, false]),
        (
            "types",
            "int n; bool done; done and n + 1 < 10",
            "Bool",
            [false, false],
        ),
        ("types", "bool b; b + 1", "Error", [false, false]),
        (
            "ast",
            "a - 4 - 2 * 3",
            r#"Sub(Sub(Var("a"), Int(4)), Mul(Int(2), Int(3)))"#,
            [true, false],
        ),
        (
            "three-address",
            "while (i < 9) i = i + 2 * 3;",
            code,
            [false, true],
        ),
    ] {
        let definition = define(&example(&format!("grammars/{name}.bnf")), Notation::Bnf);
        let values =
            EVALUATORS.map(|evaluator| evaluate(&definition, text, evaluator, false).unwrap());
        assert_eq!(
            values[0][if name == "three-address" {
                0
            } else {
                values[0].len() - 1
            }],
            value
        );
        assert!(values.iter().all(|it| *it == values[0]), "{name}");
        let acted = [true, false].map(|is_top_down| while_parsing(&definition, text, is_top_down));
        assert_eq!(
            acted,
            by_ll_and_lr.map(|runs| runs.then(|| values[0].clone())),
            "{name}"
        );
    }
}

#[test]
fn an_action_in_the_middle_of_a_rule_runs_there() {
    let postfix = define(
        "%token n \\d\nE -> n { print(n.val) } R\nR -> - n { print(n.val, '-') } R | ε",
        Notation::Bnf,
    );
    assert_eq!(
        while_parsing(&postfix, "9-5-2", true).unwrap(),
        ["9", "5 -", "2 -"]
    );
    assert_eq!(while_parsing(&postfix, "9-5-2", false), None);
}

/// Each non-terminal has the inherited `i` and `j` and the synthesized `s` and `t`, which read one another at random.
fn random_attributes(rng: &mut Rng) -> String {
    let mut text = String::from("Top -> S { S.i = 1; S.j = 2; Top.s = S.s + S.t }\n");
    for (left, right) in useful(&random_rules(rng)) {
        let label = |(it, n): (&str, u8)| {
            if it.contains(char::is_uppercase) {
                format!("{it}{n}")
            } else {
                it.into()
            }
        };
        let right: Vec<_> = right.split_whitespace().zip(1..).map(label).collect();
        let mut sources = ["i", "j"].map(|it| format!("{left}.{it}")).to_vec();
        let mut targets = Vec::new();
        for child in right.iter().filter(|it| it.len() > 1) {
            targets.extend(["i", "j"].map(|it| (format!("{child}.{it}"), sources.len())));
            sources.extend(["s", "t"].map(|it| format!("{child}.{it}")));
        }
        targets.extend(["s", "t"].map(|it| (format!("{left}.{it}"), sources.len())));
        text += &format!("{left} -> {} {{", right.join(" "));
        for (target, to_its_left) in targets {
            let count = if rng.u8(..5) == 0 {
                sources.len()
            } else {
                to_its_left
            };
            let source = &sources[rng.usize(..count)];
            text += &format!(" {target} = (3 * {source} + num(fresh(\"\"))) % 1009;");
        }
        text += " }\n";
    }
    text
}

#[test]
fn the_evaluators_agree_and_the_circularity_test_foresees_them() {
    let mut compared = 0;
    for (_, mut rng) in seeds() {
        let text = random_attributes(&mut rng);
        let it = define(&text, Notation::Bnf);
        let class = it
            .attributes
            .as_ref()
            .unwrap()
            .circularity(&it.grammar)
            .unwrap();
        // A grammar with conflicts may send the parser round in circles.
        let input = |sentence| ParserInput::scan(&it.grammar, &[], sentence, START).unwrap();
        let language = sentences(&it.grammar, 4);
        for sentence in language.iter().rev().take(4) {
            let parsed = with_table(&it.grammar, Method::Lalr, |table| {
                by_lr(&it.grammar, table, &input(sentence), &mut ())
            });
            match parsed {
                Err(_) => break,
                Ok(Err(_)) => continue,
                Ok(Ok(_)) => {}
            }
            let [by_graph, by_passes, by_plans] =
                EVALUATORS.map(|evaluator| evaluate(&it, sentence, evaluator, false));
            assert_eq!(by_graph, by_passes, "{sentence} in\n{text}");
            assert!(
                by_graph.is_ok() || matches!(class, Circularity::Circular { .. }),
                "{sentence} in\n{text}"
            );
            if matches!(class, Circularity::StronglyNonCircular) {
                assert_eq!(by_graph, by_plans, "{sentence} in\n{text}");
                compared += 1;
            }
        }
    }
    assert!(compared > 0);
}

#[test]
fn knuths_test_sees_more_than_the_strong_one() {
    let text = "S -> A { A.i = A.t; A.j = A.s; S.v = A.s + A.t }\nA -> a { A.s = A.i; A.t = 1 } | b { A.s = 2; A.t = A.j }";
    let it = define(text, Notation::Bnf);
    assert!(matches!(
        it.attributes.as_ref().unwrap().circularity(&it.grammar),
        Ok(Circularity::NonCircular)
    ));
    assert_eq!(
        evaluate(&it, "b", Evaluator::Dependency, false)
            .unwrap()
            .last()
            .unwrap(),
        "4"
    );
    assert!(evaluate(&it, "b", Evaluator::Static, false).is_err());
}

#[test]
fn a_cycle_has_a_witness_and_is_refused_or_iterated() {
    let it = define(
        "S -> x A { A.i = A.s ?? 0; S.v = A.s }\nA -> a { A.s = 1 } | b { A.s = min(A.i + 1, 5) }",
        Notation::Bnf,
    );
    let class = it.attributes.as_ref().unwrap().circularity(&it.grammar);
    assert!(
        matches!(class, Ok(Circularity::Circular { sentence, .. }) if it.grammar.phrase(&sentence) == "x b")
    );
    let refusal = evaluate(&it, "x b", Evaluator::Dependency, false).unwrap_err();
    assert_eq!(
        refusal,
        "the attributes form a cycle: A.i needs A.s needs A.i"
    );
    assert_eq!(
        evaluate(&it, "x b", Evaluator::FixedPoint, true).unwrap(),
        ["5"; 3]
    );
}

#[test]
fn equations_may_be_written_as_in_a_book() {
    let text = "T -> F T'     { T'.inh = F.val; T.node = new Leaf(T'.syn − 1) }\n\
                T' -> * F T1' { T1'.inh = T'.inh × F.val; T'.syn = T1'.syn }\n\
                T' -> ε       { T'.syn = T'.inh }\n\
                F -> 3        { F.val = 3 }\n";
    let values = evaluate(
        &define(text, Notation::Bnf),
        "3 * 3",
        Evaluator::Dependency,
        false,
    )
    .unwrap();
    assert_eq!(values.last().unwrap(), "Leaf(8)");
}
