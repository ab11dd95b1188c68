//! `limpide scan`: split a text by token rules, or show their automaton.

use super::print;
use limpide_compiler::failure::Result;
use limpide_source::{Diagnostic, Loc, Severity, Stage};
use limpide_views::workbench::{Format, Phase, ScanDetail, ScannedTokens, ShownAutomaton};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  limpide scan mini.tokens program.mini
  limpide scan mini.tokens -e 'if (x <= 10) y = 2;'
  limpide scan lexer.l -e '1..5' --steps
  limpide scan mini.tokens --show min --format svg")]
#[command(group = clap::ArgGroup::new("subject").required(true).args(["input", "text", "show"]))]
pub struct ScanArguments {
    /// One rule a line: a name and a pattern. What the name `skip` matches is dropped. Or a flex file
    rules: PathBuf,
    /// The file to split, or - for standard input
    input: Option<PathBuf>,
    /// Split this text instead
    #[arg(short = 'e', allow_hyphen_values = true)]
    text: Option<String>,
    /// Print the automaton of all the rules instead
    #[arg(long)]
    show: Option<Phase>,
    /// Print the DFA's way to each token too
    #[arg(long, conflicts_with = "show")]
    steps: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn main(arguments: ScanArguments) -> Result {
    let mut session = super::new_session();
    let scanner = session.load_scanner(&arguments.rules)?;
    if let Some(phase) = arguments.show {
        if scanner.automata.len() > 1 {
            let message =
                "the rules have several automata; this is that of INITIAL, at the start of a line";
            session.report([Diagnostic::new(
                Severity::Warning,
                Stage::Lexical,
                Loc::NONE,
                message,
            )]);
        }
        let automaton = session.check(ShownAutomaton::of_scanner(&scanner, phase))?;
        return print(&automaton, arguments.format);
    }
    let (text, start) = match arguments.input {
        Some(path) => session.read(&path)?,
        None => session.add("<input>", arguments.text.expect("clap requires a subject"))?,
    };
    let detail = if arguments.steps {
        ScanDetail::Steps
    } else {
        ScanDetail::Tokens
    };
    let scanned = ScannedTokens::new(&session.sources, &scanner, &text, start, detail);
    print(&scanned, arguments.format)?;
    session.fail_on(scanned.errors)
}
