//! Automata, grammars and attributes, for people to read.
//!
//! Each view is plain data: a [`Sheet`]. Its JSON is that data; its text, Markdown and LaTeX come from the [`Block`]s
//! that it makes of the data, and its DOT and SVG from its graphs. For a grammar, all start from a [`Workbench`].

mod attributes;
mod automata;
mod bench;
mod chart;
mod conflicts;
mod derivation;
mod equivalence;
mod items;
mod matching;
mod parsing;
mod rejection;
mod scanning;
mod sets;
mod sheet;
mod tables;
mod verdict;

pub use attributes::{Classification, Values};
pub use automata::{Construction, Phase, ShownAutomaton};
pub use bench::{Method, Workbench};
pub use chart::ShownChart;
pub use conflicts::Conflicts;
pub use derivation::{DerivationOrder, ShownDerivation};
pub use equivalence::GrammarComparison;
pub use items::ItemAutomaton;
pub use matching::{Comparison, Matching};
pub use parsing::{Evaluating, ParserRun, ShownNode};
pub use scanning::{ScanDetail, ScannedTokens};
pub use sets::SetTable;
pub use sheet::{Block, Format, Sheet};
pub use tables::{GrammarListing, ParseTable};
pub use verdict::Verdict;
