//! Grammars and token rules as books, slides and other tools write them: read as meant, or else with the cause named.

use crate::support::{START, bnf, counts, define, parse, scan};
use limpide_grammar::lr::Method;
use limpide_grammar::read::{Notation, TableType, read, read_from};
use limpide_grammar::regular::{Difference, Pattern, read_token_rules};
use limpide_grammar::rewrite::remove_left_recursion;

#[test]
fn what_has_one_meaning_is_read_without_a_word() {
    let lists = "S -> a T | ε\nT -> b S\n";
    for (text, meant) in [
        ("S -> a T | .\nT -> b S .", lists),
        ("S -> a T | ε;\nT -> b S;", lists),
        ("S -> a T\n  |\n  ;\nT -> b S\n;", lists),
        ("S → a T,\nS → ε,\nT → b S.", lists),
        ("S -> a T | ε, T -> b S", lists),
        ("S->a T | ε; T->b S;", lists),
        ("S → aT|λ\nT → bS", lists),
        ("S => ‘a’ T ∣ ϵ\nT => “b” 𝑆", lists),
        (
            "• S –> a T   (1)\n    –> ε   (2)\n• T –> b\u{200b} S   (3)",
            lists,
        ),
        ("S′ → S $\nS → a T | ε\nT → b S", lists),
        ("L -> x L | x.", "L -> x L | x\n"),
        ("E → x E’\nE’ → + x E′ | ε", "E -> x E’\nE’ -> + x E’ | ε\n"),
        ("D -> 0 | 1 | ... | 4", "D -> 0 | 1 | 2 | 3 | 4\n"),
        (
            "E -> E+F | F\nF -> (E) | id",
            "E -> E + F | F\nF -> ( E ) | id\n",
        ),
        ("⟨a b⟩ ::= x ⟨a b⟩ | y", "⟨a b⟩ -> x ⟨a b⟩ | y\n"),
        // These marks are terminals.
        (
            "P -> begin L end .\nL -> L x ; | ε",
            "P -> begin L end .\nL -> L x ; | ε\n",
        ),
        ("S -> x ; | y ;", "S -> x ; | y ;\n"),
        (
            "R -> ( R ) | R * | { R } | [ ] | '∈' | ⊆",
            "R -> ( R ) | R * | { R } | [ ] | '∈' | ⊆\n",
        ),
        (
            "S -> a T ';'\nT -> 'b*' ';'",
            "S -> a T ';'\nT -> 'b*' ';'\n",
        ),
    ] {
        let file = define(text, Notation::Bnf);
        assert_eq!(file.grammar.to_bnf(), meant, "{text}");
        assert_eq!(file.warnings, [], "{text}");
        assert_eq!(bnf(meant).to_bnf(), meant);
    }
}

#[test]
fn what_has_two_meanings_is_named_and_located() {
    for (text, offset, cause) in [
        ("sum -> N (PLUS N)*", 15, "is EBNF"),
        ("list -> item*\nitem -> x", 8, "is EBNF"),
        ("E -> x { + x }", 7, "not as EBNF"),
        ("E -> x ( + | - ) x", 7, "not as EBNF"),
        ("<n> ::= <d> {<d>}", 12, "not as EBNF"),
        ("stmt -> if x [else x]", 13, "one terminal"),
        ("L -> L x ;\nL -> x ;", 9, "not as the end of the rule"),
        ("sum -> sum+x | x", 7, "one terminal"),
        ("E -> E1 + x | x", 5, "E1 has no rule"),
        ("E -> x E'", 7, "E' has no rule"),
        ("op -> + | ... | /", 10, "ellipsis"),
        ("%token NUM ID\nS -> NUM ID", 7, "list of terminals"),
        ("%start A B\nA -> a\nB -> b", 9, "several start symbols"),
    ] {
        let said = match read(text, START, Notation::Bnf) {
            Ok(file) => file.warnings.into_iter().next().expect(text),
            Err(error) => *error,
        };
        assert!(said.message.contains(cause), "{text}: {}", said.message);
        assert_eq!(said.at, START.plus(offset), "{text}");
    }
}

#[test]
fn an_augmented_grammar_has_the_states_of_its_book() {
    let dragon = "E' -> E\nE -> E + T | T\nT -> T ∗ F | F\nF -> ( E ) | id";
    assert_eq!(counts(&bnf(dragon), Method::Slr).states, 12);
    assert!(
        parse(&define(dragon, Notation::Bnf), "id * id ∗ id")
            .1
            .is_some()
    );
    let appel = "0 S′ → S$\n1 S → ( L )\n2 S → x\n3 L → S\n4 L → L , S";
    assert_eq!(counts(&bnf(appel), Method::Lr0).states, 9);
}

