//! How wide x86-64's vector registers are. That depends on the processor that a function is compiled for, and decides
//! how it passes vectors.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum VectorRegisters {
    #[default]
    Sse,
    Avx,
    Avx512,
}

const AVX_PROCESSORS: &str = "x86-64-v3 sandybridge corei7-avx ivybridge core-avx-i haswell core-avx2 broadwell \
    skylake alderlake raptorlake meteorlake btver2 bdver1 bdver2 bdver3 bdver4 znver1 znver2 znver3";
const AVX512_PROCESSORS: &str = "x86-64-v4 knl knm skylake-avx512 cannonlake cascadelake cooperlake icelake-client \
    icelake-server rocketlake tigerlake sapphirerapids znver4 znver5";

impl VectorRegisters {
    pub fn of_processor(name: &str) -> VectorRegisters {
        let among = |list: &str| list.split(' ').any(|known| known == name);
        match (among(AVX_PROCESSORS), among(AVX512_PROCESSORS)) {
            (true, _) => VectorRegisters::Avx,
            (_, true) => VectorRegisters::Avx512,
            _ => VectorRegisters::Sse,
        }
    }

    /// The registers after the options of a `target` attribute or pragma, such as `"avx2,bmi"`.
    pub fn with_options(self, options: &str) -> VectorRegisters {
        options.split([',', '"', '(', ')', ' ']).fold(self, |so_far, option| match option {
            _ if let Some(processor) = option.strip_prefix("arch=") => so_far.max(Self::of_processor(processor)),
            _ if option.starts_with("avx512") => VectorRegisters::Avx512,
            "avx" | "avx2" | "avxvnni" | "fma" | "fma4" | "f16c" | "xop" => so_far.max(VectorRegisters::Avx),
            "no-avx2" | "no-avx512f" => so_far.min(VectorRegisters::Avx),
            "no-avx" | "no-sse3" | "no-ssse3" | "no-sse4" | "no-sse4.1" | "no-sse4.2" => VectorRegisters::Sse,
            _ => so_far,
        })
    }
}
