//! Regular languages: a [`Pattern`] becomes an [`Nfa`], then a [`Dfa`], then the minimal one; a [`Scanner`] runs
//! several patterns in one.

mod alphabet;
mod class;
mod definitions;
mod dfa;
mod doubts;
mod flex;
mod minimal;
mod nfa;
mod notation;
mod pattern;
mod rules;
mod scanner;

pub use alphabet::{Alphabet, CharSet};
pub use dfa::{Dfa, Difference, Subsets};
pub use nfa::{Nfa, NfaFragment, NfaState};
pub use pattern::Pattern;
pub(crate) use rules::read_rule_lines;
pub use rules::{TokenRule, read_token_rules};
pub use scanner::{Attempt, Scanner, ScannerAutomaton, Token};
