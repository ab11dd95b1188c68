//! `--help`, the manual page and the shell completions, all made from the tables of flags and subcommands.

use super::definition;
use clap::{Arg, ValueHint};
use clap_complete::Shell;
use limpide_compiler::options::table::{self, GROUPS};
use roff::{Roff, bold, roman};

const SUMMARY: &str = env!("CARGO_PKG_DESCRIPTION");
const USAGE: [&str; 2] = ["limpide [FLAG...] FILE...", "limpide COMMAND [ARG...]"];
const INPUTS: &str = "Compiles and links, as cc does. Files may be .c .i .s .S .mini .tac .o .a .so; - is standard input, \
    and @FILE holds more arguments.";

const EXAMPLES: [(&str, &str); 5] = [
    (
        "limpide -O2 main.c util.c -lm -o program",
        "compile and link",
    ),
    (
        "limpide run -O2 hello.c -- one two",
        "build and run, keeping no file",
    ),
    (
        "limpide -O2 -fPIC -shared lib.c -o lib.so",
        "make a shared library",
    ),
    (
        "limpide --target=wasm32-wasi hello.c -o hello.wasm",
        "compile for another machine",
    ),
    ("make CC=limpide", "build an existing project"),
];

const STATUSES: [(&str, &str); 4] = [
    ("0", "success"),
    (
        "1",
        "the input or a flag is wrong, a file or tool failed, or memory ran out",
    ),
    ("2", "a subcommand was misused"),
    (
        "70",
        "a bug in limpide; the message names the pass and the function",
    ),
];

const ENVIRONMENT: [(&str, &str); 6] = [
    (
        "CPATH, C_INCLUDE_PATH",
        "more folders for -I, and for -isystem",
    ),
    ("LIBRARY_PATH", "more folders for -L"),
    (
        "SOURCE_DATE_EPOCH",
        "the time of __DATE__ and __TIME__, in seconds since 1970",
    ),
    ("TMPDIR", "the folder for temporary files"),
    (
        "MAKEFLAGS",
        "make's job slots, which limpide's threads share",
    ),
    ("NO_COLOR", "turns colour off"),
];

/// A titled list, which the help and the manual page share.
struct HelpSection {
    title: &'static str,
    rows: Vec<HelpRow>,
}

struct HelpRow {
    term: String,
    meaning: String,
}

fn sections() -> Vec<HelpSection> {
    let mut sections = vec![fixed_section("Examples", &EXAMPLES), commands_section()];
    for group in &GROUPS {
        let documented = group.flags.iter().filter(|flag| !flag.help.is_empty());
        let rows = documented.map(|flag| HelpRow {
            term: flag.usage(),
            meaning: flag.help.into(),
        });
        sections.push(HelpSection {
            title: group.title,
            rows: rows.collect(),
        });
    }
    sections.push(fixed_section("Environment", &ENVIRONMENT));
    sections.push(fixed_section("Exit status", &STATUSES));
    sections
}

fn fixed_section(title: &'static str, table: &[(&str, &str)]) -> HelpSection {
    let rows = table.iter().map(|&(term, meaning)| HelpRow {
        term: term.into(),
        meaning: meaning.into(),
    });
    HelpSection {
        title,
        rows: rows.collect(),
    }
}

fn commands_section() -> HelpSection {
    let mut rows = Vec::new();
    for command in definition().get_subcommands() {
        let about = command.get_about().expect("each subcommand has a comment");
        rows.push(HelpRow {
            term: command.get_name().into(),
            meaning: about.to_string(),
        });
    }
    HelpSection {
        title: "Commands",
        rows,
    }
}

pub fn help() -> String {
    let mut text = format!(
        "{SUMMARY}\n\nUsage: {}\n       {}\n\n{}\n",
        USAGE[0],
        USAGE[1],
        INPUTS.replace("; ", ";\n")
    );
    for HelpSection { title, rows } in sections() {
        let width = rows.iter().map(|row| row.term.len()).max().unwrap_or(0);
        text += &format!("\n{title}:\n");
        for HelpRow { term, meaning } in rows {
            text += &format!("  {term:width$}  {meaning}\n");
        }
    }
    text + "\n`limpide COMMAND --help` describes a command."
}

pub fn page() -> String {
    let mut page = Roff::new();
    page.control(
        "TH",
        [
            "LIMPIDE",
            "1",
            "\"\"",
            concat!("limpide ", env!("CARGO_PKG_VERSION")),
        ],
    );
    page.control("SH", ["NAME"])
        .text([roman(format!("limpide - {SUMMARY}"))]);
    page.control("SH", ["SYNOPSIS"])
        .text([bold(USAGE[0])])
        .control("br", [])
        .text([bold(USAGE[1])]);
    page.control("SH", ["DESCRIPTION"]).text([roman(INPUTS)]);
    for HelpSection { title, rows } in sections() {
        page.control("SH", [title.to_uppercase().as_str()]);
        for HelpRow { term, meaning } in rows {
            page.control("TP", [])
                .text([bold(term)])
                .text([roman(meaning)]);
        }
    }
    let mut definition = definition().disable_help_subcommand(true);
    definition.build();
    for command in definition.get_subcommands_mut() {
        page.control(
            "SH",
            [format!("LIMPIDE {}", command.get_name().to_uppercase()).as_str()],
        );
        page.control("nf", [])
            .text([roman(command.render_help().to_string().trim_end())])
            .control("fi", []);
    }
    page.render()
}

pub fn completions(shell: Shell) -> Vec<u8> {
    // Clap has no notion of a long flag with one dash. Bash's script offers these values and then files; those of
    // the other shells would offer the values instead of files.
    let mut inputs = Arg::new("FILE")
        .num_args(0..)
        .value_hint(ValueHint::FilePath);
    if shell == Shell::Bash {
        let documented = table::flags().filter(|flag| !flag.help.is_empty());
        inputs = inputs.value_parser(documented.map(|flag| flag.name).collect::<Vec<_>>());
    }
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut definition().arg(inputs), "limpide", &mut script);
    script
}
