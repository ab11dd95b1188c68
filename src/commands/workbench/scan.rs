//! `limpide scan`: split a text by token rules, or show their automaton.

use super::{Session, print};
use limpide_compiler::failure::Result;
use limpide_grammar::regular::{Scanner, read_token_rules};
use limpide_views::workbench::{Format, Phase, ScannedTokens, ShownAutomaton};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  limpide scan mini.tokens program.mini
  limpide scan mini.tokens -e 'if (x <= 10) y = 2;'
  limpide scan mini.tokens --show min --format svg")]
#[command(group = clap::ArgGroup::new("subject").required(true).args(["input", "text", "show"]))]
pub struct ScanArguments {
    /// One rule a line: a name and a pattern. What the name `skip` matches is dropped
    rules: PathBuf,
    /// The file to split, or - for standard input
    input: Option<PathBuf>,
    /// Split this text instead
    #[arg(short = 'e', allow_hyphen_values = true)]
    text: Option<String>,
    /// Print the automaton of all the rules instead
    #[arg(long)]
    show: Option<Phase>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn main(arguments: ScanArguments) -> Result {
    let mut session = Session::default();
    let (text, start) = session.read(&arguments.rules)?;
    let rules = session.check(read_token_rules(&text, start))?;
    let scanner = session.check(Scanner::new(rules))?;
    session.report(scanner.warnings());
    if let Some(phase) = arguments.show {
        let names: Vec<_> = scanner
            .rules
            .iter()
            .map(|rule| rule.name.as_str())
            .collect();
        let automaton =
            session.check(ShownAutomaton::new(&scanner.nfa, "", &names, phase, false))?;
        return print(&automaton, arguments.format);
    }
    let (text, start) = match arguments.input {
        Some(path) => session.read(&path)?,
        None => session.add("<input>", arguments.text.expect("clap requires a subject"))?,
    };
    let (tokens, errors) = scanner.scan(&text, start);
    print(
        &ScannedTokens::new(&session.sources, &scanner, &tokens),
        arguments.format,
    )?;
    session.fail_on(errors)
}
