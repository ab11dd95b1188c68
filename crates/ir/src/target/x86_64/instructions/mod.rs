//! One table of x86-64's vector instructions, and of the others that intrinsics stand for.
//!
//! ```text
//!     "sse2 avx/avx2 avx512f" {
//!         Paddd = "Vx Hx Wxb", "66 0f fe commutes";
//!     }
//! ```
//!
//! That [row](OpcodeRow) is `paddd` of SSE2, `vpaddd` of AVX and AVX2, and all its forms in AVX-512. An [`Instruction`]
//! picks a width and AVX-512's decorations for a row. The back end encodes and prints instructions by their rows, and the
//! IR's [machine operations](Operation) take their types from them.

mod instruction;
pub mod notation;
mod operation;
mod row;
mod table;

pub use instruction::{Embedded, Instruction, Masking, Scheme};
pub(super) use operation::MACHINE_OPERATIONS;
pub use operation::{Argument, CONDITIONS, Operation};
pub use row::{
    FixedRegister, InMemory, ModRm, Opcode, OpcodeMap, OpcodePrefix, OpcodeRow, OperandAccess,
    OperandClass, OperandField, OperandForm, RowFlags,
};
