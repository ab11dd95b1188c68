//! Grammar files as people write them.

use crate::support::{START, bnf, counts, define, example, parse, sentences};
use limpide_grammar::lr::Method;
use limpide_grammar::read::{Notation, read};

#[test]
fn every_way_to_write_bnf_gives_the_same_grammar() {
    for text in [
        "S → a S b\n  | ε\n",
        "# a comment\nS ::= 'a' S \"b\" | epsilon // nothing more\n",
        "(1) S -> a S b\n2. S -> ε",
        "0 S → a S b\n1   | ε",
        "S->a S b  # x\nS ->%empty",
        "S\n  -> a S /* the middle */\n     b\n|",
    ] {
        assert_eq!(bnf(text).to_bnf(), "S -> a S b | ε\n", "{text}");
    }
    assert_eq!(
        bnf("<a list>::= <a list><item> | x\n<item> ::= y")
            .nonterminals()
            .count(),
        2
    );
}

#[test]
fn signs_are_terminals_and_read_back() {
    let grammar = bnf("S -> # S # | S // S | { S } | S || S | '|' | \" S \" | '->' | 'S' | '$'");
    let signs = [
        "$", "#", "//", "{", "}", "||", "|", "\"", "->", "'S'", "'$'",
    ];
    assert_eq!(grammar.names(grammar.terminals()), signs);
    assert_eq!(bnf(&grammar.to_bnf()).to_bnf(), grammar.to_bnf());
}

#[test]
fn symbols_that_run_together_get_a_warning() {
    assert_eq!(
        define("S -> aSb | Sum", Notation::Bnf).warnings[0].message,
        "aSb is read as one terminal"
    );
}

#[test]
fn ebnf_operators_mean_what_they_say() {
    let plain = bnf("S -> A B C\nA -> a | ε\nB -> b B | c B | ε\nC -> a C | a");
    for text in [
        "s = ['a'], {'b' | 'c'}, 'a', {'a'} ; (* ISO *)",
        "s ::= a? (b | c)* t\nt ::= \"a\"+\n",
    ] {
        assert_eq!(
            sentences(&define(text, Notation::Ebnf).grammar, 4),
            sentences(&plain, 4),
            "{text}"
        );
    }
    let json = define(&example("grammars/json.ebnf"), Notation::Ebnf);
    assert_eq!(counts(&json.grammar, Method::Lalr).conflicts(), 0);
    assert!(parse(&json, r#"{"a": [1, -2.5e3, null]}"#).1.is_some());
}

#[test]
fn precedence_shapes_the_tree() {
    let calc = define(&example("grammars/calc.y"), Notation::Bison);
    let tree = parse(&calc, "-NUM * number;")
        .1
        .unwrap()
        .bracketed(&calc.grammar);
    assert!(
        tree.contains("expr[ expr[ '-' expr[ NUM ] ] '*' expr[ NUM ] ]"),
        "{tree}"
    );
    assert!(parse(&calc, "NUM < NUM < NUM;").1.is_none());
}

#[test]
fn mistakes_are_named_and_located() {
    let deep = format!("s = {}", "(".repeat(1000));
    for (notation, text, offset, message) in [
        (Notation::Bnf, "\n", 0, "has no rule"),
        (Notation::Bnf, "S -> a\nT = b\n", 7, "expected a rule"),
        (Notation::Bnf, "S -> a $ b\n", 7, "reserved"),
        (Notation::Bnf, "S -> a S\n", 0, "derives no sentence"),
        (
            Notation::Bnf,
            "S -> a { S.v = S.w }\n",
            15,
            "S.w is never defined",
        ),
        (
            Notation::Bnf,
            "S -> a { S.v = 1 } | b\n",
            21,
            "no equation for S.v",
        ),
        (Notation::Ebnf, "s = ( a ;\n", 8, "expected ')'"),
        (
            Notation::Ebnf,
            "s ::= [if-part] [a-zA-Z_]+\n",
            16,
            "class of characters",
        ),
        (Notation::Ebnf, "s = 3 * 'a';\n", 4, "counted repetition"),
        (Notation::Ebnf, "s = 'a' .. 'z';\n", 8, "range"),
        (Notation::Ebnf, &deep, 205, "limit of 200"),
        (Notation::Bison, "%%\ns: t;\n", 6, "t has no rules"),
        (Notation::Bison, "%%\ns: { \n", 6, "never closed"),
    ] {
        let error = read(text, START, notation).err().expect(text);
        assert!(error.message.contains(message), "{text}: {}", error.message);
        assert_eq!(error.at, START.plus(offset), "{text}");
    }
}

#[test]
fn a_damaged_file_is_read_or_refused_but_never_panics() {
    for name in [
        "grammars/calc.y",
        "grammars/json.ebnf",
        "grammars/types.bnf",
    ] {
        let text = example(name);
        let notation = Notation::of_file(name).unwrap();
        for (cut, _) in text.char_indices() {
            if let Err(error) = read(&format!("{}é\n", &text[..cut]), START, notation) {
                assert!(
                    (START..=START.plus(cut + 3)).contains(&error.at),
                    "{name} cut at {cut}: {}",
                    error.message
                );
            }
        }
    }
}

#[test]
fn another_notation_gets_a_warning() {
    assert_eq!(
        define("S -> a S | eps", Notation::Bnf).warnings[0].message,
        "eps is read as a terminal"
    );
    assert_eq!(
        define("S -> a { $$ = $1 }", Notation::Bnf).warnings[0].message,
        "$1 is read as a terminal"
    );
    assert!(
        define("E -> λ x . E | x", Notation::Bnf)
            .warnings
            .is_empty()
    );
    assert_eq!(bnf("S -> a S | ɛ | 𝜖 b").to_bnf(), "S -> a S | ε | b\n");
}

#[test]
fn classic_bnf_needs_no_spaces() {
    let grammar =
        bnf("<e> ::= <e>+<t>|(<e>)|<t>\"*\"<t>\n<t> ::= \"\"|\"0\"|\"1\" |'a<b>' | <t> || <t>");
    let spaced = "<e> -> <e> + <t> | ( <e> ) | <t> * <t>\n<t> -> ε | 0 | 1 | 'a<b>' | <t> || <t>\n";
    assert_eq!(grammar.to_bnf(), spaced);
    assert_eq!(bnf(spaced).to_bnf(), spaced);
}

#[test]
fn a_prologue_ends_outside_strings_and_comments() {
    let text = "%{\nchar *s = \"%}\"; /* %} it's */\n%}\n%%\ns: 'a';\n";
    assert_eq!(define(text, Notation::Bison).grammar.to_bnf(), "s -> 'a'\n");
}

#[test]
fn bison_characters_have_the_escapes_of_c() {
    let it = define(r"%% s: 'A' '\101' '\x41' | '\r';", Notation::Bison);
    assert_eq!(
        it.grammar.names(it.grammar.terminals()),
        ["$", "'A'", r"'\r'"]
    );
    assert!(parse(&it, "AAA").1.is_some() && parse(&it, "\r").1.is_some());
}

#[test]
fn yacc_says_binary_for_nonassoc() {
    let it = define("%binary '<'\n%%\ne: e '<' e | 'n';", Notation::Bison);
    assert_eq!(counts(&it.grammar, Method::Lalr).conflicts(), 0);
}

#[test]
fn an_undeclared_precedence_gets_a_warning() {
    let it = define(
        "%left '-'\n%%\ne: e '-' e | '-' e %prec UMINUS | 'n';",
        Notation::Bison,
    );
    assert_eq!(
        it.warnings[0].message,
        "UMINUS has no precedence to give the rule"
    );
}
