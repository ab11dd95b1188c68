//! Facts about one function: control flow, dominators, loops, frequencies, dataflow, ranges and aliasing.
//!
//! Each analysis is a plain value that starts as `Default` and is filled by `compute`, which reuses its memory.
//! It describes the function as it was then. Nothing here recurses.

mod alias;
mod available;
mod bits;
mod cfg;
pub mod dataflow;
mod definitions;
mod dominators;
mod effects;
mod frequency;
mod groups;
pub mod induction;
pub mod lazy;
mod liveness;
mod loops;
mod memory;
mod motion;
mod probability;
mod provenance;
mod range;
mod reaching;
mod relation;
mod semi_nca;
mod slots;

pub use alias::{Aliases, Footprint, MemoryLocation};
pub use available::{Available, Expression, Expressions, kills_loads};
pub use bits::{BitMatrix, BitRow};
pub use cfg::Cfg;
pub use definitions::{Definitions, use_counts};
pub use dominators::Dominators;
pub use effects::{callee_attributes, effects_of};
pub use frequency::{Frequencies, Heat};
pub use groups::Groups;
pub use liveness::{Liveness, crossing_variables};
pub use loops::{Loop, Loops};
pub use memory::{AccessId, LastAccess, LastWrite, MemorySsa, Version, WalkBudget};
pub use motion::{may_cross, may_speculate};
pub use provenance::base_of;
pub use range::Range;
pub use reaching::{Assignment, Assignments, Reaching};
pub use relation::{Relation, implication};
pub use slots::{Growth, SlotLayout};

use index_vec::{Idx, IndexVec};

/// Makes a side table hold `len` copies of `value`, keeping its memory.
#[inline]
pub fn refill<I: Idx, T: Clone>(table: &mut IndexVec<I, T>, len: usize, value: T) {
    table.raw.clear();
    table.raw.resize(len, value);
}

#[cfg(test)]
mod tests;
