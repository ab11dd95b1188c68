//! The x86-64 back end.

pub mod inst;
pub mod operand;
pub mod regs;
pub mod sse;
