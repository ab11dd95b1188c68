//! The x86-64 back end.
//!
//! `onepass` and `optimized` both make the instructions of `inst`, and hand them to the `assembler`. For each,
//! `instance` chooses a row of the table in `forms`, by which `encode` writes its bytes or `print` its text. Vector
//! instructions have a table of their own, which the IR shares, and `row` does the same for those.

pub mod assembler;
pub mod elf;
mod encode;
mod encoding;
#[cfg(test)]
mod encoding_tests;
pub mod environment;
pub mod far;
mod forms;
pub mod guard;
pub mod inline_asm;
pub mod inst;
mod instance;
pub mod intel;
pub mod onepass;
pub mod operand;
pub mod optimized;
pub mod print;
pub mod profiler;
mod protect;
pub mod regs;
mod report;
pub mod row;
pub mod sequences;
mod shadow;
mod thread_local;
mod transfer;

/// More than the stack has, so that a frame which asks for it is aligned whatever the caller did.
pub(crate) const FORCED_ALIGN: u32 = 32;
