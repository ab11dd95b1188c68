//! LR parsing tables. LR(0), SLR and LALR(1) share one [`Automaton`], and differ only in when they reduce.

mod automaton;
mod closure;
mod lalr;
mod table;

pub use automaton::{Automaton, State};
pub use closure::Item;
pub use table::{Action, Counts, Table};

use std::fmt;

/// From the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    Lr0,
    Slr,
    Lalr,
    Lr1,
}

impl Method {
    pub const ALL: [Method; 4] = [Method::Lr0, Method::Slr, Method::Lalr, Method::Lr1];

    /// The name on the command line and in JSON.
    pub fn key(self) -> &'static str {
        ["lr0", "slr", "lalr", "lr1"][self as usize]
    }
}

impl fmt::Display for Method {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(["LR(0)", "SLR(1)", "LALR(1)", "LR(1)"][*self as usize])
    }
}
