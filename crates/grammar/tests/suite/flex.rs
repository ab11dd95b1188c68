//! Flex files.

use crate::support::{START, define, example, scan, with_table};
use limpide_grammar::lr::Method;
use limpide_grammar::parse::{ParserInput, by_lr};
use limpide_grammar::read::Notation;
use limpide_grammar::regular::{Scanner, read_token_rules};

#[test]
fn a_flex_file_feeds_a_bison_file() {
    let rules = example("grammars/calc.l");
    let text = "1.5 /* 2 */ * -3;\n";
    assert_eq!(scan(&rules, text), "NUM(1.5) '*'(*) '-'(-) NUM(3) ';'(;)");
    let grammar = &define(&example("grammars/calc.y"), Notation::Bison).grammar;
    let rules = read_token_rules(&rules, START).unwrap();
    let input = ParserInput::scan(grammar, &rules, text, START).unwrap();
    assert!(with_table(grammar, Method::Lalr, |table| by_lr(
        grammar,
        table,
        &input,
        &mut ()
    )
    .unwrap()
    .is_ok()));
}

#[test]
fn patterns_mean_what_they_do_in_flex() {
    for (rules, text, tokens) in [
        (
            "%%\n^a return A;\nb$ return B;\n[ab] return C;\n\\n ;",
            "aab\nba",
            "A(a) C(a) B(b) C(b) C(a)",
        ),
        (
            "%%\n[0-9]+/\"..\" return I;\n[0-9]+\\.[0-9]* return R;\n\"..\" return D;",
            "1..2.",
            "I(1) D(..) R(2.)",
        ),
        (
            "%option caseless\nk if|do\n%%\n{k}x return K;\n(?-i:y) |\n\\x7a return Y;\n. return O;",
            "DoXyYZ",
            "K(DoX) Y(y) O(Y) Y(Z)",
        ),
        (
            "%%\n[a-z]{-}[aeiou]+ return C;\n[[:alpha:]\\x80-\\xff] return V;\n\\d return D;",
            "bcéa",
            "C(bc) V(é) V(a)",
        ),
        (
            "%x S\n%s T\n%%\na { yy_push_state(S); }\n<S>\n{\n  b BEGIN T;\n}\n<*>c { yy_pop_state(); return C; }\nd return D;",
            "abdcd",
            "D(d) C(c) D(d)",
        ),
        (
            "%{\n#define KEY(t) { n++; return t; }\n%}\n%%\nif KEY(IF)\nx { if (n) return A; /* } */\n return (B); }",
            "ifx",
            "IF(if) A or B(x)",
        ),
        (
            "%%\n[0-9]+ printf(\"a number\");\n\" \" ;",
            "1 2",
            "[0-9]+(1) [0-9]+(2)",
        ),
    ] {
        assert_eq!(scan(rules, text), tokens, "{rules}");
    }
}

#[test]
fn c_that_steers_the_scanner_stops_it() {
    for (action, culprit) in [
        ("REJECT;", "REJECT"),
        ("{ yyless(1); return B; }", "yyless"),
        ("{ if (n) { n--; BEGIN(S); } }", "BEGIN"),
        ("{ if (n) return B; BEGIN(S); }", "BEGIN"),
        ("comment();", "comment"),
    ] {
        let helpers = "int next(void) { return input(); }\nvoid comment(void) { while (next()); }";
        let said = scan(
            &format!("%x S\n%%\na return A;\nb {action}\n%%\n{helpers}"),
            "aba",
        );
        assert!(
            said.starts_with(&format!("A(a) scanning cannot go on: through {culprit},")),
            "{said}"
        );
    }
}

#[test]
fn mistakes_are_named_and_located() {
    for (rules, offset, message) in [
        ("%%\n<S>a ;", 4, "expected a start condition"),
        ("%%\na/b/c ;", 6, "cannot stand here"),
        ("%%\n{digit} ;", 3, "no pattern is named digit"),
        ("%%\n\\xc3 ;", 3, "beyond ASCII"),
        ("%%\na { f(;\n", 5, "never closed"),
        ("%%\na |\n", 5, "no rule follows"),
        ("%option posix-compat\n%%\na ;", 0, "not supported"),
        ("%x S\n%%\n BEGIN(S);\na ;", 9, "through BEGIN"),
    ] {
        let error = read_token_rules(rules, START).expect_err(rules);
        assert!(
            error.message.contains(message),
            "{rules}: {}",
            error.message
        );
        assert_eq!(error.at, START.plus(offset), "{rules}");
    }
}

#[test]
fn a_damaged_file_is_read_or_refused_but_never_panics() {
    let text = example("grammars/calc.l");
    let mut verdicts = [0, 0];
    for (cut, _) in text.char_indices() {
        for damaged in [
            format!("{}é\n%%\n", &text[..cut]),
            format!("{}{}", &text[..cut], &text[cut + 1..]),
        ] {
            let scanner = read_token_rules(&damaged, START).and_then(Scanner::new);
            verdicts[usize::from(scanner.is_ok())] += 1;
            if let Ok(scanner) = scanner {
                scanner.scan("1 /* é */ +\n", START);
            }
        }
    }
    assert!(verdicts.iter().all(|&count| count > 0));
}
