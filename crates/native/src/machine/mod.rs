//! The half of the optimizing back end that every processor shares: machine code over virtual registers, what
//! selection needs to know to make it, and the order and frame that it finally gets.
//!
//! A target supplies an [`Operation`] type and a [`Selector`]; [`crate::regalloc`] needs nothing else.

mod body;
mod builder;
mod draft;
mod facts;
pub mod frame;
pub mod layout;
mod survey;
mod widths;
pub mod wrap;

pub use body::{
    BlockData, BlockId, Body, Constant, Edge, EdgeId, FrameSlot, Function, InstData, Kind, Move, Operation, Pin,
    RegData, RegOperand, Role, Span,
};
pub use builder::{Builder, Selector, select};
pub use draft::{Draft, Node};
pub use survey::Survey;
