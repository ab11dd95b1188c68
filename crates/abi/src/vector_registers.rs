//! Which vector registers a function has, on the targets where that depends on its features. It decides how the
//! function passes vectors.

use limpide_ir::{Features, VectorWidth};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum VectorRegisters {
    #[default]
    Sse,
    Avx,
    Avx512,
    Simd128,
}

impl VectorRegisters {
    pub(crate) fn widest(self) -> VectorWidth {
        match self {
            VectorRegisters::Sse | VectorRegisters::Simd128 => VectorWidth::V128,
            VectorRegisters::Avx => VectorWidth::V256,
            VectorRegisters::Avx512 => VectorWidth::V512,
        }
    }

    pub fn of(features: Features) -> VectorRegisters {
        match features.vector_bytes() {
            _ if features.has_simd128() => VectorRegisters::Simd128,
            64 => VectorRegisters::Avx512,
            32 => VectorRegisters::Avx,
            _ => VectorRegisters::Sse,
        }
    }
}
