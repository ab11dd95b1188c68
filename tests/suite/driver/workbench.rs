//! `limpide regex`, `limpide scan` and `limpide grammar`. Their algorithms are tested in `crates/grammar`.

use super::{Check, Shell, tests};

tests![
    worked_automata_and_grammars,
    every_grammar_view_in_every_format,
    symbols_stay_text_in_exports,
    grammar_errors_are_located,
    scanning_gives_positions,
    advice_names_only_a_method_that_works,
    a_rejection_says_who_is_to_blame,
    long_lists_say_where_they_are_cut,
    a_method_past_its_limit_spares_the_others,
    attribute_rules_emit_code_that_runs,
    deep_trees_need_no_deep_stack,
];

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A script that starts among the example grammars.
fn among_examples(script: &str) -> String {
    format!("cp '{ROOT}'/examples/grammars/* .\n{script}")
}

fn worked_automata_and_grammars(shell: &Shell) -> Check {
    shell.succeeds(&format!(
        "'{ROOT}/tools/accept' $L automata grammar workbench"
    ))
}

fn every_grammar_view_in_every_format(shell: &Shell) -> Check {
    shell.succeeds(&among_examples(
        r#"for format in text json markdown latex dot svg; do
            each() { limpide "$@" --format $format > out; test -s out; }
            each regex '(a|b)*abb' --steps
            each grammar dangling-else.bnf --show conflicts
            each grammar calc.y --method lr1 --show automaton
            each grammar ast.bnf --method ll1 --evaluator parser --parse 'a - 1'
            each grammar binary.bnf --parse 1.1 --show dependencies
            each grammar dangling-else.bnf --method earley --parse 'if c then if c then other else other'
            case $format in dot | svg) continue; esac
            each grammar ast.bnf --method backtrack --parse 1 --derivation leftmost
            each grammar expr.bnf --equals expr.bnf
            each scan calc.l -e '1 /* 2 */ + 3' --steps
            each grammar types.bnf
            each grammar json.ebnf --show sets --steps
            each grammar json.ebnf --method ll2 --show table
            each grammar expr.bnf --rewrite left-recursion,left-factor
        done"#,
    ))
}

fn symbols_stay_text_in_exports(shell: &Shell) -> Check {
    shell.write("signs.bnf", "S -> '|' S | \\input{x} | <b> | &_\n");
    let table = "limpide grammar signs.bnf --method slr --show table --format";
    shell.prints(
        &format!("{table} markdown | sed -n 3p"),
        r"|  | \| | \\input{x} | \<b\> | \&\_ | \$ | S |",
    )?;
    shell.prints(
        &format!("{table} latex | sed -n 4p"),
        r" & $|$ & \textbackslash{}input\{x\} & $<$b$>$ & \&\_ & \$ & S \\",
    )
}

fn grammar_errors_are_located(shell: &Shell) -> Check {
    let rejected = "<input>:1:6: error: expected '(' or 'id', found '*'";
    shell.fails(
        &among_examples("limpide grammar expr.bnf --parse 'id + * id'"),
        1,
        rejected,
    )?;
    shell.fails(
        "limpide grammar expr.bnf --method ll1 --parse id",
        1,
        "expr.bnf:2:1: error: E is left-recursive",
    )?;
    shell.fails(
        "limpide grammar expr.bnf --method ll1 --show automaton",
        2,
        "no automaton",
    )?;
    shell.fails(
        "sed -i /left/d calc.y; limpide grammar calc.y",
        1,
        "expected 0 shift/reduce",
    )?;
    shell.fails(
        r"printf 'S -> \xe9' > old.bnf; limpide grammar old.bnf",
        1,
        "old.bnf:1:6: error: the text is not UTF-8",
    )?;
    shell.fails(
        "limpide regex 'a(b'",
        1,
        "<pattern>:1:2: error: this '(' is never closed",
    )
}