#[test]
fn a_new_name_differs_from_a_printed_prime() {
    let rewritten = remove_left_recursion(&bnf("E -> E + E’ | E’\nE’ -> x")).unwrap();
    assert!(rewritten.to_bnf().starts_with("E -> E’ E''\n"));
}

#[test]
fn names_in_ebnf_may_have_primes_and_spaces() {
    let text = "whole sum = “x”, E' ;\nE' = '+', whole sum | E′ 'y' | ;";
    let meant = "whole_sum -> x E'\nE' -> + whole_sum | E' y | ε\n";
    assert_eq!(define(text, Notation::Ebnf).grammar.to_bnf(), meant);
}

#[test]
fn bison_directives_are_heeded_or_named() {
    let text = "#line 3 \"a.y\"\n%define lr.type canonical-lr\n%lefft '+'\n%start a b\n%%\na: 'x'; b: 'y';";
    let file = define(text, Notation::Bison);
    assert_eq!(file.table_type, TableType::Canonical);
    assert!(
        file.warnings[0]
            .message
            .starts_with("%lefft is no directive")
    );
    assert!(file.warnings[1].message.contains("only a is analysed"));
    let other = read_from(text, START, Notation::Bison, Some("b")).unwrap();
    assert_eq!(other.grammar.to_bnf(), "b -> 'y'\n");
}

#[test]
fn token_rules_may_quote_text_and_name_one_another() {
    for (rules, text, tokens) in [
        (r#"HEX "0x"[0-9a-f]+"#, "0x1f", "HEX(0x1f)"),
        (r#"NOTE "/*" [^*]* "*/""#, "/* a */", "NOTE(/* a */)"),
        (r#"TEXT L?"(\\.|[^"])*""#, r#"L"a\"""#, r#"TEXT(L"a\"")"#),
        ("OP < | <= | >\nK else if", "<=else if", "OP(<=) K(else if)"),
        (
            "IF “if”\nID [[:upper:]][a–z]∗\nTIMES ∗",
            "ifAb∗",
            "IF(if) ID(Ab) TIMES(∗)",
        ),
        // A part gives way to the rule that is made of it, and to no other.
        (
            "letter [a-z]\nIF if\nid {letter}+\nskip [ ]",
            "a if",
            "id(a) IF(if)",
        ),
        (
            "INT \\d+\nREAL {INT}\\.{INT}\nskip [ ]",
            "1 2.5",
            "INT(1) REAL(2.5)",
        ),
        (
            "letter → a | b | … | z\ndigit → 0 | 1 | · · · | 9\nid → letter ( letter | digit )∗",
            "k7",
            "id(k7)",
        ),
    ] {
        assert_eq!(scan(rules, text), tokens, "{rules}");
        assert!(
            read_token_rules(rules, START)
                .unwrap()
                .iter()
                .all(|it| it.warning.is_none()),
            "{rules}"
        );
    }
    let file = define(
        "%token digit [0-9]\n%token n {digit}+\nS -> n",
        Notation::Bnf,
    );
    assert!(parse(&file, "7").1.is_some());
    let [printed, typed] = ["(a∣b)∗c⁺", "(a|b)*c+"].map(|it| Pattern::parse(it, START).unwrap());
    assert_eq!(Difference::between(&printed, &typed), Ok(None));
}

#[test]
fn a_doubtful_token_rule_is_named_and_located() {
    let doubling: String = (0..300)
        .map(|n| format!("d{} {{d{n}}}{{d{n}}}\n", n + 1))
        .collect();
    assert!(
        read_token_rules(&format!("d0 a\n{doubling}"), START)
            .unwrap_err()
            .message
            .contains("limit of 200")
    );
    for (rules, offset, cause) in [
        ("num [0-9]+\nKW num|str", 14, "not as the rule of that name"),
        ("R [0-9]+'.'[0-9]+", 8, "quotes are read as characters"),
        ("N \"[0-9]+\"", 2, "literal text"),
        ("N [0-9]+ # numbers", 8, "no comment"),
        ("C <.*?>", 4, "no lazy repetition"),
        ("D ^#[a-z]+", 2, "no anchors"),
        ("if {return IF;}", 3, "no action"),
        ("A x{B}", 3, "no pattern is named B"),
        ("A x{A}?", 3, "A is defined by itself"),
    ] {
        let said = match read_token_rules(rules, START) {
            Ok(read) => read.into_iter().find_map(|it| it.warning).expect(rules),
            Err(error) => *error,
        };
        assert!(said.message.contains(cause), "{rules}: {}", said.message);
        assert_eq!(said.at, START.plus(offset), "{rules}");
    }
}
