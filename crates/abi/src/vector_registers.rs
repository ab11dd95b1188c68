//! How wide x86-64's vector registers are. That depends on the processor that a function is compiled for, and decides
//! how it passes vectors.

use limpide_ir::Features;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum VectorRegisters {
    #[default]
    Sse,
    Avx,
    Avx512,
}

impl VectorRegisters {
    pub fn of(features: Features) -> VectorRegisters {
        match features.vector_bytes() {
            64 => VectorRegisters::Avx512,
            32 => VectorRegisters::Avx,
            _ => VectorRegisters::Sse,
        }
    }
}
