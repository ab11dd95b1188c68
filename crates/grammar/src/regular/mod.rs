//! Regular languages: a [`Pattern`] becomes an [`Nfa`], then a [`Dfa`], then the minimal one; a [`Scanner`] runs
//! several patterns in one.

mod alphabet;
mod dfa;
mod minimal;
mod nfa;
mod pattern;
mod scanner;

pub use alphabet::{Alphabet, CharSet};
pub use dfa::{Dfa, Difference, Subsets};
pub use nfa::{Nfa, NfaFragment, NfaState};
pub use pattern::Pattern;
pub use scanner::{Scanner, Token, TokenRule, read_token_rule, read_token_rules};
