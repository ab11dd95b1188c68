//! Three-address code: as the IR's own text, as tuples, and as the graphs within a block.

mod dag;
mod deps;
mod leaders;
mod listing;
mod operation;
mod tuples;

pub use dag::dags;
pub use deps::dependences;
pub use leaders::join_blocks;
pub(crate) use listing::{BlockCode, Line};
pub use listing::{Listing, listing};
pub use tuples::{quads, triples};
