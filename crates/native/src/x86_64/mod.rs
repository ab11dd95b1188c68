//! The x86-64 back end.

pub mod assembler;
pub mod elf;
mod encode;
#[cfg(test)]
mod encoding_tests;
pub mod inline_asm;
pub mod inst;
pub mod onepass;
pub mod operand;
pub mod optimized;
pub mod print;
pub mod protect;
pub mod regs;
mod report;
pub mod sequences;
pub mod sse;
mod transfer;

/// More than the stack has, so that a frame which asks for it is aligned whatever the caller did.
pub(crate) const FORCED_ALIGN: u32 = 32;
