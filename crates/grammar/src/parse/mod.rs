//! Parsing an input: by an LL table, by an LR table, by backtracking descent, or by Earley's [`Chart`].
//!
//! A parser tells its [`ParseObserver`] each step, and how far it has come in each node of the tree.
//! Where a table has a conflict, the parser takes the first action and says so.

mod backtrack;
mod bottom_up;
mod earley;
mod forest;
mod input;
mod top_down;

pub use backtrack::by_backtracking;
pub use bottom_up::by_lr;
pub use earley::{Chart, EarleyItem, EarleyOperation};
pub use forest::TreeCount;
pub use input::{Lexeme, ParserInput};
pub use top_down::by_ll;

use crate::{Defects, Grammar, NodeId, Outcome, RuleId, Sym, Tree, error};
use limpide_source::{Diagnostic, Stage};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Shift(usize),
    Reduce(RuleId),
    Expand(RuleId),
    Match(Sym),
    Backtrack,
    Accept,
    Error,
}

/// A parser's situation, and what it does next.
pub struct ParserStep<'a> {
    /// From the bottom.
    pub symbols: &'a [Sym],
    /// For LR: the state at the bottom, and the one above each symbol.
    pub states: &'a [usize],
    /// The row of the table that gave the action.
    pub row: Option<usize>,
    /// How many tokens have been read.
    pub position: usize,
    pub action: Move,
    /// The table offered other actions too.
    pub is_guess: bool,
}

pub trait ParseObserver {
    fn step(&mut self, _step: ParserStep) {}

    /// The parser is through `position` children of `node`. LR tells only of the last, and backtracking of none.
    fn reach(&mut self, _tree: &Tree, _node: NodeId, _position: usize) {}
}

impl ParseObserver for () {}

pub struct Rejection {
    /// The index of the token that fits nowhere.
    pub position: usize,
    pub expected: Vec<Sym>,
    /// The parser went through a conflict, so another choice might have succeeded.
    pub has_guessed: bool,
}

pub type Parsed = Result<Tree, Rejection>;

impl Rejection {
    pub fn diagnostic(&self, grammar: &Grammar, input: &ParserInput) -> Diagnostic {
        const MOST_LISTED: usize = 12;
        let name = |symbol| match grammar.name(symbol) {
            "$" => "the end of the input".to_owned(),
            name if name.starts_with(['\'', '"']) => name.to_owned(),
            name => format!("'{name}'"),
        };
        let mut names: Vec<_> = self
            .expected
            .iter()
            .filter(|&&it| grammar.name(it) != "error")
            .map(|&it| name(it))
            .collect();
        names.sort();
        if names.len() > MOST_LISTED {
            names.splice(
                MOST_LISTED - 1..,
                [format!("{} others", names.len() + 1 - MOST_LISTED)],
            );
        }
        let expected = match names.split_last() {
            None => "nothing".to_owned(),
            Some((only, [])) => only.clone(),
            Some((last, others)) => format!("{} or {last}", others.join(", ")),
        };
        let found = input.lexeme(self.position);
        let text = if found.terminal == Some(Sym::END) {
            name(Sym::END)
        } else {
            format!("'{}'", found.text)
        };
        let mut error = error(
            Stage::Syntax,
            found.at,
            format!("expected {expected}, found {text}"),
        );
        if found.terminal.is_none() {
            error.notes.extend(input.stray_rule.clone());
        }
        error.until(found.at.plus(found.text.len()))
    }
}

/// A top-down parser would expand for ever.
pub fn refuse_left_recursion(grammar: &Grammar) -> Outcome<()> {
    let Some(&symbol) = Defects::new(grammar).left_recursion.iter().flatten().next() else {
        return Ok(());
    };
    let message = format!(
        "{} is left-recursive, so a top-down parser would never stop",
        grammar.name(symbol)
    );
    Err(error(Stage::Semantic, grammar.symbols[symbol].at, message))
}
