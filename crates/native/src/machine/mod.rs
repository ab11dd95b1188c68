//! The half of the optimizing back end that every processor shares.
//!
//! [`compile`], in `driver.rs`, is the whole of it as one function. `cpu.rs` and `patterns.rs` list what it asks of a
//! processor.
//!
//! | Step | Files |
//! |---|---|
//! | Survey the IR | `survey`, `facts`, `widths` |
//! | Select instructions | `select`, with `calls`, `switch` and `asm`. Patterns talk to the `builder`, whose `draft` becomes a `body` |
//! | Allocate registers | [`crate::regalloc`] |
//! | Apply the allocation | `rewrite` |
//! | Lay out the frame | `frame`, `slots`, `shrink_wrap` |
//! | Order and emit the code | `partition`, `layout`, `alignment`, `finish` |

mod alignment;
mod asm;
mod body;
mod builder;
mod calls;
pub(crate) mod cpu;
mod draft;
mod driver;
mod facts;
mod finish;
pub(crate) mod frame;
pub(crate) mod layout;
pub(crate) mod partition;
pub(crate) mod patterns;
pub(crate) mod rewrite;
mod select;
mod shrink_wrap;
pub(crate) mod slots;
mod survey;
mod switch;
mod widths;

pub use asm::{AsmOp, other_class};
pub use body::{
    BlockId, Constant, EdgeId, EdgeMove, FrameSlot, InstData, InstKind, MachineBlock, MachineBody,
    MachineEdge, MachineFunction, OperandRole, Operation, Pin, RegData, RegOperand, VectorConstant,
};
pub(crate) use builder::MachineBuilder;
pub(crate) use calls::receive_parameters;
pub(crate) use draft::SelectionMap;
pub(crate) use driver::{DriverWorkspace, compile};
pub(crate) use select::select;
pub(crate) use survey::FunctionSurvey;
