//! Where a function's statements begin, for the coverage of lines that have no instruction of their own.

use crate::{Block, GlobalId, InstId};
use limpide_source::Loc;

/// It holds only until a pass changes the function.
#[derive(Clone, Debug)]
pub struct SourceOutline {
    pub function: GlobalId,
    /// The closing brace.
    pub end: Loc,
    pub statements: Vec<StatementStart>,
}

#[derive(Clone, Copy, Debug)]
pub struct StatementStart {
    pub block: Block,
    /// The instruction before it, unless it starts the block.
    pub after: Option<InstId>,
    /// A condition has none, so that only its code counts.
    pub at: Loc,
}
