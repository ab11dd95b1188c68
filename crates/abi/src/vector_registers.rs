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

    /// The registers after the options of a `target` attribute or pragma, such as `"avx2,bmi"`.
    pub fn with_options(self, options: &str) -> VectorRegisters {
        let mut settings = limpide_ir::Settings::default();
        let start = ["sse2", "avx", "avx512f"][self as usize];
        for option in [start].into_iter().chain(options.split([',', '"', '(', ')', ' '])) {
            _ = settings.apply_target(option, limpide_ir::Target::X86_64);
        }
        VectorRegisters::of(settings.features)
    }
}
