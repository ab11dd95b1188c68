//! Type sizes and calling conventions of each target.
//!
//! A front end describes a type as a [`Layout`]. An [`Assigner`] then says how each argument and result of a call is
//! taken apart into what the IR can pass, and [`va_arg`] writes the code that finds a variadic argument again.

mod aapcs64;
mod layout;
mod model;
mod passing;
mod platform;
mod stack;
mod sysv;
mod variadic;
mod vector_registers;
mod wasm;
mod x87_asm;

pub use layout::{Layout, LeafKind};
pub use model::{DataModel, FloatFormat, VaList, VaListMember};
pub use passing::{Argument, Assigner, Passing, Piece, Pieces, Returning};
pub use platform::{
    JUMP_BUFFER_SIZE, array_alignment, atomic_updates_are_barriers, declares_signatures,
    is_memory_constraint, local_alignment, unwinds,
};
pub use stack::{STACK_BUDGET, frame_cost};
pub use variadic::va_arg;
pub use vector_registers::VectorRegisters;
pub use wasm::VariadicBuffer;
pub use x87_asm::{AsmOperand, StackAsm};
