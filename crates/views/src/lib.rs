//! The stages of a compilation, for people to read.
//!
//! Each function here takes what a stage of the real compiler produced, or watches it run, and returns plain data with
//! source positions: a [`View`]. Its JSON is that data, and its text and drawings are made from that data alone.
//! No compiler crate depends on this one.

pub mod code;
mod document;
pub mod flow;
pub mod front;
mod lens;
pub mod machine;
pub mod page;
pub mod passes;
mod printout;
mod stage;
mod tree;
pub mod workbench;

pub use document::{Document, Format, View};
pub use lens::{At, Chosen, Lens, Request};
pub use printout::Printout;
pub use stage::Stage;
