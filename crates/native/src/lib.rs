//! Machine code, register allocation and ELF objects.

pub mod code;
pub mod convention;
pub mod reg;
pub mod x86_64;
