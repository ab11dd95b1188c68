//! The half of the optimizing back end that every processor shares: machine code over virtual registers, what
//! selection needs to know to make it, and the order and frame that it finally gets.
//!
//! A target supplies an [`Operation`] type, which is all that [`crate::regalloc`] needs, and a [`Selector`] that is also
//! an [`AsmSelector`] and a [`switch::SwitchSelector`].

mod asm;
mod body;
mod builder;
mod calls;
mod draft;
mod facts;
pub mod frame;
pub mod layout;
mod survey;
pub mod switch;
mod widths;
pub mod wrap;

pub use asm::{AsmOp, AsmSelector, other_class, select_asm};
pub use body::{
    BlockData, BlockId, Body, Constant, Edge, EdgeId, FrameSlot, Function, InstData, Kind, Move,
    Operation, Pin, RegData, RegOperand, Role,
};
pub use builder::{Builder, Selector, select};
pub use draft::{Draft, Node};
pub use survey::Survey;
