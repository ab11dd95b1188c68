//! Inline assembly, as far as it is alike on every target: choosing a place for each operand, and reading templates.

mod constraints;
mod template;

pub use constraints::{Dialect, Letter, Placement, plan};
pub use template::{Trivial, expand, needs_assembler, trivial};