fn advice_names_only_a_method_that_works(shell: &Shell) -> Check {
    let advice =
        "limpide grammar g.bnf --method ll1 | grep ^fix | grep -o 'use L[^,]*' || echo none";
    for (grammar, method) in [
        ("S -> A a b | a a c\nA -> a", "use LL(3)"),
        ("S -> S a | a", "use LALR(1)"),
        ("S -> a S a | b S b | ε", "none"),
    ] {
        shell.write("g.bnf", grammar);
        shell.prints(advice, method)?;
    }
    shell.write("g.bnf", "E -> E + E | x");
    shell.prints(
        "limpide grammar g.bnf | grep -o '^.*conflict in'",
        "LALR(1): shift/reduce conflict in\nLL(1): FIRST/FIRST conflict in",
    )?;
    shell.fails(
        "limpide grammar g.bnf --method ll1 --parse x",
        1,
        "use --method earley",
    )
}

fn a_rejection_says_who_is_to_blame(shell: &Shell) -> Check {
    shell.write(
        "g.bnf",
        "S -> a A d | b B d | a B e | b A e\nA -> c\nB -> c",
    );
    let parse = |text| format!("limpide grammar g.bnf --method lalr --parse '{text}'");
    shell.fails(&parse("a c e"), 1, "at a conflict; --method lr1 accepts it")?;
    shell.fails(
        &parse("a c e e"),
        1,
        "1:7: note: a conflict stopped LALR(1) early",
    )?;
    let chained = "limpide grammar calc.y --tokens calc.l --parse '1 < 2 < 3;'";
    shell.fails(
        &among_examples(chained),
        1,
        "precedence settled a conflict; --method earley accepts it",
    )?;
    shell.write("g.tokens", "NUMBER [0-9]+");
    shell.fails(
        "limpide grammar calc.y --tokens g.tokens --parse 1",
        1,
        "the token NUMBER, which is no terminal",
    )
}

fn long_lists_say_where_they_are_cut(shell: &Shell) -> Check {
    shell.write("cycle.bnf", "S -> S | a");
    shell.prints(
        "limpide grammar cycle.bnf --method earley --parse a | grep ambiguous",
        "The input is ambiguous: by the rules alone, it has infinitely many trees. Only 10 are shown.",
    )?;
    shell.write("a.tokens", "A a");
    shell.fails(
        &format!("limpide scan a.tokens -e {}", "ab".repeat(30)),
        1,
        "scanning stops here, after 20 lexical errors",
    )
}

fn scanning_gives_positions(shell: &Shell) -> Check {
    shell.write("words.tokens", "\u{feff}IF if\r\nID [a-zé]+\r\nskip [ \\n]");
    shell.prints(
        r"printf 'if été\r\n ifs' | limpide scan words.tokens -",
        "1:1  IF(if)\n1:4  ID(été)\n2:2  ID(ifs)",
    )?;
    shell.fails(
        "limpide scan words.tokens -e 'if 9'",
        1,
        "<input>:1:4: error: no token matches",
    )
}

fn a_method_past_its_limit_spares_the_others(shell: &Shell) -> Check {
    let level = |n: usize| {
        format!(
            "N{n} -> a N{next} O{n} | b N{next}\nO{n} -> t{n} | ε\n",
            next = n + 1
        )
    };
    shell.write(
        "wide.bnf",
        &((0..20).map(level).collect::<String>() + "N20 -> c"),
    );
    shell.succeeds(r"limpide grammar wide.bnf > out; grep '^LALR(1) *yes' out; grep '^LR(1) *not computed' out")
}

fn attribute_rules_emit_code_that_runs(shell: &Shell) -> Check {
    let script = "limpide grammar three-address.bnf --parse 'i = 0; while (i < 10) i = i + 2 * 3;' \
                  | sed -n '/^i = 0$/,$p' > loop.tac; limpide run --interpret loop.tac";
    shell.prints(&among_examples(script), "i = 12")
}

fn deep_trees_need_no_deep_stack(shell: &Shell) -> Check {
    shell.write("count.bnf", "L -> x L1 { L.n = L1.n + 1 } | ε { L.n = 0 }");
    shell.write("long.txt", &"x ".repeat(20_000));
    let count = |options| {
        shell.prints(
            &format!("limpide grammar count.bnf --input long.txt {options} | tail -1"),
            "L.n = 20000",
        )
    };
    count("--evaluator static")
        .and(count("--method backtrack"))
        .and(count("--method ll1 --evaluator parser"))
}
