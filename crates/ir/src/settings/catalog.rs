//! The one table of processor features, and the one of named processors.

use crate::Target;
use Support::{Announced, Baseline, NoIntrinsics, OnlyAsked};

pub struct Feature {
    /// As in `-mNAME` and `target("NAME")`.
    pub name: &'static str,
    /// As in `__builtin_cpu_supports("NAME")`.
    pub asked_as: &'static str,
    pub target: Target,
    pub support: Support,
    /// The features that are turned on with this one, and without which it is turned off.
    pub needs: &'static str,
    /// Those that are turned on with it, but can be turned off alone.
    pub brings: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Support {
    /// Every processor of the target has it.
    Baseline,
    /// Its macro is defined.
    Announced(&'static str),
    /// Its macro would promise intrinsics that limpide lacks, so it is not defined.
    NoIntrinsics,
    /// It has no flag.
    OnlyAsked,
}

const fn feature(name: &'static str, support: Support) -> Feature {
    Feature {
        name,
        asked_as: name,
        target: Target::X86_64,
        support,
        needs: "",
        brings: "",
    }
}

impl Feature {
    const fn needs(self, needs: &'static str) -> Feature {
        Feature { needs, ..self }
    }

    const fn brings(self, brings: &'static str) -> Feature {
        Feature { brings, ..self }
    }

    const fn asked_as(self, asked_as: &'static str) -> Feature {
        Feature { asked_as, ..self }
    }

    const fn of(self, target: Target) -> Feature {
        Feature { target, ..self }
    }
}

/// How many of the features `__builtin_cpu_supports` knows.
pub const ASKED_FEATURES: usize = 99;

/// In the order of the bits that libgcc sets for them when the program starts.
pub static FEATURES: &[Feature] = &[
    feature("cmov", OnlyAsked),
    feature("mmx", Baseline),
    feature("popcnt", Announced("__POPCNT__")),
    feature("sse", Baseline),
    feature("sse2", Baseline),
    feature("sse3", Announced("__SSE3__")),
    feature("ssse3", Announced("__SSSE3__")).needs("sse3"),
    feature("sse4.1", Announced("__SSE4_1__")).needs("ssse3"),
    feature("sse4.2", Announced("__SSE4_2__"))
        .needs("sse4.1")
        .brings("popcnt crc32"),
    feature("avx", Announced("__AVX__")).needs("sse4.2 xsave"),
    feature("avx2", Announced("__AVX2__")).needs("avx"),
    feature("sse4a", NoIntrinsics).needs("sse3"),
    feature("fma4", NoIntrinsics).needs("sse4a avx"),
    feature("xop", NoIntrinsics).needs("fma4"),
    feature("fma", Announced("__FMA__")).needs("avx"),
    feature("avx512f", NoIntrinsics).needs("avx2"),
    feature("bmi", Announced("__BMI__")),
    feature("bmi2", Announced("__BMI2__")),
    feature("aes", Announced("__AES__")),
    feature("pclmul", Announced("__PCLMUL__")),
    feature("avx512vl", NoIntrinsics).needs("avx512f"),
    feature("avx512bw", NoIntrinsics).needs("avx512f"),
    feature("avx512dq", NoIntrinsics).needs("avx512f"),
    feature("avx512cd", NoIntrinsics).needs("avx512f"),
    feature("avx512er", NoIntrinsics).needs("avx512f"),
    feature("avx512pf", NoIntrinsics).needs("avx512f"),
    feature("avx512vbmi", NoIntrinsics).needs("avx512bw"),
    feature("avx512ifma", NoIntrinsics).needs("avx512f"),
    feature("avx5124vnniw", NoIntrinsics).needs("avx512f"),
    feature("avx5124fmaps", NoIntrinsics).needs("avx512f"),
    feature("avx512vpopcntdq", NoIntrinsics).needs("avx512f"),
    feature("avx512vbmi2", NoIntrinsics).needs("avx512f"),
    feature("gfni", NoIntrinsics),
    feature("vpclmulqdq", NoIntrinsics),
    feature("avx512vnni", NoIntrinsics).needs("avx512f"),
    feature("avx512bitalg", NoIntrinsics).needs("avx512f"),
    feature("avx512bf16", NoIntrinsics).needs("avx512bw"),
    feature("avx512vp2intersect", NoIntrinsics).needs("avx512dq"),
    feature("3dnow", NoIntrinsics),
    feature("3dnowa", NoIntrinsics)
        .needs("3dnow")
        .asked_as("3dnowp"),
    feature("adx", Announced("__ADX__")),
    feature("abm", Announced("__ABM__")).brings("popcnt lzcnt"),
    feature("cldemote", NoIntrinsics),
    feature("clflushopt", NoIntrinsics),
    feature("clwb", NoIntrinsics),
    feature("clzero", NoIntrinsics),
    feature("cx16", NoIntrinsics).asked_as("cmpxchg16b"),
    feature("cmpxchg8b", OnlyAsked),
    feature("enqcmd", NoIntrinsics),
    feature("f16c", Announced("__F16C__")).needs("avx"),
    feature("fsgsbase", NoIntrinsics),
    feature("fxsr", Baseline).asked_as("fxsave"),
    feature("hle", NoIntrinsics),
    feature("ibt", OnlyAsked),
    feature("sahf", Announced("__LAHF_SAHF__")).asked_as("lahf_lm"),
    feature("lm", OnlyAsked),
    feature("lwp", NoIntrinsics),
    feature("lzcnt", Announced("__LZCNT__")),
    feature("movbe", Announced("__MOVBE__")),
    feature("movdir64b", NoIntrinsics),
    feature("movdiri", NoIntrinsics),
    feature("mwaitx", NoIntrinsics),
    feature("osxsave", OnlyAsked),
    feature("pconfig", NoIntrinsics),
    feature("pku", NoIntrinsics),
    feature("prefetchwt1", NoIntrinsics),
    feature("prfchw", NoIntrinsics),
    feature("ptwrite", NoIntrinsics),
    feature("rdpid", NoIntrinsics),
    feature("rdrnd", Announced("__RDRND__")),
    feature("rdseed", Announced("__RDSEED__")),
    feature("rtm", NoIntrinsics),
    feature("serialize", NoIntrinsics),
    feature("sgx", NoIntrinsics),
    feature("sha", Announced("__SHA__")),
    feature("shstk", NoIntrinsics),
    feature("tbm", NoIntrinsics),
    feature("tsxldtrk", NoIntrinsics),
    feature("vaes", NoIntrinsics),
    feature("waitpkg", NoIntrinsics),
    feature("wbnoinvd", NoIntrinsics),
    feature("xsave", Announced("__XSAVE__")),
    feature("xsavec", NoIntrinsics).needs("xsave"),
    feature("xsaveopt", NoIntrinsics).needs("xsave"),
    feature("xsaves", NoIntrinsics).needs("xsave"),
    feature("amx-tile", NoIntrinsics),
    feature("amx-int8", NoIntrinsics),
    feature("amx-bf16", NoIntrinsics),
    feature("uintr", NoIntrinsics),
    feature("hreset", NoIntrinsics),
    feature("kl", NoIntrinsics),
    feature("aeskle", OnlyAsked),
    feature("widekl", NoIntrinsics).needs("kl"),
    feature("avxvnni", NoIntrinsics).needs("avx2"),
    feature("avx512fp16", NoIntrinsics).needs("avx512bw"),
    feature("x86-64", OnlyAsked),
    feature("x86-64-v2", OnlyAsked),
    feature("x86-64-v3", OnlyAsked),
    feature("x86-64-v4", OnlyAsked),
    // `__builtin_cpu_supports` knows none from here on.
    feature("crc32", Announced("__CRC32__")),
    feature("mwait", NoIntrinsics),
    feature("lse", Announced("__ARM_FEATURE_ATOMICS")).of(Target::AArch64),
];

pub struct Processor {
    /// As in `-march=NAME`.
    pub names: &'static str,
    pub target: Target,
    /// An earlier processor, all of whose features it has.
    pub extends: &'static str,
    pub adds: &'static str,
    /// Each word stands for two macros, such as `__haswell` and `__haswell__`.
    pub macros: &'static str,
}

const fn x86(
    names: &'static str,
    extends: &'static str,
    adds: &'static str,
    macros: &'static str,
) -> Processor {
    Processor {
        names,
        target: Target::X86_64,
        extends,
        adds,
        macros,
    }
}

const fn arm(names: &'static str, adds: &'static str) -> Processor {
    Processor {
        names,
        target: Target::AArch64,
        extends: "",
        adds,
        macros: "",
    }
}

/// The first stands for the baseline of every target.
#[rustfmt::skip]
pub static PROCESSORS: &[Processor] = &[
    x86("x86-64", "", "", "k8"),
    x86("x86-64-v2", "", "cx16 sahf sse4.2", "k8"),
    x86("x86-64-v3", "x86-64-v2", "avx2 bmi bmi2 f16c fma lzcnt movbe", "k8"),
    x86("x86-64-v4", "x86-64-v3", "avx512bw avx512cd avx512dq avx512vl", "k8"),

    x86("nocona", "", "cx16 sse3", "nocona"),
    x86("core2", "nocona", "sahf ssse3", "core2"),
    x86("nehalem corei7", "core2", "sse4.2", "nehalem corei7"),
    x86("westmere", "nehalem", "pclmul", "nehalem corei7"),
    x86("sandybridge corei7-avx", "westmere", "avx xsaveopt", "sandybridge corei7_avx"),
    x86("ivybridge core-avx-i", "sandybridge", "f16c fsgsbase rdrnd", "sandybridge corei7_avx"),
    x86("haswell core-avx2", "ivybridge", "avx2 bmi bmi2 fma lzcnt movbe", "haswell core_avx2"),
    x86("broadwell", "haswell", "adx prfchw rdseed", "haswell core_avx2"),
    x86("skylake", "broadwell", "aes clflushopt sgx xsavec xsaves", "skylake"),
    x86("skylake-avx512", "skylake", "avx512bw avx512cd avx512dq avx512vl clwb pku", "skylake_avx512"),
    x86("cascadelake", "skylake-avx512", "avx512vnni", "cascadelake"),
    x86("cooperlake", "cascadelake", "avx512bf16", "cooperlake"),
    x86("cannonlake", "skylake", "avx512cd avx512dq avx512ifma avx512vbmi avx512vl pku sha", "cannonlake"),
    x86("icelake-client", "cannonlake",
        "avx512bitalg avx512vbmi2 avx512vnni avx512vpopcntdq gfni rdpid vaes vpclmulqdq", "icelake_client"),
    x86("rocketlake", "icelake-client", "no-sgx", "rocketlake"),
    x86("icelake-server", "icelake-client", "clwb pconfig wbnoinvd", "icelake_server"),
    x86("tigerlake", "icelake-client", "avx512vp2intersect clwb movdir64b movdiri widekl", "tigerlake"),
    x86("sapphirerapids", "icelake-server",
        "amx-bf16 amx-int8 amx-tile avx512bf16 avx512fp16 avx512vp2intersect avxvnni cldemote enqcmd movdir64b \
         movdiri ptwrite serialize tsxldtrk uintr waitpkg", "sapphirerapids"),
    x86("alderlake raptorlake meteorlake", "skylake",
        "avxvnni cldemote clwb gfni hreset movdir64b movdiri pconfig pku ptwrite rdpid serialize sha vaes \
         vpclmulqdq waitpkg widekl", "alderlake"),
    x86("knl", "broadwell", "avx512cd avx512er avx512pf prefetchwt1", "knl"),
    x86("knm", "knl", "avx5124fmaps avx5124vnniw avx512vpopcntdq", "knm"),

    x86("bonnell atom", "core2", "movbe", "bonnell atom"),
    x86("silvermont slm", "westmere", "movbe prfchw rdrnd", "silvermont slm"),
    x86("goldmont", "silvermont", "aes clflushopt fsgsbase rdseed sha xsavec xsaveopt xsaves", "goldmont"),
    x86("goldmont-plus", "goldmont", "ptwrite rdpid sgx", "goldmont_plus"),
    x86("tremont", "goldmont-plus", "cldemote clwb gfni movdir64b movdiri waitpkg", "tremont"),

    x86("k8 opteron athlon64 athlon-fx", "", "3dnowa", "k8"),
    x86("k8-sse3 opteron-sse3 athlon64-sse3", "k8", "sse3", "k8"),
    x86("amdfam10 barcelona", "k8", "abm cx16 prfchw sahf sse4a", "amdfam10"),
    x86("btver1", "core2", "abm prfchw sse4a xsave", "btver1"),
    x86("btver2", "btver1", "aes bmi f16c movbe pclmul xsaveopt", "btver2"),
    x86("bdver1", "btver1", "aes lwp pclmul xop", "bdver1"),
    x86("bdver2", "bdver1", "bmi f16c fma tbm", "bdver2"),
    x86("bdver3", "bdver2", "fsgsbase xsaveopt", "bdver3"),
    x86("bdver4", "bdver3", "avx2 bmi2 movbe mwaitx rdrnd", "bdver4"),
    x86("znver1", "broadwell", "abm aes clflushopt clzero mwaitx sha sse4a xsavec xsaves", "znver1"),
    x86("znver2", "znver1", "clwb rdpid wbnoinvd", "znver2"),
    x86("znver3", "znver2", "pku vaes vpclmulqdq", "znver3"),
    x86("znver4", "znver3",
        "avx512bf16 avx512bitalg avx512cd avx512dq avx512ifma avx512vbmi avx512vbmi2 avx512vl avx512vnni \
         avx512vpopcntdq gfni", "znver4"),
    x86("znver5", "znver4", "avx512vp2intersect avxvnni movdir64b movdiri", "znver5"),

    x86("eden-x2", "", "sahf sse3", "k8"),
    x86("nano nano-1000 nano-2000", "eden-x2", "ssse3", "k8"),
    x86("nano-3000 nano-x2 nano-x4 eden-x4", "nano", "sse4.1", "k8"),

    arm("armv8-a", ""),
    arm("armv8.1-a armv8.2-a armv8.3-a armv8.4-a armv8.5-a armv8.6-a armv8.7-a armv8.8-a armv8.9-a", "lse"),
    arm("armv9-a armv9.1-a armv9.2-a armv9.3-a armv9.4-a armv9.5-a", "lse"),
];

/// AArch64's extensions that serve only intrinsics, which limpide lacks, and assembly, which may always use them.
pub const ARM_ASSEMBLY_EXTENSIONS: &str = "\
    aes bf16 crc crypto dotprod f32mm f64mm flagm fp16 fp16fml i8mm ls64 memtag mops pauth predres profile rcpc rdma \
    rng sb sha2 sha3 sm4 ssbs sve sve2 sve2-aes sve2-bitperm sve2-sha3 sve2-sm4 tme";
