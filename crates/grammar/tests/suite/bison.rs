//! States and conflicts, against Bison's.

use crate::support::{TERMINALS, counts, define, example, random_rules, seeds, useful};
use fastrand::Rng;
use limpide_grammar::lr::Method;
use limpide_grammar::read::Notation;
use std::process::Command;

/// States, shift/reduce and reduce/reduce conflicts.
fn by_bison(text: &str, kind: &str) -> [usize; 3] {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("g.y"), text).unwrap();
    let mut command = Command::new("bison");
    command.args([
        &format!("-Dlr.type={kind}"),
        "-Dlr.keep-unreachable-state=true",
        "--report=state",
        "g.y",
    ]);
    // Only the report is read, so the slow expansion of the parser's skeleton is left out.
    command
        .env("M4", "cat")
        .env("LC_ALL", "C")
        .current_dir(&folder)
        .output()
        .expect("bison is installed");
    let mut found = [0; 3];
    for line in std::fs::read_to_string(folder.path().join("g.output"))
        .unwrap()
        .lines()
        .filter(|it| it.starts_with("State "))
    {
        let words: Vec<_> = line.split([' ', ',']).collect();
        found[0] += usize::from(words.len() == 2);
        for pair in words.windows(2) {
            let kind = ["shift/reduce", "reduce/reduce"]
                .iter()
                .position(|&it| it == pair[1]);
            kind.inspect(|kind| found[1 + kind] += pair[0].parse::<usize>().unwrap());
        }
    }
    found
}

const METHODS: [(Method, &str); 2] = [(Method::Lalr, "lalr"), (Method::Lr1, "canonical-lr")];

fn agree(text: &str, methods: &[(Method, &str)]) {
    let grammar = define(text, Notation::Bison).grammar;
    for &(method, kind) in methods {
        let ours = counts(&grammar, method);
        // Bison has one more state, after the end of the input.
        assert_eq!(
            [ours.states + 1, ours.shift_reduce, ours.reduce_reduce],
            by_bison(text, kind),
            "{kind} of\n{text}"
        );
    }
}

/// The rules as a Bison file, with precedences and actions here and there.
fn decorated(rules: &[(&str, String)], rng: &mut Rng) -> String {
    let mut text = String::from("%token a b c\n%start S\n");
    for terminal in TERMINALS {
        let kind = ["%left", "%right", "%nonassoc", "%precedence"].get(rng.usize(..8));
        text.extend(kind.map(|kind| format!("{kind} {terminal}\n")));
    }
    text += "%%\n";
    for (left, right) in rules {
        let before = ["{ f('}'); }"].get(rng.usize(..10));
        let after = ["%prec b", "{}"].get(rng.usize(..8));
        text += &format!(
            "{left}: {} {right} {};\n",
            before.unwrap_or(&""),
            after.unwrap_or(&"")
        );
    }
    text
}

#[test]
fn random_grammars_have_bisons_counts() {
    for (_, mut rng) in seeds() {
        let rules = random_rules(&mut rng);
        agree(&decorated(&rules, &mut rng), &METHODS[..1]);
        // Bison's own canonical LR(1) counts change when rules that it calls useless are deleted from the file.
        agree(&decorated(&useful(&rules), &mut rng), &METHODS[1..]);
    }
}

#[test]
fn whole_files_have_bisons_counts() {
    agree(&example("grammars/calc.y"), &METHODS);
    agree(
        "%union { int n; } %code requires { struct s { int x; }; } %define api.pure full\n\
         %token <n> NUM 300 \"number\" LE \"<=\"\n%left \"<=\" ','\n%type <n> e\n%start list\n%%\n\
         e[out]: e[a] LE e | NUM { /* } */ } { puts(\"\\\"}\"); } '\\'' | error\n\
         list: e | list ',' list // a comment\n%%\n } unbalanced",
        &METHODS,
    );
}
