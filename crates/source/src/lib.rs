//! Files, positions, interned names and diagnostics.

mod loc;
mod names;

pub use loc::Loc;
pub use names::{Names, Symbol};
