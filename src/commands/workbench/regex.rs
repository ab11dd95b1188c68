//! `limpide regex`: the automata of a pattern, a word's way through them, or a comparison.

use super::print;
use limpide_compiler::failure::{Failure, Result};
use limpide_grammar::regular::{Difference, Nfa};
use limpide_views::workbench::{Comparison, Construction, Format, Matching, Phase, ShownAutomaton};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  limpide regex '(a|b)*abb'
  limpide regex '(a|b)*abb' --show dfa --steps
  limpide regex '[0-9]+(\\.[0-9]+)?' --match 3.14
  limpide regex '(a*b*)*' --equals '(a|b)*'")]
pub struct RegexArguments {
    #[arg(allow_hyphen_values = true)]
    pattern: String,
    /// Print only this automaton; with --match, run this one
    #[arg(long)]
    show: Option<Phase>,
    /// Print the steps of the construction too
    #[arg(long)]
    steps: bool,
    /// Trace a word; the status is 1 if the pattern does not match it
    #[arg(
        long = "match",
        value_name = "WORD",
        allow_hyphen_values = true,
        conflicts_with = "steps"
    )]
    word: Option<String>,
    /// Compare the languages; the status is 1 if a word tells them apart
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true, conflicts_with_all = ["word", "show", "steps"])]
    equals: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn main(arguments: RegexArguments) -> Result {
    let mut session = super::new_session();
    let text = &arguments.pattern;
    let format = arguments.format;
    let pattern = session.load_pattern(text)?;
    if let Some(other_text) = &arguments.equals {
        let other = session.load_pattern(other_text)?;
        let difference = session.check(Difference::between(&pattern, &other))?;
        let comparison = Comparison::new([text, other_text], difference);
        print(&comparison, format)?;
        return if comparison.equal {
            Ok(())
        } else {
            Err(Failure::REPORTED)
        };
    }
    let nfa = session.check(Nfa::new(&[&pattern]))?;
    if let Some(word) = &arguments.word {
        let phase = arguments.show.unwrap_or(Phase::Min);
        let matching = session.check(Matching::new(&nfa, phase, word))?;
        print(&matching, format)?;
        return if matching.matches {
            Ok(())
        } else {
            Err(Failure::REPORTED)
        };
    }
    let automaton =
        |phase| session.check(ShownAutomaton::new(&nfa, text, &[], phase, arguments.steps));
    if let Some(phase) = arguments.show {
        return print(&automaton(phase)?, format);
    }
    let construction = Construction {
        nfa: automaton(Phase::Nfa)?,
        dfa: automaton(Phase::Dfa)?,
        min: automaton(Phase::Min)?,
    };
    print(&construction, format)
}
